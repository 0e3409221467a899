"""Collect the names, members, struct fields and calls that a file uses, other than its local variables."""

from collections import ChainMap
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from tree_sitter import Node

from sayso.languages.core.facts import Reference, ReferenceKind
from sayso.languages.core.syntax import get_field_text, get_line, get_text
from sayso.languages.go import expressions
from sayso.languages.go.expressions import DerivedExpression, Name, Operation, TypeExpression, derive_type, parse_type
from sayso.languages.go.source import NEW_PLACEHOLDER, SourceFile
from sayso.languages.go.syntax import FUNCTIONS, get_arguments, get_children, get_names, get_type_parameters

BASIC_TYPES = frozenset((
    "any", "bool", "byte", "complex64", "complex128", "float32", "float64", "int", "int8", "int16", "int32", "int64",
    "rune", "string", "uint", "uint8", "uint16", "uint32", "uint64", "uintptr",
))  # fmt: skip
PREDECLARED = BASIC_TYPES | frozenset(
    "_ append cap clear close comparable complex copy delete error false imag iota len make max min new nil panic "
    f"print println real recover true {NEW_PLACEHOLDER}".split()
)


class Call(NamedTuple):
    """The `detail` of a reference to a signature. A count is None if the syntax does not show it."""

    callee: TypeExpression
    argument_count: int | None
    result_count: int | None
    may_pass_receiver: bool  # as in `Type.Method(value)`


class _Declaration(NamedTuple):
    """A cache key that ignores `node`, so that an unchanged declaration is visited once for both trees."""

    text: bytes
    imports: tuple[tuple[str, str], ...]  # the name and path of each import that `text` mentions
    node: Node

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Declaration) and self[:2] == other[:2]

    def __hash__(self) -> int:
        return hash(self.text)


def collect_uses(source: SourceFile) -> Iterator[Reference]:
    import_paths = [(item.likely_name, item.path) for item in source.imports]
    for node in source.root.named_children:
        if not node.has_error and node.type.endswith("_declaration") and node.type != "import_declaration":
            text, start_line = node.text or b"", get_line(node)
            imports = tuple(pair for pair in import_paths if pair[0].encode() in text)
            for kind, name, line_offset, detail in _collect_relative_uses(_Declaration(text, imports, node)):
                yield Reference(kind, name, start_line + line_offset, detail)


@lru_cache(maxsize=4096)
def _collect_relative_uses(declaration: _Declaration) -> list[Reference]:
    """Return the references in `declaration`, with lines relative to its first line."""
    visitor = _Visitor(dict(declaration.imports), ChainMap(), {})
    visitor.visit(declaration.node)
    return [use._replace(line=use.line - get_line(declaration.node)) for use in visitor.uses.values()]


def infer_value_type(spec: Node, name: str) -> TypeExpression:
    """Return the type of the package-level variable or constant `name`, which `spec` declares."""
    return _Visitor({}, ChainMap(), {}).infer_spec_types(spec)[get_names(spec).index(name)]


def _count_results(call: Node) -> int | None:
    """Return the number of targets in an assignment whose only value is `call`."""
    statement = call.parent.parent if call.parent else None
    if statement is None or statement.type not in ("short_var_declaration", "assignment_statement"):
        return None
    return len(get_children(statement, "left")) if len(get_children(call.parent)) == 1 else None


