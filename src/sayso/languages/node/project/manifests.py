"""Read package.json files and the workspaces that group them."""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cache, cached_property

from sayso.languages.core.facts import ParseError
from sayso.languages.node.project import formats
from sayso.languages.node.project.formats import flatten_strings
from sayso.languages.node.project.versions import satisfies_range
from sayso.nested import Table, get_list, get_table
from sayso.tree.base import Tree, get_basename, get_parent, iter_ancestors, join_path

MANIFEST = "package.json"
PNPM_WORKSPACE = "pnpm-workspace.yaml"
YARN_SETTINGS = ".yarnrc.yml"
INSTALLED_SECTIONS = ("dependencies", "devDependencies", "optionalDependencies")
PATH_PROTOCOLS = ("file:", "link:", "portal:")


def split_specifier(specifier: str) -> tuple[str, str]:
    """Split `@scope/name/deep` into `@scope/name` and `./deep`."""
    segments = specifier.split("/")
    size = 2 if specifier.startswith("@") else 1
    return "/".join(segments[:size]), "/".join((".", *segments[size:]))


def get_types_package(name: str) -> str:
    return "@types/" + name.removeprefix("@").replace("/", "__")


def get_relative_path(directory: str, path: str) -> str:
    return "." if directory == path else path.removeprefix(f"{directory}/")


def get_ranges(data: Table, sections: Iterable[str] = ("peerDependencies", *INSTALLED_SECTIONS)) -> dict[str, str]:
    """Map the dependencies in `sections` of a manifest or lockfile entry to their version ranges."""
    return {name: str(value) for section in sections for name, value in get_table(data, section).items()}


def find_string_line(text: str, value: str, start: int = 0) -> int:
    """Return the line of the first JSON string `value` from the offset `start`, or 1."""
    return text.count("\n", 0, max(text.find(f'"{value}"', start), 0)) + 1


def match_pattern(mapping: Mapping[str, object], specifier: str) -> tuple[str, list[str]]:
    """Return the most specific matching key of `exports`, `imports` or `paths`, and all of its targets."""
    matches = []
    for pattern in mapping:
        prefix, star, suffix = pattern.partition("*")
        remainder = specifier.removeprefix(prefix)
        if pattern == specifier:
            return pattern, [target.replace("*", "") for target in flatten_strings(mapping[pattern])]
        if star and specifier.startswith(prefix) and remainder.endswith(suffix):
            matches.append((len(prefix), len(pattern), pattern, remainder.removesuffix(suffix)))
    if not matches:
        return "", []
    *_, pattern, wildcard_text = max(matches)
    return pattern, [target.replace("*", wildcard_text) for target in flatten_strings(mapping[pattern])]


class Manifest:
    def __init__(self, path: str, text: str) -> None:
        self.path, self.directory, self.text = path, get_parent(path), text
        self.data = formats.parse_json_object(path, text)
        self.name = str(self.data.get("name", ""))
        self.dependencies = get_ranges(self.data)
        self.scripts = {name: str(command) for name, command in get_table(self.data, "scripts").items()}
        self.manager, _, self._manager_version = str(self.data.get("packageManager", "")).partition("@")

    def list_strings(self, *keys: str) -> list[str]:
        return flatten_strings([self.data.get(key) for key in keys])

    def get_runtime_ranges(self) -> dict[str, str]:
        """Return the runtimes that pnpm downloads, and locks as dependencies with the `runtime:` protocol."""
        ranges = {}
        for field in ("devEngines", "engines"):
            for runtime in map(get_table, get_list(self.data, field, "runtime")):
                if runtime.get("onFail") == "download" and "version" in runtime:
                    ranges[str(runtime.get("name"))] = f"runtime:{runtime['version']}"
        return ranges

    def get_pnpm_range(self) -> str:
        """Return the pnpm versions that this manifest allows."""
        if self.manager == "pnpm":
            return self._manager_version.partition("+")[0]
        manager = get_table(self.data, "devEngines", "packageManager")
        if manager.get("name") == "pnpm":
            return str(manager.get("version", "*"))
        return str(get_table(self.data, "engines").get("pnpm", "*"))

    def find_dependency_line(self, name: str) -> int:
        return find_string_line(self.text, name, max(self.text.find('ependencies"'), 0))


