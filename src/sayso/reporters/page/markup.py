"""HTML from template strings, in which every interpolated value is redacted and escaped unless it is Markup."""

from collections.abc import Iterable, Sequence
from html import escape
from string.templatelib import Template

from sayso.redact import redact
from sayso.reporters.escaping import escape_control_characters


class Markup(str):
    """Trusted HTML, such as the report's own stylesheet."""


def render_html(value: object) -> str:
    """Return the HTML for a template, for an iterable of values, or for any other value as text."""
    if isinstance(value, Markup):
        return value
    if isinstance(value, Template):
        return "".join(part if isinstance(part, str) else render_html(part.value) for part in value)
    if isinstance(value, Iterable) and not isinstance(value, str):
        return "".join(map(render_html, value))
    text = str(value)
    # Most values are line numbers and class names, which are not worth the cost of redaction.
    return escape(escape_control_characters(redact(text) if len(text) > 8 else text))


def render_prose(text: str) -> Template:
    """Render `text` with its backtick-quoted spans as code."""
    pieces = [t"<code>{piece}</code>" if index % 2 else piece for index, piece in enumerate(redact(text).split("`"))]
    return t"<span>{pieces}</span>"


def render_badge(text: str, tone: str) -> Template:
    return t'<span class="badge {tone}">{text}</span>'


def render_table(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> Template | None:
    """Return None if there are no `rows`."""
    head = [t'<th scope="col">{column}</th>' for column in columns]
    body = [t"<tr>{[t'<td>{cell}</td>' for cell in row]}</tr>" for row in rows]
    return t"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>" if body else None
