"""Parse each lockfile format."""

import json
import re
from functools import lru_cache
from typing import NamedTuple

from sayso.languages.core.facts import ParseError
from sayso.languages.python.project import requirements
from sayso.languages.python.project.requirements import normalize_name
from sayso.nested import get_list, get_nested, get_strings, get_table
from sayso.tree.base import get_basename

FROM_SOURCE = "@"  # replaces the specifier, which uv does not record for a directory or a repository
TOOLS_BY_LOCKFILE = {"uv.lock": "uv", "poetry.lock": "poetry", "pdm.lock": "pdm", "Pipfile.lock": "pipenv"}
# Download links and hashes are most of a lockfile, and tomllib is slow.
_DOWNLOADS = re.compile(r"^(?:(?:wheels|files) = \[\n(?: .*\n)*\]|sdist = \{.*\})$", re.M)
_SOURCE_KEYS = {"git", "url", "path", "directory", "editable", "virtual"}

type Declared = frozenset[tuple[str, str]] | None


class LockedPackage(NamedTuple):
    version: str
    dependencies: frozenset[str] = frozenset()
    declared: Declared = None  # for a project of the repo in uv.lock: each (name, specifier) in its manifest


class Lock(NamedTuple):
    path: str
    header: str
    packages: dict[str, list[LockedPackage]]
    manifest_hash: str = ""
    created_by: str = ""  # the tool that wrote a pylock.toml


def is_lockfile(path: str) -> bool:
    return get_basename(path) in TOOLS_BY_LOCKFILE or is_pylock(path)


def is_pylock(path: str) -> bool:
    """Match `pylock.toml` and named variants such as `pylock.prod.toml` (PEP 751)."""
    return bool(re.fullmatch(r"pylock(\.[^.]+)?\.toml", get_basename(path)))


@lru_cache(maxsize=16)
def parse_lock(path: str, text: str) -> Lock:
    """A file with any other name than a known lockfile's is parsed as compiled requirements."""
    data = {}
    if get_basename(path) == "Pipfile.lock":
        entries = _parse_pipfile_lock(text)
    elif is_lockfile(path):
        data = requirements.parse_toml(_DOWNLOADS.sub("", text))
        tables = get_list(data.get("package") or data.get("packages"))
        entries = [(_get_text(table, "name"), _parse_package(table)) for table in tables]
    else:
        pins = requirements.parse_requirements_file(path, text).requirements
        entries = [(pin.name, LockedPackage(pin.specifier[2:] if pin.specifier[:2] == "==" else "")) for pin in pins]
    packages: dict[str, list[LockedPackage]] = {}
    for name, package in entries:
        packages.setdefault(normalize_name(name), []).append(package)
    header = text[: requirements.HEADER_LENGTH]
    return Lock(path, header, packages, _get_text(data, "metadata", "content-hash"), _get_text(data, "created-by"))


def _get_text(data: object, *keys: str) -> str:
    return str(get_nested(data, *keys) or "")


def _parse_package(table: object) -> LockedPackage:
    # Poetry lists dependencies as a table of names, PDM as requirement lines, and uv as tables.
    direct = get_nested(table, "dependencies")
    groups = [*get_table(table, "optional-dependencies").values(), *get_table(table, "dev-dependencies").values()]
    names = [*get_table(direct), *(_get_text(row, "name") for group in (direct, *groups) for row in get_list(group))]
    names += [item.name for item in map(requirements.parse_requirement, get_strings(direct)) if item]
    package = LockedPackage(_get_text(table, "version"), frozenset(map(normalize_name, filter(None, names))))
    groups = [get_nested(table, "metadata", "requires-dist"), *get_table(table, "metadata", "requires-dev").values()]
    rows = [*get_list(group) for group in groups]
    if get_table(table, "source").keys() & {"editable", "virtual"} and (rows or not package.dependencies):
        return package._replace(declared=frozenset(map(_parse_declaration, rows)))
    return package


def _parse_declaration(row: object) -> tuple[str, str]:
    specifier = FROM_SOURCE if get_table(row).keys() & _SOURCE_KEYS else _get_text(row, "specifier")
    return normalize_name(_get_text(row, "name")), specifier


def _parse_pipfile_lock(text: str) -> list[tuple[str, LockedPackage]]:
    try:
        data = get_table(json.loads(text))
    except (ValueError, RecursionError) as error:
        raise ParseError(f"it is not valid JSON ({error})") from None
    entries = [*get_table(data, category).items() for category in data if category != "_meta"]
    return [(name, LockedPackage(_get_text(entry, "version").lstrip("="))) for name, entry in entries]
