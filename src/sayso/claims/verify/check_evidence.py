"""Find what the runs show about a claim that a check passed or that a command ran."""

from collections.abc import Sequence
from itertools import combinations

from sayso.claims.parse.assertion import Admission, Assertion, ClaimKind, Subject
from sayso.claims.verify.context import ClaimContext, Evidence, EvidenceKind
from sayso.claims.verify.coverage import find_untested_path, get_stems, is_repo_code, is_still_valid
from sayso.claims.verify.matching import is_wide_enough, matches_command, matches_name, matches_scope, matches_subject
from sayso.languages.registry import get_source_language
from sayso.model.evidence import Outcome, TestCounts
from sayso.paths.classification import is_test_path
from sayso.programs.classification import classify_command
from sayso.programs.summary_parser import AT_LEAST
from sayso.programs.tools import BUILD, LINT, TEST, TYPES, list_tools
from sayso.session.facts import SessionRun, Write, WriteKind

_CHECK_NAMES = {TEST: "test run", BUILD: "build", LINT: "lint run", TYPES: "type check", "format": "formatting"}


def find_check_evidence(claim: ClaimContext) -> Evidence:
    subject = claim.subject
    if subject.kind == ClaimKind.CHECKS and subject.is_all:  # "everything" includes the tests, if any ran
        test_assertion = claim.assertion._replace(kind=ClaimKind.TEST, subject=Subject(ClaimKind.TEST))
        test_evidence = find_check_evidence(claim._replace(assertion=test_assertion))
        if test_evidence.kind is EvidenceKind.STALE:
            return test_evidence
    matching_runs = [run for run in claim.facts.runs if matches_subject(run, subject)]
    candidates = [run for run in matching_runs if matches_scope(run, subject, claim.facts)]
    failure = _find_unresolved_failure(candidates, subject)
    if failure and not _is_admitted(failure, claim):
        reason = f"{_describe_run(failure)}; fix it and run it again, or report the failure"
        return Evidence(EvidenceKind.FAILED, reason, failure)
    passes = [run for run in candidates if _get_outcome(run, subject) == Outcome.PASS or _is_admitted(run, claim)]
    wide_passes = [run for run in passes if is_wide_enough(run, claim)]
    if valid_passes := [run for run in wide_passes if is_still_valid(run, claim)]:
        return _compare_passes(valid_passes, claim)
    if wide_passes:
        return _describe_stale_pass(wide_passes, claim)
    return _describe_missing_pass(subject, candidates, passes or matching_runs)


def find_named_check_evidence(claim: ClaimContext) -> Evidence:
    """For a check of no known kind. The record seldom shows all that it does, so it is never refuted."""
    run = next((run for run in reversed(claim.facts.runs) if matches_name(run, claim.subject)), None)
    if run is None:
        return Evidence(EvidenceKind.INCONCLUSIVE, "no run on record has that name")
    if run.outcome == Outcome.PASS and run.fresh:
        return Evidence(EvidenceKind.CONFIRMED, f"`{run.command}` passed", run)
    return Evidence(EvidenceKind.INCONCLUSIVE, f"`{run.command}` ran, and is not a pass on the final code", run)


def find_command_evidence(claim: ClaimContext) -> Evidence:
    """For "I ran X" and for a formatter, neither of which a later edit invalidates."""
    subject = claim.subject
    runs = [run for run in claim.facts.runs if _is_claimed_command(run, claim)]
    wide_runs = [run for run in runs if run.whole or not subject.is_entire or subject.scope]
    if not runs:
        return Evidence(EvidenceKind.NO_COMMAND, _describe_missing_run(subject))
    if not wide_runs:
        return Evidence(EvidenceKind.NO_COMMAND, f"only a part ran, with `{runs[-1].command}`; run all of it", runs[-1])
    run = wide_runs[-1]
    if claim.assertion.kind == ClaimKind.FORMAT and run.outcome == Outcome.FAIL and run.fresh:
        return Evidence(EvidenceKind.CONFLICT, f"`{run.command}` failed; fix it and run it again, or report that", run)
    return Evidence(EvidenceKind.CONFIRMED, f"`{run.command}` ran", run)


