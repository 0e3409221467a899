"""The gate's analyzer for JavaScript and TypeScript."""

import re
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property

from sayso.languages.core import facts
from sayso.languages.core.analyzer import Analyzer
from sayso.languages.core.facts import Dependency, ParseError, Reference, ReferenceKind, TestCase
from sayso.languages.core.paths import AnchoredPath
from sayso.languages.core.resolution import Resolution
from sayso.languages.core.syntax import get_line, get_text
from sayso.languages.node import SOURCES
from sayso.languages.node.lookup.definitions import find_removed_names, get_definitions
from sayso.languages.node.lookup.files import resolve_file_read
from sayso.languages.node.lookup.modules import ModuleResolver
from sayso.languages.node.lookup.unbound import Unbound, find_unbound_references, resolve_unbound
from sayso.languages.node.project.manifests import MANIFEST, PNPM_WORKSPACE, YARN_SETTINGS, Packages
from sayso.languages.node.source.edits import Edits
from sayso.languages.node.source.imports import ImportKind, is_type_only, list_imports
from sayso.languages.node.source.parsing import Source, Sources, parse_source, read_source
from sayso.languages.node.source.paths import find_path_references
from sayso.languages.node.source.references import SymbolUse, find_symbol_references
from sayso.languages.node.suite import CONFIG_PREFIXES
from sayso.languages.stacks import STACKS
from sayso.model.verdict import FileChange
from sayso.paths.classification import is_test_path
from sayso.tree.base import Tree, get_basename
lazy from sayso.languages.node.environment.uses import find_env_uses
lazy from sayso.languages.node.lookup import configs
lazy from sayso.languages.node.lookup.symbols import SymbolResolver
lazy from sayso.languages.node.source.extraction import only_extracts_functions
lazy from sayso.languages.node.source.literals import find_literals
lazy from sayso.languages.node.source.statements import differs_in_token_count, list_statements
lazy from sayso.languages.node.suite.collection import GROUP_SEPARATOR, collect_tests
lazy from sayso.languages.node.suite.runners import Runners

CHECKS = {
    "import": "package.json in reach, workspaces, catalogs, `@types`",
    "module": "relative paths, `exports` and `imports` maps, tsconfig `paths`, bundler aliases",
    "symbol": "ES and CommonJS exports, barrels, class, object and enum members, spy targets",
    "keyword": "keys of an options object",
    "stdlib": "built-in modules, their members and global functions, by Node version",
    "path": "files read by a literal path, package entry points, tsconfig bases",
    "lockfile": "npm, pnpm, Yarn, Bun",
    "env": "`process.env`, `import.meta.env`, `$env`, schemas",
    "test": "Jest, Vitest, Mocha, node:test, AVA, Playwright and their configuration",
}
_ENV_NAMES = ("ProcessEnv", "ImportMetaEnv", "createEnv", "envsafe", "envSchema", "validationSchema")
_POSSIBLE_ENV_READ = r"""env\b|\(\s*['"][A-Z][A-Z0-9_]+['"]"""
_LOCKFILES = STACKS["node"].lockfiles
_INTENTIONALLY_ABSENT = r"(?i)(not?|non|doesnt)[-_]?(exist|found|such|there)|^(\W*|.*/)(missing|nope|bogus)\b"


