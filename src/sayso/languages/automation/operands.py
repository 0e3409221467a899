"""Find the arguments of a command that must be existing paths."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from itertools import pairwise

from sayso.languages.automation.calls import Call


class OperandKind(Enum):
    CODE = auto()  # a script or configuration file, which is usually committed
    DIRECTORY = auto()
    DATA = auto()  # as often generated as committed
    MODULE = auto()  # a dotted Python name, which is a path only if its top package is in the repo


_SHELL_SUFFIX = r"\.(sh|bash|zsh)"
_JAVASCRIPT_SUFFIX = r"\.[cm]?[jt]sx?"
# Maps each interpreter to the suffix pattern of its scripts.
_INTERPRETERS = {
    **dict.fromkeys(("sh", "bash", "zsh", "dash", "source", "."), _SHELL_SUFFIX),
    **dict.fromkeys(("node", "tsx", "ts-node", "nodemon", "vite-node", "zx", "bun", "deno"), _JAVASCRIPT_SUFFIX),
    **dict.fromkeys(("python", "coverage"), r"\.py"),
    "ruby": r"\.rb",
    "perl": r"\.pl",
    "php": r"\.php",
    "pwsh": r"\.ps1",
    "Rscript": r"\.R",
}
_INTERPRETER_ARGUMENT = re.compile(r"run|watch|-[euxvwOBA]+|--[\w-]+=.*|--(test|watch|no-.*|experimental-.*|allow-.*)")
_INTERPRETER_VALUE_FLAGS = ("-r", "--require", "--import", "--loader", "-o", "-X", "-W", "-I", "--env-file")
# Every operand of these is a path.
_CHECKERS = (
    *("pytest", "mypy", "flake8", "pylint", "black", "isort", "ruff check", "ruff format", "rspec", "rubocop"),
    *("mocha", "eslint", "shellcheck", "hadolint", "node --test"),
)
_FILE_FLAGS = {
    "pip": ("-r", "--requirement", "-c", "--constraint"),
    "uv": ("-r", "--requirement", "--requirements", "--with-requirements"),
    **dict.fromkeys(("docker", "podman", "docker-compose", "psql", "conda", "make"), ("-f", "--file")),
    "kubectl": ("-f", "--filename", "-k"),
    "helm": ("-f", "--values"),
    "cargo": ("--manifest-path",),
    "tsc": ("-p", "--project"),
    "mypy": ("--config-file",),
    **dict.fromkeys(("eslint", "jest", "vitest", "vite", "webpack", "rollup", "playwright"), ("-c", "--config")),
    **dict.fromkeys(("pytest", "golangci-lint", "rubocop", "tox"), ("-c", "--config")),
    **dict.fromkeys(("ruff", "prettier", "mocha", "goreleaser"), ("--config",)),
}
_CONTAINER_SUBCOMMANDS = ("run", "exec", "logs", "rm", "rmi", "images", "inspect", "ps", "prune", "cp")
_BOOLEAN_FLAG = re.compile(r"-[qvxs]+|-race|-cover|--(quiet|verbose|check|strict|fix|diff|test)|-.*=.*")


def find_path_operands(call: Call) -> Iterator[tuple[str, OperandKind]]:
    if call.command.stdin_file:
        yield call.command.stdin_file, OperandKind.DATA
    if not call.argv:
        return
    program, arguments = call.program or call.argv[0], list(call.argv[1:])
    if "/" in call.argv[0]:
        yield call.argv[0], OperandKind.CODE
    if program == "python" and arguments[:1] == ["-m"] and "." in "".join(arguments[1:2]):
        yield arguments[1].replace(".", "/"), OperandKind.MODULE
    if call.is_wrapper:
        return
    for path in (*_find_scripts(program, arguments), *_find_flag_values(program, arguments)):
        yield path, OperandKind.CODE
    for path in _find_go_packages(arguments) if program == "go" else _find_checked_paths(program, arguments):
        yield path, OperandKind.CODE if "." in path[1:] else OperandKind.DIRECTORY
    for path in _find_utility_inputs(program, arguments):
        yield path, OperandKind.DIRECTORY if program in ("cd", "pushd") else OperandKind.DATA


def _find_scripts(program: str, arguments: list[str]) -> Iterator[str]:
    """Yield the script that the interpreter `program` runs, and the files that it preloads."""
    if program not in _INTERPRETERS:
        return
    suffix, remaining = _INTERPRETERS[program], iter(arguments)
    for argument in remaining:
        if argument == "-e" and suffix != _SHELL_SUFFIX:
            return  # inline code
        if argument in _INTERPRETER_VALUE_FLAGS:
            value = next(remaining, "")
            if value.startswith("./") and program != "ruby":
                yield value
        elif not _INTERPRETER_ARGUMENT.fullmatch(argument):
            if not argument.startswith("-") and re.search(rf"({suffix}|/[\w-]+)$", argument):
                yield argument
            return


def _find_flag_values(program: str, arguments: list[str]) -> Iterator[str]:
    is_container_tool = program in ("docker", "podman", "docker-compose", "kubectl")
    for argument, next_argument in pairwise([*arguments, ""]):
        if argument == "--" or (is_container_tool and argument in _CONTAINER_SUBCOMMANDS):
            return  # The remaining flags have another meaning, or belong to another program.
        flag, equals, inline_value = argument.partition("=")
        value = inline_value if equals else next_argument
        if flag in _FILE_FLAGS.get(program, ()) and re.search(r"[./]|Dockerfile", value) and "," not in value:
            yield value


def _list_positionals(arguments: list[str], start: int) -> list[str]:
    """Return the arguments from index `start` that are neither a flag nor a possible value of one."""
    return [
        argument
        for previous, argument in list(pairwise(["", *arguments]))[start:]
        if not argument.startswith("-") and (not previous.startswith("-") or _BOOLEAN_FLAG.fullmatch(previous))
    ]


def _find_go_packages(arguments: list[str]) -> list[str]:
    if not arguments or arguments[0] not in ("run", "build", "test", "vet", "install", "generate"):
        return []
    operands = _list_positionals(arguments, 1)
    if arguments[0] == "run":
        operands = operands[:1]  # The others are passed to the program.
    return [path.removesuffix("/...") for path in operands if path.startswith("./") or path.endswith(".go")]


def _find_checked_paths(program: str, arguments: list[str]) -> list[str]:
    has_subcommand = " ".join([program, *arguments[:1]]) in _CHECKERS
    if not has_subcommand and program not in _CHECKERS:
        return []
    operands = _list_positionals(arguments, 1 if has_subcommand else 0)
    path_pattern = rf"/|\.(py|rb)\b|{_JAVASCRIPT_SUFFIX}$|{_SHELL_SUFFIX}$"
    return [operand.partition(":")[0] for operand in operands if re.search(path_pattern, operand)]


def _find_utility_inputs(program: str, arguments: list[str]) -> list[str]:
    operands = [argument for argument in arguments if not argument.startswith("-")]
    match program:
        case "cd" | "pushd":
            return operands[:1]
        case "cat":
            return operands
        case "cp" if "-t" not in arguments:
            return operands[:-1]
        case "chmod":
            return operands[1:]
    return []
