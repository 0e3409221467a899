"""The kinds of tree: the directory on disk, a commit, the index, and any of them with some files replaced."""

import os
import re
import stat
from collections.abc import Collection, Iterable, Mapping
from functools import cached_property, partial
from itertools import batched
from typing import IO, NamedTuple

lazy from pathspec import GitIgnoreSpec

from sayso.paths.globs import ends_with_glob
from sayso.paths.tool_output import TOOL_OUTPUT_NAMES
from sayso.state import STATE_DIRECTORY
from sayso.tree.base import EXECUTABLE, FILE, MAX_FILE_BYTES, SUBMODULE, SYMLINK, Tree, get_basename, get_parent
from sayso.tree.child import ChildProcess
from sayso.tree.git import GitError, finish_git, is_repo, run_git, split_paths, start_git
lazy from sayso.model.pin import is_within

_SKIPPED_DIRECTORIES = TOOL_OUTPUT_NAMES | {STATE_DIRECTORY, ".git", ".hg", ".svn"}
_WORDS_PER_SEARCH = 300


class Blob(NamedTuple):
    data: bytes | None  # None if too large to keep
    mode: str = FILE


class _RootedTree(Tree):
    def __init__(self, root: str) -> None:
        self.root = root
        self._ignored: dict[str, bool] = {}

    def is_ignored(self, path: str) -> bool:
        if path not in self._ignored:
            self._ignored[path] = is_repo(self.root) and _is_ignored_by_git(self.root, path)
        return self._ignored[path]

    def find_filters(self, paths: Collection[str]) -> dict[str, str]:
        if not paths or not is_repo(self.root):
            return {}
        request = os.fsencode("".join(f"{path}\0" for path in paths))
        fields = split_paths(run_git(self.root, "check-attr", "-z", "--stdin", "filter", stdin=request))
        rows = zip(fields[0::3], fields[2::3], strict=True)
        return {path: name for path, name in rows if name not in ("unspecified", "unset", "set")}

    def _search_with_git(self, source: str, words: Collection[str], patterns: Collection[str]) -> list[str]:
        pathspecs = [pattern if pattern.startswith("*") else f"*{pattern}" for pattern in patterns]
        sorted_words = sorted(word for word in words if word and "\n" not in word)
        grep = partial(run_git, self.root, "grep", "-lzIi", "--no-color", "--no-recurse-submodules", ok=(0, 1))
        matching_paths: set[str] = set()
        for batch in batched(sorted_words, _WORDS_PER_SEARCH, strict=False):
            try:
                output = grep("-P", "-e", "|".join(map(re.escape, batch)), source, "--", *pathspecs)
            except GitError:  # This git was built without PCRE. Fixed strings are several times slower.
                output = grep("-F", *(f"-e{word}" for word in batch), source, "--", *pathspecs)
            matching_paths.update(path.removeprefix(f"{source}:") for path in split_paths(output))
        return sorted(matching_paths)


