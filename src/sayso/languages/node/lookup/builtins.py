"""Resolve Node's built-in modules and globals against builtins.txt.

Each row of that table is an owner followed by its members. `name=22,24` marks a name that only those majors have.
"""

import re
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from sayso.languages import node
from sayso.languages.core.files import read_data_file
from sayso.languages.core.resolution import Miss, MissKind, Resolution, find_near_matches
from sayso.languages.node.lookup.files import Target
from sayso.languages.node.project.manifests import Packages
from sayso.languages.node.project.versions import ranges_intersect
from sayso.nested import get_nested
from sayso.tree.base import iter_ancestors, join_path

GLOBAL_PREFIX = "global:"
INHERITED_MEMBERS = (
    *("constructor", "hasOwnProperty", "isPrototypeOf", "propertyIsEnumerable", "toLocaleString", "toString"),
    *("valueOf", "__proto__", "apply", "bind", "call", "length", "name", "prototype"),
)
# Members of `process` that exist only in a child process, on some platforms or under Electron, so the table lacks them.
_UNLISTED = ("send", "disconnect", "channel", "connected", "mainModule", "permission", "resourcesPath", "parentPort")


class _Table(NamedTuple):
    majors: list[int]
    rows: dict[str, str]
    newest_version: str


@cache
def _load_table() -> _Table:
    header, *rows = read_data_file(node.__file__, "builtins.txt").splitlines()
    versions = header.partition("from Node ")[2].split()
    majors = [int(version.partition(".")[0]) for version in versions]
    return _Table(majors, {row.partition(" ")[0].partition("=")[0]: row for row in rows}, versions[-1])


def resolve_module(packages: Packages, path: str, specifier: str) -> Target | None:
    """Return None if `specifier` is neither a built-in module nor prefixed with `node:`."""
    rows = _load_table().rows
    name = specifier if specifier in rows else specifier.removeprefix("node:")
    if name in rows and "." not in name and not name.startswith(GLOBAL_PREFIX):
        if name == specifier and name in packages.get_visible_dependencies(path):
            return Target(Resolution.found())  # A bundler uses the package of that name, whose members differ.
        return Target(_resolve_entry(packages, path, specifier, rows[name].partition(" ")[0]), builtin=name)
    if name == specifier:
        return None
    modules = (f"node:{owner.removeprefix('node:')}" for owner in rows if "." not in owner)
    return Target(_resolve_entry(packages, path, specifier, None, modules))


def resolve_member(packages: Packages, path: str, owner: str, steps: tuple[str, ...]) -> Resolution:
    """Follow `steps` from `owner` for as long as the table has a row for the current value."""
    for step in steps:
        if step == "default":
            continue
        row = _load_table().rows.get(owner)
        if row is None or step in INHERITED_MEMBERS or step.startswith("<"):
            break
        if owner.endswith("process") and (step in _UNLISTED or "electron" in packages.get_visible_dependencies(path)):
            return Resolution.unknown("what `process` has depends on how the program is started")
        entries = {entry.partition("=")[0]: entry for entry in row.split()[1:]}
        owner_name = owner.removeprefix(GLOBAL_PREFIX).removeprefix("node:")
        if step in entries and owner.startswith(GLOBAL_PREFIX) and owner_name not in ("process", "Buffer"):
            break  # The code may run in a browser, so the Node version is irrelevant.
        owner = f"{owner_name}.{step}"
        resolution = _resolve_entry(packages, path, owner, entries.get(step), entries.keys() - {step}, step)
        if not resolution.is_found:
            return resolution
    return Resolution.found()


def _resolve_entry(
    packages: Packages, path: str, name: str, entry: str | None, candidates: Iterable[str] = (), member: str = ""
) -> Resolution:
    """`entry` is the table's entry for `name`, if any. `member` is the last part of `name`, unless that is a module."""
    if entry and "=" not in entry:
        return Resolution.found()
    majors = _load_table().majors
    supported = list(map(int, entry.partition("=")[2].split(","))) if entry else []
    node_range, config_path = _find_node_range(packages, path)
    allowed = [major for major in range(100) if ranges_intersect(node_range, str(major))]
    if any(not set(supported).isdisjoint(_list_nearest_majors(major)) for major in allowed):
        return Resolution.found()
    if not allowed or allowed[0] > majors[-1] or allowed[-1] < majors[0]:
        coverage = f"the table covers {majors[0]} to {majors[-1]}"
        return Resolution.unknown(f"{config_path} asks for Node {node_range}, and {coverage}")
    if not supported and config_path and majors[-1] in allowed:
        # The project declares support for the newest major version, which gains names with each minor release.
        return Resolution.unknown(f"Node {_load_table().newest_version} has no {name}, but a later release may add it")
    searched = [f"the built-ins of Node {', '.join(map(str, majors))}"]
    near = find_near_matches(member or name, candidates)
    miss = Miss(MissKind.STDLIB, name, "Node", searched=searched, near=near, subject=member)
    if supported:
        detail = f"it is in Node {', '.join(map(str, supported))}"
        miss = miss._replace(kind=MissKind.VERSION, owner=f"Node {node_range}", manifest=config_path, detail=detail)
    return Resolution.missing(miss)


def _list_nearest_majors(major: int) -> list[int]:
    """A version midway between two in the table may have the names of either."""
    distances = {listed: abs(listed - major) for listed in _load_table().majors}
    return [listed for listed, distance in distances.items() if distance == min(distances.values())]


def _find_node_range(packages: Packages, path: str) -> tuple[str, str]:
    """Return the range of Node versions that `path` targets, and the file that declares it."""
    for directory in iter_ancestors(path):
        manifest = packages.find_in(directory)
        if manifest and isinstance(node_range := get_nested(manifest.data, "engines", "node"), str):
            return node_range, manifest.path
        for file in filter(packages.tree.is_file, (join_path(directory, name) for name in (".nvmrc", ".node-version"))):
            if major := re.match(r"\s*v?(\d+)", packages.tree.read_text(file) or ""):
                return major[1], file
    return "*", ""
