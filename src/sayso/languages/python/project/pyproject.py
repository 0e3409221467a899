"""The TOML manifests: every dialect of pyproject.toml, Pipfile, and inline script metadata."""

import re
from collections.abc import Iterator
from typing import Any

from sayso.languages.python.project import requirements
from sayso.languages.python.project.requirements import Group, Manifest, Requirement, find_line, normalize_name
from sayso.nested import get_list, get_nested, get_strings, get_table
from sayso.tree.base import get_basename, get_parent, join_path

# fmt: off
# In these dotted keys, `*` is any key or list item.
_REQUIREMENT_LISTS = {
    Group.MAIN: ("project.dependencies", "tool.flit.metadata.requires"),
    Group.OPTIONAL: ("project.optional-dependencies.*", "dependency-groups.*", "tool.uv.dev-dependencies",
        "tool.rye.dev-dependencies", "tool.pdm.dev-dependencies.*", "tool.flit.metadata.requires-extra.*"),
    Group.TOOL: ("tool.hatch.envs.*.dependencies", "tool.hatch.envs.*.extra-dependencies", "tool.tox.*.deps",
        "tool.tox.env.*.deps"),
    Group.BUILD: ("tool.hatch.build.hooks.*.dependencies", "tool.hatch.build.targets.*.hooks.*.dependencies",
        "build-system.requires"),
}
_CONSTRAINT_TABLES = {
    Group.MAIN: ("tool.poetry.dependencies",),
    Group.OPTIONAL: ("tool.poetry.dev-dependencies", "tool.poetry.group.*.dependencies"),
    Group.TOOL: ("tool.pixi.dependencies", "tool.pixi.pypi-dependencies", "tool.pixi.*.*.dependencies",
        "tool.pixi.*.*.pypi-dependencies"),
}
_INCLUDES = (
    "tool.setuptools.dynamic.dependencies.file", "tool.setuptools.dynamic.optional-dependencies.*.file",
    "tool.hatch.metadata.hooks.requirements_txt.files",
    "tool.hatch.metadata.hooks.requirements_txt.optional-dependencies.*",
)
_ROOTS = (
    "tool.setuptools.package-dir.", "tool.setuptools.packages.find.where", "tool.poetry.packages.*.from",
    "tool.pdm.build.package-dir", "tool.maturin.python-source", "tool.uv.build-backend.module-root",
    "tool.hatch.build.sources", "tool.hatch.build.targets.wheel.sources",
)
_OUTPUTS = (
    "tool.setuptools_scm.*", "tool.hatch.build.hooks.*.*", "tool.hatch.build.targets.*.hooks.*.*",
    "tool.pdm.version.write_to", "tool.versioningit.write.file", "tool.maturin.module-name",
    "tool.setuptools.ext-modules.*.name", "tool.setuptools-rust.ext-modules.*.target",
)
# fmt: on
_ENTRY_POINTS = ("project.scripts.*", "project.gui-scripts.*", "project.entry-points.*.*", "tool.poetry.scripts.*")
_FILES = ("project.readme", "project.readme.file", "project.license.file", "tool.poetry.readme")
_PYTHON = ("project.requires-python", "tool.poetry.dependencies.python", "tool.pixi.dependencies.python")
_SCRIPT_BLOCK = re.compile(r"(?m)^# /// script *\n((?:#.*\n)+?)# /// *$")


def _select_values(data: object, dotted_key: str) -> list[Any]:
    nodes = [data]
    for key in dotted_key.split("."):
        if key == "*":
            nodes = [*(node.values() if isinstance(node, dict) else get_list(node)) for node in nodes]
        else:
            nodes = [get_nested(node, key) for node in nodes]
    return nodes


def _select_strings(data: object, *dotted_keys: str) -> tuple[str, ...]:
    return tuple(*get_strings(value) for key in dotted_keys for value in _select_values(data, key))


def _select_first(data: object, *dotted_keys: str) -> str:
    return next(iter(_select_strings(data, *dotted_keys)), "")


