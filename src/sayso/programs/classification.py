"""Classify a command: whether it tests, builds, lints or checks types, and whether it covers the whole project."""

import re
import shlex
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from sayso.programs.catalogue import find_program
from sayso.programs.invocation import Invocation
from sayso.programs.options import Options
from sayso.programs.records import ADDS, INSTALLS, INTERPRETS, READS
from sayso.programs.task_names import is_umbrella_task, parse_task
from sayso.programs.tools import BUILD, LANGUAGE_NAMES, LINT, TEST, Tool
from sayso.programs.unwrap import Unwrapper
from sayso.shell import UNKNOWN, Command, ShellError, parse_commands

_HELP_FLAGS = frozenset({"--help", "-h", "--version"})
_TASK_SUBCOMMANDS = ("run", "run-many", "workspaces", "exec")  # these precede the name of the task
_EXCLUSION = re.compile(r"(?i)(?:(?<!\S)-[\w-]*(?:ignore|exclude|skip)[\w-]*[ =]|\bnot )([\w./*][^\s]*)")
_DATA_SUFFIXES = (".yaml", ".yml", ".json", ".toml", ".md", ".txt")
_TEST_FILE = re.compile(r"(?:^|/)test_\w+\.\w+$|[._](?:test|spec)\.\w+$")
_UNLISTED_TEST_RUNNER = re.compile(r"\w+(?:test|unit)")  # such as ctest or phpunit


class CommandClassification(NamedTuple):
    kinds: tuple[str, ...] = ()
    whole: bool = True
    language: str = ""
    tool: Tool | None = None  # also set if the arguments make the tool check nothing
    task: str = ""  # the project's task or script, whose contents determine what runs
    selection: tuple[str, ...] = ()  # the paths, names and filters that restrict it
    directory: str = "."  # the working directory after flags such as `-C`, relative to the initial one
    steps: tuple[str, ...] = ()  # the tools that the task is known to run
    package: str = ""  # the workspace package that it selects
    invocation: Invocation | None = None  # the command inside the wrappers; None if it cannot be parsed

    @property
    def tools(self) -> frozenset[str]:
        """The names by which two variants of one check compare equal."""
        if self.tool:
            return frozenset([self.tool.command])
        return frozenset(self.steps or [self.task]) - {""}

    def add_steps(self, steps: Sequence[CommandClassification]) -> CommandClassification:
        """Return this task's classification, given the `steps` that it runs."""
        kinds = tuple(dict.fromkeys([*self.kinds, *(kind for step in steps for kind in step.kinds)]))
        whole = self.whole or not (self.kinds or self.selection)
        return self._replace(kinds=kinds, whole=whole, steps=tuple(step.tool.command for step in steps if step.tool))

    @property
    def exclusions(self) -> str:
        """The paths and names that `selection` excludes."""
        return " ".join(_EXCLUSION.findall(" ".join(self.selection)))

    @property
    def is_formatter(self) -> bool:
        return not self.tool.kind if self.tool else self.task.startswith(("fmt", "format"))

    @property
    def is_umbrella(self) -> bool:
        """Whether it is a task such as `make check`, which may run any kind of check."""
        return not self.kinds and is_umbrella_task(self.task)


def classify_argv(argv: Sequence[str]) -> CommandClassification:
    invocation = _parse_argv(tuple(argv))
    if invocation is None:
        return CommandClassification()
    classification = _classify_invocation(invocation) if _HELP_FLAGS.isdisjoint(argv) else None
    return classification or CommandClassification(invocation=_get_innermost(invocation))


@lru_cache(maxsize=1024)
def classify_command(command: str) -> CommandClassification:
    """Return the classification of the first tool or task in the shell string `command`."""
    try:
        classifications = [classify_argv(part.argv) for part in parse_commands(command)]
    except ShellError:
        return CommandClassification()
    return next((check for check in classifications if check.task or check.tool), CommandClassification())


def get_git_subcommand(argv: Sequence[str]) -> str:
    """Return "commit" for `git -C app commit` and for `timeout 60 git commit`, and "" for any other program."""
    invocation = _parse_argv(tuple(argv))
    if invocation is None:
        return ""
    innermost = _get_innermost(invocation)
    return "".join(innermost.options.operands[:1]) if innermost.canonical_argv[0] == "git" else ""


