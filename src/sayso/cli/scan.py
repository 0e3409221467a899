"""List the repo's manifests and lockfiles, what role each has and why, and the projects that are live.

Several stacks are a conflict until `sayso init` or `sayso pin` settles it. The exit status is 0 either way.

examples:
  sayso scan
  sayso scan --json > assumption_ledger.json    then set "status" and "stack" by hand
"""

import argparse
import os

from sayso.cli.output import print_result
from sayso.config.load import build_pin
from sayso.config.sources import read_sources
from sayso.inventory.describe import format_inventory
from sayso.inventory.scan import scan_tree, serialize_inventory
from sayso.model.pin import Pin
from sayso.state import SHARED_LEDGER_FILE
from sayso.tree.views import WorkTree


def run(args: argparse.Namespace) -> int:
    pin = _load_pin(args.root)
    inventory = scan_tree(WorkTree(args.root), pin)
    if pin.pinned:
        state = f"Pinned by {' and '.join(pin.sources)}: {', '.join(pin.stacks) or 'no stack'}."
    elif inventory.conflict:
        stacks = ", ".join(inventory.candidate_stacks)
        state = f"Conflict: {stacks}. Settle it with `sayso init` or `sayso pin --stack`."
    else:
        state = "Not pinned. `sayso init` pins it."
    return print_result(args, serialize_inventory(inventory), f"{format_inventory(inventory)}\n\n{state}")


def _load_pin(root: str) -> Pin:
    sources = read_sources(root)
    if sources.get(SHARED_LEDGER_FILE) == b"":
        del sources[SHARED_LEDGER_FILE]  # The shell truncated it to redirect this output there.
    return build_pin(sources, os.listdir(root))
