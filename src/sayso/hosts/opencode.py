"""OpenCode, whose hooks are a JavaScript plugin: opencode.js passes its events on, and acts on these replies."""

from sayso.hosts.base import AFTER, APPLIED, BEFORE, FAILED, PROMPT, START, STOP, Host, ToolResult
from sayso.hosts.tools import get_string, parse_integer
from sayso.nested import get_nested
lazy from sayso.hosts.base import Json


class OpenCode(Host):
    NAME, TITLE = "opencode", "OpenCode"
    SETTINGS = (".opencode/plugins/sayso.js",)
    MARKER_PATHS = (".opencode", "opencode.json", "opencode.jsonc")
    EVENTS = {
        "session.created": START,
        "chat.message": PROMPT,
        "tool.execute.before": BEFORE,
        "tool.execute.after": AFTER,
        "session.idle": STOP,
    }
    NOTE_DIRECTORIES = (".local/share/opencode/plans",)
    CAN_BLOCK = "commands, edits; stops except under `opencode run`"

    def __init__(self, payload: Json, via: str = "") -> None:
        super().__init__(payload, via)
        call = payload.get("input")
        self.session_id = get_string(call or payload.get("properties"), "sessionID")
        self.tool_name = get_string(call, "tool")
        self.call_id = get_string(call, "callID")
        proposed_arguments = get_nested(payload, "output", "args")
        self.arguments = get_nested(call, "args") if proposed_arguments is None else proposed_arguments
        if self.tool_name:
            self.event_name = "tool.execute.after" if proposed_arguments is None else "tool.execute.before"
        else:
            self.event_name = get_string(payload, "type")

    def get_results(self) -> list[ToolResult]:
        if self.tool_name != "bash":
            return [ToolResult(APPLIED)]
        code = parse_integer(get_nested(self.payload, "output", "metadata", "exit"))
        output = get_string(self.payload.get("output"), "output")
        return [ToolResult(FAILED) if code is None else ToolResult(APPLIED, code, output)]

    def get_final_message(self) -> str:
        return get_string(self.payload, "text")

    def can_block_stop(self) -> bool:
        return self.payload.get("live") is True

    def format_refusal(self, decision: str, reason: str) -> Json:
        return {"decision": decision, "reason": reason}

    def format_agent_message(self, text: str) -> Json:
        return {"additionalContext": text}


HOST = OpenCode
