"""The conditions and exception handlers under which a node runs."""

import ast
import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from sayso.languages.python.memoize import memoize
from sayso.languages.python.source import syntax
from sayso.languages.python.source.syntax import MAX_DEPTH, Function, Scope, Source, get_last_name

ALL_MINORS = range(100)
IMPORT_ERRORS = frozenset({"ImportError", "ModuleNotFoundError"})
CATCH_ALL_ERRORS = frozenset({"Exception", "BaseException", ""})  # "" is a bare `except`
_MAX_PROBE_STATEMENTS = 3  # a longer block under `except Exception` is ordinary error handling
_ERROR_CONTEXTS = {"suppress", "raises", "assertRaises", "assertRaisesRegex"}
_FEATURE_TEST_NAME = re.compile(
    r"(?i)version|^py_?\d|^is_?py|pypy|platform|^system$|implementation|windows|^_?(is_)?(win|mac|linux)"
    r"|^_?ha(s|ve)_|available|installed|^find_spec$|^hasattr$|^getattr$|^modules$|^importorskip$"
)


class Guard(NamedTuple):
    minors: range = ALL_MINORS  # the minor versions of Python 3 on which the code runs
    is_conditional: bool = False  # behind a test of the platform, the version or the installed packages
    is_typing_only: bool = False


class _Condition:
    """A linked list whose tail is shared between nodes, so that a whole file takes linear time and space."""

    def __init__(self, test: ast.expr, outcome: bool, outer: _Condition | None) -> None:
        self.test = test
        self.outcome = outcome
        self.outer = outer
        self.guard: Guard | None = None  # cached by `get_guard`


def iter_conditions(source: Source, node: ast.AST) -> Iterator[tuple[ast.expr, bool]]:
    """Yield each test that decides whether `node` runs, nearest first, with the outcome that leads to `node`."""
    condition = _find_nearest_condition(source, node)
    while condition:
        yield condition.test, condition.outcome
        condition = condition.outer


def _find_nearest_condition(source: Source, node: ast.AST) -> _Condition | None:
    conditions = _get_condition_cache(source)
    unvisited = [node]
    while unvisited[-1] not in conditions:
        unvisited.append(source.parents[unvisited[-1]])
    for parent in reversed(unvisited[1:]):
        conditions.update(_iter_child_conditions(parent, conditions[parent]))
    return conditions[node]


@memoize
def _get_condition_cache(source: Source) -> dict[ast.AST, _Condition | None]:
    return {source.module: None}


def _iter_child_conditions(parent: ast.AST, outer: _Condition | None) -> Iterator[tuple[ast.AST, _Condition | None]]:
    """If a child is yielded twice, the later pair overrides the earlier."""
    for mark in parent.decorator_list if isinstance(parent, Function | ast.ClassDef) else ():
        if isinstance(mark, ast.Call) and "skip" in get_last_name(mark) and mark.args:
            outer = _Condition(mark.args[0], get_last_name(mark) == "skipUnless", outer)
    yield from dict.fromkeys(ast.iter_child_nodes(parent), outer).items()
    if isinstance(parent, ast.If | ast.While | ast.IfExp):
        for branch, outcome in ((parent.body, True), (parent.orelse, False)):
            children = branch if isinstance(branch, list) else [branch]
            yield from dict.fromkeys(children, _Condition(parent.test, outcome, outer)).items()
    elif isinstance(parent, ast.BoolOp):
        for operand in parent.values:
            yield operand, outer
            outer = _Condition(operand, isinstance(parent.op, ast.And), outer)
    elif isinstance(parent, Function | ast.For | ast.With | ast.Try):
        for statement in parent.body:
            yield statement, outer
            if isinstance(statement, ast.If) and _exits_block(statement.body[-1]):
                outer = _Condition(statement.test, False, outer)


def _exits_block(statement: ast.stmt) -> bool:
    is_skip = isinstance(statement, ast.Expr) and get_last_name(statement.value) in ("skip", "skipTest")
    return is_skip or isinstance(statement, ast.Return | ast.Continue | ast.Raise)


def get_guard(source: Source, node: ast.AST) -> Guard:
    unvisited = []
    condition = _find_nearest_condition(source, node)
    while condition and not condition.guard:
        unvisited.append(condition)
        condition = condition.outer
    guard = condition.guard if condition and condition.guard else Guard()
    for condition in reversed(unvisited):
        condition.guard = guard = _narrow_guard(source, guard, condition)
    return guard


def _narrow_guard(source: Source, guard: Guard, condition: _Condition) -> Guard:
    minors = get_matching_minors(source, condition.test, condition.outcome)
    if minors is not None:
        return guard._replace(minors=range(max(minors.start, guard.minors.start), min(minors.stop, guard.minors.stop)))
    if get_last_name(condition.test) == "TYPE_CHECKING":
        return guard._replace(is_typing_only=guard.is_typing_only or condition.outcome)
    return guard._replace(is_conditional=guard.is_conditional or _is_feature_test(source, condition.test, 0))