class NodeAnalyzer(Analyzer):
    def __init__(self, tree: Tree) -> None:
        super().__init__(tree)
        self.packages = Packages(tree)
        self.modules = ModuleResolver(self.packages)

    @cached_property
    def _runners(self) -> Runners:
        return Runners(self.packages)

    def get_references(self, path: str) -> Iterator[Reference]:
        if path.endswith(SOURCES):
            return _find_references(read_source(self.tree, path), path, None)
        return configs.find_json_references(self.packages, path)

    def get_edited_references(self, path: str, other_text: str) -> Iterator[Reference]:
        if not path.endswith(SOURCES):
            return self.get_references(path)
        source = read_source(self.tree, path)
        return _find_references(source, path, Edits(source, parse_source(other_text, path)))

    def resolve(self, path: str, reference: Reference) -> Resolution:
        resolution = self._resolve_by_detail(path, reference)
        if resolution.is_missing and self.is_test_file(path) and re.search(_INTENTIONALLY_ABSENT, reference.subject):
            return Resolution.unknown("its name says that the test wants it to be absent")
        return resolution

    def _resolve_by_detail(self, path: str, reference: Reference) -> Resolution:
        match reference.detail:
            case ImportKind() as kind:
                resolution = self.modules.resolve(path, reference.subject, kind).resolution
                if resolution.is_missing and is_type_only(read_source(self.tree, path), reference.subject):
                    return self.modules.resolve(path, reference.subject, ImportKind.TYPES).resolution
                return resolution
            case SymbolUse() as use:
                return SymbolResolver(self.modules).resolve(path, use)
            case AnchoredPath() as read:
                return resolve_file_read(self.packages, path, read)
            case Unbound() as unbound:
                return resolve_unbound(self.packages, path, reference.subject, unbound)
            case None:
                return Resolution.unknown("this part of the file cannot be parsed")
        return configs.resolve_config_reference(self.packages, path, reference)

    def get_definitions(self, path: str) -> Mapping[str, str]:
        return get_definitions(read_source(self.tree, path)) if path.endswith(SOURCES) else {}

    def get_removed_names(self, before: Analyzer, files: Sequence[FileChange]) -> Iterable[str]:
        assert isinstance(before, NodeAnalyzer)
        return {*find_removed_names(before.modules, self.modules, file) for file in files}

    def get_dependencies(self, path: str) -> Iterator[Dependency]:
        if get_basename(path) == MANIFEST:
            manifest = self.packages.read(path)
            for name in manifest.dependencies:
                typed_names = (name.removeprefix("@types/").replace("__", "/"),) if name.startswith("@types/") else ()
                is_local = self.packages.is_local(manifest, name)
                yield Dependency(name, manifest.find_dependency_line(name), typed_names, is_local)

    def find_stale_locks(self, path: str) -> Iterable[facts.StaleLock]:
        affects_lockfile = get_basename(path) in (MANIFEST, PNPM_WORKSPACE, YARN_SETTINGS, *_LOCKFILES)
        return self.modules.lockfiles.find_stale(path) if affects_lockfile else ()

    def get_env_uses(self, path: str) -> Iterable[facts.EnvUse]:
        text = (self.tree.read_text(path) or "") if path.endswith(SOURCES) else ""
        may_use_env = any(name in text for name in _ENV_NAMES) or re.search(_POSSIBLE_ENV_READ, text)
        return find_env_uses(self.modules, path) if may_use_env else ()

    def get_literals(self, path: str) -> Iterable[facts.StringLiteral]:
        return find_literals(read_source(self.tree, path)) if path.endswith(SOURCES) else ()

    def is_test_file(self, path: str) -> bool:
        return path.endswith(SOURCES) and is_test_path(path)

    def get_tests(self, path: str) -> Iterable[TestCase]:
        return self.get_edited_tests(path, "")

    def get_edited_tests(self, path: str, other_text: str) -> Iterable[TestCase]:
        if not self.is_test_file(path):
            return ()
        tests = collect_tests(read_source(self.tree, path), other_text.encode(errors="replace"))
        names = [test.name.replace(GROUP_SEPARATOR, " ") for test in tests]
        reasons = self._runners.get_skip_reasons(path, names) if tests else []
        pairs = zip(tests, reasons, strict=True)
        return [test._replace(skip_reason=test.skip_reason or reason) for test, reason in pairs]

    def get_configured_tests(self, path: str) -> Iterable[str]:
        if not _is_test_config(path):
            return ()
        directory = self.packages.get_package_directory(path)
        paths = (other for other in self.tree.paths if directory == "." or other.startswith(f"{directory}/"))
        return [other for other in paths if self.is_test_file(other) and self._runners.may_skip_tests(other)]

    def get_test_settings(self, path: str) -> Hashable:
        if get_basename(path) == MANIFEST:
            manifest = self.packages.read(path)
            return repr([manifest.scripts, *map(manifest.data.get, CONFIG_PREFIXES)])
        text = (self.tree.read_text(path) or "") if _is_test_config(path) else ""
        return "" if get_basename(path).startswith("vite.config.") and "test" not in text else text

    def get_statements(self, path: str) -> Sequence[facts.Statement] | None:
        return list_statements(read_source(self.tree, path), path) if path.endswith(SOURCES) else None

    def has_obvious_new_behaviour(self, before: Analyzer, files: Sequence[FileChange]) -> bool:
        old, new = self._read_versions(before, files)
        old_count, new_count = (sum(file.data.count(b"function ") for file in side.values()) for side in (old, new))
        # A change that adds a function may be an extraction, which also changes the token count.
        return new_count <= old_count and differs_in_token_count(old, new)

    def is_function_extraction(self, before: Analyzer, files: Sequence[FileChange]) -> bool:
        return only_extracts_functions(*self._read_versions(before, files))

    def _read_versions(self, before: Analyzer, files: Sequence[FileChange]) -> tuple[Sources, Sources]:
        old = {path: read_source(before.tree, path) for path, _ in files if path and path.endswith(SOURCES)}
        return old, {path: read_source(self.tree, path) for _, path in files if path and path.endswith(SOURCES)}

    def get_confirming_commands(self, files: Sequence[FileChange]) -> Iterator[str]:
        for file in files:
            try:
                manifests = self.packages.iter_above(file.path)
                manifest = next((manifest for manifest in manifests if "test" in manifest.scripts), None)
            except ParseError:
                continue
            if manifest:
                managers = (_LOCKFILES[name] for name in _LOCKFILES if self.tree.find_nearest(name, manifest.path))
                command = f"{next(managers, 'npm')} run test"
                yield command if manifest.directory == "." else f"cd {manifest.directory} && {command}"


def _is_test_config(path: str) -> bool:
    name = get_basename(path)
    return name == MANIFEST or any(map(name.startswith, CONFIG_PREFIXES.values()))


def _find_references(source: Source, path: str, edits: Edits | None) -> Iterator[Reference]:
    is_declaration_file = ".d." in get_basename(path)
    for error in source.find_errors():
        yield Reference(ReferenceKind.SYNTAX, " ".join(get_text(error).split())[:60] or "syntax", get_line(error))
    for load in list_imports(source):
        if not load.is_optional:
            kind = ImportKind.TYPES if is_declaration_file else load.kind
            yield Reference(ReferenceKind.IMPORT, load.specifier, get_line(load.node), kind)
    yield from find_symbol_references(source, edits)
    yield from find_path_references(source, edits)
    if not is_declaration_file:
        yield from find_unbound_references(source, edits)
    if ".config." in path or b"<reference path" in source.data:
        yield from configs.find_source_references(source)
