"""Export a run that sayso waited for as a signed in-toto attestation. Needs `pip install 'sayso[attest]'`.

A failed run is attested as failed, and the exit status is then 1. An encrypted key's password is asked for, or
taken from SAYSO_KEY_PASSWORD.

examples:
  sayso attest --key ci.pem > tests.dsse.json               the latest run, as a test result in a DSSE envelope
  sayso attest --key ci.pem --type link --output test.dsse.json
  sayso attest --key ci.pem --type classic-link --name test --output links/       for in-toto-verify
"""

import argparse
import getpass
import json
import os
import re
import sys

from sayso.cli.output_file import require_replaceable
from sayso.errors import SaysoError
from sayso.reporters.escaping import JSON_ESCAPE, escape_ci_commands
from sayso.services.attest import CLASSIC_LINK, STATEMENT_BUILDERS, load_recorded_step, load_signer, sign_step
from sayso.state import write_atomically


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("id", nargs="?", metavar="RUN", help="a verdict's `id` (default: the latest run)")
    parser.add_argument("--key", required=True, metavar="PEM", help="your private key")
    types = (*STATEMENT_BUILDERS, CLASSIC_LINK)
    parser.add_argument("--type", choices=types, default="test-result", help="default: %(default)s")
    parser.add_argument("--name", default="test", help="the step's name in your layout (default: %(default)s)")
    parser.add_argument("--output", metavar="PATH", help="a file, or a directory (for in-toto's file name)")


def run(args: argparse.Namespace) -> int:
    if not re.fullmatch(r"\w[\w.-]*", args.name):
        raise SaysoError("--name may hold only letters, digits, `_`, `.` and `-`")
    step = load_recorded_step(args.root, args.id, args.name)
    document = sign_step(step, args.type, load_signer(args.key, _read_password))
    text = escape_ci_commands(json.dumps(document, indent=2), JSON_ESCAPE) + "\n"
    if args.output is None:
        sys.stdout.write(text)
    else:
        suffix = "link" if args.type == CLASSIC_LINK else "dsse.json"
        _write_attestation(args, f"{args.name}.{document['signatures'][0]['keyid'][:8]}.{suffix}", text)
    return 0 if step.verdict["pass"] else 1


def _write_attestation(args: argparse.Namespace, default_name: str, text: str) -> None:
    is_directory = args.output.endswith("/") or os.path.isdir(args.output)
    path = os.path.realpath(os.path.join(args.output, default_name) if is_directory else args.output)
    if os.path.exists(path) and (not os.path.isfile(path) or os.path.samefile(path, args.key)):
        raise SaysoError(f"--output {args.output} is the key, or is not a regular file; name another")
    require_replaceable(path, "--output", "attestation")
    os.makedirs(os.path.dirname(path), exist_ok=True)
    write_atomically(path, text.encode())


def _read_password() -> str:
    if password := os.environ.get("SAYSO_KEY_PASSWORD"):
        return password
    if not sys.stdin.isatty():
        raise SaysoError("the key is encrypted; put its password in SAYSO_KEY_PASSWORD")
    return getpass.getpass("Password for the key: ")
