"""Infer the output of the few commands for which that needs no execution."""

import os

from sayso.shell.command import resolve_path
from sayso.shell.syntax import DOWNLOADED, FIND_RESULT, MAX_DEPTH, MAX_LENGTH, UNKNOWN
lazy from sayso.shell.command import Command
lazy from sayso.shell.escapes import unescape
lazy from sayso.shell.files import Files

_SILENT_PROGRAMS = {"cd", "pushd", "popd", "set", "export", "unset", "true", ":", "mkdir", "exit"}
_LINE_FILTERS = {"sort", "uniq", "head", "tail", "grep", "egrep"}  # they print a subset of their input lines
_SIMPLE_FIND_TESTS = {"-name", "-type", "-print", "-print0", "-depth", "-delete"}


def infer_output(commands: list[Command | None], files: Files | None, depth: int = 0) -> str:
    if depth > MAX_DEPTH or len(commands) > MAX_DEPTH:
        return UNKNOWN
    # Several commands may share one input command, so recursing into each of them could take exponential time.
    depth += 1 if len(commands) == 1 else MAX_DEPTH // 2
    texts = [_infer_command_output(command, files, depth) if command else UNKNOWN for command in commands]
    if None in commands or sum(map(len, texts)) > MAX_LENGTH:
        return DOWNLOADED if any(DOWNLOADED in text for text in texts) else UNKNOWN
    return "".join(texts)


def infer_input(command: Command, files: Files | None, depth: int = 0) -> str:
    """Return the text that `command` would read from standard input."""
    if command.heredoc is not None:
        return command.heredoc
    if command.piped:
        return infer_output(command.input_commands, files, depth)
    return _read_file(command, command.stdin_file or UNKNOWN, files)


def infer_find_paths(arguments: list[str]) -> list[str]:
    """Return a placeholder for the paths that `find` visits under each starting point."""
    arguments = [argument for argument in arguments if argument not in ("-H", "-L", "-P", "-E")]
    test_indexes = (index for index, word in enumerate(arguments) if word.startswith("-") or word in ("(", "!"))
    tests_start = next(test_indexes, len(arguments))
    suffix = _infer_find_suffix(arguments[tests_start:])
    return [f"{start.rstrip('/')}/{suffix}" for start in arguments[:tests_start] or ["."]]


def _infer_find_suffix(expression: list[str]) -> str:
    """Return FIND_RESULT and the `-name` pattern, or UNKNOWN if `expression` has tests that may select other names."""
    tests = []
    for argument in expression:
        if argument in ("-exec", "-execdir", "-ok", "-okdir"):
            break
        tests.append("-name" if argument == "-iname" else argument)
    is_simple = all(test in _SIMPLE_FIND_TESTS for test in tests if test.startswith("-") or test == "!")
    pattern = tests[tests.index("-name") + 1] if "-name" in tests[:-1] else "*"
    return FIND_RESULT + pattern if is_simple and UNKNOWN not in pattern else UNKNOWN


def _read_file(command: Command, path: str, files: Files | None) -> str:
    text = files.read_text(resolve_path(command.directory, path)) if files and UNKNOWN not in path else None
    return UNKNOWN if text is None else text


def _infer_command_output(command: Command, files: Files | None, depth: int) -> str:
    program, *arguments = command.argv or ["cat"]  # `$(< file)` has no argv
    name = os.path.basename(program)
    if command.listed_paths:
        return "\n".join(command.listed_paths) + "\n"
    if name in _SILENT_PROGRAMS:
        return ""
    if name in ("echo", "printf"):
        return _format_echo(arguments) if name == "echo" else _format_printf(arguments)
    if name == "cat" and 0 < len(arguments) < MAX_DEPTH and _get_operands(arguments) == arguments:
        return "".join(_read_file(command, path, files) for path in arguments)
    if name == "tee" or (name == "cat" and arguments in ([], ["-"])):
        return infer_input(command, files, depth)
    if name in ("curl", "wget"):
        return DOWNLOADED
    paths = _infer_paths(name, arguments, command, files)
    if paths == UNKNOWN and command.piped:
        return _infer_filter_output(name, command, infer_input(command, files, depth))
    return paths + "\n"


