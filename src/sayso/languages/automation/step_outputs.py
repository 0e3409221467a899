"""The paths that earlier steps may have created. Any path that a step mentions, other than as an input, counts."""

import re
from itertools import pairwise

from sayso.languages.automation.calls import Call
from sayso.languages.automation.operands import find_path_operands
from sayso.languages.automation.steps import REPO, Step
from sayso.shell.command import resolve_path
from sayso.shell.syntax import UNKNOWN
from sayso.tree.base import get_basename

_PROGRAMS_WITHOUT_PATH_OPERANDS = ("echo", "printf", "make", "just", "task")
# These may create a file with an operand's base name in any directory.
_COPY_PROGRAMS = ("cp", "mv", "ln", "install", "rsync", "scp", "curl", "wget", "git", "gh", "tar", "unzip", "gunzip")
_ARCHIVE_SUFFIX = re.compile(r"(\.(git|tar|gz|tgz|xz|bz2|zip))+$")
_OUTPUT_FLAG = re.compile(r"-o|-d|-C|-P|-{1,2}[\w-]*(out|output|dir|dest|destination|directory|prefix|target)", re.I)
_EXTRACTING_COMMAND = re.compile(
    r"(tar|bsdtar) (-?\w*x|.* -\w*x|.*--extract)|unzip|7z [xe]|gh \w+ download|git (apply|am|merge|pull)\b|"
    r"git (checkout|switch) (?!-[bBcC]\b|-- )|git clone .* \.$|(npm|pnpm) (pkg set|set-script|init)"
)


class StepOutputs:
    def __init__(self, inherited: StepOutputs | None = None) -> None:
        self._absolute_paths: set[str] = set(inherited._absolute_paths if inherited else ())
        self._basenames: set[str] = set(inherited._basenames if inherited else ())  # may exist in any directory
        self._output_directories: set[str] = set()  # base names, with "." for the working directory

    def mentions(self, absolute_path: str) -> bool:
        """Return whether a step mentions `absolute_path` or a path below it."""
        return absolute_path in self._absolute_paths or get_basename(absolute_path) in self._basenames

    def is_in_output_directory(self, path: str) -> bool:
        """Return whether a step may have written arbitrary files to an ancestor of `path`."""
        return not self._output_directories.isdisjoint((".", *path.split("/")[:-1]))

    def add_step(self, step: Step) -> None:
        self._add_basenames(" ".join((*step.mentions, *step.output_paths)))
        for path in step.output_paths:
            self._add_output_directory(re.sub(r"/[^/]*\*.*", "", path))

    def add_call(self, call: Call) -> None:
        inputs = {operand for operand, _ in find_path_operands(call)}
        arguments = _split_arguments(call)
        for argument in (*arguments, *call.command.writes):
            name = get_basename(argument.rstrip("/"))
            if call.program == "cp" and argument in inputs:
                self._add_path(call.directory, f"{arguments[-1]}/{name}")
            elif call.program in _COPY_PROGRAMS:
                self._add_basenames(name)
            # `./pkg/...` and `file.py::test` are inputs too.
            if argument in call.command.writes or re.sub(r"/\.\.\.$|::.*", "", argument) not in inputs:
                self._add_path(call.directory, argument)
        self._add_basenames(call.command.heredoc or "")
        for directory in _find_output_directories(call.program, arguments):
            self._add_output_directory(directory)

    def _add_path(self, directory: str, argument: str) -> None:
        path = resolve_path(directory, argument)
        if UNKNOWN in path or not re.fullmatch(r"[\w./@+-]+", argument):
            self._add_basenames(argument)
            return
        while path.strip("/"):
            self._absolute_paths.add(path)
            path = path.rpartition("/")[0]

    def _add_basenames(self, text: str) -> None:
        for name in re.findall(r"[\w.@+-]+", text):
            self._basenames.update((name, _ARCHIVE_SUFFIX.sub("", name)))

    def _add_output_directory(self, directory: str) -> None:
        self._output_directories.add(get_basename(directory.replace(REPO, ".").rstrip("/")))


def _split_arguments(call: Call) -> list[str]:
    """Return the arguments of `call` that may be paths, with `--flag=value` split in two."""
    if call.program in _PROGRAMS_WITHOUT_PATH_OPERANDS or call.is_wrapper:
        return []
    return [*(argument.split("=", 1) if argument.startswith("-") else [argument]) for argument in call.argv[1:]]


def _find_output_directories(program: str, arguments: list[str]) -> list[str]:
    directories = [value for flag, value in pairwise(arguments) if _OUTPUT_FLAG.fullmatch(flag)]
    if _EXTRACTING_COMMAND.match(" ".join((program, *arguments))):
        return directories or ["."]
    # A glob, an unknown value or a recursive flag may copy any number of files.
    if program in ("cp", "mv", "rsync", "scp") and re.search(r"\*|\0|(^| )-\w*[raR]", " ".join(arguments)):
        return arguments[-1:]
    return [directory for directory in directories if directory.strip("./")]
