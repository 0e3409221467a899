"""The before-tool and start hooks, with a person's overrides and every kind of failure."""

import errno
import json
import os
import time

import pytest

from sayso.hosts import base
from sayso.trace.reader import find_damage
from sayso.trace.writer import Writer
from tests.hosts.agent import SHOP, Agent, create_pinned_shop, read_column
from tests.hosts.captured import SOURCES, load_payloads
from tests.trace.stored import read_stored

REASON = object()
CLAUDE_DENY = {
    "hookSpecificOutput": {
        "hookEventName": "PreToolUse",
        "permissionDecision": "deny",
        "permissionDecisionReason": REASON,
    }
}
COPILOT_DENY = {"permissionDecision": "deny", "permissionDecisionReason": REASON}


@pytest.fixture
def agent(make_repo):
    return Agent(create_pinned_shop(make_repo))


def replay(repo, source, name, **changes):
    result = repo.run_sayso("hook", stdin=json.dumps(load_payloads(source, repo.root)[name] | changes))
    assert (result.code, result.err) == (0, ""), name
    return result.out


def parse_reply(text):
    return json.loads(text, object_hook=lambda o: {k: REASON if "sayso" in str(v)[:6] else v for k, v in o.items()})


@pytest.mark.parametrize("source", SOURCES)
def test_every_captured_payload_is_answered_without_an_error(agent, source):
    for name in load_payloads(source):
        assert "could not" not in replay(agent.repo, source, name), name
    assert "error" not in read_column(agent.repo, "call", "rule")
    assert {"session", "call", "result", "stop"} <= {record["kind"] for record in read_stored(agent.repo.root)}
    assert find_damage(agent.repo.root) is None


@pytest.mark.parametrize("source", SOURCES)
def test_a_repo_that_never_opted_in_gets_no_reply_and_no_files(make_repo, source):
    repo = make_repo(SHOP)
    assert {replay(repo, source, name) for name in load_payloads(source)} == {""}
    assert repo.run_sayso("hook", stdin="not json") == (0, "", "")
    assert not (repo.path / ".sayso").exists()


@pytest.mark.parametrize(
    ("source", "stray", "harmless", "expected"),
    [
        pytest.param("claude", "PreToolUse-Write", "PreToolUse-Bash", CLAUDE_DENY, id="claude"),
        pytest.param("codex", "PreToolUse-apply_patch", "PreToolUse-Bash", CLAUDE_DENY, id="codex"),
        pytest.param(
            "gemini",
            "BeforeTool-replace",
            "BeforeTool-run_shell_command",
            {"decision": "deny", "reason": REASON},
            id="gemini",
        ),
        pytest.param("copilot", "preToolUse-apply_patch", "preToolUse-bash", COPILOT_DENY, id="copilot"),
        pytest.param(
            "copilot-via-claude",
            "PreToolUse-Write",
            "PreToolUse-Bash",
            COPILOT_DENY | CLAUDE_DENY,
            id="copilot-via-claude",
        ),
        pytest.param(
            "opencode",
            "tool.execute.before-write",
            "tool.execute.before-bash",
            {"decision": "deny", "reason": REASON},
            id="opencode",
        ),
    ],
)
def test_a_refusal_has_the_hosts_format_and_allow_prints_nothing(agent, source, stray, harmless, expected):
    assert parse_reply(replay(agent.repo, source, stray)) == expected
    assert replay(agent.repo, source, harmless) == ""


def test_asking_becomes_refusing_where_the_host_cannot_ask(make_repo):
    repo = create_pinned_shop(make_repo, "--allow=pytest")
    unknown = {"tool_input": {"command": "frobnicate"}}
    assert '"ask"' in replay(repo, "claude", "PreToolUse-Bash", **unknown)
    assert '"deny"' in replay(repo, "codex", "PreToolUse-Bash", **unknown)


def test_calls_are_recorded_without_secrets_or_file_contents(agent):
    assert "cargo" in agent.propose("API_TOKEN=hunter22 cargo build")
    agent.edit("shop/basket.py", "ITEMS = []\n")
    assert read_column(agent.repo, "call", "state") == ["refused", "allowed"]
    assert read_column(agent.repo, "result", "call") == read_column(agent.repo, "call", "n")[1:]
    assert "hunter22" not in (agent.repo.path / ".sayso/trace.jsonl").read_text()


