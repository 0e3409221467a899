"""The tests that pytest's configuration and conftest.py files deselect."""

import ast
import re
from collections.abc import Iterator
from contextlib import suppress
from fnmatch import fnmatchcase

from sayso.languages.core.facts import ParseError
from sayso.languages.python.source import syntax
from sayso.languages.python.source.guards import iter_conditions
from sayso.languages.python.source.syntax import Source, collect_names, collect_strings, get_last_name
from sayso.languages.python.suite import options
from sayso.languages.python.suite.options import Invocation, Item, is_under
from sayso.languages.python.suite.truth import evaluate_truth
from sayso.tree.base import Tree, get_basename, get_parent, iter_ancestors, join_path

_DEFAULTS = {"python_files": ["test_*.py", "*_test.py"], "python_classes": ["Test"], "python_functions": ["test"]}
_SELECTING_OPTIONS = {*_DEFAULTS, "addopts", "testpaths", "norecursedirs"}
_SELECTING_CODE = re.compile(r"collect_ignore|pytest(_collection_modifyitems|_ignore_collect|_runtest_setup|\.skip\()")
_BUILTIN_MARKS = {"parametrize", "skip", "skipif", "xfail", "usefixtures", "filterwarnings"}


class Selection:
    """The configuration that pytest would use for the test file `path`."""

    def __init__(self, tree: Tree, path: str) -> None:
        self.tree = tree
        self.path = path
        self.config_path, self.options = options.find_config(tree, path)
        self.root = get_parent(self.config_path)
        self.conftests: dict[str, Source] = {}
        for conftest in (join_path(directory, "conftest.py") for directory in iter_ancestors(path)):
            if _SELECTING_CODE.search(text := tree.read_text(conftest) or ""):
                with suppress(ParseError):
                    self.conftests[conftest] = syntax.parse_source(text)
        self._addopts = Invocation(self.config_path, self.options.get("addopts", []))
        self._runners = list(options.find_runners(tree, path))

    def matches_name(self, option: str, name: str) -> bool:
        patterns = self.options.get(option) or _DEFAULTS[option]
        return any(fnmatchcase(name, pattern) or name.startswith(pattern) for pattern in patterns)

    def collects_file(self) -> bool:
        return self._matches_path(self.path, self.options.get("python_files") or _DEFAULTS["python_files"])

    def _matches_path(self, path: str, patterns: list[str]) -> bool:
        name = get_basename(path)
        return any(fnmatchcase(name, glob) or fnmatchcase(path, join_path(self.root, glob)) for glob in patterns)

    def get_file_skip_reason(self) -> str:
        test_paths = self.options.get("testpaths")
        if test_paths and not any(is_under(self.path, join_path(self.root, path)) for path in test_paths):
            return f"it is outside `testpaths` in {self.config_path}"
        directories = set(iter_ancestors(self.path)) - {self.root, *iter_ancestors(self.root)}
        if any(self._matches_path(directory, self.options.get("norecursedirs", [])) for directory in directories):
            return f"`norecursedirs` in {self.config_path} excludes its directory"
        if any(get_basename(directory).startswith(".") for directory in directories - {".github"}):
            return "pytest does not search hidden directories"
        conftests = (path for path, source in self.conftests.items() if _ignores_file(path, source, self.path))
        return next((f"{conftest} ignores its file" for conftest in conftests), "")

    def get_skip_reason(self, item: Item) -> str:
        reasons = [self._addopts.get_exclusion_reason(item)]
        for runner in self._runners:
            exclusions = [command.get_exclusion_reason(item) for command in runner.commands]
            reasons += exclusions if all(exclusions) else []
        conftests = (path for path, source, hook in self._iter_hooks() if _drops_test(source, hook, item))
        reasons += [f"a hook in {conftest} drops it" for conftest in conftests]
        return next(filter(None, reasons), "")

    def iter_variants(self, item: Item) -> Iterator[tuple[str, str]]:
        """Yield each way to run `item`, with its skip reason. A test that only some of them skip is still guarded."""
        reason = self._addopts.get_filter_reason("-m", lambda mark: mark in item.marks)
        marks = item.marks - _BUILTIN_MARKS
        for path, _, hook in self._iter_hooks():
            # The hook skips a mark until an option such as `--runslow` is given.
            if marks and marks.intersection(collect_strings(hook)) and {"getoption", "skip"} <= collect_names(hook):
                reason = reason or f"a hook in {path} skips its mark"
        yield "by default", reason
        yield from ((runner.label, runner.get_skip_reason(self.tree, item)) for runner in self._runners)

    def _iter_hooks(self) -> Iterator[tuple[str, Source, ast.AST]]:
        for path, source in self.conftests.items():
            for name in ("pytest_collection_modifyitems", "pytest_runtest_setup"):
                yield from ((path, source, hook) for hook in source.globals.get(name, ()))


