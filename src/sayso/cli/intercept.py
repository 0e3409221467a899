"""Judge one shell command against the pin, as the before-tool hook would. Nothing is run or recorded.

Exit status: 0 allow, 2 deny, 3 ask.

examples:
  sayso intercept 'cd ui && npm install'
  sayso intercept --json 'go test ./... | tail'
  sayso intercept - < script.sh
"""

import argparse
import sys

from sayso.cli.inputs import get_working_directory
from sayso.cli.output import print_result
from sayso.config.cached import load_cached_pin
from sayso.model.action import ALLOW, EXIT_STATUS, Action
from sayso.redact import redact
from sayso.services.intercept import evaluate_action
from sayso.shell.syntax import MAX_LENGTH
from sayso.text import decode


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("command", metavar="COMMAND", help="one shell string, or - for standard input")


def run(args: argparse.Namespace) -> int:
    command = decode(sys.stdin.buffer.read(4 * MAX_LENGTH + 4)) if args.command == "-" else args.command
    decision = evaluate_action(args.root, load_cached_pin(args.root), Action(get_working_directory(args.root), command))
    reason = redact(decision.reason) or ("It is inside the pin." if decision.mutates else "It only reads.")
    fields = {
        "ok": decision.decision == ALLOW,
        "decision": decision.decision,
        "rule": decision.rule,
        "reason": reason,
        "command": redact(command),
        "mutates": decision.mutates,
        "understood": decision.understood,
        "writes": [redact(path) for path in decision.writes],
    }
    rule = f" [{decision.rule}]" if decision.rule else ""
    return print_result(args, fields, f"{decision.decision}{rule}: {reason}", EXIT_STATUS[decision.decision])
