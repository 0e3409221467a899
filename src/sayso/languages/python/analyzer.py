"""The gate's analyzer for Python."""

import re
import shlex
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence

from sayso.languages.core import facts
from sayso.languages.core.analyzer import Analyzer
from sayso.languages.core.facts import Reference, ReferenceKind, Statement
from sayso.languages.core.paths import FROM_FILE, AnchoredPath
from sayso.languages.core.resolution import Resolution
from sayso.languages.core.subprocesses import TaskInvocation, resolve_task_invocation
from sayso.languages.python import SOURCES
from sayso.languages.python.lookup import calls, env, members, versions
from sayso.languages.python.lookup.evaluator import Evaluator
from sayso.languages.python.lookup.files import resolve_file
from sayso.languages.python.project.import_names import list_provided_names
from sayso.languages.python.project.index import find_parser
from sayso.languages.python.project.locks import TOOLS_BY_LOCKFILE, is_lockfile
from sayso.languages.python.project.requirements import Manifest
from sayso.languages.python.source import extraction, literals, outline, paths
from sayso.languages.python.source.references import Arguments, DottedName, Import, Member, find_references
from sayso.languages.python.suite import assertions, collection, fixtures, options, selection
from sayso.languages.python.suite.options import is_test_file
from sayso.model.verdict import FileChange
from sayso.tree.base import Tree, get_basename, iter_ancestors
lazy from sayso.languages.python.project.staleness import find_stale_locks

_MAX_TEST_FILES_IN_COMMAND = 6
CHECKS = {
    "import": "pyproject.toml, requirements files, setup.py, setup.cfg, Pipfile, conda and inline script metadata",
    "module": "absolute and relative imports, namespace packages, `import_module`",
    "symbol": "names, methods, attributes, `mock.patch` targets and entry points",
    "keyword": "keywords and the number of arguments, for functions, methods and dataclasses",
    "stdlib": "modules and members, by the project's Python version",
    "path": "files that are opened, package data, templates, scripts and included requirements",
    "lockfile": "uv, Poetry, PDM, Pipenv, pip-tools and pylock.toml",
    "env": "`os.environ`, `os.getenv`, settings classes, decouple, environs and the project's own helpers",
    "test": "pytest and unittest, with pytest's configuration and conftest hooks",
}