def get_program_name(argv: Sequence[str]) -> str:
    """Return "hugo" for `timeout 60 ./bin/hugo`, and "" for a file name such as `run.py`."""
    invocation = _parse_argv(tuple(argv))
    name = _get_innermost(invocation).canonical_argv[0].rpartition("/")[2] if invocation else ""
    return name if re.fullmatch(r"[A-Za-z][\w+-]*", name) else ""


@lru_cache(maxsize=4096)
def _parse_argv(argv: tuple[str, ...]) -> Invocation | None:
    if not argv:
        return None
    command = Command(list(argv), shlex.join(argv), (".",))
    command.proves = True
    try:
        return Unwrapper(None, enter_containers=True).follow_command(command, ".")
    except ShellError, RecursionError:
        return None


def _list_decisive_children(invocation: Invocation) -> list[Invocation]:
    """Return the wrapped commands that must have passed if `invocation` exits 0."""
    return [child for child in invocation.wrapped if child.argv and child.command.proves]


def _get_innermost(invocation: Invocation) -> Invocation:
    while len(children := _list_decisive_children(invocation)) == 1:
        invocation = children[0]
    return invocation


def _classify_invocation(invocation: Invocation, *, allow_scripts: bool = True) -> CommandClassification | None:
    """Without `allow_scripts`, only the catalogue is consulted."""
    if invocation.canonical_argv[0] == "git":
        return None
    classification = _classify_tool(invocation) or _classify_wrapper(invocation) or _classify_task(invocation)
    if classification is None and allow_scripts:
        classification = _classify_script(invocation)
    if classification is None:
        return None
    if classification.invocation is None:
        classification = classification._replace(directory=invocation.directory, invocation=invocation)
    if not invocation.package:
        return classification
    package = invocation.package
    selection = (*classification.selection, package)
    return classification._replace(whole=False, selection=selection, package=package, directory=invocation.directory)


def _classify_wrapper(invocation: Invocation) -> CommandClassification | None:
    """A shell script that has several checks gets no single classification."""
    checks = [check for child in _list_decisive_children(invocation) if (check := _classify_invocation(child))]
    return checks[0] if len(checks) == 1 else None


def _classify_tool(invocation: Invocation) -> CommandClassification | None:
    if not invocation.program.tools:
        return None
    # `invocation.stack` is empty for a tool that may run in any stack, but its checks still have a language.
    _, language = find_program(invocation.canonical_argv[0]) or (None, "")
    # Flags after `--` count too, as in `cargo test -- --skip slow`.
    arguments = [argument for argument in invocation.canonical_argv[1:] if argument != "--"]
    tools = [tool for tool in invocation.program.tools() if tool.command.split()[0] == invocation.canonical_argv[0]]
    for tool in sorted(tools, key=lambda tool: -len(tool.command.split())):
        options = Options(arguments, invocation.program, invocation.pattern, optional_value_flags=tool.filter_flags)
        required = tool.command.split()[1:]
        subcommand = [word for word in required if not word.startswith("-")]
        has_flags = all(options.has(word) for word in required if word.startswith("-"))
        if has_flags and options.operands[: len(subcommand)] == subcommand:
            return _classify_tool_arguments(language, tool, options, options.operands[len(subcommand) :])
    return None


def _classify_tool_arguments(language: str, tool: Tool, options: Options, operands: list[str]) -> CommandClassification:
    if options.has(tool.no_check_flags) or not (tool.kind or options.has(tool.check_flags)):
        return CommandClassification(language=language, tool=tool)
    operands = [operand for operand in operands if not operand.isdigit() and operand != UNKNOWN]
    selection = _get_selection(tool, options, operands)
    whole = bool(tool.kind) and not selection and (bool(operands) or not tool.needs_operand)
    package = options.get_values("-p --package")[:1] if "--package" in tool.filter_flags.split() else []
    kinds = (tool.kind or LINT,)
    return CommandClassification(kinds, whole, language, tool, selection=selection, package="".join(package))


