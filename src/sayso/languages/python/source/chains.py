"""An expression as a sequence of steps from a module: `Bucket(5).take` is app.limits, Bucket, a call, take.

A chain contains no nodes or line numbers, so it compares equal across edits and can be evaluated in either tree.
"""

import ast
import re
from enum import StrEnum
from typing import NamedTuple

from sayso.languages.python.memoize import memoize
from sayso.languages.python.source import syntax
from sayso.languages.python.source.syntax import MAX_DEPTH, Function, Scope, Source, get_last_name, is_constant

OWN_FILE = ""
_LITERAL_TYPES = {ast.List: "list", ast.ListComp: "list", ast.Dict: "dict", ast.DictComp: "dict", ast.Set: "set"}
_ITERABLES = {"list", "List", "set", "Set", "frozenset", "Sequence", "Iterable", "Iterator", "Collection", "deque"}
_MAPPINGS = {"dict", "Dict", "Mapping", "MutableMapping", "defaultdict"}
_NARROWING_CALLS = ("isinstance", "issubclass", "hasattr", "getattr", "setattr", "type", "assertIsInstance")


class Step(StrEnum):
    """The steps other than attribute names."""

    CALL = "()"
    AWAIT = "<await>"
    ENTER = "<with>"
    INSTANCE = "<instance>"  # of this class or of any subclass
    SUBCLASS = "<subclass>"  # this class or any subclass
    ITERABLE = "<iterable>"  # an iterable of these
    MAPPING = "<mapping>"  # a mapping whose values are these
    ITERATE = "<for>"
    SUBSCRIPT = "[]"
    DIVIDE = "/"
    FIXTURE = "<fixture>"  # the next step names a pytest fixture


class Chain(NamedTuple):
    module: str  # with its leading dots if relative
    steps: tuple[str, ...] = ()

    @property
    def owner(self) -> Chain:
        return Chain(self.module, self.steps[:-1])


def extend_chain(chain: Chain | None, step: str) -> Chain | None:
    return Chain(chain.module, (*chain.steps, step)) if chain else None


def build_chain(source: Source, node: ast.AST | None, depth: int = 0) -> Chain | None:
    """Return None if the file's own syntax does not determine the value of `node`."""

    def add_step(operand: ast.AST, step: str) -> Chain | None:
        return extend_chain(build_chain(source, operand, depth + 1), step)

    match node:
        case _ if node is None or depth > MAX_DEPTH:
            return None
        case ast.Name(id=name):
            owner = source.find_owner(node)
            if owner is None or (owner is source.global_scope and not isinstance(owner.bindings[name][0], ast.alias)):
                return Chain(OWN_FILE, (name,))
            return _build_variable_chain(source, owner, name, depth)
        case ast.Attribute():
            return add_step(node.value, node.attr)
        case ast.Call(func=ast.Name(id="super"), args=[]):
            base = _find_super_class(source, node)
            return add_step(base, Step.CALL) if base else None
        case ast.Call(func=ast.Attribute(attr="get" | "pop"), args=[_, default]) if not is_constant(default, None):
            return None  # the default may be of another type
        case ast.Call():
            return add_step(node.func, Step.CALL)
        case ast.BinOp(op=ast.Div()):
            return add_step(node.left, Step.DIVIDE)
        case ast.Subscript(slice=ast.Tuple(elts=[inner, *_])) if get_last_name(node) == "Annotated":
            return build_chain(source, inner, depth + 1)
        case ast.Subscript() if not isinstance(node.slice, ast.Slice):
            return add_step(node.value, Step.SUBSCRIPT)
        case ast.Await():
            return add_step(node.value, Step.AWAIT)
        case ast.Constant(value=str()) | ast.JoinedStr():
            return Chain("builtins", ("str", Step.CALL))
        case ast.TemplateStr():
            return Chain("string.templatelib", ("Template", Step.CALL))
    return Chain("builtins", (_LITERAL_TYPES[type(node)], Step.CALL)) if type(node) in _LITERAL_TYPES else None


def _find_super_class(source: Source, call: ast.Call) -> ast.expr | None:
    """With a single base, `super()` has that base's members, unless the class is a mixin."""
    method = source.scopes[call].node
    owner = source.parents.get(method)
    if not isinstance(method, Function) or not isinstance(owner, ast.ClassDef) or len(owner.bases) != 1:
        return None
    is_unbound = method.name in ("__new__", "__init_subclass__", "__class_getitem__")
    return None if is_unbound or is_mixin(owner) else owner.bases[0]


def is_mixin(node: ast.ClassDef) -> bool:
    return "mixin" in node.name.lower()


@memoize
def _build_variable_chain(source: Source, owner: Scope, name: str, depth: int) -> Chain | None:
    chain = merge_bindings(source, owner.bindings[name], depth + 1)
    is_declared_type = chain and {Step.INSTANCE, Step.SUBCLASS, Step.ITERATE, Step.SUBSCRIPT} & set(chain.steps)
    return None if is_declared_type and (owner, name) in _find_narrowed_variables(source) else chain


@memoize
def _find_narrowed_variables(source: Source) -> set[tuple[Scope | None, str]]:
    """Return the variables whose type the code tests. They may have more members than their declared type."""
    operands = [*call.args for call in source.find_calls(*_NARROWING_CALLS)]
    operands += [statement.subject for statement in source.get_nodes(ast.Match)]
    return {(source.find_owner(node), node.id) for node in operands if isinstance(node, ast.Name) and node.id != "self"}


