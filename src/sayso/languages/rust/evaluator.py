"""Evaluate a type expression against the declarations, to find whether the path or member at its end exists."""

from tree_sitter import Node

from sayso.languages.core.syntax import get_text
from sayso.languages.rust import expressions, stdlib
from sayso.languages.rust.attributes import get_attributes
from sayso.languages.rust.expressions import Context, Operation, PathExpression, TypeExpression, WrapperKind
from sayso.languages.rust.layout import FileScope, Layout
from sayso.languages.rust.members import MemberResolver, resolve_trait_item
from sayso.languages.rust.names import NameResolver, find_variant
from sayso.languages.rust.scopes import DATA_TYPES
from sayso.languages.rust.symbols import OPAQUE, Definition, Lookup, StdItem, Symbol, Unresolved, Wrapper, is_definition
from sayso.languages.rust.uses import find_scope

# Limits the steps from one declaration to the next, because invalid code can declare a cycle.
_MAX_DEPTH = 40


class Evaluator:
    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.names = NameResolver(layout)
        self.members = MemberResolver(self.names)
        self._symbols: dict[tuple[str, TypeExpression], Symbol] = {}
        self._depth = 0

    def get_symbol(self, path: str, expression: TypeExpression) -> Symbol:
        if (path, expression) not in self._symbols:
            if self._depth > _MAX_DEPTH:
                return None
            self._depth += 1
            self._symbols[path, expression] = self.evaluate(path, expression).symbol
            self._depth -= 1
        return self._symbols[path, expression]

    def evaluate(self, path: str, expression: TypeExpression, origin: FileScope | None = None) -> Lookup:
        """`origin` determines the traits in scope. It defaults to the scope of the first path in `expression`."""
        start = expression
        while isinstance(start, expressions.DerivedExpression):
            start = start.base
        scope = find_scope(self.layout.get_source(path), start.scope_id) if start else None
        if expression is None or scope is None:
            return OPAQUE
        if isinstance(expression, PathExpression):
            return self._resolve_path(FileScope(path, scope), expression)
        origin = origin or FileScope(path, scope)
        base, name = self.get_symbol(path, expression.base), expression.name
        match expression.operation:
            case Operation.TRAIT_ITEM:
                return self._resolve_trait_item(origin, base, name)
            case Operation.ASSOCIATED:
                return self._resolve_associated_item(origin, base, name)
            case Operation.FIELD:
                return self._resolve_field(origin, base, name)
            case Operation.METHOD:
                return self._resolve_method(origin, self._get_type(base), name)
        return Lookup(self._apply_type_operation(path, expression, base))

    def _apply_type_operation(self, path: str, expression: expressions.DerivedExpression, base: Symbol) -> Symbol:
        match operation := expression.operation:
            case Operation.WRAP:
                kind = expressions.WRAPPER_KINDS[expression.name]
                # Aliases such as `anyhow::Result` are common, but another crate's `Box` or `Vec` is a different type.
                if kind is not WrapperKind.FALLIBLE and not isinstance(base, StdItem):
                    return base
                return Wrapper(kind, base, self.get_symbol(path, expression.argument))
            case Operation.SLICE:
                return Wrapper(WrapperKind.SEQUENCE, None, base)
            case Operation.CALL | Operation.AWAITED_CALL:
                return self._get_return_type(base, operation is Operation.AWAITED_CALL)
            case Operation.TUPLE_FIELD:
                return self._get_tuple_field_type(base, int(expression.name))
        wrapper = self._get_type(base)
        expected_kind = WrapperKind.SEQUENCE if operation is Operation.ELEMENT else WrapperKind.FALLIBLE
        if not isinstance(wrapper, Wrapper) or wrapper.kind is not expected_kind:
            return None
        return wrapper._replace(outer=None) if operation is Operation.REWRAP else wrapper.inner

    def _resolve_path(self, origin: FileScope, expression: PathExpression) -> Lookup:
        lookup, remaining = self.names.resolve_path(origin, expression.segments, expression.context)
        if not remaining or lookup.symbol is None:
            return lookup
        if expression.context is Context.IMPORT and is_definition(lookup.symbol, "enum_item"):
            member = Lookup(unresolved=Unresolved(remaining[0], lookup.symbol))
        elif len(remaining) == 1 and expression.context in (Context.VALUE, Context.MACRO, Context.MACRO_INPUT):
            member = self._resolve_associated_item(origin, lookup.symbol, remaining[0])
        else:
            member = OPAQUE  # Any trait may supply an associated type, and the segments after it.
        return member._replace(dependency=lookup.dependency)

    def _resolve_trait_item(self, origin: FileScope, trait: Symbol, name: str) -> Lookup:
        if isinstance(trait, StdItem) and stdlib.get_kind(trait.path) is stdlib.ItemKind.TRAIT:
            return self.names.resolve_std_member(origin, trait, name)
        return resolve_trait_item(trait, name) if is_definition(trait, "trait_item") else OPAQUE

    def _resolve_field(self, origin: FileScope, base: Symbol, name: str) -> Lookup:
        owner = base if is_definition(base, "enum_variant") else self._get_type(base)
        if isinstance(owner, Wrapper) and owner.kind is WrapperKind.POINTER:
            return self._resolve_field(origin, owner.inner, name)
        if is_definition(owner, *DATA_TYPES, "enum_variant"):
            return self.members.resolve_field(origin, owner, name)
        return OPAQUE

    def _resolve_associated_item(self, origin: FileScope, base: Symbol, name: str) -> Lookup:
        owner = self._get_type(base)
        return find_variant(owner, name) or self._resolve_method(origin, owner, name, is_path=True)

    def _resolve_method(self, origin: FileScope, owner: Symbol, name: str, is_path: bool = False) -> Lookup:
        if isinstance(owner, Wrapper):
            if owner.kind is WrapperKind.POINTER and isinstance(owner.outer, StdItem):
                is_pointer_method = name in stdlib.get_members(owner.outer.path) or stdlib.is_trait_member(name)
                return OPAQUE if is_pointer_method else self._resolve_method(origin, self._get_type(owner.inner), name)
            owner = self._get_type(owner.outer)
        if isinstance(owner, StdItem):
            return self.members.resolve_std_method(origin, owner, name)
        if is_definition(owner, "trait_item"):
            return self.members.resolve_trait_object_member(origin, owner, name)
        if is_definition(owner, *DATA_TYPES):
            return self.members.resolve_associated_item(origin, owner, name, is_path)
        return OPAQUE

    def _evaluate_annotation(self, item: Definition, annotation: Node | None) -> Symbol:
        path, scope = item.location
        generics = expressions.extend_generics({}, item.parent_node, scope.id) if item.parent_node else {}
        generics = expressions.extend_generics(generics, item.node, scope.id)
        return self.get_symbol(path, expressions.parse_type(annotation, scope.id, generics))

    def _get_type(self, symbol: Symbol) -> Symbol:
        """Return the type of a constant, a field or a variant, or the target of an alias."""
        for _ in range(_MAX_DEPTH):
            if not isinstance(symbol, Definition) or symbol.node.type in (*DATA_TYPES, "trait_item"):
                return symbol
            if symbol.node.type == "enum_variant" and symbol.parent_node:
                return Definition(symbol.location, symbol.parent_node)
            # Macros such as `thread_local!` change the declared type of a static.
            is_plain_static = symbol.node.type == "static_item" and not symbol.location.scope.macros
            if not is_plain_static and symbol.node.type not in ("type_item", "const_item", "field_declaration"):
                return None
            symbol = self._evaluate_annotation(symbol, symbol.node.child_by_field_name("type"))
        return None

    def _get_tuple_field_type(self, base: Symbol, index: int) -> Symbol:
        owner = base if is_definition(base, "enum_variant") else self._get_type(base)
        if not isinstance(owner, Definition):
            return None
        body = owner.node.child_by_field_name("body")
        types = body.children_by_field_name("type") if body and "#[cfg" not in get_text(body) else []
        return self._evaluate_annotation(owner, types[index]) if index < len(types) else None

    def _get_return_type(self, callee: Symbol, is_awaited: bool) -> Symbol:
        if isinstance(callee, StdItem) and callee.return_type and not is_awaited:
            return StdItem(callee.return_type)
        if is_definition(callee, "struct_item", "enum_variant") and not is_awaited:
            return self._get_type(callee)
        if not is_definition(callee, "function_item", "function_signature_item"):
            return None
        is_async = any(node.type == "function_modifiers" and "async" in get_text(node) for node in callee.node.children)
        if is_async != is_awaited or get_attributes(callee.node).may_change_signature():
            return None
        return self._evaluate_annotation(callee, callee.node.child_by_field_name("return_type"))
