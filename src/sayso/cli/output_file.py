"""Protection against overwriting a file that is not an earlier output of sayso."""

import os
import re

from sayso.errors import SaysoError
from sayso.text import decode

_STATUS = "(GREEN|AMBER|RED|NEEDS A PERSON)"
# How each format starts. Add a pattern when a format changes, because files from earlier releases must still match.
_SIGNATURES = {
    "report": (
        r"<!doctype html>\s*<html.{0,1000}<title>sayso: ",
        rf"{_STATUS}  \S",
        r'\{\s*"schema": ?\d+,.{0,200}"ok": ?(true|false)',
        r"(STOP|REJECT) Leaf [A-Z] ",
        rf"## sayso: {_STATUS}",
        r'\{.{0,300}"driver": ?\{\s*"name": ?"sayso"',
        rf"::\w+ [^\n]*title=sayso |sayso: {_STATUS}, ",
        r'<\?xml .{0,200}<testsuite name="sayso"',
    ),
    "attestation": (r'\{.*"payloadType": ?"application/vnd\.in-toto\+json"', r'\{\s*"signatures":.*"_type": ?"link"'),
    "verdict": (r'\{.{0,200}"pass": ?(true|false)', r'\{.*"greens":'),
}
_MAX_READ_BYTES = 64 * 2**20  # An attestation has its payload type after the payload.


def require_replaceable(path: str, option: str, output_kind: str = "report") -> None:
    """Raise SaysoError if writing to `path` would destroy anything but an earlier output of `output_kind`."""
    if os.path.isdir(path):
        raise SaysoError(f"{option} {path} is a directory; name a file")
    # Streams and devices are appended to, never replaced.
    if not os.path.isfile(path) or os.path.abspath(path).startswith(("/dev/std", "/dev/fd/")):
        return
    with open(path, "rb") as file:
        content = decode(file.read(_MAX_READ_BYTES)).lstrip()
    if content and not any(re.match(signature, content, re.DOTALL) for signature in _SIGNATURES[output_kind]):
        raise SaysoError(
            f"{option} {path} exists and is not a sayso {output_kind}, so it was not overwritten; "
            "name another file, or delete this one first"
        )
