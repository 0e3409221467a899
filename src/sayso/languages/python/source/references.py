"""The modules, members and parameters that a file assumes to exist."""

import ast
import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from sayso.languages.core.facts import Reference, ReferenceKind
from sayso.languages.python.source import guards, syntax
from sayso.languages.python.source.chains import OWN_FILE, Chain, build_chain, is_narrowed
from sayso.languages.python.source.guards import IMPORT_ERRORS, Guard, get_guard, handles_error
from sayso.languages.python.source.syntax import Source, get_argument, get_last_name, get_module_name

_SUPPRESSION = re.compile(r"#.*(noqa: ?[\w, ]*F82[12]|(type|ty|pyright): ?ignore|undefined-variable|no-member)")
_DOTTED_NAME = re.compile(r"\.*[A-Za-z_]\w*(\.[A-Za-z_]\w*)*")
# Functions that import their first argument, each with its `DottedName.may_be_alias`.
_LOADERS = {
    **dict.fromkeys(("django.urls.include", "django.conf.urls.include", "pkgutil.resolve_name"), False),
    **dict.fromkeys(("django.utils.module_loading.import_string", "werkzeug.utils.import_string"), False),
    **dict.fromkeys(("uvicorn.run", "uvicorn.Config"), True),
}
_DJANGO_IMPORTS = re.compile(
    r"(INSTALLED|THIRD_PARTY|LOCAL|PROJECT)_APPS|MIDDLEWARE|AUTHENTICATION_BACKENDS|ROOT_URLCONF|[AW]SGI_APPLICATION"
)
_PATCHER = re.compile(r".*(mock|mocker|monkeypatch)\.(patch(\.(object|multiple|dict))?|setattr|delattr|spy)")
_PATCH_OPTIONS = {"target", "spec", "spec_set", "autospec", "new_callable"}


class Import(NamedTuple):
    module: str
    name: str = ""  # of `from module import name`; a separate `Member` checks that it exists
    guard: Guard = Guard()
    fallback_for: tuple[str, ...] = ()  # the modules whose import decides whether this one runs


class Member(NamedTuple):
    """The last step of `chain`. Each earlier step is a reference of its own."""

    chain: Chain
    guard: Guard = Guard()
    is_called: bool = False
    is_patched: bool = False
    is_suppressed: bool = False  # a comment tells the type checker or linter to ignore its line


class Arguments(NamedTuple):
    """Either one `keyword` of a call, or the call's `positional_count` and all its `keywords`."""

    chain: Chain
    keyword: str = ""
    positional_count: int = 0
    keywords: tuple[str, ...] = ()


class DottedName(NamedTuple):
    """A name in a string, such as the target of `mock.patch` or an entry point."""

    name: str
    may_be_alias: bool = False  # if so, it is checked only when it starts with a module of the repo


def find_references(source: Source) -> Iterator[Reference]:
    yield from _find_imports(source)
    yield from _find_unbound_names(source)
    yield from _find_names_in_settings(source)
    for argv in (node.elts for node in source.get_nodes(ast.List) if len(node.elts) > 2):
        if source.qualify_name(argv[0]) == "sys.executable" and source.get_string(argv[1]) == "-m":
            yield from _reference_dotted_names(source, argv[2:3], may_be_alias=True)
    for attribute in source.get_nodes(ast.Attribute):
        chain = build_chain(source, attribute) if isinstance(attribute.ctx, ast.Load) else None
        if chain and (isinstance(attribute.value, ast.Name) or not is_narrowed(source, attribute.value)):
            yield from _reference_member(source, attribute, chain, "AttributeError")
    yield from (*_find_call_references(source, call) for call in source.get_nodes(ast.Call))


def _find_unbound_names(source: Source) -> Iterator[Reference]:
    for name, reads in source.reads.items():
        if name not in source.globals and not name.startswith("__"):
            for read in reads:
                # A name that is a statement of its own is there to raise NameError.
                if not source.get_bindings(read) and not isinstance(source.parents[read], ast.Expr):
                    yield from _reference_member(source, read, Chain(OWN_FILE, (name,)), "NameError")


