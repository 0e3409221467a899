"""Build the pin: a task's ledger overrides the committed policy, and local rulings override both."""

import os
from collections.abc import Iterable, Mapping
from typing import cast

from sayso.config.document import Fields, encode_json, read_document
from sayso.config.records import CheckEntry, Ledger, Policy, ProjectEntry, Rulings
from sayso.config.sources import RULINGS_FILE, read_sources
from sayso.config.validators import LEDGER, POLICY, RULINGS
from sayso.errors import SaysoError
from sayso.languages.artefacts import get_managers, get_toolchain, infer_manager
from sayso.model.pin import Acceptance, Check, Pin, Project
from sayso.state import LEDGER_FILE, POLICY_FILE, SHARED_LEDGER_FILE
from sayso.tree.base import Tree

# The forced and destructive forms of these commands are evaluated separately.
_GIT_VERBS = "add commit restore reset stash tag branch switch checkout merge rebase cherry-pick revert worktree"
DEFAULT_GIT_GRANTS = tuple(f"git {verb}" for verb in (*_GIT_VERBS.split(), "fetch", "pull", "push"))


def load_pin(root: str) -> Pin:
    return build_pin(read_sources(root), os.listdir(root))


def load_pin_with_ledger(root: str, ledger: Fields) -> Pin:
    """Return the pin that would result from storing `ledger`."""
    return build_pin({**read_sources(root), LEDGER_FILE: encode_json(ledger)}, os.listdir(root))


def load_pin_from_tree(tree: Tree) -> Pin:
    """Build the pin from the committable files in `tree`, ignoring local state."""
    sources = {}
    for name in (POLICY_FILE, SHARED_LEDGER_FILE):
        if tree.is_file(name):
            text = tree.read_text(name)
            if text is None:
                raise SaysoError(f"{name} is binary, too large or a link that leaves the repo; fix or delete it")
            sources[name] = text.encode()
    return build_pin(sources, list(tree.list_children(".")))


def build_pin(sources: Mapping[str, bytes], root_names: list[str]) -> Pin:
    """`root_names` lists the repo root. Its lockfiles imply the package manager if the ledger names only a stack."""
    pin = Pin()
    if POLICY_FILE in sources:
        _apply_policy(pin, cast(Policy, read_document(POLICY_FILE, sources[POLICY_FILE], POLICY)))
    name = LEDGER_FILE if LEDGER_FILE in sources else SHARED_LEDGER_FILE
    if name in sources:
        ledger = cast(Ledger, read_document(name, sources[name], LEDGER))
        if ledger["status"] == "pinned":
            _apply_ledger(pin, ledger, root_names)
            pin.sources += (name,)
    if RULINGS_FILE in sources:
        _apply_rulings(pin, cast(Rulings, read_document(RULINGS_FILE, sources[RULINGS_FILE], RULINGS)))
    _grant_checks(pin)
    return pin


def _apply_policy(pin: Pin, policy: Policy) -> None:
    pin.pinned, pin.sources = True, (POLICY_FILE,)
    pin.write_roots = tuple(policy.get("write_roots", ()))
    pin.allow = tuple(policy.get("allow", ()))
    pin.wrappers = tuple(policy.get("wrappers", ()))
    pin.protected = tuple(policy.get("protected", ()))
    pin.rejected = tuple(policy.get("rejected", ()))
    pin.unknown = policy.get("unknown", pin.unknown)
    pin.budget = policy.get("budget")
    pin.new_dependencies = policy.get("new_dependencies", pin.new_dependencies)
    pin.auto_apply = policy.get("auto_apply", pin.auto_apply)
    for fields in policy.get("project", ()):
        project = _create_project(fields)
        pin.projects += (project,)
        pin.checks += tuple(_create_check(check, project.path, project.stack) for check in fields.get("checks", ()))
    pin.stacks = _get_stacks(pin.projects)
    # A fixture stays protected even in a task that does not run its check.
    pin.protected += tuple(check.world for check in pin.checks if check.world)
    _apply_rulings(pin, policy)


