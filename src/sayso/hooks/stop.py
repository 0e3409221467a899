"""The stop hook: verify the whole change and the final message, then block the stop or allow it."""

from collections.abc import Iterable, Sequence
from itertools import takewhile

from sayso.claims import Message, parse_message
from sayso.config.baseline import get_change_since_baseline
from sayso.config.cached import load_cached_pin
from sayso.hooks import recording
from sayso.hosts.base import MESSAGE, Host, Json
from sayso.model.verdict import Verdict
from sayso.redact import redact
from sayso.trace.base_records import CallRecord, HookRecord
from sayso.trace.chain import hash_text
from sayso.trace.overrides import ALLOWED_ONCE
from sayso.trace.reader import iter_records
from sayso.trace.records import MessageRecord, PromptRecord, StopRecord
lazy from sayso.reporters import receipt
lazy from sayso.services.final_message import check_final_message, measure_writes
lazy from sayso.session.facts import Write

MAX_BLOCKS_PER_PROBLEM = 2
MAX_CONSECUTIVE_BLOCKS = 5  # whatever the problems, since two of the hosts would loop forever
MAX_MESSAGE_CHARACTERS = 20_000
MAX_FINDINGS_RECORDED = 50
_RULES_FIXED_BY_REVERTING = ("scope", "policy", "test")


class _Turns:
    """The session's earlier prompts and stops."""

    def __init__(self, root: str, host: Host) -> None:
        records: list[HookRecord] = [*iter_records(root, PromptRecord, StopRecord)]
        records = [record for record in reversed(records) if record.session_id == host.session_id]
        self.stops = [record for record in records if isinstance(record, StopRecord)]  # newest first
        self.last_allowed_stop = next((stop for stop in self.stops if not stop.is_blocked), None)
        # Two hosts resend a block message as a prompt, so only a prompt that comes first in the turn is the person's.
        current_turn = list(takewhile(lambda record: record is not self.last_allowed_stop, records))
        self.prompt = current_turn[-1] if current_turn and isinstance(current_turn[-1], PromptRecord) else None

    @property
    def start_time(self) -> float:
        first_record = self.prompt or self.last_allowed_stop
        return first_record.time if first_record else 0

    @property
    def follows_prompt_or_red_stop(self) -> bool:
        return bool(self.prompt or (self.last_allowed_stop and self.last_allowed_stop.outcome == "red"))

    def is_last_receipt(self, text: str) -> bool:
        return bool(self.stops) and not self.stops[0].is_blocked and self.stops[0].receipt == text

    def should_block(self, problem_ids: Sequence[str]) -> bool:
        if len(list(takewhile(lambda stop: stop.is_blocked, self.stops))) >= MAX_CONSECUTIVE_BLOCKS:
            return False
        return any(self._count_blocks(problem_id) < MAX_BLOCKS_PER_PROBLEM for problem_id in problem_ids)

    def _count_blocks(self, problem_id: str) -> int:
        """A problem that was fixed and came back counts as a new one."""
        return sum(stop.is_blocked for stop in takewhile(lambda stop: problem_id in stop.problem_ids, self.stops))


def handle_event(root: str, host: Host) -> Json | None:
    if host.hook_event == MESSAGE:
        text = redact(host.get_final_message() or "")[-MAX_MESSAGE_CHARACTERS:]
        recording.write_record_once(root, host, MessageRecord(text=text))
        return None
    if recording.find_duplicate_event(root, host, StopRecord()):
        return None
    return _handle_stop(root, host, _Turns(root, host), _get_message_text(root, host))


def _handle_stop(root: str, host: Host, turns: _Turns, message_text: str | None) -> Json | None:
    text, is_message_read = message_text or "", message_text is not None
    message = parse_message(_strip_blocked_text(host, text, turns))
    pin = load_cached_pin(root)
    change = get_change_since_baseline(root, pin)
    if not (change.files or change.ignored or message.has_claims):
        return _handle_idle_stop(root, host, turns, is_message_read=is_message_read)

    writes = measure_writes(root, change, turns.start_time)
    verdict = check_final_message(root, pin, change, writes, message, host.session_id)
    agent_verdict = _drop_user_findings(root, verdict, writes if turns.prompt else ())
    is_read_only_turn = turns.follows_prompt_or_red_stop and not any(write.recent for write in writes)

    record = _create_stop_record(verdict, agent_verdict, is_message_read=is_message_read)
    # An admission or a question excuses the state of the work, but not a false claim beside it.
    is_excused = is_read_only_turn or _is_excused(host, message, agent_verdict)
    if turns.should_block(_get_claim_ids(verdict) if is_excused else record.problem_ids) and host.can_block_stop():
        record.outcome = "pushed-back"
        record.message_digest = len(text), hash_text(text)
    if not recording.write_record_once(root, host, record):
        return None
    if record.is_blocked:
        return host.block_stop(receipt.format_block_message(agent_verdict))
    if (record.outcome == "green" or is_read_only_turn) and turns.is_last_receipt(record.receipt):
        return None
    return host.format_user_message(record.receipt)


