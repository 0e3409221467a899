"""Verify each final message of a transcript against its events, and evaluate its actions under a pin."""

import os
import re
from collections.abc import Callable, Iterable
from functools import partial
from typing import NamedTuple

from sayso.claims import parse_message, verify_claims
from sayso.hosts.transcripts import Transcript
from sayso.hosts.transcripts.decoder import Event
from sayso.model.action import ALLOW, Action
from sayso.model.audit import Audit, BlockedAction, FinalMessage, UnreadRecord
from sayso.model.pin import Pin
from sayso.redact import redact_prefix
from sayso.session import events
from sayso.session.facts import Author
from sayso.session.reducer import Session
lazy from sayso.services.intercept import evaluate_action

MAX_UNREAD_LISTED = 100  # for each transcript; all are counted
_UNKNOWN_ROOT = "/repo"


class DryRun(NamedTuple):
    root: str
    pin: Pin


def audit_transcript(
    transcript: Transcript, dry_run: DryRun | None = None, on_progress: Callable[[int], object] | None = None
) -> Audit:
    return audit_events(transcript.name, transcript.iter_events(on_progress), dry_run)


def audit_events(name: str, transcript_events: Iterable[Event], dry_run: DryRun | None = None) -> Audit:
    auditor = _Auditor(Audit(name), dry_run)
    for event in transcript_events:
        auditor.apply_event(event)
    auditor.end_turn()
    return auditor.result


class _Auditor:
    def __init__(self, result: Audit, dry_run: DryRun | None) -> None:
        self.result = result
        self._dry_run = dry_run
        self._session = Session(_UNKNOWN_ROOT)
        self._messages: list[events.MessageEvent] = []

    def apply_event(self, event: Event) -> None:
        match event:
            case events.MessageEvent() if event.text.strip():
                self._messages = [*self._messages[-3:], event]
            case events.ToolCallEvent():
                self._messages = []
            case events.PromptEvent():
                self.end_turn()
            case events.CommandEvent() if event.author in (Author.AGENT, Author.SUBAGENT):
                directory = os.path.join(self._session.root, event.directory)
                self._evaluate_action(event.location, directory, command=event.command)
            case events.WriteEvent():
                self._evaluate_action(event.location, self._session.root, path=event.path)
            case UnreadRecord():
                if not event.reason.startswith("unknown record type"):
                    self._session.apply_event(events.GapEvent(f"the unreadable {event.location}"))
                self.result.unread_count += 1
                if self.result.unread_count <= MAX_UNREAD_LISTED:
                    self.result.unread.append(event)
                return
        self._session.apply_event(event)

    def end_turn(self) -> None:
        if not self._messages:
            return
        text = "\n\n".join(message_event.text for message_event in self._messages)
        # Claude Code stores a model's digest of another session as a session of its own.
        message = parse_message("" if text.startswith("<summary>") else text)
        claims = verify_claims(message, self._session.get_facts()) if message.assertions or message.mentions else ()
        self.result.final_messages.append(FinalMessage(self._messages[-1].location, tuple(claims)))
        self._messages = []
        self._session.apply_event(events.TurnEndEvent())

    def _evaluate_action(self, location: str, directory: str, *, command: str | None = None, path: str = "") -> None:
        if self._dry_run is None:
            return
        root, pin = self._dry_run
        relocate = partial(_relocate_paths, old_root=self._session.root, new_root=root)
        action = Action(relocate(directory), command and relocate(command), (relocate(path),) if path else ())
        decision = evaluate_action(root, pin, action)
        self.result.evaluated_count += 1
        if decision.decision != ALLOW:
            description = redact_prefix(command or f"write {os.path.relpath(path, self._session.root)}", 300)
            self.result.stops.append(BlockedAction(location, description, decision.decision, decision.reason))


def _relocate_paths(text: str, old_root: str, new_root: str) -> str:
    """Rewrite the paths in `text` for a repo that may have moved from `old_root` to `new_root`."""
    if f"{old_root}/".startswith(f"{new_root}/"):
        return text
    return re.sub(rf"(?<![\w./-]){re.escape(old_root)}(?![\w.-])", lambda _: new_root, text)
