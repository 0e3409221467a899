"""The crates that a file can name: the standard ones, its package's library, and its dependencies."""

import re
from functools import cache

from sayso.languages.core.facts import ParseError
from sayso.languages.rust import stdlib
from sayso.languages.rust.layout import Layout
from sayso.languages.rust.manifest import Manifest, Requirement
from sayso.languages.rust.symbols import OPAQUE, Lookup, StdItem
from sayso.tree.base import join_path

# Published packages whose library name is not their package name without `_AFFIXES`.
_LIBRARY_NAMES = {
    "lmdb-rkv": "lmdb",
    "new_debug_unreachable": "debug_unreachable",
    "rustls-webpki": "webpki",
    "redox_syscall": "syscall",
}
_AFFIXES = re.compile(r"^(rust[-_]|rs[-_]|lib[-_]?)|[-_](rs|rust|lib|preview|fork|next)$")


def find_local_manifest(layout: Layout, requirement: Requirement) -> Manifest | None:
    path = join_path(requirement.directory, "Cargo.toml")
    try:
        return layout.get_manifest(path) if requirement.directory and layout.tree.is_file(path) else None
    except ParseError:
        return None


def get_crate_names(layout: Layout, requirement: Requirement) -> set[str]:
    """Return the names by which code may refer to `requirement`."""
    if requirement.package != requirement.key:
        return {requirement.key.replace("-", "_")}
    manifest = find_local_manifest(layout, requirement) if requirement.directory else None
    return {manifest.library_name} if manifest else _guess_library_names(requirement.package)


@cache
def _guess_library_names(package: str) -> set[str]:
    variants = (_AFFIXES.sub("", package), re.sub(r"-(?=\d)", "", package), _LIBRARY_NAMES.get(package, package))
    return {name.replace("-", "_") for variant in (package, *variants) for name in (variant, variant.lower())}


def find_crate(layout: Layout, path: str, name: str) -> Lookup | None:
    if name in stdlib.CRATES:
        return Lookup(StdItem(name))
    package = layout.find_package(path)
    if package is None:
        return Lookup(unknown_reason="no readable Cargo.toml covers this file", is_foreign=True)
    for requirement in package.requirements:
        if name in get_crate_names(layout, requirement):
            manifest = find_local_manifest(layout, requirement)
            lookup = _find_library(layout, manifest) if manifest else Lookup(is_foreign=True)
            return lookup._replace(dependency=requirement)
    if name == package.library_name and package.library_root and layout.find_crate_root(path) != package.library_root:
        return _find_library(layout, package)
    return None


def find_renamed_library(layout: Layout, path: str, name: str) -> Lookup | None:
    """Return an unknown result if `name` is the last word of a published dependency that no code names in full."""
    package = layout.find_package(path)
    for requirement in package.requirements if package else ():
        key = requirement.key.replace("-", "_")
        is_published = not requirement.directory and requirement.key == requirement.package
        if is_published and key.endswith(f"_{name}") and not layout.search_sources(key):
            return Lookup(unknown_reason=f"it may be the library name of {requirement.key}", is_foreign=True)
    return None


def _find_library(layout: Layout, package: Manifest) -> Lookup:
    is_inspectable = package.library_root and not package.is_proc_macro
    return Lookup(layout.get_root_scope(package.library_root)) if is_inspectable else OPAQUE
