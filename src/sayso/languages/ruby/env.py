"""The environment keys that Ruby code reads or sets, and its string literals."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from sayso.languages.core.facts import EnvAccess, EnvUse, StringLiteral
from sayso.languages.core.syntax import get_field_text, get_line, get_text
from sayso.languages.ruby.calls import get_argument, get_method_name, get_receiver_text
from sayso.languages.ruby.control_flow import CONDITIONALS, ends_in_raise, get_branch, is_rescued, iter_conditions
from sayso.languages.ruby.nodes import get_field, get_scope, iter_parents
from sayso.languages.ruby.source import Source

_TOOLCHAIN_KEYS = re.compile(r"(RAILS|RACK|APP)_ENV|BUNDLER?_\w+|GEM_\w+|RUBY\w+")
_NIL_SAFE_METHODS = re.compile(r"(nil|blank|empty|present|in)\?|presence|to_[sifa]|inspect|then|freeze")
_NIL_REJECTING_CALLS = re.compile(r"Integer|Float|URI|Pathname|parse|join|new|read|open|connect")
_SERVICE_KEYWORD = re.compile(r"(?i).*(key|token|secret|password|url|uri|dsn|host|bucket)")


def find_env_uses(source: Source) -> Iterator[EnvUse]:
    for node in source.find_nodes("element_reference", "call") if "ENV" in source.text else ():
        is_call = node.type == "call"
        if get_field_text(node, "receiver" if is_call else "object").lstrip(":") != "ENV":
            continue
        access = _classify_call(source, node) if is_call else _classify_subscript(source, node)
        for key in source.evaluate_strings(get_argument(node) if is_call else node.named_children[-1]):
            if re.fullmatch(r"[A-Za-z_]\w*", key) and not _TOOLCHAIN_KEYS.fullmatch(key):
                is_guarded = any(key in condition and "ENV" in condition for condition in iter_conditions(node))
                is_optional = is_guarded and access is EnvAccess.REQUIRED
                yield EnvUse(key, get_line(node), EnvAccess.OPTIONAL if is_optional else access)


def _classify_subscript(source: Source, node: Node) -> EnvAccess:
    if node.parent and node.parent.type.endswith("assignment") and get_field(node.parent, "left") == node:
        return EnvAccess.SET
    return EnvAccess.REQUIRED if _fails_on_nil(source, node) else EnvAccess.OPTIONAL


def _classify_call(source: Source, call: Node) -> EnvAccess:
    name, block, default = get_method_name(call), get_field(call, "block"), get_argument(call, 1)
    if name == "store":
        return EnvAccess.SET
    if name != "fetch":
        is_required = name.endswith("?") and _raises_if_unset(call)
    elif is_rescued(call, "|KeyError|StandardError"):
        is_required = False
    elif default:
        is_required = default.type == "nil" and _fails_on_nil(source, call)
    else:
        is_required = block is None or ends_in_raise(block)
    return EnvAccess.REQUIRED if is_required else EnvAccess.OPTIONAL


def _fails_on_nil(source: Source, node: Node) -> bool:
    """Return whether the code fails if `node` is nil, following it into the variable that it is assigned to."""
    uses = [node]
    if node.parent and node.parent.type == "assignment" and (target := get_field(node.parent, "left")):
        reads = [use for use in source.find_nodes(target.type) if use != target and get_text(use) == get_text(target)]
        uses = [node.parent, *(use for use in reads if use.type != "identifier" or get_scope(use) == get_scope(node))]
    if any(map(_raises_if_unset, uses)):
        return True
    return any(_requires_value(source, use) for use in uses) and not any(map(_is_tested, uses))


def _raises_if_unset(node: Node) -> bool:
    """Match `key or raise`, `raise unless key` and `abort if key.nil?`."""
    value_if_unset = False
    for parent, child in iter_parents(node):
        method, operator = get_method_name(parent), get_field_text(parent, "operator")
        if method in ("nil?", "blank?", "empty?") or operator in ("!", "not"):
            value_if_unset = not value_if_unset
        elif operator in ("||", "or"):
            if not value_if_unset:
                return get_field(parent, "left") == child and ends_in_raise(get_field(parent, "right"))
        elif parent.type in CONDITIONALS and get_field(parent, "condition") == child:
            return ends_in_raise(get_branch(parent, value_if_unset))
        elif method not in ("to_s", "strip", "present?", "presence") and parent.type != "parenthesized_statements":
            break
    return False


def _is_tested(use: Node) -> bool:
    parent = use.parent or use
    is_operand = get_field_text(parent, "operator") in ("||", "&&", "or", "and", "==", "!=", "!", "&.")
    is_queried = get_method_name(parent).endswith("?") or get_method_name(parent) == "presence"
    return is_operand or is_queried or get_field(parent, "condition") == use


def _requires_value(source: Source, use: Node) -> bool:
    parent = use.parent or use
    if parent.type == "call":
        return get_field(parent, "receiver") == use and not _NIL_SAFE_METHODS.fullmatch(get_method_name(parent))
    if parent.type == "argument_list":
        return bool(_NIL_REJECTING_CALLS.fullmatch(get_method_name(parent.parent)))
    if parent.type == "pair" and parent.parent:
        return parent.parent.type == "argument_list" and bool(_SERVICE_KEYWORD.fullmatch(source.get_key(parent)))
    return parent.type == "interpolation" or get_field_text(parent, "operator") == "+"


def find_literals(source: Source) -> Iterator[StringLiteral]:
    for node in source.find_nodes("string", "bare_string"):
        text = "".join("{}" if part.type == "interpolation" else get_text(part) for part in node.named_children)
        yield StringLiteral(text, get_line(node), *_get_destination(source, node))


def _get_destination(source: Source, node: Node) -> tuple[str, str]:
    """Return the name that `node` is assigned to, and the method that it is passed to."""
    for parent, child in iter_parents(node):
        if parent.type in ("assignment", "operator_assignment", "optional_parameter", "keyword_parameter"):
            target = get_field(parent, "left") or get_field(parent, "name")
            return "".join(re.findall(r"\w+", get_text(target))[-1:]), ""
        if parent.type == "pair":
            name = source.get_key(parent) if get_field(parent, "value") == child else ""
            return name, _get_destination(source, parent)[1]
        if parent.type == "argument_list" and (call := parent.parent):
            is_default = get_method_name(call) in ("fetch", "set") and get_argument(call) != child
            key = source.evaluate_string(get_argument(call)) if is_default else ""
            return key or "", f"{get_receiver_text(call)[-40:]}.{get_method_name(call)}".lstrip(".")
        if parent.type not in ("array", "string_array", "binary") and get_method_name(parent) != "freeze":
            break
    return "", ""
