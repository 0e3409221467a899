"""Gate the content of the next commit."""

from collections.abc import Collection

from sayso.config.baseline import get_change_since_baseline
from sayso.model.pin import Pin, is_within
from sayso.model.verdict import Verdict
from sayso.services.gate import check_change
from sayso.tree.change import Change, get_stored_change, pair_files
from sayso.tree.git import require_repo, resolve_commit
from sayso.tree.status import get_status
from sayso.tree.views import Blob, CommitTree, IndexTree, Overlay, WorkTree


def check_staged(root: str, pin: Pin) -> Verdict:
    return _check_own_changes(root, _get_staged_change(root), pin)


def _check_own_changes(root: str, change: Change, pin: Pin) -> Verdict:
    """Check `change`, except the files that a merge in progress takes unchanged from MERGE_HEAD."""
    verdict = check_change(change, pin)
    if verdict.ok or not (merged := resolve_commit(root, "MERGE_HEAD")):
        return verdict
    merged_tree = CommitTree(root, merged)
    merged_paths = {path for path in _get_changed_paths(change) if change.after.read(path) == merged_tree.read(path)}
    return _drop_findings(verdict, merged_paths)


def _drop_findings(verdict: Verdict, paths: set[str]) -> Verdict:
    return verdict._replace(findings=tuple(finding for finding in verdict.findings if finding.path not in paths))


def _get_staged_change(root: str) -> Change:
    require_repo(root)
    return get_stored_change(CommitTree(root, resolve_commit(root, "HEAD")), IndexTree(root), "HEAD")


def check_commit(root: str, pin: Pin, added_paths: Collection[str]) -> Verdict:
    """Check the index plus `added_paths` from the work tree. Files edited only before the baseline are exempt."""
    change = _get_staged_change(root)
    if added_paths:
        change = _add_files_from_disk(root, change, added_paths)
    verdict = _check_own_changes(root, change, pin)
    if verdict.ok:
        return verdict
    agent_change = get_change_since_baseline(root, pin)
    if not agent_change.excludes_user_edits:
        return verdict
    user_paths = _get_changed_paths(change) - _get_changed_paths(agent_change)
    # A file that is staged but differs on disk is not the version in the baseline.
    unedited_paths = {path for path in user_paths if change.after.read(path) == agent_change.after.read(path)}
    return _drop_findings(verdict, unedited_paths)


def _get_changed_paths(change: Change) -> set[str]:
    return {path for file in change.files for path in file if path}


def _add_files_from_disk(root: str, staged: Change, directories: Collection[str]) -> Change:
    disk, head = WorkTree(root), resolve_commit(root, "HEAD")
    on_disk = get_status(disk, CommitTree(root, head), head).changed
    candidates = on_disk.keys() | _get_changed_paths(staged)
    added_paths = {path for path in candidates if any(is_within(path, directory) for directory in directories)}
    blobs = {path: Blob(disk.read(path), mode) if (mode := disk.get_mode(path)) else None for path in added_paths}
    after = Overlay(staged.after, blobs)
    paths = (_get_changed_paths(staged) - added_paths) | (added_paths & on_disk.keys())
    return staged._replace(after=after, files=pair_files(staged.before, after, paths))
