"""A parsed file with its scopes and constant values, and helpers for `ast` nodes."""

import ast
import warnings
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from types import UnionType
from typing import Any

from sayso.languages.core.facts import ParseError

Function = ast.FunctionDef | ast.AsyncFunctionDef
ImportStatement = ast.Import | ast.ImportFrom
MAX_DEPTH = 12  # the number of names through which one value is followed

_Comprehension = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp
_SCOPE_TYPES = {*Function.__args__, *_Comprehension.__args__, ast.Lambda, ast.ClassDef}
_NAMED_TYPES = {*Function.__args__, ast.ClassDef, ast.ExceptHandler, ast.MatchAs, ast.MatchStar}
_TYPE_PARAMETERS = {ast.TypeVar, ast.ParamSpec, ast.TypeVarTuple}
_SINGLETON_FIELDS = {"ctx", "op", "ops"}  # their nodes are shared, so they have no single parent
_OUTER_SCOPE_FIELDS = {"decorator_list", "bases", "keywords", "returns", "args", "type_params"}


class Scope:
    def __init__(self, node: Any, parent: Scope | None) -> None:
        self.node = node
        self.parent = parent
        self.bindings: dict[str, list[ast.AST]] = {}
        self.declared_owners: dict[str, Scope] = {}  # of the names declared `global` or `nonlocal`

    def bind(self, name: str, node: ast.AST) -> None:
        self.declared_owners.get(name, self).bindings.setdefault(name, []).append(node)

    def find_owner(self, name: str) -> Scope | None:
        """Return the scope whose binding of `name` is visible here."""
        scope: Scope | None = self
        while scope and (name not in scope.bindings or (scope is not self and isinstance(scope.node, ast.ClassDef))):
            scope = scope.parent
        return scope


