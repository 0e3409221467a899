"""Whether the recorded runs satisfy a required check."""

import shlex
from collections.abc import Callable, Sequence
from enum import Enum, auto
from itertools import dropwhile

from sayso.model.evidence import Outcome, Run
from sayso.model.pin import Check
from sayso.model.verdict import Finding
from sayso.redact import redact
from sayso.session.facts import SessionRun
from sayso.text import format_count, format_list
from sayso.tree.base import join_path
lazy from sayso.session.command_results import classify

MAX_PATHS_NAMED = 3


class Coverage(Enum):
    WHOLE = auto()
    PART = auto()


def get_check_finding(
    check: Check, fixture: str, runs: Sequence[SessionRun], root: str, load_excerpt: Callable[[SessionRun], str]
) -> Finding | None:
    """Return None if the latest conclusive run on this tree passed `check`, whose fixture has the hash `fixture`."""
    conclusive_runs = [run for run in reversed(runs) if _is_conclusive(run, fixture)]
    partial_run = None
    for run in (run for run in conclusive_runs if run.fresh):
        coverage = get_coverage(check, run, root)
        if coverage is Coverage.WHOLE and _is_pass(run, fixture):
            return None
        if coverage is Coverage.WHOLE or (coverage and _has_failed_tests(run)):
            return create_failure_finding(check, run.to_run(), run.problem, load_excerpt(run))
        if coverage:
            partial_run = partial_run or run
    if partial_run:
        return _create_missing_finding(check, partial_run)
    for run in conclusive_runs:
        if not run.fresh and get_coverage(check, run, root) is Coverage.WHOLE:
            return _create_stale_finding(check, run)
    return _create_missing_finding(check, None)


def create_failure_finding(check: Check, run: Run, problem: str, excerpt: str) -> Finding:
    problem = problem or _describe_failure(run)
    message = f"{format_check(check, run.command)} did not pass: {problem} ({run.record})"
    next_move = "Fix the cause, without weakening or removing a test, and try again."
    return _create_finding("evidence-failed", check, message, next_move)._replace(excerpt=excerpt)


def _describe_failure(run: Run) -> str:
    if run.counts and run.counts.failed:
        return f"{format_count(run.counts.failed, 'test')} failed"
    return "no test passed" if run.counts and not run.counts.passed else "it failed"


def _create_stale_finding(check: Check, run: SessionRun) -> Finding:
    changed = format_list([write.path for write in run.stale_writes], MAX_PATHS_NAMED) or "the tree"
    message = f"{format_check(check)} last ran before {changed} changed ({run.location})"
    return _create_finding("evidence-stale", check, message, _format_rerun_hint(check))


def _create_missing_finding(check: Check, partial_run: SessionRun | None) -> Finding:
    message = f"no run of {format_check(check)} is recorded"
    if check.world:
        message += f" against the fixture {check.world}"
    if partial_run:
        message += f"; `{partial_run.command}` ran only a part of it ({partial_run.location})"
    return _create_finding("evidence-missing", check, message, _format_rerun_hint(check))


def _create_finding(rule: str, check: Check, message: str, next_move: str) -> Finding:
    return Finding(rule, "B", check.directory, None, check.command, message, next_move=next_move, unproven=True)


def _format_rerun_hint(check: Check) -> str:
    if check.world:
        return "Run `sayso run`, which verifies the check against its fixture."
    return f"Run {format_check(check)} through `sayso run`, or directly where sayso's hooks are installed."


def format_check(check: Check, command: str = "") -> str:
    return f"`{command or check.command}`" + ("" if check.directory == "." else f" in {check.directory}")


def _has_failed_tests(run: SessionRun) -> bool:
    return run.counts is not None and run.counts.failed > 0


def _is_pass(run: SessionRun, fixture: str) -> bool:
    """Only the check's own fixture can accept failed tests."""
    return run.outcome == Outcome.PASS and (run.fixture == fixture or not _has_failed_tests(run))


def _is_conclusive(run: SessionRun, fixture: str) -> bool:
    """If the host hid the exit status, or the run had another fixture, only the test counts are conclusive."""
    if _has_failed_tests(run):
        return True
    if run.fixture != fixture:
        return not fixture and run.outcome == Outcome.PASS and run.counts is not None and run.counts.is_pass
    return run.measured_by == "sayso" or run.outcome != Outcome.UNKNOWN


def is_same_command(check: Check, run: Run | SessionRun) -> bool:
    return run.directory == check.directory and _split_command(run.command) == _split_command(check.command)


def get_coverage(check: Check, run: Run | SessionRun, root: str) -> Coverage | None:
    """Return how much of `check` was run, by any equivalent command; None if `run` is another check."""
    if is_same_command(check, run):
        return Coverage.WHOLE
    if not run.kinds:
        return None
    expected = classify(_split_command(check.command), check.directory, root)
    actual = classify(_split_command(run.command), run.directory, root)
    if join_path(check.directory, expected.directory) != run.directory:
        return None
    if expected.tools.isdisjoint(actual.tools) or set(expected.kinds).isdisjoint(run.kinds):
        return None
    # A flag such as `-m slow` may select tests that a plain run omits. A path only narrows.
    is_superset = run.whole and not any(argument.startswith("-") for argument in expected.selection)
    expected_paths = set(map(join_path, expected.selection))
    is_same_selection = bool(expected_paths) and expected_paths == set(map(join_path, actual.selection))
    has_all_steps = expected.tools <= actual.tools and set(expected.kinds) <= set(run.kinds)
    return Coverage.WHOLE if has_all_steps and (is_superset or is_same_selection) else Coverage.PART


def _split_command(command: str) -> list[str]:
    """Return the argv without leading assignments, redacted as the trace has it."""
    command = redact(command)
    try:
        return list(dropwhile(lambda word: "=" in word and word.partition("=")[0].isidentifier(), shlex.split(command)))
    except ValueError:
        return [command]
