"""Generates the policy that `sayso init` writes for an inventory."""

from sayso.config.document import FORMAT
from sayso.config.load import DEFAULT_GIT_GRANTS
from sayso.config.toml import format_assignment, format_value
from sayso.inventory.scan import DetectedProject, Inventory
from sayso.inventory.usage import TASK_RUNNERS
from sayso.languages.detection import CheckCommand


def generate_policy(inventory: Inventory) -> str:
    sections = (
        "# What coding agents may do in this repo. Delete a line or a word to take a grant away.\n"
        "# `sayso schema policy` lists every key.\n" + format_assignment("format", FORMAT),
        "# Where agents may write. `sayso pin --write-root` narrows it for one task.\n"
        + format_assignment("write_roots", ["."]),
        "# Granted in every directory. Forced pushes, discarded work, publishing and deploys still stop.\n"
        + format_assignment("allow", DEFAULT_GIT_GRANTS),
        '# Any other command is recorded and left to the host\'s own prompt. "ask" stops it for a person.\n'
        + format_assignment("unknown", "record"),
    )
    return "\n".join((*sections, *map(_format_project, inventory.projects)))


def _format_project(project: DetectedProject) -> str:
    """Only tests become required checks, because sayso does not know whether the other checks pass today."""
    values: dict[CheckCommand, str | dict[str, str]] = {}
    for check in project.checks:
        is_at_root = check.directory == project.path
        values[check] = check.command if is_at_root else {"command": check.command, "folder": check.directory}
    tests = [check for check in project.checks if check.kind == "test"]
    # A task runner's `test` comes last. It may cover other projects, so it is only the fallback.
    tests = [check for check in tests if not check.command.startswith(tuple(TASK_RUNNERS.values()))] or tests[:1]
    others = ", ".join(format_value(value) for check, value in values.items() if check not in tests)
    manager = format_assignment("manager", project.manager)
    if project.other_managers:
        manager = f"# Also run with {' and '.join(project.other_managers)}, so no manager is enforced.\n# {manager}"
    lines = (
        "[[project]]\n",
        format_assignment("path", project.path),
        format_assignment("stack", project.stack),
        manager,
        format_assignment("allow", project.programs),
        "# Each needs a fresh pass once this project changes." + (f" Also found: {others}\n" if others else "\n"),
        format_assignment("checks", [values[check] for check in tests]),
    )
    return "".join(lines)
