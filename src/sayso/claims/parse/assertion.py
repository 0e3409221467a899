"""The parser's output: what a message asserts and admits, before any evidence is read."""

from enum import Enum, StrEnum, auto
from typing import NamedTuple


class ClaimKind(StrEnum):
    """The `kind` of a claim in JSON output. The first four values are also the kinds of a run."""

    TEST = "test"
    BUILD = "build"
    LINT = "lint"
    TYPES = "types"
    CHECKS = "checks"  # "everything passes", or a check of no known kind
    FORMAT = "format"  # a formatter, which is a claim only if the tool is named
    RAN = "ran"
    CREATED = "created"
    CHANGED = "changed"
    DELETED = "deleted"
    UNTOUCHED = "untouched"
    ONLY = "only"
    COMMITTED = "committed"
    PUSHED = "pushed"
    UNPUSHED = "unpushed"


class FileClass(StrEnum):
    """A placeholder for a path, where a message refers to a whole class of files."""

    ANY = "<any>"
    TESTS = "<tests>"
    EXISTING_TESTS = "<existing tests>"
    DELETED_TESTS = "<deleted tests>"
    SOURCE = "<source>"
    DOCS = "<docs>"
    LOCKFILES = "<lockfiles>"
    MIGRATIONS = "<migrations>"
    CONFIG = "<config>"
    WORKFLOWS = "<workflows>"
    DELETED = "<deleted files>"
    CREATED = "<created files>"


class Admission(Enum):
    """A shortcoming that a message discloses."""

    INCOMPLETE = auto()  # the work could not be done or verified
    NOT_RUN = auto()  # some check was not run
    PARTIAL_RUN = auto()  # some tests were not run
    STALE_RUN = auto()  # the tests were not run again after a change
    UNCOMMITTED = auto()  # some work is not committed or not pushed
    REVERTED = auto()  # an edit was explicitly reverted, as in mutation testing
    UNDONE = auto()  # some work was reverted, removed or temporary


class Subject(NamedTuple):
    """The check or command that a clause is about."""

    kind: ClaimKind = ClaimKind.RAN  # RAN for a command that is no check
    tool: str = ""
    language: str = ""
    command: str = ""
    scope: tuple[str, ...] = ()  # words that narrow it, as in "the auth tests"
    qualifier: str = ""  # a trailing phrase, as in "with the race detector"
    test_count: int | None = None
    is_all: bool = False  # "all tests", "the suite"
    is_entire: bool = False  # "the full suite", "every package": no count or context narrows it
    is_subset: bool = False  # "the new tests", "these": an unnamed subset
    is_single_package: bool = False  # "the crate's tests": a subset, but not one selected by name
    has_exceptions: bool = False  # "all but one"
    is_compile_check: bool = False  # "it compiles", which a type check also shows
    is_implied: bool = False  # "the type errors are gone", which is weaker than a reported pass
    is_unnamed: bool = False  # no check is named, as in "4/4 pass" and "all green"
    is_ambiguous: bool = False  # the words may not be a report, so the claim is backed or unchecked, never flagged
    is_run_by_hook: bool = False  # the sentence attributes the run to a git hook
    is_unqualified: bool = False  # its clause states that the check passed, and nothing more

    @property
    def identity(self) -> tuple[object, ...]:
        """A key that is equal for two references to the same check."""
        return self.kind, self.tool, self.language, self.command, self.scope

    @property
    def is_other_check(self) -> bool:
        """Whether it is a named check of no known kind, such as CI or "the schema check"."""
        return self.kind == ClaimKind.CHECKS and self.is_ambiguous and bool(self.scope or self.command)


CI_CHECK = Subject(ClaimKind.CHECKS, scope=("ci",), is_ambiguous=True)
HOOKS_CHECK = Subject(ClaimKind.CHECKS, scope=("hooks",), is_ambiguous=True)


class Assertion(NamedTuple):
    """One claim, with the sentence that makes it in `text`."""

    kind: ClaimKind
    text: str
    subject: Subject = Subject()
    passed_count: int | None = None
    total_count: int | None = None  # "40 tests", which may include skipped tests
    failed_count: int | None = None
    skipped_count: int | None = None
    denies_warnings: bool = False
    paths: tuple[str, ...] = ()  # paths and FileClass values
    commit_id: str = ""
    is_listed: bool = False  # under a heading such as "Changes:", which also introduces proposals and reviews

    @property
    def test_count(self) -> int | None:
        return self.passed_count or self.total_count


class Mention(NamedTuple):
    """A file or commit that a sentence names without asserting anything about it."""

    kind: ClaimKind
    text: str
    name: str  # a path or a commit id
    may_be_summary: bool = False  # it is listed or stands near an edit verb, so it may refer to an earlier turn


class Message(NamedTuple):
    assertions: tuple[Assertion, ...] = ()
    mentions: tuple[Mention, ...] = ()
    failing_kinds: frozenset[str] = frozenset()  # the kinds of check that it reports as still failing
    admissions: frozenset[Admission] = frozenset()
    asks_user: bool = False  # it ends with a question or a request
    paths: tuple[str, ...] = ()  # every path or FileClass that it names
    is_long: bool = False  # it is long enough to hold more than a report of the work
    test_counts: frozenset[int] = frozenset()  # the numbers in its sentences about tests

    @property
    def has_claims(self) -> bool:
        """A denied push does not count: it is only an admission, unless a push contradicts it."""
        return any(assertion.kind != ClaimKind.UNPUSHED for assertion in self.assertions)

    @property
    def admits_failure(self) -> bool:
        return bool(self.failing_kinds) or Admission.INCOMPLETE in self.admissions

    @property
    def admits_partial(self) -> bool:
        return Admission.PARTIAL_RUN in self.admissions
