"""Writing to stdout and stderr."""

import argparse
import json
import os
import re
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, TextIO

lazy from rich.console import Console
lazy from rich.progress import Progress

from sayso.reporters.escaping import JSON_ESCAPE, escape_ci_commands, escape_control_characters

SCHEMA_VERSION = 1
_COLOUR_SEQUENCE = re.compile(r"(\x1b\[(?:[012]|1;3[123])m)")
_CONTEXT_LENGTH = 16


class EscapingStream:
    """Filters a stream, so that no verb can print a CI command or a terminal control sequence."""

    def __init__(self, stream: TextIO) -> None:
        self.unfiltered = stream
        self._line_end = ""  # A command's prefix may be split between two writes.

    def write(self, text: str) -> int:
        pieces = _COLOUR_SEQUENCE.split(text) if "\x1b" in text and self.unfiltered.isatty() else [text]
        pieces[::2] = map(escape_control_characters, pieces[::2])  # The odd indexes hold the colour sequences.
        escaped = escape_ci_commands("".join(pieces), written=self._line_end)
        self._line_end = (self._line_end + escaped).rpartition("\n")[2][-_CONTEXT_LENGTH:]
        self.unfiltered.write(escaped)
        return len(text)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.unfiltered, name)


def get_unfiltered(stream: TextIO) -> TextIO:
    """Return the underlying stream, for sayso's own annotations, protocol messages and progress bars."""
    return stream.unfiltered if isinstance(stream, EscapingStream) else stream


def format_json(fields: Mapping[str, object]) -> str:
    return escape_ci_commands(json.dumps({"schema": SCHEMA_VERSION, **fields}, indent=2), JSON_ESCAPE)


def print_json(fields: Mapping[str, object]) -> None:
    print(format_json(fields))


def print_result(args: argparse.Namespace, fields: Mapping[str, object], text: str, exit_status: int = 0) -> int:
    """Print `fields` for --json, and otherwise `text` with its control characters escaped. Return `exit_status`."""
    print(format_json(fields) if args.json else escape_control_characters(text))
    return exit_status


@contextmanager
def show_progress(description: str, total: int) -> Iterator[Callable[[int], object]]:
    """Yield a function that sets the completed amount of a progress bar. The bar is shown only on a terminal."""
    if not sys.stderr.isatty():
        yield lambda _: None
        return
    with Progress(console=Console(file=get_unfiltered(sys.stderr)), transient=True) as progress:
        task = progress.add_task(description, total=total)
        yield lambda completed: progress.update(task, completed=completed)


def should_use_colour() -> bool:
    return sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
