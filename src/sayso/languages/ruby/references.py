"""Everything that a Ruby file assumes to exist: required files, constants, methods and their keywords."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from sayso.languages.core.facts import Reference, ReferenceKind
from sayso.languages.core.paths import FROM_FILE, AnchoredPath
from sayso.languages.core.syntax import get_field_text, get_line, get_text
from sayso.languages.ruby.calls import get_argument, get_arguments, get_method_name, get_pairs, get_receiver_text
from sayso.languages.ruby.control_flow import is_rescued, iter_conditions
from sayso.languages.ruby.nodes import BLOCKS, CONSTANTS, METHODS, NAMESPACES, find_enclosing, get_field, get_scope
from sayso.languages.ruby.outline import Nesting, get_nesting
from sayso.languages.ruby.paths import evaluate_path
from sayso.languages.ruby.source import Source

_FEATURE_TEST = re.compile(r"defined\?|respond_to\?|RUBY_\w+|VERSION|(?i:platform|jruby|windows)|loaded_specs|ENV\b")
_CONSTANT_PATH = re.compile(r"(::)?[A-Z]\w*(::[A-Z]\w*)*")
_PATTERN_BINDING = re.compile(r"\(\?<\w|\bin +[\[{(\w].*:|=> *[{\[]")
_ITERATOR = r"each\w*|(flat_|filter_)?map|select|reject|find|sum|times|(any|all|none)\?|\w+_by|inject|reduce|tap|loop"


class RequiredFeature(NamedTuple):
    feature: str
    is_conditional: bool


class Constant(NamedTuple):
    """Only the last segment of `text` is checked, since each earlier one is a reference of its own."""

    text: str
    nesting: Nesting


class MethodCall(NamedTuple):
    """A call on a constant, on an instance of one, or on `self`."""

    receiver: Constant
    method: str
    on_instance: bool = False
    on_self: bool = False
    keyword: str = ""


def find_references(source: Source) -> Iterator[Reference]:
    for node in source.find_calls("require", "require_relative", "autoload"):
        yield from _find_require_references(source, node)
    for node in source.find_nodes(*CONSTANTS):
        if _is_constant_read(node) and (constant := _parse_constant(node)) and not _is_guarded(node):
            yield Reference(ReferenceKind.SYMBOL, constant.text.lstrip(":"), get_line(node), constant)
    for node in source.find_nodes("call"):
        yield from _find_call_references(source, node)
    for node in source.find_nodes("identifier"):
        if _is_bare_call(source, node) and (call := _parse_self_call(node, get_text(node))) and not _is_guarded(node):
            yield Reference(ReferenceKind.SYMBOL, call.method, get_line(node), call)


def _find_require_references(source: Source, call: Node) -> Iterator[Reference]:
    name, arguments, line = get_method_name(call), get_arguments(call), get_line(call)
    is_kernel_call = get_receiver_text(call) in ("", "Kernel") and len(arguments) == (2 if name == "autoload" else 1)
    if not is_kernel_call or is_rescued(call, "(Load|Script)Error|Exception"):
        return
    is_conditional = name == "autoload" or bool(find_enclosing(call, "rescue")) or _is_guarded(call)
    features = source.evaluate_strings(arguments[-1])
    for feature in filter(None, features):
        if name == "require_relative":
            yield Reference(ReferenceKind.MODULE, feature, line, AnchoredPath(FROM_FILE, "..").join(feature))
        elif not feature.startswith(("/", "~")):
            yield Reference(ReferenceKind.IMPORT, feature, line, RequiredFeature(feature, is_conditional))
    path = None if features else evaluate_path(source, arguments[-1])
    if path and path.anchor == FROM_FILE and path.is_repo_relative:
        yield path.to_reference(line)._replace(kind=ReferenceKind.MODULE)


def _is_constant_read(node: Node) -> bool:
    """Return False if `node` is being defined, names a method, or is the last segment of a longer path."""
    parent = node.parent or node
    is_assigned = parent.type.endswith("assignment") and get_field(parent, "left") == node
    is_name = node in (get_field(parent, "name"), get_field(parent, "method"))
    return not (is_assigned or is_name or parent.type == "left_assignment_list")


def _parse_constant(node: Node | None) -> Constant | None:
    is_path = node and node.type in CONSTANTS and _CONSTANT_PATH.fullmatch(get_text(node))
    return Constant(get_text(node), get_nesting(node)) if node and is_path else None


def _is_guarded(node: Node) -> bool:
    """Return whether the code around `node` tests that its name exists, or expects the error for its absence."""
    for parent in find_enclosing(node, "unary", "call"):
        if parent.type == "unary" and get_text(parent).startswith("defined?"):
            return True
        if get_method_name(parent) in ("to", "assert_raises", "assert_raise", "must_raise"):
            if re.search("(Name|NoMethod|Argument|Load)Error", get_field_text(parent, "arguments")):
                return True
    return any(map(_FEATURE_TEST.search, iter_conditions(node))) or is_rescued(node, "(Name|NoMethod)Error")


def _find_call_references(source: Source, node: Node) -> Iterator[Reference]:
    name, receiver = get_method_name(node), get_field(node, "receiver")
    is_setter = node.parent and node.parent.type == "assignment" and get_field(node.parent, "left") == node
    if not re.fullmatch(r"[a-z_]\w*[?!]?", name) or name == "super" or is_setter:
        return
    if stub := _parse_stub(source, node):
        receiver, name = stub
    call = _parse_call(source, receiver, name) if receiver and receiver.type != "self" else _parse_self_call(node, name)
    if call and not _is_guarded(node):
        yield Reference(ReferenceKind.SYMBOL, name, get_line(get_field(node, "method") or node), call)
        for pair in () if stub else get_pairs(node):
            if keyword := source.get_key(pair):
                yield Reference(ReferenceKind.KEYWORD, keyword, get_line(pair), call._replace(keyword=keyword))


def _parse_stub(source: Source, call: Node) -> tuple[Node, str] | None:
    """Return the object and method of minitest's `Thing.stub(:name)` or RSpec's `allow(Thing).to receive(:name)`."""
    receiver, argument = get_field(call, "receiver"), get_argument(call)
    if get_method_name(call) == "to" and get_method_name(receiver) in ("allow", "expect"):
        while argument and get_method_name(argument) != "receive":
            argument = get_field(argument, "receiver")
        receiver, argument = get_argument(receiver), get_argument(argument)
    elif get_method_name(call) != "stub":
        return None
    name = source.evaluate_string(argument)
    return (receiver, name) if receiver and name else None


def _parse_call(source: Source, receiver: Node, name: str) -> MethodCall | None:
    if constant := _parse_constant(receiver):
        return MethodCall(constant, name)
    value = source.resolve_value(receiver)
    constant = _parse_constant(get_field(value, "receiver")) if get_method_name(value) == "new" else None
    if not constant or constant.text.lstrip(":") in ("Class", "Module", "Struct"):
        return None
    variable = re.escape(get_text(receiver))
    has_singleton = rf"def {variable}\.|<< *{variable}|{variable}\.(extend|\w*singleton)"
    if value != receiver and re.search(has_singleton, source.text):
        return None
    if receiver.type == "instance_variable" and re.search(rf"attr_(writer|accessor).*:{variable[1:]}\b", source.text):
        return None
    return MethodCall(constant, name, on_instance=True)


def _parse_self_call(node: Node, name: str) -> MethodCall | None:
    """Return None inside a block other than an iterator's, because a block may run with another `self`."""
    parents = find_enclosing(node, *METHODS, *NAMESPACES, *BLOCKS, "singleton_class")
    iterator_blocks = [parent for parent in parents if re.fullmatch(_ITERATOR, get_method_name(parent.parent))]
    types = [parent.type for parent in parents if parent.type not in BLOCKS or parent not in iterator_blocks]
    match types[:2]:
        case ["method", "class" | "singleton_class"] | ["singleton_method", "class" | "module"]:
            if nesting := get_nesting(node):
                on_instance = types[:2] == ["method", "class"]
                return MethodCall(Constant(f"::{nesting[-1]}", nesting), name, on_instance, on_self=True)
    return None


def _is_bare_call(source: Source, identifier: Node) -> bool:
    """An identifier that is not a local variable calls a method."""
    name, parent, scope = get_text(identifier), identifier.parent or identifier, get_scope(identifier)
    if scope.type not in METHODS or (scope, name) in source.binding_counts or re.fullmatch(r"it|_\d|__\w+__", name):
        return False
    if identifier in (get_field(parent, "method"), get_field(parent, "name")):
        return False
    return parent.type not in ("alias", "undef", "setter") and not _PATTERN_BINDING.search(get_text(scope))
