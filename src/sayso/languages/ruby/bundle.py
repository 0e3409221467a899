"""Gemfiles, gemspecs and their lockfiles, read without running them."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from tree_sitter import Node

from sayso.languages.core.facts import LockMismatch, ParseError, StaleLock
from sayso.languages.core.syntax import get_line, get_text
from sayso.languages.ruby.calls import get_argument, get_arguments, get_method_name
from sayso.languages.ruby.gem_names import expand_dependencies
from sayso.languages.ruby.nodes import find_enclosing, get_field
from sayso.languages.ruby.source import Source, read_source
from sayso.languages.ruby.stdlib import KNOWN_VERSIONS, Version, parse_version
from sayso.tree.base import Tree, get_basename, get_parent, iter_ancestors, join_path

_INSTALL = "bundle install"
_LOCKFILES = {"Gemfile": "Gemfile.lock", "gems.rb": "gems.locked"}
_DECLARATION_CALLS = ("gem", "add_dependency", "add_runtime_dependency", "add_development_dependency")
_BRANCHES = ("if", "unless", "if_modifier", "unless_modifier", "case", "conditional", "method")
_RUBY_VERSION_PATTERNS = {
    "Gemfile": r"""(?m)^ruby[ (]+["'][>~= ]*(\d\.\d+)""",
    ".ruby-version": r"^(?:ruby-)?(\d\.\d+)",
    ".tool-versions": r"(?m)^ruby +(\d\.\d+)",
}


class Gem(NamedTuple):
    name: str
    line: int
    constraints: str | None  # normalised, or None if computed
    features: tuple[str, ...]  # from `require:`
    is_local: bool
    is_conditional: bool
    is_development: bool


class Manifest(NamedTuple):
    path: str
    gems: tuple[Gem, ...] = ()
    includes: tuple[str, ...] = ()  # gemspecs and evaluated Gemfiles
    load_paths: tuple[str, ...] = ()
    unknown_reason: str = ""  # why it may declare more than `gems`

    @property
    def gem_name(self) -> str:
        return get_basename(self.path).removesuffix(".gemspec") if self.path.endswith(".gemspec") else ""


def is_manifest(path: str) -> bool:
    return get_basename(path) in _LOCKFILES or path.endswith((".gemspec", ".gemfile"))


def read_manifest(tree: Tree, path: str) -> Manifest:
    """`path` may be any Ruby file, since `bundler/inline` declares gems in a script."""
    source, directory = read_source(tree, path), get_parent(path)
    calls = list(filter(get_argument, source.find_calls(*_DECLARATION_CALLS)))
    gems_by_call = [list(_parse_gems(source, call)) for call in calls]
    load_paths = []
    for node in source.find_nodes("assignment"):
        if get_method_name(get_field(node, "left")) in ("require_paths", "require_path"):
            load_paths += [join_path(directory, name) for name in source.evaluate_strings(get_field(node, "right"))]
    reason = "it does not parse" if source.root.has_error else ""
    if not all(gems_by_call) or source.find_calls("eval", "instance_eval"):
        reason = "it computes what it declares"
    includes = tuple(_find_includes(tree, source, directory))
    return Manifest(path, tuple(*gems for gems in gems_by_call), includes, tuple(load_paths), reason)


def _parse_gems(source: Source, call: Node) -> Iterator[Gem]:
    names, *requirements = map(source.evaluate_strings, get_arguments(call))
    constraints = _normalize_constraints(",".join(*texts for texts in requirements)) if all(requirements) else None
    features = tuple(source.evaluate_strings(source.get_option(call, "require")))
    is_local = bool(source.get_option(call, "path")) or "path" in map(get_method_name, find_enclosing(call, "call"))
    is_conditional, is_development = bool(find_enclosing(call, *_BRANCHES)), "development" in get_method_name(call)
    for name in names:
        yield Gem(name, get_line(call), constraints, features, is_local, is_conditional, is_development)


def _find_includes(tree: Tree, source: Source, directory: str) -> Iterator[str]:
    for call in source.find_calls("eval_gemfile"):
        if match := re.search(r"""["']([\w./-]+)["']""", get_text(call)):
            yield join_path(directory, match[1])
    paths = {source.evaluate_string(source.get_option(call, "path")) for call in source.find_calls("gem", "gemspec")}
    if re.search(r"(?m)^\s*gemspec\b", source.text):
        paths.add(".")
    for path in sorted(filter(None, paths)):
        yield from (file for file in _list_manifests(tree, join_path(directory, path)) if file.endswith(".gemspec"))


def _list_manifests(tree: Tree, directory: str) -> list[str]:
    return [join_path(directory, name) for name in sorted(tree.list_children(directory)) if is_manifest(name)]


def _read_with_includes(tree: Tree, paths: list[str]) -> list[Manifest]:
    manifests: dict[str, Manifest] = {}
    queue = list(paths)
    for path in queue:
        if path not in manifests and tree.is_file(path):
            try:
                manifests[path] = read_manifest(tree, path)
            except ParseError as error:
                manifests[path] = Manifest(path, unknown_reason=str(error))
            queue += manifests[path].includes
    return list(manifests.values())


class Bundles:
    """The manifests, gems and Ruby version that apply to each source file `path` of a tree."""

    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self._manifests_by_path: dict[str, list[Manifest]] = {}

    @cached_property
    def _all_manifest_paths(self) -> list[str]:
        return sorted(filter(is_manifest, self.tree.paths))

    def get_manifests(self, path: str) -> list[Manifest]:
        """Return the manifests of the directories that contain `path`, nearest first, or else all of the repo's."""
        if path not in self._manifests_by_path:
            directories = [*(parent, join_path(parent, "gemfiles")) for parent in iter_ancestors(path)]
            files = [*_list_manifests(self.tree, directory) for directory in directories]
            inline = [path] if "bundler/inline" in (self.tree.read_text(path) or "") else []
            self._manifests_by_path[path] = _read_with_includes(self.tree, inline + (files or self._all_manifest_paths))
        return self._manifests_by_path[path]

    def get_declared_gems(self, path: str) -> list[tuple[Manifest, Gem]]:
        """Return the declared gems whose code is not in the repo."""
        manifests = self.get_manifests(path)
        local_names = {manifest.gem_name for manifest in manifests}
        gems = [(manifest, gem) for manifest in manifests for gem in manifest.gems]
        return [(manifest, gem) for manifest, gem in gems if not gem.is_local and gem.name not in local_names]

    def get_locked_gems(self, path: str) -> dict[str, str]:
        """Map each locked gem to its lockfile."""
        files = [join_path(directory, name) for directory in iter_ancestors(path) for name in _LOCKFILES.values()]
        pattern = r"(?m)^    ([\w.-]+) \("
        return {name: file for file in files for name in re.findall(pattern, self.tree.read_text(file) or "")}

    def get_installed_gems(self, path: str) -> set[str]:
        """Return every gem from outside the repo that is known to be installed."""
        names = {*expand_dependencies(gem.name) for _, gem in self.get_declared_gems(path)}
        return names.union(self.get_locked_gems(path)) - {manifest.gem_name for manifest in self.get_manifests(path)}

    def find_ruby_version(self, path: str) -> tuple[Version | None, str]:
        """Return the project's Ruby version and the file that sets it."""
        for directory in iter_ancestors(path):
            for name, pattern in _RUBY_VERSION_PATTERNS.items():
                if match := re.search(pattern, self.tree.read_text(join_path(directory, name)) or ""):
                    return parse_version(match[1]), join_path(directory, name)
        return None, ""

    def explain_newer_ruby(self, path: str) -> str:
        """Return why an unlisted name may be standard, or "" unless the project's Ruby is later than the table's."""
        version, _ = self.find_ruby_version(path)
        is_newer = version and version > KNOWN_VERSIONS.last
        return f"it may be newer than Ruby {KNOWN_VERSIONS.last}, the last that sayso knows" if is_newer else ""


def find_stale_locks(tree: Tree, path: str) -> Iterator[StaleLock]:
    for directory in iter_ancestors(path):
        for gemfile_name, lockfile_name in _LOCKFILES.items():
            lockfile = join_path(directory, lockfile_name)
            lock_text = tree.read_text(lockfile) or ""
            if "\nDEPENDENCIES\n" in lock_text:
                manifests = _read_with_includes(tree, [join_path(directory, gemfile_name)])
                if manifests and path in (lockfile, *(manifest.path for manifest in manifests)):
                    yield from _compare_with_lockfile(manifests, lockfile, lock_text)


def _compare_with_lockfile(manifests: list[Manifest], lockfile: str, lock_text: str) -> Iterator[StaleLock]:
    """Bundler lists development and Gemfile gems under DEPENDENCIES, and a gemspec's others under its own entry."""
    direct = _parse_entries(lock_text.partition("\nDEPENDENCIES\n")[2].partition("\n\n")[0], indent=2)
    gemfile_names = {gem.name for manifest in manifests if not manifest.gem_name for gem in manifest.gems}
    for manifest in manifests:
        entry = re.search(rf"(?m)^    {re.escape(manifest.gem_name)} \(.*\n((?: {{6}}.*\n)*)", lock_text)
        is_root = get_parent(manifest.path) == get_parent(lockfile)
        for gem in manifest.gems:
            if not manifest.gem_name or (gem.is_development and is_root and gem.name not in gemfile_names):
                yield from _compare_gem(gem, direct, manifest.path, lockfile)
            elif entry and not gem.is_development:
                yield from _compare_gem(gem, _parse_entries(entry[1], indent=6), manifest.path, lockfile)
    if not any(manifest.unknown_reason for manifest in manifests):
        declared = {*(manifest.gem_name, *(gem.name for gem in manifest.gems)) for manifest in manifests}
        for name in sorted(direct.keys() - declared):
            yield StaleLock(LockMismatch.UNDECLARED, name, manifests[0].path, 1, lockfile, _INSTALL)


def _compare_gem(gem: Gem, entries: dict[str, str], manifest_path: str, lockfile: str) -> Iterator[StaleLock]:
    if gem.is_conditional:
        return
    stale = StaleLock(LockMismatch.UNLOCKED, gem.name, manifest_path, gem.line, lockfile, _INSTALL, gem.name)
    if gem.name not in entries:
        yield stale
    elif gem.constraints not in (None, entries[gem.name]):
        requirement = f"{gem.name} {gem.constraints}"
        yield stale._replace(mismatch=LockMismatch.VERSION, requirement=requirement, locked=entries[gem.name])


def _parse_entries(section: str, indent: int) -> dict[str, str]:
    rows = re.findall(rf"(?m)^ {{{indent}}}([\w.-]+)(?: \((.*)\))?!?$", section)
    return {name: _normalize_constraints(constraints) for name, constraints in rows}


def _normalize_constraints(text: str) -> str:
    """Remove the differences that Bundler ignores: order, spaces, `=`, and `>= 0`."""
    constraints = {part.lstrip("=") for part in text.replace(" ", "").split(",")} - {"", ">=0"}
    return ", ".join(sorted(constraints)) or "any version"
