"""Read what npm, pnpm, Yarn and Bun lockfiles record about each manifest."""

import re
from functools import cache, cached_property

from sayso.languages.core.facts import ParseError
from sayso.languages.node.project.formats import find_yaml_block, parse_json_object, parse_yaml_outline
from sayso.languages.node.project.manifests import INSTALLED_SECTIONS, MANIFEST, get_ranges
from sayso.languages.node.project.versions import satisfies_range
from sayso.nested import Table, get_table
from sayso.tree.base import iter_ancestors, join_path


class Lockfile:
    """Each `directory` is relative to the lockfile. Methods raise `ParseError` if the lockfile is invalid."""

    manager: str
    refresh_command: str

    def __init__(self, path: str, text: str) -> None:
        self.path, self.text = path, f"\n{text}"
        if "\n<<<<<<< " in self.text:
            raise ParseError(f"{path} has merge conflict markers")

    def get_recorded_ranges(self, directory: str) -> dict[str, str] | None:
        """Return the ranges that a manifest had when it was locked, or None if the format omits them."""
        raise NotImplementedError

    def accepts(self, directory: str, name: str, version_range: str) -> bool:
        """Return whether a frozen install accepts this dependency."""
        raise NotImplementedError

    def installs(self, name: str) -> bool:
        raise NotImplementedError

    def accepts_catalog_entry(self, catalog: str, name: str, version_range: str) -> bool:
        """Return False if it was locked while `catalog` gave `name` a range other than `version_range`."""
        return True

    def get_overrides(self) -> Table | None:
        """Return the overrides that it was locked with, or None if a frozen install does not compare them."""
        return None


class _JsonLockfile(Lockfile):
    @cached_property
    def data(self) -> Table:
        return parse_json_object(self.path, self.text)

    def _get_ranges(self, section: str, directory: str) -> dict[str, str]:
        return get_ranges(get_table(self.data, section, "" if directory == "." else directory))


class NpmLockfile(_JsonLockfile):
    manager, refresh_command = "npm", "npm install --package-lock-only"

    def get_recorded_ranges(self, directory: str) -> dict[str, str] | None:
        return self._get_ranges("packages", directory) if "packages" in self.data else None

    def accepts(self, directory: str, name: str, version_range: str) -> bool:
        """`npm ci` requires only that the locked version is in range."""
        ancestors = iter_ancestors(join_path(directory, MANIFEST))
        entries = (get_table(self.data, "packages", join_path(parent, "node_modules", name)) for parent in ancestors)
        entry = next(filter(None, entries), get_table(self.data, "dependencies", name))
        recorded = self.get_recorded_ranges(directory)
        if not entry or (recorded or {}).get(name) == version_range:
            return bool(entry)
        is_in_range = satisfies_range(str(entry.get("version")), version_range.rpartition("@")[2])
        return (recorded is None or "link" in entry) if is_in_range is None else is_in_range

    def installs(self, name: str) -> bool:
        return f'"node_modules/{name}"' in self.text or name in get_table(self.data, "dependencies")


class BunLockfile(_JsonLockfile):
    manager, refresh_command = "bun", "bun install --lockfile-only"

    def get_recorded_ranges(self, directory: str) -> dict[str, str]:
        return self._get_ranges("workspaces", directory)

    def accepts(self, directory: str, name: str, version_range: str) -> bool:
        """Like npm, Bun keeps a locked version that is still in range."""
        recorded = self.get_recorded_ranges(directory).get(name)
        if recorded is None or name in get_table(self.data, "overrides"):
            return recorded is not None
        version = str(next(iter(get_table(self.data, "packages").get(name) or ()), "")).rpartition("@")[2]
        return self.installs(name) if recorded == version_range else bool(satisfies_range(version, version_range))

    def installs(self, name: str) -> bool:
        return name in get_table(self.data, "packages")

    def accepts_catalog_entry(self, catalog: str, name: str, version_range: str) -> bool:
        recorded = get_table(self.data, "catalogs", catalog) if catalog else get_table(self.data, "catalog")
        return bool(recorded.get(name, version_range) == version_range)


