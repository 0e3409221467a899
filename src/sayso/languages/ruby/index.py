"""Where the repo defines a constant, and what a class or module inherits. Any file may reopen any class."""

import re
from collections.abc import Iterator
from functools import cache, cached_property
from typing import NamedTuple

from sayso.languages.core.facts import ParseError
from sayso.languages.ruby import SOURCES, stdlib
from sayso.languages.ruby.outline import TOP_LEVEL, ClassBody, Nesting, get_class_bodies
from sayso.languages.ruby.source import read_source
from sayso.languages.ruby.stdlib import MemberKind
from sayso.tree.base import Tree

_MAX_FILES_TO_SCAN = 600  # above this, one search for each name costs less than reading every file
_MAX_ANCESTORS = 40


class Ancestors(NamedTuple):
    """A class or module with its superclasses and mixins."""

    bodies: list[tuple[str, ClassBody]]  # with the file of each
    stdlib_names: list[str]
    unknown_reason: str = ""  # why it may have members that none of these lists
    has_external: bool = False  # an ancestor comes from a gem

    @property
    def searched_files(self) -> list[str]:
        return list(dict.fromkeys(file for file, _ in self.bodies))[:6] or ["every Ruby file in the repo"]

    def merge(self, other: Ancestors) -> Ancestors:
        reason, has_external = self.unknown_reason or other.unknown_reason, self.has_external or other.has_external
        return Ancestors(self.bodies + other.bodies, self.stdlib_names + other.stdlib_names, reason, has_external)


class Index:
    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.read_text = cache(lambda file: tree.read_text(file) or "")
        self.unparsed_files: dict[str, str] = {}  # by the unqualified name of a constant that each may define
        self._get_mentions = cache(self._find_mentions)
        self._bodies_by_basename: dict[str, list[tuple[str, ClassBody]]] = {}
        self._ancestors: dict[str, Ancestors] = {}

    @cached_property
    def _source_paths(self) -> list[str]:
        return sorted(path for path in self.tree.paths if path.endswith((*SOURCES, "Rakefile")))

    def _find_mentions(self, word: str) -> list[str]:
        files = self._source_paths
        if len(files) > _MAX_FILES_TO_SCAN:
            files = self.tree.search([word], [f"*{suffix}" for suffix in SOURCES])
        return [file for file in files if word in self.read_text(file)]

    def find_files(self, word: str, pattern: str) -> Iterator[str]:
        """Yield the Ruby files that contain `word` and match `pattern`."""
        return (file for file in self._get_mentions(word) if re.search(pattern, self.read_text(file)))

    def find_file(self, word: str, pattern: str) -> str:
        return next(self.find_files(word, pattern), "")

    def find_bodies(self, name: str) -> list[tuple[str, ClassBody]]:
        return [(file, body) for file, body in self._find_candidates(name) if body.name == name]

    def find_defining_file(self, name: str) -> str:
        """Return the file that defines the constant whose full name is `name`, or ""."""
        files = (file for file, body in self._find_candidates(name) if name == body.name or name in body.constants)
        return next(files, "")

    def resolve_constant(self, text: str, nesting: Nesting) -> str:
        """Return the full name of the constant path `text` as seen from `nesting`, or "" if the repo lacks it."""
        prefix, *segments = text.removeprefix("::").split("::")
        name = self._resolve_unqualified(prefix, () if text.startswith("::") else nesting)
        for segment in segments:
            # The repo may define `Gem::Name` without defining `Gem`.
            prefix = f"{name or prefix}::{segment}"
            if self.find_defining_file(prefix):
                name = prefix
            elif name:
                name = self._resolve_inherited(name, segment)
        return name

    def _resolve_unqualified(self, name: str, nesting: Nesting) -> str:
        for scope in reversed(nesting):
            if self.find_defining_file(f"{scope}::{name}"):
                return f"{scope}::{name}"
        for owner in (*nesting[-1:], TOP_LEVEL):
            if full_name := self._resolve_inherited(owner, name):
                return full_name
        return name if self.find_defining_file(name) else ""

    def _resolve_inherited(self, owner: str, name: str) -> str:
        bodies = self.get_ancestors(owner).bodies if self._find_candidates(name) else []
        return next(filter(self.find_defining_file, (f"{body.name}::{name}" for _, body in bodies)), "")

    def get_ancestors(self, name: str) -> Ancestors:
        if name not in self._ancestors:
            self._ancestors[name] = Ancestors([], [])  # ends the recursion for a class that inherits from itself
            bodies = self.find_bodies(name)
            reason = next((body.unknown_reason for _, body in bodies if body.unknown_reason), "")
            ancestors = Ancestors(bodies, [], reason)
            for _, body in bodies:
                parents = [(mixin, body.nesting) for mixin in (*body.included, *body.extended)]
                for parent, nesting in (*parents, (body.superclass, body.nesting[:-1])):
                    if parent:
                        ancestors = ancestors.merge(self._resolve_parent(name, parent, nesting, len(ancestors.bodies)))
            self._ancestors[name] = ancestors
        return self._ancestors[name]

    def _resolve_parent(self, child: str, parent: str, nesting: Nesting, ancestor_count: int) -> Ancestors:
        name = self.resolve_constant(parent, nesting) if re.fullmatch(r"[\w:]+", parent) else ""
        if name and self.find_bodies(name) and not stdlib.has_class(name) and ancestor_count < _MAX_ANCESTORS:
            return self.get_ancestors(name)
        name = parent.removeprefix("::")
        if stdlib.has_class(name) and "method_missing" not in stdlib.get_members(name, MemberKind.INSTANCE_METHOD):
            return Ancestors([], [name])
        return Ancestors([], [], f"{child} may inherit it from {parent}", has_external=True)

    def _find_candidates(self, name: str) -> list[tuple[str, ClassBody]]:
        """Return the class bodies of every file that seems to define a constant with the last segment of `name`."""
        basename = name.rpartition("::")[2]
        if basename not in self._bodies_by_basename:
            # Each alternative starts with a literal, which lets `re` skip most positions.
            pattern = rf"class\s+[\w:]*\b{basename}\b|module\s+[\w:]*\b{basename}\b|autoload\W+{basename}\b"
            pattern += rf"|{basename}(?<=\b{basename})\b[\w, ]*(\|\|)?=[^=~>]"
            bodies = self._bodies_by_basename[basename] = []
            for file in self.find_files(basename, pattern):
                try:
                    source = read_source(self.tree, file)
                except ParseError:
                    self.unparsed_files[basename] = file
                    continue
                if source.root.has_error:
                    self.unparsed_files[basename] = file
                bodies += [(file, body) for body in get_class_bodies(source)]
        return self._bodies_by_basename[basename]
