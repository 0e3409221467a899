"""The start hook: note where the work begins, and tell the agent the pin in a few lines."""

from sayso.config.baseline import record_session_start
from sayso.config.cached import load_cached_pin
from sayso.hooks import recording
from sayso.hosts.base import Host
from sayso.hosts.tools import get_string
from sayso.model.pin import Pin, Project
from sayso.services.evidence import record_preflight
from sayso.services.policy_mistakes import find_policy_mistakes
from sayso.session.check_coverage import format_check
from sayso.text import format_list
from sayso.trace.base_records import CallRecord
from sayso.trace.overrides import format_time, get_pause_end
from sayso.trace.records import ResultRecord, SessionRecord, StopRecord
from sayso.trace.repair import restart_if_damaged
from sayso.trace.writer import iter_latest_records
from sayso.tree.views import WorkTree
lazy from sayso.hosts.base import Json

MAX_ITEMS_SHOWN = 8
MAX_NOTES_SHOWN = 3
ACTIVITY_TIMEOUT_SECONDS = 30 * 60  # a session that was interrupted reports no stop


def handle_event(root: str, host: Host) -> Json | None:
    source = get_string(host.payload, "source") or "startup"
    restart_if_damaged(root)
    if not recording.write_record_once(root, host, SessionRecord(source=source)):
        return None
    if not _is_other_session_active(root, host):
        record_session_start(root, host.session_id, source)
    notes = [] if source in ("resume", "compact") else record_preflight(root)
    if pause_end := get_pause_end(root):
        return host.format_user_message(f"sayso is paused until {format_time(pause_end)}; `sayso resume` ends that.")
    pin = load_cached_pin(root)
    notes = [*find_policy_mistakes(root, pin, [WorkTree(root)]), *notes]
    lines = [format_briefing(pin), *(f"Note: {note}" for note in notes[:MAX_NOTES_SHOWN])]
    return host.format_agent_message("\n".join(lines))


def _is_other_session_active(root: str, host: Host) -> bool:
    """Whether another session has made changes in a turn that has not ended. A new baseline would hide them."""
    finished_sessions, ended_calls = {host.session_id}, set()
    for record in iter_latest_records(root):
        if record.time <= host.start_time - ACTIVITY_TIMEOUT_SECONDS:
            break
        match record:
            case StopRecord() if not record.is_blocked:
                finished_sessions.add(record.session_id)
            case ResultRecord():
                ended_calls.add(record.call_number)
            case CallRecord() if record.mutates and record.number in ended_calls:
                if record.session_id not in finished_sessions:
                    return True
    return False


def format_briefing(pin: Pin) -> str:
    if not pin.pinned:
        return "sayso guards this repo, and nothing is pinned: you may only read. Ask a person to run `sayso pin`."
    lines = [
        "sayso guards this repo. Calls outside this pin are refused, and only a person can change it.",
        *(f"{label}: {text}" for label, text in summarize_pin(pin)),
        "Your closing message is held against the runs on record: claim only what you ran after your last edit.",
    ]
    return "\n".join(lines)


def summarize_pin(pin: Pin) -> list[tuple[str, str]]:
    projects = [_format_project(project) for project in pin.projects]
    checks = [format_check(check) for check in pin.checks]
    write_roots = ["the whole repo"] if "." in pin.write_roots else pin.write_roots
    rows = [
        ("Task", pin.task),
        ("Projects", format_list(projects or pin.stacks, MAX_ITEMS_SHOWN)),
        ("Not live", format_list(pin.rejected, MAX_ITEMS_SHOWN)),
        ("Write roots", format_list(write_roots, MAX_ITEMS_SHOWN) or "none; this task is read-only"),
        ("Checks", format_list(checks, MAX_ITEMS_SHOWN)),
        ("Budget", "" if pin.budget is None else f"{pin.budget} mutating calls"),
    ]
    return [(label, text) for label, text in rows if text]


def _format_project(project: Project) -> str:
    names = dict.fromkeys(name for name in (project.stack, project.manager) if name)
    return f"{project.path} ({', '.join(names)})"
