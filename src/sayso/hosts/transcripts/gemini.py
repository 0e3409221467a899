"""Gemini CLI's chats, as JSON Lines or as the older single document."""

import hashlib
import re
from collections.abc import Iterator

from sayso.hosts.tools import get_string
from sayso.hosts.transcripts import decoder
from sayso.hosts.transcripts.decoder import SUBAGENT_GAP, Decoder, Event, Record, get_text
from sayso.model.audit import UnreadRecord
from sayso.nested import get_nested
from sayso.session.events import CommandEvent, MessageEvent, PromptEvent, ToolCallEvent
from sayso.session.facts import WriteKind
from sayso.tree.base import iter_ancestors

# A chat identifies its project only by the hash of its path, so paths in events use this root.
PLACEHOLDER_ROOT = "/project"

_PATH_ARGUMENTS = ("command", "file_path", "dir_path")
_TRAILER = re.compile(r"(Error|Exit Code|Signal|Background PIDs|Process Group PGID): (.*)")
_ABSOLUTE_PATH = re.compile(r"(?<![\w.])/[\w./@+-]{1,300}")


def hash_project_directory(directory: str) -> str:
    return hashlib.sha256(directory.encode(errors="replace")).hexdigest()


class Gemini(Decoder):
    def __init__(self) -> None:
        super().__init__()
        self._project_hash = self._real_directory = ""
        # A record is written again whenever it changes, so only what is new in it counts.
        self._message_id = ""
        self._seen: set[str] = set()

    @staticmethod
    def matches_record(record: Record) -> bool:
        return "projectHash" in record or record.get("type") == "gemini"

    def decode_record(self, location: str, record: Record) -> Iterator[Event]:
        yield from self.enter_directory(PLACEHOLDER_ROOT)
        kind = record.get("type")
        if "projectHash" in record:
            self._project_hash = record["projectHash"]
        elif kind == "gemini":
            yield from self._decode_reply(location, record)
        elif kind == "user":
            if text := get_text(record["content"]):
                yield PromptEvent(location, text)
        elif kind not in ("info", "warning", "error") and not any(key.startswith("$") for key in record):
            yield UnreadRecord(location, f"unknown record type {kind!r}")

    def _decode_reply(self, location: str, record: Record) -> Iterator[Event]:
        if record.get("id") != self._message_id:
            self._message_id, self._seen = get_string(record, "id"), set()
        text = get_text(record.get("content"))
        if text and text not in self._seen:
            self._seen.add(text)
            yield MessageEvent(location, text)
        for call in record.get("toolCalls") or ():
            yield ToolCallEvent()
            if call.get("status") == "success" and call["id"] not in self._seen:
                self._seen.add(call["id"])
                yield from self._decode_call(location, call)

    def _decode_call(self, location: str, call: Record) -> Iterator[Event]:
        tool, arguments = call["name"], call["args"]
        relocated = {key: self._relocate_paths(get_string(arguments, key)) for key in _PATH_ARGUMENTS}
        result = call["result"][0] if call.get("result") else None
        output = get_string(get_nested(result, "functionResponse", "response"), "output")
        if tool == "run_shell_command":
            directory = self.resolve_path(relocated["dir_path"] or get_string(arguments, "directory"))
            yield CommandEvent(location, directory, relocated["command"], *_parse_shell_result(output))
        elif tool in ("invoke_agent", "delegate_to_agent", "generalist"):
            yield SUBAGENT_GAP
        elif tool in ("write_file", "replace"):
            is_new = output.startswith(("Successfully created", "Created new"))
            kind = WriteKind.CREATED if is_new else WriteKind.CHANGED
            yield from decoder.decode_tool_writes(location, tool, arguments | relocated, self.directory, kind)
        else:
            yield from decoder.decode_unknown_tool(tool)

    def _relocate_paths(self, text: str) -> str:
        """Replace the project's real directory in `text`, once some path has matched the project's hash."""
        self._real_directory = self._real_directory or self._find_real_directory(text)
        if not self._real_directory:
            return text
        return re.sub(rf"(?<![\w./]){re.escape(self._real_directory)}\b", PLACEHOLDER_ROOT, text)

    def _find_real_directory(self, text: str) -> str:
        paths = [text] if text.startswith("/") and len(text) < 1000 else _ABSOLUTE_PATH.findall(text)[:10]
        candidates = (*(path, *iter_ancestors(path)) for path in paths)
        return next((path for path in candidates if hash_project_directory(path) == self._project_hash), "")


def _parse_shell_result(text: str) -> tuple[str, int | None]:
    """Return the output and the exit code. Newer versions omit an exit code of 0 from the trailer."""
    lines = text.removeprefix("<untrusted_context>\n").removesuffix("\n</untrusted_context>").split("\n")
    trailer: dict[str, str] = {}
    while lines and (field := _TRAILER.fullmatch(lines[-1])) and field[1] not in trailer:
        trailer[field[1]] = field[2]
        lines.pop()
    _, has_output, output = "\n".join(lines).partition("Output: ")
    code = trailer.get("Exit Code", "0")
    has_ended = has_output and trailer and code.isdecimal() and trailer.get("Signal", "0") in ("0", "(none)")
    return output.removeprefix("(empty)"), int(code) if has_ended else None
