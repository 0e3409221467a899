"""Compare the files, changes, test counts and query results of a run with its fixture."""

import contextlib
import difflib
import glob
import hashlib
import os
import time
from collections.abc import Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple
lazy import sqlite3
lazy from urllib.parse import quote

from sayso.model.evidence import TestCounts
from sayso.model.pin import is_within
from sayso.paths.tool_output import is_cache
from sayso.runner.fixture import Fixture, Probe, RowCountQuery, TestExpectation, read_file
from sayso.runner.process import execute_process
from sayso.text import decode, format_count, is_binary
from sayso.tree.base import MAX_FILE_BYTES
from sayso.tree.dotenv import is_real_env
from sayso.tree.snapshot import Entry, EntryChange

QUERY_TIMEOUT_SECONDS = 60
MAX_DIFF_LINES = 60
_MAX_LINES_COMPARED = 2000
_UNREADABLE = f"is missing, unreadable or over {MAX_FILE_BYTES // 2**20} MiB, so it does not contain"


class Mismatch(NamedTuple):
    """A failed assertion. `key` is its key in the fixture."""

    key: str
    subject: str
    message: str
    expected_sha: str | None = None
    actual_sha: str | None = None
    diff: str = ""


def find_file_mismatches(root: str, fixture: Fixture) -> Iterator[Mismatch]:
    for pattern in fixture.must_exist:
        if not any(os.path.exists(os.path.join(root, path)) for path in _expand_pattern(root, pattern)):
            yield Mismatch("must_exist", pattern, f"{pattern} does not exist")
    for pattern in fixture.must_not_exist:
        yield from (Mismatch("must_not_exist", path, f"{path} exists") for path in _expand_pattern(root, pattern))
    yield from _find_content_mismatches(root, fixture)


def _find_content_mismatches(root: str, fixture: Fixture) -> Iterator[Mismatch]:
    for path, expected in fixture.file_hashes.items():
        if (actual := _hash_file(root, path)) != expected:
            problem = "has another hash" if actual else "is not a readable file"
            yield Mismatch("file_hashes", path, f"{path} {problem}", expected, actual)
    for path, texts in fixture.file_contains.items():
        data = read_file(root, path)
        for text in [text for text in texts if text not in decode(data or b"")]:
            problem = _UNREADABLE if data is None else "does not contain"
            yield Mismatch("file_contains", path, f"{path} {problem} {text!r}", None, _hash_file(root, path))
    for path, text in fixture.file_equals.items():
        yield from _compare_content("file_equals", path, "the fixture's text", text.encode(), read_file(root, path))
    for path, source, content in fixture.golden_files:
        yield from _compare_content("golden", path, source, content, read_file(root, path))


def find_change_mismatches(fixture: Fixture, changes: Sequence[EntryChange]) -> Iterator[Mismatch]:
    for pattern in fixture.must_change:
        if not any(_matches_change(pattern, change) for change in changes):
            yield Mismatch("must_change", pattern, f"the run did not change {pattern}")
    for change in changes:
        if any(_matches_change(pattern, change) for pattern in fixture.must_not_change):
            before, after = (get_shareable_hash(change.path, side) for side in (change.before, change.after))
            yield Mismatch("must_not_change", change.path, f"the run {change.status} {change.path}", before, after)


def get_shareable_hash(path: str, entry: Entry | None) -> str | None:
    """Return the hash of `entry`, except for an env file, whose few values could be guessed from its hash."""
    return entry.sha256 if entry and not is_real_env(path) else None


def find_test_mismatches(expectation: TestExpectation, counts: TestCounts | None) -> Iterator[Mismatch]:
    if counts is None:
        report = expectation.junit_path
        message = f"the run wrote no readable report at {report}" if report else "the output has no test summary"
        yield Mismatch("tests", "summary", message)
        return
    for name, expected, actual in (
        ("failed", expectation.failed, counts.failed),
        ("passed", expectation.passed, counts.passed),
        ("skipped", expectation.skipped, counts.skipped),
    ):
        if expected not in (None, actual):
            instead = f", not {expected}" if expected else ""
            yield Mismatch("tests", name, f"{format_count(actual, 'test')} {name}{instead}")
    if counts.passed < expectation.min_passed and counts.failed <= expectation.failed:
        summary = f"{format_count(counts.passed, 'test')} passed and {counts.skipped} skipped"
        yield Mismatch("tests", "min_passed", f"{summary}, where at least {expectation.min_passed} should pass")


