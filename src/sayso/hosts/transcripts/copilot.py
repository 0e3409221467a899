"""GitHub Copilot CLI's event logs."""

import re
from collections.abc import Iterator

from sayso.hosts.tools import get_string
from sayso.hosts.transcripts.decoder import Decoder, Event, Record, ToolCall, decode_tool_writes
from sayso.model.audit import UnreadRecord
from sayso.nested import get_nested
from sayso.session.events import CommandEvent, MessageEvent, PromptEvent, ToolCallEvent

_NAMESPACES = ("session", "assistant", "user", "tool", "hook", "system", "subagent", "permission", "skill", "abort")
_EXIT_TRAILER = re.compile(r"<(?:shellId: \S+ completed|exited) with exit code (\d{1,3})>\s*$")
_SHELL_ID = re.compile(r"shellId: ([\w-]+)")


class Copilot(Decoder):
    @staticmethod
    def matches_record(record: Record) -> bool:
        return record.get("type") in ("session.start", "user.message", "assistant.message") and "data" in record

    def decode_record(self, location: str, record: Record) -> Iterator[Event]:
        kind, data = get_string(record, "type"), record["data"]
        if kind in ("session.start", "session.resume"):
            yield from self.enter_directory(get_string(data.get("context"), "cwd"))
        elif kind == "user.message":
            yield PromptEvent(location, get_string(data, "content"))
        elif kind == "assistant.message" and not data.get("parentToolCallId"):
            yield ToolCallEvent() if data.get("toolRequests") else MessageEvent(location, get_string(data, "content"))
        elif kind == "tool.execution_start":
            self.pending_calls[data["toolCallId"]] = ToolCall(location, data["toolName"], data.get("arguments"))
        elif kind == "tool.execution_complete":
            if (call := self.pending_calls.pop(data["toolCallId"], None)) and data.get("success"):
                yield from self._decode_result(call, data)
        elif kind.partition(".")[0] not in _NAMESPACES:
            yield UnreadRecord(location, f"unknown record type {kind!r}")

    def _decode_result(self, call: ToolCall, data: Record) -> Iterator[Event]:
        text = get_string(data.get("result"), "content")
        trailer = _EXIT_TRAILER.search(text, max(len(text) - 200, 0))
        exit_code = get_nested(data, "shellExecution", "exitCode")
        if not isinstance(exit_code, int):
            exit_code = int(trailer[1]) if trailer else None
        output = text[: trailer.start()] if trailer else text
        if call.tool == "bash":
            shell_id = _SHELL_ID.search(text[-300:]) if exit_code is None else None
            command, job = get_string(call.arguments, "command"), shell_id[1] if shell_id else ""
            yield self.track_job(CommandEvent(call.location, self.directory, command, output, exit_code, job=job))
        elif call.tool != "read_bash":
            yield from decode_tool_writes(call.location, call.tool, call.arguments, self.directory)
        elif exit_code is not None and (started := self.running_jobs.pop(get_string(call.arguments, "shellId"), None)):
            yield started._replace(output=output, exit_code=exit_code)
