"""Which project a path belongs to, and so which checks a change needs and which edits make a run stale."""

from collections.abc import Collection, Iterable, Sequence

from sayso.config.hook_settings import HOOK_SETTINGS
from sayso.languages.registry import get_source_language
from sayso.model.evidence import Run
from sayso.model.pin import Check, Project, is_within
from sayso.paths.classification import can_affect_checks
from sayso.tree.base import get_basename
lazy from sayso.languages.artefacts import get_toolchain
lazy from sayso.languages.stacks import STACKS

_HOOK_PREFIXES = tuple(f"{path}/" for path in HOOK_SETTINGS)


def filter_sources(paths: Iterable[str]) -> set[str]:
    return {path for path in paths if can_affect_checks(path) and not f"{path}/".startswith(_HOOK_PREFIXES)}


def get_required_checks(checks: Sequence[Check], paths: Collection[str], projects: Sequence[Project]) -> list[Check]:
    """Return the `checks` of the projects that own `paths`. A check with no project covers its whole directory."""
    changed = {(project.path, project.stack) for path in paths for project in _get_owning_projects(path, projects)}
    # A workspace member with no checks of its own is tested by an enclosing project.
    without_checks = changed - {(check.directory, check.stack) for check in checks}
    known = {(project.path, project.stack) for project in projects}
    return [
        check
        for check in checks
        if (check.directory, check.stack) in changed
        or any(stack == check.stack and is_within(path, check.directory) for path, stack in without_checks)
        or ((check.directory, check.stack) not in known and any(is_within(path, check.directory) for path in paths))
    ]


def filter_run_inputs(run: Run, paths: Collection[str], projects: Sequence[Project]) -> list[str]:
    """Return the `paths` that `run` may have read: all but those that certainly belong to another stack.

    Projects of one stack can import each other, so an edit in any of them counts.
    """
    if not paths or len({project.stack for project in projects}) < 2:
        return sorted(paths)
    stacks = _get_reachable_stacks(run, projects)
    return sorted(path for path in paths if not stacks or not _belongs_to_other_stack(path, stacks, projects))


def _get_reachable_stacks(run: Run, projects: Sequence[Project]) -> set[str]:
    """Return the stack of the program of `run` or, for a script or task, those of the projects in its directory."""
    program = get_basename(run.command.partition(" ")[0])
    known = (project for project in projects if project.stack in STACKS)
    program_stacks = {project.stack for project in known if program in get_toolchain(project.stack, project.manager)}
    nested_projects = (project for project in projects if is_within(project.path, run.directory))
    return program_stacks or {
        project.stack for project in (*nested_projects, *_get_nearest_projects(run.directory, projects))
    }


def _belongs_to_other_stack(path: str, stacks: set[str], projects: Sequence[Project]) -> bool:
    owners = _get_owning_projects(path, projects)
    # The root also contains shared files, so a project there owns only the source in its language.
    return bool(owners) and all(
        project.stack not in stacks and (project.path != "." or project.stack == get_source_language(path))
        for project in owners
    )


def _get_owning_projects(path: str, projects: Sequence[Project]) -> list[Project]:
    """Return the projects nearest to `path`, preferring those in its language."""
    nearest = _get_nearest_projects(path, projects)
    if len(nearest) < 2:
        return nearest
    return [project for project in nearest if project.stack == get_source_language(path)] or nearest


def _get_nearest_projects(path: str, projects: Iterable[Project]) -> list[Project]:
    depths = {project: len(project.path.removeprefix(".")) for project in projects if is_within(path, project.path)}
    return [project for project, depth in depths.items() if depth == max(depths.values())]
