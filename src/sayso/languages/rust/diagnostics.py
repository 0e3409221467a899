"""Resolve a use to a `Resolution`: check calls and struct literals, and describe each unresolved name as a `Miss`."""

from sayso.languages.core.facts import Reference, ReferenceKind
from sayso.languages.core.resolution import Miss, MissKind, Resolution, find_near_matches
from sayso.languages.rust import stdlib
from sayso.languages.rust.attributes import get_attributes
from sayso.languages.rust.crates import get_crate_names
from sayso.languages.rust.evaluator import Evaluator
from sayso.languages.rust.expressions import Operation, PathExpression, TypeExpression, split_operation
from sayso.languages.rust.layout import FileScope, Layout
from sayso.languages.rust.manifest import Requirement, Section, TargetKind
from sayso.languages.rust.symbols import Definition, StdItem, Symbol, Unresolved, is_definition
from sayso.languages.rust.syntax import get_children, get_members, has_receiver
from sayso.languages.rust.uses import Use, find_scope
from sayso.text import format_count


def resolve_use(evaluator: Evaluator, path: str, reference: Reference) -> Resolution:
    use, layout = reference.detail, evaluator.layout
    assert isinstance(use, Use)
    scope = find_scope(layout.get_source(path), use.scope_id)
    if scope is None:
        return Resolution.unknown("the block that it is in has changed")
    origin = FileScope(path, scope)
    if isinstance(use.arguments, int):
        return _check_call(evaluator, origin, use.expression, use.arguments)
    if use.arguments is not None:
        return _check_struct_literal(evaluator.get_symbol(path, use.expression), use.arguments)
    lookup = evaluator.evaluate(path, use.expression, origin)
    if lookup.dependency and (miss := _check_section(layout, path, lookup.dependency, use.is_conditional)):
        return Resolution.missing(miss)
    if lookup.unresolved is None:
        return Resolution.unknown(lookup.unknown_reason) if lookup.unknown_reason else Resolution.found()
    if not lookup.unresolved.is_first_segment:
        return Resolution.missing(_describe_missing_member(evaluator, lookup.unresolved, reference))
    assert isinstance(use.expression, PathExpression)
    may_be_crate = len(use.expression.segments) > 1 or reference.kind is ReferenceKind.IMPORT
    return Resolution.missing(_describe_unbound_name(layout, origin, lookup.unresolved.name, may_be_crate))


def _check_call(evaluator: Evaluator, origin: FileScope, callee: TypeExpression, argument_count: int) -> Resolution:
    function = evaluator.get_symbol(origin.path, callee)
    if not is_definition(function, "function_item", "function_signature_item") or not _is_compiled_verbatim(function):
        return Resolution.found()
    parameters, path = get_children(function.node, "parameters"), function.location.path
    if any(node.type not in ("parameter", "self_parameter") for node in parameters):
        return Resolution.found()  # It is variadic, or a parameter has a `cfg`.
    receiver, _ = split_operation(callee, Operation.METHOD)
    expected_count = len(parameters) - 1 if receiver else len(parameters)
    if expected_count == argument_count or (receiver and not has_receiver(function.node)):
        return Resolution.found()
    if evaluator.members.is_ambiguous(origin, function):
        return Resolution.unknown(f"the call does not fit {function.name} in {path}, but it may reach another")
    detail = f"it takes {format_count(expected_count, 'argument')}, not {argument_count}"
    return Resolution.missing(Miss(MissKind.SIGNATURE, function.name, path, detail=detail, searched=[path]))


def _check_struct_literal(struct: Symbol, initialized_fields: tuple[str, ...]) -> Resolution:
    if not is_definition(struct, "struct_item", "enum_variant") or not _is_compiled_verbatim(struct):
        return Resolution.found()
    fields, path = get_members(struct.node), struct.location.path
    # An unknown field has its own finding, and may be a misspelling of the omitted one.
    if fields.keys() >= set(initialized_fields):
        for name, field in fields.items():
            if name not in initialized_fields and not get_attributes(field).get_predicates():
                miss = Miss(MissKind.SIGNATURE, struct.name, path, searched=[path], subject=name)
                return Resolution.missing(miss._replace(detail=f"the field `{name}` is not set"))
    return Resolution.found()


