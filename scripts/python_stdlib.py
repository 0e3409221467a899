"""Write the table of Python's standard library, from typeshed and from real interpreters.

Usage: python scripts/python_stdlib.py PYTHON...    (one interpreter for each minor version from 3.8 on)

typeshed knows every platform and the newest versions; the interpreters know the old versions and the names that
typeshed leaves out. `sayso.languages.python.lookup.stdlib` describes the format.
"""

import ast
import json
import subprocess
import sys
from collections import defaultdict
from importlib.metadata import version
from pathlib import Path

import typeshed_client as typeshed

TABLE = Path(__file__).parent.parent / "src/sayso/languages/python/lookup/stdlib.txt"
OLDEST, OLDEST_IN_TYPESHED, NEWEST = 8, 10, 15
PLATFORMS = ("linux", "darwin", "win32")
ANY_NAME = "*"
# Prints the interpreter's minor version, and the names in each of its modules and their classes.
PROBE = """
import importlib, json, os, pkgutil, sys
SKIPPED = {"test", "tests", "idle_test", "__main__", "site-packages", "sitecustomize"}
NOT_IMPORTED = ("antigravity", "this", "idlelib", "turtledemo", "__phello__", "__hello__")
def iter_modules(directories, prefix):
    for info in pkgutil.iter_modules(directories):
        if info.name not in SKIPPED and info.name.isidentifier():
            yield prefix + info.name
            if info.ispkg:
                yield from iter_modules([os.path.join(info.module_finder.path, info.name)], prefix + info.name + ".")
names = {}
for name in [*sys.builtin_module_names, *iter_modules(sys.path, "")]:
    try:
        members = {} if name.startswith(NOT_IMPORTED) else dict(vars(importlib.import_module(name)))
    except Exception:
        members = {}
    names[name] = list(members)
    names.update({name + ":" + key: list(vars(value)) for key, value in members.items() if isinstance(value, type)})
print(json.dumps([sys.version_info[1], names]))
"""

Names = set[tuple[str, str]]  # (owner, member); the member "" is the owner itself


def probe_interpreter(python: str) -> tuple[int, Names]:
    output = subprocess.run([python, "-I", "-S", "-W", "ignore", "-c", PROBE], capture_output=True, check=True).stdout
    minor, owners = json.loads(output)
    return minor, {(owner, name) for owner, names in owners.items() for name in ("", *names)}


class Stubs:
    """Reads typeshed. `targets` says which module or class a member is, and `bases` what each class inherits."""

    def __init__(self) -> None:
        self.targets: dict[tuple[str, str], str] = {}
        self.bases: dict[str, set[str]] = defaultdict(set)

    def collect_names(self, minor: int, platform: str) -> Names:
        context = typeshed.get_search_context(version=(3, minor), platform=platform, search_path=[])
        resolver = typeshed.Resolver(context)
        names: Names = set()
        for module, _ in typeshed.get_all_stub_files(context):
            if module.startswith(("_typeshed", "typing_extensions")) or not is_module_available(module, minor):
                continue
            names.add((module, ""))
            for name, info in resolver.get_module(tuple(module.split("."))).names.items():
                if info.is_exported or not isinstance(info.ast, typeshed.ImportedName):
                    names.add((module, ANY_NAME if name == "__getattr__" else name))
                    self.targets[module, name] = resolve_target(resolver, module, name)
                if isinstance(info.ast, ast.ClassDef):
                    owner = f"{module}:{name}"
                    members = info.child_nodes or {}
                    names |= {(owner, ANY_NAME if member == "__getattr__" else member) for member in ("", *members)}
                    self.bases[owner] |= {resolve_base(resolver, module, base) for base in info.ast.bases} - {""}
        return names


