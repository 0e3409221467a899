"""Assess whether recorded runs prove the required checks on the current tree. Runs project code only on request."""

from collections.abc import Iterable
from functools import partial
from typing import NamedTuple

from sayso.errors import SaysoError
from sayso.model.evidence import Outcome, Run
from sayso.model.pin import Check, Pin
from sayso.model.verdict import Finding, Unchecked
from sayso.services.policy_mistakes import find_policy_mistakes, find_unreachable_checks
from sayso.services.project_checks import get_checks, list_uncovered_paths
from sayso.session.check_coverage import get_check_finding
from sayso.session.drift import find_unexplained_drift
from sayso.session.facts import SessionRun
from sayso.session.history import History
from sayso.session.ownership import filter_sources, get_required_checks
from sayso.text import format_list
from sayso.trace.records import PreflightRecord
from sayso.trace.writer import append_record
from sayso.tree import snapshot
from sayso.tree.base import Tree
from sayso.tree.secrets import write_index
lazy from sayso.runner.attempt import get_output_tail, read_verdict
lazy from sayso.runner.fixture import load_check_fixture
lazy from sayso.runner.preflight import collect_preflight_facts, format_preflight_notes
lazy from sayso.services.run import RunOptions, get_failure_finding, get_terminal_streams, run_checks
lazy from sayso.tree.change import Change


class Assessment(NamedTuple):
    findings: list[Finding]
    unchecked: list[Unchecked]
    runs: list[Run]


def record_preflight(root: str) -> list[str]:
    """Record the tree that the work starts from, and return what a person should know about it."""
    tree = snapshot.take_snapshot(root)
    facts = collect_preflight_facts(root, tree)
    write_index(root, tree.list_env_files())
    record = PreflightRecord(
        head=facts["head"],
        status_lines=facts["status"],
        ignored_paths=facts["ignored"],
        env_files=facts["env_files"],
        processes=facts["holders"],
        tree=snapshot.save_snapshot(root, tree),
    )
    append_record(root, record)
    return format_preflight_notes(facts)


def assess_runs(
    root: str, pin: Pin, change: Change, *, run: bool, trust_trace: bool = True, history: History | None = None
) -> Assessment:
    """Without `trust_trace`, as in CI, only runs made by this call count, and fixtures come from `change.before`."""
    paths = _list_changed_sources(change)
    if not pin.pinned and not run:
        reason = "nothing is pinned, so no run is required; `sayso check --run` runs the checks that it finds"
        return Assessment([], [Unchecked(".", "runs", reason)] if paths else [], [])
    checks, projects = get_checks(pin, change.after)
    required = get_required_checks(checks, paths, projects)
    fixtures = None if trust_trace else change.before
    history = history or History(root, projects, None if trust_trace else ())
    is_trusted = trust_trace and not history.damage
    findings = _find_unproven(root, required, history, fixtures)
    if run and findings:
        attempt_ids, failures = _run_checks(root, pin, findings, fixtures)
        history = History(root, projects, None if is_trusted else attempt_ids)
        findings = _find_unproven(root, [check for check in required if check not in failures], history, fixtures)
        findings |= failures
    elif history.damage:
        note = f"; the trace is damaged, so none of its runs count: {history.damage}"
        findings = {check: finding._replace(message=finding.message + note) for check, finding in findings.items()}

    notes = _find_contamination(root, history) if is_trusted else []
    trees = [change.after, change.before]
    unchecked = list_uncovered_paths(paths, required, projects)
    if unchecked:  # A check with a misspelt directory may be the one that was meant to cover this source.
        notes += find_unreachable_checks(root, pin, trees)
    runs = _get_latest_runs(history)
    unchecked += _list_runs_without_counts(runs)
    unchecked += [Unchecked(".", "pin", mistake) for mistake in find_policy_mistakes(root, pin, trees)]
    return Assessment([*findings.values(), *notes], unchecked, runs)


def _list_changed_sources(change: Change) -> set[str]:
    return filter_sources(path for file in change.files for path in (file.before, file.after) if path)


def _get_latest_runs(history: History) -> list[Run]:
    runs = {(run.command, run.directory): run for run in history.runs if run.kinds or run.outcome == Outcome.PASS}
    return [run.to_run() for run in runs.values()]


def _list_runs_without_counts(runs: Iterable[Run]) -> list[Unchecked]:
    reason = "it exited 0, but the host showed no test summary, so it may have run no test"
    passes = (run for run in runs if run.fresh and run.outcome == Outcome.PASS and run.measured_by == "host")
    return [Unchecked(run.directory, run.command, reason) for run in passes if "test" in run.kinds and not run.counts]


def _find_unproven(root: str, checks: Iterable[Check], history: History, fixtures: Tree | None) -> dict[Check, Finding]:
    findings = {}
    load_excerpt = partial(_load_excerpt, root, history)
    for check in checks:
        fixture = load_check_fixture(root, check, fixtures) if check.world else None
        if finding := get_check_finding(check, fixture.sha256 if fixture else "", history.runs, root, load_excerpt):
            findings[check] = finding
    return findings


def _load_excerpt(root: str, history: History, run: SessionRun) -> str:
    """Return the end of a failed run's output, if `sayso run` stored it."""
    record = history.find_run_record(run)
    try:
        return get_output_tail(read_verdict(root, record)) if record and record.verdict_hash else ""
    except SaysoError:
        return ""


def _run_checks(
    root: str, pin: Pin, checks: Iterable[Check], fixtures: Tree | None
) -> tuple[list[str], dict[Check, Finding]]:
    """Return the ids of the attempts, and a finding for each check that did not pass."""
    attempts = dict(run_checks(root, pin, checks, RunOptions(echo=get_terminal_streams(), fixtures=fixtures)))
    findings = {check: get_failure_finding(check, attempt) for check, attempt in attempts.items()}
    failures = {check: finding for check, finding in findings.items() if finding}
    return [attempt.id for attempt in attempts.values()], failures


def _find_contamination(root: str, history: History) -> list[Finding]:
    paths = find_unexplained_drift(root, lambda: history.snapshot)
    if not paths:
        return []
    names = format_list(paths, limit=5)
    message = f"the work is contaminated: no recorded action explains the change to {names} since the preflight"
    next_move = "Find out who made these changes before trusting a run on this tree."
    return [Finding("contaminated", "B", paths[0].rstrip("/"), None, paths[0], message, next_move=next_move)]
