"""Claude Code's transcripts."""

import re
import shlex
from collections.abc import Iterator

from sayso.hosts.tools import get_string
from sayso.hosts.transcripts.decoder import SUBAGENT_GAP, Decoder, Event, Record, ToolCall, decode_tool_writes, get_text
from sayso.model.audit import UnreadRecord
from sayso.nested import get_nested
from sayso.session.events import CommandEvent, GapEvent, MessageEvent, PromptEvent, ToolCallEvent, WriteEvent
from sayso.session.facts import Author, WriteKind

_METADATA_TYPES = frozenset(
    {"system", "summary", "attachment", "progress", "queue-operation", "pr-link", "tag", "mode", "permission-mode"}
    | {"file-history-snapshot", "last-prompt", "custom-title", "ai-title", "agent-name", "agent-setting"}
    | {"file-history-delta", "bridge-session", "worktree-state", "agent-color"}
)
_READ_ONLY_AGENTS = ("Explore", "Plan", "claude-code-guide")
_HOST_NOTES = re.compile(r"^(?:\(Bash completed with no output\)|Shell cwd was reset to .*)$", re.MULTILINE)
_VERSIONS_WITHOUT_EXIT_CODE = re.compile(r"[01]\.|2\.0\.|$")  # `$` matches a transcript with no version
_REFUSAL = re.compile(
    r"(?i)doesn't want to|interrupted by user|permission|approval|tool_use_error|\bhook\b|\bblocked\b|unavailable"
)
_CHECK_HOOK = re.compile(
    r"(?<![a-z])(?:tests?|[a-z]*lint|(?:type)?check(?:s|er)?|tsc|ruff|mypy|pytest|clippy|build)(?![a-z])"
)
_EXIT_CODE = re.compile(r"(?:Error: )?Exit code (\d{1,3})\n?")


