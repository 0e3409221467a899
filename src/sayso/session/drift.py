"""Find the changes since the preflight that no recorded action explains."""

import math
import os
from collections.abc import Callable

from sayso.config.hook_settings import HOOK_SETTINGS
from sayso.model.pin import is_within
from sayso.paths.tool_output import is_cache
from sayso.state import POLICY_FILE, SHARED_LEDGER_FILE
from sayso.trace import records
from sayso.trace.base_records import CallRecord, Record
from sayso.trace.reader import iter_records
from sayso.tree.snapshot import Snapshot, load_snapshot

_CLOCK_TOLERANCE_SECONDS = 0.02  # File times come from a coarser clock than the trace's.
_WHOLE_SECOND_TOLERANCE_SECONDS = 2  # for file systems that store no fractions
_PERSONAL_FILES = (POLICY_FILE, SHARED_LEDGER_FILE, *HOOK_SETTINGS)


def find_unexplained_drift(root: str, get_snapshot: Callable[[], Snapshot]) -> list[str]:
    """Without hooks no edit is recorded, so only ignored paths count: the rest is the change under review."""
    preflight = max(iter_records(root, records.PreflightRecord), key=lambda record: record.number, default=None)
    before = load_snapshot(root, preflight.tree) if preflight else None
    if preflight is None or before is None:
        return []
    after = get_snapshot()
    is_ignored = {change.path: change.ignored for change in after.changes_since(before)}
    is_ignored |= dict.fromkeys(set(after.list_ignored_paths()) - set(before.list_ignored_paths()), True)
    paths = [path for path in is_ignored if not is_cache(path)]
    if not paths:
        return []
    actions = _Actions()
    for record in iter_records(root, Record, after=preflight.number):
        actions.add_record(record)
    candidates = (path for path in paths if is_ignored[path] or actions.has_hooks)
    return sorted(path for path in candidates if not actions.is_change_explained(root, path.rstrip("/")))


class _Actions:
    """An edit explains the paths that it named. A command explains whatever changed while it ran."""

    def __init__(self) -> None:
        self.has_hooks = False
        self._paths = set(_PERSONAL_FILES)
        self._end_times: dict[float, float] = {}  # by start time
        self._pending_calls: dict[int | None, float] = {}  # start times, by record number

    def add_record(self, record: Record) -> None:
        self.has_hooks |= isinstance(record, records.SessionRecord | CallRecord | records.StopRecord)
        match record:
            case CallRecord() if record.mutates and record.state != "refused":
                self._paths.update(record.written_paths or record.paths)
                if not record.paths:
                    self._pending_calls[record.number] = record.time
            case records.ResultRecord() if record.call_number in self._pending_calls:
                start_time = self._pending_calls.pop(record.call_number)
                self._add_span(start_time, math.inf if record.state == "background" else record.time)
            case records.StopRecord():
                while self._pending_calls:
                    self._add_span(self._pending_calls.popitem()[1], record.time)
            case records.RunRecord():
                self._paths.update(record.output_hashes)
                if record.start_time and not record.is_scratch:
                    self._add_span(record.start_time, record.time)
            case records.ApplyRecord():
                self._paths.update(record.written_paths)
            case records.ReplayRecord():
                self._add_span(record.start_time, record.time)

    def _add_span(self, start_time: float, end_time: float) -> None:
        self._end_times[start_time] = max(end_time, self._end_times.get(start_time, 0))

    def is_change_explained(self, root: str, path: str) -> bool:
        if any(is_within(path, named) or is_within(named, path) for named in self._paths):
            return True
        spans = self._end_times | dict.fromkeys(self._pending_calls.values(), math.inf)
        try:
            change_time = os.lstat(f"{root}/{path}").st_ctime
        except OSError:
            return bool(spans)  # A deleted file has no change time.
        tolerance = _CLOCK_TOLERANCE_SECONDS if change_time % 1 else _WHOLE_SECOND_TOLERANCE_SECONDS
        return any(start_time - tolerance <= change_time <= end_time for start_time, end_time in spans.items())
