"""Describes a Go project from its go.mod and go.work."""

import re

from sayso.languages.detection import CheckCommand, ManifestInfo, filter_existing, iter_files, list_paths, read_file
from sayso.tree.base import Tree

_LINT_SETTINGS = (".golangci.yml", ".golangci.yaml", ".golangci.toml", ".golangci.json")


def read_manifest_info(tree: Tree, directory: str) -> ManifestInfo:
    workspace = re.sub(r"//.*", "", read_file(tree, directory, "go.work"))
    use_directives = re.findall(r"(?m)^\s*use\s*(?:\(([^)]*)\)|(\S+))", workspace)
    commands = list_paths(tree, directory, "cmd")
    paths = [*commands, *(path for parent in (directory, *commands) for path in list_paths(tree, parent, "."))]
    main_files = (path for path in paths if path.endswith(".go") and b"\nfunc main()" in (tree.read(path) or b""))
    return ManifestInfo(
        members=tuple(member.strip('"`') for block, single in use_directives for member in (block or single).split()),
        entry_points=tuple(sorted(main_files)),
        tools=("golangci-lint",) if filter_existing(tree, directory, *_LINT_SETTINGS) else (),
    )


def find_check_commands(tree: Tree, directory: str, manager: str) -> list[CheckCommand]:
    if not filter_existing(tree, directory, "go.mod"):
        return []
    has_tests = any(path.endswith("_test.go") for path in iter_files(tree, directory, "go.mod"))
    tests = [CheckCommand("go test ./...", "test", directory)] if has_tests else []
    return [*tests, CheckCommand("go vet ./...", "lint", directory)]
