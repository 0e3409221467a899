"""Apply a diff's hunks with `git apply`, to numbered copies of their files in a scratch directory."""

import os
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from sayso.text import detect_encoding, is_utf8_text
from sayso.tree.base import EXECUTABLE, FILE, SUBMODULE, SYMLINK
from sayso.tree.git import GitError, run_git
from sayso.tree.patch.draft import Draft, build_apply_error
from sayso.tree.patch.names import resolve_section_paths
from sayso.tree.patch.unified import Hunk, Section
from sayso.tree.views import Blob

_BOM = b"\xef\xbb\xbf"
_EMPTY_BLOB = "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391"


class _FileEdit(NamedTuple):
    section: Section
    source: str | None
    target: str | None

    @property
    def path(self) -> str:
        return self.target or self.source or ""


def apply_sections(sections: Iterable[Section], draft: Draft) -> None:
    """Apply `sections` in batches of one git call each. A second edit of the same file starts a new batch."""
    batch: list[_FileEdit] = []
    written: set[str | None] = set()
    for section in sections:
        edit = _FileEdit(section, *resolve_section_paths(section, draft))
        is_copy = "copy from" in section.fields  # A copy reads its source as it was before this diff.
        if edit.path in written or (edit.source in written and not is_copy):
            _apply_batch(batch, draft)
            batch, written = [], set()
            edit = _FileEdit(section, *resolve_section_paths(section, draft))
        batch.append(edit)
        written.add(edit.path)
    _apply_batch(batch, draft)
    draft.validate_ancestors()


def _apply_batch(batch: list[_FileEdit], draft: Draft) -> None:
    """Read every source before writing any target, so that files can swap names."""
    blobs = _compute_blobs(batch, draft)
    for edit in batch:
        if edit.source and edit.source != edit.target and "copy from" not in edit.section.fields:
            draft.blobs[edit.source] = None
    for edit, blob in zip(batch, blobs, strict=True):
        if edit.target is None:
            continue
        if edit.target != edit.source and draft.get_mode(edit.target):
            raise build_apply_error(f"it creates {edit.target}, which already exists")
        draft.blobs[edit.target] = blob
        if edit.section.opaque:
            draft.opaque.append(edit.target)
        if edit.source and "rename from" in edit.section.fields:
            draft.renamed[edit.target] = draft.renamed.pop(edit.source, edit.source)


def _compute_blobs(batch: list[_FileEdit], draft: Draft) -> list[Blob]:
    modes = [_get_target_mode(edit, draft) for edit in batch]
    edits = {number: edit for number, edit in enumerate(batch) if modes[number] != SUBMODULE and _needs_git(edit)}
    results = _apply_in_scratch_directory(edits, draft) if edits else {}
    blobs = []
    for number, edit in enumerate(batch):
        data = results.get(number)
        if data is None:
            data = draft.get_blob(edit.source).data if edit.source else _join_added_lines(edit.section.hunks)
        elif edit.target is None and data:
            raise build_apply_error(f"it deletes {edit.source}, which has lines that the patch does not show")
        blobs.append(Blob(None if edit.section.opaque else data, modes[number]))
    return blobs


def _needs_git(edit: _FileEdit) -> bool:
    if edit.section.binary:
        return edit.target is not None
    if edit.source is None:
        return any(line[:1] in b" -" for hunk in edit.section.hunks for line in hunk.lines)
    return bool(edit.section.hunks)


def _join_added_lines(hunks: list[Hunk]) -> bytes:
    lines = [line for hunk in hunks for line in hunk.lines]
    text = b"".join(line[1:] + b"\n" for line in lines if line.startswith(b"+"))
    return text[:-1] if lines and lines[-1].startswith(b"\\") else text


def _get_target_mode(edit: _FileEdit, draft: Draft) -> str:
    fields = edit.section.fields
    declared_mode = fields.get("new mode") or fields.get("new file mode")
    if declared_mode:
        return declared_mode if declared_mode in (EXECUTABLE, SYMLINK, SUBMODULE) else FILE
    return draft.get_blob(edit.source).mode if edit.source else FILE


def _apply_in_scratch_directory(edits: dict[int, _FileEdit], draft: Draft) -> dict[int, bytes]:
    originals = {number: draft.get_content(edit.source) if edit.source else b"" for number, edit in edits.items()}
    lines = (*_format_section(number, edit, originals[number]) for number, edit in edits.items())
    patch = b"\n".join(lines) + b"\n"
    # Not `tempfile`, which is slow to import.
    temp = os.environ.get("TMPDIR", "")
    scratch_directory = os.path.join(temp if os.path.isdir(temp) else "/tmp", f"sayso-{os.urandom(8).hex()}")
    os.mkdir(scratch_directory, 0o700)
    try:
        for number, data in originals.items():
            with open(f"{scratch_directory}/{number}", "wb") as file:
                file.write(data)
        _run_git_apply(scratch_directory, patch, edits)
        return {number: _read_file(f"{scratch_directory}/{number}") for number in edits}
    finally:
        for name in os.listdir(scratch_directory):
            os.unlink(f"{scratch_directory}/{name}")
        os.rmdir(scratch_directory)