class PythonAnalyzer(Analyzer):
    def __init__(self, tree: Tree) -> None:
        super().__init__(tree)
        self._evaluator = Evaluator(tree)
        self._projects = self._evaluator.projects
        self._get_source = self._evaluator.get_source

    def get_references(self, path: str) -> Iterator[Reference]:
        if path.endswith(SOURCES):
            source = self._get_source(path)
            yield from find_references(source)
            yield from paths.find_path_references(source)
            yield from paths.find_spawned_tasks(source)
            yield from fixtures.find_fixture_references(source) if is_test_file(path) else ()
        if find_parser(path):
            yield from _find_manifest_references(self._projects.read_manifest(path))

    def resolve(self, path: str, reference: Reference) -> Resolution:
        match detail := reference.detail:
            case Import():
                return self._evaluator.imports.resolve(path, detail)
            case Member():
                return members.MemberResolver(self._evaluator, path, detail).resolve()
            case Arguments():
                return calls.resolve_arguments(self._evaluator, path, detail)
            case DottedName():
                return members.resolve_dotted_name(self._evaluator, path, detail)
            case fixtures.FixtureUse():
                return fixtures.resolve_fixture(self._evaluator, path, detail.name)
            case TaskInvocation():
                return resolve_task_invocation(self.tree, detail)
            case AnchoredPath():
                return resolve_file(self._evaluator, path, detail)
        return Resolution.unknown("it is not a reference that Python code makes")

    def get_definitions(self, path: str) -> Mapping[str, str]:
        return outline.get_definitions(self._get_source(path)) if path.endswith(SOURCES) else {}

    def get_dependencies(self, path: str) -> Iterator[facts.Dependency]:
        projects = self._projects
        for manifest in [projects.read_manifest(path)] if find_parser(path) else projects.read_script_metadata(path):
            for item in manifest.requirements:
                if item.name and not manifest.is_compiled:
                    names = (*list_provided_names(item), *fixtures.list_fixture_words(item.name))
                    yield facts.Dependency(item.name, item.line, names, item.is_local or item.name == manifest.name)

    def get_removed_names(self, before: Analyzer, files: Sequence[FileChange]) -> Iterator[str]:
        """Yield the names from a removed `import *` or `-r` line, and the modules of another Python version."""
        for file in files:
            if isinstance(before, PythonAnalyzer) and file.before:
                if not file.path.endswith(SOURCES) or find_parser(file.path):
                    yield from versions.find_affected_modules(before._projects, self._projects, file.path)
                yield from before._list_included_names(file.before) - self._list_included_names(file.after or "")

    def _list_included_names(self, path: str) -> set[str]:
        if path.endswith(SOURCES):
            return self._evaluator.list_star_imported_names(path)
        included = self._projects.read_with_includes([path])[1:] if find_parser(path) else []
        return {*list_provided_names(item) for manifest in included for item in manifest.requirements}

    def find_stale_locks(self, path: str) -> Iterable[facts.StaleLock]:
        return find_stale_locks(self._projects, path) if find_parser(path) or is_lockfile(path) else ()

    def get_env_uses(self, path: str) -> Iterable[facts.EnvUse]:
        return env.find_env_uses(self._evaluator, path) if path.endswith(".py") else ()

    def get_literals(self, path: str) -> Iterable[facts.StringLiteral]:
        is_code = path.endswith(".py") and get_basename(path) != "setup.py"
        return literals.find_literals(self._get_source(path)) if is_code else ()

    def is_test_file(self, path: str) -> bool:
        return is_test_file(path)

    def get_tests(self, path: str) -> Iterable[facts.TestCase]:
        return collection.Collector(self._evaluator, path).collect_tests() if path.endswith(".py") else ()

    def get_test_settings(self, path: str) -> Hashable:
        if options.is_test_helper(path):
            return assertions.list_asserting_functions(self._get_source(path))
        return selection.extract_settings(path, self.tree.read_text(path) or "")

    def get_configured_tests(self, path: str) -> Iterable[str]:
        if options.is_test_helper(path):
            return filter(is_test_file, self.tree.search([get_basename(path).rpartition(".")[0]], ["*.py"]))
        if get_basename(path) not in options.CONFIG_FILES and not self.get_test_settings(path):
            return ()
        directory = options.get_working_directory(path)
        return [file for file in self.tree.paths if is_test_file(file) and directory in iter_ancestors(file)]

    def get_statements(self, path: str) -> Sequence[Statement] | None:
        if not path.endswith(SOURCES):
            return None
        requirements = [*manifest.requirements for manifest in self._projects.read_script_metadata(path)]
        metadata = [Statement("", (item.name, item.specifier)) for item in requirements]
        return [*metadata, *outline.iter_statements(self._get_source(path))]

    def is_function_extraction(self, before: Analyzer, files: Sequence[FileChange]) -> bool:
        if not isinstance(before, PythonAnalyzer) or not all(file.path.endswith(".py") for file in files):
            return False
        old_sources = {file.before: before._get_source(file.before) for file in files if file.before}
        new_sources = {file.after: self._get_source(file.after) for file in files if file.after}
        return extraction.is_function_extraction(old_sources, new_sources)

    def get_confirming_commands(self, files: Sequence[FileChange]) -> Iterable[str]:
        changed = [file.after for file in files if file.after]
        sources = [path for path in changed if path.endswith(".py")]
        tests = sorted(path for path in self.tree.paths if get_basename(path).startswith("test") and is_test_file(path))
        if not tests:
            return [shlex.join(["python", "-m", "py_compile", *sources])] if sources else []
        path = (sources or changed or tests)[0]
        tools = filter(None, map(TOOLS_BY_LOCKFILE.get, map(get_basename, self._projects.list_lockfiles(path))))
        prefix = next((f"{tool} run " for tool in tools), "")
        return [prefix + shlex.join(["python", *self._build_test_arguments(path, sources, tests)])]

    def _build_test_arguments(self, path: str, sources: list[str], tests: list[str]) -> list[str]:
        """Return the interpreter arguments that test `sources` in the project that contains `path`."""
        declared = {*manifest.requirement_names for manifest in self._projects.list_enclosing(path)}
        if not any(name.startswith("pytest") for name in declared):
            if manage_script := self.tree.find_nearest("manage.py", path):
                return [manage_script, "test"]
            if "TestCase" in (self.tree.read_text(tests[0]) or ""):
                return ["-m", "unittest", "discover"]
        names = {prefix + get_basename(source) for source in sources for prefix in ("", "test_")}
        related = [test for test in tests if get_basename(test) in names]
        return ["-m", "pytest", *(related if len(related) <= _MAX_TEST_FILES_IN_COMMAND else ())]


def _find_manifest_references(manifest: Manifest) -> Iterator[Reference]:
    for target, line in manifest.entry_points:
        name = re.sub(r"\s|\[.*", "", target).replace(":", ".")
        if all(map(str.isidentifier, name.split("."))):
            yield Reference(ReferenceKind.SYMBOL, name, line, DottedName(name))
    path_to_root = "../" * (manifest.path.count("/") + 1)
    for path, line in (*manifest.includes, *manifest.files):
        if line:
            yield AnchoredPath(FROM_FILE, path_to_root + path).to_reference(line)
