"""Find what a module exports, in ES or CommonJS syntax."""

import re
from collections.abc import Iterator
from functools import lru_cache

from tree_sitter import Node

from sayso.languages.core.syntax import get_field_text, get_text
from sayso.languages.node.source import js
from sayso.languages.node.source.imports import parse_import
from sayso.languages.node.source.nodes import get_children, get_field, get_first_child, get_type
from sayso.languages.node.source.parsing import MAX_CACHED_FILES, Source


class Exports:
    def __init__(self) -> None:
        self.names: dict[str, Node] = {}  # each with the node that gives its value
        self.star_specifiers: list[str] = []  # of `export * from`
        self.module_value: Node | None = None  # the value assigned to `module.exports`
        self.is_commonjs = False
        self.is_open = False  # whether the module may have exports that are not in `names`


@lru_cache(maxsize=MAX_CACHED_FILES)
def get_exports(source: Source) -> Exports:
    exports = Exports()
    statements = source.root.named_children
    for statement in statements:
        if statement.type == "export_statement":
            _add_es_export(statement, exports)
    if not exports.names and not exports.star_specifiers:
        _add_commonjs_exports(source, exports)
        exports.is_open |= not exports.is_commonjs and not any(map(parse_import, statements))  # a classic script
    has_invalid_export = any("export" in get_text(error) for error in source.find_errors())
    exports.is_open |= has_invalid_export or source.root.is_error or bool(source.markup)
    return exports


def _add_es_export(statement: Node, exports: Exports) -> None:
    declaration, clause = get_field(statement, "declaration"), get_first_child(statement)
    if js.has_child(statement, "default"):
        value = declaration or get_field(statement, "value") or statement
        exports.names["default"] = get_field(declaration, "name") or value
    elif declaration:
        exports.names.update((get_text(name), name) for name in iter_declared_names(declaration))
    elif get_type(clause) == "export_clause":
        for specifier in get_children(clause):
            name = get_field(specifier, "alias") or get_field(specifier, "name")
            exports.names[js.get_key_name(name) or ""] = specifier
    elif clause and clause.type == "namespace_export":
        exports.names[js.get_key_name(get_first_child(clause)) or "default"] = clause
    elif (star_specifier := js.get_string(get_field(statement, "source"))) is not None:
        exports.star_specifiers.append(star_specifier)
    elif not js.has_child(statement, "namespace"):  # `export = value` or `export import a = b`
        exports.is_open = True


def iter_declared_names(node: Node | None) -> Iterator[Node]:
    match get_type(node):
        case "lexical_declaration" | "variable_declaration" | "ambient_declaration" | "array_pattern" | "rest_pattern":
            yield from (*iter_declared_names(child) for child in get_children(node))
        case "object_pattern":
            yield from (*iter_declared_names(target) for _, target, _ in js.iter_pattern_entries(node))
        case "export_statement":
            yield from iter_declared_names(get_field(node, "declaration"))
        case "assignment_pattern" | "import_alias" | "nested_identifier":
            yield from iter_declared_names(get_first_child(node))
        case "identifier" | "type_identifier" | "shorthand_property_identifier_pattern" if node:
            yield node
        case _ if name := get_field(node, "name"):
            yield from iter_declared_names(name)


def _add_commonjs_exports(source: Source, exports: Exports) -> None:
    """Any use of `exports` other than an assignment or a member access may add unknown names."""
    for node in source.find_names("exports"):
        if node.type == "property_identifier" and node.parent:
            node = node.parent
            if get_field_text(node, "object") != "module":
                continue
        exports.is_commonjs = True
        parent, call = node.parent, js.find_call_taking(node)
        if parent and parent.type in js.ACCESSES and (name := js.get_accessed_name(parent)):
            if js.is_assigned(parent):
                exports.names[name] = get_field(parent.parent, "right") or parent
        elif call and (name := _get_defined_property(call)):
            exports.names[name] = call
        elif js.is_assigned(node) and (value := _get_module_value(parent)):
            exports.is_open |= exports.module_value not in (None, value)
            exports.module_value = value
        else:
            exports.is_open = True
    exports.is_open |= bool(re.search(rb"\nthis\.\w+ =|module\[", source.data))


def _get_defined_property(call: Node) -> str | None:
    return js.get_string(js.get_argument(call, 1)) if js.get_callee(call) == "Object.defineProperty" else None


def _get_module_value(assignment: Node | None) -> Node | None:
    """Return the assigned value, unless it is also given to a name that may extend it: `api = module.exports = {}`."""
    value = outer = assignment
    while outer and outer.type == "assignment_expression":
        if get_field_text(outer, "left") not in ("exports", "module.exports"):
            return None
        outer = outer.parent
    while get_type(value) == "assignment_expression":
        value = get_field(value, "right")
    return value if get_type(outer) == "expression_statement" else None