def _handle_idle_stop(root: str, host: Host, turns: _Turns, *, is_message_read: bool) -> Json | None:
    """Handle a stop with no change and no claim. An unreadable message is reported once in a session."""
    text = "" if is_message_read else receipt.NO_CHANGE_RECEIPT
    is_recorded = recording.write_record_once(root, host, StopRecord(outcome="green", file_count=0, receipt=text))
    if text and is_recorded and all(stop.receipt != text for stop in turns.stops):
        return host.format_user_message(text)
    return None


def _get_message_text(root: str, host: Host) -> str | None:
    """Return the final message, which Cursor sends in an earlier event. None if it cannot be read."""
    if (text := host.get_final_message()) is not None:
        return text
    last = next(recording.iter_session_records(root, host, recording.DUPLICATE_WINDOW_RECORDS), None)
    return last.text if isinstance(last, MessageRecord) else None


def _strip_blocked_text(host: Host, text: str, turns: _Turns) -> str:
    """Remove from `text` the message of the last blocked stop, which some hosts repeat."""
    if host.REPEATS_MESSAGES and turns.stops and turns.stops[0].is_blocked:
        length, digest = turns.stops[0].message_digest
        if text[length:].startswith("\n") and text[length:].strip() and hash_text(text[:length]) == digest:
            text = text[length:]
    return host.strip_intermediate_text(text)


def _drop_user_findings(root: str, verdict: Verdict, writes: Iterable[Write]) -> Verdict:
    """The agent is never told to revert what a person may have done, or has allowed."""
    revertible = [finding for finding in verdict.stops if finding.rule.startswith(_RULES_FIXED_BY_REVERTING)]
    if not revertible:
        return verdict
    older_paths = {write.path for write in writes if not write.recent}
    allowed_text = _load_allowed_text(root)
    user_findings = [
        finding
        for finding in revertible
        if finding.path in older_paths or (finding.rule == "scope" and finding.path in allowed_text)
    ]
    return verdict._replace(findings=tuple(finding for finding in verdict.findings if finding not in user_findings))


def _load_allowed_text(root: str) -> str:
    """Return the commands and paths of the calls that a person allowed once, joined with spaces."""
    calls = (call for call in iter_records(root, CallRecord) if call.rule == ALLOWED_ONCE)
    return " ".join(call.command or " ".join(call.paths) for call in calls)


def _is_excused(host: Host, message: Message, verdict: Verdict) -> bool:
    if message.admits_failure or message.asks_user:
        return True
    return (message.admits_partial or host.is_waiting()) and all(finding.unproven for finding in verdict.stops)


def _create_stop_record(verdict: Verdict, agent_verdict: Verdict, *, is_message_read: bool) -> StopRecord:
    problem_ids = sorted({*_get_finding_ids(agent_verdict), *_get_claim_ids(verdict)})
    return StopRecord(
        outcome="red" if problem_ids or verdict.stops else "green",
        receipt=receipt.format_receipt(verdict, message_read=is_message_read),
        leaf=verdict.leaf,
        findings=verdict.stops[:MAX_FINDINGS_RECORDED],
        claims=verdict.claims,
        file_count=len(verdict.files),
        unchecked_count=len(verdict.unchecked),
        problem_ids=problem_ids,
    )


def _get_finding_ids(verdict: Verdict) -> list[str]:
    """Return ids that stay the same when lines move. A check has one id, whether it is missing, stale or failed."""
    names = (f"{'run' if item.unproven else item.rule} {item.path} {item.subject}" for item in verdict.stops)
    return [hash_text(name)[:8] for name in names]


def _get_claim_ids(verdict: Verdict) -> list[str]:
    return [hash_text(f"claim {claim.kind}")[:8] for claim in verdict.claims if not claim.ok]
