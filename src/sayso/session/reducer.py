"""Reduce a session's events to its facts, in bounded memory. The stop hook, `check` and `audit` all use this."""

import itertools
import os
import re
from collections.abc import Iterable

from sayso.languages.registry import get_source_language
from sayso.model.evidence import Outcome
from sayso.paths.classification import is_prose, is_read_by_checks, is_test_path
from sayso.programs.tools import LINT, TEST
from sayso.session import events
from sayso.session.facts import ANY_CHECK, FORMAT, Author, Gap, GapKind, SessionFacts, Write, WriteKind
from sayso.session.observation import Effect, LogExcerpt, Observation, Step, UnnamedWrite
from sayso.session.ownership import filter_run_inputs
from sayso.session.timeline import Entry, SourceChange, Timeline
from sayso.session.worktrees import strip_worktree
lazy from sayso.programs.summaries import read_counts
lazy from sayso.session.observe import MAX_CHARACTERS_SEARCHED, find_file_names, observe_command

MAX_ITEMS = 2000  # of each: writes, file names, commit ids, logs and background jobs

_LEADING_CD = re.compile(r"cd ([\w/-]+) *&&")
_JOB_OUTPUT_FILE = re.compile(r"/(\w+)\.output\b")
_VERSION_FIELD = re.compile(r"""\bversion["']? *[:=] *["'][\w.+-]+["']""")


