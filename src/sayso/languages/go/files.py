"""The files that a Go source refers to: `//go:embed` patterns, generator scripts and the paths that it opens."""

import re
from collections.abc import Iterator
from enum import IntEnum, auto

from tree_sitter import Node

from sayso.languages.core.facts import Reference, ReferenceKind
from sayso.languages.core.paths import resolve_absent_path, resolve_path, resolve_runtime_path
from sayso.languages.core.resolution import Miss, MissKind, Resolution
from sayso.languages.core.subprocesses import get_script_argument
from sayso.languages.core.syntax import get_field_text, get_line, get_text, walk_nodes
from sayso.languages.go.source import SourceFile
from sayso.languages.go.syntax import get_arguments, get_assignment_targets, get_callee, iter_calls
from sayso.paths.wildcards import matches_wildcard
from sayso.tree.base import Tree, get_parent, join_path

_READ_CALL = re.compile(r"\b(?:(?:os|ioutil)\.(?:ReadFile|ReadDir|Open)|ParseFiles|exec\.Command(?:Context)?)\b")
_WRITE_CALL = re.compile(r"\b(?:os|ioutil)\.(?:Create|WriteFile|OpenFile|Mkdir|MkdirAll|Chdir|Rename)\(|\.Chdir\(")
_ABSENCE_CHECK = re.compile(r"^(if )?\w*[eE]rr == nil|NotExist|^(assert|require)\.Error")
_GENERATOR = re.compile(r"//go:generate (?:go run |sh |bash )?(\.\.?/[\w./-]+|[\w-]+\.(?:go|sh))(?:\s|$)")


class _Storage(IntEnum):
    EMBEDDED = auto()
    DISK = auto()


def find_path_references(source: SourceFile) -> Iterator[Reference]:
    if "//go:" in source.text:
        for comment in (node for node in walk_nodes(source.root) if node.type == "comment"):
            yield from _parse_directive(get_text(comment), get_line(comment))
    if "embed.FS" in source.text:
        yield from _find_opened_paths(source, _Storage.EMBEDDED)
    # A file that writes or changes directory may create the paths that it reads.
    if _READ_CALL.search(source.text) and not _WRITE_CALL.search(source.text):
        yield from _find_opened_paths(source, _Storage.DISK)


def _parse_directive(comment: str, line: int) -> Iterator[Reference]:
    if comment.startswith("//go:embed "):
        for pattern in re.findall(r'"[^"]*"|`[^`]*`|\S+', comment)[1:]:
            yield Reference(ReferenceKind.PATH, pattern.strip('"`'), line, _Storage.EMBEDDED)
    elif generator := _GENERATOR.match(comment):
        yield Reference(ReferenceKind.SCRIPT, generator[1], line)


def _find_opened_paths(source: SourceFile, storage: _Storage) -> Iterator[Reference]:
    list_paths = _list_embedded_paths if storage is _Storage.EMBEDDED else _list_disk_paths
    for call in iter_calls(source.root):
        for path in list_paths(source, get_callee(call), get_arguments(call)):
            if path and path != "." and not _handles_absence(call):
                yield Reference(ReferenceKind.PATH, path, get_line(call), storage)


def _list_embedded_paths(source: SourceFile, callee: str, arguments: list[Node]) -> list[str | None]:
    receiver, _, method = callee.rpartition(".")
    if method in ("ReadFile", "ReadDir", "Open") and _is_embedded_fs(source, receiver):
        return _evaluate_paths(source, arguments)
    file_system = get_text(arguments[0]) if arguments else ""
    if method in ("ParseFS", "Sub", "ReadFile", "ReadDir") and _is_embedded_fs(source, file_system):
        return _evaluate_paths(source, arguments[1:])
    return []


def _list_disk_paths(source: SourceFile, callee: str, arguments: list[Node]) -> list[str | None]:
    receiver, _, method = callee.rpartition(".")
    if receiver == "exec":
        argv = arguments[1:] if method == "CommandContext" else arguments
        return [get_script_argument(_evaluate_paths(source, argv))]
    return _evaluate_paths(source, arguments) if _READ_CALL.fullmatch(callee) or method == "ParseFiles" else []


def _is_embedded_fs(source: SourceFile, name: str) -> bool:
    return name in source.declarations and get_field_text(source.declarations[name], "type") == "embed.FS"


def _evaluate_paths(source: SourceFile, arguments: list[Node]) -> list[str | None]:
    """Return the value of each argument that is a string constant or a `Join` of them, and None for the others."""
    paths = []
    for argument in arguments:
        nodes = get_arguments(argument) if get_callee(argument).endswith("path.Join") else [argument]
        segments = [source.get_constant(node) or "" for node in nodes]
        paths.append("/".join(segments) if all(segments) else None)
    return paths


def _handles_absence(call: Node) -> bool:
    """Return whether the statement after `call` runs only on success, or tests for a missing file."""
    statement = call.parent.parent if call.parent else None
    if statement is None or not get_assignment_targets(call):
        return False
    return bool(_ABSENCE_CHECK.search(get_text(statement.next_named_sibling)[:300]))


def resolve_file(tree: Tree, path: str, reference: Reference) -> Resolution:
    if reference.kind == ReferenceKind.SCRIPT:
        script = join_path(get_parent(path), reference.subject)
        return resolve_path(tree, [script], Miss(MissKind.PATH, script, noun="generator", rule=ReferenceKind.SCRIPT))
    if reference.detail is _Storage.DISK:
        return resolve_runtime_path(tree, path, reference.subject)
    return _resolve_embed(tree, get_parent(path), reference.subject.removeprefix("all:"))


def _resolve_embed(tree: Tree, directory: str, pattern: str) -> Resolution:
    miss = Miss(MissKind.PATH, pattern, noun="embedded file")
    if ".." in pattern.split("/") or pattern.startswith(("/", "./")):
        detail = f"an embed pattern may only name files below {directory}"
        return Resolution.missing(miss._replace(detail=detail, advice="Move the file beside or below this package."))
    matches = [directory]
    for segment in pattern.split("/"):
        children = [(parent, name) for parent in matches for name in tree.list_children(parent)]
        matches = [join_path(parent, name) for parent, name in children if matches_wildcard(segment, name)]
    if matches:
        return Resolution.found()
    target = join_path(directory, pattern)
    sample_path = target.replace("*", "any")
    return resolve_absent_path(tree, [sample_path, join_path(sample_path, "any")], miss._replace(searched=[target]))
