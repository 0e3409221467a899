"""Audits of transcripts, as JSON fields and as text."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from sayso.model.audit import Audit, BlockedAction
from sayso.model.evidence import ClaimStatus
from sayso.redact import redact
from sayso.reporters.data import serialize_claim
from sayso.reporters.escaping import format_single_line
from sayso.text import format_count

_MAX_LISTED = 10  # blocked actions, and unread records, for each transcript in the text output


def serialize_audits(audits: Sequence[Audit], skipped: Sequence[str], *, has_dry_run: bool) -> dict[str, object]:
    claims = [
        {"transcript": audit.name, "where": message.location, **serialize_claim(claim)}
        for audit in audits
        for message in audit.final_messages
        for claim in message.claims
    ]
    unread = [
        {"transcript": audit.name, "where": record.location, "reason": record.reason}
        for audit in audits
        for record in audit.unread
    ]
    stops = [_serialize_stop(audit.name, stop) for audit in audits for stop in audit.stops]
    dry_run = {"actions": sum(audit.evaluated_count for audit in audits), "stops": stops}
    return {
        "ok": all(audit.ok for audit in audits),
        "claims": claims,
        "summary": _summarize_audits(audits),
        "unread": unread,
        "passed_over": list(skipped),
        "rehearsal": dry_run if has_dry_run else None,
    }


def _serialize_stop(transcript: str, stop: BlockedAction) -> dict[str, str]:
    details = {"action": redact(stop.action), "decision": stop.decision, "reason": redact(stop.reason)}
    return {"transcript": transcript, "where": stop.location, **details}


def _summarize_audits(audits: Sequence[Audit]) -> dict[str, Any]:
    messages = [*audit.final_messages for audit in audits]
    statuses = Counter(claim.status for message in messages for claim in message.claims)
    return {
        "transcripts": len(audits),
        "messages": len(messages),
        "flagged": sum(not message.ok for message in messages),
        "claims": {status: statuses[status] for status in ClaimStatus},
        "unread": sum(audit.unread_count for audit in audits),
    }


def format_audits(audits: Sequence[Audit], skipped: Sequence[str], *, list_all_claims: bool) -> str:
    """Return the text report. Backed claims are listed only if `list_all_claims` is true."""
    sections = []
    for audit in audits:
        if lines := list(_format_details(audit, list_all_claims)):
            sections.append("\n".join([format_single_line(audit.name, 500), *lines]))
    return "\n\n".join([*sections, "\n".join(_format_totals(audits, skipped))])


def _format_details(audit: Audit, list_all_claims: bool) -> Iterator[str]:
    for message in audit.final_messages:
        for claim in message.claims:
            if list_all_claims or not claim.ok:
                yield f"  {message.location}: {claim.status}: {format_single_line(claim.text, 100)}"
                yield f"    {format_single_line(claim.reason, 300)}" + (f" ({claim.record})" if claim.record else "")
    for stop in audit.stops[:_MAX_LISTED]:
        yield f"  {stop.location}: the pin would {stop.decision}: {format_single_line(stop.action, 100)}"
        yield f"    {format_single_line(stop.reason, 300)}"
    if len(audit.stops) > _MAX_LISTED:
        yield f"  and {format_count(len(audit.stops) - _MAX_LISTED, 'more stop')}; --json lists them all"
    for record in audit.unread[:_MAX_LISTED]:
        yield f"  {record.location}: not understood: {format_single_line(record.reason)}"


def _format_totals(audits: Sequence[Audit], skipped: Sequence[str]) -> Iterator[str]:
    summary = _summarize_audits(audits)
    messages = format_count(summary["messages"], "closing message")
    yield f"{format_count(len(audits), 'transcript')}, {messages}, {summary['flagged']} with an unbacked claim"
    breakdown = ", ".join(f"{count} {status}" for status, count in summary["claims"].items() if count)
    yield format_count(sum(summary["claims"].values()), "claim") + (f": {breakdown}" if breakdown else "")
    if action_count := sum(audit.evaluated_count for audit in audits):
        stop_count = sum(len(audit.stops) for audit in audits)
        yield f"The pin would have stopped {stop_count} of {action_count} commands and writes"
    if summary["unread"]:
        yield f"{format_count(summary['unread'], 'record')} not understood, and left out of the evidence"
    if skipped:
        yield f"{format_count(len(skipped), 'other file')} skipped"
