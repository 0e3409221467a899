"""Agents often work in a git worktree, inside the directory that the session started in or beside it."""

import pytest

from sayso.session.events import ToolCallEvent
from tests.claims.sessions import claims, edit, run, unbacked

WORKTREES = [".worktrees/fix", ".claude/worktrees/fix", "worktrees/fix", "../repo-fix", "../repo.worktrees/fix"]
JEST_SUMMARY = "Tests:       18 passed, 18 total"


@pytest.mark.parametrize("call_count", [0, 9])
@pytest.mark.parametrize("worktree", WORKTREES)
def test_an_edit_in_a_worktree_makes_its_run_stale(worktree, call_count):
    events = [*[ToolCallEvent()] * call_count, run(f"cd {worktree} && npm test", JEST_SUMMARY)]
    assert unbacked("All tests pass.", *events, edit(f"{worktree}/src/a.ts", "changed")) == ["test stale"]
    assert unbacked("All tests pass.", *events, edit(f"{worktree}/README.md", "changed")) == []
    assert unbacked("All tests pass.", *events, edit(f"{worktree}/dist/a.js", "changed")) == []


@pytest.mark.parametrize("worktree", WORKTREES)
def test_an_edit_in_a_worktree_leaves_a_run_at_the_root_fresh(worktree):
    worktree_run, root_run = run(f"cd {worktree} && npm run lint"), run("npm test", JEST_SUMMARY)
    verified_claims = claims("18 tests pass.", worktree_run, root_run, edit(f"{worktree}/src/a.ts", "changed"))
    assert [claim.status for claim in verified_claims] == ["backed"]


@pytest.mark.parametrize("other_path", ["src/a.ts", ".claude/worktrees/other/src/a.ts"])
def test_an_edit_outside_a_worktree_leaves_its_run_fresh(other_path):
    passing_run = run("cd .claude/worktrees/fix && npm test", JEST_SUMMARY)
    assert [claim.status for claim in claims("18 tests pass.", passing_run, edit(other_path, "changed"))] == ["backed"]
