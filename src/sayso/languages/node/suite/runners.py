"""Decide whether a package's scripts and config files run a test."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import groupby, takewhile
from typing import NamedTuple

from sayso.languages.node.project.formats import list_yaml_items, parse_yaml_outline
from sayso.languages.node.project.manifests import MANIFEST, Manifest, Packages, get_relative_path
from sayso.languages.node.source.parsing import read_source
from sayso.languages.node.suite import CONFIG_PREFIXES
from sayso.languages.node.suite.filters import SETTINGS, Effect, Filter, Syntax, create_filters, parse_config_filters
from sayso.tree.base import get_basename, get_parent, join_path

_CONFIG_EXTENSIONS = ("ts", "js", "mts", "mjs", "cts", "cjs", "json", "jsonc", "yml", "yaml")
_SHORT_FLAGS = {"t": "testNamePattern", "g": "grep", "f": "fgrep", "c": "config"}
_SWITCH = (
    r"test|run|coverage|watch\w*|ci|silent|verbose|bail|recursive|exit|invert|i|passWithNoTests|runInBand|checkLeaks"
)
_SHELL_TOKEN = r"""&&|\|\||[;|]|(?:"[^"]*"|'[^']*'|[^\s"';&|])+"""
_NO_OP_SCRIPT = r"(?:echo\b[^&;|]*+|true|:|exit 0|\s|&&|;)*+"
_IGNORES_FAILURE = r"(\|\||;) *(true|:|exit 0|echo\b[^&;|$]*) *$"
_OTHER_RUNNERS = {"tap", "tape", "borp", "uvu", "karma", "jasmine", "cypress", "wtr", "web-test-runner"}
_OTHER_RUNNERS |= {"bun test", "deno test", "ng test", "react-scripts test"}
_OPERAND_SYNTAX = {"vitest": Syntax.SUBSTRING, "jest": Syntax.REGEX, "playwright": Syntax.REGEX}
_DEFAULT_FILES = {
    "vitest": r"\.(test|spec|test-d)\.[cm]?[jt]sx?$",
    "jest": r"/__tests__/|[./](test|spec)\.[cm]?[jt]sx?$",
    "playwright": r"\.(test|spec)\.[cm]?[jt]sx?$",
    "node": r"/test/|[._/-]test\.[cm]?[jt]s$|/test-[^/]*$",
}
_INCLUDE_ALL = Filter("", Effect.INCLUDE_FILES, [None], "")


class _Run(NamedTuple):
    """One invocation of a runner, for one of its projects."""

    directory: str
    runner: str = ""  # "" if its filters are unknown
    filters: Sequence[Filter] = ()
    skip_reason: str = ""  # why it counts for no test

    def get_skip_reasons(self, path: str, test_names: list[str]) -> list[str]:
        file_reason = self._get_file_skip_reason(path)
        reasons = []
        for name in test_names:
            rejecting = (rule for rule in self.filters if rule.is_for_names and rule.rejects(name))
            name_reasons = (f"`{rule.setting}` in {rule.location} leaves it out" for rule in rejecting)
            reasons.append(file_reason or next(name_reasons, ""))
        return reasons

    def _get_file_skip_reason(self, path: str) -> str:
        relative_path = get_relative_path(self.directory, path)
        for rule in self.filters:
            if not rule.is_for_names and rule.rejects(relative_path):
                return f"`{rule.setting}` in {rule.location} leaves out {path}"
        replaces_default = any(rule.effect is Effect.INCLUDE_FILES and rule.setting != "roots" for rule in self.filters)
        if not replaces_default and not re.search(_DEFAULT_FILES.get(self.runner, ""), f"/{relative_path}"):
            return f"{self.runner} does not collect a file of this name"
        return self.skip_reason


