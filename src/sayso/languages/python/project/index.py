"""Find the manifests and lockfiles that apply to a file, and the Python versions that they require."""

import re
from collections.abc import Callable, Iterable
from functools import cached_property, lru_cache
from typing import NamedTuple

from sayso.languages.core.facts import ParseError
from sayso.languages.core.files import require_text
from sayso.languages.python.memoize import memoize
from sayso.languages.python.project import pyproject, setuptools
from sayso.languages.python.project.locks import Lock, is_lockfile, parse_lock
from sayso.languages.python.project.requirements import Manifest, parse_conda_file, parse_requirements_file
from sayso.paths.globs import matches_glob
from sayso.tree.base import Tree, get_basename, get_parent, iter_ancestors, join_path

_PARSERS = {
    **dict.fromkeys(("pyproject.toml", "pixi.toml", "hatch.toml"), pyproject.parse_pyproject),
    "Pipfile": pyproject.parse_pipfile,
    "setup.py": setuptools.parse_setup_py,
    "setup.cfg": setuptools.parse_setup_cfg,
    "tox.ini": setuptools.parse_tox_ini,
}
_REQUIREMENTS = re.compile(r"(^|/)([^/]*(requirements|\b(reqs|deps)\b)[^/]*(/[^/]+)?\.(txt|in|pip|lock))$", re.I)
_REQUIREMENTS_DIRECTORY = re.compile(r"(?i:requirements)[^/]*$|(^|/)(reqs|deps)$")
_CONDA = re.compile(r"(.*environment.*|conda(?!-lock).*|env)\.ya?ml")
_VERSION_PINS = {
    ".python-version": r"(?m)^\D*3\.(\d+)",
    "runtime.txt": r"python-3\.(\d+)",
    ".tool-versions": r"(?m)^python +3\.(\d+)",
    **dict.fromkeys(("mise.toml", ".mise.toml"), r"""(?m)^python *= *["']3\.(\d+)"""),
    "Dockerfile": r"(?im)^FROM .*\bpython:3\.(\d+)",
}
_LOWER_BOUND = r"(?:^|[>~^]=?|(?<![!<])=|\|) *3\.(\d+)"
_SAMPLE_DIRECTORY = re.compile(r"(^|/)(fixtures?|testdata|examples?|samples?|templates?|vendor|node_modules)(/|$)")


class Version(NamedTuple):
    minor: int
    path: str  # the file that states it


def find_parser(path: str) -> Callable[[str, str], Manifest] | None:
    name = get_basename(path)
    if name.endswith((".yml", ".yaml")) and _CONDA.fullmatch(name):
        return parse_conda_file
    if name.endswith((".txt", ".in", ".pip", ".lock")) and _REQUIREMENTS.search(path):
        return parse_requirements_file
    return _PARSERS.get(name)


@lru_cache(maxsize=256)
def _parse_manifest(path: str, text: str) -> Manifest:
    """A file with an unknown name was included by another, so it contains requirement lines."""
    return (find_parser(path) or parse_requirements_file)(path, text)


