"""Find the statements that differ from a file's other version, so that the cost of analysis follows the patch."""

import re
from collections.abc import Iterator
from itertools import pairwise

from tree_sitter import Node

from sayso.languages.node.source import js
from sayso.languages.node.source.parsing import Source

_IDENTIFIER = re.compile(rb"[\w$]+")
_STATEMENT_LISTS = ("program", "statement_block", "class_body", "switch_case")


class Edits:
    """The statements of `source` that `other` lacks, and the identifiers in them."""

    def __init__(self, source: Source, other: Source) -> None:
        self.other = other
        self.statements = [node for node in _find_edited_statements(source, other) if node.type != "comment"]
        matches = (*_IDENTIFIER.finditer(source.data, *statement.byte_range) for statement in self.statements)
        self.occurrences = [(match[0].decode(), match.start()) for match in matches]
        self.names = {name for name, _ in self.occurrences}


def _find_edited_statements(source: Source, other: Source) -> Iterator[Node]:
    """Yield the smallest statement around each line that `other` lacks, or has only after a different line."""
    known_pairs = set(pairwise([b"", *other.data.split(b"\n")]))
    line_start = covered_end = 0
    for previous, line in pairwise([b"", *source.data.split(b"\n")]):
        if (previous, line) not in known_pairs and (code := line.strip().lstrip(b"})],;")):
            start = line_start + line.find(code)
            if start + len(code) > covered_end:
                statement = _find_statement(source, start, start + len(code))
                covered_end = statement.end_byte
                yield statement
        line_start += len(line) + 1


def _find_statement(source: Source, start: int, end: int) -> Node:
    node = source.root.descendant_for_byte_range(start, end) or source.root
    if node.type in _STATEMENT_LISTS:  # The line has several statements, or one and a comment.
        overlapping = [child for child in node.named_children if child.start_byte < end and start < child.end_byte]
        statements = [child for child in overlapping if child.type != "comment"] or overlapping
        return statements[0] if len(statements) == 1 else node
    return next((child for parent, child in js.iter_enclosing(node) if parent.type in _STATEMENT_LISTS), node)
