"""The conditions and `rescue` clauses that guard Ruby code."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from sayso.languages.core.syntax import get_field_text, get_text
from sayso.languages.ruby.calls import get_method_name
from sayso.languages.ruby.nodes import BLOCKS, METHODS, get_field, get_scope, iter_parents

CONDITIONALS = ("if", "unless", "elsif", "if_modifier", "unless_modifier", "conditional", "while", "while_modifier")


def get_branch(conditional: Node, condition_value: bool) -> Node | None:
    """Return the branch of `conditional` that runs when its condition equals `condition_value`."""
    if condition_value == conditional.type.startswith("unless"):
        return get_field(conditional, "alternative")
    return get_field(conditional, "consequence") or get_field(conditional, "body")


def iter_conditions(node: Node) -> Iterator[str]:
    """Yield the text of each condition that decides whether `node` runs, including those of earlier guard clauses."""
    for parent, child in iter_parents(node):
        condition = get_field(parent, "value" if parent.type == "case" else "condition")
        if parent.type == "binary" and get_field_text(parent, "operator") in ("&&", "and", "||", "or"):
            condition = get_field(parent, "left")
        if parent.type in (*CONDITIONALS, "case", "binary") and condition not in (None, child):
            yield get_text(condition)
        elif parent.type in ("body_statement", "program", "block_body"):
            for sibling in parent.named_children:
                if sibling.type in CONDITIONALS and sibling.start_byte < child.start_byte:
                    body = get_field(sibling, "body") or get_field(sibling, "consequence")
                    if re.match(r"\s*(return|next|skip)\b", get_text(body)):
                        yield get_field_text(sibling, "condition")


def ends_in_raise(node: Node | None) -> bool:
    """Return whether the statement or list of statements `node` ends by raising or exiting."""
    while node and node.type in ("then", "else", "block_body", "body_statement", "parenthesized_statements", *BLOCKS):
        node = next((child for child in reversed(node.named_children) if child.type != "comment"), None)
    return get_method_name(node) in ("raise", "fail", "abort", "exit")


def is_rescued(node: Node, error_pattern: str) -> bool:
    """Return whether an error from `node` that matches `error_pattern` is handled. A bare `rescue` matches as ""."""
    for parent, child in iter_parents(node):
        if parent.type == "rescue_modifier" and get_field(parent, "body") == child and re.fullmatch(error_pattern, ""):
            return True
        clauses = [clause for clause in parent.children if clause.type == "rescue"]
        for clause in () if child.type in ("rescue", "ensure", "else") else clauses:
            exceptions = get_field(clause, "exceptions")
            names = [get_text(name).lstrip(":") for name in exceptions.named_children] if exceptions else [""]
            if any(re.fullmatch(error_pattern, name) for name in names):
                return not ends_in_raise(get_field(clause, "body")) or get_scope(node).type in METHODS
        if parent.type in METHODS:
            break
    return False
