"""Pathname expansion."""

from sayso.paths.wildcards import matches_wildcard
from sayso.shell.command import resolve_path
from sayso.shell.syntax import FIND_RESULT, MAX_WORDS, UNKNOWN
lazy from sayso.shell.command import Scope
lazy from sayso.shell.files import Files
lazy from sayso.shell.syntax import Field
lazy from sayso.shell.walk import Walker

_ENTRY_COST = 50  # listing one takes about as long as expanding this many characters
_WILDCARD_ESCAPES = {ord(char): "\\" + char for char in "*?[\\"}


def expand_glob(field: Field, scope: Scope, walker: Walker) -> list[str]:
    """Return the matching paths or, if there are too many to list, their literal prefix followed by UNKNOWN."""
    files, directory = walker.files, scope.directories[0]
    if files is None or UNKNOWN in directory:
        return []
    paths, literal_prefix = [""], None
    segments = _split_pattern(field)
    for number, segment in enumerate(segments, 1):
        slash = "/" if number < len(segments) else ""
        if not set(segment) & set("*?["):
            paths = [path + segment.replace("\\", "") + slash for path in paths]
            continue
        if literal_prefix is None:
            literal_prefix = paths[0]
        if segment == "**":  # in zsh, and with `globstar`, it goes to any depth
            return [(literal_prefix or "./") + FIND_RESULT + (segments[-1] or "*")]
        entries = _list_entries(paths, directory, files)
        walker.spend(min(len(entries), 5 * MAX_WORDS) * (len(segment) + _ENTRY_COST))
        if len(entries) > MAX_WORDS:
            return [literal_prefix + UNKNOWN]
        paths = [path + name + slash for path, name in entries if _matches_name(segment, name, scope)]
    return [path for path in paths if _exists(path, directory, files)]


def _split_pattern(field: Field) -> list[str]:
    """Split `field` into path segments, escaping the wildcards that were quoted."""
    return "".join(text.translate(_WILDCARD_ESCAPES) if is_quoted else text for text, is_quoted in field).split("/")


def _list_entries(paths: list[str], directory: str, files: Files) -> list[tuple[str, str]]:
    return [(path, name) for path in paths for name in sorted(files.list_children(resolve_path(directory, path)))]


def _matches_name(segment: str, name: str, scope: Scope) -> bool:
    is_hidden = name[0] == "." and segment[0] != "." and "dotglob" not in scope.options
    return not is_hidden and matches_wildcard(segment, name)


def _exists(path: str, directory: str, files: Files) -> bool:
    resolved = resolve_path(directory, path)
    return files.is_directory(resolved) or (not path.endswith("/") and files.is_file(resolved))
