"""Handle one hook call: detect the host and the repo, run the handler under a timeout, and recover from errors."""

import os

from sayso import quickjson
from sayso.hooks.timeout import Timeout
from sayso.hosts import HOST_NAMES, detect_host, get_host
from sayso.hosts.base import AFTER, BEFORE, MESSAGE, PROMPT, START, STOP, TIMEOUT_SECONDS, Host
from sayso.state import find_root, is_opted_in
from sayso.text import decode
from sayso.trace.overrides import get_pause_end
from sayso.tree.secrets import MAX_DIRECTORIES, load_secrets
lazy from sayso.hooks.fallback import recover_from_error
lazy from sayso.hosts.base import Json

_HANDLERS = {
    START: "session_start",
    PROMPT: "prompt",
    BEFORE: "before_tool",
    AFTER: "after_tool",
    MESSAGE: "stop",
    STOP: "stop",
}


def handle_payload(data: bytes, via: str = "", hook_event: str = "", root: str = "") -> tuple[int, str, str]:
    """Return the exit status, stdout and stderr for the host's payload `data`."""
    try:
        host = _decode_payload(data, via if via in HOST_NAMES else "")
    except (ValueError, OSError) as error:
        return _report_unreadable_payload(error, hook_event, root or _find_guarded_root("."))
    root = root if root and is_opted_in(root) else _find_guarded_root(host.cwd)
    return 0, host.encode(_run_handler(root, host) if root and host.hook_event else None), ""


def _decode_payload(data: bytes, via: str) -> Host:
    payload = quickjson.loads(decode(data))
    if not isinstance(payload, dict):
        raise ValueError("it is not a JSON object")
    host = get_host(detect_host(payload, via))(payload, via)
    if not host.event_name and not host.session_id:
        raise ValueError("it names no event")
    return host


def _find_guarded_root(cwd: str) -> str:
    """Return the repo that contains `cwd` or, if that is unguarded, the one that the agent started in."""
    for directory in (cwd, os.environ.get("CLAUDE_PROJECT_DIR"), "."):
        try:
            if directory and is_opted_in(root := find_root(directory)):
                return root
        except OSError, ValueError:
            continue  # A directory that is gone, or could never exist.
    return ""


def _run_handler(root: str, host: Host) -> Json | None:
    try:
        with Timeout(TIMEOUT_SECONDS[host.hook_event]):
            if host.hook_event != START and get_pause_end(root):
                return None
            load_secrets(root, 1 if host.hook_event in (BEFORE, AFTER) else MAX_DIRECTORIES)
            handler = __import__(f"sayso.hooks.{_HANDLERS[host.hook_event]}", fromlist=["handle_event"])
            reply: Json | None = handler.handle_event(root, host)
            return reply
    except (Exception, Timeout) as error:
        return recover_from_error(root, host, error)


def _report_unreadable_payload(error: Exception, hook_event: str, root: str) -> tuple[int, str, str]:
    """Status 2 with a message blocks a tool in every host. At a stop it would loop, so there it is only printed."""
    if not root or get_pause_end(root):
        return 0, "", ""
    message = f"sayso: the host's payload cannot be read ({error}). A person can run `sayso status` or `sayso pause`.\n"
    return 2 if hook_event in ("", BEFORE) else 0, "", message
