"""Collect the tests in a file, for Jest, Vitest, Mocha, Jasmine, node:test, AVA, tap, Playwright, Bun and Deno."""

import re
from collections import Counter
from functools import lru_cache
from typing import NamedTuple

from tree_sitter import Node

from sayso.languages.core.facts import ParseError, TestCase
from sayso.languages.core.syntax import get_field_text, get_line, get_text
from sayso.languages.node.source import js
from sayso.languages.node.source.nodes import get_children, get_field, get_first_child, get_type
from sayso.languages.node.source.parsing import MAX_CACHED_FILES, Source
from sayso.languages.node.source.scopes import find_binding, resolve_value
from sayso.languages.node.source.statements import scan_tokens
from sayso.languages.node.suite.assertions import count_assertions, evaluate_in_ci, is_unreachable

GROUP_SEPARATOR = " > "
# The standard names, and those of projects' own wrappers, such as `itOnLinux` and `serverTest`.
_TEST_FUNCTION = rb"\b([xf]?(?:it|test|describe)(?:[A-Z]\w*)?|[a-z]\w*Test|x?(?:suite|context|specify))(?= ?[.(`):])"
_CONTEXTS = ("t", "tap", "Deno", "QUnit", "ctx", "context")
_HOOKS = ("before", "beforeEach", "beforeAll", "setup", "suiteSetup")
_SKIP_MODIFIERS = ("skip", "todo", "fixme", "ignore")
_FAILURE_MODIFIERS = ("fails", "failing", "fail", "expectFailure")
_CALLED_MODIFIERS = ("each", "for", "skipIf", "runIf", "if", "todoIf")
_OTHER_MODIFIERS = ("only", "describe", "concurrent", "sequential", "serial", "parallel", "shuffle", "cb")
_MODIFIERS = {*_SKIP_MODIFIERS, *_FAILURE_MODIFIERS, *_CALLED_MODIFIERS, *_OTHER_MODIFIERS}
_FUNCTION_REFERENCES = ("identifier", "call_expression", "member_expression")
# Every test has these, so they would make unrelated tests look similar.
_IGNORED_TOKENS = {"const", "let", "var", "await", "async", "function", "as", "any", "never", "unknown", ";"}

type _Modifiers = dict[str, Node | None]  # each with its argument


class _Block(NamedTuple):
    """A test or a group of tests."""

    call: Node
    title: str
    body: Node | None
    is_group: bool
    skip_reason: str
    is_focused: bool


@lru_cache(maxsize=MAX_CACHED_FILES)
def collect_tests(source: Source, other_data: bytes) -> list[TestCase]:
    """A body that is verbatim in `other_data`, the file's other version, and has an assertion is not analyzed."""
    if any(re.search(r"\b(it|test|describe)[.(]", get_text(error)) for error in source.find_errors()):
        raise ParseError("some of its tests are in code that cannot be parsed")
    parsed_blocks = (_parse_block(source, token) for token in source.find_matches(_TEST_FUNCTION))
    blocks = [block for _, block in sorted({block.call.start_byte: block for block in parsed_blocks if block}.items())]
    focused = [block for block in blocks if block.is_focused]
    file_skip_reason = _find_skip_call(source, source.root)
    name_counts: Counter[str] = Counter()
    chain: list[_Block] = []  # the current block, preceded by those that contain it
    tests = []
    for block in blocks:
        chain = [*(outer for outer in chain if outer.call.end_byte >= block.call.end_byte), block]
        if not block.is_group:
            name = GROUP_SEPARATOR.join(outer.title for outer in chain)
            name_counts[name] += 1
            name += f" ({name_counts[name]})" if name_counts[name] > 1 else ""
            skip_reason = file_skip_reason or _get_skip_reason(source, chain, focused)
            tests.append(TestCase(name, get_line(block.call), skip_reason, *_analyze_body(source, block, other_data)))
    return tests


def _analyze_body(source: Source, block: _Block, other_data: bytes) -> tuple[int, tuple[str, ...]]:
    """Return the assertion count of a test, and the tokens of its parameter rows and body."""
    each_call, body = get_field(block.call, "function"), resolve_value(source, block.body)
    tokens = [*scan_tokens(resolve_value(source, table) or table) for table in js.get_arguments(each_call)]
    if get_type(get_field(each_call, "arguments")) == "template_string":
        tokens.append(get_field_text(each_call, "arguments"))
    if body:
        text = body.text or b""
        if not tokens and (b"expect(" in text or b"assert." in text) and text in other_data:
            return 1, (get_text(body),)
        tokens += scan_tokens(get_field(body, "body") or body)
    assertion_count = count_assertions(source, body) if body else 0
    return assertion_count, tuple(token for token in tokens if token not in _IGNORED_TOKENS)


def _get_skip_reason(source: Source, chain: list[_Block], focused: list[_Block]) -> str:
    call = chain[-1].call
    if reason := next((block.skip_reason for block in chain if block.skip_reason), ""):
        return reason
    if focused and not any(js.contains(block.call, call) or js.contains(call, block.call) for block in focused):
        return f"`.only` on `{focused[0].title}` leaves out the other tests in the file"
    return "the code that defines it is never reached" if is_unreachable(source, call, source.root) else ""


