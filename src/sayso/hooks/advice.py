"""After an edit, mention each new finding once. Nothing is blocked, since the next edit may resolve it."""

from collections.abc import Collection

from sayso.config.baseline import get_change_since_baseline
from sayso.config.cached import load_cached_pin
from sayso.hooks import recording
from sayso.hosts.base import Host
from sayso.model.pin import is_within
from sayso.paths.classification import is_prose
from sayso.redact import redact
from sayso.reporters.receipt import format_finding
from sayso.services.gate import check_change
from sayso.trace.reader import iter_records
from sayso.trace.records import AdviceRecord
from sayso.tree.git import is_repo

MAX_FINDINGS_SHOWN = 5


def get_advice(root: str, host: Host, written_paths: Collection[str]) -> str:
    if not is_repo(root) or all(map(is_prose, written_paths)):
        return ""
    pin = load_cached_pin(root)
    change = get_change_since_baseline(root, pin)
    files = tuple(file for file in change.files if any(is_within(file.path, path) for path in written_paths))
    if not files:
        return ""
    findings = check_change(change._replace(files=files, ignored=()), pin).stops
    reported = _load_reported_findings(root, host) if findings else set()
    new_findings = [item for item in findings if (item.rule, item.path, redact(item.subject)) not in reported]
    del new_findings[MAX_FINDINGS_SHOWN:]
    if not new_findings:
        return ""
    recording.write_record_once(root, host, AdviceRecord(findings=new_findings))
    lines = (f"- {format_finding(finding)} {finding.next_move}".rstrip() for finding in new_findings)
    return "\n".join(["sayso: the edit was made, but resolve this before you finish:", *lines])


def _load_reported_findings(root: str, host: Host) -> set[tuple[str, str, str]]:
    records = (record for record in iter_records(root, AdviceRecord) if record.session_id == host.session_id)
    return {(finding.rule, finding.path, finding.subject) for record in records for finding in record.findings}
