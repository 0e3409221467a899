"""Resolve a type's fields, methods and associated items, including those that a trait or a macro may supply."""

import re
from collections.abc import Iterable, Iterator
from functools import cache

from tree_sitter import Node

from sayso.languages.core.syntax import get_text
from sayso.languages.rust import stdlib
from sayso.languages.rust.attributes import DERIVED_MEMBERS, STANDARD_DERIVES, get_attributes
from sayso.languages.rust.expressions import MARKER_BOUNDS, Context
from sayso.languages.rust.foreign_traits import explain_foreign_trait
from sayso.languages.rust.layout import FileScope
from sayso.languages.rust.macros import contains_word, may_add_member
from sayso.languages.rust.names import NameResolver
from sayso.languages.rust.scopes import get_item_macro
from sayso.languages.rust.symbols import OPAQUE, Definition, Lookup, StdItem, Unresolved, fail_lookup
from sayso.languages.rust.syntax import get_children, get_members, get_segments, get_self_type_name, has_receiver
from sayso.languages.rust.uses import collect_uses

# Traits that every type, or every reference to one, implements.
_UNIVERSAL_TRAITS = {"Any", "AsMut", "AsRef", "Borrow", "BorrowMut", "Clone", "Debug", "Deref", "From", "Into",
                     "IntoIterator", "ToOwned", "ToString", "TryFrom", "TryInto"}  # fmt: skip
# Their most common members, which do not justify a search of the repo.
_CONVERSIONS = ("as_ref", "clone", "from", "into", "to_string", "try_into")
_SERIALIZATION_TRAITS = ("Serialize", "Deserialize", "JsonSchema")
# Traits that are rarely the bound of a blanket impl. "" stands for an inherent impl.
_RARELY_EXTENDED = {*_UNIVERSAL_TRAITS, *STANDARD_DERIVES, *_SERIALIZATION_TRAITS, "Display", "Drop", "FromStr", ""}


