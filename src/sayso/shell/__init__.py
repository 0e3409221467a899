"""Static analysis of shell command strings. On the before-tool hook's path, so it imports almost nothing.

    parse_commands("cd ui && yarn test 2>&1 | tail > out.txt", "/repo")

returns one `Command` for each simple command, in the order in which bash would start them. Variables, braces, loops
over known values, functions, `eval` and `trap` are evaluated, and given `files`, so are globs and `source`. Text that
is only known at run time is the character `UNKNOWN`. Invalid syntax or an exceeded limit raises `ShellError`.

`scanner`, `parser` and `keywords` build the syntax tree; `walk`, `control` and `builtins` interpret it; `expand` turns
its words into arguments. `tasks` reads task runners' files. `programs.unwrap` handles wrappers such as `env`.
"""

from sayso.shell.command import Command, ExecutionContext, Scope
from sayso.shell.syntax import UNKNOWN, ShellError, format_for_display
from sayso.shell.walk import Walker
lazy from sayso.shell.files import Files

__all__ = ["UNKNOWN", "Command", "ShellError", "format_for_display", "parse_commands"]


def parse_commands(text: str, directory: str = ".", files: Files | None = None) -> list[Command]:
    """`directory` may be absolute, or relative to the root of a `Tree` given as `files`."""
    commands: list[Command] = []
    Walker(commands.append, files).run(text, Scope(directory, {}, None), ExecutionContext())
    return commands
