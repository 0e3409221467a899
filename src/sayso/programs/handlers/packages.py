"""Package scripts, and the tools that a `package.json` declares."""

import os

from sayso.paths.wildcards import matches_wildcard
from sayso.programs.catalogue import find_program
from sayso.programs.handlers.runners import find_tasks, follow_task
from sayso.programs.records import FETCHES, READS, WRAPS
from sayso.programs.unwrap import Unwrapper, strip_separator
from sayso.shell import UNKNOWN
from sayso.shell.tasks import Tasks, read_tasks
from sayso.shell.tasks.package import get_declared_tools, get_package_program, list_workspace_members
lazy from sayso.programs.invocation import Invocation

ALL_PACKAGES_FLAGS = "-r --recursive --workspaces -ws"


def handle_script(invocation: Invocation, unwrapper: Unwrapper) -> None:
    """Follow `run NAME`, or a script's name alone. Every manager but npm falls back on a tool of that name."""
    is_subcommand_the_name = invocation.pattern.subcommand not in ("run", "")  # as in `npm test`
    argv = invocation.options.operands if is_subcommand_the_name else invocation.operands
    if not argv:
        invocation.effect = READS
        return
    name = argv[0]
    packages = _select_packages(invocation, unwrapper)
    defining_packages = [tasks for tasks in packages if tasks and name in tasks.names]
    if not defining_packages and invocation.pattern.posix and _is_tool(name, invocation, unwrapper):
        unwrapper.follow_argv(invocation, argv)
        return
    arguments = strip_separator(argv[1:])
    for tasks in defining_packages or packages[:1]:
        follow_task(invocation, unwrapper, [invocation.canonical_argv[0], "run"], tasks, name, arguments)


def handle_overridable(invocation: Invocation, unwrapper: Unwrapper) -> None:
    """Handle a built-in subcommand that a package script of the same name replaces, such as `bun lint`."""
    name = invocation.options.operands[0]
    packages = _select_packages(invocation, unwrapper)
    defining_packages = [tasks for tasks in packages if tasks and name in tasks.names]
    if invocation.options.has("--no-script") or (unwrapper.disk and not defining_packages):
        return
    invocation.effect, invocation.writes = WRAPS, []
    arguments = strip_separator(invocation.canonical_argv[invocation.canonical_argv.index(name) + 1 :])
    for tasks in defining_packages or packages:
        follow_task(invocation, unwrapper, [invocation.canonical_argv[0], "run"], tasks, name, arguments)


def handle_node_run(invocation: Invocation, unwrapper: Unwrapper) -> None:
    tasks, name = find_tasks("package", invocation, unwrapper), invocation.options.get_last_value("--run")
    follow_task(invocation, unwrapper, [invocation.canonical_argv[0], "run"], tasks, name, invocation.operands)


def handle_pnpm_prefix(invocation: Invocation, unwrapper: Unwrapper) -> None:
    """Handle `pnpm recursive`, `pnpm pm` and `pnpm with VERSION`, each of which precedes another subcommand."""
    prefix = invocation.options.operands[0]
    flags = [f"--filter={selector}" for selector in invocation.options.get_values("--filter -F")]
    if prefix == "recursive":
        flags.append("-r")
    arguments = invocation.operands[1:] if prefix == "with" else invocation.operands
    unwrapper.follow_argv(invocation, [invocation.canonical_argv[0], *flags, *arguments])


def handle_tool(invocation: Invocation, unwrapper: Unwrapper) -> None:
    """Handle `npx` and its equivalents, which download a tool unless the project declares it."""
    invocation.runs_package = True
    if not invocation.operands:
        return
    specifier, *arguments = invocation.operands
    package = specifier[:1] + specifier[1:].partition("@")[0]  # a leading `@` starts a scope, not a version
    selects_package = package != specifier or invocation.options.has("-p --package")
    is_local = not selects_package and _is_declared(package, invocation, unwrapper)
    if not (is_local or invocation.options.has("--no-install --no")):
        invocation.effect = FETCHES
    name = get_package_program(package)
    if not find_program(name):
        name = package.rpartition("/")[2]
    unwrapper.follow_argv(invocation, [name, *strip_separator(arguments)])


def handle_uv_format(invocation: Invocation, unwrapper: Unwrapper) -> None:
    """`uv format` runs `ruff format`, and passes it `--check`, `--diff` and every argument after `--`."""
    flags = [flag for flag in ("--check", "--diff") if invocation.options.has(flag)]
    arguments = [operand for operand in invocation.operands if operand != "--"]
    unwrapper.follow_argv(invocation, ["ruff", "format", *flags, *arguments])


def handle_yarn_workspace(invocation: Invocation, unwrapper: Unwrapper) -> None:
    invocation.package = "".join(invocation.operands[:1])
    members = list_workspace_members(invocation.directory, unwrapper.disk) if unwrapper.disk else []
    directories = (directory for name, directory in members if name == invocation.package != "")
    directory = next(directories, f"{invocation.directory}/{UNKNOWN}")
    unwrapper.follow_argv(invocation, [invocation.canonical_argv[0], *invocation.operands[1:]], directory)


def handle_run_all(invocation: Invocation, unwrapper: Unwrapper) -> None:
    """Handle `npm-run-all` and its aliases, which take patterns of script names."""
    tasks = find_tasks("package", invocation, unwrapper)
    for pattern, *arguments in filter(None, map(str.split, invocation.operands)):
        names = [name for name in tasks.names if matches_wildcard(pattern, name)] if tasks else []
        for name in names or [pattern]:
            follow_task(invocation, unwrapper, [invocation.canonical_argv[0]], tasks, name, arguments)


def _is_tool(name: str, invocation: Invocation, unwrapper: Unwrapper) -> bool:
    entry = find_program(name)
    return (entry is not None and entry[1] == invocation.stack) or _is_declared(name, invocation, unwrapper)


def _is_declared(name: str, invocation: Invocation, unwrapper: Unwrapper) -> bool:
    return unwrapper.disk is not None and name in get_declared_tools(invocation.directory, unwrapper.disk)


def _select_packages(invocation: Invocation, unwrapper: Unwrapper) -> list[Tasks | None]:
    """Return the scripts of each package that `invocation` selects, or [None] if there is no such package."""
    values = invocation.options.get_values("--filter -F -w --workspace")
    selectors = [value.strip(".^{}/") for value in values if value]
    if not unwrapper.disk or not (selectors or invocation.options.has(ALL_PACKAGES_FLAGS)):
        return [find_tasks("package", invocation, unwrapper)]
    packages = [
        read_tasks("package", directory, unwrapper.disk)
        for name, directory in list_workspace_members(invocation.directory, unwrapper.disk)
        if any(_matches_selector(selector, name, directory) for selector in selectors or ["*"])
    ]
    return packages or [None]


def _matches_selector(selector: str, name: str, directory: str) -> bool:
    is_unscoped_name = os.path.basename(name) == selector
    return is_unscoped_name or matches_wildcard(selector, name) or matches_wildcard(f"*/{selector}", directory)
