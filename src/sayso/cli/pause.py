"""Switch the hooks off in this work tree for a while. Only a person may do this.

Nothing is refused or recorded meanwhile, but `sayso check` and the next stop still see every change.

examples:
  sayso pause
  sayso pause --minutes 5
"""

import argparse
import sys

from sayso.cli.output import print_result
from sayso.errors import SaysoError
from sayso.state import is_opted_in
from sayso.trace import overrides
from sayso.trace.base_records import Record
from sayso.trace.records import PauseRecord
from sayso.trace.writer import append_record

_MAX_MINUTES = 24 * 60


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--minutes", type=int, default=60, metavar="N", help="for how long (default: 60)")


def run(args: argparse.Namespace) -> int:
    if not is_opted_in(args.root):
        raise SaysoError("sayso does not guard this repo, so there is nothing to pause")
    if not 1 <= args.minutes <= _MAX_MINUTES:
        raise SaysoError(f"--minutes is from 1 to {_MAX_MINUTES}; `sayso init --remove` removes the hooks permanently")
    until = overrides.pause_hooks(args.root, args.minutes * 60)
    try_append_record(args.root, PauseRecord(end_time=until))
    message = f"Paused until {overrides.format_time(until)}. `sayso resume` ends it sooner."
    return print_result(args, {"ok": True, "paused_until": until}, message)


def try_append_record(root: str, record: Record) -> None:
    """Append a trace record, and only warn on failure: pausing is the workaround for an unwritable trace."""
    try:
        append_record(root, record)
    except (SaysoError, OSError) as error:
        print(f"sayso: this {record.kind} is not in the trace: {error}", file=sys.stderr)
