"""The verdict as GitHub Actions annotations."""

from sayso.model.verdict import Finding, Verdict
from sayso.reporters.escaping import escape_ci_commands, sanitize_text
from sayso.reporters.summary import format_advice, format_headline, format_status
from sayso.text import format_count


def render(verdict: Verdict) -> str:
    lines = [_format_annotation(finding) for finding in verdict.findings]
    if verdict.unchecked:
        details = "\n".join(f"{item.path}: {item.subject}: {item.reason}" for item in verdict.unchecked[:20])
        title = f"sayso left {format_count(len(verdict.unchecked), 'item')} unchecked"
        lines.append(f"::notice title={title}::{_escape_data(details)}")
    return "\n".join([*lines, f"sayso: {format_status(verdict)}, {_escape_data(format_headline(verdict))}"])


def _format_annotation(finding: Finding) -> str:
    properties = {"file": finding.path, "line": finding.line, "title": f"sayso {finding.rule} (leaf {finding.leaf})"}
    details = ",".join(f"{name}={_escape_property(str(value))}" for name, value in properties.items() if value)
    return f"::{'error' if finding.stops else 'notice'} {details}::{_escape_data(format_advice(finding))}"


def _escape_data(text: str) -> str:
    return escape_ci_commands(sanitize_text(text).replace("%", "%25").replace("\n", "%0A"))


def _escape_property(text: str) -> str:
    return _escape_data(text).replace(":", "%3A").replace(",", "%2C")