class _Visitor(NamedTuple):
    """Visits the nodes of one scope. Visiting an expression or a type records its uses and returns its type."""

    import_paths: dict[str, str]
    scope: ChainMap[str, TypeExpression]
    uses: dict[tuple[ReferenceKind, TypeExpression | Call], Reference]

    def visit(self, node: Node | None) -> TypeExpression:
        return _HANDLERS.get(node.type, _Visitor.visit_children)(self, node) if node else None

    def visit_children(self, node: Node) -> None:
        for child in node.named_children:
            self.visit(child)

    def visit_field(self, node: Node, field: str = "type") -> TypeExpression:
        return self.visit(node.child_by_field_name(field))

    def open_scope(self, local_names: Iterable[str] = (), local_type: TypeExpression = None) -> _Visitor:
        return _Visitor(self.import_paths, self.scope.new_child(dict.fromkeys(local_names, local_type)), self.uses)

    def record_use(self, kind: ReferenceKind, name: str, node: Node, detail: TypeExpression | Call) -> None:
        if detail and (kind, detail) not in self.uses:
            self.uses[kind, detail] = Reference(kind, name, get_line(node), detail)

    def bind_names(self, names: list[str], types: list[TypeExpression]) -> None:
        if len(self.scope.maps) > 1:  # package-level names are resolved across files instead
            self.scope.update(zip(names, types, strict=True))

    def visit_block(self, node: Node) -> None:
        self.open_scope().visit_children(node)

    def visit_identifier(self, node: Node) -> TypeExpression:
        name = get_text(node)
        if name in self.scope:
            return self.scope[name]
        if name in PREDECLARED:
            return Name(name)
        expression = Name(name, self.import_paths.get(name, ""))
        self.record_use(ReferenceKind.SYMBOL, name, node, expression)
        return expression

    def visit_selector(self, node: Node) -> TypeExpression:
        operand, member = get_children(node)
        expression = derive_type(Operation.SELECT, self.visit(operand), name := get_text(member))
        self.record_use(ReferenceKind.SYMBOL, name, member, expression)
        return expression

    def visit_call(self, node: Node) -> TypeExpression:
        callee = self.visit_field(node, "function")
        self.visit_field(node, "type_arguments")
        arguments = get_arguments(node)
        argument_types = [self.visit(argument) for argument in arguments]
        if isinstance(callee, Name) and callee.name in PREDECLARED:
            if callee.name in ("new", "make", "append") and arguments:
                return argument_types[0]
        elif isinstance(callee, Name | DerivedExpression) and callee.name:
            # A call that is the only argument passes all of its results.
            may_expand = len(arguments) == 1 and arguments[0].type in ("call_expression", "parenthesized_expression")
            operand = node.named_children[0]
            while operand.type == "selector_expression":
                operand = operand.named_children[0]
            has_receiver = operand != node.named_children[0] and get_text(operand) in self.scope
            call = Call(callee, None if may_expand else len(arguments), _count_results(node), not has_receiver)
            self.record_use(ReferenceKind.KEYWORD, callee.name, node, call)
        return derive_type(Operation.CALL, callee)

    def visit_transparent_node(self, node: Node) -> TypeExpression:
        """Visit a node that has the type of its first child."""
        first_type, *_ = map(self.visit, get_children(node))
        return first_type

    def visit_index(self, node: Node) -> TypeExpression:
        self.visit_field(node, "index")
        return derive_type(Operation.ELEMENT, self.visit_field(node, "operand"))

    def visit_unary(self, node: Node) -> TypeExpression:
        operand = self.visit_field(node, "operand")
        return operand if get_field_text(node, "operator") in ("&", "*") else None

    def visit_type_assertion(self, node: Node) -> TypeExpression:
        self.visit_field(node, "operand")
        return self.visit_field(node)

    def visit_type_literal(self, node: Node) -> TypeExpression:
        self.visit_children(node)
        return parse_type(node, self.scope)

    def visit_composite_literal(self, node: Node) -> TypeExpression:
        literal_type = self.visit_field(node)
        self.visit_elements(node.child_by_field_name("body"), literal_type)
        return literal_type

    def visit_elements(self, body: Node | None, literal_type: TypeExpression = None) -> None:
        for element in get_children(body):
            *keys, value = get_children(element) if element.type == "keyed_element" else [element]
            for key in (*get_children(wrapper) for wrapper in keys):
                if key.type != "identifier" or isinstance(literal_type, expressions.Collection):
                    self.visit(key)
                else:
                    name = get_text(key)
                    self.record_use(ReferenceKind.KEYWORD, name, key, derive_type(Operation.SELECT, literal_type, name))
            for child in get_children(value):
                if child.type == "literal_value":
                    self.visit_elements(child, derive_type(Operation.ELEMENT, literal_type))
                else:
                    self.visit(child)

    def visit_function(self, node: Node) -> TypeExpression:
        inner = self.open_scope(get_type_parameters(node))
        inner.visit_field(node, "type_parameters")
        function_type = parse_type(node, inner.scope)
        parameter_types: dict[str, TypeExpression] = {}
        for part in filter(None, map(node.child_by_field_name, ("receiver", "parameters", "result"))):
            if part.type != "parameter_list":
                inner.visit(part)
                continue
            for parameter in get_children(part):
                parameter_type = inner.visit_field(parameter)
                if parameter.type.startswith("variadic"):
                    parameter_type = expressions.Collection(parameter_type)
                parameter_types |= dict.fromkeys(get_names(parameter), parameter_type)
        inner.scope.update(parameter_types)
        if body := node.child_by_field_name("body"):
            inner.visit_children(body)  # the body shares the scope of the parameters
        return function_type

    def visit_type_spec(self, node: Node) -> None:
        self.bind_names(get_names(node), [None])  # the type may refer to itself
        inner = self.open_scope(get_type_parameters(node))
        inner.visit_field(node, "type_parameters")
        self.bind_names(get_names(node), [inner.visit_field(node)])

    def visit_value_spec(self, node: Node) -> None:
        self.bind_names(get_names(node), self.infer_spec_types(node))

    def infer_spec_types(self, spec: Node) -> list[TypeExpression]:
        count = len(get_names(spec))
        types = self.infer_value_types(get_children(spec, "value"), count)
        return [self.visit_field(spec)] * count if spec.child_by_field_name("type") else types

    def infer_value_types(self, values: list[Node], target_count: int) -> list[TypeExpression]:
        types = [self.visit(value) for value in values]
        if len(types) == target_count:
            return types
        first = types[0] if types else None
        if isinstance(first, DerivedExpression) and first.operation is Operation.CALL:
            if values[0].type == "call_expression":
                return [first._replace(result_index=index) for index in range(target_count)]
        return [first if index == 0 else None for index in range(target_count)]

    def visit_short_declaration(self, node: Node) -> None:
        names = [get_text(name) for name in get_children(node, "left")]
        types = self.infer_value_types(get_children(node, "right"), len(names))
        for name, value_type in zip(names, types, strict=True):
            self.scope.maps[0].setdefault(name, value_type)  # a name that this scope already has keeps its type

    def visit_range_or_receive(self, node: Node) -> None:
        if not any(child.type == ":=" for child in node.children):
            self.visit_children(node)
            return
        operand = self.visit_field(node, "right")
        for index, target in enumerate(get_children(node, "left")):
            is_element = index == 1 and node.type == "range_clause"
            self.scope[get_text(target)] = derive_type(Operation.ELEMENT, operand) if is_element else None

    def visit_type_switch(self, node: Node) -> None:
        inner = self.open_scope()
        inner.visit_field(node, "initializer")
        inner.visit_field(node, "value")
        for case in (child for child in node.named_children if child.type.endswith("_case")):
            types = [parse_type(type_node, inner.scope) for type_node in case.children_by_field_name("type")]
            narrowed_type = types[0] if len(types) == 1 and types[0] != Name("nil") else None
            inner.open_scope([get_field_text(node, "alias")], narrowed_type).visit_block(case)


