"""GitHub's Copilot CLI. It also runs Claude Code's settings, with the same fields under Claude Code's key names."""

import os
import time

from sayso import quickjson
from sayso.hosts.base import AFTER, APPLIED, BACKGROUND, BEFORE, FAILED, PROMPT, START, STOP, Host, ToolResult
from sayso.hosts.tools import get_string, parse_integer
from sayso.nested import get_nested
lazy from sayso.hosts.base import Json
lazy from sayso.hosts.tail import iter_last_records

TRANSCRIPT_TIMEOUT_SECONDS = 2
_TOOL_PATTERN = "bash|read_bash|create|edit|str_replace_editor|apply_patch|.*-.*"
_CLAUDE_EVENTS = {
    "SessionStart": "sessionStart",
    "UserPromptSubmit": "userPromptSubmitted",
    "PreToolUse": "preToolUse",
    "PostToolUse": "postToolUse",
    "PostToolUseFailure": "postToolUseFailure",
    "Stop": "agentStop",
}
# Native payloads have no event name. The first of these keys that is present identifies the event.
_EVENT_BY_KEY = {
    "toolResult": "postToolUse",
    "error": "postToolUseFailure",
    "toolArgs": "preToolUse",
    "stopReason": "agentStop",
    "source": "sessionStart",
    "prompt": "userPromptSubmitted",
}


class Copilot(Host):
    NAME, TITLE = "copilot", "Copilot CLI"
    SETTINGS = (".github/hooks/sayso.json",)
    MARKER_PATHS = (".github/hooks", ".github/copilot", ".github/copilot-instructions.md")
    EVENTS = {
        "sessionStart": START,
        "userPromptSubmitted": PROMPT,
        "preToolUse": BEFORE,
        "postToolUse": AFTER,
        "postToolUseFailure": AFTER,
        "agentStop": STOP,
    }
    MATCHERS = {"preToolUse": _TOOL_PATTERN}
    REQUIRED_SETTINGS = {"version": 1}
    NOTE_DIRECTORIES = (".copilot/session-state",)
    TRUST_INSTRUCTIONS = "start `copilot` here and trust the directory permanently; until then it skips the hooks"
    CAN_ASK = True

    def __init__(self, payload: Json, via: str = "") -> None:
        is_native = "sessionId" in payload
        super().__init__(payload, via or ("copilot" if is_native else "claude"))
        self.event_name = _CLAUDE_EVENTS.get(self.event_name, "")
        if is_native:
            self.event_name = next((event for key, event in _EVENT_BY_KEY.items() if key in payload), "")
            self.session_id = get_string(payload, "sessionId")
            self.tool_name = get_string(payload, "toolName")
            self.arguments = payload.get("toolArgs")
        if isinstance(self.arguments, str) and self.arguments.startswith("{"):
            self.arguments = quickjson.loads(self.arguments)

    def get_results(self) -> list[ToolResult]:
        result = self.payload.get("toolResult") or self.payload.get("tool_result")
        if get_string(result, "resultType", "result_type") != "success":
            return [ToolResult(FAILED)]
        if self.tool_name.lower() not in ("bash", "read_bash"):
            return [ToolResult(APPLIED)]
        output, _, status = get_string(result, "textResultForLlm", "text_result_for_llm").rstrip().rpartition("\n")
        job = status.partition("shellId: ")[2].rstrip(">").partition(" ")[0]
        _, separator, code = status.rpartition(" completed with exit code ")
        if separator and status.startswith("<"):
            job_id = job if self.tool_name == "read_bash" else ""
            return [ToolResult(APPLIED, parse_integer(code.rstrip(">")), output, job_id)]
        return [] if self.tool_name == "read_bash" else [ToolResult(BACKGROUND, job_id=job)]

    def get_final_message(self) -> str | None:
        """Read the message from the transcript, which is complete once it records the start of this hook."""
        path = get_string(self.payload, "transcriptPath", "transcript_path")
        deadline = time.monotonic() + TRANSCRIPT_TIMEOUT_SECONDS
        # In a short session the file itself is written only after this hook has started.
        while os.path.isdir(os.path.dirname(path)):
            records = iter_last_records(path, '"assistant.message"', '"hook.start"')
            # `any` consumes `records` up to the start of this hook, so that only earlier records remain.
            if time.monotonic() > deadline or any(map(self._is_hook_start, records)):
                messages = (record.get("data") for record in records if record.get("type") == "assistant.message")
                return next((get_string(message, "content") for message in messages), None)
            time.sleep(0.02)
        return None

    def _is_hook_start(self, record: Json) -> bool:
        milliseconds = get_nested(record, "data", "input", "timestamp")
        hook_timestamp = self.payload.get("timestamp")
        if isinstance(hook_timestamp, str) and isinstance(milliseconds, int):
            date_time = time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(milliseconds // 1000))
            return hook_timestamp == f"{date_time}.{milliseconds % 1000:03}Z"
        return bool(hook_timestamp == milliseconds)

    def format_refusal(self, decision: str, reason: str) -> Json:
        fields = {"permissionDecision": decision, "permissionDecisionReason": reason}
        return fields if "sessionId" in self.payload else fields | super().format_refusal(decision, reason)

    def format_agent_message(self, text: str) -> Json:
        return {"additionalContext": text}

    def format_user_message(self, text: str) -> Json:
        return {"type": "progress", "message": text}

    @classmethod
    def create_entry(cls, event: str, command: str) -> Json:
        return {"type": "command", **cls.get_matcher(event), "bash": command, "timeoutSec": cls.get_timeout(event)}


HOST = Copilot
