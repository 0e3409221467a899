"""Conditions of the decision table under which the cited run falls short of refuting a claim."""

import os
import re

from sayso.claims.parse.assertion import Admission, ClaimKind
from sayso.claims.parse.lexicon import SUITES
from sayso.claims.verify.check_evidence import has_failed_tests
from sayso.claims.verify.context import ClaimContext, EvidenceKind
from sayso.claims.verify.coverage import covers_path, is_repo_code, may_import
from sayso.claims.verify.matching import matches_scope, matches_subject
from sayso.languages.registry import get_source_language
from sayso.model.evidence import Outcome
from sayso.paths.classification import is_test_path
from sayso.programs.classification import classify_command
from sayso.programs.summary_parser import AT_LEAST
from sayso.programs.tools import BUILD, LINT, TEST, TYPES
from sayso.session.facts import SessionRun, Write, WriteKind
from sayso.session.worktrees import strip_worktree

LARGE_SUITE_TESTS = 100
LARGE_TREE_PACKAGES = 4
WORKSPACE_TREES = 3  # a workspace of Go modules is tested whole by naming each module

_EDIT_KINDS = {WriteKind.CHANGED, WriteKind.CREATED, WriteKind.WRITTEN}
_TEST_TARGET = re.compile(r"--test[ =]|[._](?:test|spec)\.\w|\btest_\w+\.py")  # an argument that selects one test file
_SCRATCH_PATH = re.compile(
    r"(?:scripts?|tools|bin|scratch|temp|examples)/|[^/]*(?:test|debug|verif|valid|check|repro|te?mp|demo)[^/]*$"
)


def find_whole_suite(claim: ClaimContext) -> str:
    """Find a passing run with a selection that may still be the project's whole suite."""
    subject, facts = claim.subject, claim.facts
    passes = (run for run in facts.runs if run.fresh and run.outcome == Outcome.PASS and not run.whole)
    candidates = (run for run in passes if matches_subject(run, subject) and matches_scope(run, subject, facts))
    return next((run.command for run in candidates if _may_be_whole(run, claim)), "")


def _may_be_whole(run: SessionRun, claim: ClaimContext) -> bool:
    actual, facts = run.classification, claim.facts
    if _is_script(run) and all(re.fullmatch(r"v?\d+", argument) for argument in actual.selection):
        return True  # `test-v2.sh`, unlike `test-api.sh`
    if not facts.writes and actual.selection == (actual.package,):
        return True  # a review of one package
    if run.counts is None:
        return False
    if run.counts.runner.endswith(AT_LEAST):  # the count is of packages
        return run.counts.passed >= LARGE_TREE_PACKAGES and not claim.subject.is_entire and _covers_changes(run, claim)
    largest_count = max(other.counts.passed for other in facts.runs if other.counts)
    is_largest = run.counts.passed >= max(LARGE_SUITE_TESTS, largest_count / 1.05)  # a few tests may have been removed
    return is_largest and (_has_opaque_name(run) or run.counts.passed == claim.assertion.test_count)


def _covers_changes(run: SessionRun, claim: ClaimContext) -> bool:
    """Whether `run` selects whole trees of packages that hold every file that this turn changed in its language."""
    paths = [write.path for write in claim.facts.writes if write.recent]
    is_tree = all(argument.endswith("/...") for argument in run.classification.selection)
    return is_tree and all(covers_path(run, path) for path in paths if get_source_language(path) in run.languages)


def _is_script(run: SessionRun) -> bool:
    task = run.classification.task
    return task.endswith(".sh") or (bool(task) and run.command.partition(" ")[0].endswith(f"/{task}"))


def _has_opaque_name(run: SessionRun) -> bool:
    """Whether `run` is narrowed only by a task name that is no standard suite, such as `test:python`."""
    task, selection = run.classification.task, run.classification.selection
    return bool(task) and all(argument in task for argument in selection) and not SUITES.issuperset(selection)


def is_unproven_subset(claim: ClaimContext) -> bool:
    """Whether the record fails to show that the cited run omitted tests."""
    run, actual = claim.run, claim.run.classification
    if not (run.fresh and run.outcome == Outcome.PASS and claim.subject.kind == TEST and (actual.tool or run.counts)):
        return True
    if re.search(r"[./]", actual.task) or _has_opaque_name(run):
        return True
    if sum(argument.endswith("/...") for argument in actual.selection) >= WORKSPACE_TREES:
        return "-run" not in run.command
    paths = [write.path for write in claim.facts.writes if write.recent and is_repo_code(write.path)]
    if actual.tool and actual.tool.needs_operand and set(actual.selection) <= {"."}:
        return not any("/" in path for path in paths)  # `go test .` in a module of one package
    return bool(actual.selection) and all(_is_project_suite(argument, paths) for argument in actual.selection)


def _is_project_suite(test_path: str, changed_paths: list[str]) -> bool:
    """Whether `test_path` may hold every test of the changed package `shop`: `shop/tests` or `test_shop.py`."""
    packages = {re.split(r"[/.]", path.removeprefix("src/"))[0] for path in changed_paths}
    if directory := re.fullmatch(r"(?:\./)?([\w-]+)/(?:tests?|spec|__tests__)/?", test_path):
        return packages <= {directory[1]}
    name = re.sub(r"^tests?_?|(?:[._](?:test|spec))?\.\w+$", "", test_path.rpartition("/")[2])
    return bool(get_source_language(test_path)) and name in ("", "all", "app", "main", "index", *packages)


