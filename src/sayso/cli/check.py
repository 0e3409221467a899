"""One verdict on the work so far: scope, premises, tests and evidence.

It needs no set-up, and runs project code only with --run.

examples:
  sayso check                              the work since the baseline, or since HEAD
  sayso check --run                        also run the checks that have no fresh pass
  sayso check --format packet              the rejection, ready to paste to an agent
  sayso check --base origin/main --run     in CI, under the base branch's policy
"""

import argparse

from sayso.cli.verdicts import add_format_arguments, print_verdict
from sayso.services.check import check_repository


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--base", metavar="REF", help="judge the work since HEAD left REF, by REF's policy")
    parser.add_argument("--run", action="store_true", help="run the checks that have no fresh pass")
    add_format_arguments(parser)


def run(args: argparse.Namespace) -> int:
    return print_verdict(check_repository(args.root, base=args.base, run=args.run), args)
