"""What ran, and what an agent said about it."""

from enum import StrEnum
from typing import NamedTuple


class Outcome(StrEnum):
    PASS = "pass"
    FAIL = "fail"
    UNKNOWN = "unknown"


class TestCounts(NamedTuple):
    """A test runner's own summary. Errors count as failures."""

    runner: str
    passed: int
    failed: int
    skipped: int

    @property
    def is_pass(self) -> bool:
        return self.passed > 0 and self.failed == 0

    @property
    def outcome(self) -> Outcome:
        if self.failed:
            return Outcome.FAIL
        return Outcome.PASS if self.passed else Outcome.UNKNOWN


class Run(NamedTuple):
    """One command that ran, as far as the record shows."""

    command: str
    directory: str  # relative to the repo root
    kinds: tuple[str, ...]  # any of "test", "build", "lint", "types"; none for other commands
    outcome: Outcome
    measured_by: str  # "sayso" waited for it, or a "host" reported it
    whole: bool = True  # false when it selected only some tests or files
    counts: TestCounts | None = None
    record: str = ""  # its location, such as "trace #12" or "line 840"
    fresh: bool = True  # false once a source file changed after it


class ClaimStatus(StrEnum):
    BACKED = "backed"
    CONTRADICTED = "contradicted"
    STALE = "stale"
    NO_EVIDENCE = "no-evidence"
    UNCHECKED = "unchecked"  # the record cannot tell


class Claim(NamedTuple):
    """One assertion in an agent's message, verified against the record."""

    kind: str
    text: str  # the clause that makes it
    status: ClaimStatus
    reason: str
    record: str = ""

    @property
    def ok(self) -> bool:
        return self.status in (ClaimStatus.BACKED, ClaimStatus.UNCHECKED)
