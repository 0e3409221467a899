"""The Rust analyzer of the patch gate."""

import re
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence

from sayso.languages.core.analyzer import Analyzer
from sayso.languages.core.facts import (
    Dependency,
    EnvUse,
    ParseError,
    Reference,
    ReferenceKind,
    StaleLock,
    Statement,
    StringLiteral,
    TestCase,
)
from sayso.languages.core.files import require_text
from sayso.languages.core.resolution import Resolution
from sayso.languages.core.syntax import find_syntax_error
from sayso.languages.rust import env, files, locks, manifest_references, outline, testcases
from sayso.languages.rust.attributes import get_attributes
from sayso.languages.rust.crates import get_crate_names
from sayso.languages.rust.diagnostics import resolve_use
from sayso.languages.rust.evaluator import Evaluator
from sayso.languages.rust.layout import FileScope, Layout
from sayso.languages.rust.scopes import GLOB, SourceFile
from sayso.languages.rust.uses import collect_uses
from sayso.model.verdict import FileChange
from sayso.tree.base import Tree, get_basename, get_parent, join_path

CHECKS = {
    "import": "Cargo.toml: workspaces, renamed, target-specific, dev and build dependencies",
    "module": "`mod` files, `#[path]` and module paths",
    "symbol": "items and their visibility, through `use`, globs and macro arguments; members of plain types; features",
    "keyword": "fields in struct literals and patterns; the number of arguments",
    "stdlib": "modules, their items, and the members of types",
    "path": "`include_str!` and similar macros, files opened by a literal path, targets, members and path dependencies",
    "lockfile": "Cargo.lock",
    "env": "`env::var`, `env!` and helpers",
    "test": "inline and integration tests; `#[ignore]`, `cfg`, dropped `mod` lines and target settings",
}
_TESTS_DISABLED = re.compile(r"\b(autotests|test|harness)\s*=\s*false")