def get_matching_minors(source: Source, test: ast.expr, outcome: bool) -> range | None:
    """If `test` is a plain comparison of `sys.version_info`, return the minor versions that give `outcome`."""
    match source.dereference(test):
        case ast.Compare(left=left, ops=[operator], comparators=[ast.Tuple(elts=[ast.Constant(value=3), *rest])]):
            minor = rest[0].value if rest and isinstance(rest[0], ast.Constant) else 0
            name = source.qualify_name(left.value if isinstance(left, ast.Subscript) else left)
            is_inequality = isinstance(operator, ast.Gt | ast.GtE | ast.Lt | ast.LtE)
            if name == "sys.version_info" and is_inequality and isinstance(minor, int) and len(rest) <= 1:
                if isinstance(left, ast.Subscript) and isinstance(operator, ast.Gt | ast.LtE):
                    minor += 1  # Only a slice can equal (3, minor).
                is_lower_bound = isinstance(operator, ast.Gt | ast.GtE) == outcome
                return range(minor, ALL_MINORS.stop) if is_lower_bound else range(minor)
    return None


@memoize
def _is_feature_test(source: Source, test: ast.expr, depth: int) -> bool:
    for node in ast.walk(test):
        if isinstance(node, ast.Name | ast.Attribute):
            if _FEATURE_TEST_NAME.search(get_last_name(node)) or source.qualify_name(node) == "os.name":
                return True
            if isinstance(node, ast.Name) and (source.find_owner(node), node.id) in _find_import_fallbacks(source):
                return True
            value = source.dereference(node)
            if value is not node and depth < MAX_DEPTH // 4 and _is_feature_test(source, value, depth + 1):
                return True
    return False


@memoize
def _find_import_fallbacks(source: Source) -> set[tuple[Scope | None, str]]:
    """Return the variables that are bound under `except ImportError`, as in `numpy = None`."""
    handlers = [handler for handler in source.get_nodes(ast.ExceptHandler) if get_caught_names(handler) & IMPORT_ERRORS]
    nodes = {*ast.walk(statement) for handler in handlers for statement in handler.body}
    scopes = source.inner_scopes.values() if nodes else ()
    return {(scope, name) for scope in scopes for name in scope.bindings if not nodes.isdisjoint(scope.bindings[name])}


def get_caught_names(handler: ast.ExceptHandler) -> set[str]:
    return set(map(get_last_name, syntax.unpack_sequence(handler.type))) if handler.type else {""}


def ends_in_failure(body: list[ast.stmt]) -> bool:
    last = body[-1]
    is_exit = isinstance(last, ast.Expr) and get_last_name(last.value) in ("exit", "abort")
    return is_exit or isinstance(last, ast.Raise)


def handles_error(source: Source, node: ast.AST, errors: Collection[str], *, is_optional_feature: bool = False) -> bool:
    """Return whether execution continues if `node` raises one of `errors`.

    With `is_optional_feature`, a short catch-all block counts too, and a function may raise an error of its own.
    """
    for block in _map_enclosing_blocks(source).get(node, ()):
        if isinstance(block, ast.With):
            if any(syntax.collect_names(context) & {*errors, "Exception"} for context in _get_error_contexts(block)):
                return True
            continue
        is_probe = is_optional_feature and len(block.body) <= _MAX_PROBE_STATEMENTS
        for handler in block.handlers:
            if get_caught_names(handler) & {*errors, *(CATCH_ALL_ERRORS if is_probe else ())}:
                last = handler.body[-1]
                reraises = isinstance(last, ast.Raise) and last.exc is None
                has_own_error = not reraises and source.scopes[handler] is not source.global_scope
                return not ends_in_failure(handler.body) or (is_optional_feature and has_own_error)
    return False


def _get_error_contexts(block: ast.With) -> list[ast.expr]:
    return [item.context_expr for item in block.items if get_last_name(item.context_expr) in _ERROR_CONTEXTS]


@memoize
def _map_enclosing_blocks(source: Source) -> dict[ast.AST, list[ast.Try | ast.With]]:
    """Map each node to the error-handling blocks of its function whose body contains it, nearest first."""
    enclosing_blocks: dict[ast.AST, list[ast.Try | ast.With]] = {}
    blocks: list[ast.Try | ast.With] = [*filter(_get_error_contexts, source.get_nodes(ast.With))]
    for block in sorted([*source.get_nodes(ast.Try), *blocks], key=lambda block: -block.lineno):
        stack: list[ast.AST] = list(block.body)
        while stack:
            node = stack.pop()
            enclosing_blocks.setdefault(node, []).append(block)
            if not isinstance(node, Function):
                stack += ast.iter_child_nodes(node)
    return enclosing_blocks


def handles_lazy_import_error(source: Source, alias: ast.alias) -> bool:
    """A lazy import cannot be inside `try`. It raises at the first use of its name, so the handler encloses a use."""
    for read in source.reads.get(syntax.get_bound_name(alias), ()):
        # `except Exception` around a use is ordinary error handling, and says nothing about the import.
        blocks = [block for block in _map_enclosing_blocks(source).get(read, ()) if isinstance(block, ast.Try)]
        is_explicit = any(get_caught_names(handler) & IMPORT_ERRORS for block in blocks for handler in block.handlers)
        if handles_error(source, read, IMPORT_ERRORS, is_optional_feature=is_explicit):
            if alias in source.get_bindings(read):
                return True
    return False
