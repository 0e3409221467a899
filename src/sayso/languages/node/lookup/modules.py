"""Resolve a module specifier by the union of the rules of Node, TypeScript and common bundlers."""

import re
from collections.abc import Iterator
from functools import cache, cached_property, partial

from sayso.languages.core.facts import ParseError
from sayso.languages.core.resolution import Miss, MissKind, Resolution
from sayso.languages.node.lookup import builtins, files
from sayso.languages.node.lookup.files import Target, find_module_file, locate_module, remove_suffix
from sayso.languages.node.project.manifests import Packages, get_types_package, match_pattern, split_specifier
from sayso.languages.node.project.tsconfig import TsConfig, read_tsconfigs
from sayso.languages.node.source.imports import ImportKind, is_relative
from sayso.nested import get_table
from sayso.tree.base import get_parent, iter_ancestors, join_path
lazy from sayso.languages.node.lookup import virtual
lazy from sayso.languages.node.project.aliases import Aliases
lazy from sayso.languages.node.project.staleness import Lockfiles

# If a script or a dependency matches, a file may be transformed before Node runs it.
_TRANSFORMS = (
    r"vite|pack|rollup|rolldown|build|babel|swc|typescript|^ts|parcel|jest|bun|esm|loader|next|nuxt|react|vue|svelte|"
    r"astro|angular|ember|expo|metro|jiti|wrangler|playwright|cypress|browserify|storybook|stimulus|"
    r"specifier-resolution"
)


