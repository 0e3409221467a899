"""The prompt hook: record the start of a turn, so that a person's edits between turns are not the agent's."""

import os

from sayso.hooks import recording
from sayso.state import POLICY_FILE
from sayso.trace.base_records import CallRecord
from sayso.trace.records import PromptRecord, SessionRecord, StopRecord
lazy from sayso.config.baseline import add_to_baseline
lazy from sayso.hosts.base import Host

MAX_RECORDS_SEARCHED = 200


def handle_event(root: str, host: Host) -> None:
    last = next(recording.iter_session_records(root, host, MAX_RECORDS_SEARCHED), None)
    was_refused = isinstance(last, CallRecord) and last.state == "refused"
    was_idle = was_refused or isinstance(last, SessionRecord | StopRecord)
    policy_path = f"{root}/{POLICY_FILE}"
    if last and was_idle and os.path.isfile(policy_path) and os.stat(policy_path).st_ctime > last.time:
        add_to_baseline(root, [POLICY_FILE])
    recording.write_record_once(root, host, PromptRecord())
