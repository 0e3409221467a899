"""Find the keys of environment schemas: zod, valibot, yup, Joi, ArkType, envalid, t3-env and env-schema."""

import re
from collections.abc import Iterator
from itertools import islice

from tree_sitter import Node

from sayso.languages.core.facts import EnvAccess, EnvUse
from sayso.languages.core.syntax import get_line, get_text
from sayso.languages.node.source import js
from sayso.languages.node.source.nodes import get_children, get_field, get_first_child, get_type
from sayso.languages.node.source.parsing import Source
from sayso.languages.node.source.scopes import MAX_HOPS, resolve_value

_VALIDATE_FUNCTION = r"(?i)parse|valid|cleanEnv|assert|decode|cast|^envsafe$"
_OBJECT_BUILDERS = ("object", "strictObject", "looseObject", "extend", "shape", "keys", "type", "Object", "Struct")
_OPTIONAL_MARKER = r"(?i)\b(optional|nullish|default|devDefault|prefault|catch|fallback|undefined)\b"


def find_validated_uses(source: Source, env_object: Node) -> Iterator[EnvUse]:
    """Yield the fields of the schema that validates `env_object`, or an object literal built from it."""
    literals = (ancestor for ancestor, _ in islice(js.iter_enclosing(env_object), 3) if ancestor.type == "object")
    value = env_object if js.find_call_taking(env_object) else next(literals, env_object)
    call = js.find_call_taking(value)
    if re.search(_VALIDATE_FUNCTION, js.get_callee_name(call)):
        other_arguments = [argument for argument in js.get_arguments(call) if not js.contains(argument, value)]
        for schema in (js.get_receiver(call), *other_arguments[:1]):
            yield from _iter_fields(source, schema)


def find_library_schema_uses(source: Source) -> Iterator[EnvUse]:
    """Yield the fields of schemas that are passed to a library which reads the environment itself."""
    for token in source.find_names("createEnv", "envsafe", "envSchema", "forRoot"):
        options = resolve_value(source, js.get_argument(js.find_call_to(token)))
        if get_text(token) == "envsafe":
            yield from _iter_fields(source, options)
        for section in ("server", "client", "shared", "validationSchema"):
            yield from _iter_fields(source, js.get_property(options, section))
        json_schema = resolve_value(source, js.get_property(options, "schema"))
        required_keys = set(map(js.get_string, get_children(js.get_property(json_schema, "required"))))
        for key, rule in js.iter_entries(resolve_value(source, js.get_property(json_schema, "properties"))):
            if key:
                is_required = key in required_keys and js.get_property(rule, "default") is None
                yield EnvUse(key, get_line(rule), EnvAccess.REQUIRED if is_required else EnvAccess.OPTIONAL)


def _iter_fields(source: Source, node: Node | None, max_hops: int = MAX_HOPS) -> Iterator[EnvUse]:
    schema = resolve_value(source, node) if max_hops else None
    if get_type(schema) == "call_expression":
        method = js.get_callee_name(schema)
        if method != "partial":
            yield from _iter_fields(source, js.get_receiver(schema), max_hops - 1)
        if method in (*_OBJECT_BUILDERS, "merge", "and", "pipe"):
            yield from _iter_fields(source, js.get_argument(schema), max_hops - 1)
    for key, rule in js.iter_entries(schema):
        if key is None:
            yield from _iter_fields(source, get_first_child(rule), max_hops - 1)
        elif re.fullmatch(r"[A-Z][A-Z0-9_]*\??", key):
            is_required = not key.endswith("?") and _is_required(source, rule)
            yield EnvUse(key.rstrip("?"), get_line(rule), EnvAccess.REQUIRED if is_required else EnvAccess.OPTIONAL)


def _is_required(source: Source, rule: Node) -> bool:
    if (arktype_rule := js.get_string(rule)) is not None:
        return not re.search(r"=|\?|undefined", arktype_rule)
    head = rule
    while inner := get_field(head, "function") or get_field(head, "object"):
        head = inner
    # A rule that starts with a helper from this file inherits the helper's default.
    code = re.sub(r"""(['"`]).*?\1""", "", get_text(rule) + get_text(resolve_value(source, head)))
    is_optional_by_default = re.match(r"(?i)(joi|yup)\b", code) and ".required(" not in code
    return not is_optional_by_default and not re.search(_OPTIONAL_MARKER, code)
