"""Split a unified diff into files and hunks, trusting the lines themselves over the counts in hunk headers.

Diff libraries, and git itself, drop the lines that a hunk header undercounts. A dropped line would never be checked.
"""

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from sayso.errors import SaysoError

_HUNK = re.compile(rb"@@ -(\d{1,9})(?:,(\d{1,9}))? \+(\d{1,9})(?:,(\d{1,9}))? @@")
_FIELD = re.compile(
    rb"(old mode|new mode|deleted file mode|new file mode|rename from|rename to|copy from|copy to|index"
    rb"|(?:dis)?similarity index) (.*)"
)
_BINARY_LINE = rb"(?:literal|delta) \d+|[A-Za-z][!-~]{5,}|"


class Hunk(NamedTuple):
    start: int | None  # None when the header gives no line
    lines: list[bytes]


class Section:
    """The part of a diff that is about one file. Names are as written, prefix and all."""

    def __init__(self) -> None:
        self.git_header = b""
        self.fields: dict[str, str] = {}
        self.old = self.new = ""  # from the `---` and `+++` lines
        self.creates = self.deletes = False
        self.hunks: list[Hunk] = []
        self.binary: list[bytes] = []
        self.opaque = False


def unquote(name: bytes) -> str:
    if name.startswith(b'"') and name.endswith(b'"'):
        try:
            name = name[1:-1].decode("unicode_escape").encode("latin-1")
        except UnicodeError:
            raise SaysoError(f"the patch has a badly quoted name: {os.fsdecode(name)}") from None
    return os.fsdecode(name)


def parse_sections(lines: list[bytes]) -> Iterator[Section]:
    index = 0
    while index < len(lines):
        if lines[index].startswith((b"diff --cc ", b"diff --combined ")):
            raise SaysoError("the patch is the combined diff of a merge; diff against one parent instead")
        if lines[index].startswith(b"diff --git ") or _is_file_header(lines, index):
            section, index = _read_section(lines, index)
            yield section
        elif _HUNK.match(lines[index]):
            raise SaysoError(f"line {index + 1} of the patch starts a hunk, but no `---` and `+++` lines name its file")
        elif re.match(rb"Only in \S+: \S+$", lines[index]):
            raise SaysoError(f"line {index + 1} of the patch names a file but leaves out its content; use `diff -ruN`")
        else:
            index += 1


def _is_file_header(lines: list[bytes], index: int) -> bool:
    if index + 2 >= len(lines):
        return False
    return lines[index][:4] == b"--- " and lines[index + 1][:4] == b"+++ " and lines[index + 2][:2] == b"@@"


def _read_section(lines: list[bytes], index: int) -> tuple[Section, int]:
    section, first = Section(), index
    if lines[index].startswith(b"diff --git "):
        section.git_header = lines[index].removeprefix(b"diff --git ").rstrip()
        index += 1
        while index < len(lines) and (field := _FIELD.fullmatch(lines[index])):
            section.fields[field[1].decode()] = unquote(field[2])
            index += 1
    next_line = lines[index] if index < len(lines) else b""
    if next_line == b"GIT binary patch":
        index += 1
        while index < len(lines) and re.fullmatch(_BINARY_LINE, lines[index]):
            section.binary.append(lines[index])
            index += 1
    elif next_line.startswith(b"Binary files "):
        section.opaque = True
    elif _is_file_header(lines, index):
        section.old, section.creates = _parse_file_header(lines[index])
        section.new, section.deletes = _parse_file_header(lines[index + 1])
        index += 2
        while index < len(lines) and lines[index].startswith(b"@@"):
            hunk, index = _read_hunk(lines, index)
            section.hunks.append(hunk)
    elif next_line.startswith(b"--- ") or not section.fields.keys() - {"index"}:
        raise SaysoError(f"the diff that starts on line {first + 1} of the patch has no hunks; is it cut short?")
    return section, index


def _parse_file_header(line: bytes) -> tuple[str, bool]:
    """Return the name on a `---` or `+++` line, and whether the file is absent on that side."""
    name, _, timestamp = line[4:].partition(b"\t")
    if not timestamp and (match := re.search(rb" +(\d{4}-\d\d-\d\d \d\d:.*)", name)):
        name, timestamp = name[: match.start()], match[1]
    # `diff -N` dates a missing file at the epoch.
    return unquote(name.rstrip()), name.rstrip() == b"/dev/null" or timestamp.startswith((b"1970-01-01", b"1969-12-31"))


def _read_hunk(lines: list[bytes], index: int) -> tuple[Hunk, int]:
    header = _HUNK.match(lines[index])
    old_remaining, new_remaining = (int(header[2] or 1), int(header[4] or 1)) if header else (0, 0)
    body: list[bytes] = []
    body_length = 0
    index += 1
    while index < len(lines) and not _ends_hunk(lines, index, old_remaining, new_remaining):
        is_counted = old_remaining > 0 and new_remaining > 0
        if not lines[index] and header and old_remaining == new_remaining == 0 and _is_list_item_next(lines, index):
            break
        line = lines[index] or b" "  # Editors strip the space from an empty context line.
        old_remaining -= line[:1] in b" -"
        new_remaining -= line[:1] in b" +"
        body.append(line)
        if lines[index] or is_counted:
            body_length = len(body)
        index += 1
    _reject_stray_changes(lines, index, includes_removals=(old_remaining, new_remaining) != (0, 0))
    return Hunk(int(header[1]) if header else None, body[:body_length]), index


def _ends_hunk(lines: list[bytes], index: int, old_remaining: int, new_remaining: int) -> bool:
    if lines[index][:1] not in b" +-\\":
        return True
    if _is_file_header(lines, index):
        return (old_remaining, new_remaining) != (1, 1)
    # The signature under a mailed patch, which git's version follows.
    is_version_next = index + 1 < len(lines) and lines[index + 1][:1].isdigit()
    return lines[index] in (b"-- ", b"--") and (old_remaining <= 0 or is_version_next)


def _is_list_item_next(lines: list[bytes], index: int) -> bool:
    """After a complete hunk and a blank line, `- item` is a list, not a removal."""
    return index + 1 < len(lines) and lines[index + 1].startswith(b"- ") and lines[index + 1][2:3] != b" "


def _reject_stray_changes(lines: list[bytes], start: int, *, includes_removals: bool) -> None:
    for index in range(start, len(lines)):
        line = lines[index]
        is_boundary = line.startswith((b"@@", b"diff ", b"```", b"~~~", b"From ")) or line in (b"-- ", b"--")
        if is_boundary or _is_file_header(lines, index):
            return
        if line.startswith(b"+") or (includes_removals and line.startswith(b"-")):
            raise SaysoError(
                f"line {start + 1} of the patch interrupts a hunk that goes on at line {index + 1}; "
                "every line of a hunk must start with a space, `+` or `-`"
            )
