"""Locate modules and packages in the repo."""

import re
from collections.abc import Iterable
from functools import cached_property
from itertools import takewhile
from typing import NamedTuple

from sayso.languages.python.memoize import memoize
from sayso.languages.python.project.index import ProjectIndex
from sayso.tree.base import get_basename, get_parent, iter_ancestors, join_path

_COMPILED_SUFFIXES = (".pyx", ".so", ".pyd", ".c", ".cpp", ".cc", ".pyc", ".py.in", ".py.j2", ".py.jinja", ".py.tpl")
_PROTOC_SUFFIX = re.compile(r"_(pb2(_grpc)?|grpc)$")
_CONVENTIONAL_ROOTS = ("src", "lib", "python")
_NATIVE_BUILDS = ("Cargo.toml", "CMakeLists.txt", "meson.build")


class Module(NamedTuple):
    name: str = ""
    file: str = ""  # "" for a namespace package, and for a module that is not Python source
    directories: tuple[str, ...] = ()  # that contain a package's submodules

    @property
    def is_namespace(self) -> bool:
        return bool(self.directories) and not self.file

    @property
    def location(self) -> str:
        return self.file or next(iter(self.directories), self.name)


class ModuleFinder:
    def __init__(self, projects: ProjectIndex) -> None:
        self.projects = projects
        self.tree = projects.tree

    def get_module(self, path: str) -> Module:
        """Return the module of the file `path`, named from its outermost package."""
        packages = takewhile(lambda directory: directory != "." and self.is_package(directory), iter_ancestors(path))
        names = [*map(get_basename, reversed(list(packages))), get_basename(path).rpartition(".")[0]]
        if names[-1] == "__init__":
            return Module(".".join(names[:-1]), path, (get_parent(path),))
        return Module(".".join(names), path)

    def is_package(self, directory: str) -> bool:
        return self.tree.is_file(join_path(directory, "__init__.py"))

    def list_roots(self, path: str) -> tuple[str, ...]:
        """Return the directories that are on the import path when the file `path` runs."""
        return self._list_roots(tuple(iter_ancestors(path)))

    @memoize
    def _list_roots(self, ancestors: tuple[str, ...]) -> tuple[str, ...]:
        parents = [directory for directory in ancestors if directory == "." or not self.is_package(directory)]
        configured = [*manifest.roots for parent in ancestors for manifest in self.projects.list_in_directory(parent)]
        conventional = [join_path(parent, name) for parent in parents for name in _CONVENTIONAL_ROOTS]
        roots = [*parents, *configured, *(root for root in conventional if not self.is_package(root))]
        return tuple(filter(self.tree.is_directory, dict.fromkeys(roots)))

    def find_relative_base(self, path: str, level: int) -> Module | None:
        """Return the package that `level` leading dots name in the file `path`, or None if it is outside the repo."""
        directories = tuple(iter_ancestors(path))[level - 1 : level]
        if directories and self.is_package(directories[0]):
            return self.get_module(join_path(directories[0], "__init__.py"))
        return Module(directories=directories) if directories else None

    def find_submodule(self, package: Module, name: str) -> Module | None:
        dotted_name = f"{package.name}.{name}".lstrip(".")
        portions = []
        for directory in package.directories:
            stem, siblings = join_path(directory, name), self.tree.list_children(directory)
            for file in (f"{stem}/__init__.py", f"{stem}.py", f"{stem}/__init__.pyi", f"{stem}.pyi"):
                if self.tree.is_file(file):
                    return Module(dotted_name, file, (stem,) if self.tree.is_directory(stem) else ())
            if self.tree.is_directory(stem):
                portions.append(stem)
            elif any(file.endswith(_COMPILED_SUFFIXES) and file.startswith(f"{name}.") for file in siblings):
                return Module(dotted_name)
        return Module(dotted_name, "", tuple(portions)) if portions else None

    def find_on_import_path(self, path: str, name: str) -> list[Module]:
        """Return the top-level modules called `name` that the file `path` can import."""
        modules = self._find_in_roots(path, name, self.list_roots(path))
        return [module for module in modules if not module.is_namespace or self._has_code(module.directories[0])]

    def find_anywhere(self, path: str, name: str) -> list[Module]:
        """Return the top-level modules called `name` that the file `path` could import with another import path."""
        return self._find_in_roots(path, name, self._parents_by_name.get(name, ()))

    def _find_in_roots(self, importer: str, name: str, roots: Iterable[str]) -> list[Module]:
        modules = (self.find_submodule(Module(directories=(root,)), name) for root in roots)
        return [module for module in modules if module and (module.directories or module.file != importer)]

    def list_submodules(self, package: Module) -> list[str]:
        paths = [*self.projects.list_paths(directory) for directory in package.directories]
        names = [get_basename(path) for path in paths if path.endswith(".py") or self._has_code(path)]
        return sorted({name.removesuffix(".py") for name in names} - {"__init__"})

    def find_generation_reason(self, package: Module, name: str, importer: str) -> str:
        """Return what could supply the submodule `name`, which is not in the tree, or ""."""
        stems = [join_path(directory, name) for directory in package.directories]
        if _PROTOC_SUFFIX.search(name) and self.tree.find_by_name(_PROTOC_SUFFIX.sub(".proto", name)):
            return "protoc generates it"
        for manifest in self.projects.list_enclosing(stems[0] if stems else importer):
            if any(f"/{output}".endswith((f"/{name}.py", f".{name}", f"/{name}")) for output in manifest.outputs):
                return f"{manifest.path} has the build write it"
        if name.startswith("_") and stems and any(self.tree.find_nearest(file, stems[0]) for file in _NATIVE_BUILDS):
            return "it may be a compiled extension"
        if any(self.tree.is_file(stem) or self.tree.may_contain(f"{stem}.py") for stem in stems):
            return "it is ignored by git or is behind a link, so a build or a person may supply it"
        return ""

    def _has_code(self, directory: str) -> bool:
        return directory in self._code_directories

    @cached_property
    def _source_paths(self) -> list[str]:
        return sorted(path for path in self.tree.paths if path.endswith((".py", ".pyi", ".pyx")))

    @cached_property
    def _code_directories(self) -> set[str]:
        return {*iter_ancestors(path) for path in self._source_paths} - {"."}

    @cached_property
    def _parents_by_name(self) -> dict[str, list[str]]:
        parents: dict[str, list[str]] = {}
        for path in (*self._source_paths, *sorted(self._code_directories)):
            parents.setdefault(get_basename(path).partition(".")[0], []).append(get_parent(path))
        return parents
