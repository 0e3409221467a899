"""Check the arguments of a call against the signature of a function or class in the repo."""

import ast
import re
from collections.abc import Iterator
from typing import NamedTuple

from sayso.languages.core.resolution import Miss, MissKind, Resolution
from sayso.languages.python.lookup.classes import NAMED_TUPLE, PYDANTIC_MODELS, Ancestors, Class, find_opaque_decorator
from sayso.languages.python.lookup.evaluator import Evaluator, Instance, Routine
from sayso.languages.python.lookup.members import find_external_setter, iter_subclasses
from sayso.languages.python.source import syntax
from sayso.languages.python.source.references import Arguments
from sayso.languages.python.source.syntax import Function, get_decorator_names, get_last_name
from sayso.text import format_count

_GENERATES_INIT = {"dataclass", "define", "frozen", "mutable"}
_RENAMES_FIELDS = r"alias_generator|(model|root)_validator\((?!mode=.after)|BaseSettings|model_config *= *\w+\n"


class _Signature(NamedTuple):
    text: str
    positional: list[str] | None  # None for `*args`
    keywords: list[str] | None  # None for `**kwargs`
    required: list[str]


def resolve_arguments(evaluator: Evaluator, path: str, call: Arguments) -> Resolution:
    callee = evaluator.evaluate(path, call.chain)
    if not isinstance(callee, Class | Routine):
        return Resolution.found()
    name = callee.node.name
    signature = _get_class_signature(evaluator, callee) if isinstance(callee, Class) else _get_signature(callee)
    if signature is None:
        if not call.keyword or _declares_keyword(evaluator, callee, call.keyword):
            return Resolution.found()
        return Resolution.unknown(f"a decorator or base class decides what {name} accepts")
    if call.keyword and signature.keywords is not None and call.keyword not in signature.keywords:
        miss = Miss(MissKind.PARAMETER, call.keyword, f"{name} ({callee.path})", candidates=signature.keywords)
    elif not call.keyword and (detail := _find_arity_error(signature, call)):
        if re.search(rf"""["'.]{name}["']""", evaluator.get_source(path).text):
            return Resolution.unknown("this file may patch it")
        miss = Miss(MissKind.SIGNATURE, name, callee.path, detail=detail)
    else:
        return Resolution.found()
    if reason := find_external_setter(evaluator.tree, name) or _find_override(evaluator, callee):
        return Resolution.unknown(reason)
    excerpt = f"{name}({signature.text})"
    return Resolution.missing(miss._replace(subject=miss.name, searched=[callee.path], excerpt=excerpt))


def _find_override(evaluator: Evaluator, callee: Class | Routine) -> str:
    """Return a reason if a subclass may replace `callee`, or else ""."""
    owner = callee if isinstance(callee, Class) else callee.owner
    for subclass in iter_subclasses(evaluator, owner) if owner and not owner.is_exact else ():
        if owner is callee or callee.node.name in subclass.members:
            return f"the subclass {subclass.node.name} may accept it"
    return ""


def _declares_keyword(evaluator: Evaluator, callee: Class | Routine, keyword: str) -> bool:
    owners = evaluator.get_ancestors(callee).classes if isinstance(callee, Class) else []
    nodes = [callee.node, *(node for owner in owners for node in owner.members.get("__init__", ()))]
    parameters = [*(node.args.args + node.args.kwonlyargs) for node in nodes if isinstance(node, Function)]
    return keyword in [parameter.arg for parameter in parameters] + [*_iter_fields(owner.node) for owner in owners]


def _find_arity_error(signature: _Signature, call: Arguments) -> str:
    positional, count = signature.positional, call.positional_count
    if positional is not None and count > len(positional):
        return f"it takes {format_count(len(positional), 'positional argument')}, not {count}"
    if positional is None or not set(call.keywords) <= set(signature.keywords or call.keywords):
        return ""  # An unknown keyword is a reference of its own.
    omitted = [name for name in signature.required if name not in (*positional[:count], *call.keywords)]
    return f"it is called without its required parameter `{omitted[0]}`" if omitted else ""


