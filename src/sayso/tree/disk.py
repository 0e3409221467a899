"""The file system as a command string would see it, by absolute path. On the before-tool hook's path."""

import os

from sayso.text import decode

MAX_SCRIPT_BYTES = 2**20
_MAX_LINKS = 40


class Disk:
    """The real file system, overlaid with the files, directories and links that earlier commands would create."""

    def __init__(self, cache_root: str | None = None) -> None:
        self.cache_root = cache_root
        self._texts: dict[str, str | None] = {}
        self._directories: set[str] = set()
        self._links: dict[str, str] = {}

    def record_file(self, path: str, text: str | None) -> None:
        """`text` is None if the content is unknown."""
        self._texts[path] = text

    def record_directory(self, path: str) -> None:
        while path not in self._directories:
            self._directories.add(path)
            path = os.path.dirname(path)

    def record_link(self, path: str, target: str) -> None:
        self._links[path] = target

    def read_text(self, path: str) -> str | None:
        """None if absent, binary, too large or not a regular file."""
        if self._texts and (resolved := self.resolve_links(path)) in self._texts:
            return self._texts[resolved]
        if not os.path.isfile(path) or path.startswith(("/dev/", "/proc/")):
            return None
        try:
            with open(path, "rb") as file:
                data = file.read(512)
                if b"\0" not in data:
                    data += file.read(MAX_SCRIPT_BYTES)
        except OSError:
            return None
        return None if len(data) > MAX_SCRIPT_BYTES or b"\0" in data else decode(data)

    def is_file(self, path: str) -> bool:
        return path in self._texts or os.path.isfile(path)

    def is_directory(self, path: str) -> bool:
        if os.path.isdir(path):
            return True
        if not self._directories and not self._links:
            return False
        resolved = self.resolve_links(path)
        return resolved in self._directories or os.path.isdir(resolved)

    def list_children(self, directory: str) -> list[str]:
        try:
            return os.listdir(directory)
        except OSError, ValueError:
            return []

    def resolve_links(self, path: str, *, follow: bool = True) -> str:
        """Resolve the symbolic links in `path`, including the last segment only if `follow` is true."""
        pending, resolved, link_count = path.split("/")[::-1], "", 0
        while pending:
            segment = pending.pop()
            if segment == "..":
                resolved = resolved.rpartition("/")[0]
            elif segment not in ("", "."):
                should_follow = (follow or pending) and link_count < _MAX_LINKS
                target = self._read_link(f"{resolved}/{segment}") if should_follow else None
                if target is None:
                    resolved += "/" + segment
                else:
                    pending += target.split("/")[::-1]
                    resolved = "" if target.startswith("/") else resolved
                    link_count += 1
        return resolved or "/"

    def _read_link(self, path: str) -> str | None:
        try:
            return self._links.get(path) or os.readlink(path)
        except OSError, ValueError:
            return None
