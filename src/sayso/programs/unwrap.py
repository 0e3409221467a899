"""From a shell string to every program that it would start, through wrappers, tasks and scripts."""

lazy from collections.abc import Callable, Sequence

from sayso.programs.catalogue import find_program
from sayso.programs.invocation import Invocation
from sayso.programs.records import EDIT, INTERPRETS, MAKE_DIRECTORY, OPAQUE, PIPES_TO_SHELL, READS, WRAPS, WRITES
from sayso.shell.command import Command, ExecutionContext, Scope, resolve_path
from sayso.shell.syntax import DOWNLOADED, MAX_COMMANDS, UNKNOWN, LimitError, ShellError
from sayso.shell.walk import Budget, Walker
lazy from sayso.programs.handlers import files, paths, shells, variables
lazy from sayso.programs.records import Effect
lazy from sayso.tree.disk import Disk

MAX_WRAPPERS = 20  # nesting depth of wrappers, tasks and scripts
MAX_WRITES = 10_000
# Suffixes of the variables that `handlers.variables` examines.
_VARIABLE_SUFFIXES = (
    "PAGER", "EDITOR", "VISUAL", "_DIFF", "_COMMAND", "BASH_ENV", "FLAGS", "PATH", "PRELOAD", "LIBRARIES",
)  # fmt: skip


def unwrap(text: str, directory: str = ".", disk: Disk | None = None) -> list[Invocation]:
    """Return every invocation in `text`, each wrapper before its children. Raises `ShellError` for invalid shell."""
    return Unwrapper(disk).follow_text(text, directory)


