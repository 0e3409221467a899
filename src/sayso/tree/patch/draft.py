"""The files of a tree while a patch is being applied to them."""

import os

from sayso.errors import SaysoError
from sayso.state import STATE_DIRECTORY
from sayso.tree.base import MAX_FILE_BYTES, SUBMODULE, SYMLINK, iter_ancestors, join_path
from sayso.tree.views import Blob, Overlay, WorkTree


def build_apply_error(reason: str) -> SaysoError:
    return SaysoError(f"the patch does not apply: {reason}. Make it again from the files as they are now")


class Draft(Overlay):
    base: WorkTree
    blobs: dict[str, Blob | None]

    def __init__(self, base: WorkTree) -> None:
        super().__init__(base, {})
        self.renamed: dict[str, str] = {}
        self.opaque: list[str] = []

    def resolve_name(self, name: str) -> str | None:
        """Return the repo path for a file `name` in a patch, or None if it is outside the repo."""
        if name.startswith("/"):
            directory, _, basename = name.rpartition("/")
            name = os.path.relpath(f"{os.path.realpath(directory or '/')}/{basename}", self.base.root)
        path = join_path(".", name)
        return None if path in (".", "..") or path.startswith("../") else path

    def require_path(self, name: str) -> str:
        path = None if "\0" in name else self.resolve_name(name)
        if path is None:
            raise SaysoError(f"the patch names `{name}`, which is outside the repo")
        segments = path.lower().split("/")
        if ".git" in segments or segments[0] == STATE_DIRECTORY:
            raise SaysoError(f"the patch names `{name}`, which is git's or sayso's own state")
        return path

    def get_blob(self, path: str) -> Blob:
        mode = self.get_mode(path)
        if mode is None:
            raise build_apply_error(f"it changes {path}, which does not exist")
        return Blob(self.read(path), mode)

    def get_content(self, path: str) -> bytes:
        data = self.get_blob(path).data
        if data is None:
            raise SaysoError(f"cannot patch {path}: it is unreadable or over {MAX_FILE_BYTES // 2**20} MiB")
        return data

    def validate_ancestors(self) -> None:
        """Reject a path below a file, or below a symbolic link, which could lead outside the repo."""
        for path, blob in self.blobs.items():
            if blob is None and not self.base.get_mode(path):
                continue
            for directory in iter_ancestors(path):
                if self._is_link(directory):
                    raise SaysoError(f"the patch names {path}, which lies beyond the symbolic link {directory}")
                if blob and self.get_mode(directory) not in (None, SUBMODULE):
                    raise build_apply_error(f"it creates {path}, but {directory} is a file")

    def _is_link(self, path: str) -> bool:
        return self.get_mode(path) == SYMLINK if path in self.blobs else os.path.islink(f"{self.base.root}/{path}")
