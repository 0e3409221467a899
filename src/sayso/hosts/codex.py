"""OpenAI's Codex CLI. It parses replies strictly: a reply with an unknown key allows the call."""

from sayso.hosts.base import AFTER, APPLIED, BEFORE, PROMPT, START, STOP, Host, ToolResult
from sayso.hosts.tools import get_string, parse_integer
from sayso.nested import get_nested
lazy from sayso.hosts.tail import iter_last_records


class Codex(Host):
    NAME, TITLE = "codex", "Codex"
    SETTINGS = (".codex/hooks.json",)
    MARKER_PATHS = (".codex",)
    EVENTS = {
        "SessionStart": START,
        "UserPromptSubmit": PROMPT,
        "PreToolUse": BEFORE,
        "PostToolUse": AFTER,
        "Stop": STOP,
    }
    UNSUPPORTED_FEATURES = ("comments", "bom", "utf-16", "not-utf-8")
    TRUST_INSTRUCTIONS = "start `codex` here, trust the directory, then each hook under /hooks; until then none runs"
    SUPPORTS_FAIL_CLOSED = True

    def get_results(self) -> list[ToolResult]:
        code = self._read_exit_code() if self.tool_name == "Bash" and self.call_id else None
        return [ToolResult(APPLIED, code, get_string(self.payload, "tool_response"))]

    def _read_exit_code(self) -> int | None:
        """Read the exit code from the transcript, its only source. `--ephemeral` writes no transcript."""
        for record in iter_last_records(get_string(self.payload, "transcript_path"), self.call_id):
            item = get_nested(record, "payload", "item")
            if get_string(item, "type") == "CommandExecution" and get_string(item, "id") == self.call_id:
                return parse_integer(get_nested(item, "exit_code"))
        return None


HOST = Codex