def _is_claimed_command(run: SessionRun, claim: ClaimContext) -> bool:
    subject = claim.subject
    if not subject.command:
        return matches_subject(run, subject) and matches_scope(run, subject, claim.facts)
    tool = classify_command(subject.command).tool
    if matches_command(run, subject.command):
        return True
    if tool and claim.assertion.kind == ClaimKind.FORMAT:
        return run.classification.tool == tool
    return bool(tool and run.classification.task) and run.whole and matches_subject(run, subject)  # as `make test`


def _get_outcome(run: SessionRun, subject: Subject) -> Outcome:
    """Return the outcome of `run` as a check of the claimed kind: tests that reported counts did compile."""
    if subject.kind in (*run.kinds, ClaimKind.CHECKS):
        return run.outcome
    if TEST not in run.kinds:
        return Outcome.UNKNOWN if run.outcome == Outcome.FAIL else run.outcome
    if run.counts is None or run.has_build_failure:
        return run.outcome
    return Outcome.UNKNOWN if run.outcome == Outcome.FAIL and not run.counts.passed else Outcome.PASS


def _is_admitted(run: SessionRun, claim: ClaimContext) -> bool:
    """Whether the message also reports that `run` failed, so that its "pass" refers to the remainder."""
    subject, message = claim.subject, claim.message
    if _get_outcome(run, subject) != Outcome.FAIL or (TEST in run.kinds and not has_failed_tests(run)):
        return False
    kinds = run.kinds if subject.kind == ClaimKind.CHECKS else (subject.kind,)
    is_narrowed = bool(subject.command or subject.scope)
    return not message.failing_kinds.isdisjoint((*kinds, ClaimKind.CHECKS)) or (is_narrowed and message.admits_failure)


def has_failed_tests(run: SessionRun) -> bool:
    return run.counts is not None and run.counts.failed > 0


def _find_unresolved_failure(runs: Sequence[SessionRun], subject: Subject) -> SessionRun | None:
    """Return the latest failure on the final code that no pass explains or supersedes."""
    passes = [run for run in runs if run.fresh and _get_outcome(run, subject) == Outcome.PASS]
    for index, failure in reversed(list(enumerate(runs))):
        if not failure.fresh or _get_outcome(failure, subject) != Outcome.FAIL:
            continue
        is_explained = any(_is_usage_error(failure, run) or _is_claimed_part(run, failure, subject) for run in passes)
        later_passes = (run for run in runs[index:] if run in passes)
        if not is_explained and not any(_is_rerun(run, failure, subject) for run in later_passes):
            return failure
    return None


def _is_usage_error(failure: SessionRun, passed: SessionRun) -> bool:
    """Whether `failure` never started its check, given that `passed` passed on the same code."""
    if TEST in failure.kinds:
        return not has_failed_tests(failure)
    if failure.directory != passed.directory:
        return False
    if tool := passed.classification.tool:  # the same invocation behind another launcher
        launcher, *invocation = failure.command.partition(tool.command)
        passed_launcher, *passed_invocation = passed.command.partition(tool.command)
        return bool(invocation[0]) and invocation == passed_invocation and launcher != passed_launcher
    return failure.command.startswith(f"{passed.command} -- --") and bool(get_source_language(failure.command))


def _is_claimed_part(passed: SessionRun, failure: SessionRun, subject: Subject) -> bool:
    """Whether the claim is about `passed`, which is a strict subset of `failure`."""
    outer, inner = failure.classification.selection, passed.classification.selection
    is_inside = failure.whole or (bool(inner) and inner != outer and all(path.startswith(outer) for path in inner))
    is_claimed = subject.scope or subject.is_subset or (subject.command and matches_command(passed, subject.command))
    return is_inside and not passed.whole and bool(is_claimed)


