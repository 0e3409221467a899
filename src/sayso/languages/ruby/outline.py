"""The classes and modules that a Ruby file opens, and what it defines in each."""

import re
from collections.abc import Iterator
from functools import lru_cache

from tree_sitter import Node

from sayso.languages.core.facts import Statement
from sayso.languages.core.syntax import get_field_text, get_text, get_tokens
from sayso.languages.ruby.calls import get_argument, get_arguments, get_method_name, get_receiver_text
from sayso.languages.ruby.nodes import CONSTANTS, METHODS, NAMESPACES, get_field, get_statements, iter_parents
from sayso.languages.ruby.source import Source

type Nesting = tuple[str, ...]  # the full names of the enclosing classes and modules, outermost first
type MethodTable = dict[str, list[Node | None]]  # None is a method without a `def`, such as an accessor

TOP_LEVEL = "Object"
_ACCESSORS = re.compile(r"[mc]?attr(_reader|_writer|_accessor)?|class_attribute|def_(instance_)?delegators?|delegate")
# Calls in a class body that define no method.
_INERT_CALLS = re.compile(
    r"(private|public)(_class_method)?|protected|module_function|(private|deprecate)_constant|require(_relative)?"
    r"|autoload|freeze|raise|warn|(undef|remove)_method|ruby2_keywords|.*\?"
)
_METAPROGRAMMING = re.compile(
    r"\b((method|const)_missing|define_(singleton_)?method|const_set|(class|module|instance)_(eval|exec)"
    r"|self\.(included|extended|inherited|prepended)|singleton_class|extend(?=[ (]+@?[a-z])(?![ (]+self\b))\b"
)


class ClassBody:
    """One `class` or `module` block, one `Struct.new` or `Data.define`, or the top level of a file."""

    def __init__(self, nesting: Nesting, node: Node, superclass: str = "") -> None:
        self.nesting = nesting  # ends with its own name
        self.name = nesting[-1] if nesting else TOP_LEVEL
        self.node = node
        self.superclass = superclass
        self.included: list[str] = []
        self.extended: list[str] = []
        self.methods: MethodTable = {}
        self.class_methods: MethodTable = {}
        self.constants: set[str] = set()
        self.nested_bodies: list[ClassBody] = []
        self.unknown_reason = ""  # why it may have members that are not listed here

    def add_statement(self, source: Source, node: Node, methods: MethodTable) -> None:
        """Record what `node` defines. A plain `def` adds to `methods`."""
        name = get_field_text(node, "name")
        if node.type in NAMESPACES:
            superclass = get_field_text(node, "superclass").lstrip("< ")
            self.nested_bodies.append(ClassBody(_extend_nesting(self.nesting, name), node, superclass))
        elif node.type in METHODS:
            (methods if node.type == "method" else self.class_methods).setdefault(name, []).append(node)
        elif node.type == "alias":
            methods.setdefault(name.lstrip(":"), []).append(None)
        elif node.type == "singleton_class":
            for statement in get_statements(node):
                self.add_statement(source, statement, self.class_methods)
        elif node.type in ("assignment", "operator_assignment"):
            self._add_assignment(source, get_field(node, "left") or node, get_field(node, "right") or node)
        else:
            if node.type in ("call", "identifier") and get_receiver_text(node) in ("", "self"):
                self._add_call(source, node, methods)
            for child in node.named_children:
                if child.child_count:
                    self.add_statement(source, child, methods)

    def _add_assignment(self, source: Source, target: Node, value: Node) -> None:
        receiver, block = get_receiver_text(value), get_field(value, "block")
        if target.type in CONSTANTS and f"{receiver}.{get_method_name(value)}" in ("Struct.new", "Data.define"):
            record = ClassBody(_extend_nesting(self.nesting, get_text(target)), block or target, receiver)
            record.methods = {name: [None] for item in get_arguments(value) for name in source.evaluate_strings(item)}
            if len(record.methods) != len(get_arguments(value)):
                record.unknown_reason = f"{record.name} has computed fields"
            self.nested_bodies.append(record)
            return
        for node in target.named_children if target.type == "left_assignment_list" else [target]:
            if node.type in CONSTANTS:
                self.constants.add(_extend_nesting(self.nesting, get_text(node))[-1])
        if block:  # its constants belong to the enclosing scope, but its methods do not
            self.add_statement(source, block, {})

    def _add_call(self, source: Source, call: Node, methods: MethodTable) -> None:
        name, arguments = get_method_name(call), get_arguments(call)
        symbols = [*source.evaluate_strings(argument) for argument in arguments]
        has_literal_names = 0 < len(arguments) <= len(symbols) and not source.get_option(call, "prefix")
        if name in ("include", "prepend", "extend"):
            mixins = self.extended if name == "extend" or methods is self.class_methods else self.included
            mixins += [get_text(argument) for argument in arguments if argument.type != "self"]
        elif name == "autoload" and symbols:
            self.constants.add(_extend_nesting(self.nesting, symbols[0])[-1])
        elif name == "alias_method" and has_literal_names:
            methods[symbols[0]] = [None]
        elif _ACCESSORS.fullmatch(name) and has_literal_names:
            is_class_level = name.startswith(("mattr", "cattr", "class_"))
            for table in (self.methods, self.class_methods) if is_class_level else (methods,):
                table.update({symbol: [None] for symbol in symbols})
        elif self.nesting and not _INERT_CALLS.fullmatch(name):
            self.unknown_reason = self.unknown_reason or f"`{name}` in {self.name} may define it"


