"""The replay packet: a rejection with its evidence, ready to paste to an agent."""

from sayso.model.verdict import LEAF_NAMES, Finding, Verdict
from sayso.reporters.escaping import escape_ci_commands, sanitize_text
from sayso.reporters.summary import format_location

MAX_FINDINGS = 20
_MAX_EXCERPT_LINES = 40


def format_replay_packet(verdict: Verdict) -> str:
    """Return the packet, or "" if `verdict` has no blocking finding."""
    stops = verdict.stops
    if not stops:
        return ""
    verb = "STOP" if verdict.leaf == "C" else "REJECT"
    lines = [f"{verb} Leaf {verdict.leaf} ({LEAF_NAMES[verdict.leaf]})"]
    seen_excerpts: set[str] = set()
    for finding in stops[:MAX_FINDINGS]:
        lines += _format_entry(finding, omit_excerpt=finding.excerpt in seen_excerpts)
        seen_excerpts.add(finding.excerpt)
    if len(stops) > MAX_FINDINGS:
        lines.append(f"- and {len(stops) - MAX_FINDINGS} more; `sayso check` lists them all")
    if any(finding.leaf == "C" for finding in stops):
        lines.append("Put these questions to a person. Do not invent keys, values or hosts.")
    return escape_ci_commands(sanitize_text("\n".join(lines)))


def _format_entry(finding: Finding, *, omit_excerpt: bool) -> list[str]:
    lines = [f"- {format_location(finding)} [{finding.rule}] {finding.message}"]
    if finding.searched and finding.rule != "scope":
        lines.append(f"  Searched: {', '.join(finding.searched)}")
    if finding.near:
        lines.append(f"  These exist: {', '.join(finding.near)}")
    if not omit_excerpt:
        lines += [f"  | {line}" for line in finding.excerpt.splitlines()[-_MAX_EXCERPT_LINES:]]
    if finding.next_move:
        lines.append(f"  {'Ask' if finding.leaf == 'C' else 'Allowed next move'}: {finding.next_move}")
    return lines
