"""See what the gate would have stopped in past commits, before you turn it on.

Nothing is checked out or run. The exit status is 0 whatever it finds.

examples:
  sayso history
  sayso history --commits 200 origin/main
"""

import argparse

from sayso.cli.output import print_json, should_use_colour, show_progress
from sayso.errors import SaysoError
from sayso.redact import redact
from sayso.reporters.data import serialize_verdict
from sayso.reporters.summary import format_location
from sayso.reporters.text import Styler
from sayso.services.history import list_past_commits, replay_commits
from sayso.text import format_count

_MAX_FINDINGS = 5


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("revision", nargs="?", default="HEAD", metavar="REF", help="the newest commit (default: HEAD)")
    parser.add_argument("--commits", type=int, default=50, metavar="N", help="how many to replay (default: 50)")


def run(args: argparse.Namespace) -> int:
    if args.commits < 1:
        raise SaysoError("--commits must be at least 1")
    commits = list_past_commits(args.root, args.revision, args.commits)
    stopped = []
    with show_progress("Replaying", len(commits)) as set_progress:
        for count, (commit, verdict) in enumerate(replay_commits(args.root, commits), 1):
            set_progress(count)
            if not verdict.ok:
                stopped.append((commit, verdict))
    if args.json:
        rows = [
            {"commit": commit.id, "subject": redact(commit.subject), **serialize_verdict(verdict)}
            for commit, verdict in stopped
        ]
        print_json({"commits": len(commits), "stopped": rows})
        return 0
    stylize = Styler(should_use_colour())
    print(stylize(f"The gate would have stopped {len(stopped)} of {format_count(len(commits), 'commit')}.", "bold"))
    for commit, verdict in stopped:
        print(f"\n{stylize(commit.id[:10], 'yellow')} {stylize(commit.subject)}")
        for finding in verdict.stops[:_MAX_FINDINGS]:
            print(stylize(f"  {finding.leaf} {finding.rule}  {format_location(finding)}: {finding.message}"))
        if len(verdict.stops) > _MAX_FINDINGS:
            print(f"  and {len(verdict.stops) - _MAX_FINDINGS} more")
    return 0
