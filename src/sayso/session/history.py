"""The checks in the trace, each compared with the tree as it is now."""

from collections.abc import Collection, Iterator, Sequence
from functools import cached_property

from sayso.model.pin import Project
from sayso.session import trace_adapter
from sayso.session.events import Event, ObservationEvent, RunEvent, SnapshotDiffEvent
from sayso.session.facts import SessionRun, Write, WriteKind
from sayso.session.ownership import filter_sources
from sayso.session.reducer import Session
from sayso.trace.base_records import Record
from sayso.trace.reader import Damage, find_damage
from sayso.trace.records import RunRecord
from sayso.tree.dotenv import is_real_env
from sayso.tree.snapshot import EntryChange, Snapshot, load_snapshot, take_snapshot

MAX_TREES_COMPARED = 4  # for each kind of run in each directory; a run on an older tree is stale


class History:
    """Reads the trace and the disk on first use.

    With `attempt_ids`, only those attempts count. Without it, no run counts if the trace is damaged.
    """

    def __init__(self, root: str, projects: Sequence[Project], attempt_ids: Collection[str] | None = None) -> None:
        self._root = root
        self._projects = projects
        self._attempt_ids = attempt_ids

    @cached_property
    def damage(self) -> Damage | None:
        return find_damage(self._root) if self._attempt_ids is None else None

    @cached_property
    def snapshot(self) -> Snapshot:
        return take_snapshot(self._root)

    @cached_property
    def runs(self) -> list[SessionRun]:
        """The runs that were recorded with a snapshot, oldest first."""
        return [run for run in self.create_session().get_facts().runs if run.is_measured]

    def create_session(self, session_id: str | None = None) -> Session:
        """Reduce the checks of all sessions and, with `session_id`, everything else that that session did."""
        events = self._check_events
        if session_id is not None and not self.damage:
            records = [*self._check_records, *trace_adapter.load_session_records(self._root, session_id)]
            by_number = {record.number: record for record in records}
            records = [by_number[number] for number in sorted(by_number)]
            events = list(trace_adapter.iter_events(self._root, records, session_id))
        return Session(self._root, [*events, self._snapshot_diff])

    def find_run_record(self, run: SessionRun) -> RunRecord | None:
        return next((record for record in self._iter_run_records() if record.location == run.location), None)

    @cached_property
    def _check_records(self) -> Sequence[Record]:
        return [] if self.damage else trace_adapter.load_check_records(self._root, self._attempt_ids)

    @cached_property
    def _check_events(self) -> list[Event]:
        return list(trace_adapter.iter_events(self._root, self._check_records))

    def _iter_run_records(self) -> Iterator[RunRecord]:
        return (record for record in self._check_records if isinstance(record, RunRecord))

    @cached_property
    def _snapshot_diff(self) -> SnapshotDiffEvent:
        outputs = {output for record in self._iter_run_records() for output in record.output_hashes.items()}
        writes_by_tree = {}
        for tree in _select_trees(self._check_events):
            if earlier := load_snapshot(self._root, tree):
                edits = [change for change in self.snapshot.changes_since(earlier) if _is_edit(change, outputs)]
                sources = filter_sources(edit.path for edit in edits)
                writes_by_tree[tree] = [_convert_change(edit) for edit in edits if edit.path in sources]
        return SnapshotDiffEvent(writes_by_tree, self._projects)


def _select_trees(events: Sequence[Event]) -> set[str]:
    trees_by_check: dict[object, set[str]] = {}
    for event in reversed(events):
        if not isinstance(event, RunEvent | ObservationEvent) or not event.tree:
            continue
        for run in [event.run] if isinstance(event, RunEvent) else event.observation.checks:
            trees = trees_by_check.setdefault((run.directory, run.kinds, run.whole), set())
            if len(trees) < MAX_TREES_COMPARED:
                trees.add(event.tree)
    return {*trees for trees in trees_by_check.values()}


def _is_edit(change: EntryChange, outputs: set[tuple[str, str]]) -> bool:
    """`outputs` has the path and hash of each file that a check wrote. An empty hash matches any content."""
    if change.ignored:
        return is_real_env(change.path)
    entry = change.after or change.before
    return outputs.isdisjoint({(change.path, ""), (change.path, entry and entry.sha256)})


def _convert_change(change: EntryChange) -> Write:
    if not change.after:
        return Write(change.path, WriteKind.DELETED)
    return Write(change.path, WriteKind.CHANGED if change.before else WriteKind.CREATED)
