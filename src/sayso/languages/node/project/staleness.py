"""Compare manifests with their lockfiles."""

import re
from collections.abc import Iterator
from functools import cache

from sayso.languages.core.facts import LockMismatch, ParseError, StaleLock
from sayso.languages.node.project import manifests
from sayso.languages.node.project.lockfiles import LOCKFILE_CLASSES, Lockfile
from sayso.languages.node.project.manifests import Manifest, Packages
from sayso.languages.node.project.versions import ranges_intersect
from sayso.nested import get_table
from sayso.tree.base import get_basename, get_parent, iter_ancestors, join_path

# The key of a pnpm override: `name`, `name@range` or `parent@range>name@range`.
_SELECTOR = r"(?:(?P<parent>@?[^@>]+)(?:@.*[^ |@])?>)?(?P<name>@?[^@>]+)(?:@(?P<range>.*))?"


class Lockfiles:
    """The lockfiles of one tree, each read once."""

    def __init__(self, packages: Packages) -> None:
        self.packages, self.tree = packages, packages.tree
        self._list_in = cache(lambda directory: list(self._read_directory(directory)))

    def find_installing(self, path: str, name: str) -> Lockfile | None:
        """Return the nearest lockfile above `path` that installs the package `name`."""
        lockfiles = (*self._list_in(directory) for directory in iter_ancestors(path))
        return next((lockfile for lockfile in lockfiles if lockfile.installs(name)), None)

    def find_stale(self, path: str) -> Iterator[StaleLock]:
        """Check the manifest `path`, or every manifest that the lockfile or workspace file `path` covers."""
        for manifest in self._list_manifests(path):
            lockfiles = self._list_in(manifest.directory) or self._list_in_workspace(manifest)
            mismatches = [list(_Comparison(self.packages, manifest, lockfile).run()) for lockfile in lockfiles]
            # If several package managers have left a lockfile, one that is up to date is enough.
            yield from min(mismatches, key=len, default=())

    def _list_manifests(self, path: str) -> list[Manifest]:
        workspace = None if get_basename(path) == manifests.MANIFEST else self.packages.find_workspace(path)
        if workspace and workspace.directory == get_parent(path):
            return list(map(self.packages.read, workspace.manifest_paths))
        return [manifest] if (manifest := self.packages.find_in(get_parent(path))) else []

    def _list_in_workspace(self, manifest: Manifest) -> list[Lockfile]:
        workspace = self.packages.find_workspace(manifest.path)
        return self._list_in(workspace.directory) if workspace and workspace.includes(manifest.directory) else []

    def _read_directory(self, directory: str) -> Iterator[Lockfile]:
        for name, lockfile_class in LOCKFILE_CLASSES.items():
            if not self.tree.is_file(path := join_path(directory, name)):
                continue
            manifest = self.packages.find_in(directory)
            if manifest is None or manifest.manager in ("", lockfile_class.manager):
                if (text := self.tree.read_text(path)) is None:
                    raise ParseError(f"{path} is binary or too large")
                yield lockfile_class(path, text)