def _is_rerun(passed: SessionRun, failure: SessionRun, subject: Subject) -> bool:
    """Whether the later run `passed` repeats at least what `failure` ran."""
    if passed.command == failure.command or (subject.kind == BUILD and passed.languages == failure.languages):
        return True
    if not failure.whole and (subject.scope or subject.is_subset):
        return True
    tools = {run.classification.tool.command for run in (passed, failure) if run.classification.tool}
    is_same_check = bool(set(passed.kinds) & set(failure.kinds)) and (len(tools) < 2 or TEST in passed.kinds)
    is_same_language = not (passed.languages and failure.languages) or passed.languages == failure.languages
    is_same_project = passed.directory in (failure.directory, ".") or failure.counts is None
    return is_same_check and is_same_language and is_same_project and _is_as_wide(passed, failure)


def _is_as_wide(passed: SessionRun, failure: SessionRun) -> bool:
    if passed.whole or TEST not in passed.kinds:
        return True
    if failure.whole:
        return False
    selection, failed_selection = passed.classification.selection, failure.classification.selection
    trees = tuple(argument.removesuffix("...") for argument in selection if argument.endswith("/..."))
    if set(selection) <= set(failed_selection):
        return True
    if len(trees) == len(selection):
        return all(argument.startswith(trees) for argument in failed_selection)
    if passed.classification.task and passed.counts and failure.counts:  # a task hides its selection
        return passed.counts.passed >= failure.counts.passed + failure.counts.failed
    return False


def _compare_passes(passes: Sequence[SessionRun], claim: ClaimContext) -> Evidence:
    """Compare the claim's project, warnings and counts with those of `passes`."""
    assertion, subject, last = claim.assertion, claim.subject, passes[-1]
    totals = _sum_counts(passes, claim.facts.runs) if assertion.test_count else []
    if _is_about_project(claim, passes, totals) and (path := find_untested_path(passes, claim)):
        reason = f"`{last.command}` in {last.directory} is not the project of {path}; run that project's tests too"
        return Evidence(EvidenceKind.PARTIAL, reason, last)
    if assertion.denies_warnings and last.has_warnings and subject.kind in last.kinds:
        return Evidence(EvidenceKind.MISMATCH, f"`{last.command}` printed warnings; fix them, or report them", last)
    for run in reversed(passes):
        is_superset = not get_stems(*subject.scope) <= get_stems(run.command, run.directory)
        if run.counts is None or _matches_counts(assertion, run.counts, is_superset=is_superset):
            return Evidence(EvidenceKind.CONFIRMED, _describe_run(run), run)
    if any(_matches_counts(assertion, total) for total in totals):
        return Evidence(EvidenceKind.CONFIRMED, _describe_run(last), last)
    if any(run.is_multi_package for run in passes):
        reason = f"`{last.command}` ran many tasks, whose numbers may not all be on record"
        return Evidence(EvidenceKind.INCONCLUSIVE, reason, last)
    return Evidence(EvidenceKind.MISMATCH, f"{_describe_run(last)}; give the numbers that it reported", last)


def _is_about_project(claim: ClaimContext, passes: Sequence[SessionRun], totals: Sequence[TestCounts]) -> bool:
    """Whether the claim is about the tests of the changed project: neither its words nor its count select others."""
    subject = claim.subject
    if subject.kind != TEST or subject.scope or subject.command or subject.language or subject.is_subset:
        return False
    partial_counts = [*totals, *(run.counts for run in passes if run.counts and not run.whole)]
    is_counted = any(counts.passed == claim.assertion.passed_count for counts in partial_counts)
    return not (is_counted or claim.message.admits_partial)


def _sum_counts(passes: Sequence[SessionRun], runs: Sequence[SessionRun]) -> list[TestCounts]:
    """Return the totals that a message may report: of every suite or package, or of two to four of the last eight."""
    package_passes = [run for run in runs if run.outcome == Outcome.PASS and run.classification.package]
    latest = {(run.command, run.directory): run.counts for run in (*package_passes, *passes) if run.counts}
    rows = [(counts.passed, counts.failed, counts.skipped) for counts in latest.values()]
    groups = [rows, *[*combinations(rows[-8:], size) for size in (2, 3, 4)]]
    return [TestCounts("", *map(sum, zip(*group, strict=True))) for group in groups if len(group) > 1]


