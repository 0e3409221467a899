"""Content hashes of the files on disk. git's index is never trusted or modified, because it misses some edits."""

import hashlib
import os
from collections.abc import Iterator
from enum import StrEnum
from functools import cached_property
from typing import Literal, NamedTuple

from sayso.tree import snapshot_store
from sayso.tree.dotenv import is_real_env
from sayso.tree.snapshot_ignores import IgnoreCache
from sayso.tree.snapshot_walk import DirectoryRecord, SnapshotWalker, deserialize_directories, summarise_huge_directory


class EntryKind(StrEnum):
    FILE = "file"
    EXECUTABLE = "executable"
    SYMLINK = "symlink"
    SUMMARY = "summary"


_KINDS = {"f": EntryKind.FILE, "x": EntryKind.EXECUTABLE, "l": EntryKind.SYMLINK, "s": EntryKind.SUMMARY}


class Entry(NamedTuple):
    """`sha256` is the hash of a file's content, of a link's target or, for a summary, of sizes and times."""

    kind: EntryKind
    sha256: str
    ignored: bool


class EntryChange(NamedTuple):
    """The path of a summarised directory ends in `/`."""

    path: str
    before: Entry | None
    after: Entry | None

    @property
    def ignored(self) -> bool:
        return all(entry.ignored for entry in (self.before, self.after) if entry)

    @property
    def status(self) -> Literal["added", "deleted", "modified"]:
        if self.after is None:
            return "deleted"
        return "modified" if self.before else "added"


class Snapshot:
    """Keys are prefixes: "" for the root, "src/" below it. `summaries` represent huge ignored directories."""

    def __init__(self, directories: dict[str, DirectoryRecord], summaries: dict[str, str] | None = None) -> None:
        self.directories = directories
        self.summaries = summaries or {}

    @cached_property
    def digest(self) -> str:
        """Equal for two trees whose files have the same names, contents and modes, ignored files apart."""
        records = self.directories.items()
        parts = (os.fsencode(prefix) + b"\0" + record.digest for prefix, record in records if record.digest)
        return hashlib.sha256(b"".join(parts)).hexdigest()

    def list_ignored_paths(self) -> list[str]:
        """Return the ignored paths that exist. A directory ends in `/` and represents its whole content."""
        return sorted(prefix + name for prefix, directory in self.directories.items() for name in directory.ignored)

    def list_env_files(self) -> list[str]:
        """Real env files, ignored or not."""
        records = self.directories.items()
        candidates = (prefix for prefix, record in records if b"env" in record.names or b".vars" in record.names)
        return sorted(filter(is_real_env, (*self._get_directory_entries(prefix) for prefix in candidates)))

    def iter_entries(self) -> Iterator[tuple[str, Entry]]:
        for prefix in self.directories:
            yield from self._get_directory_entries(prefix).items()

    def get_entry(self, path: str) -> Entry | None:
        return self._get_directory_entries(path[: path.rfind("/") + 1]).get(path)

    def changes_since(self, earlier: Snapshot) -> list[EntryChange]:
        changes = []
        for prefix in self.directories.keys() | earlier.directories.keys():
            if not _has_same_files(self.directories.get(prefix), earlier.directories.get(prefix)):
                changes += _diff_entries(earlier._get_directory_entries(prefix), self._get_directory_entries(prefix))
        before, after = (
            {prefix: Entry(EntryKind.SUMMARY, digest, True) for prefix, digest in side.summaries.items()}
            for side in (earlier, self)
        )
        return sorted(changes + _diff_entries(before, after), key=lambda change: change.path)

    def _get_directory_entries(self, prefix: str) -> dict[str, Entry]:
        directory = self.directories.get(prefix)
        if directory is None:
            return {}
        ignored, names = set(directory.ignored), map(os.fsdecode, directory.list_file_names())
        return {
            prefix + name: Entry(_KINDS[chr(content[0])], content[1:].hex(), directory.is_ignored or name in ignored)
            for name, content in zip(names, directory.list_contents(), strict=True)
        }


def take_snapshot(root: str) -> Snapshot:
    """Hash everything outside ignored directories. Only files modified since the last call are read again."""
    directories, saved_ignores = snapshot_store.read_cache(root, "snapshot") or (None, None)
    ignores = IgnoreCache(root, saved_ignores)
    walker = SnapshotWalker(root, directories or {}, ignores)
    walker.visit("")
    if walker.is_dirty or ignores.is_dirty:
        snapshot_store.write_cache(root, "snapshot", (_serialize(walker.directories), ignores.serialize()))
    return Snapshot(walker.directories)


def add_ignored(root: str, snapshot: Snapshot) -> Snapshot:
    """Extend `snapshot` with the content of its ignored directories: small ones hashed, huge ones summarised."""
    walker = SnapshotWalker(root, snapshot_store.read_cache(root, "ignored") or {}, None)
    summaries = {}
    for path in snapshot.list_ignored_paths():
        if not path.endswith("/"):
            continue
        if summary := summarise_huge_directory(f"{root}/{path}"):
            summaries[path] = summary
        else:
            walker.visit(path)
    if walker.is_dirty:
        snapshot_store.write_cache(root, "ignored", _serialize(walker.directories))
    return Snapshot(snapshot.directories | walker.directories, summaries)


def save_snapshot(root: str, snapshot: Snapshot) -> str:
    """Store a snapshot so that later ones can be compared with it, and return its name."""
    # Without stamps the bytes depend on content alone, so that an unchanged tree is stored once.
    directories = {prefix: record._replace(stamp=0, stamps=b"") for prefix, record in snapshot.directories.items()}
    return snapshot_store.write_tree(root, _serialize(directories))


def load_snapshot(root: str, name: str) -> Snapshot | None:
    """Return None if the snapshot was pruned or is corrupt."""
    directories = snapshot_store.read_tree(root, name)
    return None if directories is None else Snapshot(deserialize_directories(directories))


def _serialize(directories: dict[str, DirectoryRecord]) -> dict[str, tuple[object, ...]]:
    return {prefix: tuple(directory) for prefix, directory in directories.items()}


def _has_same_files(first: DirectoryRecord | None, second: DirectoryRecord | None) -> bool:
    return first is not None and second is not None and (first.names, first.contents) == (second.names, second.contents)


def _diff_entries(before: dict[str, Entry], after: dict[str, Entry]) -> list[EntryChange]:
    pairs = (EntryChange(path, before.get(path), after.get(path)) for path in before.keys() | after.keys())
    return [pair for pair in pairs if (pair.before and pair.before[:2]) != (pair.after and pair.after[:2])]
