"""The environment keys that a file reads or sets, and whether the code requires each one."""

import ast
import re
from collections.abc import Callable, Iterator
from itertools import pairwise, takewhile

from sayso.languages.core.facts import EnvAccess, EnvUse
from sayso.languages.python.memoize import memoize
from sayso.languages.python.source import syntax
from sayso.languages.python.source.guards import ends_in_failure, handles_error, iter_conditions
from sayso.languages.python.source.syntax import Function, Scope, Source, get_argument, get_last_name, is_constant

_TOOLCHAIN_KEY = re.compile(r"PYTHON\w*|PYTEST_\w+|VIRTUAL_ENV|CONDA_\w+|TOX_\w+|UV|READTHEDOCS\w*")
# Library functions that raise if a key has no value and no default, with the position of the default.
_STRICT_READERS = {
    **dict.fromkeys(("decouple.config", "decouple.Config", "decouple.AutoConfig", "environs.Env", "environs.env"), 1),
    **dict.fromkeys(("environ.Env", "environ.FileAwareEnv", "envparse.env"), 1),
    "starlette.config.Config": 2,
}
_NON_READING_METHODS = {"read_env", "prefixed", "add_parser", "parser_for", "seal"}
_ACCEPTS_NONE = re.compile("bool|print|isinstance|repr|debug|info|warning|error|getenv|get|any|all")
_SERVICE_SUFFIXES = ("key", "token", "secret", "password", "url", "uri", "dsn", "host", "bucket")

type _Access = tuple[ast.expr, ast.expr | None, EnvAccess]  # an expression, its key and its kind of access
type _Variable = tuple[Scope | str | None, str]  # a scope and a name, or an object's last name and an attribute


def find_direct_uses(source: Source, get_imported_string: Callable[[ast.AST | None], str | None]) -> Iterator[EnvUse]:
    for node, key, access in _list_accesses(source):
        if access is EnvAccess.REQUIRED and _is_tested_first(source, node, key):
            access = EnvAccess.OPTIONAL
        for name in source.get_possible_strings(key) or [get_imported_string(key) or ""]:
            if re.fullmatch(r"[A-Za-z_]\w*", name) and not _TOOLCHAIN_KEY.fullmatch(name):
                yield EnvUse(name, node.lineno, access)
    for call in source.find_calls("update", "dict"):
        yield from (EnvUse(name, call.lineno, EnvAccess.SET) for name in _list_updated_keys(source, call))


def classify_helper_call(source: Source, helper: Function, call: ast.Call) -> EnvAccess | None:
    """Return how `call` accesses a key, if the first parameter of `helper` names one."""
    first_parameter = [parameter for parameter in helper.args.args if parameter.arg not in ("self", "cls")][:1]
    accesses = {access for _, key, access in _list_accesses(source) if source.get_bindings(key) == first_parameter}
    if not first_parameter or not accesses:
        return None
    has_default = not all(is_constant(default, None) for default in helper.args.defaults)
    if accesses == {EnvAccess.REQUIRED} and not has_default and len(call.args) + len(call.keywords) <= 1:
        return EnvAccess.REQUIRED
    return EnvAccess.SET if accesses == {EnvAccess.SET} else EnvAccess.OPTIONAL


@memoize
def _list_accesses(source: Source) -> list[_Access]:
    if not re.search("(?i)env|decouple|starlette.config", source.text):
        return []
    accesses: list[_Access] = []
    for item in source.get_nodes(ast.Subscript):
        if _is_environ(source, item.value) and not isinstance(item.ctx, ast.Del):
            is_store = isinstance(item.ctx, ast.Store)
            accesses.append((item, item.slice, EnvAccess.SET if is_store else _classify_strict_read(source, item)))
    for test in source.get_nodes(ast.Compare):
        if isinstance(test.ops[0], ast.In | ast.NotIn) and _is_environ(source, test.comparators[0]):
            is_fatal = _is_fatal_test(source, test, result_if_unset=isinstance(test.ops[0], ast.NotIn))
            accesses.append((test, test.left, _require_if(is_fatal)))
    for call in source.get_nodes(ast.Call):
        if access := _classify_call(source, call):
            accesses.append((call, get_argument(call, 0, "key", "var", "name"), access))
        elif key := get_argument(call, None, "envvar"):
            accesses.append((call, key, EnvAccess.OPTIONAL))
    return accesses


def _require_if(is_required: object) -> EnvAccess:
    return EnvAccess.REQUIRED if is_required else EnvAccess.OPTIONAL