class PnpmLockfile(Lockfile):
    manager, refresh_command = "pnpm", "pnpm install --lockfile-only"

    def __init__(self, path: str, text: str) -> None:
        # Newer versions lock pnpm's own plugins in a first YAML document.
        super().__init__(path, text[max(text.rfind("\n---\n"), 0) :])
        if "\nlockfileVersion:" not in self.text:
            raise ParseError(f"{path} has no lockfileVersion")
        self._header = header = self.text.partition("\npackages:")[0]
        self._get_section = cache(lambda key: parse_yaml_outline(find_yaml_block(header, key)))
        self._get_importer = cache(self._parse_importer)

    def _parse_importer(self, directory: str) -> Table:
        importers = find_yaml_block(self._header, "importers")
        return parse_yaml_outline(self._header if importers is None else find_yaml_block(importers, directory, 2))

    def get_recorded_ranges(self, directory: str) -> dict[str, str]:
        importer = self._get_importer(directory)
        sections = (get_table(importer, section) for section in INSTALLED_SECTIONS)
        return get_table(importer, "specifiers") or _get_specifiers({**section for section in sections})

    def accepts(self, directory: str, name: str, version_range: str) -> bool:
        recorded = self.get_recorded_ranges(directory).get(name)
        if recorded != version_range:
            return recorded is not None and name in self._overridden_names
        entries = (get_table(self._get_importer(directory), section).get(name) for section in INSTALLED_SECTIONS)
        is_outside_registry = ":" in version_range or "/" in version_range or "link:" in str(list(entries))
        return is_outside_registry or name in self._overridden_names or self.installs(name)

    @cached_property
    def _overridden_names(self) -> set[str]:
        """An override such as `parent>name@<2` replaces the range that the lockfile records."""
        return {*re.findall(r"(?:^|>)(@?[^@>]+)", selector) for selector in self.get_overrides()}

    def get_overrides(self) -> Table:
        return self._get_section("overrides")

    def installs(self, name: str) -> bool:
        return any(f"\n  {key}" in self.text for key in (f"{name}@", f"'{name}@", f"/{name}@", f"/{name}/"))

    def accepts_catalog_entry(self, catalog: str, name: str, version_range: str) -> bool:
        recorded = _get_specifiers(get_table(self._get_section("catalogs"), catalog or "default"))
        return recorded.get(name, version_range) == version_range


def _get_specifiers(entries: Table) -> dict[str, str]:
    return {name: get_table(entry).get("specifier") or "" for name, entry in entries.items()}


class YarnLockfile(Lockfile):
    """Yarn 1 keys each entry by the ranges that it satisfies. Later versions also record each workspace."""

    manager, refresh_command = "yarn", "yarn install"

    def get_recorded_ranges(self, directory: str) -> dict[str, str] | None:
        if "\n__metadata:" not in self.text:
            return None
        entry = parse_yaml_outline(self.text.partition(f'@workspace:{directory}"\n')[2].partition("\n\n")[0])
        return {name: value.removeprefix("npm:") for name, value in get_ranges(entry, ["dependencies"]).items()}

    def accepts(self, directory: str, name: str, version_range: str) -> bool:
        if (recorded := self.get_recorded_ranges(directory)) is not None:
            return recorded.get(name) == version_range.removeprefix("npm:") and self.installs(name)
        return version_range.startswith(("file:", "link:", ".")) or f"{name}@{version_range}" in self._keys

    @cached_property
    def _keys(self) -> set[str]:
        headers = re.findall(r"\n([^\s#].*):(?=\n)", self.text)
        return {key.strip('"') for header in headers for key in header.split(", ")}

    def installs(self, name: str) -> bool:
        return any(key.startswith(f"{name}@") for key in self._keys)

    def accepts_catalog_entry(self, catalog: str, name: str, version_range: str) -> bool:
        """Yarn records no catalog, but keys the entry by the catalog's range. It rewrites other protocols' ranges."""
        version_range = version_range.removeprefix("npm:")
        return bool(re.search(r"[:/]", version_range)) or f"{name}@npm:{version_range}" in self._keys


LOCKFILE_CLASSES: dict[str, type[Lockfile]] = {
    "pnpm-lock.yaml": PnpmLockfile,
    "bun.lock": BunLockfile,
    "yarn.lock": YarnLockfile,
    "npm-shrinkwrap.json": NpmLockfile,
    "package-lock.json": NpmLockfile,
}
