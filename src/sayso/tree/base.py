"""A read-only view of a repo's files. Paths are relative to the root, with `/`; the root itself is `.`."""

import os
from collections.abc import Collection, Iterator
from functools import cached_property

from sayso.text import decode, is_binary

MAX_FILE_BYTES = 16 * 2**20
FILE, EXECUTABLE, SYMLINK, SUBMODULE = "100644", "100755", "120000", "160000"
_MAX_LINK_DEPTH = 8


def get_parent(path: str) -> str:
    return path.rpartition("/")[0] or "."


def get_basename(path: str) -> str:
    return path.rpartition("/")[2]


def iter_ancestors(path: str) -> Iterator[str]:
    """Yield the directories that contain `path`, nearest first, ending with `.`."""
    while path != ".":
        path = get_parent(path)
        yield path


def join_path(directory: str, *parts: str) -> str:
    """Join and normalise a path. The result starts with `..` if it is outside the repo."""
    return os.path.normpath("/".join((directory, *parts)).lstrip("/"))


class Tree:
    """The files that git tracks or would track. Ignored files are not part of it."""

    cache_root: str | None = None  # see `shell.files.Files`

    @property
    def paths(self) -> Collection[str]:
        """Every file, symbolic link and submodule."""
        raise NotImplementedError

    def read(self, path: str) -> bytes | None:
        """Return None if `path` is absent or over MAX_FILE_BYTES. The content of a symbolic link is its target."""
        raise NotImplementedError

    def get_mode(self, path: str) -> str | None:
        """FILE, EXECUTABLE, SYMLINK or SUBMODULE."""
        raise NotImplementedError

    def search(self, words: Collection[str], patterns: Collection[str] = ()) -> list[str]:
        """Return the text files that contain any of `words`, ignoring case. Starts a process.

        If `patterns` such as `*.py` are given, only the files that match one are searched.
        """
        raise NotImplementedError

    def is_ignored(self, path: str) -> bool:
        """Whether git would ignore `path`, so that a build may create it. Starts a process: call it last."""
        raise NotImplementedError

    def find_filters(self, paths: Collection[str]) -> dict[str, str]:
        """Map each of `paths` that git stores through a clean filter to the filter's name. Starts a process."""
        raise NotImplementedError

    def is_file(self, path: str) -> bool:
        return path in self.paths

    def is_directory(self, path: str) -> bool:
        return path in self._children

    def list_children(self, directory: str) -> Collection[str]:
        """Names of the files and directories directly in `directory`."""
        return self._children.get(directory, ())

    def find_by_name(self, name: str) -> list[str]:
        """Every file with this base name."""
        suffix = "/" + name
        return sorted(path for path in self.paths if path == name or path.endswith(suffix))

    def find_nearest(self, name: str, path: str) -> str | None:
        """Return the file `name` in the nearest ancestor directory of `path` that has one."""
        candidates = (join_path(directory, name) for directory in iter_ancestors(path))
        return next(filter(self.is_file, candidates), None)

    def read_text(self, path: str) -> str | None:
        """Decode `path`, following links inside the repo. Return None if it is absent, binary or too large."""
        for _ in range(_MAX_LINK_DEPTH):
            data = self.read(path)
            if data is None or is_binary(data):
                return None
            if self.get_mode(path) != SYMLINK:
                return decode(data)
            path = join_path(get_parent(path), decode(data))
        return None

    def may_contain(self, path: str) -> bool:
        """Whether a path that is not in the tree could still exist: outside it, ignored, or under a link or submodule.

        Call this before reporting `path` as missing.
        """
        if path == ".." or path.startswith(("../", "/")):
            return True
        blocking_file = next((directory for directory in iter_ancestors(path) if self.is_file(directory)), None)
        if blocking_file:
            return self.get_mode(blocking_file) in (SYMLINK, SUBMODULE)
        return self.is_ignored(path)

    @cached_property
    def _children(self) -> dict[str, list[str]]:
        children: dict[str, list[str]] = {".": []}
        for path in self.paths:
            while True:
                directory, _, name = path.rpartition("/")
                siblings = children.get(directory or ".")
                if siblings is not None:
                    siblings.append(name)
                    break
                children[directory] = [name]
                path = directory
        return children
