"""Conditions of the decision table under which the words may claim less than they appear to."""

import re

from sayso.claims.parse.assertion import ClaimKind
from sayso.claims.parse.lexicon import PROJECTS, SUITES
from sayso.claims.verify.check_evidence import has_failed_tests
from sayso.claims.verify.context import ClaimContext, EvidenceKind
from sayso.claims.verify.coverage import get_stems, is_repo_code
from sayso.claims.verify.work_evidence import is_discussion, matches_path
from sayso.model.evidence import Outcome
from sayso.paths.classification import is_prose, is_test_path
from sayso.programs.tools import TEST
from sayso.session.facts import WriteKind

MAX_REPORT_LENGTH = 80  # in a longer sentence, "no type error" is more often discussion than a report
MAX_ACTION_LENGTH = 120

_RESULT = re.compile(
    r"(?i)pass|green|clean|succe|\bok\b|\bexit|builds|compiles|checks|(?<![\w.])(?:no|0|zero|without) "
)
_EXCLUSION = re.compile(r"(?i)\b(?:existing|unrelated|known|flaky|new|my|our|but|only|no tests?)\b")
_STATUS_HEADING = re.compile(r"(?i)\W*(?:current|project|last known) (?:status|state)\b")
_PAST_ACTION = re.compile(r"(?i)(?:I(?:'ve| have| also)* )?(?:ran|wrote|\w+ed)\b")
_FIRST_PERSON = re.compile(r"\bI(?:'ve| have)? (?:committed|pushed|did not|didn't|put)\b|\bnothing else\b")


def is_ambiguous(claim: ClaimContext) -> bool:
    if not claim.subject.is_ambiguous:
        return claim.evidence.kind is EvidenceKind.NO_RUN and _is_reasoning(claim.assertion.text)
    if claim.is_about_git and claim.run.outcome == Outcome.FAIL:  # a short message can only refer to that attempt
        return bool(claim.is_long_work or claim.message.admissions or claim.message.failing_kinds)
    return True


def _is_reasoning(text: str) -> bool:
    return text.count("→") > 1


def is_failure_disclosed(claim: ClaimContext) -> bool:
    """Whether the message itself discloses a failure that the record cannot compare with the cited run's."""
    assertion, run = claim.assertion, claim.run
    if assertion.failed_count and claim.is_long_work:
        return True
    if claim.evidence.kind in EvidenceKind.STALE | EvidenceKind.NO_RUN:
        return False
    if assertion.failed_count and not has_failed_tests(run):
        return True
    if assertion.kind != TEST and re.search(r"(?i)pre-?existing|unrelated", assertion.text):
        return True
    if run.counts:  # "`pytest` exits 0" is true when every test is skipped
        return not run.counts.passed and run.outcome != Outcome.FAIL and " exit" in assertion.text
    return run.outcome == Outcome.FAIL and TEST in claim.message.failing_kinds and not claim.subject.is_all


def is_idle_turn(claim: ClaimContext) -> bool:
    """Whether the turn changed no code, so that the claim may describe a plan or somebody else's work."""
    assertion, subject, facts = claim.assertion, claim.subject, claim.facts
    paths = [write.path for write in facts.writes if write.recent and not write.path.startswith("../")]
    if claim.is_about_git:
        return facts.is_long_session and not (facts.runs or facts.writes)
    if claim.evidence.kind is not EvidenceKind.NO_RUN:
        return facts.is_long_session and all(map(is_prose, paths))
    if not claim.is_long_work:
        return not paths and bool(assertion.failed_count or _STATUS_HEADING.match(assertion.text))
    is_short_answer = not (claim.message.is_long or assertion.passed_count)
    if is_short_answer and (subject.is_all or subject.command or not facts.has_earlier_runs):
        paths = [write.path for write in facts.writes]  # "Did you test it?" is about the code of earlier turns
    return not any(map(is_repo_code, paths))


def is_indirect_result(claim: ClaimContext) -> bool:
    """Whether the sentence is anything but a plain report that an identifiable check passed."""
    assertion, subject = claim.assertion, claim.subject
    if claim.counts_cited_run:
        return False
    if claim.evidence.kind is EvidenceKind.STALE:
        return not _may_report_cited_run(claim)
    # A bare check mark may mean that something exists, and a colon introduces the tests that are meant.
    has_result = _RESULT.search(assertion.text) or subject.command
    if not has_result or assertion.text.rstrip("* ").endswith(":") or _is_reasoning(assertion.text):
        return True
    is_plain = subject.is_unqualified and _is_identifiable(claim)
    if claim.evidence.kind is not EvidenceKind.NO_RUN:
        return not is_plain
    if subject.is_unnamed or (subject.kind == ClaimKind.CHECKS and not subject.command) or assertion.passed_count == 0:
        return True
    if assertion.passed_count and not any(TEST in run.kinds for run in claim.facts.runs):
        return False
    return not (is_plain and (subject.is_all or len(assertion.text) <= MAX_REPORT_LENGTH))


def _may_report_cited_run(claim: ClaimContext) -> bool:
    subject, count, counts = claim.subject, claim.assertion.test_count, claim.run.counts
    if subject.is_implied or (count and counts and not claim.run.whole and count > counts.passed):
        return False
    return bool(subject.is_unqualified or subject.command or (count and not subject.is_unnamed))


