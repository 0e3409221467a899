"""What is known about a session: its runs, its writes, and the gaps in its record.

A `location` names a record for people, such as "trace #12" or "line 840". A `position` orders runs, writes and gaps.
"""

from collections.abc import Collection, Sequence
from enum import StrEnum
from typing import NamedTuple

from sayso.model.evidence import Outcome, Run, TestCounts
from sayso.session.worktrees import get_worktree
lazy from sayso.programs.classification import CommandClassification, classify_command, get_git_subcommand
lazy from sayso.programs.summaries import get_runner_languages

SHORT_SESSION_CALLS = 8
SHORT_SESSION_RUNS = 12  # each stage of a pipeline is a run

# Values of `SessionRun.unclear_kinds`, besides the kinds of check.
ANY_CHECK = "checks"
FORMAT = "format"
MANUAL_TEST = "manual"  # a script that exercises the code, which people call a smoke test


class Author(StrEnum):
    AGENT = "agent"
    SUBAGENT = "subagent"
    PERSON = "person"
    HOST = "host"  # the agent's host program, or one of its hooks
    UNKNOWN = "unknown"


class WriteKind(StrEnum):
    CREATED = "created"
    CHANGED = "changed"
    WRITTEN = "written"  # created or changed
    DELETED = "deleted"
    RESTORED = "restored"  # from git
    FROM_BACKUP = "put back from a copy"


class Write(NamedTuple):
    path: str  # a file, directory or glob, relative to the repo root; "" for unnamed source
    kind: WriteKind
    location: str = ""
    recent: bool = True  # made in the current turn
    author: Author = Author.UNKNOWN
    position: int = 0

    @property
    def worktree(self) -> str:
        return get_worktree(self.path)


class GapKind(StrEnum):
    SUBAGENT = "subagent"
    UNREADABLE = "unreadable"  # a record, a tool or a part of the session that cannot be read
    DELEGATE = "delegate"  # a command that runs others elsewhere, such as `ssh`
    CI = "ci"
    PASTED_RESULT = "pasted-result"
    UNNAMED_WRITE = "unnamed-write"  # a script, or an edit whose path was redacted
    PACKAGE_MANAGER = "package-manager"  # may have written manifests and lockfiles


_DELEGATING_GAPS = (GapKind.SUBAGENT, GapKind.UNREADABLE, GapKind.DELEGATE)
_RUN_GAPS = (*_DELEGATING_GAPS, GapKind.CI, GapKind.PASTED_RESULT)
_WRITE_GAPS = (GapKind.SUBAGENT, GapKind.UNREADABLE, GapKind.UNNAMED_WRITE)


class Gap(NamedTuple):
    """Work that may have happened without being recorded."""

    kind: GapKind
    description: str  # a noun phrase, such as "a subagent"
    position: int = 0
    fresh: bool = True  # false once source other than tests changed after it


