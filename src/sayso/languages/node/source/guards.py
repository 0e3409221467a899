"""Detect code that handles a failure or an undefined value."""

import re

from tree_sitter import Node

from sayso.languages.core.syntax import get_text
from sayso.languages.node.source import js
from sayso.languages.node.source.nodes import get_children, get_field, get_type

_ABORTS = r"(?i)(?:^|\.)(?:exit|abort|die|fatal|fail|setFailed|panic|bail|invariant|raise\w*|throw\w*|missing\w*)$"


def always_aborts(node: Node | None) -> bool:
    """Return whether a statement, block or expression always throws or exits with a failure status."""
    match get_type(node):
        case "statement_block" | "expression_statement" | "else_clause" | "return_statement":
            return any(map(always_aborts, get_children(node)))
        case "parenthesized_expression":
            return any(always_aborts(get_field(child, "body") or child) for child in get_children(node))
        case "call_expression" if get_type(js.get_function(node)) == "parenthesized_expression":
            return always_aborts(js.get_function(node))
        case "call_expression":
            return bool(re.search(_ABORTS, js.get_callee(node))) and get_text(js.get_argument(node)) != "0"
    return get_type(node) == "throw_statement"


def find_catch_body(node: Node) -> Node | None:
    """Return the body of the nearest `catch` in the same function that an exception at `node` would reach."""
    for parent, child in js.iter_enclosing(node):
        if parent.type in js.FUNCTIONS:
            break
        if parent.type == "try_statement" and get_field(parent, "body") == child and get_field(parent, "handler"):
            return get_field(get_field(parent, "handler"), "body")
    return None


def is_failure_handled(node: Node) -> bool:
    """Return whether an exception at `node` is caught and not rethrown, or is expected by a test."""
    if catch_body := find_catch_body(node):
        return not always_aborts(catch_body)
    for parent, _ in js.iter_enclosing(node):
        if parent.type == "member_expression" and js.get_accessed_name(parent) == "catch":
            return not always_aborts(get_field(js.get_argument(parent.parent), "body"))
        name = js.get_callee_name(parent) if parent.type == "call_expression" else ""
        if name in ("throws", "rejects", "throwsAsync"):
            return True
        if name == "expect" and js.get_accessed_name(parent.parent) in ("rejects", "toThrow", "toThrowError"):
            return True
    return False


def is_only_tested(node: Node) -> bool:
    """Return whether `node` may safely be undefined, because it is compared, defaulted or used as a condition."""
    node = js.get_outermost(node)
    parent = node.parent
    operator = js.get_operator(parent)
    match get_type(parent):
        case "unary_expression":
            return operator in ("!", "typeof", "delete", "void")
        case "binary_expression" if parent and operator in ("||", "??", "&&"):
            return get_field(parent, "left") == node or is_only_tested(parent)
        case "binary_expression":
            return operator in (*js.EQUALITY_OPERATORS, "instanceof")
        case "if_statement" | "while_statement" | "ternary_expression":
            return get_field(parent, "condition") == node
        case "member_expression" | "subscript_expression" | "call_expression":
            return js.has_child(parent, "optional_chain") or js.has_child(parent, "?.")
        case "arguments":
            return js.get_callee(js.find_call_taking(node)) == "Boolean"
    return get_type(parent) == "switch_statement"
