import sys

import pytest

from tests.runner.helpers import APP, TESTS, format_policy


@pytest.fixture
def replay(make_repo, tmp_path):
    """Runs an agent that is the given code, and returns the result with the prompts that it was given."""

    def run(code, *flags, files=None):
        repo = make_repo(APP | {"sayso.toml": format_policy(TESTS)})
        repo.write(files or {})
        (tmp_path / "agent.py").write_text(
            "import os, sys\nprompt = sys.stdin.read()\nopen('../prompts', 'a').write(prompt + '\\0')\n"
            f"print('working')\ndef write(text): open('app/limits.py', 'w').write(text + '\\n')\n{code}\n"
        )
        result = repo.run_sayso(
            "replay", "--json", *flags, "--", sys.executable, "../agent.py", stdin="raise the burst"
        )
        return result, (tmp_path / "prompts").read_text().split("\0")[:-1], repo

    return run


def test_the_packet_goes_back_until_green_and_a_persons_edits_stay(replay):
    code = "write('BURST = 10' if '0 not' in prompt else 'BURST = 0' if 'invented' in prompt else 'import invented')"
    result, prompts, repo = replay(code, files={"mine.py": "import also_invented\n"})
    assert (result.code, len(prompts)) == (0, 3) and "working" in result.err
    assert all(prompt.startswith("raise the burst") for prompt in prompts)
    assert (repo.path / "mine.py").exists()


@pytest.mark.parametrize(
    ("code", "flags", "status", "attempts", "expected_reason"),
    [
        pytest.param("write('BURST = 0')", [], 1, 2, "the same findings on the same tree", id="repeated-findings"),
        pytest.param("write(f'BURST = -{os.getpid()}')", ["--attempts", "2"], 1, 2, "at the cap", id="attempt-limit"),
        pytest.param("write('import os\\nBURST = os.environ[\"BURST_SIZE\"]')", [], 3, 1, "a person", id="question"),
        pytest.param("write('BURST = 9'); sys.exit(1)", ["--attempts", "1"], 1, 1, "at the cap", id="agent-fails"),
        pytest.param("sys.exit(1)", [], 2, 1, "exited 1 and changed nothing", id="agent-fails-without-edits"),
    ],
)
def test_each_reason_to_stop_without_a_pass(replay, code, flags, status, attempts, expected_reason):
    result, prompts, _ = replay(code, *flags)
    assert (result.code, len(prompts)) == (status, attempts) and expected_reason in result.err


def test_an_agent_cannot_hide_its_work_in_a_commit(replay):
    result, _, _ = replay("write('import invented'); os.system('git commit -qam work')", "--attempts", "1")
    assert result.code == 1 and "invented" in result.json["replay"]


@pytest.mark.parametrize(
    ("arguments", "expected_message"),
    [([], "name the agent"), (["--", "cat"], "no task"), (["--task", "x", "--", "no-such-agent"], "cannot start")],
)
def test_bad_input(make_repo, arguments, expected_message):
    result = make_repo(APP).run_sayso("replay", *arguments)
    assert result.code == 2 and expected_message in result.err
