"""Evaluate path expressions, and find the files that code reads or runs."""

from collections.abc import Iterator

from tree_sitter import Node

from sayso.languages.core.facts import Reference, ReferenceKind
from sayso.languages.core.paths import FROM_FILE, FROM_WORKING_DIRECTORY, AnchoredPath
from sayso.languages.core.syntax import get_field_text, get_line, get_text
from sayso.languages.node.source import js
from sayso.languages.node.source.edits import Edits
from sayso.languages.node.source.guards import is_failure_handled
from sayso.languages.node.source.nodes import get_children, get_field, get_first_child, get_type
from sayso.languages.node.source.origins import trace_origin
from sayso.languages.node.source.parsing import Source
from sayso.languages.node.source.scopes import MAX_HOPS, resolve_value

DIRNAME = "\0"  # a placeholder for the source file's directory; other relative paths start at the working directory
_ANCHORS = {
    **dict.fromkeys(("__dirname", "import.meta.dirname", "import.meta.dir"), DIRNAME),
    **dict.fromkeys(("__filename", "import.meta.filename", "import.meta.url"), f"{DIRNAME}/file"),
    "process.cwd()": ".",
}
_FILE_MODULES = ("fs", "fs/promises", "fs-extra", "graceful-fs", "child_process", "worker_threads")
_READ_FUNCTIONS = (
    *("readFile", "readFileSync", "createReadStream", "readdir", "readdirSync", "readJson", "readJsonSync"),
    *("copyFile", "copyFileSync", "fork", "Worker", "sendFile", "readTextFile"),
)
_SPAWN_FUNCTIONS = ("spawn", "spawnSync", "exec", "execSync", "execFile", "execFileSync")
_STAT_FUNCTIONS = ("existsSync", "exists", "pathExists", "access", "accessSync", "stat", "statSync")
_INTERPRETERS = ("node", "tsx", "bash", "sh", "python", "python3")


def evaluate_path(source: Source, node: Node | None, max_hops: int = MAX_HOPS) -> str | None:
    """Return the path that `node` evaluates to, not normalised, or None if it is not constant."""
    if anchor := _ANCHORS.get(get_text(node)):
        return anchor
    node = resolve_value(source, node)
    if node is None or not max_hops:
        return None
    if (text := _ANCHORS.get(get_text(node)) or js.get_string(node)) is not None:
        return text
    if node.type == "member_expression" and get_field_text(node, "property") in ("pathname", "href"):
        return evaluate_path(source, get_field(node, "object"), max_hops - 1)
    operands = get_children(node) if js.get_operator(node) == "+" else js.get_arguments(node)
    if node.type == "template_string":
        operands = [get_first_child(child) or child for child in get_children(node)]
    parts = []
    for operand in operands:
        part = get_text(operand) if operand.type == "string_fragment" else evaluate_path(source, operand, max_hops - 1)
        if part is None:
            return None
        parts.append(part)
    return _evaluate_call(js.get_callee_name(node), parts) if node.type in js.CALLS else "".join(parts) or None


def _evaluate_call(function: str, arguments: list[str]) -> str | None:
    match function, arguments:
        case "join", [_, *_]:
            return "/".join(arguments)
        case "resolve", [_, *_]:
            absolute_indexes = (index for index, path in enumerate(arguments) if path.startswith((DIRNAME, "/")))
            return "/".join(arguments[max(absolute_indexes, default=0) :])
        case "dirname", [path]:
            return f"{path}/.."
        case "URL", [path, base] if base.startswith(DIRNAME) and ":" not in path and path[:1] not in "/@~#":
            return base + path if base.endswith("/") else f"{base}/../{path}"
        case "fileURLToPath" | "normalize" | "normalizePath", [path]:
            return path
    return None


def find_path_references(source: Source, edits: Edits | None) -> Iterator[Reference]:
    functions = (*_READ_FUNCTIONS, *_SPAWN_FUNCTIONS)
    if edits and edits.names.isdisjoint(functions) and not any(map(_may_declare_path, edits.statements)):
        return
    for call in filter(None, map(js.find_call_to, source.find_names(*functions))):
        is_spawn = js.get_callee_name(call) in _SPAWN_FUNCTIONS
        path = _get_spawned_script(source, call) if is_spawn else evaluate_path(source, js.get_argument(call))
        if path and _is_required_path(source, call, path):
            relative_path = path.removeprefix(DIRNAME).lstrip("/").partition("?")[0]
            anchored = AnchoredPath(FROM_WORKING_DIRECTORY, relative_path)
            if path.startswith(DIRNAME):
                anchored = AnchoredPath(FROM_FILE, f"../{relative_path}")
            yield Reference(ReferenceKind.PATH, relative_path.rpartition("/../")[2], get_line(call), anchored)


def _may_declare_path(statement: Node) -> bool:
    declaration = get_field(statement, "declaration") or statement
    is_variable = declaration.type in ("lexical_declaration", "variable_declaration")
    return is_variable and any(quote in get_text(statement) for quote in "'\"`")


def _get_spawned_script(source: Source, call: Node) -> str | None:
    """Return the file in `spawn('node', [file])` or `exec('node file')`, unless the call sets `cwd`."""
    if any(js.get_property(options, "cwd") for options in js.get_arguments(call)):
        return None
    program, argv = js.get_string(js.get_argument(call)) or get_text(js.get_argument(call)), js.get_argument(call, 1)
    if program in ("process.execPath", *_INTERPRETERS) and get_type(argv) == "array":
        script = evaluate_path(source, get_first_child(argv))
    else:
        interpreter, _, arguments = program.partition(" ")
        script = arguments.partition(" ")[0] if interpreter in _INTERPRETERS else None
    return script if script and script.endswith(("js", ".ts", ".sh", ".py")) and not script.startswith("-") else None


def _is_required_path(source: Source, call: Node, path: str) -> bool:
    """Return whether `path` is a repo path without which `call` fails."""
    if path.startswith(("/", "~", "@")) or ":" in path or DIRNAME in path[1:]:
        return False
    if not path.startswith(DIRNAME):
        origin = trace_origin(source, js.get_function(call))
        if origin is None or origin.module.removeprefix("node:") not in _FILE_MODULES:
            return False
    stat_calls = map(js.find_call_to, source.find_names(*_STAT_FUNCTIONS))
    tested_paths = (evaluate_path(source, js.get_argument(stat_call)) for stat_call in stat_calls)
    return not is_failure_handled(call) and path not in tested_paths
