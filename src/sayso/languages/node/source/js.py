"""The node types of the JavaScript and TypeScript grammars, and queries on their expressions."""

from collections.abc import Container, Iterator

from tree_sitter import Node

from sayso.languages.core.syntax import get_field_text, get_text
from sayso.languages.node.source.nodes import get_children, get_field, get_first_child, get_type

FUNCTION_DECLARATIONS = ("function_declaration", "generator_function_declaration")
FUNCTIONS = {*FUNCTION_DECLARATIONS, "arrow_function", "function_expression", "generator_function", "method_definition"}
CLASSES = {"class", "class_declaration", "abstract_class_declaration"}
CALLS = ("call_expression", "new_expression")
ACCESSES = ("member_expression", "subscript_expression")
STRINGS = ("string", "template_string")
EQUALITY_OPERATORS = ("==", "===", "!=", "!==")
# These change neither the value of their operand nor the members of its type.
_TRANSPARENT = ("parenthesized_expression", "await_expression", "non_null_expression", "satisfies_expression")
_WRAPPERS = (*_TRANSPARENT, "as_expression")
_FALSY_LITERALS = ("false", "0", "null", "undefined", "''", '""')


def has_child(node: Node | None, child_type: str) -> bool:
    """Return whether `node` has a child of `child_type`, which may be a keyword."""
    return node is not None and any(child.type == child_type for child in node.children)


def iter_enclosing(node: Node) -> Iterator[tuple[Node, Node]]:
    """Yield each ancestor of `node`, nearest first, with its child that leads to `node`."""
    while (parent := node.parent) is not None:
        yield parent, node
        node = parent


def find_ancestor(node: Node, types: Container[str]) -> Node | None:
    return next((ancestor for ancestor, _ in iter_enclosing(node) if ancestor.type in types), None)


def contains(outer: Node | None, inner: Node) -> bool:
    return outer is not None and outer.start_byte <= inner.start_byte and inner.end_byte <= outer.end_byte


def unwrap(node: Node | None, *, casts: bool = True) -> Node | None:
    """Return the expression inside parentheses, `await`, `!`, `as const` and, if `casts`, other casts."""
    wrappers = _WRAPPERS if casts else _TRANSPARENT
    while node and (node.type in wrappers or (node.type == "as_expression" and has_child(node, "const"))):
        node = get_first_child(node)
    return node


def get_outermost(node: Node, *, casts: bool = True) -> Node:
    """The inverse of `unwrap`."""
    while (parent := node.parent) is not None and parent.type in (_WRAPPERS if casts else _TRANSPARENT):
        node = parent
    return node


def is_assigned(node: Node) -> bool:
    node = get_outermost(node)
    return get_type(node.parent).endswith("assignment_expression") and get_field(node.parent, "left") == node


def is_written(node: Node) -> bool:
    """Return whether `node` is assigned, incremented or decremented."""
    return is_assigned(node) or get_type(node.parent) == "update_expression"


def get_operator(node: Node | None) -> str:
    return get_field_text(node, "operator")


def get_string(node: Node | None) -> str | None:
    """Return the value of a string literal that has no interpolation."""
    if node is None or node.type not in STRINGS:
        return None
    text = get_text(node)[1:-1]
    if node.type == "template_string" and "${" in text:
        return None
    return "\\".join(piece.replace("\\", "") for piece in text.split("\\\\")) if "\\" in text else text


def get_arguments(call: Node | None) -> list[Node]:
    argument_list = get_field(call, "arguments")
    return get_children(argument_list) if get_type(argument_list) == "arguments" else []


def get_argument(call: Node | None, index: int = 0) -> Node | None:
    arguments = get_arguments(call)
    return arguments[index] if index < len(arguments) else None


def get_function(call: Node | None) -> Node | None:
    return get_field(call, "function") or get_field(call, "constructor")


def get_receiver(call: Node | None) -> Node | None:
    """Return the `a` of `a.b()`."""
    return get_field(get_field(call, "function"), "object")


def get_callee(call: Node | None) -> str:
    """Return the called expression without whitespace, such as `fs.promises.readFile`."""
    return "".join(get_text(unwrap(get_function(call))).split())


def get_callee_name(call: Node | None) -> str:
    """Return the last name of the called expression, such as `readFile`."""
    return get_callee(call).rpartition(".")[2]


def find_call_to(name: Node | None) -> Node | None:
    """Return the call whose callee is `name` or ends in it."""
    parent = name.parent if name else None
    if parent and parent.type == "member_expression" and get_field(parent, "property") == name:
        name, parent = parent, parent.parent
    if parent and parent.type == "await_expression":  # The grammar parses `await f<T>()` as `(await f)<T>()`.
        name, parent = parent, parent.parent
    return parent if get_type(parent) in CALLS and get_function(parent) == name else None


def find_call_taking(argument: Node) -> Node | None:
    parent = get_outermost(argument).parent
    return parent.parent if parent and parent.type == "arguments" else None


def get_accessed_name(access: Node | None) -> str | None:
    """Return the `b` of `a.b` or `a['b']`."""
    if get_type(access) == "member_expression":
        return get_field_text(access, "property")
    return get_string(get_field(access, "index"))


def get_key_name(key: Node | None) -> str | None:
    """Return the name of a property or export, or None if it is computed."""
    if key is None or key.type == "computed_property_name":
        return get_string(get_first_child(key))
    return get_string(key) if key.type == "string" else get_text(key)


def iter_entries(literal: Node | None) -> Iterator[tuple[str | None, Node]]:
    """Yield the keys and values of an object literal. The key is None for a spread or a computed name."""
    for entry in get_children(literal) if get_type(literal) == "object" else ():
        if entry.type == "shorthand_property_identifier":
            yield get_text(entry), entry
        else:
            yield get_key_name(get_field(entry, "key") or get_field(entry, "name")), get_field(entry, "value") or entry


def get_property(literal: Node | None, name: str) -> Node | None:
    return next((value for key, value in iter_entries(unwrap(literal)) if key == name), None)


def iter_pattern_entries(pattern: Node | None) -> Iterator[tuple[str | None, Node, bool]]:
    """Yield (key, bound target, whether it has a default) for each entry of `{a, b: c = 1, ...rest}`."""
    for entry in get_children(pattern) if get_type(pattern) == "object_pattern" else ():
        value = get_field(entry, "value") or entry
        target = get_field(value, "left") or value
        key = None if entry.type == "rest_pattern" else get_key_name(get_field(entry, "key") or target)
        yield key, target, value.type.endswith("assignment_pattern")


def evaluate_condition(node: Node | None) -> bool | None:
    """Return the truth value of a constant expression, or None if `node` is not constant."""
    node = unwrap(node)
    operator = get_operator(node)
    if operator == "!":
        operand = evaluate_condition(get_field(node, "argument"))
        return None if operand is None else not operand
    if operator in ("||", "&&"):
        operands = {evaluate_condition(get_field(node, side)) for side in ("left", "right")}
        short_circuit_value = operator == "||"
        if short_circuit_value in operands:
            return short_circuit_value
        return None if None in operands else not short_circuit_value
    if operator in EQUALITY_OPERATORS and get_field_text(node, "left") == get_field_text(node, "right"):
        return operator.startswith("=")
    if get_text(node) in _FALSY_LITERALS:
        return False
    return True if get_type(node) in ("true", "number") or get_string(node) else None
