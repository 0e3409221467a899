"""Select the verb, import only its module, and convert every failure to a message and an exit status.

A verb's module has a docstring, which is its help and ends with examples, `run(args) -> int` and, if it takes any
arguments, `add_arguments(parser)`. `args.root` is the absolute path of the repository's root.
"""

import argparse
import gc
import io
import os
import sys
from collections.abc import Callable
from contextlib import redirect_stderr, redirect_stdout
from importlib import import_module
from typing import Any, NoReturn
lazy from difflib import get_close_matches

from sayso import __version__
from sayso.cli.output import EscapingStream, print_json
from sayso.errors import SaysoError
from sayso.redact import redact
from sayso.reporters.escaping import sanitize_text
from sayso.services.recovery import recover_interrupted_apply
from sayso.state import find_root
from sayso.tree.secrets import load_secrets

VERBS = {
    "check": "one verdict on the work so far: scope, premises, tests, evidence",
    "init": "scan, write sayso.toml and install the agent hosts' hooks",
    "scan": "list the repo's stacks, projects and managers",
    "pin": "pin one task: its write roots, commands, checks and baseline",
    "status": "show the pin and the health of each host's hook",
    "gate": "classify a patch before it is applied",
    "apply": "gate a patch, verify it on a scratch copy, then apply it",
    "run": "run the pinned checks or one command, and record the evidence",
    "intercept": "judge one shell command without running it",
    "audit": "verify agents' final messages against their transcripts",
    "replay": "run an agent on the task and feed rejections back to it",
    "report": "show the trace as a timeline or as one HTML file",
    "history": "see what the gate would have stopped in past commits",
    "accept": "let one finding through, with a reason",
    "allow": "let one refused command through, once",
    "pause": "switch the hooks off for a while",
    "resume": "switch the hooks back on",
    "attest": "export a recorded run as a signed in-toto statement",
    "explain": "look up a rule, with an example and its fix",
    "schema": "print the JSON Schema of a file format",
    "completion": "print a shell completion script",
    "demo": "take a tour in a throwaway repo",
    "hook": "answer an agent host's hook (for programs)",
    "mcp": "serve the Model Context Protocol on stdio (for programs)",
}
_VERBS_WITHOUT_JSON_FLAG = ("attest", "schema", "completion", "demo", "hook", "mcp")
_OVERVIEW = (
    "usage: sayso VERB [options]\n\nTake nothing on a coding agent's say-so.\n\n{verbs}\n\n"
    "Start with `sayso check`, which needs no set-up. `sayso VERB --help` has examples.\n"
    "Exit status: 0 green, 1 red, 2 refused, 3 needs a person."
)


class VerbParser(argparse.ArgumentParser):
    """Lists its `actions` for shell completion, because argparse's own list is private and may change."""

    def __init__(self, **options: Any) -> None:
        self.actions: list[argparse.Action] = []
        super().__init__(**options)

    def add_argument(self, *names: Any, **options: Any) -> argparse.Action:
        return self._record(super().add_argument(*names, **options))

    def create_exclusive_group(self) -> Callable[..., argparse.Action]:
        """Return the `add_argument` function of a new group of mutually exclusive arguments."""
        group = self.add_mutually_exclusive_group()
        return lambda *names, **options: self._record(group.add_argument(*names, **options))

    def _record(self, action: argparse.Action) -> argparse.Action:
        self.actions.append(action)
        return action

    def error(self, message: str) -> NoReturn:
        raise SaysoError(f"{message}; see `{self.prog} --help`")


def create_parser(verb: str) -> VerbParser:
    module = import_module(f"sayso.cli.{verb}")
    parser = VerbParser(
        prog=f"sayso {verb}",
        description=module.__doc__,
        # Abbreviated flags would stop working whenever a release added a similar one.
        allow_abbrev=False,
        # A fixed width avoids importing shutil.
        formatter_class=lambda prog: argparse.RawDescriptionHelpFormatter(prog, width=100),
    )
    parser.add_argument("--root", metavar="DIR", help="the repo (default: the one that contains this directory)")
    if verb not in _VERBS_WITHOUT_JSON_FLAG:
        parser.add_argument("--json", action="store_true", help="print one JSON object")
    if hasattr(module, "add_arguments"):
        module.add_arguments(parser)
    parser.set_defaults(run_verb=module.run)
    return parser


