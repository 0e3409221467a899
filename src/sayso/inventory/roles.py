"""Assigns each project candidate a role, the evidence for that role, and the live project that owns it."""

from sayso.inventory.candidates import EXCLUDED_ROLES, REJECTED_EVIDENCE, CandidateIndex, ProjectCandidate, Role
from sayso.inventory.directory_roles import AMBIGUOUS_NAMES, DECISIVE_NAMES, RoleHint, find_hint, read_attribute_hints
from sayso.inventory.managers import detect_manager
from sayso.languages.stacks import STACKS
from sayso.model.pin import Pin
from sayso.paths.globs import matches_glob
from sayso.text import format_count
from sayso.tree.base import Tree, get_basename, get_parent, iter_ancestors

# A candidate that no automation runs needs this many source files to count as more than a stray script.
MIN_SOURCE_COUNT = 3
# If it also lacks a lockfile, it needs this fraction of the source count of another stack in its directory.
MIN_SOURCE_RATIO = 0.2
_PLATFORM_DIRECTORIES = ("android", "ios", "macos")  # as Flutter and React Native generate them


def assign_roles(tree: Tree, index: CandidateIndex, pin: Pin) -> None:
    attribute_hints = read_attribute_hints(tree)
    pinned = {(project.path, project.stack) for project in pin.projects}
    for candidate in index.all:
        if _is_rejected(candidate, pin):
            candidate.set_role(Role.LEFTOVER, REJECTED_EVIDENCE)
        elif candidate.has_manifest and (candidate.directory, candidate.stack) in pinned:
            _mark_live(candidate, "pinned")
        elif exclusion := _find_exclusion(candidate, index, attribute_hints):
            candidate.set_role(*exclusion)
        elif not candidate.has_manifest:
            candidate.set_role(Role.LEFTOVER, "a lockfile with no manifest beside it")
        else:
            _assign_role_from_evidence(candidate, index)
    if not any(candidate.owner for candidate in index.all):
        _promote_fallback_projects(index, pin)


def _is_rejected(candidate: ProjectCandidate, pin: Pin) -> bool:
    manifests = set(candidate.markers) - set(candidate.lockfiles)
    directories = {candidate.directory, *iter_ancestors(candidate.directory)} - {"."}
    return bool(directories.intersection(pin.rejected) or (manifests and manifests.issubset(pin.rejected)))


def _find_exclusion(
    candidate: ProjectCandidate, index: CandidateIndex, attribute_hints: list[RoleHint]
) -> tuple[Role, str] | None:
    """Return one of `EXCLUDED_ROLES` and its evidence, if any applies."""
    directory = candidate.directory
    if directory == ".":
        return None
    hint = find_hint(directory, DECISIVE_NAMES)
    if hint and not (hint.directory == directory and _is_regular_member(candidate, index)):
        return hint.role, f"lies in {hint.directory}/"
    for hint in attribute_hints:
        if any(matches_glob(hint.directory, path) for path in (directory, *iter_ancestors(directory))):
            return hint.role, ".gitattributes marks its directory so"
    for ancestor in index.list_ancestors(candidate):
        if ancestor.role in EXCLUDED_ROLES:
            return ancestor.role, f"lies in {ancestor.directory}/"
    if candidate.manifest.generated_reason:
        return Role.GENERATED, candidate.manifest.generated_reason
    if _is_platform_shell(candidate, index):
        return Role.GENERATED, "the platform shell of the app above it"
    return None


def _is_regular_member(candidate: ProjectCandidate, index: CandidateIndex) -> bool:
    """Return whether a workspace lists `candidate` among its packages, as with `packages/template-parser`."""
    return bool(_find_workspace(candidate, index)) and not index.get(get_parent(candidate.directory), candidate.stack)


def _is_platform_shell(candidate: ProjectCandidate, index: CandidateIndex) -> bool:
    if get_basename(candidate.directory) not in _PLATFORM_DIRECTORIES or candidate.uses:
        return False
    return any(index.get(get_parent(candidate.directory), stack) for stack in STACKS if stack != candidate.stack)


def _assign_role_from_evidence(candidate: ProjectCandidate, index: CandidateIndex) -> None:
    workspace = _find_workspace(candidate, index)
    ancestors = [workspace] if workspace else index.list_ancestors(candidate)
    owner = next((ancestor.owner for ancestor in ancestors if ancestor.owner), None)
    hint = find_hint(candidate.directory, AMBIGUOUS_NAMES)
    if hint and not _is_hint_overridden(candidate, hint, workspace, owner):
        candidate.set_role(hint.role, f"lies in {hint.directory}/")
    elif owner and workspace and not _has_other_manager(candidate, owner):
        _attach_to_owner(candidate, owner, Role.MEMBER, f"in the workspace at {workspace.directory}")
    elif owner and not _is_independent(candidate, owner, hint):
        if candidate.manifest.empty_reason:
            candidate.set_role(Role.LEFTOVER, candidate.manifest.empty_reason)
        else:
            _attach_to_owner(candidate, owner, Role.LIVE, f"part of the project at {owner.directory}")
    elif reason := _find_leftover_reason(candidate, index):
        candidate.set_role(Role.LEFTOVER, reason)
    else:
        _mark_live(candidate)