def _apply_ledger(pin: Pin, ledger: Ledger, root_names: list[str]) -> None:
    has_policy, pin.pinned = pin.pinned, True
    pin.task, pin.task_id = ledger.get("task", ""), ledger.get("task_id", "")
    pin.write_roots = tuple(ledger.get("write_roots", pin.write_roots if has_policy else (".",)))
    pin.rejected += tuple(ledger.get("rejected_observations", ()))
    pin.budget = ledger.get("budget", pin.budget)
    pin.answers.update(ledger.get("answers", {}))
    _choose_projects(pin, ledger, root_names)
    if "checks" in ledger:
        pin.checks = tuple(_create_check(check, ".", "") for check in ledger["checks"])
    else:
        pin.checks = tuple(check for check in pin.checks if check.stack in pin.stacks)
    if "allowed_command_prefixes" in ledger or not pin.write_roots:
        pin.allow, pin.unknown = tuple(ledger.get("allowed_command_prefixes", ())), "ask"
        for project in pin.projects:
            project.allow = ()
    elif not has_policy:
        pin.allow, pin.unknown = DEFAULT_GIT_GRANTS, "record"


def _choose_projects(pin: Pin, ledger: Ledger, root_names: list[str]) -> None:
    """For each pinned stack, use the policy's projects, else the ledger's, else one project at the root."""
    ledger_projects = [_create_project(fields) for fields in ledger.get("projects", ())]
    pin.stacks = tuple(ledger.get("stack", ())) or pin.stacks or _get_stacks(ledger_projects)
    projects = [project for project in pin.projects if project.stack in pin.stacks]
    for stack in pin.stacks:
        if stack in _get_stacks(projects):
            continue
        implied = [project for project in ledger_projects if project.stack == stack]
        for project in implied or [Project(".", stack, _infer_ledger_manager(stack, ledger, root_names))]:
            project.allow = get_toolchain(stack, project.manager)
            projects.append(project)
    pin.projects = tuple(projects)


def _infer_ledger_manager(stack: str, ledger: Ledger, root_names: list[str]) -> str:
    """The ledger's grants take precedence over lockfiles, which an agent can add."""
    programs = {prefix.split()[0] for prefix in ledger.get("allowed_command_prefixes", ())}
    granted = [manager for manager, names in get_managers(stack).items() if programs.intersection(names)]
    if len(granted) == 1:
        return granted[0]
    rejected = ledger.get("rejected_observations", ())
    return infer_manager(stack, [name for name in root_names if name not in rejected])


def _apply_rulings(pin: Pin, rulings: Rulings) -> None:
    pin.answers.update(rulings.get("answers", {}))
    pin.accepted += tuple(
        Acceptance(fields["rule"], fields.get("subject", ""), fields.get("path", ""), fields["reason"])
        for fields in rulings.get("accept", ())
    )


def _grant_checks(pin: Pin) -> None:
    for check in pin.checks:
        # A check at the root is granted everywhere, and any other only in its own project.
        key = (check.directory, check.stack)
        owners = (project for project in pin.projects if (project.path, project.stack) == key)
        scope = pin if check.directory == "." else next(owners, pin)
        if check.command not in scope.allow:
            scope.allow += (check.command,)
        if check.world and check.world not in pin.protected:
            pin.protected += (check.world,)


def _create_project(fields: ProjectEntry) -> Project:
    return Project(fields.get("path", "."), fields["stack"], fields.get("manager", ""), tuple(fields.get("allow", ())))


def _create_check(fields: CheckEntry, directory: str, stack: str) -> Check:
    return Check(fields["command"], fields.get("folder", directory), stack, fields.get("world", ""))


def _get_stacks(projects: Iterable[Project]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(project.stack for project in projects))
