"""Which files on disk differ from a commit, including the edits that `git status` misses."""

import os
import re
import stat
from collections.abc import Iterable
from itertools import batched
from typing import NamedTuple

from sayso.paths.tool_output import TOOL_OUTPUT_NAMES
from sayso.state import STATE_DIRECTORY
from sayso.tree.base import SUBMODULE, SYMLINK
from sayso.tree.git import finish_git, is_repo, resolve_commit, run_git, split_paths, start_git
from sayso.tree.views import CommitTree, WorkTree

type Identity = tuple[str, str]  # mode and object id
_PATHS_PER_CALL = 500


class Status(NamedTuple):
    changed: dict[str, Identity | None]  # None for a deleted file
    ignored: list[str]  # as ignore rules match them, so a directory represents its whole content


def get_status(work_tree: WorkTree, base: CommitTree, head: str | None) -> Status:
    flags = ("--porcelain", "-z", "--no-renames", "-uall", "--ignored=matching", "--ignore-submodules=none")
    process = start_git(work_tree.root, "status", *flags)
    unreported = _find_unreported_candidates(work_tree.root)
    rows = _parse_status(work_tree.root, finish_git(process))
    candidates = {path for code, path in rows if code != "!!"}
    if base.commit != head:
        candidates |= {path for path, _ in base.entries.items() ^ CommitTree(work_tree.root, head).entries.items()}
    identities = get_identities(work_tree, candidates | unreported)
    changed = {path: identities[path] for path in candidates if identities[path] != base.entries.get(path)}
    # A clean filter can give an edited file its old object id. git still reports the edit, by the file's size.
    same_id = {path for code, path in rows if code == " M"} - changed.keys()
    changed |= {path: identities[path] for path in work_tree.find_filters(same_id)}
    for path in unreported - candidates:
        # Compare only the object ids, since `core.fileMode` may be off.
        if (identities[path] or ("", ""))[1] != base.entries.get(path, ("", ""))[1]:
            changed[path] = identities[path]
    return Status(changed, sorted({path for code, path in rows if code == "!!"}))


def _parse_status(root: str, output: bytes) -> list[tuple[str, str]]:
    """Return the status code and path of each row outside the state directory. The code `!!` means ignored."""
    rows = ((row[:2], row[3:].rstrip("/")) for row in split_paths(output))
    return [_reclassify_untracked(root, code, path) for code, path in rows if path.split("/")[0] != STATE_DIRECTORY]


def _reclassify_untracked(root: str, code: str, path: str) -> tuple[str, str]:
    """Treat untracked tool output and nested worktrees as ignored, even if no ignore rule matches them."""
    if code == "??":
        segments = path.split("/")
        for count, segment in enumerate(segments, 1):
            if segment in TOOL_OUTPUT_NAMES:
                return "!!", "/".join(segments[:count])
        if os.path.isfile(f"{root}/{path}/.git"):
            return "!!", path
    return code, path


def get_identities(work_tree: WorkTree, paths: Iterable[str]) -> dict[str, Identity | None]:
    """Return what git would store for each of `paths`, after line ending conversion. Nothing is written."""
    identities: dict[str, Identity | None] = {}
    files: list[tuple[str, str]] = []
    for path in paths:
        mode, absolute_path = work_tree.get_mode(path), f"{work_tree.root}/{path}"
        if mode is None:
            identities[path] = None
        elif mode == SUBMODULE:
            identities[path] = mode, _get_submodule_id(absolute_path)
        elif mode == SYMLINK or not os.access(absolute_path, os.R_OK):
            identities[path] = mode, _hash_object(work_tree.root, work_tree.read(path) or b"")
        else:
            files.append((path, mode))
    for batch in batched(files, _PATHS_PER_CALL, strict=False):
        ids = run_git(work_tree.root, "hash-object", "--", *(path for path, _ in batch)).decode().split()
        identities.update((path, (mode, object_id)) for (path, mode), object_id in zip(batch, ids, strict=True))
    return identities


def _hash_object(root: str, data: bytes) -> str:
    return run_git(root, "hash-object", "--stdin", stdin=data).decode().strip()


def _get_submodule_id(directory: str) -> str:
    """Return the id of the submodule's HEAD or, if it has uncommitted edits, a hash that covers them too."""
    if not is_repo(directory):
        return ""
    head = resolve_commit(directory, "HEAD") or ""
    edits = run_git(directory, "status", "--porcelain", "-z")
    if not edits:
        return head
    diff = run_git(directory, "diff-index", "-p", head) if head else b""
    return _hash_object(directory, head.encode() + edits + diff)


def _find_unreported_candidates(root: str) -> set[str]:
    """Return files hidden by an index flag, or whose mtime was reset within the second that git last recorded."""
    candidates = set()
    ctimes = {}
    for row in split_paths(run_git(root, "ls-files", "-zv")):
        tag, path = row[0], row[2:]
        try:
            status = os.lstat(f"{root}/{path}")
        except OSError:
            if tag == "h":  # assume-unchanged
                candidates.add(path)
            continue
        if not stat.S_ISREG(status.st_mode):
            continue
        if tag != "H":  # assume-unchanged or skip-worktree
            candidates.add(path)
        elif status.st_ctime_ns != status.st_mtime_ns:
            ctimes[path] = status.st_ctime_ns
    if ctimes:
        indexed = _read_index_ctimes(root)
        candidates.update(path for path, ctime in ctimes.items() if indexed.get(path) != ctime)
    return candidates


def _read_index_ctimes(root: str) -> dict[str, int]:
    """git stores nanoseconds but, as usually built, compares only seconds."""
    listing = os.fsdecode(run_git(root, "ls-files", "-z", "--debug"))
    rows = re.findall(r"([^\0\n]*)\0  ctime: (\d+):(\d+)\n(?:  .*\n){4}", listing)
    return {path: int(seconds) * 10**9 + int(nanoseconds) for path, seconds, nanoseconds in rows}
