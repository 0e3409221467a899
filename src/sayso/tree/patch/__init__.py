"""Apply a patch in any common format to an overlay of a tree. Nothing in the repo is written."""

import re

from sayso.errors import SaysoError
from sayso.text import detect_encoding
from sayso.tree.change import Change, pair_files
from sayso.tree.patch.draft import Draft
from sayso.tree.patch.git_apply import apply_sections
from sayso.tree.patch.unified import parse_sections
from sayso.tree.views import WorkTree
lazy from sayso.tree.patch.codex import apply_envelopes

MAX_PATCH_BYTES = 64 * 2**20


def parse_patch(root: str, data: bytes, tree: WorkTree | None = None) -> Change:
    """The work tree before and after the patch. `after` is an Overlay, whose `blobs` are the files to write."""
    if len(data) > MAX_PATCH_BYTES:
        raise SaysoError(f"the patch is over the limit of {MAX_PATCH_BYTES // 2**20} MiB; split it")
    draft = Draft(tree or WorkTree(root))
    lines = _normalise_lines(data)
    if any(line.startswith(b"*** Begin Patch") for line in lines):
        lines = apply_envelopes(lines, draft)
    apply_sections(parse_sections(lines), draft)
    if not draft.blobs:
        problem = "holds no diff" if data.strip() else "is empty"
        raise SaysoError(f"the input {problem}; give a unified diff, such as the output of `git diff`")
    files = pair_files(draft.base, draft, draft.blobs, draft.renamed)
    return Change(draft.base, draft, files, "the work tree", opaque=tuple(draft.opaque), excludes_user_edits=True)


def _normalise_lines(data: bytes) -> list[bytes]:
    """Split the patch into lines, without the encoding, colours, line endings or indent that saving it added."""
    encoding = detect_encoding(data)
    # A patch in a single-byte encoding stays as it is, since the files that it changes may have that encoding too.
    if encoding.startswith(("utf-8-sig", "utf-16", "utf-32")):
        text = data.decode(encoding, "surrogateescape" if encoding == "utf-8-sig" else "replace")
        data = text.encode(errors="surrogateescape")
    if b"\x1b[" in data and re.search(rb"(?m)^\x1b\[[\d;]*m(?:diff |--- |@@ )", data):
        data = re.sub(rb"\x1b\[[\d;]*[mK]", b"", data)
    if b"\n" not in data:
        data = data.replace(b"\r", b"\n")
    # A patch to a CRLF file has carriage returns only inside its hunks. On a header, they are the patch's own.
    if b"\r\n" in data and re.search(rb"(?m)^ *(?:diff --git |\+\+\+ |\*\*\* Begin Patch).*\r$", data):
        data = data.replace(b"\r\n", b"\n")
    return _dedent_lines(data.removesuffix(b"\n").split(b"\n"))


def _dedent_lines(lines: list[bytes]) -> list[bytes]:
    """A fenced block inside a list item is indented as a whole."""
    header_prefixes = (b"diff --git ", b"--- ", b"*** Begin Patch")
    first_header = next((line for line in lines if line.lstrip().startswith(header_prefixes)), b"")
    indent = first_header[: len(first_header) - len(first_header.lstrip())]
    if not indent or any(line.startswith((b"diff --git ", b"+++ ")) for line in lines):
        return lines
    return [line.removeprefix(indent) for line in lines]
