"""The verdict as a receipt for a pull request."""

import re
from collections.abc import Iterator, Sequence

from sayso.model.verdict import Verdict
from sayso.reporters.escaping import format_single_line
from sayso.reporters.summary import format_headline, format_location, format_run_result, format_status

_MAX_ROWS = 40  # GitHub refuses a comment over 65,536 characters.
_MAX_CELL_LENGTH = 300


def render(verdict: Verdict) -> str:
    dependencies = [finding for finding in verdict.findings if finding.rule == "new-dependency"]
    notes = [finding for finding in verdict.findings if not finding.stops and finding not in dependencies]
    dependency_rows = [(finding.subject, format_location(finding)) for finding in dependencies]
    note_rows = [(format_location(finding), finding.message, finding.accepted) for finding in notes]
    stop_rows = [(stop.leaf, stop.rule, format_location(stop), stop.message, stop.next_move) for stop in verdict.stops]
    run_rows = [(run.command, run.directory, format_run_result(run)) for run in verdict.runs]
    claim_rows = [(claim.text, claim.status, f"{claim.reason} {claim.record}") for claim in verdict.claims]
    blocks = [
        f"## sayso: {format_status(verdict)}",
        _format_literal(format_headline(verdict)),
        f"**Task:** {_format_literal(verdict.task)}" if verdict.task else "",
        _format_section("Findings", ("Leaf", "Rule", "Where", "What", "Next"), stop_rows),
        _format_section("Commands run", ("Command", "Directory", "Result"), run_rows),
        _format_section("Claims", ("Claim", "Status", "Evidence"), claim_rows),
        _format_section("New dependencies, not verified", ("Name", "Where"), dependency_rows),
        _format_section("Notes", ("Where", "Note", "Accepted because"), note_rows),
        *_format_appendices(verdict),
    ]
    return "\n\n".join(filter(None, blocks))


def _format_appendices(verdict: Verdict) -> Iterator[str]:
    """Yield the sections that are collapsed by default."""
    assumption_rows = [(item.kind, item.subject, item.path, item.evidence) for item in verdict.grounded]
    unchecked_rows = [(item.path, item.subject, item.reason) for item in verdict.unchecked]
    for title, columns, rows in (
        ("Paths touched", ("Path", "Change"), [(file.path, file.status) for file in verdict.files]),
        ("Assumptions and their evidence", ("Kind", "Subject", "Used in", "Evidence"), assumption_rows),
        ("Tests touched", ("Test",), [(name,) for name in verdict.tests_touched]),
        ("Not checked", ("Path", "Subject", "Why"), unchecked_rows),
    ):
        if rows:
            yield f"<details><summary>{title} ({len(rows)})</summary>\n\n{_format_table(columns, rows)}\n\n</details>"


def _format_literal(text: str) -> str:
    """Escape `text` so that it renders no markup, HTML, link, mention or issue reference, except code spans."""
    pieces = re.split(r"`([^`]+)`", format_single_line(text, _MAX_CELL_LENGTH))
    # Inside a table, a code span cannot hold a pipe or end in a backslash safely.
    return "".join(
        f"`{piece}`" if index % 2 and not re.search(r"[|\\<]", piece) else _escape_markdown(piece)
        for index, piece in enumerate(pieces)
    )


def _escape_markdown(text: str) -> str:
    # GitHub links mentions, references and addresses after decoding entities; a word joiner breaks them up.
    text = re.sub(r"(@|#(?=\d)|:(?=//)|\bwww(?=\.))", "\\1\u2060", text)
    return re.sub(r"[\\`*_\[\]<>&|~$!#\u2060]|^[-+=]", lambda match: f"&#{ord(match[0])};", text)


def _format_table(columns: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    lines = [" | ".join(columns), " | ".join("---" for _ in columns)]
    lines += [" | ".join(map(_format_literal, row)) for row in rows[:_MAX_ROWS]]
    more = f"\n\nAnd {len(rows) - _MAX_ROWS} more." if len(rows) > _MAX_ROWS else ""
    return "\n".join(f"| {line} |" for line in lines) + more


def _format_section(title: str, columns: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    return f"### {title}\n\n{_format_table(columns, rows)}" if rows else ""
