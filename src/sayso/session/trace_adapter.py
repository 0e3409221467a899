"""Select the trace's records that matter to a verdict, and convert them to session events."""

import os
from collections.abc import Collection, Iterable, Iterator

from sayso.session import events
from sayso.session.facts import Author, SessionRun
from sayso.session.observation import Observation
from sayso.session.observation_format import decode_observation
from sayso.trace.base_records import CallRecord, HookRecord, Record
from sayso.trace.reader import iter_records
from sayso.trace.records import ApplyRecord, ResultRecord, RunRecord, StopRecord
lazy from sayso.session.observe import observe_command

MAX_CHECK_RECORDS = 200
MAX_SESSION_RECORDS = 1000


def load_check_records(root: str, attempt_ids: Collection[str] | None = None) -> list[RunRecord | ResultRecord]:
    """Return the latest records of checks, from any session, oldest first.

    Where the trace is not trusted, `attempt_ids` selects only the attempts that this process made.
    """
    if attempt_ids is not None:
        return [record for record in _load_runs(root) if record.attempt_id in attempt_ids] if attempt_ids else []
    results = iter_records(root, ResultRecord, containing=b'"(?:kinds|log_excerpt)":')
    records: list[RunRecord | ResultRecord] = [*_load_runs(root), *results]
    return sorted(records, key=lambda record: record.number)[-MAX_CHECK_RECORDS:]


def _load_runs(root: str) -> list[RunRecord]:
    """Return the last record of each run. A run on a scratch copy counts only once its patch is applied."""
    runs: dict[str | int, RunRecord] = {}
    scratch_runs: dict[str | int, RunRecord] = {}
    for record in iter_records(root, RunRecord, ApplyRecord):
        if isinstance(record, ApplyRecord):
            for attempt_id in filter(scratch_runs.__contains__, record.attempt_ids):
                runs[attempt_id] = scratch_runs[attempt_id]
                runs[attempt_id].tree = record.tree
        elif isinstance(record, RunRecord) and record.tree is not None and record.result_number is None:
            store = scratch_runs if record.is_scratch else runs
            store[record.attempt_id or record.number] = record
    return list(runs.values())


def load_session_records(root: str, session_id: str) -> list[HookRecord]:
    records = iter_records(root, CallRecord, ResultRecord, StopRecord)
    return [record for record in records if record.session_id == session_id][-MAX_SESSION_RECORDS:]


def iter_events(root: str, records: Iterable[Record], session_id: str | None = None) -> Iterator[events.Event]:
    """Yield the events of `records`. Of a session other than `session_id`, only the checks count."""
    for record in records:
        match record:
            case RunRecord():
                yield _convert_run(record)
            case CallRecord():
                yield events.ToolCallEvent()
            case StopRecord() if not record.is_blocked:
                yield events.TurnEndEvent()
            case ResultRecord():
                yield from _convert_result(root, record, is_own_session=record.session_id == session_id)


def _convert_run(record: RunRecord) -> events.RunEvent:
    problem = "it was started and did not finish" if record.state == "started" else record.problem
    run = SessionRun.from_run(record.to_run())
    run = run._replace(location=record.location, author=Author.UNKNOWN, fixture=record.fixture, problem=problem)
    return events.RunEvent(run, record.tree or "", record.rewritten_paths)


def _convert_result(root: str, record: ResultRecord, *, is_own_session: bool) -> Iterator[events.Event]:
    if not is_own_session:
        steps = decode_observation(record.observation or {}).steps
        checks = tuple(step._replace(effects=()) for step in steps if step.run.kinds or step.log_excerpt)
        yield events.ObservationEvent(record.location, Observation(checks), Author.UNKNOWN, record.time, record.tree)
        return
    author = Author.SUBAGENT if record.subagent_id else Author.AGENT
    if record.command:
        yield events.ObservationEvent(record.location, _get_observation(root, record), author, record.time, record.tree)
    elif record.state == "applied":
        kind = events.get_write_kind(record.tool)
        for path in record.paths:
            yield events.WriteEvent(record.location, os.path.join(root, path), kind, author=author)


def _get_observation(root: str, record: ResultRecord) -> Observation:
    if record.observation is not None:
        return decode_observation(record.observation)
    # Its output did not matter. Any check in it has not ended yet, or has a `run` record of its own.
    observation = observe_command(record.command, record.directory, "", record.exit_code, root)
    return observation._replace(steps=tuple(step for step in observation.steps if not step.run.kinds))
