"""Programs that are named by a path."""

import os

from sayso.programs.catalogue import find_program
from sayso.programs.records import WRAPS
from sayso.shell import UNKNOWN
lazy from sayso.programs.invocation import Invocation
lazy from sayso.programs.unwrap import Unwrapper

_PROGRAM_DIRECTORIES = ("bin", "sbin", ".bin", "shims")
_INSTALL_DIRECTORIES = {"node_modules", "vendor", "env", ".tox", ".nox", ".pixi"}


def resolve_program_name(invocation: Invocation) -> str:
    """Return "go" for `/usr/bin/go` and "pytest" for `.venv/bin/pytest`, but "" for a project file such as `./go`."""
    directory, name = os.path.split(invocation.argv[0])
    if is_program_directory(directory, invocation.directory) and not name.endswith(".sh"):
        return name
    entry = find_program(name)
    return name if entry and entry[0].has_local_launcher else ""


def handle_installed_script(invocation: Invocation, unwrapper: Unwrapper) -> None:
    """An interpreter whose script is an installed program is a wrapper of that program."""
    directory, name = os.path.split("".join(invocation.operands[:1]))
    is_installed = not _INSTALL_DIRECTORIES.isdisjoint(directory.split("/")) and is_program_directory(directory, "")
    if is_installed and not invocation.has_inline_code:
        invocation.effect, invocation.runs_package = WRAPS, True
        unwrapper.follow_argv(invocation, [os.path.splitext(name)[0], *invocation.operands[1:]])


def is_program_directory(directory: str, working_directory: str) -> bool:
    """Return whether `directory` contains installed programs and not the repo's own files."""
    *parents, name = directory.rstrip("/").split("/")
    if name not in _PROGRAM_DIRECTORIES:
        return False
    if any(parent in _INSTALL_DIRECTORIES or "venv" in parent for parent in parents):
        return True
    prefix = "/".join(parents)
    is_in_repo = f"{working_directory}/".startswith(prefix + "/") and os.path.exists(f"{prefix}/.git")
    return directory[0] in ("/", UNKNOWN) and not is_in_repo
