"""The programs that a step runs, each wrapper followed by the commands that it wraps."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from sayso.languages.automation.steps import REPO, Step
from sayso.languages.core.facts import ParseError
from sayso.programs.handlers.packages import ALL_PACKAGES_FLAGS
from sayso.programs.invocation import Invocation
from sayso.programs.unwrap import Unwrapper
from sayso.shell.command import Command, ExecutionContext, Scope, resolve_path
from sayso.shell.syntax import UNKNOWN, ShellError
from sayso.shell.walk import Walker

_TOP_LEVEL = re.compile(r"git rev-parse --show-toplevel")


class Call(NamedTuple):
    """An `Invocation`, with its directory flags moved from `argv` into `directory`."""

    argv: tuple[str, ...]
    directory: str  # contains UNKNOWN unless only one directory is possible
    command: Command
    program: str = ""  # the canonical name: `python3.12` and `.venv/bin/python` are `python`
    is_wrapper: bool = False  # the following calls are those that it runs


@lru_cache(maxsize=2048)
def parse_calls(step: Step) -> list[Call]:
    if not step.script:
        return []
    commands: list[Command] = []
    scope = Scope(step.directory, dict(step.variables), None)
    if step.own_path:
        scope.arguments = [step.own_path, UNKNOWN]
        scope.variables["BASH_SOURCE"] = step.own_path
    try:
        Walker(commands.append, None).run(_TOP_LEVEL.sub(f"echo {REPO}", step.script), scope, ExecutionContext())
    except ShellError as error:
        raise ParseError(f"the script at line {step.line} cannot be read: {error}") from error
    return [call for command in commands for call in _unwrap_command(command)]


def _unwrap_command(command: Command) -> list[Call]:
    directory = _get_directory(command)
    if not command.argv:
        return [Call((), directory, command)]
    try:
        return list(_iter_calls(Unwrapper(None).follow_command(command, directory), directory))
    except ShellError:  # in an argument, as of `sh -c`
        return [Call(tuple(command.argv), directory, command, command.argv[0])]


def _iter_calls(invocation: Invocation, directory: str) -> Iterator[Call]:
    """`directory` is the working directory before the flags of `invocation` apply."""
    argv, program = list(invocation.argv), "".join(invocation.canonical_argv[:1]).rpartition("/")[2]
    for flag, value in invocation.options.get_directory_flags():
        argv, directory = _remove_flag(argv, flag, value), resolve_path(directory, value)
    if invocation.parent and program.endswith(".py"):  # as in `uv run script.py`
        argv, program = ["python", *argv], "python"
    children = _list_wrapped(invocation)
    yield Call(tuple(argv), directory, invocation.command, program, is_wrapper=bool(children))
    for child in children:
        is_same_command = child.command is invocation.command
        yield from _iter_calls(child, directory if is_same_command else _get_directory(child.command))


def _get_directory(command: Command) -> str:
    return command.directory if len(command.directories) == 1 else UNKNOWN


def _list_wrapped(invocation: Invocation) -> list[Invocation]:
    if invocation.stack == "node":
        # The name may be a script, or the command may run in the directories of other packages.
        if invocation.pattern.runs_tasks or invocation.package or invocation.options.has(ALL_PACKAGES_FLAGS):
            return []
    if "sh" in invocation.program.names:  # the script in `sh FILE` stays an operand
        return [child for child in invocation.wrapped if child.command is not invocation.command]
    return invocation.wrapped


def _remove_flag(argv: list[str], flag: str, value: str) -> list[str]:
    for index, argument in enumerate(argv):
        if argv[index : index + 2] == [flag, value]:
            return argv[:index] + argv[index + 2 :]
        if argument in (f"{flag}={value}", flag + value):
            return argv[:index] + argv[index + 1 :]
    return argv