def _find_call_references(source: Source, call: ast.Call) -> Iterator[Reference]:
    yield from _find_arguments(source, call)
    name = source.qualify_name(call.func)
    if name in ("importlib.import_module", "__import__"):
        yield from _find_dynamic_import(source, call)
    elif name in _LOADERS and not handles_error(source, call, IMPORT_ERRORS):
        yield from _reference_dotted_names(source, call.args[:1], may_be_alias=_LOADERS[name])
    elif get_last_name(call) in ("patch", "object", "multiple", "dict", "setattr", "delattr", "spy"):
        if match := _PATCHER.fullmatch(name or ast.unparse(call.func)):
            yield from _find_patch_targets(source, call, match[2])


def _find_imports(source: Source) -> Iterator[Reference]:
    skip_scopes = {source.scopes[call] for call in source.find_calls("importorskip")}
    for alias in source.get_nodes(ast.alias):
        statement = source.parents[alias]
        if handles_error(source, statement, IMPORT_ERRORS, is_optional_feature=True):
            continue
        if syntax.is_lazy_import(statement) and guards.handles_lazy_import_error(source, alias):
            continue
        guard, preferred = get_guard(source, statement), tuple(_find_preferred_modules(source, statement))
        parent = source.parents[statement]
        follows_probe = isinstance(parent, ast.Try) and statement in parent.orelse
        if follows_probe or skip_scopes & {source.global_scope, source.scopes[statement]}:
            guard = guard._replace(is_conditional=True)
        if not isinstance(statement, ast.ImportFrom):
            yield Reference(ReferenceKind.IMPORT, alias.name, alias.lineno, Import(alias.name, "", guard, preferred))
            continue
        module, name = get_module_name(statement), alias.name.strip("*")
        kind = ReferenceKind.MODULE if statement.level else ReferenceKind.IMPORT
        yield Reference(kind, module, statement.lineno, Import(module, name, guard, preferred))
        if name and not preferred:
            yield Reference(ReferenceKind.SYMBOL, name, alias.lineno, Member(Chain(module, (name,)), guard))


def _find_preferred_modules(source: Source, statement: ast.AST) -> Iterator[str]:
    """For a `statement` in the `except ImportError` or `else` clause of a `try`, yield what the `try` imports."""
    for child, parent in pairwise([statement, *source.iter_parents(statement)]):
        if isinstance(parent, ast.Try) and child not in parent.body:
            caught_names = {*guards.get_caught_names(handler) for handler in parent.handlers}
            for node in parent.body if caught_names & {*IMPORT_ERRORS, "Exception", ""} else ():
                if isinstance(node, syntax.ImportStatement):
                    yield get_module_name(node) if isinstance(node, ast.ImportFrom) else node.names[0].name


def _find_names_in_settings(source: Source) -> Iterator[Reference]:
    """Yield the names in the global variables that Python, pytest or Django looks up."""
    for name, bindings in source.globals.items():
        if name not in ("__all__", "pytest_plugins") and not _DJANGO_IMPORTS.fullmatch(name):
            continue
        for statement in (source.parents[binding] for binding in bindings):
            if not isinstance(statement, ast.Assign | ast.AnnAssign | ast.AugAssign):
                continue
            entries = _list_entries(statement.value)
            if name != "__all__":
                # An unconditional Django setting must be importable. pytest also accepts a plugin's short name.
                may_be_alias = name == "pytest_plugins" or source.parents[statement] is not source.module
                yield from _reference_dotted_names(source, entries, may_be_alias=may_be_alias)
                continue
            for entry in entries:
                if (exported_name := source.get_string(entry)) and exported_name.isidentifier():
                    yield from _reference_member(source, entry, Chain(OWN_FILE, (exported_name,)), "NameError")