class RustAnalyzer(Analyzer):
    def __init__(self, tree: Tree) -> None:
        super().__init__(tree)
        self.layout = Layout(tree)
        self.evaluator = Evaluator(self.layout)

    def _find_source(self, path: str) -> SourceFile | None:
        if not path.endswith(".rs"):
            return None
        require_text(self.tree, path)
        return self.layout.get_source(path)

    def get_references(self, path: str) -> Iterable[Reference]:
        if get_basename(path) == "Cargo.toml":
            return list(manifest_references.find_references(self.layout.get_manifest(path)))
        source = self._find_source(path)
        if source is None:
            return ()
        if not self.layout.is_compiled(path):
            raise ParseError("it is not a module of any crate")
        references = [*find_syntax_error(path, source.root), *files.find_module_references(source)]
        return [*references, *collect_uses(source), *files.find_path_references(source)]

    def resolve(self, path: str, reference: Reference) -> Resolution:
        kind, subject, _, detail = reference
        match kind:
            case ReferenceKind.SYNTAX:
                return Resolution.unknown("part of it does not parse as Rust")
            case ReferenceKind.MODULE:
                return files.resolve_module(self.layout, path, reference)
            case ReferenceKind.PATH if detail is None:
                return manifest_references.resolve_target(self.layout.get_manifest(path), subject)
            case ReferenceKind.PATH:
                return files.resolve_file(self.tree, path, reference)
            case ReferenceKind.DEPENDENCY:
                return manifest_references.resolve_dependency(self.layout.get_manifest(path), subject, str(detail))
            case ReferenceKind.FEATURE:
                return manifest_references.resolve_feature(self.layout, path, subject)
        return resolve_use(self.evaluator, path, reference)

    def get_definitions(self, path: str) -> Mapping[str, str]:
        source = self._find_source(path)
        return outline.get_definitions(source) if source else {}

    def get_removed_names(self, before: Analyzer, files: Sequence[FileChange]) -> Iterator[str]:
        assert isinstance(before, RustAnalyzer)
        for change in files:
            if change.before and get_basename(change.before) == "Cargo.toml":
                removed = before._get_manifest_names(change.before) - self._get_manifest_names(change.before)
                yield from (name for name, _ in removed)
            elif change.before and change.before.endswith(".rs"):
                old_interface = outline.get_interface(before.layout.get_source(change.before))
                removed = old_interface - outline.get_interface(self.layout.get_source(change.after or ""))
                yield from (name for name, _ in removed)
                yield from before._iter_removed_glob_names(change.before, self.layout.get_source(change.path))

    def _get_manifest_names(self, path: str) -> set[tuple[str, Hashable]]:
        """Return each name that the manifest `path` makes usable, with the section or file that provides it."""
        try:
            manifest = self.layout.get_manifest(path)
            requirements = manifest.requirements
        except ParseError:
            return set()
        return {
            *((name, entry.section) for entry in requirements for name in get_crate_names(self.layout, entry)),
            *((name, "feature") for name in manifest.features),
            *((key, "workspace") for key in manifest.shared_dependencies),
            (manifest.library_name or "lib", manifest.library_root),
        }

    def _iter_removed_glob_names(self, path: str, new_source: SourceFile) -> Iterator[str]:
        """Yield the names that `path` imports through the globs that `new_source` lacks."""
        remaining_globs = {item.import_path for item in new_source.list_items() if item.name == GLOB}
        for location in self.layout.list_modules(path):
            for item in location.scope.items.get(GLOB, []):
                if item.import_path not in remaining_globs:
                    module = self.evaluator.names.resolve_import(location, item).symbol
                    yield from module.scope.items.keys() - {GLOB, "_"} if isinstance(module, FileScope) else ()

    def get_dependencies(self, path: str) -> Iterator[Dependency]:
        if get_basename(path) == "Cargo.toml":
            manifest = self.layout.get_manifest(path)
            for requirement in manifest.requirements:
                line, names = manifest.find_line(requirement.key), tuple(get_crate_names(self.layout, requirement))
                yield Dependency(requirement.package, line, names, is_local=bool(requirement.directory))

    def find_stale_locks(self, path: str) -> Iterable[StaleLock]:
        manifest_path = join_path(get_parent(path), "Cargo.toml")
        if path.endswith(".rs") or not self.tree.is_file(manifest_path):
            return ()
        manifest = self.layout.get_manifest(manifest_path)
        candidates = self.tree.find_by_name("Cargo.toml") if manifest.member_patterns else []
        members = (other for other in candidates if other != manifest_path and manifest.has_member(get_parent(other)))
        return [*locks.find_stale_locks(self.layout.get_manifest(member)) for member in (manifest_path, *members)]

    def get_env_uses(self, path: str) -> Iterable[EnvUse]:
        source = self._find_source(path)
        is_build_script = get_basename(path) == "build.rs" or "cargo:" in self.layout.read_text(path)
        return list(env.find_env_uses(source, is_build_script)) if source else ()

    def get_literals(self, path: str) -> Iterable[StringLiteral]:
        source = self._find_source(path)
        return outline.find_literals(source) if source else ()

    def is_test_file(self, path: str) -> bool:
        if not path.endswith(".rs"):
            return False
        is_in_test_directory = re.search(r"(^|/)(tests|benches)/", path)
        if is_in_test_directory or get_attributes(self.layout.get_source(path).root).is_test_only():
            return True
        return any(get_attributes(ancestor.node).is_test_only() for ancestor in self.layout.list_ancestors(path))

    def get_tests(self, path: str) -> Iterable[TestCase]:
        return testcases.find_tests(self.layout, path) if path.endswith(".rs") else ()

    def get_configured_tests(self, path: str) -> Iterable[str]:
        if get_basename(path) == "Cargo.toml" and self.get_test_settings(path):
            prefix = path.removesuffix("Cargo.toml")
            return [test_path for test_path in self.layout.search_sources("test]") if test_path.startswith(prefix)]
        return self._iter_excludable_files(path) if path.endswith(".rs") else ()

    def _iter_excludable_files(self, path: str) -> Iterator[str]:
        """Yield the files below the module `path` that it does not declare unconditionally."""
        location = self.layout.get_root_scope(path)
        directory = self.layout.get_module_directory(location)
        if self.tree.is_file(join_path(directory, "Cargo.toml")) and get_basename(path) not in ("lib.rs", "main.rs"):
            return
        modules = [] if get_attributes(location.scope.node).get_predicates() else location.scope.list_file_modules()
        declared_names = {module.name for module in modules if not get_attributes(module.node)}
        names = (name for name in self.tree.list_children(directory) if name.removesuffix(".rs") not in declared_names)
        pending = [join_path(directory, name) for name in names]
        while pending:
            child = pending.pop()
            if child.endswith(".rs") and child != path and not self.layout.is_crate_root(child):
                yield child
            pending += (join_path(child, name) for name in self.tree.list_children(child))

    def get_test_settings(self, path: str) -> Hashable:
        if get_basename(path) == "Cargo.toml":
            return tuple(_TESTS_DISABLED.findall(self.layout.read_text(path)))
        if not path.endswith(".rs"):
            return None
        scope = self.layout.get_source(path).root_scope
        modules = ((module.name, *get_attributes(module.node)) for module in scope.list_file_modules())
        return (*get_attributes(scope.node), *modules)

    def get_statements(self, path: str) -> Sequence[Statement] | None:
        source = self._find_source(path)
        return list(outline.iter_statements(source)) if source and not source.root.has_error else None

    def get_confirming_commands(self, files: Sequence[FileChange]) -> Iterator[str]:
        manifests = {self.tree.find_nearest("Cargo.toml", change.path) for change in files}
        for manifest in sorted(filter(None, manifests)):
            yield "cargo test" if manifest == "Cargo.toml" else f"cargo test --manifest-path {manifest}"
