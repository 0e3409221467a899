"""List what other files can depend on in a file, so that the gate can check their references when it is removed."""

import re
from collections.abc import Iterator, Sequence

from tree_sitter import Node

from sayso.languages.core.facts import ParseError
from sayso.languages.core.syntax import get_field_text
from sayso.languages.node import SOURCES
from sayso.languages.node.lookup.files import remove_suffix
from sayso.languages.node.lookup.modules import ModuleResolver
from sayso.languages.node.project.manifests import MANIFEST, PNPM_WORKSPACE, YARN_SETTINGS, Manifest
from sayso.languages.node.project.tsconfig import TSCONFIG_PREFIXES, read_tsconfig
from sayso.languages.node.source import js
from sayso.languages.node.source.exports import get_exports
from sayso.languages.node.source.members import get_members
from sayso.languages.node.source.nodes import get_children, get_field, get_type
from sayso.languages.node.source.parsing import Source, read_source
from sayso.languages.node.source.scopes import resolve_value
from sayso.model.verdict import FileChange
from sayso.nested import get_table
from sayso.tree.base import Tree, get_basename, get_parent, join_path

# Each pair is a search term that finds dependent files, and the value that they depend on.
# The term is "" for an `export *`, whose value is its specifier.
type _Contracts = Iterator[tuple[str, object]]


def get_definitions(source: Source) -> dict[str, str]:
    """Map each export, and each of its members, to its signature."""
    exports = get_exports(source)
    values = {name: _get_exported_value(source, node) for name, node in exports.names.items()}
    module_value = resolve_value(source, exports.module_value)
    if get_type(module_value) == "object":
        values |= {name: _get_exported_value(source, node) for name, node in js.iter_entries(module_value) if name}
    elif module_value:
        values[get_field_text(module_value, "name") or "default"] = module_value
    if "default" in values:
        # The search term `default` would match most files, so its importers are found by the module's name.
        default = values.pop("default")
        values.setdefault(get_field_text(default, "name"), default)
    signatures = {name: _get_signature(value) for name, value in values.items() if name}
    for name, value in values.items():
        signatures |= {f"{name}.{key}".lstrip("."): _get_signature(node) for key, node in _iter_public_members(value)}
    return signatures


def _get_exported_value(source: Source, node: Node) -> Node | None:
    if node.type == "export_specifier":
        return resolve_value(source, get_field(node, "name"))
    if get_field(node.parent, "name") != node:
        return resolve_value(source, node)
    return js.unwrap(get_field(node.parent, "value")) if get_type(node.parent) == "variable_declarator" else node.parent


def _iter_public_members(value: Node | None) -> Iterator[tuple[str, Node]]:
    if value is None:
        return
    for static in (True, False) if value.type in js.CLASSES else (True,):
        for name, member in (get_members(value, static=static) or {}).items():
            if name and name != "constructor" and not name.startswith("#"):
                yield name, member


def _get_signature(value: Node | None) -> str:
    """Return the parameters only if they list option keys, because no other change can break a reference."""
    if get_type(value) in js.CLASSES:
        members = get_children(get_field(value, "body"))
        value = next((node for node in members if js.get_key_name(get_field(node, "name")) == "constructor"), None)
    if get_type(value) not in js.FUNCTIONS:
        return ""
    parameters = get_field_text(value, "parameters")
    return "".join(parameters.split()) if "{" in parameters else "(...)"


def find_removed_names(before: ModuleResolver, after: ModuleResolver, file: FileChange) -> set[str]:
    """Return search terms for the aliases, package entries and re-exports that `file` no longer provides."""
    if file.before is None:
        return set()
    names: set[str] = set()
    try:
        remaining = set(_iter_contracts(after, file.before)) if file.after == file.before else set()
        for term, value in set(_iter_contracts(before, file.before)) - remaining:
            is_star_export = not term and isinstance(value, str)
            names.update(_iter_star_names(before, file.before, str(value), set()) if is_star_export else [term])
    except ParseError:
        return set()
    return names - {""}


def _iter_contracts(modules: ModuleResolver, path: str) -> _Contracts:
    name, packages = get_basename(path), modules.packages
    if name == MANIFEST:
        yield from _iter_manifest_contracts(packages.read(path))
    elif name in (PNPM_WORKSPACE, YARN_SETTINGS) and (workspace := packages.find_workspace(path)):
        for catalog in ("", *get_table(workspace.settings, "catalogs")):
            yield from ((package, catalog) for package in workspace.get_catalog(catalog))
    elif name.startswith(TSCONFIG_PREFIXES):
        config = read_tsconfig(packages, path)
        for pattern, targets in (*config.paths.items(), ("", config.base_urls)):
            yield from _iter_alias_contracts(modules.tree, pattern, targets)
    elif path.endswith(SOURCES):
        yield from _iter_module_contracts(modules.tree, path)
        for alias in modules.aliases.list_in(path) if re.search(r"conf|webpack|alias", name) else ():
            if alias.pattern and not alias.is_regex:
                yield from _iter_alias_contracts(modules.tree, alias.pattern, alias.directories)


def _iter_module_contracts(tree: Tree, path: str) -> _Contracts:
    exports, module_name = get_exports(read_source(tree, path)), remove_suffix(get_basename(path))
    yield from (("", specifier) for specifier in exports.star_specifiers)
    if module_name == "index":
        module_name = get_basename(get_parent(path))
        yield module_name, "index"
    if "default" in exports.names:
        yield module_name, "default"


def _iter_star_names(modules: ModuleResolver, path: str, specifier: str, visited: set[str]) -> Iterator[str]:
    file = modules.resolve(path, specifier).file
    if file.endswith(SOURCES) and file not in visited:
        visited.add(file)
        exports = get_exports(read_source(modules.tree, file))
        yield from exports.names.keys() - {"default"}
        yield from (*_iter_star_names(modules, file, inner, visited) for inner in exports.star_specifiers)


def _iter_manifest_contracts(manifest: Manifest) -> _Contracts:
    exports = manifest.data.get("exports")
    entries = exports.items() if isinstance(exports, dict) else [(".", exports or manifest.data.get("main"))]
    yield from ((manifest.name, repr(entry)) for entry in entries)
    yield from ((key.partition("*")[0], repr(target)) for key, target in get_table(manifest.data, "imports").items())


def _iter_alias_contracts(tree: Tree, pattern: str, targets: Sequence[str]) -> _Contracts:
    """A prefix such as `@/` is not searchable, so the names of the modules under it are the search terms."""
    prefix = pattern.partition("*")[0]
    if any(map(str.isalnum, prefix)):
        yield prefix, tuple(targets)
        return
    for directory in (join_path(target.partition("*")[0]) for target in targets):
        for name in tree.list_children(directory):
            if "." not in name or name.endswith(SOURCES):
                yield remove_suffix(name), (prefix, directory)
