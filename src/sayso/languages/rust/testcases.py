"""The tests that `cargo test` would run in a file, with their skip reasons and assertion counts."""

import re
from collections.abc import Iterator
from functools import cache

from tree_sitter import Node

from sayso.languages.core.facts import ParseError, TestCase
from sayso.languages.core.skip_flags import SkipFlags
from sayso.languages.core.syntax import get_field_text, get_line, get_text, walk_nodes
from sayso.languages.rust import syntax
from sayso.languages.rust.attributes import evaluate_cfg, get_attribute_name, get_attributes
from sayso.languages.rust.layout import Layout, get_module_name
from sayso.languages.rust.macros import find_macro_bodies
from sayso.languages.rust.scopes import Scope
from sayso.languages.rust.syntax import get_children, get_macro_name, tokenize_node

_TEST_ATTRIBUTE = re.compile(r"#\[\s*[\w:]*(test|quickcheck)")
_TEST_MACRO = re.compile(r"^\s*\w*test\w*!", re.M)
_ENV_GUARD = re.compile(r'if (?:std::)?env::var(?:_os)?\("(\w+)"\)\.is_(?:err|none)\(\)\s*\{[^{}]*\breturn\b')
_ASSERTION_MACRO = re.compile(r"\w*assert\w*|panic|unreachable|bail|ensure")
_ASSERTION_FUNCTION = re.compile(r"(assert|check|verify|expect_|test_|should_|ensure|unwrap_err)\w*")
_INFALLIBLE_MACROS = ("json", "matches", "concat", "include_str", "include_bytes", "env", "cfg")


def find_tests(layout: Layout, path: str) -> list[TestCase]:
    text = layout.read_text(path)
    if not _TEST_ATTRIBUTE.search(text) and not ("test" in path and _TEST_MACRO.search(text)):
        return []
    root = layout.get_source(path).root
    if root.has_error and any(map(_may_hide_test, walk_nodes(root))):
        raise ParseError("its tests do not parse as Rust")
    return list(_TestCollector(layout, path).iter_tests())


