"""The string literals in a file's code, with the name and the call that receive each."""

import ast
from collections.abc import Iterator

from sayso.languages.core.facts import StringLiteral
from sayso.languages.python.memoize import memoize
from sayso.languages.python.source.syntax import Source, get_last_name, get_receiver, is_docstring


def find_literals(source: Source) -> Iterator[StringLiteral]:
    for constant in source.get_nodes(ast.Constant):
        parent = source.parents[constant]
        if isinstance(constant.value, str) and not isinstance(parent, ast.JoinedStr | ast.TemplateStr):
            if not is_docstring(parent):
                yield StringLiteral(constant.value, constant.lineno, *_get_context(source, constant))
    for template in source.get_nodes(ast.JoinedStr) + source.get_nodes(ast.TemplateStr):
        text = "".join(source.get_string(part) or "{}" for part in template.values)
        yield StringLiteral(text, template.lineno, *_get_context(source, template))


def _get_context(source: Source, node: ast.AST) -> tuple[str, str]:
    """Return the name that `node` is assigned to, and the function that it is passed to."""
    match parent := source.parents[node]:
        case ast.Assign(targets=[target, *_]) | ast.AnnAssign(target=target):
            key = source.get_string(target.slice) if isinstance(target, ast.Subscript) else None
            return key or get_last_name(target), ""
        case ast.keyword(arg=name):
            return name or "", _format_callee(source.parents[parent])
        case ast.Dict():
            return source.get_string(_map_values_to_keys(source, parent).get(node)) or "", ""
        case ast.Call(args=arguments):
            is_default = get_last_name(parent) in ("getenv", "get", "setdefault") and node in arguments[1:]
            key = source.get_string(arguments[0]) if is_default else None
            return key or "", _format_callee(parent)
        case ast.arguments():
            positional = zip(reversed([*parent.posonlyargs, *parent.args]), reversed(parent.defaults), strict=False)
            defaults = [*positional, *zip(parent.kwonlyargs, parent.kw_defaults, strict=True)]
            return next((parameter.arg for parameter, default in defaults if default is node), ""), ""
        case ast.BoolOp() | ast.List() | ast.Tuple() | ast.Set():
            return _get_context(source, parent)
    return "", ""


@memoize
def _map_values_to_keys(source: Source, mapping: ast.Dict) -> dict[ast.AST, ast.expr | None]:
    return dict(zip(mapping.values, mapping.keys, strict=True))


def _format_callee(node: ast.AST) -> str:
    if not isinstance(node, ast.Call):
        return ""
    return f"{get_last_name(get_receiver(node))}.{get_last_name(node)}".lstrip(".")
