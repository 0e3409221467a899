"""Codex's `*** Begin Patch` format, which locates its changes by content and has no line numbers."""

import os
from collections.abc import Callable

from sayso.errors import SaysoError
from sayso.tree.patch.draft import Draft, build_apply_error
from sayso.tree.views import Blob

_FILE_HEADERS = (b"*** Add File: ", b"*** Delete File: ", b"*** Update File: ")
# Codex tries these increasingly lenient comparisons in order.
_NORMALISERS: tuple[Callable[[bytes], bytes], ...] = (bytes, bytes.rstrip, bytes.strip)


def apply_envelopes(lines: list[bytes], draft: Draft) -> list[bytes]:
    """Apply every envelope, and return the lines outside them."""
    other_lines: list[bytes] = []
    parts: list[list[bytes]] | None = None
    for line in lines:
        if parts is None:
            if line.startswith(b"*** Begin Patch"):
                parts = []
            else:
                other_lines.append(line)
        elif line.startswith(b"*** End Patch"):
            for part in parts:
                _apply_part(part[0], part[1:], draft)
            parts = None
        elif line.startswith(_FILE_HEADERS):
            parts.append([line])
        elif parts:
            parts[-1].append(line)
        elif line.strip():
            raise SaysoError(f"the patch has `{os.fsdecode(line[:60])}` where `*** Update File:` or the like belongs")
    if parts is not None:
        raise SaysoError("the patch has no `*** End Patch` line; is it cut short?")
    return other_lines


def _apply_part(header: bytes, body: list[bytes], draft: Draft) -> None:
    path = _parse_header_path(header, draft)
    while body and not body[-1]:
        body = body[:-1]
    if header.startswith(b"*** Add"):
        if any(line and not line.startswith(b"+") for line in body):
            raise SaysoError(f"every line that the patch adds to {path} must start with `+`")
        draft.blobs[path] = Blob(b"".join(line[1:] + b"\n" for line in body))
        return
    mode = draft.get_blob(path).mode
    if header.startswith(b"*** Delete"):
        draft.blobs[path] = None
        return
    target = path
    if body and body[0].startswith(b"*** Move to: "):
        target, body = _parse_header_path(body[0], draft), body[1:]
        draft.renamed[target] = path
    updated = _apply_chunks(draft.get_content(path), body, path)
    draft.blobs[path] = None
    draft.blobs[target] = Blob(updated, mode)


def _parse_header_path(header: bytes, draft: Draft) -> str:
    return draft.require_path(os.fsdecode(header.partition(b": ")[2].strip()))


def _apply_chunks(original: bytes, body: list[bytes], path: str) -> bytes:
    line_ending = b"\r\n" if b"\r\n" in original else b"\n"
    lines, cursor = original.splitlines(), 0
    for anchor, chunk, is_at_end in _parse_chunks(body, path):
        if anchor:
            cursor = _find_lines(lines, [anchor], cursor, path)
        old = [line[1:] for line in chunk if line[:1] != b"+"]
        if not chunk:
            continue
        start = max(len(lines) - len(old), 0) if is_at_end else cursor
        cursor = _find_lines(lines, old, start, path) if old else len(lines)
        for line in chunk:
            if line.startswith(b"-"):
                del lines[cursor]
                continue
            if line.startswith(b"+"):
                lines.insert(cursor, line[1:])
            cursor += 1
    return b"".join(line + line_ending for line in lines)


def _parse_chunks(body: list[bytes], path: str) -> list[tuple[bytes, list[bytes], bool]]:
    """Each chunk's anchor line, its lines, and whether it is tied to the end of the file."""
    chunks: list[tuple[bytes, list[bytes], bool]] = [(b"", [], False)]
    for line in body:
        if line.startswith(b"@@"):
            chunks.append((line[2:].strip(), [], False))
        elif line.startswith(b"*** End of File"):
            chunks[-1] = (*chunks[-1][:2], True)
        elif line[:1] in b" +-":
            chunks[-1][1].append(line)
        else:
            raise SaysoError(f"a line of the patch to {path} starts with none of a space, `+` and `-`")
    return chunks


def _find_lines(lines: list[bytes], expected: list[bytes], start: int, path: str) -> int:
    for normalise in _NORMALISERS:
        normalised = [normalise(line) for line in expected]
        for index in range(start, len(lines) - len(normalised) + 1):
            if all(normalise(lines[index + offset]) == line for offset, line in enumerate(normalised)):
                return index
    raise build_apply_error(f"{path} has no lines like those that start `{os.fsdecode(expected[0].strip()[:60])}`")
