"""Evaluate conditions whose outcome does not depend on the code under test."""

import ast
import operator
from collections.abc import Callable
from typing import Any

from sayso.languages.python.source.guards import ALL_MINORS, get_matching_minors
from sayso.languages.python.source.syntax import Source

_COMPARISONS: dict[type, Callable[[Any, Any], bool]] = {
    ast.Eq: operator.eq, ast.Is: operator.eq, ast.NotEq: operator.ne, ast.IsNot: operator.ne,
    ast.Lt: operator.lt, ast.LtE: operator.le, ast.Gt: operator.gt, ast.GtE: operator.ge,
}  # fmt: skip
_OLDEST_MINOR = 6  # no suite runs on an older Python


def evaluate_truth(source: Source, test: ast.expr) -> bool | None:
    """Return the truth value of `test`, or None if it can vary."""
    value = source.dereference(test)
    # A container may be mutated, and a name in a cycle has no value.
    is_fixed = isinstance(value, ast.Constant | ast.Compare) and value.lineno < test.lineno
    if isinstance(test, ast.Name) and not is_fixed:
        return None
    match value:
        case ast.Constant():
            return bool(value.value)
        case ast.Tuple(elts=[_, *_]) | ast.List(elts=[_, *_]) | ast.Lambda() | ast.TemplateStr():
            return True
        case ast.UnaryOp(op=ast.Not()) if (operand := evaluate_truth(source, value.operand)) is not None:
            return not operand
        case ast.BoolOp():
            truths = [evaluate_truth(source, part) for part in value.values]
            short_circuit = isinstance(value.op, ast.Or)
            if short_circuit in truths:
                return short_circuit
            return None if None in truths else not short_circuit
        case ast.Compare(left=left, ops=[comparison], comparators=[right]):
            minors = get_matching_minors(source, value, outcome=True)
            if minors is not None and minors.start <= _OLDEST_MINOR and minors.stop == ALL_MINORS.stop:
                return True
            return compare_nodes(_inline_local(source, left), comparison, _inline_local(source, right))
    return None


def _inline_local(source: Source, node: ast.expr) -> ast.expr:
    """Replace a local variable with the literal that is its only value."""
    value = source.dereference(node)
    is_local = source.scopes[value] is source.scopes[node] is not source.global_scope
    return value if is_local and isinstance(value, ast.Constant) else node


def compare_nodes(left: ast.expr, comparison: ast.cmpop, right: ast.expr) -> bool | None:
    try:
        compare = _COMPARISONS[type(comparison)]
        if type(left) is type(right) and ast.dump(left) == ast.dump(right):
            return compare(0, 0)
        return compare(ast.literal_eval(left), ast.literal_eval(right))
    except KeyError, ValueError, TypeError:
        return None
