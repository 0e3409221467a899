"""The before-tool hook: evaluate the call, apply a person's allowance, record the decision and reply."""

from sayso.hooks import recording
from sayso.model.action import ALLOW, ASK, DENY, Action, Decision
from sayso.model.pin import Pin
from sayso.trace.base_records import CallRecord
from sayso.trace.overrides import ALLOWED_ONCE, spend_allowance
from sayso.trace.writer import Writer, count_mutating_calls
lazy from sayso.config.cached import load_cached_pin
lazy from sayso.hosts.base import Host, Json

# Lazy, so that the fallback can record and reply even if the evaluator cannot be loaded.
lazy from sayso.services.intercept import evaluate_action
lazy from sayso.trace.base_records import CallState

_CALL_STATES: dict[str, CallState] = {ALLOW: "allowed", ASK: "asked", DENY: "refused"}
_READ_ONLY_TOOLS = ("read", "read_file", "view", "grep", "glob", "read_bash")


def handle_event(root: str, host: Host) -> Json | None:
    action = host.get_action()
    if action is None:
        pin, decision = Pin(), Decision(ALLOW, mutates=False, understood=host.tool_name.lower() in _READ_ONLY_TOOLS)
    else:
        pin = load_cached_pin(root)
        decision = evaluate_action(root, pin, action)
    return format_reply(host, record_decision(root, host, action, decision, pin))


def record_decision(root: str, host: Host, action: Action | None, decision: Decision, pin: Pin) -> Decision:
    """Return the final decision, which is made under the lock so that parallel calls cannot exceed the budget."""
    record = CallRecord()
    recording.describe_call(record, root, host, action)
    with Writer(root) as writer:
        duplicate = recording.find_duplicate_event(root, host, record)
        if isinstance(duplicate, CallRecord):
            decisions = {state: name for name, state in _CALL_STATES.items()}
            return Decision(decisions[duplicate.state], duplicate.rule, duplicate.reason)
        used_count = count_mutating_calls(root, pin.task_id) if pin.pinned and decision.mutates else 0
        is_over_budget = decision.mutates and pin.budget is not None and used_count >= pin.budget
        if action and is_over_budget and decision.decision != DENY:
            decision = evaluate_action(root, pin, action)
        if action and decision.decision != ALLOW:
            _resolve_refusal(root, host, action, decision)
        record.state, record.rule, record.reason = _CALL_STATES[decision.decision], decision.rule, decision.reason
        record.mutates, record.understood, record.written_paths = decision.mutates, decision.understood, decision.writes
        uses_budget = pin.pinned and decision.mutates and decision.decision == ALLOW
        recording.write_record(writer, host, record, (pin.task_id, used_count + 1) if uses_budget else None)
    return decision


def _resolve_refusal(root: str, host: Host, action: Action, decision: Decision) -> None:
    if spend_allowance(root, action):
        decision.decision, decision.rule, decision.reason = ALLOW, ALLOWED_ONCE, "a person allowed it once"
    elif decision.decision == ASK and not host.CAN_ASK:
        decision.decision = DENY


def format_reply(host: Host, decision: Decision) -> Json | None:
    if decision.decision == ALLOW:
        return None
    message = f"sayso ({decision.rule}): {decision.reason}"
    if decision.decision == DENY and decision.rule != "error":
        message += " A person can let this one call through with `sayso allow`."
    return host.format_refusal(decision.decision, message)
