"""Resolve an import path to the standard library, a directory of the repo, or a required module."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from sayso.languages.core.facts import ParseError, ReferenceKind
from sayso.languages.core.paths import resolve_absent_path
from sayso.languages.core.resolution import Miss, MissKind, Resolution, find_near_matches
from sayso.languages.go import stdlib
from sayso.languages.go.modfile import Manifest, Replacement, parse_manifest
from sayso.languages.go.source import SourceFile, load_source
from sayso.tree.base import Tree, get_basename, get_parent, join_path

# From this minor version on, go.mod lists every module that supplies an imported package.
_COMPLETE_REQUIREMENTS_MINOR = 17


class ResolvedImport(NamedTuple):
    resolution: Resolution
    directory: str = ""  # of the package's source, if the repo contains it


def _is_within(import_path: str, module: str) -> bool:
    return import_path == module or import_path.startswith(module + "/")


class Project:
    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.get_manifest = cache(self._read_manifest)
        self.get_source = cache(self._read_source)
        self._imports: dict[tuple[str, str], ResolvedImport] = {}

    def _read_source(self, path: str) -> SourceFile:
        return load_source(self.tree.read_text(path) or "")

    def _read_manifest(self, path: str) -> Manifest:
        try:
            manifest = parse_manifest(path, self.tree.read_text(path) or "")
        except ParseError as error:
            raise ParseError(f"{path} cannot be read: {error}") from None
        if get_basename(path) == "go.mod" and not manifest.module:
            raise ParseError(f"{path} names no module")
        return manifest

    def find_manifest(self, path: str, name: str = "go.mod") -> Manifest | None:
        manifest_path = self.tree.find_nearest(name, path)
        return self.get_manifest(manifest_path) if manifest_path else None

    def get_workspace(self, manifest: Manifest) -> list[Manifest]:
        """Return `manifest`, then the go.work that uses it, if any, and the other members of that workspace."""
        work = self.find_manifest(manifest.path, "go.work")
        paths = [join_path(work.directory, directory, "go.mod") for directory, _ in work.uses] if work else []
        if work is None or manifest.path not in paths:
            return [manifest]
        others = [self.get_manifest(path) for path in paths if path != manifest.path and self.tree.is_file(path)]
        return [manifest, work, *others]

    def find_replacement(self, manifest: Manifest, module: str, version: str) -> Replacement | None:
        """go.work takes precedence over go.mod, and an entry for `version` over one for every version."""
        for member in sorted(self.get_workspace(manifest), key=lambda member: bool(member.module)):
            for replacement in sorted(member.replacements, key=lambda replacement: not replacement.version):
                if replacement.module == module and replacement.version in ("", version):
                    return replacement
        return None

    def get_minor_range(self, path: str) -> tuple[int, int]:
        """Return the oldest and the newest minor version of Go that the go.mod of `path` names."""
        try:
            manifest = self.find_manifest(path)
        except ParseError:
            manifest = None
        return (manifest.oldest_minor, manifest.newest_minor) if manifest else (stdlib.MINOR_VERSION,) * 2

    def list_go_files(self, directory: str) -> list[str]:
        names = (name for name in self.tree.list_children(directory) if name.endswith(".go") and name[0] not in "_.")
        return [join_path(directory, name) for name in sorted(names)]

    def resolve_import(self, path: str, import_path: str) -> ResolvedImport:
        key = (get_parent(path), import_path)
        if key not in self._imports:
            try:
                self._imports[key] = self._resolve_import(path, import_path)
            except ParseError as error:
                self._imports[key] = ResolvedImport(Resolution.unknown(str(error)))
        return self._imports[key]

    def _resolve_import(self, path: str, import_path: str) -> ResolvedImport:
        if import_path in stdlib.PACKAGES or import_path == "C":
            return ResolvedImport(Resolution.found())
        manifest = self.find_manifest(path)
        if manifest is None:
            return ResolvedImport(Resolution.unknown("no go.mod covers this file"))
        owner, separator, _ = f"{import_path}/".rpartition("/internal/")
        importer = join_path(manifest.module, get_parent(path.removeprefix(f"{manifest.directory}/")))
        if separator and "." in owner and not _is_within(importer, owner):
            miss = Miss(MissKind.PRIVATE, import_path, owner, detail="it is an internal package")
            return ResolvedImport(Resolution.missing(miss._replace(rule=ReferenceKind.IMPORT)))
        providers = sorted(self._iter_providers(manifest, import_path), key=lambda provider: -len(provider[0]))
        if results := [self._resolve_in_module(manifest, import_path, *provider) for provider in providers]:
            return next((result for result in results if not result.resolution.is_missing), results[0])
        if "." not in import_path.partition("/")[0]:
            return ResolvedImport(self._resolve_nonstandard(manifest, import_path))
        return ResolvedImport(self._resolve_undeclared(manifest, import_path))

    def _iter_providers(self, manifest: Manifest, import_path: str) -> Iterator[tuple[str, str]]:
        """Yield each module that could contain `import_path`, with its directory in the repo or ""."""
        members = [member for member in self.get_workspace(manifest) if member.module]
        directories = {member.module: member.directory for member in members}
        yield from ((module, directory) for module, directory in directories.items() if _is_within(import_path, module))
        for module, version, *_ in (*member.requirements for member in members):
            if _is_within(import_path, module) and module not in directories:
                replacement = self.find_replacement(manifest, module, version)
                if replacement is None or replacement.target_version or replacement.target.startswith("/"):
                    yield module, ""
                else:
                    yield module, join_path(replacement.base_directory, replacement.target)

    def _resolve_in_module(self, manifest: Manifest, import_path: str, module: str, root: str) -> ResolvedImport:
        subpath = import_path.removeprefix(module)
        if not root:
            if re.match(r"/v([2-9]|\d\d)(/|$)", subpath):  # another major version is another module
                return ResolvedImport(self._resolve_undeclared(manifest, import_path))
            return self._resolve_external(manifest, import_path)
        directory = join_path(root, subpath)
        if go_files := self.list_go_files(directory):
            if self.tree.find_nearest("go.mod", go_files[0]) == join_path(root, "go.mod"):
                return ResolvedImport(Resolution.found(), directory)
            return ResolvedImport(self._resolve_undeclared(manifest, import_path))
        name = get_basename(directory)
        siblings = set(self.tree.list_children(get_parent(directory))) - {name}
        near = [join_path(get_parent(import_path), sibling) for sibling in find_near_matches(name, siblings)]
        detail = f"{directory} contains no Go files"
        miss = Miss(MissKind.MODULE, import_path, noun="package", detail=detail, searched=[directory], near=near)
        generated_files = [join_path(directory, name) for name in ("doc.go", "any.pb.go")]
        return ResolvedImport(resolve_absent_path(self.tree, generated_files, miss))

    def _resolve_external(self, manifest: Manifest, import_path: str) -> ResolvedImport:
        root_manifest = self.get_workspace(manifest)[:2][-1]  # a workspace is vendored beside its go.work
        index_path = join_path(root_manifest.directory, "vendor/modules.txt")
        if not self.tree.is_file(index_path):
            return ResolvedImport(Resolution.found())
        directory = join_path(get_parent(index_path), import_path)
        if self.list_go_files(directory):
            return ResolvedImport(Resolution.found(), directory)
        if import_path in (self.tree.read_text(index_path) or "").split("\n"):
            return ResolvedImport(Resolution.found())
        miss = Miss(MissKind.MODULE, directory, noun="vendored package", advice="Run `go mod vendor`.")
        return ResolvedImport(Resolution.missing(miss._replace(searched=[directory], rule=ReferenceKind.IMPORT)))

    def _resolve_nonstandard(self, manifest: Manifest, import_path: str) -> Resolution:
        """Resolve an `import_path` that has no domain and is not in the standard library."""
        release = f"Go {stdlib.VERSION}"
        if manifest.newest_minor > stdlib.MINOR_VERSION:
            return Resolution.unknown(f"it may be newer than {release}")
        near = find_near_matches(import_path, stdlib.PACKAGES)
        if self.list_go_files(join_path(manifest.directory, import_path)):
            near = (f"{manifest.module}/{import_path}", *near)
        searched = (f"{release} standard library", manifest.path)
        detail, advice = f"nor is it in module {manifest.module}", "Import a package that exists, by its full path."
        miss = Miss(MissKind.STDLIB, import_path, release, detail=detail, searched=searched, near=near, advice=advice)
        return Resolution.missing(miss)

    def _resolve_undeclared(self, manifest: Manifest, import_path: str) -> Resolution:
        if manifest.oldest_minor < _COMPLETE_REQUIREMENTS_MINOR:
            lockfile = join_path(manifest.directory, "go.sum")
            rows = [line.split() for line in (self.tree.read_text(lockfile) or "").split("\n")]
            if any(len(row) == 3 and "/" not in row[1] and _is_within(import_path, row[0]) for row in rows):
                return Resolution.found(warning=Miss(MissKind.INDIRECT, import_path, lockfile))
        modules = [manifest.module, *(entry.module for entry in manifest.requirements if not entry.is_indirect)]
        paths = [member.path for member in self.get_workspace(manifest)]
        advice = f"Use what {manifest.path} already requires, or add the module with `go get {import_path}`."
        miss = Miss(MissKind.UNDECLARED, import_path, noun="module", searched=paths, candidates=modules, advice=advice)
        return Resolution.missing(miss)
