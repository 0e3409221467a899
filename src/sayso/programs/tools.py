"""The checks and formatters in the catalogue."""

from functools import cache
from typing import NamedTuple

from sayso.programs.catalogue import find_program, list_programs

TEST, BUILD, LINT, TYPES = "test", "build", "lint", "types"

# The languages whose checks are in the catalogue, with the names that messages use for them.
LANGUAGE_NAMES = {
    "go": ("go", "golang"),
    "node": ("node", "js", "javascript", "ts", "typescript"),
    "python": ("python", "django"),
    "ruby": ("ruby", "rails"),
    "rust": ("rust", "cargo"),
}


class Tool(NamedTuple):
    """A use of a `Program` that checks or rewrites code. Lists of flags and names are space-separated."""

    command: str  # the program, then the subcommand and flags that select this use
    kind: str  # "" for a formatter, which is a lint run only with one of `check_flags`
    aliases: str = ""  # other names that a message may use for it
    filter_flags: str = ""  # select only some tests or packages
    no_check_flags: str = ""  # with one of these, it checks nothing
    check_flags: str = ""  # make a formatter check and not rewrite
    whole_operands: str = ""  # operands other than "." that select the whole project
    needs_operand: bool = False  # with no operand, it checks only the package in the working directory
    workspace_flags: str = ""  # flags that select the whole workspace from any directory
    implied_kinds: tuple[str, ...] = ()  # other kinds that a pass proves
    no_output_flags: str = ""  # flags with which a pass does not prove `implied_kinds`
    mode_flags: str = ""  # flags, without dashes, that a message may claim were on
    has_subtests: bool = False  # a message may count its tests with or without subtests
    runs_other_linters: bool = False  # it may run any linter that a message names
    is_silent: bool = False  # it prints nothing on success
    success_pattern: str = ""  # regex for a line that reports success
    failure_pattern: str = ""  # regex for a line that reports an error
    rewrite_pattern: str = ""  # regex for a line that reports changed source files


@cache
def list_tools() -> tuple[tuple[str, Tool], ...]:
    """Return every (language, tool), longest command first."""
    tools = [(stack, tool) for program, stack in list_programs() if program.tools for tool in program.tools()]
    return tuple(sorted(tools, key=lambda entry: -len(entry[1].command.split())))


@cache
def get_language_names() -> dict[str, str]:
    """Return the language for each name in `LANGUAGE_NAMES`."""
    return {name: language for language, names in LANGUAGE_NAMES.items() for name in names}


def is_language_task_runner(name: str) -> bool:
    """Return whether `name` runs the tasks of one language's projects, as `npm` and `tox` do."""
    entry = find_program(name)
    return entry is not None and entry[0].runs_tasks and entry[1] in LANGUAGE_NAMES
