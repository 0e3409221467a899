import shutil

import pytest

from sayso.config.load import load_pin
from tests.faults import MODES, iter_faults
from tests.projects import APP, format_policy

INVENTED = ("import", "flask_limiter")


@pytest.fixture
def restore(make_repo, tmp_path):
    """Puts back a repo with a pinned task, a person's earlier edit and an agent's invention."""
    repo = make_repo({**APP, "sayso.toml": format_policy()})
    repo.write({"README.md": "# mine\n"})
    repo.run_sayso("pin", "--task", "first", "--write-root", "app")
    repo.run_sayso("accept", "env", "PORT", "--reason", "earlier")
    repo.write({"app/rate.py": "import flask_limiter\n"})
    repo.run_git("add", "app")
    repo.run_git("commit", "-qm", "the agent's work")  # A comparison with HEAD would now miss it.
    shutil.copytree(repo.path, tmp_path / "saved")

    def restore_repo():
        shutil.rmtree(repo.path)
        shutil.copytree(tmp_path / "saved", repo.path)
        return repo

    return restore_repo


def call_sayso(*args):
    def call(repo):
        result = repo.run_sayso(*args)
        assert result.code == 0 or (result.code == 2 and "No space left" in result.err), result

    return call


@pytest.mark.parametrize("mode", MODES)
def test_a_new_task_that_is_interrupted_hides_nothing_and_can_be_pinned_again(restore, mode):
    for repo in iter_faults(mode, restore, call_sayso("pin", "--task", "second")):
        verdict = repo.run_sayso("check", "--json")
        state = (verdict.json["task"], verdict.stops, len(load_pin(repo.root).accepted))
        assert state in [("first", [INVENTED], 1), ("second", [], 0)]
        assert repo.run_sayso("pin", "--task", "second").code == 0
        assert repo.run_sayso("check", "--json").json["files"] == []
        assert not (repo.path / ".sayso/rulings.json").exists()


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("command", ["pin --budget 5", "accept env A --reason x", "accept env A --reason x --policy"])
def test_an_amendment_that_is_interrupted_keeps_the_task(restore, mode, command):
    args = command.split()
    for repo in iter_faults(mode, restore, call_sayso(*args)):
        assert INVENTED in repo.run_sayso("check", "--json").stops
        assert repo.run_sayso(*args).code == 0
        assert repo.run_sayso("check", "--json").stops == [INVENTED]
        assert "earlier" in (repo.path / ".sayso/rulings.json").read_text()