def _parse_block(source: Source, token: Node) -> _Block | None:
    name = get_text(token)
    call, modifiers = _parse_modifier_chain(source, token)
    if call is None or not _MODIFIERS.issuperset(modifiers):
        return None
    title, body, options = _parse_arguments(js.get_arguments(call))
    is_statement = get_type(call.parent) == "expression_statement"
    is_pending = name in ("it", "test") and get_type(title) == "string" and is_statement
    if title is None or title.type in js.FUNCTIONS or not (body or is_pending):
        return None
    if name in ("it", "test", "describe"):  # It may be an alias: `const it = test.skip`.
        modifiers |= dict.fromkeys(get_text(resolve_value(source, token)).split(".")[1:])
    modifiers |= {key: value for key, value in options.items() if key in (*_SKIP_MODIFIERS, "only", "expectFailure")}
    is_group = bool(re.match(r"[xf]?(describe|suite|context)", name)) or "describe" in modifiers
    has_only = "only" in modifiers and js.evaluate_condition(modifiers["only"]) is not False
    reason = f"it is defined with `{name}`" if name.startswith("x") else _find_skip_modifier(source, modifiers, body)
    title_text = js.get_string(title) or get_text(title).strip("`")
    return _Block(call, title_text, body, is_group, reason, has_only or name in ("fit", "fdescribe"))


def _parse_arguments(arguments: list[Node]) -> tuple[Node | None, Node | None, dict[str, Node]]:
    """Return the title, body and options of `test(title, options, body)` or `Deno.test({ name, fn })`."""
    options = {key: value for argument in arguments for key, value in js.iter_entries(argument) if key}
    title = arguments[0] if arguments and arguments[0].type != "object" else options.get("name")
    bodies = (node for types in (js.FUNCTIONS, _FUNCTION_REFERENCES) for node in arguments[1:] if node.type in types)
    return title, next(bodies, options.get("fn")), options


def _parse_modifier_chain(source: Source, node: Node) -> tuple[Node | None, _Modifiers]:
    """From the token `test`, return the whole call `test.skipIf(x).each(rows)(...)` and its modifiers."""
    modifiers: _Modifiers = {}
    if node.type == "property_identifier" and node.parent:
        node = node.parent
        if get_field_text(node, "object") not in _CONTEXTS:
            return None, modifiers
    for parent, child in js.iter_enclosing(node):
        if parent.type == "member_expression" and get_field(parent, "object") == child:
            modifiers[js.get_accessed_name(parent) or ""] = None
        elif parent.type == "call_expression" and get_field(parent, "function") == child:
            modifier = next(reversed(modifiers), "")
            if modifier not in _CALLED_MODIFIERS or modifiers[modifier]:
                return parent, modifiers
            modifiers[modifier] = js.get_argument(parent) or parent
        elif parent.type == "ternary_expression":
            value = js.evaluate_condition(resolve_value(source, get_field(parent, "condition")))
            branch = "" if value is None else get_field_text(parent, "consequence" if value else "alternative")
            modifiers = dict.fromkeys(branch.split(".")[1:])
        elif parent.type != "parenthesized_expression":
            break
    return None, modifiers


def _find_skip_modifier(source: Source, modifiers: _Modifiers, body: Node | None) -> str:
    """Return the reason why `modifiers` or `body` disable a block, or ""."""
    for modifier, argument in modifiers.items():
        value = True if argument is None else evaluate_in_ci(source, argument)
        if modifier in (*_SKIP_MODIFIERS, "skipIf", "todoIf") and value:
            return f"it is marked `{modifier}`"
        if modifier in ("runIf", "if") and value is False:
            return f"its `{modifier}` condition is never true"
        if modifier in _FAILURE_MODIFIERS and value:
            return f"`{modifier}` makes its failure count as a pass"
        if modifier in ("each", "for") and get_text(argument) == "[]":
            return "its table has no rows"
    return _find_skip_call(source, get_field(body, "body")) if body else "it has no body"


def _find_skip_call(source: Source, block: Node | None) -> str:
    """Return a reason if `block`, or a hook in it, always calls a function such as `t.skip()`, and otherwise ""."""
    text = get_text(block)
    for statement in get_children(block) if any(f"{name}(" in text for name in _SKIP_MODIFIERS) else ():
        if statement.type == "if_statement" and evaluate_in_ci(source, get_field(statement, "condition")):
            statement = get_field(statement, "consequence") or statement
        has_expression = statement.type in ("expression_statement", "return_statement")
        call = js.unwrap(get_first_child(statement)) if has_expression else None
        inner_block = get_field(js.get_argument(call), "body") if js.get_callee_name(call) in _HOOKS else statement
        if get_type(inner_block) == "statement_block" and (reason := _find_skip_call(source, inner_block)):
            return reason
        if _is_skip_call(source, call):
            return f"it calls `{js.get_callee(call)}()`"
    return ""


def _is_skip_call(source: Source, call: Node | None) -> bool:
    """Return whether `call` unconditionally skips the running test, through the runner or the test's context."""
    owner, _, method = js.get_callee(call).rpartition(".")
    head, arguments = js.get_receiver(call) or get_field(call, "function"), js.get_arguments(call)
    if head is None or method not in ("skip", "todo", "fixme"):
        return False
    defines_test = (owner, method) == ("test", "todo") or any(argument.type in js.FUNCTIONS for argument in arguments)
    if arguments and (defines_test or not evaluate_in_ci(source, arguments[0])):
        return False
    if owner in ("this", "test", *_CONTEXTS):
        return True
    binding = find_binding(source, head)
    parameters = (get_field(binding.scope, "parameters") or get_field(binding.scope, "parameter")) if binding else None
    return binding is not None and js.contains(parameters, binding.name)
