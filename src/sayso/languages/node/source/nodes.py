"""Accessors for tree-sitter nodes. Each accepts None, so calls can be chained."""

from tree_sitter import Node


def get_field(node: Node | None, name: str) -> Node | None:
    return node.child_by_field_name(name) if node else None


def get_type(node: Node | None) -> str:
    return node.type if node else ""


def get_children(node: Node | None) -> list[Node]:
    """Return the named children of `node`, without comments."""
    return [child for child in node.named_children if child.type != "comment"] if node else []


def get_first_child(node: Node | None) -> Node | None:
    return next(iter(get_children(node)), None)
