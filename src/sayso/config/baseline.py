"""Record the tree at the start of a task or session, so that earlier edits are not attributed to the agent."""

import os
import time
from collections.abc import Collection, Iterable

from sayso.config.baseline_file import REPAIR_HINT, Baseline, load_copies, read_baseline, store_copies, write_baseline
from sayso.config.sources import BASELINE_FILE
from sayso.config.transaction import lock_state
from sayso.errors import SaysoError
from sayso.model.pin import Pin
from sayso.state import LEDGER_FILE
from sayso.tree import dotenv
from sayso.tree.base import FILE
from sayso.tree.change import Change, pair_files
from sayso.tree.git import is_repo, require_repo, resolve_commit
from sayso.tree.status import get_identities, get_status
from sayso.tree.upstream_commits import find_newest_upstream_commit, get_current_branch
from sayso.tree.views import Blob, CommitTree, Overlay, WorkTree


def capture_baseline(root: str, task_id: str, session: str = "") -> Baseline:
    """Describe the tree as it is now, and store its copies. The caller holds the lock and writes the result."""
    disk, head = WorkTree(root), resolve_commit(root, "HEAD")
    changed, ignored = get_status(disk, CommitTree(root, head), head)
    env_files = _read_masked_env_files(disk, (*changed, *ignored))
    files = {path: identity for path, identity in changed.items() if path not in env_files}
    start_time, branch = int(time.time()), get_current_branch(root)
    return Baseline(task_id, session, start_time, head, branch, files, env_files, ignored, store_copies(disk, files))


def record_session_start(root: str, session: str, source: str) -> None:
    """A new conversation moves the baseline, unless a task is pinned. Resuming or compacting never does."""
    with lock_state(root):
        if is_repo(root) and _needs_new_baseline(root, session, source):
            write_baseline(root, capture_baseline(root, "", session))


def _needs_new_baseline(root: str, session: str, source: str) -> bool:
    try:
        baseline = read_baseline(root)
    except SaysoError:
        return False  # `check` reports it; replacing it here would hide the work done so far.
    if baseline and baseline.task_id and os.path.exists(f"{root}/{LEDGER_FILE}"):
        return False
    if baseline and not baseline.task_id and (source in ("resume", "compact") or baseline.session == session):
        return False
    return source != "compact"


def add_to_baseline(root: str, paths: Collection[str]) -> None:
    """Update the baseline with the current content of `paths`, such as a policy that a person edited."""
    if not os.path.lexists(f"{root}/{BASELINE_FILE}"):
        return
    with lock_state(root):
        if baseline := read_baseline(root):
            disk = WorkTree(root)
            files = get_identities(disk, paths)
            copies = baseline.copies | store_copies(disk, files)
            write_baseline(root, baseline._replace(files=baseline.files | files, copies=copies))


def load_baseline(root: str, pin: Pin) -> tuple[Baseline, dict[str, Blob | None]] | None:
    """The baseline that applies under `pin`, with its verified copies. Raises SaysoError if it is damaged."""
    baseline = read_baseline(root)
    if baseline is None:
        return None
    if baseline.task_id not in ("", pin.task_id):
        if pin.task_id and LEDGER_FILE in pin.sources:
            raise SaysoError(f"{BASELINE_FILE} and {LEDGER_FILE} have different values of task_id; {REPAIR_HINT}")
        return None  # Its task has ended.
    try:
        return baseline, load_copies(root, baseline)
    except SaysoError:
        if read_baseline(root) == baseline:
            raise
        return load_baseline(root, pin)  # A concurrent writer replaced the baseline and pruned its copies.


def get_change_since_baseline(root: str, pin: Pin) -> Change:
    require_repo(root)
    head = resolve_commit(root, "HEAD")
    loaded = load_baseline(root, pin)
    if loaded is None:
        return get_change_since_commit(root, head, f"HEAD ({head[:7]})" if head else "the empty repo", pin)
    baseline, copies = loaded
    if baseline.commit not in (None, head) and not resolve_commit(root, baseline.commit or ""):
        raise SaysoError(f"the baseline's commit {baseline.commit} is no longer in this repo; pin a new task")
    return _compare_with_baseline(root, baseline, copies, head)


def get_change_since_commit(root: str, commit: str | None, description: str, pin: Pin) -> Change:
    """Compare the work tree with `commit`. An ignored path counts as new if it changed after the pin's files did."""
    disk, before = WorkTree(root), CommitTree(root, commit)
    disk.prefetch()
    changed, ignored = get_status(disk, before, resolve_commit(root, "HEAD"))
    pinned_at = min((_get_change_time(root, path) for path in pin.sources), default=0)
    new_ignored = tuple(path for path in ignored if _get_change_time(root, path) >= pinned_at)
    return Change(before, disk, pair_files(before, disk, changed), description, new_ignored)


def _compare_with_baseline(root: str, baseline: Baseline, copies: dict[str, Blob | None], head: str | None) -> Change:
    disk, start = WorkTree(root), CommitTree(root, baseline.commit)
    disk.prefetch()
    status = get_status(disk, start, head)
    current = status.changed | get_identities(disk, baseline.files.keys() - status.changed.keys())
    paths = {path for path in current if path not in baseline.files or current[path] != baseline.files[path]}
    if baseline.commit and head and baseline.commit != head:
        upstream_commit = find_newest_upstream_commit(root, baseline.commit, baseline.branch, baseline.start_time)
        if upstream_commit:
            start = CommitTree(root, upstream_commit)
            paths &= get_status(disk, start, head).changed.keys() | baseline.files.keys()
    current_env_files = _read_masked_env_files(disk, (*status.changed, *status.ignored, *baseline.env_files))
    paths -= baseline.env_files.keys()
    paths |= {path for path in baseline.env_files if current_env_files.get(path) != baseline.env_files[path]}
    paths |= current_env_files.keys() - baseline.env_files.keys() - status.changed.keys()
    blobs = copies | {path: Blob(text.encode(), FILE) for path, text in baseline.env_files.items()}
    before = Overlay(start, blobs)
    description = f"the tree when the {'task' if baseline.task_id else 'session'} began"
    ignored = tuple(sorted(set(status.ignored) - set(baseline.ignored)))
    return Change(before, disk, pair_files(before, disk, paths), description, ignored, excludes_user_edits=True)


def _read_masked_env_files(disk: WorkTree, paths: Iterable[str]) -> dict[str, str]:
    texts = ((path, disk.read_text(path)) for path in paths if dotenv.is_real_env(path))
    return {path: dotenv.mask_settings(text) for path, text in texts if text is not None}


def _get_change_time(root: str, path: str) -> int:
    try:
        return os.lstat(f"{root}/{path}").st_ctime_ns
    except OSError:
        return 0