def _find_workspace(candidate: ProjectCandidate, index: CandidateIndex) -> ProjectCandidate | None:
    """For a stack without a detector, a build file is assumed to include every candidate below it."""
    for ancestor in index.list_ancestors(candidate):
        path = candidate.directory.removeprefix(f"{ancestor.directory}/")
        if ancestor.owner and (not candidate.detector or _is_member_path(path, ancestor.manifest.members)):
            return ancestor
    return None


def _is_member_path(path: str, globs: tuple[str, ...]) -> bool:
    matches = [glob for glob in globs if matches_glob(glob.lstrip("!"), path)]
    return bool(matches) and not any(glob.startswith("!") for glob in matches)


def _is_hint_overridden(
    candidate: ProjectCandidate, hint: RoleHint, workspace: ProjectCandidate | None, owner: ProjectCandidate | None
) -> bool:
    """A test suite or a package named `build` is live, but the sample projects inside one are not."""
    if hint.directory == candidate.directory:
        is_top_level = "/" not in hint.directory
        return bool(workspace or candidate.uses or (is_top_level and candidate.lockfiles and candidate.source_count))
    differs_from_owner = owner is None or _has_other_manager(candidate, owner)
    return bool(candidate.uses) and get_parent(candidate.directory) == hint.directory and differs_from_owner


def _has_other_manager(candidate: ProjectCandidate, owner: ProjectCandidate) -> bool:
    return bool(candidate.lockfiles) and detect_manager(candidate)[0] not in ("", owner.manager)


def _is_independent(candidate: ProjectCandidate, owner: ProjectCandidate, hint: RoleHint | None) -> bool:
    if _has_other_manager(candidate, owner):
        return True
    if hint or candidate.directory.startswith(".") or candidate.manifest.empty_reason:
        return False
    if candidate.lockfiles:
        return candidate.source_count > 0
    return _is_in_use(candidate) and get_basename(candidate.directory) not in ("doc", "docs")


def _is_in_use(candidate: ProjectCandidate) -> bool:
    return bool(candidate.uses) and candidate.source_count >= MIN_SOURCE_COUNT


def _find_leftover_reason(candidate: ProjectCandidate, index: CandidateIndex) -> str:
    if candidate.manifest.empty_reason and not candidate.lockfiles and not _is_in_use(candidate):
        return f"{candidate.manifest.empty_reason}, and has no lockfile"
    if candidate.uses or candidate.manifest.members:
        return ""
    source_count = _count_all_sources(candidate, index)
    if not source_count:
        return "nothing runs it, and it has no source files"
    for other in index.all:
        if other.stack == candidate.stack or not other.uses or find_hint(other.directory, DECISIVE_NAMES):
            continue
        if source_count < MIN_SOURCE_COUNT:
            return f"nothing runs it, and it has only {format_count(source_count, 'source file')}"
        if other.directory == candidate.directory:
            if candidate.lockfiles or source_count >= MIN_SOURCE_RATIO * _count_all_sources(other, index):
                return ""
            return f"nothing runs it and it has no lockfile, while {other.uses[0].evidence}"
    return ""


def _count_all_sources(candidate: ProjectCandidate, index: CandidateIndex) -> int:
    """Include the sources of nested candidates if `candidate` is a workspace."""
    if candidate.detector and not candidate.manifest.members:
        return candidate.source_count
    nested = (other for other in index.all if candidate in index.list_ancestors(other))
    return candidate.source_count + sum(other.source_count for other in nested)


def _promote_fallback_projects(index: CandidateIndex, pin: Pin) -> None:
    """A new repo has a manifest but no code yet, and a collection of examples has only examples."""
    eligible = [candidate for candidate in index.all if candidate.has_manifest and not _is_rejected(candidate, pin)]
    leftovers = [candidate for candidate in eligible if candidate.role == Role.LEFTOVER]
    fallbacks = leftovers or [candidate for candidate in eligible if candidate.role == Role.EXAMPLE]
    with_sources = [candidate for candidate in fallbacks if candidate.source_count]
    for candidate in with_sources or fallbacks:
        if not any(ancestor.owner for ancestor in index.list_ancestors(candidate)):
            _mark_live(candidate, "the repo holds no other project")


def _mark_live(candidate: ProjectCandidate, reason: str = "") -> None:
    manager, manager_evidence = detect_manager(candidate)
    candidate.owner = candidate
    candidate.manager = manager or STACKS[candidate.stack].default_manager
    evidence = [reason, *(use.evidence for use in candidate.uses[:1]), manager_evidence]
    if candidate.source_count:
        evidence.append(format_count(candidate.source_count, "source file"))
    candidate.set_role(Role.LIVE, *dict.fromkeys(filter(None, evidence)))


def _attach_to_owner(candidate: ProjectCandidate, owner: ProjectCandidate, role: Role, reason: str) -> None:
    candidate.owner, candidate.manager = owner, owner.manager
    candidate.set_role(role, reason, *(use.evidence for use in candidate.uses[:1]))