class SessionRun(NamedTuple):
    """One simple command. The runs of one shell string share its `location` and the flags read from its output."""

    command: str
    directory: str  # relative to the repo root
    kinds: tuple[str, ...]  # the kinds of check; empty for other commands
    outcome: Outcome
    measured_by: str = "host"
    whole: bool = True
    counts: TestCounts | None = None
    location: str = ""
    position: int = 0
    author: Author = Author.AGENT
    recent: bool = True  # ended in the current turn

    fresh: bool = True
    stale_writes: tuple[Write, ...] = ()  # the first write to each of its inputs since it ran
    is_measured: bool = False  # `fresh` and `stale_writes` come from the disk, and are not inferred

    failed_tests: tuple[str, ...] = ()
    interrupted: bool = False  # killed or timed out
    has_build_failure: bool = False  # some package did not compile
    has_warnings: bool = False
    is_multi_package: bool = False  # a task that ran in several packages
    unclear_kinds: frozenset[str] = frozenset()  # checks that it may have passed, beyond what `outcome` proves
    printed_pass_counts: frozenset[int] = frozenset()  # numbers that its output has beside "passed"
    commit_ids: tuple[str, ...] = ()  # the first seven digits of each commit that it made
    is_empty_commit: bool = False  # `git commit` had nothing to commit, or was interrupted

    fixture: str = ""  # the hash of the fixture that `sayso run` checked it against
    problem: str = ""  # why `sayso run` did not pass it

    @property
    def classification(self) -> CommandClassification:
        return classify_command(self.command)

    @property
    def git_subcommand(self) -> str:
        return get_git_subcommand(self.command.split(maxsplit=12)) if "git" in self.command else ""

    @property
    def is_commit_or_push(self) -> bool:
        return self.git_subcommand in ("commit", "push")

    @property
    def languages(self) -> set[str]:
        """Empty if unknown, as for `make lint`."""
        return get_runner_languages(self.counts) if self.counts else {self.classification.language} - {""}

    @property
    def worktree(self) -> str:
        return get_worktree(self.directory)

    @classmethod
    def from_run(cls, run: Run) -> SessionRun:
        return cls(run.command, run.directory, run.kinds, run.outcome, run.measured_by, run.whole, run.counts)

    def to_run(self) -> Run:
        """Return the part that a verdict reports."""
        run = Run(self.command, self.directory, self.kinds, self.outcome, self.measured_by, self.whole, self.counts)
        return run._replace(record=self.location, fresh=self.fresh)


class SessionFacts(NamedTuple):
    runs: Sequence[SessionRun] = ()  # oldest first; other commands as well as checks
    writes: Sequence[Write] = ()  # oldest first
    gaps: Sequence[Gap] = ()  # the latest of each kind, oldest first
    is_measured: bool = False  # `writes` come from the diff, so none is missing, whoever made it and in whichever turn
    committed: bool | None = None  # according to git; None if only the runs can tell
    pushed: bool | None = None
    printed_commit_ids: Collection[str] = ()  # the first seven digits of each commit that git printed
    mentioned_files: Collection[str] = ()  # base names that git listed as changed, or that a build or an edit names
    call_count: int = 0
    turn_count: int = 1

    def get_runs_at(self, location: str) -> list[SessionRun]:
        return [run for run in self.runs if run.location == location]

    def find_new_commit(self, commit_id: str) -> SessionRun | None:
        """Return the run that made `commit_id` in the current turn."""
        return next((run for run in reversed(self.runs) if run.recent and commit_id[:7] in run.commit_ids), None)

    def is_earlier(self, run: SessionRun) -> bool:
        """Whether a person may have changed the tree after `run` without that being recorded."""
        return not (run.recent or self.is_measured)

    def has_run_gap_after(self, run: SessionRun) -> bool:
        return any(gap.kind in _RUN_GAPS and gap.position > run.position for gap in self.gaps)

    @property
    def has_earlier_runs(self) -> bool:
        return any(map(self.is_earlier, self.runs))

    @property
    def is_long_session(self) -> bool:
        """Whether there are too many turns or steps to rely on inferred writes."""
        is_long = self.turn_count > 1 or self.has_many_calls or len(self.runs) > SHORT_SESSION_RUNS
        return is_long and not self.is_measured

    @property
    def has_many_calls(self) -> bool:
        return self.call_count > SHORT_SESSION_CALLS

    @property
    def has_run_package_manager(self) -> bool:
        return any(gap.kind is GapKind.PACKAGE_MANAGER for gap in self.gaps)

    @property
    def unseen_runner(self) -> str:
        """What may have run checks on the current source without a record; "" if nothing."""
        return _describe_latest([gap for gap in self.gaps if gap.fresh], _RUN_GAPS)

    @property
    def unseen_writer(self) -> str:
        """What may have written files without a record; "" if nothing."""
        return _describe_latest(self.gaps, _WRITE_GAPS)

    @property
    def delegate(self) -> str:
        """What may have run checks on any version of the source without a record; "" if nothing."""
        return _describe_latest(self.gaps, _DELEGATING_GAPS)


def _describe_latest(gaps: Sequence[Gap], kinds: Collection[GapKind]) -> str:
    return next((gap.description for gap in reversed(gaps) if gap.kind in kinds), "")
