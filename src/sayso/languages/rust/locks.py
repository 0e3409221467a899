"""Find the mismatches between Cargo.lock and a manifest for which `cargo build --locked` would fail."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from sayso.languages.core.facts import LockMismatch, ParseError, StaleLock
from sayso.languages.rust.manifest import Manifest, Section
from sayso.tree.base import join_path

type Lockfile = dict[str, list[LockedPackage]]  # by package name
_COMPARATOR = re.compile(r"\s*(>=|<=|[\^~=<>]?)\s*(\d+(?:\.\d+){0,2})((?:\.[*xX])*)(?:[-+]\S*)?\s*")


class LockedPackage(NamedTuple):
    version: str
    is_local: bool
    dependencies: list[tuple[str, str]]  # (name, version), with "" as the version if the name is unambiguous


@lru_cache(maxsize=8)
def _parse_lockfile(text: str) -> Lockfile:
    """Cargo always writes the same layout, and parsing it as TOML would take most of the gate's time."""
    packages: Lockfile = {}
    for block in text.split("[[package]]")[1:]:
        header = re.match(r'\s*name\s*=\s*"([^"]+)"\s*version\s*=\s*"([^"]+)"(\s*source)?', block)
        if header is None:
            return {}
        array = block.partition("dependencies")[2].partition("[")[2].partition("]")[0]
        dependencies = re.findall(r'"([^" ]+) ?([^" ]*)[^"]*"', array)
        packages.setdefault(header[1], []).append(LockedPackage(header[2], not header[3], dependencies))
    return packages


def satisfies_requirement(version: str, requirement: str) -> bool:
    """Pre-release tags are not compared, and an unrecognised comparator is satisfied."""
    comparators = filter(None, map(_COMPARATOR.fullmatch, requirement.split(",")))
    return all(_matches_comparator(version, comparator) for comparator in comparators)


def _matches_comparator(version: str, comparator: re.Match[str]) -> bool:
    operator = comparator[1] or ("=" if comparator[3] else "^")
    bound = [int(part) for part in comparator[2].split(".")]
    actual = [int(part) for part in re.findall(r"\d+", version)[: len(bound)]]
    if operator in "^~":
        caret_length = next((index + 1 for index, part in enumerate(bound) if part), len(bound))
        fixed_length = caret_length if operator == "^" else 2
        return actual >= bound and actual[:fixed_length] == bound[:fixed_length]
    if actual == bound:
        return "=" in operator
    return (">" if actual > bound else "<") in operator


def find_stale_locks(manifest: Manifest) -> Iterator[StaleLock]:
    lockfile = join_path(manifest.workspace.directory, "Cargo.lock")
    text = manifest.tree.read_text(lockfile)
    if text is None or not manifest.name:
        return
    packages = _parse_lockfile(text)
    if not packages or "\n<<<<<<<" in text:
        raise ParseError(f"{lockfile} is not laid out as Cargo writes it")
    for mismatch, name, key, requirement, locked in _find_mismatches(manifest, packages):
        line = manifest.find_line(key)
        yield StaleLock(mismatch, name, manifest.path, line, lockfile, "cargo update --workspace", requirement, locked)


def _find_mismatches(manifest: Manifest, packages: Lockfile) -> Iterator[tuple[LockMismatch, str, str, str, str]]:
    """Yield (mismatch, package name, manifest key, requirement, locked version)."""
    is_member = manifest.workspace.has_member(manifest.directory)
    package = next((entry for entry in packages.get(manifest.name, []) if entry.is_local), None)
    if package is None:
        if is_member:
            yield LockMismatch.UNLOCKED, manifest.name, "name", f"the package {manifest.name}", ""
        return
    if manifest.get_setting("version") not in ("", package.version):
        yield LockMismatch.OWN_VERSION, manifest.name, "version", "", package.version
    for requirement in manifest.requirements:
        # Cargo locks optional and dev dependencies only for the members of the workspace.
        is_locked = is_member or not (requirement.is_optional or requirement.section is Section.DEV)
        if not is_locked or requirement.is_orphaned:
            continue
        name, versions = requirement.package, _get_locked_versions(requirement.package, package, packages)
        if not versions:
            yield LockMismatch.UNLOCKED, name, requirement.key, name, ""
        elif not any(satisfies_requirement(version, requirement.version) for version in versions):
            yield LockMismatch.VERSION, name, requirement.key, f"{name} {requirement.version}", versions[0]
    for name in sorted(dict(package.dependencies).keys() - {entry.package for entry in manifest.requirements}):
        yield LockMismatch.UNDECLARED, name, name, "", ""


def _get_locked_versions(name: str, dependent: LockedPackage, packages: Lockfile) -> list[str]:
    versions = (entry.version for entry in packages.get(name, []))
    return [version for version in versions if {(name, ""), (name, version)} & set(dependent.dependencies)]
