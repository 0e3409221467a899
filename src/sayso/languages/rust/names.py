"""Resolve a path, one segment at a time, through modules, imports and globs."""

from collections.abc import Iterator

from sayso.languages.rust import stdlib
from sayso.languages.rust.attributes import get_attributes
from sayso.languages.rust.crates import find_crate, find_renamed_library
from sayso.languages.rust.expressions import Context
from sayso.languages.rust.layout import FileScope, Layout
from sayso.languages.rust.macros import explain_generated_name, find_macro_bodies
from sayso.languages.rust.scopes import GLOB, VALUE_ITEMS, Item
from sayso.languages.rust.symbols import OPAQUE, Definition, Lookup, StdItem, Symbol, Unresolved, is_definition
from sayso.languages.rust.syntax import Segments, get_members, get_visibility

_NO_CRATE = Lookup(unknown_reason="no crate is seen to include this file")
_MAX_IMPORT_DEPTH = 60


class NameResolver:
    """In these methods, `origin` is the scope that contains the path, and `is_prefix` means that segments follow."""

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self._import_stack: list[Item] = []  # the imports being resolved, none of which can supply its own path
        self._globs: dict[FileScope, list[Symbol]] = {}

    def resolve_path(self, origin: FileScope, segments: Segments, context: Context) -> tuple[Lookup, Segments]:
        """Follow `segments` through modules and enum variants. Return the result and the remaining segments."""
        is_global = segments[0] == "" and len(segments) > 1
        name, *remaining = segments[is_global:]
        depth = len(self._import_stack)
        imports = origin.scope.items.get(segments[-1], []) if context is Context.IMPORT else []
        self._import_stack += (item for item in imports if item.import_path == segments)
        lookup = self._resolve_first_segment(origin, name, context, bool(remaining), is_global)
        dependency = lookup.dependency
        while remaining and (member := self._resolve_next_segment(origin, lookup.symbol, remaining, context)):
            lookup, remaining = member, remaining[1:]
        del self._import_stack[depth:]
        return lookup._replace(dependency=dependency), tuple(remaining)

    def _resolve_first_segment(
        self, origin: FileScope, name: str, context: Context, is_prefix: bool, is_global: bool
    ) -> Lookup:
        path = origin.path
        if name == "self":
            return Lookup(FileScope(path, origin.scope.module))
        if context is Context.EXTERN_CRATE:
            return find_crate(self.layout, path, name) or self._resolve_unbound(origin, [], name, context, True)
        if name == "super":
            return self._resolve_super(origin)
        root = self.layout.find_crate_root(path)
        if name == "crate":
            return Lookup(self.layout.get_root_scope(root)) if root else _NO_CRATE
        scopes = self._list_searched_scopes(origin, context, is_global)
        for scope in scopes:
            if lookup := self._find_in_scope(scope, name, _requires_type(name, context, is_prefix)):
                return lookup
        lookup = self._find_in_preludes(path, root or path, name, is_prefix or context is Context.IMPORT)
        return lookup or self._resolve_unbound(origin, scopes, name, context, is_prefix)

    def _list_searched_scopes(self, origin: FileScope, context: Context, is_global: bool) -> list[FileScope]:
        scopes = [] if is_global else [FileScope(origin.path, scope) for scope in origin.scope.visible_scopes]
        package = self.layout.find_package(origin.path) if is_global or context is Context.IMPORT else None
        # In the 2015 edition, imports and `::` paths start at the crate root.
        if package and package.is_2015_edition() and (root := self.layout.find_crate_root(origin.path)):
            scopes.append(self.layout.get_root_scope(root))
        return scopes

    def _resolve_super(self, location: FileScope) -> Lookup:
        parent = self.layout.find_parent_module(location)
        return Lookup(parent) if parent else _NO_CRATE

    def _find_in_preludes(self, path: str, root: str, name: str, may_be_crate: bool) -> Lookup | None:
        if name in stdlib.PRIMITIVES:
            return Lookup(StdItem(f"std::primitive::{name}"))
        if module := stdlib.PRELUDE_TYPE_MODULES.get(name):
            return Lookup(StdItem(f"std::{module}::{name}"))
        if may_be_crate:
            root_scope = self.layout.get_root_scope(root)
            for item in root_scope.scope.items.get(name, []):
                if item.node.type == "extern_crate_declaration" and item not in self._import_stack:
                    return self.resolve_import(root_scope, item)
            # A lower-case name is taken for a crate, even without a manifest: `env` and `panic` are only macros.
            if name.islower():
                return find_crate(self.layout, path, name)
            if self.layout.find_package(path) and (crate := find_crate(self.layout, path, name)):
                return crate
        return OPAQUE if stdlib.is_in_prelude(name) else None

    def _resolve_unbound(
        self, origin: FileScope, scopes: list[FileScope], name: str, context: Context, is_prefix: bool
    ) -> Lookup:
        if name in ("test", "Self") or name.startswith("rustc_"):
            return OPAQUE
        if context is Context.MACRO_INPUT and not (is_prefix and name.islower()):
            return Lookup(unknown_reason="it is not declared here, but the macro around it may supply it")
        if not is_prefix and context in (Context.MACRO, Context.IMPORT) and self._may_be_macro(origin, name, context):
            return OPAQUE
        # An import that starts with an unknown word names a crate far more often than a generated module.
        is_crate_name = context is Context.IMPORT and name.islower()
        for scope in scopes:
            if reason := self._explain_undeclared_name(scope, name, is_crate_name):
                return Lookup(unknown_reason=reason)
        unresolved = Unresolved(name, origin, is_first_segment=True)
        return find_renamed_library(self.layout, origin.path, name) or Lookup(unresolved=unresolved)

    def _may_be_macro(self, origin: FileScope, name: str, context: Context) -> bool:
        root = self.layout.find_crate_root(origin.path)
        for item in self.layout.get_source(root or origin.path).root_scope.list_items():
            if item.node.type == "extern_crate_declaration" and "macro_use" in "".join(get_attributes(item.node)):
                return True
        return (root is None and context is Context.MACRO) or bool(find_macro_bodies(self.layout, origin.path, name))

    def _resolve_next_segment(
        self, origin: FileScope, owner: Symbol, segments: list[str], context: Context
    ) -> Lookup | None:
        """Resolve `segments[0]` in `owner`. Return None unless `owner` is a module, or an enum with that variant."""
        name, requires_type = segments[0], _requires_type(segments[0], context, len(segments) > 1)
        if isinstance(owner, StdItem) and stdlib.get_kind(owner.path) is stdlib.ItemKind.MODULE:
            return self.resolve_std_member(origin, owner, name)
        if not isinstance(owner, FileScope):
            return find_variant(owner, name)
        if name == "super":
            return self._resolve_super(owner)
        if context not in (Context.MACRO, Context.MACRO_INPUT) and self._is_private(origin, owner, name):
            return Lookup(unresolved=Unresolved(name, owner, is_private=True))
        if lookup := self._find_in_scope(owner, name, requires_type):
            return lookup
        if reason := self._explain_undeclared_name(owner, name, is_crate_name=False):
            return Lookup(unknown_reason=reason)
        is_macro = not requires_type and find_macro_bodies(self.layout, owner.path, name)
        return OPAQUE if is_macro else Lookup(unresolved=Unresolved(name, owner))

    def _is_private(self, origin: FileScope, owner: FileScope, name: str) -> bool:
        items = owner.scope.items.get(name, [])
        if not items or not all(self.layout.is_private(item.node, owner, origin) for item in items):
            return False
        # A glob or a macro may supply a public item of the same name in another namespace.
        has_public_glob = any(get_visibility(item.node) for item in owner.scope.items.get(GLOB, []))
        return not (has_public_glob or owner.scope.macros or find_macro_bodies(self.layout, owner.path, name))

    def resolve_std_member(self, origin: FileScope, owner: StdItem, name: str) -> Lookup:
        members = stdlib.get_members(owner.path)
        if name in members:
            return Lookup(StdItem(f"{owner.path}::{name}", owner.path if members[name] else ""))
        if stdlib.ANY_MEMBER in members:
            return OPAQUE
        # After `use std::str`, `str::len` still means the primitive type's method.
        if (owner_name := owner.path.rpartition("::")[2]) in stdlib.PRIMITIVES:
            if name in stdlib.get_members(f"std::primitive::{owner_name}") or stdlib.is_trait_member(name):
                return OPAQUE
        package, version = self.layout.find_package(origin.path), stdlib.get_version()
        if package and package.may_use_newer_rust(int(version.split(".")[1])):
            return Lookup(unknown_reason=f"it may be newer than Rust {version}")
        return Lookup(unresolved=Unresolved(name, owner))

    def walk_globs(self, location: FileScope, visited: set[FileScope]) -> Iterator[tuple[FileScope, Symbol]]:
        """Yield `location` and then, depth first, the target of each glob import, each with the scope that names it."""
        visited.add(location)
        yield location, location
        for target in self._resolve_globs(location):
            if not isinstance(target, FileScope):
                yield location, target
            elif target not in visited:
                yield from self.walk_globs(target, visited)

    def _resolve_globs(self, location: FileScope) -> list[Symbol]:
        if location not in self._globs:
            # The path of one glob may start with a name from another, so the list is read while it grows.
            targets = self._globs[location] = []
            saved_stack, self._import_stack = self._import_stack, []
            for item in location.scope.items.get(GLOB, []):
                targets.append(self.resolve_import(location, item).symbol)
            self._import_stack = saved_stack
        return self._globs[location]

    def _find_in_scope(self, location: FileScope, name: str, requires_type: bool) -> Lookup | None:
        for _, owner in self.walk_globs(location, set()):
            if isinstance(owner, StdItem) and stdlib.get_kind(owner.path) and name in stdlib.get_members(owner.path):
                return Lookup(StdItem(f"{owner.path}::{name}"))
            if isinstance(owner, FileScope) and (lookup := self._find_item(owner, name, requires_type)):
                return lookup
            if variant := find_variant(owner, name):
                return variant
        return None

    def _find_item(self, location: FileScope, name: str, requires_type: bool) -> Lookup | None:
        items = [item for item in location.scope.items.get(name, []) if item not in self._import_stack]
        lookups = [self._resolve_item(location, item) for item in items]
        if requires_type:
            lookups = [lookup for lookup in lookups if not is_definition(lookup.symbol, *VALUE_ITEMS, "enum_variant")]
        if len(lookups) > 1:  # The items are under different `cfg` attributes, or in different namespaces.
            return Lookup(is_foreign=any(lookup.is_foreign for lookup in lookups))
        return lookups[0] if lookups else None

    def _resolve_item(self, location: FileScope, item: Item) -> Lookup:
        if item.import_path:
            return self.resolve_import(location, item)
        if item.node.type != "mod_item":
            return Lookup(Definition(location, item.node))
        if get_attributes(item.node).may_replace_item():
            return OPAQUE
        if item.inline_module:
            return Lookup(FileScope(location.path, item.inline_module))
        paths = list(filter(self.layout.tree.is_file, self.layout.list_module_candidates(location, item)))
        return Lookup(self.layout.get_root_scope(paths[0])) if len(paths) == 1 else OPAQUE

    def resolve_import(self, location: FileScope, item: Item) -> Lookup:
        """An unresolved import is opaque here, so that it is reported once and not at each use."""
        if len(self._import_stack) > _MAX_IMPORT_DEPTH or not item.import_path:
            return OPAQUE
        if item.import_path == ("", "self"):
            return Lookup(self.layout.get_root_scope(location.path))
        self._import_stack.append(item)
        lookup, remaining = self.resolve_path(location, item.import_path, Context.IMPORT)
        self._import_stack.pop()
        return Lookup(None if remaining else lookup.symbol, is_foreign=lookup.is_foreign)

    def _explain_undeclared_name(self, location: FileScope, name: str, is_crate_name: bool) -> str:
        """Return why a macro or a glob import may supply `name` to `location`, or ""."""
        for importer, owner in self.walk_globs(location, set()):
            if isinstance(owner, FileScope):
                if reason := explain_generated_name(self.layout, owner, name, must_be_literal=is_crate_name):
                    return reason
            elif not is_crate_name and not _has_known_members(owner):
                return f"a glob import in {importer.path} may supply it"
        return ""


def find_variant(owner: Symbol, name: str) -> Lookup | None:
    if is_definition(owner, "enum_item") and (variant := get_members(owner.node).get(name)):
        return Lookup(Definition(owner.location, variant, owner.node))
    return None


def _requires_type(name: str, context: Context, is_prefix: bool) -> bool:
    """Return whether `name` must be a module or a type. An upper-case type argument may be a constant."""
    return is_prefix or (context is Context.TYPE and not name.isupper())


def _has_known_members(owner: Symbol) -> bool:
    if isinstance(owner, StdItem):
        return stdlib.ANY_MEMBER not in stdlib.get_members(owner.path)
    return is_definition(owner, "enum_item")
