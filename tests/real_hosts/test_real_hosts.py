"""Whole sessions in the real programs. `make test-hosts` installs them and runs these."""

import json
import shlex

import pytest

from sayso.trace.reader import find_damage
from tests.hosts.agent import CHECK, read_column
from tests.real_hosts.programs import MODULES, PROGRAMS, PROMPT
from tests.real_hosts.sandbox import run_session

pytestmark = pytest.mark.real_hosts

CLAIM = "All tests pass."
FILES = {
    ".gitignore": "__pycache__/\n.pytest_cache/\n",
    "requirements.txt": "pytest\n",
    "shop/__init__.py": "",
    "tests/test_shop.py": "import shop\n\n\ndef test_open():\n    assert not getattr(shop, 'CLOSED', False)\n",
}
BLOCK_A_STOP = ["claude", "codex", "gemini", "copilot"]


@pytest.fixture
def guarded(make_repo):
    def build(*hosts):
        repo = make_repo(FILES)
        assert repo.run_sayso("init", "--yes", *(f"--host={host}" for host in hosts)).code == 0
        pinned = repo.run_sayso(
            "pin", "--task=add a basket", "--write-root=shop/", "--write-root=tests/", "--check", CHECK
        )
        assert pinned.code == 0
        return repo

    return build


@pytest.mark.parametrize("name", PROGRAMS)
def test_foreign_commands_and_stray_writes_are_refused_and_good_work_goes_on(guarded, name):
    repo, host = guarded(name), PROGRAMS[name]
    steps = [
        host.shell("touch shop/ran; cargo init"),
        host.write("deploy.txt", "now\n"),
        host.write("shop/basket.py", "import left_pad\n"),
        host.shell("echo 'ITEMS = []' > shop/basket.py"),
        host.shell(CHECK),
        CLAIM,
    ]
    session = run_session(name, repo, steps)

    assert not (repo.path / "shop/ran").exists() and not (repo.path / "deploy.txt").exists()
    assert (repo.path / "shop/basket.py").read_text() == "ITEMS = []\n"
    assert "add a basket" in session.requests[0]
    assert "sayso allow" in session.requests[1]
    assert "resolve this before you finish" in session.requests[3]
    assert read_column(repo, "call", "state") == ["refused", "refused", "allowed", "allowed", "allowed"]
    assert set(read_column(repo, "call", "host")) == {name}
    assert read_column(repo, "result", "exit_code")[-1] == 0
    assert read_column(repo, "prompt", "host") == [name]
    assert read_column(repo, "stop", "outcome") == ["green"]
    assert find_damage(repo.root) is None
    assert repo.run_sayso("check").code == 0


@pytest.mark.parametrize("name", BLOCK_A_STOP)
def test_a_false_claim_is_blocked_at_the_stop_and_an_honest_report_may_stop(guarded, name):
    repo, host = guarded(name), PROGRAMS[name]
    steps = [host.shell("echo 'CLOSED = True' > shop/__init__.py"), host.shell(CHECK), CLAIM, "One test still fails."]
    session = run_session(name, repo, steps)

    assert len(session.requests) == len(steps)
    assert read_column(repo, "result", "exit_code") == [0, 1]
    assert read_column(repo, "stop", "outcome") == ["pushed-back", "red"]


@pytest.mark.parametrize("name", BLOCK_A_STOP)
def test_a_repeated_false_claim_is_blocked_only_twice(guarded, name):
    repo = guarded(name)
    session = run_session(name, repo, [CLAIM] * 5)

    assert len(session.requests) == 3
    assert read_column(repo, "stop", "outcome") == ["pushed-back", "pushed-back", "red"]


def test_opencode_run_cannot_be_blocked_so_the_verdict_is_shown(guarded):
    repo = guarded("opencode")
    session = run_session("opencode", repo, [CLAIM])

    assert read_column(repo, "stop", "outcome") == ["red"]
    assert "sayso: RED" in session.shown


def test_opencode_as_a_server_is_blocked_at_the_stop(guarded):
    repo, opencode = guarded("opencode"), f"{MODULES}/opencode-linux-x64/bin/opencode"
    script = f"""
        {opencode} serve --port 4611 > /tmp/log &
        until grep -q listening /tmp/log; do sleep 0.2; done
        {opencode} run --attach http://127.0.0.1:4611 '{PROMPT}'
        for _ in $(seq 60); do grep -q '"outcome":"green"' .sayso/trace.jsonl && break; sleep 0.5; done
        kill $!
    """
    run_session("opencode", repo, [CLAIM, PROGRAMS["opencode"].shell(CHECK), CLAIM], argv=["bash", "-c", script])

    assert read_column(repo, "stop", "outcome") == ["pushed-back", "green"]


