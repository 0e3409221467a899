"""Read the end of a file that a host is still writing: its transcript, or a background command's output."""

import os
from collections.abc import Iterator
from typing import Any

from sayso import quickjson

_MAX_TAIL_BYTES = 4 * 1024 * 1024


def read_tail(path: str) -> str:
    """Return the end of the file at `path`, or "" if it is not a readable regular file."""
    try:
        if not os.path.isfile(path):
            return ""
        with open(path, "rb") as file:
            file.seek(max(0, os.fstat(file.fileno()).st_size - _MAX_TAIL_BYTES))
            return file.read(_MAX_TAIL_BYTES).decode(errors="replace")
    except OSError:
        return ""


def iter_last_records(path: str, *substrings: str) -> Iterator[dict[str, Any]]:
    """Yield the JSON lines at the end of `path` that contain any of `substrings`, newest first."""
    for line in reversed(read_tail(path).split("\n")):
        if any(substring in line for substring in substrings):
            try:
                record = quickjson.loads(line)
            except ValueError:
                continue
            if isinstance(record, dict):
                yield record
