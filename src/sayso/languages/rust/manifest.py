"""Cargo.toml: a package's dependencies and targets, including what it inherits from its workspace."""

import re
import tomllib
from enum import StrEnum, auto
from functools import cached_property, lru_cache
from typing import NamedTuple

from sayso.languages.core.facts import ParseError
from sayso.nested import Table, get_strings, get_table
from sayso.paths.globs import matches_glob
from sayso.tree.base import Tree, get_parent, iter_ancestors, join_path


class Section(StrEnum):
    NORMAL = "dependencies"
    DEV = "dev-dependencies"
    BUILD = "build-dependencies"


class TargetKind(StrEnum):
    LIB = auto()
    BIN = auto()
    TEST = auto()
    EXAMPLE = auto()
    BENCH = auto()
    BUILD = auto()


class Target(NamedTuple):
    kind: TargetKind
    settings: Table


class Requirement(NamedTuple):
    key: str
    package: str
    section: Section
    version: str  # "" for any
    directory: str  # of a path dependency
    features: list[str]
    is_optional: bool
    is_orphaned: bool  # it inherits from a workspace that does not declare it


# The directory where Cargo discovers each kind of target, and the key that disables the discovery.
_DISCOVERY = {
    TargetKind.BIN: ("src/bin", "autobins"),
    TargetKind.TEST: ("tests", "autotests"),
    TargetKind.EXAMPLE: ("examples", "autoexamples"),
    TargetKind.BENCH: ("benches", "autobenches"),
}
_parse_toml = lru_cache(maxsize=128)(tomllib.loads)