def main(argv: list[str] | None = None) -> int:
    if argv is not None:
        return _run_with_filtered_streams(argv)
    if sys.getfilesystemencoding() != "utf-8" and not sys.flags.utf8_mode:
        # Policies, patches and the hooks name files in UTF-8, and the encoding of paths is fixed at start-up.
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # PYTHONIOENCODING may name a narrower encoding.
    # Garbage collection during imports and at exit would take a tenth of a typical call's time.
    gc.set_threshold(200_000)
    status = _run_with_filtered_streams(sys.argv[1:])
    gc.freeze()
    return status


def _run_with_filtered_streams(argv: list[str]) -> int:
    for name in ("stdin", "stdout", "stderr"):
        if getattr(sys, name) is None:  # The parent process closed it.
            setattr(sys, name, open(os.devnull, "r+"))  # noqa: SIM115
    if argv[:1] in (["hook"], ["mcp"]):  # Their output is a protocol, read by a program.
        return _run_and_report_errors(argv)
    with redirect_stdout(EscapingStream(sys.stdout)), redirect_stderr(EscapingStream(sys.stderr)):
        return _run_and_report_errors(argv)


def _run_and_report_errors(argv: list[str]) -> int:
    try:
        status = _dispatch_verb(argv)
        sys.stdout.flush()
        return status
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except KeyboardInterrupt:
        return 130
    except SaysoError as error:
        message = str(error)
    except OSError as error:
        message = f"{error.filename}: {error.strerror}" if error.filename else error.strerror or str(error)
    except Exception as error:
        if os.environ.get("SAYSO_DEBUG"):
            raise
        message = f"internal error, so nothing was judged: {error!r}. Set SAYSO_DEBUG=1 for a traceback to report."
    print(f"sayso: {sanitize_text(message)}", file=sys.stderr)
    if _is_json_requested(argv):
        print_json({"ok": False, "error": redact(message)})
    return 2


def _get_working_directory() -> str:
    try:
        return os.getcwd()
    except FileNotFoundError:
        raise SaysoError("the current directory no longer exists") from None


def _dispatch_verb(argv: list[str]) -> int:
    if argv[:1] in (["--version"], ["-V"]):
        print(f"sayso {__version__}")
        return 0
    if argv in ([], ["--help"], ["-h"], ["help"]):
        print(_OVERVIEW.format(verbs="\n".join(f"  {verb:<11} {summary}" for verb, summary in VERBS.items())))
        return 0
    verb, verb_argv = _split_verb(argv)
    args = create_parser(verb).parse_args(verb_argv)
    if args.root is not None and not os.path.isdir(args.root):
        raise SaysoError(f"--root {args.root}: no such directory")
    args.root_given = args.root is not None
    args.root = find_root(args.root or _get_working_directory())
    load_secrets(args.root)
    if verb != "hook" and (note := recover_interrupted_apply(args.root)):
        print(f"sayso: {note}", file=sys.stderr)
    return int(args.run_verb(args))


def _split_verb(argv: list[str]) -> tuple[str, list[str]]:
    """Return the verb and its arguments. `--root` and `--json` may precede the verb."""
    if argv[0] == "help":
        argv = [argv[1], "--help"]
    index = 0
    while index < len(argv) and argv[index].partition("=")[0] in ("--root", "--json"):
        index += 2 if argv[index] == "--root" else 1
    verb = argv[index] if index < len(argv) else ""
    if verb not in VERBS:
        hint = "".join(f"; did you mean `{match}`?" for match in get_close_matches(verb, VERBS, n=1))
        raise SaysoError(f"no verb `{verb}`{hint or '.'} `sayso --help` lists them.")
    return verb, argv[:index] + argv[index + 1 :]


def _is_json_requested(argv: list[str]) -> bool:
    options = argv[: argv.index("--")] if "--" in argv else argv
    return "--json" in options or "--format=json" in options or "--format json" in " ".join(options)
