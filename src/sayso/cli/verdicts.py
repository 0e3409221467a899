"""The options and output that every verb with a verdict shares."""

import argparse
import os
import sys
from importlib import import_module

from sayso.cli.output import format_json, get_unfiltered, should_use_colour
from sayso.cli.output_file import require_replaceable
from sayso.model.verdict import Verdict
from sayso.reporters.escaping import escape_ci_commands
from sayso.state import write_atomically
lazy from sayso.reporters.data import serialize_verdict
lazy from sayso.reporters.packet import format_replay_packet
lazy from sayso.reporters.text import render

FORMATS = ("text", "json", "packet", "markdown", "sarif", "github", "junit")


def add_format_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--format", choices=FORMATS, default="text", help="the exit status is the same in each")
    save_help = "also write that format to a file; repeats"
    parser.add_argument("--save", action="append", type=_parse_save_option, metavar="FORMAT=FILE", help=save_help)
    parser.add_argument("--all", action="store_true", help="list every note and unchecked item")


def print_verdict(verdict: Verdict, args: argparse.Namespace) -> int:
    """Print and save `verdict` in the formats that `args` selects, and return its exit status."""
    for name, path in args.save or ():
        require_replaceable(path, "--save")  # A check or the patch may have created it since it was parsed.
        write_atomically(path, f"{_render_verdict(verdict, name, colour=False, show_all=True)}\n".encode())
    output_format = "json" if args.json else args.format
    stream = get_unfiltered(sys.stdout) if output_format == "github" else sys.stdout
    print(_render_verdict(verdict, output_format, colour=should_use_colour(), show_all=args.all), file=stream)
    return verdict.exit_status


def _parse_save_option(text: str) -> tuple[str, str]:
    name, _, path = text.partition("=")
    if name not in FORMATS or not path:
        raise argparse.ArgumentTypeError(f"give FORMAT=FILE, with a format from {', '.join(FORMATS)}")
    if not os.path.isdir(os.path.dirname(os.path.abspath(path))):
        raise argparse.ArgumentTypeError(f"the directory of {path} does not exist")
    require_replaceable(path, "--save")
    return name, os.path.abspath(path)


def _render_verdict(verdict: Verdict, name: str, *, colour: bool, show_all: bool) -> str:
    if name == "json":
        return format_json(serialize_verdict(verdict))
    if name == "text":
        return escape_ci_commands(render(verdict, colour=colour, show_all=show_all))
    if name == "packet":
        return format_replay_packet(verdict)
    return str(import_module(f"sayso.reporters.{name}").render(verdict))