class Runners:
    def __init__(self, packages: Packages) -> None:
        self.packages, self.tree = packages, packages.tree
        self._list_runs = cache(self._parse_scripts)

    def get_skip_reasons(self, path: str, test_names: list[str]) -> list[str]:
        """Return, for each test in `path`, why every run omits it, or "" if some run selects it."""
        reasons_by_run = []
        for run in self._iter_runs(path):
            reasons_by_run.append(run.get_skip_reasons(path, test_names))
            if not any(reasons_by_run[-1]):
                break
        if reasons_by_run:
            return [reasons[0] if all(reasons) else "" for reasons in zip(*reasons_by_run, strict=True)]
        manifest = next(filter(_has_no_op_test_script, self.packages.iter_above(path)), None)
        return [f"the `test` script of {manifest.path} runs nothing" if manifest else ""] * len(test_names)

    def may_skip_tests(self, path: str) -> bool:
        """Return whether any test in `path` may be omitted, without reading the file."""
        filters = (*run.filters for run in self._iter_runs(path))
        return any(rule.is_for_names for rule in filters) or any(self.get_skip_reasons(path, [""]))

    def _iter_runs(self, path: str) -> Iterator[_Run]:
        return (*self._list_runs(manifest) for manifest in self.packages.iter_above(path))

    def _parse_scripts(self, manifest: Manifest) -> list[_Run]:
        runs = list(self._parse_script(manifest, "test"))
        # Variants of `test`, such as one with coverage, do not compensate for what `test` omits.
        ignored_names = "^test$|watch|debug|cov|ui|update" if runs else "^test$|watch|debug"
        for name, script in manifest.scripts.items():
            may_run_tests = "test" in name or any(keyword in script for keyword in ("test", *SETTINGS))
            if may_run_tests and not re.search(ignored_names, name):
                runs += self._parse_script(manifest, name)
        if runs or _has_no_op_test_script(manifest):
            return runs
        runners = (runner for runner in SETTINGS if runner in manifest.dependencies)
        return [*self._parse_command(manifest, runner, [], manifest.path) for runner in runners]

    def _parse_script(self, manifest: Manifest, name: str) -> Iterator[_Run]:
        script, location = manifest.scripts.get(name, ""), f"the `{name}` script of {manifest.path}"
        for argv in _split_commands(script):
            programs = [get_basename(argument).removesuffix(".js").lstrip("_") for argument in argv]
            runner, arguments = _find_runner(argv, programs)
            if argv[0] == "echo" or (runner == "playwright" and "test" not in argv):
                continue
            runs_test_file = name == "test" and argv[0] in ("node", "tsx", "bash", "sh")
            if runner and re.search(_IGNORES_FAILURE, script):
                yield _Run(manifest.directory, skip_reason=f"{location} ignores its failure")
            elif runner:
                yield from self._parse_command(manifest, runner, arguments, location)
            elif runs_test_file or _OTHER_RUNNERS & {*programs, " ".join(argv[:2])}:
                yield _Run(manifest.directory)

    def _parse_command(self, manifest: Manifest, runner: str, arguments: list[str], location: str) -> Iterator[_Run]:
        flags, operands = _parse_flags(arguments)
        command_filters = list(create_filters(runner, flags, location))
        if operands:
            syntax = _OPERAND_SYNTAX.get(runner, Syntax.GLOB)
            patterns = [None if "$" in operand else (syntax, operand) for operand in operands]
            command_filters.append(Filter("the list of files", Effect.INCLUDE_FILES, patterns, location))
        config_path = self._find_config(manifest, runner, flags.get("config", []))
        directory = get_parent(config_path) if self.tree.is_file(config_path) else manifest.directory
        config_text = self.tree.read_text(config_path) or ""
        sets_root = flags.keys() & {"root", "dir", "rootDir"} or re.search(r"\b(root|dir|rootDir)['\"]?:", config_text)
        projects = [[_INCLUDE_ALL]] if sets_root or not config_text else self._parse_config(config_path, runner)
        for filters in projects:
            if runner == "mocha" and operands:  # Operands replace the files of the config.
                filters = [rule for rule in filters if rule.effect is not Effect.INCLUDE_FILES]
            filters = command_filters + filters
            if runner == "mocha" and (flags.keys() & {"invert", "i"} or re.search(r"invert\W+true", config_text)):
                filters = list(map(_invert_grep, filters))
            yield _Run(directory, runner, filters)

    def _find_config(self, manifest: Manifest, runner: str, flag_values: list[str]) -> str:
        if flag_values:
            return join_path(manifest.directory, flag_values[0])
        names = (prefix + extension for prefix in CONFIG_PREFIXES[runner] for extension in _CONFIG_EXTENSIONS)
        return next(filter(self.tree.is_file, (join_path(manifest.directory, name) for name in names)), manifest.path)

    def _parse_config(self, path: str, runner: str) -> list[list[Filter]]:
        """Return the filters of each project that the config file `path` defines."""
        text = self.tree.read_text(path) or ""
        if path.endswith((".yml", ".yaml")):
            settings = {key: list_yaml_items(value) for key, value in parse_yaml_outline(text).items()}
            return [list(create_filters(runner, settings, path))]
        if get_basename(path) == MANIFEST and f'"{runner}": {{' not in text:
            return [[]]
        shared, *projects = parse_config_filters(read_source(self.tree, path), runner, path).values()
        # Presets, bases and projects that are defined in other files may include any file.
        if re.search(r"\b(projects|workspace|mergeConfig)\b", text):
            return [[*(rule for rule in shared if rule.effect is not Effect.INCLUDE_FILES), _INCLUDE_ALL], *projects]
        if re.search(r"\bpreset\b|\.\.\.\w*([cC]onfig|base)\b", text):
            shared.append(_INCLUDE_ALL)
        return [shared + filters for filters in projects] or [shared]


