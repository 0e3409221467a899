"""Small invented sessions, and the claims in their final message, through the transcript and the trace adapter."""

import os
import tempfile

from sayso.claims import parse_message, verify_claims
from sayso.claims.verify.decision import decide_claim
from sayso.services.audit import audit_events
from sayso.session import trace_adapter
from sayso.session.events import (
    CommandEvent,
    MessageEvent,
    PromptEvent,
    StartEvent,
    ToolCallEvent,
    TurnEndEvent,
    WriteEvent,
)
from sayso.session.facts import WriteKind
from sayso.session.observation_format import encode_observation
from sayso.session.observe import observe_command
from sayso.session.reducer import Session
from sayso.trace.base_records import CallRecord
from sayso.trace.records import ResultRecord, StopRecord
from sayso.trace.writer import Writer

ROOT = "/repo"
EDIT_TOOLS = {"created": "create", "changed": "Edit", "written": "Write", "deleted": "Delete"}


def edit(path, kind="written"):
    return WriteEvent("edit", os.path.join(ROOT, path), WriteKind(kind))


def run(command, output="", code=0):
    return CommandEvent(command, ROOT, command, output, code)


def claims(message, *events):
    """Return the claims that `audit` finds, and assert that the same session in a trace gives the same statuses."""
    audit = audit_events("", [StartEvent(ROOT), *events, MessageEvent("end", message)])
    transcript_claims = audit.final_messages[-1].claims
    if not any(map(needs_transcript, events)) and not isinstance([None, *events][-1], MessageEvent):
        assert get_statuses(verify_through_trace(message, events)) == get_statuses(transcript_claims)
    return transcript_claims


def unbacked(message, *events):
    return [f"{claim.kind} {claim.status}" for claim in claims(message, *events) if not claim.ok]


def get_row_ids(message, *events):
    """Return the ids of the table rows behind the flagged claims, or else the unchecked ones, or else the backed."""
    facts = Session(
        ROOT, [TurnEndEvent() if isinstance(event, MessageEvent) else event for event in events]
    ).get_facts()
    parsed = parse_message(message)
    decisions = [decision for assertion in parsed.assertions if (decision := decide_claim(assertion, parsed, facts))]
    statuses = {claim.status for claim in claims(message, *events)}
    assert {decision.status for decision in decisions} - {"backed"} == statuses - {"backed"}
    flagged = [decision for decision in decisions if decision.status not in ("backed", "unchecked")]
    unchecked = [decision for decision in decisions if decision.status == "unchecked"]
    return " ".join(sorted({decision.row_id for decision in flagged or unchecked or decisions}))


def describe_case(message, events):
    """Return a test id: the end of `message`, and the last two `events`."""
    labels = (getattr(event, "command", None) or getattr(event, "path", type(event).__name__) for event in events[-2:])
    return f"{message[-50:]} after {', '.join(labels) or 'nothing'}"


def lines(text):
    """Return one message for each line of `text`, in which ¶ is a line break."""
    return [line.strip().replace("¶", "\n") for line in text.strip().splitlines()]


def get_statuses(verified_claims):
    return [(claim.kind, claim.status) for claim in verified_claims]


def needs_transcript(event):
    """Whether `event` has what no trace has: a gap, a prompt's or an edit's text, or a job that hooks track by time."""
    match event:
        case CommandEvent():
            # Hooks record the command, and the directory that it started in.
            is_end_directory = event.directory != ROOT and event.command.startswith("cd ")
            return bool(event.job) or not event.command or is_end_directory
        case WriteEvent():
            return bool(event.old_text or event.new_text)
        case PromptEvent():
            return "passed" in event.text
    return not isinstance(event, MessageEvent | ToolCallEvent)


def verify_through_trace(message, events):
    """There is no repo, so nothing is measured and freshness is inferred from the records."""
    with tempfile.TemporaryDirectory() as directory:
        with Writer(directory) as writer:
            for record in create_records(events):
                writer.append(record, durable=False)
        records = trace_adapter.load_session_records(directory, "")
    facts = Session(ROOT, trace_adapter.iter_events(ROOT, records, "")).get_facts()
    # The trace stores no words of the output. At a stop, the diff and git's state replace them.
    output_facts = Session(ROOT, events).get_facts()
    facts = facts._replace(
        mentioned_files=output_facts.mentioned_files, printed_commit_ids=output_facts.printed_commit_ids
    )
    return verify_claims(parse_message(message), facts)


def create_records(events):
    log_paths = set()
    for previous, event in zip([None, *events], events, strict=False):
        match event:
            case ToolCallEvent():
                yield CallRecord()
            case PromptEvent() if isinstance(previous, MessageEvent):
                yield StopRecord(outcome="green")
            case WriteEvent():
                yield ResultRecord(state="applied", tool=EDIT_TOOLS[event.kind], paths=[event.path])
            case CommandEvent():
                observation = observe_command(
                    event.command, event.directory, event.output, event.exit_code, ROOT, log_paths=log_paths
                )
                log_paths |= {step.log_path for step in observation.steps if step.log_path}
                yield ResultRecord(command=event.command, observation=encode_observation(observation, event.command))
