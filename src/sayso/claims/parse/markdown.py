"""Split a Markdown message into plain lines, each with the headings that apply to it."""

import re
from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from sayso.claims.parse.tokens import CROSS_MARKS, TICK_MARKS

_FENCE = re.compile(r"\s*(`{3,}|~{3,})[^`]*$")
_HEADING = re.compile(r"#{1,6}\s+(?P<title>.*)|\*\*(?P<bold>[^*]+)\*\*:?$")
_LIST_MARKER = re.compile(r"(?:[-*+•]|\d{1,3}[.)])\s+(?:\[(?P<checkbox>[ xX])\]\s*)?")
_LINK = re.compile(r"\[([^\[\]]{1,300})\]\([^()\s]{1,500}\)")
_BLANK_OR_RULE = re.compile(r"[\s|:-]*")
# Such a heading applies only to its list, and the paragraph after that summarizes the work.
_STEPS_HEADING = re.compile(r"(?i)\W*(?:how to|to \w+|usage|next steps?|what.s next|follow-ups?|remaining)\b")
_GENERIC_COLUMNS = ("after", "now", "count", "result", "value", "number")
_CHECK_COLUMNS = ("tests", "specs", "build", "lint", "types", "typecheck")
_VERDICT = re.compile(r"(?i)\W*(?:all )?(?:pass\w*|green|clean)\W*")


class Line(NamedTuple):
    text: str
    headings: tuple[str, ...] = ()  # outermost first: the section title, the line that introduces a list, parent items
    is_item: bool = False
    is_code_block: bool = False  # `text` is the content of a whole fenced block
    is_checked: bool = False  # it has a ticked checkbox


def split_lines(message: str) -> Iterator[Line]:
    """Yield the lines of `message`, except block quotes and unticked checkboxes, which assert nothing."""
    title = introduction = ""
    parent_items: list[tuple[int, str]] = []  # the indent and text of each
    columns: list[str] = []
    raw_lines = iter(message.splitlines())
    for raw_line in raw_lines:
        text = _LINK.sub(r"\1", raw_line.strip())
        if not text.startswith("|"):
            columns = []
        if text.startswith(">") or _BLANK_OR_RULE.fullmatch(text):
            continue
        if fence := _FENCE.match(raw_line):
            yield Line(_read_code_block(raw_lines, fence[1]), (title, introduction), is_code_block=True)
        elif text.startswith("|"):
            cells = list(map(str.strip, text.strip("|").split("|")))
            yield from (Line(row, (title, introduction), is_item=True) for row in _format_row(cells, columns))
            columns = columns or cells
        elif marker := _LIST_MARKER.match(text):
            yield from _parse_item(marker, raw_line, (title, introduction), parent_items)
        elif heading := _HEADING.match(text):
            # A bold line applies only to its list, and leaves the section title in effect.
            title, introduction, parent_items = heading["title"] or title, heading["bold"] or "", []
            yield Line(introduction or title)
        elif text[0] in TICK_MARKS:
            yield Line(text, (title, introduction), is_item=True)
        else:
            introduction = text if text.rstrip("* ").endswith(":") else ""
            if parent_items and not (introduction or raw_line[0].isspace()) and _STEPS_HEADING.match(title):
                title = ""
            parent_items = []
            yield Line(text, (title,))


def _parse_item(
    marker: re.Match[str], raw_line: str, headings: tuple[str, ...], parent_items: list[tuple[int, str]]
) -> list[Line]:
    """Return the list item that starts with `marker`, unless it is unticked, and add it to `parent_items`."""
    indent, text = len(raw_line) - len(raw_line.lstrip()), marker.string[marker.end() :]
    parent_items[:] = [item for item in parent_items if item[0] < indent][-4:]
    headings += tuple(parent for _, parent in parent_items)
    is_unticked = marker["checkbox"] == " "
    parent_items.append((indent, "todo" if is_unticked else text))  # the items under a plan are plans too
    return [] if is_unticked else [Line(text, headings, is_item=True, is_checked=bool(marker["checkbox"]))]


def _read_code_block(raw_lines: Iterator[str], fence: str) -> str:
    return "\n".join(takewhile(lambda line: not line.strip().startswith(fence), raw_lines))


def _format_row(cells: list[str], columns: list[str]) -> Iterator[str]:
    """Format a table row as "first cell: next cell". A bare number or mark takes its meaning from its column."""
    parts: list[str] = []
    for column, cell in zip(columns, cells, strict=False):
        column = column.strip("* ").lower()
        # A bare tick under "Tests" or "Types" may mean only that there are some.
        is_tick = len(cell) == 1 and cell in TICK_MARKS and not column.endswith("s")
        if column in ("before", "expected"):
            continue
        if cells[0][:1] in TICK_MARKS + CROSS_MARKS and len(cell) < 3:
            yield f"{column}: {cell}"
        elif cell.isdigit() and column not in _GENERIC_COLUMNS:
            parts.append(f"exit {cell}" if column.startswith("exit") else f"{cell} {column}")
        elif column in _CHECK_COLUMNS and parts and (is_tick or _VERDICT.fullmatch(cell)):
            yield f"{cells[0]}: {column} {cell}"
        else:
            parts.append(cell)
    if parts:
        yield ": ".join(filter(None, parts))
