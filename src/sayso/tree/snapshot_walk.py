"""The directory walk of a snapshot. A file is hashed again only if its stamp changed; a ctime cannot be reset."""

import hashlib
import os
import stat
import time
from functools import partial
from typing import Any, NamedTuple

from sayso.state import STATE_DIRECTORY
from sayso.tree import parallel_filter
from sayso.tree.snapshot_ignores import IgnoreCache
from sayso.tree.snapshot_stamps import UNSETTLED, compute_settled_stamp, compute_stamp, compute_stamps, pack_stamps

MAX_HASHED_BYTES = 2**30
MAX_HASHED_IGNORED_BYTES = 4 * 2**20
HUGE_DIRECTORY_ENTRIES = 1000
MIN_FILES_PER_PROCESS = 5000
_CONTENT_BYTES = 33  # a letter for the kind, then a SHA-256
_SKIPPED_NAMES = (".git", STATE_DIRECTORY)


class DirectoryRecord(NamedTuple):
    """One directory's own files, packed so that a large tree loads quickly and stays small in memory.

    It is stored as a tuple, so the order of the fields is part of the snapshot format.
    """

    stamp: int
    names: bytes  # of its files, sorted and separated by NUL
    stamps: bytes
    contents: bytes
    subdirectories: tuple[str, ...]  # each ends in "/"
    ignored: tuple[str, ...]  # among names and subdirectories
    is_ignored: bool
    is_repo: bool
    digest: bytes  # of the files that are not ignored; empty if there are none

    def list_file_names(self) -> list[bytes]:
        return self.names.split(b"\0") if self.names else []

    def list_contents(self) -> list[bytes]:
        return [self.contents[index : index + _CONTENT_BYTES] for index in range(0, len(self.contents), _CONTENT_BYTES)]

    def get_child_names(self) -> set[str]:
        return {*map(os.fsdecode, self.list_file_names()), *self.subdirectories}


_EMPTY_RECORD = DirectoryRecord(UNSETTLED, b"", b"", b"", (), (), False, False, b"")


def deserialize_directories(directories: dict[str, Any]) -> dict[str, DirectoryRecord]:
    return {prefix: DirectoryRecord._make(fields) for prefix, fields in directories.items()}


