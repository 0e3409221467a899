"""The standard library by Python version, from a generated table.

Each line of the table has four tab-separated fields: a module, or `module:Class`; the minor versions that have it, as
`@9-12`, unless all do; a class's bases; and its public members. A member is `name`, optionally with its own versions
and `=` the key of the line that describes it. A member or base of `*` means that any name may exist.
"""

import re
from functools import cache
from typing import NamedTuple

from sayso.languages.core.files import read_data_file

TABLE_MINORS = range(8, 16)
LATEST_MINOR = TABLE_MINORS[-1]
# Common methods that return an instance of their own class. The table has no return types.
_RETURNS_OWN_CLASS = {
    "datetime.datetime": "now utcnow today fromisoformat fromtimestamp strptime combine replace astimezone",
    "datetime.date": "today fromisoformat replace",
    "pathlib.Path": "cwd home resolve absolute expanduser joinpath with_name with_suffix relative_to",
    "str": "lower upper strip lstrip rstrip replace format join title removeprefix removesuffix",
}
_read_table = cache(lambda: read_data_file(__file__, "stdlib.txt"))


class Entry(NamedTuple):
    key: str  # "" for a member that is neither a module nor a class
    minors: range = TABLE_MINORS  # the versions that have it under the name that was used

    @property
    def name(self) -> str:
        return self.key.replace(":", ".").removeprefix("builtins.")

    @property
    def is_class(self) -> bool:
        return ":" in self.key

    @property
    def member_names(self) -> list[str]:
        return [*row.members for row in _list_inherited_rows(self.key)]

    @property
    def is_dynamic(self) -> bool:
        """Whether it may have members that the table does not list."""
        return any("*" in row.members for row in _list_inherited_rows(self.key))

    def find_member(self, name: str) -> Entry | None:
        matches = [row.members[name] for row in _list_inherited_rows(self.key) if name in row.members]
        if not matches:
            return None if self.is_class else find_module(f"{self.key}.{name}")
        minors = range(min(match.minors.start for match in matches), max(match.minors.stop for match in matches))
        keys = [] if self.is_class else [f"{self.key}:{name}", f"{self.key}.{name}", matches[0].key]
        return Entry(next((key for key in keys if key and _find_row(key)), ""), minors)

    def returns_own_class(self, method: str) -> bool:
        return method in _RETURNS_OWN_CLASS.get(self.name, "").split()


class _Row(NamedTuple):
    minors: range
    bases: list[str]
    members: dict[str, Entry]


def _parse_minors(span: str, default: range = TABLE_MINORS) -> range:
    first, _, last = span.lstrip("@").partition("-")
    return range(int(first), int(last) + 1) if span else default


@cache
def _find_row(key: str) -> _Row | None:
    text = _read_table()
    start = text.find(f"\n{key}\t") + 1
    if not start:
        return None
    _, span, bases, listing = text[start : text.index("\n", start)].split("\t")[:4]
    minors, members = _parse_minors(span), {}
    for member in listing.split():
        head, _, target = member.partition("=")
        name, _, member_span = head.partition("@")
        members[name] = Entry(target, _parse_minors(member_span, minors))
    return _Row(minors, bases.split(), members)


def _list_inherited_rows(key: str) -> list[_Row]:
    """Return the rows of `key` and its bases. A base that the table lacks may have any member."""
    keys, rows = [key], []
    for current_key in keys:
        rows.append(_find_row(current_key) or _Row(TABLE_MINORS, [], {"*": Entry("")}))
        keys += [base for base in rows[-1].bases if base not in keys]
    return rows


def find_module(name: str) -> Entry | None:
    row = _find_row(name)
    return Entry(name, row.minors) if row else None


def list_changed_modules(old_minor: int, new_minor: int) -> list[str]:
    """Return the modules that only one of the two versions has."""
    rows = [(name, _parse_minors(span)) for name, span in re.findall(r"(?m)^([\w.]+)\t(@\S+)", _read_table())]
    return [name for name, minors in rows if (old_minor in minors) != (new_minor in minors)]
