"""Describes a Python project from its manifests."""

import re

from sayso.languages.artefacts import MANIFEST, get_marker
from sayso.languages.detection import (
    CheckCommand,
    ManifestInfo,
    filter_existing,
    get_workspace_globs,
    iter_files,
    list_paths,
    load_settings,
    read_file,
)
from sayso.nested import Table, get_nested, get_table
from sayso.tree.base import Tree, get_basename

_TOOLS = ("ruff", "mypy", "pyright", "black", "isort", "flake8", "pylint", "coverage", "tox", "nox", "pre-commit")
_ENTRY_FILES = ("manage.py", "main.py", "app.py", "wsgi.py", "asgi.py", "app/main.py", "src/main.py")
# Tables below `tool` that imply a manager. Build backend settings (`hatch.build`, `pdm.version`) do not.
_MANAGER_TABLES = ("poetry", "pixi", "rye", "uv", "pdm.dev-dependencies", "pdm.scripts", "hatch.envs")
_MANAGERS_WITH_RUN = ("uv", "poetry", "pdm", "pipenv", "hatch", "rye", "pixi")
_TEST_MODULE = re.compile(r"(test_.*|.*_test|tests)\.py")


def read_manifest_info(tree: Tree, directory: str) -> ManifestInfo:
    pyproject = load_settings(tree, directory, "pyproject.toml")
    tool = pyproject.get("tool")
    scripts = (*get_table(pyproject, "project", "scripts"), *get_table(tool, "poetry", "scripts"))
    manifest_text = _read_manifest_text(tree, directory)
    return ManifestInfo(
        members=get_workspace_globs(get_nested(tool, "uv", "workspace") or get_nested(tool, "rye", "workspace")),
        configured_manager=_get_configured_manager(pyproject),
        empty_reason="" if _declares_project(tree, directory, pyproject) else "holds only tool settings",
        entry_points=(*scripts, *filter_existing(tree, directory, *_ENTRY_FILES)),
        tools=tuple(name for name in _TOOLS if _mentions_tool(manifest_text, name)),
    )


def find_check_commands(tree: Tree, directory: str, manager: str) -> list[CheckCommand]:
    manifest_text = _read_manifest_text(tree, directory)
    prefix = f"{manager} run " if manager in _MANAGERS_WITH_RUN else ""
    checks = []
    if test_command := _find_test_command(tree, directory, manifest_text, prefix):
        checks.append(CheckCommand(test_command, "test", directory))
    if _mentions_tool(manifest_text, "ruff"):
        checks.append(CheckCommand(f"{prefix}ruff check", "lint", directory))
    if _mentions_tool(manifest_text, "mypy"):
        checks.append(CheckCommand(f"{prefix}mypy .", "types", directory))
    return checks


def _find_test_command(tree: Tree, directory: str, manifest_text: str, prefix: str) -> str:
    names = {get_basename(path) for path in iter_files(tree, directory, "pyproject.toml", "setup.py")}
    if not any(map(_TEST_MODULE.fullmatch, names)):
        return ""
    python = f"{prefix}python" if prefix else "python3"
    if "conftest.py" in names or "pytest.ini" in names or _mentions_tool(manifest_text, "pytest"):
        if prefix == "hatch run ":
            return "hatch test"
        return f"{prefix}pytest" if prefix else "python3 -m pytest"
    if filter_existing(tree, directory, "manage.py"):
        return f"{python} manage.py test"
    test_paths = sorted(path for path in iter_files(tree, directory) if _TEST_MODULE.fullmatch(get_basename(path)))
    uses_unittest = all("TestCase" in text for text in map(tree.read_text, test_paths[:5]) if text)
    return f"{python} -m unittest" if uses_unittest else f"{python} -m pytest"


def _get_configured_manager(pyproject: Table) -> str:
    key_paths = (table.split(".") for table in _MANAGER_TABLES)
    return next((keys[0] for keys in key_paths if get_nested(pyproject, "tool", *keys) is not None), "")


def _declares_project(tree: Tree, directory: str, pyproject: Table) -> bool:
    """pyproject.toml and setup.cfg may contain only tool settings. Any other manifest declares a project."""
    if set(_list_manifests(tree, directory)) - {"pyproject.toml", "setup.cfg"}:
        return True
    if pyproject.keys() - {"tool"} or _get_configured_manager(pyproject):
        return True
    return bool(re.search(r"(?m)^\[(metadata|options)\]", read_file(tree, directory, "setup.cfg")))


def _list_manifests(tree: Tree, directory: str) -> list[str]:
    markers = ((name, get_marker(name)) for name in tree.list_children(directory))
    return [name for name, marker in markers if marker and (marker.stack, marker.kind) == ("python", MANIFEST)]


def _read_manifest_text(tree: Tree, directory: str) -> str:
    paths = filter_existing(tree, directory, *_list_manifests(tree, directory), "tox.ini")
    return "\n".join(tree.read_text(path) or "" for path in (*paths, *list_paths(tree, directory, "requirements")))


def _mentions_tool(text: str, tool: str) -> bool:
    return bool(re.search(rf"(?m)^[^#\n]*(?<![\w-]){tool}\b", text))