def _get_signature(routine: Routine) -> _Signature | None:
    if find_opaque_decorator(routine.node) or "fixture" in routine.decorators:
        return None
    arguments = routine.node.args
    positional = [parameter.arg for parameter in (*arguments.posonlyargs, *arguments.args)]
    receiver = positional.pop(0) if routine.is_bound and positional else None
    keywords = [parameter.arg for parameter in (*arguments.args, *arguments.kwonlyargs) if parameter.arg != receiver]
    keyword_defaults = zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True)
    required = positional[: -len(arguments.defaults) or None]
    required += [parameter.arg for parameter, default in keyword_defaults if not default]
    text = ast.unparse(arguments)
    return _Signature(text, None if arguments.vararg else positional, None if arguments.kwarg else keywords, required)


def _get_class_signature(evaluator: Evaluator, callee: Class) -> _Signature | None:
    ancestors = evaluator.get_ancestors(callee)
    if ancestors.may_construct_other_type or any(base.key.startswith("enum:") for base in ancestors.standard):
        return None
    for owner in ancestors.classes:
        if "__init__" in owner.members:
            init = evaluator.find_member(Instance(callee), "__init__")
            may_be_shadowed = ancestors.standard and owner.node is not callee.node
            return _get_signature(init) if isinstance(init, Routine) and not may_be_shadowed else None
        if get_decorator_names(owner.node) & _GENERATES_INIT or NAMED_TUPLE in ancestors.frameworks:
            return _build_field_signature(ancestors)
    if ancestors.frameworks & PYDANTIC_MODELS:
        renames_fields = any(re.search(_RENAMES_FIELDS, owner.text) for owner in ancestors.classes)
        return None if renames_fields else _build_field_signature(ancestors)
    return None if ancestors.standard or ancestors.frameworks else _Signature("", [], [], [])


def _build_field_signature(ancestors: Ancestors) -> _Signature | None:
    nodes = [owner.node for owner in reversed(ancestors.classes)]
    calls = [decorator for node in nodes for decorator in node.decorator_list if isinstance(decorator, ast.Call)]
    if any(syntax.get_argument(call, None, "init", "config") for call in calls):
        return None
    keywords = list(dict.fromkeys(*(name, name.lstrip("_")) for node in nodes for name in _iter_fields(node)))
    fields = _get_ordered_fields(ancestors)
    required = [name for name, has_default in fields.items() if not has_default]
    return _Signature(", ".join(keywords), list(fields) or keywords, keywords, required)


def _get_ordered_fields(ancestors: Ancestors) -> dict[str, bool]:
    """Map each field of a plain named tuple or dataclass to whether it has a default. Other classes give {}."""
    fields: dict[str, bool] = {}
    for owner in reversed(ancestors.classes):
        decorators = [owner.source.qualify_name(syntax.get_callee(node)) for node in owner.node.decorator_list]
        is_plain = NAMED_TUPLE in ancestors.frameworks or decorators == ["dataclasses.dataclass"]
        text = owner.text + "".join(map(ast.unparse, owner.node.decorator_list))
        if not is_plain or re.search(r"(?i)kw_only|\binit *=", text):
            return {}
        for field in owner.node.body:
            if isinstance(field, ast.AnnAssign) and "ClassVar" not in ast.unparse(field.annotation):
                name = get_last_name(field.target)
                fields[name] = field.value is not None or fields.get(name, False)
    return fields


def _iter_fields(node: ast.ClassDef) -> Iterator[str]:
    """Yield the names and aliases of the fields of `node`."""
    for field in node.body:
        if isinstance(field, ast.AnnAssign):
            yield get_last_name(field.target)
            keywords = (part for part in ast.walk(field) if isinstance(part, ast.keyword))
            yield from (*syntax.collect_strings(keyword) for keyword in keywords if "alias" in str(keyword.arg))
        elif isinstance(field, ast.Assign) and get_last_name(field.value).lower() in ("field", "ib", "attrib"):
            yield get_last_name(field.targets[0])
