"""Collect the paths, methods and fields that a file uses, other than its own variables and type parameters."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from tree_sitter import Node

from sayso.languages.core.facts import Reference, ReferenceKind
from sayso.languages.core.syntax import get_line, get_text
from sayso.languages.rust import expressions, syntax
from sayso.languages.rust.attributes import ITEM_PREFIXES, get_attributes
from sayso.languages.rust.expressions import Context, Operation, PathExpression, TypeExpression, derive_type
from sayso.languages.rust.scopes import Scope, ScopeId, SourceFile, flatten_imports
from sayso.languages.rust.syntax import Segments, get_children, get_name, get_segments

type Arguments = int | tuple[str, ...] | None  # the argument count of a call, or the fields of a struct literal
_TOOL_ATTRIBUTES = ("rustfmt", "clippy", "diagnostic", "miri", "rust_analyzer")
_POSTFIX_EXPRESSIONS = ("call_expression", "field_expression", "try_expression", "await_expression")
# Iterator methods that pass each item to a closure.
_ITEM_CONSUMERS = ("map", "filter", "filter_map", "flat_map", "for_each", "find", "find_map", "any", "all", "position")
_STR = PathExpression((), ("", "std", "primitive", "str"), Context.TYPE)


class Use(NamedTuple):
    """The detail of a reference."""

    expression: TypeExpression
    scope_id: ScopeId
    is_conditional: bool  # under a `cfg` or in a test, where dev-dependencies may be available
    is_imported: bool  # makes the use new when the file stops importing its first segment
    arguments: Arguments


@lru_cache(maxsize=64)
def collect_uses(source: SourceFile) -> list[Reference]:
    """Return the references in `source`, and add its block scopes to `source.scopes`."""
    imported_names = {name for scope in source.modules for name, items in scope.items.items() if items[0].import_path}
    visitor = _Visitor({}, imported_names, source.root_scope, {}, {})
    visitor.visit_items(source.root)
    return list(visitor.references.values())


def find_scope(source: SourceFile, scope_id: ScopeId) -> Scope | None:
    if scope_id not in source.scopes:
        collect_uses(source)
    return source.scopes.get(scope_id)


class _Visitor(NamedTuple):
    """Visiting a node records its uses and returns its type. A node that changes the context uses a modified copy."""

    references: dict[Use, Reference]
    imported_names: set[str]
    scope: Scope
    variables: dict[str, TypeExpression]
    generics: expressions.Generics
    is_conditional: bool = False
    is_macro_input: bool = False
    scrutinee: TypeExpression = None

    def visit(self, node: Node | None) -> TypeExpression:
        return _HANDLERS.get(node.type, _Visitor.visit_children)(self, node) if node else None

    def visit_children(self, node: Node) -> None:
        for child in node.named_children:
            self.visit(child)

    def visit_fields(self, node: Node, *fields: str) -> TypeExpression:
        """Visit `fields` in order, and return the type of the last."""
        return [self.visit(node.child_by_field_name(field)) for field in fields][-1]

    def open_variable_scope(self) -> _Visitor:
        return self._replace(variables=dict(self.variables))

    def record_use(
        self, kind: ReferenceKind, subject: str, node: Node, expression: TypeExpression, arguments: Arguments = None
    ) -> TypeExpression:
        is_path = isinstance(expression, PathExpression) and arguments is None
        is_imported = is_path and subject.partition("::")[0] in self.imported_names
        use = Use(expression, self.scope.id, self.is_conditional, is_imported, arguments)
        if expression and use not in self.references:
            self.references[use] = Reference(kind, subject, get_line(node), use)
        return expression

    def record_path(self, segments: Segments, node: Node, context: Context) -> TypeExpression:
        if not segments or segments == ("_",):
            return None
        if segments[0] in self.generics and context is not Context.MACRO:
            if len(segments) == 2 and context is Context.VALUE:
                member = derive_type(Operation.ASSOCIATED, self.generics[segments[0]], segments[1])
                return self.record_use(ReferenceKind.SYMBOL, segments[1], node, member)
            return self.generics[segments[0]] if len(segments) == 1 else None
        kind = ReferenceKind.IMPORT if context in (Context.EXTERN_CRATE, Context.IMPORT) else ReferenceKind.SYMBOL
        if self.is_macro_input and kind is ReferenceKind.SYMBOL:
            context = Context.MACRO_INPUT
        return self.record_use(kind, "::".join(segments), node, PathExpression(self.scope.id, segments, context))

    def visit_items(self, parent: Node) -> None:
        """Visit each child of `parent` in the context of its attributes, skipping those with a syntax error."""
        previous_type = ""
        for item in parent.named_children:
            if not item.has_error or item.type in ("mod_item", "impl_item", "declaration_list"):
                if previous_type in ITEM_PREFIXES or item.type == "mod_item":
                    self.visit_attributed_item(item)
                else:
                    self.visit(item)
            previous_type = item.type

    def visit_attributed_item(self, item: Node) -> None:
        attributes = get_attributes(item)
        predicates = attributes.get_predicates()
        is_conditional = self.is_conditional or bool(predicates) or attributes.is_test()
        is_extern_block = item.type == "foreign_mod_item"
        is_replaced = attributes.may_change_signature() if is_extern_block else attributes.may_replace_item()
        if not any(predicate.replace(" ", "") in ("any()", "false") for predicate in predicates):
            self._replace(is_conditional=is_conditional, is_macro_input=self.is_macro_input or is_replaced).visit(item)

    def visit_attribute(self, node: Node) -> None:
        path, arguments = get_segments(node.named_children[0]), node.child_by_field_name("arguments")
        visitor = self._replace(is_conditional=self.is_conditional or _is_on_conditional_item(node))
        if len(path) > 1 and path[0] not in _TOOL_ATTRIBUTES:
            # Below an attribute macro, an attribute may be that macro's helper, such as `#[case::name]`.
            if not get_attributes(node.parent or node).may_change_signature():
                visitor.record_path(path, node, Context.TYPE)
        elif path == ("derive",):
            for derive in re.findall(r"[\w:]+", re.sub(r"//.*", "", get_text(arguments))):
                visitor.record_path(tuple(derive.split("::")), node, Context.MACRO)

    def visit_import(self, node: Node) -> None:
        for _, path, leaf in flatten_imports(node.child_by_field_name("argument")):
            self.record_path(path, leaf, Context.IMPORT)

    def visit_extern_crate(self, node: Node) -> None:
        self.record_path((get_name(node, "name"),), node, Context.EXTERN_CRATE)

    def visit_module(self, node: Node) -> None:
        if not self.is_macro_input and (scope := self.scope.find_inline_module(node)):
            self._replace(scope=scope).visit_fields(node, "body")

    def visit_item(self, node: Node) -> None:
        generics = expressions.extend_generics(self.generics, node, self.scope.id)
        self._replace(generics=generics, variables=dict(self.variables)).visit_declaration(node)
        trait = expressions.parse_type(node.child_by_field_name("trait"), self.scope.id, generics)
        for member in get_children(node, "body") if trait and not self.is_macro_input else ():
            name, attributes = get_name(member, "name"), get_attributes(member)
            if name and not attributes.may_change_signature() and not attributes.get_predicates():
                self.record_use(ReferenceKind.SYMBOL, name, member, derive_type(Operation.TRAIT_ITEM, trait, name))

    def visit_declaration(self, node: Node) -> None:
        name = node.child_by_field_name("name")
        for child in node.named_children:
            if child != name:
                self.visit(child)

    def visit_block(self, node: Node) -> None:
        self._replace(scope=self.scope.create_block_scope(node), variables=dict(self.variables)).visit_items(node)

    def visit_variable_scope(self, node: Node) -> None:
        self.open_variable_scope().visit_children(node)

    def bind_pattern(self, pattern: Node | None, value: TypeExpression) -> None:
        if pattern is None or pattern.type == "attribute_item":
            return
        if pattern.type in ("identifier", "shorthand_field_identifier", "self"):
            self.variables[get_name(pattern)] = value
        elif pattern.type == "scoped_identifier":
            self.visit_path(pattern)
        elif pattern.type == "macro_invocation":
            self.variables.update(dict.fromkeys(re.findall(r"\w+", get_text(pattern))))
        elif constructor := pattern.child_by_field_name("type"):
            self.bind_fields(pattern, constructor, value)
        else:
            keeps_type = pattern.type in ("mut_pattern", "ref_pattern", "reference_pattern")
            for child in pattern.named_children:
                self.bind_pattern(child, value if keeps_type else None)

    def bind_fields(self, pattern: Node, constructor: Node, value: TypeExpression) -> None:
        owner = self.record_path(get_segments(constructor), pattern, Context.VALUE)
        index = 0
        for child in pattern.children[1:]:
            if child.type == "field_pattern":
                name = get_name(child, "name")
                field = None if self.is_macro_input else derive_type(Operation.FIELD, owner, name)
                self.record_use(ReferenceKind.KEYWORD, name, child, field)
                self.bind_pattern(child.child_by_field_name("pattern") or child.child_by_field_name("name"), field)
            elif get_text(constructor) in ("Some", "Ok"):
                self.bind_pattern(child, derive_type(Operation.UNWRAP, value))
            elif child.type == "remaining_field_pattern":
                owner = None  # The indexes after `..` are unknown.
            else:
                self.bind_pattern(child, derive_type(Operation.TUPLE_FIELD, owner, str(index)))
                index += child.type == ","

    def visit_binding(self, node: Node) -> None:
        value = self.visit_fields(node, "alternative", "value")
        annotation = node.child_by_field_name("type")
        self.bind_pattern(node.child_by_field_name("pattern"), self.visit(annotation) if annotation else value)

    def visit_self_parameter(self, node: Node) -> None:
        self.variables["self"] = self.generics.get("Self")

    def visit_closure(self, node: Node, argument: TypeExpression = None) -> None:
        visitor = self.open_variable_scope()
        for parameter in get_children(node, "parameters"):
            if parameter.type == "parameter":
                visitor.visit_binding(parameter)
            else:
                visitor.bind_pattern(parameter, argument)
        visitor.visit_fields(node, "return_type", "body")

    def visit_for_loop(self, node: Node) -> None:
        iterable, visitor = self.visit_fields(node, "value"), self.open_variable_scope()
        element = expressions.infer_item_type(iterable) or derive_type(Operation.ELEMENT, iterable)
        visitor.bind_pattern(node.child_by_field_name("pattern"), element)
        visitor.visit_fields(node, "body")

    def visit_match(self, node: Node) -> None:
        self._replace(scrutinee=self.visit_fields(node, "value")).visit_fields(node, "body")

    def visit_match_pattern(self, node: Node) -> None:
        guard = node.child_by_field_name("condition")
        for child in node.named_children:
            if child != guard:
                self.bind_pattern(child, self.scrutinee)
        self.visit(guard)

    def visit_identifier(self, node: Node) -> TypeExpression:
        name = get_name(node)
        if name in self.variables or name == "self":
            return self.variables.get(name)
        return self.record_path((name,), node, Context.VALUE)

    def visit_path(self, node: Node, context: Context = Context.VALUE) -> TypeExpression:
        prefix: Node | None = node
        while prefix and prefix.type.startswith(("scoped_", "generic_type")):
            self.visit_fields(prefix, "type_arguments")
            prefix = prefix.child_by_field_name("path") or prefix.child_by_field_name("type")
        if prefix and prefix.type == "bracketed_type":
            self.visit_children(prefix)
        return self.record_path(get_segments(node), node, context)

    def visit_type(self, node: Node) -> TypeExpression:
        if node.type in ("dynamic_type", "abstract_type", "array_type", "bounded_type"):
            self.visit_children(node)
        elif not _is_bounded_associated_type(node):
            self.visit_path(node, Context.TYPE)
        return None if self.is_macro_input else expressions.parse_type(node, self.scope.id, self.generics)

    def visit_transparent_node(self, node: Node) -> TypeExpression:
        return [self.visit(child) for child in get_children(node)][-1]

    def visit_postfix_chain(self, node: Node) -> TypeExpression:
        """Visit calls, fields, `?` and `.await` without recursion, because builders chain hundreds of them."""
        links = []
        while node.type in _POSTFIX_EXPRESSIONS:
            links.append(node)
            node = node.named_children[0]
        value = self.visit(node)
        for link in reversed(links):
            if link.type == "field_expression":
                value = self.visit_member(link, value)
            elif link.type == "call_expression":
                value = self.visit_call(link, value)
            elif link.type == "try_expression":
                value = derive_type(Operation.UNWRAP, value)
            else:
                value = derive_type(Operation.AWAITED_CALL, expressions.split_operation(value, Operation.CALL)[0])
        return value

    def visit_call(self, node: Node, callee: TypeExpression) -> TypeExpression:
        arguments = get_children(node, "arguments")
        receiver, name = expressions.split_operation(callee, Operation.METHOD)
        for argument in arguments:
            if argument.type == "closure_expression" and name in _ITEM_CONSUMERS:
                self.visit_closure(argument, expressions.infer_item_type(receiver))
            else:
                self.visit(argument)
        if isinstance(callee, PathExpression):
            name = callee.segments[-1]
        elif not receiver:
            _, name = expressions.split_operation(callee, Operation.ASSOCIATED)
        if name.islower() and not self.is_macro_input and all(child.type != "attribute_item" for child in arguments):
            self.record_use(ReferenceKind.KEYWORD, name, node, callee, len(arguments))
        return expressions.infer_call_type(callee)

    def visit_member(self, node: Node, owner: TypeExpression) -> TypeExpression:
        member = node.child_by_field_name("field")
        if owner is None or member is None or self.is_macro_input:
            return None
        name = get_name(member)
        if member.type != "field_identifier":
            return derive_type(Operation.TUPLE_FIELD, owner, name) if name.isdecimal() else None
        is_called = node.parent and node.parent.child_by_field_name("function") == node
        operation = Operation.METHOD if is_called else Operation.FIELD
        return self.record_use(ReferenceKind.SYMBOL, name, member, derive_type(operation, owner, name))

    def visit_struct_literal(self, node: Node) -> TypeExpression:
        struct = self.visit_path(node.named_children[0])
        initializers, names = get_children(node, "body"), []
        for child in initializers:
            self.visit_children(child)
            if child.type in ("field_initializer", "shorthand_field_initializer") and not self.is_macro_input:
                names.append(name := get_name(child, "field") or get_name(child.named_children[-1]))
                if not name.isdigit():
                    self.record_use(ReferenceKind.KEYWORD, name, child, derive_type(Operation.FIELD, struct, name))
        # With `..base` or an attribute among the initializers, the set of fields is unknown.
        if len(names) == len(initializers) and not self.is_macro_input:
            self.record_use(ReferenceKind.KEYWORD, get_text(node.named_children[0]), node, struct, tuple(sorted(names)))
        return derive_type(Operation.CALL, struct)

    def visit_macro(self, node: Node) -> None:
        self.record_path(get_segments(node, "macro"), node, Context.MACRO)
        name = syntax.get_macro_name(node)
        arguments = syntax.parse_macro_arguments(node) if syntax.EXPRESSION_MACROS.fullmatch(name) else None
        for argument in arguments or ():
            self.visit(argument)
        if arguments is not None or syntax.QUOTING_MACROS.fullmatch(name):
            return
        is_conditional = self.is_conditional or "cfg" in get_text(node)
        is_macro_input = self.is_macro_input or not name.startswith("cfg_")
        visitor = self._replace(is_conditional=is_conditional, is_macro_input=is_macro_input)
        token_tree = node.named_children[-1]
        if items := syntax.parse_macro_items(node):
            for root in dict.fromkeys(item.parent for item in items):
                visitor.visit_items(root or token_tree)
        elif not re.search(r"\b(use|mod)\s", get_text(token_tree)):
            for segments, first_token in syntax.find_token_paths(token_tree):
                visitor.record_path(segments, first_token, Context.MACRO_INPUT)


def _is_bounded_associated_type(node: Node) -> bool:
    """Return whether `node` is like `Item` in `Iterator<Item: Copy>`, where it names a member of the trait."""
    sibling = node.next_named_sibling if node.parent and node.parent.type == "type_arguments" else None
    return bool(sibling and sibling.type == "trait_bounds")


def _is_on_conditional_item(attribute: Node) -> bool:
    item = attribute.parent
    while item and item.type in ITEM_PREFIXES:
        item = item.next_named_sibling
    attributes = get_attributes(item) if item else None
    return bool(attributes and (attributes.is_test() or attributes.get_predicates()))


_HANDLERS_BY_GROUP: dict[str, Callable[[_Visitor, Node], TypeExpression]] = {
    "macro_definition lifetime label visibility_modifier inner_attribute_item ERROR": lambda visitor, node: None,
    "line_comment block_comment use_bounds for_lifetimes": lambda visitor, node: None,
    "declaration_list field_declaration_list enum_variant_list match_block": _Visitor.visit_items,
    "attribute": _Visitor.visit_attribute,
    "use_declaration": _Visitor.visit_import,
    "extern_crate_declaration": _Visitor.visit_extern_crate,
    "mod_item": _Visitor.visit_module,
    "function_item function_signature_item impl_item trait_item type_item associated_type": _Visitor.visit_item,
    "struct_item enum_item union_item const_item static_item": _Visitor.visit_item,
    "enum_variant type_binding type_parameter const_parameter": _Visitor.visit_declaration,
    "block": _Visitor.visit_block,
    "if_expression while_expression match_arm function_type": _Visitor.visit_variable_scope,
    "let_declaration let_condition parameter variadic_parameter": _Visitor.visit_binding,
    "self_parameter": _Visitor.visit_self_parameter,
    "closure_expression": _Visitor.visit_closure,
    "for_expression": _Visitor.visit_for_loop,
    "match_expression": _Visitor.visit_match,
    "match_pattern": _Visitor.visit_match_pattern,
    "identifier self": _Visitor.visit_identifier,
    "scoped_identifier": _Visitor.visit_path,
    "type_identifier primitive_type scoped_type_identifier generic_type": _Visitor.visit_type,
    "dynamic_type abstract_type array_type bounded_type": _Visitor.visit_type,
    "reference_type reference_expression parenthesized_expression": _Visitor.visit_transparent_node,
    "generic_function": lambda visitor, node: visitor.visit_fields(node, "type_arguments", "function"),
    " ".join(_POSTFIX_EXPRESSIONS): _Visitor.visit_postfix_chain,
    "string_literal": lambda visitor, node: _STR if get_text(node).startswith('"') else None,
    "struct_expression": _Visitor.visit_struct_literal,
    "macro_invocation": _Visitor.visit_macro,
}
_HANDLERS = {node_type: handler for group, handler in _HANDLERS_BY_GROUP.items() for node_type in group.split()}
