"""Run an agent with the task on standard input, check its work with --run, and feed each rejection back.

It ends on green, on a question for a person, at the cap, or when the same findings come back on the same tree.
Your files are never reset. The task is --task, else the pinned one, else standard input.

examples:
  sayso replay -- claude -p --permission-mode acceptEdits
  sayso replay --task "add a health endpoint" --attempts 5 -- codex exec -
"""

import argparse
import sys

from sayso.cli.inputs import get_working_directory, parse_argv, parse_timeout
from sayso.cli.verdicts import add_format_arguments, print_verdict
from sayso.config.cached import load_cached_pin
from sayso.config.document import MAX_DOCUMENT_BYTES
from sayso.errors import SaysoError
from sayso.services.replay import DEFAULT_ATTEMPTS, DEFAULT_TIMEOUT_SECONDS, Agent, replay_task
from sayso.text import decode


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("agent", nargs=argparse.REMAINDER, metavar="-- AGENT", help="the agent's command line")
    add("--task", help="what the agent is to do")
    add("--attempts", type=int, metavar="N", default=DEFAULT_ATTEMPTS, help="default: %(default)s")
    add("--timeout", metavar="S", default=DEFAULT_TIMEOUT_SECONDS, help="per attempt (default: %(default)g)")
    add_format_arguments(parser)


def run(args: argparse.Namespace) -> int:
    argv = parse_argv(args.agent)
    if not argv:
        raise SaysoError("name the agent after `--`, as in `sayso replay -- claude -p`")
    if args.attempts < 1:
        raise SaysoError("--attempts must be 1 or more")
    agent = Agent(argv, get_working_directory(args.root), parse_timeout(args.timeout), sys.stderr)
    pinned_task = load_cached_pin(args.root).task  # An invalid pin is reported before the agent runs.
    task = args.task or pinned_task or _read_piped_task()
    return print_verdict(replay_task(args.root, task, agent, args.attempts, _print_progress), args)


def _read_piped_task() -> str:
    data = b"" if sys.stdin.isatty() else sys.stdin.buffer.read(MAX_DOCUMENT_BYTES + 1)
    if len(data) > MAX_DOCUMENT_BYTES:
        raise SaysoError(f"the task is over the limit of {MAX_DOCUMENT_BYTES} bytes")
    if not data.strip():
        raise SaysoError("there is no task; give --task, pipe one in, or pin one with `sayso pin --task`")
    return decode(data).strip()


def _print_progress(progress: str) -> None:
    print(f"sayso replay: {progress}", file=sys.stderr, flush=True)
