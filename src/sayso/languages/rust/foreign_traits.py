"""Decide whether an imported trait of a crate outside the repo may give a type a member."""

import re
from functools import lru_cache

from sayso.languages.core.syntax import get_text, walk_nodes
from sayso.languages.rust.attributes import DERIVED_MEMBERS
from sayso.languages.rust.layout import FileScope
from sayso.languages.rust.names import NameResolver
from sayso.languages.rust.scopes import GLOB, Item, SourceFile

# Traits that extend only standard types, or iterators, streams, readers and the like.
_NARROW_TRAITS = re.compile(
    r"Byte(Slice|Vec)|Unicode\w+|Colorize|Itertools|Rng|Row|Digest|Engine|WrapErr|"
    r"(Option|Result|(Try)?(Stream|Future)|Sink|Async\w+|Body|Service)Ext"
)
_DERIVE_CRATES = ("serde", "anyhow", "thiserror", "clap", "schemars", "sqlx", "validator", "diesel")
# Node types in which an identifier may be a trait.
_TRAIT_NODE = re.compile(r"trait_bounds|higher_ranked_trait_bound|(dynamic|abstract|bounded|qualified)_type|scoped_.*")


def explain_foreign_trait(names: NameResolver, origin: FileScope, member: str, is_extensible: bool) -> str:
    """Return why a trait that `origin` imports may supply `member`, or "".

    If `is_extensible`, any foreign trait may extend the type. Otherwise only one that the file never mentions again.
    """
    visited: set[FileScope] = set()
    for scope in reversed(origin.scope.visible_scopes):
        for _, location in names.walk_globs(FileScope(origin.path, scope), visited):
            if not isinstance(location, FileScope):
                continue
            for item in location.scope.list_items():
                if item.import_path and _may_supply(location.scope.source, item, member, is_extensible):
                    if names.resolve_import(location, item).is_foreign:
                        return f"a trait from {'::'.join(item.import_path)} may supply it"
    return ""


def _may_supply(source: SourceFile, item: Item, member: str, is_extensible: bool) -> bool:
    crate, trait = item.import_path[0], item.import_path[-1]
    if item.name == GLOB:
        return True
    if not trait[:1].isupper() or (item.name != "_" and item.name in _find_non_trait_names(source)):
        return False
    if trait in DERIVED_MEMBERS and crate in _DERIVE_CRATES:
        return member in DERIVED_MEMBERS[trait].split()
    is_only_imported = item.name == "_" or len(re.findall(rf"\b{item.name}\b", source.text)) == 1
    return is_extensible or (is_only_imported and not _NARROW_TRAITS.fullmatch(trait))


@lru_cache(maxsize=32)
def _find_non_trait_names(source: SourceFile) -> set[str]:
    """Return the names that `source` uses in a position where a trait is invalid."""
    names = set(re.findall(r"(?<![\w:])([A-Z]\w*)::(?:[A-Z][a-z]\w*\b(?!::)|\*)", source.text))
    for identifier in walk_nodes(source.root):
        if identifier.type == "type_identifier" and (parent := identifier.parent):
            node = parent if parent.type == "generic_type" else identifier
            parent = node.parent or parent
            if not _TRAIT_NODE.fullmatch(parent.type) and parent.child_by_field_name("trait") != node:
                names.add(get_text(identifier))
    return names
