"""The scripts, make targets and package scripts that source code runs through a shell or a subprocess."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sayso.languages.core.facts import ParseError, Reference, ReferenceKind
from sayso.languages.core.resolution import Resolution
from sayso.tree.base import Tree
lazy from sayso.languages.automation.calls import parse_calls
lazy from sayso.languages.automation.steps import ANYWHERE, Step
lazy from sayso.languages.automation.targets import Targets, TargetUse, find_target_uses

_TASK_RUNNER = r"(make|just|task|mise|npm|pnpm|pn|yarn|yarnpkg|bun) |node --run\b"
_INTERPRETER = r"(.*/)?((ba|z)?sh|python3?|node|ruby|perl)"
_SCRIPT_PATH = r"[\w./-]+\.(sh|bash|py|[cm]?js|rb|pl)"


class TaskInvocation(NamedTuple):
    use: "TargetUse"  # noqa: UP037  # NamedTuple would evaluate the name, and so trigger its import.


def get_script_argument(argv: Sequence[str | None]) -> str | None:
    """Return the script that `argv` runs, directly or through an interpreter. None in `argv` is a computed argument."""
    if argv and re.fullmatch(_INTERPRETER, argv[0] or ""):
        argv = argv[1:]
    return argv[0] if argv and re.fullmatch(_SCRIPT_PATH, argv[0] or "") else None


def find_task_references(command: str, line: int) -> Iterator[Reference]:
    """Yield the tasks that `command` runs. Its working directory is unknown, so any task file may define them."""
    if not re.match(_TASK_RUNNER, command):
        return
    try:
        calls = parse_calls(Step(line, ANYWHERE, command))
    except ParseError:
        return
    for use, _ in (*find_target_uses(call) for call in calls if call.directory == ANYWHERE):
        if re.fullmatch(r"[\w:.-]+", use.name):
            yield Reference(ReferenceKind.SCRIPT, use.name, line, TaskInvocation(use))


def resolve_task_invocation(tree: Tree, invocation: TaskInvocation) -> Resolution:
    return Targets(tree).resolve(invocation.use)
