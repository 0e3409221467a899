"""Gate a patch, run its checks on a scratch copy, ask, and then apply all of it or none.

The index and uncommitted work are left as they are. Without --yes or a terminal to ask on, it stops with status 3.

examples:
  sayso apply change.patch
  agent --print-diff | sayso apply --yes -
"""

import argparse
import sys

from sayso.cli.inputs import add_run_arguments, parse_timeout, read_patch
from sayso.cli.verdicts import add_format_arguments, print_verdict
from sayso.config.cached import load_cached_pin
from sayso.model.verdict import Verdict
from sayso.reporters.escaping import escape_control_characters
from sayso.reporters.text import render
from sayso.services.apply import apply_patch
from sayso.services.run import DEFAULT_TIMEOUT_SECONDS, RunOptions, get_terminal_streams
from sayso.text import format_count


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("patch", nargs="?", metavar="PATCH", help="a patch file, or - for standard input")
    parser.add_argument("--yes", action="store_true", help="apply a patch that passes, without asking")
    add_run_arguments(parser, DEFAULT_TIMEOUT_SECONDS)
    add_format_arguments(parser)


def run(args: argparse.Namespace) -> int:
    def confirm(verdict: Verdict) -> bool:
        return bool(args.yes) or (not args.json and sys.stderr.isatty() and _confirm_on_terminal(verdict))

    options = RunOptions(parse_timeout(args.timeout), args.confine, get_terminal_streams())
    verdict = apply_patch(args.root, load_cached_pin(args.root), read_patch(args.patch), confirm, options)
    status = print_verdict(verdict, args)
    if not args.json:
        sys.stdout.flush()
        outcome = f"Applied to {format_count(len(verdict.files), 'file')}." if verdict.ok else "Not applied."
        print(outcome, file=sys.stderr)
    return status


def _confirm_on_terminal(verdict: Verdict) -> bool:
    """Ask for confirmation on /dev/tty, because standard input may have supplied the patch."""
    files = "".join(f"  {file.status} {escape_control_characters(file.path)}\n" for file in verdict.files)
    print(f"{render(verdict)}\n\n{files}Apply it? [y/N] ", end="", file=sys.stderr, flush=True)
    try:
        with open("/dev/tty", errors="replace") as terminal:
            return terminal.readline().strip().lower() in ("y", "yes")
    except OSError:
        return False
