"""The parts of a Ruby method call."""

from tree_sitter import Node

from sayso.languages.core.syntax import get_field_text, get_text
from sayso.languages.ruby.nodes import get_field

_NOT_POSITIONAL = ("pair", "comment", "block_argument", "hash_splat_argument", "heredoc_body")


def get_method_name(node: Node | None) -> str:
    """Return the method that a call names, the text of an identifier (which may be a call), or ""."""
    if node and node.type == "call":
        return get_field_text(node, "method")
    return get_text(node) if node and node.type == "identifier" else ""


def get_receiver_text(call: Node) -> str:
    return get_field_text(call, "receiver").removeprefix("::")


def get_arguments(call: Node | None) -> list[Node]:
    """Return the positional arguments of `call`."""
    arguments = get_field(call, "arguments")
    return [node for node in arguments.named_children if node.type not in _NOT_POSITIONAL] if arguments else []


def get_argument(call: Node | None, index: int = 0) -> Node | None:
    return next(iter(get_arguments(call)[index:]), None)


def get_pairs(call: Node) -> list[Node]:
    """Return the keyword arguments of `call`."""
    arguments = get_field(call, "arguments")
    return [node for node in arguments.named_children if node.type == "pair"] if arguments else []
