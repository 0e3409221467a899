"""Let one finding through, with your reason. It stays in every report, marked as accepted.

RULE and SUBJECT are as `sayso check` prints them. The acceptance is local and lasts until the task ends. With --policy
it goes into sayso.toml, where reviewers see it and CI honours it once it is on the base branch.

examples:
  sayso accept import yaml --reason 'the base image provides it'
  sayso accept test-deleted test_legacy_login --path tests/test_auth.py --reason 'covered end to end' --policy
"""

import argparse

from sayso.cli.output import print_result
from sayso.config.document import KeyPath
from sayso.config.local_overrides import accept_in_policy, accept_locally
from sayso.config.validators import ACCEPTANCE
from sayso.errors import SaysoError
from sayso.reporters.catalogue import get_rule
from sayso.state import POLICY_FILE


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("rule", metavar="RULE", help="the finding's rule")
    parser.add_argument("subject", metavar="SUBJECT", nargs="?", help="what it is about (default: anything in --path)")
    parser.add_argument("--path", metavar="FILE", help="only in this file, from the repo's root")
    parser.add_argument("--reason", metavar="TEXT", required=True, help="why it is right")
    parser.add_argument("--policy", action="store_true", help=f"write it into {POLICY_FILE}")


def run(args: argparse.Namespace) -> int:
    get_rule(args.rule)
    if not args.subject and not args.path:
        raise SaysoError("name the finding's subject, or a file with --path; otherwise the whole rule would be off")
    fields = {"rule": args.rule, "subject": args.subject, "path": args.path, "reason": args.reason}
    acceptance = ACCEPTANCE({key: value for key, value in fields.items() if value is not None}, KeyPath(""))
    save_acceptance = accept_in_policy if args.policy else accept_locally
    save_acceptance(args.root, acceptance)
    scope = f"in {POLICY_FILE}; commit it" if args.policy else "on this machine, until the task ends"
    message = f"Accepted {args.rule} for {args.subject or args.path}, {scope}."
    return print_result(args, {"ok": True, **acceptance}, message)
