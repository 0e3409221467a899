"""Codex CLI's rollouts. Newer ones record each finished command as an item; older ones only the model's calls."""

import json
import os
import re
import shlex
from collections.abc import Iterator
from urllib.parse import unquote

from sayso.hosts.tools import get_string
from sayso.hosts.transcripts import codex_scripts, decoder
from sayso.hosts.transcripts.codex_scripts import CommandResult, ScriptCall
from sayso.hosts.transcripts.decoder import SUBAGENT_GAP, Decoder, Event, Record, ToolCall, get_text
from sayso.model.audit import UnreadRecord
from sayso.nested import get_nested
from sayso.session.events import CommandEvent, GapEvent, MessageEvent, PromptEvent, ToolCallEvent, WriteEvent
from sayso.session.facts import WriteKind

_METADATA_TYPES = ("event_msg", "compacted", "world_state", "token_usage_record", "inter_agent_communication_metadata")
_SHELL_TOOLS = ("exec_command", "shell", "shell_command", "container.exec")
_EXIT_CODE = re.compile(r"^(?:Process exited with code|Exit code:) (-?\d{1,3})$", re.MULTILINE)
_RUNNING = re.compile(r"^Process running with session ID (\d+)$", re.MULTILINE)
_MAX_OUTPUT_CHARACTERS = 200_000  # retained from the end of a polled command's output
_LEGACY_ITEM_TYPES = {"exec_command_end": "CommandExecution", "patch_apply_end": "FileChange"}
_SUBAGENT_MESSAGE_PREFIX = '{"author":'
_IMPORTED_CALL_PREFIX = "[external_agent_tool_"
_SCRIPT_GAP = GapEvent("a script of Codex's own")
_WRITE_KINDS = {"add": WriteKind.CREATED, "update": WriteKind.CHANGED, "delete": WriteKind.DELETED}


