"""The module tree: the package that a file belongs to, the module that declares it, and the visibility of items."""

from collections.abc import Iterator
from functools import cache, partial
from typing import NamedTuple

from tree_sitter import Node

from sayso.languages.core.facts import ParseError
from sayso.languages.rust.attributes import get_attributes
from sayso.languages.rust.manifest import Manifest
from sayso.languages.rust.scopes import Item, Scope, parse_file
from sayso.languages.rust.syntax import get_visibility
from sayso.paths.classification import PathKind, has_kind
from sayso.tree.base import Tree, get_basename, get_parent, iter_ancestors, join_path


class FileScope(NamedTuple):
    """A scope and the path of its file. Files with equal text share their `Scope` objects."""

    path: str
    scope: Scope


class ModuleDeclaration(NamedTuple):
    location: FileScope
    node: Node  # `mod name;`


class Layout:
    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.get_source = cache(lambda path: parse_file(self.read_text(path)))
        self.get_manifest = cache(partial(Manifest, tree))
        # Returns the Rust files that contain any of the words. Each distinct search starts a process.
        self.search_sources = cache(lambda *words: tree.search(words, ("*.rs",)))
        self._declarations: dict[str, ModuleDeclaration | None] = {}

    def read_text(self, path: str) -> str:
        return self.tree.read_text(path) or ""

    def get_root_scope(self, path: str) -> FileScope:
        return FileScope(path, self.get_source(path).root_scope)

    def list_modules(self, path: str) -> list[FileScope]:
        return [FileScope(path, scope) for scope in self.get_source(path).modules]

    def find_package(self, path: str) -> Manifest | None:
        """Return the package of `path`, or None if it has none or if its own or its workspace's manifest is invalid."""
        manifest_path = self.tree.find_nearest("Cargo.toml", path)
        try:
            manifest = self.get_manifest(manifest_path) if manifest_path else None
            return manifest if manifest and manifest.name and manifest.workspace else None
        except ParseError:
            return None

    def is_crate_root(self, path: str) -> bool:
        package = self.find_package(path)
        return path in package.targets if package else get_basename(path) in ("lib.rs", "main.rs")

    def list_module_candidates(self, location: FileScope, module: Item) -> list[str]:
        """Return the possible paths of the file that `module`, a `mod name;` item in `location`, declares."""
        attributes, directory = get_attributes(module.node), self.get_module_directory(location)
        base_directory = directory if location.scope.parent else get_parent(location.path)
        paths = [join_path(base_directory, path) for path in attributes.get_paths()]
        if not paths or any(attribute.startswith("cfg_attr") for attribute in attributes):
            paths += (join_path(directory, f"{module.name}.rs"), join_path(directory, module.name, "mod.rs"))
        return paths

    def get_module_directory(self, location: FileScope) -> str:
        """Return the directory that contains the files of the submodules of `location`."""
        path, scope = location
        if scope.parent is None:
            return get_parent(path) if self._is_directory_owner(path) else path.removesuffix(".rs")
        parent_directory = self.get_module_directory(FileScope(path, scope.parent))
        if scope is not scope.module:
            return parent_directory
        if explicit_paths := get_attributes(scope.node).get_paths():
            return join_path(parent_directory if scope.parent.parent else get_parent(path), explicit_paths[0])
        return join_path(parent_directory, scope.id[-1].rstrip("'"))

    def _is_directory_owner(self, path: str) -> bool:
        if get_basename(path) == "mod.rs" or self.is_crate_root(path):
            return True
        declaration = self._find_declaration(path)
        return bool(get_attributes(declaration.node).get_paths()) if declaration else self.is_included_by_path(path)

    def _find_declaration(self, path: str) -> ModuleDeclaration | None:
        if path not in self._declarations:
            self._declarations[path] = None  # The search can recurse to this path.
            if not self.is_crate_root(path):
                self._declarations[path] = next(self._iter_declarations(path), None)
        return self._declarations[path]

    def _iter_declarations(self, path: str) -> Iterator[ModuleDeclaration]:
        for parent_path in self._iter_parent_candidates(path):
            if parent_path != path and get_module_name(path) in self.read_text(parent_path):
                for location in self.list_modules(parent_path):
                    for module in location.scope.list_file_modules():
                        if path in self.list_module_candidates(location, module):
                            yield ModuleDeclaration(location, module.node)

    def _iter_parent_candidates(self, path: str) -> Iterator[str]:
        """Yield the files that may declare `path` as a module, likeliest first."""
        package = self.find_package(path)
        for directory in iter_ancestors(path):
            paths = [f"{directory}.rs", *(join_path(directory, name) for name in ("mod.rs", "lib.rs", "main.rs"))]
            yield from filter(self.tree.is_file, paths)
            if package:
                yield from (root for root in package.targets if get_parent(root) == directory and root not in paths)
                if directory == package.directory:
                    break
        yield from self.search_sources(get_basename(path) + '"')

    def list_ancestors(self, path: str) -> list[ModuleDeclaration]:
        """Return the declarations that lead from `path` towards its crate root."""
        ancestors: list[ModuleDeclaration] = []
        while (declaration := self._find_declaration(path)) and declaration not in ancestors:
            ancestors.append(declaration)
            path = declaration.location.path
        return ancestors

    def find_crate_root(self, path: str) -> str | None:
        ancestors = self.list_ancestors(path)
        root = ancestors[-1].location.path if ancestors else path
        return root if self.is_crate_root(root) else None

    def is_included_by_path(self, path: str) -> bool:
        """Return whether `#[path]` or `include!` may make `path` part of more than one module."""
        return bool(self.search_sources(get_basename(path) + '"'))

    def find_parent_module(self, location: FileScope) -> FileScope | None:
        if parent := location.scope.module.parent:
            return FileScope(location.path, parent.module)
        declaration = self._find_declaration(location.path)
        return declaration.location if declaration else None

    def is_compiled(self, path: str) -> bool:
        """Return whether `path` is a module of some crate, or is an undeclared file in `src` that may become one."""
        if self.find_crate_root(path):
            return True
        package = self.find_package(path)
        if package is None or not path.startswith(join_path(package.directory, "src") + "/"):
            return False
        is_data = has_kind(path, PathKind.FIXTURE) or "templates" in path.split("/")
        return not is_data and not self.is_included_by_path(path)

    def is_private(self, item: Node, owner: FileScope, origin: FileScope) -> bool:
        """Return whether `origin` cannot name `item` of `owner`. Any `pub(...)` counts as public in its package."""
        visibility = get_visibility(item)
        if visibility == "pub" or (owner.path == origin.path and (visibility or owner.scope.parent is None)):
            return False
        if not self.find_crate_root(owner.path) or not self.find_crate_root(origin.path):
            return False
        if visibility:
            is_same_package = self.find_package(owner.path) is self.find_package(origin.path)
            return not is_same_package and not self.is_included_by_path(owner.path)
        ancestor: FileScope | None = FileScope(origin.path, origin.scope.module)
        while ancestor and ancestor.scope is not owner.scope.module:
            ancestor = self.find_parent_module(ancestor)
        return ancestor is None and not self.is_included_by_path(origin.path)


def get_module_name(path: str) -> str:
    return get_basename(path.removesuffix(".rs").removesuffix("/mod"))