class ModuleResolver:
    """In each method, `path` is the importing file."""

    def __init__(self, packages: Packages) -> None:
        self.packages, self.tree = packages, packages.tree
        self._list_tsconfigs = cache(partial(read_tsconfigs, packages))
        self._targets: dict[tuple[str, str, ImportKind], Target] = {}

    @cached_property
    def aliases(self) -> Aliases:
        return Aliases(self.packages)

    @cached_property
    def lockfiles(self) -> Lockfiles:
        return Lockfiles(self.packages)

    @cached_property
    def _provider_paths(self) -> list[str]:
        return virtual.find_provider_paths(self.tree)

    def _iter_tsconfigs(self, path: str) -> Iterator[TsConfig]:
        """Yield every config that may cover `path`, nearest first. Only the build decides which one does."""
        return (*self._list_tsconfigs(directory) for directory in iter_ancestors(path))

    def resolve(self, path: str, specifier: str, kind: ImportKind = ImportKind.TYPES) -> Target:
        key = (path, specifier, kind)
        if key not in self._targets:
            self._targets[key] = Target.unknown("it is mapped to itself")  # This ends a cycle of mappings.
            try:
                self._targets[key] = self._resolve_uncached(path, specifier, kind)
            except ParseError as error:
                self._targets[key] = Target.unknown(str(error))
        return self._targets[key]

    def _resolve_uncached(self, path: str, specifier: str, kind: ImportKind) -> Target:
        if specifier.startswith("/") or not specifier:
            return Target.unknown("an absolute path depends on where the code is served from")
        if "!" in specifier or re.search(r".[?#]", specifier):
            if file := find_module_file(self.packages, join_path(get_parent(path), specifier)):
                return Target.from_file(file)
            # A query or a loader changes what the module exports, so the target has no file.
            return Target(self.resolve(path, re.split(r"(?<=.)[?#]", specifier.rpartition("!")[2])[0]).resolution)
        if is_relative(specifier):
            return self._resolve_relative(path, specifier, kind)
        first_miss = None
        for target in filter(None, self._iter_bare_targets(path, specifier, kind)):
            if not target.resolution.is_missing:
                return target
            first_miss = first_miss or target
        return self._resolve_undeclared(path, specifier, kind, first_miss)

    def _resolve_relative(self, path: str, specifier: str, kind: ImportKind) -> Target:
        module_path = join_path(get_parent(path), specifier)
        target = locate_module(self.packages, specifier, [module_path])
        if target.resolution.is_missing:
            for manifest in self.packages.iter_above(path):
                replaced_paths = (join_path(manifest.directory, key) for key in get_table(manifest.data, "browser"))
                if {remove_suffix(module_path), f"{module_path}/index"} & set(map(remove_suffix, replaced_paths)):
                    return Target.unknown("the `browser` field of package.json replaces it")
            merged_paths = [other for other in self._iter_merged_paths(path, module_path) if other != module_path]
            return locate_module(self.packages, specifier, [module_path, *merged_paths]) if merged_paths else target
        if kind is ImportKind.IMPORT and target.file not in ("", module_path) and self._is_run_by_node(path):
            detail = "Node's `import` adds no extension and opens no directory"
            miss = Miss(MissKind.MODULE, specifier, detail=detail, searched=[module_path], near=[target.file])
            return Target(Resolution.missing(miss._replace(advice=f"Write the path of {target.file} in full.")))
        return target

    def _iter_merged_paths(self, path: str, module_path: str) -> Iterator[str]:
        """Yield the equivalent of `module_path` under each of the `rootDirs`."""
        for config in self._iter_tsconfigs(path):
            for root in config.root_directories:
                if root in iter_ancestors(module_path):
                    subpath = module_path.removeprefix(f"{root}/")
                    yield from (join_path(other_root, subpath) for other_root in config.root_directories)

    def _is_run_by_node(self, path: str) -> bool:
        manifests = list(self.packages.iter_above(path)) if path.endswith((".js", ".mjs")) else []
        if not manifests or (manifests[0].data.get("type") != "module" and path.endswith(".js")):
            return False
        scripts = [*manifest.scripts.values() for manifest in manifests]
        if any(re.search(_TRANSFORMS, text) for text in (*scripts, *self.packages.get_visible_dependencies(path))):
            return False
        return any(script.startswith("node ") for script in scripts)

    def _iter_bare_targets(self, path: str, specifier: str, kind: ImportKind) -> Iterator[Target | None]:
        """Yield the result of each mechanism for a bare specifier, cheapest and most common first."""
        yield builtins.resolve_module(self.packages, path, specifier)
        yield self._resolve_subpath_import(path, specifier, kind)
        yield from self._iter_tsconfig_targets(path, specifier)
        yield self._resolve_dependency(path, specifier, kind)
        yield virtual.resolve_framework_module(self.packages, path, specifier)
        for alias in self.aliases.iter_above(path):
            if paths := alias.apply(specifier):
                yield locate_module(self.packages, specifier, paths, alias.config_path)
            elif paths is not None:
                yield Target.unknown(f"{alias.config_path} has an alias for it, whose target is not a plain path")

    def _resolve_subpath_import(self, path: str, specifier: str, kind: ImportKind) -> Target | None:
        manifest = next(self.packages.iter_above(path), None) if specifier.startswith("#") else None
        if not manifest or not (targets := match_pattern(get_table(manifest.data, "imports"), specifier)[1]):
            return None
        if is_relative(targets[0]):
            return files.resolve_entry_targets(self.packages, manifest, specifier, targets)
        return Target(self.resolve(path, targets[0], kind).resolution)

    def _iter_tsconfig_targets(self, path: str, specifier: str) -> Iterator[Target]:
        for config in self._iter_tsconfigs(path):
            pattern, paths = match_pattern(config.paths, specifier)
            if paths and pattern != "*":
                yield locate_module(self.packages, specifier, paths, config.path)
                continue
            # These match every specifier, so a missing file is no evidence of an error.
            for module_path in (*paths, *(join_path(base_url, specifier) for base_url in config.base_urls)):
                if file := find_module_file(self.packages, module_path):
                    yield Target.from_file(file)

    def _resolve_dependency(self, path: str, specifier: str, kind: ImportKind) -> Target | None:
        name, subpath = split_specifier(specifier)
        for manifest in self.packages.iter_above(path):
            is_declared = name in manifest.dependencies
            if is_declared and (package := self.packages.find_local_package(manifest, name)):
                return files.resolve_package_entry(self.packages, package, specifier, subpath)
            if not is_declared and name == manifest.name and manifest.data.get("exports") is not None:
                return files.resolve_package_entry(self.packages, manifest, specifier, subpath)
            if is_declared or (kind is ImportKind.TYPES and get_types_package(name) in manifest.dependencies):
                return Target(Resolution.found(manifest.path))
        return None

    def _resolve_undeclared(self, path: str, specifier: str, kind: ImportKind, first_miss: Target | None) -> Target:
        """`first_miss` is the result of a mapping that matches `specifier` but has no target."""
        if first_miss and specifier.startswith("node:"):
            return first_miss
        if target := virtual.resolve_provided_module(self.packages, self._provider_paths, path, specifier):
            return target
        if first_miss:  # Resolvers fall back from a mapping to node_modules.
            return self._resolve_indirect(path, specifier, kind) or first_miss
        has_no_provider = specifier.startswith("virtual:") and virtual.is_plain_vite_app(self.packages, path)
        if ":" in specifier and not has_no_provider:
            return Target.unknown("a runtime or a plugin resolves this scheme")
        if target := self._resolve_indirect(path, specifier, kind):
            return target
        dynamic_configs = [alias.config_path for alias in self.aliases.iter_above(path) if alias.pattern is None]
        dynamic_configs += [config.path for config in self._iter_tsconfigs(path) if config.is_partial]
        if dynamic_configs and virtual.may_be_alias(self.packages, path, specifier):
            return Target.unknown(f"{dynamic_configs[0]} takes aliases or search paths from code that is not read")
        return Target(Resolution.missing(self._describe_miss(path, specifier)))

    def _resolve_indirect(self, path: str, specifier: str, kind: ImportKind) -> Target | None:
        """Resolve a package that is installed although no manifest above `path` declares it."""
        name, subpath = split_specifier(specifier)
        workspace = self.packages.find_workspace(path)
        # npm, Yarn and Bun link every member at the root; pnpm links only declared ones.
        if workspace and not workspace.is_pnpm and (member := workspace.find_member(name)):
            target = files.resolve_package_entry(self.packages, member, specifier, subpath)
            warning = Miss(MissKind.INDIRECT, name, "the workspace, of which it is a member")
            return target._replace(resolution=Resolution.found(target.file, warning)) if target.file else target
        for package in (name, get_types_package(name)) if kind is ImportKind.TYPES else (name,):
            if lockfile := self.lockfiles.find_installing(path, package):
                return Target(Resolution.found(lockfile.path, Miss(MissKind.INDIRECT, name, lockfile.path)))
        return None

    def _describe_miss(self, path: str, specifier: str) -> Miss:
        manifest_paths = [manifest.path for manifest in self.packages.iter_above(path)]
        searched = (*manifest_paths, *(config.path for config in self._iter_tsconfigs(path)), "bundler aliases")
        if not virtual.is_package_name(specifier):
            detail = "no alias, `imports` entry or plugin matches it"
            return Miss(MissKind.MODULE, specifier, detail=detail, searched=searched)
        name, dependencies = split_specifier(specifier)[0], self.packages.get_visible_dependencies(path)
        detail = f"{get_types_package(name)} provides only its types" if get_types_package(name) in dependencies else ""
        searched += ("Node's built-in modules", "lockfiles")
        manifest_path = next(iter(manifest_paths), "a package.json")
        return Miss(MissKind.UNDECLARED, name, "", "package", manifest_path, searched, dependencies, detail)
