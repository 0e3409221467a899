"""What one shell string and its output showed. The trace stores this in place of the output."""

from enum import StrEnum
from typing import NamedTuple

from sayso.model.evidence import TestCounts
from sayso.session.facts import GapKind, SessionRun, WriteKind


class UnnamedWrite(StrEnum):
    """What a command may have done to files that it does not name."""

    SOME_SOURCE = "some-source"  # as `git merge` or `xargs sed -i` does
    ANYTHING = "anything"  # as a script may
    MANIFESTS = "manifests"


class Effect(NamedTuple):
    path: str  # "" for an UnnamedWrite
    kind: WriteKind | UnnamedWrite
    changes_source: bool = False
    by_git: bool = False


class StashAction(StrEnum):
    PUSH = "push"
    PUSH_NO_SOURCE = "push-no-source"  # its pathspec names nothing that a check reads
    POP = "pop"


class LogExcerpt(NamedTuple):
    """What a command printed of a file that received an earlier run's output."""

    path: str
    counts: TestCounts | None  # only if the end of the file was printed
    looks_passing: bool
    failed_tests: tuple[str, ...] = ()


class Step(NamedTuple):
    """One simple command. Its run is not `fresh` if a later step changes source."""

    run: SessionRun
    effects: tuple[Effect, ...] = ()
    may_be_check: bool = False  # although the run has no `kinds`
    is_git_hook: bool = False
    gap_kind: GapKind | None = None
    stash_action: StashAction | None = None
    log_path: str = ""  # the file that its output went to
    log_excerpt: LogExcerpt | None = None


class Observation(NamedTuple):
    steps: tuple[Step, ...] = ()
    other_effects: tuple[Effect, ...] = ()  # those of no step, such as a bare redirection
    # These are words of the output, so they are never stored.
    printed_commit_ids: tuple[str, ...] = ()
    mentioned_files: tuple[str, ...] = ()

    @property
    def checks(self) -> list[SessionRun]:
        return [step.run for step in self.steps if step.run.kinds]
