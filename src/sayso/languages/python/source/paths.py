"""The files and tasks that the code names by constant strings."""

import ast
import posixpath
import re
from collections.abc import Iterator

from sayso.languages.core.facts import Reference
from sayso.languages.core.paths import FROM_FILE, FROM_WORKING_DIRECTORY, AnchoredPath
from sayso.languages.core.subprocesses import find_task_references
from sayso.languages.python.source.chains import build_chain
from sayso.languages.python.source.guards import handles_error
from sayso.languages.python.source.syntax import MAX_DEPTH, Source, collect_strings, get_argument, get_last_name

FROM_PACKAGE = "<package>"  # the path starts with the package's own directories
FROM_TEMPLATES = "<template>"
FROM_IMPORT = "<import>"  # followed by a module, a colon, and the attribute names that lead to one of its variables

_PATH_METHODS = {"resolve", "absolute", "as_posix", "joinpath", "with_name"}
_WRAPPERS = {"Path", "PurePath", "PosixPath", "str", "fspath", "abspath", "realpath", "normpath"}
_OPENERS = {"open", "io.open", "codecs.open", "gzip.open", "bz2.open", "aiofiles.open", "PIL.Image.open"}
_READERS = re.compile(
    r"pandas\.read_(csv|json|excel|parquet|table|pickle)|polars\.(read|scan)_(csv|json|parquet)"
    r"|(numpy|torch|joblib|toml)\.load|numpy\.(loadtxt|genfromtxt)|runpy\.run_path|logging\.config\.fileConfig"
    r"|shutil\.copy(2|file|tree)?|xml\.etree\.ElementTree\.parse|os\.(listdir|scandir)|.*\.responses\.FileResponse"
)
_RESOURCE_READERS = re.compile(r"pkgutil\.get_data|importlib[._]resources\.(read|open)_(text|binary)")
_RENDERERS = {"flask.render_template": 0, "django.shortcuts.render": 1, "django.template.loader.render_to_string": 0}
_SPAWNERS = re.compile(r"subprocess\.(run|call|check_call|check_output|Popen)|os\.system")
_INTERPRETER = re.compile(r"python[\d.]*|bash|sh|node")
_TESTS_OR_WRITES = {"exists", "is_file", "is_dir", "isfile", "isdir", "write_text", "write_bytes", "touch", "mkdir"}
_WRITES_ARGUMENT = re.compile(r"(to_|save|dump|write|copy|download|urlretrieve|makedirs|move|rename|replace).*")
_NOT_FOUND_ERRORS = ("FileNotFoundError", "OSError", "IOError", "EnvironmentError", "TemplateNotFound")


def find_path_references(source: Source) -> Iterator[Reference]:
    reads = {call: path for call in source.get_nodes(ast.Call) if (path := _get_read_path(source, call))}
    if not reads:
        return
    optional_paths = {evaluate_path(source, node) for node in _list_written_or_tested(source)}
    # A name that is also on a command line may be that command's output.
    arguments = {source.get_string(argument) for argv in source.get_nodes(ast.List) for argument in argv.elts[2:]}
    changes_directory = _changes_directory(source)
    for call, path in reads.items():
        may_be_created = path.anchor == FROM_WORKING_DIRECTORY and (changes_directory or path.path in arguments)
        if may_be_created or path in optional_paths or path.join("..") in optional_paths:
            continue
        if path.is_repo_relative and path.path != "." and not handles_error(source, call, _NOT_FOUND_ERRORS):
            yield path.to_reference(call.lineno)


def find_spawned_tasks(source: Source) -> Iterator[Reference]:
    if re.search("subprocess|system", source.text) and not _changes_directory(source):
        for call in source.get_nodes(ast.Call):
            if _SPAWNERS.fullmatch(source.qualify_name(call.func)) and not get_argument(call, None, "cwd"):
                command = get_argument(call, 0, "args")
                parts = command.elts if isinstance(command, ast.List | ast.Tuple) else [command]
                argv = list(map(source.get_string, parts))
                yield from find_task_references("" if None in argv else " ".join(map(str, argv)), call.lineno)


def _changes_directory(source: Source) -> bool:
    return "chdir" in source.text or "isolated_filesystem" in source.text


def may_create_file(source: Source, name: str) -> bool:
    """Return whether `source` writes, or tests for, a file with the base name `name` in any directory."""
    for node in _list_written_or_tested(source):
        path = evaluate_path(source, node)
        if name in map(posixpath.basename, [path.path] if path else collect_strings(source.dereference(node))):
            return True
    return False


def _list_written_or_tested(source: Source) -> list[ast.expr]:
    nodes: list[ast.expr] = []
    for call in source.get_nodes(ast.Call):
        name = get_last_name(call)
        if name in _TESTS_OR_WRITES or (name == "open" and not _has_read_mode(source, call)):
            nodes += [*call.args[:1], *([call.func.value] if isinstance(call.func, ast.Attribute) else [])]
        elif _WRITES_ARGUMENT.fullmatch(name):
            nodes += call.args[1:] if name.startswith("copy") else call.args
    return nodes


