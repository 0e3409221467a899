"""Run an agent on the task, check its work, and run it again with the rejection. Its files are never reset."""

import os
import tempfile
import time
from collections.abc import Callable, Sequence
from typing import NamedTuple, TextIO

from sayso.config.baseline import record_session_start
from sayso.errors import SaysoError
from sayso.model.verdict import Finding, Unchecked, Verdict
from sayso.reporters.packet import format_replay_packet
from sayso.runner.output import Echo, Scrubber
from sayso.runner.process import ProcessResult, execute_process
from sayso.services.check import check_repository
from sayso.trace.records import ReplayRecord
from sayso.trace.repair import restart_if_damaged
from sayso.trace.writer import append_record
from sayso.tree import snapshot
from sayso.tree.git import require_repo

DEFAULT_ATTEMPTS = 3
DEFAULT_TIMEOUT_SECONDS = 3600.0


class Agent(NamedTuple):
    argv: Sequence[str]
    cwd: str
    timeout: float
    echo: TextIO


def replay_task(
    root: str, task: str, agent: Agent, max_attempts: int, report_progress: Callable[[str], None]
) -> Verdict:
    """Repeat until the work passes, a person must answer, the findings and tree repeat, or attempts run out."""
    require_repo(root)
    restart_if_damaged(root)
    record_session_start(root, f"replay-{os.getpid()}-{time.time_ns()}", "startup")
    initial_digest = snapshot.take_snapshot(root).digest
    prompt, number, seen_states = task, 0, set()
    while True:
        number += 1
        report_progress(f"attempt {number} of {max_attempts}")
        started = time.time()
        result = _run_agent(root, agent, prompt)
        record = ReplayRecord(argv=agent.argv, attempt_number=number, start_time=started, exit_code=result.code)
        append_record(root, record)
        if result.interrupted:
            raise KeyboardInterrupt
        if number == 1 and result.code != 0 and snapshot.take_snapshot(root).digest == initial_digest:
            raise SaysoError(f"`{agent.argv[0]}` {result.description} and changed nothing; try it without sayso")
        verdict = _add_agent_result(check_repository(root, run=True), agent, result)
        findings = frozenset((stop.rule, stop.path, stop.subject) for stop in verdict.stops)
        state = (snapshot.take_snapshot(root).digest, findings)
        stop_reason = _get_stop_reason(verdict, is_repeat=state in seen_states, is_last=number >= max_attempts)
        if stop_reason:
            report_progress(f"{stop_reason}, after attempt {number}")
            return verdict
        seen_states.add(state)
        packet = format_replay_packet(verdict)
        prompt = f"{task}\n\nYour last attempt is still in the work tree, and was rejected:\n\n{packet}"


def _run_agent(root: str, agent: Agent, prompt: str) -> ProcessResult:
    scrubber = Scrubber(root, snapshot.take_snapshot(root).list_env_files())
    # A file, unlike a pipe, cannot block on an agent that never reads it.
    with tempfile.TemporaryFile() as stdin:
        stdin.write(f"{prompt}\n".encode(errors="replace"))
        stdin.seek(0)
        env = {**os.environ, "SAYSO_REPLAY": "1"}
        sinks = Echo(agent.echo, scrubber).feed, Echo(agent.echo, scrubber).feed
        try:
            return execute_process(agent.argv, agent.cwd, env, agent.timeout, sinks, stdin)
        except OSError as error:
            raise SaysoError(f"cannot start the agent `{agent.argv[0]}`: {error.strerror}") from error


def _add_agent_result(verdict: Verdict, agent: Agent, result: ProcessResult) -> Verdict:
    """Fail `verdict` if the agent did not exit cleanly, because unfinished work can be free of findings."""
    name = agent.argv[0]
    if result.code != 0 or result.timed_out:
        message = f"the agent {result.description}, so its work may be unfinished"
        unfinished = Finding("agent-unfinished", "B", ".", None, name, message, next_move="Finish the task.")
        return verdict._replace(findings=(*verdict.findings, unfinished._replace(unproven=True)))
    if not verdict.files:
        return verdict._replace(unchecked=(*verdict.unchecked, Unchecked(".", name, "the agent changed no file")))
    return verdict


def _get_stop_reason(verdict: Verdict, *, is_repeat: bool, is_last: bool) -> str | None:
    if verdict.ok:
        return "green"
    if any(finding.leaf == "C" for finding in verdict.stops):
        return "a person must answer"
    if is_repeat:
        return "the same findings on the same tree"
    return "still red at the cap" if is_last else None
