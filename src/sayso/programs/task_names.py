"""What a task's name and arguments imply about it: `test:unit` is a part of the tests."""

import re
from functools import cache
from itertools import pairwise

from sayso.programs.catalogue import find_program
from sayso.programs.tools import BUILD, LINT, TEST, TYPES, list_tools

_KINDS_BY_WORD = {
    **dict.fromkeys(("test", "tests", "t", "spec", "specs", "e2e", "unit", "integration", "coverage"), TEST),
    **dict.fromkeys(("build", "compile", "assemble"), BUILD),
    **dict.fromkeys(("lint", "vet"), LINT),
    **dict.fromkeys(("typecheck", "types", "type", "typing"), TYPES),
}
_WHOLE_SUITE_WORDS = {"test", "tests", "t", "spec", "all", "ci", "run", "full", "cov", "coverage", "race", "sh", "py"}
_NON_CHECK_WORDS = {"watch", "clean", "setup", "install", "db", "generate", "update"}
_UMBRELLA_WORDS = {
    "check", "checks", "ci", "verify", "validate", "all", "precommit", "prepush", "preflight", "qa", "quality",
    "default",
}  # fmt: skip


def is_umbrella_task(name: str) -> bool:
    return not _UMBRELLA_WORDS.isdisjoint(re.split(r"[\W_]+", name))


def parse_task(argv: list[str], language: str) -> tuple[str, tuple[str, ...], tuple[str, ...]]:
    """Return the name, the kinds and the selection of the task `argv`, whose runner belongs to `language`, if any."""
    if argv[0] == "clean" and len(argv) > 1:
        argv = argv[1:]
    value_flags, no_check_flags = _get_test_runner_flags()
    arguments = [
        argument
        for previous, argument in pairwise(argv)
        if previous not in value_flags and not re.match(r"--$|\w+=", argument)
    ]
    if not no_check_flags.isdisjoint(arguments):
        return argv[0], (), ()
    names = argv[0].split(",")
    if not language and "--" not in argv:  # only make and similar runners take several tasks at once
        names += [argument for argument in arguments if argument in _KINDS_BY_WORD]
    kinds = tuple(dict.fromkeys(filter(None, map(_infer_kind, names))))
    forwarded = [argument for argument in arguments if argument not in names and not argument.isdigit()]
    return argv[0], kinds, _get_selection(names, forwarded, language)


def _get_selection(names: list[str], arguments: list[str], language: str) -> tuple[str, ...]:
    words = [word for name in names for word in _split_name(name)]
    selection = [word for word in words if word not in _WHOLE_SUITE_WORDS and _KINDS_BY_WORD.get(word, TEST) == TEST]
    selection += [argument for argument in arguments if argument[:1] != "-" and argument not in ("run", "./...", ".")]
    # Where a filter's value is a separate argument, it is already in `selection`.
    filters = [argument for argument in arguments if argument.partition("=")[0] in _get_filter_flags(language)]
    return (*selection, *(argument for argument in filters if "=" in argument or not selection))


def _split_name(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", name.lower())


def _infer_kind(name: str) -> str:
    words = _split_name(name)
    if not _NON_CHECK_WORDS.isdisjoint(words):
        return ""
    kinds = [_KINDS_BY_WORD[word] for word in words if word in _KINDS_BY_WORD]
    kinds += [tool.kind for word in words for _, tool in list_tools() if tool.command == word]
    return TYPES if TYPES in kinds else next(iter(kinds), "")


@cache
def _get_test_runner_flags() -> tuple[set[str], set[str]]:
    """Return the long flags that take a value and select nothing, and the flags that run no test, of any runner."""
    value_flags: set[str] = set()
    no_check_flags: set[str] = set()
    for _, tool in list_tools():
        if tool.kind == TEST and (entry := find_program(tool.command.split()[0])):
            program = entry[0]
            flags = (
                f"{program.value_flags} {program.optional_value_flags} {program.output_flags} {program.report_flags}"
            )
            value_flags |= {flag for flag in flags.split() if flag[1] == "-"} - set(tool.filter_flags.split())
            no_check_flags.update(tool.no_check_flags.split())
    return value_flags, no_check_flags


@cache
def _get_filter_flags(language: str) -> set[str]:
    runners = [tool for tool_language, tool in list_tools() if tool.kind == TEST and tool_language == language]
    return {flag for tool in runners for flag in tool.filter_flags.split() if flag[1] == "-"}