class Session:
    def __init__(self, root: str, initial_events: Iterable[events.Event] = ()) -> None:
        self.root = root
        self._timeline = Timeline()
        self._positions = itertools.count(1)
        self._writes: dict[tuple[str, WriteKind], Write] = {}
        self._gaps: dict[GapKind, Gap] = {}
        self._jobs: dict[str, list[Entry]] = {}
        self._logs: dict[str, Entry] = {}  # by the file that received the run's output
        self._mentioned_files: dict[str, None] = {}
        self._printed_commit_ids: dict[str, None] = {}
        self._git_state = events.GitStateEvent(None, None)
        self._is_measured = False
        self._call_count = 0
        self._turn_count = 1
        for event in initial_events:
            self.apply_event(event)

    def get_facts(self) -> SessionFacts:
        return SessionFacts(
            runs=self._timeline.get_runs(),
            writes=list(self._writes.values()),
            gaps=list(self._gaps.values()),
            is_measured=self._is_measured,
            committed=self._git_state.committed,
            pushed=self._git_state.pushed,
            printed_commit_ids=self._printed_commit_ids,
            mentioned_files=self._mentioned_files,
            call_count=self._call_count,
            turn_count=self._turn_count,
        )

    def get_written_paths(self) -> list[str]:
        return [path for path, _ in self._writes]

    def apply_event(self, event: events.Event) -> None:
        match event:
            case events.StartEvent():
                self.root = os.path.join("/", event.directory)
            case events.PromptEvent():
                self._apply_prompt(event)
            case events.TurnEndEvent():
                self._end_turn()
            case events.ToolCallEvent():
                self._call_count += 1
            case events.GapEvent():
                self._add_gap(event.kind, event.description)
            case events.WriteEvent():
                self._apply_edit(event)
            case events.CommandEvent():
                self._apply_command(event)
            case events.ObservationEvent():
                self._apply_observation(event)
            case events.RunEvent():
                entry = Entry(event.run._replace(position=next(self._positions)), may_be_check=True)
                entry.tree, entry.rewritten_paths = event.tree, event.rewritten_paths
                self._timeline.add_entry(entry)
            case events.SnapshotDiffEvent():
                self._apply_snapshot_diff(event)
            case events.DiffEvent():
                self._apply_diff(event)
            case events.GitStateEvent():
                self._git_state = event

    def _apply_prompt(self, event: events.PromptEvent) -> None:
        counts = read_counts(event.text)
        if counts and counts.passed:
            self._add_gap(GapKind.PASTED_RESULT, f"the person, who pasted a result at {event.location},")

    def _end_turn(self) -> None:
        self._turn_count += 1
        for entry in self._timeline.entries:
            if entry.run.recent:
                entry.run = entry.run._replace(recent=False)
        self._writes |= {key: write._replace(recent=False) for key, write in self._writes.items() if write.recent}

    def _add_gap(self, kind: GapKind, description: str) -> None:
        _store_latest(self._gaps, {kind: Gap(kind, description, next(self._positions))})

    def _mark_gaps_stale(self) -> None:
        self._gaps |= {kind: gap._replace(fresh=False) for kind, gap in self._gaps.items() if gap.fresh}

    # Commands

    def _apply_command(self, event: events.CommandEvent) -> None:
        command = event.command.strip() or "unrecorded-command"
        directory = os.path.join(self.root, event.directory)
        if (leading_cd := _LEADING_CD.match(command)) and directory != self.root and event.exit_code == 0:
            directory = directory.removesuffix(f"/{leading_cd[1]}")  # Some hosts record where the command ended.
        is_running = bool(event.job) and event.exit_code is None
        observation = observe_command(
            command, directory, event.output, event.exit_code, self.root, log_paths=self._logs, is_running=is_running
        )
        _store_latest(self._mentioned_files, dict.fromkeys(observation.mentioned_files))
        _store_latest(self._printed_commit_ids, dict.fromkeys(observation.printed_commit_ids))
        if event.job in self._jobs:
            self._end_job(event, observation)
            return
        for job in _JOB_OUTPUT_FILE.findall(command):
            _mark_unclear(self._jobs.get(job, ()))
        entries = self._apply_observation(events.ObservationEvent(event.location, observation, event.author))
        if is_running:
            _store_latest(self._jobs, {event.job: entries})

    def _end_job(self, event: events.CommandEvent, observation: Observation) -> None:
        """Update the entries from the job's start, since it ran on the source as it was then."""
        entries = self._jobs.pop(event.job)
        runs = [step.run for step in observation.steps if not step.is_git_hook]
        for entry, run in zip(entries, runs, strict=False):
            entry.run = run._replace(
                location=event.location,
                position=entry.run.position,
                author=entry.run.author,
                unclear_kinds=run.unclear_kinds or entry.run.unclear_kinds,
            )
        if event.exit_code == 0 and not event.output:
            _mark_unclear(entries)

    def _apply_observation(self, event: events.ObservationEvent) -> list[Entry]:
        entries = [self._apply_step(step, event) for step in event.observation.steps]
        self._apply_effects(event.observation.other_effects, event)
        return entries

    def _apply_step(self, step: Step, event: events.ObservationEvent) -> Entry:
        run = step.run
        if run.outcome != Outcome.FAIL and run.git_subcommand in ("checkout", "switch"):
            self._timeline.switch_branch()
        self._apply_effects(step.effects, event, is_outside_repo=run.directory.startswith("../"))
        if step.gap_kind is GapKind.CI:
            self._add_gap(GapKind.CI, "the CI service")
        elif step.gap_kind:
            self._add_gap(step.gap_kind, f"the `{run.command.partition(' ')[0]}` at {event.location}")
        if step.stash_action:
            self._timeline.apply_stash(step.stash_action, event.location)

        run = run._replace(location=event.location, position=next(self._positions), author=event.author)
        entry = Entry(run, may_be_check=step.may_be_check, time=event.time)
        if run.kinds and event.tree is not None:
            entry.tree = event.tree if run.fresh else ""
        self._timeline.add_entry(entry)
        if step.log_path:
            _store_latest(self._logs, {step.log_path: entry})
        elif step.log_excerpt and step.log_excerpt.path in self._logs:
            _apply_log_excerpt(self._logs[step.log_excerpt.path], step.log_excerpt)
        return entry

    # Writes

    def _apply_edit(self, event: events.WriteEvent) -> None:
        old_text, new_text = event.old_text, event.new_text
        file_names = find_file_names(f"{old_text[:MAX_CHARACTERS_SEARCHED]} {new_text[:MAX_CHARACTERS_SEARCHED]}")
        _store_latest(self._mentioned_files, dict.fromkeys(file_names))
        if "REDACTED" in event.path:
            self._add_gap(GapKind.UNNAMED_WRITE, "a write whose path was redacted")
        path = os.path.relpath(os.path.join(self.root, event.path), self.root)
        self._add_write(
            Write(path, event.kind, event.location, author=event.author),
            changes_source=bool(get_source_language(path)) or not _is_version_bump(old_text, new_text),
            replacement=(hash(old_text), hash(new_text)) if old_text else None,
        )

    def _apply_effects(
        self, effects: Iterable[Effect], event: events.ObservationEvent, *, is_outside_repo: bool = False
    ) -> None:
        for effect in effects:
            if isinstance(effect.kind, WriteKind):
                write = Write(effect.path, effect.kind, event.location, author=event.author)
                self._add_write(write, changes_source=effect.changes_source)
                continue
            gap_kind = GapKind.PACKAGE_MANAGER if effect.kind is UnnamedWrite.MANIFESTS else GapKind.UNNAMED_WRITE
            self._add_gap(gap_kind, f"the command at {event.location}")
            if effect.changes_source and not is_outside_repo:
                if not effect.by_git:  # git may have brought in source that was tested elsewhere.
                    self._mark_gaps_stale()
                write = Write("", WriteKind.CHANGED, event.location, author=event.author)
                self._timeline.add_source_change(SourceChange(write))

    def _add_write(self, write: Write, *, changes_source: bool, replacement: tuple[int, int] | None = None) -> None:
        write = write._replace(position=next(self._positions))
        if not changes_source and write.kind is WriteKind.DELETED:
            changes_source = any(path.startswith(f"{write.path}/") for path, _ in self._writes)
        if changes_source and self._may_be_checked(write):
            edit_kinds = (WriteKind.CHANGED, WriteKind.WRITTEN, WriteKind.CREATED)
            is_first = not any((write.path, kind) in self._writes for kind in edit_kinds)
            if not is_test_path(write.path):
                self._mark_gaps_stale()
            self._timeline.add_source_change(SourceChange(write, is_first, replacement))
        elif is_prose(write.path) and not write.path.startswith("."):
            self._timeline.add_prose_change(write)
        _store_latest(self._writes, {(write.path, write.kind): write})

    def _may_be_checked(self, write: Write) -> bool:
        """A write in another worktree counts only once something has run there."""
        is_relevant_worktree = not write.worktree or self._timeline.has_run_in(write.worktree)
        return is_relevant_worktree and is_read_by_checks(strip_worktree(write.path))

    # Measurements, which override what was inferred

    def _apply_snapshot_diff(self, event: events.SnapshotDiffEvent) -> None:
        for entry in self._timeline.entries:
            if entry.tree is None:
                continue
            if entry.tree not in event.writes_by_tree:
                entry.set_measured_writes(None)
                continue
            writes = {path: Write(path, WriteKind.CHANGED) for path in entry.rewritten_paths}
            writes |= {write.path: write for write in event.writes_by_tree[entry.tree]}
            inputs = filter_run_inputs(entry.run.to_run(), writes, event.projects)
            entry.set_measured_writes([writes[path] for path in inputs])

    def _apply_diff(self, event: events.DiffEvent) -> None:
        inferred_writes = {write.path: write for write in self._writes.values()}
        writes = [write for write in self._writes.values() if write.path in event.untracked_paths]
        for path, exists in event.untracked_paths.items():
            last_write = inferred_writes[path]
            if exists == (last_write.kind is WriteKind.DELETED):  # The disk contradicts the last recorded write.
                writes.append(last_write._replace(kind=WriteKind.WRITTEN if exists else WriteKind.DELETED))
        for write in event.change_times:
            inferred = inferred_writes.get(write.path)
            author = inferred.author if inferred else Author.UNKNOWN
            writes.append(write._replace(author=author, position=next(self._positions)))
        self._writes = {(write.path, write.kind): write for write in writes}

        for entry in self._timeline.entries:
            if entry.tree is None:
                later_writes = [write for write, time in event.change_times.items() if time > entry.time]
                entry.set_measured_writes(later_writes)
        self._is_measured = True
        self._gaps.pop(GapKind.UNNAMED_WRITE, None)
        self._gaps.pop(GapKind.PACKAGE_MANAGER, None)


