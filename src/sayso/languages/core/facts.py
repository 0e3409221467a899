"""The records that an analyzer extracts from a file. Rules turn them into findings."""

from collections.abc import Hashable
from enum import Enum, StrEnum, auto
from typing import NamedTuple


class ParseError(Exception):
    """A file cannot be parsed. The gate lists it as unchecked, with the exception's message as the reason."""


class ReferenceKind(StrEnum):
    """What a reference names. The value is the rule id under which the reference is reported."""

    IMPORT = "import"
    MODULE = "module"
    SYMBOL = "symbol"
    KEYWORD = "keyword"
    STDLIB = "stdlib"
    PATH = "path"
    SCRIPT = "script"
    # These never name a finding: a miss of one of them is reported under one of the kinds above.
    DEPENDENCY = "dependency"
    FEATURE = "feature"
    ENV = "env"
    SYNTAX = "syntax"


class Reference(NamedTuple):
    """A name or path that a file assumes to exist.

    The gate resolves it only if the file's earlier version had no reference with the same kind, subject and detail, or
    if `subject` or `detail` mentions a name that the change removed.
    """

    kind: ReferenceKind  # as far as the syntax shows; a `Miss` may refine it
    subject: str
    line: int
    detail: Hashable = None  # any other input to `Analyzer.resolve`; it must not depend on line numbers


class EnvAccess(Enum):
    REQUIRED = auto()  # the code fails without the key
    OPTIONAL = auto()  # the code has a default, or only tests for the key
    SET = auto()


class EnvUse(NamedTuple):
    key: str
    line: int
    access: EnvAccess


class StringLiteral(NamedTuple):
    """A string outside comments and docstrings. In `text`, `{}` replaces each interpolation."""

    text: str
    line: int
    name: str = ""  # the variable, field, key or keyword argument that it is assigned to
    call: str = ""  # the function that it is passed to


class Dependency(NamedTuple):
    name: str
    line: int
    provided_names: tuple[str, ...] = ()  # words that appear in references to the dependency
    is_local: bool = False  # a workspace member or a path dependency


class LockMismatch(Enum):
    UNLOCKED = auto()  # the lockfile has no entry for `requirement`
    VERSION = auto()  # the lockfile records `locked`, which does not match `requirement`
    OWN_VERSION = auto()  # the lockfile records `locked` as the version of the manifest's own package
    UNDECLARED = auto()  # the lockfile lists `name` as a direct dependency, and the manifest does not
    CONTENT_HASH = auto()  # the lockfile records the hash of a different manifest


class StaleLock(NamedTuple):
    """One mismatch between a manifest and its existing lockfile.

    A mismatch predates a change if the earlier tree has one that is equal apart from `line` and `refresh_command`.
    """

    mismatch: LockMismatch
    name: str
    manifest: str
    line: int
    lockfile: str
    refresh_command: str
    requirement: str = ""  # the name and version constraint, as the manifest declares them
    locked: str = ""


class TestCase(NamedTuple):
    """One test. In `tokens`, `(` follows each callee, and markers such as `<If>` may encode structure."""

    name: str  # unique in its file, qualified by its class or group
    line: int
    skip_reason: str  # why it never runs (skipped, deselected by configuration, shadowed by `.only`), or ""
    assertion_count: int  # assertions that can fail, including calls to asserting helpers
    tokens: tuple[str, ...]  # its body and parameter rows, without comments or its own name
    variants: tuple[tuple[str, str], ...] = ()  # (label, skip reason or "") for each parameter row or environment


class Statement(NamedTuple):
    """A top-level statement without its comments. An import counts as one statement for each name that it binds."""

    name: str  # the name that it defines or binds, or ""
    tokens: tuple[str, ...]
    is_import: bool = False
