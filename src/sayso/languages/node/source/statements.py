"""Split a file into top-level statements and tokens, from which the gate tells whether a change adds behaviour."""

import re
from collections import Counter
from collections.abc import Iterator

from tree_sitter import Node

from sayso.languages.core.facts import Statement
from sayso.languages.core.syntax import get_field_text, get_text, get_tokens
from sayso.languages.node.source import js
from sayso.languages.node.source.exports import iter_declared_names
from sayso.languages.node.source.imports import Import, is_relative, parse_import
from sayso.languages.node.source.nodes import get_children, get_field, get_type
from sayso.languages.node.source.parsing import Source, Sources
from sayso.tree.base import get_parent, join_path

MAX_CACHED_NODES = 20_000
# In these directories a framework derives behaviour from a file's path and from the names that it exports.
_ROUTED = {"app", "pages", "routes", "api", "functions", "layouts", "middleware", "plugins", "migrations"}
_STRING = r"""'(?:[^'\\\n]|\\.)*'|"(?:[^"\\\n]|\\.)*\""""
# A line break after `return` ends the statement, so it is part of the token.
_TOKEN = rf"(?s)//[^\n]*|/\*.*?\*/|(return *\n|[\w$]+|{_STRING}|[-+*=<>&|?!.]+|\S)"
_BACKTICK_OR_SLASH = re.compile(rb"`|/(?![/*])(?<![/*]/)")
_tokens_by_text: dict[bytes, tuple[str, ...]] = {}  # The two versions of a file share most statements.


def list_statements(source: Source, path: str) -> list[Statement] | None:
    if source.root.has_error:
        return None
    is_routed = not _ROUTED.isdisjoint(path.split("/")[:-1])
    statements = [*_split_statement(node, path, is_routed) for node in get_children(source.root)]
    if is_routed or source.markup:
        statements.append(Statement("", (path, source.markup)))
    return statements


def differs_in_token_count(before: Sources, after: Sources) -> bool:
    """Moves and renames keep the number of tokens outside imports. Only statements whose text differs are scanned."""
    count_changes: Counter[bytes | None] = Counter()
    nodes_by_text = {}
    for sign, sources in ((-1, before), (1, after)):
        for node in (*get_children(source.root) for source in sources.values()):
            if not get_field(node, "source"):
                count_changes[node.text] += sign
                nodes_by_text[node.text] = get_field(node, "declaration") or node
    return sum(change * len(scan_tokens(nodes_by_text[text])) for text, change in count_changes.items() if change) != 0


def _split_statement(node: Node, path: str, is_routed: bool) -> Iterator[Statement]:
    if (load := parse_import(node)) and load.names:
        yield from _split_import(load, path)
        return
    declaration = get_field(node, "declaration") or node
    names = [get_text(name) for name in iter_declared_names(declaration)]
    values = (js.unwrap(get_field(declarator, "value")) for declarator in get_children(declaration))
    is_order_dependent = any(get_type(value) in js.CALLS and js.get_callee(value) != "require" for value in values)
    if len(names) != 1 or is_order_dependent or js.has_child(node, "default") or js.has_child(node, "decorator"):
        yield Statement("", scan_tokens(node))
        return
    yield Statement(names[0], scan_tokens(declaration))
    if declaration != node and is_routed:
        yield Statement("", ("export", f"'{names[0]}'"))
    elif declaration != node:  # Like an import, `export` may be added or removed when a definition moves.
        yield Statement(names[0], ("export", names[0]), is_import=True)


def _split_import(load: Import, path: str) -> Iterator[Statement]:
    module = join_path(get_parent(path), load.specifier) if is_relative(load.specifier) else load.specifier
    for name in load.names:
        alias = name.local or get_field_text(name.node, "alias") or name.exported
        yield Statement(alias, ("import" if name.local else "export", name.exported, alias, module), is_import=True)


def scan_tokens(node: Node) -> tuple[str, ...]:
    """Return the tokens of `node` without comments. Scanning its text is faster than walking its leaves."""
    data = node.text or b""
    if data not in _tokens_by_text:
        if len(_tokens_by_text) > MAX_CACHED_NODES:
            _tokens_by_text.clear()
        has_jsx = b"</" in data or b"/>" in data
        _tokens_by_text[data] = get_tokens(node) if has_jsx else tuple(filter(None, _scan_text(node, data)))
    return _tokens_by_text[data]


def _scan_text(node: Node, data: bytes) -> Iterator[str]:
    """The extent of a template or a regular expression comes from the syntax tree."""
    offset, scanned_end, position = node.start_byte, 0, 0
    while match := _BACKTICK_OR_SLASH.search(data, position):
        leaf = node.descendant_for_byte_range(offset + match.start(), offset + match.end()) or node
        position = max(leaf.end_byte - offset, match.end()) if leaf.child_count == 0 else match.end()
        if leaf.type in ("`", "/") and (literal := leaf.parent) and literal.type != "binary_expression":
            yield from re.findall(_TOKEN, data[scanned_end : match.start()].decode(errors="replace"))
            parts = literal.named_children if literal.type == "template_string" else []
            for part in parts or [literal]:
                yield from scan_tokens(part) if part.type == "template_substitution" else [f"`{get_text(part)}`"]
            scanned_end = position = max(literal.end_byte - offset, position)
    yield from re.findall(_TOKEN, data[scanned_end:].decode(errors="replace"))
