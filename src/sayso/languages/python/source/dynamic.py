"""Whether a module can gain names at run time that it does not bind statically."""

import ast
import re

from sayso.languages.python.source.guards import iter_conditions
from sayso.languages.python.source.syntax import Source, get_items, get_last_name

_REPLACES_MODULE = re.compile(r"sys\.modules\[__name__\]|@(enum\.)?global_enum|\.attach(_stub)?\(\s*__name__")


def may_define_dynamically(source: Source, name: str) -> bool:
    hooks = source.globals.get("__getattr__", [])
    if any(_may_return_name(source, hook, name) for hook in hooks) or _REPLACES_MODULE.search(source.text):
        return True
    calls = (call for call in source.find_calls("exec", "globals", "locals", "vars") if isinstance(call.func, ast.Name))
    return any(_may_write_globals(source, call) and source.scopes[call].node not in hooks for call in calls)


def _may_write_globals(source: Source, call: ast.Call) -> bool:
    name, is_global = get_last_name(call), source.scopes[call] is source.global_scope
    if name == "exec":
        return is_global and len(call.args) == 1
    match parent := source.parents[call]:
        case ast.Subscript(ctx=ast.Load()) | ast.Compare() | ast.BinOp() | ast.keyword(arg=None):
            return False
        case ast.Attribute() if parent.attr not in ("update", "setdefault", "__setitem__"):
            return False
        case ast.Call() if re.fullmatch("eval|list|sorted|set|dict|get_type_hints|__import__", get_last_name(parent)):
            return False
    return not call.args and (is_global or name == "globals")


def _may_return_name(source: Source, hook: ast.AST, name: str) -> bool:
    """A module's `__getattr__` often serves only a few deprecated or lazy names, which it lists."""
    raises = any(source.scopes[node].node is hook for node in source.get_nodes(ast.Raise))
    if not isinstance(hook, ast.FunctionDef) or not hook.args.args or not raises:
        return True
    returns = [node for node in source.get_nodes(ast.Return) if source.scopes[node].node is hook]
    served_names = [_list_served_names(source, node, hook.args.args[0].arg) for node in returns]
    return any(not names or name in names for names in served_names)


def _list_served_names(source: Source, node: ast.Return, parameter: str) -> list[str]:
    """Return the values of `parameter` that lead to `node`, or an empty list if they are not all known."""
    for test, outcome in iter_conditions(source, node):
        match test:
            case ast.Compare(left=ast.Name(id=left), ops=[operator], comparators=[right]) if left == parameter:
                if isinstance(operator, (ast.Eq | ast.In) if outcome else (ast.NotEq | ast.NotIn)):
                    return [text] if (text := source.get_string(right)) else _list_fixed_strings(source, right)
    return []


def _list_fixed_strings(source: Source, node: ast.expr) -> list[str]:
    """Return the strings in the container `node`, if all are constant and nothing adds to it."""
    for parent in (source.parents[read] for read in source.find_reads(node)):
        is_store = isinstance(parent, ast.Subscript | ast.Attribute) and isinstance(parent.ctx, ast.Store)
        if is_store or get_last_name(parent) in ("update", "append", "extend", "add"):
            return []
    names = source.get_strings(node)
    return names if len(names) == len(get_items(source.dereference(node))) else []