class _Comparison:
    """One manifest and one lockfile."""

    def __init__(self, packages: Packages, manifest: Manifest, lockfile: Lockfile) -> None:
        self.packages, self.manifest, self.lockfile = packages, manifest, lockfile
        self.directory = manifests.get_relative_path(get_parent(lockfile.path), manifest.directory)
        self.recorded_ranges = lockfile.get_recorded_ranges(self.directory)
        root = packages.find_in(get_parent(lockfile.path))
        self.root_data = root.data if root else {}

    def run(self) -> Iterator[StaleLock]:
        manifest, lockfile = self.manifest, self.lockfile
        for name, version_range in manifests.get_ranges(manifest.data, manifests.INSTALLED_SECTIONS).items():
            if not lockfile.accepts(self.directory, name, version_range) and not self._needs_no_entry(name):
                yield self._report(name, f"{name} {version_range}")
            elif (catalog_range := self._find_unlocked_catalog_range(name)) is not None:
                yield self._report(name, f"{name} {catalog_range} through the catalog")
        runtimes = manifest.get_runtime_ranges() if lockfile.manager == "pnpm" else {}
        for name, version_range in runtimes.items():
            if name not in manifest.dependencies and not lockfile.accepts(self.directory, name, version_range):
                yield self._report(name, f"{name} {version_range}")
        for name in sorted(set(self.recorded_ranges or ()).difference(manifest.dependencies, runtimes)):
            yield self._report(name, mismatch=LockMismatch.UNDECLARED)
        yield from self._find_unlocked_overrides()

    def _report(self, name: str, requirement: str = "", mismatch: LockMismatch = LockMismatch.UNLOCKED) -> StaleLock:
        line, lockfile = self.manifest.find_dependency_line(name), self.lockfile
        return StaleLock(mismatch, name, self.manifest.path, line, lockfile.path, lockfile.refresh_command, requirement)

    def _find_unlocked_overrides(self) -> Iterator[StaleLock]:
        if self.directory != "." or (recorded := self.lockfile.get_overrides()) is None:
            return
        workspace = self.packages.find_workspace(self.manifest.path)
        settings = workspace.settings if workspace and workspace.directory == self.manifest.directory else {}
        overrides = get_table(settings, "overrides")
        # From version 11, pnpm ignores the `pnpm` field of package.json.
        if not overrides and ranges_intersect(self.manifest.get_pnpm_range(), "<11"):
            overrides = get_table(self.manifest.data, "pnpm", "overrides")
        for name, value in overrides.items():
            is_reference = not isinstance(value, str) or value.startswith(("$", "&", "*")) or ":" in value
            if name not in recorded or not (is_reference or recorded[name] == value):
                yield self._report(name, f"{name} {value} through an override")

    def _needs_no_entry(self, name: str) -> bool:
        if self.recorded_ranges is None:  # Yarn 1 omits workspace members.
            workspace = self.packages.find_workspace(self.manifest.path)
            return bool(workspace and workspace.find_member(name))
        if name not in self.recorded_ranges:
            return self._is_removed_by_override(name)
        is_overridden = any(name in get_table(self.root_data, key) for key in ("overrides", "resolutions"))
        if is_overridden and self.lockfile.manager == "npm":
            return True
        # An optional dependency that could not be fetched is recorded but not installed.
        is_optional = get_table(self.manifest.data, "optionalDependencies").get(name) == self.recorded_ranges[name]
        return is_optional or self.packages.is_local(self.manifest, name)

    def _find_unlocked_catalog_range(self, name: str) -> str | None:
        protocol, _, catalog = self.manifest.dependencies[name].partition(":")
        workspace = self.packages.find_workspace(self.manifest.path) if protocol == "catalog" else None
        version_range = workspace.get_catalog(catalog).get(name) if workspace else None
        if not isinstance(version_range, str) or version_range.startswith(("&", "*")):  # a YAML anchor or alias
            return None
        resolutions = get_table(self.root_data, "resolutions") if self.lockfile.manager == "yarn" else {}
        if any(re.search(rf"(^|/){re.escape(name)}(@|$)", selector) for selector in resolutions):
            return None  # Yarn locks the range of the resolution instead.
        return None if self.lockfile.accepts_catalog_entry(catalog, name, version_range) else version_range

    def _is_removed_by_override(self, name: str) -> bool:
        """pnpm's override "-" keeps the dependencies that it selects out of the lockfile."""
        overrides = self.lockfile.get_overrides() or {}
        for selector in (re.fullmatch(_SELECTOR, key) for key, value in overrides.items() if value == "-"):
            if selector and selector["name"] == name and selector["parent"] in (None, self.manifest.name):
                if ranges_intersect(selector["range"] or "*", self.manifest.dependencies[name]):
                    return True
        return False