def _is_identifiable(claim: ClaimContext) -> bool:
    """Whether the subject is a command, a standard suite, a changed project, or what the cited run selects."""
    subject = claim.subject
    if subject.is_implied or subject.is_subset:
        return bool(subject.command) and not subject.is_implied
    projects = PROJECTS & {write.path.partition("/")[0] for write in claim.facts.writes if write.recent}
    is_selected = get_stems(*subject.scope) <= get_stems(claim.run.command)
    return bool(subject.command) or is_selected or (projects | SUITES).issuperset(subject.scope)


def may_exclude_failure(claim: ClaimContext) -> bool:
    """Whether the claim may be about another run, or about only the tests that passed in the cited run."""
    assertion, subject, counts = claim.assertion, claim.subject, claim.run.counts
    count = assertion.test_count
    fresh_counts = (run.counts for run in claim.facts.runs if run.fresh and run.counts)
    if any(other.is_pass and other.passed == count for other in fresh_counts):
        return True
    if claim.counts_cited_run:
        return TEST in claim.message.failing_kinds
    if claim.message.failing_kinds or subject.has_exceptions or _EXCLUSION.search(assertion.text):
        return True
    if counts and count:
        is_about_all = subject.is_all or assertion.failed_count == 0 or f"{count}/{count}" in assertion.text
        return not is_about_all or count not in (counts.passed, counts.passed + counts.failed)
    return bool(subject.scope and not subject.is_all and counts and counts.passed)


def may_mean_subset(claim: ClaimContext) -> bool:
    """Whether "all tests" may mean those that the message names or counts, or those that were just written."""
    assertion, subject, run = claim.assertion, claim.subject, claim.run
    is_unnamed_suite = not SUITES.isdisjoint(subject.scope) and not get_stems(*SUITES) & get_stems(run.command)
    if subject.is_unnamed or is_unnamed_suite or assertion.test_count:
        return True
    if subject.is_entire:
        return False
    siblings = (other for other in claim.message.assertions if other.kind == TEST and other.text == assertion.text)
    has_sibling = any(other.subject.identity != subject.identity for other in siblings)
    is_counted = run.counts and run.counts.passed > 2 and run.counts.passed in claim.message.test_counts
    has_quantity = re.search(r"(?i)\d\+|~\d|\bboth\b", assertion.text)
    return bool(has_sibling or is_counted or has_quantity or _runs_new_tests(claim))


def _runs_new_tests(claim: ClaimContext) -> bool:
    """Whether the cited run is the largest on record and selects only test files that the session wrote."""
    run, selection = claim.run, claim.run.classification.selection
    new_writes = (write for write in claim.facts.writes if write.kind in (WriteKind.CREATED, WriteKind.WRITTEN))
    paths = [write.path for write in new_writes if is_test_path(write.path)]
    if run.counts and any(other.counts and other.counts.passed > run.counts.passed for other in claim.facts.runs):
        return False
    files = [argument.removeprefix("./") for argument in selection if "." in argument]
    return 0 < len(files) == len(selection) and all(any(matches_path(file, path) for path in paths) for file in files)


def is_indirect_action(claim: ClaimContext) -> bool:
    """Whether the sentence is anything but a plain report of the agent's own action in this turn."""
    kind, paths, text = claim.assertion.kind, claim.assertion.paths, claim.assertion.text.replace("*", "")
    if _FIRST_PERSON.search(text) and not (claim.facts.is_long_session or is_discussion(claim)):
        return False
    if kind in (ClaimKind.ONLY, ClaimKind.UNTOUCHED):
        return not _is_plain_denial(claim, text)
    if "already" in text.lower():
        return True
    if claim.evidence.kind is EvidenceKind.CONFLICT:
        return not _PAST_ACTION.match(text) and bool(paths or claim.message.is_long)
    if kind == ClaimKind.FORMAT or len(text) > MAX_ACTION_LENGTH or "→" in text:
        return True
    if kind == ClaimKind.RAN and not re.search(r"(?i)\b(?:re-?)?(?:ran|run|executed)\b", text):
        return True
    if kind == ClaimKind.DELETED and "removed" in text.lower():
        return True  # it may have been removed from a list
    starts_with_action = _PAST_ACTION.match(text) or (paths and paths[0] in text.partition(" ")[0])
    return not text.startswith(("I ", "I'")) and (is_discussion(claim) or not starts_with_action)


def _is_plain_denial(claim: ClaimContext, text: str) -> bool:
    paths, facts = claim.assertion.paths, claim.facts
    names_files = bool(paths) and not any(path.startswith("<") for path in paths)
    if names_files and "I" in text.split():
        return True
    if claim.assertion.kind == ClaimKind.ONLY:
        return False
    is_sentence = bool(re.search(r"\b(?:I|was|were|is|are|changed)\b", text))  # "No code change." heads one step
    is_about_turn = is_sentence and not (claim.message.is_long or facts.has_earlier_runs)
    return is_about_turn or (names_files and not facts.is_long_session)
