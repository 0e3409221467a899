"""The standard library's packages and names, from the table that `scripts/go_stdlib.py` writes."""

from functools import cache
from typing import NamedTuple

from sayso.languages.core.files import read_data_file
from sayso.languages.go import expressions
from sayso.languages.go.expressions import Collection, Function, Name, Operation, StdPackage, TypeExpression

VERSION, *_rows = read_data_file(__file__, "stdlib.txt").splitlines()
MINOR_VERSION = int(VERSION.split(".")[1])
PACKAGES = dict(row.partition(" ")[::2] for row in _rows)  # the unparsed entries of each import path


class Entry(NamedTuple):
    added_in: int  # a minor version
    type_text: str  # in the table's notation, where `+` marks an embedded field


@cache
def get_entries(package: str) -> dict[str, Entry]:
    """Return the names of `package`, with members as `Type.Member`, or nothing if the table does not list them all."""
    entries = {}
    for entry_text in PACKAGES[package].split():
        key, _, type_text = entry_text.partition("=")
        name, _, added_in = key.partition("@")
        entries[name] = Entry(int(added_in or 0), type_text)
    return entries


def get_embedded_types(package: str, type_name: str) -> list[TypeExpression]:
    members = (entry for name, entry in get_entries(package).items() if name.startswith(type_name + "."))
    return [parse_type(package, member.type_text) for member in members if member.type_text.startswith("+")]


def parse_type(package: str, type_text: str) -> TypeExpression:
    type_text = type_text.lstrip("+")
    if type_text.startswith("("):
        return Function(tuple(parse_type(package, result) for result in type_text[1:-1].split(",")))
    if type_text.startswith("[]"):
        return Collection(parse_type(package, type_text[2:]))
    if "." in type_text:
        import_path, _, name = type_text.rpartition(".")
        return expressions.derive_type(Operation.SELECT, StdPackage(import_path or package), name)
    return Name(type_text) if type_text in ("string", "error") else None
