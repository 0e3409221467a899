"""Diagnose whether each host's hook and the trace are working."""

import tempfile
from typing import NamedTuple

from sayso.errors import SaysoError
from sayso.hosts import HOST_NAMES, get_host, install, trust
from sayso.state import STATE_DIRECTORY, ensure_state_directory, is_opted_in
from sayso.trace.base_records import HookRecord, Record
from sayso.trace.reader import find_damage, iter_records
from sayso.trace.records import StopRecord
from sayso.trace.writer import Writer


class HostHealth(NamedTuple):
    host: str
    installed: bool
    trusted: bool | None
    last_fired: float | None
    can_block: str
    problem: str  # with its fix


class TraceHealth(NamedTuple):
    records: int
    problem: str
    last_stop: StopRecord | None
    fired: dict[str, float]


def get_trace_health(root: str) -> TraceHealth:
    count, last_stop, fired = 0, None, {}
    try:
        for record in iter_records(root, Record):
            count += 1
            last_stop = record if isinstance(record, StopRecord) else last_stop
            if isinstance(record, HookRecord) and record.settings_host:
                fired[record.host] = record.time
        damage = find_damage(root)
        if is_opted_in(root):
            _probe_writability(root)
    except SaysoError as error:
        return TraceHealth(count, str(error), None, fired)
    except OSError as error:
        problem = f"{STATE_DIRECTORY}/ cannot be used, so every change is refused: {error.strerror}"
        return TraceHealth(count, problem, None, fired)
    problem = f"{damage}, so no recorded run counts; `sayso run` begins a new trace" if damage else ""
    return TraceHealth(count, problem, None if damage else last_stop, fired)


def _probe_writability(root: str) -> None:
    with Writer(root), tempfile.TemporaryFile(dir=ensure_state_directory(root), buffering=0) as probe:
        probe.write(b"\n")


def get_host_health(root: str, fired: dict[str, float]) -> list[HostHealth]:
    rows = []
    for name in HOST_NAMES:
        installed, trusted = install.is_installed(root, name), trust.is_trusted(root, name)
        is_untrusted = trusted is False and name not in fired
        problem = _find_host_problem(root, name, is_untrusted=is_untrusted) if installed else ""
        rows.append(HostHealth(name, installed, trusted, fired.get(name), get_host(name).CAN_BLOCK, problem))
    return rows


def _find_host_problem(root: str, name: str, *, is_untrusted: bool) -> str:
    if path := trust.find_disabling_file(root, name):
        return f"{path} turns all hooks off; take that setting out"
    try:
        pending = [edit.path for edit in install.plan_installation(root, [name]) if edit.path in install.FILES]
    except SaysoError as error:
        return str(error)
    if pending:
        return f"{pending[0]} lacks this version's hooks; run `sayso init --host {name}`"
    if not install.is_reachable(root):
        return "the hook cannot find sayso, so it guards nothing; run `sayso init`"
    return get_host(name).TRUST_INSTRUCTIONS if is_untrusted else ""