def _read_file(path: str) -> bytes:
    with open(path, "rb") as file:
        return file.read()


def _run_git_apply(scratch_directory: str, patch: bytes, edits: dict[int, _FileEdit]) -> None:
    outside_any_repo = {"GIT_DIR": os.devnull, "GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    stderr = ""
    # git ties a hunk that lacks context on one side to that end of the file; hand-written hunks often lack it.
    # One with no context at all, as from `diff -U0`, would then land at the end instead of at its line.
    hunks = (hunk for edit in edits.values() if edit.source for hunk in edit.section.hunks)
    lacks_context = any(hunk.start is not None and all(line[:1] != b" " for line in hunk.lines) for hunk in hunks)
    attempts = [["--unidiff-zero"]] if lacks_context else [[], ["--unidiff-zero"]]
    for flags in attempts:
        try:
            run_git(scratch_directory, "apply", "--whitespace=nowarn", *flags, stdin=patch, env=outside_any_repo)
            return
        except GitError as error:
            stderr = error.stderr
    if match := re.search(r"patch failed: (\d+):(\d+)", stderr):
        raise build_apply_error(f"the hunk at line {match[2]} of {edits[int(match[1])].path} does not match the file")
    if match := re.search(r"error: (\d+): ", stderr):
        raise build_apply_error(f"its change to {edits[int(match[1])].path} does not match the file")
    raise build_apply_error(stderr)


def _format_section(number: int, edit: _FileEdit, original: bytes) -> Iterator[bytes]:
    yield b"diff --git a/%d b/%d" % (number, number)
    if edit.section.binary:
        old, _, new = edit.section.fields.get("index", "").partition(" ")[0].partition("..")
        yield f"index {old if edit.source else _EMPTY_BLOB}..{new}".encode()
        yield from (b"GIT binary patch", *edit.section.binary, b"")
        return
    yield b"--- a/%d\n+++ b/%d" % (number, number)
    shift = previous_end = 0
    for hunk in edit.section.hunks:
        lines = _match_file_encoding(hunk.lines, original)
        old_count, new_count = (sum(line[:1] in side for line in lines) for side in (b" -", b" +"))
        if not any(line[:1] in b"+-" for line in lines):
            raise build_apply_error(f"a hunk for {edit.path} changes nothing; is it cut short?")
        start = _locate_hunk(lines, original, previous_end) if hunk.start is None else hunk.start
        yield b"@@ -%d,%d +%d,%d @@" % (start, old_count, max(start + shift + (not old_count), 0), new_count)
        yield from lines
        shift += new_count - old_count
        previous_end = start + old_count - 1


def _locate_hunk(lines: list[bytes], original: bytes, previous_end: int) -> int:
    """Return the first line after `previous_end` at which a hunk matches. One that only adds goes at the end."""
    old, rows = _get_old_lines(lines), original.removesuffix(b"\n").split(b"\n")
    if not old:
        return len(rows)
    for index in range(previous_end, len(rows)):
        if rows[index] == old[0] and rows[index : index + len(old)] == old:
            return index + 1
    return 2  # git searches from here; line 1 would anchor the hunk to the start of the file.


def _get_old_lines(lines: list[bytes]) -> list[bytes]:
    return [line[1:] for line in lines if line[:1] in b" -"]


def _match_line_endings(lines: list[bytes], original: bytes) -> list[bytes]:
    is_crlf_file = b"\r\n" in original and original.count(b"\r\n") == original.count(b"\n")
    if is_crlf_file and b"\r" not in b"".join(lines):
        # The line before `\ No newline at end of file` has no line ending.
        unterminated = {index - 1 for index, line in enumerate(lines) if line.startswith(b"\\")}
        return [line if index in unterminated else line + b"\r" for index, line in enumerate(lines)]
    old = _get_old_lines(lines)
    if b"\r" not in original and old and all(line.endswith(b"\r") for line in old):
        return [line.removesuffix(b"\r") for line in lines]
    return lines


def _match_file_encoding(lines: list[bytes], original: bytes) -> list[bytes]:
    """Restore the line endings, encoding and BOM of `original`, which saving or pasting a patch can change."""
    old = _get_old_lines(lines)
    lines = _match_line_endings(lines, original)
    if not is_utf8_text(b"\n".join(old)) and is_utf8_text(original):
        encoding = detect_encoding(b"\n".join(lines))
        lines = [line.decode(encoding, "replace").encode() for line in lines]
    if old and original.startswith(_BOM + old[0]) and old[0] and lines[0].startswith(b" "):
        lines = [b" " + _BOM + lines[0][1:], *lines[1:]]
    return lines
