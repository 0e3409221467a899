"""Find a file's references to exports, members and option keys."""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from tree_sitter import Node

from sayso.languages.core.facts import Reference, ReferenceKind
from sayso.languages.core.syntax import get_field_text, get_line, get_text, walk_nodes
from sayso.languages.node.source import js
from sayso.languages.node.source.edits import Edits
from sayso.languages.node.source.exports import iter_declared_names
from sayso.languages.node.source.guards import is_only_tested
from sayso.languages.node.source.imports import get_imported_names, get_loaded_specifier, list_imports
from sayso.languages.node.source.nodes import get_field, get_first_child, get_type
from sayso.languages.node.source.origins import GLOBAL, INSTANCE, THIS_FILE, Origin, trace_origin
from sayso.languages.node.source.parsing import Source

# Globals whose functions are the same in every runtime, or that only Node has.
CHECKED_GLOBALS = ("Array", "Buffer", "Date", "JSON", "Map", "Math", "Number", "Object", "Promise", "String", "process")
_SPY_FUNCTIONS = ("spyOn", "stub", "spy", "method", "getter", "replaceProperty")
_ACCESS_OR_CALL = re.compile(rb"!?\s*(?:\??\.|\[['\"]|\([^(){}]*[{)])")
_OWNER_DECLARATION = rb"\n(?:export )?(?:class|enum|const(?= [\w$]+ = \{)) ([\w$]+)"


class SymbolUse(NamedTuple):
    origin: Origin
    may_be_type: bool = False
    option: tuple[int, str] | None = None  # the index of an object argument of the call, and one of its keys


def find_symbol_references(source: Source, edits: Edits | None) -> Iterator[Reference]:
    """References outside `edits` may be omitted."""
    for load in list_imports(source):
        for name in load.names:
            if name.exported:
                use = SymbolUse(Origin(load.specifier, (name.exported,)), source.is_typed)
                yield Reference(ReferenceKind.SYMBOL, name.exported, get_line(name.node), use)
        if specifier := get_loaded_specifier(source, load.node):
            yield from _find_loader_references(source, load.node, specifier)
    for head in _find_chain_heads(source, edits):
        yield from _find_name_references(source, head)
    if edits is None or not edits.names.isdisjoint(_SPY_FUNCTIONS):
        yield from _find_spy_references(source)


def _find_chain_heads(source: Source, edits: Edits | None) -> Iterator[Node]:
    """Yield the traceable names that are called, destructured or followed by a member access."""
    names = _list_traceable_names(source)
    occurrences = []
    if edits:
        occurrences = [(name, start) for name, start in edits.occurrences if name in names]
        names = dict.fromkeys(name for name in _list_rebound_names(source, edits) if name in names)
    occurrences += [(name, start) for name in names for start in source.find_offsets(name)]
    for name, start in occurrences:
        end = start + len(name.encode())
        is_used = _ACCESS_OR_CALL.match(source.data, end) or source.data.endswith(b"} = ", 0, start)
        if is_used and (token := source.get_token(start, end)) and token.type in ("identifier", "this"):
            yield token


def _list_rebound_names(source: Source, edits: Edits) -> list[str]:
    """Return the names whose import or declaration was edited, which affects all of their uses."""
    imported = get_imported_names(source)
    other_imported = get_imported_names(edits.other) if "from" in edits.names else imported
    declared = (*iter_declared_names(statement) for statement in edits.statements if "import" not in statement.type)
    return [*(name for name in imported if other_imported.get(name) != imported[name]), *map(get_text, declared)]


def _list_traceable_names(source: Source) -> Collection[str]:
    names = ["this", *get_imported_names(source), *CHECKED_GLOBALS]
    names += map(bytes.decode, re.findall(_OWNER_DECLARATION, b"\n" + source.data))
    # Splitting at the text after a name is much faster than a pattern that starts with the name.
    before_annotations = re.split(rb": (?=[A-Z])", source.data)[:-1] if source.is_typed else []
    for text in (*source.data.split(b" = new ")[:-1], *before_annotations):
        name = text.rpartition(b" ")[2].rpartition(b"(")[2].strip().decode(errors="replace")
        if name.replace("$", "_").isidentifier():
            names.append(name)
    for load in list_imports(source):
        parent = _get_chain_end(load.node).parent if load.node.type == "call_expression" else None
        if get_type(parent) == "variable_declarator" and (pattern := get_field(parent, "name")):
            names += (get_text(node) for node in walk_nodes(pattern) if node.child_count == 0)
    return dict.fromkeys(names)


