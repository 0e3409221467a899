"""Concurrent updates of stored state are all kept."""

import multiprocessing
import sys

import pytest

from sayso.config.load import load_pin
from tests.projects import APP, format_policy

NAMES = [f"KEY_{index}" for index in range(8)]


@pytest.fixture
def repo(make_repo):
    return make_repo({**APP, "sayso.toml": format_policy()})


def run_concurrently(repo, commands):
    context = multiprocessing.get_context("fork")
    barrier = context.Barrier(len(commands))

    def run_command(arguments):
        barrier.wait()
        sys.exit(repo.run_sayso(*arguments).code)

    processes = [context.Process(target=run_command, args=[arguments]) for arguments in commands]
    for process in processes:
        process.start()
    for process in processes:
        process.join()
    assert [process.exitcode for process in processes] == [0] * len(commands)


@pytest.mark.parametrize("has_task", [False, True])
@pytest.mark.parametrize("flags", [[], ["--policy"]])
def test_concurrent_accepts_and_answers_are_all_kept(repo, has_task, flags):
    if has_task:
        repo.run_sayso("pin", "--task", "first")
    accepts = [["accept", "env", name, "--reason", "known", *flags] for name in NAMES]
    run_concurrently(repo, accepts + [["pin", "--answer", f"{name}=set in CI"] for name in NAMES])
    pin = load_pin(repo.root)
    assert sorted(acceptance.subject for acceptance in pin.accepted) == sorted(pin.answers) == NAMES
    if has_task:
        assert repo.run_sayso("check", "--json").json["files"] == []


def test_concurrent_new_tasks_leave_a_ledger_with_its_own_baseline(repo):
    repo.write({"notes.txt": "uncommitted\n"})
    run_concurrently(repo, [["pin", "--task", name] for name in NAMES])
    assert repo.run_sayso("check", "--json").json["files"] == []


def test_an_answer_given_during_a_task_replaces_one_given_before_it(repo):
    repo.run_sayso("pin", "--answer", "PORT=old", "--answer", "HOST=kept")
    repo.run_sayso("pin", "--task", "first")
    repo.run_sayso("pin", "--answer", "PORT=new")
    assert load_pin(repo.root).answers == {"PORT": "new", "HOST": "kept"}
