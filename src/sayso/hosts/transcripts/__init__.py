"""Agent hosts' transcripts, read as one stream of events. Each host has a module with its `Decoder`."""

import os
from collections.abc import Callable, Iterator
from itertools import chain, islice
from typing import NamedTuple

from sayso.errors import SaysoError
from sayso.hosts.transcripts.claude import Claude
from sayso.hosts.transcripts.codex import Codex
from sayso.hosts.transcripts.copilot import Copilot
from sayso.hosts.transcripts.decoder import Decoder, Event
from sayso.hosts.transcripts.gemini import Gemini
from sayso.hosts.transcripts.opencode import OpenCode, iter_session_records
from sayso.hosts.transcripts.records import Entry, iter_entries
from sayso.hosts.transcripts.windows import convert_to_posix_paths
from sayso.model.audit import UnreadRecord
from sayso.session.events import CommandEvent, GapEvent, MessageEvent, PromptEvent, ToolCallEvent, WriteEvent

_DECODERS: tuple[type[Decoder], ...] = (Claude, Codex, Gemini, Copilot, OpenCode)
MAX_LEADING_RECORDS = 1000  # searched for a record that identifies the host


class NotATranscript(SaysoError):
    pass


class Transcript(NamedTuple):
    path: str
    session: str = ""  # the session id, if `path` is a database

    @property
    def name(self) -> str:
        return f"{self.path}#{self.session}" if self.session else self.path

    @property
    def size(self) -> int:
        return 0 if self.session else os.path.getsize(self.path)

    def iter_events(self, on_progress: Callable[[int], object] | None = None) -> Iterator[Event]:
        """`on_progress` is called with the number of bytes read so far."""
        if self.session:
            yield from _read_events(iter_session_records(self.path, self.session), self.name)
            return
        with open(self.path, "rb") as file:
            for number, event in enumerate(_read_events(iter_entries(file), self.name)):
                if on_progress and number % 256 == 0 and not file.closed:
                    on_progress(file.tell())
                yield event


def _read_events(records: Iterator[Entry], name: str) -> Iterator[Event]:
    """Yield the events of `records`. Raise NotATranscript if none can be audited, so that this is never a pass."""
    first_unread = None
    has_prompt = has_agent_event = False
    for event in convert_to_posix_paths(_decode_entries(records, name)):
        if isinstance(event, UnreadRecord):
            first_unread = first_unread or event
        has_prompt |= isinstance(event, PromptEvent)
        has_agent_event |= isinstance(event, MessageEvent | CommandEvent | WriteEvent | ToolCallEvent | GapEvent)
        yield event
    # A prompt that was never answered is a whole session, unless the answer may be among the unread records.
    if has_agent_event or (has_prompt and not first_unread):
        return
    cause = f" ({first_unread.location}: {first_unread.reason})" if first_unread else ""
    raise NotATranscript(f"{name} holds no readable message or tool call of an agent{cause}, so nothing was audited")


def _decode_entries(entries: Iterator[Entry], name: str) -> Iterator[Event]:
    decoder, leading_entries = _detect_decoder(entries, name)
    for location, record in chain(leading_entries, entries):
        if isinstance(record, str):
            yield UnreadRecord(location, record)
            continue
        try:
            yield from decoder.decode_record(location, record)
        except LookupError, TypeError, AttributeError, ValueError, SaysoError:
            yield UnreadRecord(location, "a known kind of record in an unknown shape")
    yield from decoder.flush_calls()


def _detect_decoder(entries: Iterator[Entry], name: str) -> tuple[Decoder, list[Entry]]:
    """Consume `entries` up to one that identifies the host. Return its decoder, and the entries to decode first."""
    damaged: list[Entry] = []
    for location, record in islice(entries, MAX_LEADING_RECORDS + 1):
        if isinstance(record, str):
            damaged.append((location, record))
            continue
        for decoder_type in _DECODERS:
            if decoder_type.matches_record(record):
                return decoder_type(), [*damaged, (location, record)]
    cause = f" ({damaged[0][0]} is {damaged[0][1]})" if damaged else ""
    raise NotATranscript(
        f"{name} holds no messages of Claude Code, Codex, Gemini CLI, Copilot CLI or OpenCode{cause}; "
        "give a session's transcript, or a directory of them"
    )
