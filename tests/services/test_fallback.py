"""The before-tool hook while the policy cannot be read."""

import subprocess

import pytest

from tests.hosts.agent import Agent
from tests.projects import APP, format_policy


@pytest.fixture
def agent(make_repo):
    """Its repo is in a merge with a conflict in sayso.toml."""
    repo = make_repo({**APP, "sayso.toml": format_policy()})
    for branch, budget in (("other", 10), ("topic", 20)):
        repo.run_git("switch", "-qc", branch, "main")
        repo.write({"sayso.toml": format_policy(extra=f"budget = {budget}")})
        repo.commit()
    with pytest.raises(subprocess.CalledProcessError):
        repo.run_git("merge", "other")
    return Agent(repo)


def test_aborts_and_reads_are_allowed(agent):
    commands = [f"git {subcommand} --abort" for subcommand in ("merge", "rebase", "cherry-pick", "revert", "am")]
    commands += ["git -C app merge --abort", "cd app && git merge --abort 2>&1 | tail -3; git status"]
    commands += ["git merge --abort 2>/dev/null || git rebase --abort", "git diff sayso.toml", "cat sayso.toml"]
    assert [command for command in commands if agent.propose(command)] == []
    agent.repo.run_git("merge", "--abort")
    assert agent.propose(path="app/new.py") == ""


def test_other_changes_are_refused(agent, make_repo):
    commands = [
        "git checkout --theirs sayso.toml",
        "git merge --continue",
        "git rebase --skip",
        "git merge -m --abort",
        "git merge --abort > sayso.toml",
        "git merge --abort && echo > sayso.toml",
        "git merge --abort; git merge other",
        "git merge --abort $(rm sayso.toml)",
        "git -c core.hooksPath=app merge --abort",
        "git --exec-path=app merge --abort",
        "GIT_INDEX_FILE=other git merge --abort",
        f"git -C {make_repo().root} merge --abort",
    ]
    assert [command for command in commands if not agent.propose(command)] == []
    assert "--abort" in agent.propose(path="sayso.toml")


def test_an_abort_needs_a_grant_when_the_policy_is_readable(agent):
    agent.repo.run_git("merge", "--abort")
    assert agent.propose("git merge --abort")
    agent.repo.write({".sayso/trace.jsonl": '{"format": 2}\n'})
    assert agent.propose("git merge --abort")