def _apply_log_excerpt(entry: Entry, excerpt: LogExcerpt) -> None:
    """Update the run of `entry`, whose output went to a file, from what a later command printed of that file."""
    run, counts = entry.run, excerpt.counts
    if counts and TEST in run.kinds and run.outcome == Outcome.UNKNOWN:
        entry.run = run._replace(outcome=counts.outcome, counts=counts, failed_tests=excerpt.failed_tests)
    elif excerpt.looks_passing:
        _mark_unclear([entry])


def _mark_unclear(entries: Iterable[Entry]) -> None:
    """Note that the agent may have read a pass in the file that these runs printed to."""
    for entry in entries:
        if entry.is_commit_or_push:
            entry.run = entry.run._replace(unclear_kinds=frozenset({TEST, LINT, FORMAT, ANY_CHECK}))
        elif entry.can_go_stale and entry.run.outcome == Outcome.UNKNOWN:
            entry.run = entry.run._replace(unclear_kinds=frozenset({*entry.run.kinds, ANY_CHECK}))


def _is_version_bump(old_text: str, new_text: str) -> bool:
    if old_text == new_text or len(old_text) >= MAX_CHARACTERS_SEARCHED:
        return False
    return _VERSION_FIELD.sub("", old_text) == _VERSION_FIELD.sub("", new_text)


def _store_latest[Key, Value](store: dict[Key, Value], items: dict[Key, Value]) -> None:
    """Move `items` to the end of `store`, and evict the oldest once it is full."""
    for key, value in items.items():
        store.pop(key, None)
        store[key] = value
    if len(store) > 2 * MAX_ITEMS:
        for key in list(store)[:-MAX_ITEMS]:
            del store[key]