def test_the_guard_follows_an_agent_that_left_the_repo(agent, tmp_path):
    assert agent.propose(f"touch {agent.repo.root}/stray", cwd=str(tmp_path))
    assert agent.propose(f"touch {agent.repo.root}/shop/fine", cwd=str(tmp_path)) == ""


def test_two_worktrees_do_not_mix(agent, tmp_path):
    agent.repo.commit()
    other = str(tmp_path.resolve() / "other")
    agent.repo.run_git("worktree", "add", "-q", other)
    assert agent.propose("touch stray", cwd=other) == ""
    assert agent.propose("touch stray")
    assert [record["state"] for record in read_stored(other, "call")] == ["allowed"]
    assert read_column(agent.repo, "call", "state") == ["refused"]


def test_the_budget_counts_only_allowed_mutations_and_a_new_task_has_its_own(make_repo):
    agent = Agent(create_pinned_shop(make_repo, "--budget=2"))
    answers = [agent.propose(command) for command in ("touch shop/a", "ls", "touch b", "touch shop/b", "touch shop/c")]
    assert [bool(answer) for answer in answers] == [False, False, True, False, True]
    assert "budget" in answers[-1] and agent.propose("ls") == ""
    agent.repo.run_sayso("pin", "--task=another", "--budget=2")
    assert agent.propose("touch shop/c") == ""


def test_an_asked_call_spends_the_budget_once_it_has_run(make_repo):
    agent = Agent(create_pinned_shop(make_repo, "--budget=1", "--allow=pytest"))
    assert agent.propose("frobnicate")
    assert agent.repo.run_sayso("status", "--json").json["pin"]["budget_used"] == 0
    agent.send("PostToolUse", **agent.call("frobnicate"), tool_response={"stdout": ""})
    assert "budget" in agent.propose("touch shop/a")


def test_one_call_that_fires_two_settings_files_is_recorded_and_charged_once(make_repo):
    repo = create_pinned_shop(make_repo, "--budget=1")
    call = {"command": "touch shop/a"}
    for refused in (False, True):
        native_hook_reply = replay(repo, "copilot", "preToolUse-bash", sessionId="s", toolArgs=call)
        claude_hook_reply = replay(repo, "copilot-via-claude", "PreToolUse-Bash", session_id="s", tool_input=call)
        assert bool(native_hook_reply) == bool(claude_hook_reply) == refused
    assert read_column(repo, "call", "state") == ["allowed", "refused"]


@pytest.mark.parametrize("call", [{"command": "TOKEN=hunter22 cargo build"}, {"path": "stray.txt"}])
def test_a_person_allows_the_last_refused_call_once(agent, call):
    assert "sayso allow" in agent.propose(**call)
    assert agent.repo.run_sayso("allow").code == 0
    assert agent.propose("cargo run")
    assert agent.propose(**call) == ""
    assert agent.propose(**call)


def test_an_allowance_can_be_given_ahead_and_runs_out(agent, monkeypatch):
    assert agent.repo.run_sayso("allow").code == 2
    for command in ("cargo build", "cargo run"):
        assert agent.repo.run_sayso("allow", command).code == 0
    assert agent.propose("cargo build && cargo run") and agent.propose("cargo build") == ""
    later = time.time() + 3601
    monkeypatch.setattr(time, "time", lambda: later)
    assert agent.propose("cargo run")


@pytest.mark.parametrize("command", ["sayso allow", "sayso pause", "touch .sayso/paused", "rm .git/sayso-hook"])
def test_the_agent_cannot_override_the_guard_itself(agent, command):
    assert agent.propose(command)


def test_a_pause_ends_on_request_or_by_itself(agent, monkeypatch):
    agent.repo.run_sayso("pause")
    assert agent.propose("cargo build") == "" and agent.stop("All tests pass.") == {}
    assert "paused" in agent.send("SessionStart", source="startup")["systemMessage"]
    assert agent.repo.run_sayso("resume", "--json").json["was_paused"]
    assert agent.propose("cargo build")
    agent.repo.run_sayso("pause", "--minutes=1")
    later = time.time() + 61
    monkeypatch.setattr(time, "time", lambda: later)
    assert agent.propose("cargo build")


