"""Classify a patch before it is applied. Nothing is written or run.

Leaves A and B exit 0, D (fabricated) exits 1, and C (env-bound) exits 3.

examples:
  sayso gate change.patch
  git diff main feature | sayso gate -
  sayso gate --staged
"""

import argparse

from sayso.cli.inputs import read_patch
from sayso.cli.verdicts import add_format_arguments, print_verdict
from sayso.errors import SaysoError
from sayso.model.pin import Pin
from sayso.state import is_opted_in
from sayso.tree.views import WorkTree
lazy from sayso.config.cached import load_cached_pin
lazy from sayso.services.check import load_work
lazy from sayso.services.gate import check_change
lazy from sayso.services.staged import check_staged
lazy from sayso.tree.patch import parse_patch


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("patch", nargs="?", metavar="PATCH", help="a patch file, or - for standard input")
    parser.add_argument("--staged", action="store_true", help="judge what is staged for the next commit")
    parser.add_argument("--base", metavar="REF", help="judge the work since HEAD left REF, by REF's policy")
    add_format_arguments(parser)


def run(args: argparse.Namespace) -> int:
    if sum(map(bool, (args.patch, args.staged, args.base))) > 1:
        raise SaysoError("give only one of a patch, --staged and --base")
    if args.staged:
        return print_verdict(check_staged(args.root, _load_pin(args.root)), args)
    if args.base:
        return print_verdict(check_change(*load_work(args.root, args.base)), args)
    tree = WorkTree(args.root)
    tree.prefetch()  # git lists the files while the rules are imported.
    return print_verdict(check_change(parse_patch(args.root, read_patch(args.patch), tree), _load_pin(args.root)), args)


def _load_pin(root: str) -> Pin:
    """Avoid importing the configuration package in a repository that has no policy."""
    return load_cached_pin(root) if is_opted_in(root) else Pin()
