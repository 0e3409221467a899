"""Evaluate a chain through the repo's modules, classes and functions."""

import ast
import re
from contextlib import suppress
from typing import NamedTuple

from sayso.languages.core.facts import ParseError
from sayso.languages.core.files import require_text
from sayso.languages.python.lookup import classes
from sayso.languages.python.lookup.classes import Absent, Ancestors, Class, Uncertain
from sayso.languages.python.lookup.imports import ImportResolver
from sayso.languages.python.lookup.modules import Module
from sayso.languages.python.lookup.stdlib import Entry
from sayso.languages.python.memoize import memoize
from sayso.languages.python.project.index import ProjectIndex
from sayso.languages.python.source import chains, syntax
from sayso.languages.python.source.chains import OWN_FILE, Chain, Step, build_chain, build_instance_chain
from sayso.languages.python.source.dynamic import may_define_dynamically
from sayso.languages.python.source.syntax import Function, Source
from sayso.tree.base import Tree, iter_ancestors, join_path

_MAX_DEPTH = 24  # the number of definitions through which one chain is followed


class Instance(NamedTuple):
    type: Class | Entry


class Routine(NamedTuple):
    path: str
    source: Source
    node: Function
    owner: Class | None = None  # the class through which it was accessed
    is_bound: bool = False

    @property
    def decorators(self) -> set[str]:
        return syntax.get_decorator_names(self.node)


class Deferred(NamedTuple):
    """A coroutine, a context manager or an external method: a value that becomes `result` after `step`."""

    step: Step
    result: Value


class Container(NamedTuple):
    element: Instance
    is_mapping: bool = False


class Constant(NamedTuple):
    path: str
    source: Source
    node: ast.expr


# None is a value from outside the repo, or one that is known only at run time.
type Value = Module | Entry | Class | Instance | Routine | Deferred | Container | None
type Lookup = Value | Absent | Uncertain


