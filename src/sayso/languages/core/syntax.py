"""The tree-sitter plumbing that several languages share."""

from collections.abc import Callable, Iterator
from functools import cache, lru_cache
from importlib import import_module
from importlib.machinery import PathFinder
from importlib.util import find_spec, module_from_spec

from tree_sitter import Language, Node, Parser

from sayso.languages.core.facts import Reference, ReferenceKind

# A grammar wheel's `language` function, such as `tree_sitter_go.language`.
type Grammar = Callable[[], object]


@cache
def load_grammar(package: str, function: str = "language") -> Grammar:
    """Load a grammar wheel's binding directly: its package imports importlib.resources, which is slow."""
    package_spec = find_spec(package)
    binding_spec = package_spec and PathFinder.find_spec(f"{package}._binding", package_spec.submodule_search_locations)
    if binding_spec and binding_spec.loader:
        module = module_from_spec(binding_spec)
        binding_spec.loader.exec_module(module)
    else:
        module = import_module(package)
    grammar: Grammar = getattr(module, function)
    return grammar


@cache
def _load_language(grammar: Grammar) -> Language:
    return Language(grammar())


@lru_cache(maxsize=256)
def parse_source(grammar: Grammar, text: str) -> Node:
    """Cached by content, so the trees before and after a change share their untouched files."""
    return Parser(_load_language(grammar)).parse(text.encode(errors="replace")).root_node


def walk_nodes(node: Node) -> Iterator[Node]:
    """Yield `node` and every named node below it, in source order."""
    stack = [node]
    while stack:
        node = stack.pop()
        yield node
        stack.extend(reversed(node.named_children))


def get_text(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


def get_field_text(node: Node | None, field: str) -> str:
    return get_text(node.child_by_field_name(field)) if node else ""


def get_line(node: Node) -> int:
    return node.start_point[0] + 1


def get_tokens(node: Node) -> tuple[str, ...]:
    """Return the leaves of `node` without comments. A string stays one token, with its quotes."""
    tokens = []
    stack = [node]
    while stack:
        node = stack.pop()
        if "comment" in node.type:
            continue
        if node.child_count == 0 or node.type.endswith(("string", "string_literal")):
            tokens.append(get_text(node))
        else:
            stack.extend(reversed(node.children))
    return tuple(tokens)


def find_syntax_error(path: str, root: Node) -> list[Reference]:
    """Return a reference to the first top-level node of the file `path` that has a syntax error, if any has."""
    invalid_nodes = [node for node in root.children if node.has_error]
    return [Reference(ReferenceKind.SYNTAX, path, get_line(node), get_text(node)) for node in invalid_nodes[:1]]