class MemberResolver:
    """In these methods, `origin` is the scope that uses the member `name` of the type `owner`."""

    def __init__(self, names: NameResolver) -> None:
        self.names = names
        self.layout = names.layout
        self._scan_impls = cache(lambda path: _scan_impl_headers(self.layout.read_text(path)))

    def iter_impls(self, origin: FileScope, owner: Definition) -> Iterator[Definition]:
        """Yield the impls of any type named like `owner`, cheapest first: nearby, across the repo, inside functions."""
        name = owner.name
        nearby_paths = dict.fromkeys((owner.location.path, origin.path))
        yield from self._filter_impls(nearby_paths, name)
        paths = [path for path in self.layout.search_sources(name) if name in self._scan_impls(path)]
        yield from self._filter_impls((path for path in paths if path not in nearby_paths), name)
        yield from self._filter_impls((path for path in paths if self._scan_impls(path)[name]), name, in_blocks=True)

    def _filter_impls(self, paths: Iterable[str], type_name: str, in_blocks: bool = False) -> Iterator[Definition]:
        for path in paths:
            source = self.layout.get_source(path)
            if in_blocks:
                collect_uses(source)
            for scope in list(source.scopes.values())[len(source.modules) :] if in_blocks else source.modules:
                impls = (node for node in scope.impls if get_self_type_name(node) == type_name)
                yield from (Definition(FileScope(path, scope), node) for node in impls)

    def resolve_field(self, origin: FileScope, owner: Definition, name: str) -> Lookup:
        field = get_members(owner.node).get(name) if owner.node.type != "enum_item" else None
        is_variant, attributes = owner.node.type == "enum_variant", get_attributes(owner.node)
        if field:
            if is_variant or not self.layout.is_private(field, owner.location, origin) or attributes.may_replace_item():
                return Lookup(Definition(owner.location, field, owner.node))
        elif not is_variant and (reason := self._explain_generated_member(owner, name, is_field=True)):
            return Lookup(unknown_reason=reason)
        traits = (_get_trait_name(impl.node) for impl in self.iter_impls(origin, owner))
        if any("Deref" in derive for derive in attributes.get_derives()) or "Deref" in traits:
            return OPAQUE
        return Lookup(unresolved=Unresolved(name, owner, is_private=bool(field)))

    def resolve_associated_item(self, origin: FileScope, owner: Definition, name: str, is_path: bool) -> Lookup:
        """`is_path` distinguishes `Type::name` from `value.name()`."""
        if name in _CONVERSIONS:
            return OPAQUE
        for impl in self.iter_impls(origin, owner):
            if node := get_members(impl.node).get(name):
                if not self._is_sole_inherent_impl(impl, owner, name):
                    return OPAQUE
                member = Definition(impl.location, node, impl.node)
                if not self.layout.is_private(node, impl.location, origin):
                    return Lookup(member)
                is_ambiguous = self.is_ambiguous(origin, member)
                return OPAQUE if is_ambiguous else Lookup(unresolved=Unresolved(name, owner, is_private=True))
        return self._resolve_implicit_member(origin, owner, name, is_path)

    def _is_sole_inherent_impl(self, impl: Definition, owner: Definition, name: str) -> bool:
        """Return whether a call of `name` is certain to reach `impl`, so that its signature is reliable."""
        siblings = (node for node in impl.location.scope.impls if get_self_type_name(node) == owner.name)
        is_unique = sum(name in get_members(node) for node in siblings) == 1
        return is_unique and not _get_trait_name(impl.node) and self._resolve_header(impl, "type").symbol == owner

    def is_ambiguous(self, origin: FileScope, function: Definition) -> bool:
        """Return whether a call that resolves to `function` could reach another function of the same name."""
        name, parent_node = function.name, function.parent_node
        if parent_node is None:
            return self._has_duplicate_in_package(function)
        owner = self._resolve_header(Definition(function.location, parent_node), "type").symbol
        if not isinstance(owner, Definition):
            return stdlib.is_trait_member(name) or self._count_declaring_traits(name) > 1
        if any(impl.node != parent_node and name in get_members(impl.node) for impl in self.iter_impls(origin, owner)):
            return True
        # A derive cannot add a second inherent item of the same name, and `Type::name` prefers the inherent one.
        return has_receiver(function.node) and not self._resolve_implicit_member(origin, owner, name, False).unresolved

    def _has_duplicate_in_package(self, function: Definition) -> bool:
        package = self.layout.find_package(function.location.path)
        paths = set(self.layout.search_sources(f"fn {function.name}")) - {function.location.path}
        sources = (self.layout.get_source(path) for path in paths if self.layout.find_package(path) is package)
        items = (*source.root_scope.items.get(function.name, []) for source in sources)
        return any(not item.import_path for item in items)

    def _count_declaring_traits(self, name: str) -> int:
        items = (*self.layout.get_source(path).list_items() for path in self.layout.search_sources(f"fn {name}"))
        return sum(item.node.type == "trait_item" and name in get_members(item.node) for item in items)

    def resolve_trait_object_member(self, origin: FileScope, trait: Definition, name: str) -> Lookup:
        """Resolve a member of `dyn Trait` or `impl Trait`, which a supertrait or an extension trait may supply."""
        lookup = resolve_trait_item(trait, name)
        if not lookup.unresolved:
            return lookup
        bounds = (get_text(bound).rpartition("::")[2] for bound in get_children(trait.node, "bounds"))
        if any(bound not in MARKER_BOUNDS for bound in bounds) or stdlib.is_trait_member(name):
            return OPAQUE
        if any(child.type == "where_clause" for child in trait.node.children) or self._may_be_extension(name):
            return OPAQUE
        return fail_lookup(name, trait, explain_foreign_trait(self.names, origin, name, is_extensible=False))

    def _resolve_implicit_member(self, origin: FileScope, owner: Definition, name: str, is_path: bool) -> Lookup:
        """Resolve a member that no impl of `owner` declares, but that a trait, a derive or a macro may supply."""
        impls = list(self.iter_impls(origin, owner))
        derives, implemented = get_attributes(owner.node).get_derives(), [_get_trait_name(impl.node) for impl in impls]
        traits = {*_UNIVERSAL_TRAITS, *derives, *implemented}
        is_derived = any(name in DERIVED_MEMBERS.get(trait, "").split() for trait in traits)
        if is_derived or traits & stdlib.find_traits(name) or "Deref" in implemented or self._may_be_extension(name):
            return OPAQUE
        if reason := self._explain_generated_member(owner, name) or self._explain_opaque_impl(impls):
            return Lookup(unknown_reason=reason)
        external = (impl for impl in impls if not isinstance(self._resolve_header(impl, "trait").symbol, Definition))
        is_extensible = not {*derives, *(_get_trait_name(impl.node) for impl in external)} <= _RARELY_EXTENDED
        if is_extensible or not is_path:
            reason = explain_foreign_trait(self.names, origin, name, is_extensible)
        return fail_lookup(name, owner, reason)

    def resolve_std_method(self, origin: FileScope, owner: StdItem, name: str) -> Lookup:
        if stdlib.get_kind(owner.path) is not stdlib.ItemKind.TYPE:
            return OPAQUE
        lookup = self.names.resolve_std_member(origin, owner, name)
        if not (lookup.unresolved or lookup.unknown_reason):
            return lookup
        if stdlib.is_trait_member(name) or name in ("serialize", "deserialize", "from_row"):
            return OPAQUE
        if reason := explain_foreign_trait(self.names, origin, name, is_extensible=True):
            return Lookup(unknown_reason=reason)
        return OPAQUE if self._may_be_extension(name) else lookup

    def _resolve_header(self, impl: Definition, field: str) -> Lookup:
        """Resolve the `type` or the `trait` field of `impl`."""
        segments = get_segments(impl.node, field)
        return self.names.resolve_path(impl.location, segments, Context.TYPE)[0] if segments else OPAQUE

    def _may_be_extension(self, name: str) -> bool:
        """Return whether a trait, a macro or the impl of an alias declares `name`, so that any type might have it."""
        for path in self.layout.search_sources(f"fn {name}", f"fn r#{name}", f"const {name}", f"type {name}"):
            count = len(re.findall(rf"\b(?:fn|const|type)\s+(?:r#)?{name}\b", self.layout.read_text(path)))
            modules = self.layout.list_modules(path) if count else []
            if count > sum(self._count_plain_items(module, name) for module in modules):
                return True
        return False

    def _count_plain_items(self, module: FileScope, name: str) -> int:
        """Count the free items called `name` in `module`, and those in inherent impls that name their type directly."""
        count = sum(not item.import_path for item in module.scope.items.get(name, []))
        for impl in module.scope.impls:
            if not _get_trait_name(impl) and name in get_members(impl):
                owner = self._resolve_header(Definition(module, impl), "type").symbol
                if isinstance(owner, Definition) and owner.node.type != "type_item":
                    count += owner.name == get_self_type_name(impl)
        return count

    def _explain_generated_member(self, owner: Definition, name: str, is_field: bool = False) -> str:
        attributes = get_attributes(owner.node)
        # A derive cannot add a field.
        if attributes.may_replace_item() if is_field else attributes.may_generate_items():
            return f"a derive or attribute on {owner.name} may add it"
        for path in self.layout.search_sources(owner.name):
            if contains_word(self.layout.read_text(path), owner.name):
                source = self.layout.get_source(path)
                invocations = (*module.macros for module in source.modules)
                opaque_nodes = [node for node in invocations if may_add_member(self.layout, path, node, name)]
                opaque_nodes += (node for node in source.root.children if node.has_error)
                for node in opaque_nodes:
                    if path == owner.location.path or contains_word(get_text(node), owner.name):
                        return f"a macro in {path} may add it to {owner.name}"
        return ""

    def _explain_opaque_impl(self, impls: list[Definition]) -> str:
        for impl in impls:
            if _may_have_generated_items(impl.node):
                return f"a macro in {impl.location.path} may add it"
            trait = _get_trait_name(impl.node)
            if trait not in _SERIALIZATION_TRAITS and self._resolve_header(impl, "trait").is_foreign:
                return f"the trait {trait} may supply it"
        return ""


def resolve_trait_item(trait: Definition, name: str) -> Lookup:
    if member := get_members(trait.node).get(name):
        return Lookup(Definition(trait.location, member, trait.node))
    is_opaque = trait.node.has_error or _may_have_generated_items(trait.node)
    return fail_lookup(name, trait, f"a macro in {trait.location.path} may add it" if is_opaque else "")


def _may_have_generated_items(item: Node) -> bool:
    return any(map(get_item_macro, get_children(item, "body"))) or get_attributes(item).may_replace_item()


def _get_trait_name(impl: Node) -> str:
    return "".join(get_segments(impl, "trait")[-1:])


def _scan_impl_headers(text: str) -> dict[str, bool]:
    """Map each word in the `impl` headers of `text` to whether one of its headers is indented, without parsing."""
    words: dict[str, bool] = {}
    for header in re.finditer(r"impl\b[^{;]*", text):
        is_indented = text[text.rfind("\n", 0, header.start()) + 1 : header.start()].isspace()
        for word in re.findall(r"\w+", header[0]):
            words[word] = is_indented or words.get(word, False)
    return words
