"""The base class and helpers of the hosts' decoders."""

import os
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from sayso.hosts.tools import get_string, parse_action
from sayso.model.audit import UnreadRecord
from sayso.session import events
from sayso.session.events import CommandEvent, GapEvent, StartEvent, WriteEvent, get_write_kind
from sayso.session.facts import GapKind, WriteKind

type Record = dict[str, Any]
type Event = events.Event | UnreadRecord

SUBAGENT_GAP = GapEvent("a subagent", GapKind.SUBAGENT)
_PATCH_WRITE_KINDS = {
    "Add File": WriteKind.CREATED,
    "Update File": WriteKind.CHANGED,
    "Delete File": WriteKind.DELETED,
    "Move to": WriteKind.CREATED,
}
_RUN_WORDS = {
    "execute", "exec", "run", "bash", "shell", "powershell", "terminal", "process", "monitor", "diagnostics", "test",
    "tests", "build", "lint", "commit", "push",
}  # fmt: skip
_EDIT_WORDS = {"edit", "write", "create", "replace", "insert", "delete", "move"}


class ToolCall(NamedTuple):
    location: str
    tool: str
    arguments: object
    directory: str = ""
    message_id: str = ""


class Decoder:
    """Converts one host's records to events."""

    def __init__(self) -> None:
        self.directory = ""
        self.pending_calls: dict[str, ToolCall] = {}  # calls with no result yet, by call id
        self.running_jobs: dict[str, CommandEvent] = {}  # by job id

    @staticmethod
    def matches_record(record: Record) -> bool:
        raise NotImplementedError

    def decode_record(self, location: str, record: Record) -> Iterator[Event]:
        raise NotImplementedError

    def flush_calls(self) -> Iterator[Event]:
        """Yield the events of calls whose results were never recorded."""
        yield from ()

    def enter_directory(self, directory: str) -> Iterator[Event]:
        if directory and not self.directory:
            yield StartEvent(directory)
        self.directory = directory or self.directory

    def resolve_path(self, path: str) -> str:
        return os.path.normpath(os.path.join(self.directory, path))

    def track_job(self, event: CommandEvent) -> CommandEvent:
        """Store `event` if it starts a background job, and return it."""
        if event.job:
            self.running_jobs[event.job] = event
        return event


def get_text(content: object) -> str:
    """Return the text of `content`, which is a string or a list of blocks."""
    if isinstance(content, list):
        return "\n".join(text for block in content if (text := get_string(block, "text")))
    return content if isinstance(content, str) else ""


def decode_tool_writes(
    location: str, tool: str, arguments: object, directory: str, write_kind: WriteKind | None = None
) -> Iterator[WriteEvent | GapEvent]:
    """Yield the writes of a successful call of `tool`, which is not the shell."""
    patch = arguments if isinstance(arguments, str) else get_string(arguments, "patchText", "input", "patch")
    if "patch" in tool and patch:
        yield from decode_patch_writes(location, patch, directory)
    elif action := parse_action(tool, arguments, directory or "/"):
        write_kind = write_kind or get_write_kind(tool)
        old = get_string(arguments, "old_string", "oldString", "old_str")
        new = get_string(arguments, "new_string", "newString", "new_str", "content", "file_text")
        yield from (WriteEvent(location, path, write_kind, old, new) for path in action.paths)
    else:
        yield from decode_unknown_tool(tool)


def decode_unknown_tool(tool: str) -> Iterator[GapEvent]:
    """Yield a gap if the name of `tool`, such as an MCP server's, suggests that it runs commands or edits files."""
    snake_case_name = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", tool.rpartition("__")[2]).lower()
    words = set(re.findall(r"[a-z]+", snake_case_name))
    if words & _RUN_WORDS or (words & _EDIT_WORDS and words & {"file", "files", "symbol", "content"}):
        yield GapEvent(f"the tool `{tool[:80]}`")


def decode_patch_writes(location: str, patch: str, directory: str) -> list[WriteEvent]:
    writes: list[WriteEvent] = []
    for line in patch.split("\n"):
        header, _, path = line.removeprefix("*** ").partition(": ")
        if line.startswith("*** ") and header in _PATCH_WRITE_KINDS:
            if header == "Move to" and writes:
                writes[-1] = writes[-1]._replace(kind=WriteKind.DELETED)
            path = os.path.normpath(os.path.join(directory, path.strip()))
            writes.append(WriteEvent(location, path, _PATCH_WRITE_KINDS[header]))
    return writes