class Evaluator:
    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.projects = ProjectIndex(tree)
        self.imports = ImportResolver(self.projects)
        self._values: dict[tuple[str, Chain], Value] = {}
        self._ancestors: dict[ast.ClassDef, Ancestors] = {}
        self._depth = 0

    @memoize
    def get_source(self, path: str) -> Source:
        return syntax.parse_source(require_text(self.tree, path))

    def evaluate(self, path: str, chain: Chain | None) -> Value:
        if chain is None or self._depth > _MAX_DEPTH:
            return None
        if (path, chain) not in self._values:
            self._values[path, chain] = None  # the value of a definition that depends on itself
            self._depth += 1
            try:
                with suppress(ParseError):
                    self._values[path, chain] = self._follow_chain(path, chain)
            finally:
                self._depth -= 1
        return self._values[path, chain]

    def evaluate_node(self, path: str, node: ast.AST) -> Value:
        return self.evaluate(path, build_chain(self.get_source(path), node))

    def get_ancestors(self, owner: Class) -> Ancestors:
        if owner.node not in self._ancestors:
            self._ancestors[owner.node] = Ancestors([owner], [], set(), f"{owner.node.name} inherits from itself")
            bases: dict[ast.expr, object] = {}
            for node in (base.value if isinstance(base, ast.Subscript) else base for base in owner.node.bases):
                base = self.evaluate_node(owner.path, node)
                bases[node] = self.get_ancestors(base) if isinstance(base, Class) else base
            self._ancestors[owner.node] = classes.merge_ancestors(owner, bases)
        return self._ancestors[owner.node]

    def find_member(self, owner: Value, name: str) -> Lookup:
        match owner:
            case Module():
                return self._find_module_member(owner, name, set())
            case (Class() as owner_class) | Instance(type=Class() as owner_class):
                return self._find_class_member(owner_class, name, is_instance=isinstance(owner, Instance))
            case (Entry() as entry) | Instance(type=Entry() as entry) if entry.returns_own_class(name):
                return Deferred(Step.CALL, Instance(entry))
            case Entry() if (member := owner.find_member(name)) and member.key:
                return member
        return None

    def find_constant(self, path: str, chain: Chain | None) -> Constant | None:
        """Return the value of `chain` if it is a variable of another module of the repo that is assigned once."""
        module = self.evaluate(path, chain.owner) if chain and chain.steps and chain.module != OWN_FILE else None
        if chain and isinstance(module, Module) and module.file:
            with suppress(ParseError):
                source = self.get_source(module.file)
                if value := source.get_only_value(source.globals.get(chain.steps[-1], [])):
                    return Constant(module.file, source, value)
        return None

    def list_fixture_files(self, path: str) -> list[str]:
        conftests = (join_path(directory, "conftest.py") for directory in iter_ancestors(path))
        return list(filter(self.tree.is_file, (path, *conftests)))

    def find_fixture(self, path: str, name: str) -> Routine | None:
        with suppress(ParseError):
            for file in self.list_fixture_files(path):
                if name in (self.tree.read_text(file) or "") and name in self.get_source(file).globals:
                    value = self.evaluate(file, Chain(OWN_FILE, (name,)))
                    return value if isinstance(value, Routine) and "fixture" in value.decorators else None
        return None

    def list_star_imported_names(self, path: str) -> set[str]:
        """Return the names that `import *` brings into `path` from the repo's other modules."""
        if re.search(r"import +\*", self.tree.read_text(path) or ""):
            with suppress(ParseError):
                if isinstance(result := self._find_star_imported(path, "", {path}), Absent):
                    return set(result.candidates) - {"*"}
        return set()

    def _follow_chain(self, path: str, chain: Chain) -> Value:
        match chain:
            case Chain(module=name, steps=[]):
                return self.imports.get_module(path) if name == OWN_FILE else self.imports.find_module(path, name)
            case Chain(steps=[Step.FIXTURE, name]):
                return self._infer_result(fixture) if (fixture := self.find_fixture(path, name)) else None
        result = self._apply_step(self.evaluate(path, chain.owner), chain.steps[-1])
        if isinstance(result, Absent) and chain.owner == Chain(OWN_FILE):
            return self.evaluate(path, Chain("builtins", chain.steps))
        return None if isinstance(result, Absent | Uncertain) else result

    def _apply_step(self, owner: Value, step: str) -> Lookup:
        match step, owner:
            case _, Deferred() if step == owner.step:
                return owner.result
            case Step.CALL, Class():
                return None if self.get_ancestors(owner).may_construct_other_type else Instance(owner)
            case Step.CALL, Entry(is_class=True) if owner.name not in ("type", "super"):
                return Instance(owner)
            case Step.CALL, Routine():
                return self._infer_result(owner)
            case Step.INSTANCE, Class():
                return Instance(owner._replace(is_exact=False))
            case Step.INSTANCE, Entry(name="str" | "pathlib.Path" | "datetime.datetime" | "list"):
                return Instance(owner)  # other standard types are often annotated where a subclass is meant
            case Step.SUBCLASS, Class():
                return owner._replace(is_exact=False)
            case Step.ITERABLE | Step.MAPPING, Instance(type=Class()):
                return Container(owner, is_mapping=step == Step.MAPPING)
            case (Step.SUBSCRIPT, Container()) | (Step.ITERATE, Container(is_mapping=False)):
                return owner.element
            case "get" | "pop", Container():
                return Deferred(Step.CALL, owner.element)
            case "values", Container(is_mapping=True):
                return Deferred(Step.CALL, Container(owner.element))
            case Step.DIVIDE, Instance(type=Entry(name="pathlib.Path")):
                return owner
            case Step.ENTER, _:
                return self._enter_context(owner)
        return self.find_member(owner, step) if step.isidentifier() else None

    def _enter_context(self, manager: Value) -> Value:
        methods = (self.find_member(manager, name) for name in ("__enter__", "__aenter__"))
        value = next((self._infer_result(method) for method in methods if isinstance(method, Routine)), None)
        return value.result if isinstance(value, Deferred) and value.step is Step.AWAIT else value

    def _infer_result(self, routine: Routine) -> Value:
        is_context = any(name.endswith("contextmanager") for name in routine.decorators)
        yields = _list_operands(routine, ast.Yield)
        # A generator's result is unknown, unless a decorator turns the yielded value into the result.
        is_unwrapped = yields and (is_context or "fixture" in routine.decorators)
        is_generator = yields or _list_operands(routine, ast.YieldFrom)
        if (is_generator and not is_unwrapped) or classes.find_opaque_decorator(routine.node):
            return None
        result = self._infer_operand(routine, yields)
        if is_context:
            return Deferred(Step.ENTER, result)
        return Deferred(Step.AWAIT, result) if isinstance(routine.node, ast.AsyncFunctionDef) else result

    def _infer_operand(self, routine: Routine, yields: list[ast.expr | None]) -> Value:
        """Return the value that `routine` yields, or else the value that it returns."""
        node, source, owner = routine.node, routine.source, routine.owner
        operands = yields or _list_operands(routine, ast.Return)
        returns_self = operands and all(isinstance(value, ast.Name) and value.id == "self" for value in operands)
        if owner and routine.is_bound and (returns_self or syntax.get_last_name(node.returns) == "Self"):
            return Instance(owner)
        if node.returns and not yields:
            return self.evaluate(routine.path, build_instance_chain(source, node.returns))
        may_be_overridden = owner and not owner.is_exact
        return None if may_be_overridden else self.evaluate(routine.path, _merge_operands(source, operands))

    def _find_module_member(self, module: Module, name: str, visited: set[str]) -> Lookup:
        submodule, names = self.imports.find_submodule(module, name), []
        if module.file:
            try:
                source = self.get_source(module.file)
            except ParseError as error:
                return submodule or Uncertain(f"{module.file} may define it, but {error}")
            bindings = source.globals.get(name, [])
            if submodule:
                # `from .cli import cli` gives one name two values, and which one is meant depends on the use.
                origins = {source.get_import_origin(node) if isinstance(node, ast.alias) else () for node in bindings}
                return submodule if origins <= {(".", name)} else None
            if bindings or name.startswith("__"):
                return self._evaluate_bindings(module.file, source, bindings)
            result = self._find_star_imported(module.file, name, visited | {module.file})
            if not isinstance(result, Absent):
                return result
            if may_define_dynamically(source, name):
                return Uncertain(f"{module.file} creates names at run time")
            names = [*source.globals, *result.candidates]
        elif submodule or not module.directories:
            return submodule
        return Absent((*names, *self.imports.list_submodules(module)), (module.location,))

    def _find_star_imported(self, path: str, name: str, visited: set[str]) -> Lookup:
        source = self.get_source(path)
        candidates: list[str] = []
        for alias in reversed(source.globals.get("*", [])):
            origin = source.get_import_origin(alias)[0] if isinstance(alias, ast.alias) else ""
            module = self.imports.find_module(path, origin)
            if isinstance(module, Module) and module.file not in visited:
                result = self._find_module_member(module, name, visited)
                if not isinstance(result, Absent):
                    return result
                candidates += result.candidates
            elif module is None or (isinstance(module, Entry) and (module.find_member(name) or module.is_dynamic)):
                return Uncertain(f"{path} may get it from `from {origin} import *`")
        return Absent(tuple(candidates))

    def _evaluate_bindings(self, path: str, source: Source, bindings: list[ast.AST]) -> Value:
        match bindings:
            case [ast.ClassDef() as node]:
                return Class(path, source, node)
            case [ast.FunctionDef() | ast.AsyncFunctionDef() as node]:
                return Routine(path, source, node)
        return self.evaluate(path, chains.merge_bindings(source, bindings))

    def _find_class_member(self, owner: Class, name: str, *, is_instance: bool) -> Lookup:
        ancestors = self.get_ancestors(owner)
        definers = [ancestor for ancestor in ancestors.classes if name in ancestor.members]
        if not definers:
            return ancestors.find_external_member(name)
        source, bindings = definers[0].source, definers[0].members[name]
        match value := self._evaluate_bindings(definers[0].path, source, bindings):
            case Routine(node=node, decorators=decorators) if node is bindings[0]:
                if decorators & {"property", "cached_property"}:
                    chain = build_instance_chain(source, node.returns)
                    return self.evaluate(value.path, chain) if is_instance else None
                if ancestors.unknown_reason and definers[0].node is not owner.node:
                    return None  # An unreadable base may override it.
                is_bound = "classmethod" in decorators or (is_instance and "staticmethod" not in decorators)
                return value._replace(owner=owner, is_bound=is_bound)
            case Class() if value.node is bindings[0]:
                return value._replace(is_exact=owner.is_exact)
        return _widen_attribute(owner, source, bindings, value) if is_instance and len(definers) == 1 else None


def _widen_attribute(owner: Class, source: Source, bindings: list[ast.AST], value: Value) -> Value:
    """Return what an instance attribute may hold, given that its `bindings` assign `value`."""
    parents = [source.parents[node] for node in bindings if isinstance(node, ast.Name)]
    match value:
        case _ if any(isinstance(parent, ast.Assign | ast.NamedExpr) for parent in parents):
            return None  # A value in the class body may be a descriptor or an enum member.
        case Instance(type=Class() as value_class):
            return Instance(value_class._replace(is_exact=False))
    return value if isinstance(value, Container) or (isinstance(value, Instance) and owner.is_exact) else None


def _list_operands(routine: Routine, node_type: type[ast.Return | ast.Yield | ast.YieldFrom]) -> list[ast.expr | None]:
    source = routine.source
    return [node.value for node in source.get_nodes(node_type) if source.scopes[node].node is routine.node]


def _merge_operands(source: Source, operands: list[ast.expr | None]) -> Chain | None:
    results = {build_chain(source, value) for value in operands if value and not syntax.is_constant(value, None)}
    return results.pop() if len(results) == 1 else None
