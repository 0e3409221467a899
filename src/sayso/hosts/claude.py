"""Claude Code."""

from sayso.hosts.base import AFTER, APPLIED, BACKGROUND, BEFORE, FAILED, PROMPT, START, STOP, Host, ToolResult
from sayso.hosts.tools import get_string, parse_integer
from sayso.nested import get_nested
lazy from sayso.hosts.tail import read_tail

_TOOL_PATTERN = "^(Bash|Monitor|Write|Edit|MultiEdit|NotebookEdit|mcp__.*)$"
_NOTIFICATION_TAG = "<task-notification>"


class Claude(Host):
    NAME, TITLE = "claude", "Claude Code"
    # In a subdirectory, Claude Code reads only the second file. A command that is in both files runs once.
    SETTINGS = (".claude/settings.json", ".claude/settings.local.json")
    MARKER_PATHS = (".claude", "CLAUDE.md")
    EVENTS = {
        "SessionStart": START,
        "UserPromptSubmit": PROMPT,
        "PreToolUse": BEFORE,
        "PostToolUse": AFTER,
        "PostToolUseFailure": AFTER,
        "Stop": STOP,
    }
    MATCHERS = {"PreToolUse": _TOOL_PATTERN, "PostToolUse": _TOOL_PATTERN, "PostToolUseFailure": _TOOL_PATTERN}
    UNSUPPORTED_FEATURES = ("comments",)
    NOTE_DIRECTORIES = (".claude/plans", ".claude/projects")
    CAN_ASK = SUPPORTS_FAIL_CLOSED = True

    @property
    def hook_event(self) -> str:
        """AFTER for the completion of a background command, which arrives as a prompt."""
        prompt = get_string(self.payload, "prompt") if self.event_name == "UserPromptSubmit" else ""
        return AFTER if prompt.lstrip().startswith(_NOTIFICATION_TAG) else super().hook_event

    def get_results(self) -> list[ToolResult]:
        if self.event_name == "UserPromptSubmit":
            notifications = get_string(self.payload, "prompt").split(_NOTIFICATION_TAG)[1:]
            return [_parse_job_notification(text) for text in notifications if _get_element_text(text, "status")]
        if self.event_name == "PostToolUseFailure":
            first_line, _, output = get_string(self.payload, "error").partition("\n")
            exit_code = parse_integer(first_line.removeprefix("Exit code "))
            return [ToolResult(FAILED) if exit_code is None else ToolResult(APPLIED, exit_code, output)]
        response = self.payload.get("tool_response")
        if job := get_string(response, "backgroundTaskId"):
            return [ToolResult(BACKGROUND, job_id=job)]
        if get_nested(response, "interrupted") or get_nested(response, "timedOutAfterMs"):
            return [ToolResult(FAILED)]
        if get_nested(self.arguments, "run_in_background"):
            return [ToolResult(BACKGROUND)]
        output = f"{_read_full_output(response)}\n{get_string(response, 'stderr')}"
        # An exit status that the host reads as "no match" or "files differ" also arrives as a success.
        exited_0 = get_nested(response, "stdout") is not None and not get_string(response, "returnCodeInterpretation")
        return [ToolResult(APPLIED, 0 if exited_0 else None, output)]

    def is_waiting(self) -> bool:
        return bool(self.payload.get("background_tasks"))


def _read_full_output(response: object) -> str:
    """Prefer the persisted output: the payload truncates long output, which loses the test summary."""
    path = get_string(response, "persistedOutputPath")
    return (read_tail(path) if path else "") or get_string(response, "stdout")


def _parse_job_notification(notification: str) -> ToolResult:
    job_id = _get_element_text(notification, "task-id")
    _, separator, suffix = _get_element_text(notification, "summary").rpartition("exit code ")
    exit_code = parse_integer(suffix.rstrip(").")) if separator else None
    if exit_code is None:
        return ToolResult(FAILED, job_id=job_id)
    return ToolResult(APPLIED, exit_code, read_tail(_get_element_text(notification, "output-file")), job_id)


def _get_element_text(text: str, name: str) -> str:
    return text.partition(f"<{name}>")[2].partition(f"</{name}>")[0]


HOST = Claude
