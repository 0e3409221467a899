"""The interface of a Rust file, its string literals, and its top-level statements."""

import re
from collections.abc import Hashable, Iterator

from tree_sitter import Node

from sayso.languages.core.facts import Statement, StringLiteral
from sayso.languages.core.syntax import get_field_text, get_line, get_text
from sayso.languages.rust import syntax
from sayso.languages.rust.attributes import get_attributes
from sayso.languages.rust.scopes import GLOB, Scope, SourceFile, flatten_imports
from sayso.languages.rust.syntax import get_children, get_members, get_self_type_name, get_visibility, tokenize_node

_STRING_CONVERSION = re.compile(r"String::from|Some|format|concat|.*\.(to_string|to_owned|into)")
_ITEMS_WITH_MEMBERS = ("struct_item", "enum_item", "trait_item", "impl_item")


def get_definitions(source: SourceFile) -> dict[str, str]:
    """Return the items outside test code. A function's signature is its return type, which other lookups depend on."""
    definitions = {}
    for scope in filter(_is_production_code, source.modules):
        for name, node, import_path, _ in scope.list_items():
            if not import_path and name != "_" and not get_attributes(node).is_test_only():
                definitions[".".join((*scope.id, name))] = _get_signature(node)
                if node.type in _ITEMS_WITH_MEMBERS:
                    definitions |= {f"{name}.{member}": "" for member in get_members(node)}
        for impl in scope.impls:
            for name, node in get_members(impl).items():
                definitions[f"{get_self_type_name(impl)}.{name}"] = _get_signature(node)
    return definitions


def _is_production_code(scope: Scope) -> bool:
    return scope.parent is None or (not get_attributes(scope.node).is_test_only() and _is_production_code(scope.parent))


def _get_signature(node: Node) -> str:
    return f"fn {get_field_text(node, 'return_type')}" if node.type == "function_item" and get_visibility(node) else ""


def get_interface(source: SourceFile) -> set[tuple[str, Hashable]]:
    """Return (name, fact) pairs that other files may depend on. Test helpers and reachable imports are included."""
    has_submodules = any(scope.list_file_modules() for scope in source.modules)
    return set(_iter_constraints(source)) | {
        (item.name, item.import_path)
        for item in source.list_items()
        if item.name not in (GLOB, "_", "tests")  # Nearly every file has its own `mod tests`.
        and not get_attributes(item.node).is_test()
        and (not item.import_path or has_submodules or get_visibility(item.node))
    }


def _iter_constraints(source: SourceFile) -> Iterator[tuple[str, Hashable]]:
    """Yield the visibility, parameter count and fields of each item, with a word that the item's users mention."""
    owners = [(item.name, item.node) for item in source.list_items() if item.name not in (GLOB, "_")]
    owners += ((get_self_type_name(impl), impl) for scope in source.modules for impl in scope.impls)
    for owner_name, owner in owners:
        members = get_members(owner) if owner.type in _ITEMS_WITH_MEMBERS else {}
        for name, node in ((owner_name, owner), *members.items()):
            # For `Type::new`, far fewer files mention the type than the function.
            word = owner_name if node.type == "function_item" and not syntax.has_receiver(node) else name
            if visibility := get_visibility(node):
                yield word, (name, visibility)
            if node.type.startswith("function_") and not get_attributes(node).is_test():
                yield word, (name, len(get_children(node, "parameters")))
            elif node.type in ("struct_item", "enum_variant"):
                yield word, (name, frozenset(get_members(node)))


def find_literals(source: SourceFile) -> Iterator[StringLiteral]:
    stack = [source.root]
    while stack:
        node = stack.pop()
        if text := syntax.get_string_value(node):
            yield StringLiteral(re.sub(r"\{[\w:?.#]*\}", "{}", text), get_line(node), *_find_destination(node))
        elif node.type not in ("function_item", "mod_item", "impl_item") or not get_attributes(node).is_test_only():
            if not (node.type == "attribute" and get_text(node).startswith(("doc", "cfg", "deprecated"))):
                stack.extend(reversed(node.named_children))


def _find_destination(string: Node) -> tuple[str, str]:
    """Return the name that `string` is assigned to and the function that it is passed to, ignoring conversions."""
    parent = string.parent
    while parent:
        if parent.type in ("call_expression", "macro_invocation"):
            callee = get_text(parent.named_children[0])
            if not _STRING_CONVERSION.fullmatch(callee[-80:].replace("\n", "")):
                return "", callee.rpartition(")")[2].strip().replace("::", ".")
        elif parent.type not in ("arguments", "token_tree", "field_expression", "reference_expression"):
            targets = filter(None, map(parent.child_by_field_name, ("pattern", "name", "field", "left")))
            return get_text(next(targets, None))[:80], ""
        parent = parent.parent
    return "", ""


def iter_statements(source: SourceFile) -> Iterator[Statement]:
    attribute_tokens: list[str] = []
    for node in get_children(source.root):
        if node.type == "attribute_item":
            attribute_tokens += tokenize_node(node)
            continue
        if node.type == "use_declaration":
            visibility = get_visibility(node).split()
            for name, path, _ in flatten_imports(node.child_by_field_name("argument")):
                yield Statement(name, (*attribute_tokens, *visibility, "use", *path, "as", name), is_import=True)
        else:
            is_import = node.type == "mod_item" and not node.child_by_field_name("body") and not attribute_tokens
            yield Statement(syntax.get_name(node, "name"), (*attribute_tokens, *tokenize_node(node)), is_import)
        attribute_tokens = []
