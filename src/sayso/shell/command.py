"""One simple command as it would run, and the state of the shell around it."""

import os

from sayso.shell.syntax import UNKNOWN
lazy from sayso.shell.syntax import Node

MAX_DIRECTORIES = 4  # possible working directories after branches; more give UNKNOWN
MAX_PATH, MAX_PATH_DEPTH = 4096, 64  # characters and segments of a path; more give UNKNOWN


def is_too_long(path: str) -> bool:
    return len(path) > MAX_PATH or path.count("/") > MAX_PATH_DEPTH


def resolve_path(directory: str, path: str) -> str:
    """Resolve `path` against `directory`. A path that starts with UNKNOWN may be absolute, so it is unchanged."""
    if path.startswith(UNKNOWN):
        return path
    joined_path = os.path.join(directory, path)
    if is_too_long(joined_path):
        return UNKNOWN
    return joined_path if UNKNOWN in joined_path and ".." in joined_path else os.path.normpath(joined_path)


def _copy_object[T](original: T) -> T:
    """Return a shallow copy. The `copy` module is too slow to import."""
    clone = object.__new__(type(original))
    vars(clone).update(vars(original))
    return clone


class Execution:
    """How a command runs. A construct passes this on to its commands, and a command to the script that it runs."""

    proves = True  # exit status 0 of the whole string proves that it ran and exited 0
    conditional = False  # it may be skipped even when every command before it succeeds
    background = False  # the string does not wait for it
    piped = False  # its input is the output of `input_commands`, in which None represents unknown output
    input_commands: list[Command | None] = []
    heredoc: str | None = None  # its input from a heredoc or here-string
    stdin_file: str | None = None  # the target of `<`

    def inherit_execution(self, source: Execution) -> None:
        self.proves, self.conditional, self.background = source.proves, source.conditional, source.background
        self.inherit_input(source)

    def inherit_input(self, source: Execution) -> None:
        self.piped, self.input_commands = source.piped, source.input_commands
        self.heredoc, self.stdin_file = source.heredoc, source.stdin_file


class Command(Execution):
    """One simple command after expansion, with `UNKNOWN` for text that is only known at run time."""

    def __init__(self, argv: list[str], text: str, directories: tuple[str, ...]) -> None:
        self.argv = argv  # empty for a bare redirect
        self.text = text  # the source text
        self.directories = directories  # its possible working directories, likeliest first
        self.writes: list[str] = []  # the unresolved targets of its output redirects
        self.stdout: str | None = None  # the one for standard output
        self.appends = self.proves = False
        self.captured = False  # its output goes to a pipe or a substitution
        self.environment: dict[str, str] = {}  # the variables that the string exports to it
        self.listed_paths: list[str] = []  # the paths that it prints, if a visitor has inferred them

    def copy_without_input(self) -> Command:
        clone = _copy_object(self)
        clone.inherit_input(Execution())
        return clone

    @property
    def directory(self) -> str:
        return self.directories[0]

    @property
    def is_literal(self) -> bool:
        return not any(UNKNOWN in argument for argument in self.argv)


class Scope:
    """The shell state that a subshell copies. `arguments` starts with `$0`, and is None outside a script."""

    def __init__(self, directory: str, environment: dict[str, str], arguments: list[str] | None) -> None:
        self.directories: tuple[str, ...] = (directory,)
        self.fallback_directories: tuple[str, ...] = ()  # the working directories if the last `cd` failed
        self.directory_stack: tuple[tuple[str, ...], ...] = ()
        self.variables: dict[str, str | list[str]] = dict(environment)
        self.exported = frozenset(environment)
        self.arguments = arguments
        self.functions: dict[str, Node] = {}
        self.shadowed: dict[str, str | list[str] | None] = {}  # the outer values of local variables
        self.options: frozenset[str] = frozenset()
        self.pending_jump = ""  # the `exit`, `return`, `break` or `continue` that this branch has run

    def copy(self) -> Scope:
        clone = _copy_object(self)
        clone.variables, clone.functions = dict(self.variables), dict(self.functions)
        return clone

    def merge(self, other: Scope) -> None:
        """Join two branches of control flow: keep only the state that holds after either one."""
        if other.pending_jump in ("exit", "return"):
            return
        if self.pending_jump in ("exit", "return"):
            vars(self).update(vars(other))
            return
        self.add_directories(other.directories)
        for name in self.variables.keys() | other.variables.keys():
            if self.variables.get(name) != other.variables.get(name):
                self.variables[name] = UNKNOWN
        if self.arguments != other.arguments:
            self.arguments = [*(self.arguments or [UNKNOWN])[:1], UNKNOWN]
        self.functions.update(other.functions)
        self.exported |= other.exported
        self.options &= other.options
        self.pending_jump = self.pending_jump and other.pending_jump

    def add_directories(self, directories: tuple[str, ...]) -> None:
        merged = tuple(dict.fromkeys(self.directories + directories))
        self.directories = merged if len(merged) <= MAX_DIRECTORIES else (*merged[: MAX_DIRECTORIES - 1], UNKNOWN)

    def shadow_variable(self, name: str) -> None:
        self.shadowed = {name: self.variables.get(name), **self.shadowed}

    def forget_assigned_variables(self, text: str) -> None:
        """Set the variables that the arithmetic expression `text` may assign to UNKNOWN."""
        if any(operator in text for operator in ("=", "++", "--")):
            names = "".join(char if char.isalnum() or char == "_" else " " for char in text).split()
            self.variables.update(dict.fromkeys(self.variables.keys() & names, UNKNOWN))

    def get_environment(self) -> dict[str, str]:
        return {name: value for name in self.exported if isinstance(value := self.variables.get(name), str)}


class ExecutionContext(Execution):
    """What the commands inside a construct inherit from it."""

    is_tested = False  # its exit status is used as a condition, so `set -e` is off
    output: list[Command | None] | None = None  # collects the commands whose output is captured

    def enter(self, *, proves: bool = True, is_tested: bool = False, conditional: bool = False) -> ExecutionContext:
        """Return the context of a nested construct. It can clear `proves` and set the other flags, not the reverse."""
        context = _copy_object(self)
        context.proves &= proves
        context.is_tested |= is_tested
        context.conditional |= conditional
        return context

    def enter_branch(self, *, proves: bool = False) -> ExecutionContext:
        """Return the context of code that may not run, and mark the captured output as unknown."""
        if self.output is not None:
            self.output.append(None)
        return self.enter(proves=proves, conditional=True)

    def with_piped_input(self, commands: list[Command | None]) -> ExecutionContext:
        context = self.enter()
        context.piped, context.input_commands, context.heredoc, context.stdin_file = True, commands, None, None
        return context
