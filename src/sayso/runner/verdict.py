"""The JSON document that describes one run: a stored and published format (reporters/schemas/run.json)."""

import os
import time
from enum import StrEnum
from typing import NotRequired, TypedDict

from sayso.config.document import FORMAT
lazy from sayso.runner.preflight import PreflightFacts
lazy from sayso.runner.process import OrphanProcess


class RunState(StrEnum):
    STARTED = "started"
    FINISHED = "finished"
    REFUSED = "refused"  # failed before the process started
    ASKED = "asked"  # needs a person's permission
    CRASHED = "crashed"  # sayso failed after the start was recorded


class RunDecision(StrEnum):
    NOT_EXECUTED = "not executed"
    FAIL = "fail"
    BLOCKED = "still blocked"  # exited as expected, but there is no fixture or test summary to verify
    ELIGIBLE = "eligible for review"


class StreamExcerpt(TypedDict):
    bytes: int
    head: str
    tail: str


class TestSummary(TypedDict):
    runner: str
    passed: int
    failed: int
    skipped: int


class ChangedFile(TypedDict):
    path: str
    status: str
    ignored: bool
    before: str | None
    after: str | None


class TreeDiff(TypedDict):
    before: str
    after: str
    changes: int
    changed: list[ChangedFile]


# The functional syntax is needed because `pass` is a keyword.
_PassKey = TypedDict("_PassKey", {"pass": bool})


class RunVerdict(_PassKey):
    schema: int
    id: str
    state: RunState
    decision: RunDecision
    reason: str
    greens: dict[str, bool | None]
    started: str
    request: dict[str, str | int] | None
    argv: list[str] | None
    program: str | None
    cwd: str | None
    fixture: dict[str, str] | None
    code: int | None
    expect_code: int | None
    signal: str | None
    seconds: float | None
    stdout_sha: str | None
    stderr_sha: str | None
    stdout: StreamExcerpt | None
    stderr: StreamExcerpt | None
    tests: TestSummary | None
    tree: TreeDiff | None
    preflight: PreflightFacts | None
    timed_out: bool
    interrupted: bool
    confined: bool
    contaminated: bool
    missing: list[str]
    forbidden_present: list[str]
    stdout_misses: list[str]
    mismatches: list[dict[str, str | None]]
    survivors: list[OrphanProcess]
    drift: list[str]
    runs: NotRequired[list[RunVerdict]]  # only in the summary of several checks


def create_unfinished_verdict(start_time: float) -> RunVerdict:
    """Return a failing verdict that already has every key, so that a crash leaves a valid document."""
    utc_time = time.gmtime(start_time)
    return {
        "schema": FORMAT,
        "id": f"{time.strftime('%Y%m%dT%H%M%S', utc_time)}.{int(start_time % 1 * 1e6):06}-{os.urandom(2).hex()}",
        "pass": False,
        "state": RunState.STARTED,
        "decision": RunDecision.NOT_EXECUTED,
        "reason": "it was started and did not finish",
        "greens": {"parse": None, "process": None, "world": None},
        "started": time.strftime("%Y-%m-%dT%H:%M:%SZ", utc_time),
        "request": None, "argv": None, "program": None, "cwd": None, "fixture": None,
        "code": None, "expect_code": None, "signal": None, "seconds": None,
        "stdout_sha": None, "stderr_sha": None, "stdout": None, "stderr": None,
        "tests": None, "tree": None, "preflight": None,
        "timed_out": False, "interrupted": False, "confined": False, "contaminated": False,
        "missing": [], "forbidden_present": [], "stdout_misses": [], "mismatches": [], "survivors": [], "drift": [],
    }  # fmt: skip
