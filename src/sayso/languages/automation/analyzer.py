"""The analyzer for shell scripts, task files, Dockerfiles and CI files."""

from collections.abc import Iterable, Mapping
from functools import cached_property

from sayso.languages.automation import variables
from sayso.languages.core.analyzer import Analyzer
from sayso.languages.core.facts import EnvUse, Reference, ReferenceKind
from sayso.languages.core.resolution import Resolution
lazy from sayso.languages.automation.paths import PathUse, resolve_path_use
lazy from sayso.languages.automation.references import find_references
lazy from sayso.languages.automation.targets import Targets, TargetUse
lazy from sayso.languages.automation.task_files import read_task_file
lazy from sayso.languages.core.skip_flags import find_skipped_test_files

CHECKS = {
    "path": "scripts, settings files, working directories, local actions and copied files",
    "symbol": "make, just, mise and Task targets, and package scripts",
    "env": "`${KEY:?}` in scripts and Compose files",
}


class AutomationAnalyzer(Analyzer):
    """Its modules are imported lazily, because the gate may create it for any change that deletes a file."""

    def get_references(self, path: str) -> Iterable[Reference]:
        secret_references = variables.find_secret_references(path, self.tree.read_text(path) or "")
        return [*find_references(self.tree, path), *secret_references]

    def get_env_uses(self, path: str) -> Iterable[EnvUse]:
        return variables.find_required_keys(path, self.tree.read_text(path) or "")

    def resolve(self, path: str, reference: Reference) -> Resolution:
        if reference.kind == ReferenceKind.ENV:
            return variables.resolve_secret(self.tree, path, reference.subject)
        if isinstance(reference.detail, PathUse):
            return resolve_path_use(self.tree, path, reference.detail)
        assert isinstance(reference.detail, TargetUse)
        return self._targets.resolve(reference.detail)

    def get_definitions(self, path: str) -> Mapping[str, str]:
        tasks = read_task_file(self.tree, path)
        return dict.fromkeys(tasks.names if tasks else (), "")

    def get_configured_tests(self, path: str) -> Iterable[str]:
        return find_skipped_test_files(self.tree, path)

    @cached_property
    def _targets(self) -> Targets:
        return Targets(self.tree)
