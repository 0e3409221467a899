"""Detect a change that only extracts functions: inlining each call must reproduce the old code."""

from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from sayso.languages.core.facts import Statement
from sayso.languages.core.syntax import get_field_text, get_text, get_tokens, walk_nodes
from sayso.languages.node.source import js
from sayso.languages.node.source.exports import iter_declared_names
from sayso.languages.node.source.imports import parse_import
from sayso.languages.node.source.nodes import get_children, get_field, get_first_child, get_type
from sayso.languages.node.source.parsing import Source, Sources
from sayso.languages.node.source.scopes import NAMES, find_binding, list_bindings, list_top_level_bindings
from sayso.languages.node.source.statements import list_statements

_VALUE_PARENTS = ("variable_declarator", "arguments", "pair", "return_statement", "arrow_function")
_PURE_ARGUMENTS = ("identifier", "number", "string", "true", "false", "null")


class _Function(NamedTuple):
    name: str
    source: Source
    node: Node


def only_extracts_functions(before: Sources, after: Sources) -> bool:
    old_names = {function.name for function in _iter_functions(before)}
    new_functions = [function for function in _iter_functions(after) if function.name not in old_names]
    inliner = _Inliner({function.name: function for function in new_functions})
    if not new_functions or len(inliner.functions) < len(new_functions) or before.keys() - after.keys():
        return False
    if not all(inliner.reproduces(before.get(path), source) for path, source in after.items()):
        return False
    kept_imports = {statement for statement in _list_imports(after) if statement.name not in inliner.functions}
    return inliner.inlined_names == inliner.functions.keys() and set(_list_imports(before)) == kept_imports


def _iter_functions(sources: Sources) -> Iterator[_Function]:
    for source in sources.values():
        for statement in get_children(source.root):
            node = get_field(statement, "declaration") or statement
            if node.type == "function_declaration":
                yield _Function(get_field_text(node, "name"), source, node)


def _list_imports(sources: Sources) -> list[Statement]:
    statements = (*(list_statements(source, path) or ()) for path, source in sources.items())
    return [statement for statement in statements if statement.is_import]


class _Inliner:
    def __init__(self, functions: dict[str, _Function]) -> None:
        self.functions = functions
        self.inlined_names: set[str] = set()

    def reproduces(self, old: Source | None, new: Source) -> bool:
        """Return whether inlining `functions` in `new` gives `old`, apart from imports and semicolons."""
        old_nodes = list(filter(self._is_compared, get_children(old.root))) if old else []
        new_nodes = list(filter(self._is_compared, get_children(new.root)))
        if (old.markup if old else "") != new.markup or len(old_nodes) != len(new_nodes):
            return False
        for old_node, new_node in zip(old_nodes, new_nodes, strict=True):
            if old_node.text != new_node.text:
                expected = [token for token in get_tokens(old_node) if token != ";"]
                if [token for token in self._inline(new, new_node) if token != ";"] != expected:
                    return False
        return True

    def _is_compared(self, statement: Node) -> bool:
        load = parse_import(statement)
        names = map(get_text, iter_declared_names(statement))
        return not (load and load.names) and self.functions.keys().isdisjoint(names)

    def _inline(self, source: Source, node: Node) -> Iterator[str | None]:
        """Yield the tokens of `node` with calls inlined, and None for a call that cannot be inlined."""
        names = (name for name in source.find_names(*self.functions) if js.contains(node, name))
        call = next(filter(None, map(js.find_call_to, names)), None)
        if call is None:
            yield from get_tokens(node)
            return
        function = self.functions.get(get_field_text(call, "function"))
        replaced_node, tokens = _expand_call(source, call, function) if function else (None, [])
        if function and replaced_node is None:
            yield None
        elif function and replaced_node == node:
            self.inlined_names.add(function.name)
            yield from tokens
        else:
            yield from (*self._inline(source, child) for child in node.children)


def _expand_call(source: Source, call: Node, function: _Function) -> tuple[Node | None, list[str]]:
    """Return the node that inlining `call` replaces, or None if that is unsafe, and the replacement tokens."""
    parameters, arguments = get_children(get_field(function.node, "parameters")), js.get_arguments(call)
    body = get_children(get_field(function.node, "body"))
    if len(arguments) != len(parameters) or not body or not _can_inline(source, call, function):
        return None, []
    parameter_names = (get_text(get_field(parameter, "pattern") or parameter) for parameter in parameters)
    substitutions = dict(zip(parameter_names, map(get_text, arguments), strict=True))
    tokens = [substitutions.get(token, token) for statement in body for token in get_tokens(statement)]
    value = js.get_outermost(call)
    if get_type(value.parent) == ("return_statement" if "return" in tokens else "expression_statement"):
        return value.parent, tokens
    only_returns_value = len(body) == 1 and get_first_child(body[0]) and tokens[0] == "return"
    return value if only_returns_value and get_type(value.parent) in _VALUE_PARENTS else None, tokens[1:]


def _can_inline(source: Source, call: Node, function: _Function) -> bool:
    if any(argument.type not in _PURE_ARGUMENTS for argument in js.get_arguments(call)):
        return False
    if js.has_child(function.node, "async") != (get_type(call.parent) == "await_expression"):
        return False
    nodes = [node for node in walk_nodes(function.node) if node != get_field(function.node, "name")]
    if any(node.type == "this" or get_text(node) == "arguments" for node in nodes):
        return False
    return all(_keeps_meaning(source, call, function, node) for node in nodes if node.type in NAMES)


def _keeps_meaning(source: Source, call: Node, function: _Function, name: Node) -> bool:
    """Return whether `name`, a token in `function`, would behave the same if it were at `call`."""
    binding = find_binding(function.source, name)
    if binding and js.contains(get_field(function.node, "parameters"), binding.name):
        return not js.is_written(name)
    if binding and js.contains(function.node, binding.name):  # The caller must not depend on a local that moved.
        caller = next(statement for statement in get_children(source.root) if js.contains(statement, call))
        uses = (use for use in source.find_names(get_text(name)) if use.type in NAMES and js.contains(caller, use))
        return all(find_binding(source, use) for use in uses)
    return _resolves_identically(source, call, function, get_text(name))


def _resolves_identically(source: Source, call: Node, function: _Function, name: str) -> bool:
    """Return whether `name`, a free variable of `function`, refers to the same declaration at `call`."""
    at_call = [binding for binding in list_bindings(source, name) if js.contains(binding.scope, call)]
    if any(binding.scope != source.root for binding in at_call):
        return False
    # In another file, the name must be a global or an import that moved with the function.
    at_function = list_top_level_bindings(function.source, name)
    is_imported = all("import" in binding.declaration.type for binding in (*at_call, *at_function))
    return source is function.source or (is_imported and len(at_call) <= len(at_function))
