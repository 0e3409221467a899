"""Switch the hooks back on after `sayso pause`.

examples:
  sayso resume
"""

import argparse

from sayso.cli.output import print_result
from sayso.cli.pause import try_append_record
from sayso.trace import overrides
from sayso.trace.records import ResumeRecord


def run(args: argparse.Namespace) -> int:
    was_paused = overrides.resume_hooks(args.root)
    if was_paused:
        try_append_record(args.root, ResumeRecord())
    message = "The hooks are back on." if was_paused else "sayso was not paused."
    return print_result(args, {"ok": True, "was_paused": was_paused}, message)