def _is_compiled_verbatim(item: Definition) -> bool:
    root = item.node
    while root.parent:
        root = root.parent
    is_in_macro = root != item.location.scope.source.root  # The arguments of a macro are parsed as a separate tree.
    if is_in_macro or item.node.has_error or get_attributes(item.node).get_predicates():
        return False
    return not any(get_attributes(node).may_change_signature() for node in (item.node, item.parent_node) if node)


def _check_section(layout: Layout, path: str, dependency: Requirement, is_conditional: bool) -> Miss | None:
    """Return a miss if `dependency` is declared only in sections that the target of `path` cannot use."""
    package, root = layout.find_package(path), layout.find_crate_root(path)
    if package is None or root not in package.targets:
        return None
    kind = package.targets[root].kind
    sections = {other.section for other in package.requirements if other.package == dependency.package}
    expected_section = Section.BUILD if kind is TargetKind.BUILD else Section.NORMAL
    if expected_section in sections:
        return None
    if Section.DEV in sections and kind is not TargetKind.BUILD:
        if is_conditional or kind not in (TargetKind.LIB, TargetKind.BIN) or _is_conditional_file(layout, path):
            return None
    detail = f"{package.path} has it only under [{dependency.section}], which this code cannot use"
    miss = Miss(MissKind.UNDECLARED, dependency.key, detail=detail, searched=[package.path], subject=dependency.key)
    return miss._replace(advice=f"Declare it under [{expected_section}].")


def _is_conditional_file(layout: Layout, path: str) -> bool:
    """Return whether a `cfg` or a macro may exclude `path` from an ordinary build."""
    nodes = [layout.get_source(path).root]
    for (_, scope), declaration in layout.list_ancestors(path):
        if scope.macros or scope.parent:
            return True
        nodes += (scope.node, declaration)
    return any(get_attributes(node).get_predicates() for node in nodes)


def _describe_unbound_name(layout: Layout, origin: FileScope, name: str, may_be_crate: bool) -> Miss:
    path, package = origin.path, layout.find_package(origin.path)
    visible_names = [other for scope in origin.scope.visible_scopes for other in scope.items if other != name]
    if not (may_be_crate and name.islower() and package):
        return Miss(MissKind.UNDEFINED, name, path, searched=[path], candidates=visible_names, subject=name)
    crates = sorted({*get_crate_names(layout, requirement) for requirement in package.requirements})
    advice = f"Use a crate that is already declared, or add this one with `cargo add {name}`."
    if name in stdlib.get_members("std"):
        advice = f"Import it with `use std::{name};`."
    elif any(key.replace("-", "_") == name for key in package.workspace.shared_dependencies):
        advice = f"The workspace declares it: inherit it in {package.path} with `workspace = true`."
    miss = Miss(MissKind.UNDECLARED, name, noun="crate", searched=(package.path, path), candidates=crates, subject=name)
    near = find_near_matches(name, crates + visible_names)
    return miss._replace(detail="it is not a module in scope either", near=near, advice=advice)


def _describe_missing_member(evaluator: Evaluator, unresolved: Unresolved, reference: Reference) -> Miss:
    name, owner = unresolved.name, unresolved.owner
    if isinstance(owner, StdItem):
        qualified_name = f"{owner.path.removeprefix('std::primitive::')}::{name}"
        searched = [f"Rust {stdlib.get_version()} standard library"]
        near = find_near_matches(name, stdlib.get_members(owner.path))
        return Miss(MissKind.STDLIB, qualified_name, "Rust", searched=searched, near=near, subject=name)
    path, scope = owner.location if isinstance(owner, Definition) else owner
    if unresolved.is_private:
        return Miss(MissKind.PRIVATE, name, path, searched=[path], subject=name)
    if isinstance(owner, Definition):
        items = [owner, *evaluator.members.iter_impls(owner.location, owner)]
        searched, members = [item.location.path for item in items], [*get_members(item.node) for item in items]
        kind, noun = (MissKind.PARAMETER, "field") if reference.kind is ReferenceKind.KEYWORD else (MissKind.MEMBER, "")
        return Miss(kind, name, owner.name, noun, searched=searched, candidates=members, subject=name)
    title = f"Module {scope.id[-1]} in {path}" if scope.id else path
    rule = ReferenceKind.MODULE if name.islower() and not reference.subject.endswith(name) else None
    return Miss(MissKind.MEMBER, name, title, "item", searched=[path], candidates=scope.items, subject=name, rule=rule)
