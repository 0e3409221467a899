"""The verdict at a stop: `check`, plus the final message's claims verified against the trace, the disk and git."""

import os

from sayso.claims import Message, verify_claims
from sayso.claims.parse.assertion import ClaimKind
from sayso.model.pin import Pin
from sayso.model.verdict import Verdict
from sayso.services.check import check_work
from sayso.session.events import DiffEvent, GitStateEvent
from sayso.session.facts import Write, WriteKind
from sayso.session.history import History
from sayso.tree.change import Change
from sayso.tree.git import resolve_commit, run_git, split_paths

_CLOCK_TOLERANCE_SECONDS = 0.011  # File times come from a coarser clock than the trace's.
_FILE_CLAIMS = (ClaimKind.CREATED, ClaimKind.CHANGED, ClaimKind.DELETED)
_GIT_CLAIMS = (ClaimKind.COMMITTED, ClaimKind.PUSHED)


def check_final_message(
    root: str, pin: Pin, change: Change, change_times: dict[Write, float], message: Message, session_id: str
) -> Verdict:
    history = History(root, pin.projects)
    verdict = check_work(root, change, pin, history=history)
    if not (message.assertions or message.mentions):
        return verdict

    # The checks and the diff back most messages, and the rest of the session is slower to read.
    session = history.create_session()
    session.apply_event(DiffEvent(change_times, {}))
    claims = verify_claims(message, session.get_facts())
    unbacked_kinds = {claim.kind for claim in claims if claim.status != "backed"}
    if unbacked_kinds or any(assertion.kind == ClaimKind.UNPUSHED for assertion in message.assertions):
        session = history.create_session(session_id)
        written_paths = [] if unbacked_kinds.isdisjoint(_FILE_CLAIMS) else session.get_written_paths()
        session.apply_event(DiffEvent(change_times, _find_untracked_paths(root, change, written_paths)))
        if not unbacked_kinds.isdisjoint(_GIT_CLAIMS):
            session.apply_event(_measure_git_state(root, change))
        claims = verify_claims(message, session.get_facts())
    return verdict._replace(claims=tuple(claims))


def measure_writes(root: str, change: Change, turn_start_time: float) -> dict[Write, float]:
    """Return the writes in `change`, each with the change time of its file."""
    kinds = []
    for file in change.files:
        if file.before and file.before != file.after:
            kinds.append((file.before, WriteKind.DELETED))
        if file.after:
            kinds.append((file.after, WriteKind.CHANGED if file.before == file.after else WriteKind.CREATED))
    change_times = {}
    for path, kind in kinds:
        change_time = _get_change_time(f"{root}/{path}")
        is_recent = change_time >= turn_start_time - _CLOCK_TOLERANCE_SECONDS
        change_times[Write(path, kind, "the diff", is_recent)] = change_time
    return change_times


def _get_change_time(path: str) -> float:
    """Return the ctime of `path`, or of its nearest existing parent directory."""
    return os.lstat(path).st_ctime if os.path.lexists(path) else _get_change_time(os.path.dirname(path))


def _find_untracked_paths(root: str, change: Change, paths: list[str]) -> dict[str, bool]:
    """Select the `paths` that are ignored, outside the repo, or created and deleted again, and whether each exists."""
    diff_paths = {file.path for file in change.files}
    untracked_paths = (path for path in paths if path not in diff_paths and not change.before.get_mode(path))
    return {path: os.path.lexists(os.path.join(root, path)) for path in untracked_paths}


def _measure_git_state(root: str, change: Change) -> GitStateEvent:
    """git can only confirm that the work is committed or pushed. Otherwise the recorded commands decide."""
    if not change.files or not resolve_commit(root, "HEAD"):
        return GitStateEvent(None, None)
    entries = split_paths(run_git(root, "status", "--porcelain", "-z", "--no-renames", "--untracked-files=all"))
    if {entry[3:] for entry in entries} & {file.path for file in change.files}:
        return GitStateEvent(None, None)
    unpushed_commit = run_git(root, "rev-list", "-n1", "HEAD", "--not", "--remotes")
    return GitStateEvent(committed=True, pushed=None if unpushed_commit else True)
