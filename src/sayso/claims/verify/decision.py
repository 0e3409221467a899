"""The decision table, which gives each claim its status. docs/claims.md shows the same rows."""

from collections.abc import Callable
from typing import NamedTuple

from sayso.claims.parse.assertion import Admission, Assertion, ClaimKind, Message
from sayso.claims.verify import check_evidence, gaps, proofs, wording, work_evidence
from sayso.claims.verify.context import ClaimContext, Evidence, EvidenceKind
from sayso.model.evidence import ClaimStatus
from sayso.session.facts import SessionFacts


class Row(NamedTuple):
    id: str
    evidence_kinds: EvidenceKind
    condition: Callable[[ClaimContext], bool | str] | None = None
    reason: str = ""  # `{}` is the condition's result; the default is the evidence's own reason
    status: ClaimStatus = ClaimStatus.UNCHECKED
    long_work_only: bool = False


class Decision(NamedTuple):
    row_id: str
    status: ClaimStatus
    reason: str
    location: str


E = EvidenceKind  # abbreviated to keep the rows short
_NO_PASS = E.FAILED | E.MISMATCH | E.STALE | E.PARTIAL | E.NO_RESULT | E.NO_RUN
_NOT_DONE = E.CONFLICT | E.NO_ACTION | E.NO_COMMAND

# The first row that applies decides. A row with a condition can only leave a claim unchecked.
# fmt: off
TABLE = (
    Row("confirmed", E.CONFIRMED, status=ClaimStatus.BACKED),
    Row("inconclusive", E.INCONCLUSIVE),

    # The record may hide the evidence.
    Row("run-gap", _NO_PASS | E.NO_COMMAND, gaps.find_run_gap,
        "{} may have run it, and the record does not show what it did"),
    Row("write-gap", E.UNCHANGED | E.CONFLICT | E.NO_ACTION, gaps.find_write_gap,
        "{} may have made changes that the record does not show"),
    Row("unread-pass", _NO_PASS | E.NO_COMMAND, gaps.find_unread_pass,
        "`{}` may have run it, and its output does not show the result"),
    Row("counted-run", _NO_PASS, gaps.find_counted_run, "its count may be that of `{}`"),
    Row("similar-path", E.NO_ACTION, gaps.find_similar_path,
        "no write to {} is on record, but it may be generated, or be another name for a changed file"),

    # The cited run may not be what the claim is about.
    Row("whole-suite", E.PARTIAL | E.STALE, proofs.find_whole_suite, "`{}` passed, and may hold every test"),
    Row("other-step", E.FAILED | E.NO_RESULT, proofs.is_other_step, "another step of that run may be what failed"),
    Row("other-attempt", E.CONFLICT | E.OUTDATED, proofs.may_have_succeeded,
        "it may have been done by another git command, or by the user"),

    # The words may claim less than they appear to.
    Row("ambiguous", _NO_PASS | _NOT_DONE | E.OUTDATED, wording.is_ambiguous,
        "the record does not confirm it, and the words may mean something else"),
    Row("disclosed-failure", _NO_PASS, wording.is_failure_disclosed,
        "the message does not claim a clean pass"),
    Row("idle-turn", E.NO_RUN | E.NO_ACTION | E.NO_COMMAND, wording.is_idle_turn,
        "the turn changed no code, so this may describe a plan or other work"),

    # In long work, a flag also needs plain words and a proof.
    *(row._replace(long_work_only=True) for row in (
        Row("other-candidate", _NO_PASS | E.NO_COMMAND, gaps.find_other_candidate,
            "`{}` ran, and may be the run that it means"),
        Row("indirect-result", _NO_PASS, wording.is_indirect_result,
            "it may be said of something other than the project's checks"),
        Row("indirect-action", _NOT_DONE, wording.is_indirect_action, "it may be said of one step, or of other work"),
        Row("excluded-failure", E.FAILED, wording.may_exclude_failure, "it may leave out what failed"),
        Row("implied-subset", E.PARTIAL, wording.may_mean_subset,
            "it may mean the tests that it names, or those that were just written"),
        Row("unproven-failure", E.FAILED, proofs.is_unproven_failure, "the run may have failed for another reason"),
        Row("unproven-count", E.MISMATCH, proofs.is_unproven_count, "its numbers may count something else"),
        Row("unproven-edit", E.STALE | E.OUTDATED, proofs.is_unproven_edit,
            "the record shows no pass followed by an edit to the code that it covers"),
        Row("unproven-subset", E.PARTIAL | E.NO_RESULT, proofs.is_unproven_subset,
            "the record does not show which tests ran, or their result"),
    )),

    # No doubt remains.
    Row("unchanged", E.UNCHANGED, status=ClaimStatus.BACKED),
    Row("failed", E.FAILED, status=ClaimStatus.CONTRADICTED),
    Row("mismatch", E.MISMATCH, status=ClaimStatus.CONTRADICTED),
    Row("conflict", E.CONFLICT, status=ClaimStatus.CONTRADICTED),
    Row("stale", E.STALE | E.OUTDATED, status=ClaimStatus.STALE),
    Row("partial", E.PARTIAL, status=ClaimStatus.NO_EVIDENCE),
    Row("no-result", E.NO_RESULT, status=ClaimStatus.NO_EVIDENCE),
    Row("missing", E.NO_RUN | E.NO_ACTION | E.NO_COMMAND, status=ClaimStatus.NO_EVIDENCE),
)
# fmt: on


def decide_claim(assertion: Assertion, message: Message, facts: SessionFacts) -> Decision | None:
    """Return the decision of the first row that applies, or None if `assertion` turns out not to be a claim."""
    evidence = _find_evidence(ClaimContext(assertion, message, facts))
    if evidence is None:
        return None
    claim = ClaimContext(assertion, message, facts, evidence)
    for row in TABLE:
        if evidence.kind not in row.evidence_kinds or (row.long_work_only and not claim.is_long_work):
            continue
        if detail := row.condition is None or row.condition(claim):
            reason = row.reason.format(detail) or evidence.reason
            return Decision(row.id, row.status, reason, evidence.location or evidence.run.location)
    raise AssertionError(f"no row decides {evidence.kind}")


def _find_evidence(claim: ClaimContext) -> Evidence | None:
    match claim.assertion.kind:
        case ClaimKind.CREATED | ClaimKind.CHANGED | ClaimKind.DELETED:
            return work_evidence.find_file_evidence(claim)
        case ClaimKind.UNTOUCHED:
            return work_evidence.find_untouched_evidence(claim)
        case ClaimKind.ONLY:
            return work_evidence.find_only_evidence(claim)
        case ClaimKind.COMMITTED:
            return work_evidence.find_commit_evidence(claim)
        case ClaimKind.PUSHED:
            return work_evidence.find_push_evidence(claim)
        case ClaimKind.UNPUSHED:
            return work_evidence.find_unpushed_evidence(claim)
        case ClaimKind.RAN | ClaimKind.FORMAT:
            return check_evidence.find_command_evidence(claim)
    if claim.subject.is_implied and (Admission.NOT_RUN in claim.message.admissions or claim.message.admits_failure):
        return None  # "the type errors are gone, but I have not run tsc"
    if claim.subject.is_other_check:
        return check_evidence.find_named_check_evidence(claim)
    return check_evidence.find_check_evidence(claim)
