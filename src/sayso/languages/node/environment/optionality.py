"""Decide whether an environment key is required. Reading an unset key does not throw, so its use must show it."""

import re

from tree_sitter import Node

from sayso.languages.core.facts import EnvAccess
from sayso.languages.core.syntax import get_field_text, get_text
from sayso.languages.node.source import js
from sayso.languages.node.source.guards import always_aborts, is_only_tested
from sayso.languages.node.source.nodes import get_children, get_field, get_type
from sayso.languages.node.source.parsing import Source
from sayso.languages.node.source.scopes import find_uses

_CONVERSIONS = ("Number", "parseInt", "parseFloat", "String")
_INITIALIZERS = ("variable_declarator", "required_parameter", "assignment_pattern", "object_assignment_pattern")
_ACCEPTS_UNDEFINED = (
    r"(?i)^(console|expect|debug|logger)\b|bool|flag|truthy|enabled|optional|default|fallback"
    r"|\.(includes|has|test)$|is(NaN|Finite|Integer)$"
)
_SERVICE_KEY = r"KEY|TOKEN|SECRET|PASS|USER|_ID\b|_SID|ACCOUNT|UR[LI]|HOST|DSN|ENDPOINT|BUCKET|REGION|QUEUE|TOPIC|ADDR"


def classify_read(source: Source, read: Node) -> EnvAccess:
    """Return REQUIRED if the code asserts the value, or uses it with no test and no default."""
    value = _skip_conversions(read)
    chain = _skip_optional_chain(value)
    variable = _get_initialized_variable(chain)
    if _is_asserted(chain) or (variable and any(map(_is_asserted, find_uses(source, variable)))):
        return EnvAccess.REQUIRED
    if _may_be_unset(value) or _follows_test(read):
        return EnvAccess.OPTIONAL
    if variable:
        return classify_variable(source, variable, get_text(read))
    return EnvAccess.OPTIONAL if _is_optional_property(value, get_text(read)) else EnvAccess.REQUIRED


def classify_variable(source: Source, name: Node, key: str) -> EnvAccess:
    """Classify `key` by the uses of the variable `name`, which holds its value."""
    values = [_skip_conversions(use) for use in find_uses(source, name) if not js.is_assigned(use)]
    if any(_is_asserted(_skip_optional_chain(value)) for value in values):
        return EnvAccess.REQUIRED
    is_forwarded = bool(values) and all(_is_optional_property(value, key) for value in values)
    is_guarded = any(_may_be_unset(value) or _is_restored(value) for value in values)
    return EnvAccess.OPTIONAL if is_forwarded or is_guarded else EnvAccess.REQUIRED


def _is_optional_property(value: Node, key: str) -> bool:
    """A property of an object literal may be undefined, unless `key` names an address or a credential."""
    literal = value.parent.parent if value.parent and value.parent.type == "pair" else value.parent
    if literal is None or literal.type != "object" or value.type in ("non_null_expression", "call_expression"):
        return False
    return get_field_text(literal.parent, "key") == "env" or not re.search(_SERVICE_KEY, key)


def _get_initialized_variable(value: Node) -> Node | None:
    """Return the variable that `value` initializes, or the parameter that defaults to it."""
    parent = value.parent if get_type(value.parent) in _INITIALIZERS else None
    name = get_field(parent, "name") or get_field(parent, "left") or get_field(parent, "pattern")
    return name if get_type(name) in ("identifier", "shorthand_property_identifier_pattern") else None


def _skip_optional_chain(value: Node) -> Node:
    """`x?.trim()` is undefined whenever `x` is."""
    if value.parent and js.has_child(value.parent, "optional_chain"):
        return js.get_outermost(js.find_call_to(value.parent) or value.parent)
    return value


def _skip_conversions(node: Node) -> Node:
    """Skip conversions that accept undefined, so that `Number(x) || 3000` counts as a default."""
    node = js.get_outermost(node)
    call, parent = js.find_call_taking(node), node.parent
    if call and js.get_callee_name(call) in _CONVERSIONS and js.get_argument(call) == node:
        return _skip_conversions(call)
    is_unary_plus = get_type(parent) == "unary_expression" and js.get_operator(parent) == "+"
    return _skip_conversions(parent) if parent and is_unary_plus else node


def _may_be_unset(value: Node) -> bool:
    is_fallback = js.get_operator(value.parent) in ("||", "??") and get_field(value.parent, "right") == value
    if is_fallback or is_only_tested(value):
        return True
    call = js.find_call_taking(value)
    later_arguments = js.get_arguments(call)[1:] if js.get_argument(call) == value else []
    has_default = bool(later_arguments) and later_arguments[-1].type in ("number", "true", "false")
    return has_default or bool(re.search(_ACCEPTS_UNDEFINED, js.get_callee(call)))


def _is_restored(value: Node) -> bool:
    """Return whether `value` is assigned back to the environment, as in the teardown of a test."""
    return get_field(value.parent, "right") == value and "env" in get_field_text(value.parent, "left")


def _is_asserted(value: Node) -> bool:
    """Match `if (!x) throw`, `x ?? fail()` and `assert(x)`."""
    node, is_true_if_unset = js.get_outermost(value), False
    while parent := node.parent:
        operator = js.get_operator(parent)
        if operator == "!":
            is_true_if_unset = not is_true_if_unset
        elif operator in js.EQUALITY_OPERATORS:
            operands = [get_text(operand).strip("'\"") for operand in get_children(parent)]
            if {"undefined", "null", "", "string"}.isdisjoint(operands):
                return False
            is_true_if_unset = operator.startswith("=") != ("string" in operands[-1])
        elif operator in ("||", "??") and not is_true_if_unset:
            return get_field(parent, "left") == node and always_aborts(get_field(parent, "right"))
        elif operator == "&&" and is_true_if_unset:
            return False
        elif operator not in ("||", "&&", "typeof") and parent.type != "parenthesized_expression":
            break
        node = parent
    if get_field(parent, "condition") == node:
        return always_aborts(get_field(parent, "consequence" if is_true_if_unset else "alternative"))
    call = js.find_call_taking(node)
    is_assertion = js.get_callee_name(call) in ("assert", "ok", "invariant") and js.get_argument(call) == node
    return is_assertion and not is_true_if_unset


def _follows_test(read: Node) -> bool:
    """Return whether `read` is reached only after a test of the same key: in a branch, or after an early return."""
    same_read = re.compile(re.escape(get_text(read)) + r"(?![\w.(])")
    for parent, _ in js.iter_enclosing(read):
        tests = [get_field(parent, "left" if js.get_operator(parent) == "&&" else "condition")]
        if parent.type in ("statement_block", "program"):
            tests = [get_field(node, "condition") for node in get_children(parent) if node.end_byte <= read.start_byte]
        if any(test and not js.contains(test, read) and same_read.search(get_text(test)) for test in tests):
            return True
    return False
