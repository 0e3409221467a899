"""Accessors for Rust syntax nodes: paths, items, strings and the arguments of macros."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from sayso.languages.core.syntax import get_field_text, get_text, load_grammar, parse_source

type Segments = tuple[str, ...]
GRAMMAR = load_grammar("tree_sitter_rust")
COMMENTS = ("line_comment", "block_comment")
# Macros whose arguments are ordinary expressions, and which define nothing.
EXPRESSION_MACROS = re.compile(
    r"(debug_)?assert(_eq|_ne)?|e?print(ln)?|write(ln)?|format(_args)?|vec|dbg|panic|todo|unreachable|unimplemented|"
    r"anyhow|bail|ensure|trace|debug|info|warn|error"
)
# Macros whose arguments are not code of this crate.
QUOTING_MACROS = re.compile(r"(\w*_)?quote\w*|stringify|macro_rules|cfg|paste")
_TOKEN = re.compile(
    r"""//.*|/\*[\s\S]*?\*/|([bc]?r(#*)"[\s\S]*?"\2|\w+|"(?:[^"\\]|\\[\s\S])*"|'(?:[^'\\]|\\.[^']*)'|::|&&|\S)"""
)
_SEGMENT_TYPES = ("identifier", "type_identifier", "primitive_type", "self", "super", "crate")


def tokenize_node(node: Node) -> tuple[str, ...]:
    """Return the tokens of `node` without comments. Lexing is several times faster than visiting the leaves."""
    return tuple(token for token, _ in _TOKEN.findall(get_text(node)) if token)


def get_children(node: Node | None, field: str = "") -> list[Node]:
    """Return the named children, except comments, of `node` or of its `field`."""
    parent = node.child_by_field_name(field) if node and field else node
    return [child for child in parent.named_children if child.type not in COMMENTS] if parent else []


def get_name(node: Node | None, field: str = "") -> str:
    """Return the identifier that is `node` or its `field`, without the prefix of a raw identifier."""
    return get_text(node.child_by_field_name(field) if node and field else node).removeprefix("r#")


def get_segments(node: Node | None, field: str = "") -> Segments:
    """Split the path that is `node` or its `field`: `::a::B::<T>::c` is ("", "a", "B", "c"), and a non-path is ()."""
    node = node.child_by_field_name(field) if node and field else node
    if node is None:
        return ()
    if node.type in _SEGMENT_TYPES:
        return (get_name(node),)
    if node.type in ("scoped_identifier", "scoped_type_identifier"):
        prefix = get_segments(node, "path") if node.child_by_field_name("path") else ("",)
        return (*prefix, get_name(node, "name")) if prefix else ()
    return get_segments(node, "type") if node.type.startswith("generic_type") else ()


def get_visibility(item: Node) -> str:
    first_child = item.child(0)
    return get_text(first_child) if first_child and first_child.type == "visibility_modifier" else ""


def get_members(item: Node) -> dict[str, Node]:
    """Return the fields of a struct, the variants of an enum, or the items of an impl or trait, by name."""
    return {name: member for member in get_children(item, "body") if (name := get_name(member, "name"))}


def has_receiver(function: Node) -> bool:
    parameters = get_children(function, "parameters")[:1]
    return any(node.type == "self_parameter" or get_field_text(node, "pattern") == "self" for node in parameters)


def get_self_type_name(impl: Node) -> str:
    node = impl.child_by_field_name("type")
    while node and node.type == "reference_type":
        node = node.child_by_field_name("type")
    return "".join(get_segments(node)[-1:])


def get_string_value(node: Node | None) -> str | None:
    if node is None or node.type not in ("string_literal", "raw_string_literal"):
        return None
    return get_text(node).partition('"')[2].rpartition('"')[0]


def get_macro_name(invocation: Node) -> str:
    return get_field_text(invocation, "macro").rpartition("::")[2]


def _parse_token_tree(token_tree: Node, prefix: str, suffix: str) -> Node | None:
    """Parse the content of `token_tree` between `prefix` and `suffix`, keeping its line numbers."""
    content = get_text(token_tree)[1:-1].replace("static ref ", "static ")
    root = parse_source(GRAMMAR, "\n" * token_tree.start_point[0] + prefix + content + suffix)
    return None if root.has_error else root


def parse_macro_arguments(invocation: Node) -> list[Node] | None:
    """Return the arguments of `invocation` as expressions, or None if they are not expressions."""
    root = _parse_token_tree(invocation.named_children[-1], "[", "\n];")
    if root is None:
        return None
    arguments = get_children(root.named_children[0].named_children[0])
    return [node.named_children[-1] if node.type == "assignment_expression" else node for node in arguments]


def parse_macro_items(invocation: Node) -> list[Node] | None:
    """Return the items that a macro such as `cfg_if!` wraps, or None if its arguments are not items."""
    token_trees = invocation.named_children[-1:]
    if get_macro_name(invocation) in ("cfg_if", "cfg_select"):
        token_trees = [branch for branch in token_trees[0].named_children if get_text(branch).startswith("{")]
    roots = [_parse_token_tree(token_tree, "", "\n") for token_tree in token_trees]
    items = [*get_children(root) for root in roots]
    expressions = (item.named_children[0] for item in items if item.type == "expression_statement")
    return items if all(roots) and all(node.type == "macro_invocation" for node in expressions) else None


def walk_expanded(node: Node) -> Iterator[Node]:
    """As `walk_nodes`, but with the arguments of macros parsed where possible."""
    stack = [node]
    while stack:
        node = stack.pop()
        yield node
        arguments = None
        if node.type == "macro_invocation" and not QUOTING_MACROS.fullmatch(get_macro_name(node)):
            arguments = parse_macro_arguments(node) or parse_macro_items(node)
        stack.extend(reversed(arguments or node.named_children))


def find_token_paths(token_tree: Node) -> Iterator[tuple[Segments, Node]]:
    """Yield each path of several segments in `token_tree`, with its first token."""
    path: list[Node] = []
    type_before_path = previous_type = ""
    for token in token_tree.children:
        if path and previous_type == "::" and token.type in _SEGMENT_TYPES:
            path.append(token)
        elif token.type != "::":
            if len(path) > 1 and type_before_path not in ("::", "$", "#", ".", "@", "'"):
                yield tuple(map(get_name, path)), path[0]
            path = [token] if token.type in _SEGMENT_TYPES else []
            type_before_path = previous_type
            if token.type == "token_tree" and not _is_quoted(token):
                yield from find_token_paths(token)
        previous_type = token.type


def _is_quoted(token_tree: Node) -> bool:
    previous = token_tree.prev_sibling
    return bool(previous and previous.type == "!" and QUOTING_MACROS.fullmatch(get_text(previous.prev_sibling)))
