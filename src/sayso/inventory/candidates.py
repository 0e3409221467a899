"""A project candidate is the set of manifests and lockfiles of one stack in one directory."""

from collections import Counter
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

from sayso.languages.artefacts import LOCKFILE, MANIFEST, Marker, get_marker
from sayso.languages.detection import Detector, ManifestInfo
from sayso.languages.go import detection as go
from sayso.languages.node import detection as node
from sayso.languages.python import detection as python
from sayso.languages.ruby import detection as ruby
from sayso.languages.rust import detection as rust
from sayso.languages.stacks import STACKS
from sayso.tree.base import Tree, get_basename, get_parent, iter_ancestors

_DETECTORS: dict[str, Detector] = {"go": go, "node": node, "python": python, "ruby": ruby, "rust": rust}
_STACK_BY_SUFFIX = {suffix: name for name, stack in STACKS.items() for suffix in stack.source_suffixes}


class Role(StrEnum):
    LIVE = "live"
    MEMBER = "workspace member"
    LEFTOVER = "leftover"
    FIXTURE = "fixture"
    EXAMPLE = "example"
    VENDORED = "vendored"
    GENERATED = "generated"


# Candidates with these roles do not count towards the repo's stacks.
EXCLUDED_ROLES = (Role.FIXTURE, Role.EXAMPLE, Role.VENDORED, Role.GENERATED)
REJECTED_EVIDENCE = "rejected by the pin"


class ToolUse(NamedTuple):
    """A command in CI or a script that runs one of the stack's programs."""

    manager: str  # "" if the command implies no manager
    evidence: str


class ProjectCandidate:
    def __init__(self, tree: Tree, directory: str, stack: str) -> None:
        self.tree = tree
        self.directory = directory
        self.stack = stack
        self.detector = _DETECTORS.get(stack)
        self.markers: dict[str, Marker] = {}  # by path
        self.source_count = 0  # excludes the files of nested candidates
        self.uses: list[ToolUse] = []
        self.role = Role.LEFTOVER
        self.evidence: tuple[str, ...] = ()
        self.manager = ""
        self.owner: ProjectCandidate | None = None  # the live project that includes it, which may be itself

    def set_role(self, role: Role, *evidence: str) -> None:
        self.role, self.evidence = role, evidence

    @property
    def lockfiles(self) -> list[str]:
        paths = (path for path, marker in self.markers.items() if marker.kind == LOCKFILE)
        return sorted(paths, key=lambda path: self.markers[path].rank)

    @property
    def has_manifest(self) -> bool:
        return any(marker.kind == MANIFEST for marker in self.markers.values())

    @cached_property
    def manifest(self) -> ManifestInfo:
        return self.detector.read_manifest_info(self.tree, self.directory) if self.detector else ManifestInfo()


class CandidateIndex:
    """The candidates of a tree. `all` lists the shallowest first."""

    def __init__(self, tree: Tree) -> None:
        self._candidates: dict[tuple[str, str], ProjectCandidate] = {}
        for path in tree.paths:
            marker = _get_file_marker(path)
            if marker and marker.kind in (MANIFEST, LOCKFILE):
                directory = get_parent(path)
                if marker.stack == "python" and get_basename(directory) == "requirements":
                    directory = get_parent(directory)
                candidate = ProjectCandidate(tree, directory, marker.stack)
                self._candidates.setdefault((directory, marker.stack), candidate).markers[path] = marker
        keys = sorted(self._candidates, key=lambda key: (key[0] != ".", key[0].count("/"), key))
        self.all = [self._candidates[key] for key in keys]
        self._count_sources(tree)

    def get(self, directory: str, stack: str) -> ProjectCandidate | None:
        return self._candidates.get((directory, stack))

    def list_ancestors(self, candidate: ProjectCandidate) -> list[ProjectCandidate]:
        """Return the candidates of the same stack above `candidate`, nearest first."""
        ancestors = (self.get(directory, candidate.stack) for directory in iter_ancestors(candidate.directory))
        return [ancestor for ancestor in ancestors if ancestor]

    def find_nearest(self, directory: str, stack: str) -> ProjectCandidate | None:
        candidates = (self.get(path, stack) for path in (directory, *iter_ancestors(directory)))
        return next(filter(None, candidates), None)

    def _count_sources(self, tree: Tree) -> None:
        counts = Counter((get_parent(path), _STACK_BY_SUFFIX.get("." + path.rpartition(".")[2])) for path in tree.paths)
        for (directory, stack), count in counts.items():
            if stack and (candidate := self.find_nearest(directory, stack)):
                candidate.source_count += count


def _get_file_marker(path: str) -> Marker | None:
    """`requirements/dev.txt` has the marker of `requirements-dev.txt`."""
    name = get_basename(path)
    marker = get_marker(name)
    if marker is None and "requirements/" in path:
        return get_marker(f"{get_basename(get_parent(path))}-{name}")
    return marker
