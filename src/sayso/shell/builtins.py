"""The effects of shell builtins on the working directory, variables and options."""

lazy from typing import Literal

from sayso.shell.command import resolve_path
from sayso.shell.syntax import UNKNOWN, is_name
lazy from sayso.shell.command import Command, Scope
lazy from sayso.shell.output import infer_input
lazy from sayso.shell.walk import Walker

# What is known of an exit status. A command is ASSUMED to succeed unless it is a predicate.
type Status = Literal["assumed", "either", "true", "false"]
ASSUMED: Status = "assumed"
EITHER: Status = "either"
TRUE: Status = "true"
FALSE: Status = "false"
DECLARATION_BUILTINS = ("export", "local", "declare", "typeset", "readonly")
_PREDICATE_PROGRAMS = {"[", "test", "false", "grep", "rg", "cmp", "diff", "which", "type", "command"}


def infer_status(argv: list[str], scope: Scope) -> Status:
    if not argv or argv[0] not in _PREDICATE_PROGRAMS:
        return ASSUMED
    if argv[0] == "[":
        return evaluate_test(argv[1:-1], scope)
    return evaluate_test(argv[1:], scope) if argv[0] == "test" else EITHER


def evaluate_test(arguments: list[str], scope: Scope) -> Status:
    """Evaluate a comparison of known strings in a script, whose arguments select the commands that it runs.

    Outside a script the result is EITHER, so that every command is reported, reachable or not.
    """
    if scope.arguments is None or any(char in argument for argument in arguments for char in UNKNOWN + "*?["):
        return EITHER
    if len(arguments) == 2 and arguments[0] in ("-z", "-n"):
        return TRUE if bool(arguments[1]) == (arguments[0] == "-n") else FALSE
    if len(arguments) == 3 and arguments[1] in ("=", "==", "!="):
        return TRUE if (arguments[0] == arguments[2]) == (arguments[1] != "!=") else FALSE
    return EITHER


def _get_operands(command: Command) -> list[str]:
    return [argument for argument in command.argv[1:] if argument == "-" or not argument.startswith("-")]


def _change_directory(walker: Walker, command: Command, scope: Scope) -> None:
    name, operands, previous = command.argv[0], _get_operands(command), scope.directories
    if name == "popd":
        if scope.directory_stack:
            scope.directories, scope.directory_stack = scope.directory_stack[-1], scope.directory_stack[:-1]
        return
    if "-n" in command.argv:
        return
    if name == "pushd":
        scope.directory_stack += (previous,)
    default = scope.variables.get("HOME", UNKNOWN) if name == "cd" else UNKNOWN
    target = operands[0] if operands else default
    if target == "-":
        target = scope.variables.get("OLDPWD", UNKNOWN)
    scope.directories = tuple(dict.fromkeys(resolve_path(directory, str(target)) for directory in previous))
    scope.variables["OLDPWD"] = previous[0] if len(previous) == 1 else UNKNOWN
    if walker.files and not all(UNKNOWN in path or walker.files.is_directory(path) for path in scope.directories):
        scope.fallback_directories = previous


def _declare_variables(walker: Walker, command: Command, scope: Scope) -> None:
    flags = "".join(argument for argument in command.argv[1:] if argument.startswith("-"))
    for operand in _get_operands(command):
        name, equals, value = operand.partition("=")
        if "f" in flags and name in scope.functions:
            walker.walk_exported_function(name, scope)
        elif "n" in flags:  # a name reference, through which the variable can change
            scope.variables.update(dict.fromkeys((name, str(scope.variables.get(name, name))), UNKNOWN))
        elif equals or set(flags) & set("ilu"):
            scope.variables[name] = UNKNOWN if flags else value
        if command.argv[0] == "export" or "x" in flags:
            scope.exported |= {name}


def _unset_variables(walker: Walker, command: Command, scope: Scope) -> None:
    for name in _get_operands(command):
        if "-f" in command.argv or name not in scope.variables:
            scope.functions.pop(name, None)
        if name == "IFS":
            scope.variables.pop(name, None)
        elif "-f" not in command.argv:
            scope.variables[name] = ""


def _read_variables(walker: Walker, command: Command, scope: Scope) -> None:
    names = [argument for argument in command.argv[1:] if is_name(argument)]
    if command.argv[0] == "printf":
        flag = "".join(command.argv[1:2])
        if not flag.startswith("-v"):
            return
        names = names[:1] if flag == "-v" else [flag[2:]]
    line = UNKNOWN
    if command.argv[0] == "read" and len(names) == 1 and command.piped:
        lines = infer_input(command, walker.files).splitlines()
        line = lines[0] if len(lines) == 1 and UNKNOWN in lines[0] else UNKNOWN
    scope.variables.update(dict.fromkeys(names, line))


def _set_options(walker: Walker, command: Command, scope: Scope) -> None:
    arguments = command.argv[1:]
    while arguments and arguments[0] != "--" and arguments[0].startswith(("-", "+")):
        flag = arguments.pop(0)
        options = {"errexit"} if "e" in flag else set()
        if "o" in flag and arguments:
            options.add(arguments.pop(0))
        scope.options = scope.options | options if flag[0] == "-" else scope.options - options
    if arguments:
        positional = arguments[1:] if arguments[0] == "--" else arguments
        scope.arguments = [*(scope.arguments or [UNKNOWN])[:1], *positional]


def _set_shell_options(walker: Walker, command: Command, scope: Scope) -> None:
    if "-s" in command.argv:
        scope.options |= set(_get_operands(command))


def _shift_arguments(walker: Walker, command: Command, scope: Scope) -> None:
    count = "".join(command.argv[1:2]) or "1"
    if scope.arguments and UNKNOWN not in scope.arguments[1:]:
        rest = scope.arguments[1 + int(count) :] if count in tuple("0123456789") else [UNKNOWN]
        scope.arguments = [scope.arguments[0], *rest]


def _evaluate_arithmetic(walker: Walker, command: Command, scope: Scope) -> None:
    scope.forget_assigned_variables(" ".join(command.argv[1:]))


def _record_jump(walker: Walker, command: Command, scope: Scope) -> None:
    name, status = command.argv[0], "".join(command.argv[1:2])
    scope.pending_jump = scope.pending_jump or name
    if name in ("exit", "return") and (status == "0" or UNKNOWN in status):
        walker.may_have_exited = True


BUILTINS = {
    **dict.fromkeys(("cd", "pushd", "popd"), _change_directory),
    **dict.fromkeys(DECLARATION_BUILTINS, _declare_variables),
    **dict.fromkeys(("read", "mapfile", "readarray", "getopts", "printf"), _read_variables),
    **dict.fromkeys(("exit", "return", "break", "continue"), _record_jump),
    "let": _evaluate_arithmetic,
    "unset": _unset_variables,
    "set": _set_options,
    "shopt": _set_shell_options,
    "shift": _shift_arguments,
}