def _get_chain_end(node: Node) -> Node:
    """Return the longest expression that starts at `node` and consists of member accesses and `new`."""
    node = js.get_outermost(node, casts=False)
    parent = node.parent
    is_access = get_type(parent) in js.ACCESSES and get_field(parent, "object") == node and js.get_accessed_name(parent)
    return _get_chain_end(parent) if parent and (is_access or get_field(parent, "constructor") == node) else node


def _find_loader_references(source: Source, call: Node, specifier: str) -> Iterator[Reference]:
    access = call.parent
    if js.get_callee(call) != "import" or access is None or access.type not in js.ACCESSES:
        yield from _find_chain_references(source, call)
    elif js.get_accessed_name(access) == "then":  # import('x').then(({ name }) => ...)
        parameter = get_first_child(get_field(js.get_argument(access.parent), "parameters"))
        yield from _find_pattern_references(Origin(specifier), get_field(parameter, "pattern") or parameter)


def _find_name_references(source: Source, head: Node) -> Iterator[Reference]:
    if get_type(head.parent) != "nested_type_identifier":
        yield from _find_chain_references(source, head)
    elif (origin := trace_origin(source, head)) and not origin.steps:
        yield from _create_reference(origin.add_step(get_field_text(head.parent, "name")), head, may_be_type=True)


def _find_chain_references(source: Source, head: Node) -> Iterator[Reference]:
    end = _get_chain_end(head)
    origin = trace_origin(source, end)
    if origin is None or _is_unchecked_global(origin):
        return
    call = end if end.type == "new_expression" else js.find_call_to(end)
    # Any code may set a property of a global or an instance, and reading an absent one does not throw.
    if call is None and (origin.module == GLOBAL or INSTANCE in origin.steps[:-1]):
        return
    if get_type(end.parent) == "variable_declarator" and origin.module != GLOBAL and INSTANCE not in origin.steps[:-1]:
        yield from _find_pattern_references(origin, get_field(end.parent, "name"))
    if end != head and not _may_be_absent(source, end):
        yield from _create_reference(origin, get_field(end, "property") or end, source.is_typed and call is None)
    if call and origin.module != GLOBAL:
        yield from _find_option_references(origin, call)


def _is_unchecked_global(origin: Origin) -> bool:
    return origin.module == GLOBAL and not (len(origin.steps) == 2 and origin.steps[0] in CHECKED_GLOBALS)


def _may_be_absent(source: Source, access: Node) -> bool:
    """Return whether `access` is assigned or tested, or is a call that the file tests for elsewhere."""
    if js.is_assigned(access) or is_only_tested(access) or js.get_callee_name(js.find_call_taking(access)) == "expect":
        return True
    name, text = js.get_accessed_name(access) or "", get_text(access)
    tests = (f"typeof {text}", f"({text})", f"{text} &&", f"{text} ?", f"'{name}' in ")
    return js.find_call_to(access) is not None and any(test.encode() in source.data for test in tests)


def _find_pattern_references(origin: Origin, pattern: Node | None) -> Iterator[Reference]:
    for key, target, has_default in js.iter_pattern_entries(pattern):
        if key and not has_default:
            yield from _create_reference(origin.add_step(key), target)


def _find_option_references(origin: Origin, call: Node) -> Iterator[Reference]:
    for index, argument in enumerate(js.get_arguments(call)):
        if argument.type == "spread_element":
            return
        for key, value in js.iter_entries(argument):
            if key:
                yield Reference(ReferenceKind.KEYWORD, key, get_line(value), SymbolUse(origin, option=(index, key)))


def _find_spy_references(source: Source) -> Iterator[Reference]:
    """A call such as `vi.spyOn(owner, 'name')` throws if the member does not exist."""
    for token in source.find_names(*_SPY_FUNCTIONS):
        call = js.find_call_to(token)
        if get_text(token) in ("method", "getter") and "mock." not in js.get_callee(call):
            continue
        name, owner = js.get_string(js.get_argument(call, 1)), trace_origin(source, js.get_argument(call))
        if name and owner and not _is_unchecked_global(owner.add_step(name)):
            yield from _create_reference(owner.add_step(name), token)


def _create_reference(origin: Origin, node: Node, may_be_type: bool = False) -> Iterator[Reference]:
    """Yield nothing for a module or a top-level name itself, which needs no lookup."""
    names = [step for step in origin.steps if step != INSTANCE]
    if len(names) > (1 if origin.module == THIS_FILE else 0):
        yield Reference(ReferenceKind.SYMBOL, names[-1], get_line(node), SymbolUse(origin, may_be_type))