def _invert_grep(rule: Filter) -> Filter:
    return rule._replace(effect=Effect.EXCLUDE_NAMES) if rule.is_for_names else rule


def _has_no_op_test_script(manifest: Manifest) -> bool:
    return "test" in manifest.scripts and re.fullmatch(_NO_OP_SCRIPT, manifest.scripts["test"]) is not None


def _split_commands(script: str) -> Iterator[list[str]]:
    """Yield the unquoted argv of the first command of each pipeline in `script`."""
    tokens = (re.sub(r"""(["'])(.*?)\1""", r"\2", token) for token in re.findall(_SHELL_TOKEN, script))
    for is_separator, pipeline in groupby(tokens, lambda token: token in ("&&", "||", ";")):
        if not is_separator and (argv := list(takewhile(lambda token: token != "|", pipeline))):
            yield argv


def _find_runner(argv: list[str], programs: list[str]) -> tuple[str, list[str]]:
    """Return the runner in `argv`, or "", and its arguments. `programs` is `argv` reduced to program names."""
    for index, program in enumerate(programs):
        if program in SETTINGS and program != "node":
            return program, argv[index + 1 :]
    return "node" if "--test" in argv else "", [argument for argument in argv[1:] if argument not in ("node", "tsx")]


def _parse_flags(arguments: list[str]) -> tuple[dict[str, list[str]], list[str]]:
    """Return the values of each flag, by its camel-case name, and the operands. An unknown flag takes one value."""
    flags: dict[str, list[str]] = {}
    operands: list[str] = []
    pending_flag = ""
    for argument in arguments:
        if argument.startswith("-"):
            name, equals, value = argument.lstrip("-").partition("=")
            flag = _SHORT_FLAGS.get(name) or re.sub(r"-(\w)", lambda match: match[1].upper(), name)
            flags.setdefault(flag, []).extend([value] if equals else [])
            pending_flag = "" if equals or re.fullmatch(_SWITCH, flag) else flag
        elif pending_flag:
            flags[pending_flag].append(argument)
            pending_flag = pending_flag if pending_flag.endswith("Patterns") else ""
        elif argument not in ("run", "test", "watch", "dev", "related") and not re.match(r"\w+=|\d?>", argument):
            operands.append(argument)
    return flags, operands
