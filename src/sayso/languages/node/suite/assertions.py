"""Count the assertions in a test that can fail."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from sayso.languages.core.syntax import get_text
from sayso.languages.node.source import js
from sayso.languages.node.source.guards import always_aborts, find_catch_body
from sayso.languages.node.source.imports import get_imported_names, is_relative
from sayso.languages.node.source.nodes import get_children, get_field, get_type
from sayso.languages.node.source.parsing import Source
from sayso.languages.node.source.scopes import find_uses, resolve_value
from sayso.languages.node.source.statements import MAX_CACHED_NODES

_MAX_HELPER_DEPTH = 3
_ASSERTION_NAME = (
    rb"(?:[eE]xpect|assert|should|throw|verify|check|(?<=\bt\.)\w|ok\b|equal|strictEqual|deep|not[A-Z]|match\b|rejects)"
    rb"[\w$]*"
)
_CONTEXT_ASSERTION = (
    r"t\.(is|not|ok|notOk|true|false|truthy|falsy|fail|like|regex|snapshot|error|ifError|type|has\w*|rejects|resolves"
    r"|(not|doesNot)?(?i:throws?|match|same|strictSame|\w*equals?)\w*)"
)
_THROWING_HELPER = r"(get|find)(All)?By|waitFor|until|check[A-Z]|ensure|(run|do)\w*Test|test[A-Z]"
_HELPER_MODULE = r"(?i)helper|test-?utils?|support|common|shared|assert"
_REPORTS_FAILURE = r"\b(throw|expect|assert|fail|reject|done\(\w|t\.)"
_PRIMITIVES = ("true", "false", "null", "undefined", "number", "regex", "string")
_counts_by_text: dict[bytes, int] = {}  # The two versions of a file share most tests.


def count_assertions(source: Source, body: Node, max_depth: int = _MAX_HELPER_DEPTH) -> int:
    """Calls to asserting helpers count only if `body` has no assertion of its own."""
    text = body.text or b""
    if text not in _counts_by_text:
        if len(_counts_by_text) > MAX_CACHED_NODES:
            _counts_by_text.clear()
        assertions = {_find_assertion(source, token) for token in _find_tokens(source, body, _ASSERTION_NAME)}
        count = sum(_is_effective(source, node, body) for node in assertions if node)
        _counts_by_text[text] = count + text.count(b"@ts-expect-error")
    if _counts_by_text[text] or not max_depth:
        return _counts_by_text[text]
    calls = filter(None, map(js.find_call_to, _find_tokens(source, body, rb"[\w$]+(?=\()")))
    return sum(_is_asserting_helper(source, call, max_depth) and _is_effective(source, call, body) for call in calls)


def _find_tokens(source: Source, body: Node, pattern: bytes) -> Iterator[Node]:
    for match in re.compile(pattern).finditer(source.data, *body.byte_range):
        node = body.descendant_for_byte_range(*match.span())
        if node and node.byte_range == match.span() and node.type.endswith(("identifier", "throw")):
            yield node


def _find_assertion(source: Source, token: Node) -> Node | None:
    """Return the assertion that starts at `token`, if it can fail."""
    name, parent = get_text(token), token.parent or token
    if name in ("throw", "Expect") or (name == "should" and token.type == "property_identifier"):
        return parent
    if name == "assert" and get_text(parent) == "t.assert":
        call = js.find_call_to(parent.parent)
        return parent if call is None or _can_fail(source, call) else None
    call = js.find_call_to(token)
    if name in ("assert", "expect", "should") and get_field(parent, "object") == token:
        if name == "expect" and js.get_accessed_name(parent) not in ("soft", "poll", "element", "fail", "unreachable"):
            return None
        call = js.find_call_to(parent) or js.find_call_to(parent.parent)
    return call if call and _is_assertion_call(source, token, call) else None


def _is_assertion_call(source: Source, token: Node, call: Node) -> bool:
    name = get_text(token)
    if name == "expect" and token.type == "property_identifier":  # supertest
        return True
    if name == "expect" and js.get_callee_name(call) not in ("fail", "unreachable"):
        return _can_expectation_fail(source, call)
    is_assertion = name.startswith(("expect", "assert", "should", "verify")) or "assert" in _get_specifier(source, name)
    return bool(is_assertion or re.fullmatch(_CONTEXT_ASSERTION, js.get_callee(call))) and _can_fail(source, call)


def _get_specifier(source: Source, name: str) -> str:
    return get_imported_names(source).get(name, ("", ""))[0]


def _can_expectation_fail(source: Source, call: Node) -> bool:
    matcher = call
    while (parent := matcher.parent) and get_field(parent, "object") == matcher:
        matcher = parent
    matcher_call = js.find_call_to(matcher)
    is_uncalled = matcher_call is None and re.match(r"to[A-Z]|not$", js.get_accessed_name(matcher) or "")
    if matcher == call or is_uncalled or get_text(js.get_argument(matcher_call)) == "expect.anything()":
        return False
    return not _is_tautology(source, [*js.get_arguments(call)[:1], *js.get_arguments(matcher_call)], matcher_call)


def _can_fail(source: Source, call: Node) -> bool:
    arguments = js.get_arguments(call)
    if js.get_callee_name(call) in ("assert", "ok", "true", "truthy", "isTrue"):
        return bool(arguments) and not js.evaluate_condition(resolve_value(source, arguments[0]))
    return not arguments or "fail" in js.get_callee(call) or not _is_tautology(source, arguments[:2], call)


def _is_tautology(source: Source, operands: list[Node], call: Node | None) -> bool:
    """Return whether `call` compares only constants, or compares an expression with itself."""
    if len(operands) == 2 and operands[0].text == operands[1].text:
        return not ("(" in get_text(operands[0]) and re.search(r"\bnot", js.get_callee(call)))
    # A variable that holds an array or an object is not constant, because its content may change.
    variables = (node for node in operands if not _is_constant(node))
    return all(node.type == "identifier" and get_type(resolve_value(source, node)) in _PRIMITIVES for node in variables)


def _is_constant(node: Node | None) -> bool:
    node = js.unwrap(node)
    if get_type(node) in ("array", "binary_expression", "unary_expression"):
        return all(map(_is_constant, get_children(node))) or js.evaluate_condition(node) is not None
    if get_type(node) == "object":
        return all(_is_constant(value) for _, value in js.iter_entries(node))
    return get_type(node) in _PRIMITIVES or js.get_string(node) is not None


def _is_asserting_helper(source: Source, call: Node, max_depth: int) -> bool:
    helper = resolve_value(source, get_field(call, "function"))
    if helper and helper.type in js.FUNCTIONS:
        return not js.contains(helper, call) and count_assertions(source, helper, max_depth - 1) > 0
    if re.match(_THROWING_HELPER, js.get_callee_name(call)):
        return True
    specifier = _get_specifier(source, js.get_callee(call).partition(".")[0])
    is_local = is_relative(specifier) or specifier.startswith(("~", "#", "@/"))
    is_test_helper = is_local and re.search(_HELPER_MODULE, specifier) and not re.search(r"/(src|lib)/", specifier)
    return bool(is_test_helper) and get_type(call.parent) != "variable_declarator"


def _is_effective(source: Source, node: Node, body: Node) -> bool:
    """Return whether `node` is reached and its failure is not swallowed."""
    catch_body = find_catch_body(node)
    if catch_body and js.contains(body, catch_body):
        if not always_aborts(catch_body) and not re.search(_REPORTS_FAILURE, get_text(catch_body)):
            return False
    return not is_unreachable(source, node, body) and not _is_in_unused_function(source, node, body)


def _is_in_unused_function(source: Source, node: Node, body: Node) -> bool:
    for function, _ in js.iter_enclosing(node):
        if function == body:
            break
        declaration = function if function.type == "function_declaration" else function.parent
        if function.type in js.FUNCTIONS and get_type(declaration) in ("function_declaration", "variable_declarator"):
            if (name := get_field(declaration, "name")) and not any(find_uses(source, name)):
                return True
    return False


def evaluate_in_ci(source: Source, condition: Node | None) -> bool | None:
    """Evaluate `condition` with `process.env.CI` set, because a test that CI skips counts as skipped."""
    condition = resolve_value(source, condition)
    match = re.fullmatch(r"(!*)(Boolean\()?process\.env\.CI\)?", get_text(condition))
    return len(match[1]) % 2 == 0 if match else js.evaluate_condition(condition)


def is_unreachable(source: Source, node: Node, scope: Node) -> bool:
    """Return whether, inside `scope`, a constant condition or an unconditional `return` precedes `node`."""
    for parent, child in js.iter_enclosing(node):
        if _skips_child(source, parent, child):
            return True
        if parent == scope:
            break
    return False


def _skips_child(source: Source, parent: Node, child: Node) -> bool:
    if parent.type == "if_statement":
        value = js.evaluate_condition(get_field(parent, "condition"))
        return value is not None and child == get_field(parent, "alternative" if value else "consequence")
    if parent.type == "binary_expression":
        return js.get_operator(parent) == "&&" and js.evaluate_condition(get_field(parent, "left")) is False
    if parent.type != "statement_block" or child.type == "function_declaration":
        return False
    statements = get_children(parent) if b"return" in source.data[parent.start_byte : child.start_byte] else []
    return any(_always_returns(source, node) for node in statements if node.end_byte <= child.start_byte)


def _always_returns(source: Source, statement: Node | None) -> bool:
    if get_type(statement) == "if_statement" and evaluate_in_ci(source, get_field(statement, "condition")):
        return _always_returns(source, get_field(statement, "consequence"))
    if get_type(statement) == "statement_block":
        return any(_always_returns(source, child) for child in get_children(statement))
    return get_type(statement) in ("return_statement", "throw_statement")
