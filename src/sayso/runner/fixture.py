"""A world fixture: the expected state after a run. It is read in full first, so that the run cannot rewrite it."""

import contextlib
import hashlib
import os
import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from sayso.config import document
from sayso.config.document import Fields, KeyPath, TableValidator, Validator, create_list_validator, validate_count
from sayso.errors import SaysoError
from sayso.model.pin import Check
from sayso.runner.request import validate_argv, validate_os_string
from sayso.tree.base import MAX_FILE_BYTES, Tree, join_path


class TestExpectation(NamedTuple):
    """The defaults apply to every test command: at least one test passed and none failed."""

    passed: int | None = None
    failed: int = 0
    skipped: int | None = None
    min_passed: int = 1
    junit_path: str = ""  # a report that the run writes, to be read instead of its output


class RowCountQuery(NamedTuple):
    database_path: str
    sql: str
    row_count: int


class Probe(NamedTuple):
    argv: tuple[str, ...]
    stdout: str
    expect_code: int


class GoldenFile(NamedTuple):
    path: str
    source: str
    content: bytes


class Fixture(NamedTuple):
    """Paths are relative to the repo root."""

    name: str
    sha256: str  # covers its golden files too
    expect_code: int
    must_exist: Sequence[str]
    must_not_exist: Sequence[str]
    stdout_must_contain: Sequence[str]
    file_hashes: Mapping[str, str]
    file_contains: Mapping[str, Sequence[str]]
    file_equals: Mapping[str, str]
    golden_files: Sequence[GoldenFile]
    must_change: Sequence[str]
    must_not_change: Sequence[str]
    tests: TestExpectation | None
    queries: Sequence[RowCountQuery | Probe]

    @property
    def probes(self) -> list[Probe]:
        return [query for query in self.queries if isinstance(query, Probe)]


def load_check_fixture(root: str, check: Check, tree: Tree | None = None) -> Fixture | None:
    """Load the fixture of `check` from the disk, or from `tree` if the disk is not trusted."""
    if not check.world:
        return None

    def read_source(path: str) -> bytes | None:
        return tree.read(join_path(path)) if tree else read_file(root, path)

    data = read_source(check.world)
    if data is None:
        raise SaysoError(f"the fixture {check.world} of the check `{check.command}` is missing or cannot be read")
    return parse_fixture(data, check.world, read_source)


def read_file(root: str, path: str) -> bytes | None:
    """Return the content of `path`, or None unless it is a regular file within the size limit."""
    file = Path(root, path)
    with contextlib.suppress(OSError):
        if file.is_file() and file.stat().st_size <= MAX_FILE_BYTES:
            return file.read_bytes()
    return None


def parse_fixture(data: bytes, name: str, read_golden: Callable[[str], bytes | None]) -> Fixture:
    fields = document.read_document(name, data, _FIXTURE)
    if "expect_code" not in fields and not any(fields.get(key) for key in _ASSERTIONS):
        raise SaysoError(f"{name} asserts nothing; give it at least one of {', '.join(_ASSERTIONS)}")
    golden_files = []
    for path, source in fields.get("golden", {}).items():
        content = read_golden(source)
        if content is None:
            raise SaysoError(f"{name}: the golden file {source} is missing, or over {MAX_FILE_BYTES} bytes")
        golden_files.append(GoldenFile(path, source, content))
    return Fixture(
        name=name,
        sha256=hashlib.sha256(b"\0".join([data, *(file.content for file in golden_files)])).hexdigest(),
        expect_code=fields.get("expect_code", 0),
        must_exist=fields.get("must_exist", ()),
        must_not_exist=fields.get("must_not_exist", ()),
        stdout_must_contain=fields.get("stdout_must_contain", ()),
        file_hashes=fields.get("file_hashes", {}),
        file_contains=fields.get("file_contains", {}),
        file_equals=fields.get("file_equals", {}),
        golden_files=golden_files,
        must_change=fields.get("must_change", ()),
        must_not_change=fields.get("must_not_change", ()),
        tests=fields.get("tests"),
        queries=fields.get("queries", ()),
    )


def _validate_text(value: object, location: KeyPath) -> str:
    if value == "":
        location.reject("must not be empty")
    return validate_os_string(value, location)


def _validate_path(value: object, location: KeyPath) -> str:
    """Normalise the path. Otherwise it might match no file, and the negative assertions would always pass."""
    path = document.validate_nonempty_string(validate_os_string(value, location), location)
    return os.path.expanduser(path.replace("\\", "/"))


def _validate_repo_path(value: object, location: KeyPath) -> str:
    path = _validate_path(value, location)
    if path.startswith("/") or join_path(path).split("/")[0] == "..":
        location.reject(f"`{value}` is not inside the repo; give a path from its root")
    return join_path(path)


def _create_path_map_validator(validate_item: Validator) -> Validator:
    def validate(value: object, location: KeyPath) -> Fields:
        table = document.create_mapping_validator(validate_item)(value, location)
        paths = {_validate_path(key, location.join(key)): element for key, element in table.items()}
        return paths if len(paths) == len(table) else location.reject("names one path twice; keep one")

    return validate


def _validate_sha256(value: object, location: KeyPath) -> str:
    if not isinstance(value, str) or not re.fullmatch(r"[0-9a-fA-F]{64}", value):
        document.raise_wrong_type(value, location, "a SHA-256 digest in hex")
    return value.lower()


def _validate_test_expectation(value: object, location: KeyPath) -> TestExpectation:
    counts = dict.fromkeys(("passed", "failed", "skipped", "min_passed"), validate_count)
    fields = TableValidator({**counts, "junit": _validate_path})(value, location)
    passed, failed = fields.get("passed"), fields.get("failed", 0)
    min_passed = fields.get("min_passed", 0 if failed or passed == 0 else 1)
    return TestExpectation(passed, failed, fields.get("skipped"), min_passed, fields.get("junit", ""))


def _validate_query(value: object, location: KeyPath) -> RowCountQuery | Probe:
    if isinstance(value, dict) and "argv" in value:
        fields = _PROBE(value, location)
        return Probe(fields["argv"], fields["stdout"], fields.get("expect_code", 0))
    fields = _ROW_COUNT_QUERY(value, location)
    return RowCountQuery(fields["sqlite"], fields["sql"], fields["rows"])


_PROBE = TableValidator(
    {"argv": validate_argv, "stdout": validate_os_string, "expect_code": validate_count}, required=["stdout"]
)
_ROW_COUNT_QUERY = TableValidator(
    {"sqlite": _validate_path, "sql": _validate_text, "rows": validate_count}, required=["sqlite", "sql", "rows"]
)
_ASSERTIONS: dict[str, Validator] = {
    "expect_code": validate_count,
    "must_exist": create_list_validator(_validate_path),
    "must_not_exist": create_list_validator(_validate_path),
    "stdout_must_contain": create_list_validator(_validate_text),
    "file_hashes": _create_path_map_validator(_validate_sha256),
    "file_contains": _create_path_map_validator(create_list_validator(_validate_text)),
    "file_equals": _create_path_map_validator(validate_os_string),
    "golden": _create_path_map_validator(_validate_path),
    "must_change": create_list_validator(_validate_repo_path),
    "must_not_change": create_list_validator(_validate_repo_path),
    "tests": _validate_test_expectation,
    "queries": create_list_validator(_validate_query),
}
_FIXTURE = TableValidator({**_ASSERTIONS, "format": validate_count}, ignored=("$schema", "description"))
