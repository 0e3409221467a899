"""Write the hooks' records, once even if an event fires two hooks. The before-tool hook loads this module."""

import os
lazy from collections.abc import Iterator

from sayso.redact import redact_prefix
from sayso.trace.base_records import HookRecord, ToolRecord
from sayso.trace.overrides import get_fingerprint
from sayso.trace.writer import Writer, iter_latest_records
lazy from sayso.hosts.base import Host
lazy from sayso.model.action import Action

DUPLICATE_WINDOW_SECONDS = 5
DUPLICATE_WINDOW_RECORDS = 32
MAX_COMMAND_CHARACTERS = 4000
# These hosts run the hooks in Claude Code's settings as well as their own.
_HOSTS_WITH_DUPLICATE_HOOKS = ("copilot", "cursor")


def describe_call(record: ToolRecord, root: str, host: Host, action: Action | None) -> None:
    """Set the fields of `record` that identify the tool call."""
    record.tool, record.call_id = host.tool_name, host.call_id
    if action is None:
        return
    if action.command is None:
        record.paths = [_get_relative_path(root, path) for path in action.paths]
    elif len(action.command) > MAX_COMMAND_CHARACTERS:
        record.command = f"{redact_prefix(action.command, MAX_COMMAND_CHARACTERS)} ..."
    else:
        record.command = action.command
    record.directory, record.fingerprint = _get_relative_path(root, action.cwd), get_fingerprint(action)


def _get_relative_path(root: str, path: str) -> str:
    """Return `path` relative to `root`, or unchanged if it is outside."""
    inside_path = path if f"{path}/".startswith(f"{root}/") else os.path.realpath(path)
    if f"{inside_path}/".startswith(f"{root}/"):
        return inside_path[len(root) + 1 :] or "."
    return path


def find_duplicate_event(root: str, host: Host, record: HookRecord) -> HookRecord | None:
    """Return the record of the same event, if the hook in the other settings file has just written one."""
    if host.NAME not in _HOSTS_WITH_DUPLICATE_HOOKS:
        return None
    for earlier in iter_session_records(root, host, DUPLICATE_WINDOW_RECORDS):
        if earlier.time < host.start_time - DUPLICATE_WINDOW_SECONDS:
            break
        if (earlier.kind, earlier.fingerprint) == (record.kind, record.fingerprint):
            return earlier if earlier.settings_host != host.settings_owner else None
    return None


def write_record(writer: Writer, host: Host, record: HookRecord, budget: tuple[str, int] | None = None) -> int:
    record.host, record.settings_host, record.session_id = host.NAME, host.settings_owner, host.session_id
    record.data = {key: value for key, value in record.data.items() if value not in ("", [], ())}
    return writer.append(record, budget=budget, durable=not isinstance(record, ToolRecord))


def write_record_once(root: str, host: Host, record: HookRecord) -> bool:
    """Return False if the event was already recorded."""
    with Writer(root) as writer:
        if find_duplicate_event(root, host, record):
            return False
        write_record(writer, host, record)
    return True


def iter_session_records(root: str, host: Host, limit: int) -> Iterator[HookRecord]:
    """Yield this session's records among the last `limit`, newest first."""
    for record in iter_latest_records(root, limit):
        if isinstance(record, HookRecord) and record.session_id == host.session_id:
            yield record
