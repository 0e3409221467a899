"""Navigate a tree-sitter syntax tree of Ruby code."""

from collections.abc import Iterator

from tree_sitter import Node

METHODS = ("method", "singleton_method")
NAMESPACES = ("class", "module")
BLOCKS = ("block", "do_block", "lambda")
CONSTANTS = ("constant", "scope_resolution")
_SCOPES = (*METHODS, *NAMESPACES, "singleton_class", "program")
_STATEMENT_LISTS = ("program", "begin", "then", "else")


def get_field(node: Node | None, name: str) -> Node | None:
    return node.child_by_field_name(name) if node else None


def get_statements(node: Node | None) -> list[Node]:
    """Return the statements in the body of a method, class, block or branch."""
    body = get_field(node, "body") or node
    if body and body.type in (*_STATEMENT_LISTS, "body_statement", "block_body"):
        return [child for child in body.named_children if child.type != "comment"]
    return [body] if body and body != node else []


def iter_parents(node: Node) -> Iterator[tuple[Node, Node]]:
    """Yield each enclosing node, nearest first, with its child that leads to `node`."""
    while parent := node.parent:
        yield parent, node
        node = parent


def find_enclosing(node: Node, *types: str) -> list[Node]:
    return [parent for parent, _ in iter_parents(node) if parent.type in types]


def get_scope(node: Node) -> Node:
    return next((parent for parent, _ in iter_parents(node) if parent.type in _SCOPES), node)
