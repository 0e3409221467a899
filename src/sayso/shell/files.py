"""The file system interface of the shell interpreter. Import this lazily, as it loads `typing`."""

from collections.abc import Collection
from typing import Protocol


class Files(Protocol):
    """Implemented by `tree.disk.Disk` and by every `Tree`."""

    cache_root: str | None  # a repo whose state directory may cache parsed task files

    def read_text(self, path: str) -> str | None: ...
    def is_file(self, path: str) -> bool: ...
    def is_directory(self, path: str) -> bool: ...
    def list_children(self, directory: str) -> Collection[str]: ...
