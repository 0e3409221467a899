"""Whether `sayso run` may start an argv."""

import os
import shlex
from collections.abc import Collection, Sequence

from sayso.errors import SaysoError
from sayso.model.action import ASK, DENY, Action
from sayso.model.evidence import Outcome, Run
from sayso.model.pin import Check, Pin
from sayso.services.intercept import evaluate_action
from sayso.services.project_checks import get_checks
from sayso.session.check_coverage import get_coverage
from sayso.session.command_results import classify
from sayso.shell import UNKNOWN, ShellError, parse_commands
from sayso.tree.disk import Disk
from sayso.tree.views import WorkTree


class PermissionNeededError(SaysoError):
    """The command is neither granted nor forbidden."""


def parse_check_command(root: str, check: Check) -> tuple[tuple[str, ...], dict[str, str]]:
    """Return the argv and environment variables of `check`. Globs are expanded, but no shell runs."""
    try:
        commands = parse_commands(check.command, os.path.normpath(f"{root}/{check.directory}"), Disk())
    except ShellError as error:
        raise SaysoError(f"the check `{check.command}` cannot be read: {error}") from error
    if len(commands) == 1 and commands[0].argv and commands[0].proves:
        [command] = commands
        is_redirected = command.writes or command.stdin_file or command.heredoc is not None
        if not is_redirected and UNKNOWN not in "".join((*command.argv, *command.environment.values())):
            return tuple(command.argv), command.environment
    raise SaysoError(
        f"the check `{check.command}` needs a shell, and sayso runs only an argv; "
        "put it in a script or task, and pin that"
    )


def is_detected_check(root: str, argv: Sequence[str], directory: str) -> bool:
    """Whether `argv` runs all or part of a check that the inventory detects. Those may run without a pin."""
    requested = Run(shlex.join(argv), directory, classify(argv, directory, root).kinds, Outcome.UNKNOWN, "sayso")
    return any(get_coverage(check, requested, root) for check in get_checks(Pin(), WorkTree(root))[0])


def require_allowed(
    root: str, pin: Pin, argv: Sequence[str], directory: str, allow_file: Collection[str] | None, *, is_check: bool
) -> None:
    """Raise unless `argv` may run. `allow_file` approves what the pin would ask about, but never lifts a denial."""
    if allow_file is not None and argv[0] not in allow_file:
        programs = ", ".join(sorted(allow_file)) or "nothing"
        raise SaysoError(f"`{argv[0]}` is not in the allow file, which lists {programs}")
    is_preapproved = is_check or allow_file is not None
    if is_preapproved and not pin.pinned:
        return
    decision = evaluate_action(root, pin, Action(os.path.normpath(f"{root}/{directory}"), shlex.join(argv)))
    if decision.decision == DENY:
        raise SaysoError(decision.reason)
    if decision.decision == ASK and not is_preapproved:
        raise PermissionNeededError(decision.reason)
