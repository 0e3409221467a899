"""Find the mismatches between a manifest and its lockfile."""

import hashlib
import json
import re
from collections.abc import Iterator
from contextlib import suppress

from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_version

from sayso.languages.core.facts import LockMismatch, StaleLock
from sayso.languages.python.project.index import ProjectIndex, find_parser
from sayso.languages.python.project.locks import FROM_SOURCE, TOOLS_BY_LOCKFILE, is_lockfile, is_pylock
from sayso.languages.python.project.requirements import HEADER_LENGTH, Group, Requirement, find_line, parse_toml
from sayso.nested import get_table
from sayso.tree.base import Tree, get_basename, get_parent, iter_ancestors, join_path

_COMPILE_COMMAND = re.compile(r"^# +((?:pip-compile|uv pip compile|uv export)\b.*)", re.M)
# With one of these, `uv export` omits some of the project's dependencies, or exports another project's.
_PARTIAL_EXPORT = re.compile(r" --(only-\w+|no-emit-package|prune|package|script|project|directory)\b")
_PYLOCK_COMMANDS = {"uv": "uv export -o {}", "pdm": "pdm export -f pylock -o {}"}
_NEVER_COMPILED = {"pip", "setuptools", "distribute"}


def find_stale_locks(projects: ProjectIndex, path: str) -> Iterator[StaleLock]:
    """Compare each pair of a manifest and a lockfile of which `path` is one."""
    directory = get_parent(path)
    if is_lockfile(path):
        manifests = [*projects.tree.find_by_name("pyproject.toml"), join_path(directory, "Pipfile")]
        manifests += [sibling for sibling in projects.list_paths(directory) if sibling.endswith(".in")]
    else:
        manifests = [path, re.sub(r"\.txt$", ".in", path), join_path(directory, "pyproject.toml")]
    for manifest in dict.fromkeys(manifests):
        for lockfile in _list_lockfiles(projects, manifest) if projects.tree.is_file(manifest) else ():
            if path in (manifest, lockfile) and find_parser(manifest):
                yield from _Comparison(projects, manifest, lockfile).list_mismatches()


def _read_header_command(tree: Tree, path: str) -> str:
    """Return the command that generated the lockfile `path`, or "" if its header records none."""
    match = _COMPILE_COMMAND.search((tree.read_text(path) or "")[:HEADER_LENGTH])
    return match[1] if match else ""


def _list_lockfiles(projects: ProjectIndex, manifest: str) -> list[str]:
    directory, name = get_parent(manifest), get_basename(manifest)
    candidates = []
    if name == "Pipfile":
        candidates = [manifest + ".lock"]
    elif name.endswith(".in"):
        candidates = [manifest.removesuffix(".in") + ".txt"]
    elif name == "pyproject.toml":
        workspaces = [root for root in iter_ancestors(directory) if projects.is_workspace_member(directory, root)]
        candidates = [join_path(directory, lockfile) for lockfile in ("uv.lock", "poetry.lock", "pdm.lock")]
        candidates += [join_path(root, "uv.lock") for root in workspaces[:1]]
        if name in _read_header_command(projects.tree, join_path(directory, "requirements.txt")):
            candidates.append(join_path(directory, "requirements.txt"))
    candidates += [path for path in projects.list_paths(directory) if _is_pylock_of(projects, path, manifest)]
    return list(filter(projects.tree.is_file, candidates))


def _is_pylock_of(projects: ProjectIndex, path: str, manifest: str) -> bool:
    """Return whether `path` should list every main dependency of `manifest`. PEP 751 records no input file."""
    name = get_basename(manifest)
    if not is_pylock(path) or not (name == "pyproject.toml" or name.endswith(".in")):
        return False
    command = _read_header_command(projects.tree, path)
    if command and not command.startswith("uv export"):
        return name in map(get_basename, command.split())
    if name != "pyproject.toml" or _PARTIAL_EXPORT.search(command):
        return False
    # A named variant may lock only a dependency group, unless it installs the project itself.
    is_complete = bool(command) or get_basename(path) == "pylock.toml"
    return is_complete or projects.read_manifest(manifest).name in projects.read_lock(path).packages


def _excludes_all(expected: SpecifierSet, versions: list[str]) -> bool:
    """An empty version, as a package from a directory has, satisfies any `expected`."""
    return bool(versions) and all(version and not expected.contains(version, prereleases=True) for version in versions)