class WorkTree(_RootedTree):
    """The files on disk. `read` and `get_mode` also accept the path of an ignored file."""

    def __init__(self, root: str) -> None:
        super().__init__(root)
        self._contents: dict[str, bytes | None] = {}
        self._list_process: ChildProcess | None = None

    def prefetch(self) -> None:
        """Start git listing the files, to overlap it with the caller's other work."""
        if is_repo(self.root):
            self._list_process = self._start_listing()

    def _start_listing(self) -> ChildProcess:
        return start_git(self.root, "ls-files", "-ztcdo", "--exclude-standard")

    @cached_property
    def _listing(self) -> tuple[set[str], set[str]]:
        """Every path, and those that a sparse checkout may have left off the disk."""
        if not is_repo(self.root):
            return set(_walk_files(self.root)), set()
        # Each row starts with a tag: R for a removed file, S for one outside the sparse checkout.
        rows = split_paths(finish_git(self._list_process or self._start_listing()))
        paths = {row[2:].rstrip("/") for row in rows} - {row[2:] for row in rows if row[0] == "R"}
        return paths, {row[2:] for row in rows if row[0] == "S"}

    @property
    def paths(self) -> Collection[str]:
        return self._listing[0]

    def get_mode(self, path: str) -> str | None:
        try:
            mode = os.lstat(f"{self.root}/{path}").st_mode
        except OSError, ValueError:
            return self._index.get_mode(path) if path in self._listing[1] else None
        if stat.S_ISREG(mode):
            return EXECUTABLE if mode & stat.S_IXUSR else FILE
        if stat.S_ISLNK(mode):
            return SYMLINK
        return SUBMODULE if stat.S_ISDIR(mode) and self.is_file(path) else None

    def read(self, path: str) -> bytes | None:
        if path not in self._contents:
            self._contents[path] = None if path.startswith("../") else self._read_from_disk(path)
        return self._contents[path]

    def search(self, words: Collection[str], patterns: Collection[str] = ()) -> list[str]:
        if not is_repo(self.root):
            return _search_by_reading(self, self.paths, words, patterns)
        # With --untracked alone, git skips tracked files that an ignore rule matches.
        matching_paths = set(self._search_with_git("--untracked", words, patterns))
        matching_paths.update(_search_by_reading(self, self._tracked_ignored_paths, words, patterns))
        if self._listing[1]:
            matching_paths.update(self._listing[1].intersection(self._index.search(words, patterns)))
        return sorted(path for path in matching_paths if self.is_file(path))

    @cached_property
    def _tracked_ignored_paths(self) -> list[str]:
        return split_paths(run_git(self.root, "ls-files", "-zci", "--exclude-standard"))

    @cached_property
    def _index(self) -> IndexTree:
        return IndexTree(self.root)

    def _read_from_disk(self, path: str) -> bytes | None:
        mode, absolute_path = self.get_mode(path), f"{self.root}/{path}"
        if mode is None or mode == SUBMODULE:
            return None
        try:
            if mode == SYMLINK:
                return os.fsencode(os.readlink(absolute_path))
            with open(absolute_path, "rb") as file:
                return file.read() if os.fstat(file.fileno()).st_size <= MAX_FILE_BYTES else None
        except FileNotFoundError:
            return self._index.read(path)
        except PermissionError:
            return None


class _StoredTree(_RootedTree):
    """Files in git's object store."""

    def __init__(self, root: str) -> None:
        super().__init__(root)
        self._objects: dict[str, bytes | None] = {}

    @property
    def entries(self) -> Mapping[str, tuple[str, str]]:
        """Each path's mode and object id."""
        raise NotImplementedError

    @property
    def paths(self) -> Collection[str]:
        return self.entries

    def get_mode(self, path: str) -> str | None:
        return self.entries[path][0] if path in self.entries else None

    def read(self, path: str) -> bytes | None:
        return self._read_object(self.entries[path][1]) if self.get_mode(path) not in (None, SUBMODULE) else None

    @cached_property
    def _object_process(self) -> ChildProcess:
        return start_git(self.root, "cat-file", "--batch")

    def _read_object(self, object_id: str) -> bytes | None:
        if object_id not in self._objects:
            self._object_process.stdin.write(f"{object_id}\n".encode())
            self._object_process.stdin.flush()
            self._objects[object_id] = _read_batch_object(self._object_process.stdout)
        return self._objects[object_id]


class CommitTree(_StoredTree):
    """`commit` is None for the empty tree before a repo's first commit."""

    def __init__(self, root: str, commit: str | None) -> None:
        super().__init__(root)
        self.commit = commit

    @cached_property
    def entries(self) -> Mapping[str, tuple[str, str]]:
        rows = split_paths(run_git(self.root, "ls-tree", "-rz", self.commit)) if self.commit else []
        return {path: (meta[:6], meta.rpartition(" ")[2]) for meta, path in (row.split("\t", 1) for row in rows)}

    def search(self, words: Collection[str], patterns: Collection[str] = ()) -> list[str]:
        return self._search_with_git(self.commit, words, patterns) if self.commit else []


