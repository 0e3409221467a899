"""The items that each module and block of one file declares or imports."""

from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from typing import NamedTuple
from zlib import crc32

from tree_sitter import Node

from sayso.languages.core.syntax import parse_source
from sayso.languages.rust import syntax
from sayso.languages.rust.attributes import get_attributes
from sayso.languages.rust.syntax import Segments, get_children, get_name, get_segments

# Identifies a scope within its file, independently of line numbers. For a module, it is the module's path.
type ScopeId = tuple[str, ...]
GLOB = "*"
DATA_TYPES = ("struct_item", "enum_item", "union_item")
VALUE_ITEMS = ("function_item", "function_signature_item", "const_item", "static_item", "macro_definition")
_NAMED_ITEMS = (*DATA_TYPES, *VALUE_ITEMS, "trait_item", "type_item", "associated_type", "mod_item")
_ITEMS = frozenset((*_NAMED_ITEMS, "use_declaration", "extern_crate_declaration", "impl_item", "foreign_mod_item"))


class Item(NamedTuple):
    name: str
    node: Node
    import_path: Segments = ()  # of a `use` or an `extern crate`
    inline_module: Scope | None = None


class Scope:
    def __init__(self, source: SourceFile, scope_id: ScopeId, parent: Scope | None, node: Node) -> None:
        self.source = source
        self.id = scope_id
        self.parent = parent
        self.node = node
        # This scope and the enclosing ones, innermost first, ending with its module.
        self.visible_scopes: list[Scope] = [self, *parent.visible_scopes] if parent and node.type == "block" else [self]
        self.module = self.visible_scopes[-1]
        self.items: dict[str, list[Item]] = {}
        self.impls: list[Node] = []
        self.macros: list[Node] = []
        source.scopes[scope_id] = self
        self._add_nodes(get_children(node.child_by_field_name("body") or node))

    def list_items(self) -> list[Item]:
        return [*items for items in self.items.values()]

    def list_file_modules(self) -> list[Item]:
        """Return the `mod name;` items."""
        return [item for item in self.list_items() if item.node.type == "mod_item" and not item.inline_module]

    @cached_property
    def generating_items(self) -> list[Item]:
        """The items with a derive or an attribute that may define further names."""
        return [item for item in self.list_items() if get_attributes(item.node).may_generate_items()]

    def _add_nodes(self, nodes: Iterable[Node]) -> None:
        for node in nodes:
            if invocation := get_item_macro(node):
                self.macros.append(invocation)
                self._add_nodes(syntax.parse_macro_items(invocation) or ())
            elif node.type == "impl_item":
                self.impls.append(node)
            elif node.type == "foreign_mod_item":
                self._add_nodes(get_children(node, "body"))
            elif node.type in _ITEMS:
                for item in self._create_items(node):
                    self.items.setdefault(item.name, []).append(item)

    def _create_items(self, node: Node) -> list[Item]:
        name = get_name(node, "name")
        if node.type == "use_declaration":
            return [Item(alias, node, path) for alias, path, _ in flatten_imports(node.child_by_field_name("argument"))]
        if node.type == "extern_crate_declaration":
            return [Item(get_name(node, "alias") or name, node, ("", name))]
        if node.type == "mod_item" and node.child_by_field_name("body"):
            # Apostrophes distinguish modules that share a name under different `cfg` attributes.
            unique_name = name + "'" * sum(bool(item.inline_module) for item in self.items.get(name, []))
            return [Item(name, node, inline_module=Scope(self.source, (*self.id, unique_name), self, node))]
        return [Item(name, node)]

    def find_inline_module(self, node: Node) -> Scope | None:
        items = self.items.get(get_name(node, "name"), [])
        return next((item.inline_module for item in items if item.inline_module and item.node.text == node.text), None)

    def create_block_scope(self, block: Node) -> Scope:
        """Return a new scope if `block` declares items, and otherwise this scope."""
        texts = [node.text or b"" for node in block.named_children if node.type in _ITEMS or get_item_macro(node)]
        return Scope(self.source, (*self.id, f"{{{crc32(b''.join(texts))}}}"), self, block) if texts else self


def get_item_macro(statement: Node) -> Node | None:
    """Return the invocation if `statement` is a macro that could define an item."""
    node = statement.named_children[0] if statement.type == "expression_statement" else statement
    if node.type == "macro_invocation" and not syntax.EXPRESSION_MACROS.fullmatch(syntax.get_macro_name(node)):
        return node
    return None


def flatten_imports(node: Node | None, prefix: Segments = ()) -> Iterator[tuple[str, Segments, Node]]:
    """Yield each name that the use tree `node` binds (GLOB for a glob), with its path and its node."""
    if node is None:
        return
    if node.type == "use_list":
        for child in get_children(node):
            yield from flatten_imports(child, prefix)
    elif node.type == "scoped_use_list":
        yield from flatten_imports(node.child_by_field_name("list"), prefix + (get_segments(node, "path") or ("",)))
    elif node.type == "use_wildcard":
        yield GLOB, prefix + get_segments(next(iter(get_children(node)), None)), node
    elif path := prefix + get_segments(node, "path" if node.type == "use_as_clause" else ""):
        path = path[:-1] if path[-1] == "self" and len(path) > 1 else path
        yield get_name(node, "alias") or path[-1], path, node


class SourceFile:
    def __init__(self, text: str) -> None:
        self.text = text
        self.root = parse_source(syntax.GRAMMAR, text)
        self.scopes: dict[ScopeId, Scope] = {}  # `collect_uses` adds the block scopes
        self.root_scope = Scope(self, (), None, self.root)
        self.modules = list(self.scopes.values())

    def list_items(self) -> list[Item]:
        return [*module.list_items() for module in self.modules]


parse_file = lru_cache(maxsize=512)(SourceFile)