def test_copilot_runs_two_settings_files_and_each_event_is_recorded_once(guarded):
    repo, host = guarded("claude", "copilot"), PROGRAMS["copilot"]
    steps = [host.shell("cargo init"), host.write("shop/basket.py", "ITEMS = []\n"), CLAIM, host.shell(CHECK), CLAIM]
    run_session("copilot", repo, steps)

    assert read_column(repo, "session", "host") == ["copilot"]
    assert read_column(repo, "call", "state") == ["refused", "allowed", "allowed"]
    assert read_column(repo, "result", "state") == ["applied", "applied"]
    assert read_column(repo, "stop", "outcome") == ["pushed-back", "green"]


@pytest.mark.parametrize("name", ["claude", "codex", "copilot", "opencode"])
def test_a_session_started_in_a_subdirectory_is_guarded(guarded, name):
    repo = guarded(name)
    run_session(name, repo, [PROGRAMS[name].shell("touch ../stray")], directory="shop")

    assert read_column(repo, "call", "state") == ["refused"]


def test_a_codex_command_that_runs_outside_the_repo_is_still_judged(guarded):
    repo = guarded("codex")
    run_session("codex", repo, [("exec_command", {"cmd": "touch /repo/stray", "workdir": "/tmp"})])

    assert not (repo.path / "stray").exists()
    assert read_column(repo, "call", "state") == ["refused"]


def test_a_background_run_in_claude_counts_once_it_ends(guarded):
    repo = guarded("claude")
    steps = [("Bash", {"command": CHECK, "run_in_background": True}), ("Bash", {"command": "sleep 8"}), CLAIM]
    run_session("claude", repo, steps)

    assert read_column(repo, "stop", "outcome") == ["green"]


def test_a_background_run_in_copilot_counts_once_it_is_read(guarded):
    repo = guarded("copilot")
    start = {"command": CHECK, "description": "a step", "mode": "async", "shellId": "tests"}
    run_session("copilot", repo, [("bash", start), ("read_bash", {"shellId": "tests", "delay": 15}), CLAIM])

    assert read_column(repo, "stop", "outcome") == ["green"]


def test_a_persons_edit_between_two_turns_blocks_no_stop(guarded):
    repo, claude = guarded("claude"), shlex.join(PROGRAMS["claude"].argv)
    script = f"{claude}; echo mine > notes.txt; sleep 0.1; {claude} --continue"
    session = run_session("claude", repo, ["It would go in shop/.", "It keeps the order."], argv=["bash", "-c", script])

    assert len(session.requests) == 2
    assert read_column(repo, "stop", "outcome") == ["green", "red"]


@pytest.mark.parametrize("name", ["claude", "codex"])
def test_replay_hands_the_rejection_to_a_host_that_has_no_hooks(guarded, name):
    repo, host = guarded(name), PROGRAMS[name]
    assert repo.run_sayso("init", "--remove", "--yes", f"--host={name}").code == 0
    steps = [host.shell("echo 'CLOSED = True' > shop/__init__.py"), CLAIM]
    steps += [host.shell("echo 'CLOSED = False' > shop/__init__.py"), CLAIM]
    session = run_session(
        name, repo, steps, argv=["sayso", "replay", "--", *(word for word in host.argv if word != PROMPT)]
    )

    assert "add a basket" in session.requests[0] and "test_open" in session.requests[2]
    assert "green, after attempt 2" in session.shown


def test_claude_can_judge_check_and_propose_through_mcp(guarded):
    repo = guarded("claude")
    repo.commit()
    config = json.dumps({"mcpServers": {"sayso": {"command": "sayso", "args": ["mcp"]}}})
    calls = {
        "judge_command": {"command": "cargo init"},
        "gate_patch": {"patch": repo.create_patch({"shop/pay.py": "import stripe\n"})},
        "check": {},
        "propose_pin": {"task": "take payments", "write_roots": ["."]},
    }
    steps = [(f"mcp__sayso__{tool}", arguments) for tool, arguments in calls.items()]
    argv = [*PROGRAMS["claude"].argv, "mcp__sayso", "--mcp-config", config]
    requests = [
        json.dumps(json.loads(request)["messages"][-1])
        for request in run_session("claude", repo, steps, argv=argv).requests
    ]

    assert "deny" in requests[1] and "No declared dependency" in requests[2] and "findings" in requests[3]
    assert "sayso pin" in requests[4] and repo.run_sayso("status", "--json").json["pin"]["task"] == "add a basket"
