"""The trace's records as timeline events."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from enum import StrEnum
from time import localtime, strftime, struct_time
from typing import NamedTuple

from sayso.model.evidence import Claim
from sayso.model.verdict import Finding
from sayso.reporters.escaping import format_single_line
from sayso.reporters.summary import format_measurer, format_test_counts
from sayso.reporters.text import Styler
from sayso.text import format_count
from sayso.trace import records
from sayso.trace.base_records import CallRecord, HookRecord, Record, ToolRecord


class Tone(StrEnum):
    """The colour of a status. The values are class names in page.css."""

    GOOD = "good"
    BAD = "bad"
    WARNING = "warning"


_STYLES: dict[str, str] = {Tone.GOOD: "green", Tone.BAD: "red", Tone.WARNING: "yellow"}
_FIXED_SUBJECTS = {
    "advice": "an edit left a premise unresolved",
    "stop": "the agent ended its turn",
    "prompt": "the agent was given a prompt",
    "preflight": "the tree that the work starts from was recorded",
}
_TONES = {
    **dict.fromkeys(("applied", "pass", "green"), Tone.GOOD),
    **dict.fromkeys(("refused", "failed", "fail", "red", "pushed-back", "damage"), Tone.BAD),
    **dict.fromkeys(("asked", "advice", "unknown", "unverified", "unfinished", "pause"), Tone.WARNING),
}


class Event(NamedTuple):
    number: int
    time: float
    kind: str
    state: str
    host: str
    session: str
    subject: str
    detail: str

    @property
    def tone(self) -> str:
        return _TONES.get(self.state, "")

    @property
    def local_time(self) -> struct_time:
        return localtime(self.time)


def build_events(trace: Iterable[Record]) -> list[Event]:
    """Return one event for each record in `trace`, except that a run's last record replaces its first."""
    events: dict[object, Event] = {}
    for record in trace:
        key = record.attempt_id if isinstance(record, records.RunRecord) and record.attempt_id else record.number
        events.pop(key, None)
        host, session = (record.host, record.session_id) if isinstance(record, HookRecord) else ("", "")
        state, subject, detail = _get_state(record), _format_subject(record), _format_detail(record)
        events[key] = Event(record.number, record.time, record.kind, state, host, session, subject, detail)
    return list(events.values())


def _get_state(record: Record) -> str:
    match record:
        case records.RunRecord():
            return {"started": "unfinished", "finished": record.outcome}.get(record.state, record.state)
        case CallRecord() | records.ResultRecord() | records.ApplyRecord():
            return record.state
        case records.StopRecord():
            return record.outcome
    return record.kind


def _format_subject(record: Record) -> str:
    match record:
        case ToolRecord():
            return record.command or " ".join((record.tool, *record.paths)).strip()
        case records.AllowRecord():
            return record.command or " ".join(record.paths)
        case records.RunRecord():
            return record.command
        case records.ApplyRecord():
            return " ".join(("patch", *record.paths))
        case records.ReplayRecord():
            return f"attempt {record.attempt_number}: {' '.join(record.argv)}"
        case records.SessionRecord():
            return record.source
    return _FIXED_SUBJECTS.get(record.kind, "")


def _format_detail(record: Record) -> str:
    match record:
        case CallRecord() if record.state == "allowed":
            return "" if record.understood else "not understood, so left to the host"
        case CallRecord() | records.ApplyRecord():
            return record.reason
        case records.ResultRecord() if record.exit_code:
            return f"exit status {record.exit_code}"
        case records.RunRecord():
            measurement = ", ".join([*format_test_counts(record.counts), format_measurer(record.measured_by)])
            return f"{measurement}; {record.problem}" if record.problem else measurement
        case records.AdviceRecord():
            return _format_problems(record.findings, ())
        case records.StopRecord():
            return _format_problems(record.findings, record.claims)
        case records.DamageRecord():
            return record.problem
    return ""


def _format_problems(findings: Sequence[Finding], claims: Sequence[Claim]) -> str:
    """Return one line for each finding and each unbacked claim."""
    lines = [f"{finding.path}: {finding.message}".removeprefix(".: ") for finding in findings]
    return "\n".join([*lines, *(f'"{claim.text}": {claim.reason}' for claim in claims if not claim.ok)])


def format_event_counts(events: Sequence[Event]) -> str:
    """Return a summary such as `12 calls proposed, 2 refused, 0 asked, 9 applied; 3 runs`."""
    kinds = Counter(event.kind for event in events)
    states = Counter((event.kind, event.state) for event in events)
    return (
        f"{format_count(kinds['call'], 'call')} proposed, {states['call', 'refused']} refused, "
        f"{states['call', 'asked']} asked, {states['result', 'applied']} applied; {format_count(kinds['run'], 'run')}"
    )


def format_events(events: Iterable[Event], *, colour: bool) -> Iterator[str]:
    stylize = Styler(colour)
    day = ""
    for event in events:
        if day != (today := strftime("%Y-%m-%d", event.local_time)):
            day = today
            yield stylize(day, "bold")
        style = _STYLES.get(event.tone, "")
        start = f"#{event.number:<5} {strftime('%H:%M:%S', event.local_time)} {event.host or 'sayso':<8}"
        yield f"{stylize(start, 'dim')} {stylize(f'{event.state:<11}', style)} {format_single_line(event.subject, 140)}"
        yield from (f"{'':<25}{stylize(line[:400], 'dim')}" for line in event.detail.splitlines()[:6])
