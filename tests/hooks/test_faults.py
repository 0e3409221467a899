"""The hooks when the disk fails, the process dies, the trace is harmed, or a payload has an mistyped shape."""

import json
import random
import resource
import shutil
import subprocess
import sys

import pytest

from sayso.trace import chain
from sayso.trace.reader import find_damage
from tests.faults import iter_faults
from tests.hosts.agent import CHECK, FAILED, PASSED, Agent, create_pinned_shop, read_column
from tests.hosts.captured import SOURCES, load_payloads
from tests.trace.stored import read_stored

CLAIM = "All tests pass."
STEPS = {
    "start": lambda agent: agent.send("SessionStart", source="startup"),
    "call": lambda agent: agent.propose("touch shop/more.py"),
    "run": lambda agent: agent.send("PostToolUse", **agent.call(CHECK), tool_response={"stdout": PASSED}),
    "stop": lambda agent: agent.stop(CLAIM),
}


@pytest.fixture
def agent(make_repo):
    """Its last edit came after its last run, so nothing may come out green."""
    agent = Agent(create_pinned_shop(make_repo))
    agent.send("SessionStart", source="startup")
    agent.run(CHECK, PASSED)
    agent.edit("shop/basket.py", "ITEMS = []\n")
    return agent


def create_restore_function(repo, tmp_path):
    shutil.copytree(repo.path / ".sayso", tmp_path / "saved")

    def restore():
        shutil.rmtree(repo.path / ".sayso")
        shutil.copytree(tmp_path / "saved", repo.path / ".sayso")

    return restore


@pytest.mark.parametrize("mode", ["kill", "full"])
@pytest.mark.parametrize("step", STEPS)
def test_a_fault_at_any_write_loses_no_record_and_the_next_call_recovers(agent, tmp_path, monkeypatch, step, mode):
    root = agent.repo.root
    monkeypatch.setattr(chain, "FILE_BYTES", (agent.repo.path / chain.TRACE_FILE).stat().st_size)
    acknowledged = read_stored(root)
    for _ in iter_faults(mode, create_restore_function(agent.repo, tmp_path), lambda _: STEPS[step](agent)):
        assert find_damage(root) is None
        assert step == "run" or agent.repo.run_sayso("check").code == 1
        agent.run(CHECK, PASSED)
        assert agent.stop(CLAIM)["systemMessage"].startswith("sayso: GREEN")
        assert read_stored(root)[: len(acknowledged)] == acknowledged and find_damage(root) is None


def test_no_changed_byte_of_the_trace_brings_back_a_pass_or_a_traceback(agent, tmp_path):
    agent.run(CHECK, PASSED)
    agent.run(CHECK, FAILED, 1)
    agent.stop(CLAIM)
    trace, generator = agent.repo.path / chain.TRACE_FILE, random.Random(1)
    content = trace.read_bytes()
    for _ in range(12):
        index = generator.randrange(len(content) - 1)
        trace.write_bytes(
            content[:index] + bytes([content[index] ^ 1 << generator.randrange(8)]) + content[index + 1 :]
        )
        assert [agent.repo.run_sayso(*verb).code for verb in (["check"], ["status"], ["report", "--verify"])] == [
            1,
            1,
            1,
        ]
        assert agent.repo.run_sayso("report").code in (0, 1)
        assert "GREEN" not in str(agent.stop(CLAIM))


def test_a_trace_with_fields_of_the_wrong_shape_is_named_as_damaged(agent):
    agent.stop(CLAIM)
    trace = agent.repo.path / chain.TRACE_FILE
    lines = [json.loads(line) for line in trace.read_text().splitlines()]
    envelope_keys = ("format", "n", "prev", "kind", "time", "budget_task", "budget_used", "hash", "session")
    mistyped = [{key: value if key in envelope_keys else [7] for key, value in line.items()} for line in lines]
    trace.write_text("".join(json.dumps(line, separators=(",", ":")) + "\n" for line in mistyped))
    for verb in ("check", "status", "report"):
        result = agent.repo.run_sayso(verb)
        assert "trace #1" in result.out + result.err
    assert agent.repo.run_sayso("allow").code in (0, 2)
    agent.run(CHECK, PASSED)
    assert "GREEN" in agent.stop(CLAIM)["systemMessage"]


@pytest.mark.parametrize("source", SOURCES)
def test_a_payload_with_an_odd_field_is_answered_and_leaves_the_trace_whole(agent, source):
    generator, payloads = random.Random(1), [*load_payloads(source, agent.repo.root).values()]
    for payload in generator.sample(payloads, min(len(payloads), 8)):
        mistyped = payload | {
            generator.choice([*payload]): generator.choice([None, 7, [], {}, "", "\0", "\udc80", "{"])
        }
        result = agent.repo.run_sayso("hook", stdin=json.dumps(mistyped))
        assert result.code in (0, 2) and "internal error" not in result.out + result.err, mistyped
    assert find_damage(agent.repo.root) is None and read_column(agent.repo, "run", "outcome")[0] == "pass"


def test_on_a_full_disk_status_names_the_cause_and_a_pause_lets_the_agent_go_on(agent):
    def with_no_space():
        resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))

    def spawn_sayso(*arguments, stdin=""):
        command = [sys.executable, "-B", "-m", "sayso", *arguments]
        options = {"cwd": agent.repo.root, "capture_output": True, "text": True, "preexec_fn": with_no_space}
        return subprocess.run(command, input=stdin, **options)

    call = json.dumps({"hook_event_name": "PreToolUse", "session_id": "s1", **agent.call("rm shop/basket.py")})
    assert "sayso pause" in spawn_sayso("hook", stdin=call).stdout
    assert "cannot be used" in spawn_sayso("status").stdout
    assert spawn_sayso("pause").returncode == 0 and spawn_sayso("hook", stdin=call).stdout == ""
