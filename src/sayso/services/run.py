"""Run a check, an argv or a request: parse it, check its permission, measure it, and always record the attempt."""

import contextlib
import hashlib
import os
import shlex
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple, TextIO

from sayso.config.document import read_named_file
from sayso.config.hook_settings import HOOK_SETTINGS
from sayso.errors import SaysoError
from sayso.languages.registry import get_source_language
from sayso.model.evidence import Outcome, Run, TestCounts
from sayso.model.pin import Check, Pin
from sayso.model.verdict import Finding
from sayso.redact import redact_fields
from sayso.runner.attempt import Attempt, get_output_tail
from sayso.runner.confine import confine_command
from sayso.runner.fixture import Fixture, load_check_fixture, parse_fixture, read_file
from sayso.runner.measure import Job, Measurement, measure_job, resolve_program
from sayso.runner.mismatches import get_shareable_hash
from sayso.runner.output import TAIL_BYTES, Scrubber
from sayso.runner.preflight import MAX_LISTED, collect_preflight_facts
from sayso.runner.request import parse_allow_file, parse_request
from sayso.runner.scoring import finish_verdict
from sayso.runner.scratch import ScratchCopy
from sayso.runner.verdict import RunDecision, RunState, RunVerdict
from sayso.services.run_permission import PermissionNeededError, is_detected_check, parse_check_command, require_allowed
from sayso.session.check_coverage import create_failure_finding, is_same_command
from sayso.session.command_results import classify
from sayso.session.drift import find_unexplained_drift
from sayso.text import decode
from sayso.trace.records import RunRecord
from sayso.tree import snapshot
from sayso.tree.base import Tree, join_path

DEFAULT_TIMEOUT_SECONDS = 1800.0
_OUTCOMES = {RunDecision.ELIGIBLE: Outcome.PASS, RunDecision.FAIL: Outcome.FAIL}


class RunOptions(NamedTuple):
    timeout: float = DEFAULT_TIMEOUT_SECONDS
    confine: bool = False
    echo: tuple[TextIO, TextIO] | None = None
    world: str | None = None  # the path of a fixture
    allow_file: str | None = None
    verdict_path: str | None = None  # where the caller will write the verdict, which must not make the run stale
    fixtures: Tree | None = None  # where checks' fixtures are read, if not from the disk
    scratch: ScratchCopy | None = None


class RunSpec(NamedTuple):
    """What to run: a check, a request file, or an argv in a directory."""

    check: Check | None = None
    request: str | None = None
    argv: tuple[str, ...] = ()
    directory: str = "."
    fixture: Fixture | None = None  # the fixture of `check`, loaded in advance


def run_checks(root: str, pin: Pin, checks: Iterable[Check], options: RunOptions) -> Iterator[tuple[Check, Attempt]]:
    """Every fixture is read before any check runs, so that one check cannot rewrite the next one's."""
    specs = []
    for check in checks:
        try:
            specs.append((check, RunSpec(check, fixture=load_check_fixture(root, check, options.fixtures))))
        except SaysoError as error:
            yield check, record_refusal(root, error, check.command)
    for check, spec in specs:
        attempt = execute_run(root, pin, spec, options)
        yield check, attempt
        if attempt.verdict["interrupted"]:
            raise KeyboardInterrupt


def execute_run(root: str, pin: Pin, spec: RunSpec, options: RunOptions) -> Attempt:
    attempt = Attempt(root)
    try:
        execution = _RunExecution(attempt, pin, spec, options)
        job = execution.parse()
        execution.require_permission(job)
        execution.execute(job)
    except (SaysoError, OSError) as error:
        command = spec.check.command if spec.check else shlex.join(attempt.verdict["argv"] or ())
        _finish_with_error(attempt, error, command)
    return attempt


def record_refusal(root: str, error: SaysoError, command: str = "") -> Attempt:
    """Record an attempt that failed before there was anything to run."""
    attempt = Attempt(root)
    _finish_with_error(attempt, error, command)
    return attempt


def get_failure_finding(check: Check, attempt: Attempt) -> Finding | None:
    verdict = attempt.verdict
    if verdict["pass"]:
        return None
    return create_failure_finding(check, get_check_run(check, attempt), verdict["reason"], get_output_tail(verdict))


def get_check_run(check: Check, attempt: Attempt) -> Run:
    run = Run(check.command, check.directory, (), Outcome.UNKNOWN, "sayso", record=f"trace #{attempt.record_number}")
    return _complete_run(run, attempt.verdict)


