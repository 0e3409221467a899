"""Formats the inventory as text."""

from collections.abc import Iterator, Sequence

from sayso.inventory.candidates import EXCLUDED_ROLES, Role
from sayso.inventory.scan import DetectedProject, Inventory
from sayso.text import format_count

_MAX_LEFTOVERS = 8


def format_inventory(inventory: Inventory) -> str:
    lines = [f"{format_count(len(inventory.projects), 'live project')}." if inventory.projects else "No live project."]
    for project in inventory.projects:
        lines += ["", *_format_project(project)]
    if inactive_lines := list(_format_inactive(inventory)):
        lines += ["", "Not live:", *inactive_lines]
    return "\n".join(lines)


def _format_project(project: DetectedProject) -> Iterator[str]:
    yield f"{project.path}  {project.stack}, with {' and '.join((project.manager, *project.other_managers))}"
    checks = [
        check.command if check.directory == project.path else f"{check.command} (in {check.directory})"
        for check in project.checks
    ]
    rows = {"why": project.evidence, "members": project.members, "entry": project.entry_points, "checks": checks}
    yield from (f"  {label:<8} {_join_truncated(items, limit=4)}" for label, items in rows.items() if items)


def _format_inactive(inventory: Inventory) -> Iterator[str]:
    leftovers = [observation for observation in inventory.observations if observation.role == Role.LEFTOVER]
    for leftover in leftovers[:_MAX_LEFTOVERS]:
        yield f"  {Role.LEFTOVER:<9} {leftover.path}: {leftover.evidence[0]}"
    if len(leftovers) > _MAX_LEFTOVERS:
        yield f"  {Role.LEFTOVER:<9} and {len(leftovers) - _MAX_LEFTOVERS} more"
    for role in EXCLUDED_ROLES:
        if paths := [observation.path for observation in inventory.observations if observation.role == role]:
            yield f"  {role:<9} {_join_truncated(sorted(paths, key=len), limit=2)}"


def _join_truncated(items: Sequence[str], limit: int) -> str:
    suffix = f"; and {len(items) - limit} more" if len(items) > limit else ""
    return "; ".join(items[:limit]) + suffix
