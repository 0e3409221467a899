"""Cursor. Written from its documentation, and never run against the real program."""

from sayso import quickjson
from sayso.hosts.base import AFTER, APPLIED, BEFORE, FAILED, MESSAGE, START, STOP, Host, ToolResult
from sayso.hosts.tools import get_string, parse_integer
from sayso.nested import get_nested
lazy from sayso.hosts.base import Json


class Cursor(Host):
    NAME, TITLE = "cursor", "Cursor"
    SETTINGS = (".cursor/hooks.json",)
    MARKER_PATHS = (".cursor", ".cursorrules")
    EVENTS = {
        "sessionStart": START,
        "preToolUse": BEFORE,
        "postToolUse": AFTER,
        "postToolUseFailure": AFTER,
        "afterAgentResponse": MESSAGE,
        "stop": STOP,
    }
    REQUIRED_SETTINGS = {"version": 1}
    NOTE_DIRECTORIES = (".cursor/plans",)
    TRUST_INSTRUCTIONS = "trust the workspace"
    CAN_BLOCK = "commands, edits, stops (from its docs; untested)"
    DEFAULT_REPLY = {}

    def __init__(self, payload: Json, via: str = "") -> None:
        super().__init__(payload, via)
        self.session_id = get_string(payload, "conversation_id", "session_id")
        roots = payload.get("workspace_roots")
        if not get_string(payload, "cwd") and isinstance(roots, list) and roots:
            self.cwd = str(roots[0])

    def get_results(self) -> list[ToolResult]:
        if self.event_name == "postToolUseFailure":
            return [ToolResult(FAILED)]
        try:
            output = quickjson.loads(get_string(self.payload, "tool_output"))
        except ValueError:
            return [ToolResult(APPLIED)]
        text = f"{get_string(output, 'stdout', 'output')}\n{get_string(output, 'stderr')}"
        return [ToolResult(APPLIED, parse_integer(get_nested(output, "exitCode")), text)]

    def get_final_message(self) -> str | None:
        return get_string(self.payload, "text") if self.hook_event == MESSAGE else None

    def can_block_stop(self) -> bool:
        return self.payload.get("status") not in ("aborted", "error")

    def format_refusal(self, decision: str, reason: str) -> Json:
        return {"permission": decision, "agent_message": reason, "user_message": reason}

    def format_agent_message(self, text: str) -> Json:
        return {"additional_context": text}

    def format_user_message(self, text: str) -> Json:
        return {"user_message": text}

    def block_stop(self, text: str) -> Json:
        return {"followup_message": text}

    @classmethod
    def create_entry(cls, event: str, command: str) -> Json:
        return {"command": command, "timeout": cls.get_timeout(event)}


HOST = Cursor
