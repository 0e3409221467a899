"""A parsed Ruby file, and the values of its constant expressions."""

import re
from collections import Counter, defaultdict
from functools import cached_property, lru_cache

from tree_sitter import Node

from sayso.languages.core.facts import ParseError
from sayso.languages.core.files import require_text
from sayso.languages.core.syntax import get_field_text, get_text, load_grammar, parse_source
from sayso.languages.ruby.calls import get_method_name, get_pairs
from sayso.languages.ruby.nodes import BLOCKS, find_enclosing, get_field, get_scope
from sayso.tree.base import Tree

_MAX_EVALUATION_DEPTH = 8


class Source:
    def __init__(self, text: str) -> None:
        self.text = text
        self.root = parse_source(load_grammar("tree_sitter_ruby"), text)

    @cached_property
    def _nodes_by_type(self) -> dict[str, list[Node]]:
        nodes = defaultdict(list)
        stack = [self.root]
        while stack:
            node = stack.pop()
            if node.type != "ERROR":
                nodes[node.type].append(node)
                stack.extend(reversed(node.named_children))
        return nodes

    def find_nodes(self, *types: str) -> list[Node]:
        return [*self._nodes_by_type[node_type] for node_type in types]

    def find_calls(self, *names: str) -> list[Node]:
        return [call for call in self.find_nodes("call") if get_method_name(call) in names]

    @cached_property
    def methods_by_name(self) -> dict[str, Node]:
        return {get_field_text(node, "name"): node for node in self.find_nodes("method")}

    @cached_property
    def binding_counts(self) -> Counter[tuple[Node, str]]:
        """How often each (scope, name) of a local variable is bound. A block counts as part of its scope."""
        return Counter((get_scope(node), get_text(node)) for node in self.find_nodes("identifier") if _is_binding(node))

    @cached_property
    def _assignments_by_target(self) -> dict[str, list[Node]]:
        assignments = defaultdict(list)
        for node in self.find_nodes("assignment", "operator_assignment"):
            assignments[get_field_text(node, "left")].append(node)
        return assignments

    def resolve_value(self, node: Node) -> Node:
        """Return the value of a constant or variable that is assigned once, and otherwise `node` itself."""
        if node.type not in ("constant", "identifier", "instance_variable"):
            return node
        assignments = self._assignments_by_target[get_text(node)]
        if assignments and node.type == "identifier":
            scope = get_scope(node)
            if self.binding_counts[scope, get_text(node)] > 1:
                return node
            assignments = [assignment for assignment in assignments if get_scope(assignment) == scope]
        return get_field(assignments[0], "right") or node if len(assignments) == 1 else node

    def evaluate_string(self, node: Node | None, depth: int = 0) -> str | None:
        """Return the text of a string or symbol, or None if any part of it is computed."""
        if node is None or depth > _MAX_EVALUATION_DEPTH:
            return None
        if node.type in ("simple_symbol", "hash_key_symbol"):
            return get_text(node).lstrip(":")
        if node.type == "string_content":
            return get_text(node)
        if node.type in ("string", "bare_string", "bare_symbol", "delimited_symbol", "interpolation"):
            parts = [self.evaluate_string(part, depth + 1) for part in node.named_children]
            return None if None in parts else "".join(map(str, parts))
        value = get_field(node, "receiver") if get_method_name(node) == "freeze" else self.resolve_value(node)
        return None if value == node else self.evaluate_string(value, depth + 1)

    def evaluate_strings(self, node: Node | None) -> list[str]:
        """Return the value of a string, the items of an array, or the items that a block parameter iterates over."""
        if node is None:
            return []
        if (text := self.evaluate_string(node)) is not None:
            return [text]
        value = self.resolve_value(node)
        if get_method_name(value) == "freeze":
            return self.evaluate_strings(get_field(value, "receiver"))
        if value.type in ("array", "string_array", "symbol_array"):
            return list(filter(None, map(self.evaluate_string, value.named_children)))
        for block in find_enclosing(node, *BLOCKS) if node.type == "identifier" else ():
            if get_field_text(block, "parameters").strip("| ") == get_text(node):
                items = get_field(block.parent, "receiver")
                return self.evaluate_strings(items) if items and items.type != "identifier" else []
        return []

    def get_key(self, pair: Node) -> str:
        return self.evaluate_string(get_field(pair, "key")) or ""

    def get_option(self, call: Node, name: str) -> Node | None:
        """Return the value of the keyword argument `name`, or the pair itself for the shorthand `name:`."""
        return next((get_field(pair, "value") or pair for pair in get_pairs(call) if self.get_key(pair) == name), None)


_create_source = lru_cache(maxsize=256)(Source)


def read_source(tree: Tree, path: str) -> Source:
    """Raise `ParseError` only for a top-level syntax error. A nested one leaves the rest of the file usable."""
    source = _create_source(require_text(tree, path))
    if any(node.type == "ERROR" for node in (source.root, *source.root.children)):
        raise ParseError("it does not parse as Ruby")
    return source


def parse_erb(template: str) -> Source:
    """Parse the code in the ERB tags of `template`, keeping its line numbers."""
    parts = enumerate(re.split(r"(?s)<%(?![%#])[=-]?(.*?)-?%>", template))
    return _create_source("".join(f"{text};" if index % 2 else "\n" * text.count("\n") for index, text in parts))


def _is_binding(identifier: Node) -> bool:
    parent = identifier.parent or identifier
    if parent.type in ("assignment", "operator_assignment"):
        return get_field(parent, "left") == identifier
    if parent.type.endswith("_parameter") and parent.type != "destructured_parameter":
        return get_field(parent, "name") == identifier
    in_list = parent.type.endswith(("parameters", "_parameter", "pattern", "left_assignment", "left_assignment_list"))
    is_pattern = get_field(parent, "pattern") == identifier
    return in_list or is_pattern or parent.type in ("exception_variable", "rest_assignment")
