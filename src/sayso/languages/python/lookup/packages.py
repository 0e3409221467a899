"""Resolve a third-party module against the manifests, lockfiles and install scripts."""

import re
from collections.abc import Iterator
from contextlib import suppress

from sayso.languages.core.facts import ParseError
from sayso.languages.core.resolution import Miss, MissKind, Resolution, find_near_matches
from sayso.languages.python.project import import_names
from sayso.languages.python.project.index import ProjectIndex
from sayso.languages.python.project.requirements import Group, Manifest, Requirement, normalize_name

# A file that a tool loads may import that tool, which whoever runs it has installed.
_FILES_LOADED_BY = {
    "pytest": r"(^|/)(tests?/.*|test_\w*\.py|\w*_test\.py|conftest\.py)$",
    "_pytest": r"(^|/)(tests?/.*|conftest\.py)$",
    "setuptools": r"(^|/)(setup|build)\.py$",
    **{tool: rf"(^|/){tool}file\.py$" for tool in ("nox", "locust")},
    "invoke": r"(^|/)tasks\.py$",
    "fabric": r"(^|/)fabfile\.py$",
    **dict.fromkeys(("sphinx", "docutils"), r"(^|/)docs?/"),
    **dict.fromkeys(("pip", "__main__"), ""),
}
_BUNDLED_WITH_TYPE_CHECKERS = ("typing_extensions", "_typeshed")
_SCRIPTS = ("*Dockerfile*", "*Containerfile*", "*.yml", "*.yaml", "*.sh", "*Makefile", "*justfile", "*noxfile.py")
_INSTALL_COMMAND = re.compile(r"(?m)^[^#\n]*?(?:(?:pip3?|conda|mamba) install|\.install\(|--with\b)((?:.*\\\n)*.*)")


