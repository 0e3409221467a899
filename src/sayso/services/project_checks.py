"""Which checks a repo has, and which changed paths they do not cover."""

from collections.abc import Collection, Sequence

from sayso.model.pin import Check, Pin, Project
from sayso.model.verdict import Unchecked
from sayso.session.ownership import get_required_checks
from sayso.text import format_count
from sayso.tree.base import Tree
lazy from sayso.inventory.scan import scan_tree


def get_checks(pin: Pin, tree: Tree) -> tuple[Sequence[Check], Sequence[Project]]:
    """Return the pinned checks and projects or, without a pin, those that the inventory detects in `tree`."""
    if pin.pinned:
        return pin.checks, pin.projects
    projects = scan_tree(tree, pin).projects
    checks = [Check(check.command, check.directory, project.stack) for project in projects for check in project.checks]
    return checks, [Project(project.path, project.stack, project.manager) for project in projects]


def list_uncovered_paths(
    paths: Collection[str], checks: Sequence[Check], projects: Sequence[Project]
) -> list[Unchecked]:
    """Return one note for all the `paths` that none of `checks` covers, or no note if each is covered."""
    uncovered = sorted(path for path in paths if not get_required_checks(checks, [path], projects))
    if not uncovered:
        return []
    others = f" or {format_count(len(uncovered) - 1, 'other changed file')}" if len(uncovered) > 1 else ""
    reason = f"no check covers it{others}; add one to sayso.toml, or give one to `sayso pin --check`"
    return [Unchecked(uncovered[0], "runs", reason)]
