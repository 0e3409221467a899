"""Conditions of the decision table under which the record may hide the evidence for a claim.

Each returns the gap, path or command that its row's reason names, or "" if there is none.
"""

import re
from functools import lru_cache

from sayso.claims.parse.assertion import ClaimKind
from sayso.claims.verify.context import ClaimContext, EvidenceKind
from sayso.claims.verify.coverage import get_stems
from sayso.claims.verify.matching import is_wide_enough, matches_command, matches_kind, matches_tool
from sayso.languages.registry import get_source_language
from sayso.model.evidence import Outcome
from sayso.programs import records
from sayso.programs.classification import classify_command
from sayso.programs.tools import BUILD, LINT, TEST, TYPES
from sayso.session.facts import ANY_CHECK, MANUAL_TEST, SessionRun
lazy from sayso.languages.artefacts import find_marker
lazy from sayso.programs.unwrap import unwrap
lazy from sayso.session.toolchains import is_unknown_tool
lazy from sayso.session.unclear import is_unparsed_runner, mentions_check_kind
lazy from sayso.shell import ShellError

_REFUTED = EvidenceKind.FAILED | EvidenceKind.MISMATCH
_ABSENT = EvidenceKind.NO_RUN | EvidenceKind.NO_COMMAND
_MANUAL_SCOPES = {"smoke", "manual", "sanity", "quick", "live", "hand"}
_NON_CHECK_EFFECTS = {
    records.READS, records.WRITES, records.WRAPS, records.RECORDS, records.INSTALLS, records.ADDS, records.DISCARDS,
    records.FORCES, records.SKIPS_HOOKS,
}  # fmt: skip
_NON_CHECK_TASKS = ("db:", "migrat", "seed", "install", "clean")
_NON_CHECK_COMMAND = re.compile(
    r"gh (?:pr|issue) (?:create|edit|comment|close|ready|review)\b|(?:p?kill|killall|docker (?:rm|stop|ps|pull)) "
    r"|[\w ./-]+ --(?:help|version)$"
)


def find_run_gap(claim: ClaimContext) -> str:
    """A gap counts if it follows the cited failure, or else the last edit. For a claim about one step, any does."""
    facts, subject, kind = claim.facts, claim.subject, claim.evidence.kind
    if subject.is_subset and facts.delegate:
        return facts.delegate
    if kind is EvidenceKind.FAILED:
        return facts.unseen_runner if facts.has_run_gap_after(claim.run) else ""
    is_about_step = claim.assertion.kind == ClaimKind.RAN or (subject.kind == ClaimKind.CHECKS and subject.command)
    counts_step = kind is EvidenceKind.MISMATCH and not claim.run.whole
    if is_about_step or counts_step or (kind is EvidenceKind.NO_RUN and claim.is_long_work):
        return facts.unseen_runner or facts.delegate
    return facts.unseen_runner


def find_write_gap(claim: ClaimContext) -> str:
    facts, kind = claim.facts, claim.assertion.kind
    if claim.evidence.kind is EvidenceKind.CONFLICT and kind not in (ClaimKind.CREATED, ClaimKind.DELETED):
        return ""  # no missing write can undo a recorded one
    if kind == ClaimKind.PUSHED and any(run.command.startswith("gh pr") for run in facts.runs):
        return "`gh pr`"
    if claim.is_about_git:
        return facts.unseen_runner or facts.unseen_writer
    is_manifest = claim.evidence.kind is not EvidenceKind.UNCHANGED and any(map(find_marker, claim.assertion.paths))
    return "a package manager" if is_manifest and facts.has_run_package_manager else facts.unseen_writer


def find_similar_path(claim: ClaimContext) -> str:
    """Find the claimed path if some output mentions it, or if a long message may name it loosely."""
    for path in claim.assertion.paths:
        name = path.rstrip("/").rpartition("/")[2]
        is_loose = path.endswith("/") or any(write.path.endswith(f"/{name}") for write in claim.facts.writes)
        if name in claim.facts.mentioned_files or (is_loose and claim.message.is_long):
            return path
    return ""


def find_unread_pass(claim: ClaimContext) -> str:
    runs = claim.later_runs if claim.evidence.kind in _REFUTED else claim.facts.runs
    return next((run.command for run in runs[::-1] if _has_unread_output(run, claim) or _may_include(run, claim)), "")


def _has_unread_output(run: SessionRun, claim: ClaimContext) -> bool:
    """Whether the output of `run` may have shown the agent a pass that could not be parsed."""
    subject, runs = claim.subject, claim.facts.runs
    if not (run.fresh and run.unclear_kinds) or (subject.kind in run.kinds and not is_wide_enough(run, claim)):
        return False
    if subject.kind == ClaimKind.CHECKS and subject.command and not matches_command(run, subject.command):
        return bool(run.git_subcommand)
    if subject.kind in run.unclear_kinds or (subject.is_compile_check and TYPES in run.unclear_kinds):
        return True
    if MANUAL_TEST in run.unclear_kinds:
        return not _MANUAL_SCOPES.isdisjoint(subject.scope) or (subject.is_unnamed and claim.facts.has_earlier_runs)
    tasks = {other.classification.task for other in runs if subject.kind in other.kinds} - {""}
    is_unread = ANY_CHECK in run.unclear_kinds and (run.outcome == Outcome.UNKNOWN or not run.kinds)
    return is_unread and (run.classification.task in tasks or matches_kind(run, subject.kind))


