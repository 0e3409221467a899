"""Detects the package manager of a project candidate."""

from collections import Counter

from sayso.inventory.candidates import ProjectCandidate
from sayso.languages.artefacts import infer_manager
from sayso.languages.stacks import STACKS


def detect_manager(candidate: ProjectCandidate) -> tuple[str, str]:
    """Return the manager and the evidence for it. Both are "" if no file or command implies one."""
    manifest, stack = candidate.manifest, STACKS[candidate.stack]
    if manifest.declared_manager:
        return manifest.declared_manager, f"its manifest names {manifest.declared_manager}"
    use_counts = _count_manager_uses(candidate)
    if lockfiles := _get_lockfiles_by_manager(candidate):
        manager = max(lockfiles, key=lambda name: (use_counts[name], name == manifest.configured_manager))
        return manager, f"locked by {lockfiles[manager]}"
    file_names = list(candidate.tree.list_children(candidate.directory))
    manager = manifest.configured_manager or infer_manager(candidate.stack, file_names)
    if manager and (manager in use_counts or not use_counts):
        return manager, f"set up for {manager}" if len(stack.managers) > 1 else ""
    if not use_counts:
        return "", ""
    # Most repos also use the default manager to install tools, so its uses have half the weight.
    default = stack.default_manager
    manager = max(use_counts, key=lambda name: (use_counts[name] * (1 if name == default else 2), name != default))
    return manager, next(use.evidence for use in candidate.uses if use.manager == manager)


def list_other_managers(candidate: ProjectCandidate) -> list[str]:
    """Return the other managers that automation uses, unless the manifest or a lockfile determines the manager."""
    if candidate.manifest.declared_manager or _get_lockfiles_by_manager(candidate):
        return []
    return [manager for manager in _count_manager_uses(candidate) if manager != candidate.manager]


def _get_lockfiles_by_manager(candidate: ProjectCandidate) -> dict[str, str]:
    return {candidate.markers[path].manager: path for path in candidate.lockfiles if candidate.markers[path].manager}


def _count_manager_uses(candidate: ProjectCandidate) -> Counter[str]:
    return Counter(use.manager for use in candidate.uses if use.manager)
