"""One hook call, in the format that most hosts share. Each host's module overrides what differs."""

import os
import time
lazy from typing import Any, ClassVar, Final, Literal

from sayso import quickjson
from sayso.errors import SaysoError
from sayso.hosts.tools import get_string, parse_action
lazy from sayso.model.action import Action

type Json = dict[str, Any]
type ResultState = Literal["applied", "failed", "background"]
type FormatFeature = Literal["comments", "bom", "utf-16", "not-utf-8"]

START, PROMPT, BEFORE, AFTER, MESSAGE, STOP = "start", "prompt", "before", "after", "message", "stop"
APPLIED: Final = "applied"
FAILED: Final = "failed"
BACKGROUND: Final = "background"

# sayso times out before the host does, because a host allows the call when its hook times out.
TIMEOUT_SECONDS = {START: 50, PROMPT: 10, BEFORE: 20, AFTER: 20, MESSAGE: 20, STOP: 110}
HOST_GRACE_SECONDS = 10


class ToolResult:
    """The result of a tool call. `job_id` is the id of a background command, at its start and at its completion."""

    __slots__ = ("exit_code", "job_id", "output", "state")

    def __init__(self, state: ResultState, exit_code: int | None = None, output: str = "", job_id: str = "") -> None:
        self.state = state
        self.exit_code = exit_code
        self.output = output
        self.job_id = job_id


class Host:
    NAME: ClassVar[str]
    TITLE: ClassVar[str]
    SETTINGS: ClassVar[tuple[str, ...]]  # where init puts the hooks; the first is meant to be committed
    MARKER_PATHS: ClassVar[tuple[str, ...]]  # paths that indicate that a repository uses this host
    EVENTS: ClassVar[dict[str, str]]  # the host's event name -> sayso's hook event
    MATCHERS: ClassVar[dict[str, str]] = {}  # event -> the tools that it is hooked for, if not all
    REQUIRED_SETTINGS: ClassVar[Json] = {}  # the keys that a settings file needs besides "hooks"
    UNSUPPORTED_FEATURES: ClassVar[tuple[FormatFeature, ...]] = ()  # these make it skip a settings file
    NOTE_DIRECTORIES: ClassVar[tuple[str, ...]] = ()  # in the home directory, where its agent keeps plans and memories
    TRUST_INSTRUCTIONS = ""
    CAN_BLOCK = "commands, edits, stops"
    CAN_ASK = False
    REPEATS_MESSAGES = False  # whether the final message starts with those of earlier, blocked stops
    SUPPORTS_FAIL_CLOSED = False
    DEFAULT_REPLY: ClassVar[Json | None] = None

    def __init__(self, payload: Json, via: str = "") -> None:
        self.payload = payload
        self.settings_owner = via or self.NAME
        self.start_time = time.time()
        self.event_name = get_string(payload, "hook_event_name")
        self.session_id = get_string(payload, "session_id")
        self.cwd = get_string(payload, "cwd") or os.getcwd()
        self.tool_name = get_string(payload, "tool_name")
        self.arguments: object = payload.get("tool_input")
        self.call_id = get_string(payload, "tool_use_id")

    # Decoding the payload.

    @property
    def hook_event(self) -> str:
        """sayso's name for the event, or "" if sayso ignores it."""
        return self.EVENTS.get(self.event_name, "")

    def get_action(self) -> Action | None:
        """Return None for a tool that is neither a shell nor an editor, and for edits in NOTE_DIRECTORIES."""
        if not self.tool_name and self.hook_event == BEFORE:
            raise SaysoError(f"{self.TITLE} named no tool")
        action = parse_action(self.tool_name, self.arguments, self.cwd)
        if action and action.paths and self.NOTE_DIRECTORIES:
            prefixes = tuple(os.path.realpath(os.path.expanduser(f"~/{name}")) + "/" for name in self.NOTE_DIRECTORIES)
            if all(path.endswith(".md") and os.path.realpath(path).startswith(prefixes) for path in action.paths):
                return None
        return action

    def get_results(self) -> list[ToolResult]:
        raise NotImplementedError

    def get_final_message(self) -> str | None:
        """Return None if the host does not provide the message at this event."""
        return get_string(self.payload, "last_assistant_message")

    def strip_intermediate_text(self, message: str) -> str:
        """Return `message` without the text that the agent wrote between its tool calls."""
        return message

    def is_waiting(self) -> bool:
        """Return whether the agent stopped only to wait for a background command."""
        return False

    def can_block_stop(self) -> bool:
        return True

    # Encoding the reply.

    def format_refusal(self, decision: str, reason: str) -> Json:
        fields = {"hookEventName": "PreToolUse", "permissionDecision": decision, "permissionDecisionReason": reason}
        return {"hookSpecificOutput": fields}

    def format_agent_message(self, text: str) -> Json:
        return {"hookSpecificOutput": {"hookEventName": self.event_name, "additionalContext": text}}

    def format_user_message(self, text: str) -> Json:
        return {"systemMessage": text}

    def block_stop(self, text: str) -> Json:
        return {"decision": "block", "reason": text}

    def encode(self, reply: Json | None) -> str:
        reply = reply or self.DEFAULT_REPLY
        return "" if reply is None else quickjson.dumps(reply) + "\n"

    # Installation.

    @classmethod
    def create_entry(cls, event: str, command: str) -> Json:
        """Return the item that runs `command`, for the settings file's list of hooks for `event`."""
        hook: Json = {"type": "command", "command": command, "timeout": cls.get_timeout(event)}
        if cls.SUPPORTS_FAIL_CLOSED and cls.EVENTS[event] == BEFORE:
            hook["onFailure"] = "block"
        return cls.get_matcher(event) | {"hooks": [hook]}

    @classmethod
    def get_matcher(cls, event: str) -> Json:
        return {"matcher": cls.MATCHERS[event]} if event in cls.MATCHERS else {}

    @classmethod
    def get_timeout(cls, event: str) -> int:
        return TIMEOUT_SECONDS[cls.EVENTS[event]] + HOST_GRACE_SECONDS