class IndexTree(_StoredTree):
    @cached_property
    def entries(self) -> Mapping[str, tuple[str, str]]:
        rows = split_paths(run_git(self.root, "ls-files", "-sz"))
        return {path: (meta[:6], meta[7:-2]) for meta, path in (row.split("\t", 1) for row in rows)}

    def search(self, words: Collection[str], patterns: Collection[str] = ()) -> list[str]:
        return self._search_with_git("--cached", words, patterns)


class Overlay(Tree):
    """`base` with some files replaced. None removes a file."""

    def __init__(self, base: Tree, blobs: Mapping[str, Blob | None]) -> None:
        self.base = base
        self.blobs = blobs

    @cached_property
    def paths(self) -> Collection[str]:
        removed = {path for path, blob in self.blobs.items() if blob is None}
        return {*self.base.paths, *self.blobs} - removed

    def read(self, path: str) -> bytes | None:
        if path not in self.blobs:
            return self.base.read(path)
        return blob.data if (blob := self.blobs[path]) else None

    def get_mode(self, path: str) -> str | None:
        if path not in self.blobs:
            return self.base.get_mode(path)
        return blob.mode if (blob := self.blobs[path]) else None

    def search(self, words: Collection[str], patterns: Collection[str] = ()) -> list[str]:
        untouched = [path for path in self.base.search(words, patterns) if path not in self.blobs]
        return sorted([*untouched, *_search_by_reading(self, self.blobs, words, patterns)])

    def is_ignored(self, path: str) -> bool:
        if self.base.is_ignored(path):
            return True
        # git cannot read a `.gitignore` that is only in the overlay.
        ignore_files = (name for name in self.blobs if get_basename(name) == ".gitignore")
        return any(_matches_ignore_rules(self.read_text(name) or "", get_parent(name), path) for name in ignore_files)

    def find_filters(self, paths: Collection[str]) -> dict[str, str]:
        return self.base.find_filters(paths)


def _matches_ignore_rules(rules: str, directory: str, path: str) -> bool:
    """Whether `rules`, the text of the `.gitignore` in `directory`, match `path` as a file or as a directory."""
    if not rules or not is_within(path, directory):
        return False
    try:
        spec = GitIgnoreSpec.from_lines(rules.splitlines())
    except ValueError:
        return False
    relative_path = path if directory == "." else path[len(directory) + 1 :]
    return spec.match_file(relative_path) or spec.match_file(relative_path + "/")


def _is_ignored_by_git(root: str, path: str) -> bool:
    # The trailing slash lets a directory rule match a path that does not exist. git exits 128 for a path under a link.
    request = os.fsencode(f"./{path}\0./{path}/\0")
    return bool(run_git(root, "check-ignore", "-z", "--stdin", "--no-index", stdin=request, ok=(0, 1, 128)))


def _read_batch_object(stream: IO[bytes]) -> bytes | None:
    """Read one response of `git cat-file --batch`. Return None for a missing or oversized object."""
    header = stream.readline().split()
    if len(header) != 3:
        return None
    remaining = int(header[2]) + 1
    if remaining <= MAX_FILE_BYTES + 1:
        return stream.read(remaining)[:-1]
    while remaining and (chunk := stream.read(min(remaining, 2**20))):
        remaining -= len(chunk)
    return None


def _search_by_reading(
    tree: Tree, paths: Iterable[str], words: Collection[str], patterns: Collection[str]
) -> list[str]:
    lowered = [word.lower() for word in words]
    if patterns:
        paths = (path for path in paths if ends_with_glob(path, tuple(patterns)))
    texts = ((path, (tree.read_text(path) or "").lower()) for path in paths)
    return sorted(path for path, text in texts if any(word in text for word in lowered))


def _walk_files(root: str) -> Iterable[str]:
    for directory, directories, files in os.walk(root):
        links = [name for name in directories if os.path.islink(f"{directory}/{name}")]
        directories[:] = [name for name in directories if name not in _SKIPPED_DIRECTORIES]
        yield from (os.path.relpath(f"{directory}/{name}", root) for name in (*files, *links))
