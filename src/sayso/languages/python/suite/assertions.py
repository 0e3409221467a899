"""Count the assertions that can still make a test fail."""

import ast
import re
from collections.abc import Iterable, Iterator

from sayso.languages.python.lookup.evaluator import Evaluator, Routine
from sayso.languages.python.lookup.modules import Module
from sayso.languages.python.memoize import memoize
from sayso.languages.python.source.chains import Chain, Step, build_chain
from sayso.languages.python.source.guards import CATCH_ALL_ERRORS, get_caught_names
from sayso.languages.python.source.syntax import Function, Source, collect_names, contains_node, get_last_name
from sayso.languages.python.suite.options import is_test_file
from sayso.languages.python.suite.truth import compare_nodes, evaluate_truth

_MAX_HELPER_DEPTH = 3
_ASSERTION = re.compile(r"_?(assert.*|fail(If|Unless).*|fail|raises|warns|deprecated_call|expect|fnmatch_lines)")
_CHECK = re.compile(r"_?(check|verify|expect|ensure|compare|should)(_.*|[A-Z].*)?|.*_?(raise_for_status|assert_match)")
_CATCHES_FAILURE = CATCH_ALL_ERRORS | {"AssertionError"}


@memoize
def count_assertions(evaluator: Evaluator, path: str, function: Function, depth: int) -> int:
    """`depth` is the number of helper calls between the test and `function`."""
    source, count = evaluator.get_source(path), 0
    for node in _iter_live_nodes(source, function.body):
        if isinstance(node, ast.Assert):
            # `assert is_valid`, without the call, always passes.
            is_global = isinstance(node.test, ast.Name) and source.find_owner(node.test) is source.global_scope
            is_uncalled = is_global and isinstance(evaluator.evaluate_node(path, node.test), Routine)
            count += not is_uncalled and evaluate_truth(source, node.test) is not True
        elif isinstance(node, ast.Raise):
            # `if actual != expected: raise ...` counts, except in a callback that the test defines.
            is_check = isinstance(source.parents[node], ast.If) and source.scopes[node].node is function
            count += get_last_name(node.exc) == "AssertionError" or (is_check and get_last_name(node.exc) != "SkipTest")
        elif isinstance(node, ast.Call):
            count += _count_in_call(evaluator, path, node, depth)
    return count


def _count_in_call(evaluator: Evaluator, path: str, call: ast.Call, depth: int) -> int:
    source, name = evaluator.get_source(path), get_last_name(call)
    chain = build_chain(source, call.func)
    if chain and chain.owner.steps == (Step.FIXTURE,):
        if (fixture := evaluator.find_fixture(path, chain.steps[1])) and contains_node(fixture.node, ast.Assert):
            return 1
    if chain and depth < _MAX_HELPER_DEPTH and _is_in_suite(evaluator, path, chain):
        if isinstance(helper := evaluator.evaluate(path, chain), Routine):
            is_check = (_ASSERTION.fullmatch(name) or _CHECK.fullmatch(name)) and contains_node(helper.node, ast.Raise)
            return count_assertions(evaluator, helper.path, helper.node, depth + 1) or int(bool(is_check))
    return int(_is_assertion_call(source, call))


def _is_assertion_call(source: Source, call: ast.Call) -> bool:
    name = get_last_name(call)
    if _ASSERTION.fullmatch(name):
        return not _always_passes(source, name, call)
    has_check_flag = any(keyword.arg == "check" and evaluate_truth(source, keyword.value) for keyword in call.keywords)
    if has_check_flag or name in ("check_call", "check_output"):
        return True
    return bool(_CHECK.fullmatch(name)) and isinstance(source.parents[call], ast.Expr)


def _is_in_suite(evaluator: Evaluator, path: str, chain: Chain) -> bool:
    """Only the suite's helpers are followed: an assert in the code under test does not check that code's result."""
    if not chain.module or re.search(r"^\.|test|help", chain.module):
        return True
    module = evaluator.imports.find_module(path, chain.module)
    return isinstance(module, Module) and is_test_file(module.file)


def list_asserting_functions(source: Source) -> tuple[str, ...]:
    calls = [call for call in source.get_nodes(ast.Call) if _ASSERTION.fullmatch(get_last_name(call))]
    checks = [*source.get_nodes(ast.Assert), *source.get_nodes(ast.Raise), *calls]
    owners = {source.scopes[node].node for node in checks}
    return tuple(sorted(function.name for function in source.functions if function in owners))


def _always_passes(source: Source, name: str, call: ast.Call) -> bool:
    if name in ("warns", "deprecated_call") and "deprecat" in ast.unparse(call).lower():
        # Before the last statement of a test, it only permits the use of a deprecated name.
        scope = source.scopes[call].node
        return scope is source.module or source.get_statement(call).end_lineno != scope.end_lineno
    if name in ("assertTrue", "assertFalse") and call.args:
        return evaluate_truth(source, call.args[0]) is (name == "assertTrue")
    is_equality = name in ("assertEqual", "assertEquals", "assertIs") and len(call.args) > 1
    return is_equality and bool(compare_nodes(call.args[0], ast.Eq(), call.args[1]))


def _iter_live_nodes(source: Source, nodes: Iterable[object]) -> Iterator[ast.AST]:
    """Yield the nodes in and below `nodes` that can run, and whose failure would not be caught."""
    for node in nodes:
        if isinstance(node, ast.AST):
            yield node
            dead_field = _find_dead_field(source, node)
            for field, value in ast.iter_fields(node):
                if field != dead_field:
                    yield from _iter_live_nodes(source, value if isinstance(value, list) else [value])
            if _always_exits(source, node):
                break


def _always_exits(source: Source, node: ast.AST) -> bool:
    if isinstance(node, ast.If) and evaluate_truth(source, node.test):
        return any(_always_exits(source, statement) for statement in node.body)
    return isinstance(node, ast.Return | ast.Continue | ast.Break)


def _find_dead_field(source: Source, node: ast.AST) -> str | None:
    match node:
        case ast.If() | ast.While():
            return {True: "orelse", False: "body", None: None}[evaluate_truth(source, node.test)]
        case ast.For(iter=ast.List(elts=[]) | ast.Tuple(elts=[])):
            return "body"
        case ast.Try() if any(map(_discards_failure, node.handlers)):
            return "body"
        case ast.With() if any(_suppresses_failure(item.context_expr) for item in node.items):
            return "body"
        case ast.FunctionDef(decorator_list=[]) if node.name not in source.reads:
            return "body"
    return None


def _discards_failure(handler: ast.ExceptHandler) -> bool:
    names = collect_names(handler)
    fails = contains_node(handler, ast.Raise | ast.Assert) or any(map(_ASSERTION.fullmatch, names))
    stores_failure = names & {"append", "put", "set_exception"}
    return bool(get_caught_names(handler) & _CATCHES_FAILURE) and not fails and not stores_failure


def _suppresses_failure(context: ast.expr) -> bool:
    errors = context.args if isinstance(context, ast.Call) and get_last_name(context) == "suppress" else []
    return any(get_last_name(error) in _CATCHES_FAILURE - {""} for error in errors)
