"""The top level of one Go file: its package clause, imports and declarations."""

import re
from functools import cached_property, lru_cache
from typing import NamedTuple

from tree_sitter import Node

from sayso.languages.core.syntax import get_field_text, get_line, get_text, load_grammar, parse_source
from sayso.languages.go import syntax

_GRAMMAR = load_grammar("tree_sitter_go")
_HEADER = re.compile(r"((?:\s+|//.*|/\*[\s\S]*?\*/)*+)package\s+(\w+)")
# Since Go 1.26 `new` also takes a value, which the grammar rejects. Under another name it parses as an ordinary call.
_NEW_OF_VALUE = re.compile(r"\bnew\((?![\w.*\[\]]+\)|struct|map\[|chan\b|func|interface)")
NEW_PLACEHOLDER = "ne_"
_TOKEN = re.compile(r"""//.*|/\*[\s\S]*?\*/|(\w+|"(?:[^"\\]|\\.)*"|`[^`]*`|'(?:[^'\\]|\\.)+'|<-|\+\+|--|\S)""")


class Import(NamedTuple):
    path: str
    alias: str
    line: int
    likely_name: str  # the alias, or the package name that `path` has by convention


def tokenize_node(node: Node) -> tuple[str, ...]:
    """Return the tokens of `node` without comments. Lexing is several times faster than visiting the leaves."""
    return tuple(filter(None, _TOKEN.findall(get_text(node))))


class SourceFile:
    """The text is parsed only when `root` is first needed."""

    def __init__(self, text: str) -> None:
        self.text = text
        # `header` is the comments above the package clause.
        self.header, self.package_name = match.groups() if (match := _HEADER.match(text)) else ("", "")

    @cached_property
    def root(self) -> Node:
        root = parse_source(_GRAMMAR, self.text + "\n")
        if root.has_error:
            return parse_source(_GRAMMAR, _NEW_OF_VALUE.sub(NEW_PLACEHOLDER + "(", self.text) + "\n")
        return root

    @cached_property
    def constraint(self) -> str:
        """The `//go:build` expression, or the equivalent of the legacy `// +build` lines."""
        if match := re.search(r"^//go:build (.+)", self.header, re.M):
            return match[1].strip()
        lines = re.findall(r"^// ?\+build (.+)", self.header, re.M)
        return " && ".join("(" + " || ".join(line.split()).replace(",", " && ") + ")" for line in lines)

    @property
    def has_ignore_tag(self) -> bool:
        return self.constraint.strip("()") == "ignore"

    @cached_property
    def imports(self) -> list[Import]:
        imports = []
        nodes = [node for node in self.root.named_children if node.type == "import_declaration" and not node.has_error]
        for spec in (*syntax.flatten_children(node) for node in nodes):
            if path := syntax.get_string_value(spec.child_by_field_name("path")):
                alias = get_field_text(spec, "name")
                last_segment = re.sub(r"[/.]v\d+$", "", path).rpartition("/")[2]
                likely_name = alias or re.sub(r"^go-|[-.]go$", "", last_segment).replace("-", "")
                imports.append(Import(path, alias, get_line(spec), likely_name))
        return imports

    @cached_property
    def declarations(self) -> dict[str, Node]:
        """Specs and functions by name, and methods as `Type.Method`."""
        declarations: dict[str, Node] = {}
        for node in self.root.named_children:
            if node.type in syntax.FUNCTIONS:
                receiver = syntax.get_base_name(syntax.get_receiver_type(node))
                prefix = f"{receiver}." if node.type == "method_declaration" else ""
                declarations |= {prefix + name: node for name in syntax.get_names(node)}
            elif node.type in ("const_declaration", "var_declaration", "type_declaration"):
                specs = syntax.flatten_children(node)
                declarations |= {name: spec for spec in specs for name in syntax.get_names(spec)}
        return declarations

    def get_constant(self, node: Node) -> str | None:
        """Return the value of a string literal, or of an identifier that this file initializes with one."""
        spec = self.declarations.get(get_text(node)) if node.type == "identifier" else None
        values = syntax.get_children(spec, "value")
        return syntax.get_string_value(values[0] if len(values) == 1 else node)


load_source = lru_cache(maxsize=2048)(SourceFile)
