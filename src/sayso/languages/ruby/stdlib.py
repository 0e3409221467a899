"""Ruby's core and standard library by version, from a generated table.

After a first line that lists the versions, each line is a key, a tab, and names. The key `require` lists what can be
required; `File::` the constants in File, `File.` its own methods and `File#` those of its instances. A name is followed
by `@3.2-3.4` unless every version has it.
"""

from enum import StrEnum
from functools import cache
from typing import NamedTuple

from sayso.languages.core.files import read_data_file


class MemberKind(StrEnum):
    CONSTANT = "::"
    CLASS_METHOD = "."
    INSTANCE_METHOD = "#"


class Version(NamedTuple):
    major: int
    minor: int

    def __str__(self) -> str:
        return f"{self.major}.{self.minor}"


class VersionRange(NamedTuple):
    first: Version
    last: Version


def parse_version(text: str) -> Version:
    return Version(*map(int, text.split(".")))


_HEADER, *_LINES = read_data_file(__file__, "stdlib.txt").splitlines()
_ROWS = dict(line.split("\t") for line in _LINES if not line.startswith("#"))
KNOWN_VERSIONS = VersionRange(parse_version(_HEADER.split()[2]), parse_version(_HEADER.split()[-1]))


def has_class(name: str) -> bool:
    return f"{name}::" in _ROWS


def get_features() -> dict[str, VersionRange]:
    return get_members("require", None)


@cache
def get_members(owner: str, kind: MemberKind | None) -> dict[str, VersionRange]:
    entries = (entry.partition("@") for entry in _ROWS.get(owner + (kind or ""), "").split())
    return {name: _parse_range(text) for name, _, text in entries}


def _parse_range(text: str) -> VersionRange:
    return VersionRange(*map(parse_version, text.split("-"))) if text else KNOWN_VERSIONS
