"""Resolve names in the standard library for the Python versions that the code runs on."""

import re
from collections.abc import Iterator

from sayso.languages.core.resolution import Miss, MissKind, Resolution, find_near_matches
from sayso.languages.python.lookup.stdlib import LATEST_MINOR, TABLE_MINORS, Entry, list_changed_modules
from sayso.languages.python.project.index import ProjectIndex
from sayso.languages.python.source.guards import Guard
from sayso.tree.base import get_parent, join_path

NEWER_THAN_TABLE = f"it may be newer than Python 3.{LATEST_MINOR}, the last that sayso knows"
# These run on a developer's own interpreter, not on every version that the project supports.
_NOT_SHIPPED = re.compile(r"(^|/)(scripts?|tools?|docs?|examples?|bench\w*|misc|bin|ci|\.\w+)/|noxfile\.py$|\.pyi$")


class Runtime:
    """The Python versions that run the code under `guard` in the file `path`."""

    def __init__(self, projects: ProjectIndex, path: str, guard: Guard) -> None:
        self.path = path
        self.guard = guard
        self.oldest, self.pinned = projects.get_versions(path)

    @property
    def is_reachable(self) -> bool:
        """False in a branch that only an unsupported, older Python would take."""
        oldest_minor = self.oldest.minor if self.oldest else TABLE_MINORS.start
        return self.guard.minors.stop > max(self.guard.minors.start, oldest_minor)

    @property
    def is_newer_than_table(self) -> bool:
        minors = [version.minor for version in (self.oldest, self.pinned) if version]
        return max([self.guard.minors.start, *minors]) > LATEST_MINOR

    def resolve_entry(self, name: str, entry: Entry, owner_minors: range = TABLE_MINORS) -> Resolution:
        """Only `owner_minors` count, because in other versions the miss is the owner's and not that of `name`."""
        if entry.minors == owner_minors or self.guard.is_typing_only:
            return Resolution.found()
        versions = [self.oldest, self.pinned]
        if self.oldest and self.oldest.path != self.path and _NOT_SHIPPED.search(self.path):
            versions = [self.pinned, self.oldest if self.oldest.minor >= entry.minors.stop else None]
        for version in filter(None, versions):
            minor = min(max(version.minor, self.guard.minors.start, owner_minors.start), LATEST_MINOR)
            if minor in self.guard.minors and minor in owner_minors and minor not in entry.minors:
                start, stop, runtime = entry.minors.start, entry.minors.stop, f"Python 3.{minor}"
                detail = f"it was added in 3.{start}" if minor < start else f"it was removed in 3.{stop}"
                miss = Miss(MissKind.VERSION, name, runtime, manifest=version.path, detail=detail, subject=name)
                return Resolution.missing(miss._replace(searched=[f"the standard library of {runtime}"]))
        return Resolution.found()

    def resolve_absent_member(self, owner: Entry, member: str) -> Resolution:
        """Resolve a `member` that no version in the table has."""
        if self.is_newer_than_table:
            return Resolution.unknown(NEWER_THAN_TABLE)
        name, near = f"{owner.name}.{member}", find_near_matches(member, owner.member_names)
        searched = [f"the standard library of Python 3.{TABLE_MINORS[0]} to 3.{LATEST_MINOR}"]
        return Resolution.missing(Miss(MissKind.STDLIB, name, "Python", searched=searched, near=near, subject=name))


def find_affected_modules(before: ProjectIndex, after: ProjectIndex, path: str) -> Iterator[str]:
    """Yield the standard modules that are added or removed if the directory of `path` targets another version."""
    sibling = join_path(get_parent(path), "__init__.py")
    for old, new in zip(before.get_versions(sibling), after.get_versions(sibling), strict=True):
        if old and new and old.minor != new.minor:
            yield from list_changed_modules(min(old.minor, LATEST_MINOR), min(new.minor, LATEST_MINOR))
