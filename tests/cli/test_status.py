import json
from pathlib import Path

import pytest

from tests.hosts.agent import Agent, create_pinned_shop


@pytest.fixture
def repo(make_repo):
    return create_pinned_shop(make_repo, "--budget=5")


def get_host_health(repo, name):
    return next(host for host in repo.run_sayso("status", "--json").json["hosts"] if host["host"] == name)


def write_home(files):
    for name, text in files.items():
        (Path.home() / name).parent.mkdir(exist_ok=True)
        (Path.home() / name).write_text(text)


def test_without_set_up_it_says_how_to_start(make_repo):
    result = make_repo().run_sayso("status")
    assert result.code == 0 and "sayso init" in result.out


def test_it_shows_the_pin_the_last_stop_and_which_hooks_have_fired(repo):
    assert get_host_health(repo, "claude")["last_fired"] is None
    agent = Agent(repo)
    agent.edit("shop/basket.py", "ITEMS = []\n")
    agent.stop("I have not run the tests.")
    result = repo.run_sayso("status")
    assert result.code == 0
    assert all(
        expected_text in result.out
        for expected_text in ("add a basket", "1 of 5 mutating calls", "chain intact", "RED")
    )
    assert get_host_health(repo, "claude")["last_fired"] and not get_host_health(repo, "codex")["installed"]


@pytest.mark.parametrize("name", ["codex", "gemini", "copilot"])
def test_an_untrusted_hook_is_a_problem_until_the_host_trusts_it(repo, name):
    repo.run_sayso("init", "--yes", "--host", name)
    assert get_host_health(repo, name)["trusted"] is False and "trust" in get_host_health(repo, name)["problem"]
    hooks = (
        f'hooks.state."{repo.root}/.codex/hooks.json:{event}:0:0".trusted_hash = "sha256:1"\n'
        for event in ("session_start", "user_prompt_submit", "pre_tool_use", "post_tool_use", "stop")
    )
    write_home(
        {
            ".codex/config.toml": f'projects."{repo.root}".trust_level = "trusted"\n{"".join(hooks)}',
            ".gemini/trustedFolders.json": json.dumps({str(repo.path.parent): "TRUST_FOLDER"}),
            ".copilot/config.json": "// Managed by the host.\n" + json.dumps({"trustedFolders": [repo.root]}),
        }
    )
    assert get_host_health(repo, name)["trusted"] and repo.run_sayso("status").code == 0


@pytest.mark.parametrize(
    ("files", "expected_problem"),
    [
        pytest.param({"sayso.toml": "["}, "sayso.toml", id="invalid-policy"),
        pytest.param(
            {".claude/settings.local.json": '{"disableAllHooks": true}'}, "turns all hooks off", id="hooks-disabled"
        ),
        pytest.param({".claude/settings.json": "{}"}, "sayso init --host claude", id="hooks-removed"),
        pytest.param({".claude/settings.json": "{"}, ".claude/settings.json cannot be changed", id="invalid-settings"),
        pytest.param(
            {".git/sayso-hook": "[ -x /gone/python ] && exec /gone/python"}, "cannot find sayso", id="stale-launcher"
        ),
        pytest.param({".sayso/trace.jsonl": "scribble\n"}, "trace #1", id="corrupt-trace"),
        pytest.param({".sayso/trace.jsonl": '{"format": 2}\n'}, "format 2", id="newer-trace-format"),
    ],
)
def test_each_problem_is_reported(repo, monkeypatch, files, expected_problem):
    monkeypatch.setattr("shutil.which", lambda _: None)
    repo.write(files)
    result = repo.run_sayso("status")
    assert result.code == 1 and expected_problem in result.out


def test_a_problem_that_quotes_a_secret_is_redacted(make_repo):
    token = "ghp_" + "a1B2c3" * 6
    result = make_repo({"sayso.toml": f"{token} = 1\n"}).run_sayso("status")
    assert result.code == 1 and "Fix: sayso.toml" in result.out and token not in result.out
