"""Host adapters: they decode payloads, encode replies and install hooks, and make no decisions.

A host is one module with a subclass of `base.Host` named `HOST`, an item in `HOST_NAMES` and a case in `detect_host`.
The before-tool hook imports only its own host's module, so these modules must keep their imports cheap.
"""

lazy from sayso.hosts.base import Host, Json

HOST_NAMES = ("claude", "codex", "gemini", "copilot", "opencode", "cursor")


def get_host(name: str) -> type[Host]:
    host: type[Host] = __import__(f"sayso.hosts.{name}", fromlist=["HOST"]).HOST
    return host


def detect_host(payload: Json, via: str = "") -> str:
    """Return the host that sent `payload`. Hosts run each other's settings, so their owner `via` is only a fallback."""
    event = payload.get("hook_event_name")
    if "cursor_version" in payload or "conversation_id" in payload:
        return "cursor"
    if "sessionId" in payload:
        return "copilot"
    if event is None and ("input" in payload or "properties" in payload):
        return "opencode"
    if event in ("BeforeTool", "AfterTool", "BeforeAgent", "AfterAgent"):
        return "gemini"
    if "turn_id" in payload or "/rollout-" in str(payload.get("transcript_path")):
        return "codex"
    if "timestamp" in payload and "permission_mode" not in payload:
        return "gemini" if event == "SessionStart" and "transcript_path" in payload else "copilot"
    return via or "claude"