class Unwrapper:
    """Collects `invocations`. Tasks and scripts are followed only if there is a `disk` to read them from.

    `wrappers` are the command prefixes that the policy declares to be wrappers. A command in a container is followed
    only with `enter_containers`, because its paths and programs are not the host's.
    """

    def __init__(self, disk: Disk | None, wrappers: Sequence[str] = (), *, enter_containers: bool = False) -> None:
        self.disk = disk
        self.enter_containers = enter_containers
        self.invocations: list[Invocation] = []
        self._wrappers = [prefix.split() for prefix in wrappers if prefix.strip()]
        # Separate budgets, so that a long script cannot exhaust that of the command itself.
        self._command_budget, self._script_budget = Budget(), Budget()
        self._write_count = 0
        self._git_cache: dict[tuple[object, ...], list[str]] = {}

    def follow_text(self, text: str, directory: str, environment: dict[str, str] | None = None) -> list[Invocation]:
        try:
            self._walk_script(text, Scope(directory, environment or {}, None), ExecutionContext(), None)
        except RecursionError:
            raise LimitError("it nests too deeply") from None
        return self.invocations

    def follow_command(self, command: Command, directory: str) -> Invocation:
        """Return the invocation of a parsed `command`, whose `argv` must not be empty."""
        invocation = Invocation(command.argv, directory, command, None)
        self._resolve_invocation(invocation)
        return invocation

    def follow_argv(self, parent: Invocation, argv: list[str], directory: str = "") -> None:
        """Follow a command that `parent` starts."""
        if argv:
            self._resolve_invocation(Invocation(argv, directory or parent.directory, parent.command, parent))

    def follow_script(
        self, parent: Invocation, text: str, directory: str = "", arguments: list[str] | None = None, options: str = ""
    ) -> None:
        """Follow shell `text` that `parent` runs. `options` are the `set -o` names that are on."""
        if DOWNLOADED in text:
            self.add_effect(parent, PIPES_TO_SHELL)
            return
        scope = Scope(directory or parent.directory, parent.environment, arguments)
        scope.options = frozenset(options.split())
        context = ExecutionContext()
        context.inherit_execution(parent.command)
        context.output = [] if parent.command.captured else None
        try:
            if len(self.invocations) > MAX_COMMANDS:
                raise LimitError(f"it runs more than {MAX_COMMANDS:,} commands")
            self._walk_script(text, scope, context, parent)
        except ShellError as error:
            if not parent.outermost_task:
                raise
            self.add_effect(parent, OPAQUE, f"its script cannot be read: {error}")

    def follow_side_command(self, parent: Invocation, text: str) -> None:
        """Follow shell `text` that a flag or variable injects, and that a grant for `parent` does not cover."""
        boundary = Invocation(parent.argv, parent.directory, parent.command, parent)
        boundary.effect, boundary.is_side_command = WRAPS, True
        self.follow_script(boundary, text)

    def add_effect(self, parent: Invocation, effect: Effect, note: str = "") -> None:
        """Record an additional `effect` of `parent`."""
        invocation = Invocation(parent.argv, parent.directory, parent.command, parent)
        invocation.effect, invocation.note, invocation.canonical_argv = effect, note, parent.canonical_argv
        self.invocations.append(invocation)

    def add_invocation(self, invocation: Invocation) -> None:
        self.invocations.append(invocation)
        if invocation.parent:
            invocation.parent.children.append(invocation)

    def get_budget(self, invocation: Invocation | None) -> Budget:
        return self._script_budget if invocation and invocation.outermost_task else self._command_budget

    def read_file(self, invocation: Invocation, path: str) -> str | None:
        """Return the text of `path`, relative to the directory of `invocation`, or None if it is unknown."""
        return self.disk.read_text(resolve_path(invocation.directory, path)) if self.disk else None

    def query_git(self, query: Callable[[str], list[str]], directory: str) -> list[str]:
        """Return `query(directory)`, cached because each query starts a process."""
        if (query, directory) not in self._git_cache:
            self._git_cache[query, directory] = query(directory)
        return self._git_cache[query, directory]

    def _walk_script(self, text: str, scope: Scope, context: ExecutionContext, parent: Invocation | None) -> None:
        walker = Walker(lambda command: self._visit_command(command, parent), self.disk, self.get_budget(parent))
        walker.run(text, scope, context)

    def _visit_command(self, command: Command, parent: Invocation | None) -> None:
        for directory in command.directories:
            if command.argv:
                self._resolve_invocation(Invocation(command.argv, directory, command, parent))
            if command.writes:
                self._add_redirects(Invocation([], directory, command, parent))

    def _add_redirects(self, invocation: Invocation) -> None:
        command = invocation.command
        invocation.effect = WRITES
        for path in command.writes:
            invocation.add_write(path)
        self.add_invocation(invocation)
        self._record_writes(invocation)
        if invocation.writes and command.stdout:
            files.record_output(invocation, self, command.stdout, appends=command.appends)

    def _resolve_invocation(self, invocation: Invocation) -> None:
        self.add_invocation(invocation)
        argv = invocation.argv
        self.get_budget(invocation).spend(sum(map(len, argv)) if invocation.parent else 0)
        if len(invocation.call_stack) > MAX_WRAPPERS:
            raise LimitError(f"it has more than {MAX_WRAPPERS} wrappers inside one another")
        if self._follow_policy_wrapper(invocation):
            return
        name = paths.resolve_program_name(invocation) if "/" in argv[0] else argv[0]
        if name and (entry := find_program(name)):
            invocation.apply_program(name, *entry)
            self._run_handlers(invocation)
            self._record_writes(invocation)
            self._follow_indirect_commands(invocation)
        elif UNKNOWN in (name or argv[0]):
            invocation.effect = PIPES_TO_SHELL if DOWNLOADED in argv[0] else OPAQUE
            invocation.note = "the program's name is known only when it runs"
        elif not name:
            shells.handle_executable(invocation, self)
        else:
            invocation.canonical_argv = [name, *argv[1:]]
            if argv[1:] in (["--version"], ["--help"]):
                invocation.effect = READS

    def _follow_policy_wrapper(self, invocation: Invocation) -> bool:
        for prefix in self._wrappers:
            if invocation.argv[: len(prefix)] == prefix:
                invocation.effect = WRAPS
                self.follow_argv(invocation, _skip_unknown_flags(invocation.argv[len(prefix) :]))
                return True
        return False

    def _run_handlers(self, invocation: Invocation) -> None:
        pattern, program = invocation.pattern, invocation.program
        is_plain_read = invocation.effect == READS and not invocation.options.global_flags
        if pattern.lister and invocation.command.captured:
            pattern.lister()(invocation, self)
        if pattern.handler:
            pattern.handler()(invocation, self)
        if program.handler and not is_plain_read:
            program.handler()(invocation, self)
        if pattern.command_index is not None and not pattern.handler:
            self.follow_argv(invocation, strip_separator(invocation.operands[pattern.command_index :]))

    def _follow_indirect_commands(self, invocation: Invocation) -> None:
        """Follow the commands that come from flags, variables or standard input."""
        for text in invocation.options.get_values(invocation.program.command_flags):
            if invocation.effect == WRAPS:
                self.follow_script(invocation, text)
            else:
                self.follow_side_command(invocation, text)
        if any(name.endswith(_VARIABLE_SUFFIXES) for name in invocation.environment):
            variables.handle_variables(invocation, self)
        if invocation.effect == INTERPRETS and (invocation.command.piped or DOWNLOADED in "".join(invocation.argv)):
            shells.handle_interpreter(invocation, self)

    def _record_writes(self, invocation: Invocation) -> None:
        """Apply the writes to `disk`, where later commands of the same string see them."""
        self._write_count += len(invocation.writes)
        if self._write_count > MAX_WRITES:
            invocation.writes = [(UNKNOWN, EDIT)]
            raise LimitError(f"it writes more than {MAX_WRITES:,} paths")
        for path, write_kind in invocation.writes:
            if not self.disk or UNKNOWN in path:
                continue
            if write_kind == MAKE_DIRECTORY:
                self.disk.record_directory(self.disk.resolve_links(path))
            elif invocation.argv and not invocation.is_recorded_on_disk and not self.disk.is_directory(path):
                self.disk.record_file(self.disk.resolve_links(path), None)


def strip_separator(arguments: list[str]) -> list[str]:
    """Return `arguments` without a leading `--`."""
    return arguments[1:] if arguments[:1] == ["--"] else arguments


def _skip_unknown_flags(arguments: list[str]) -> list[str]:
    """Return the command after a policy wrapper's flags.

    Their arity is unknown, so the argument after a flag starts the command only if it is in the catalogue.
    """
    if not arguments or not arguments[0].startswith("-"):
        return arguments
    for index, argument in enumerate(arguments[1:], 1):
        previous = arguments[index - 1]
        may_be_value = previous.startswith("-") and "=" not in previous
        if previous == "--" or (not argument.startswith("-") and (not may_be_value or find_program(argument))):
            return arguments[index:]
    return [] if arguments[-1].startswith("-") else arguments[-1:]