def parse_pyproject(path: str, text: str) -> Manifest:
    """Also parses pixi.toml and hatch.toml, which contain what `[tool.pixi]` and `[tool.hatch]` would."""
    data, tool = requirements.parse_toml(text), get_basename(path).removesuffix(".toml")
    if tool != "pyproject":
        data = {"tool": {tool: data}}
    includes = requirements.locate_files(_select_strings(data, *_INCLUDES), path, text)
    has_hook = not includes and get_nested(data, "tool", "hatch", "metadata", "hooks")
    is_dynamic = has_hook and "dependencies" in get_strings(data, "project", "dynamic")
    return Manifest(
        path,
        tuple(_iter_requirements(data, path, text)),
        name=normalize_name(_select_first(data, "project.name", "tool.poetry.name", "tool.flit.metadata.module")),
        version=_select_first(data, "project.version"),
        python=_select_first(data, *_PYTHON),
        includes=includes,
        roots=tuple(join_path(get_parent(path), root) for root in _select_strings(data, *_ROOTS)),
        outputs=_select_strings(data, *_OUTPUTS),
        members=_select_strings(data, "tool.uv.workspace.members", "tool.rye.workspace.members"),
        entry_points=tuple((target, find_line(text, target)) for target in _select_strings(data, *_ENTRY_POINTS)),
        files=requirements.locate_files(_select_strings(data, *_FILES), path, text),
        unknown_reason="a build hook supplies its dependencies" if is_dynamic else "",
    )


def _iter_requirements(data: object, path: str, text: str) -> Iterator[Requirement]:
    sources = {normalize_name(name): source for name, source in get_table(data, "tool", "uv", "sources").items()}
    for group, keys in _REQUIREMENT_LISTS.items():
        for item in requirements.parse_requirements(_select_strings(data, *keys), group, path, text):
            is_local = get_nested(sources, item.name, "workspace") or get_nested(sources, item.name, "path")
            yield item._replace(is_local=True) if is_local else item
    for group, keys in _CONSTRAINT_TABLES.items():
        for table in (*_select_values(data, key) for key in keys):
            yield from _parse_constraints(table, group, path, text)


def _parse_constraints(table: object, group: Group, path: str, text: str) -> Iterator[Requirement]:
    for name, constraint in get_table(table).items():
        version = constraint if isinstance(constraint, str) else _select_first(constraint, "version")
        extras = tuple(map(normalize_name, get_strings(constraint, "extras")))
        has_marker = any(get_nested(constraint, key) for key in ("markers", "python", "platform", "sys_platform"))
        specifier = _convert_constraint(version)
        item = Requirement(normalize_name(name), find_line(text, name), group, specifier, extras, has_marker)
        if directory := _select_first(constraint, "path"):
            item = item._replace(is_local=True, directory=join_path(get_parent(path), directory))
        if name != "python":
            yield item


def _convert_constraint(constraint: str) -> str:
    """Convert Poetry's `^1.2`, `~1.2` or `1.2` to a PEP 440 specifier. "" allows any version."""
    match = re.fullmatch(r"([\^~]?) *(\d+(?:\.\d+)*)", constraint.strip())
    if not match:
        return "" if re.search(r"[|^]|^\*?$", constraint) else "".join(constraint.split())
    if not match[1]:
        return f"=={match[2]}"
    numbers = [int(number) for number in match[2].split(".")]
    first_nonzero = next((index for index, number in enumerate(numbers) if number), len(numbers) - 1)
    bumped = first_nonzero if match[1] == "^" else min(1, len(numbers) - 1)
    return f">={match[2]},<{'.'.join(map(str, [*numbers[:bumped], numbers[bumped] + 1]))}"


def parse_pipfile(path: str, text: str) -> Manifest:
    data = requirements.parse_toml(text)
    tables = [table for name, table in data.items() if name not in ("source", "requires", "scripts", "pipenv")]
    python = _select_first(data, "requires.python_version", "requires.python_full_version")
    return Manifest(path, tuple(*_parse_constraints(table, Group.MAIN, path, text) for table in tables), python=python)


def parse_script_metadata(path: str, text: str) -> list[Manifest]:
    """Return the `# /// script` block of a Python file as a list of one, or an empty list."""
    match = _SCRIPT_BLOCK.search(text) if "# /// script" in text else None
    if not match:
        return []
    data = requirements.parse_toml(re.sub(r"(?m)^# ?", "", match[1]))
    dependencies = requirements.parse_requirements(get_strings(data, "dependencies"), Group.TOOL, path, text)
    return [Manifest(path, dependencies, python=_select_first(data, "requires-python"))]
