"""Replay a repo's past commits through the gate, without checking them out."""

from collections.abc import Iterator
from typing import NamedTuple

from sayso.errors import SaysoError
from sayso.model.pin import Pin
from sayso.model.verdict import Verdict
from sayso.services.gate import check_change
from sayso.tree.change import get_stored_change
from sayso.tree.git import require_repo, resolve_commit, run_git
from sayso.tree.views import CommitTree


class Commit(NamedTuple):
    id: str
    parent: str
    subject: str


def list_past_commits(root: str, revision: str, count: int) -> list[Commit]:
    """Follow first parents only, so a merged branch is one change. Commits without a parent are omitted."""
    require_repo(root)
    tip = resolve_commit(root, revision)
    if tip is None:
        raise SaysoError(f"`{revision}` names no commit in this repo")
    log = run_git(root, "log", "--first-parent", "--no-show-signature", "-z", f"-{count}", "--format=%H%n%P%n%s", tip)
    rows = (row.split("\n", 2) for row in log.decode(errors="replace").split("\0") if row)
    return [Commit(commit, parents.split()[0], subject) for commit, parents, subject in rows if parents]


def replay_commits(root: str, commits: list[Commit]) -> Iterator[tuple[Commit, Verdict]]:
    """Check each commit without a pin, because the current write roots do not apply to past work."""
    for commit in commits:
        change = get_stored_change(CommitTree(root, commit.parent), CommitTree(root, commit.id), commit.parent[:7])
        yield commit, check_change(change, Pin())