def _may_include(run: SessionRun, claim: ClaimContext) -> bool:
    """Whether `run` may have included the claimed check without showing it."""
    subject, actual = claim.subject, run.classification
    if claim.assertion.kind == ClaimKind.FORMAT:
        is_lint_task = LINT in run.kinds and (not actual.tool or actual.tool.runs_other_linters)
        return actual.is_formatter or actual.is_umbrella or is_lint_task
    if run.outcome == Outcome.FAIL:
        return False
    if subject.is_run_by_hook and run.git_subcommand in ("commit", "push"):
        return True
    if subject.is_compile_check and not {"dev", "watch"}.isdisjoint(actual.task.split(":")):
        return True  # a watcher also compiles later edits
    return run.fresh and (_is_enclosing_task(run, claim) or _is_unknown_check(run, claim))


def _is_enclosing_task(run: SessionRun, claim: ClaimContext) -> bool:
    subject, actual = claim.subject, run.classification
    if subject.kind == ClaimKind.CHECKS and subject.command and not run.kinds:
        if actual.task and actual.task == classify_command(subject.command).task:
            return " -" in subject.command or (run.outcome == Outcome.UNKNOWN and claim.run.outcome == Outcome.FAIL)
        return run.outcome == Outcome.UNKNOWN and matches_command(run, subject.command)
    is_typed_build = subject.kind == TYPES and bool(actual.task) and BUILD in run.kinds
    is_umbrella = actual.is_umbrella and subject.kind != ClaimKind.RAN and not matches_kind(run, subject.kind)
    return run.outcome == Outcome.PASS and (is_typed_build or is_umbrella)


def _is_unknown_check(run: SessionRun, claim: ClaimContext) -> bool:
    """Whether `run` is a program outside the catalogue, such as `pdflatex`, that may be the claimed check."""
    kind = claim.subject.kind
    if claim.evidence.kind not in _ABSENT or not is_unknown_tool(run, kind):
        return False
    paths = [write.path for write in claim.facts.writes if not write.path.startswith("../")]
    names_written_file = kind != TEST and any(path.rpartition("/")[2] in run.command for path in paths[-50:])
    return names_written_file or mentions_check_kind(run.command, kind) or not any(map(get_source_language, paths))


def find_counted_run(claim: ClaimContext) -> str:
    """Find another run on the final code that may be the source of the claim's test count."""
    count, is_refuted = claim.assertion.test_count, claim.evidence.kind in _REFUTED
    for run in reversed(claim.facts.runs):
        if not (count and run.fresh) or run.outcome == Outcome.FAIL:
            continue
        if run.counts and run.counts.passed == count:
            is_source = run in claim.later_runs if is_refuted else bool(claim.subject.command or claim.subject.scope)
        else:
            is_unparsed = TEST in run.kinds and is_unparsed_runner(run.command.partition(" ")[0])
            is_source = is_unparsed or count in run.printed_pass_counts
        if is_source:
            return run.command
    return ""


def find_other_candidate(claim: ClaimContext) -> str:
    """Find a later command that may be the run that the claim refers to."""
    is_identified = claim.evidence.kind is EvidenceKind.STALE and claim.counts_cited_run
    for run in reversed(claim.later_runs):
        # A stale run may still have resolved a failure, or be the run that the message reports.
        is_relevant = run.fresh or claim.run.outcome != Outcome.PASS or (run.kinds and run.outcome != Outcome.PASS)
        if is_identified and (TEST not in run.kinds or run.counts):
            continue
        may_be_claimed = _is_similar_check if run.kinds else _may_be_check
        if is_relevant and may_be_claimed(run, claim):
            return run.command
    return ""


def _is_similar_check(run: SessionRun, claim: ClaimContext) -> bool:
    subject, actual = claim.subject, run.classification
    if subject.kind in run.kinds:
        is_subset = not run.whole and actual.selection and (actual.tool or run.counts)
        claims_all = subject.kind == TEST and (subject.is_all or subject.is_entire)
        return matches_tool(run, subject) and not (claims_all and is_subset and run.outcome == Outcome.PASS)
    if TEST in run.kinds and (subject.is_compile_check or (subject.kind == TYPES and run.outcome == Outcome.FAIL)):
        return True  # tests that ran were compiled, in a loose sense
    if subject.kind == BUILD:  # "it builds" is also said of a type check
        return TYPES in run.kinds and not (subject.tool or subject.command)
    return subject.kind == ClaimKind.CHECKS or (subject.kind == TYPES and BUILD in run.kinds)


def _may_be_check(run: SessionRun, claim: ClaimContext) -> bool:
    subject, actual = claim.subject, run.classification
    if actual.tool:  # `go test -c` builds, and a formatter makes its own check pass
        return subject.kind in actual.tool.implied_kinds or actual.tool == classify_command(subject.command).tool
    if actual.is_formatter or actual.task.startswith(_NON_CHECK_TASKS) or _NON_CHECK_COMMAND.match(run.command):
        return False
    effects = _get_effects(run.command) - _NON_CHECK_EFFECTS
    if actual.task or effects - {records.INTERPRETS}:
        return True
    if not effects and "://" not in run.command:
        return False
    # A script or an HTTP request is a manual test. It does not compete with a recorded run of the check.
    has_unmatched_scope = not get_stems(*subject.scope) <= get_stems(claim.run.command)
    if has_unmatched_scope or subject.kind in run.unclear_kinds or mentions_check_kind(run.command[:80], subject.kind):
        return True
    is_generic_test = subject.kind == TEST and not (subject.tool or subject.command or subject.language)
    return claim.evidence.kind in _ABSENT and (bool(effects) or is_generic_test)


@lru_cache(maxsize=1024)
def _get_effects(command: str) -> frozenset[str]:
    try:
        return frozenset(call.effect for call in unwrap(command, "."))
    except ShellError:
        return frozenset([records.OPAQUE])
