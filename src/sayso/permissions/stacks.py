"""Object to the programs of a stack or package manager that is not pinned."""

import os

from sayso.model.action import DENY
from sayso.permissions.decisions import Objection, format_granted_prefixes
from sayso.programs.records import ADDS, INSTALLS, INTERPRETS, WRAPS
from sayso.shell.syntax import format_for_display, quote_argument
lazy from sayso.model.pin import Pin, Project
lazy from sayso.paths.scratch import is_scratch
lazy from sayso.programs.invocation import Invocation
lazy from sayso.programs.managers import MANAGERS, get_manifest_name
lazy from sayso.tree.disk import Disk

_DEV_FLAGS = "-D -d --dev --save-dev"


def check_stack(pin: Pin, invocation: Invocation, directory: str | None) -> Objection | None:
    """`directory` is relative to the repo's root, or None outside the repo."""
    if invocation.stack in pin.stacks:
        return _check_manager(pin, invocation, directory) if _is_manager_restricted(invocation) else None
    if not invocation.program.manager and _is_incidental(pin, invocation):
        return None
    advice = f"Use the pinned commands ({format_granted_prefixes(pin)}), or ask a person to change the pin."
    return DENY, "stack", f"belongs to {invocation.stack}, and the pin has only {', '.join(pin.stacks)}. {advice}"


def find_changed_manifest(invocation: Invocation, disk: Disk) -> str:
    """Return the absolute path of the manifest that `invocation` would edit implicitly, or ""."""
    name = get_manifest_name(invocation.program.manager)
    if not name or invocation.effect != ADDS or invocation.writes:
        return ""
    directory = invocation.directory
    while not disk.is_file(f"{directory}/{name}"):
        if directory == os.path.dirname(directory) or disk.is_directory(f"{directory}/.git"):
            return f"{invocation.directory}/{name}"
        directory = os.path.dirname(directory)
    return f"{directory}/{name}"


def runs_in_scratch(invocation: Invocation, root: str, disk: Disk) -> bool:
    """Return whether its environment, or the project that it works on, is in a temp directory."""
    directories = [caller.argv[0].rpartition("/")[0] for caller in invocation.call_stack]
    directories.append(invocation.environment.get("VIRTUAL_ENV", ""))
    if not invocation.pattern.other_managers:  # such patterns install machine-wide, from any directory
        directories.append(invocation.directory)
    return any(is_scratch(disk.resolve_links(path), root) for path in directories if path.startswith("/"))


def _is_manager_restricted(invocation: Invocation) -> bool:
    if invocation.outermost_task and invocation.effect not in (INSTALLS, ADDS):
        return False  # a project's scripts often call `npm run`, whatever its manager is
    return bool(invocation.program.manager) and invocation.pattern.other_managers != "*"


def _check_manager(pin: Pin, invocation: Invocation, directory: str | None) -> Objection | None:
    manager, other_managers = invocation.program.manager, invocation.pattern.other_managers
    installs = invocation.effect in (INSTALLS, ADDS)
    nearest = pin.find_nearest_project(invocation.stack, directory)
    projects = [nearest] if nearest else [project for project in pin.projects if project.stack == invocation.stack]
    valid_paths = [project.path for project in projects if project.manager in ("", manager, *other_managers.split())]
    if not valid_paths:
        return _build_manager_objection(invocation, projects[0], is_inside=bool(nearest)) if projects else None
    if directory and not nearest and installs and not other_managers and get_manifest_name(manager):
        location = "the repo's root" if directory == "." else directory
        advice = f"Run it in {' or '.join(valid_paths)}."
        return DENY, "stack", f"would start a {invocation.stack} project in {location}. {advice}"
    return None


def _build_manager_objection(invocation: Invocation, project: Project, *, is_inside: bool) -> Objection:
    advice = f"Use {project.manager} instead."
    if command := _translate_command(invocation, project.manager):
        advice = f"Run `{command}` instead." if is_inside else f"Run `{command}` in {project.path} instead."
    owner = "this project" if project.path == "." else f"the project in {project.path}"
    return DENY, "manager", f"uses {invocation.program.manager}, but {owner} uses {project.manager}. {advice}"


def _translate_command(invocation: Invocation, manager_name: str) -> str:
    """Return the equivalent of `invocation` in the manager `manager_name`, or ""."""
    pattern, manager = invocation.pattern, MANAGERS.get(manager_name)
    operation = pattern.operation or invocation.effect
    # In `npm test`, the subcommand is the name of the script.
    operands = invocation.options.operands if pattern.subcommand.startswith("test") else invocation.operands
    if operation == INSTALLS and pattern.subcommand == "install" and operands not in ([], ["."]):
        operation = ADDS
    if manager is None or operation not in manager.commands:
        return ""
    argv = manager.commands[operation].split()
    if operation == ADDS and invocation.options.has(_DEV_FLAGS):
        argv += manager.dev_flag.split()
    if operation != INSTALLS:
        argv += map(quote_argument, operands)
    return format_for_display(" ".join(argv))


def _is_incidental(pin: Pin, invocation: Invocation) -> bool:
    """Return whether this use of another stack, such as inline Python or a task's helper, is no change of stack."""
    if invocation.effect == WRAPS and not invocation.runs_package:
        return True
    if invocation.effect == INTERPRETS:
        return invocation.has_inline_code or invocation.operands[:1] in ([], ["-"]) or pin.unknown == "record"
    return bool(invocation.outermost_task) and pin.unknown == "record" and invocation.effect != INSTALLS
