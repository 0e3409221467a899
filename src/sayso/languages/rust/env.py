"""The environment keys that a Rust file reads or sets, and whether it requires them."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from sayso.languages.core.facts import EnvAccess, EnvUse
from sayso.languages.core.syntax import get_field_text, get_line, get_text
from sayso.languages.rust.scopes import SourceFile
from sayso.languages.rust.syntax import get_children, get_macro_name, get_string_value, walk_expanded

_CARGO_KEYS = re.compile(r"(CARGO|RUSTC)(_\w+)?|(DEP|RUSTUP|VERGEN)_\w+|OUT_DIR|OPT_LEVEL|NUM_JOBS|RUSTDOC")
_BUILD_SCRIPT_KEYS = ("TARGET", "HOST", "PROFILE", "DEBUG")
_READ_FUNCTION = re.compile(r"(?:[\w:]*\b(?:env|dotenvy?)::)?var(?:_os)?")
_ERROR_PRESERVING_METHOD = re.compile(
    r"map|map_err|and_then|ok|ok_or|ok_or_else|filter|context|with_context|wrap_err|wrap_err_with|into_diagnostic|"
    r"as_ref|as_deref|inspect_err"
)
_ABORT = re.compile(r"\b(panic|bail|unreachable)!|\bexit\([^0]|\breturn Err\(|^\{?\s*Err\(|ExitCode::FAILURE")


def find_env_uses(source: SourceFile, is_build_script: bool) -> Iterator[EnvUse]:
    if "env" not in source.text:
        return
    for node in walk_expanded(source.root):
        for key, access in _find_accesses(source, node):
            is_set_by_cargo = _CARGO_KEYS.fullmatch(key) or (is_build_script and key in _BUILD_SCRIPT_KEYS)
            if re.fullmatch(r"[A-Za-z_]\w*", key) and not is_set_by_cargo:
                yield EnvUse(key, get_line(node), access)


def _find_accesses(source: SourceFile, node: Node) -> Iterator[tuple[str, EnvAccess]]:
    if node.type == "macro_invocation" and get_macro_name(node) in ("env", "option_env", "dotenv"):
        is_required = get_macro_name(node) != "option_env" or _is_required(node)
        yield _get_key(source, node), EnvAccess.REQUIRED if is_required else EnvAccess.OPTIONAL
    elif node.type == "call_expression" and node.named_children[0].type in ("identifier", "scoped_identifier"):
        yield from _find_call_accesses(source, node)
    elif node.type == "attribute":
        # With clap's `env = "KEY"`, the command line can supply the value instead.
        yield from ((key, EnvAccess.OPTIONAL) for key in re.findall(r'\benv\s*=\s*"(\w+)"', get_text(node)))
    elif text := get_string_value(node):
        yield from ((key, EnvAccess.SET) for key in re.findall(r"cargo::?rustc-env=(\w+)=", text))


def _find_call_accesses(source: SourceFile, call: Node) -> Iterator[tuple[str, EnvAccess]]:
    callee, key = get_text(call.named_children[0]), _get_key(source, call)
    helpers = source.root_scope.items.get(callee)
    if callee.endswith("set_var"):
        yield key, EnvAccess.SET
    elif _READ_FUNCTION.fullmatch(callee) and ("::" in callee or re.search(r"\benv::[{*v]", source.text)):
        yield key, EnvAccess.REQUIRED if _is_required(call) else EnvAccess.OPTIONAL
    elif key.isupper() and helpers and "env::var" in (body := get_text(helpers[0].node)):
        can_fail = _ABORT.search(body) or re.search(r"\.(unwrap\(\)|expect\()|\)\?|_err\(|context\(", body)
        has_default = len(get_children(call, "arguments")) > 1
        yield key, EnvAccess.REQUIRED if can_fail and not has_default else EnvAccess.OPTIONAL


def _get_key(source: SourceFile, call: Node) -> str:
    """Return the first argument of the function or macro `call`, if it is a string or a constant of `source`."""
    argument = next(iter(get_children(call.named_children[-1])), None)
    if argument and argument.type == "identifier" and (constants := source.root_scope.items.get(get_text(argument))):
        argument = constants[0].node.child_by_field_name("value")
    return get_string_value(argument) or ""


def _is_required(value: Node) -> bool:
    """Return whether the code fails if `value`, a `Result` or an `Option`, is `Err` or `None`."""
    parent = value.parent
    if parent is None or parent.parent is None:
        return False
    match parent.type:
        case "field_expression":
            method = get_field_text(parent, "field")
            if method == "unwrap_or_else":
                return bool(_ABORT.search(get_field_text(parent.parent, "arguments")))
            if _ERROR_PRESERVING_METHOD.fullmatch(method):
                return _is_required(parent.parent)
            return method in ("unwrap", "expect")
        case "try_expression":  # On an `Option`, `?` only returns `None`.
            return not re.search(r"(\.ok\(\)|var_os\()(?![\s\S]*(ok_or|context))", get_text(value))
        case "match_expression":
            return _always_aborts(parent)
        case "let_condition":
            return bool(_ABORT.search(get_field_text(parent.parent, "alternative")))
        case "let_declaration":
            if alternative := get_field_text(parent, "alternative"):
                return bool(_ABORT.search(alternative))
            variable = re.escape(get_field_text(parent, "pattern"))
            first_use = re.search(rf"\b{variable}\s*(\?|\.\w+)", get_text(parent.parent))
            return bool(first_use and first_use[1] in ("?", ".unwrap", ".expect"))
    return False


def _always_aborts(node: Node | None) -> bool:
    """Return whether `node` aborts. Of a `match`, only the arms other than `Ok` and `Some` count."""
    if node is None or node.type != "match_expression":
        return bool(_ABORT.search(get_text(node)))
    arms = [arm for arm in get_children(node, "body") if not get_text(arm).startswith(("Ok", "Some"))]
    return bool(arms) and all(_always_aborts(arm.child_by_field_name("value")) for arm in arms)
