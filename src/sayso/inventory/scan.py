"""Builds the inventory of a tree: the role of each manifest and lockfile, and the live projects."""

from typing import NamedTuple

from sayso.inventory.candidates import EXCLUDED_ROLES, CandidateIndex, ProjectCandidate, Role
from sayso.inventory.managers import list_other_managers
from sayso.inventory.roles import assign_roles
from sayso.inventory.usage import find_task_checks, find_task_runners, record_tool_uses
from sayso.languages.artefacts import get_toolchain
from sayso.languages.detection import CheckCommand, filter_existing, iter_files
from sayso.languages.stacks import STACKS
from sayso.model.pin import Pin
from sayso.tree.base import Tree, get_basename

# A workspace without a test command uses those of its members, up to this many.
MAX_MEMBER_CHECKS = 4


class Observation(NamedTuple):
    path: str
    stack: str
    manager: str
    role: Role
    evidence: tuple[str, ...]


class DetectedProject(NamedTuple):
    path: str
    stack: str
    manager: str
    evidence: tuple[str, ...]
    other_managers: tuple[str, ...]  # also used by its automation
    members: tuple[str, ...]
    entry_points: tuple[str, ...]
    checks: tuple[CheckCommand, ...]
    programs: tuple[str, ...]  # its toolchain, declared tools and task runners


class Inventory(NamedTuple):
    observations: tuple[Observation, ...]
    projects: tuple[DetectedProject, ...]
    pinned: bool

    @property
    def candidate_stacks(self) -> list[str]:
        """Includes the stacks of leftovers, because those mislead agents."""
        return sorted({item.stack for item in self.observations if item.role not in EXCLUDED_ROLES})

    @property
    def conflict(self) -> bool:
        return len(self.candidate_stacks) > 1 and not self.pinned


def scan_tree(tree: Tree, pin: Pin) -> Inventory:
    index = CandidateIndex(tree)
    record_tool_uses(tree, index)
    assign_roles(tree, index, pin)
    observations = [_build_observation(candidate, path) for candidate in index.all for path in candidate.markers]
    projects = [_build_project(candidate, index) for candidate in index.all if candidate.owner is candidate]
    return Inventory(tuple(sorted(observations)), tuple(projects), pin.pinned)


def serialize_inventory(inventory: Inventory) -> dict[str, object]:
    """Return the JSON document. It becomes a valid ledger once a user sets `status` and `stack`."""
    return {
        "status": "pinned" if inventory.pinned else "unpinned",
        "candidate_stacks": inventory.candidate_stacks,
        "conflict": inventory.conflict,
        "projects": [_serialize_project(project) for project in inventory.projects],
        "observations": [
            {"path": path, "stack": stack, "manager": manager, "role": role.value, "evidence": evidence}
            for path, stack, manager, role, evidence in inventory.observations
        ],
    }


def _serialize_project(project: DetectedProject) -> dict[str, object]:
    checks = [{"command": check.command, "kind": check.kind, "folder": check.directory} for check in project.checks]
    return {
        "path": project.path,
        "stack": project.stack,
        "manager": project.manager,
        "evidence": project.evidence,
        "members": project.members,
        "entry_points": project.entry_points,
        "check_commands": checks,
    }


def _build_observation(candidate: ProjectCandidate, path: str) -> Observation:
    manager = candidate.markers[path].manager
    if candidate.owner and path in candidate.lockfiles and manager not in ("", candidate.manager):
        evidence = f"the project here uses {candidate.manager}"
        return Observation(path, candidate.stack, manager, Role.LEFTOVER, (evidence,))
    return Observation(path, candidate.stack, candidate.manager or manager, candidate.role, candidate.evidence)


def _build_project(root: ProjectCandidate, index: CandidateIndex) -> DetectedProject:
    parts = [candidate for candidate in index.all if candidate.owner is root]
    other_managers = list_other_managers(root)
    programs = (
        *(program for manager in (root.manager, *other_managers) for program in get_toolchain(root.stack, manager)),
        *(tool for part in parts for tool in part.manifest.tools),
        *find_task_runners(root.tree, root.directory),
    )
    return DetectedProject(
        path=root.directory,
        stack=root.stack,
        manager=root.manager,
        evidence=root.evidence,
        other_managers=tuple(other_managers),
        members=tuple(part.directory for part in parts if part is not root),
        entry_points=tuple(dict.fromkeys(entry for part in parts for entry in part.manifest.entry_points)),
        checks=(*_find_checks(root, parts), *_find_owned_task_checks(root, index)),
        programs=tuple(dict.fromkeys(programs)),
    )


def _find_owned_task_checks(root: ProjectCandidate, index: CandidateIndex) -> list[CheckCommand]:
    """Among the projects of one directory, the task runner's checks belong to the one with the most source files."""
    siblings = (candidate for candidate in index.all if candidate.owner and candidate.directory == root.directory)
    largest = max(siblings, key=lambda candidate: candidate.source_count)
    return list(find_task_checks(root.tree, root.directory)) if largest is root else []


def _find_checks(root: ProjectCandidate, parts: list[ProjectCandidate]) -> list[CheckCommand]:
    if root.detector is None:
        return _find_default_checks(root)
    checks = root.detector.find_check_commands(root.tree, root.directory, root.manager)
    if any(check.kind == "test" for check in checks):
        return checks
    member_checks = [*root.detector.find_check_commands(root.tree, part.directory, root.manager) for part in parts]
    member_tests = [check for check in member_checks if check.kind == "test"]
    return member_tests + checks if len(member_tests) <= MAX_MEMBER_CHECKS else checks


def _find_default_checks(root: ProjectCandidate) -> list[CheckCommand]:
    """Return the stack's usual test command, through a wrapper such as `./gradlew` if the project has one."""
    stack = STACKS[root.stack]
    paths = iter_files(root.tree, root.directory)
    has_tests = any("test" in path.removeprefix(root.directory).lower() for path in paths)
    if not has_tests or root.manager not in stack.test_commands:
        return []
    program, _, arguments = stack.test_commands[root.manager].partition(" ")
    wrapper_names = (name for name in stack.managers[root.manager] if "/" in name)
    if wrappers := filter_existing(root.tree, root.directory, *wrapper_names):
        program = f"./{get_basename(wrappers[0])}"
    return [CheckCommand(f"{program} {arguments}", "test", root.directory)]
