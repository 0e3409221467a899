"""Sentences that several formats share."""

from sayso.model.evidence import Run, TestCounts
from sayso.model.verdict import LEAF_NAMES, Finding, Unchecked, Verdict
from sayso.text import format_count


def format_status(verdict: Verdict) -> str:
    return {0: "GREEN", 1: "RED", 3: "NEEDS A PERSON"}[verdict.exit_status]


def format_headline(verdict: Verdict) -> str:
    """Return a summary such as `leaf D, Fabricated: 2 findings in 3 files against HEAD`."""
    baseline = f" against {verdict.baseline}" if verdict.baseline else ""
    if not verdict.files and verdict.ok:
        return f"nothing changed{baseline}"
    findings = format_count(len(verdict.stops), "finding") if verdict.stops else "no findings"
    files = format_count(len(verdict.files), "file")
    return f"leaf {verdict.leaf}, {LEAF_NAMES[verdict.leaf]}: {findings} in {files}{baseline}"


def format_location(item: Finding | Unchecked) -> str:
    return f"{item.path}:{item.line}" if item.line else item.path


def format_resolution(finding: Finding) -> str:
    """Return the reason for which `finding` was accepted or, if it blocks, the next move."""
    if finding.accepted:
        return f"Accepted: {finding.accepted}"
    return finding.next_move if finding.stops else ""


def format_advice(finding: Finding) -> str:
    """Return the message of `finding`, the similar names that exist, and its resolution."""
    suggestions = f"These exist: {', '.join(finding.near)}." if finding.near else ""
    return "\n".join(filter(None, (finding.message, suggestions, format_resolution(finding))))


def format_run_result(run: Run) -> str:
    """Return a summary such as `pass, 12 passed, stale (reported by the host, trace #4)`."""
    parts = [run.outcome, *format_test_counts(run.counts)]
    parts += [label for label, applies in (("a subset", not run.whole), ("stale", not run.fresh)) if applies]
    source = [format_measurer(run.measured_by), run.record]
    return f"{', '.join(parts)} ({', '.join(filter(None, source))})"


def format_test_counts(counts: TestCounts | None) -> list[str]:
    labelled = {"passed": counts.passed, "failed": counts.failed, "skipped": counts.skipped} if counts else {}
    return [f"{count} {label}" for label, count in labelled.items() if count]


def format_measurer(measured_by: str) -> str:
    return "run by sayso" if measured_by == "sayso" else "reported by the host"
