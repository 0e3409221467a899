"""The verdict as terminal text."""

from collections.abc import Iterator

from sayso.model.verdict import Finding, Unchecked, Verdict
from sayso.reporters.escaping import format_single_line, sanitize_text
from sayso.reporters.summary import format_headline, format_location, format_run_result, format_status

_MAX_ROWS = 8
_SGR_CODES = {"red": "1;31", "yellow": "1;33", "green": "1;32", "bold": "1", "dim": "2"}


class Styler:
    def __init__(self, colour: bool) -> None:
        self._colour = colour

    def __call__(self, text: str, style: str = "") -> str:
        """Sanitize `text`, escape its newlines and, if colour is enabled, apply `style`."""
        safe = sanitize_text(text).replace("\n", "\\n")
        return f"\x1b[{_SGR_CODES[style]}m{safe}\x1b[0m" if self._colour and style else safe


def render(verdict: Verdict, *, colour: bool = False, show_all: bool = False) -> str:
    stylize = Styler(colour)
    style = {0: "green", 1: "red", 3: "yellow"}[verdict.exit_status]
    blocks = [[f"{stylize(format_status(verdict), style)}  {stylize(format_headline(verdict))}"]]
    blocks += [list(_format_finding(finding, stylize)) for finding in verdict.stops]
    for title, rows in _build_sections(verdict).items():
        if len(rows) > _MAX_ROWS and not show_all:
            rows = [*rows[:_MAX_ROWS], f"and {len(rows) - _MAX_ROWS} more; --all lists them"]
        if rows:
            blocks.append([stylize(title, "bold"), *(f"  {stylize(row)}" for row in rows)])
    return "\n\n".join("\n".join(block) for block in blocks)


def _build_sections(verdict: Verdict) -> dict[str, list[str]]:
    is_confirmed = any(run.fresh and run.outcome == "pass" for run in verdict.runs)
    return {
        "Notes": [_format_note(finding) for finding in verdict.findings if not finding.stops],
        "Runs": [f"{run.command}: {format_run_result(run)}" for run in verdict.runs],
        "Not checked": [_format_unchecked(item) for item in verdict.unchecked],
        "Confirm with": list(verdict.confirm) if verdict.ok and verdict.files and not is_confirmed else [],
    }


def _format_finding(finding: Finding, stylize: Styler) -> Iterator[str]:
    label = stylize(f"{finding.leaf} {finding.rule}", "yellow" if finding.leaf == "C" else "red")
    yield label if finding.path == "." else f"{stylize(format_location(finding), 'bold')}  {label}"
    if finding.source:
        yield f"  {stylize('|', 'dim')} {format_single_line(finding.source, 160)}"
    yield f"  {stylize(finding.message)}"
    if finding.unproven:
        yield from (f"  {stylize(f'| {line}', 'dim')}" for line in finding.excerpt.splitlines()[-12:])
    details = {
        "searched": ", ".join(finding.searched) if finding.rule != "scope" else "",
        "exists": ", ".join(finding.near),
        "ask" if finding.leaf == "C" else "next": finding.next_move,
    }
    yield from format_details(details, stylize)


def format_details(details: dict[str, str], stylize: Styler) -> Iterator[str]:
    """Yield an indented `label: text` line for each item of `details` that has a text."""
    return (f"  {stylize(f'{label}:', 'dim')} {stylize(text)}" for label, text in details.items() if text)


def _format_note(finding: Finding) -> str:
    acceptance = f" Accepted: {finding.accepted}" if finding.accepted else ""
    return f"{format_location(finding)}: {finding.message}{acceptance}"


def _format_unchecked(item: Unchecked) -> str:
    location = "" if item.path in (".", "") else format_location(item)
    subject = "" if item.subject == item.path else item.subject
    return ": ".join(filter(None, (location, subject, item.reason)))
