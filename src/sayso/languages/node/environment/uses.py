"""Find the reads and writes of environment keys in a file."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from sayso.languages.core.facts import EnvAccess, EnvUse
from sayso.languages.core.syntax import get_field_text, get_line, get_text
from sayso.languages.node.environment.optionality import classify_read, classify_variable
from sayso.languages.node.environment.schemas import find_library_schema_uses, find_validated_uses
from sayso.languages.node.lookup.modules import ModuleResolver
from sayso.languages.node.source import js
from sayso.languages.node.source.imports import list_imports
from sayso.languages.node.source.nodes import get_children, get_field, get_type
from sayso.languages.node.source.origins import GLOBAL, THIS_FILE, trace_origin
from sayso.languages.node.source.parsing import Source, read_source
from sayso.languages.node.source.scopes import find_binding, find_uses, resolve_string, resolve_value
lazy from sayso.languages.node.lookup.symbols import SymbolResolver

_ENV_OWNERS = ("process", "import.meta", "Bun", "Deno", "globalThis.process", "global.process", "globalThis.Deno")
_TOOL_KEYS = r"NODE_\w+|npm_\w+|INIT_CWD|JEST_WORKER_ID|VITEST(_\w+)?|NEXT_(RUNTIME|PHASE)|TEST_(WORKER|PARALLEL)_INDEX"
_VITE_KEYS = ("MODE", "DEV", "PROD", "SSR", "BASE_URL", "SITE", "ASSETS_PREFIX", "LEGACY", "TEST")
_PROCESS = r"process|require\(.(node:)?process.\)"
_THROWING_GETTER = r"(?i)(require|must|assert|ensure)\w*env\w*$|env\w*(required|orthrow|orfail)$|getOrThrow$"


def find_env_uses(modules: ModuleResolver, path: str) -> Iterator[EnvUse]:
    source = read_source(modules.tree, path)
    env_objects = list(_find_env_objects(source))
    uses = [*find_library_schema_uses(source), *(*find_validated_uses(source, node) for node in env_objects)]
    # A schema decides whether its keys are required, regardless of how they are read.
    schema_keys = {use.key for use in uses}
    uses += (use for node in env_objects for use in _find_object_uses(source, node) if use.key not in schema_keys)
    uses += (*_find_imported_keys(source), *_find_getter_calls(modules, source, path), *_find_declared_keys(source))
    return (use for use in uses if not re.fullmatch(_TOOL_KEYS, use.key))


def _find_env_objects(source: Source) -> Iterator[Node]:
    """Yield each expression that evaluates to the whole environment."""
    for token in source.find_names("env"):
        parent = token.parent or token
        if token.type == "property_identifier" and get_field_text(parent, "object").rstrip("?") in _ENV_OWNERS:
            yield parent
        elif parent.type == "object_pattern" and re.fullmatch(_PROCESS, get_field_text(parent.parent, "value")):
            yield from find_uses(source, token)
    for load in list_imports(source):
        if load.specifier in ("process", "node:process") or load.specifier.startswith("$env/dynamic/"):
            for node in (name.node for name in load.names if name.exported == "env"):
                yield from find_uses(source, get_field(node, "alias") or get_field(node, "name") or node)


def _find_object_uses(source: Source, env_object: Node) -> Iterator[EnvUse]:
    parent = js.get_outermost(env_object).parent or env_object
    target = get_field(parent, "name") or get_field(parent, "left") or get_field(parent, "pattern")
    if parent.type in js.ACCESSES:
        ignored_keys = _VITE_KEYS if get_text(env_object) == "import.meta.env" else ()
        yield from (use for use in _find_access_uses(source, parent) if use.key not in ignored_keys)
    elif parent.type == "variable_declarator" and target and target.type == "identifier":
        aliases = (use for use in find_uses(source, target) if use.start_byte > parent.end_byte)
        yield from (*_find_object_uses(source, alias) for alias in aliases)
    elif parent.type in ("variable_declarator", "assignment_pattern", "required_parameter"):
        yield from _find_destructured_keys(source, target)
    elif js.get_callee(parent.parent) == "Object.assign" and js.get_argument(parent.parent) == env_object:
        entries = js.iter_entries(js.get_argument(parent.parent, 1))
        yield from (EnvUse(key, get_line(value), EnvAccess.SET) for key, value in entries if key)


def _find_destructured_keys(source: Source, pattern: Node | None) -> Iterator[EnvUse]:
    for key, name, has_default in js.iter_pattern_entries(pattern):
        if key and key not in _VITE_KEYS:
            access = EnvAccess.OPTIONAL if has_default else classify_variable(source, name, key)
            yield EnvUse(key, get_line(name), access)


def _find_access_uses(source: Source, node: Node) -> Iterator[EnvUse]:
    index = get_field(node, "index")
    if call := js.find_call_to(node):  # Deno.env.get('KEY')
        key, method = resolve_string(source, js.get_argument(call)), js.get_accessed_name(node)
        if key and method in ("get", "set"):
            yield EnvUse(key, get_line(call), EnvAccess.SET if method == "set" else classify_read(source, call))
    elif key := js.get_accessed_name(node) or resolve_string(source, index):
        yield EnvUse(key, get_line(node), EnvAccess.SET if js.is_assigned(node) else classify_read(source, node))
    elif index and index.type == "identifier" and not js.is_assigned(node) and (binding := find_binding(source, index)):
        yield from _find_variable_keys(source, binding.scope, classify_read(source, node))


def _find_variable_keys(source: Source, scope: Node, access: EnvAccess) -> Iterator[EnvUse]:
    """For `process.env[name]`, yield the keys that `scope`, the loop or function that declares `name`, receives."""
    iteration_call = js.find_call_taking(scope)
    if iterable := get_field(scope, "right") or js.get_receiver(iteration_call):
        if js.get_callee_name(iteration_call) == "filter" and re.search(rb"throw |exit\(1", source.data):
            access = EnvAccess.REQUIRED  # The code collects the unset keys in order to report them.
        binding = find_binding(source, iterable) if iterable.type == "identifier" else None
        passed_arrays = map(js.get_argument, _find_calls(source, binding.scope)) if binding else ()
        elements = (*get_children(resolve_value(source, array)) for array in (iterable, *passed_arrays))
        yield from (EnvUse(key, get_line(element), access) for element in elements if (key := js.get_string(element)))
        return
    for call in _find_calls(source, scope):
        if key := resolve_string(source, js.get_argument(call)):
            yield EnvUse(key, get_line(call), _classify_getter_call(call, scope, access))


def _find_calls(source: Source, function: Node) -> Iterator[Node]:
    name = get_field(function, "name") or get_field(function.parent, "name")
    return filter(None, map(js.find_call_to, find_uses(source, name) if name and function.type in js.FUNCTIONS else ()))


def _classify_getter_call(call: Node, getter: Node, access: EnvAccess) -> EnvAccess:
    """`access` classifies the read in `getter`. One that takes a fallback and throws requires the key without it."""
    if js.get_argument(call, 1):
        return EnvAccess.OPTIONAL
    parameters = get_children(get_field(getter, "parameters"))
    takes_fallback = len(parameters) > 1 and "=" not in get_text(parameters[1])
    return EnvAccess.REQUIRED if takes_fallback and "throw " in get_text(getter) else access


def _find_getter_calls(modules: ModuleResolver, source: Source, path: str) -> Iterator[EnvUse]:
    """Yield the keys in calls such as `requireEnv('KEY')`, known by the callee's name or by its imported definition."""
    for literal in source.find_matches(rb"""\(\s*(['"][A-Z][A-Z0-9_]+['"])"""):
        if not (call := js.find_call_taking(literal)):
            continue
        key, callee = get_text(literal)[1:-1], js.get_callee(call)
        is_env_var_chain = callee == "env.get" and js.get_accessed_name(call.parent) == "required"
        if js.get_callee_name(call) == "stubEnv":
            yield EnvUse(key, get_line(call), EnvAccess.SET)
        elif is_env_var_chain or (re.search(_THROWING_GETTER, callee) and len(js.get_arguments(call)) == 1):
            yield EnvUse(key, get_line(call), EnvAccess.REQUIRED)
        origin = trace_origin(source, get_field(call, "function"))
        if origin and origin.module not in (GLOBAL, THIS_FILE):
            getter = SymbolResolver(modules).find_function(path, origin)
            if getter and (access := _classify_getter(read_source(modules.tree, getter.path), getter.node)):
                yield EnvUse(key, get_line(call), _classify_getter_call(call, getter.node, access))