def get_terminal_streams() -> tuple[TextIO, TextIO] | None:
    """Return where to display a run's output when stdout carries a report: stderr if it is a terminal, else None."""
    return (sys.stderr, sys.stderr) if sys.stderr.isatty() else None


def _finish_with_error(attempt: Attempt, error: Exception, command: str) -> None:
    verdict = attempt.verdict
    reason = f"{error.filename or 'the run'}: {error.strerror}" if isinstance(error, OSError) else str(error)
    verdict["pass"], verdict["reason"] = False, redact_fields(reason)
    if attempt.record_number:
        verdict["state"], verdict["decision"] = RunState.CRASHED, RunDecision.FAIL
    else:
        verdict["state"] = RunState.ASKED if isinstance(error, PermissionNeededError) else RunState.REFUSED
    verdict["greens"]["parse"] = bool(verdict["greens"]["parse"])
    attempt.finish(RunRecord(command=command, outcome=Outcome.UNKNOWN, measured_by="sayso"))


class _RunExecution:
    """The steps of one attempt. Each step updates the verdict, which is stored even if a later step fails."""

    def __init__(self, attempt: Attempt, pin: Pin, spec: RunSpec, options: RunOptions) -> None:
        self._attempt, self._pin, self._spec, self._options = attempt, pin, spec, options
        self._root, self._verdict = attempt.root, attempt.verdict
        self._tree = options.scratch.root if options.scratch else attempt.root
        self._env = options.scratch.env if options.scratch else dict(os.environ)
        self._before = snapshot.take_snapshot(self._tree)
        self._scrubber = Scrubber(self._tree, self._before.list_env_files())
        if options.scratch:
            self._scrubber.add_replacement(f"{self._tree}/", f"{self._root}/")

    def parse(self) -> Job:
        argv, directory, variables = self._parse_command()
        directory = _resolve_directory(self._tree, directory)
        self._verdict["argv"] = self._scrubber.redact_arguments(argv)
        requested = Run(shlex.join(argv), directory, (), Outcome.UNKNOWN, "sayso")
        matching_checks = (check for check in self._pin.checks if is_same_command(check, requested))
        check = self._spec.check or next(matching_checks, None)
        fixture = self._load_fixture(check)
        kinds = classify(argv, directory, self._root).kinds
        is_test = "test" in kinds or bool(check and not kinds)
        # make takes $(PWD) from the environment, which no shell has updated.
        env = {**self._env, "PWD": os.path.normpath(f"{self._tree}/{directory}"), **variables}
        status_suffices = check is not None and not is_test
        job = Job(argv, self._tree, directory, env, self._options.timeout, fixture, is_test, status_suffices)
        self._verdict["cwd"], self._verdict["expect_code"] = job.cwd, job.expect_code
        self._verdict["fixture"] = {"path": fixture.name, "sha256": fixture.sha256} if fixture else None
        self._verdict["greens"]["parse"] = True
        return job

    def require_permission(self, job: Job) -> None:
        """Check the command and its fixture's probes before any of them runs."""
        root, pin, options = self._root, self._pin, self._options
        allowed = parse_allow_file(read_named_file(options.allow_file)) if options.allow_file else None
        is_check = self._spec.check is not None
        has_no_grants = not (is_check or pin.pinned or options.allow_file)
        is_detected = has_no_grants and is_detected_check(root, job.argv, job.directory)
        require_allowed(root, pin, job.argv, job.directory, allowed, is_check=is_check or is_detected)
        for probe in job.fixture.probes if job.fixture else ():
            require_allowed(root, pin, probe.argv, ".", allowed, is_check=is_check and not options.world)

    def execute(self, job: Job) -> None:
        root, before, options, verdict = self._root, self._before, self._options, self._verdict
        verdict["program"] = resolve_program(job)
        if not options.scratch:
            verdict["drift"] = find_unexplained_drift(root, lambda: before)[:MAX_LISTED]
            verdict["contaminated"] = bool(verdict["drift"])
            verdict["preflight"] = collect_preflight_facts(root, before)
        run = self._create_run(job)
        with self._open_wrapper() as wrapper:
            verdict["confined"] = options.confine
            self._attempt.append_record(self._create_record(run, job, before))
            measurement = measure_job(job, before, self._scrubber, wrapper, options.echo)
        finish_verdict(verdict, job, measurement)
        record = self._create_record(_complete_run(run, verdict), job, measurement.after)
        record.rewritten_paths, record.output_hashes = _get_side_effects(root, measurement, self._spec.check, options)
        self._attempt.finish(record)

    def _create_record(self, run: Run, job: Job, tree: snapshot.Snapshot) -> RunRecord:
        record = RunRecord.from_run(run)
        record.fixture = job.fixture.sha256 if job.fixture else ""
        record.is_scratch = bool(self._options.scratch)
        record.tree = snapshot.save_snapshot(self._root, tree)
        return record

    def _open_wrapper(self) -> contextlib.AbstractContextManager[Sequence[str]]:
        """Provide the argv prefix that isolates the command. Under confinement a scratch copy needs no overlay."""
        pin, scratch = self._pin, self._options.scratch
        if self._options.confine:
            return confine_command(self._root, scratch, pin, self._before, (*pin.protected, *HOOK_SETTINGS))
        return contextlib.nullcontext(scratch.wrapper if scratch else ())

    def _parse_command(self) -> tuple[tuple[str, ...], str, Mapping[str, str]]:
        """Return the argv, its working directory, and the environment variables that it sets."""
        spec = self._spec
        if spec.check:
            argv, variables = parse_check_command(self._tree, spec.check)
            return argv, spec.check.directory, variables
        if spec.request:
            data = read_named_file("/dev/stdin" if spec.request == "-" else spec.request)
            text = self._scrubber.scrub(decode(data))[:TAIL_BYTES]
            self._verdict["request"] = {"sha256": hashlib.sha256(data).hexdigest(), "bytes": len(data), "text": text}
            return (*parse_request(data, spec.request), {})
        return spec.argv, spec.directory, {}

    def _load_fixture(self, check: Check | None) -> Fixture | None:
        if world := self._options.world:
            return parse_fixture(read_named_file(world), world, partial(read_file, self._root))
        if check and not self._spec.check:  # An argv that equals a pinned check gets that check's fixture.
            return load_check_fixture(self._root, check)
        return self._spec.fixture

    def _create_run(self, job: Job) -> Run:
        classification = classify(job.argv, job.directory, self._root)
        command, directory = shlex.join(self._verdict["argv"] or ()), join_path(job.directory, classification.directory)
        if check := self._spec.check:
            command, directory = check.command, check.directory
        # A run that is meant to fail must never be read as "the tests passed".
        kinds = () if job.expect_code else classification.kinds
        return Run(command, directory, kinds, Outcome.UNKNOWN, "sayso", classification.whole)


