"""Resolve a `require` to a file of the repo, the standard library or a declared gem."""

import re
from functools import cached_property

from sayso.languages.core.facts import ReferenceKind
from sayso.languages.core.paths import resolve_absent_path
from sayso.languages.core.resolution import Miss, MissKind, Resolution, find_near_matches
from sayso.languages.ruby import gem_names, stdlib
from sayso.languages.ruby.bundle import Bundles
from sayso.languages.ruby.references import RequiredFeature
from sayso.tree.base import Tree, get_basename, get_parent, iter_ancestors, join_path

_LOADABLE_SUFFIXES = (".rb", "", ".so", ".bundle", ".jar")
_DEFAULT_LOAD_PATHS = ("lib", "test", "spec", "app", "src", "ext")
_PRELOADED = ("bundler", "rubygems", "java", "jruby", "win32", "win32ole", "enc", "did_you_mean", "error_highlight")
# Ruby installs these gems beside itself. Bundler hides them unless they are declared.
_BUNDLED_GEMS = (
    *("minitest", "rake", "test-unit", "rexml", "rss", "matrix", "prime", "racc", "debug", "rbs", "rdoc", "irb"),
    *("net-ftp", "net-imap", "net-pop", "net-smtp", "power_assert", "reline", "prism"),
)
_DECLARE_GEM = "Use what the project already has, or declare the gem and run `bundle install` in the same change."


