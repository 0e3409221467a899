"""The Go analyzer of the patch gate."""

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence

from sayso.languages.core import facts
from sayso.languages.core.analyzer import Analyzer
from sayso.languages.core.facts import ParseError, Reference, ReferenceKind
from sayso.languages.core.files import require_text
from sayso.languages.core.paths import MAY_BE_BUILT, resolve_absent_path
from sayso.languages.core.resolution import Miss, MissKind, Resolution
from sayso.languages.core.syntax import find_syntax_error, get_text
from sayso.languages.go import env, locks, outline
from sayso.languages.go.constraints import is_excluded_path
from sayso.languages.go.diagnostics import resolve_use
from sayso.languages.go.evaluator import Evaluator
from sayso.languages.go.files import find_path_references, resolve_file
from sayso.languages.go.project import Project
from sayso.languages.go.source import SourceFile, load_source
from sayso.languages.go.testcases import TestCollector
from sayso.languages.go.uses import collect_uses
from sayso.model.verdict import FileChange
from sayso.tree.base import Tree, get_basename, get_parent, join_path

CHECKS = {
    "import": "go.mod, go.work, `replace` and vendor",
    "module": "packages of the repo's own modules",
    "symbol": "package-level names across files; methods and fields where the type is evident",
    "keyword": "fields in struct literals; the number of arguments and results",
    "stdlib": "packages, their names, methods and fields",
    "path": "`//go:embed`, `//go:generate` scripts, files opened by a literal path, `use` and `replace` directories",
    "lockfile": "go.sum and vendor/modules.txt",
    "env": "`os.Getenv`, `os.LookupEnv`, helpers and struct tags",
    "test": "tests, subtests, examples, testify and Ginkgo; skips, build tags and `TestMain`",
}