def _get_selection(tool: Tool, options: Options, operands: list[str]) -> tuple[str, ...]:
    selection = [operand for operand in operands if not _selects_whole_project(tool, operand)]
    for flag, value in options.flags:
        if flag in tool.filter_flags.split():
            selection += [flag, value] if value else [flag]
    return tuple(selection)


def _selects_whole_project(tool: Tool, operand: str) -> bool:
    path = operand.rstrip("/").removeprefix("./")
    return not {operand, path}.isdisjoint(tool.whole_operands.split()) or (path in (".", "") and not tool.needs_operand)


def _classify_task(invocation: Invocation) -> CommandClassification | None:
    if "docker" in invocation.program.names and "build" in invocation.options.operands[:2]:
        return CommandClassification((BUILD,), task="image")
    arguments = _get_task_arguments(invocation)
    if arguments is None:
        return None
    language = invocation.stack if invocation.stack in LANGUAGE_NAMES else ""
    if not language and "--dry-run" in invocation.argv:
        return None
    # A task that has a tool's name, as in `tox -e mypy`, is taken to run that tool.
    named_program = _parse_argv(tuple(arguments))
    if named_program and (tool := _classify_tool(named_program)) and tool.language == language:
        return tool
    classification = _classify_task_name(arguments or ["default"], language)
    is_default_make = not arguments and "make" in invocation.program.names
    return classification._replace(kinds=(BUILD,)) if is_default_make else classification


def _get_task_arguments(invocation: Invocation) -> list[str] | None:
    """Return the name of the task and its arguments, or None if `invocation` runs no task."""
    if invocation.pattern.runs_tasks:
        return [*invocation.options.get_values(invocation.pattern.when), *invocation.operands]
    is_built_in = invocation.effect in (READS, INSTALLS, ADDS) and len(invocation.argv) > 1
    if not invocation.program.runs_tasks or invocation.children or is_built_in:
        return None
    arguments = invocation.canonical_argv[1:]
    while arguments := Options(arguments, invocation.program, max_operands=1).operands:
        if arguments[0] not in _TASK_SUBCOMMANDS and not arguments[0].isdigit():  # a digit as in `make -j 4`
            break
        arguments = arguments[1:]
    return arguments


def _classify_task_name(arguments: list[str], language: str = "") -> CommandClassification:
    name, kinds, selection = parse_task(arguments, language)
    return CommandClassification(kinds, not selection or TEST not in kinds, language, task=name, selection=selection)


def _classify_script(invocation: Invocation) -> CommandClassification | None:
    """Classify a file that runs directly or through an interpreter."""
    is_interpreted = invocation.effect == INTERPRETS
    argv = invocation.operands if is_interpreted else invocation.argv
    if not argv or (is_interpreted and invocation.options.has("-c -e --eval")):
        return None
    path, name = argv[0], argv[0].rpartition("/")[2]
    if (is_interpreted or "/" in path) and (launched := _classify_launcher(invocation, [name, *argv[1:]])):
        return launched
    if _TEST_FILE.search(path) and not path.endswith(".sh"):
        return CommandClassification((TEST,), False, task=path, selection=tuple(argv))
    return None if is_interpreted else _classify_executable(invocation)


def _classify_executable(invocation: Invocation) -> CommandClassification | None:
    """Classify a project script or an unlisted test runner by its name."""
    argv = invocation.argv
    path, name = argv[0], argv[0].rpartition("/")[2]
    if _UNLISTED_TEST_RUNNER.fullmatch(name):
        return _classify_task_name(["test", *argv[1:]])._replace(task=path)
    is_in_project = "/" in path and not path.startswith("/") and not invocation.program.names
    if path.endswith(".sh") or (is_in_project and not path.endswith(_DATA_SUFFIXES)):
        return _classify_task_name([name, *argv[1:]])
    return None


def _classify_launcher(invocation: Invocation, argv: list[str]) -> CommandClassification | None:
    """Classify a project file as the program whose name it has, as in `bin/golangci-lint` or `python manage.py`."""
    program = _parse_argv(tuple(argv))
    if program is None or (invocation.effect == INTERPRETS and program.stack != invocation.stack):
        return None
    return _classify_invocation(program, allow_scripts=False)
