"""Decide whether a measured run passed, and map the measurement to the keys of its verdict."""

from sayso.runner.measure import Job, Measurement
from sayso.runner.mismatches import get_shareable_hash
from sayso.runner.preflight import MAX_LISTED
from sayso.runner.verdict import ChangedFile, RunDecision, RunState, RunVerdict, TestSummary, TreeDiff


def finish_verdict(verdict: RunVerdict, job: Job, measurement: Measurement) -> None:
    process, stdout, stderr = measurement.process, measurement.stdout, measurement.stderr
    verdict["state"] = RunState.FINISHED
    verdict["code"], verdict["signal"] = process.code, process.signal
    verdict["seconds"] = round(process.seconds, 3)
    verdict["timed_out"], verdict["interrupted"] = process.timed_out, process.interrupted
    verdict["survivors"] = process.orphans
    verdict["stdout_sha"], verdict["stderr_sha"] = stdout.sha256, stderr.sha256
    verdict["stdout"], verdict["stderr"] = stdout.get_excerpt(), stderr.get_excerpt()
    verdict["tree"] = _serialize_tree_diff(measurement)
    if counts := measurement.counts:
        verdict["tests"] = TestSummary(
            runner=counts.runner, passed=counts.passed, failed=counts.failed, skipped=counts.skipped
        )
    _set_mismatches(verdict, measurement)
    _set_decision(verdict, job, measurement)


def _set_decision(verdict: RunVerdict, job: Job, measurement: Measurement) -> None:
    process = measurement.process
    process_ok = process.exited_with(job.expect_code)
    is_verifiable = job.fixture or measurement.counts or job.status_suffices
    verdict["greens"] |= {"process": process_ok, "world": not measurement.mismatches if is_verifiable else None}

    problems = [mismatch.message for mismatch in measurement.mismatches[:3]]
    if not process_ok:
        expected = f", not {job.expect_code}" if job.expect_code else ""
        problems.insert(0, f"it {process.description}{expected}")
    if problems:
        verdict["decision"], verdict["reason"] = RunDecision.FAIL, "; ".join(problems)
    elif is_verifiable:
        verdict["decision"], verdict["reason"], verdict["pass"] = RunDecision.ELIGIBLE, "", True
    else:
        cause = "printed no test summary" if job.is_test else "is not a known test command"
        hint = "give it one with `--world`, or `world` in the pin"
        verdict["decision"] = RunDecision.BLOCKED
        verdict["reason"] = f"it {process.description}, but it {cause} and has no fixture; {hint}"


def _set_mismatches(verdict: RunVerdict, measurement: Measurement) -> None:
    def list_subjects(fixture_key: str) -> list[str]:
        return [mismatch.subject for mismatch in measurement.mismatches if mismatch.key == fixture_key][:MAX_LISTED]

    verdict["missing"] = list_subjects("must_exist")
    verdict["forbidden_present"] = list_subjects("must_not_exist")
    verdict["stdout_misses"] = list_subjects("stdout_must_contain")
    verdict["mismatches"] = [
        {
            "key": mismatch.key,
            "subject": mismatch.subject,
            "message": mismatch.message,
            "expected_sha": mismatch.expected_sha,
            "actual_sha": mismatch.actual_sha,
            "diff": mismatch.diff,
        }
        for mismatch in measurement.mismatches[:MAX_LISTED]
    ]


def _serialize_tree_diff(measurement: Measurement) -> TreeDiff:
    before, after, changes = measurement.before, measurement.after, measurement.changes
    files: list[ChangedFile] = [
        {
            "path": change.path,
            "status": change.status,
            "ignored": change.ignored,
            "before": get_shareable_hash(change.path, change.before),
            "after": get_shareable_hash(change.path, change.after),
        }
        for change in sorted(changes, key=lambda change: change.ignored)[:MAX_LISTED]
    ]
    return {"before": before.digest, "after": after.digest, "changes": len(changes), "changed": files}