class GoAnalyzer(Analyzer):
    def __init__(self, tree: Tree) -> None:
        super().__init__(tree)
        self.project = Project(tree)
        self.evaluator = Evaluator(self.project)

    def _get_source(self, path: str) -> SourceFile | None:
        """Return None unless `path` is Go code that the go command builds."""
        is_built = path.endswith(".go") and not is_excluded_path(path)
        return load_source(require_text(self.tree, path)) if is_built else None

    def get_references(self, path: str) -> Iterable[Reference]:
        if get_basename(path) in ("go.mod", "go.work") and not is_excluded_path(path):
            manifest = self.project.get_manifest(path)
            targets = [(entry.target, entry.line) for entry in manifest.replacements if not entry.target_version]
            return [Reference(ReferenceKind.MODULE, directory, line) for directory, line in (*manifest.uses, *targets)]
        source = self._get_source(path)
        if source is None:
            return ()
        imports = [Reference(ReferenceKind.IMPORT, item.path, item.line) for item in source.imports]
        return [*imports, *find_syntax_error(path, source.root), *collect_uses(source), *find_path_references(source)]

    def resolve(self, path: str, reference: Reference) -> Resolution:
        match reference.kind:
            case ReferenceKind.SYNTAX:
                return Resolution.unknown("part of it does not parse as Go")
            case ReferenceKind.MODULE:
                return self._resolve_module_directory(path, reference.subject)
            case ReferenceKind.PATH | ReferenceKind.SCRIPT:
                return resolve_file(self.tree, path, reference)
            case ReferenceKind.IMPORT:
                resolution = self.project.resolve_import(path, reference.subject).resolution
            case _:
                resolution = resolve_use(self.evaluator, path, reference)
        is_undeclared = resolution.is_missing and resolution.rule == ReferenceKind.IMPORT
        if is_undeclared and self.project.get_source(path).has_ignore_tag:
            return Resolution.unknown("go.mod need not cover a file tagged `ignore`")
        return resolution

    def _resolve_module_directory(self, path: str, directory: str) -> Resolution:
        manifest = join_path(get_parent(path), directory, "go.mod")
        if self.tree.is_file(manifest):
            return Resolution.found()
        if directory.startswith("/"):
            return MAY_BE_BUILT
        return resolve_absent_path(self.tree, [manifest], Miss(MissKind.PATH, manifest))

    def get_definitions(self, path: str) -> Mapping[str, str]:
        source = self._get_source(path)
        return outline.get_definitions(source) if source else {}

    def get_removed_names(self, before: Analyzer, files: Sequence[FileChange]) -> Iterator[str]:
        assert isinstance(before, GoAnalyzer)
        for change in files:
            if change.before is None:
                continue
            if change.before.endswith(".go") and not self.project.list_go_files(get_parent(change.before)):
                yield get_basename(get_parent(change.before))
            if get_basename(change.before) in ("go.mod", "go.work"):
                yield from before._get_module_names(change.before) - self._get_module_names(change.before)
            elif change.after and before._get_visibility(change.before) != self._get_visibility(change.after):
                yield from (name.rpartition(".")[2] for name in before.get_definitions(change.before))
                yield before.project.get_source(change.before).package_name

    def _get_visibility(self, path: str) -> tuple[str, bool, bool, bool]:
        """Return the properties of `path` that determine which files can see its declarations."""
        source = self.project.get_source(path)
        return source.package_name, path.endswith("_test.go"), source.has_ignore_tag, is_excluded_path(path)

    def _get_module_names(self, path: str) -> set[str]:
        try:
            manifest = self.project.get_manifest(path)
            member_paths = [join_path(manifest.directory, directory, "go.mod") for directory, _ in manifest.uses]
            return {self.project.get_manifest(member).module for member in (path, *member_paths)} - {""}
        except ParseError:
            return set()

    def get_dependencies(self, path: str) -> Iterator[facts.Dependency]:
        if get_basename(path) != "go.mod" or is_excluded_path(path):
            return
        manifest = self.project.get_manifest(path)
        local_modules = {member.module for member in self.project.get_workspace(manifest)}
        for name, version, line, _ in manifest.requirements:
            replacement = self.project.find_replacement(manifest, name, version)
            is_local = name in local_modules or bool(replacement and not replacement.target_version)
            yield facts.Dependency(name, line, (name,), is_local)

    def find_stale_locks(self, path: str) -> Iterable[facts.StaleLock]:
        directory = get_parent(get_parent(path)) if get_basename(path) == "modules.txt" else get_parent(path)
        manifest_path = join_path(directory, "go.mod")
        if path.endswith(".go") or is_excluded_path(manifest_path) or not self.tree.is_file(manifest_path):
            return ()
        project, manifest = self.project, self.project.get_manifest(manifest_path)
        return [*locks.find_missing_checksums(project, manifest), *locks.find_vendor_mismatches(project, manifest)]

    def get_env_uses(self, path: str) -> Iterable[facts.EnvUse]:
        source = self._get_source(path)
        return list(env.find_env_uses(source, self.evaluator.get_package(path))) if source else ()

    def get_literals(self, path: str) -> Iterable[facts.StringLiteral]:
        source = self._get_source(path)
        return outline.find_literals(source) if source else ()

    def is_test_file(self, path: str) -> bool:
        return path.endswith("_test.go") or "testdata" in path.split("/")

    def get_tests(self, path: str) -> Iterable[facts.TestCase]:
        if not path.endswith("_test.go") or "vendor" in path.split("/"):
            return ()
        return list(TestCollector(self.project, path).iter_tests())

    def get_configured_tests(self, path: str) -> Iterable[str]:
        if path.endswith("_test.go") and "func TestMain(" in (self.tree.read_text(path) or ""):
            return [file for file in self.project.list_go_files(get_parent(path)) if file.endswith("_test.go")]
        return ()

    def get_test_settings(self, path: str) -> Hashable:
        source = self._get_source(path) if "func TestMain(" in (self.tree.read_text(path) or "") else None
        return source and get_text(source.declarations.get("TestMain"))

    def get_statements(self, path: str) -> Sequence[facts.Statement] | None:
        source = self._get_source(path)
        return list(outline.iter_statements(path, source)) if source and not source.root.has_error else None

    def get_confirming_commands(self, files: Sequence[FileChange]) -> Iterator[str]:
        manifests = {self.tree.find_nearest("go.mod", change.path) for change in files}
        for directory in sorted(get_parent(manifest) for manifest in manifests if manifest):
            option = "" if directory == "." else f" -C {directory}"
            yield from (f"go{option} vet ./...", f"go{option} test ./...")
