"""The change, file by file, with each finding under its line."""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from string.templatelib import Template

from sayso.model.verdict import FileChange, Finding
from sayso.redact import MASK, redact_prefix
from sayso.reporters.page.markup import render_badge, render_prose
from sayso.reporters.timeline import Tone
from sayso.tree.base import Tree, get_basename
from sayso.tree.change import Change
from sayso.tree.dotenv import is_real_env
from sayso.tree.secrets import CREDENTIAL_FILES

_MAX_FILES = 300
_MAX_FILE_LINES = 10_000
_MAX_ROWS = 2_000
_MAX_LINE_LENGTH = 500
_CONTEXT_LINES = 3
type Row = tuple[str, int | None, int | None, str]  # sign, old line, new line, text


def get_finding_id(findings: Sequence[Finding], finding: Finding) -> str:
    return f"finding-{findings.index(finding)}"


def render_finding_badge(finding: Finding) -> Template:
    tone = Tone.WARNING if finding.leaf == "C" else Tone.BAD
    return render_badge(f"{finding.leaf} {finding.rule}", tone if finding.stops else "")


def render_diff(change: Change, findings: Sequence[Finding]) -> Iterator[Template]:
    """Yield one element for each changed file. Files with blocking findings come first and are expanded."""
    flagged = {finding.path for finding in findings if finding.stops}
    files = sorted(change.files, key=lambda file: file.path not in flagged)
    for file in files[:_MAX_FILES]:
        title = f"{file.before} → {file.after}" if file.status == "renamed" else file.path
        summary = t"<summary><code>{title}</code> {render_badge(file.status, '')}</summary>"
        open_attribute = t' open=""' if file.path in flagged or len(files) <= 5 else ""
        yield t'<details class="file"{open_attribute}>{summary}{_render_file(change, file, findings)}</details>'
    if len(files) > _MAX_FILES:
        yield t"<p>And {len(files) - _MAX_FILES} more files.</p>"


def _render_file(change: Change, file: FileChange, findings: Sequence[Finding]) -> Iterator[Template]:
    rows = _compare_file(change, file)
    if isinstance(rows, str):
        yield t"<p>{rows}</p>"
        rows = []
    file_findings = [finding for finding in findings if finding.path == file.path]
    visible_lines = {new_number for _, _, new_number, _ in rows[:_MAX_ROWS] if new_number}
    yield from (_render_note(findings, finding) for finding in file_findings if finding.line not in visible_lines)
    for row in rows[:_MAX_ROWS]:
        line_findings = [finding for finding in file_findings if finding.line and finding.line == row[2]]
        yield _render_row(row, is_secret=any(finding.rule == "credential" for finding in line_findings))
        yield from (_render_note(findings, finding) for finding in line_findings)
    if len(rows) > _MAX_ROWS:
        yield t"<p>And {len(rows) - _MAX_ROWS} more lines.</p>"


def _compare_file(change: Change, file: FileChange) -> list[Row] | str:
    """Return the rows of the diff of `file`, or the reason why it is not shown."""
    if any(is_real_env(path) for path in file if path):
        return "A real env file's values are never shown."
    if any(get_basename(path) in CREDENTIAL_FILES for path in file if path):
        return "A credential file's contents are never shown."
    old, new = _read_lines(change.before, file.before), _read_lines(change.after, file.after)
    return "Binary, or too large to show." if old is None or new is None else list(_compute_rows(old, new))


def _render_row(row: Row, *, is_secret: bool) -> Template:
    sign, old_number, new_number, text = row
    text = MASK if is_secret else redact_prefix(text, _MAX_LINE_LENGTH)
    numbers = t"<span>{old_number or ''}</span><span>{new_number or ''}</span>"
    kind = {"+": "added", "-": "removed", "@": "gap"}.get(sign, "kept")
    return t'<div class="line {kind}">{numbers}<code>{sign.replace("@", "") + text}</code></div>'


def _read_lines(tree: Tree, path: str | None) -> list[str] | None:
    text = tree.read_text(path) if path else ""
    if text is None or text.count("\n") > _MAX_FILE_LINES:
        return None
    lines = text.removesuffix("\n").split("\n") if text else []
    # A private key spans lines, which are redacted one at a time.
    inside_key = False
    for index, line in enumerate(lines if "PRIVATE KEY" in text else ()):
        inside_key = (inside_key or ("-----BEGIN" in line and "PRIVATE KEY" in line)) and "-----END" not in line
        lines[index] = MASK if inside_key else line
    return lines


def _compute_rows(old: list[str], new: list[str]) -> Iterator[Row]:
    for index, group in enumerate(SequenceMatcher(None, old, new).get_grouped_opcodes(_CONTEXT_LINES)):
        if index:
            yield "@", None, None, "…"
        for operation, old_start, old_end, new_start, new_end in group:
            if operation == "equal":
                yield from ((" ", n + 1, n - old_start + new_start + 1, old[n]) for n in range(old_start, old_end))
            else:
                yield from (("-", n + 1, None, old[n]) for n in range(old_start, old_end))
                yield from (("+", None, n + 1, new[n]) for n in range(new_start, new_end))


def _render_note(findings: Sequence[Finding], finding: Finding) -> Template:
    content = t"{render_finding_badge(finding)} {render_prose(finding.message)}"
    return t'<div class="note" id="{get_finding_id(findings, finding)}" tabindex="-1">{content}</div>'
