"""A session's runs in order, each with the writes that have made it stale."""

from collections.abc import Sequence
from typing import NamedTuple

from sayso.session.facts import SessionRun, Write, WriteKind
from sayso.session.observation import StashAction
lazy from sayso.session.inputs import makes_stale

MAX_RUNS = 200  # this many of the latest checks are kept, and as many other commands
MAX_STALE_WRITES = 20  # for each run; past this, nothing makes it fresh again


class SourceChange(NamedTuple):
    write: Write
    is_first: bool = False  # the session had not written the file before
    replacement: tuple[int, int] | None = None  # hashes of the old and the new text, if this is the file's only edit


class Entry:
    """A run, with the state from which its freshness is derived."""

    def __init__(self, run: SessionRun, *, may_be_check: bool = False, time: float = 0) -> None:
        self.run = run
        self.time = time
        self.tree: str | None = None  # the snapshot that it ran on; "" if lost, None if none was taken
        self.rewritten_paths: Sequence[str] = ()
        self.changes: dict[str, SourceChange] = {}  # by path
        self.is_commit_or_push = run.is_commit_or_push
        self.can_go_stale = bool(run.kinds or self.is_commit_or_push or may_be_check or run.classification.task)

    def set_measured_writes(self, writes: Sequence[Write] | None) -> None:
        """Override what was inferred. `writes` is None if the run is stale for an unknown reason."""
        is_fresh = writes is not None and not writes
        self.run = self.run._replace(fresh=is_fresh, stale_writes=tuple(writes or ()), is_measured=True)


class Timeline:
    def __init__(self) -> None:
        self.entries: list[Entry] = []
        self._open_entries: list[Entry] = []  # those that a write can still affect
        self._stashed_entries: list[Entry] | None = None  # those that ran while the work is stashed
        self._empty_stash_count = 0
        self._has_uncommitted_work = False
        self._has_committed = False
        self._is_on_other_branch = False

    def get_runs(self) -> list[SessionRun]:
        return [entry.run if entry.run.is_measured else self._infer_freshness(entry) for entry in self.entries]

    def _infer_freshness(self, entry: Entry) -> SessionRun:
        stashed = self._stashed_entries
        ran_on_stashed_work = stashed is not None and bool(entry.run.kinds) and entry not in stashed
        writes = tuple(change.write for change in entry.changes.values())
        is_fresh = not writes and not ran_on_stashed_work
        if is_fresh and entry.run.fresh:
            return entry.run
        return entry.run._replace(fresh=is_fresh, stale_writes=writes)

    def has_run_in(self, worktree: str) -> bool:
        return any(entry.run.worktree == worktree for entry in self._open_entries)

    def add_entry(self, entry: Entry) -> None:
        if entry.is_commit_or_push:
            self._has_uncommitted_work, self._has_committed = False, True
        self.entries.append(entry)
        if entry.can_go_stale:
            self._open_entries.append(entry)
            if self._stashed_entries is not None:
                self._stashed_entries = [*self._stashed_entries[-MAX_RUNS:], entry]
        if len(self.entries) > 3 * MAX_RUNS:
            self._prune_entries()

    def _prune_entries(self) -> None:
        checks = [entry for entry in self.entries if entry.can_go_stale]
        snapshotted = [entry for entry in self.entries if entry.tree is not None]
        retained = {*checks[-MAX_RUNS:], *snapshotted[-MAX_RUNS:], *self.entries[-MAX_RUNS:]}
        self.entries = [entry for entry in self.entries if entry in retained]
        self._open_entries = [entry for entry in self._open_entries if entry in retained]

    def switch_branch(self) -> None:
        """Ignore the changes that follow a checkout if all work is committed, since claims are about that work."""
        self._is_on_other_branch = self._has_committed and not self._has_uncommitted_work

    def add_source_change(self, change: SourceChange) -> None:
        write = change.write
        if write.path and write.kind != WriteKind.RESTORED:
            self._is_on_other_branch = False
        if self._is_on_other_branch:
            return
        self._has_uncommitted_work |= bool(write.path)
        for entry in self._open_entries:
            earlier = entry.changes.get(write.path)
            if earlier and _is_revert(change, earlier):
                del entry.changes[write.path]
            elif earlier:
                entry.changes[write.path] = earlier._replace(replacement=None)
            elif makes_stale(write, entry.run):
                entry.changes[write.path] = change
        self._open_entries = [
            entry for entry in self._open_entries if len(entry.changes) < MAX_STALE_WRITES and "" not in entry.changes
        ]

    def add_prose_change(self, write: Write) -> None:
        """Prose leaves checks fresh, but is missing from an earlier commit."""
        for entry in self._open_entries:
            if entry.is_commit_or_push and len(entry.changes) < MAX_STALE_WRITES:
                entry.changes.setdefault(write.path, SourceChange(write))

    def apply_stash(self, action: StashAction, location: str) -> None:
        """Runs between `git stash` and `git stash pop` tested other source. Those before it are fresh again."""
        change = SourceChange(Write("", WriteKind.CHANGED, location))
        if action is StashAction.PUSH and self._has_uncommitted_work:
            self._stashed_entries = []
        elif action is not StashAction.POP:
            self._empty_stash_count += 1
        elif self._stashed_entries is not None:
            for entry in self._stashed_entries:
                entry.changes[""] = change
            self._stashed_entries = None
        elif self._empty_stash_count:
            self._empty_stash_count -= 1
        else:
            self.add_source_change(change)


def _is_revert(change: SourceChange, earlier: SourceChange) -> bool:
    """Whether `change` deletes a scratch file or undoes an experiment, leaving the source as it was tested."""
    match change.write.kind:
        case WriteKind.DELETED:
            return earlier.is_first and earlier.write.kind not in (WriteKind.CHANGED, WriteKind.DELETED)
        case WriteKind.RESTORED:
            return earlier.is_first
        case WriteKind.FROM_BACKUP:
            return True
    return change.replacement is not None and change.replacement[::-1] == earlier.replacement
