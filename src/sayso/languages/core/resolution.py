"""The result of resolving a reference. It is data only: `sayso.rules.messages` turns a `Miss` into text."""

from collections.abc import Collection, Iterable, Sequence
from enum import Enum, auto
from typing import NamedTuple
lazy from difflib import get_close_matches

from sayso.languages.core.facts import ReferenceKind

MAX_NEAR_MATCHES = 4


class Status(Enum):
    FOUND = auto()
    MISSING = auto()  # the only status that stops a change, so it requires certainty
    UNKNOWN = auto()


class MissKind(Enum):
    PATH = auto()  # the file `name` does not exist; `owner` is its nearest existing directory
    MODULE = auto()  # the repo has no module `name`; `owner` is the directory or package that was searched
    UNDEFINED = auto()  # the unqualified `name` is not bound in the scope `owner`
    MEMBER = auto()  # the module, type or object `owner` has no member `name`
    PRIVATE = auto()  # `name` exists, but only `owner` may use it
    SIGNATURE = auto()  # a call or literal does not match the declaration of `name` in `owner`, as `detail` explains
    PARAMETER = auto()  # the function or type `owner` accepts no parameter `name`
    TASK = auto()  # the task file `owner` has no target or script `name`
    UNDECLARED = auto()  # `manifest` declares no dependency that supplies `name`
    INDIRECT = auto()  # `name` is undeclared, but `owner` (such as a lockfile) installs it
    STDLIB = auto()  # no version of the standard library `owner` has `name`
    VERSION = auto()  # `manifest` targets the runtime version `owner`, which lacks `name`


_DEFAULT_RULES = {
    MissKind.PATH: ReferenceKind.PATH,
    MissKind.MODULE: ReferenceKind.MODULE,
    MissKind.UNDEFINED: ReferenceKind.SYMBOL,
    MissKind.MEMBER: ReferenceKind.SYMBOL,
    MissKind.PRIVATE: ReferenceKind.SYMBOL,
    MissKind.SIGNATURE: ReferenceKind.KEYWORD,
    MissKind.PARAMETER: ReferenceKind.KEYWORD,
    MissKind.TASK: ReferenceKind.SCRIPT,
    MissKind.UNDECLARED: ReferenceKind.IMPORT,
    MissKind.INDIRECT: ReferenceKind.IMPORT,
    MissKind.STDLIB: ReferenceKind.STDLIB,
    MissKind.VERSION: ReferenceKind.STDLIB,
}


class Miss(NamedTuple):
    """What a reference lacks. `MissKind` defines the meaning of `name`, `owner` and `manifest` for each kind."""

    kind: MissKind
    name: str
    owner: str = ""
    noun: str = ""  # the language's term for what `name` is, such as "method" or "crate"
    manifest: str = ""
    searched: Sequence[str] = ()
    candidates: Collection[str] = ()  # the names that exist where `name` was expected
    detail: str = ""  # a language-specific clause that completes the message
    advice: str = ""  # a language-specific sentence that replaces the kind's advice
    # Each of these overrides a default:
    subject: str = ""  # the reference's subject
    rule: ReferenceKind | None = None  # the kind's rule
    near: Sequence[str] | None = None  # the candidates that resemble `name`
    excerpt: str = ""  # the list of candidates

    def get_rule(self) -> ReferenceKind:
        return self.rule or _DEFAULT_RULES[self.kind]


class Resolution(NamedTuple):
    """Create one with `found`, `missing` or `unknown`."""

    status: Status
    explanation: str = ""  # the evidence if FOUND, and the reason if UNKNOWN
    miss: Miss | None = None

    @staticmethod
    def found(evidence: str = "", warning: Miss | None = None) -> Resolution:
        """`evidence` locates the definition, unless that is obvious. `warning` is reported as a leaf B note."""
        return Resolution(Status.FOUND, evidence, warning)

    @staticmethod
    def missing(miss: Miss) -> Resolution:
        return Resolution(Status.MISSING, miss=miss)

    @staticmethod
    def unknown(reason: str, if_removed: Miss | None = None) -> Resolution:
        """`if_removed` is reported only if the reference was found before the change."""
        return Resolution(Status.UNKNOWN, reason, if_removed)

    @property
    def is_found(self) -> bool:
        return self.status is Status.FOUND

    @property
    def is_missing(self) -> bool:
        return self.status is Status.MISSING

    @property
    def rule(self) -> ReferenceKind | None:
        return self.miss.get_rule() if self.miss else None


def find_near_matches(name: str, candidates: Iterable[str]) -> tuple[str, ...]:
    return tuple(get_close_matches(name, sorted(set(candidates)), n=MAX_NEAR_MATCHES, cutoff=0.6))
