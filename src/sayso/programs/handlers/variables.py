"""Environment variables that make a program run other code."""

from sayso.programs.handlers.paths import is_program_directory
from sayso.programs.records import OPAQUE
from sayso.shell.command import resolve_path
from sayso.shell.syntax import UNKNOWN, quote_argument
lazy from sayso.programs.invocation import Invocation
lazy from sayso.programs.unwrap import Unwrapper

_COMMAND_SUFFIXES = ("PAGER", "EDITOR", "VISUAL", "GIT_EXTERNAL_DIFF", "GIT_SSH_COMMAND")


def handle_variables(invocation: Invocation, unwrapper: Unwrapper) -> None:
    """Each variable is removed before its command is followed, because that command would inherit it."""
    environment, name = invocation.environment, invocation.canonical_argv[0]
    if name in ("git", "gh", "man"):
        for variable in [variable for variable in environment if variable.endswith(_COMMAND_SUFFIXES)]:
            unwrapper.follow_side_command(invocation, environment.pop(variable))
    if name == "bash" and environment.get("BASH_ENV"):
        unwrapper.follow_side_command(invocation, f"source {quote_argument(environment.pop('BASH_ENV'))}")
    flags_variable = f"{name.upper()}FLAGS"  # such as GOFLAGS
    for argument in environment.get(flags_variable, "").split():
        flag, _, value = argument.partition("=")
        if flag in invocation.program.command_flags.split():
            environment.pop(flags_variable, None)
            unwrapper.follow_side_command(invocation, value)
    if environment.get("LD_PRELOAD") or environment.get("DYLD_INSERT_LIBRARIES"):
        unwrapper.add_effect(invocation, OPAQUE, "it is given a library to load")
    if _is_shadowed(invocation, unwrapper):
        unwrapper.add_effect(invocation, OPAQUE, f"its PATH may lead to another `{name}`")


def _is_shadowed(invocation: Invocation, unwrapper: Unwrapper) -> bool:
    """Return whether PATH has a project directory that contains the program, or has only project directories."""
    name = invocation.argv[0]
    if "/" in name or not unwrapper.disk:
        return False
    directories = invocation.environment.get("PATH", UNKNOWN).split(":")
    project_directories = [
        directory
        for directory in directories
        if directory and UNKNOWN not in directory and not is_program_directory(directory, invocation.directory)
    ]
    paths = (resolve_path(invocation.directory, f"{directory}/{name}") for directory in project_directories)
    return project_directories == directories or any(map(unwrapper.disk.is_file, paths))
