"""The after-tool hook: record how the call ended and what its output showed, and advise on an edit.

It fires after every call, so each costly module is imported only once it is needed.
"""

from sayso.config.cached import load_cached_pin
from sayso.hooks import recording
from sayso.hosts.base import APPLIED, BACKGROUND, Host, ToolResult
from sayso.hosts.tools import get_string
from sayso.shell import ShellError, parse_commands
from sayso.trace.base_records import CallRecord
from sayso.trace.records import ResultRecord
from sayso.trace.writer import Writer, count_mutating_calls, iter_latest_records
lazy from sayso.hooks.advice import get_advice
lazy from sayso.hosts.base import Json
lazy from sayso.services.host_runs import attach_observation, create_run_records

MAX_RECORDS_SEARCHED = 2000  # for the start of a call
MAX_LOG_RECORDS_SEARCHED = 60  # for a run whose output went to a file
_NEVER_CHECKS = (
    "awk", "cat", "cd", "chmod", "cp", "curl", "cut", "diff", "echo", "find", "gh", "git", "grep", "head", "jq", "ls",
    "mkdir", "mv", "nl", "printf", "pwd", "rg", "rm", "sed", "sleep", "sort", "tail", "touch", "tr", "true", "uniq",
    "wc", "which",
)  # fmt: skip


def handle_event(root: str, host: Host) -> Json | None:
    written_paths = [path for result in host.get_results() for path in _record_result(root, host, result)]
    advice = get_advice(root, host, written_paths) if written_paths else ""
    return host.format_agent_message(advice) if advice else None


def _record_result(root: str, host: Host, result: ToolResult) -> list[str]:
    """Record `result`, and return the paths that its call wrote."""
    record = _create_record(root, host, result)
    if record is None:
        return []
    call, concurrent_writes = _find_call(root, host, record)
    # Only the result shows that the person approved the call. The end of a background job is its second result.
    uses_budget = call is not None and call.state == "asked" and record.call_number is None
    if call:
        # Claude Code reports the directory that the command ended in.
        record.call_number, record.directory = call.number, call.directory or record.directory
    if record.command and result.state != BACKGROUND:
        _observe_output(root, host, result, record, concurrent_writes)
    with Writer(root) as writer:
        if recording.find_duplicate_event(root, host, record):
            return []
        budget = None
        if uses_budget:
            task_id = load_cached_pin(root).task_id
            budget = task_id, count_mutating_calls(root, task_id) + 1
        number = recording.write_record(writer, host, record, budget)
        for run_record in create_run_records(record, number) if record.observation else ():
            writer.append(run_record)
    if result.state != APPLIED:
        return []
    return list(call.written_paths if call and call.written_paths else record.paths)


def _create_record(root: str, host: Host, result: ToolResult) -> ResultRecord | None:
    """Return None for a background job whose start was not recorded, or whose end already is."""
    if result.job_id and result.state != BACKGROUND:
        records = recording.iter_session_records(root, host, MAX_RECORDS_SEARCHED)
        start = next((item for item in records if isinstance(item, ResultRecord) and item.job == result.job_id), None)
        if start is None or start.state != BACKGROUND:
            return None
        record = start.copy()
    elif host.tool_name:
        record = ResultRecord(subagent_id=get_string(host.payload, "agent_id"))
        recording.describe_call(record, root, host, host.get_action())
    else:
        return None
    record.state, record.exit_code, record.job = result.state, result.exit_code, result.job_id
    return record


def _find_call(root: str, host: Host, result: ResultRecord) -> tuple[CallRecord | None, list[str]]:
    """Return the call that `result` ends, and the paths that other calls have written since it started."""
    concurrent_writes: list[str] = []
    for record in iter_latest_records(root, MAX_RECORDS_SEARCHED):
        if isinstance(record, CallRecord) and record.state != "refused":
            if record.session_id == host.session_id and _is_same_call(record, result):
                return record, concurrent_writes
            concurrent_writes += record.written_paths
    return None, []


def _is_same_call(call: CallRecord, result: ResultRecord) -> bool:
    if result.call_number is not None:
        return call.number == result.call_number
    if result.call_id:
        return call.call_id == result.call_id
    return call.fingerprint == result.fingerprint if result.fingerprint else call.tool == result.tool


def _observe_output(
    root: str, host: Host, result: ToolResult, record: ResultRecord, concurrent_writes: list[str]
) -> None:
    log_paths = _find_log_paths(root, host)
    is_truncated = len(record.command) > recording.MAX_COMMAND_CHARACTERS
    if not (is_truncated or _is_output_relevant(record.command, log_paths)):
        return
    # At the end of a background job, the record's copy of the command is the only one.
    action = None if result.job_id else host.get_action()
    command = action.command if action and action.command else record.command
    attach_observation(
        root,
        record,
        command,
        result.output,
        log_paths=log_paths,
        concurrent_writes=concurrent_writes,
        is_truncated=is_truncated and command == record.command,
    )


def _find_log_paths(root: str, host: Host) -> set[str]:
    records = recording.iter_session_records(root, host, MAX_LOG_RECORDS_SEARCHED)
    return {*record.log_paths for record in records if isinstance(record, ResultRecord)}


def _is_output_relevant(command: str, log_paths: set[str]) -> bool:
    """Most commands neither run a check nor print its log, and are spared the cost of loading the summary parsers."""
    try:
        argvs = [part.argv for part in parse_commands(command) if part.argv]
    except ShellError:
        return True
    return any(
        argv[0] not in _NEVER_CHECKS
        or (argv[0] == "git" and ("commit" in argv or "push" in argv))
        or not log_paths.isdisjoint(argv)
        for argv in argvs
    )
