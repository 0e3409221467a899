"""pytest's options, from its config files and from the commands in CI and task runners."""

import ast
import re
import shlex
from collections.abc import Callable, Iterator
from fnmatch import fnmatchcase
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from sayso.languages.core.facts import ParseError
from sayso.languages.python.project.requirements import parse_ini, parse_toml
from sayso.languages.python.source.syntax import Source
from sayso.languages.python.suite.truth import evaluate_truth
from sayso.nested import get_strings, get_table
from sayso.paths.classification import is_test_path
from sayso.tree.base import Tree, get_basename, get_parent, iter_ancestors, join_path

# In the order in which pytest tries them, each with the section that it must contain.
CONFIG_FILES = {
    **dict.fromkeys(("pytest.toml", ".pytest.toml", "pytest.ini", ".pytest.ini"), ""),
    "pyproject.toml": "[tool.pytest",
    "tox.ini": "[pytest]",
    "setup.cfg": "[tool:pytest]",
}
_SECTIONS = (("tool", "pytest", "ini_options"), ("tool", "pytest"), ("pytest",), ("tool:pytest",))
_TASK_FILES = ("tox.ini", "Makefile", "justfile")
_WORKFLOW_DIRECTORY, _GITLAB_FILE = ".github/workflows", ".gitlab-ci.yml"
_COMMAND = re.compile(r"(?m)^(?![^\n]*\b(?:install|name:|echo)\s)[^#\n]*?(?<=[\s@/])pytest(?=\s)((?:.*\\\n)*.*)")
_TAKES_NO_VALUE = re.compile(r"-[vqxsl]+|-r\w+|--[\w-]+=.*|[^-].*")
_DELEGATES = re.compile(r"(?m)^[^#\n]*(\b(tox|nox|make|just|hatch|poe|task|unittest)\b|scripts?/|\.sh\b|\.py test)")
_RUNS_NOTHING = {"--collect-only", "--co", "--setup-only", "--setup-plan"}


class Item(NamedTuple):
    """A test as pytest's selection options see it."""

    path: str
    names: tuple[str, ...] = ()  # its classes, then its function
    marks: frozenset[str] = frozenset()

    @property
    def node_id(self) -> str:
        return "::".join((self.path, *self.names))


class Invocation(NamedTuple):
    file: str  # that contains `argv`
    argv: list[str]

    def get_exclusion_reason(self, item: Item) -> str:
        if _RUNS_NOTHING.intersection(self.argv):
            return f"{self.file} makes pytest collect tests without running them"
        for flag in ("--ignore", "--ignore-glob"):
            if any(is_under(item.path, self._resolve_path(pattern)) for pattern in self._list_values(flag)):
                return f"`{flag}` in {self.file} excludes its file"
        if any(item.node_id.startswith(self._resolve_path(prefix)) for prefix in self._list_values("--deselect")):
            return f"`--deselect` in {self.file} names it"
        keywords = " ".join((*item.path.split("/")[-2:], *item.names, *item.marks)).lower()
        return self.get_filter_reason("-k", lambda word: word.lower() in keywords)

    def get_omission_reason(self, tree: Tree, item: Item) -> str:
        """Return a reason if `argv` names the paths to test, and `item` is not among them."""
        paths = {text: self._resolve_path(text.partition("::")[0]) for text in self.argv if not text.startswith("-")}
        pairs = pairwise(["-q", *self.argv])
        operands = [text for previous, text in pairs if text in paths and _TAKES_NO_VALUE.fullmatch(previous)]
        all_exist = all(tree.is_file(paths[text]) or tree.is_directory(paths[text]) for text in operands)
        if not operands or not all_exist or re.search(r"[${*]", " ".join(self.argv)):
            return ""
        for text, path in paths.items():
            matches_node_id = "::" not in text or item.node_id.startswith(self._resolve_path(text).partition("[")[0])
            if matches_node_id and is_under(item.path, path):
                return ""
        return f"{self.file} gives pytest only {', '.join(operands)}"

    def get_filter_reason(self, flag: str, matches: Callable[[str], bool]) -> str:
        """Evaluate the last `-k` or `-m` expression, in which `matches` gives the value of each word."""
        for expression in self._list_values(flag)[-1:]:
            if not _evaluate_filter(expression, matches):
                return f"`{flag} {expression!r}` in {self.file} deselects it"
        return ""

    def _resolve_path(self, path: str) -> str:
        return join_path(get_working_directory(self.file), path)

    def _list_values(self, flag: str) -> list[str]:
        prefix = f"{flag}=" if flag.startswith("--") else flag
        attached = [text[len(prefix) :].lstrip("=") for text in self.argv if text.startswith(prefix) and text != flag]
        return attached + [value for text, value in pairwise(self.argv) if text == flag]