def extract_settings(path: str, text: str) -> tuple[str, ...] | None:
    """Return the parts of the file `path` that select tests, or None if no file of its kind does."""
    if get_basename(path) == "conftest.py":
        body = syntax.parse_source(text).module.body if _SELECTING_CODE.search(text) else []
        statements = [node for node in body if not isinstance(node, syntax.Function | syntax.ImportStatement)]
        functions = [ast.unparse(node) for node in body if isinstance(node, syntax.Function)]
        return (*map(ast.unparse, statements), *filter(_SELECTING_CODE.search, functions))
    is_runner, is_config = options.is_runner_file(path), get_basename(path) in options.CONFIG_FILES
    settings = [" ".join(command.argv) for command in options.parse_invocations(path, text)] if is_runner else []
    values = options.parse_options(path, text) if is_config else {}
    settings += [f"{key}={values[key]}" for key in values if key in _SELECTING_OPTIONS]
    return tuple(settings) if is_runner or is_config else None


def _ignores_file(conftest: str, source: Source, path: str) -> bool:
    names = [name for name in source.get_nodes(ast.Name) if name.id in ("collect_ignore", "collect_ignore_glob")]
    for statement in map(source.get_statement, names):
        if all(evaluate_truth(source, test) is outcome for test, outcome in iter_conditions(source, statement)):
            if any(is_under(path, join_path(get_parent(conftest), text)) for text in collect_strings(statement)):
                return True
    strings = {*collect_strings(hook) for hook in source.globals.get("pytest_ignore_collect", [])}
    return get_basename(path) in strings or get_basename(path).removesuffix(".py") in strings


def _drops_test(source: Source, hook: ast.AST, item: Item) -> bool:
    """Return whether `hook` skips every test, or skips or removes tests and names `item`."""
    if any(_skips_every_item(source, node) for node in ast.walk(hook)):
        return True
    if not collect_names(hook) & {"skip", "xfail", "remove", "clear"} and not syntax.contains_node(hook, ast.Slice):
        return False
    values = [source.dereference(node) for node in ast.walk(hook) if isinstance(node, ast.Name | ast.Constant)]
    for name in (text.rpartition("::")[2] for value in values for text in collect_strings(value)):
        is_fragment = "_" in name.strip("_") and name in item.names[-1] and name not in item.marks  # as `clamp_caps`
        if is_fragment or name in (*item.names, get_basename(item.path)):
            return True
    return False


def _skips_every_item(source: Source, node: ast.AST) -> bool:
    """Match an unconditional `item.add_marker(pytest.mark.skip)` in a loop over `items`."""
    if not isinstance(node, ast.Call) or get_last_name(node) != "add_marker" or not node.args:
        return False
    loop = source.parents[source.parents[node]]
    is_unconditional = isinstance(loop, ast.For) and ast.unparse(loop.iter) == "items"
    is_skip = get_last_name(source.dereference(node.args[0])) in ("skip", "xfail")
    return is_unconditional and is_skip and not any(iter_conditions(source, node))
