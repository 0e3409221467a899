"""Protected paths that are passed to a program whose writes are unknown."""

from sayso.shell import UNKNOWN
from sayso.shell.command import resolve_path
lazy from sayso.permissions.writes import WriteChecker
lazy from sayso.programs.invocation import Invocation

_WRITE_KEYWORDS = (
    *("write", "append", "truncate", "unlink", "remove", "rename", "replace(", "rmtree", "rmsync", "delete"),
    *("chmod", "copy", "move(", "dump(", "'w", '"w', "'a'", '"a"', "'>", '">'),
)
_PERSON_ONLY_VERBS = ("pin", "init", "accept", "allow", "pause", "resume")
_MAX_ARGUMENTS = 100
_MAX_PATH_LENGTH = 1000


def find_protected_mention(invocation: Invocation, checker: WriteChecker) -> str:
    """Return a protected path that is an argument, or a string in inline code that writes files; otherwise ""."""
    if path := _find_protected_argument(invocation, checker):
        return path
    code = " ".join((*invocation.argv[1:], invocation.command.heredoc or "")).lower()
    if _runs_person_only_verb(code):
        return "the pin"
    if not any(keyword in code for keyword in _WRITE_KEYWORDS):
        return ""
    repo_paths = filter(None, map(checker.get_repo_path, checker.protected.paths))
    return next((path for path in repo_paths if _is_quoted(path.lower(), code)), "")


def _find_protected_argument(invocation: Invocation, checker: WriteChecker) -> str:
    for argument in invocation.argv[1:_MAX_ARGUMENTS]:
        path = argument.rpartition("=")[2]
        if path and UNKNOWN not in path + invocation.directory and len(path) < _MAX_PATH_LENGTH:
            real_path = checker.disk.resolve_links(resolve_path(invocation.directory, path))
            repo_path = checker.get_repo_path(real_path)
            # The pin's own protected paths are fixtures, which are meant to be passed to programs.
            if checker.protected.find_containing(real_path) and repo_path not in checker.pin.protected:
                return repo_path or real_path
    return ""


def _runs_person_only_verb(code: str) -> bool:
    if "sayso" not in code or not any(keyword in code for keyword in ("subprocess", "system", "exec", "spawn")):
        return False
    letters = "".join(filter(str.isalpha, code))  # so that `["sayso", "pin"]` matches too
    return any(f"sayso{verb}" in letters for verb in _PERSON_ONLY_VERBS)


def _is_quoted(path: str, code: str) -> bool:
    delimiters = "'\"/"
    return any(start + path in code for start in delimiters) and any(path + end in code for end in delimiters)