def is_narrowed(source: Source, node: ast.expr) -> bool:
    """Return whether the code tests the type of an expression such as `self.stream` or `rows[0]`."""
    dumps = _index_narrowed_expressions(source).get((source.scopes[node], type(node)))
    return dumps is not None and ast.dump(node) in dumps


@memoize
def _index_narrowed_expressions(source: Source) -> dict[tuple[Scope, type], set[str]]:
    dumps: dict[tuple[Scope, type], set[str]] = {}
    for call in source.find_calls(*_NARROWING_CALLS):
        for operand in call.args[:1]:
            dumps.setdefault((source.scopes[call], type(operand)), set()).add(ast.dump(operand))
    return dumps


def merge_bindings(source: Source, bindings: list[ast.AST], depth: int = 0) -> Chain | None:
    """Return the chain on which all `bindings` of a variable agree, ignoring a placeholder None."""
    typed = {node for node in bindings if isinstance(source.parents[node], ast.AnnAssign)}
    bindings = [node for node in bindings if node in typed or not is_constant(source.get_assigned_value(node), None)]
    if typed:
        bindings = [node for node in bindings if not isinstance(source.parents[node], ast.AugAssign)]
    if len(bindings) > MAX_DEPTH or (len(bindings) > 1 and depth > MAX_DEPTH // 3):
        return None
    chains = {_build_binding_chain(source, node, depth + 1) for node in bindings}
    return chains.pop() if len(chains) == 1 else None


def _build_binding_chain(source: Source, node: ast.AST, depth: int) -> Chain | None:
    match node, source.parents[node]:
        case ast.alias() as alias, _:
            origin = source.get_import_origin(alias)
            return Chain(origin[0], origin[1:])
        case ast.arg() as parameter, ast.arguments() as signature:
            return _build_parameter_chain(source, parameter, signature, depth)
        case _, ast.AnnAssign(annotation=annotation):
            return build_instance_chain(source, annotation, depth)
        case _, ast.withitem(context_expr=context):
            return extend_chain(build_chain(source, context, depth), Step.ENTER)
        case ast.Name() | ast.Attribute(), ast.For(iter=iterable) | ast.comprehension(iter=iterable):
            return extend_chain(build_chain(source, iterable, depth), Step.ITERATE)
    return build_chain(source, source.get_assigned_value(node), depth)


def _build_parameter_chain(source: Source, parameter: ast.arg, signature: ast.arguments, depth: int) -> Chain | None:
    function, name = source.parents[signature], parameter.arg
    if not isinstance(function, Function) or parameter in (signature.vararg, signature.kwarg):
        return None
    if parameter.annotation and name != "self":
        return build_instance_chain(source, parameter.annotation, depth)
    owner = source.scopes[function].node
    if not isinstance(owner, ast.ClassDef) or [parameter] != [*signature.posonlyargs, *signature.args][:1]:
        return Chain(OWN_FILE, (Step.FIXTURE, name)) if _receives_shared_fixture(source, function, name) else None
    decorators = syntax.get_decorator_names(function)
    expected_name, step = ("cls", Step.SUBCLASS) if "classmethod" in decorators else ("self", Step.INSTANCE)
    if name != expected_name or parameter.annotation or "staticmethod" in decorators:
        return None
    return extend_chain(_build_class_chain(source, owner), step)


def _receives_shared_fixture(source: Source, function: Function, name: str) -> bool:
    """Return whether only a fixture of this file or of a conftest.py can supply the parameter `name`."""
    owner, marks = source.scopes[function].node, list(function.decorator_list)
    if isinstance(owner, ast.ClassDef) and not owner.bases and name not in source.inner_scopes[owner].bindings:
        marks += owner.decorator_list
        owner = source.scopes[owner].node
    is_plain = all(re.match(r"pytest\.(mark\.|fixture)", mark) and name not in mark for mark in map(ast.unparse, marks))
    is_fixture = "fixture" in map(get_last_name, marks) and function.name != name
    return (function.name.startswith("test") or is_fixture) and is_plain and owner is source.module


def _build_class_chain(source: Source, node: ast.AST) -> Chain | None:
    if isinstance(node, ast.ClassDef):
        return extend_chain(_build_class_chain(source, source.scopes[node].node), node.name)
    return Chain(OWN_FILE) if node is source.module else None


def build_instance_chain(source: Source, annotation: ast.expr | None, depth: int = 0) -> Chain | None:
    """Return the chain of a value of the type `annotation`, if that names a single class, optional or not."""
    name = get_last_name(annotation)
    match annotation:
        case ast.BinOp(left=inner, op=ast.BitOr(), right=ast.Constant(value=None)):
            return build_instance_chain(source, inner, depth)
        case ast.Subscript(slice=inner) if name in ("Optional", "Final", "ClassVar"):
            return build_instance_chain(source, inner, depth)
        case ast.Subscript(slice=ast.Tuple(elts=[inner, *_])) if name == "Annotated":
            return build_instance_chain(source, inner, depth)
        case ast.Subscript(slice=inner) if name in _ITERABLES:
            return extend_chain(build_instance_chain(source, inner, depth), Step.ITERABLE)
        case ast.Subscript(slice=ast.Tuple(elts=[_, inner])) if name in _MAPPINGS:
            return extend_chain(build_instance_chain(source, inner, depth), Step.MAPPING)
        case ast.Constant(value=str(class_name)) if class_name in source.globals:
            return Chain(OWN_FILE, (class_name, Step.INSTANCE))
        case ast.Name() | ast.Attribute():
            return extend_chain(build_chain(source, annotation, depth + 1), Step.INSTANCE)
    return None
