"""Accessors for the nodes of the Go grammar."""

from collections.abc import Iterator

from tree_sitter import Node

from sayso.languages.core.syntax import get_field_text, get_text, walk_nodes

FUNCTIONS = ("function_declaration", "method_declaration", "func_literal")


def get_children(node: Node | None, field: str = "") -> list[Node]:
    """Return the named children of `node`, or of its `field`, without comments."""
    if node and field:
        node = node.child_by_field_name(field)
    return [child for child in node.named_children if child.type != "comment"] if node else []


def flatten_children(node: Node | None) -> list[Node]:
    """Return the statements of a block or the specs of a declaration, which the grammar may nest in a list node."""
    children = get_children(node)
    return [*(get_children(child) if child.type.endswith("_list") else [child]) for child in children]


def get_names(declaration: Node) -> list[str]:
    return [get_text(name) for name in declaration.children_by_field_name("name") if name.is_named]


def get_string_value(node: Node | None) -> str | None:
    return get_text(node)[1:-1] if node and node.type in ("interpreted_string_literal", "raw_string_literal") else None


def get_receiver_type(method: Node) -> str:
    parameters = get_children(method, "receiver")
    return get_field_text(parameters[0], "type") if parameters else ""


def get_base_name(type_text: str) -> str:
    """Return `Store` for `*db.Store[K]`."""
    return type_text.partition("[")[0].strip("*() ").rpartition(".")[2]


def get_type_parameters(declaration: Node) -> list[str]:
    """Return the type parameters of `declaration`, including those of a method's receiver."""
    names = [*get_names(parameter) for parameter in get_children(declaration, "type_parameters")]
    receiver_parameters = get_receiver_type(declaration).partition("[")[2].rstrip("]) ")
    return names + [name.strip() for name in receiver_parameters.split(",") if name]


def iter_calls(root: Node) -> Iterator[Node]:
    return (node for node in walk_nodes(root) if node.type == "call_expression")


def get_callee(node: Node | None) -> str:
    """Return the text of the function that `node` calls, or "" if it is not a call."""
    return get_field_text(node, "function") if node and node.type == "call_expression" else ""


def get_arguments(call: Node) -> list[Node]:
    return get_children(call, "arguments")


def get_enclosing_call(argument: Node) -> Node | None:
    return argument.parent.parent if argument.parent and argument.parent.type == "argument_list" else None


def get_assignment_targets(value: Node) -> list[str]:
    """Return the variable or field that `value` is assigned to, or all of them for a call with several results."""
    parent = value.parent
    if parent is None or parent.parent is None:
        return []
    statement = parent.parent
    if parent.type == "literal_element" and statement.type == "keyed_element":
        key = statement.named_children[0]
        return [] if key == parent else [get_text(key).strip('"')]
    is_right_side = parent in (statement.child_by_field_name("right"), statement.child_by_field_name("value"))
    if not is_right_side or parent.type != "expression_list":
        return []
    names = [get_text(target) for target in get_children(statement, "left")] or get_names(statement)
    values = get_children(parent)
    return [names[values.index(value)]] if len(names) == len(values) else names
