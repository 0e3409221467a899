"""The files that Rust code names: module files, included files, and files that it opens or runs."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from sayso.languages.core.facts import Reference, ReferenceKind
from sayso.languages.core.paths import FROM_FILE, FROM_WORKING_DIRECTORY, resolve_absent_path, resolve_runtime_path
from sayso.languages.core.resolution import Miss, MissKind, Resolution
from sayso.languages.core.subprocesses import get_script_argument
from sayso.languages.core.syntax import get_field_text, get_line, get_text
from sayso.languages.rust.attributes import evaluate_cfg, get_attributes
from sayso.languages.rust.layout import FileScope, Layout
from sayso.languages.rust.scopes import SourceFile
from sayso.languages.rust.syntax import get_children, get_macro_name, get_string_value, walk_expanded
from sayso.tree.base import Tree, get_parent, join_path

FROM_PACKAGE = "<package>"
OUTSIDE_REPO = Resolution.unknown("it is not a path inside the repo")
_PACKAGE_PATH = re.compile(r'\(\s*concat!\s*\(\s*env!\("CARGO_MANIFEST_DIR"\)((?:\s*,\s*"[^"]*")+)[\s,]*\)[\s,]*\)')
_OPEN_FUNCTION = re.compile(r"(?:fs::read(?:_to_string|_dir)?|File::open|Command::new)\b")
_WRITE_FUNCTION = re.compile(r"\bfs::(?:write|create_dir|copy|rename)|File::create|OpenOptions|set_current_dir")
_ERROR_HANDLERS = ("ok", "is_ok", "is_err", "unwrap_err", "expect_err", "unwrap_or", "unwrap_or_default")


def find_module_references(source: SourceFile) -> Iterator[Reference]:
    for scope in source.modules:
        for module in scope.list_file_modules():
            attributes = get_attributes(module.node)
            if all(evaluate_cfg(predicate, None) is not False for predicate in attributes.get_predicates()):
                detail = (scope.id, *(attribute for attribute in attributes if "path" in attribute))
                yield Reference(ReferenceKind.MODULE, module.name, get_line(module.node), detail)


def resolve_module(layout: Layout, path: str, reference: Reference) -> Resolution:
    assert isinstance(reference.detail, tuple)
    name, scope = reference.subject, layout.get_source(path).scopes.get(reference.detail[0])
    if scope is None:
        return Resolution.found()
    for module in scope.list_file_modules():
        paths = layout.list_module_candidates(FileScope(path, scope), module) if module.name == name else []
        if paths and not any(map(layout.tree.is_file, paths)):
            miss = Miss(MissKind.MODULE, name, detail=f"there is no {paths[0]}")
            return resolve_absent_path(layout.tree, paths, miss)
    return Resolution.found()


def find_path_references(source: SourceFile) -> Iterator[Reference]:
    # A file that writes files may create the ones that it opens.
    checks_calls = _OPEN_FUNCTION.search(source.text) and not _WRITE_FUNCTION.search(source.text)
    if not checks_calls and not re.search(r"\binclude(_str|_bytes)?!", source.text):
        return
    for node in walk_expanded(source.root):
        if node.type == "macro_invocation" and get_macro_name(node) in ("include", "include_str", "include_bytes"):
            arguments = get_children(node.named_children[-1])
            if match := _PACKAGE_PATH.fullmatch(get_text(node.named_children[-1])):
                package_path = "".join(re.findall('"([^"]*)"', match[1])).lstrip("/")
                yield Reference(ReferenceKind.PATH, package_path, get_line(node), FROM_PACKAGE)
            elif len(arguments) == 1 and (path := get_string_value(arguments[0])):
                yield Reference(ReferenceKind.PATH, path, get_line(node), FROM_FILE)
        elif checks_calls and node.type == "call_expression" and (path := _get_required_path(node)):
            yield Reference(ReferenceKind.PATH, path, get_line(node), FROM_WORKING_DIRECTORY)


def _get_required_path(call: Node) -> str | None:
    """Return the file that `call` opens or the script that it runs, unless the code handles its absence."""
    callee = get_text(call.named_children[0])
    if not re.search(rf"\b{_OPEN_FUNCTION.pattern}$", callee[-20:]):
        return None
    methods, arguments = [], _list_string_arguments(call)
    node = call
    while node.parent and node.parent.type == "field_expression" and node.parent.parent:
        methods.append(get_field_text(node.parent, "field"))
        node = node.parent.parent
        if methods[-1] in ("arg", "args"):
            arguments += _list_string_arguments(node)
    conditional = call.parent.parent if call.parent and call.parent.type == "let_condition" else None
    if (conditional and not conditional.child_by_field_name("alternative")) or set(methods) & set(_ERROR_HANDLERS):
        return None
    if callee.endswith("new"):
        return None if "current_dir" in methods else get_script_argument(arguments)
    return arguments[0] if arguments else None


def _list_string_arguments(call: Node) -> list[str | None]:
    arguments = get_children(call, "arguments")
    elements = (*(get_children(node) if node.type == "array_expression" else [node]) for node in arguments)
    return list(map(get_string_value, elements))


def resolve_file(tree: Tree, path: str, reference: Reference) -> Resolution:
    if reference.detail == FROM_WORKING_DIRECTORY:
        return resolve_runtime_path(tree, path, reference.subject)
    manifest_path = tree.find_nearest("Cargo.toml", path) if reference.detail == FROM_PACKAGE else None
    target_path = join_path(get_parent(manifest_path or path), reference.subject)
    if tree.is_file(target_path):
        return Resolution.found()
    if reference.subject.startswith("/") or "\\" in reference.subject:
        return OUTSIDE_REPO
    return resolve_absent_path(tree, [target_path], Miss(MissKind.PATH, target_path))
