"""Apply a patch only after it passes the gate, passes its checks on a scratch copy, and is confirmed."""

import hashlib
import os
from collections.abc import Callable, Mapping
from typing import cast

from sayso.errors import SaysoError
from sayso.languages.registry import get_source_language
from sayso.model.pin import Pin
from sayso.model.verdict import Finding, Verdict
from sayso.runner.atomic_apply import ConcurrentEditError, apply_atomically, get_file_state, roll_back, try_lock_apply
from sayso.runner.scratch import create_scratch_copy
from sayso.runner.verdict import RunVerdict
from sayso.services.gate import add_findings, check_change
from sayso.services.project_checks import get_checks, list_uncovered_paths
from sayso.services.run import RunOptions, get_check_run, get_failure_finding, run_checks
from sayso.session.ownership import filter_sources, get_required_checks
from sayso.trace.records import ApplyRecord
from sayso.trace.repair import restart_if_damaged
from sayso.trace.writer import append_record
from sayso.tree import snapshot
from sayso.tree.base import MAX_FILE_BYTES, SUBMODULE
from sayso.tree.change import Change
from sayso.tree.dotenv import is_real_env
from sayso.tree.patch import parse_patch
from sayso.tree.snapshot import Snapshot
from sayso.tree.views import Blob, Overlay

type Confirm = Callable[[Verdict], bool]


def apply_patch(root: str, pin: Pin, patch: bytes, confirm: Confirm, options: RunOptions) -> Verdict:
    """The patch was applied if, and only if, the verdict is ok."""
    with try_lock_apply(root) as is_acquired:
        if not is_acquired:
            raise SaysoError("another `sayso apply` is running in this repo; try again when it has finished")
        roll_back(root)
        restart_if_damaged(root)
        record = ApplyRecord(state="proposed", patch_hash=hashlib.sha256(patch).hexdigest())
        append_record(root, record)
        try:
            verdict = _verify_and_apply(root, pin, patch, confirm, options, record)
        except SaysoError as error:
            _record_refusal(root, record, str(error))
            raise
        if not verdict.ok:
            _record_refusal(root, record, verdict.stops[0].message)
        return verdict


def _record_refusal(root: str, record: ApplyRecord, reason: str) -> None:
    record.state, record.reason = "refused", reason
    append_record(root, record)


def _verify_and_apply(
    root: str, pin: Pin, patch: bytes, confirm: Confirm, options: RunOptions, record: ApplyRecord
) -> Verdict:
    before = snapshot.take_snapshot(root)
    change = parse_patch(root, patch)
    blobs = _get_writable_blobs(change)
    states = {path: get_file_state(f"{root}/{path}") for path in blobs}
    record.paths = sorted(blobs)
    verdict = check_change(change, pin)
    runs: list[str] = []
    if verdict.ok:
        verdict, runs = _run_required_checks(root, pin, change, verdict, before, options)
    if not verdict.ok:
        return verdict
    is_automatic = pin.auto_apply and verdict.leaf == "A" and bool(verdict.runs)
    if not is_automatic and not confirm(verdict):
        question = "Apply this patch? Run `sayso apply` again with --yes to do so."
        message = "the patch passed, and nobody confirmed it"
        unconfirmed = Finding("confirmation", "C", ".", None, "apply", message, next_move=question)
        return verdict._replace(findings=(unconfirmed, *verdict.findings))
    _require_same_tree(root, before, blobs)
    allowed = record.copy()
    allowed.state, allowed.leaf, allowed.written_paths = "allowed", verdict.leaf, sorted(blobs)
    append_record(root, allowed)
    apply_atomically(root, blobs, states)
    try:
        after = snapshot.take_snapshot(root)
        if runs and _find_source_edits(before, after) <= blobs.keys():
            record.attempt_ids, record.tree = runs, snapshot.save_snapshot(root, after)
        record.state = "applied"
        append_record(root, record)
    except SaysoError, OSError:
        pass  # The patch is applied, and an error would suggest that it is not.
    return verdict


def _get_writable_blobs(change: Change) -> Mapping[str, Blob | None]:
    blobs = cast(Overlay, change.after).blobs
    for path, blob in blobs.items():
        if SUBMODULE in (change.before.get_mode(path), blob and blob.mode):
            raise SaysoError(f"the patch moves the submodule {path}; do that with `git submodule`")
        if path in change.opaque:
            raise SaysoError(f"the patch lacks the content of {path}; make it again with `git diff --binary`")
        if blob and blob.data is None:
            raise SaysoError(f"cannot apply the patch: {path} is over {MAX_FILE_BYTES // 2**20} MiB")
    return blobs


def _run_required_checks(
    root: str, pin: Pin, change: Change, verdict: Verdict, before: Snapshot, options: RunOptions
) -> tuple[Verdict, list[str]]:
    """Return `verdict` with the results of the checks, and the run ids. Fixtures are read from the unpatched tree."""
    blobs = _get_writable_blobs(change)
    checks, projects = get_checks(pin, change.before)
    required_checks = get_required_checks(checks, blobs, projects)
    uncovered = list_uncovered_paths(filter_sources(blobs), required_checks, projects)
    verdict = verdict._replace(unchecked=(*verdict.unchecked, *uncovered))
    if not required_checks:
        return verdict, []
    has_fixtures = any(check.world for check in required_checks)
    with create_scratch_copy(root, before, blobs, has_fixtures=has_fixtures) as scratch:
        attempts = dict(run_checks(root, pin, required_checks, options._replace(scratch=scratch)))
    failures = (
        get_failure_finding(check, attempt) or _find_rewrite(check.command, attempt.verdict)
        for check, attempt in attempts.items()
    )
    runs = tuple(get_check_run(check, attempt) for check, attempt in attempts.items())
    verdict = add_findings(verdict._replace(runs=runs), filter(None, failures), pin)
    return verdict, [attempt.id for attempt in attempts.values()]


def _find_rewrite(command: str, run: RunVerdict) -> Finding | None:
    """Report a check that edits source files, because it has not tested the patch as written."""
    changed = run["tree"]["changed"] if run["tree"] else []
    edited = (file["path"] for file in changed if file["status"] != "added" and not file["ignored"])
    path = next(filter(get_source_language, edited), None)
    if path is None:
        return None
    message = f"`{command}` rewrote {path}, so what passed is not what the patch would leave"
    next_move = "Put what the check writes into the patch."
    return Finding("evidence-stale", "B", path, None, command, message, next_move=next_move, unproven=True)


def _find_source_edits(before: Snapshot, after: Snapshot) -> set[str]:
    """Return the changed paths that can affect a check."""
    changes = after.changes_since(before)
    return filter_sources(change.path for change in changes if not change.ignored or is_real_env(change.path))


def _require_same_tree(root: str, before: Snapshot, blobs: Mapping[str, Blob | None]) -> None:
    current = snapshot.take_snapshot(root)
    edited_targets = {path for path in blobs if current.get_entry(path) != before.get_entry(path)}
    if edited := _find_source_edits(before, current) | edited_targets:
        raise ConcurrentEditError(min(edited))
    for path, blob in blobs.items():
        if blob is None or os.path.islink(f"{root}/{path}"):
            continue
        nested_files = (f"{directory}/{name}" for directory, _, names in os.walk(f"{root}/{path}") for name in names)
        if any(file.removeprefix(f"{root}/") not in blobs for file in nested_files):
            raise SaysoError(f"the patch makes {path} a file, but that directory contains other files")