class _Comparison:
    """Compares one manifest with one lockfile."""

    def __init__(self, projects: ProjectIndex, manifest_path: str, lock_path: str) -> None:
        self.tree = projects.tree
        self.manifest = projects.read_manifest(manifest_path)
        self.manifest_text = self.tree.read_text(manifest_path) or ""
        self.lock = projects.read_lock(lock_path)
        self.tool = TOOLS_BY_LOCKFILE.get(get_basename(lock_path))
        self.own_entries = self.lock.packages.get(self.manifest.name, [])
        self.recorded = self.own_entries[0].declared if self.own_entries else None
        self.has_overrides = "override" in (self.tree.read_text(join_path(lock_path, "../pyproject.toml")) or "")

    def list_mismatches(self) -> list[StaleLock]:
        mismatches = [] if self.manifest.unknown_reason else list(self._iter_mismatches())
        if not mismatches and self.lock.manifest_hash and self.lock.manifest_hash not in self._compute_poetry_hashes():
            return [self._build_mismatch(LockMismatch.CONTENT_HASH, get_basename(self.lock.path))]
        return mismatches

    def _build_mismatch(self, kind: LockMismatch, name: str, line: int = 1, *versions: str) -> StaleLock:
        """`versions` are the requirement and the locked version."""
        command = f"pip-compile {self.manifest.path}"
        if is_pylock(self.lock.path):
            template = _PYLOCK_COMMANDS.get(self.lock.created_by, "pip lock -o {} .")
            command = template.format(get_basename(self.lock.path))
        command = f"{self.tool} lock" if self.tool else _read_header_command(self.tree, self.lock.path) or command
        return StaleLock(kind, name, self.manifest.path, line, self.lock.path, command, *versions)

    def _iter_mismatches(self) -> Iterator[StaleLock]:
        manifest = self.manifest
        lockable = [item for item in manifest.requirements if item.group in (Group.MAIN, Group.OPTIONAL)]
        for item in lockable:
            if item.name not in ("", manifest.name) and self._must_be_locked(item) and (result := self._compare(item)):
                yield self._build_mismatch(result[0], item.name, item.line, item.name + item.specifier, result[1])
        # uv.lock records the version of each workspace member, unless that is dynamic.
        versions = [entry.version for entry in self.own_entries if entry.version and self.tool == "uv"]
        if manifest.version and versions:
            if canonicalize_version(manifest.version) not in map(canonicalize_version, versions):
                line = find_line(self.manifest_text, "version")
                yield self._build_mismatch(LockMismatch.OWN_VERSION, manifest.name, line, manifest.version, versions[0])
        if not manifest.includes:
            for name in sorted(self._get_direct_names() - {item.name for item in lockable} - {manifest.name}):
                yield self._build_mismatch(LockMismatch.UNDECLARED, name)

    def _must_be_locked(self, item: Requirement) -> bool:
        if self.tool and not (self.tool == "pdm" and 'groups = ["default"]' in self.lock.header):
            return True
        return item.group is Group.MAIN and not (item.name in _NEVER_COMPILED or item.has_marker or item.is_local)

    def _compare(self, item: Requirement) -> tuple[LockMismatch, str] | None:
        """Return the kind of mismatch for `item`, and what the lockfile records."""
        versions = [entry.version for entry in self.lock.packages.get(item.name, ())]
        specifiers = sorted(specifier for name, specifier in self.recorded or () if name == item.name)
        if not specifiers and (self.recorded is not None or not (versions or item.has_marker)):
            return LockMismatch.UNLOCKED, ""
        with suppress(ValueError):  # A constraint or version that is not PEP 440 cannot be compared.
            expected = SpecifierSet(item.specifier)
            if specifiers and FROM_SOURCE not in specifiers and expected not in map(SpecifierSet, specifiers):
                return LockMismatch.VERSION, f"{item.name}{specifiers[0] or ' of any version'}"
            may_differ = item.has_marker or (self.has_overrides and specifiers)
            if not may_differ and _excludes_all(expected, versions):
                return LockMismatch.VERSION, f"version {versions[0]}"
        return None

    def _get_direct_names(self) -> set[str]:
        """Return the packages that are locked only because the manifest declared them."""
        if self.recorded is not None:
            return {name for name, _ in self.recorded}
        packages = self.lock.packages if self.tool in ("poetry", "pdm") else {}
        return packages.keys() - {*entry.dependencies for entries in packages.values() for entry in entries}

    def _compute_poetry_hashes(self) -> set[str]:
        """Poetry hashes the dependency tables. Which of them it includes depends on its release."""
        data = parse_toml(self.manifest_text)
        legacy_keys = ("dependencies", "source", "extras", "dev-dependencies")
        poetry_keys = (*legacy_keys, "group")
        project_keys = ("requires-python", "dependencies", "optional-dependencies")
        poetry = {key: value for key, value in get_table(data, "tool", "poetry").items() if key in poetry_keys}
        project = {key: value for key, value in get_table(data, "project").items() if key in project_keys}
        nested = {"tool": {"poetry": poetry}} | ({"project": project} if project else {})
        groups = {"dependency-groups": data.get("dependency-groups")}
        forms = [dict.fromkeys(legacy_keys) | poetry, nested, nested | groups]
        return {hashlib.sha256(json.dumps(form, sort_keys=True, default=str).encode()).hexdigest() for form in forms}