class _TestCollector:
    def __init__(self, layout: Layout, path: str) -> None:
        self.layout = layout
        self.path = path
        self.source = layout.get_source(path)
        self.package = layout.find_package(path)
        self._find_macro_bodies = cache(lambda macro: find_macro_bodies(layout, path, macro))
        self._asserting_helpers: dict[str, bool] = {}

    def iter_tests(self) -> Iterator[TestCase]:
        file_reason, skip_flags = self._get_file_skip_reason(), SkipFlags(self.layout.tree, "cargo", self.path)
        module_path = self.path.removesuffix(".rs").replace("/", "::")
        for scope in self.source.modules:
            for test in (*self._iter_test_functions(scope), *self._iter_macro_tests(scope)):
                name = "::".join((*scope.id, test.name))
                reason = file_reason or self._get_scope_skip_reason(scope) or test.skip_reason
                reason = reason or skip_flags.get_skip_reason(f"{module_path}::{name}")
                yield test._replace(name=name, skip_reason=reason)

    def _iter_test_functions(self, scope: Scope) -> Iterator[TestCase]:
        for name, items in scope.items.items():
            for index, function in enumerate(item.node for item in items if item.node.type == "function_item"):
                attributes, body = get_attributes(function), function.child_by_field_name("body")
                if not body or not attributes.is_test():
                    continue
                rows = [row for row in attributes if get_attribute_name(row) in ("case", "test_case", "should_panic")]
                reason = self._get_attribute_skip_reason(attributes) or self._get_body_skip_reason(body, attributes)
                count = self._count_assertions(body) + _is_checked_by_runner(function, rows)
                tokens = (*re.findall(r"\w+|\S", " ".join(rows)), *tokenize_node(body))
                yield TestCase(name + "'" * index, get_line(function), reason, count, tokens)

    def _iter_macro_tests(self, scope: Scope) -> Iterator[TestCase]:
        """Yield a test for each invocation of a local macro that defines one, named by its first argument."""
        for invocation in scope.macros:
            tokens = tokenize_node(invocation.named_children[-1])
            is_named = len(tokens) > 2 and tokens[1].isidentifier() and tokens[2] in (",", ":", "=", ")")
            bodies = self._find_macro_bodies(get_macro_name(invocation)) if is_named else []
            if body := next((body for body in bodies if _TEST_ATTRIBUTE.search(body) and "fn $" in body), ""):
                attributes = get_attributes(invocation.parent or invocation) + get_attributes(invocation)
                reason = self._get_attribute_skip_reason(attributes + re.findall(r"#\[(ignore)\b", body))
                yield TestCase(tokens[1], get_line(invocation), reason, 1, (*tokens[2:], *re.findall(r"\w+", body)))

    def _get_file_skip_reason(self) -> str:
        for (_, scope), node in self.layout.list_ancestors(self.path):
            if reason := self._get_attribute_skip_reason(get_attributes(node)) or self._get_scope_skip_reason(scope):
                return reason
        if self.package is None:
            return ""
        root = self.layout.find_crate_root(self.path)
        if root is None:
            may_be_declared = self.layout.search_sources("automod::dir!", f'{get_module_name(self.path)}.rs"', "mod $")
            return "" if may_be_declared else "no crate includes its file"
        target = self.package.targets.get(root)
        is_disabled = target and (target.settings.get("test") is False or target.settings.get("harness") is False)
        return f"{self.package.path} turns the tests of its target off" if is_disabled else ""

    def _get_scope_skip_reason(self, scope: Scope | None) -> str:
        if scope is None:
            return ""
        return self._get_attribute_skip_reason(get_attributes(scope.node)) or self._get_scope_skip_reason(scope.parent)

    def _get_attribute_skip_reason(self, attributes: list[str]) -> str:
        for attribute in attributes:
            name, arguments = get_attribute_name(attribute), attribute.partition("(")[2]
            if name == "ignore":
                return "it is marked #[ignore]"
            if name == "cfg" and self._evaluate_cfg(arguments) is False:
                return f"#[{attribute}] never holds under `cargo test`"
            if name == "cfg_attr" and re.search(r",\s*ignore\b", arguments) and self._evaluate_cfg(arguments):
                return f"#[{attribute}] always ignores it"
        return ""

    def _evaluate_cfg(self, predicate: str) -> bool | None:
        features = self.package.features if self.package else None
        value = evaluate_cfg(predicate, features)
        if value is None or predicate.startswith("test"):
            return value
        # A build script, a workflow or a config file may set a custom option.
        paths = self.layout.tree.search(["--cfg", "rustc-cfg", "cfg_aliases!"])
        options = {*re.findall(r"\w+", self.layout.read_text(path)) for path in paths}
        return evaluate_cfg(predicate, features, {"miri", *options})

    def _get_body_skip_reason(self, body: Node, attributes: list[str]) -> str:
        statements = get_children(body)
        for statement in statements if "return" in get_text(body) else ():
            if self._count_assertions(statement):
                break
            if _always_returns(statement):
                return "it returns before it checks anything"
            guard = _ENV_GUARD.match(get_text(statement))
            if guard and guard[1] != "CI" and all(path.endswith(".rs") for path in self.layout.tree.search([guard[1]])):
                return f"it returns unless {guard[1]} is set, and nothing in the repo sets it"
        if "should_panic" in attributes and statements and get_text(statements[-1]).startswith("assert"):
            return "#[should_panic] makes it pass when its assertion fails"
        return ""

    def _count_assertions(self, node: Node) -> int:
        """Count the reachable expressions in `node` that can fail a test."""
        if node.type == "macro_invocation":
            return int(_can_macro_fail(node))
        if node.type == "if_expression" and get_field_text(node, "condition") == "false":
            alternative = node.child_by_field_name("alternative")
            return self._count_assertions(alternative) if alternative else 0
        if node.type in ("let_declaration", "expression_statement") and _discards_panic(node):
            return 0
        count = int(self._is_assertion(node))
        for child in node.named_children:
            count += self._count_assertions(child)
            if node.type == "block" and _always_returns(child):
                break
        return count

    def _is_assertion(self, node: Node) -> bool:
        if node.type == "expression_statement":
            # The only purpose of unwrapping a discarded value is to check it.
            return bool(re.search(r"(\.unwrap\(\)|\.expect\([^;]*\)|\?);$", get_text(node)[-200:]))
        if node.type != "call_expression":
            return False
        callee = node.named_children[0]
        name = get_field_text(callee, "field") or get_field_text(callee, "name") or get_text(callee)
        if callee.type != "identifier":
            return bool(_ASSERTION_FUNCTION.fullmatch(name))
        if name not in self._asserting_helpers:
            self._asserting_helpers[name] = False  # The helper may be recursive.
            self._asserting_helpers[name] = self._is_asserting_helper(name)
        return self._asserting_helpers[name]

    def _is_asserting_helper(self, name: str) -> bool:
        items = (*scope.items.get(name, []) for scope in self.source.modules)
        helpers = [item.node for item in items if not item.import_path]
        if _ASSERTION_FUNCTION.fullmatch(name):
            return not helpers or any(map(self._count_assertions, helpers))
        has_assertion_macro = any(re.search(r"\bassert\w*!|\bpanic!", get_text(helper)) for helper in helpers)
        return has_assertion_macro and any(map(self._count_assertions, helpers))


def _may_hide_test(node: Node) -> bool:
    return node.is_error and bool(re.search(rf"{_TEST_ATTRIBUTE.pattern}|\b(fn|mod)\b|[{{}}]", get_text(node)))


def _is_checked_by_runner(function: Node, rows: list[str]) -> bool:
    """Return whether the test runner itself checks for a panic or compares the returned value."""
    returns_verdict = get_field_text(function, "return_type") in ("bool", "TestResult")
    return returns_verdict or any(row.startswith("should_panic") or "=>" in row for row in rows)


def _discards_panic(statement: Node) -> bool:
    text = get_text(statement)
    is_caught = re.match(r"(let _\w* = )?(std::)?(panic::)?catch_unwind\(", text)
    return bool(is_caught) and not re.search(r"\.(unwrap\w*\(\)|expect\w*\(\"[^\"]*\"\));$", text)


def _always_returns(statement: Node) -> bool:
    return bool(re.match(r"(if true\s*\{\s*)?return\b", get_text(statement)[:40]))


def _can_macro_fail(invocation: Node) -> bool:
    name = get_macro_name(invocation)
    if not _ASSERTION_MACRO.fullmatch(name):
        return not syntax.EXPRESSION_MACROS.fullmatch(name) and name not in _INFALLIBLE_MACROS
    arguments = [get_text(argument) for argument in syntax.parse_macro_arguments(invocation) or ()]
    if name.endswith("assert") and arguments:
        return not re.search(r"^(true|!false)$|^true \|\||\|\| true$|^([\w.]+) == \2$", arguments[0])
    return not (name.endswith("assert_eq") and len(arguments) > 1 and arguments[0] == arguments[1])
