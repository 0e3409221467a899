"""One program that a shell string would start, matched against the catalogue."""

import os

from sayso.programs.catalogue import VERSION_CHARACTERS
from sayso.programs.options import Options
from sayso.programs.records import EDIT, FETCHES, READS, RUNS, WRAPS, CommandPattern, Effect, Program, WriteKind
from sayso.shell.command import Command, is_too_long, resolve_path
from sayso.shell.syntax import UNKNOWN, format_for_display, quote_argument
lazy from sayso.programs.handlers.listings import expand_pattern
lazy from sayso.redact import redact

INLINE_CODE_FLAGS = "-c -e -E -p -r --eval --print"
_UNLISTED_PROGRAM = Program("")
_DEFAULT_PATTERN = CommandPattern("", RUNS, "")
_HELP_PATTERN = CommandPattern("", READS, "")
_NO_OPTIONS = Options([], _UNLISTED_PROGRAM)
_MAX_DISPLAY_LENGTH = 120
_NON_FILES = ("", "-", "/dev/null", "/dev/zero", "/dev/stdout", "/dev/stderr", "/dev/tty")


class Invocation:
    def __init__(self, argv: list[str], directory: str, command: Command, parent: Invocation | None) -> None:
        self.argv = argv  # after expansion; empty for a redirect
        self.canonical_argv = argv  # what grants match: `.venv/bin/python3.12` is `python`
        self.directory = directory
        self.command = command  # the simple command that it comes from
        self.parent = parent  # the wrapper, task or script that starts it
        self.children: list[Invocation] = []  # the commands that it starts, other than tasks and side commands
        environment = parent.environment if parent and parent.command is command else command.environment
        self.environment: dict[str, str] = dict(environment)
        self.program = _UNLISTED_PROGRAM
        self.pattern = _DEFAULT_PATTERN
        self.options = _NO_OPTIONS
        self.operands: list[str] = []  # those after the subcommand
        self.stack = ""  # the stack that the program belongs to
        self.package = ""  # the workspace package that it selects
        self.effect: Effect = RUNS
        self.note = ""  # why it is opaque or risky
        self.writes: list[tuple[str, WriteKind]] = []  # each path is joined to `directory`, but not normalised
        self.task_length = 0  # for a task or script, the number of words in `canonical_argv` that name it
        self.is_side_command = False  # a flag or variable injects it, so grants for `parent` do not cover it
        self.runs_package = False  # it runs a package's executable, as `npx` does
        self.is_recorded_on_disk = False  # its handler has applied its writes to the unwrapper's `Disk`

    def apply_program(self, name: str, program: Program, stack: str) -> None:
        """Find the pattern of `program` that matches, and take the effect and the paths from it."""
        self.program, self.stack = program, "" if program.any_stack else stack
        name = name if name in program.names else name.rstrip(VERSION_CHARACTERS)
        self.canonical_argv = [program.aliases.get(name, name), *self.argv[1:]]
        head = Options(self.argv[1:], program, max_operands=1)
        subcommand, subcommand_index = "".join(head.operands[:1]), head.first_operand_index + 1
        if subcommand in program.aliases and subcommand_index < len(self.canonical_argv):
            subcommand = self.canonical_argv[subcommand_index] = program.aliases[subcommand]
        for pattern in (*program.patterns, _DEFAULT_PATTERN):
            if self._try_pattern(pattern, subcommand):
                break
        self.pattern = _HELP_PATTERN if self._is_help_request(pattern) else pattern
        self.effect, self.note = self.pattern.effect, self.pattern.note
        if self.options.flags or self.options.global_flags or self.pattern.writes or self.pattern.default_paths:
            self._collect_paths()

    def add_write(self, path: str, write_kind: WriteKind = EDIT) -> None:
        if path in _NON_FILES or (path.startswith("/dev/fd/") and path.removeprefix("/dev/fd/").isdigit()):
            return
        if not path.startswith(UNKNOWN):
            path = os.path.join(self.directory, path)
        self.writes.append((UNKNOWN if is_too_long(path) else path, write_kind))

    @property
    def call_stack(self) -> list[Invocation]:
        """This invocation, then each of its ancestors."""
        return [self, *self.parent.call_stack] if self.parent else [self]

    @property
    def outermost_task(self) -> Invocation | None:
        """The outermost task or script in `call_stack`."""
        outer_task = self.parent.outermost_task if self.parent else None
        return outer_task or (self if self.task_length else None)

    @property
    def wrapped(self) -> list[Invocation]:
        """The children that it runs as a plain wrapper, passing on their exit status."""
        return self.children if self.effect in (WRAPS, FETCHES, RUNS) and not self.pattern.hides_status else []

    @property
    def has_inline_code(self) -> bool:
        """For an interpreter, whether its code is on the command line."""
        return self.options.has(INLINE_CODE_FLAGS)

    def __str__(self) -> str:
        has_known_name = self.argv and UNKNOWN not in self.argv[0]
        text = " ".join(map(quote_argument, self.argv)) if has_known_name else self.command.text
        text = " ".join(format_for_display(text).split())
        if len(text) <= _MAX_DISPLAY_LENGTH:
            return text
        return redact(text)[:_MAX_DISPLAY_LENGTH] + "…"  # a truncated secret would not be recognised later

    def _try_pattern(self, pattern: CommandPattern, subcommand: str) -> bool:
        """Parse the arguments for `pattern` into `options` and `operands`, and return whether it matches."""
        expected = pattern.subcommand.removesuffix("$").split()
        if expected and not _matches_word(subcommand, expected[0]):
            return False
        max_operands = None
        if pattern.posix or pattern.command_index is not None:
            max_operands = len(expected) + 1 + (pattern.command_index or 0)
        self.options = options = Options(self.canonical_argv[1:], self.program, pattern, max_operands)
        self.operands = options.operands[len(expected) :]
        if len(options.operands) < len(expected) or (self.operands and pattern.subcommand.endswith("$")):
            return False
        if (pattern.when and not options.has(pattern.when)) or options.has(pattern.unless):
            return False
        return all(map(_matches_word, options.operands, expected, strict=False))

    def _is_help_request(self, pattern: CommandPattern) -> bool:
        if len(self.argv) == 2 and self.argv[1] in ("--version", *self.program.version_flags.split()):
            return True
        # BSD tools take a late `--help` for a file name, so it does not count if the operands may be paths.
        may_name_paths = self.operands and (pattern.writes or pattern.handler or pattern.lister)
        return self.options.has("--help") and not may_name_paths

    def _collect_paths(self) -> None:
        program, pattern, options = self.program, self.pattern, self.options
        self.package = options.get_last_value(program.package_flags)
        for _, directory in options.get_directory_flags():
            self.directory = resolve_path(self.directory, directory)
        written_operands = self.operands[pattern.writes] if pattern.writes else []
        for operand in written_operands or pattern.default_paths.split():
            is_glob = program.expands_globs and not set(operand).isdisjoint("*?{")
            for path in expand_pattern(operand) if is_glob else [operand]:
                self.add_write(path, pattern.write_kind)
        for path in options.get_values(f"{program.output_flags} {pattern.output_flags}"):
            self.add_write(path)
        for report in options.get_values(program.report_flags):
            if not report.startswith("term"):
                self.add_write(report.partition(":")[2])
        if pattern.command_index is None:  # a wrapped command keeps the working directory
            for project in options.get_values(program.project_flags):
                directory = os.path.dirname(project) if project.endswith(".toml") else project
                self.directory = resolve_path(self.directory, directory)


def _matches_word(word: str, choices: str) -> bool:
    return choices == "*" or word in choices.split("|")
