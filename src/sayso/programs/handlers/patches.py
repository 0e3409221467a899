"""The files that a patch would change."""

import os

from sayso.programs.records import EDIT, REMOVE
from sayso.shell import UNKNOWN
from sayso.shell.output import infer_input
lazy from sayso.programs.invocation import Invocation
lazy from sayso.programs.unwrap import Unwrapper

_ENVELOPE_HEADERS = ("*** Add File", "*** Update File", "*** Move to", "*** Delete File")


def handle_envelope(invocation: Invocation, unwrapper: Unwrapper) -> None:
    """Parse the `*** Begin Patch` format."""
    text = invocation.operands[0] if invocation.operands else infer_input(invocation.command, unwrapper.disk)
    for line in text.split("\n"):
        header, _, path = line.strip().partition(": ")
        if header in _ENVELOPE_HEADERS:
            invocation.add_write(path.strip(), REMOVE if header == "*** Delete File" else EDIT)
    if not invocation.writes:
        invocation.add_write(UNKNOWN)


def handle_patch(invocation: Invocation, unwrapper: Unwrapper) -> None:
    if invocation.operands:
        invocation.add_write(invocation.operands[0])
    else:
        _add_patched_paths(invocation, unwrapper, invocation.options.get_values("-i --input"), default_strip="")


def handle_git_apply(invocation: Invocation, unwrapper: Unwrapper) -> None:
    _add_patched_paths(invocation, unwrapper, invocation.operands, default_strip="1")


def _add_patched_paths(invocation: Invocation, unwrapper: Unwrapper, patches: list[str], default_strip: str) -> None:
    disk = unwrapper.disk
    strip = invocation.options.get_last_value("-p --strip") or default_strip
    strip_count = int(strip) if strip in tuple("0123456789") else -1  # -1 keeps only the base name
    prefixes = invocation.options.get_values("--directory") if invocation.canonical_argv[0] == "git" else []
    for patch in patches or ["-"]:
        if patch == "-":
            text = infer_input(invocation.command, disk)
        else:
            text = unwrapper.read_file(invocation, patch) or ""
        for path in _parse_paths(text, strip_count) or [UNKNOWN]:
            invocation.add_write(os.path.join(*prefixes, path))


def _parse_paths(patch_text: str, strip_count: int) -> list[str]:
    paths = []
    lines = patch_text.split("\n")
    for line, next_line in zip(lines, [*lines[1:], ""], strict=True):
        names = []
        if line.startswith(("rename from ", "rename to ", "copy to ")):
            paths.append(line.split(" ", 2)[2])
        elif line.startswith("diff --git ") and len(line.split()) == 4:
            names = line.split()[2:]
        elif line.startswith("--- ") and next_line.startswith("+++ "):
            names = [header[4:].partition("\t")[0].strip() for header in (line, next_line)]
        paths += ["/".join(name.strip('"').split("/")[strip_count:]) for name in names if name != "/dev/null"]
    return list(dict.fromkeys(paths))
