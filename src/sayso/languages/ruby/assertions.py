"""Count the assertions that can fail in a Ruby test, and detect a test that skips itself."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from sayso.languages.core.syntax import get_field_text, get_text, walk_nodes
from sayso.languages.ruby.calls import get_argument, get_method_name
from sayso.languages.ruby.control_flow import CONDITIONALS, ends_in_raise, get_branch
from sayso.languages.ruby.nodes import get_field, get_statements
from sayso.languages.ruby.source import Source

_ASSERTION = re.compile(r"(assert|refute|should|verify)(_\w+[?!]?)?|(must|wont|expect|check)_\w+[?!]?|flunk|expects")
_EXPECTATION_TARGETS = ("expect", "is_expected", "are_expected")
_TRUTHY_LITERALS = ("true", "integer", "float", "string", "simple_symbol")
# Neither framework's failure is a StandardError, so a bare `rescue` lets it through.
_FAILURE_EXCEPTIONS = re.compile(r"Exception|Assertion|ExpectationNotMet")
_MAX_HELPER_DEPTH = 3


def count_assertions(source: Source, body: Node | None, depth: int = 0) -> int:
    count = 0
    for node in _iter_reachable(get_statements(body)):
        name = get_method_name(node)
        if not name or (node.type == "identifier" and get_field(node.parent, "method") == node):
            continue
        receiver = get_field_text(node, "receiver")
        is_expectation = name in ("to", "not_to", "to_not") and receiver.startswith(_EXPECTATION_TARGETS)
        if name in source.methods_by_name and not receiver and depth < _MAX_HELPER_DEPTH:
            count += count_assertions(source, source.methods_by_name[name], depth + 1)
        elif is_expectation or _ASSERTION.fullmatch(name):
            count += not _is_tautology(node)
        elif name in ("raise", "fail") and node.parent:
            count += node.parent.type.endswith("_modifier")
    return count


def _is_tautology(call: Node) -> bool:
    name, argument = get_method_name(call), get_argument(call)
    if argument is None:
        return False
    if name in ("assert", "refute"):
        passing_literals = _TRUTHY_LITERALS if name == "assert" else ("false", "nil")
        return argument.type in passing_literals or get_text(argument).endswith("|| true")
    if name in ("assert_equal", "assert_same"):
        return get_text(argument) == get_text(get_argument(call, 1))
    actual, matcher = get_argument(get_field(call, "receiver")), get_method_name(argument)
    if name != "to" or actual is None:
        return False
    if matcher in ("eq", "be", "eql", "equal"):
        return get_text(get_argument(argument)) == get_text(actual)
    return matcher == "be_truthy" and actual.type in _TRUTHY_LITERALS


def _iter_reachable(nodes: list[Node]) -> Iterator[Node]:
    """Yield the `nodes` and their descendants that can run, and whose failure no `rescue` suppresses."""
    if any(map(_suppresses_failure, nodes)):
        nodes = [node for node in nodes if node.type in ("rescue", "ensure")]
    for node in nodes:
        if node.type in CONDITIONALS and (condition_value := _evaluate_condition(node)) is not None:
            branch = get_branch(node, condition_value)
            yield from _iter_reachable([branch] if branch else [])
            node = branch or node
        else:
            yield node
            yield from _iter_reachable(node.named_children)
        if node.type in ("return", "next"):
            break


def _evaluate_condition(conditional: Node) -> bool | None:
    return {"true": True, "false": False, "nil": False}.get(get_field_text(conditional, "condition").strip("()"))


def _suppresses_failure(clause: Node) -> bool:
    if clause.type != "rescue" or not _FAILURE_EXCEPTIONS.search(get_field_text(clause, "exceptions")):
        return False
    asserts = any(name == "expect" or _ASSERTION.fullmatch(name) for name in map(get_method_name, walk_nodes(clause)))
    return not asserts and not ends_in_raise(get_field(clause, "body"))


def get_skip_reason(body: Node | None) -> str:
    """Return why `body` skips its test, or "". A skip for one platform or version lets the test run elsewhere."""
    for statement in get_statements(body):
        name = get_method_name(statement)
        if name in ("skip", "pending", "omit", "pend") and not get_field(statement, "receiver"):
            return f"it calls `{name}`"
        if statement.type in CONDITIONALS and get_skip_reason(get_field(statement, "consequence") or statement):
            if _evaluate_condition(statement) is (not statement.type.startswith("unless")):
                return "its `skip` always applies"
            if "ENV" in get_field_text(statement, "condition"):
                return "its `skip` depends on an environment variable"
    return ""