class SnapshotWalker:
    """`ignores` is None for a walk inside ignored directories."""

    def __init__(self, root: str, cache: dict[str, Any], ignores: IgnoreCache | None) -> None:
        self.directories: dict[str, DirectoryRecord] = {}
        self.is_dirty = False
        self._root = root
        self._cache = deserialize_directories(cache)
        self._ignores = ignores
        self._started = time.time_ns()
        self._unchanged = self._find_unchanged_directories()

    def visit(self, root_prefix: str) -> None:
        pending = [(root_prefix, "")]
        while pending:
            prefix, repo = pending.pop()
            directory = self._scan_directory(prefix, repo)
            if directory is None:
                continue
            self.directories[prefix] = directory
            if directory.subdirectories:
                repo = prefix if directory.is_repo else repo
                pending += [(prefix + name, repo) for name in directory.subdirectories if name not in directory.ignored]

    def _find_unchanged_directories(self) -> set[str]:
        """Return the prefixes of the cached directories whose own stamp and file stamps are unchanged."""
        file_count = sum(len(directory.contents) for directory in self._cache.values()) // _CONTENT_BYTES
        process_count = min(parallel_filter.get_process_count(), file_count // MIN_FILES_PER_PROCESS)
        return parallel_filter.filter_in_parallel(self._is_unchanged, list(self._cache), max(process_count, 1))

    def _is_unchanged(self, prefix: str) -> bool:
        cached = self._cache[prefix]
        try:
            descriptor = self._open_directory(prefix)
            try:
                statuses = map(partial(os.lstat, dir_fd=descriptor), cached.list_file_names())
                return compute_stamp(os.fstat(descriptor)) == cached.stamp and compute_stamps(statuses) == cached.stamps
            finally:
                os.close(descriptor)
        except OSError:
            return False

    def _open_directory(self, prefix: str) -> int:
        return os.open(f"{self._root}/{prefix}", os.O_RDONLY | os.O_DIRECTORY)

    def _scan_directory(self, prefix: str, repo: str) -> DirectoryRecord | None:
        cached = self._cache.get(prefix, _EMPTY_RECORD)
        if prefix in self._unchanged and self._get_ignored_names(prefix, repo, cached, cached) == cached.ignored:
            return cached
        try:
            descriptor = self._open_directory(prefix)
        except FileNotFoundError, NotADirectoryError, PermissionError:
            return None
        try:
            status = os.fstat(descriptor)
            current = cached if compute_stamp(status) == cached.stamp else self._list_directory(descriptor, status)
            self.is_dirty = True
            ignored = self._get_ignored_names(prefix, repo, current, cached)
            return self._hash_files(descriptor, current._replace(ignored=ignored), cached)
        finally:
            os.close(descriptor)

    def _get_ignored_names(
        self, prefix: str, repo: str, current: DirectoryRecord, cached: DirectoryRecord
    ) -> tuple[str, ...]:
        if not self._ignores:
            return ()
        repo = prefix if current.is_repo else repo
        if current is not cached and current.get_child_names() - cached.get_child_names():
            self._ignores.refresh(repo)
        if b".gitignore" in current.names:
            self._ignores.watch(f"{self._root}/{prefix}.gitignore")
        ignored = self._ignores.get_ignored_names(repo, prefix)
        if not ignored or (current is cached and ignored == cached.ignored):
            return ignored
        # Removing a name does not refresh the ignore cache, so drop the names that no longer exist.
        present = current.get_child_names()
        return tuple(name for name in ignored if name in present)

    def _list_directory(self, descriptor: int, status: os.stat_result) -> DirectoryRecord:
        names, subdirectories, is_repo = [], [], False
        with os.scandir(descriptor) as entries:
            for entry in entries:
                if entry.name in _SKIPPED_NAMES:
                    is_repo = is_repo or entry.name == ".git"
                elif entry.is_dir(follow_symlinks=False):
                    subdirectories.append(entry.name + "/")
                else:
                    names.append(os.fsencode(entry.name))
        return _EMPTY_RECORD._replace(
            stamp=compute_settled_stamp(status, self._started),
            names=b"\0".join(sorted(names)),
            subdirectories=tuple(sorted(subdirectories)),
            is_ignored=self._ignores is None,
            is_repo=is_repo,
        )

    def _hash_files(self, descriptor: int, directory: DirectoryRecord, cached: DirectoryRecord) -> DirectoryRecord:
        old_files = zip(memoryview(cached.stamps).cast("q"), cached.list_contents(), strict=True)
        old = dict(zip(cached.list_file_names(), old_files, strict=True))
        ignored, was_ignored = ({os.fsencode(name) for name in side.ignored} for side in (directory, cached))
        names, new_stamps, contents, digest_parts = [], [], [], []
        for name in directory.list_file_names():
            is_ignored = directory.is_ignored or name in ignored
            try:
                status = os.lstat(name, dir_fd=descriptor)
                old_stamp, content = old.get(name, (UNSETTLED, b""))
                if old_stamp != compute_stamp(status) or (name in ignored) != (name in was_ignored):
                    limit = MAX_HASHED_IGNORED_BYTES if is_ignored else MAX_HASHED_BYTES
                    content = _compute_content_id(descriptor, name, status, limit)
            except FileNotFoundError, PermissionError:
                directory = directory._replace(stamp=UNSETTLED)
                continue
            names.append(name)
            new_stamps.append(compute_settled_stamp(status, self._started))
            contents.append(content)
            if not is_ignored:
                digest_parts.append(name + b"\0" + content)
        digest = hashlib.sha256(b"".join(digest_parts)).digest() if digest_parts else b""
        return directory._replace(
            names=b"\0".join(names), stamps=pack_stamps(new_stamps), contents=b"".join(contents), digest=digest
        )


def summarise_huge_directory(root_path: str) -> str | None:
    """Hash the metadata of the shallowest entries, or return None if there are few enough to hash their content."""
    entries: list[os.DirEntry[str]] = []
    pending = [root_path]
    for directory in pending:
        try:
            with os.scandir(directory) as listing:
                for entry in listing:
                    entries.append(entry)
                    if len(entries) > HUGE_DIRECTORY_ENTRIES:
                        return _hash_metadata(root_path, entries)
                    if entry.is_dir(follow_symlinks=False):
                        pending.append(entry.path)
        except OSError:
            continue
    return None


def _hash_metadata(root_path: str, entries: list[os.DirEntry[str]]) -> str:
    metadata = []
    for path in sorted([root_path, *(entry.path for entry in entries)]):
        try:
            status = os.lstat(path)
        except OSError:
            continue
        metadata.append((path.removeprefix(root_path), status.st_size, status.st_mtime_ns))
    return hashlib.sha256(ascii(metadata).encode()).hexdigest()


def _compute_content_id(descriptor: int, name: bytes, status: os.stat_result, limit: int) -> bytes:
    if stat.S_ISLNK(status.st_mode):
        return b"l" + hashlib.sha256(os.readlink(name, dir_fd=descriptor)).digest()
    if stat.S_ISREG(status.st_mode) and status.st_size <= limit:
        try:
            return (b"x" if status.st_mode & stat.S_IXUSR else b"f") + _hash_file(descriptor, name)
        except PermissionError:
            pass
    return b"s" + hashlib.sha256(b"%d %d %d" % (status.st_mode, status.st_size, status.st_ctime_ns)).digest()


def _hash_file(directory: int, name: bytes) -> bytes:
    digest = hashlib.sha256()
    descriptor = os.open(name, os.O_RDONLY | os.O_NONBLOCK, dir_fd=directory)
    try:
        while chunk := os.read(descriptor, 2**16):
            digest.update(chunk)
    finally:
        os.close(descriptor)
    return digest.digest()