def _list_entries(value: ast.expr | None) -> list[ast.expr]:
    if isinstance(value, ast.BinOp):
        return [*_list_entries(side) for side in (value.left, value.right) if not isinstance(side, ast.Constant)]
    return syntax.unpack_sequence(value) if isinstance(value, ast.List | ast.Tuple | ast.Constant) else []


def _reference_dotted_names(source: Source, nodes: list[ast.expr], *, may_be_alias: bool) -> Iterator[Reference]:
    for node in nodes:
        name = (source.get_string(node) or "").replace(":", ".")
        if _DOTTED_NAME.fullmatch(name) and not name.startswith("."):
            yield Reference(ReferenceKind.SYMBOL, name, node.lineno, DottedName(name, may_be_alias))


def _reference_member(source: Source, node: ast.expr, chain: Chain, error: str) -> Iterator[Reference]:
    if not handles_error(source, node, (error,)):
        line, parent = node.end_lineno or node.lineno, source.parents[node]
        is_called = isinstance(parent, ast.Call) and parent.func is node
        member = Member(chain, get_guard(source, node), is_called, is_suppressed=_is_suppressed(source, line))
        yield Reference(ReferenceKind.SYMBOL, chain.steps[-1], line, member)


def _is_suppressed(source: Source, line: int) -> bool:
    return line <= len(source.lines) and bool(_SUPPRESSION.search(source.lines[line - 1]))


def _find_arguments(source: Source, call: ast.Call) -> Iterator[Reference]:
    chain = build_chain(source, call.func)
    if not chain or not chain.steps or _is_suppressed(source, call.lineno):
        return
    if handles_error(source, call, ("TypeError",)) or get_guard(source, call).is_conditional:
        return
    lines = {keyword.arg: keyword.lineno for keyword in call.keywords if keyword.arg}
    yield from (Reference(ReferenceKind.KEYWORD, name, line, Arguments(chain, name)) for name, line in lines.items())
    if len(lines) == len(call.keywords) and not any(isinstance(value, ast.Starred) for value in call.args):
        arguments = Arguments(chain, "", len(call.args), tuple(lines))
        yield Reference(ReferenceKind.KEYWORD, get_last_name(call), call.lineno, arguments)


def _find_dynamic_import(source: Source, call: ast.Call) -> Iterator[Reference]:
    module, package_node = source.get_string(get_argument(call, 0, "name")) or "", get_argument(call, 1, "package")
    if module.startswith(".") and source.qualify_name(package_node) != "__package__":
        package = source.get_string(package_node)
        module = package + module if package and not module.startswith("..") else ""
    if _DOTTED_NAME.fullmatch(module) and not handles_error(source, call, IMPORT_ERRORS, is_optional_feature=True):
        yield Reference(ReferenceKind.IMPORT, module, call.lineno, Import(module, "", get_guard(source, call)))


def _find_patch_targets(source: Source, call: ast.Call, method: str) -> Iterator[Reference]:
    if get_argument(call, None, "create", "raising") or handles_error(source, call, ("AttributeError",)):
        return
    target, names = get_argument(call, 0, "target", "in_dict"), []
    if method == "patch.multiple":
        names = [keyword.arg for keyword in call.keywords if keyword.arg and keyword.arg not in _PATCH_OPTIONS]
    elif method not in ("patch", "patch.dict") and (name := source.get_string(get_argument(call, 1, "attribute"))):
        names = [name]
    if text := source.get_string(target):
        dotted_names = [f"{text}.{name}" for name in names] if method == "patch.multiple" else [text]
        for name in filter(_DOTTED_NAME.fullmatch, dotted_names):
            yield Reference(ReferenceKind.SYMBOL, name, call.lineno, DottedName(name))
    elif owner := build_chain(source, target):
        for name in names:
            member = Member(Chain(owner.module, (*owner.steps, name)), get_guard(source, call), is_patched=True)
            yield Reference(ReferenceKind.SYMBOL, name, call.lineno, member)
