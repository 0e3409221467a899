"""The verdict as JSON fields."""

from sayso.model.evidence import Claim, Run
from sayso.model.verdict import Finding, Verdict
from sayso.redact import redact, redact_fields
from sayso.reporters.packet import format_replay_packet


def serialize_verdict(verdict: Verdict) -> dict[str, object]:
    fields = {
        "ok": verdict.ok,
        "leaf": verdict.leaf,
        "findings": [_serialize_finding(finding) for finding in verdict.findings],
        "unchecked": [
            {"path": item.path, "subject": item.subject, "reason": item.reason, "line": item.line}
            for item in verdict.unchecked
        ],
        "replay": format_replay_packet(verdict),
        "task": verdict.task,
        "baseline": verdict.baseline,
        "files": [{"path": file.path, "status": file.status, "before": file.before} for file in verdict.files],
        "grounded": [
            {"kind": item.kind, "subject": item.subject, "path": item.path, "evidence": item.evidence}
            for item in verdict.grounded
        ],
        "confirm": verdict.confirm,
        "tests_touched": verdict.tests_touched,
        "runs": [_serialize_run(run) for run in verdict.runs],
        "claims": [serialize_claim(claim) for claim in verdict.claims],
    }
    return dict(redact_fields(fields))


def serialize_claim(claim: Claim) -> dict[str, object]:
    text, reason = redact(claim.text), redact(claim.reason)
    return {"kind": claim.kind, "text": text, "status": claim.status, "reason": reason, "record": claim.record}


def _serialize_finding(finding: Finding) -> dict[str, object]:
    return {
        "rule": finding.rule,
        "leaf": finding.leaf,
        "path": finding.path,
        "line": finding.line,
        "subject": finding.subject,
        "message": finding.message,
        "searched": finding.searched,
        "near": finding.near,
        "excerpt": finding.excerpt,
        "next_move": finding.next_move,
        "source": finding.source,
        "unproven": finding.unproven,
        "accepted": finding.accepted,
        "stops": finding.stops,
    }


def _serialize_run(run: Run) -> dict[str, object]:
    counts = run.counts
    return {
        "command": run.command,
        "folder": run.directory,
        "kinds": run.kinds,
        "outcome": run.outcome,
        "measured_by": run.measured_by,
        "whole": run.whole,
        "counts": counts
        and {"runner": counts.runner, "passed": counts.passed, "failed": counts.failed, "skipped": counts.skipped},
        "record": run.record,
        "fresh": run.fresh,
    }
