"""Let one refused call through, once, within the hour. Only a person may do this.

With no COMMAND it is the call that was last refused, which may be an edit. The agent must try the same call again.

examples:
  sayso allow
  sayso allow 'npm install -g typescript'
"""

import argparse

from sayso.cli.output import print_result
from sayso.errors import SaysoError
from sayso.hooks.recording import MAX_COMMAND_CHARACTERS
from sayso.model.action import Action
from sayso.redact import redact_prefix
from sayso.state import is_opted_in
from sayso.trace.base_records import CallRecord
from sayso.trace.overrides import allow_once, get_fingerprint
from sayso.trace.records import AllowRecord
from sayso.trace.writer import append_record, iter_latest_records


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("command", nargs="?", metavar="COMMAND", help="the exact shell string, quoted as one argument")


def run(args: argparse.Namespace) -> int:
    if not is_opted_in(args.root):
        raise SaysoError("sayso does not guard this repo, so nothing is refused here; `sayso init` sets it up")
    call = _find_last_refused_call(args.root) if args.command is None else _create_call_record(args.root, args.command)
    append_record(args.root, call)
    allow_once(args.root, call.fingerprint)
    command, paths = call.command or None, list(call.paths)
    subject = command or f"an edit to {', '.join(paths)}"
    message = f"Allowed once, within the hour: {subject}\nTell the agent to try it again, unchanged."
    return print_result(args, {"ok": True, "command": command, "paths": paths}, message)


def _create_call_record(root: str, command: str) -> AllowRecord:
    if not command.strip():
        raise SaysoError("COMMAND is empty; leave it out to allow the call that was last refused")
    fingerprint = get_fingerprint(Action(root, command))
    return AllowRecord(command=redact_prefix(command, MAX_COMMAND_CHARACTERS), fingerprint=fingerprint)


def _find_last_refused_call(root: str) -> AllowRecord:
    for record in iter_latest_records(root):
        if isinstance(record, CallRecord) and record.state != "allowed" and record.fingerprint:
            return AllowRecord(command=record.command, paths=record.paths, fingerprint=record.fingerprint)
    raise SaysoError("no call has been refused here; to allow one ahead of time, run `sayso allow 'COMMAND'`")
