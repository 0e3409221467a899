"""Collect the tests in a Ruby file, as minitest, test-unit and RSpec do."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from tree_sitter import Node

from sayso.languages.core.facts import TestCase
from sayso.languages.core.syntax import get_field_text, get_line, get_text, get_tokens, walk_nodes
from sayso.languages.ruby.assertions import count_assertions, get_skip_reason
from sayso.languages.ruby.calls import get_arguments, get_method_name, get_pairs, get_receiver_text
from sayso.languages.ruby.nodes import NAMESPACES, get_field, get_statements
from sayso.languages.ruby.selection import Setting, SettingKind, explain_file_exclusion, explain_test_exclusion
from sayso.languages.ruby.source import Source

type _TaggedTest = tuple[TestCase, frozenset[str]]

_GROUP = re.compile(r"[xf]?(describe|context|feature|shared_examples(_for)?|shared_context|sub_test_case)")
_EXAMPLE = re.compile(r"[xf]?(it|its|specify|example|scenario|test|should|skip|pending)")
_MAY_DEFINE_TEST = re.compile(r"\b(it|test\w*|specify|example|scenario|should)\b")
_DEAD_BRANCH = re.compile(r"if(_modifier)? false|unless(_modifier)? true")


class _Scope(NamedTuple):
    """What a test inherits from the classes and groups around it."""

    names: tuple[str, ...] = ()
    skip_reason: str = ""
    tags: frozenset[str] = frozenset()

    def add_skip_reason(self, reason: str) -> _Scope:
        return self._replace(skip_reason=self.skip_reason or reason)

    def enter(self, name: str, skip_reason: str, tags: Iterable[str] = ()) -> _Scope:
        return _Scope((*self.names, name), self.skip_reason or skip_reason, self.tags.union(tags))


def collect_tests(source: Source, path: str, settings: list[Setting]) -> Iterator[TestCase]:
    tests = list(_collect_children(source, source.root, _Scope(skip_reason=explain_file_exclusion(path, settings))))
    supports_focus = any(setting.kind is SettingKind.FOCUS for setting in settings) or "minitest/focus" in source.text
    has_focus = supports_focus and any("focus" in tags for _, tags in tests)
    name_counts: Counter[str] = Counter()
    for test, tags in tests:
        name_counts[test.name] += 1
        suffix = f" ({name_counts[test.name]})" if name_counts[test.name] > 1 else ""
        skip_reason = test.skip_reason or explain_test_exclusion(test.name, tags, settings)
        if has_focus and "focus" not in tags and not skip_reason:
            skip_reason = "another test in its file has the focus"
        yield test._replace(name=test.name + suffix, skip_reason=skip_reason)


def _collect_children(source: Source, parent: Node, scope: _Scope) -> Iterator[_TaggedTest]:
    children = get_statements(parent) or parent.named_children
    for node in children:
        if get_method_name(node) in ("before", "setup") or get_field_text(node, "name") == "setup":
            scope = scope.add_skip_reason(get_skip_reason(get_field(node, "block") or node))
    # Of two methods with one name, only the later one runs.
    last_methods = {get_field_text(node, "name"): node for node in children if node.type == "method"}
    for node in children:
        if node.type == "identifier" and get_text(node) in ("private", "protected"):
            scope = scope.add_skip_reason(f"it is {get_text(node)}")
        elif node.type != "method":
            yield from _collect_statement(source, node, scope)
        elif (name := get_field_text(node, "name")).startswith("test_"):
            reason = "" if last_methods[name] == node else f"the one at line {get_line(last_methods[name])} replaces it"
            yield _create_test(source, node, node, scope.enter(name, reason))


def _collect_statement(source: Source, node: Node, scope: _Scope) -> Iterator[_TaggedTest]:
    method = get_method_name(node) if get_receiver_text(node) in ("", "RSpec") else ""
    block = get_field(node, "block")
    if node.type in NAMESPACES:
        name = get_field_text(node, "name")
        is_plain_class = node.type == "class" and not get_field(node, "superclass") and "::" not in name
        is_ignored = is_plain_class and source.text.count(f"class {name}") == 1
        reason = f"{name} is not a test case class" if is_ignored else ""
        yield from _collect_children(source, node, scope.enter(name, reason))
    elif block and _GROUP.fullmatch(method):
        yield from _collect_children(source, block, _enter_call(source, node, scope))
    elif _EXAMPLE.fullmatch(method) and node.type == "call" and scope.names:
        yield _create_test(source, node, block, _enter_call(source, node, scope))
    elif method in ("it_behaves_like", "include_examples", "it_should_behave_like"):
        test, tags = _create_test(source, node, node, _enter_call(source, node, scope))
        yield test._replace(assertion_count=1, tokens=get_tokens(node)), tags
    elif _MAY_DEFINE_TEST.search(get_text(node)):  # as a loop or a conditional may
        if _DEAD_BRANCH.fullmatch(f"{node.type} {get_field_text(node, 'condition')}"):
            scope = scope.add_skip_reason("it is never defined")
        yield from _collect_children(source, node, scope)


def _enter_call(source: Source, call: Node, scope: _Scope) -> _Scope:
    """Return the scope of the group or example that `call` defines."""
    arguments, method = get_arguments(call), get_method_name(call)
    if arguments:
        title = source.evaluate_string(arguments[0]) or get_text(arguments[0]).strip("\"'")
    else:
        title = " ".join(get_field_text(call, "block").split())[:60]
    tags = {get_text(node).lstrip(":") for node in arguments[1:] if node.type == "simple_symbol"}
    tags |= {source.get_key(pair) for pair in get_pairs(call) if get_field_text(pair, "value") != "false"}
    if method.startswith("f") and method != "feature":
        tags.add("focus")
    return scope.enter(title, _explain_skip_marker(source, call, tags), tags)


def _explain_skip_marker(source: Source, call: Node, tags: set[str]) -> str:
    if get_text(source.get_option(call, "if")) == "false":
        return "it is tagged `if: false`"
    for tag in sorted(tags & {"skip", "pending"}):
        value = source.get_option(call, tag)
        if value is None or value.type in ("true", "string") or "ENV" in get_text(value):
            return f"it is tagged `{tag}`"
    method = get_method_name(call)
    return f"it is marked `{method}`" if method.startswith(("x", "skip", "pending")) else ""


def _create_test(source: Source, node: Node, body: Node | None, scope: _Scope) -> _TaggedTest:
    skip_reason = scope.skip_reason or get_skip_reason(body)
    if not (skip_reason or body or any(part.type == "block_argument" for part in walk_nodes(node))):
        skip_reason = "it has no body, so it is pending"
    name, tokens = " > ".join(scope.names), tuple(*get_tokens(statement) for statement in get_statements(body))
    return TestCase(name, get_line(node), skip_reason, count_assertions(source, body), tokens), scope.tags