def _classify_getter(source: Source, function: Node) -> EnvAccess | None:
    """Return None unless `function` indexes the environment with one of its parameters."""
    for env_object in _find_env_objects(source):
        subscript = js.get_outermost(env_object).parent
        index = get_field(subscript, "index")
        binding = find_binding(source, index) if index and js.contains(function, index) else None
        if subscript and binding and binding.scope == function:
            return classify_read(source, subscript)
    return None


def _find_declared_keys(source: Source) -> Iterator[EnvUse]:
    """Yield the keys of `env:` options, of a bundler's replacements and of the environment's type."""
    for token in source.find_names("env"):
        if get_type(token.parent) == "pair" and get_field(token.parent, "key") == token:
            for key, value in js.iter_entries(get_field(token.parent, "value")):
                if key and f".{key}" not in get_text(value):
                    yield EnvUse(key, get_line(value), EnvAccess.SET)
    for literal in source.find_matches(rb"""(['"](?:process|import\.meta)\.env\.\w+['"]):"""):
        yield EnvUse(get_text(literal)[:-1].rpartition(".")[2], get_line(literal), EnvAccess.SET)
    for token in source.find_names("ProcessEnv", "ImportMetaEnv"):
        if get_type(token.parent) == "interface_declaration":
            for member in get_children(get_field(token.parent, "body")):
                yield EnvUse(get_field_text(member, "name"), get_line(member), EnvAccess.OPTIONAL)


def _find_imported_keys(source: Source) -> Iterator[EnvUse]:
    """SvelteKit and Astro fail the build if an imported key is unset."""
    for load in list_imports(source):
        if load.specifier.startswith(("$env/static/", "astro:env/")):
            names = (name for name in load.names if name.exported.isupper())
            yield from (EnvUse(name.exported, get_line(name.node), EnvAccess.REQUIRED) for name in names)