class Manifest:
    def __init__(self, tree: Tree, path: str) -> None:
        try:
            self.data = _parse_toml(tree.read_text(path) or "")
        except (tomllib.TOMLDecodeError, RecursionError) as error:
            raise ParseError(f"{path} is not valid TOML: {error}") from None
        self.tree = tree
        self.path = path
        self.directory = get_parent(path)
        self.package = get_table(self.data, "package")
        self.name = str(self.package.get("name", ""))
        self.member_patterns = get_strings(self.data, "workspace", "members")
        self.shared_dependencies = get_table(self.data, "workspace", Section.NORMAL)
        library = get_table(self.data, "lib")
        self.library_name = str(library.get("name", self.name)).replace("-", "_")
        self.is_proc_macro = bool(library.get("proc-macro") or library.get("proc_macro"))
        library_root = join_path(self.directory, str(library.get("path", "src/lib.rs")))
        self.library_root = library_root if tree.is_file(library_root) else ""

    @cached_property
    def workspace(self) -> Manifest:
        """The root manifest of this package's workspace, which may be this manifest."""
        setting = self.package.get("workspace")
        directories = [join_path(self.directory, setting)] if isinstance(setting, str) else iter_ancestors(self.path)
        for directory in directories:
            if self.tree.is_file(path := join_path(directory, "Cargo.toml")):
                root = self if path == self.path else Manifest(self.tree, path)
                if "workspace" in root.data and (root.has_member(self.directory) or not root.excludes(self.directory)):
                    return root
        return self

    def has_member(self, directory: str) -> bool:
        patterns = [join_path(self.directory, pattern) for pattern in self.member_patterns]
        is_matched = any(matches_glob(pattern, directory) for pattern in patterns)
        return directory in (self.directory, *patterns) or (is_matched and not self.excludes(directory))

    def excludes(self, directory: str) -> bool:
        prefixes = get_strings(self.data, "workspace", "exclude")
        return any(f"{directory}/".startswith(join_path(self.directory, prefix) + "/") for prefix in prefixes)

    def get_setting(self, key: str) -> str:
        value = self.package.get(key, "")
        if isinstance(value, dict):
            value = get_table(self.workspace.data, "workspace", "package").get(key, "")
        return str(value)

    def is_2015_edition(self) -> bool:
        return self.get_setting("edition") in ("", "2015")

    def list_declared_targets(self) -> list[Target]:
        targets = [Target(TargetKind.LIB, get_table(self.data, "lib"))]
        for kind in _DISCOVERY:
            if isinstance(entries := self.data.get(kind), list):
                targets += (Target(kind, entry) for entry in entries if isinstance(entry, dict))
        return targets

    @cached_property
    def targets(self) -> dict[str, Target]:
        """The discovered and the declared targets, by the path of their crate root."""
        build_script = self.package.get("build")
        kinds = {"src/main.rs": TargetKind.BIN}
        kinds[build_script if isinstance(build_script, str) else "build.rs"] = TargetKind.BUILD
        for kind, (directory, discovery_key) in _DISCOVERY.items():
            if self.package.get(discovery_key) is not False:
                for name in self.tree.list_children(join_path(self.directory, directory)):
                    kinds[f"{directory}/{name}" if name.endswith(".rs") else f"{directory}/{name}/main.rs"] = kind
        targets = {join_path(self.directory, path): Target(kind, {}) for path, kind in kinds.items()}
        for target in self.list_declared_targets():
            targets |= dict.fromkeys(self.list_root_candidates(target), target)
        return {path: target for path, target in targets.items() if self.tree.is_file(path)}

    def list_root_candidates(self, target: Target) -> list[str]:
        if target.kind is TargetKind.LIB:
            return [self.library_root]
        if "path" in target.settings:
            return [join_path(self.directory, str(target.settings["path"]))]
        name = target.settings.get("name")
        stem = join_path(self.directory, _DISCOVERY[target.kind][0], str(name))
        if target.kind is TargetKind.BIN and name == self.name:
            return [f"{stem}.rs", f"{stem}/main.rs", join_path(self.directory, "src/main.rs")]
        return [f"{stem}.rs", f"{stem}/main.rs"]

    @cached_property
    def requirements(self) -> list[Requirement]:
        return [
            self._parse_requirement(key, section, entry if isinstance(entry, dict) else {"version": entry})
            for table in (self.data, *get_table(self.data, "target").values())
            for section in Section
            for key, entry in (get_table(table, section) or get_table(table, section.replace("-", "_"))).items()
        ]

    def _parse_requirement(self, key: str, section: Section, entry: Table) -> Requirement:
        owner, settings, is_orphaned = self, entry, False
        if entry.get("workspace"):
            owner = self.workspace
            inherited = owner.shared_dependencies.get(key)
            settings = inherited if isinstance(inherited, dict) else {"version": inherited or ""}
            is_orphaned = inherited is None and "workspace" in owner.data
        directory = str(settings.get("path", ""))
        if directory and not directory.startswith("/"):
            directory = join_path(owner.directory, directory)
        package, version = str(settings.get("package", key)), str(settings.get("version", ""))
        features = get_strings(entry, "features") + get_strings(settings, "features")
        is_optional = bool(entry.get("optional"))
        return Requirement(key, package, section, version, directory, features, is_optional, is_orphaned)

    @property
    def features(self) -> set[str]:
        implicit_features = (requirement.key for requirement in self.requirements if requirement.is_optional)
        return {*get_table(self.data, "features"), *implicit_features}

    def find_line(self, key_or_value: str) -> int:
        text, name = self.tree.read_text(self.path) or "", re.escape(key_or_value)
        match = re.search(rf'^[ \t]*"?{name}"?[ \t]*[=.]|\.{name}\]', text, re.M) or re.search(f'"{name}"', text)
        return text.count("\n", 0, match.start()) + 1 if match else 1

    def may_use_newer_rust(self, minor_version: int) -> bool:
        """Return whether `rust-version` or the pinned toolchain may be newer than 1.`minor_version`."""
        find_nearest = self.tree.find_nearest
        toolchain_file = find_nearest("rust-toolchain.toml", self.path) or find_nearest("rust-toolchain", self.path)
        text = f"{self.get_setting('rust-version')} {self.tree.read_text(toolchain_file) if toolchain_file else ''}"
        is_newer = any(int(minor) > minor_version for minor in re.findall(r"\b1\.(\d+)", text))
        return is_newer or "nightly" in text or "beta" in text
