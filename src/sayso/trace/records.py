"""The trace's record types other than `call`, each with its stored keys. docs/trace.md describes them."""

lazy from collections.abc import Mapping, Sequence
lazy from typing import Any, Literal

from sayso.trace.base_records import HookRecord, Record, ToolRecord, field
lazy from sayso.model.evidence import Claim, Outcome, Run, TestCounts
lazy from sayso.model.verdict import Finding

type StopOutcome = Literal["green", "pushed-back", "red", "unverified"]
type ApplyState = Literal["proposed", "allowed", "applied", "refused"]
type JsonObject = dict[str, Any]


def encode_counts(counts: TestCounts) -> JsonObject:
    return {"runner": counts.runner, "passed": counts.passed, "failed": counts.failed, "skipped": counts.skipped}


def decode_counts(data: JsonObject) -> TestCounts:
    return TestCounts(data["runner"], data["passed"], data["failed"], data["skipped"])


def _encode_findings(findings: Sequence[Finding]) -> list[JsonObject]:
    return [
        {
            "rule": finding.rule,
            "leaf": finding.leaf,
            "path": finding.path,
            "line": finding.line,
            "subject": finding.subject,
            "message": finding.message,
        }
        for finding in findings
    ]


def _decode_findings(items: Sequence[JsonObject]) -> list[Finding]:
    return [
        Finding(item["rule"], item["leaf"], item["path"], item["line"], item["subject"], item["message"])
        for item in items
    ]


def _encode_claims(claims: Sequence[Claim]) -> list[JsonObject]:
    return [
        {"kind": claim.kind, "text": claim.text, "status": claim.status, "reason": claim.reason, "record": claim.record}
        for claim in claims
    ]


def _decode_claims(items: Sequence[JsonObject]) -> list[Claim]:
    return [Claim(item["kind"], item["text"], item["status"], item["reason"], item["record"]) for item in items]


class SessionRecord(HookRecord):
    KIND = "session"
    source: str = field("source", default="")


class PromptRecord(HookRecord):
    KIND = "prompt"


class MessageRecord(HookRecord):
    KIND = "message"
    text: str = field("text", default="")


class ResultRecord(ToolRecord):
    KIND = "result"
    state: str = field("state", default="")  # that of the host's `Result`
    call_number: int | None = field("call", default=None)
    exit_code: int | None = field("exit_code", default=None)
    job: str = field("job", default="")
    subagent_id: str = field("agent", default="")
    observation: JsonObject | None = field("observation", default=None)  # see session/observation_format.py
    log_paths: Sequence[str] = field("logs", default=())  # the files that its checks printed to
    tree: str = field("tree", default="")  # the snapshot that its checks ran on


class AdviceRecord(HookRecord):
    KIND = "advice"
    findings: Sequence[Finding] = field("findings", default=(), encode=_encode_findings, decode=_decode_findings)


class StopRecord(HookRecord):
    KIND = "stop"
    outcome: StopOutcome = field("outcome", default="unverified")
    receipt: str = field("receipt", default="")
    leaf: str = field("leaf", default="")
    findings: Sequence[Finding] = field("findings", default=(), encode=_encode_findings, decode=_decode_findings)
    claims: Sequence[Claim] = field("claims", default=(), encode=_encode_claims, decode=_decode_claims)
    file_count: int = field("files", default=0)
    unchecked_count: int = field("unchecked", default=0)
    problem_ids: Sequence[str] = field("problems", default=())
    message_digest: tuple[int, str] = field("said", default=(0, ""))  # the length and hash of a blocked message

    @property
    def is_blocked(self) -> bool:
        return self.outcome == "pushed-back"


class RunRecord(Record):
    KIND = "run"
    state: str = field("state", default="")
    command: str = field("command", default="")
    directory: str = field("folder", default=".")
    kinds: Sequence[str] = field("kinds", default=())
    outcome: str = field("outcome", default="unknown")
    measured_by: str = field("measured_by", default="host")
    whole: bool = field("whole", default=True)
    counts: TestCounts | None = field("counts", default=None, encode=encode_counts, decode=decode_counts)
    tree: str | None = field("tree", default=None)  # None if it never started
    result_number: int | None = field("result", default=None)  # of the `result` record that this one summarizes

    # Only for runs that sayso started.
    attempt_id: str = field("id", default="")
    start_time: float | None = field("started", default=None)
    fixture: str = field("fixture", default="")
    is_scratch: bool = field("scratch", default=False)
    problem: str = field("problem", default="")
    rewritten_paths: Sequence[str] = field("rewrote", default=())
    output_hashes: Mapping[str, str] = field("outputs", default={})
    verdict_hash: str = field("verdict", default="")

    @classmethod
    def from_run(cls, run: Run) -> RunRecord:
        return cls(
            command=run.command,
            directory=run.directory,
            kinds=run.kinds,
            outcome=run.outcome,
            measured_by=run.measured_by,
            whole=run.whole,
            counts=run.counts,
        )

    def to_run(self) -> Run:
        kinds, outcome = tuple(self.kinds), Outcome(self.outcome)
        return Run(self.command, self.directory, kinds, outcome, self.measured_by, self.whole, self.counts)


class PreflightRecord(Record):
    KIND = "preflight"
    head: str | None = field("head", default=None)
    status_lines: Sequence[str] = field("status", default=())
    ignored_paths: Sequence[str] = field("ignored", default=())
    env_files: Sequence[str] = field("env_files", default=())
    processes: Sequence[Mapping[str, object]] = field("holders", default=())  # those with a file of the repo open
    tree: str = field("tree", default="")


class ApplyRecord(Record):
    KIND = "apply"
    state: ApplyState = field("state", default="proposed")
    patch_hash: str = field("patch", default="")
    paths: Sequence[str] = field("paths", default=())
    leaf: str = field("leaf", default="")
    written_paths: Sequence[str] = field("outputs", default=())
    reason: str = field("reason", default="")
    attempt_ids: Sequence[str] = field("runs", default=())  # scratch runs that count for `tree`
    tree: str = field("tree", default="")


class ReplayRecord(Record):
    KIND = "replay"
    argv: Sequence[str] = field("argv", default=())
    attempt_number: int = field("attempt", default=0)
    start_time: float = field("started", default=0)
    exit_code: int | None = field("code", default=None)


class AllowRecord(Record):
    KIND = "allow"
    command: str = field("command", default="")
    paths: Sequence[str] = field("paths", default=())
    fingerprint: str = field("fingerprint", default="")


class PauseRecord(Record):
    KIND = "pause"
    end_time: float = field("until", default=0)


class ResumeRecord(Record):
    KIND = "resume"


class DamageRecord(Record):
    KIND = "damage"
    problem: str = field("problem", default="")
    archive_directory: str = field("moved_to", default="")