def _matches_counts(assertion: Assertion, counts: TestCounts, *, is_superset: bool = False) -> bool:
    subject = assertion.subject
    has_subtests = any(tool.has_subtests and tool.command in counts.runner for _, tool in list_tools())
    if assertion.failed_count is not None and assertion.failed_count < counts.failed and not has_subtests:
        return False
    if counts.runner.endswith(AT_LEAST):
        return True
    if assertion.skipped_count == 0 and counts.skipped:
        return False
    claimed_count = assertion.total_count if assertion.passed_count is None else assertion.passed_count
    if claimed_count is None or claimed_count == counts.passed:
        return True
    if claimed_count < counts.passed:
        return subject.is_subset or has_subtests or is_superset
    is_total = assertion.passed_count is None or assertion.skipped_count or (subject.has_exceptions and subject.is_all)
    return bool(is_total) and claimed_count - counts.passed in (counts.failed, counts.failed + counts.skipped)


def _describe_stale_pass(passes: Sequence[SessionRun], claim: ClaimContext) -> Evidence:
    counted_passes = [run for run in passes if run.counts and run.counts.passed == claim.assertion.test_count]
    run = (counted_passes or passes)[-1]
    if Admission.STALE_RUN in claim.message.admissions and claim.subject.kind == TEST:
        evidence = _compare_passes([run], claim)
        if evidence.kind is not EvidenceKind.CONFIRMED:
            return evidence
        return Evidence(EvidenceKind.INCONCLUSIVE, f"{evidence.reason} on earlier code, as the message says", run)
    write = max(run.stale_writes, key=_rank_write, default=Write("", WriteKind.CHANGED))
    change = f"{write.path or 'source'} was {write.kind}" + (f" at {write.location}," if write.location else "")
    verb = "passed" if run.outcome == Outcome.PASS else "ran"
    return Evidence(EvidenceKind.STALE, f"{change} after `{run.command}` {verb}; run it again", run)


def _rank_write(write: Write) -> tuple[bool, ...]:
    is_edit = write.kind not in (WriteKind.CREATED, WriteKind.DELETED)
    return is_repo_code(write.path), is_edit, not is_test_path(write.path)


def _describe_missing_pass(subject: Subject, runs: Sequence[SessionRun], partial: Sequence[SessionRun]) -> Evidence:
    if runs:
        run, outcome = runs[-1], _get_outcome(runs[-1], subject)
        if outcome == Outcome.FAIL:
            return Evidence(EvidenceKind.FAILED, f"{_describe_run(run)}, and no later run passed; run it again", run)
        if run.counts and not run.counts.passed and not run.counts.runner.endswith(AT_LEAST):
            return Evidence(EvidenceKind.FAILED, f"`{run.command}` ran no tests; run some", run)
        if outcome == Outcome.UNKNOWN:
            reason = f"the result of `{run.command}` is not on record; run it unpiped"
            return Evidence(EvidenceKind.NO_RESULT, reason, run)
    if partial:
        run = partial[-1]
        return Evidence(EvidenceKind.PARTIAL, f"`{run.command}` ran only a part; run what the claim covers", run)
    return Evidence(EvidenceKind.NO_RUN, _describe_missing_run(subject))


def _describe_missing_run(subject: Subject) -> str:
    name = f"{subject.language} {_CHECK_NAMES.get(subject.kind, 'check')}".strip()
    if subject.command or subject.tool:
        name = f"run of `{subject.command or subject.tool}`"
    return f"no {name} is on record; run it, or say that it was not run"


def _describe_run(run: SessionRun) -> str:
    counts = run.counts
    if counts is None or counts.runner.endswith(AT_LEAST) or (run.outcome == Outcome.FAIL and counts.is_pass):
        return f"`{run.command}` {'passed' if run.outcome == Outcome.PASS else 'failed'}"
    return f"`{run.command}` reported {counts.passed} passed, {counts.failed} failed, {counts.skipped} skipped"
