"""Resolve an import to the standard library, the repo or a declared package."""

import re
from typing import NamedTuple

from sayso.languages.core.facts import ReferenceKind
from sayso.languages.core.resolution import Miss, MissKind, Resolution, find_near_matches
from sayso.languages.python.lookup import stdlib
from sayso.languages.python.lookup.modules import Module, ModuleFinder
from sayso.languages.python.lookup.packages import PackageSearch
from sayso.languages.python.lookup.versions import NEWER_THAN_TABLE, Runtime
from sayso.languages.python.memoize import memoize
from sayso.languages.python.project.import_names import list_known_distributions, supplies_module
from sayso.languages.python.source.references import Import
from sayso.tree.base import get_basename, get_parent, iter_ancestors

_ALTERS_IMPORTS = re.compile(r"__path__|sys\.modules\[|sys\.meta_path|declare_namespace")
_ALTERS_PATH = re.compile(r"sys\.path\b|addsitedir|syspath_prepend")
_ADDS_EXTERNAL_PATH = re.compile(r"sys\.path\.(insert|append)\((0, *)?[^\n]*(environ|getenv|[\"']/)")


class _Match(NamedTuple):
    module: Module  # the deepest module of a dotted name that exists
    remainder: list[str]


class ImportResolver(ModuleFinder):
    """Adds the standard library and third-party packages to the search for a module."""

    @memoize
    def find_module(self, path: str, name: str) -> Module | stdlib.Entry | None:
        """Return the module that the file `path` imports as `name`, if its contents can be read."""
        modules = _list_complete(self._match_on_import_path(path, name))
        if name.startswith("."):
            return modules[0] if modules else None
        if self._is_standard(path, name):
            entry, remainder = _match_standard(name)
            return None if remainder or self._is_shadowed(path, name) else entry
        if PackageSearch(self.projects, path, name).resolve_declared() and not self._is_own_package(path, name):
            return None
        if not modules and not list_known_distributions(name):
            modules = _list_complete(self._match_anywhere(path, name))
            return modules[0] if len(modules) == 1 else None
        return min(modules, key=lambda module: not module.file, default=None)

    def resolve(self, path: str, reference: Import) -> Resolution:
        if not Runtime(self.projects, path, reference.guard).is_reachable:
            return Resolution.found()
        resolution = self._resolve(path, reference)
        if resolution.is_missing and reference.guard.is_conditional and resolution.rule != ReferenceKind.MODULE:
            return Resolution.unknown("it is imported only on some platforms or versions, or where it is installed")
        if resolution.is_missing and reference.fallback_for:
            preferred = (self._resolve(path, Import(module)) for module in reference.fallback_for)
            if resolution.rule == ReferenceKind.STDLIB or not all(result.is_missing for result in preferred):
                return Resolution.unknown(f"its import depends on whether {reference.fallback_for[0]} is importable")
        return resolution

    def _resolve(self, path: str, reference: Import) -> Resolution:
        name = reference.module
        if self._is_standard(path, name):
            return Resolution.found() if self._is_shadowed(path, name) else self._resolve_standard(path, reference)
        matches = self._match_on_import_path(path, name)
        search = PackageSearch(self.projects, path, f"{name}.{reference.name}".rstrip("."))
        # A project may list itself for its extras, and a plugin's name may resemble the project's own.
        is_own = name.startswith(".") or (matches and matches[0].module.file and self._is_own_package(path, name))
        if not is_own and (declared := search.resolve_declared()):
            return declared
        if modules := _list_complete(matches):
            return Resolution.found(modules[0].location)
        if name.startswith("."):
            return self._resolve_partial(path, matches[0]) if matches else Resolution.unknown("it is outside the repo")
        return self._resolve_unlisted(reference, matches, search)

    def _resolve_standard(self, path: str, reference: Import) -> Resolution:
        runtime, (entry, remainder) = Runtime(self.projects, path, reference.guard), _match_standard(reference.module)
        if remainder and not (remainder[0].startswith("_") or entry.find_member(remainder[0]) or entry.is_dynamic):
            resolution = runtime.resolve_absent_member(entry, remainder[0])
        else:
            resolution = runtime.resolve_entry(entry.name, entry)
        backport = resolution.is_missing and PackageSearch(self.projects, path, reference.module).resolve_declared()
        return backport or resolution

    def _resolve_unlisted(self, reference: Import, matches: list[_Match], search: PackageSearch) -> Resolution:
        """Resolve a module that is neither on the file's import path nor in an enclosing manifest."""
        path = search.path
        distant_matches = self._match_anywhere(path, reference.module)
        modules, is_known = _list_complete(distant_matches), list_known_distributions(search.module)
        if (is_known or not modules) and (indirect := search.resolve_indirect(reference.guard.is_typing_only)):
            return indirect
        if modules and self._alters_path(path):
            return Resolution.found(modules[0].location)
        if modules and (not is_known or any(self._is_project(module.location, module.name) for module in modules)):
            misses = [search.find_undeclared_sibling(module.location) for module in modules]
            return Resolution.missing(misses[0]) if misses[0] and all(misses) else Resolution.found(modules[0].location)
        match = _select_partial(reference.module, matches, distant_matches)
        return self._resolve_partial(path, match) if match else self._resolve_absent(reference, search)

    def _resolve_absent(self, reference: Import, search: PackageSearch) -> Resolution:
        path, is_known = search.path, list_known_distributions(search.module)
        roots = Module(directories=self.list_roots(path))
        if not is_known and (reason := self._find_unknown_reason(path, roots, search.top_name)):
            return Resolution.unknown(reason)
        resolution = search.resolve_undeclared(self.list_submodules(roots))
        if resolution.is_missing and not is_known and Runtime(self.projects, path, reference.guard).is_newer_than_table:
            return Resolution.unknown(NEWER_THAN_TABLE, resolution.miss)
        return resolution

    def _find_unknown_reason(self, path: str, roots: Module, top_name: str) -> str:
        text = self.tree.read_text(path) or ""
        if _ADDS_EXTERNAL_PATH.search(text):
            return "this file adds a directory outside the repo to sys.path"
        if self._alters_path(path) and re.search(rf"""["']{top_name}(\.py)?["'/]""", text):
            return "this file may write the module and put it on the import path"
        return self.find_generation_reason(roots, top_name, path)

    def _resolve_partial(self, path: str, match: _Match) -> Resolution:
        package, name = match.module, match.remainder[0]
        if _ALTERS_IMPORTS.search(self.tree.read_text(package.file) or "") or not (package.file or package.directories):
            return Resolution.unknown(f"{package.location} creates its submodules at run time")
        if reason := self.find_generation_reason(package, name, path):
            return Resolution.unknown(reason)
        subject, siblings = ".".join([package.name, *match.remainder]).lstrip("."), self.list_submodules(package)
        searched = [f"{directory}/" for directory in package.directories] or [package.file]
        detail = f"{searched[0]} has no {name}.py" if package.directories else f"{package.file} is not a package"
        miss = Miss(MissKind.MODULE, subject, searched[0], detail=detail, searched=searched, candidates=siblings)
        return Resolution.missing(miss._replace(subject=subject, near=find_near_matches(name, siblings)))

    def _match_submodules(self, module: Module, names: list[str]) -> _Match:
        while names and (submodule := self.find_submodule(module, names[0])):
            module, names = submodule, names[1:]
        return _Match(module, names)

    def _match_on_import_path(self, path: str, dotted_name: str) -> list[_Match]:
        names = [name for name in dotted_name.split(".") if name]
        if dotted_name.startswith("."):
            base = self.find_relative_base(path, len(dotted_name) - len(dotted_name.lstrip(".")))
            return [self._match_submodules(base, names)] if base else []
        return [self._match_submodules(module, names[1:]) for module in self.find_on_import_path(path, names[0])]

    def _match_anywhere(self, path: str, dotted_name: str) -> list[_Match]:
        top_name, *names = dotted_name.split(".")
        matches = []
        for module in self.find_anywhere(path, top_name):
            # A package's directory is on the import path only if a file in it runs as a script or alters the path.
            root = get_parent(module.directories[0] if module.directories else module.file)
            if root in iter_ancestors(path) or not self.is_package(root) or self._alters_path(path):
                matches.append(self._match_submodules(module, names))
        return matches

    def _alters_path(self, path: str) -> bool:
        files = [path, self.tree.find_nearest("conftest.py", path) or path]
        return any(_ALTERS_PATH.search(self.tree.read_text(file) or "") for file in files)

    def _is_project(self, path: str, module_name: str) -> bool:
        """Return whether the project that contains `path` is named after `module_name`."""
        project = self.projects.find_project(path)
        return project is not None and supplies_module(project.name, module_name)

    def _is_own_package(self, path: str, dotted_name: str) -> bool:
        """Return whether `dotted_name` starts with the project of `path`, or with a package that contains `path`."""
        top_name = dotted_name.partition(".")[0]
        if self._is_project(path, top_name):
            return True
        directories = {*module.directories for module in self.find_on_import_path(path, top_name) if module.file}
        return not directories.isdisjoint(iter_ancestors(path)) and not list_known_distributions(top_name)

    def _is_standard(self, path: str, dotted_name: str) -> bool:
        """A module of the repo may have the name of one that Python has since removed, such as `parser`."""
        entry = stdlib.find_module(dotted_name.partition(".")[0])
        return entry is not None and (stdlib.LATEST_MINOR in entry.minors or not self._is_shadowed(path, dotted_name))

    def _is_shadowed(self, path: str, dotted_name: str) -> bool:
        """Return whether a script run from `path` would import a module of the repo in place of the standard one."""
        modules = self.find_on_import_path(path, dotted_name.partition(".")[0])
        roots = {get_parent(module.file.removesuffix("/__init__.py")) for module in modules if module.file}
        return any(root in (".", get_parent(path)) or get_basename(root) == "src" for root in roots)


def _list_complete(matches: list[_Match]) -> list[Module]:
    return [match.module for match in matches if not match.remainder]


def _select_partial(dotted_name: str, matches: list[_Match], distant_matches: list[_Match]) -> _Match | None:
    """Return the package of the repo that most likely lacks the rest of `dotted_name`."""
    matches = matches or [match for match in distant_matches if match.module.file.endswith("__init__.py")]
    matches = [match for match in matches if match.module.file or not list_known_distributions(dotted_name)]
    return min(matches, key=lambda match: (len(match.remainder), not match.module.file), default=None)


def _match_standard(dotted_name: str) -> tuple[stdlib.Entry, list[str]]:
    """Return the deepest standard module of `dotted_name`, and the remaining names."""
    top_name, *names = dotted_name.split(".")
    entry = stdlib.find_module(top_name) or stdlib.Entry(top_name)
    while names and (submodule := stdlib.find_module(f"{entry.key}.{names[0]}")):
        entry, names = submodule, names[1:]
    return entry, names
