"""Detect a change that only extracts functions, by inlining each new function and comparing with the old code."""

import ast
import copy
from collections.abc import Collection, Mapping
from typing import Any

from sayso.languages.python.source import syntax
from sayso.languages.python.source.outline import tokenize_nodes
from sayso.languages.python.source.syntax import Function, Source, contains_node

type _Sources = Mapping[str, Source]  # the changed files, by path


def is_function_extraction(before: _Sources, after: _Sources) -> bool:
    old_names = {node.name for source in before.values() for node in source.get_nodes(ast.FunctionDef)}
    functions = [*source.get_nodes(ast.FunctionDef) for source in after.values()]
    new_functions = [node for node in functions if node.name not in old_names]
    helpers = {node.name: node for node in new_functions if _can_inline(node)}
    if not helpers or len(helpers) < len(new_functions) or before.keys() - after.keys():
        return False
    if _list_imports(before, helpers) != _list_imports(after, helpers) or _uses_ambiguous_name(before, after, helpers):
        return False
    inliner = _Inliner(helpers)
    for path, source in after.items():
        old_tokens = _tokenize_code(before[path].module) if path in before else ()
        if _tokenize_code(inliner.visit(copy.deepcopy(source.module))) != old_tokens:
            return False
    return inliner.inlined_names == set(helpers)


def _can_inline(function: ast.FunctionDef) -> bool:
    if function.decorator_list or function.args.vararg or function.args.kwarg or function.args.kwonlyargs:
        return False
    return not contains_node(function, ast.Yield | ast.YieldFrom | ast.Global | ast.Nonlocal)


def _tokenize_code(module: ast.Module) -> tuple[str, ...]:
    return tokenize_nodes(node for node in module.body if not isinstance(node, syntax.ImportStatement))


def _list_imports(sources: _Sources, excluded_names: Collection[str]) -> set[object]:
    return {
        (alias.asname, source.get_import_origin(alias), syntax.is_lazy_import(source.parents[alias]))
        for source in sources.values()
        for alias in source.get_nodes(ast.alias)
        if alias.name not in excluded_names
    }


def _uses_ambiguous_name(before: _Sources, after: _Sources, helpers: Mapping[str, ast.FunctionDef]) -> bool:
    """Return whether a helper uses a global name that has different origins in different files."""
    origins: dict[str, set[object]] = {}
    for path, source in [*before.items(), *after.items()]:
        for name, (node, *_) in source.globals.items():
            origins.setdefault(name, set()).add(source.get_import_origin(node) if isinstance(node, ast.alias) else path)
    names = [node for helper in helpers.values() for node in ast.walk(helper) if isinstance(node, ast.Name)]
    ambiguous_names = [name for name in names if len(origins.get(name.id, ())) > 1 and name.id not in helpers]
    owners = [(source, name) for source in after.values() for name in ambiguous_names if name in source.scopes]
    return any(source.find_owner(name) in (source.global_scope, None) for source, name in owners)


class _Inliner(ast.NodeTransformer):
    def __init__(self, helpers: Mapping[str, ast.FunctionDef]) -> None:
        self.helpers = helpers
        self.inlined_names: set[str] = set()

    def visit(self, node: ast.AST) -> Any:
        if isinstance(node, Function) and node.name in self.helpers:
            return None
        if isinstance(node, ast.Return | ast.Expr | ast.Assign) and (body := self._expand_call(node.value)):
            return _replace_statement(node, body) or self.generic_visit(node)
        match self._expand_call(node):
            case [ast.Return(value=ast.expr() as value)]:
                return value
        return self.generic_visit(node)

    def _expand_call(self, call: ast.AST | None) -> list[ast.stmt] | None:
        """Return the body of the helper that `call` calls, with its parameters replaced by the arguments."""
        if not isinstance(call, ast.Call) or not (helper := self.helpers.get(syntax.get_last_name(call))):
            return None
        parameters = [parameter.arg for parameter in (*helper.args.posonlyargs, *helper.args.args)]
        receiver = [call.func.value] if isinstance(call.func, ast.Attribute) and parameters[:1] == ["self"] else []
        values = dict(zip(parameters, [*receiver, *call.args], strict=False))
        values |= {str(keyword.arg): keyword.value for keyword in call.keywords}
        # Anything but a name or a constant could be evaluated a different number of times once inlined.
        is_simple = all(isinstance(value, ast.Name | ast.Constant) for value in values.values())
        if not is_simple or set(values) != set(parameters) or len(receiver + call.args + call.keywords) != len(values):
            return None
        self.inlined_names.add(helper.name)
        statements = [node for node in helper.body if not syntax.is_docstring(node)]
        return [_NameReplacer(values).visit(copy.deepcopy(node)) for node in statements]


def _replace_statement(statement: ast.Return | ast.Expr | ast.Assign, body: list[ast.stmt]) -> list[ast.stmt] | None:
    """Return the equivalent of `statement`, whose value is a call to a function with `body`."""
    if isinstance(statement, ast.Return):
        return body
    *steps, last = body
    if any(contains_node(step, ast.Return) for step in steps):
        return None
    if isinstance(statement, ast.Expr):
        return None if contains_node(last, ast.Return) else body
    if not isinstance(last, ast.Return) or last.value is None:
        return None
    returns_target = tokenize_nodes([last.value]) == tokenize_nodes(statement.targets)
    return steps if returns_target else [*steps, ast.Assign(statement.targets, last.value, lineno=last.lineno)]


class _NameReplacer(ast.NodeTransformer):
    def __init__(self, values: Mapping[str, ast.expr]) -> None:
        self.values = values

    def visit_Name(self, node: ast.Name) -> ast.expr:
        return self.values.get(node.id, node)
