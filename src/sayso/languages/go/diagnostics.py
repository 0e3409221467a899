"""Turn the lookup of a name, member or call into a `Resolution`."""

from typing import cast

from sayso.languages.core.facts import Reference, ReferenceKind
from sayso.languages.core.resolution import Miss, MissKind, Resolution
from sayso.languages.go import stdlib
from sayso.languages.go.evaluator import Definition, Evaluator, StdItem, Symbol, TypeLiteral
from sayso.languages.go.expressions import Collection, DerivedExpression, Function, Name, Record, TypeExpression
from sayso.languages.go.packages import Package
from sayso.languages.go.uses import Call
from sayso.text import format_count
from sayso.tree.base import get_basename


def resolve_use(evaluator: Evaluator, path: str, reference: Reference) -> Resolution:
    name, expression = reference.subject, cast(TypeExpression | Call, reference.detail)
    if isinstance(expression, Call):
        return _check_call(evaluator.get_symbol(path, expression.callee), name, expression)
    if reference.kind == ReferenceKind.KEYWORD and isinstance(expression, DerivedExpression):
        if not _is_struct(evaluator, evaluator.get_symbol(path, expression.base)):
            return Resolution.found()  # a key in a literal of a map, an array or an external type
    lookup = evaluator.evaluate(path, expression)
    if lookup.unknown_reason:
        return Resolution.unknown(lookup.unknown_reason)
    if lookup.missing_from is None:
        minor = evaluator.project.get_minor_range(path)[0]
        if lookup.added_in <= minor:
            return Resolution.found()
        detail = f"it was added in 1.{lookup.added_in}"
        return Resolution.found(warning=Miss(MissKind.VERSION, name, f"Go 1.{minor}", manifest="go.mod", detail=detail))
    if isinstance(expression, Name):
        return Resolution.missing(_describe_unbound_name(evaluator.get_package(path), name))
    if member_path := lookup.member_path:
        return Resolution.missing(Miss(MissKind.PRIVATE, name, f"the package of {member_path}", searched=[member_path]))
    return Resolution.missing(_describe_missing_member(evaluator, lookup.missing_from, reference))


def _check_call(callee: Symbol, name: str, call: Call) -> Resolution:
    if not isinstance(callee, TypeLiteral) or not isinstance(callee.expression, Function):
        return Resolution.found()
    results, minimum, is_variadic, is_method = callee.expression
    if minimum is None:
        return Resolution.found()
    count, maximum = call.argument_count, minimum + int(is_method and call.may_pass_receiver)
    if count is not None and (count < minimum or (count > maximum and not is_variadic)):
        detail = f"it takes {'at least ' if is_variadic else ''}{format_count(minimum, 'argument')}, not {count}"
    elif call.result_count not in (None, len(results)):
        detail = f"it returns {format_count(len(results), 'value')}, not {call.result_count}"
    else:
        return Resolution.found()
    return Resolution.missing(Miss(MissKind.SIGNATURE, name, callee.path, detail=detail, searched=[callee.path]))


def _is_struct(evaluator: Evaluator, symbol: Symbol) -> bool:
    if isinstance(symbol, StdItem):
        return bool(symbol.name) and stdlib.get_entries(symbol.import_path)[symbol.name].type_text == "struct"
    underlying = evaluator.get_underlying_type(symbol)
    return underlying is not None and isinstance(underlying.expression, Record)


def _describe_unbound_name(package: Package, name: str) -> Miss:
    advice = next((f'Import "{path}".' for path in stdlib.PACKAGES if get_basename(path) == name), "")
    owner, names = f"package {package.name}", _filter_members(package.list_names(), "")
    return Miss(MissKind.UNDEFINED, name, owner, searched=tuple(package.sources), candidates=names, advice=advice)


def _describe_missing_member(evaluator: Evaluator, owner: TypeLiteral | Definition | StdItem, use: Reference) -> Miss:
    miss = Miss(MissKind.MEMBER, use.subject, noun="field or method")
    if isinstance(owner, TypeLiteral):
        names, title = [], _describe_type(owner.expression)
        miss = miss._replace(searched=[owner.path])
    else:
        if isinstance(owner, StdItem):
            package_name, names = owner.import_path, list(stdlib.get_entries(owner.import_path))
            searched = [f"Go {stdlib.VERSION} standard library"]
            miss = miss._replace(searched=searched, advice="Use one that exists.", rule=ReferenceKind.STDLIB)
        else:
            package_name, names = owner.package.name, owner.package.list_names()
            miss = miss._replace(searched=tuple(owner.package.sources))
        names, title = _filter_members(names, owner.name), f"Type {package_name}.{owner.name}"
        if not owner.name:
            title, miss = f"Package {package_name}", miss._replace(noun="exported name")
    underlying = evaluator.get_underlying_type(owner)
    if underlying and isinstance(underlying.expression, Record):
        names += dict(underlying.expression.members)
    if use.kind == ReferenceKind.KEYWORD:
        miss = miss._replace(kind=MissKind.PARAMETER, noun="field")
    return miss._replace(owner=title, candidates=names)


def _filter_members(qualified_names: list[str], type_name: str) -> list[str]:
    """Return the members of `type_name`, or the package-level names if it is ""."""
    return [name.rpartition(".")[2] for name in qualified_names if name.rpartition(".")[0] == type_name]


def _describe_type(expression: TypeExpression) -> str:
    if isinstance(expression, Name):
        return f"Type {expression.name}"
    return "A slice, array or map" if isinstance(expression, Collection) else "This value"
