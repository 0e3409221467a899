"""Insert and remove values in JSON text, preserving its layout and comments."""

import json
import re
from collections.abc import Iterator
from typing import NamedTuple

_STRING = r'"(?:[^"\\\n]|\\.)*"'
_COMMENT = r"//[^\n]*|/\*.*?\*/"
_TOKEN = re.compile(rf"{_STRING}|{_COMMENT}|[][{{}}:,]|[^][{{}}:,\s/]+", re.DOTALL)

type KeyPath = tuple[str | int, ...]


class _Node(NamedTuple):
    start: int  # the offset of its key, or of the value if it has no key
    end: int
    children: dict[str | int, _Node]


def has_comments(text: str) -> bool:
    return any(token[0].startswith("/") for token in _TOKEN.finditer(text))


def insert_value(text: str, path: KeyPath, value: object, key: str | None = None) -> str:
    """Append `value` to the list at `path` or, under `key`, to the object at `path`."""
    parent = _find_node(text, path)
    indent = match[1] if (match := re.search(r'^([ \t]+)"', text, re.MULTILINE)) else "  "
    newline = "\r\n" if "\r\n" in text else "\n"
    line_start = newline + indent * len(path)
    item = ("" if key is None else f"{json.dumps(key)}: ") + json.dumps(value, indent=indent)
    item = line_start + indent + item.replace("\n", line_start + indent)
    if parent.children:
        offset = [*parent.children.values()][-1].end
        return f"{text[:offset]},{item}{text[offset:]}"
    return text[: parent.end - 1].rstrip() + item + line_start + text[parent.end - 1 :]


def remove_value(text: str, path: KeyPath) -> str:
    """Remove the value at `path`. This reverts `insert_value` exactly, unless the container was empty before."""
    parent = _find_node(text, path[:-1])
    node = parent.children[path[-1]]
    before, after = text[: node.start], text[node.end :]
    if not any(token[0].startswith("//") for token in [*_TOKEN.finditer(before)][-1:]):
        before = before.rstrip()
    following = next(_iter_tokens(after))
    if following[0] == ",":
        return before + after[: following.start()] + after[following.end() :]
    preceding = [*_iter_tokens(before)][-1]
    if preceding[0] == ",":
        return before[: preceding.start()] + before[preceding.end() :] + after
    return before + after


def _iter_tokens(text: str) -> Iterator[re.Match[str]]:
    return (token for token in _TOKEN.finditer(text) if not token[0].startswith("/"))


def _find_node(text: str, path: KeyPath) -> _Node:
    tokens = (token for token in _iter_tokens(text) if token[0] not in ":,")
    node = _parse_node(next(tokens), tokens)
    for key in path:
        node = node.children[key]
    return node


def _parse_node(first: re.Match[str], tokens: Iterator[re.Match[str]]) -> _Node:
    children: dict[str | int, _Node] = {}
    token = first
    while first[0] in ("[", "{") and (token := next(tokens))[0] not in ("]", "}"):
        if first[0] == "[":
            children[len(children)] = _parse_node(token, tokens)
        else:
            children[json.loads(token[0])] = _parse_node(next(tokens), tokens)._replace(start=token.start())
    return _Node(first.start(), token.end(), children)
