"""Type expressions: what the syntax alone shows about a type. They omit pointers, which Go selects through."""

from collections.abc import Container
from enum import IntEnum, auto
from typing import NamedTuple

from tree_sitter import Node

from sayso.languages.core.syntax import get_field_text, get_text
from sayso.languages.go.syntax import get_base_name, get_children, get_names

# None if the syntax does not show the type. These compare as plain tuples, so no two may have the same field types.
type TypeExpression = Name | StdPackage | DerivedExpression | Collection | Function | Record | None


class Operation(IntEnum):
    SELECT = auto()  # `base.name`
    CALL = auto()
    ELEMENT = auto()  # indexing `base`, or ranging over its values


class Name(NamedTuple):
    name: str  # package-level, imported or predeclared
    import_path: str = ""  # makes a reference count as new when its import changes


class StdPackage(NamedTuple):
    import_path: str


class DerivedExpression(NamedTuple):
    operation: Operation
    base: TypeExpression
    name: str = ""
    result_index: int = 0


class Collection(NamedTuple):
    element: TypeExpression  # of a slice, array or map


class Function(NamedTuple):
    results: tuple[TypeExpression, ...]
    required_count: int | None = None  # None for a function type, because calling a type is a conversion
    is_variadic: bool = False
    is_method: bool = False


class Record(NamedTuple):
    members: tuple[tuple[str, TypeExpression], ...]  # of a struct or interface
    embedded_types: tuple[TypeExpression, ...] = ()


_MAX_CHAIN_LENGTH = 12


def derive_type(operation: Operation, base: TypeExpression, name: str = "") -> TypeExpression:
    """Apply `operation` to `base`. The result is None if `base` is, or if the chain of operations is too long."""
    length, link = 0, base
    while isinstance(link, DerivedExpression):
        length, link = length + 1, link.base
    return DerivedExpression(operation, base, name) if base and length < _MAX_CHAIN_LENGTH else None


def parse_type(node: Node | None, local_names: Container[str] = ()) -> TypeExpression:
    """`local_names`, such as type parameters, shadow package-level names."""
    if node is None:
        return None
    match node.type:
        case "type_identifier":
            return None if get_text(node) in local_names else Name(get_text(node))
        case "qualified_type":
            return derive_type(Operation.SELECT, Name(get_field_text(node, "package")), get_field_text(node, "name"))
        case "pointer_type" | "parenthesized_type" | "type_elem" if node.named_child_count == 1:
            return parse_type(node.named_children[0], local_names)
        case "generic_type" | "type_spec" | "type_alias" | "parameter_declaration":
            return parse_type(node.child_by_field_name("type"), local_names)
        case "slice_type" | "array_type" | "implicit_length_array_type" | "map_type":
            element = node.child_by_field_name("element") or node.child_by_field_name("value")
            return Collection(parse_type(element, local_names))
        case "function_type":
            return Function(_parse_function(node, local_names).results)
        case "function_declaration" | "method_declaration" | "func_literal" | "method_elem":
            return _parse_function(node, local_names)
        case "struct_type" | "interface_type":
            return _parse_record(node, local_names)
    return None


def _parse_function(node: Node, local_names: Container[str]) -> Function:
    results = _list_parameters(node.child_by_field_name("result"))
    parameters = _list_parameters(node.child_by_field_name("parameters"))
    is_variadic = any(parameter.type.startswith("variadic") for parameter in parameters)
    result_types = tuple(parse_type(result, local_names) for result in results)
    return Function(result_types, len(parameters) - int(is_variadic), is_variadic, node.type.startswith("method"))


def _list_parameters(node: Node | None) -> list[Node]:
    """Return one node for each parameter or result, so the declaration `a, b int` appears twice."""
    if node and node.type != "parameter_list":
        return [node]
    return [declaration for declaration in get_children(node) for _ in get_names(declaration) or [""]]


def _parse_record(node: Node, local_names: Container[str]) -> Record:
    members: list[tuple[str, TypeExpression]] = []
    embedded_types = []
    for member in get_children(node.named_children[-1] if node.type == "struct_type" else node):
        type_node = member.child_by_field_name("type") or member
        member_type = parse_type(type_node, local_names)
        names = get_names(member)
        if not names:
            embedded_types.append(member_type)
            names = [get_base_name(get_text(type_node))] if node.type == "struct_type" else []
        members += [(name, member_type) for name in names]
    return Record(tuple(members), tuple(embedded_types))
