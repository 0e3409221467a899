"""Read the module aliases in the config files of bundlers, test runners and Babel."""

import re
from collections.abc import Iterator
from functools import cache, cached_property
from typing import NamedTuple

from tree_sitter import Node

from sayso.languages.core.syntax import get_field_text, get_text
from sayso.languages.node.project.formats import search_js_regex
from sayso.languages.node.project.manifests import Packages
from sayso.languages.node.source import js
from sayso.languages.node.source.nodes import get_children, get_field, get_type
from sayso.languages.node.source.parsing import Source, read_source
from sayso.languages.node.source.paths import DIRNAME, evaluate_path
from sayso.languages.node.source.scopes import resolve_string, resolve_value
from sayso.tree.base import get_parent, iter_ancestors, join_path

_CONFIG_FILES = (
    *(f"*{stem}*.{extension}" for stem in ("conf", "alias") for extension in ("js", "?js", "ts", "?ts")),
    *("webpack*.js", "webpack*.ts", "webpack*.?js", "vite*.ts", "vite*.js", "jest*.json", "build.*js", "esbuild*js"),
    *(".storybook/main.*", "config/*.js", "build/*.js", ".babelrc*", "babel.config.json", "package.json"),
)
_TABLES = ("alias", "aliases", "resolveAlias", "_moduleAliases", "extraNodeModules", "moduleNameMapper", "addAliases")
_SEARCH_PATHS = ("modulePaths", "moduleDirectories", "modulesDirectories", "NODE_PATH", "module-resolver", "modules:")

type _Entries = Iterator[tuple[str | None, bool, Node | None]]  # (pattern, whether it is a regex, target)


class Alias(NamedTuple):
    config_path: str
    pattern: str | None  # None if it is computed
    is_regex: bool = False
    directories: tuple[str, ...] = ()  # the possible targets; empty if they are unknown

    def apply(self, specifier: str) -> list[str] | None:
        """Return the paths that `specifier` maps to, or None if the alias does not match it."""
        if self.pattern is None:
            return None
        if not self.is_regex:
            prefix = self.pattern.removesuffix("$").removesuffix("*").rstrip("/")
            if not f"{specifier}/".startswith(f"{prefix}/"):
                return None
            return [join_path(directory.removesuffix("*"), specifier[len(prefix) :]) for directory in self.directories]
        if not (match := search_js_regex(self.pattern, specifier)):
            return None
        groups = {f"${number}": text for number, text in enumerate(match.groups(""), 1)}
        directories = (re.sub(r"\$\d", lambda group: groups.get(group[0], ""), text) for text in self.directories)
        return [join_path(directory, specifier[match.end() :]) for directory in directories]


class Aliases:
    def __init__(self, packages: Packages) -> None:
        self.packages, self.tree = packages, packages.tree
        self.list_in = cache(lambda config_path: list(self._read_config(config_path)))

    @cached_property
    def _config_paths(self) -> list[str]:
        return self.tree.search((*_TABLES, *_SEARCH_PATHS), _CONFIG_FILES)

    def iter_above(self, path: str) -> Iterator[Alias]:
        """Yield the aliases of the package of `path` and of the packages that contain it, nearest first."""
        ancestors = list(iter_ancestors(path))
        configs = [config for config in self._config_paths if self.packages.get_package_directory(config) in ancestors]
        configs.sort(key=lambda config: (get_parent(config) not in ancestors, -config.count("/")))
        return (*self.list_in(config) for config in configs)

    def _read_config(self, config_path: str) -> Iterator[Alias]:
        source = read_source(self.tree, config_path)
        if source.root.has_error or any(setting.encode() in source.data for setting in _SEARCH_PATHS):
            yield Alias(config_path, None)
        for pattern, is_regex, target in _find_entries(source):
            directories = self._resolve_target(config_path, evaluate_path(source, target))
            yield Alias(config_path, pattern, is_regex, tuple(dict.fromkeys(directories)))

    def _resolve_target(self, config_path: str, target: str | None) -> Iterator[str]:
        if not target or "node_modules" in target or target.startswith(".."):
            return
        if target.startswith(DIRNAME):
            yield join_path(get_parent(config_path), target.removeprefix(DIRNAME))
            return
        target = target.removeprefix("<rootDir>")
        first_segment = target.strip("./").partition("/")[0]
        # Any other target names a package, or is relative to an unknown directory.
        for directory in (self.packages.get_package_directory(config_path), get_parent(config_path)):
            if not first_segment or first_segment in self.tree.list_children(directory):
                yield join_path(directory, target)


def _find_entries(source: Source) -> _Entries:
    for key in source.find_keys(*_TABLES):
        if call := js.find_call_to(key):
            yield from _parse_table(source, js.get_property(js.get_argument(call), "entries") or js.get_argument(call))
        elif key.parent and key.parent.type == "member_expression":
            yield from _parse_mutation(source, key.parent.parent)
        elif get_type(key.parent) in ("pair", "variable_declarator", "object"):
            yield from _parse_table(source, get_field(key.parent, "value") or key, "moduleNameMapper" in get_text(key))
    for call in map(js.find_call_to, source.find_names("addAlias")):
        yield resolve_string(source, js.get_argument(call)), False, js.get_argument(call, 1)


def _parse_mutation(source: Source, node: Node | None) -> _Entries:
    """`node` uses the table: `resolve.alias = {}`, `resolve.alias.name = path` or `resolve.alias.set(name, path)`."""
    if get_type(node) == "assignment_expression":
        yield from _parse_table(source, get_field(node, "right"))
    elif get_type(node) == "arguments":
        yield from (*_parse_table(source, argument) for argument in get_children(node)[1:])
    while node and node.type in js.ACCESSES:
        call = js.find_call_to(node)
        if call is None:
            yield js.get_accessed_name(node), False, get_field(node.parent, "right")
        elif js.get_accessed_name(node) == "set":
            yield resolve_string(source, js.get_argument(call)), False, js.get_argument(call, 1)
        else:
            yield from _parse_list(source, get_field(call, "arguments"))
        node = call.parent if call else None


def _parse_table(source: Source, node: Node | None, is_regex: bool = False) -> _Entries:
    table = resolve_value(source, node)
    if get_type(table) == "object":
        entries = js.iter_entries(table)
        yield from ((key, is_regex, value) for key, value in entries if not get_text(value).endswith(".alias"))
    elif get_type(table) == "array":
        yield from _parse_list(source, table)
    else:
        yield None, False, None


def _parse_list(source: Source, node: Node | None) -> _Entries:
    """The children of `node` have the form `{ find, replacement }`."""
    for entry in get_children(node):
        pattern = resolve_value(source, js.get_property(entry, "find"))
        regex = get_field_text(pattern, "pattern")
        yield regex or js.get_string(pattern), bool(regex), js.get_property(entry, "replacement")
