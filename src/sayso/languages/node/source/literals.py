"""Find the string literals in a file, each with the name or call that receives it."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from sayso.languages.core.facts import StringLiteral
from sayso.languages.core.syntax import get_line, get_text
from sayso.languages.node.source import js
from sayso.languages.node.source.nodes import get_children, get_field, get_type
from sayso.languages.node.source.parsing import Source

_COMPOUND_TYPES = ("array", "ternary_expression")
_TARGET_FIELDS = {
    "variable_declarator": "name", "public_field_definition": "name", "enum_assignment": "name",
    "field_definition": "property", "pair": "key", "required_parameter": "pattern",
    "assignment_expression": "left", "assignment_pattern": "left", "object_assignment_pattern": "left",
}  # fmt: skip


def find_literals(source: Source) -> Iterator[StringLiteral]:
    for match in re.finditer(rb"""['"`](?=[^'"`]{3})""", source.data):
        quote = source.root.descendant_for_byte_range(*match.span())
        string = quote.parent if quote else None
        if string is None or string.type not in js.STRINGS or string.start_byte != match.start():
            continue
        if get_type(string.parent) not in ("import_statement", "export_statement", "literal_type"):
            parts = ("{}" if part.type == "template_substitution" else get_text(part) for part in get_children(string))
            value = _get_enclosing_value(string)
            callee = js.get_callee(js.find_call_taking(value))
            yield StringLiteral("".join(parts), get_line(string), _get_target_name(value), callee)


def _get_enclosing_value(node: Node) -> Node:
    """Return the expression of which `node` is a branch, a default, an operand or an element."""
    node = js.get_outermost(node)
    while (parent := node.parent) and (parent.type in _COMPOUND_TYPES or js.get_operator(parent) in ("||", "??", "+")):
        node = js.get_outermost(parent)
    return node


def _get_target_name(value: Node) -> str:
    field = _TARGET_FIELDS.get(get_type(value.parent))
    target = get_field(value.parent, field) if field else None
    return "" if target in (None, value) else js.get_accessed_name(target) or js.get_key_name(target) or ""