class ProjectIndex:
    def __init__(self, tree: Tree) -> None:
        self.tree = tree

    def list_paths(self, directory: str) -> list[str]:
        return [join_path(directory, name) for name in sorted(self.tree.list_children(directory))]

    def read_manifest(self, path: str) -> Manifest:
        return _parse_manifest(path, require_text(self.tree, path))

    def read_lock(self, path: str) -> Lock:
        return parse_lock(path, self.tree.read_text(path) or "")

    def read_script_metadata(self, path: str) -> list[Manifest]:
        try:
            return pyproject.parse_script_metadata(path, self.tree.read_text(path) or "")
        except ParseError as error:
            return [Manifest(path, unknown_reason=str(error))]

    def read_with_includes(self, paths: Iterable[str]) -> list[Manifest]:
        """Read `paths` and the files that they include. An unreadable file has an `unknown_reason`."""
        manifests, queue = [], list(paths)
        for path in queue:
            try:
                manifests.append(self.read_manifest(path))
            except ParseError as error:
                manifests.append(Manifest(path, unknown_reason=str(error)))
            for file, line in manifests[-1].includes:
                if file not in queue and (self.tree.is_file(file) or (line and self.tree.may_contain(file))):
                    queue.append(file)
        return manifests

    @cached_property
    def all_manifests(self) -> list[Manifest]:
        return self.read_with_includes(sorted(filter(self._is_manifest, self.tree.paths)))

    @memoize
    def list_in_directory(self, directory: str) -> list[Manifest]:
        paths = self.list_paths(directory)
        paths += [*self.list_paths(path) for path in paths if _REQUIREMENTS_DIRECTORY.search(path)]
        return self.read_with_includes(filter(self._is_manifest, paths))

    @memoize
    def list_enclosing(self, path: str) -> list[Manifest]:
        """Return the manifests of the file `path` itself and of each ancestor directory, nearest first."""
        return self.read_script_metadata(path) + [*self.list_in_directory(parent) for parent in iter_ancestors(path)]

    @memoize
    def list_applicable(self, path: str) -> list[Manifest]:
        """Return the enclosing manifests of `path`, followed by those in other directories that may apply to it."""
        enclosing = self.list_enclosing(path)
        others = [other for other in self.all_manifests if not _SAMPLE_DIRECTORY.search(other.path)]
        project = next((manifest for manifest in enclosing if manifest.name or manifest.requirements), None)
        if project:
            installed = {item.directory for manifest in enclosing for item in manifest.requirements}
            others = [other for other in others if self._is_shared(other, project, installed)]
        return enclosing + [other for other in others if other not in enclosing]

    def _is_shared(self, manifest: Manifest, project: Manifest, installed: set[str]) -> bool:
        """Return whether `manifest` is `installed` by path, is a workspace member, or has no code, as in deploy/."""
        directory = get_parent(manifest.path)
        is_member = directory in installed or self.is_workspace_member(directory, get_parent(project.path))
        return is_member or (not manifest.name and directory not in self._code_directories)

    def list_lockfiles(self, path: str) -> list[str]:
        return [*filter(is_lockfile, self.list_paths(directory)) for directory in iter_ancestors(path)]

    def find_project(self, path: str) -> Manifest | None:
        """Return the nearest manifest that names a distribution."""
        return next((manifest for manifest in self.list_enclosing(path) if manifest.name), None)

    def is_workspace_member(self, directory: str, workspace: str) -> bool:
        members = [*manifest.members for manifest in self.list_in_directory(workspace)]
        return any(matches_glob(join_path(workspace, member), directory) for member in members)

    @memoize
    def get_versions(self, path: str) -> tuple[Version | None, Version | None]:
        """Return the oldest Python that the file `path` supports, and the one that it is pinned to."""
        manifests = self.list_enclosing(path)
        bounds = (_parse_version(_LOWER_BOUND, manifest.python, manifest.path) for manifest in manifests)
        oldest = next(filter(None, bounds), None)
        if oldest and oldest.path == path:
            return oldest, None  # A script with inline metadata gets its own interpreter.
        files = (join_path(directory, name) for directory in iter_ancestors(path) for name in _VERSION_PINS)
        pins = (_parse_version(_VERSION_PINS[get_basename(file)], self.tree.read_text(file), file) for file in files)
        return oldest, next(filter(None, pins), None)

    def _is_manifest(self, path: str) -> bool:
        if not find_parser(path) or not self.tree.is_file(path):
            return False
        name = get_basename(path)
        if name == "setup.py":
            return bool(re.search(r"setuptools|distutils|skbuild", self.tree.read_text(path) or ""))
        if name in ("base.txt", "common.txt", "shared.txt"):
            # Below a requirements.txt, such a partial list counts only if some file refers to it.
            main_text = self.tree.read_text(join_path(path, "../../requirements.txt"))
            return main_text is None or name in main_text or bool(self.tree.search([name]))
        return True

    @cached_property
    def _code_directories(self) -> set[str]:
        paths = (path for path in self.tree.paths if path.endswith(".py") and get_basename(path) != "conf.py")
        return {*iter_ancestors(path) for path in paths}


def _parse_version(pattern: str, text: str | None, path: str) -> Version | None:
    minors = re.findall(pattern, text or "")
    return Version(min(map(int, minors)), path) if minors else None