def _has_read_mode(source: Source, call: ast.Call) -> bool:
    mode = get_argument(call, 1 if source.qualify_name(call.func) in _OPENERS else 0, "mode")
    return mode is None or (source.get_string(mode) or "").startswith("r")


def _get_read_path(source: Source, call: ast.Call) -> AnchoredPath | None:
    name = source.qualify_name(call.func)
    if _READERS.fullmatch(name) or (name in _OPENERS and _has_read_mode(source, call)):
        return evaluate_path(source, get_argument(call, 0, "file", "path"))
    if _RESOURCE_READERS.fullmatch(name):
        package, resource = _get_package_path(source, get_argument(call, 0)), source.get_string(get_argument(call, 1))
        return package.join(resource) if package and resource else None
    if name in _RENDERERS:
        template = source.get_string(get_argument(call, _RENDERERS[name], "template_name"))
        return AnchoredPath(FROM_TEMPLATES, template) if template else None
    if _SPAWNERS.fullmatch(name):
        return None if get_argument(call, None, "cwd") else _get_script_path(source, get_argument(call, 0, "args"))
    if isinstance(call.func, ast.Attribute) and name not in _OPENERS:
        method, receiver = call.func.attr, call.func.value
        if method in ("read_text", "read_bytes", "iterdir") or (method == "open" and _has_read_mode(source, call)):
            return evaluate_path(source, receiver) if source.get_string(receiver) is None else None
    return None


def _get_script_path(source: Source, command: ast.expr | None) -> AnchoredPath | None:
    """Return the script that `command` runs, directly or through an interpreter."""
    if isinstance(command, ast.List | ast.Tuple):
        argv = [evaluate_path(source, argument) for argument in command.elts[:2]]
        if argv and source.qualify_name(command.elts[0]) == "sys.executable":
            argv[0] = AnchoredPath(FROM_WORKING_DIRECTORY, "python")
    else:
        argv = [AnchoredPath(FROM_WORKING_DIRECTORY, text) for text in (source.get_string(command) or "").split()[:2]]
    program = argv[0].path if argv and argv[0] else ""
    if not _INTERPRETER.fullmatch(program) and "/" not in program:
        return None
    script = argv[0] if "/" in program else argv[-1]
    return script if script and script.path.endswith((".py", ".sh", ".js")) else None


def _get_package_path(source: Source, node: ast.expr | None) -> AnchoredPath | None:
    if source.qualify_name(node) in ("__package__", "__name__"):
        return AnchoredPath(FROM_FILE, "..")
    name = source.get_string(node)
    return AnchoredPath(FROM_PACKAGE, name.replace(".", "/")) if name else None


def evaluate_path(source: Source, node: ast.expr | None, depth: int = 0) -> AnchoredPath | None:
    if depth > 2 * MAX_DEPTH:
        return None
    if text := source.get_string(node):
        return AnchoredPath(FROM_WORKING_DIRECTORY, posixpath.normpath(text))
    if join := _match_join(source, node):
        base = None if None in join[1] else evaluate_path(source, join[0], depth + 1)
        return base.join(*map(str, join[1])) if base else None
    match node:
        case ast.Name(id="__file__"):
            return AnchoredPath(FROM_FILE, ".")
        case ast.Name() | ast.Attribute() if value := source.get_constant(node):
            return evaluate_path(source, value, depth + 1)
        case ast.Name() | ast.Attribute() if get_last_name(node).isupper():
            chain = build_chain(source, node)
            if chain and chain.module and all(map(str.isidentifier, chain.steps)):
                return AnchoredPath(f"{FROM_IMPORT}{chain.module}:{' '.join(chain.steps)}", ".")
        case ast.Call(args=[package, *_]) if source.qualify_name(node.func).endswith("resources.files"):
            return _get_package_path(source, package)
    return None


def _match_join(source: Source, node: ast.expr | None) -> tuple[ast.expr, list[str | None]] | None:
    """If `node` derives a path from another, return the base path and the added segments (None where computed)."""
    name = get_last_name(node)
    match node:
        case ast.Attribute(value=base, attr="parent"):
            return base, [".."]
        case ast.Call(args=[base, *_]) if name == "dirname":
            return base, [".."]
        case ast.Subscript(value=ast.Attribute(value=base, attr="parents"), slice=ast.Constant(value=int(level))):
            return base, [".."] * (min(level, MAX_DEPTH) + 1)
        case ast.BinOp(left=base, op=ast.Div()):
            return base, [source.get_string(node.right)]
        case ast.BinOp(left=base, op=ast.Add(), right=ast.Constant(value=str(tail))) if tail.startswith("/"):
            return base, [tail[1:]]
        case ast.JoinedStr(values=[ast.FormattedValue(value=base), ast.Constant(value=str(tail))]) if tail[:1] == "/":
            return base, [tail[1:]]
        case ast.Call(func=ast.Attribute(value=base)) if name in _PATH_METHODS:
            return base, [".." if name == "with_name" else ".", *map(source.get_string, node.args)]
        case ast.Call(args=[base, *parts]) if name in _WRAPPERS or source.qualify_name(node.func) == "os.path.join":
            return base, list(map(source.get_string, parts))
    return None
