"""A hook's reply after an error or a timeout: never a silent pass, and never a block on reading."""

lazy from contextlib import suppress

from sayso.errors import SaysoError
from sayso.hooks import before_tool, recording
from sayso.hooks.timeout import Timeout
from sayso.hosts.base import BEFORE, PROMPT, START, STOP, Host
from sayso.model.action import ALLOW, DENY, Action, Decision
from sayso.model.pin import Pin
from sayso.redact import redact
from sayso.trace.records import StopRecord
lazy from sayso.config.cached import load_cached_pin
lazy from sayso.hosts.base import Json
lazy from sayso.services.intercept import evaluate_action

STEP_SECONDS = 4  # there are at most two steps, and both must end before the host's own timeout
_READ_ONLY_PROGRAMS = ("ls", "cat", "head", "tail", "grep", "wc", "pwd")
_RECOVERY_HINT = (
    "Reading still works. Ask a person to run `sayso status` and fix this, or `sayso pause` to go on unguarded."
)


def recover_from_error(root: str, host: Host, error: BaseException) -> Json | None:
    cause = redact(_describe_error(error))
    if host.hook_event == BEFORE:
        return before_tool.format_reply(host, _decide_failed_call(root, host, cause))
    if host.hook_event == STOP:
        return host.format_user_message(_record_unverified_stop(root, host, cause))
    if host.hook_event == START:
        text = f"sayso could not start: {cause}. Changes may be refused until a person fixes this; see `sayso status`."
        return host.format_user_message(text) | host.format_agent_message(text)
    if host.hook_event == PROMPT:
        return None  # Without this record the stop is only stricter, and the next call names the cause.
    text = f"sayso could not follow up the last call, so it may not count as evidence: {cause}."
    return host.format_user_message(text)


def _decide_failed_call(root: str, host: Host, cause: str) -> Decision:
    decision = Decision(DENY, "error", f"this call could not be judged, so it was refused: {cause}. {_RECOVERY_HINT}")
    try:
        action = host.get_action()
        unpinned_decision = _evaluate_without_pin(root, action) if action else Decision(ALLOW, mutates=False)
        if unpinned_decision.decision == ALLOW:
            decision = Decision(ALLOW, "error", cause, mutates=unpinned_decision.mutates)
        with Timeout(STEP_SECONDS):
            return before_tool.record_decision(root, host, action, decision, Pin())
    except Exception, Timeout:
        return decision  # The trace may be what failed. The answer stands without it.


def _evaluate_without_pin(root: str, action: Action) -> Decision:
    """Allows reads. If the pin is unreadable, also allows aborting the git operation that may have caused that."""
    try:
        with Timeout(STEP_SECONDS):
            return evaluate_action(root, Pin(), action, allow_abort=not _is_pin_readable(root))
    except Exception, Timeout:
        command = action.command or ""
        only_reads = command.partition(" ")[0] in _READ_ONLY_PROGRAMS and not set(command) & set(";&|<>()`$\n")
        return Decision(ALLOW if only_reads else DENY, mutates=not only_reads)


def _is_pin_readable(root: str) -> bool:
    try:
        load_cached_pin(root)
    except SaysoError:
        return False
    return True


def _record_unverified_stop(root: str, host: Host, cause: str) -> str:
    """The agent cannot fix sayso, so the stop is allowed and the receipt tells the person."""
    receipt = f"sayso: UNVERIFIED; the work could not be judged: {cause}. Run `sayso check`."
    with suppress(Exception, Timeout), Timeout(STEP_SECONDS):
        recording.write_record_once(root, host, StopRecord(outcome="unverified", receipt=receipt))
    return receipt


def _describe_error(error: BaseException) -> str:
    if isinstance(error, (SaysoError, Timeout)):
        return str(error).rstrip(".")
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return f"internal error {error!r}"