class PackageSearch:
    """The search for the distribution that supplies `module` to the file `path`."""

    def __init__(self, projects: ProjectIndex, path: str, module: str) -> None:
        self.projects = projects
        self.path = path
        self.module = module
        self.top_name = module.partition(".")[0]
        self.manifests = projects.list_enclosing(path)

    def _iter_requirements(self, manifests: list[Manifest]) -> Iterator[tuple[Manifest, Requirement]]:
        excluded = None if re.search(r"setup|build", self.path) else Group.BUILD
        for manifest in manifests:
            yield from ((manifest, item) for item in manifest.requirements if item.name and item.group != excluded)

    def resolve_declared(self, manifests: list[Manifest] | None = None) -> Resolution | None:
        """Search the hand-written `manifests`, which default to those that enclose the file."""
        for manifest, item in self._iter_requirements(self.manifests if manifests is None else manifests):
            if not manifest.is_compiled and not item.is_local and import_names.supplies_module(item.name, self.module):
                return Resolution.found(f"{item.name} in {manifest.path}")
        return None

    def resolve_indirect(self, is_typing_only: bool) -> Resolution | None:
        """Search the tools, sibling manifests and transitive dependencies that may install the module."""
        is_tool = self.top_name in _FILES_LOADED_BY and re.search(_FILES_LOADED_BY[self.top_name], self.path)
        if is_tool or (is_typing_only and self.top_name in _BUNDLED_WITH_TYPE_CHECKERS):
            return Resolution.found()
        if declared := self.resolve_declared(self.projects.list_applicable(self.path)):
            return declared
        for installer, name in self._iter_transitive(is_typing_only):
            if import_names.supplies_module(name, self.module):
                return Resolution.found(f"{name} through {installer}", Miss(MissKind.INDIRECT, name, installer))
        return None

    def _iter_transitive(self, is_typing_only: bool) -> Iterator[tuple[str, str]]:
        """Yield (installer, distribution) for each distribution that is installed without being declared."""
        for lockfile in self.projects.list_lockfiles(self.path):
            with suppress(ParseError):  # `_find_unknown_reason` reports it
                packages = self.projects.read_lock(lockfile).packages
                yield from ((lockfile, name) for name, entries in packages.items() if entries[0].declared is None)
        for manifest, item in self._iter_requirements(self.projects.list_applicable(self.path)):
            if manifest.is_compiled:
                yield manifest.path, item.name
            if is_typing_only and (stubbed := import_names.get_stubbed_distribution(item.name)):
                yield item.name, stubbed
            yield from ((f"{item.name} in {manifest.path}", name) for name in import_names.list_companions(item))

    def resolve_undeclared(self, local_names: list[str]) -> Resolution:
        """Resolve a module that no manifest or lockfile supplies. `local_names` are the repo's top-level modules."""
        distributions = import_names.list_known_distributions(self.module)
        if installed := self._resolve_installed_by_script(distributions):
            return installed
        if reason := self._find_unknown_reason():
            return Resolution.unknown(reason)
        subject, paths = import_names.get_owned_prefix(self.module), [manifest.path for manifest in self.manifests]
        editable = [manifest.path for manifest in self.manifests if manifest.requirements and not manifest.is_compiled]
        names = sorted({item.name for _, item in self._iter_requirements(self.manifests)})
        detail = "it is not in the standard library or the repo either" if paths else "the repo has no manifest"
        if elsewhere := self.resolve_declared(self.projects.all_manifests):
            detail = f"there is {elsewhere.explanation}, which does not serve this file"
        miss = Miss(
            MissKind.UNDECLARED,
            subject,
            manifest=editable[0] if editable else "a requirements.txt or pyproject.toml",
            detail=f"{detail}; it usually comes from {distributions[0]}" if distributions else detail,
            searched=(*paths, *self.projects.list_lockfiles(self.path), "the standard library"),
            near=find_near_matches(subject, [*local_names, *names]),
        )
        return Resolution.missing(miss._replace(candidates=names, subject=subject))

    def _resolve_installed_by_script(self, distributions: list[str]) -> Resolution | None:
        tree = self.projects.tree
        for script in tree.search({self.top_name, normalize_name(self.top_name), *distributions}, _SCRIPTS):
            for arguments in _INSTALL_COMMAND.findall(tree.read_text(script) or ""):
                for name in re.findall(r"""(?<![^\s"'=])[A-Za-z][\w.-]*""", re.split(r"&&|[;|#]", arguments)[0]):
                    if import_names.supplies_module(normalize_name(name), self.module):
                        return Resolution.found(f"{name} installed by {script}", Miss(MissKind.INDIRECT, name, script))
        return None

    def _find_unknown_reason(self) -> str:
        for manifest in self.manifests:
            if manifest.unknown_reason:
                return f"{manifest.path} may declare it, but {manifest.unknown_reason}"
        for lockfile in self.projects.list_lockfiles(self.path):
            try:
                self.projects.read_lock(lockfile)
            except ParseError as error:
                return f"{lockfile} may supply it, but {error}"
        if import_names.list_known_distributions(self.module):
            return ""
        for manifest, item in self._iter_requirements(self.projects.list_applicable(self.path)):
            if not item.is_local and not manifest.is_compiled and import_names.may_supply(item.name, self.module):
                return f"{item.name} in {manifest.path} may supply it; only installing it would tell"
        return ""

    def find_undeclared_sibling(self, location: str) -> Miss | None:
        """Return a miss if `location` is in a sibling project on which the file's project does not depend."""
        project, sibling = self.projects.find_project(self.path), self.projects.find_project(f"{location}/.")
        if not project or not sibling or sibling in self.projects.list_applicable(self.path):
            return None
        required, others = {*manifest.requirement_names for manifest in self.manifests}, self.projects.all_manifests
        for _ in others:  # Each iteration follows one more dependency between the repo's projects.
            required |= {*other.requirement_names for other in others if other.name in required}
        if sibling.name in required or any(manifest.unknown_reason for manifest in self.manifests):
            return None
        miss = Miss(MissKind.UNDECLARED, self.top_name, manifest=project.path, subject=self.top_name)
        searched = [manifest.path for manifest in self.manifests]
        return miss._replace(detail=f"it belongs to {sibling.name} ({sibling.path})", searched=searched)
