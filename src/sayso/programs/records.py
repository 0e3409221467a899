"""The records of the catalogue. A list of names or flags is one space-separated string, which loads fastest."""

lazy from collections.abc import Callable
lazy from typing import Final, Literal

lazy from sayso.programs.invocation import Invocation
lazy from sayso.programs.summary_parser import SummaryParser
lazy from sayso.programs.tools import Tool
lazy from sayso.programs.unwrap import Unwrapper

type Effect = Literal[
    "reads", "writes", "wraps", "runs", "interprets", "installs", "adds", "fetches", "records", "opaque",
    "person-only", "deploy", "publish", "force-push", "discard", "skip-hooks", "pipe-to-shell",
]  # fmt: skip
READS: Final = "reads"
WRITES: Final = "writes"  # changes only the paths that it names, so it needs no grant
WRAPS: Final = "wraps"  # only runs another command
RUNS: Final = "runs"  # runs project code, or has effects beyond the paths that it names
INTERPRETS: Final = "interprets"  # runs code in the program's own language, which any repo may have a use for
INSTALLS: Final = "installs"  # changes the installed packages or the lockfile
ADDS: Final = "adds"  # changes the manifest
FETCHES: Final = "fetches"  # downloads a tool and runs it
RECORDS: Final = "records"  # changes git's index, branches or history
OPAQUE: Final = "opaque"  # cannot be determined without running it
PERSON_ONLY: Final = "person-only"
# The values of the risky effects are also rule ids.
DEPLOYS: Final = "deploy"
PUBLISHES: Final = "publish"
FORCES: Final = "force-push"
DISCARDS: Final = "discard"
SKIPS_HOOKS: Final = "skip-hooks"
PIPES_TO_SHELL: Final = "pipe-to-shell"

type WriteKind = Literal["edit", "put", "remove", "make directory", "restore"]
EDIT: Final = "edit"  # modifies the file, or some files in the directory
PUT: Final = "put"  # creates or replaces the entry and everything below it
REMOVE: Final = "remove"
MAKE_DIRECTORY: Final = "make directory"
RESTORE: Final = "restore"  # resets it to git's version

# Values of `CommandPattern.writes`.
ALL, FIRST, SECOND, AFTER_FIRST = slice(None), slice(1), slice(1, 2), slice(1, None)

# Tables wrap a reference in `lambda:`, so that its module is imported only when a command needs it.
type Lazy[T] = Callable[[], T]
# Completes an invocation where the table's data is not enough.
type Handler = Callable[[Invocation, Unwrapper], None]


class CommandPattern:
    """One way to call a program. The first pattern that matches an invocation applies.

    In `subcommand`, `a|b` matches either word, `*` matches any, and a final `$` requires that no operand follows.
    `example` is a matching command, then ` -> ` and the paths that it writes, or ` => ` and the command that it runs.
    """

    def __init__(
        self,
        subcommand: str,
        effect: Effect,
        example: str,
        *,
        when: str = "",  # it matches only with one of these flags
        unless: str = "",  # it matches only with none of these flags
        value_flags: str = "",  # in addition to the program's
        output_flags: str = "",  # in addition to the program's
        attached_flags: str = "",  # in addition to the program's
        posix: bool = False,  # flag parsing stops at the first operand after the subcommand
        writes: slice | None = None,  # the operands after the subcommand that it writes
        write_kind: WriteKind = EDIT,
        default_paths: str = "",  # written if `writes` selects no operand
        command_index: int | None = None,  # the operand at which the wrapped command starts
        hides_status: bool = False,  # its exit status does not show that the wrapped command passed
        runs_tasks: bool = False,  # the value of `when`, or else the first operand, names a project task
        handler: Lazy[Handler] | None = None,
        lister: Lazy[Handler] | None = None,  # infers the paths that it prints; called only if its output is captured
        other_managers: str = "",  # package managers in whose projects it is also valid; `*` is all
        operation: str = "",  # its key in `Manager.commands`, if that is not `effect`
        note: str = "",  # why it is risky, if the effect's default wording is wrong
    ) -> None:
        self.subcommand, self.effect, self.example, self.when, self.unless = subcommand, effect, example, when, unless
        self.value_flags, self.output_flags, self.attached_flags = value_flags, output_flags, attached_flags
        self.writes, self.write_kind, self.default_paths = writes, write_kind, default_paths
        self.posix, self.command_index = posix, command_index
        self.hides_status, self.runs_tasks = hides_status, runs_tasks
        self.handler, self.lister = handler, lister
        self.other_managers, self.operation, self.note = other_managers, operation, note


class Program:
    """A final `#` in one of `names` matches any version number, or none. If no pattern matches, the effect is RUNS."""

    def __init__(
        self,
        names: str,
        *patterns: CommandPattern,
        value_flags: str = "",  # take a value
        optional_value_flags: str = "",  # take the next argument as a value unless it is a flag
        attached_flags: str = "",  # take a value only in the same argument, as in `-i.bak`
        global_flags: str = "",  # take a value only before the subcommand
        output_flags: str = "",  # the value is a path that it writes
        report_flags: str = "",  # the value is `FORMAT:path`, and it writes the path
        directory_flags: str = "",  # the value is its working directory
        project_flags: str = "",  # the value is the directory or manifest of the project that it works on
        package_flags: str = "",  # the value selects a workspace package, in whose directory it runs
        command_flags: str = "",  # the value is a shell command
        abbreviable_flags: str = "",  # long flags that it also accepts as a prefix, as in `--in-pl`
        version_flags: str = "",  # alone, they print its version, as `--version` does
        long_only: bool = False,  # `-abc` is one flag, not three
        expands_globs: bool = False,  # it expands patterns in its operands itself
        aliases: dict[str, str] | None = None,  # alias of its name or of a subcommand -> canonical name
        manager: str = "",  # the package manager that it implements
        has_local_launcher: bool = False,  # a repo may contain a launcher of this name, such as `./gradlew`
        any_stack: bool = False,  # projects of other stacks use it too, so it is never foreign
        runs_tasks: bool = False,  # its operands name project tasks
        handler: Lazy[Handler] | None = None,  # called after the pattern's handler
        tools: Lazy[list[Tool]] | None = None,  # the checks and formatters that it provides
        summary_parser: Lazy[type[SummaryParser]] | None = None,
    ) -> None:
        self.names, self.patterns, self.aliases = names.split(), patterns, aliases or {}
        self.value_flags, self.optional_value_flags = value_flags, optional_value_flags
        self.attached_flags, self.global_flags, self.command_flags = attached_flags, global_flags, command_flags
        self.output_flags, self.report_flags = output_flags, report_flags
        self.directory_flags, self.project_flags, self.package_flags = directory_flags, project_flags, package_flags
        self.abbreviable_flags, self.version_flags = abbreviable_flags, version_flags
        self.long_only, self.expands_globs = long_only, expands_globs
        self.manager, self.has_local_launcher, self.any_stack = manager, has_local_launcher, any_stack
        self.runs_tasks, self.handler, self.tools, self.summary_parser = runs_tasks, handler, tools, summary_parser
