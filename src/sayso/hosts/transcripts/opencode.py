"""OpenCode's sessions: what `opencode export` prints, and the same messages from its database."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from urllib.parse import quote

from sayso.errors import SaysoError
from sayso.hosts.tools import get_string
from sayso.hosts.transcripts.decoder import SUBAGENT_GAP, Decoder, Event, Record, decode_tool_writes, get_text
from sayso.nested import get_nested
from sayso.session.events import CommandEvent, MessageEvent, PromptEvent, ToolCallEvent
from sayso.session.facts import WriteKind

_WRITE_KINDS = {True: WriteKind.CHANGED, False: WriteKind.CREATED}  # by whether the file existed


class OpenCode(Decoder):
    @staticmethod
    def matches_record(record: Record) -> bool:
        return isinstance(record.get("info"), dict)

    def decode_record(self, location: str, record: Record) -> Iterator[Event]:
        info = record["info"]
        yield from self.enter_directory(get_string(info, "directory") or get_string(info.get("path"), "cwd"))
        if info.get("role") == "user":
            yield PromptEvent(location, get_text(record.get("parts")))
        elif info.get("role") == "assistant" and info.get("summary") is not True:
            for part in record["parts"]:
                if part["type"] == "text":
                    yield MessageEvent(location, get_string(part, "text"))
                elif part["type"] == "tool":
                    yield ToolCallEvent()
                    if part["state"]["status"] == "completed":
                        yield from self._decode_call(location, part["tool"], part["state"])

    def _decode_call(self, location: str, tool: str, state: Record) -> Iterator[Event]:
        arguments = state["input"]
        if tool == "bash":
            directory = self.resolve_path(get_string(arguments, "workdir"))
            code = get_nested(state, "metadata", "exit")
            command, output = get_string(arguments, "command"), get_string(state, "output")
            yield CommandEvent(location, directory, command, output, code if isinstance(code, int) else None)
        elif tool == "task":
            yield SUBAGENT_GAP
        else:
            existed = get_nested(state, "metadata", "exists")
            write_kind = _WRITE_KINDS[existed] if isinstance(existed, bool) else None
            yield from decode_tool_writes(location, tool, arguments, self.directory, write_kind)


def list_sessions(database: str) -> list[tuple[str, str]]:
    """Return the id and the directory of each session that a person started."""
    with _open_database(database) as connection:
        return list(connection.execute("SELECT id, directory FROM session WHERE parent_id IS NULL ORDER BY id"))


def iter_session_records(database: str, session: str) -> Iterator[tuple[str, Record]]:
    with _open_database(database) as connection:
        query = "SELECT id, data FROM message WHERE session_id = ? ORDER BY time_created, id"
        for number, (message, info) in enumerate(connection.execute(query, (session,)), 1):
            parts = connection.execute("SELECT data FROM part WHERE message_id = ? ORDER BY id", (message,))
            yield f"message {number}", {"info": json.loads(info), "parts": [json.loads(data) for (data,) in parts]}


@contextmanager
def _open_database(database: str) -> Iterator[sqlite3.Connection]:
    try:
        with closing(sqlite3.connect(f"file:{quote(database)}?mode=ro", uri=True)) as connection:
            yield connection
    except (sqlite3.Error, json.JSONDecodeError) as error:
        raise SaysoError(f"{database}: cannot read it ({error}); audit what `opencode export ID` prints") from None
