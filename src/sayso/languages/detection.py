"""The interface between the inventory and each language's `detection.py`, and the helpers that those share."""

import json
import tomllib
from collections.abc import Iterator
from typing import Literal, NamedTuple, Protocol

from sayso.nested import Table, get_strings, get_table
from sayso.tree.base import Tree, join_path

type CheckKind = Literal["test", "lint", "types", "build"]


class ManifestInfo(NamedTuple):
    members: tuple[str, ...] = ()  # globs of workspace directories; a leading `!` excludes
    declared_manager: str = ""  # takes precedence over lockfiles
    configured_manager: str = ""  # only has settings in the manifest
    empty_reason: str = ""  # set if the manifest declares no project
    generated_reason: str = ""  # set if a tool wrote the manifest
    entry_points: tuple[str, ...] = ()
    tools: tuple[str, ...] = ()  # declared development tools, which the policy grants


class CheckCommand(NamedTuple):
    command: str
    kind: CheckKind
    directory: str


class Detector(Protocol):
    def read_manifest_info(self, tree: Tree, directory: str) -> ManifestInfo: ...

    def find_check_commands(self, tree: Tree, directory: str, manager: str) -> list[CheckCommand]:
        """Return the checks of the project in `directory`, with the test command first."""


def read_file(tree: Tree, directory: str, name: str) -> str:
    return tree.read_text(join_path(directory, name)) or ""


def load_settings(tree: Tree, directory: str, name: str) -> Table:
    """Parse a TOML or JSON file. A missing or invalid file gives an empty table."""
    parse = tomllib.loads if name.endswith(".toml") else json.loads
    try:
        return get_table(parse(read_file(tree, directory, name)))
    except ValueError, RecursionError:
        return {}


def get_workspace_globs(workspace: object) -> tuple[str, ...]:
    return (*get_strings(workspace, "members"), *(f"!{glob}" for glob in get_strings(workspace, "exclude")))


def filter_existing(tree: Tree, directory: str, *names: str) -> tuple[str, ...]:
    """Return the paths of those `names` that exist in `directory`, as files or directories."""
    paths = (join_path(directory, name) for name in names)
    return tuple(path for path in paths if tree.is_file(path) or tree.is_directory(path))


def list_paths(tree: Tree, directory: str, subdirectory: str) -> list[str]:
    parent = join_path(directory, subdirectory)
    return sorted(join_path(parent, name) for name in tree.list_children(parent))


def iter_files(tree: Tree, directory: str, *manifests: str) -> Iterator[str]:
    """Yield the files below `directory`, skipping nested projects: subdirectories that contain one of `manifests`."""
    pending = [directory]
    while pending:
        current = pending.pop()
        for name in tree.list_children(current):
            path = name if current == "." else f"{current}/{name}"
            if not tree.is_directory(path):
                yield path
            elif not any(tree.is_file(f"{path}/{manifest}") for manifest in manifests):
                pending.append(path)