def get_nesting(node: Node) -> Nesting:
    for parent, child in iter_parents(node):
        if parent.type in NAMESPACES and child == get_field(parent, "body"):
            return _extend_nesting(get_nesting(parent), get_field_text(parent, "name"))
    return ()


def _extend_nesting(nesting: Nesting, name: str) -> Nesting:
    is_absolute = not nesting or name.startswith(("::", f"{nesting[0]}::"))
    return (*nesting, name.removeprefix("::") if is_absolute else f"{nesting[-1]}::{name}")


@lru_cache(maxsize=256)
def get_class_bodies(source: Source) -> list[ClassBody]:
    bodies = [ClassBody((), source.root)]
    for body in bodies:
        statements = get_statements(body.node)
        for statement in statements:
            body.add_statement(source, statement, body.methods)
        bodies += body.nested_bodies
        code = "\n".join(get_text(node) for node in statements if node.type not in NAMESPACES)
        if body.nesting and (match := _METAPROGRAMMING.search(code)):
            body.unknown_reason = f"{body.name} uses `{match[1]}`"
        if re.search(r"(?m)^\s*(module_function|extend self)\b", get_text(body.node)):
            body.class_methods = body.methods | body.class_methods
    return bodies


def get_definitions(source: Source) -> dict[str, str]:
    definitions: dict[str, str] = {}
    for body in get_class_bodies(source):
        definitions |= dict.fromkeys(body.constants, "")
        for name, nodes in (body.methods | body.class_methods).items():
            definitions[f"{body.name}.{name}"] = " ".join(map(format_signature, nodes))
        if body.nesting:
            constructor = definitions.get(f"{body.name}.initialize", "")
            definitions[body.name] = " ".join([body.superclass, *body.included, *body.extended, constructor]).strip()
    return definitions


def format_signature(method: Node | None) -> str:
    return get_field_text(method, "parameters") or "()" if method else ""


def iter_statements(source: Source) -> Iterator[Statement]:
    """Yield the top-level statements. Magic comments count, because they change how the file runs."""
    for comment in source.find_nodes("comment")[:3]:
        if re.match(r"#\s*(-\*-.*)?(frozen_string_literal|(en)?coding):", get_text(comment)):
            yield Statement("", tuple(get_text(comment).split()))
    for node in get_statements(source.root):
        is_import = get_method_name(node) in ("require", "require_relative")
        name = source.evaluate_string(get_argument(node)) if is_import else get_field_text(node, "name")
        yield Statement(name or "", get_tokens(node), is_import)