def is_module_available(module: str, minor: int) -> bool:
    """The client applies typeshed's VERSIONS file to top-level modules only."""
    version_ranges = typeshed.finder.get_typeshed_versions(typeshed.finder.find_typeshed())
    parts = module.split(".")
    spans = [
        version_ranges[name] for end in range(len(parts)) if (name := ".".join(parts[: end + 1])) in version_ranges
    ]
    return all(span.min <= (3, minor) <= (span.max or (3, minor)) for span in spans)


def resolve_target(resolver: typeshed.Resolver, module: str, name: str) -> str:
    definition = resolver.get_name(tuple(module.split(".")), name)
    if isinstance(definition, typeshed.ImportedInfo):
        module, definition = ".".join(definition.source_module), definition.info
    if isinstance(definition, typeshed.NameInfo):
        return f"{module}:{definition.name}" if isinstance(definition.ast, ast.ClassDef) else ""
    return ".".join(definition or ())


def resolve_base(resolver: typeshed.Resolver, module: str, base: ast.expr) -> str:
    *qualifiers, name = ast.unparse(base.value if isinstance(base, ast.Subscript) else base).split(".")
    if name in ("Generic", "Protocol"):
        return ""
    if qualifiers:
        module = ".".join([resolve_target(resolver, module, qualifiers[0]) or qualifiers[0], *qualifiers[1:]])
    target = resolve_target(resolver, module, name) or resolve_target(resolver, "builtins", name)
    return target if ":" in target and name != "Any" else ANY_NAME


def merge_names(minor: int, runtime_names: dict[int, Names], stub_names: dict[int, Names]) -> Names:
    """Where one source lacks this version, the names that only it knows are taken from its nearest version."""
    if minor not in stub_names:
        return runtime_names[minor] | (stub_names[min(stub_names)] - runtime_names[min(stub_names)])
    if minor not in runtime_names:
        return stub_names[minor] | (runtime_names[max(runtime_names)] - stub_names[max(runtime_names)])
    return runtime_names[minor] | stub_names[minor]


def format_span(minors: list[int]) -> str:
    first, last = min(minors), max(minors)
    return "" if (first, last) == (OLDEST, NEWEST) else f"@{first}-{last}"


def format_rows(owners: dict[str, dict[str, list[int]]], stubs: Stubs, described: set[str]) -> list[str]:
    lines = []
    for owner, members in sorted(owners.items()):
        if ":" in owner and owner not in described:
            continue
        lifetime = format_span([minor for minors in members.values() for minor in minors])
        entries = [] if owner in described else [ANY_NAME]
        for name, minors in sorted(members.items() if owner in described else ()):
            target = stubs.targets.get((owner, name), "")
            alias = f"={target}" if target not in ("", f"{owner}:{name}") else ""
            if name and not name.startswith("_"):
                entries.append(name + ("" if format_span(minors) == lifetime else format_span(minors)) + alias)
        lines.append("\t".join((owner, lifetime, " ".join(sorted(stubs.bases[owner])), " ".join(entries) or "-")))
    return lines


def main() -> None:
    runtime_names = dict(map(probe_interpreter, sys.argv[1:]))
    stubs = Stubs()
    stub_names = {
        minor: set().union(*(stubs.collect_names(minor, platform) for platform in PLATFORMS))
        for minor in range(OLDEST_IN_TYPESHED, NEWEST + 1)
    }
    owners: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    for minor in range(OLDEST, NEWEST + 1):
        for owner, name in merge_names(minor, runtime_names, stub_names):
            owners[owner][name].append(minor)
    described = {owner for names in stub_names.values() for owner, _ in names}
    sources = (
        f"typeshed-client {version('typeshed-client')} and CPython 3.{min(runtime_names)} to 3.{max(runtime_names)}"
    )
    header = f"# Python 3.{OLDEST} to 3.{NEWEST}. Written by scripts/python_stdlib.py from {sources}."
    TABLE.write_text("\n".join([header, *format_rows(owners, stubs, described), ""]))


if __name__ == "__main__":
    main()
