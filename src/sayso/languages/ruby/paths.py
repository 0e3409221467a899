"""The files that Ruby code reads or runs by a literal name."""

import posixpath
import re
from collections.abc import Iterator, Sequence

from tree_sitter import Node

from sayso.languages.core.facts import Reference
from sayso.languages.core.paths import FROM_FILE, FROM_WORKING_DIRECTORY, AnchoredPath
from sayso.languages.core.subprocesses import find_task_references, get_script_argument
from sayso.languages.core.syntax import get_field_text, get_line, get_text
from sayso.languages.ruby.calls import get_argument, get_arguments, get_method_name, get_receiver_text
from sayso.languages.ruby.control_flow import is_rescued
from sayso.languages.ruby.nodes import get_field
from sayso.languages.ruby.source import Source

_MAX_EVALUATION_DEPTH = 12
_READ_CALLS = re.compile(
    r"(File|IO|CSV)\.(read|binread|readlines|foreach|table)|(YAML|Psych|JSON)\.((un)?safe_)?load_file"
    r"|Dir\.(entries|children)"
)
_WRITE_OR_TEST_CALLS = r"(bin)?write|(exists?|file|directory|readable)\?|touch|mkdir(_p)?|mkpath|cp|mv|copy|rename"
_WORKING_DIRECTORY = AnchoredPath(FROM_WORKING_DIRECTORY, ".")
_FILE = AnchoredPath(FROM_FILE, ".")
_ANCHORS = {"__FILE__": _FILE, "__dir__": _FILE.join(".."), "Rails.root": _WORKING_DIRECTORY}


def find_path_references(source: Source) -> Iterator[Reference]:
    changes_directory = "chdir" in source.text or "FakeFS" in source.text
    for call in source.find_nodes("call"):
        command = _evaluate_command(source, call)
        if command and not changes_directory:
            yield from find_task_references(command, get_line(call))
        path = _get_script_path(command) if command else _get_read_path(source, call)
        if not path or not path.is_repo_relative or (changes_directory and path.anchor == FROM_WORKING_DIRECTORY):
            continue
        is_optional = is_rescued(call, "|Errno::ENOENT|SystemCallError|StandardError")
        if not is_optional and not may_create(source, posixpath.basename(path.path)):
            yield path.to_reference(get_line(call))


def _evaluate_command(source: Source, call: Node) -> str:
    """Return the command that `call` runs in the working directory, or "" if it runs none or a computed one."""
    if get_method_name(call) not in ("system", "sh", "exec") or get_receiver_text(call) not in ("", "Kernel"):
        return ""
    argv = [source.evaluate_string(argument) for argument in get_arguments(call)]
    return "" if None in argv or source.get_option(call, "chdir") else " ".join(map(str, argv))


def _get_script_path(command: str) -> AnchoredPath | None:
    argv = command.removeprefix("bundle exec ").split()
    script = get_script_argument(argv)
    # The shell searches PATH for a program whose name has no slash.
    return _WORKING_DIRECTORY.join(script) if script and ("/" in script or script != argv[0]) else None


def _get_read_path(source: Source, call: Node) -> AnchoredPath | None:
    name, receiver = f"{get_receiver_text(call)}.{get_method_name(call)}", get_field(call, "receiver")
    if _READ_CALLS.fullmatch(name) or (name in ("File.open", "File.new", "CSV.open") and _is_read_mode(source, call)):
        return evaluate_path(source, get_argument(call))
    is_pathname_read = name.endswith((".read", ".readlines")) and source.evaluate_string(receiver) is None
    return evaluate_path(source, receiver) if is_pathname_read else None


def _is_read_mode(source: Source, call: Node) -> bool:
    mode = get_argument(call, 1) or source.get_option(call, "mode")
    return mode is None or (source.evaluate_string(mode) or "").startswith("r")


def may_create(source: Source, basename: str) -> bool:
    """Return whether `source` writes, or tests for, a file named `basename`."""
    for call in source.find_nodes("call"):
        method = get_method_name(call)
        if re.fullmatch(_WRITE_OR_TEST_CALLS, method) or (method == "open" and not _is_read_mode(source, call)):
            for node in filter(None, [get_field(call, "receiver"), *get_arguments(call)]):
                path = evaluate_path(source, node)
                if basename in (path.path if path else get_text(source.resolve_value(node))):
                    return True
    return False


def evaluate_path(source: Source, node: Node | None, depth: int = 0) -> AnchoredPath | None:
    if node is None or depth > _MAX_EVALUATION_DEPTH:
        return None
    if text := source.evaluate_string(node):
        return _WORKING_DIRECTORY.join(text)
    if get_text(node) in _ANCHORS:
        return _ANCHORS[get_text(node)]
    base, segments = _split_call(source, node) if node.type == "call" else _split_expression(source, node)
    base_path = None if base == node or None in segments else evaluate_path(source, base, depth + 1)
    return base_path.join(*map(str, segments)) if base_path else None


def _split_expression(source: Source, node: Node) -> tuple[Node | None, Sequence[str | None]]:
    """Return the base of the path `node`, and the segments that it appends. None is a computed part."""
    parts, operator = node.named_children, get_field_text(node, "operator")
    if node.type == "string" and len(parts) == 2 and parts[0].type == "interpolation" and parts[0].named_child_count:
        base, suffix = parts[0].named_children[0], get_text(parts[1])
    elif node.type == "binary" and operator in ("+", "/"):
        base, suffix = parts[0], source.evaluate_string(get_field(node, "right")) or ""
        if operator == "/":
            return base, [suffix or None]
    else:
        return source.resolve_value(node), []
    return base, [suffix[1:] if suffix.startswith("/") else None]


def _split_call(source: Source, call: Node) -> tuple[Node | None, Sequence[str | None]]:
    """As `_split_expression`, for a call such as `File.join` or `Pathname#parent`."""
    name, arguments, receiver = get_method_name(call), get_arguments(call), get_field(call, "receiver")
    segments = [source.evaluate_string(argument) for argument in arguments]
    if get_receiver_text(call) in ("File", "Pathname", "") and arguments:
        if name in ("expand_path", "absolute_path") and len(arguments) == 2:
            return arguments[1], segments[:1]
        if name in ("join", "expand_path", "realpath", "new", "Pathname"):
            return arguments[0], [segment and segment.lstrip("/") for segment in segments[1:]]
        return (arguments[0] if name == "dirname" and len(arguments) == 1 else None), [".."]
    if name in ("parent", "dirname"):
        return receiver, [".."]
    return (receiver if name in ("join", "to_s", "freeze", "realpath") else None), segments
