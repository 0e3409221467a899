"""The env keys that a Go file reads or sets, and whether each read is required."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from sayso.languages.core.facts import EnvAccess, EnvUse
from sayso.languages.core.syntax import get_field_text, get_line, get_text, walk_nodes
from sayso.languages.go import syntax
from sayso.languages.go.packages import Package
from sayso.languages.go.source import SourceFile
from sayso.languages.go.syntax import get_arguments, get_assignment_targets, get_callee

_KEY = re.compile(r"[A-Za-z_]\w*")
_TOOLCHAIN_KEY = re.compile(r"GO(OS|ARCH|ROOT|PATH|FILE|LINE|PACKAGE|FLAGS|BIN|CACHE|MODCACHE|MAXPROCS|DEBUG)|CGO_\w+")
_READ_CALL = re.compile(r"\w+\.(Getenv|LookupEnv)")
_HELPER_CALL = re.compile(r"(?i)(^|\.)\w*env(?!elope)\w*(\.\w+)?$")
_REQUIRING_HELPER = re.compile(r"(?i)must|require|orpanic|ordie|orfatal|orexit")
_CONVERSION_CALL = re.compile(r"strings\.(Trim\w*|To\w+)|\[\]byte|string")
_PARSE_CALL = re.compile(r"strconv\.\w+|\w+\.Parse\w*")
_ACCEPTS_EMPTY = re.compile(
    r"(?i)cmp\.Or|len|strconv\.ParseBool|strings\.\w+|filepath\.SplitList|\w*flags?(\(\))?\.\w+|"
    r"\w+\.(Print|Debug|Info|Log|Warn|Error|Fatal)\w*|.*(default|fallback|coalesce|nonempty|first).*"
)
_DEFAULT = re.compile(r"(?i)[\w.]*(default|fallback)")
_ABORT = re.compile(
    r"\bpanic\(|\.(Fatal|Panic)\w*\(|\bos\.Exit\([^0]|\b(fatal|die)\w*\(|"
    r"\b(return|append)\b.*(\berrors\.\w+\(|Errorf\(|\b[eE]rr([A-Z]\w*)?\b|Error\b)"
)


def find_env_uses(source: SourceFile, package: Package) -> Iterator[EnvUse]:
    for node in walk_nodes(source.root):
        if node.type == "call_expression":
            use = _parse_call(node, source, package)
        elif node.type == "field_declaration":
            use = _parse_struct_tag(get_field_text(node, "tag"))
        else:
            continue
        if use and _KEY.fullmatch(use[0]) and not _TOOLCHAIN_KEY.fullmatch(use[0]):
            yield EnvUse(use[0], get_line(node), use[1])


def _parse_struct_tag(tag: str) -> tuple[str, EnvAccess] | None:
    """Parse a tag of caarlos0/env, go-envconfig, envconfig or cleanenv."""
    match = re.search(r'\b(?:env|envconfig):"([^",]+)([^"]*)"', tag)
    if not match:
        return None
    is_required = re.search(r"required|notEmpty", match[2]) or 'required:"true"' in tag
    has_default = re.search(r"(?i)default[:=]", tag)
    return match[1], EnvAccess.REQUIRED if is_required and not has_default else EnvAccess.OPTIONAL


def _parse_call(call: Node, source: SourceFile, package: Package) -> tuple[str, EnvAccess] | None:
    callee, arguments = get_callee(call), get_arguments(call)
    key_text = get_text(arguments[0]) if arguments else ""
    may_be_helper = callee.isidentifier() and key_text.startswith('"') and key_text.isupper()
    if not key_text or "(" in callee or not (may_be_helper or _HELPER_CALL.search(callee)):
        return None
    key = (_find_declaring_file(package, key_text) or source).get_constant(arguments[0]) or ""
    if callee.endswith(".Setenv"):
        return key, EnvAccess.SET
    is_required = None
    if _READ_CALL.fullmatch(callee):
        is_required = _is_required(call)
    elif key.isupper():
        helper = (_find_declaring_file(package, callee) or source).declarations.get(callee)
        is_required = _is_required_by_helper(call, helper)
    if is_required is None:
        return None
    return key, EnvAccess.REQUIRED if is_required else EnvAccess.OPTIONAL


def _find_declaring_file(package: Package, name: str) -> SourceFile | None:
    declarations = package.get_declarations(name) if name.isidentifier() else []
    return package.sources[declarations[0][0]] if declarations else None


def _is_required_by_helper(call: Node, helper: Node | None) -> bool | None:
    """Return None if neither the body of `helper` nor its name shows that it reads the environment."""
    for read in syntax.iter_calls(helper) if helper else ():
        if _READ_CALL.fullmatch(get_callee(read)):
            targets = set(get_assignment_targets(read)) - {"_"}
            return len(get_arguments(call)) == 1 and any(_aborts_if_unset(read, target) for target in targets)
    return bool(_REQUIRING_HELPER.search(get_callee(call))) if _HELPER_CALL.search(get_callee(call)) else None


def _is_required(read: Node) -> bool:
    value = read
    while (consumer := syntax.get_enclosing_call(value)) and _CONVERSION_CALL.fullmatch(get_callee(consumer)):
        value = consumer
    if consumer:
        has_default = any(_DEFAULT.match(get_text(argument)) for argument in get_arguments(consumer)[1:])
        if has_default or _ACCEPTS_EMPTY.fullmatch(get_callee(consumer)) or _is_condition(consumer):
            return False
        if not _PARSE_CALL.fullmatch(get_callee(consumer)):
            return _aborts_if_unset(read, get_text(read)) is not False
        value = consumer
    targets = get_assignment_targets(value)
    if not targets:
        return _is_required_inline(read, value)
    checks = {_aborts_if_unset(read, target) for target in targets if target != "_"} - {None}
    if checks:
        return any(checks)
    ignores_parse_error = consumer is not None and "_" in targets
    return not ignores_parse_error and not _is_only_tested(read, targets[0])


def _is_condition(value: Node, parent_types: tuple[str, ...] = ("if_statement", "unary_expression")) -> bool:
    """Return whether the parent of `value` has one of `parent_types` or is a binary operator other than `+`."""
    parent = value.parent
    if parent is None or get_field_text(parent, "operator") == "+":
        return False
    return parent.type in ("binary_expression", *parent_types)


def _is_required_inline(read: Node, value: Node) -> bool:
    if value.parent is None or value.parent.type == "expression_switch_statement":
        return False
    aborts = _aborts_if_unset(read, get_text(value))
    return not _is_condition(value, parent_types=()) if aborts is None else aborts


def _aborts_if_unset(read: Node, value: str) -> bool | None:
    """Return whether the code aborts when the expression `value` shows an unset key, or None if it has no such test."""
    scope = _get_scope(read)
    operand = rf"(?<![\w.]){re.escape(value)}" if "." in value or "(" in value else rf"\b{re.escape(value)}\b"
    for node in walk_nodes(scope):
        if node.type != "if_statement" or (scope.type in syntax.FUNCTIONS and node.end_byte < read.start_byte):
            continue
        condition, consequence = get_field_text(node, "condition"), node.child_by_field_name("consequence")
        if re.search(rf'{operand}\)* == (""|0)|!{operand}|{operand} != nil', condition):
            return "&&" not in condition and _always_aborts(consequence)
        if re.search(rf'{operand}\)* (!= ""|[>!]=? 0|== nil)|(^|&& ){operand}($| &&)', condition):
            statements = syntax.flatten_children(consequence)
            fallthrough = node.next_named_sibling if statements and statements[-1].type == "return_statement" else None
            return _always_aborts(node.child_by_field_name("alternative") or fallthrough)
    return None


def _get_scope(node: Node) -> Node:
    """Return the function that contains `node`, or the root."""
    while node.parent and node.type not in syntax.FUNCTIONS:
        node = node.parent
    return node


def _always_aborts(branch: Node | None) -> bool:
    if branch is None:
        return False
    statements = syntax.flatten_children(branch) if branch.type == "block" else [branch]
    return any(statement.type != "if_statement" and _ABORT.search(get_text(statement)) for statement in statements)


def _is_only_tested(read: Node, variable: str) -> bool:
    """Return whether `variable` is compared, switched on, given a fallback, or passed by pointer."""
    name = re.escape(variable)
    test = rf"&{name}\b|\b{name}\)* [=!]= |switch (\S+\()?{name}\b|; {name} \{{"
    return bool(re.search(rf"{test}|(cmp\.Or|strings\.\w+|ParseBool)\({name}\b", get_text(_get_scope(read))))
