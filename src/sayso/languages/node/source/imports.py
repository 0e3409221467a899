"""Find the statements and calls that load a module."""

import re
from collections.abc import Iterator
from enum import StrEnum, auto
from functools import lru_cache
from typing import NamedTuple

from tree_sitter import Node

from sayso.languages.core.syntax import get_field_text, get_text
from sayso.languages.node.source import js
from sayso.languages.node.source.guards import is_failure_handled
from sayso.languages.node.source.nodes import get_children, get_field, get_first_child, get_type
from sayso.languages.node.source.parsing import MAX_CACHED_FILES, Source
from sayso.languages.node.source.scopes import resolve_string

_MODULE_LOADERS = ("import", "require", "jest.requireActual", "vi.importActual")
_MOCK_METHODS = ("mock", "doMock", "unmock", "doUnmock", "unstable_mockModule", "requireMock", "importMock")
_SPECIFIER_FUNCTIONS = {*_MODULE_LOADERS, "require.resolve", "mock.module", "t.mock.module", "proxyquire", "esmock"}
_SPECIFIER_FUNCTIONS |= {f"{runner}.{method}" for runner in ("jest", "vi") for method in _MOCK_METHODS}
_TYPE_POSITIONS = ("type_query", "type_annotation", "type_alias_declaration", "type_arguments")


class ImportKind(StrEnum):
    """Selects the rules by which a specifier resolves."""

    IMPORT = auto()
    REQUIRE = auto()
    TYPES = auto()


class ImportedName(NamedTuple):
    exported: str  # "" for the whole module
    local: str  # "" for a re-export
    node: Node
    is_type: bool = False


class Import(NamedTuple):
    specifier: str
    node: Node
    kind: ImportKind
    names: tuple[ImportedName, ...] = ()
    is_optional: bool = False


@lru_cache(maxsize=MAX_CACHED_FILES)
def list_imports(source: Source) -> list[Import]:
    return [*filter(None, map(parse_import, source.root.named_children)), *_find_import_calls(source)]


def parse_import(statement: Node) -> Import | None:
    """Parse an `import` or `export ... from` statement."""
    if statement.type not in ("import_statement", "export_statement") or statement.has_error:
        return None
    clause = get_first_child(statement)
    is_require = get_type(clause) == "import_require_clause"
    literal = get_field(clause if is_require else statement, "source")
    if literal is None or (specifier := js.get_string(literal)) is None:
        return None
    names = tuple(_parse_clause(clause))
    if js.has_child(statement, "type") or (names and all(name.is_type for name in names)):
        return Import(specifier, literal, ImportKind.TYPES, names)
    return Import(specifier, literal, ImportKind.REQUIRE if is_require else ImportKind.IMPORT, names)


def _parse_clause(clause: Node | None) -> Iterator[ImportedName]:
    for child in get_children(clause):
        if child.type == "named_imports":
            yield from _parse_clause(child)
        elif child.type in ("import_specifier", "export_specifier"):
            exported = js.get_key_name(get_field(child, "name")) or ""
            local = (get_field_text(child, "alias") or exported) if child.type == "import_specifier" else ""
            yield ImportedName(exported, local, child, js.has_child(child, "type"))
        elif child.type == "namespace_import":
            yield ImportedName("", get_text(get_first_child(child)), child)
        elif child.type == "identifier" and get_type(clause) != "namespace_export":
            yield ImportedName("default" if get_type(clause) == "import_clause" else "", get_text(child), child)


def _find_import_calls(source: Source) -> Iterator[Import]:
    aliases = re.findall(rb" (\w+) = (?:\w+\.)?createRequire\(", source.data) if b"createRequire" in source.data else []
    require_names = dict.fromkeys(("require", *map(bytes.decode, aliases)))
    for token in source.find_names("import", "jest", "vi", "mock", "proxyquire", "esmock", *require_names):
        call = js.find_call_to(token.parent if get_type(token.parent) == "member_expression" else token)
        callee = js.get_callee(call)
        if call is None or not (callee in require_names or callee in _SPECIFIER_FUNCTIONS):
            continue
        kind = ImportKind.REQUIRE
        if callee == "import":
            kind = ImportKind.TYPES if js.find_ancestor(call, _TYPE_POSITIONS) else ImportKind.IMPORT
        specifier = resolve_string(source, js.get_argument(call))
        if specifier and not any(js.get_property(options, "virtual") for options in js.get_arguments(call)):
            yield Import(specifier, call, kind, is_optional=is_failure_handled(call))


def get_loaded_specifier(source: Source, call: Node) -> str | None:
    """Return the specifier if `call` evaluates to a module that is not optional."""
    if call.type != "call_expression" or js.get_callee(call) not in _MODULE_LOADERS:
        return None
    return next((load.specifier for load in list_imports(source) if load.node == call and not load.is_optional), None)


@lru_cache(maxsize=MAX_CACHED_FILES)
def get_imported_names(source: Source) -> dict[str, tuple[str, str]]:
    """Map each name that an import statement binds to its specifier and exported name."""
    imports = list_imports(source)
    return {name.local: (load.specifier, name.exported) for load in imports for name in load.names if name.local}


def is_type_only(source: Source, specifier: str) -> bool:
    """TypeScript erases an import whose names are used only as types, even without the `type` keyword."""
    imports = [load for load in list_imports(source) if load.specifier == specifier]
    if not source.is_typed or not all(load.names for load in imports):
        return False
    uses = source.find_names(*(name.local for load in imports for name in load.names))
    values = (use for use in uses if use.type in ("identifier", "shorthand_property_identifier"))
    return all("import" in get_type(use.parent) or "type" in get_type(use.parent) for use in values)


def is_relative(specifier: str) -> bool:
    return specifier in (".", "..") or specifier.startswith(("./", "../"))
