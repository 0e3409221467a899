"""The standard library's modules, types and traits, from the table that `scripts/rust_stdlib.py` writes."""

from enum import StrEnum
from functools import cache

from sayso.languages.core.files import read_data_file

CRATES = ("std", "core", "alloc", "proc_macro")
ANY_MEMBER = "*"
_INTEGERS = (f"{sign}{bits}" for sign in "iu" for bits in (8, 16, 32, 64, 128, "size"))
PRIMITIVES = frozenset(["bool", "char", "str", "f16", "f32", "f64", "f128", *_INTEGERS])
# The docs list the prelude's types without their defining modules.
PRELUDE_TYPE_MODULES = {"Box": "boxed", "Option": "option", "Result": "result", "String": "string", "Vec": "vec"}
_LATER_EDITION_PRELUDE = ("TryFrom", "TryInto", "FromIterator", "Future", "IntoFuture")


class ItemKind(StrEnum):
    MODULE = "mod"
    TYPE = "type"
    TRAIT = "trait"


@cache
def _load_table() -> tuple[str, dict[str, tuple[ItemKind, str]]]:
    version, *lines = read_data_file(__file__, "stdlib.txt").splitlines()
    rows = ((line + " ").split(" ", 2) for line in lines)
    return version, {path: (ItemKind(kind), members) for kind, path, members in rows}


def get_version() -> str:
    return _load_table()[0]


def get_kind(path: str) -> ItemKind | None:
    """Return None if the table does not list the members of `path`."""
    return _load_table()[1].get(path, (None, ""))[0]


@cache
def get_members(path: str) -> dict[str, bool]:
    """Map each member of `path` to whether it is a function that returns `Self`."""
    _, members = _load_table()[1].get(path, (None, ANY_MEMBER))
    return {member.rstrip("="): member.endswith("=") for member in members.split()}


def is_in_prelude(name: str) -> bool:
    return name in get_members("std::prelude::v1") or name in _LATER_EDITION_PRELUDE


@cache
def find_traits(member: str) -> set[str]:
    """Return the unqualified names of the traits that have `member`."""
    traits = (path for path, (kind, _) in _load_table()[1].items() if kind is ItemKind.TRAIT)
    return {path.rpartition("::")[2] for path in traits if member in get_members(path)}


def is_trait_member(name: str) -> bool:
    """Return whether a standard trait could give the member `name` to a type that is not an iterator."""
    return bool(find_traits(name) - {"Iterator", "DoubleEndedIterator"})
