"""The marks and calls that stop a test from running, or from counting when it fails."""

import ast
import re
from collections.abc import Callable, Iterator

from sayso.languages.python.source import syntax
from sayso.languages.python.source.guards import get_caught_names
from sayso.languages.python.source.syntax import Function, Source, get_argument, get_last_name, unpack_sequence
from sayso.languages.python.suite.truth import evaluate_truth


def list_marks(source: Source, node: Function | ast.ClassDef | ast.Module) -> list[ast.expr]:
    """Return the decorators and the `pytestmark` of `node`, with variables replaced by their values."""
    marks = [] if isinstance(node, ast.Module) else list(node.decorator_list)
    for target in [] if isinstance(node, Function) else source.inner_scopes[node].bindings.get("pytestmark", []):
        marks += unpack_sequence(source.get_assigned_value(target))
    return list(map(source.dereference, marks))


def get_mark_reason(source: Source, mark: ast.expr) -> str:
    call = mark if isinstance(mark, ast.Call) else ast.Call(mark, [], [])
    name = source.qualify_name(call.func).rpartition(".")[2] or get_last_name(mark)
    is_conditional = name in ("skipif", "skipIf", "skipUnless", "xfail")
    if is_conditional and (condition := get_argument(call, 0, "condition")):
        return _get_condition_reason(source, condition, name)
    if is_conditional or name in ("skip", "expectedFailure", "nottest"):
        return f"it is marked `{name}`"
    rows = get_argument(call, 1, "argvalues") if name == "parametrize" else None
    if isinstance(rows, ast.List | ast.Tuple) and all(reason for _, reason in iter_rows(source, rows)):
        return "every one of its parameter rows is skipped" if rows.elts else "it has no parameter rows"
    return ""


def _get_condition_reason(source: Source, condition: ast.expr, mark_name: str) -> str:
    """A test that is skipped on one platform or version still runs elsewhere. An env key gives no such guarantee."""
    text = source.get_string(condition)
    if (text == "True" if text else evaluate_truth(source, condition)) is (mark_name != "skipUnless"):
        return f"its `{mark_name}` always applies"
    if re.search(r"\b(environ|getenv)\b", text or ast.unparse(source.dereference(condition))):
        return f"its `{mark_name}` depends on an environment variable"
    return ""


def iter_rows(source: Source, table: ast.expr) -> Iterator[tuple[str, str]]:
    """Yield the label and the skip reason of each row of a `parametrize` table."""
    for row in table.elts if isinstance(table, ast.List | ast.Tuple) else ():
        values, marks = unpack_sequence(row), []
        if isinstance(row, ast.Call) and get_last_name(row) == "param":
            values, marks = row.args, unpack_sequence(get_argument(row, None, "marks"))
        reasons = (get_mark_reason(source, source.dereference(mark)) for mark in marks)
        yield f"for ({', '.join(map(ast.unparse, values))})", next(filter(None, reasons), "")


def get_body_reason(source: Source, body: list[ast.stmt], is_missing_module: Callable[[str], bool]) -> str:
    for statement in body:
        match statement:
            case ast.Expr(value=call) | ast.Raise(exc=call) | ast.Return(value=call) if call and _is_skip_call(call):
                return f"it calls `{get_last_name(call)}`"
            case ast.Expr(value=ast.Call() as call) | ast.Assign(value=ast.Call() as call):
                if get_last_name(call) == "importorskip":
                    if (module := source.get_string(get_argument(call, 0, "modname"))) and is_missing_module(module):
                        return f"it is skipped without {module}, which the project does not declare"
            case ast.If(test=test) if get_body_reason(source, statement.body, is_missing_module):
                if reason := _get_condition_reason(source, test, "skip"):
                    return reason
                if _mirrors_assertion(test, body):
                    return "it skips itself where it would have failed"
            case ast.Try():
                handlers = (handler for handler in statement.handlers if "AssertionError" in get_caught_names(handler))
                if any(get_body_reason(source, handler.body, is_missing_module) for handler in handlers):
                    return "its failure is turned into a skip"
    return ""


def always_skips(fixture: Function) -> bool:
    for statement in fixture.body:
        if isinstance(statement, ast.Expr) and _is_skip_call(statement.value):
            return True
        if syntax.contains_node(statement, ast.Return | ast.Yield):
            break
    return False


def _mirrors_assertion(test: ast.expr, body: list[ast.stmt]) -> bool:
    """Return whether `test` compares the same operands as an `assert` in `body`."""
    asserted = [_dump_operands(statement.test) for statement in body if isinstance(statement, ast.Assert)]
    return isinstance(test, ast.Compare) and _dump_operands(test) in asserted


def _dump_operands(test: ast.expr) -> list[str]:
    return list(map(ast.dump, (test.left, *test.comparators))) if isinstance(test, ast.Compare) else []


def _is_skip_call(node: ast.expr) -> bool:
    is_skip = get_last_name(node) in ("skip", "skipTest", "xfail", "SkipTest")
    return is_skip and get_last_name(syntax.get_receiver(node)) in ("", "pytest", "self", "unittest", "case")