_HANDLERS: dict[str, Callable[[_Visitor, Node], TypeExpression]] = {
    node_type: handler
    for node_types, handler in (
        ("identifier type_identifier package_identifier", _Visitor.visit_identifier),
        ("selector_expression qualified_type", _Visitor.visit_selector),
        ("call_expression", _Visitor.visit_call),
        ("index_expression", _Visitor.visit_index),
        ("unary_expression", _Visitor.visit_unary),
        ("slice_expression parenthesized_expression pointer_type", _Visitor.visit_transparent_node),
        ("type_assertion_expression", _Visitor.visit_type_assertion),
        ("slice_type array_type implicit_length_array_type map_type generic_type", _Visitor.visit_type_literal),
        ("struct_type interface_type function_type", _Visitor.visit_type_literal),
        ("composite_literal", _Visitor.visit_composite_literal),
        ("literal_value", _Visitor.visit_elements),
        (" ".join(FUNCTIONS), _Visitor.visit_function),
        ("parameter_declaration variadic_parameter_declaration type_parameter_declaration", _Visitor.visit_field),
        ("type_spec type_alias", _Visitor.visit_type_spec),
        ("var_spec const_spec", _Visitor.visit_value_spec),
        ("short_var_declaration", _Visitor.visit_short_declaration),
        ("range_clause receive_statement", _Visitor.visit_range_or_receive),
        ("block if_statement for_statement expression_switch_statement", _Visitor.visit_block),
        ("expression_case default_case communication_case", _Visitor.visit_block),
        ("type_switch_statement", _Visitor.visit_type_switch),
    )
    for node_type in node_types.split()
}
