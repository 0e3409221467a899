"""List the members of a class, object or enum, and the option keys that a function accepts."""

from collections.abc import Iterator

from tree_sitter import Node

from sayso.languages.core.syntax import get_field_text, get_text
from sayso.languages.node.source import js
from sayso.languages.node.source.nodes import get_children, get_field, get_first_child, get_type
from sayso.languages.node.source.parsing import Source
from sayso.languages.node.source.scopes import find_binding, list_bindings


def get_members(node: Node, *, static: bool = True) -> dict[str | None, Node] | None:
    """Return None for other kinds of node. The key None marks a spread, a computed name or an index signature."""
    if node.type == "object":
        return dict(js.iter_entries(node))
    body = get_children(get_field(node, "body"))
    if node.type == "enum_declaration":
        return {js.get_key_name(get_field(entry, "name") or entry): entry for entry in body}
    return dict(_iter_class_members(body, static)) if node.type in js.CLASSES else None


def _iter_class_members(body: list[Node], static: bool) -> Iterator[tuple[str | None, Node]]:
    for member in body:
        if member.type in ("decorator", "class_static_block") or js.has_child(member, "static") != static:
            continue
        name = js.get_key_name(get_field(member, "name") or get_field(member, "property"))
        if name is not None or "[Symbol." not in get_field_text(member, "name"):
            yield None if member.type == "index_signature" else name, member
        for parameter in get_children(get_field(member, "parameters")) if name == "constructor" else ():
            if js.has_child(parameter, "accessibility_modifier") or js.has_child(parameter, "readonly"):
                yield get_field_text(parameter, "pattern"), parameter


def get_base_class(node: Node) -> Node | None:
    heritage = get_first_child(next((child for child in get_children(node) if child.type == "class_heritage"), None))
    return None if get_type(heritage) == "implements_clause" else get_field(heritage, "value") or heritage


def get_option_keys(source: Source, function: Node, index: int) -> set[str] | None:
    """Return the keys that `function` reads from its parameter at `index`, or None if it may read any."""
    parameters = get_children(get_field(function, "parameters"))
    if index >= len(parameters) or "arguments" in get_text(function) or _is_overloaded(function):
        return None
    if any(get_text(parameter).startswith(("this", "...")) for parameter in parameters):
        return None
    parameter = parameters[index]
    if annotation := get_field(parameter, "type"):
        keys = _list_type_keys(source, get_first_child(annotation))
    else:
        pattern = get_field(parameter, "pattern") or get_field(parameter, "left") or parameter
        keys = [key for key, _, _ in js.iter_pattern_entries(pattern)]
    return set(filter(None, keys)) if keys and None not in keys else None


def _is_overloaded(function: Node) -> bool:
    statement = function.parent if function.parent and function.parent.type == "export_statement" else function
    previous = statement.prev_named_sibling
    while previous and previous.type == "comment":
        previous = previous.prev_named_sibling
    return get_type(get_field(previous, "declaration") or previous).endswith("_signature")


def _list_type_keys(source: Source, node: Node | None) -> list[str | None]:
    """Return the keys of an object type that is inline, or is declared once in this file with no base."""
    if node and node.type == "type_identifier":
        binding = find_binding(source, node)
        is_merged = len(list_bindings(source, get_text(node))) > 1
        if binding is None or is_merged or js.has_child(binding.declaration, "extends_type_clause"):
            return []
        node = get_field(binding.declaration, "body") or get_field(binding.declaration, "value")
    fields = get_children(node) if get_type(node) in ("object_type", "interface_body") else []
    return [None if field.type == "index_signature" else js.get_key_name(get_field(field, "name")) for field in fields]