class Runner(NamedTuple):
    """All the pytest commands of CI, or of the task runners."""

    label: str
    commands: list[Invocation]
    delegates: bool  # it may also run tests through another program

    def get_skip_reason(self, tree: Tree, item: Item) -> str:
        """Return a reason only if every command leaves out `item`."""
        reasons = [
            command.get_exclusion_reason(item) or ("" if self.delegates else command.get_omission_reason(tree, item))
            for command in self.commands
        ]
        return reasons[0] if all(reasons) else ""


def is_test_file(path: str) -> bool:
    return path.endswith((".py", ".pyi")) and is_test_path(path)


def is_test_helper(path: str) -> bool:
    return is_test_file(path) and not re.search(r"(^|/)(test_[^/]*|tests?|[^/]*_tests?|conftest|__init__)\.pyi?$", path)


def is_runner_file(path: str) -> bool:
    return get_basename(path) in _TASK_FILES or path == _GITLAB_FILE or get_parent(path) == _WORKFLOW_DIRECTORY


def get_working_directory(path: str) -> str:
    return "." if get_parent(path) == _WORKFLOW_DIRECTORY else get_parent(path)


def find_config(tree: Tree, test_path: str) -> tuple[str, dict[str, list[str]]]:
    """Return the path and the options of the config file that applies to `test_path`."""
    for path in (join_path(directory, name) for directory in iter_ancestors(test_path) for name in CONFIG_FILES):
        text = tree.read_text(path)
        if text is not None and CONFIG_FILES[get_basename(path)] in text:
            return path, parse_options(path, text)
    return "", {}


@lru_cache(maxsize=16)
def parse_options(path: str, text: str) -> dict[str, list[str]]:
    data = parse_toml(text) if path.endswith(".toml") else parse_ini(text)
    options = next(filter(None, (get_table(data, *keys) for keys in _SECTIONS)), {})
    return {key: _split_argv(value) if isinstance(value, str) else get_strings(value) for key, value in options.items()}


@lru_cache(maxsize=128)
def parse_invocations(path: str, text: str) -> list[Invocation]:
    commands = _COMMAND.findall(text) if "pytest" in text else []
    return [Invocation(path, _split_argv(command.replace("\\\n", " "))) for command in commands]


def find_runners(tree: Tree, test_path: str) -> Iterator[Runner]:
    workflows = [join_path(_WORKFLOW_DIRECTORY, name) for name in sorted(tree.list_children(_WORKFLOW_DIRECTORY))]
    task_files = [join_path(directory, name) for directory in iter_ancestors(test_path) for name in _TASK_FILES]
    for label, paths in (("in CI", [_GITLAB_FILE, *workflows]), ("from the task runner", task_files)):
        texts = {path: tree.read_text(path) or "" for path in paths}
        if commands := [*parse_invocations(path, text) for path, text in texts.items()]:
            yield Runner(label, commands, delegates=any(map(_DELEGATES.search, texts.values())))


def is_under(path: str, pattern: str) -> bool:
    return any(fnmatchcase(candidate, pattern) for candidate in (path, *iter_ancestors(path)))


def _split_argv(text: str) -> list[str]:
    try:
        return shlex.split(text, comments=True)
    except ValueError:
        return text.split()


def _evaluate_filter(expression: str, matches: Callable[[str], bool]) -> bool:
    """An `expression` that does not parse selects every test."""
    code = re.sub(r"(?<![^\s()])(?!(?:and|or|not)\b)[\w./:\[\]-]+", lambda word: str(matches(word[0])), expression)
    try:
        source = Source(code.strip())
    except ParseError:
        return True
    return all(evaluate_truth(source, statement.value) is not False for statement in source.get_nodes(ast.Expr))
