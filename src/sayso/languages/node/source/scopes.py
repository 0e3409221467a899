"""Resolve a name to its declaration in the same file."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from tree_sitter import Node

from sayso.languages.core.syntax import get_field_text, get_text
from sayso.languages.node.source import js
from sayso.languages.node.source.nodes import get_field, get_type
from sayso.languages.node.source.parsing import Source

NAMES = ("identifier", "shorthand_property_identifier", "type_identifier")
MAX_HOPS = 8  # from a name to its value, through other names
_BLOCKS = ("program", "statement_block", "for_statement", "switch_body")
_IMPORTS = {"import_specifier", "namespace_import", "import_clause", "import_require_clause", "import_alias"}
_DECLARATIONS = {
    *js.FUNCTION_DECLARATIONS, "variable_declarator", "function_signature", "class_declaration", "enum_declaration",
    "abstract_class_declaration", "interface_declaration", "type_alias_declaration", "internal_module",
}  # fmt: skip
# The nodes that can lie between a name and its declaration, each with the field that binds ("" for any child).
_PATTERN_FIELDS = {
    "object_pattern": "", "array_pattern": "", "rest_pattern": "", "pair_pattern": "value",
    "assignment_pattern": "left", "object_assignment_pattern": "left",
    "required_parameter": "pattern", "optional_parameter": "pattern",
}  # fmt: skip
# The nodes that are the scope of a name in one of their own fields.
_SCOPE_FIELDS = {
    "arrow_function": "parameter", "catch_clause": "parameter", "for_in_statement": "left",
    "function_expression": "name", "generator_function": "name", "class": "name",
}  # fmt: skip


class Binding(NamedTuple):
    name: Node
    declaration: Node
    scope: Node


@lru_cache(maxsize=4096)
def list_bindings(source: Source, name: str) -> list[Binding]:
    return list(iter_bindings(source, name))


def iter_bindings(source: Source, name: str) -> Iterator[Binding]:
    """Yield every declaration of `name` in the file, in any scope."""
    size = len(name.encode())
    offsets = (start for start in source.find_offsets(name) if not source.data.startswith(b".", start + size))
    tokens = (source.get_token(start, start + size) for start in offsets)
    return filter(None, (_parse_binding(token, source.root) for token in tokens if token))


def _parse_binding(name: Node, root: Node) -> Binding | None:
    """Return the binding that the token `name` declares, or None if it is only a use."""
    for parent, child in js.iter_enclosing(name):
        parent_type = parent.type
        if parent_type in _IMPORTS:
            return Binding(name, parent, root) if get_field(parent, "alias") in (None, child) else None
        if parent_type == "formal_parameters":
            return Binding(name, child, parent.parent or root)
        if parent_type in _SCOPE_FIELDS and get_field(parent, _SCOPE_FIELDS[parent_type]) == child:
            return Binding(name, parent, parent)
        if parent_type in _DECLARATIONS and get_field(parent, "name") == child:
            is_var = get_type(parent.parent) == "variable_declaration"
            return Binding(name, parent, js.find_ancestor(parent, js.FUNCTIONS if is_var else _BLOCKS) or root)
        field = _PATTERN_FIELDS.get(parent_type)
        if field is None or (field and get_field(parent, field) != child):
            break
    return None


def find_binding(source: Source, use: Node) -> Binding | None:
    """Return the innermost declaration that is visible from `use`, or None for a global."""
    visible = [binding for binding in list_bindings(source, get_text(use)) if js.contains(binding.scope, use)]
    return min(visible, key=lambda binding: binding.scope.end_byte - binding.scope.start_byte, default=None)


def list_top_level_bindings(source: Source, name: str) -> list[Binding]:
    """There are several if TypeScript merges declarations."""
    return [binding for binding in list_bindings(source, name) if binding.scope == source.root]


def find_uses(source: Source, name: Node) -> Iterator[Node]:
    """Yield the other tokens that refer to the variable that `name` declares."""
    binding = find_binding(source, name)
    for use in source.find_names(get_text(name)):
        if use != name and use.type in NAMES and find_binding(source, use) == binding:
            yield use


def is_reassigned(source: Source, binding: Binding) -> bool:
    is_const = get_field_text(binding.declaration.parent, "kind") == "const"
    return not is_const and any(map(js.is_written, find_uses(source, binding.name)))


def resolve_value(source: Source, node: Node | None) -> Node | None:
    """Follow `node`, if it is a name that is never reassigned, to its initializer, function or class."""
    for _ in range(MAX_HOPS):
        node = js.unwrap(node)
        binding = find_binding(source, node) if node and node.type in NAMES else None
        if binding is None or get_field(binding.declaration, "name") != binding.name:
            break
        if binding.declaration.type in js.FUNCTIONS | js.CLASSES:
            return binding.declaration
        value = get_field(binding.declaration, "value")
        if value is None or is_reassigned(source, binding):
            break
        node = value
    return node


def resolve_string(source: Source, node: Node | None) -> str | None:
    """Return the value of a string literal, or of a constant that holds one."""
    return js.get_string(resolve_value(source, node))
