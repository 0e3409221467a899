"""Parse source files. Analyses start from a text search for a name, because walking a whole tree in Python is slow."""

import re
from collections.abc import Iterator, Mapping
from enum import Enum
from functools import cache, lru_cache
from itertools import accumulate

from tree_sitter import Language, Node, Parser
from tree_sitter import Tree as SyntaxTree

from sayso.languages.core.facts import ParseError
from sayso.languages.core.syntax import load_grammar
from sayso.languages.node import SOURCES
from sayso.tree.base import Tree

MAX_CACHED_FILES = 256
TYPESCRIPT_SUFFIXES = (".ts", ".tsx", ".mts", ".cts")
_MAX_CACHED_VERSIONS = 3
_MAX_SOURCE_CHARACTERS = 2 * 2**20
_CONTEXT_LINES = 3  # the number of equal lines that ends a hunk
_IDENTIFIER_BYTES = frozenset(b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_$")
_TEXT_TYPES = ("string_fragment", "jsx_text", "regex_pattern", "comment")
_SCRIPT_BLOCK = r"""(?s)<!--.*?-->|<script\b((?:"[^"]*"|'[^']*'|[^>"'])*)(?<!/)>(.*?)</script\s*>"""
_OTHER_LANGUAGE = r"""\b(?:type|lang)=["']?(?!module|text/\w+script|[jt]s|typescript)\w"""

type Sources = Mapping[str, Source]  # by path


class Dialect(Enum):
    """Each value is the arguments of `load_grammar`."""

    JS = ("tree_sitter_javascript", "language")
    TS = ("tree_sitter_typescript", "language_typescript")
    TSX = ("tree_sitter_typescript", "language_tsx")


class Source:
    """A parsed file. The tree of `base`, another version of the file, is reused where the two agree."""

    def __init__(self, code: str, dialect: Dialect, markup: str = "", base: Source | None = None) -> None:
        self.data = code.encode(errors="replace")
        self.dialect = dialect
        self.is_typed = dialect is not Dialect.JS
        self.markup = markup  # the text of a component outside its script blocks
        reused_tree = _reparse(base, self.data) if base and base.dialect is dialect else None
        self.syntax_tree: SyntaxTree = reused_tree or _get_parser(dialect).parse(self.data)
        self.root = self.syntax_tree.root_node
        self._offsets: dict[str, list[int]] = {}

    def find_offsets(self, name: str) -> list[int]:
        """Return the byte offsets of `name` as a whole word, including those in comments and strings."""
        if name not in self._offsets:
            self._offsets[name] = list(self._search(name.encode())) if name else []
        return self._offsets[name]

    def _search(self, name: bytes) -> Iterator[int]:
        data = self.data
        start = data.find(name)
        while start >= 0:
            end = start + len(name)
            ends_word = end == len(data) or data[end] not in _IDENTIFIER_BYTES
            if ends_word and (start == 0 or data[start - 1] not in _IDENTIFIER_BYTES):
                yield start
            start = data.find(name, end)

    def get_token(self, start: int, end: int) -> Node | None:
        """Return the node with exactly this byte range, unless it is a comment or the content of a literal."""
        node = self.root.named_descendant_for_byte_range(start, end)
        return node if node and node.byte_range == (start, end) and node.type not in _TEXT_TYPES else None

    def find_names(self, *names: str) -> Iterator[Node]:
        """Yield the tokens that equal one of `names`."""
        for name in names:
            size = len(name.encode())
            yield from filter(None, (self.get_token(start, start + size) for start in self.find_offsets(name)))

    def find_keys(self, *names: str) -> Iterator[Node]:
        """As `find_names`, but also yield the string literals that equal one of `names`, such as JSON keys."""
        yield from self.find_names(*names)
        for name in names:
            quoted = (self.get_token(max(start - 1, 0), start + len(name) + 1) for start in self.find_offsets(name))
            yield from (node for node in quoted if node and node.type == "string")

    def find_matches(self, pattern: bytes) -> Iterator[Node]:
        """Yield the tokens that the first group of `pattern` matches."""
        return filter(None, (self.get_token(*match.span(1)) for match in re.finditer(pattern, self.data)))

    def find_errors(self) -> Iterator[Node]:
        stack = [self.root] if self.root.has_error else []
        while stack:
            node = stack.pop()
            invalid_children = [child for child in node.children if child.has_error]
            if node.is_error or not invalid_children:
                yield node
            else:
                stack.extend(reversed(invalid_children))


def read_source(tree: Tree, path: str) -> Source:
    text = tree.read_text(path)
    if text is None or len(text) > _MAX_SOURCE_CHARACTERS:
        raise ParseError("it is binary or too large to be source code")
    return parse_source(text, path)


def parse_source(text: str, path: str) -> Source:
    versions = _get_cached_versions(path)
    if text not in versions:
        base = next(iter(versions.values()), None)
        if len(versions) == _MAX_CACHED_VERSIONS:
            del versions[next(iter(versions))]
        versions[text] = _parse_by_suffix(text, path, base)
    return versions[text]


@lru_cache(maxsize=MAX_CACHED_FILES)
def _get_cached_versions(path: str) -> dict[str, Source]:
    """The key is the text, so the trees before and after a change share their untouched files."""
    return {}


@cache
def _get_parser(dialect: Dialect) -> Parser:
    return Parser(Language(load_grammar(*dialect.value)()))


def _parse_by_suffix(text: str, path: str, base: Source | None) -> Source:
    if path.endswith((".vue", ".svelte")):
        return _parse_component(text)
    if not path.endswith(SOURCES):
        return Source(f"({text}\n)", Dialect.JS)  # JSON, so that one analysis serves both forms of a config file
    dialect = Dialect.JS
    if path.endswith(TYPESCRIPT_SUFFIXES):
        dialect = Dialect.TSX if path.endswith(".tsx") else Dialect.TS
    source = Source(text, dialect, base=base)
    if not source.root.has_error:
        return source
    # The TSX grammar accepts most of Flow, and keywords as JSX attributes.
    retried = Source(_rewrite_for_grammar(text), dialect) if source.is_typed else Source(text, Dialect.TSX)
    return min(source, retried, key=_count_error_bytes)


def _count_error_bytes(source: Source) -> int:
    return sum(error.end_byte - error.start_byte + 1 for error in source.find_errors())


def _rewrite_for_grammar(text: str) -> str:
    """Replace valid TypeScript that the grammar rejects with an equivalent that has the same line numbers."""
    lines, previous_code = text.replace("export type *", "export *").split("\n"), ""
    for index, line in enumerate(lines):
        code = line.strip()
        # The grammar requires a semicolon before a generic call signature.
        if re.match(r"<([A-Z]|$)", code) and not previous_code.endswith(("=>", *"{;,(=:|&?<[")):
            lines[index] = f";{line}"
        if code and not code.startswith(("//", "/*", "*")):
            previous_code = code
    return "\n".join(lines)


def _parse_component(text: str) -> Source:
    """Parse the script blocks of a Vue or Svelte file, keeping their line numbers."""
    code, markup, dialect, position = "", "", Dialect.JS, 0
    for block in re.finditer(_SCRIPT_BLOCK, text):
        attributes, script = block.groups()
        if script is None or re.search(_OTHER_LANGUAGE, attributes):
            continue
        if language := re.search(r"""\blang=["']?(tsx|ts|typescript)""", attributes):
            dialect = Dialect.TSX if language[1] == "tsx" else Dialect.TS
        preceding_markup = text[position : block.start(2)]
        link = re.search(r"""\bsrc=(["']\.[^"'\n]*["'])""", attributes)
        code += "\n" * preceding_markup.count("\n") + (f"import {link[1]};" if link else "") + script
        markup += preceding_markup
        position = block.end(2)
    return Source(code, dialect, markup + text[position:])


def _reparse(base: Source, data: bytes) -> SyntaxTree | None:
    """Parse `data` incrementally. Return None on a syntax error, because error recovery depends on what was reused."""
    if base.root.has_error or not (data.endswith(b"\n") and base.data.endswith(b"\n")):
        return None
    old, new = base.data.splitlines(keepends=True), data.splitlines(keepends=True)
    old_offsets, offsets = ([0, *accumulate(map(len, lines))] for lines in (old, new))
    edited = base.syntax_tree.copy()
    old_row = row = 0
    while old_row < len(old) or row < len(new):
        if old_row < len(old) and row < len(new) and old[old_row] == new[row]:
            old_row, row = old_row + 1, row + 1
            continue
        old_end, end = _find_hunk_end(old, new, old_row, row)
        start, removed_size = offsets[row], old_offsets[old_end] - old_offsets[old_row]
        edited.edit(start, start + removed_size, offsets[end], (row, 0), (row + old_end - old_row, 0), (end, 0))
        old_row, row = old_end, end
    syntax_tree = _get_parser(base.dialect).parse(data, edited)
    return None if syntax_tree.root_node.has_error else syntax_tree


def _find_hunk_end(old: list[bytes], new: list[bytes], old_row: int, row: int) -> tuple[int, int]:
    """Return the next rows at which `old` and `new` agree. The hunk need not be minimal."""
    old_rows: dict[bytes, int] = {}
    new_rows: dict[bytes, int] = {}
    for step in range(max(len(old) - old_row, len(new) - row)):
        old_context = b"".join(old[old_row + step : old_row + step + _CONTEXT_LINES])
        new_context = b"".join(new[row + step : row + step + _CONTEXT_LINES])
        old_rows.setdefault(old_context, old_row + step)
        new_rows.setdefault(new_context, row + step)
        for context in (old_context, new_context):
            if context and context in old_rows and context in new_rows:
                return old_rows[context], new_rows[context]
    return len(old), len(new)
