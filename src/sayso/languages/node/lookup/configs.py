"""Find and resolve the references in package.json, tsconfig.json and the config files of test runners."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from sayso.languages.core.facts import Reference, ReferenceKind
from sayso.languages.core.resolution import Miss, MissKind, Resolution
from sayso.languages.core.syntax import get_line, get_text
from sayso.languages.node.lookup.files import BUILD_DIRECTORIES, find_module_file, locate_module
from sayso.languages.node.project.formats import flatten_strings
from sayso.languages.node.project.manifests import MANIFEST, PATH_PROTOCOLS, Packages, find_string_line
from sayso.languages.node.project.tsconfig import TSCONFIG_PREFIXES, read_tsconfig_json
from sayso.languages.node.source import js
from sayso.languages.node.source.nodes import get_children, get_field, get_type
from sayso.languages.node.source.parsing import Source
from sayso.nested import get_list, get_nested
from sayso.tree.base import get_basename, get_parent, join_path


class ConfigValue(NamedTuple):
    """The detail of a reference: a path relative to the config file, or the version range of a local dependency."""

    text: str


def _create_path_reference(path_text: str, line: int) -> Reference:
    return Reference(ReferenceKind.PATH, path_text.removeprefix("./"), line, ConfigValue(path_text))


def find_json_references(packages: Packages, path: str) -> Iterator[Reference]:
    if get_basename(path) == MANIFEST:
        manifest = packages.read(path)
        for entry in manifest.list_strings("main", "module", "types", "typings", "bin", "exports", "imports"):
            if "*" not in entry and re.search(r"^\.|\.[cm]?[jt]sx?$", entry):
                yield _create_path_reference(entry, find_string_line(manifest.text, entry))
        for name, value in manifest.dependencies.items():
            if value.startswith(("workspace:", "catalog:", *PATH_PROTOCOLS)):
                yield Reference(ReferenceKind.IMPORT, name, manifest.find_dependency_line(name), ConfigValue(value))
    elif get_basename(path).startswith(TSCONFIG_PREFIXES):
        data = read_tsconfig_json(packages.tree, path)
        bases = [base for base in flatten_strings(data.get("extends")) if base.startswith(".")]
        projects = [get_nested(project, "path") for project in get_list(data, "references")]
        for entry in flatten_strings([bases, data.get("files"), projects]):
            yield _create_path_reference(entry, find_string_line(packages.tree.read_text(path) or "", entry))


def find_source_references(source: Source) -> Iterator[Reference]:
    """Yield a test runner's setup files, and the `/// <reference path="..." />` directives at the top of a file."""
    if not source.find_offsets("root") and b"rootDir:" not in source.data:
        for key in source.find_keys("setupFiles", "setupFilesAfterEnv", "globalSetup", "globalTeardown"):
            value = get_field(key.parent, "value")
            for element in get_children(value) if get_type(value) == "array" else [value]:
                path_text = (js.get_string(element) or "").replace("<rootDir>", ".")
                if element and path_text.startswith("./"):
                    yield _create_path_reference(path_text, get_line(element))
    for node in source.root.children:
        if node.type != "comment":
            break
        if match := re.match(r"""///\s*<reference path=['"](.+?)['"]""", get_text(node)):
            yield _create_path_reference(match[1], get_line(node))


def resolve_config_reference(packages: Packages, path: str, reference: Reference) -> Resolution:
    assert isinstance(reference.detail, ConfigValue)
    value = reference.detail.text
    if reference.kind is ReferenceKind.PATH:
        return _resolve_path(packages, path, value)
    if value.startswith((*PATH_PROTOCOLS, "workspace:.")):
        return _resolve_path(packages, path, value.partition(":")[2])
    return _resolve_workspace_dependency(packages, path, reference.subject, value)


def _resolve_path(packages: Packages, config_path: str, path_text: str) -> Resolution:
    path = join_path(get_parent(config_path), path_text)
    if packages.tree.is_directory(path) or find_module_file(packages, path):
        return Resolution.found(path)
    scripts = packages.read(config_path).scripts if get_basename(config_path) == MANIFEST else {}
    has_build = any(re.search("build|prepa|compile|bundle", name) for name in scripts)
    directories = set(path.split("/")[:-1])
    is_source = directories & {"src", "bin", "scripts"} and directories.isdisjoint(BUILD_DIRECTORIES)
    if path_text.startswith(("./.", "$")) or (has_build and not is_source):
        return Resolution.unknown("a build may create it")
    resolution = locate_module(packages, path_text, [path]).resolution
    return Resolution.missing(resolution.miss._replace(kind=MissKind.PATH)) if resolution.miss else resolution


def _resolve_workspace_dependency(packages: Packages, path: str, name: str, version_range: str) -> Resolution:
    manifest, workspace = packages.read(path), packages.find_workspace(path)
    if workspace is None or name not in manifest.dependencies:
        return Resolution.unknown("no workspace in this repo holds the package")
    miss = Miss(MissKind.MEMBER, name, "The workspace", rule=ReferenceKind.IMPORT)
    if version_range.startswith("catalog:"):
        catalog = workspace.get_catalog(version_range.removeprefix("catalog:"))
        miss = miss._replace(owner=f"`{version_range}`", noun="entry", candidates=catalog)
        return Resolution.found() if name in catalog else Resolution.missing(miss)
    if member := packages.find_local_package(manifest, name):
        return Resolution.found(member.path)
    directories = (pattern.replace("*", "any") for pattern in workspace.patterns if not pattern.startswith("!"))
    if any(packages.tree.may_contain(join_path(workspace.directory, directory, MANIFEST)) for directory in directories):
        return Resolution.unknown("the workspace has members outside the tree")
    names = [member.name for member in map(packages.read, workspace.manifest_paths) if member.name]
    return Resolution.missing(miss._replace(searched=workspace.patterns, candidates=names))
