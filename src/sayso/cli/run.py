"""Run the pinned checks or one command, and record the evidence. No shell is involved.

A run passes with three greens: it parsed, the process exited as expected, and the world matches its fixture.
A known test command needs no fixture: some tests must pass and none fail.

examples:
  sayso run                                       every pinned check
  sayso run -- pytest -q tests/test_app.py
  sayso run --world world.json -- ./migrate.sh
  sayso run --request request.json --allow-file allow.txt --world world.json --verdict verdict.json
  sayso run --confine -- make test                read-only outside the write roots
"""

import argparse
import os
import sys
import time
from collections.abc import Iterator

from sayso.cli.inputs import add_run_arguments, get_working_directory, parse_argv, parse_timeout
from sayso.cli.output import print_json, should_use_colour
from sayso.cli.output_file import require_replaceable
from sayso.config.cached import load_cached_pin
from sayso.errors import SaysoError
from sayso.reporters.run_text import render
from sayso.runner.attempt import Attempt, write_verdict
from sayso.runner.preflight import format_preflight_notes
from sayso.runner.verdict import RunVerdict, create_unfinished_verdict
from sayso.services import run as runner
from sayso.services.project_checks import get_checks
from sayso.services.run import RunOptions, RunSpec
from sayso.tree.views import WorkTree

_EXIT_STATUS = {"refused": 2, "crashed": 2, "asked": 3}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("argv", nargs=argparse.REMAINDER, metavar="-- ARGV", help="one command and its arguments")
    parser.add_argument("--request", metavar="FILE", help='a JSON request, {"argv": [...]}, or - for standard input')
    parser.add_argument("--world", metavar="FILE", help="a fixture: what must be true afterwards")
    parser.add_argument("--allow-file", metavar="FILE", help="the programs that may run, one a line")
    # The file is reset during parsing, so that even a usage error leaves no earlier pass in it.
    parser.add_argument("--verdict", metavar="FILE", type=_reset_verdict_file, help="also write the verdict here")
    add_run_arguments(parser, runner.DEFAULT_TIMEOUT_SECONDS)


def run(args: argparse.Namespace) -> int:
    verdicts: list[RunVerdict] = []
    try:
        for attempt in _execute_runs(args):
            verdicts.append(attempt.verdict)
            if attempt.verdict["interrupted"]:
                break
    except SaysoError as error:
        verdicts.append(runner.record_refusal(args.root, error).verdict)
    deciding_verdict = next((verdict for verdict in verdicts if not verdict["pass"]), verdicts[-1])
    summary = deciding_verdict | {"runs": verdicts} if len(verdicts) > 1 else deciding_verdict
    if args.verdict:
        write_verdict(args.verdict, summary)
    if args.json:
        print_json(summary)
    else:
        notes = format_preflight_notes(verdicts[0]["preflight"]) if verdicts[0]["preflight"] else []
        print(render(verdicts, notes, colour=should_use_colour()))
    return 0 if deciding_verdict["pass"] else _EXIT_STATUS.get(deciding_verdict["state"], 1)


def _execute_runs(args: argparse.Namespace) -> Iterator[Attempt]:
    root, argv = args.root, parse_argv(args.argv)
    echo = runner.get_terminal_streams() if args.json else (sys.stdout, sys.stderr)
    options = RunOptions(parse_timeout(args.timeout), args.confine, echo, args.world, args.allow_file, args.verdict)
    pin = load_cached_pin(root)
    if argv and args.request:
        raise SaysoError("give either --request or a command after `--`, not both")
    if argv or args.request:
        spec = RunSpec(request=args.request, argv=argv, directory=os.path.relpath(get_working_directory(root), root))
        yield runner.execute_run(root, pin, spec, options)
        return
    checks, _ = get_checks(pin, WorkTree(root))
    if not checks:
        raise SaysoError("there is no check to run; give one to `sayso pin --check`, or a command after `--`")
    yield from (attempt for _, attempt in runner.run_checks(root, pin, checks, options))


def _reset_verdict_file(name: str) -> str:
    """Replace the file `name` with a failing verdict. It is unlinked first, which also works on a full disk."""
    path = os.path.realpath(name)
    if os.path.exists(path) and not os.path.isfile(path):
        raise SaysoError(f"--verdict {name} is not a regular file; name another")
    require_replaceable(path, "--verdict", "verdict")
    if os.path.exists(path):
        os.unlink(path)
    os.makedirs(os.path.dirname(path), exist_ok=True)
    write_verdict(path, create_unfinished_verdict(time.time()))
    return path