class Source:
    def __init__(self, text: str) -> None:
        self.text = text
        self.module = parse_module(text)
        self.global_scope = Scope(self.module, None)
        self.globals = self.global_scope.bindings
        self.parents: dict[ast.AST, ast.AST] = {}
        self.scopes: dict[ast.AST, Scope] = {}  # the scope in which each node is evaluated
        self.inner_scopes: dict[ast.AST, Scope] = {self.module: self.global_scope}  # the scope that a node opens
        self._nodes_by_type: dict[type, list[Any]] = defaultdict(list)
        self._index_nodes()

    def get_nodes[Node: ast.AST](self, node_type: type[Node]) -> list[Node]:
        return self._nodes_by_type[node_type]

    def find_calls(self, *names: str) -> list[ast.Call]:
        """Return the calls whose callee has one of `names` as its last name."""
        return [*self._calls_by_name.get(name, ()) for name in names]

    @cached_property
    def _calls_by_name(self) -> dict[str, list[ast.Call]]:
        return _group_by_name(self.get_nodes(ast.Call))

    @cached_property
    def reads(self) -> dict[str, list[ast.Name]]:
        return _group_by_name(name for name in self.get_nodes(ast.Name) if isinstance(name.ctx, ast.Load))

    @cached_property
    def functions(self) -> list[Function]:
        return [*self.get_nodes(ast.FunctionDef), *self.get_nodes(ast.AsyncFunctionDef)]

    @cached_property
    def stored_attributes(self) -> list[ast.Attribute]:
        return [node for node in self.get_nodes(ast.Attribute) if isinstance(node.ctx, ast.Store)]

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    def iter_parents(self, node: ast.AST) -> Iterator[ast.AST]:
        """Yield the nodes that enclose `node`, nearest first."""
        while parent := self.parents.get(node):
            yield parent
            node = parent

    def get_statement(self, node: ast.expr) -> ast.stmt:
        return next(parent for parent in self.iter_parents(node) if isinstance(parent, ast.stmt))

    def find_owner(self, name: ast.Name) -> Scope | None:
        return self.scopes[name].find_owner(name.id)

    def get_bindings(self, node: ast.AST | None) -> list[ast.AST]:
        """Return the nodes that bind the variable `node`, or an empty list if it is not a bound name."""
        return owner.bindings[node.id] if isinstance(node, ast.Name) and (owner := self.find_owner(node)) else []

    def find_reads(self, node: ast.AST) -> list[ast.Name]:
        """Return every read of the variable `node`."""
        bindings = self.get_bindings(node)
        return [read for read in self.reads.get(get_last_name(node), ()) if self.get_bindings(read) is bindings]

    def get_assigned_value(self, target: ast.AST) -> ast.expr | None:
        statement = self.parents.get(target)
        return statement.value if isinstance(statement, ast.Assign | ast.AnnAssign | ast.NamedExpr) else None

    def get_only_value(self, bindings: list[ast.AST]) -> ast.expr | None:
        """Return the assigned value if `bindings` is a single assignment."""
        return self.get_assigned_value(bindings[0]) if len(bindings) == 1 else None

    def dereference(self, node: ast.expr) -> ast.expr:
        """Return the value of a variable that is assigned once, and any other `node` unchanged."""
        return self.get_only_value(self.get_bindings(node)) or node

    def get_constant(self, node: ast.Name | ast.Attribute) -> ast.expr | None:
        """Return the value of `NAME`, `Class.NAME` or `self.NAME`, if this file assigns it once."""
        if isinstance(node, ast.Name):
            return self.get_only_value(self.get_bindings(node))
        owners = self.get_bindings(node.value)
        if isinstance(node.value, ast.Name) and node.value.id in ("self", "cls"):
            owners = [parent for parent in self.iter_parents(node) if isinstance(parent, ast.ClassDef)]
        if not owners or not isinstance(owners[0], ast.ClassDef):
            return None
        return self.get_only_value(self.inner_scopes[owners[0]].bindings.get(node.attr, []))

    def get_string(self, node: ast.AST | None, depth: int = 0) -> str | None:
        """Evaluate a string literal, a constant, or a concatenation of those."""
        match node:
            case _ if depth > MAX_DEPTH:
                return None
            case ast.Constant(value=str(text)):
                return text
            case ast.Name() | ast.Attribute():
                return self.get_string(self.get_constant(node), depth + 1)
            case ast.FormattedValue(format_spec=None):
                return self.get_string(node.value, depth + 1)
            case ast.JoinedStr() | ast.BinOp(op=ast.Add()):
                parts = node.values if isinstance(node, ast.JoinedStr) else [node.left, node.right]
                texts = [self.get_string(part, depth + 1) for part in parts]
                return None if None in texts else "".join(map(str, texts))
        return None

    def get_strings(self, node: ast.expr) -> list[str]:
        """Return the constant strings among the items of a list, tuple or set, or the keys of a dict."""
        return list(filter(None, map(self.get_string, get_items(self.dereference(node)))))

    def get_possible_strings(self, node: ast.AST | None) -> list[str]:
        """Return the value of a constant string, or each value of a variable that loops over constant strings."""
        if text := self.get_string(node):
            return [text]
        bindings = self.get_bindings(node)
        loop = self.parents[bindings[0]] if len(bindings) == 1 else None
        return self.get_strings(loop.iter) if isinstance(loop, ast.For | ast.comprehension) else []

    def get_import_origin(self, alias: ast.alias) -> tuple[str, ...]:
        """Return the module that `alias` imports, followed by the member for a `from` import."""
        statement = self.parents[alias]
        if isinstance(statement, ast.ImportFrom):
            return get_module_name(statement), alias.name
        return (alias.name if alias.asname else alias.name.partition(".")[0],)

    def qualify_name(self, node: ast.AST | None, depth: int = 0) -> str:
        """Return a dotted name such as `os.environ` through any import or alias, a builtin's name, or ""."""
        if isinstance(node, ast.Attribute):
            owner = self.qualify_name(node.value, depth)
            return f"{owner}.{node.attr}" if owner else ""
        if not isinstance(node, ast.Name) or depth > MAX_DEPTH:
            return ""
        bindings = self.get_bindings(node)
        if not bindings:
            return node.id
        if isinstance(bindings[0], ast.alias):
            return ".".join(self.get_import_origin(bindings[0]))
        return self.qualify_name(self.get_only_value(bindings), depth + 1)

    def _index_nodes(self) -> None:
        stack: list[tuple[ast.AST, Scope]] = [(self.module, self.global_scope)]
        while stack:
            node, scope = stack.pop()
            self.scopes[node] = inner_scope = scope
            self._nodes_by_type[type(node)].append(node)
            self._bind_names(node, scope)
            if type(node) in _SCOPE_TYPES:
                self.inner_scopes[node] = inner_scope = Scope(node, scope)
            outer_fields = _OUTER_SCOPE_FIELDS
            if type(node) is ast.comprehension and scope.parent and node is scope.node.generators[0]:
                scope, outer_fields = scope.parent, {"iter"}  # the first iterable is evaluated outside
            for field in reversed(node._fields):
                value = None if field in _SINGLETON_FIELDS else getattr(node, field, None)
                for child in reversed(value) if type(value) is list else (value,):
                    if isinstance(child, ast.AST):
                        self.parents[child] = node
                        stack.append((child, scope if field in outer_fields else inner_scope))

    def _bind_names(self, node: Any, scope: Scope) -> None:
        node_type = type(node)  # This runs for every node, and `is` is much faster than `match`.
        if node_type is ast.Name and type(node.ctx) is ast.Store:
            while isinstance(scope.node, _Comprehension) and isinstance(self.parents[node], ast.NamedExpr):
                scope = scope.parent or self.global_scope
            scope.bind(node.id, node)
        elif node_type is ast.arg:
            self.inner_scopes[self.parents[self.parents[node]]].bind(node.arg, node)
        elif node_type is ast.alias:
            scope.bind(get_bound_name(node), node)
        elif node_type in _NAMED_TYPES and node.name:
            scope.bind(node.name, node)
        elif node_type in _TYPE_PARAMETERS:
            self.global_scope.bind(node.name, node)
        elif node_type is ast.MatchMapping and node.rest:
            scope.bind(node.rest, node)
        elif node_type is ast.Global:
            scope.declared_owners |= dict.fromkeys(node.names, self.global_scope)
        elif node_type is ast.Nonlocal and scope.parent:
            scope.declared_owners |= {name: scope.parent.find_owner(name) or scope for name in node.names}