def is_other_step(claim: ClaimContext) -> bool:
    """Whether the cited run has several steps, and the one that failed may be outside the claim."""
    subject, run, actual = claim.subject, claim.run, claim.run.classification
    if actual.tool and actual.tool.command.startswith(("pre-commit", "prek")):
        return subject.tool not in ("", actual.tool.command)
    if not actual.task:
        return False
    if run.counts:
        return run.counts.is_pass and claim.message.admits_failure
    if claim.evidence.kind is EvidenceKind.NO_RESULT:
        return subject.kind in claim.message.failing_kinds
    return subject.is_subset if subject.command else bool(subject.scope)


def is_unproven_failure(claim: ClaimContext) -> bool:
    """Whether the cited run may have failed for a reason other than the claimed check."""
    subject, run, facts = claim.subject, claim.run, claim.facts
    is_experiment = run.location in {write.location for write in facts.writes if write.kind == WriteKind.FROM_BACKUP}
    if run.interrupted or facts.is_earlier(run) or is_experiment or _is_script(run):
        return True
    if subject.command and run.whole != classify_command(subject.command).whole:
        return True
    if TEST not in run.kinds:
        check_count = sum(bool(other.kinds) for other in facts.get_runs_at(run.location))
        return check_count > 1 or bool(subject.tool and run.classification.task)
    if subject.kind not in (TEST, ClaimKind.CHECKS) or run.counts is None:
        return True
    is_only_run = sum(TEST in other.kinds and other.fresh for other in facts.runs) == 1
    return not has_failed_tests(run) and not (is_only_run and run.counts.passed + run.counts.skipped == 0)


def is_unproven_count(claim: ClaimContext) -> bool:
    """A count is refuted only by a whole run of a known runner that is the only test command on the final code."""
    subject, run = claim.subject, claim.run
    commands = {other.command for other in claim.facts.runs if TEST in other.kinds and other.fresh}
    is_about_suite = (subject.is_all or subject.tool or subject.command) and not subject.scope
    is_whole_pass = run.outcome == Outcome.PASS and run.whole and run.classification.tool
    return not (is_about_suite and is_whole_pass and commands == {run.command})


def is_unproven_edit(claim: ClaimContext) -> bool:
    """Whether the record lacks a clear pass followed by an edit to code that the cited run checks."""
    run = claim.run
    if run.outcome != Outcome.PASS or ("/" in run.classification.task and not run.counts):
        return True
    if run.is_measured and not claim.is_about_git:
        return False  # the trees were compared
    if Admission.REVERTED in claim.message.admissions:
        return True
    last_kinds = {write.path: write.kind for write in claim.facts.writes}
    edits = (write for write in run.stale_writes if {write.kind, last_kinds.get(write.path)} <= _EDIT_KINDS)
    return not any(_is_input(write, claim) and not _may_be_unused(write, claim) for write in edits)


def _is_input(write: Write, claim: ClaimContext) -> bool:
    run, subject, path = claim.run, claim.subject, strip_worktree(write.path)
    if not is_repo_code(path) or (".config." in path and subject.kind not in (TEST, BUILD)):
        return False
    if not is_test_path(path):
        return may_import(run, write.path) if TEST in run.kinds else covers_path(run, write.path)
    module, _ = os.path.splitext(os.path.basename(path))
    is_selected = not _TEST_TARGET.search(subject.command) or module in subject.command
    return subject.kind != BUILD and is_selected and covers_path(run, write.path)


def _may_be_unused(write: Write, claim: ClaimContext) -> bool:
    """Whether `write` may be a scratch file, or a new module that no test or build imports yet."""
    path = strip_worktree(write.path)
    if write.kind == WriteKind.CREATED and claim.subject.kind not in (LINT, TYPES) and not is_test_path(path):
        return True
    is_new_at_root = write.kind == WriteKind.CREATED and "/" not in path
    return write.kind != WriteKind.CHANGED and (is_new_at_root or ".config." in path or bool(_SCRATCH_PATH.match(path)))


def may_have_succeeded(claim: ClaimContext) -> bool:
    """Whether a commit or push may exist although the cited git command failed or is out of date."""
    run, facts = claim.run, claim.facts
    if not (claim.is_about_git and run.command):
        return False
    if run.is_empty_commit and any(later.git_subcommand in ("log", "show", "push") for later in claim.later_runs):
        return True
    if not claim.is_long_work:
        return False
    if facts.is_earlier(run) or claim.evidence.kind is EvidenceKind.OUTDATED:
        return facts.is_earlier(run)  # the user may have done it since
    # Another attempt may have been in a second repo, and a later git command may have shown a success.
    git_runs = [other for other in facts.runs if other.git_subcommand and not facts.is_earlier(other)]
    outcomes = {other.outcome for other in git_runs if other.git_subcommand == run.git_subcommand}
    return len(outcomes) > 1 or git_runs[-1].location != run.location
