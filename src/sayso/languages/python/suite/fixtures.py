"""Find and resolve the fixtures that tests request."""

import ast
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple, TypeGuard

from sayso.languages.core.facts import ParseError, Reference, ReferenceKind
from sayso.languages.core.resolution import Miss, MissKind, Resolution, find_near_matches
from sayso.languages.python.lookup.evaluator import Evaluator
from sayso.languages.python.source import syntax
from sayso.languages.python.source.syntax import Source, get_argument, get_decorator_names, get_last_name
from sayso.languages.python.suite.options import is_test_file, is_test_helper

_BUILTIN_FIXTURES = re.compile(
    r"request|cache|cap(fd|sys)(binary)?|cap(log|teesys)|doctest_namespace|monkeypatch|pytestconfig|recwarn|subtests"
    r"|record_(property|testsuite_property|xml_attribute)|tmp(_path|dir)(_factory)?|pytester|testdir|linecomp"
    r"|LineMatcher"
)
# The fixtures of well-known plugins. Any other distribution that is named after pytest may have any fixture.
_PLUGIN_FIXTURES = {
    **dict.fromkeys(("pytest", "pytest-timeout", "pytest-randomly", "pytest-rerunfailures", "pytest-sugar"), ""),
    **dict.fromkeys(("pytest-env", "pytest-dotenv", "pytest-watch", "pytest-watcher", "pytest-runner"), ""),
    "pytest-asyncio": r"event_loop\w*|unused_\w+",
    "pytest-benchmark": r"benchmark\w*",
    "pytest-cov": "cov|no_cover",
    "pytest-django": r"django_\w+|(transactional_)?db|(admin_|async_)?client|(async_)?rf|admin_user|settings"
    r"|live_server|mailoutbox",
    "pytest-httpx": "httpx_mock",
    "pytest-mock": r"(\w+_)?mocker",
    "pytest-xdist": "worker_id|testrun_uid",
}
# The fixtures of libraries that include a plugin, and are often transitive dependencies.
_LIBRARY_FIXTURES = re.compile(
    r"anyio_\w+|free_\w+_port\w*|faker\w*|fs(_\w+)?|requests_mock|respx_mock|time_machine|snapshot\w*|celery_\w+"
    r"|aiohttp_\w+|loop|unused_port|dash_\w+|capfire|ddspan|(doctest_)?ansible_\w+|qtbot|jp_\w+|nursery|\w+_clock"
)
_GENERATES_FIXTURES = r"pytest_(generate_tests|factoryboy|bdd|cases)|_register_fixture|globals\(\)"


class FixtureUse(NamedTuple):
    name: str


def find_fixture_references(source: Source) -> Iterator[Reference]:
    for node in source.functions:
        *parents, _ = source.iter_parents(node)
        classes = [parent for parent in parents if _is_plain_test_class(parent)]
        is_test = node.name.startswith("test") and node.name not in source.reads
        # Anywhere else, something other than pytest may pass the arguments.
        if classes != parents or not (is_test or "fixture" in get_decorator_names(node)):
            continue
        marks = node.decorator_list + [*parent.decorator_list for parent in classes]
        supplied_names = _list_parametrized_names(source, marks)
        if supplied_names is None:
            continue
        parameters = node.args.args[1 if classes else 0 : len(node.args.args) - len(node.args.defaults)]
        lines = {parameter.arg: parameter.lineno for parameter in parameters}
        for mark in marks:
            if get_last_name(mark) == "usefixtures":
                lines |= dict.fromkeys(syntax.collect_strings(mark), mark.lineno)
        for name, line in lines.items():
            if name not in supplied_names and not _BUILTIN_FIXTURES.fullmatch(name):
                yield Reference(ReferenceKind.SYMBOL, name, line, FixtureUse(name))


def _is_plain_test_class(node: ast.AST) -> TypeGuard[ast.ClassDef]:
    return isinstance(node, ast.ClassDef) and node.name.startswith("Test") and not node.bases


def list_fixture_words(distribution: str) -> list[str]:
    return re.findall(r"(?<![\w\\])[a-z]\w+", _PLUGIN_FIXTURES.get(distribution, ""))


def _list_parametrized_names(source: Source, marks: list[ast.expr]) -> list[str] | None:
    """Return the parameters that `marks` supply, or None if one of them, such as `mock.patch`, may supply any."""
    names = []
    for mark in marks:
        if not re.match(r"pytest\.mark\.|pytest(_asyncio)?\.fixture", source.qualify_name(syntax.get_callee(mark))):
            return None
        if isinstance(mark, ast.Call) and get_last_name(mark) == "parametrize":
            argnames = get_argument(mark, 0, "argnames")
            strings = syntax.collect_strings(source.dereference(argnames)) if argnames else []
            if not strings:
                return None
            names += re.findall(r"\w+", " ".join(strings))
    return names