def _infer_filter_output(name: str, command: Command, input_text: str) -> str:
    if DOWNLOADED in input_text:
        return DOWNLOADED
    has_listed_input = all(source and source.listed_paths for source in command.input_commands)
    is_listing = has_listed_input or FIND_RESULT in input_text or f"/{UNKNOWN}" in input_text
    if name in _LINE_FILTERS and is_listing and _preserves_lines(command.argv[1:]):
        return input_text.replace(FIND_RESULT, UNKNOWN)
    return UNKNOWN + "\n"


def _get_operands(arguments: list[str]) -> list[str]:
    return [argument for argument in arguments if not argument.startswith("-")]


def _preserves_lines(arguments: list[str]) -> bool:
    """Whether the flags in `arguments` only select and order lines, without rewriting them."""
    letters = "".join(argument[1:] for argument in arguments if argument.startswith("-"))
    return not letters.strip("0123456789nvEFiwxeurzV")


def _infer_paths(name: str, arguments: list[str], command: Command, files: Files | None) -> str:
    """Return the paths that the program `name` prints, one on each line, or UNKNOWN."""
    if name == "find" and {"-exec", "-execdir", "-printf", "-ls"}.isdisjoint(arguments):
        return "\n".join(infer_find_paths(arguments))
    if name == "mktemp":
        return infer_temporary_path(arguments, command.environment)
    if name == "pwd":
        return command.directory if len(command.directories) == 1 else UNKNOWN
    if command.argv == ["git", "rev-parse", "--show-toplevel"] and files:
        return _find_work_tree(command.directory, files)
    operands = _get_operands(arguments)
    return _transform_path(name, operands[0], command) if len(operands) == 1 and UNKNOWN not in operands[0] else UNKNOWN


def _transform_path(name: str, path: str, command: Command) -> str:
    if name == "dirname":
        return os.path.dirname(path.rstrip("/")) or "."
    if name == "basename":
        return os.path.basename(path.rstrip("/"))
    if name == "realpath" or (name == "readlink" and "-f" in command.argv):
        return resolve_path(command.directory, path)
    return path if name == "which" or command.argv[:2] == ["command", "-v"] else UNKNOWN


def infer_temporary_path(arguments: list[str], environment: dict[str, str]) -> str:
    """Return a placeholder for the path that `mktemp` creates."""
    tokens = [segment for argument in arguments for segment in argument.replace("--tmpdir=", "-p\n").split("\n")]
    directory = tokens.pop(tokens.index("-p") + 1) if "-p" in tokens[:-1] else ""
    template = next((argument for argument in tokens if not argument.startswith("-")), "")
    if not directory and (not template or not {"--tmpdir", "-t", "-dt"}.isdisjoint(tokens)):
        directory = environment.get("TMPDIR") or "/tmp"
    return os.path.join(directory, template or "tmp.XXXXXXXXXX")


def _find_work_tree(directory: str, files: Files) -> str:
    while not (files.is_directory(f"{directory}/.git") or files.is_file(f"{directory}/.git")):
        if directory == os.path.dirname(directory):
            return UNKNOWN
        directory = os.path.dirname(directory)
    return directory


def _format_echo(arguments: list[str]) -> str:
    flags = ""
    while arguments and len(arguments[0]) > 1 and arguments[0][0] == "-" and not arguments[0][1:].strip("neE"):
        flags += arguments.pop(0)
    text = " ".join(arguments) + ("" if "n" in flags else "\n")
    return unescape(text) if "e" in flags else text


def _format_printf(arguments: list[str]) -> str:
    """Only `%s` is supported. The format repeats until every argument is consumed."""
    if not arguments or "%" in arguments[0].replace("%s", "") or len(arguments[0]) * len(arguments) > MAX_LENGTH:
        return UNKNOWN
    first, *segments = unescape(arguments[0].replace("\\0", "\\n")).split("%s")
    values, text = arguments[:0:-1], ""
    while True:
        text += first + "".join((values.pop() if values else "") + segment for segment in segments)
        if not values or not segments:
            return text
