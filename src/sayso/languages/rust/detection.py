"""Describes a Rust project from its Cargo.toml."""

from sayso.languages.detection import (
    CheckCommand,
    ManifestInfo,
    filter_existing,
    get_workspace_globs,
    iter_files,
    list_paths,
    load_settings,
)
from sayso.nested import get_list, get_strings
from sayso.tree.base import Tree


def read_manifest_info(tree: Tree, directory: str) -> ManifestInfo:
    manifest = load_settings(tree, directory, "Cargo.toml")
    declared_paths = [path for binary in get_list(manifest, "bin") for path in get_strings(binary, "path")]
    main_files = filter_existing(tree, directory, "src/main.rs", *declared_paths)
    return ManifestInfo(
        members=get_workspace_globs(manifest.get("workspace")),
        entry_points=tuple(dict.fromkeys((*main_files, *list_paths(tree, directory, "src/bin")))),
    )


def find_check_commands(tree: Tree, directory: str, manager: str) -> list[CheckCommand]:
    # Without the flag, a workspace whose root is also a package would test only that package.
    flag = " --workspace" if "workspace" in load_settings(tree, directory, "Cargo.toml") else ""
    sources = (tree.read(path) or b"" for path in iter_files(tree, directory) if path.endswith(".rs"))
    has_tests = any(b"test]" in source or b"cfg(test)" in source for source in sources)
    tests = [CheckCommand(f"cargo test{flag}", "test", directory)] if has_tests else []
    return [*tests, CheckCommand(f"cargo clippy{flag}", "lint", directory)]
