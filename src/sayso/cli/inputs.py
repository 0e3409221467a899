"""Reading a verb's input: shared options, the working directory, patches and confirmations."""

import argparse
import os
import sys
from contextlib import suppress

from sayso.errors import SaysoError
lazy from sayso.tree.patch import MAX_PATCH_BYTES


def add_run_arguments(parser: argparse.ArgumentParser, timeout: float) -> None:
    parser.add_argument("--timeout", metavar="S", default=timeout, help="seconds for each run (default: %(default)g)")
    parser.add_argument("--confine", action="store_true", help="run under bubblewrap, limited to the pin (Linux)")


def parse_timeout(value: str | float) -> float:
    with suppress(ValueError):
        if float(value) > 0:
            return float(value)
    raise SaysoError(f"--timeout must be a number of seconds above 0, not `{value}`")


def parse_argv(arguments: list[str]) -> tuple[str, ...]:
    """Return the command in `arguments`, without the leading `--`."""
    return tuple(arguments[1:] if arguments[:1] == ["--"] else arguments)


def get_working_directory(root: str) -> str:
    """Return the working directory if it is inside `root`, and otherwise `root`."""
    return os.getcwd() if os.path.commonpath([root, os.getcwd()]) == root else root


def confirm(question: str, flag: str) -> bool:
    """Return whether the user answers yes to `question`. Without a terminal, suggest `flag` and return False."""
    if not sys.stdin.isatty():
        print(f"{question}\nsayso: there is no terminal to ask on; pass {flag} to agree.", file=sys.stderr)
        return False
    print(f"{question} [y/N] ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")


def read_patch(name: str | None) -> bytes:
    """Read the file `name`, or standard input for `-`, up to one byte over the limit so that parsing rejects it."""
    if name is None and sys.stdin.isatty():
        raise SaysoError("give a patch file, or pipe a patch in; `sayso check` judges edits that are already on disk")
    if name is None or name == "-":
        return sys.stdin.buffer.read(MAX_PATCH_BYTES + 1)
    with open(name, "rb") as file:
        return file.read(MAX_PATCH_BYTES + 1)
