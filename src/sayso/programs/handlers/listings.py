"""Programs that print paths, which `xargs`, a loop or a substitution may then use."""

from sayso.shell.command import resolve_path
from sayso.shell.syntax import FIND_RESULT, TEXT, UNKNOWN
lazy from sayso.programs.invocation import Invocation
lazy from sayso.programs.unwrap import Unwrapper
lazy from sayso.shell.braces import expand_braces


def list_operands(invocation: Invocation, unwrapper: Unwrapper) -> None:
    _list_recursively(invocation, unwrapper, invocation.operands)


def list_searched_paths(invocation: Invocation, unwrapper: Unwrapper) -> None:
    """The first operand is the search pattern, unless a flag gives that."""
    has_pattern_flag = invocation.options.has("-e --regexp -f --file --files")
    _list_recursively(invocation, unwrapper, invocation.operands if has_pattern_flag else invocation.operands[1:])


def list_changed_paths(invocation: Invocation, unwrapper: Unwrapper) -> None:
    """An operand of `git diff` before `--` may be a revision."""
    _list_recursively(invocation, unwrapper, invocation.options.after_dashes or [])


def list_files(invocation: Invocation, unwrapper: Unwrapper) -> None:
    """`ls` prints a file operand as given, but only the base names of a directory's entries."""
    disk, prints_only_names = unwrapper.disk, all(flag == "-1" for flag, _ in invocation.options.flags)
    paths = (resolve_path(invocation.directory, operand) for operand in invocation.operands)
    if prints_only_names and disk and all(map(disk.is_file, paths)):
        invocation.command.listed_paths += invocation.operands


def expand_pattern(pattern: str) -> list[str]:
    """Return placeholders for the paths, at any depth, that a program's own glob `pattern` may match."""
    paths = []
    for word in expand_braces([(TEXT, pattern, False)]):
        segments = "".join(part[1] for part in word).split("/")
        glob_indexes = [index for index, segment in enumerate(segments) if "*" in segment or "?" in segment]
        if glob_indexes:
            segments = [*(segments[: glob_indexes[0]] or ["."]), FIND_RESULT + segments[-1]]
        paths.append("/".join(segments))
    return paths


def _list_recursively(invocation: Invocation, unwrapper: Unwrapper, paths: list[str]) -> None:
    listed = invocation.command.listed_paths
    for path in paths or ["."]:
        if UNKNOWN in path:  # it prints a subset of another program's list
            listed.append(path.replace(FIND_RESULT, UNKNOWN))
        elif invocation.program.expands_globs and "*" in path:
            listed += expand_pattern(path)
        elif unwrapper.disk and unwrapper.disk.is_file(resolve_path(invocation.directory, path)):
            listed.append(path)
        else:
            listed.append(f"{path.rstrip('/')}/{UNKNOWN}")