class Workspace:
    def __init__(self, packages: Packages, directory: str, settings: Table, patterns: list[str]) -> None:
        self._packages = packages
        self.directory, self.settings, self.patterns = directory, settings, list(filter(None, patterns))
        self.is_pnpm = packages.tree.is_file(join_path(directory, PNPM_WORKSPACE))

    def includes(self, directory: str) -> bool:
        path = get_relative_path(self.directory, directory)
        matching = [pattern for pattern in self.patterns if formats.matches_extglob(pattern.lstrip("!"), path)]
        return path == "." or (bool(matching) and not any(pattern.startswith("!") for pattern in matching))

    @cached_property
    def manifest_paths(self) -> list[str]:
        paths = self._packages.tree.find_by_name(MANIFEST)
        return [path for path in paths if self.directory in iter_ancestors(path) and self.includes(get_parent(path))]

    def find_member(self, name: str) -> Manifest | None:
        """Parse only the manifests that mention `name`, starting with those in a directory of that name."""
        paths = sorted(self.manifest_paths, key=lambda path: get_basename(get_parent(path)) != get_basename(name))
        candidates = (path for path in paths if f'"{name}"' in (self._packages.tree.read_text(path) or ""))
        return next((manifest for manifest in map(self._packages.read, candidates) if manifest.name == name), None)

    def get_catalog(self, name: str) -> Table:
        """Return the ranges that `catalog:NAME` refers to in pnpm, Bun or Yarn."""
        catalog = get_table(self.settings, "catalogs", name or "default")
        return catalog or (get_table(self.settings, "catalog") if name in ("", "default") else {})


class Packages:
    """The manifests of one tree, each parsed once. Methods raise `ParseError` for one that is invalid."""

    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.read = cache(lambda path: Manifest(path, tree.read_text(path) or ""))
        self._get_workspace = cache(self._read_workspace)

    def find_in(self, directory: str) -> Manifest | None:
        path = join_path(directory, MANIFEST)
        return self.read(path) if self.tree.is_file(path) else None

    def iter_above(self, path: str) -> Iterator[Manifest]:
        """Yield the manifests whose node_modules Node searches from `path`, nearest first."""
        return filter(None, map(self.find_in, iter_ancestors(path)))

    def get_visible_dependencies(self, path: str) -> set[str]:
        return {*manifest.dependencies for manifest in self.iter_above(path)}

    def get_package_directory(self, path: str) -> str:
        return get_parent(self.tree.find_nearest(MANIFEST, path) or MANIFEST)

    def find_workspace(self, path: str) -> Workspace | None:
        """Return the nearest workspace above `path`, whether or not the package of `path` is a member."""
        return next(filter(None, map(self._get_workspace, iter_ancestors(path))), None)

    def _read_workspace(self, directory: str) -> Workspace | None:
        if self.tree.is_file(path := join_path(directory, PNPM_WORKSPACE)):
            settings = formats.parse_yaml_outline(self.tree.read_text(path))
            return Workspace(self, directory, settings, formats.list_yaml_items(settings.get("packages")))
        manifest = self.find_in(directory)
        if manifest is None:
            return None
        field = manifest.data.get("workspaces")
        path = join_path(directory, YARN_SETTINGS)
        settings = formats.parse_yaml_outline(self.tree.read_text(path)) if self.tree.is_file(path) else {}
        # A Yarn project with a single package may have catalogs too.
        has_catalogs = settings.keys() & {"catalog", "catalogs"}
        if not field and not (has_catalogs and self.tree.is_file(join_path(directory, "yarn.lock"))):
            return None
        patterns = flatten_strings(field.get("packages") if isinstance(field, dict) else field)
        return Workspace(self, directory, settings | manifest.data | get_table(field), patterns)

    def find_local_package(self, owner: Manifest, name: str) -> Manifest | None:
        """Return the manifest in this repo that the dependency `name` of `owner` resolves to."""
        version_range = owner.dependencies[name]
        if version_range.startswith((*PATH_PROTOCOLS, "./", "../", "workspace:.")):
            return self.find_in(join_path(owner.directory, version_range.rpartition(":")[2]))
        workspace = self.find_workspace(owner.path)
        if workspace is None:
            return None
        if version_range.startswith("workspace:"):
            alias = re.match(r"workspace:(.+)@", version_range)
            return workspace.find_member(alias[1] if alias else name)
        member = None if workspace.is_pnpm or ":" in version_range else workspace.find_member(name)
        is_in_range = member and satisfies_range(str(member.data.get("version")), version_range) is not False
        return member if is_in_range else None

    def is_local(self, owner: Manifest, name: str) -> bool:
        has_local_protocol = owner.dependencies[name].startswith((*PATH_PROTOCOLS, "workspace:"))
        try:
            return has_local_protocol or self.find_local_package(owner, name) is not None
        except ParseError:
            return False
