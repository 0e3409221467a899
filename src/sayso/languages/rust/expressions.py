"""Type expressions: what the syntax alone shows about the type of an expression. They ignore `&` and `&mut`."""

from collections.abc import Mapping
from enum import Enum, IntEnum, auto
from typing import NamedTuple

from tree_sitter import Node

from sayso.languages.core.syntax import get_text
from sayso.languages.rust.scopes import DATA_TYPES, ScopeId
from sayso.languages.rust.syntax import Segments, get_children, get_name, get_segments

type TypeExpression = PathExpression | DerivedExpression | None  # None if the syntax does not show the type
type Generics = Mapping[str, TypeExpression]  # the type parameters in scope, and `Self`


class Context(IntEnum):
    """The syntactic position of a path."""

    EXTERN_CRATE = auto()
    IMPORT = auto()
    TYPE = auto()
    VALUE = auto()
    MACRO = auto()
    MACRO_INPUT = auto()  # among a macro's tokens, or in an item that an attribute may replace


class Operation(IntEnum):
    ASSOCIATED = auto()  # `base::name`
    FIELD = auto()
    TUPLE_FIELD = auto()
    METHOD = auto()
    TRAIT_ITEM = auto()  # an item in an impl of the trait `base`
    CALL = auto()
    AWAITED_CALL = auto()
    WRAP = auto()  # `base<argument>`
    SLICE = auto()
    ELEMENT = auto()
    UNWRAP = auto()
    REWRAP = auto()  # another `Option` or `Result` of the same value


class WrapperKind(Enum):
    FALLIBLE = auto()
    POINTER = auto()
    SEQUENCE = auto()


class PathExpression(NamedTuple):
    scope_id: ScopeId
    segments: Segments
    context: Context


class DerivedExpression(NamedTuple):
    operation: Operation
    base: PathExpression | DerivedExpression
    name: str = ""
    argument: TypeExpression = None


WRAPPER_KINDS = {
    **dict.fromkeys(("Option", "Result"), WrapperKind.FALLIBLE),
    **dict.fromkeys(("Box", "Rc", "Arc", "LazyLock"), WrapperKind.POINTER),
    **dict.fromkeys(("Vec", "VecDeque", "HashSet", "BTreeSet"), WrapperKind.SEQUENCE),
}
# Bounds that add no method beyond those of the standard traits.
MARKER_BOUNDS = ("Send", "Sync", "Sized", "Unpin", "'static", "'_", "Debug", "Clone")
_MAX_CHAIN_LENGTH = 12


def derive_type(operation: Operation, base: TypeExpression, name: str = "") -> TypeExpression:
    """Apply `operation` to `base`. The result is None if `base` is, or if the chain of operations is too long."""
    length, link = 0, base
    while isinstance(link, DerivedExpression):
        length, link = length + 1, link.base
    return DerivedExpression(operation, base, name) if base and length < _MAX_CHAIN_LENGTH else None


def split_operation(expression: TypeExpression, operation: Operation) -> tuple[TypeExpression, str]:
    """Return the base and the name of `expression` if it applies `operation`, and otherwise (None, "")."""
    if isinstance(expression, DerivedExpression) and expression.operation is operation:
        return expression.base, expression.name
    return None, ""


def parse_type(node: Node | None, scope_id: ScopeId, generics: Generics) -> TypeExpression:
    if node is None:
        return None
    if node.type in ("reference_type", "dynamic_type", "abstract_type"):
        return parse_type(node.child_by_field_name("type") or node.child_by_field_name("trait"), scope_id, generics)
    if node.type == "array_type":
        return derive_type(Operation.SLICE, parse_type(node.child_by_field_name("element"), scope_id, generics))
    if node.type == "bounded_type" and get_text(node.named_children[-1]) in MARKER_BOUNDS:
        return parse_type(node.named_children[0], scope_id, generics)
    segments = get_segments(node)
    if not segments or segments[0] in generics:
        return generics[segments[0]] if len(segments) == 1 else None
    path = PathExpression(scope_id, segments, Context.TYPE)
    if segments[-1] in WRAPPER_KINDS and (arguments := get_children(node, "type_arguments")):
        return DerivedExpression(Operation.WRAP, path, segments[-1], parse_type(arguments[0], scope_id, generics))
    return path


def extend_generics(generics: Generics, item: Node, scope_id: ScopeId) -> Generics:
    """Return `generics` with the type parameters and the `Self` type of `item`."""
    extended = {**generics, **dict.fromkeys(get_name(node, "name") for node in get_children(item, "type_parameters"))}
    if item.type == "impl_item":
        extended["Self"] = parse_type(item.child_by_field_name("type"), scope_id, extended)
    elif item.type in (*DATA_TYPES, "trait_item"):
        extended["Self"] = None
    return extended


def infer_call_type(callee: TypeExpression) -> TypeExpression:
    """Return the result of calling `callee`, following the common methods of `Option` and `Result`."""
    receiver, method = split_operation(callee, Operation.METHOD)
    if method in ("unwrap", "expect"):
        return derive_type(Operation.UNWRAP, receiver)
    if method in ("ok", "ok_or", "ok_or_else", "map_err", "context", "with_context", "as_ref", "as_mut"):
        return derive_type(Operation.REWRAP, receiver)
    return receiver if method == "clone" else derive_type(Operation.CALL, callee)


def infer_item_type(iterator: TypeExpression) -> TypeExpression:
    """Return the item type of `iterator` if it is `values.iter()`, possibly behind adapters that keep that type."""
    callee, _ = split_operation(iterator, Operation.CALL)
    receiver, method = split_operation(callee, Operation.METHOD)
    if method in ("iter", "iter_mut", "into_iter"):
        return derive_type(Operation.ELEMENT, receiver)
    return infer_item_type(receiver) if method in ("filter", "rev", "skip", "take", "cloned", "copied") else None
