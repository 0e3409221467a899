"""Describes a JavaScript project from its package.json or Deno settings."""

import contextlib
import re

from sayso.documents import parse_yaml
from sayso.languages.detection import CheckCommand, CheckKind, ManifestInfo, filter_existing, load_settings, read_file
from sayso.languages.stacks import STACKS
from sayso.nested import Table, get_nested, get_strings, get_table
from sayso.tree.base import Tree, join_path

_DEPENDENCY_KEYS = ("dependencies", "devDependencies", "peerDependencies", "optionalDependencies")
_PROGRAM_BY_PACKAGE = {
    "typescript": "tsc",
    "@biomejs/biome": "biome",
    "@playwright/test": "playwright",
    **{name: name for name in ("vitest", "jest", "mocha", "eslint", "prettier", "tsx", "turbo", "nx")},
}
_CHECK_SCRIPTS: dict[CheckKind, tuple[str, ...]] = {
    "test": ("test", "test:unit", "test-unit"),
    "lint": ("lint",),
    "types": ("typecheck", "type-check", "check-types", "test:types", "types", "tsc"),
    "build": ("build",),
}
_PLACEHOLDER_OR_WATCH = re.compile(r"no test specified|^echo [^&|;]*$|^(true|exit 0)$|--watch(All)?(?![\w=-])")


def read_manifest_info(tree: Tree, directory: str) -> ManifestInfo:
    package = load_settings(tree, directory, "package.json")
    has_package = tree.is_file(join_path(directory, "package.json"))
    dependencies = {name for key in _DEPENDENCY_KEYS for name in get_table(package, key)}
    members = _read_workspace_globs(tree, directory, package)
    is_empty = has_package and not (dependencies or members or get_table(package, "scripts"))
    is_platform_stub = is_empty and "os" in package and ("cpu" in package or "main" in package)
    return ManifestInfo(
        members=tuple(members),
        declared_manager=_get_declared_manager(package),
        configured_manager="npm" if has_package and filter_existing(tree, directory, "deno.json", "deno.jsonc") else "",
        empty_reason="declares no dependencies and no scripts" if is_empty else "",
        generated_reason="a stub that publishes one platform's binary" if is_platform_stub else "",
        entry_points=_get_entry_points(directory, package),
        tools=tuple(program for name, program in _PROGRAM_BY_PACKAGE.items() if name in dependencies),
    )


def find_check_commands(tree: Tree, directory: str, manager: str) -> list[CheckCommand]:
    if manager == "deno":
        return [CheckCommand("deno test", "test", directory)]
    scripts = get_table(load_settings(tree, directory, "package.json"), "scripts")
    checks = []
    for kind, names in _CHECK_SCRIPTS.items():
        usable = [name for name in names if name in scripts and not _PLACEHOLDER_OR_WATCH.search(str(scripts[name]))]
        if usable:
            # `bun test` is Bun's own runner, not the script.
            verb = "" if usable[0] == "test" and manager != "bun" else "run "
            checks.append(CheckCommand(f"{manager} {verb}{usable[0]}", kind, directory))
    return checks


def _read_workspace_globs(tree: Tree, directory: str, package: Table) -> list[str]:
    if text := read_file(tree, directory, "pnpm-workspace.yaml"):
        with contextlib.suppress(ValueError):
            return get_strings(parse_yaml(text), "packages")
    return (
        get_strings(package, "workspaces")
        or get_strings(package, "workspaces", "packages")
        or get_strings(load_settings(tree, directory, "lerna.json"), "packages")
        or get_strings(load_settings(tree, directory, "deno.json"), "workspace")
    )


def _get_declared_manager(package: Table) -> str:
    declaration = package.get("packageManager") or get_nested(package, "devEngines", "packageManager", "name")
    if declaration:
        name = str(declaration).lstrip("^").partition("@")[0]
    else:
        match = re.search(r"only-allow (\w+)", str(get_nested(package, "scripts", "preinstall")))
        name = match[1] if match else ""
    return name if name in STACKS["node"].managers else ""


def _get_entry_points(directory: str, package: Table) -> tuple[str, ...]:
    binaries = get_strings(package, "bin") or get_strings([*get_table(package, "bin").values()])
    paths = (join_path(directory, file) for file in (*get_strings(package, "main"), *binaries) if file)
    scripts = (f"script {name}" for name in ("start", "dev") if name in get_table(package, "scripts"))
    return (*dict.fromkeys(paths), *scripts)
