"""Run one job between two snapshots, and compare its effects with its fixture."""

import contextlib
import glob
import os
import shutil
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple, TextIO

from sayso.errors import SaysoError
from sayso.model.evidence import TestCounts
from sayso.programs.junit import read_junit
from sayso.programs.summaries import OutputParser
from sayso.runner import mismatches
from sayso.runner.fixture import Fixture, RowCountQuery, TestExpectation
from sayso.runner.mismatches import Mismatch
from sayso.runner.output import Capture, Scrubber
from sayso.runner.process import ProcessResult, execute_process
from sayso.tree import snapshot
from sayso.tree.snapshot import EntryChange, Snapshot


class Job(NamedTuple):
    """A command that is ready to run."""

    argv: tuple[str, ...]
    root: str  # of the repo, or of a scratch copy
    directory: str
    env: Mapping[str, str]
    timeout: float
    fixture: Fixture | None
    is_test: bool  # also true for a pinned check of unknown kind
    status_suffices: bool  # a linter, build or type checker that a person pinned as a check

    @property
    def cwd(self) -> str:
        return os.path.normpath(f"{self.root}/{self.directory}")

    @property
    def expect_code(self) -> int:
        return self.fixture.expect_code if self.fixture else 0


class Measurement(NamedTuple):
    process: ProcessResult
    stdout: Capture
    stderr: Capture
    counts: TestCounts | None
    before: Snapshot
    after: Snapshot
    changes: list[EntryChange]
    mismatches: Sequence[Mismatch] = ()


def resolve_program(job: Job) -> str:
    """Return the path of `job.argv[0]`, or raise a SaysoError that says why it cannot be started."""
    name = job.argv[0]
    directories = os.pathsep.join(os.path.join(job.cwd, directory) for directory in os.get_exec_path(job.env))
    path = shutil.which(os.path.join(job.cwd, name) if "/" in name else name, path=directories)
    if path:
        return os.path.normpath(path)
    if os.path.isfile(os.path.join(job.cwd, name)):
        fix = "run `chmod +x` on it, or name its interpreter" if "/" in name else f"write it as ./{name}"
        raise SaysoError(f"`{name}` is a file, but cannot be started that way; {fix}")
    if " " in name:
        raise SaysoError(f"`{name}` is one argument, and no shell splits it; pass each one without the quotes")
    if "=" in name:
        raise SaysoError(f"`{name}` is not a program, and no shell will read it; put `env` before it")
    if "/" in name:
        raise SaysoError(f"`{name}` does not exist, relative to {os.path.basename(job.cwd)}/")
    raise SaysoError(f"`{name}` is not on PATH; install it, or activate the project's environment")


def measure_job(
    job: Job, before: Snapshot, scrubber: Scrubber, wrapper: Sequence[str], echo: tuple[TextIO, TextIO] | None
) -> Measurement:
    """Run `job` with the argv prefix `wrapper`. `echo` has the streams that display its stdout and stderr."""
    fixture = job.fixture
    expectation = fixture.tests if fixture else None
    parser = OutputParser() if job.is_test or expectation else None
    stdout_echo, stderr_echo = echo or (None, None)
    stdout = Capture(scrubber, stdout_echo, parser, fixture.stdout_must_contain if fixture else ())
    stderr = Capture(scrubber, stderr_echo, parser)
    report_path = os.path.join(job.root, expectation.junit_path) if expectation and expectation.junit_path else ""
    report_time = _get_change_time(report_path)

    _drop_outdated_bytecode(job.root, before)
    before_with_ignored = snapshot.add_ignored(job.root, before)
    process = execute_process([*wrapper, *job.argv], job.cwd, job.env, job.timeout, (stdout.feed, stderr.feed))
    stdout.close()
    stderr.close()
    after = snapshot.take_snapshot(job.root)
    changes = snapshot.add_ignored(job.root, after).changes_since(before_with_ignored)
    scrubber.mask_env_files(after.list_env_files())

    counts = parser.get_counts() if parser else None
    if report_path:
        counts = _read_new_report(report_path, report_time)
    measurement = Measurement(process, stdout, stderr, counts, before, after, changes)
    scrubbed = [
        mismatch._replace(message=scrubber.scrub(mismatch.message), diff=scrubber.scrub(mismatch.diff))
        for mismatch in _find_mismatches(job, measurement, wrapper)
    ]
    return measurement._replace(mismatches=scrubbed)


def _find_mismatches(job: Job, measurement: Measurement, wrapper: Sequence[str]) -> Iterator[Mismatch]:
    fixture = job.fixture
    if fixture and fixture.tests:
        yield from mismatches.find_test_mismatches(fixture.tests, measurement.counts)
    elif measurement.counts and job.expect_code == 0:
        yield from mismatches.find_test_mismatches(TestExpectation(), measurement.counts)
    if fixture is None:
        return
    for text in measurement.stdout.missing_texts:
        yield Mismatch("stdout_must_contain", text, f"the output lacks {text!r}")
    yield from mismatches.find_file_mismatches(job.root, fixture)
    yield from mismatches.find_change_mismatches(fixture, measurement.changes)
    for query in fixture.queries:
        if measurement.process.interrupted:
            yield Mismatch("queries", "", "a query was not run, because sayso was interrupted")
        elif isinstance(query, RowCountQuery):
            yield from mismatches.find_row_mismatches(job.root, query)
        else:
            yield from mismatches.find_probe_mismatches(job.root, query, wrapper, job.env)


def _drop_outdated_bytecode(root: str, tree: Snapshot) -> None:
    """Python validates bytecode by the source's size and mtime in seconds, so a quick edit can run as the old code."""
    caches = (f"{root}/{path}" for path in tree.list_ignored_paths() if f"/{path}".endswith("/__pycache__/"))
    for cache in caches:
        for name in glob.glob("*.pyc", root_dir=cache):
            with contextlib.suppress(OSError):
                if os.stat(cache + name).st_mtime_ns <= os.stat(f"{cache}../{name.partition('.')[0]}.py").st_ctime_ns:
                    os.unlink(cache + name)


def _get_change_time(path: str) -> int | None:
    return os.stat(path).st_ctime_ns if os.path.isfile(path) else None


def _read_new_report(path: str, previous_change_time: int | None) -> TestCounts | None:
    """Return the counts in the JUnit report at `path`, unless an earlier run wrote it."""
    if _get_change_time(path) not in (None, previous_change_time):
        with contextlib.suppress(OSError, SaysoError), open(path, "rb") as file:
            return read_junit(file)
    return None
