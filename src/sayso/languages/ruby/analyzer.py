"""The gate's analyzer for Ruby."""

import re
import shlex
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from functools import partial

from sayso.languages.core import facts
from sayso.languages.core.analyzer import Analyzer
from sayso.languages.core.facts import Dependency, EnvUse, Reference, StaleLock, Statement, StringLiteral, TestCase
from sayso.languages.core.paths import AnchoredPath, resolve_anchored_path
from sayso.languages.core.resolution import Resolution
from sayso.languages.core.subprocesses import TaskInvocation, resolve_task_invocation
from sayso.languages.ruby import SOURCES, bundle, env, gem_names, outline, paths, selection, suite
from sayso.languages.ruby.members import MemberResolver
from sayso.languages.ruby.references import Constant, MethodCall, RequiredFeature, find_references
from sayso.languages.ruby.requires import RequireResolver
from sayso.languages.ruby.source import parse_erb, read_source
from sayso.model.verdict import FileChange
from sayso.paths.classification import is_test_path
from sayso.tree.base import Tree, get_basename, iter_ancestors

CHECKS = {
    "import": "`require` against Gemfiles, gemspecs, lockfiles and default gems",
    "module": "`require_relative`, and `require` of the project's own files",
    "symbol": "constants, methods and stub targets, unless autoloading or metaprogramming may define them",
    "keyword": "keywords of the project's own methods",
    "stdlib": "libraries, constants and methods, by the project's Ruby version",
    "path": "files that are read",
    "lockfile": "Gemfile.lock",
    "env": "`ENV.fetch` and `ENV[]`",
    "test": "minitest, test-unit and RSpec, with .rspec, spec helpers and the Rakefile",
}


class RubyAnalyzer(Analyzer):
    def __init__(self, tree: Tree) -> None:
        super().__init__(tree)
        self._requires = RequireResolver(tree)
        self._members = MemberResolver(self._requires)

    def _is_code(self, path: str) -> bool:
        has_ruby_name = path.endswith((*SOURCES, "Rakefile", ".gemspec"))
        return has_ruby_name or bool(re.match(r"#!.*ruby", self.tree.read_text(path) or ""))

    def _may_create(self, basename: str, path: str) -> bool:
        return paths.may_create(read_source(self.tree, path), basename)

    def get_references(self, path: str) -> Iterator[Reference]:
        if self._is_code(path):
            source = read_source(self.tree, path)
            yield from find_references(source)
            yield from paths.find_path_references(source)

    def resolve(self, path: str, reference: Reference) -> Resolution:
        match detail := reference.detail:
            case RequiredFeature():
                return self._requires.resolve_feature(path, detail)
            case Constant():
                return self._members.resolve_constant(path, detail)
            case MethodCall():
                return self._members.resolve_call(path, detail)
            case TaskInvocation():
                return resolve_task_invocation(self.tree, detail)
            case AnchoredPath():
                name, candidates = get_basename(detail.path), detail.list_candidates(path)
                if reference.kind is facts.ReferenceKind.MODULE:
                    return self._requires.resolve_file(candidates)
                return resolve_anchored_path(self.tree, detail, candidates, ".rb", partial(self._may_create, name))
        return Resolution.unknown("it is not a reference that Ruby code makes")

    def get_definitions(self, path: str) -> Mapping[str, str]:
        return outline.get_definitions(read_source(self.tree, path)) if self._is_code(path) else {}

    def get_dependencies(self, path: str) -> Iterator[Dependency]:
        for gem in bundle.read_manifest(self.tree, path).gems if bundle.is_manifest(path) else ():
            yield Dependency(gem.name, gem.line, gem_names.list_provided_names(gem.name) + gem.features, gem.is_local)

    def find_stale_locks(self, path: str) -> Iterable[StaleLock]:
        is_bundle_file = bundle.is_manifest(path) or path.endswith((".lock", ".locked"))
        return bundle.find_stale_locks(self.tree, path) if is_bundle_file else ()

    def get_env_uses(self, path: str) -> Iterable[EnvUse]:
        if path.endswith(".yml"):
            return env.find_env_uses(parse_erb(self.tree.read_text(path) or ""))
        return env.find_env_uses(read_source(self.tree, path)) if self._is_code(path) else ()

    def get_literals(self, path: str) -> Iterable[StringLiteral]:
        return env.find_literals(read_source(self.tree, path)) if path.endswith(SOURCES) else ()

    def is_test_file(self, path: str) -> bool:
        return path.endswith(".rb") and is_test_path(path)

    def get_tests(self, path: str) -> Iterable[TestCase]:
        if not self.is_test_file(path):
            return ()
        return suite.collect_tests(read_source(self.tree, path), path, selection.collect_settings(self.tree, path))

    def get_test_settings(self, path: str) -> Hashable:
        return tuple(selection.read_settings(self.tree, path)) if selection.get_configured_directory(path) else None

    def get_configured_tests(self, path: str) -> Iterable[str]:
        directory = selection.get_configured_directory(path)
        if not directory or not self.get_test_settings(path):
            return ()
        return [file for file in self.tree.paths if self.is_test_file(file) and directory in iter_ancestors(file)]

    def get_statements(self, path: str) -> Sequence[Statement] | None:
        source = read_source(self.tree, path) if path.endswith(SOURCES) else None
        return list(outline.iter_statements(source)) if source and not source.root.has_error else None

    def get_confirming_commands(self, files: Sequence[FileChange]) -> Iterable[str]:
        tests = sorted(filter(self.is_test_file, self.tree.paths))
        prefix = "bundle exec " if self.tree.find_nearest("Gemfile", files[0].path) else ""
        if any(path.endswith("_spec.rb") for path in tests):
            return [f"{prefix}rspec"]
        if tests and self.tree.is_file("bin/rails"):
            return ["bin/rails test"]
        if tests and self.tree.find_nearest("Rakefile", tests[0]):
            return [f"{prefix}rake test"]
        if scripts := [path for path in tests if path.endswith("_test.rb") or get_basename(path).startswith("test_")]:
            return [f"{prefix}ruby -Ilib -Itest {shlex.quote(path)}" for path in scripts[:3]]
        return [f"ruby -c {shlex.quote(file.after)}" for file in files if file.after and file.after.endswith(".rb")][:3]
