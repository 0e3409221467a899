"""Trace an expression to the import, top-level declaration or global that it derives from."""

from typing import NamedTuple

from tree_sitter import Node

from sayso.languages.core.syntax import get_field_text, get_text
from sayso.languages.node.source import js
from sayso.languages.node.source.imports import get_imported_names, get_loaded_specifier
from sayso.languages.node.source.nodes import get_field, get_first_child, get_type
from sayso.languages.node.source.parsing import Source
from sayso.languages.node.source.scopes import MAX_HOPS, NAMES, Binding, find_binding, is_reassigned

THIS_FILE, GLOBAL = "<file>", "<global>"
INSTANCE = "<new>"  # the step from a class to one of its instances


class Origin(NamedTuple):
    """`new Bucket().take`, with Bucket from ./limits, is ("./limits", ("Bucket", INSTANCE, "take"))."""

    module: str  # a specifier, THIS_FILE or GLOBAL
    steps: tuple[str, ...] = ()

    def add_step(self, step: str) -> Origin:
        return Origin(self.module, (*self.steps, step))


def trace_origin(source: Source, node: Node | None, max_hops: int = 2 * MAX_HOPS) -> Origin | None:
    """Return None if the origin is unknown. That includes any cast, which may assert members that are not declared."""
    node = js.unwrap(node, casts=False)
    if node is None or not max_hops:
        return None
    if node.type in NAMES:
        binding = find_binding(source, node)
        return _trace_binding(source, binding, max_hops - 1) if binding else Origin(GLOBAL, (get_text(node),))
    if node.type in js.ACCESSES:
        return _add_step(trace_origin(source, get_field(node, "object"), max_hops - 1), js.get_accessed_name(node))
    if node.type == "new_expression":
        return _add_step(trace_origin(source, js.get_function(node), max_hops - 1), INSTANCE)
    if node.type == "this":
        return _trace_this(source, node)
    specifier = get_loaded_specifier(source, node)
    return Origin(specifier) if specifier else None


def _add_step(origin: Origin | None, step: str | None) -> Origin | None:
    return origin.add_step(step) if origin and step else None


def _trace_binding(source: Source, binding: Binding, max_hops: int) -> Origin | None:
    name, declaration = get_text(binding.name), binding.declaration
    if "import" in declaration.type:
        specifier, exported = get_imported_names(source).get(name, ("", ""))
        return Origin(specifier, (exported,) if exported else ()) if specifier else None
    is_variable = declaration.type == "variable_declarator"
    if is_variable and is_reassigned(source, binding):
        return None
    target = get_field(declaration, "name") or get_field(declaration, "pattern")
    if annotation := get_field(declaration, "type"):
        return trace_annotation(source, annotation, max_hops) if target == binding.name else None
    origin = trace_origin(source, get_field(declaration, "value"), max_hops) if is_variable else None
    if is_variable and target != binding.name:
        keys = {node: key for key, node, has_default in js.iter_pattern_entries(target) if not has_default}
        return _add_step(origin, keys.get(binding.name))
    return origin or (Origin(THIS_FILE, (name,)) if binding.scope == source.root else None)


def trace_annotation(source: Source, annotation: Node | None, max_hops: int = MAX_HOPS) -> Origin | None:
    """Return the origin of an instance of the annotated type."""
    name = get_first_child(annotation)
    if get_type(name) == "generic_type":
        name = get_field(name, "name")
    return _add_step(trace_origin(source, name, max_hops), INSTANCE) if get_type(name) == "type_identifier" else None


def _trace_this(source: Source, node: Node) -> Origin | None:
    for parent, member in js.iter_enclosing(node):
        if parent.type == "class_body" and not get_field_text(member, "parameters").startswith("(this"):
            origin = trace_origin(source, get_field(parent.parent, "name"))
            return origin if js.has_child(member, "static") else _add_step(origin, INSTANCE)
        if member.type in js.FUNCTIONS and member.type != "arrow_function":
            break
    return None