def _is_environ(source: Source, node: ast.expr | None) -> bool:
    value = source.dereference(node) if node else None
    if isinstance(value, ast.Call) and source.qualify_name(value.func) == "dotenv.dotenv_values":
        return True
    if isinstance(value, ast.Call) and get_last_name(value) in ("copy", "dict"):
        node = syntax.get_receiver(value) or get_argument(value, 0) or node
    return source.qualify_name(node) in ("os.environ", "os.environb", "environ")


def _classify_strict_read(source: Source, node: ast.expr) -> EnvAccess:
    """Classify a read that raises if its key is unset."""
    parent = source.parents[node]
    if isinstance(parent, ast.Compare) and isinstance(source.parents[parent], ast.Assert):
        return EnvAccess.OPTIONAL  # It checks a value that the code under test has set.
    return _require_if(not handles_error(source, node, ("KeyError", "LookupError", "Exception", "")))


def _classify_call(source: Source, call: ast.Call) -> EnvAccess | None:
    name = source.qualify_name(call.func)
    method = get_last_name(call) if _is_environ(source, syntax.get_receiver(call)) else ""
    if name == "os.putenv" or method == "setdefault" or get_last_name(call) == "setenv":
        return EnvAccess.SET
    if method == "pop":
        return EnvAccess.OPTIONAL if len(call.args) > 1 else _classify_strict_read(source, call)
    if name != "os.getenv" and method != "get":
        return _classify_library_call(source, call)
    default = get_argument(call, 1, "default")
    if default is None or is_constant(default, None):
        return _classify_nullable_use(source, call, follow_assignment=True) or EnvAccess.OPTIONAL
    # A helper that receives both the key and the default may receive an empty default.
    bindings = [*source.get_bindings(get_argument(call, 0, "key"))[:1], *source.get_bindings(default)[:1]]
    may_be_empty = is_constant(default, "") or list(map(type, bindings)) == [ast.arg, ast.arg]
    return _require_if(may_be_empty and _is_enforced(source, call))


def _classify_library_call(source: Source, call: ast.Call) -> EnvAccess | None:
    is_direct = source.qualify_name(call.func) in _STRICT_READERS
    function = call.func if is_direct else syntax.get_receiver(call) or call.func
    constructor = source.dereference(function)
    library = source.qualify_name(constructor.func if isinstance(constructor, ast.Call) else function)
    if library not in _STRICT_READERS or get_last_name(call) in _NON_READING_METHODS or get_last_name(call).istitle():
        return None
    keys = source.get_possible_strings(get_argument(call, 0))
    is_in_schema = isinstance(constructor, ast.Call) and get_argument(constructor, None, *keys)
    has_prefix = ".prefixed(" in source.text or "env_prefix" in source.text
    if is_in_schema or has_prefix or get_argument(call, _STRICT_READERS[library], "default"):
        return EnvAccess.OPTIONAL
    return _classify_strict_read(source, call)


def _list_key_variants(source: Source, key: ast.expr | None) -> list[str]:
    return [*source.get_possible_strings(key), ast.dump(key)] if key else []


@memoize
def _index_key_tests(source: Source) -> dict[str, set[ast.AST]]:
    """Map each variant of a key to its optional reads and the expressions that contain one."""
    tests: dict[str, set[ast.AST]] = {}
    for node, key, access in _list_accesses(source):
        for variant in _list_key_variants(source, key) if access is EnvAccess.OPTIONAL else ():
            parents = takewhile(lambda parent: not isinstance(parent, ast.stmt), source.iter_parents(node))
            tests.setdefault(variant, set()).update([node], parents)
    return tests


def _is_tested_first(source: Source, node: ast.expr, key: ast.expr | None) -> bool:
    """Return whether a test such as `if "KEY" in os.environ:` guards the read `node`."""
    key_tests = filter(None, map(_index_key_tests(source).get, _list_key_variants(source, key)))
    return any(source.dereference(test) in tests for tests in key_tests for test, _ in iter_conditions(source, node))


def _list_updated_keys(source: Source, call: ast.Call) -> list[str]:
    """Return the keys that `os.environ.update(...)` or `patch.dict(os.environ, ...)` sets."""
    is_update = get_last_name(call) == "update"
    target = syntax.get_receiver(call) if is_update else get_argument(call, 0)
    if not _is_environ(source, target) and "os.environ" not in source.get_possible_strings(target):
        return []
    keywords = [keyword.arg for keyword in call.keywords if keyword.arg and keyword.arg.isupper()]
    return keywords + [*source.get_strings(mapping) for mapping in call.args if mapping is not target]