def find_row_mismatches(root: str, query: RowCountQuery) -> Iterator[Mismatch]:
    deadline = time.monotonic() + QUERY_TIMEOUT_SECONDS
    uri = f"file:{quote(os.fsencode(os.path.join(root, query.database_path)))}?mode=ro"
    try:
        with contextlib.closing(sqlite3.connect(uri, uri=True)) as database:
            database.text_factory = bytes
            database.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)
            database.set_progress_handler(lambda: time.monotonic() > deadline, 10_000)
            rows = sum(1 for _ in database.execute(query.sql))
    except sqlite3.Error as error:
        yield Mismatch("queries", query.sql, f"`{query.sql}` failed on {query.database_path}: {error}")
        return
    if rows != query.row_count:
        hint = "; select the rows themselves, not their count" if "count(" in query.sql.lower() else ""
        message = f"`{query.sql}` gave {format_count(rows, 'row')}, not {query.row_count}{hint}"
        yield Mismatch("queries", query.sql, message)


def find_probe_mismatches(
    root: str, probe: Probe, wrapper: Sequence[str], env: Mapping[str, str]
) -> Iterator[Mismatch]:
    """Run `probe`. Leading and trailing whitespace in its output is ignored."""
    name, output = " ".join(probe.argv), bytearray()
    sinks = (lambda chunk: output.extend(chunk[: MAX_FILE_BYTES - len(output)]), lambda _: None)
    try:
        result = execute_process([*wrapper, *probe.argv], root, env, QUERY_TIMEOUT_SECONDS, sinks)
    except OSError as error:
        yield Mismatch("queries", name, f"the probe `{name}` could not start: {error.strerror}")
        return
    if not result.exited_with(probe.expect_code):
        message = f"the probe `{name}` {result.description}, where it should exit {probe.expect_code}"
        yield Mismatch("queries", name, message)
    for mismatch in _compare_content("queries", name, "expected", probe.stdout.strip().encode(), bytes(output.strip())):
        yield mismatch._replace(message=f"the probe `{name}` printed something else")


def _compare_content(key: str, subject: str, source: str, expected: bytes, actual: bytes | None) -> Iterator[Mismatch]:
    """Text is compared regardless of its encoding and line endings. `file_hashes` compares exact bytes."""
    expected_sha = hashlib.sha256(expected).hexdigest()
    if actual is None:
        yield Mismatch(key, subject, f"{subject} {_UNREADABLE} {source}", expected_sha)
        return
    is_text = not is_binary(expected) and not is_binary(actual)
    if actual == expected or (is_text and decode(actual) == decode(expected)):
        return
    message = f"{subject} differs from {source}"
    if is_real_env(subject):  # A diff or a hash would reveal its values.
        yield Mismatch(key, subject, message)
    else:
        diff = _format_diff(decode(expected), decode(actual), source, subject) if is_text else ""
        yield Mismatch(key, subject, message, expected_sha, hashlib.sha256(actual).hexdigest(), diff)


def _format_diff(expected: str, actual: str, source: str, subject: str) -> str:
    old, new = expected.split("\n"), actual.split("\n")
    # difflib is quadratic at worst, so it gets a limited number of lines after the first difference.
    differences = (index for index, pair in enumerate(zip(old, new, strict=False)) if pair[0] != pair[1])
    end = next(differences, min(len(old), len(new))) + _MAX_LINES_COMPARED
    lines = [line[:300] for line in difflib.unified_diff(old[:end], new[:end], source, subject, lineterm="")]
    if len(lines) > MAX_DIFF_LINES:
        lines[MAX_DIFF_LINES:] = ["..."]
    return "\n".join(lines)


def _matches_change(pattern: str, change: EntryChange) -> bool:
    """Whether `pattern` matches the changed path. Directories and globs exclude caches, which any test run writes."""
    path = change.path.rstrip("/")
    if path == pattern or (change.path.endswith("/") and is_within(pattern, path)):
        return True
    # `**/` may match zero directories, and a glob that matches a directory also matches its content.
    globs = {base + suffix for base in (pattern, pattern.replace("**/", "")) for suffix in ("", "/*")}
    return not is_cache(path) and (is_within(path, pattern) or any(fnmatchcase(path, variant) for variant in globs))


def _expand_pattern(root: str, pattern: str) -> list[str]:
    if os.path.lexists(os.path.join(root, pattern)):
        return [pattern]
    return sorted(glob.glob(pattern, root_dir=root, recursive=True, include_hidden=True))


def _hash_file(root: str, path: str) -> str | None:
    if os.path.isfile(os.path.join(root, path)):
        with contextlib.suppress(OSError), open(os.path.join(root, path), "rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    return None
