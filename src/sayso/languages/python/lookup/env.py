"""The environment keys that a file reads directly, through the project's helpers, or through settings classes."""

import ast
import re
from collections.abc import Iterator

from sayso.languages.core.facts import EnvAccess, EnvUse
from sayso.languages.python.lookup.classes import Ancestors, Class
from sayso.languages.python.lookup.evaluator import Evaluator, Instance, Routine
from sayso.languages.python.source.chains import build_chain, build_instance_chain
from sayso.languages.python.source.env import allows_none, classify_helper_call, find_direct_uses
from sayso.languages.python.source.syntax import collect_strings, get_argument, get_last_name, is_constant


def find_env_uses(evaluator: Evaluator, path: str) -> Iterator[EnvUse]:
    source = evaluator.get_source(path)

    def get_imported_string(key: ast.AST | None) -> str | None:
        constant = evaluator.find_constant(path, build_chain(source, key))
        return constant.source.get_string(constant.node) if constant else None

    yield from find_direct_uses(source, get_imported_string)
    for call in source.get_nodes(ast.Call):
        if call.args and (key := source.get_string(call.args[0])) and re.fullmatch(r"[A-Z][A-Z0-9_]+", key):
            helper = evaluator.evaluate_node(path, call.func)
            if isinstance(helper, Routine) and (access := classify_helper_call(helper.source, helper.node, call)):
                yield EnvUse(key, call.lineno, access)
    for node in source.get_nodes(ast.ClassDef):
        if node.bases and _list_fields(node):
            ancestors = evaluator.get_ancestors(Class(path, source, node))
            if any("BaseSettings" in map(get_last_name, owner.node.bases) for owner in ancestors.classes):
                yield from _find_settings_keys(evaluator, ancestors)


def _find_settings_keys(evaluator: Evaluator, ancestors: Ancestors) -> Iterator[EnvUse]:
    path, source, node, _ = ancestors.classes[0]
    prefix = next((*_iter_prefixes(owner) for owner in ancestors.classes), "")
    # Only pydantic 1, which has its own BaseSettings, gives an optional field the default None.
    is_pydantic_1 = "pydantic_settings.BaseSettings" not in ancestors.frameworks
    passed_names = {keyword.arg for call in source.find_calls(node.name) for keyword in call.keywords}
    for name, field in _list_fields(node):
        parts = [field.value, *ast.walk(field.annotation)]
        calls = [part for part in parts if isinstance(part, ast.Call) and get_last_name(part) == "Field"]
        alias = next(filter(None, map(_get_alias, calls)), None)
        keys = (collect_strings(source.dereference(alias)) if alias else []) or [prefix + name]
        has_default = _has_default(field, calls) or (is_pydantic_1 and allows_none(field.annotation))
        is_optional = has_default or len(keys) > 1 or name in passed_names or _is_model(evaluator, path, field)
        access = EnvAccess.OPTIONAL if is_optional else EnvAccess.REQUIRED
        yield from (EnvUse(key.upper(), field.lineno, access) for key in keys)


def _list_fields(node: ast.ClassDef) -> list[tuple[str, ast.AnnAssign]]:
    fields = [(get_last_name(field.target), field) for field in node.body if isinstance(field, ast.AnnAssign)]
    fields = [(name, field) for name, field in fields if not name.startswith("_") and name != "model_config"]
    return [(name, field) for name, field in fields if get_last_name(field.annotation) != "ClassVar"]


def _iter_prefixes(owner: Class) -> Iterator[str]:
    """Yield `env_prefix` from a class keyword, from `model_config`, or from an inner `Config` class."""
    for node in ast.walk(owner.node):
        values = []
        match node:
            case ast.keyword(arg="env_prefix") | ast.Assign(targets=[ast.Name(id="env_prefix")]):
                values = [node.value]
            case ast.Dict():
                keys = map(owner.source.get_string, node.keys)
                values = [value for key, value in zip(keys, node.values, strict=True) if key == "env_prefix"]
        yield from (text for text in map(owner.source.get_string, values) if text is not None)


def _get_alias(call: ast.Call) -> ast.expr | None:
    return get_argument(call, None, "validation_alias", "env") or get_argument(call, None, "alias")


def _has_default(field: ast.AnnAssign, field_calls: list[ast.Call]) -> bool:
    defaults = [field.value, *(get_argument(call, 0, "default", "default_factory") for call in field_calls)]
    return any(value and value not in field_calls and not is_constant(value, ...) for value in defaults)


def _is_model(evaluator: Evaluator, path: str, field: ast.AnnAssign) -> bool:
    """A field that is itself a model is filled from keys with other names."""
    value = evaluator.evaluate(path, build_instance_chain(evaluator.get_source(path), field.annotation))
    value_type = value.type if isinstance(value, Instance) else None
    return isinstance(value_type, Class) and not evaluator.get_ancestors(value_type).standard
