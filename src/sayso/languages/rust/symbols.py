"""The symbols that a path or an expression can denote, and the result of looking one up."""

from typing import NamedTuple, TypeGuard

from tree_sitter import Node

from sayso.languages.rust.expressions import WrapperKind
from sayso.languages.rust.layout import FileScope
from sayso.languages.rust.manifest import Requirement
from sayso.languages.rust.syntax import get_name

# A `FileScope` denotes a module, and None a symbol that exists but cannot be inspected.
type Symbol = FileScope | Definition | StdItem | Wrapper | None


class Definition(NamedTuple):
    """An item of the repo other than a module. A type also stands for the values of that type."""

    location: FileScope
    node: Node
    parent_node: Node | None = None  # the impl, trait, struct or enum that it is a member of

    @property
    def name(self) -> str:
        return get_name(self.node, "name")


class StdItem(NamedTuple):
    path: str
    return_type: str = ""  # known only for constructors


class Wrapper(NamedTuple):
    kind: WrapperKind
    outer: Symbol
    inner: Symbol


class Unresolved(NamedTuple):
    name: str
    owner: FileScope | Definition | StdItem
    is_first_segment: bool = False  # if so, `owner` is the scope that contains the path
    is_private: bool = False


class Lookup(NamedTuple):
    """A symbol, the reason why its existence is unknown, or the name that is certainly unresolved."""

    symbol: Symbol = None
    unknown_reason: str = ""
    unresolved: Unresolved | None = None
    is_foreign: bool = False  # it comes from a crate whose source is not in the repo
    dependency: Requirement | None = None  # the dependency that the path starts with


OPAQUE = Lookup()


def fail_lookup(name: str, owner: FileScope | Definition | StdItem, unknown_reason: str = "") -> Lookup:
    """Return that `owner` lacks `name`, unless `unknown_reason` explains why it may have it."""
    return Lookup(unknown_reason=unknown_reason) if unknown_reason else Lookup(unresolved=Unresolved(name, owner))


def is_definition(symbol: Symbol, *node_types: str) -> TypeGuard[Definition]:
    return isinstance(symbol, Definition) and symbol.node.type in node_types