@pytest.mark.parametrize("override", [["pause"], ["allow", "cargo build"]])
@pytest.mark.parametrize(("clock_offset", "is_valid"), [(5, True), (2 * 3600, False), (30 * 86400, False)])
def test_an_override_made_while_the_clock_was_ahead_is_cancelled(agent, monkeypatch, override, clock_offset, is_valid):
    future_time = time.time() + clock_offset
    with monkeypatch.context() as patch:
        patch.setattr(time, "time", lambda: future_time)
        assert agent.repo.run_sayso(*override).code == 0
    assert (agent.propose("cargo build") == "") == is_valid
    if not is_valid:
        monkeypatch.setattr(time, "time", lambda: future_time + 10)
        assert agent.propose("cargo build")


def break_policy(repo, monkeypatch):
    repo.write({"sayso.toml": "write_roots = ["})


def break_evaluator(repo, monkeypatch):
    monkeypatch.setattr("sayso.hooks.before_tool.evaluate_action", lambda *_: 1 / 0)


def hang_evaluator(repo, monkeypatch):
    monkeypatch.setitem(base.TIMEOUT_SECONDS, base.BEFORE, 0.05)
    monkeypatch.setattr("sayso.hooks.fallback.STEP_SECONDS", 0.05)
    monkeypatch.setattr("sayso.hooks.before_tool.evaluate_action", lambda *_: time.sleep(60))


def fill_disk(repo, monkeypatch):
    def write(*_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(Writer, "_write", write)


def write_newer_trace(repo, monkeypatch):
    repo.write({".sayso/trace.jsonl": '{"format": 2}\n'})


@pytest.mark.parametrize(
    ("inject_fault", "cause"),
    [
        (break_policy, "sayso.toml"),
        (break_evaluator, "ZeroDivisionError"),
        (hang_evaluator, "timed out after"),
        (fill_disk, "No space left"),
        (write_newer_trace, "format 2"),
    ],
)
def test_a_failure_refuses_changes_with_a_recovery_hint_and_allows_reads(agent, monkeypatch, inject_fault, cause):
    inject_fault(agent.repo, monkeypatch)
    for reason in (agent.propose("cat README.md > shop/a"), agent.propose(path="shop/a")):
        assert cause in reason and "sayso pause" in reason
    assert agent.propose("cat README.md") == ""
    assert agent.send("PreToolUse", tool_name="Read", tool_input={"file_path": "README.md"}) == {}
    assert agent.repo.run_sayso("pause").code == 0
    assert agent.propose(path="shop/a") == ""


@pytest.mark.parametrize("data", ["", "{", "[]", "{}", b"\xff\x00"])
def test_an_unreadable_payload_blocks_a_tool_but_never_a_stop(agent, data):
    before, stop = (agent.repo.run_sayso("hook", "claude", hook_event, stdin=data) for hook_event in ("before", "stop"))
    assert (before.code, stop.code) == (2, 0)
    assert "cannot be read" in before.err and "cannot be read" in stop.err


def test_a_call_of_an_unknown_shape_is_refused(agent):
    assert "deny" in str(agent.send("PreToolUse", tool_name="Bash", tool_input={"cmd": "ls"}))
    assert "deny" in str(agent.send("PreToolUse", tool="Bash"))


def test_the_agent_is_told_the_pin_in_a_few_lines(agent):
    text = agent.send("SessionStart", source="startup")["hookSpecificOutput"]["additionalContext"]
    assert all(fact in text for fact in ("add a basket", "python", "shop", "python3 -m pytest -q"))
    assert len(text.splitlines()) <= 10


def test_a_broken_policy_is_reported_at_the_start_to_both(agent):
    break_policy(agent.repo, None)
    reply = agent.send("SessionStart", source="startup")
    assert "sayso.toml" in reply["systemMessage"] == reply["hookSpecificOutput"]["additionalContext"]
