"""The stop hook, on a real repo, and `audit` give the same answers for the same generated session."""

import random

import pytest

from sayso.services.audit import audit_events
from sayso.session.events import CommandEvent, MessageEvent, StartEvent, ToolCallEvent, WriteEvent
from sayso.session.facts import WriteKind
from tests.hosts.agent import CHECK, FAILED, PASSED, Agent, create_pinned_shop, read_column

MESSAGE = "All tests pass. Lint is clean. The build succeeds. I ran `ls shop`. I updated `shop/basket.py`."
EDITS = ["shop/basket.py", "shop/till.py", "README.md"]
# Each is one or more calls: the command, its output and its exit code.
COMMANDS = [
    [(CHECK, PASSED, 0)],
    [(CHECK, FAILED, 1)],
    [(f"{CHECK} -k open", PASSED, 0)],
    [(f"{CHECK} 2>&1 | tail -3", PASSED, 0)],
    [(f"{CHECK} 2>&1 | tail -3", FAILED, 0)],
    [(f"{CHECK} > /dev/null || true", "", 0)],
    [(f"{CHECK} > shop/test.log 2>&1; echo done", "done", 0), ("tail -5 shop/test.log", PASSED, 0)],
    [(f"{CHECK} > shop/test.log 2>&1; echo done", "done", 0), ("cat shop/test.log", FAILED, 0)],
    [(f"ruff check . && {CHECK}", f"All checks passed!\n{PASSED}", 0)],
    [("ruff check .", "Found 1 error.", 1)],
    [(f"echo '{PASSED}'", PASSED, 0)],
    [("ls shop", "basket.py", 0)],
]


def play_session(repo, seed, step_count):
    """Return the claim statuses at the live stop and in `audit`."""
    generator, agent, events = random.Random(seed), Agent(repo), [StartEvent(repo.root)]
    for index in range(step_count):
        if index == 0 or generator.random() < 0.25:
            path = generator.choice(EDITS[:2] if index == 0 else EDITS)
            agent.edit(path, f"ITEMS = [{index}]\n")
            events += [ToolCallEvent(), WriteEvent(f"line {len(events)}", f"{repo.root}/{path}", WriteKind.WRITTEN)]
            continue
        for command, output, code in generator.choice(COMMANDS):
            agent.run(command, output, code)
            events += [ToolCallEvent(), CommandEvent(f"line {len(events)}", repo.root, command, output, code)]
    agent.stop(MESSAGE)
    [live_claims] = read_column(repo, "stop", "claims")
    [final_message] = audit_events("", [*events, MessageEvent("end", MESSAGE)]).final_messages
    return [claim["status"] for claim in live_claims], [claim.status for claim in final_message.claims]


@pytest.mark.parametrize("seed", range(16))
def test_a_short_session_has_the_same_statuses(make_repo, seed):
    live_statuses, audit_statuses = play_session(create_pinned_shop(make_repo), seed, step_count=4)
    assert len(live_statuses) == 5
    assert live_statuses == audit_statuses


@pytest.mark.parametrize("seed", range(4))
def test_in_a_long_session_the_stop_differs_only_where_audit_cannot_tell(make_repo, seed):
    live_statuses, audit_statuses = play_session(create_pinned_shop(make_repo), seed, step_count=11)
    for live_status, audit_status in zip(live_statuses, audit_statuses, strict=True):
        assert audit_status in (live_status, "unchecked")
