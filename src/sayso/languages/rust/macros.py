"""Decide whether a macro may define a name that no item declares."""

import re

from tree_sitter import Node

from sayso.languages.core.syntax import get_text
from sayso.languages.rust.layout import FileScope, Layout
from sayso.languages.rust.syntax import EXPRESSION_MACROS, get_macro_name, parse_macro_items

# These define only names that appear in their arguments.
_TRANSPARENT = re.compile(r"cfg_\w+|lazy_static|(thread|task)_local|bitflags|compile_error|pin_project|\w*assert\w*")
_DEFINES_NOTHING = re.compile(f"{EXPRESSION_MACROS.pattern}|{_TRANSPARENT.pattern}|concat|stringify")
_COMPUTED_NAME = re.compile(r"\[<|paste|concat_idents|\$\{|include!")


def contains_word(text: str, word: str) -> bool:
    return word in text and bool(re.search(rf"(?<![\w$]){re.escape(word)}\b", text))


def _may_bind(text: str, name: str) -> bool:
    """Return whether `name` occurs in `text` other than as a path segment, a member or a macro call."""
    word = re.escape(name)
    declaration = rf"\b(?:fn|struct|mod|as)\s+{word}\b|\buse\s[^;]*\b{word}\s*[,;}}]"
    return name in text and bool(re.search(rf"{declaration}|(?<![\w$.])(?<!::){word}\b(?!::|!)", text))


def find_macro_bodies(layout: Layout, path: str, macro: str) -> list[str]:
    """Return the body of each `macro_rules!` named `macro` in `path`, or else in the whole repo."""
    header = f"macro_rules! {macro}"
    paths = [path] if contains_word(layout.read_text(path), header) else layout.search_sources("macro_rules!")
    # A body ends at the first closing delimiter that has the indentation of the header.
    pattern = rf"(?m)^([ \t]*)(?:[^/\s].*)?{re.escape(header)}\b(?=([\s\S]*?(?:^\1[}})]|\Z)))"
    texts = (text for text in map(layout.read_text, paths) if header in text)
    return [body for text in texts for _, body in re.findall(pattern, text)]


def explain_generated_name(layout: Layout, location: FileScope, name: str, must_be_literal: bool) -> str:
    """Return why `location` may have `name` although no item declares it, or "".

    With `must_be_literal`, a macro counts only if `name` occurs in its arguments or its body.
    """
    path, scope = location
    body = scope.node.child_by_field_name("body") or scope.node
    if body.has_error and any(node.has_error and _may_bind(get_text(node), name) for node in body.children):
        return f"{path} cannot be parsed in full"
    for invocation in scope.macros:
        if _may_define(layout, path, invocation, name, must_be_literal or scope is not scope.module):
            return f"the macro {get_macro_name(invocation)}! may define it"
    normalized_name = name.replace("_", "").lower()
    for item in scope.generating_items:
        if item.name.replace("_", "").lower() in normalized_name or (name[0].isupper() and not must_be_literal):
            return f"a derive or attribute on {item.name} may define it"
    return ""


def may_add_member(layout: Layout, path: str, invocation: Node, name: str) -> bool:
    """Return whether `invocation` may define `name`, or implement a trait for some type."""
    macro = get_macro_name(invocation)
    if macro in ("bitflags", "pin_project") or _may_define(layout, path, invocation, name, must_be_literal=False):
        return True
    texts = (get_text(invocation), *find_macro_bodies(layout, path, macro))
    return any(re.search(r"\bimpl\b[^{;]*\bfor\b|\bderive\b|#\[\$", text) for text in texts)


def _may_define(layout: Layout, path: str, invocation: Node, name: str, must_be_literal: bool) -> bool:
    macro = get_macro_name(invocation)
    is_argument = _may_bind(get_text(invocation.named_children[-1]), name)
    if _TRANSPARENT.fullmatch(macro):
        return is_argument and (macro == "pin_project" or parse_macro_items(invocation) is None)
    if is_argument or (macro.startswith("include") and name[0].isupper()):
        return True
    # A macro of the same name elsewhere in the repo may not be the imported one.
    is_qualified = "::" in get_text(invocation.named_children[0])
    if not must_be_literal and (is_qualified or re.search(rf"\buse\s[^;]*\b{macro}\b", layout.read_text(path))):
        return True
    bodies = find_macro_bodies(layout, path, macro)
    return any(_may_bind(body, name) for body in bodies) or (not must_be_literal and _may_compute_names(macro, bodies))


def _may_compute_names(macro: str, bodies: list[str]) -> bool:
    nested_macros = {*re.findall(r"(\w+)!\s*[({\[]", body) for body in bodies} - {macro}
    calls_other_macros = not all(map(_DEFINES_NOTHING.fullmatch, nested_macros))
    return not bodies or calls_other_macros or any(map(_COMPUTED_NAME.search, bodies))
