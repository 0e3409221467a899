"""The stop hook's messages: the reason for blocking the agent's stop, and the receipt for the user."""

from collections.abc import Sequence

from sayso.model.evidence import Claim
from sayso.model.verdict import Finding, Verdict
from sayso.reporters.escaping import format_single_line, sanitize_text
from sayso.reporters.packet import format_replay_packet
from sayso.reporters.summary import format_headline, format_location, format_run_result, format_status
from sayso.text import format_count

_NO_MESSAGE = "the host gave no closing message, so its claims are unchecked"
NO_CHANGE_RECEIPT = f"sayso: nothing changed; {_NO_MESSAGE}"
_MAX_FINDINGS = 5
_MAX_EXCERPT_LINES = 8
_MAX_CLAIMS = 5


def format_block_message(verdict: Verdict) -> str:
    stops = [
        stop._replace(excerpt="\n".join(stop.excerpt.splitlines()[-_MAX_EXCERPT_LINES:]))
        for stop in sorted(verdict.stops, key=lambda stop: stop.leaf, reverse=True)[:_MAX_FINDINGS]
    ]
    omitted_count = len(verdict.stops) - len(stops)
    lines = [
        "sayso: the record does not support stopping yet.",
        *(f"- {_format_claim(claim)}" for claim in _get_unbacked_claims(verdict)[:_MAX_CLAIMS]),
        format_replay_packet(verdict._replace(findings=tuple(stops))),
        f"`sayso check` lists {omitted_count} more." if omitted_count else "",
        "Fix this and finish again. If you cannot, say plainly what fails or was not run, or ask the person.",
    ]
    return sanitize_text("\n".join(filter(None, lines)))


def format_receipt(verdict: Verdict, *, message_read: bool = True) -> str:
    """Summarize `verdict` in at most ten lines. `message_read` is false if the host gave no final message."""
    unbacked = _get_unbacked_claims(verdict)
    state = "RED" if unbacked and verdict.ok else format_status(verdict)
    state += f", {format_count(len(unbacked), 'unbacked claim')}" if unbacked else ""
    backed = sum(claim.status == "backed" for claim in verdict.claims)
    notes = [finding for finding in verdict.findings if finding.rule == "contaminated"]
    runs = [f"ran `{format_single_line(run.command, 60)}`: {format_run_result(run)}" for run in reversed(verdict.runs)]
    totals = [
        f"{backed} of {format_count(len(verdict.claims), 'claim')} backed" if verdict.claims else "",
        "" if message_read else _NO_MESSAGE,
        f"{len(verdict.unchecked)} unchecked" if verdict.unchecked else "",
        "`sayso check` has the details",
    ]
    lines = [
        f"sayso: {state}; {format_headline(verdict)}",
        *_truncate_lines(3, [format_finding(finding) for finding in (*verdict.stops, *notes)]),
        *_truncate_lines(2, [_format_claim(claim) for claim in unbacked]),
        *_truncate_lines(3, runs),
        "; ".join(filter(None, totals)),
    ]
    return "\n  ".join(format_single_line(line) for line in lines)


def format_finding(finding: Finding) -> str:
    return finding.message if finding.path in ("", ".") else f"{format_location(finding)}: {finding.message}"


def _get_unbacked_claims(verdict: Verdict) -> list[Claim]:
    return [claim for claim in verdict.claims if not claim.ok]


def _format_claim(claim: Claim) -> str:
    citation = f" ({claim.record})" if claim.record and claim.record not in claim.reason else ""
    status = claim.status.replace("no-", "without ")
    return f'"{format_single_line(claim.text, 60)}" is {status}: {claim.reason}{citation}'


def _truncate_lines(limit: int, lines: Sequence[str]) -> list[str]:
    omitted_count = len(lines) - limit
    return [*lines] if omitted_count <= 0 else [f"(+{omitted_count} more) {lines[0]}", *lines[1:limit]]
