"""Google's Gemini CLI."""

from sayso.hosts.base import AFTER, APPLIED, BACKGROUND, BEFORE, FAILED, PROMPT, START, STOP, Host, ToolResult
from sayso.hosts.tools import get_string, parse_integer
from sayso.nested import get_nested
lazy from sayso.hosts.base import Json
lazy from sayso.hosts.tail import iter_last_records

_TOOL_PATTERN = "^(run_shell_command|write_file|replace|mcp_.*)$"


class Gemini(Host):
    NAME, TITLE = "gemini", "Gemini CLI"
    SETTINGS = (".gemini/settings.json",)
    MARKER_PATHS = (".gemini", "GEMINI.md")
    EVENTS = {
        "SessionStart": START,
        "BeforeAgent": PROMPT,
        "BeforeTool": BEFORE,
        "AfterTool": AFTER,
        "AfterAgent": STOP,
    }
    MATCHERS = {"BeforeTool": _TOOL_PATTERN, "AfterTool": _TOOL_PATTERN}
    UNSUPPORTED_FEATURES = ("bom", "utf-16")
    NOTE_DIRECTORIES = (".gemini",)
    TRUST_INSTRUCTIONS = "trust the directory when `gemini` asks, and start it at the root; elsewhere it runs no hooks"
    REPEATS_MESSAGES = True

    def get_results(self) -> list[ToolResult]:
        response = self.payload.get("tool_response")
        if get_nested(response, "error"):
            return [ToolResult(FAILED)]
        if self.tool_name != "run_shell_command":
            return [ToolResult(APPLIED)]
        text = get_string(response, "llmContent").strip()
        return [_parse_shell_result(text.removeprefix("<untrusted_context>\n").removesuffix("\n</untrusted_context>"))]

    def get_final_message(self) -> str:
        return get_string(self.payload, "prompt_response")

    def strip_intermediate_text(self, message: str) -> str:
        records = iter_last_records(get_string(self.payload, "transcript_path"), '"gemini"')
        last_record = next((record for record in records if record.get("type") == "gemini"), None)
        last_message = get_string(last_record, "content").strip()
        return last_message if last_message and message.rstrip().endswith(last_message) else message

    def format_refusal(self, decision: str, reason: str) -> Json:
        return {"decision": decision, "reason": reason}

    @classmethod
    def create_entry(cls, event: str, command: str) -> Json:
        """Name the hook, because Gemini otherwise displays the whole shell line."""
        entry = super().create_entry(event, command)
        entry["hooks"][0]["name"] = f"sayso-{cls.EVENTS[event]}"
        return entry

    @classmethod
    def get_timeout(cls, event: str) -> int:
        return super().get_timeout(event) * 1000


def _parse_shell_result(text: str) -> ToolResult:
    """Parse the trailer from the end, as the output may resemble it. It has an exit code only if that is not 0."""
    if text.startswith(("Command moved to background", "Command is running in background")):
        return ToolResult(BACKGROUND)
    if not text.startswith("Output: "):
        return ToolResult(FAILED)
    lines = text.removeprefix("Output: ").split("\n")
    trailer = {}
    for label in ("Process Group PGID: ", "Background PIDs: ", "Signal: ", "Exit Code: "):
        if len(lines) > 1 and lines[-1].startswith(label):
            trailer[label] = lines.pop().removeprefix(label)
    if "Signal: " in trailer:
        return ToolResult(FAILED)
    return ToolResult(APPLIED, parse_integer(trailer.get("Exit Code: ", "0")) if trailer else None, "\n".join(lines))


HOST = Gemini
