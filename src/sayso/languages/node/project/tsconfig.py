"""Read how tsconfig.json and jsconfig.json map specifiers to directories."""

from collections.abc import Iterator
from typing import NamedTuple

from sayso.languages.node.project.formats import flatten_strings, parse_json_object
from sayso.languages.node.project.manifests import Packages, match_pattern, split_specifier
from sayso.nested import Table, get_table
from sayso.tree.base import Tree, get_parent, join_path

TSCONFIG_PREFIXES = ("tsconfig", "jsconfig")
_MAX_EXTENDS = 12


class TsConfig(NamedTuple):
    """Targets and directories are relative to the repo."""

    path: str
    paths: dict[str, list[str]]
    base_urls: list[str]  # at most one
    root_directories: list[str]
    is_partial: bool  # whether it extends a file that is not in the repo


def read_tsconfig_json(tree: Tree, path: str) -> Table:
    return parse_json_object(path, (tree.read_text(path) or "").strip() or "{}")


def read_tsconfigs(packages: Packages, directory: str) -> list[TsConfig]:
    names = [name for name in packages.tree.list_children(directory) if name.startswith(TSCONFIG_PREFIXES)]
    names.sort(key=lambda name: (len(name), name))
    return [read_tsconfig(packages, join_path(directory, name)) for name in names if name.endswith(".json")]


def read_tsconfig(packages: Packages, path: str) -> TsConfig:
    def resolve_paths(directory: str, value: object) -> list[str]:
        paths = []
        for text in flatten_strings(value):
            start = get_parent(path) if text.startswith("${configDir}") else directory
            paths.append(join_path(start, text.removeprefix("${configDir}")))
        return paths

    layers = list(_iter_layers(packages, path, _MAX_EXTENDS))
    # Each option is relative to the directory of the last file that sets it.
    options = {key: (get_parent(file), value) for file, table in layers for key, value in table.items()}
    base_urls, root_directories = (resolve_paths(*options.get(key, (".", None))) for key in ("baseUrl", "rootDirs"))
    directory, patterns = options.get("paths", (".", None))
    base_directory = base_urls[0] if base_urls else directory
    paths = {pattern: resolve_paths(base_directory, targets) for pattern, targets in get_table(patterns).items()}
    return TsConfig(path, paths, base_urls, root_directories, is_partial=not all(file for file, _ in layers))


def _iter_layers(packages: Packages, path: str, budget: int) -> Iterator[tuple[str, Table]]:
    """Yield each file and its compiler options, bases first. The file is "" for a base that is not in the repo."""
    if not path or not budget:
        yield "", {}
        return
    data = read_tsconfig_json(packages.tree, path)
    bases = flatten_strings(data.get("extends"))
    for base in bases:
        yield from _iter_layers(packages, _find_base(packages, path, base), (budget - 1) // len(bases))
    yield path, get_table(data, "compilerOptions")


def _find_base(packages: Packages, path: str, specifier: str) -> str:
    directory, targets = get_parent(path), [specifier]
    if not specifier.startswith("."):
        name, subpath = split_specifier(specifier)
        workspace = packages.find_workspace(path)
        if not workspace or not (member := workspace.find_member(name)):
            return ""
        directory, targets = member.directory, [*match_pattern(get_table(member.data, "exports"), subpath)[1], subpath]
    paths = (join_path(directory, target) + suffix for target in targets for suffix in ("", ".json", "/tsconfig.json"))
    return next(filter(packages.tree.is_file, paths), "")