class Claude(Decoder):
    def __init__(self) -> None:
        super().__init__()
        self._recorded_subagents: set[str] = set()  # subagents whose own calls are in the transcript
        self._user_command: CommandEvent | None = None
        self._pending_hooks: dict[str, CommandEvent] = {}  # yielded after the results of the calls that fired them
        self._version = ""
        self._has_called_tool = self._has_linked_record = False

    @staticmethod
    def matches_record(record: Record) -> bool:
        is_message = record.get("type") in ("user", "assistant") and isinstance(record.get("message"), dict)
        return is_message or {"parentUuid", "sessionId"} <= record.keys()

    def decode_record(self, location: str, record: Record) -> Iterator[Event]:
        yield from self.enter_directory(get_string(record, "cwd"))
        if "parentUuid" in record and not self._has_linked_record:
            self._has_linked_record = True
            if _starts_mid_turn(record):
                yield GapEvent("the part of the session before this transcript")
        kind = record.get("type")
        self._version = get_string(record, "version") or self._version
        if hook := _get_check_hook(record):
            self._pending_hooks[hook] = CommandEvent(location, self.directory, hook, author=Author.HOST)
        subagent_record = get_nested(record, "data", "message")
        if kind == "progress" and isinstance(subagent_record, dict):
            self._recorded_subagents.add(get_string(record, "parentToolUseID"))
            yield from self.decode_record(location, {**subagent_record, "isSidechain": True})
        elif kind == "assistant":
            yield from self._decode_assistant(location, record)
        elif kind == "user":
            yield from self._decode_user(location, record)
        elif kind not in _METADATA_TYPES:
            yield UnreadRecord(location, f"unknown record type {kind!r}")
        while self._pending_hooks and not self.pending_calls:
            yield self._pending_hooks.popitem()[1]

    def flush_calls(self) -> Iterator[Event]:
        calls, self.pending_calls = self.pending_calls, {}
        for call in calls.values():
            if call.tool == "Bash":
                yield CommandEvent(call.location, call.directory, get_string(call.arguments, "command"))

    def _decode_assistant(self, location: str, record: Record) -> Iterator[Event]:
        content, message_id = record["message"]["content"], get_string(record["message"], "id")
        is_main = not record.get("isSidechain")
        if is_main and all(call.message_id != message_id for call in self.pending_calls.values()):
            yield from self.flush_calls()  # The model has replied again, so their results are lost.
        for block in [{"type": "text", "text": content}] if isinstance(content, str) else content:
            if block["type"] == "text" and is_main and not record.get("isApiErrorMessage"):
                yield MessageEvent(location, get_string(block, "text"))
            elif block["type"] == "tool_use":
                call = ToolCall(location, block["name"], block.get("input"), self.directory, message_id)
                self.pending_calls[block["id"]] = call
                self._has_called_tool = True
                yield ToolCallEvent()

    def _decode_user(self, location: str, record: Record) -> Iterator[Event]:
        content = record["message"]["content"]
        results = [block for block in content if block["type"] == "tool_result"] if isinstance(content, list) else []
        for result in results:
            if call := self.pending_calls.pop(result["tool_use_id"], None):
                for event in self._decode_result(call, result, record.get("toolUseResult")):
                    yield _set_subagent_author(event) if record.get("isSidechain") else event
        if not results and not record.get("isSidechain"):
            yield from self._decode_prompt(location, get_text(content), record)

    def _decode_prompt(self, location: str, text: str, record: Record) -> Iterator[Event]:
        if record.get("isCompactSummary") or text.startswith("This session is being continued"):
            # The calls that it summarizes are usually earlier in the same transcript.
            yield ToolCallEvent() if self._has_called_tool else GapEvent("the session that this one continues")
            return
        if text.startswith("[Request interrupted"):
            yield ToolCallEvent()
        yield PromptEvent(location, text)
        if text.startswith("<task-notification>"):
            code = re.search(r"exit code (\d{1,3})\)?\.?$", _get_tag_text(text, "summary"))
            yield from self._finish_job(_get_tag_text(text, "task-id"), "", code[1] if code else "")
        elif text.startswith("<bash-input>"):
            command = _get_tag_text(text, "bash-input")
            self._user_command = CommandEvent(location, self.directory, command, author=Author.PERSON)
        elif text.startswith("<bash-stdout>") and self._user_command:
            output = f"{_get_tag_text(text, 'bash-stdout')}\n{_get_tag_text(text, 'bash-stderr')}"
            yield self._user_command._replace(output=output)

    def _decode_result(self, call: ToolCall, result: Record, details: object) -> Iterator[Event]:
        text = get_text(result.get("content"))
        if call.tool == "Bash":
            command = get_string(call.arguments, "command")
            event = CommandEvent(call.location, call.directory, command, _HOST_NOTES.sub("", text))
            if result.get("is_error"):
                yield from self._decode_failed_command(event)
            else:
                yield self._decode_command(event, call.arguments, details)
        elif call.tool in ("TaskOutput", "BashOutput"):
            job = get_string(call.arguments, "task_id", "bash_id")
            output = _get_tag_text(text, "output") or _get_tag_text(text, "stdout")
            yield from self._finish_job(job, output, _get_tag_text(text, "exit_code"))
        elif call.tool == "Read" and (path := get_string(call.arguments, "file_path")).endswith(".output"):
            yield CommandEvent(call.location, call.directory, shlex.join(["cat", path]), author=Author.HOST)
        elif call.tool in ("Task", "Agent", "Workflow", "SendMessage"):
            is_recorded = result["tool_use_id"] in self._recorded_subagents and not get_nested(details, "isAsync")
            if not is_recorded and get_string(call.arguments, "subagent_type") not in _READ_ONLY_AGENTS:
                yield SUBAGENT_GAP
        elif not result.get("is_error"):
            write_kind = {"create": WriteKind.CREATED, "update": WriteKind.CHANGED}.get(get_string(details, "type"))
            yield from decode_tool_writes(call.location, call.tool, call.arguments, call.directory, write_kind)

    def _decode_failed_command(self, event: CommandEvent) -> Iterator[Event]:
        """Yield nothing if the error is a refusal, since the command did not run."""
        head = event.output[:200]
        if match := _EXIT_CODE.match(head):
            yield event._replace(output=_remove_repeated_output(event.output[match.end() :]), exit_code=int(match[1]))
        elif "timed out" in head:
            yield event
        elif _VERSIONS_WITHOUT_EXIT_CODE.match(self._version) and not _REFUSAL.search(head.partition("\n")[0]):
            yield event._replace(exit_code=1)

    def _decode_command(self, event: CommandEvent, arguments: object, details: object) -> CommandEvent:
        started = re.match(r"Command .{0,80}background.{0,20}ID: (\w+)", event.output)
        if job := get_string(details, "backgroundTaskId") or (started[1] if started else ""):
            return self.track_job(event._replace(job=job, output=""))
        if get_nested(details, "interrupted") or get_nested(arguments, "run_in_background"):
            return event
        # `event.output` is only a preview of a long output.
        full_output = f"{get_string(details, 'stdout')}\n{get_string(details, 'stderr')}".strip()
        exit_code = None if get_nested(details, "returnCodeInterpretation") else 0
        return event._replace(output=max(event.output, full_output, key=len), exit_code=exit_code)

    def _finish_job(self, job: str, output: str, code: str) -> Iterator[Event]:
        if job in self.running_jobs and code.isdecimal():
            yield self.running_jobs.pop(job)._replace(output=output, exit_code=int(code))


def _starts_mid_turn(first_record: Record) -> bool:
    is_prompt = first_record.get("type") == "user" and get_text(get_nested(first_record, "message", "content"))
    return bool(first_record["parentUuid"]) and not is_prompt and not first_record.get("isSidechain")


def _set_subagent_author(event: Event) -> Event:
    if isinstance(event, CommandEvent | WriteEvent) and event.author is Author.AGENT:
        return event._replace(author=Author.SUBAGENT)
    return event


def _get_check_hook(record: Record) -> str:
    """Return the command of the PostToolUse hook in `record` if it may be a check, or ""."""
    hook = record.get("data") or record.get("attachment")
    command = get_string(hook, "command") if get_string(hook, "hookEvent") == "PostToolUse" else ""
    if record.get("type") == "system" and "PostToolUse" in (note := get_string(record, "content"))[:20]:
        command = note.partition(" [")[2].rpartition("] completed")[0]
    return command if _CHECK_HOOK.search(command) else ""


def _remove_repeated_output(output: str) -> str:
    """Some versions give a failed command's error stream twice, which would double its counts."""
    text = output.strip()
    first, second = text[: len(text) // 2].strip(), text[len(text) // 2 :].strip()
    return first if first == second and "\n" in first else output


def _get_tag_text(text: str, name: str) -> str:
    return text.partition(f"<{name}>")[2].partition(f"</{name}>")[0]