def _classify_nullable_use(source: Source, node: ast.AST, *, follow_assignment: bool = False) -> EnvAccess | None:
    """Classify the use of `node`, a value that may be None. Return None if the use is inconclusive."""
    if _is_enforced(source, node):
        return EnvAccess.REQUIRED
    match parent := source.parents[node]:
        case ast.BoolOp() | ast.UnaryOp(op=ast.Not()) | ast.Compare() | ast.If() | ast.While() | ast.Assert():
            return EnvAccess.OPTIONAL
        case ast.IfExp() if parent.test is node:
            return EnvAccess.OPTIONAL
        case ast.Assign() | ast.AnnAssign() if follow_assignment:
            is_declared_str = isinstance(parent, ast.AnnAssign) and get_last_name(parent.annotation) == "str"
            return _classify_variable(source, _find_assigned_variable(source, node)) or _require_if(is_declared_str)
        case ast.NamedExpr():
            return _classify_nullable_use(source, parent)
        case ast.Attribute() | ast.Subscript() | ast.BinOp() | ast.FormattedValue() | ast.Interpolation():
            return EnvAccess.REQUIRED
        case ast.Call():
            return _require_if(not _ACCEPTS_NONE.fullmatch(get_last_name(parent)))
        case ast.keyword(arg=str(name)) if name.lower().endswith(_SERVICE_SUFFIXES):
            return EnvAccess.REQUIRED
        case ast.Return() if isinstance(function := source.scopes[parent].node, Function):
            return EnvAccess.REQUIRED if function.returns and not allows_none(function.returns) else None
    return None


def allows_none(annotation: ast.expr) -> bool:
    return any(is_constant(part, None) or get_last_name(part) == "Optional" for part in ast.walk(annotation))


@memoize
def _classify_variable(source: Source, variable: _Variable | None) -> EnvAccess | None:
    """One read that allows for None makes `variable` optional."""
    accesses = {_classify_nullable_use(source, read) for read in _list_reads(source, variable)} - {None}
    return _require_if(EnvAccess.OPTIONAL not in accesses) if accesses else None


def _is_enforced(source: Source, node: ast.AST) -> bool:
    """Return whether the code fails deliberately if `node`, or the variable that it is assigned to, is empty."""
    return _is_fatal_test(source, node) or _has_fatal_test(source, _find_assigned_variable(source, node))


def _find_assigned_variable(source: Source, node: ast.AST) -> _Variable | None:
    match source.parents[node]:
        case ast.Assign(targets=[ast.Name() as name]) | ast.AnnAssign(target=ast.Name() as name):
            return source.find_owner(name), name.id
        case ast.Assign(targets=[ast.Attribute() as target]) | ast.AnnAssign(target=ast.Attribute() as target):
            return get_last_name(target.value), target.attr
    return None


def _list_reads(source: Source, variable: _Variable | None) -> list[ast.expr]:
    owner, name = variable or (None, "")
    if not isinstance(owner, str):
        return [read for read in source.reads.get(name, ()) if source.find_owner(read) is owner]
    attributes = (node for node in source.get_nodes(ast.Attribute) if node.attr == name)
    return [node for node in attributes if isinstance(node.ctx, ast.Load) and get_last_name(node.value) == owner]


@memoize
def _has_fatal_test(source: Source, variable: _Variable | None) -> bool:
    return any(_is_fatal_test(source, read) for read in _list_reads(source, variable))


def _is_fatal_test(source: Source, node: ast.AST, *, result_if_unset: bool = False) -> bool:
    """Return whether `node` is in a test such as `if not key: raise`. `result_if_unset` is its own truth value."""
    for child, parent in pairwise([node, *source.iter_parents(node)]):
        match parent:
            case ast.UnaryOp(op=ast.Not()):
                result_if_unset = not result_if_unset
            case ast.Compare(ops=[operator], comparators=[ast.Constant(value=None | "")]) if child is parent.left:
                result_if_unset = isinstance(operator, ast.Is | ast.Eq)
            case ast.BoolOp() if isinstance(parent.op, ast.Or) == result_if_unset:
                continue
            case ast.NamedExpr() | ast.Call(func=ast.Name(id="all")):
                continue
            case ast.List() | ast.Tuple() | ast.GeneratorExp() if get_last_name(source.parents[parent]) == "all":
                continue
            case ast.comprehension() if result_if_unset and child in parent.ifs:
                # As in `missing = [key for ... if not getenv(key)]`, followed by `if missing: raise`.
                reads = _list_reads(source, _find_assigned_variable(source, source.parents[parent]))
                tests = (read for read in reads if isinstance(source.parents[read], ast.If))
                return any(_is_fatal_test(source, test, result_if_unset=True) for test in tests)
            case ast.If() if child is parent.test:
                branch = parent.body if result_if_unset else parent.orelse
                return bool(branch) and ends_in_failure(branch)
            case _:
                return isinstance(parent, ast.Assert) and not result_if_unset
    return False