# Cached by content, so the trees before and after a change share their untouched files.
parse_source = lru_cache(maxsize=256)(Source)


def parse_module(text: str) -> ast.Module:
    """The grammar of the running interpreter includes that of every supported version."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(text)
    except SyntaxError as error:
        raise ParseError(f"it does not parse as Python (line {error.lineno}: {error.msg})") from None
    except (ValueError, RecursionError, MemoryError) as error:
        raise ParseError(f"it does not parse as Python ({error or 'nested too deeply'})") from None


def _group_by_name[Node: ast.AST](nodes: Iterable[Node]) -> dict[str, list[Node]]:
    groups: dict[str, list[Node]] = {}
    for node in nodes:
        groups.setdefault(get_last_name(node), []).append(node)
    return groups


def get_last_name(node: ast.AST | None) -> str:
    """Return `c` for `a.b.c`, `a.b.c(...)` and `a.b.c[...]`."""
    while isinstance(node, ast.Call | ast.Subscript):
        node = node.func if isinstance(node, ast.Call) else node.value
    if isinstance(node, ast.Name):
        return node.id
    return node.attr if isinstance(node, ast.Attribute) else ""


def get_argument(call: ast.Call, position: int | None, *keywords: str) -> ast.expr | None:
    if position is not None and position < len(call.args):
        return call.args[position]
    return next((keyword.value for keyword in call.keywords if keyword.arg in keywords), None)


def get_callee(node: ast.expr) -> ast.expr:
    """Return `f` for both `f(...)` and `f`."""
    return node.func if isinstance(node, ast.Call) else node


def get_receiver(node: ast.expr) -> ast.expr | None:
    """Return `a` for both `a.f(...)` and `a.f`."""
    callee = get_callee(node)
    return callee.value if isinstance(callee, ast.Attribute) else None


def get_items(node: ast.AST) -> list[ast.expr | None]:
    """Return the items of a list, tuple or set, or the keys of a dict."""
    if isinstance(node, ast.Dict):
        return node.keys
    return [*node.elts] if isinstance(node, ast.List | ast.Tuple | ast.Set) else []


def unpack_sequence(node: ast.expr | None) -> list[ast.expr]:
    """Return the items of a list or tuple. Any other expression is a sequence of one."""
    return node.elts if isinstance(node, ast.List | ast.Tuple) else list(filter(None, [node]))


def get_decorator_names(node: Function | ast.ClassDef) -> set[str]:
    return set(map(get_last_name, node.decorator_list))


def get_module_name(statement: ast.ImportFrom) -> str:
    return "." * statement.level + (statement.module or "")


def get_bound_name(alias: ast.alias) -> str:
    return alias.asname or alias.name.partition(".")[0]


def collect_names(node: ast.AST) -> set[str]:
    return set(map(get_last_name, ast.walk(node))) - {""}


def collect_strings(node: ast.AST) -> list[str]:
    return [part.value for part in ast.walk(node) if isinstance(part, ast.Constant) and isinstance(part.value, str)]


def contains_node(node: ast.AST, node_type: type | UnionType) -> bool:
    return any(isinstance(part, node_type) for part in ast.walk(node))


def is_lazy_import(node: ast.AST) -> bool:
    return isinstance(node, ImportStatement) and bool(node.is_lazy)


def is_constant(node: ast.AST | None, *values: object) -> bool:
    return isinstance(node, ast.Constant) and node.value in values


def is_docstring(node: ast.AST | None) -> bool:
    """Any string that is a statement of its own counts."""
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant) and isinstance(node.value.value, str)