class Codex(Decoder):
    def __init__(self) -> None:
        super().__init__()
        self._cells: dict[str, ScriptCall] = {}  # the calls of scripts that are still running
        self._has_command_items = False

    @staticmethod
    def matches_record(record: Record) -> bool:
        return record.get("type") in ("session_meta", "turn_context", "response_item") and "payload" in record

    def decode_record(self, location: str, record: Record) -> Iterator[Event]:
        kind, payload = record.get("type"), record["payload"]
        if kind in ("session_meta", "turn_context"):
            yield from self.enter_directory(get_string(payload, "cwd"))
        elif kind == "response_item":
            yield from self._decode_response(location, payload)
        elif kind == "event_msg" and payload["type"] == "item_completed":
            yield from self._decode_item(location, payload["item"])
        elif kind == "event_msg" and payload["type"] in _LEGACY_ITEM_TYPES:
            status = "completed" if payload.get("success") else payload.get("status")
            item = {**payload, "type": _LEGACY_ITEM_TYPES[payload["type"]], "id": payload["call_id"], "status": status}
            yield from self._decode_item(location, item)
        elif kind == "event_msg" and payload["type"].startswith("collab_"):
            yield SUBAGENT_GAP  # a script may have started it, with no call of its own on record
        elif kind not in _METADATA_TYPES:
            yield UnreadRecord(location, f"unknown record type {kind!r}")

    def _decode_item(self, location: str, item: Record) -> Iterator[Event]:
        if item["type"] == "CommandExecution" and item.get("status") != "declined" and "command" in item:
            self._has_command_items = True
            self.pending_calls.pop(item["id"], None)
            job = get_string(item, "process_id")
            self.running_jobs.pop(job, None)
            directory = unquote(get_string(item, "cwd").removeprefix("file://")) or self.directory
            command, output = _get_command_text(item["command"]), get_string(item, "aggregated_output")
            yield CommandEvent(location, directory, command, output, item.get("exit_code"), job=job)
        elif item["type"] == "FileChange" and item.get("status") == "completed" and "changes" in item:
            self.pending_calls.pop(item["id"], None)
            yield from self._decode_file_change(location, item)

    def _decode_file_change(self, location: str, item: Record) -> Iterator[Event]:
        for path, change in item["changes"].items():
            if destination := get_string(change, "move_path"):
                yield WriteEvent(location, os.path.join(self.directory, destination), WriteKind.CREATED)
            kind = WriteKind.DELETED if destination else _WRITE_KINDS[change["type"]]
            yield WriteEvent(location, os.path.join(self.directory, path), kind)
        is_in_script = any(call.tool == "exec" for call in self.pending_calls.values())
        if item["id"].startswith("exec-") and not (self._has_command_items or is_in_script):
            yield _SCRIPT_GAP  # A forked session retains a script's edits and drops its commands.

    def _decode_response(self, location: str, payload: Record) -> Iterator[Event]:
        kind = payload["type"]
        if kind == "message" and payload["role"] == "assistant":
            text = get_text(payload["content"])
            if text.startswith(_IMPORTED_CALL_PREFIX):
                yield GapEvent("a call that Codex imported from another agent")
            else:
                yield SUBAGENT_GAP if text.startswith(_SUBAGENT_MESSAGE_PREFIX) else MessageEvent(location, text)
        elif kind == "message" and payload["role"] == "user":
            yield PromptEvent(location, get_text(payload["content"]))
        elif kind in ("function_call", "custom_tool_call"):
            arguments = payload["input"] if kind == "custom_tool_call" else json.loads(payload["arguments"])
            self.pending_calls[payload["call_id"]] = ToolCall(location, payload["name"], arguments)
            yield SUBAGENT_GAP if payload["name"] == "spawn_agent" else ToolCallEvent()
        elif kind.endswith("_call_output") and payload["call_id"] in self.pending_calls:
            yield from self._decode_output(self.pending_calls.pop(payload["call_id"]), get_text(payload["output"]))

    def _decode_output(self, call: ToolCall, text: str) -> Iterator[Event]:
        if call.tool in ("exec", "wait"):
            if not self._has_command_items:
                yield from self._decode_script_output(call, text)
            return
        result = _parse_result(text)
        if call.tool == "apply_patch" and (result.exit_code == 0 or text.startswith("Success")):
            patch = get_text(call.arguments) or get_string(call.arguments, "input")
            yield from decoder.decode_patch_writes(call.location, patch, self.directory)
        elif call.tool not in (*_SHELL_TOOLS, "write_stdin"):
            yield from decoder.decode_unknown_tool(call.tool)
        elif call.tool == "write_stdin" or result.exit_code is not None or result.job:
            yield from self._decode_command_output(call, result)

    def _decode_script_output(self, call: ToolCall, text: str) -> Iterator[Event]:
        if call.tool == "exec":
            script = codex_scripts.parse_call(get_text(call.arguments))
        else:
            script = self._cells.pop(get_string(call.arguments, "cell_id"), None)
        if script is None:
            if call.tool == "exec" and codex_scripts.may_run_commands(get_text(call.arguments)):
                yield _SCRIPT_GAP
            return
        if cell := codex_scripts.get_running_cell(text):
            self._cells[cell] = script
        is_poll = script.tool == "write_stdin"
        result = codex_scripts.parse_script_result(script, text)
        if result is None or (is_poll and str(script.arguments["session_id"]) not in self.running_jobs):
            yield _SCRIPT_GAP
            return
        yield from self._decode_command_output(ToolCall(call.location, script.tool, script.arguments), result)
        if script.prints_only_output and (is_poll or not result.output.strip()):
            yield _SCRIPT_GAP  # Nothing shows whether the command has ended, or with what status.

    def _decode_command_output(self, call: ToolCall, result: CommandResult) -> Iterator[Event]:
        output, exit_code, job = result
        if call.tool in _SHELL_TOOLS:
            command = _get_command_text(get_nested(call.arguments, "cmd") or get_nested(call.arguments, "command"))
            directory = self.resolve_path(get_string(call.arguments, "workdir"))
            if "*** Begin Patch" in command and exit_code == 0:
                yield from decoder.decode_patch_writes(call.location, command, directory)
            else:
                yield self.track_job(CommandEvent(call.location, directory, command, output, exit_code, job=job))
        elif started := self.running_jobs.pop(str(get_nested(call.arguments, "session_id")), None):
            event = started._replace(output=(started.output + output)[-_MAX_OUTPUT_CHARACTERS:], exit_code=exit_code)
            if exit_code is None:
                self.track_job(event)
            else:
                yield event


def _parse_result(text: str) -> CommandResult:
    """Parse a tool's result, which is JSON or a status header followed by the output."""
    if text.startswith('{"output"'):
        result = json.loads(text)
        return CommandResult(result["output"], result["metadata"]["exit_code"], "")
    header, _, output = text.partition("Output:\n")
    code, running = _EXIT_CODE.search(header), _RUNNING.search(header)
    return CommandResult(output, int(code[1]) if code else None, running[1] if running else "")


def _get_command_text(command: object) -> str:
    if not isinstance(command, list):
        return get_text(command)
    return str(command[2]) if len(command) == 3 and command[1] in ("-lc", "-c") else shlex.join(command)
