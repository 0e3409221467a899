"""Answer one hook call from an agent host: its payload on standard input, the reply on standard output.

The host and the event are detected from the payload. `sayso init` installs `sayso-hook`, which is this, but faster.

examples:
  sayso hook < payload.json
  sayso hook claude before < payload.json
"""

import argparse
import sys

from sayso.hooks.dispatch import handle_payload
from sayso.hosts import HOST_NAMES
from sayso.hosts.base import TIMEOUT_SECONDS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("host", nargs="?", choices=HOST_NAMES, help="whose settings file runs this hook")
    parser.add_argument("event", nargs="?", choices=[*TIMEOUT_SECONDS], help="for a payload that cannot be read")


def run(args: argparse.Namespace) -> int:
    root = args.root if args.root_given else ""
    status, stdout, stderr = handle_payload(sys.stdin.buffer.read(), args.host or "", args.event or "", root)
    sys.stdout.write(stdout)
    sys.stderr.write(stderr)
    return status