def resolve_fixture(evaluator: Evaluator, path: str, name: str) -> Resolution:
    sources = {file: evaluator.get_source(file) for file in evaluator.list_fixture_files(path)}
    visible = {fixture: file for file in reversed(sources) for fixture in _iter_fixture_names(sources[file])}
    if name in visible:
        return Resolution.found("" if visible[name] == path else visible[name])
    if any(name in source.globals for source in sources.values()) or _LIBRARY_FIXTURES.fullmatch(name):
        return Resolution.found()
    plugins = _list_plugins(evaluator, path)
    supplier = next((plugin for plugin, pattern in _PLUGIN_FIXTURES.items() if re.fullmatch(pattern, name)), "")
    if supplier in plugins:
        return Resolution.found(supplier)
    definers = list(_find_defining_files(evaluator, name))
    if definers and _loads_plugins(sources):
        return Resolution.found(definers[0])
    reason = _find_plugin_reason(evaluator, path, plugins, definers) or _find_dynamic_reason(evaluator, name, sources)
    if reason:
        return Resolution.unknown(reason)
    miss = Miss(MissKind.UNDEFINED, name, "this file, a conftest.py above it or a declared pytest plugin", "fixture")
    miss = miss._replace(searched=(*sources, *plugins), candidates=visible)
    near = (*(f"{name} in {file}" for file in definers[:2]), *find_near_matches(name, visible))
    advice = f"Use a fixture that exists, or add {supplier or 'this one'} in the same change."
    return Resolution.missing(miss._replace(near=near, advice=advice))


def _list_plugins(evaluator: Evaluator, path: str) -> list[str]:
    names = {*manifest.requirement_names for manifest in evaluator.projects.list_applicable(path)}
    return sorted(name for name in names if "pytest" in name)


def _iter_fixture_names(source: Source) -> Iterator[str]:
    yield from (node.name for node in source.functions if "fixture" in " ".join(get_decorator_names(node)))
    for call in source.get_nodes(ast.Call):
        if "fixture" in get_last_name(call) and (name := source.get_string(get_argument(call, None, "name"))):
            yield name


def _find_defining_files(evaluator: Evaluator, name: str) -> Iterator[str]:
    for path in evaluator.tree.search([f"def {name}(", f'name="{name}"', f"name='{name}'"], ["*.py"]):
        with suppress(ParseError):
            if name in _iter_fixture_names(evaluator.get_source(path)):
                yield path


def _loads_plugins(sources: dict[str, Source]) -> bool:
    return any(re.search(r"pytest_plugins|import \*", source.text) for source in sources.values())


def _find_plugin_reason(evaluator: Evaluator, path: str, plugins: list[str], definers: list[str]) -> str:
    for module in definers:
        if not is_test_file(module) or is_test_helper(module):
            return f"{module} defines this fixture, and may be loaded as a plugin"
    if not plugins or any(manifest.unknown_reason for manifest in evaluator.projects.list_enclosing(path)):
        return "no readable manifest says which pytest plugins are installed"
    return next((f"{plugin} may supply this fixture" for plugin in plugins if plugin not in _PLUGIN_FIXTURES), "")


def _find_dynamic_reason(evaluator: Evaluator, name: str, sources: dict[str, Source]) -> str:
    """`sources` are the test file, followed by its conftest.py files."""
    for file, source in sources.items():
        marks = filter(None, map(source.get_assigned_value, source.globals.get("pytestmark", ())))
        if re.search(_GENERATES_FIXTURES, source.text) or any("parametrize" in ast.unparse(mark) for mark in marks):
            return f"{file} may create this fixture at run time"
    if _loads_plugins(sources):
        return "a plugin or a starred import may supply this fixture"
    test_source, *_ = sources.values()
    fixtures = [node for node in test_source.functions if "fixture" in get_decorator_names(node)]
    if any(parameter.arg == name for fixture in fixtures for parameter in fixture.args.args):
        for file in evaluator.tree.search([name], ["*.py"]):
            if re.search(rf"parametrize\(\s*[\[(]?[^()\[\]]*\b{name}\b", evaluator.tree.read_text(file) or ""):
                return "a test that uses the fixture may supply it as a parameter"
    return ""