def _complete_run(run: Run, verdict: RunVerdict) -> Run:
    """Add the result in `verdict` to `run`. As when a host reports it, a linter or build passes by its exit status."""
    tests = verdict["tests"]
    counts = TestCounts(tests["runner"], tests["passed"], tests["failed"], tests["skipped"]) if tests else None
    kinds = run.kinds
    if not kinds and counts and not verdict["expect_code"]:
        kinds = ("test",)
    passes_by_status = verdict["greens"]["process"] and kinds and "test" not in kinds
    default_outcome = Outcome.PASS if passes_by_status else Outcome.UNKNOWN
    return run._replace(kinds=kinds, outcome=_OUTCOMES.get(verdict["decision"], default_outcome), counts=counts)


def _get_side_effects(
    root: str, measurement: Measurement, check: Check | None, options: RunOptions
) -> tuple[list[str], dict[str, str]]:
    """Return the source files that the run rewrote, which make it stale, and its outputs, which make no run stale."""
    changes = [change for change in measurement.changes if not change.ignored]
    rewrote = {change.path for change in changes if change.before and get_source_language(change.path)}
    written = {change.path: get_shareable_hash(change.path, change.after) for change in changes[:MAX_LISTED]}
    outputs = {path: digest for path, digest in written.items() if check and digest and path not in rewrote}
    if options.verdict_path and options.verdict_path.startswith(f"{root}/"):
        outputs[os.path.relpath(options.verdict_path, root)] = ""
    return sorted(rewrote)[:MAX_LISTED], outputs


def _resolve_directory(root: str, directory: str) -> str:
    path = os.path.realpath(os.path.join(root, directory))
    if not f"{path}/".startswith(f"{root}/") or not os.path.isdir(path):
        raise SaysoError(f"cannot run in {directory}: it is not a directory of this repo")
    return os.path.relpath(path, root)