class RequireResolver:
    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.bundles = Bundles(tree)

    def resolve_file(self, stems: list[str]) -> Resolution:
        """Resolve a required file that may be at any of `stems`, which are repo paths with an optional suffix."""
        file = self._find_loadable(stems)
        return Resolution.found(file) if file else self._resolve_absent_file(stems[0])

    def resolve_feature(self, path: str, required: RequiredFeature) -> Resolution:
        feature = re.sub(r"\.(rb|so)$", "", required.feature)
        if feature.startswith("."):
            return self.resolve_file([join_path(directory, feature) for directory in iter_ancestors(path)][::-1])
        resolution = self._resolve_installed(path, feature) or self._resolve_unlisted(path, feature)
        if resolution.is_missing and required.is_conditional and resolution.rule != ReferenceKind.MODULE:
            return Resolution.unknown("it is required only on demand, or on some platforms or versions")
        return resolution

    def may_define(self, path: str, constant: str) -> bool:
        """Return whether a gem or a standard library is named like the top-level `constant`."""
        if constant.lower() in {name.partition("/")[0].replace("_", "").lower() for name in stdlib.get_features()}:
            return True
        features = re.findall(r"""(?m)^\s*require[ (]+["']([\w-]+)""", self.tree.read_text(path) or "")
        external_features = [feature for feature in features if not self._search_load_path(path, feature)]
        gems = (*self.bundles.get_installed_gems(path), *_PRELOADED, *_BUNDLED_GEMS, *external_features)
        return bool(gem_names.find_similar_gems(gems, constant))

    def _resolve_installed(self, path: str, feature: str) -> Resolution | None:
        """Return None unless the load path, a gem or some version of Ruby has `feature`."""
        if file := self._search_load_path(path, feature):
            return Resolution.found(file)
        for manifest, gem in self.bundles.get_declared_gems(path):
            if gem_names.find_provider((gem.name, *gem.features), feature):
                return Resolution.found(f"{gem.name} in {manifest.path}")
        versions = stdlib.get_features().get(feature)
        if feature.partition("/")[0] in _PRELOADED or versions == stdlib.KNOWN_VERSIONS:
            return Resolution.found()
        if name := gem_names.find_provider(sorted(self.bundles.get_installed_gems(path)), feature):
            origin = self.bundles.get_locked_gems(path).get(name, "another gem")
            return Resolution.found(f"{name} through {origin}", Miss(MissKind.INDIRECT, name, origin))
        if name := gem_names.find_provider(_BUNDLED_GEMS, feature):
            return Resolution.found(f"{name} is installed with Ruby")
        return self._resolve_default_gem(path, feature, versions.last) if versions else None

    def _resolve_default_gem(self, path: str, feature: str, last_version: stdlib.Version) -> Resolution:
        version, version_file = self.bundles.find_ruby_version(path)
        is_removed = version and min(version, stdlib.KNOWN_VERSIONS.last) > last_version
        if not is_removed or not self.tree.find_nearest("Gemfile", path):
            return Resolution.found()
        if self.bundles.get_declared_gems(path) and not self.bundles.get_locked_gems(path):
            return Resolution.unknown(f"it is a gem in Ruby {version}, and only a lockfile would show it")
        searched = (f"the standard library of Ruby {version}", *self._list_manifest_paths(path))
        miss = Miss(MissKind.VERSION, feature, f"Ruby {version}", manifest=version_file, searched=searched)
        return Resolution.missing(miss._replace(detail="it is no longer a default gem", advice=_DECLARE_GEM))

    def _resolve_unlisted(self, path: str, feature: str) -> Resolution:
        if file := self._search_repo(path, feature):
            return Resolution.found(file)
        for manifest in self.bundles.get_manifests(path):
            if manifest.unknown_reason:
                return Resolution.unknown(f"{manifest.path} may declare it, but {manifest.unknown_reason}")
        namespace, load_paths = feature.partition("/")[0], self._get_load_paths(path)
        similar_gems = []
        if "/" not in gem_names.get_gem_prefix(feature):
            similar_gems = gem_names.find_similar_gems(self.bundles.get_installed_gems(path), namespace)
        for root in load_paths if "/" in feature else ():
            directory = f"{join_path(root, namespace)}/"
            if any(file.startswith(directory) for file in self._ruby_files):
                absent = self._resolve_absent_file(join_path(root, feature))
                if similar_gems:
                    return Resolution.unknown(f"{similar_gems[0]} may add it to {namespace}/", absent.miss)
                return absent
        if similar_gems:
            return Resolution.unknown(f"{similar_gems[0]} may supply it; only installing it would tell")
        files = [join_path(root, f"{feature}.rb") for root in load_paths]
        if self._is_compiled(feature) or any(map(self.tree.may_contain, files)):
            return Resolution.unknown("a build may supply it")
        return self._resolve_undeclared(path, feature)

    def _resolve_undeclared(self, path: str, feature: str) -> Resolution:
        names = sorted({gem.name for _, gem in self.bundles.get_declared_gems(path)})
        is_in_stdlib_directory = "/" in feature and feature.partition("/")[0] in stdlib.get_features()
        miss = Miss(MissKind.UNDECLARED, feature, noun="gem", candidates=names, advice=_DECLARE_GEM, subject=feature)
        miss = miss._replace(
            detail="it is not in the standard library or the repo either",
            searched=(*self._list_manifest_paths(path), "the standard library"),
            near=find_near_matches(feature, [*names, *stdlib.get_features()]),
            rule=ReferenceKind.STDLIB if is_in_stdlib_directory else None,
        )
        reason = self.bundles.explain_newer_ruby(path)
        return Resolution.unknown(reason, miss) if reason else Resolution.missing(miss)

    def _resolve_absent_file(self, stem: str) -> Resolution:
        if self._is_compiled(stem):
            return Resolution.unknown("it may be a compiled extension")
        stem = stem.removesuffix(".rb")
        miss = Miss(MissKind.MODULE, f"{stem}.rb", noun="file", subject=stem)
        return resolve_absent_path(self.tree, [miss.name], miss)

    def _list_manifest_paths(self, path: str) -> list[str]:
        return [manifest.path for manifest in self.bundles.get_manifests(path)]

    def _find_loadable(self, stems: list[str]) -> str:
        files = (stem + suffix for stem in stems for suffix in _LOADABLE_SUFFIXES)
        return next((file for file in files if self.tree.is_file(file) and "." in get_basename(file)), "")

    def _get_load_paths(self, path: str) -> list[str]:
        directories = [*iter_ancestors(path), *map(get_parent, self._list_manifest_paths(path))]
        roots = [join_path(directory, name) for directory in directories for name in _DEFAULT_LOAD_PATHS]
        roots += [*manifest.load_paths for manifest in self.bundles.get_manifests(path)]
        return list(filter(self.tree.is_directory, dict.fromkeys(roots)))

    def _search_load_path(self, path: str, feature: str) -> str:
        return self._find_loadable([join_path(root, feature) for root in self._get_load_paths(path)])

    def _search_repo(self, path: str, feature: str) -> str:
        """Return a file that `feature` names from a directory that may be on the load path of `path`, or ""."""
        edits_load_path = re.search(r"\$LOAD_PATH|\$:", self.tree.read_text(path) or "")
        for file in self._ruby_files:
            if file != path and f"/{file}".endswith(f"/{feature}.rb"):
                # lib/shop/redis.rb is `shop/redis`, and does not supply `redis`.
                is_inside_library = "lib" in file.removesuffix(f"{feature}.rb").split("/")[:-2]
                if edits_load_path or not is_inside_library:
                    return file
        return ""

    def _is_compiled(self, feature: str) -> bool:
        build_scripts = self.tree.find_by_name("extconf.rb")
        return any(get_basename(feature) in (self.tree.read_text(file) or "") for file in build_scripts)

    @cached_property
    def _ruby_files(self) -> list[str]:
        return sorted(path for path in self.tree.paths if path.endswith(".rb"))
