"""The input of the decision table: one claim, and what the record shows about it."""

from collections.abc import Sequence
from enum import Flag, auto
from typing import NamedTuple

from sayso.claims.parse.assertion import Assertion, ClaimKind, Message, Subject
from sayso.model.evidence import Outcome
from sayso.programs.tools import BUILD, LINT, TEST, TYPES
from sayso.session.facts import SessionFacts, SessionRun

NULL_RUN = SessionRun("", ".", (), Outcome.UNKNOWN)


class EvidenceKind(Flag):
    CONFIRMED = auto()
    # For a claim that a check passed:
    FAILED = auto()  # it failed, or ran no tests
    MISMATCH = auto()  # it reported other counts, or warnings
    STALE = auto()  # it passed before a later edit
    PARTIAL = auto()  # a subset or another project passed
    NO_RESULT = auto()  # it ran, and its outcome is unknown
    NO_RUN = auto()
    # For a claim about files, git or a command:
    UNCHANGED = auto()  # no write conflicts with "untouched" or "only"
    CONFLICT = auto()  # a write or a command shows the opposite
    OUTDATED = auto()  # the work changed after the commit or push
    NO_ACTION = auto()  # no such write or git command
    NO_COMMAND = auto()
    INCONCLUSIVE = auto()  # the record neither confirms nor refutes it


class Evidence(NamedTuple):
    kind: EvidenceKind
    reason: str
    run: SessionRun = NULL_RUN  # the run that it cites
    location: str = ""  # of the cited record, if that is not a run


class ClaimContext(NamedTuple):
    assertion: Assertion
    message: Message
    facts: SessionFacts
    evidence: Evidence = Evidence(EvidenceKind.INCONCLUSIVE, "")

    @property
    def subject(self) -> Subject:
        return self.assertion.subject

    @property
    def run(self) -> SessionRun:
        return self.evidence.run

    @property
    def later_runs(self) -> Sequence[SessionRun]:
        """The runs after the cited run, or every run if none is cited."""
        runs = self.facts.runs
        return runs[runs.index(self.run) + 1 :] if self.run in runs else runs

    @property
    def counts_cited_run(self) -> bool:
        """Whether the claimed count identifies the cited run. If tests failed in it, they are counted as passes."""
        counts = self.run.counts
        if counts is None or not counts.passed:
            return False
        if self.evidence.kind is EvidenceKind.FAILED:
            return self.run.fresh and self.assertion.passed_count == counts.passed + counts.failed > counts.passed
        return self.evidence.kind is EvidenceKind.STALE and self.assertion.test_count == counts.passed

    @property
    def is_about_git(self) -> bool:
        return self.assertion.kind in (ClaimKind.COMMITTED, ClaimKind.PUSHED)

    @property
    def is_long_work(self) -> bool:
        """Whether the message or the session is long enough to hold more than one task and its report."""
        is_about_check = self.assertion.kind in (TEST, BUILD, LINT, TYPES, ClaimKind.CHECKS)
        return self.message.is_long or self.facts.is_long_session or (is_about_check and self.facts.has_many_calls)
