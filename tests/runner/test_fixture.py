import hashlib
import json
import sys

import jsonschema
import pytest

from sayso.errors import SaysoError
from sayso.runner.fixture import parse_fixture
from tests.runner.helpers import APP, TESTS, build_python_argv, run, validate_schema

WRITES = (
    "import os, sqlite3; open('out.txt', 'w').write('one\\ntwo\\n'); os.remove('README.md'); import app\n"
    "db = sqlite3.connect('app.db'); db.execute('create table t as select 1 union select 2'); db.commit(); print('ok')"
)
OUT_SHA = hashlib.sha256(b"one\ntwo\n").hexdigest()
PASSING_FIXTURE = {
    "must_exist": ["out.txt", "app/*.py"],
    "must_not_exist": ["README.md", "**/*.orig"],
    "stdout_must_contain": ["ok"],
    "file_hashes": {"out.txt": OUT_SHA.upper()},
    "file_contains": {"out.txt": ["two"]},
    "file_equals": {"out.txt": "one\ntwo\n"},
    "golden": {"out.txt": "windows.txt"},
    "must_change": ["out.txt", "*.md", "app.db"],
    "must_not_change": ["app/", "tests/*.py"],
    "queries": [
        {"sqlite": "app.db", "sql": "select * from t", "rows": 2},
        {"argv": build_python_argv("print(len(open('out.txt').readlines()))"), "stdout": "2"},
    ],
}
FAILING_FIXTURE = {
    "must_exist": ["README.md"],
    "must_not_exist": ["*.txt"],
    "stdout_must_contain": ["okay"],
    "file_hashes": {"out.txt": "0" * 64},
    "file_contains": {"out.txt": ["three"]},
    "file_equals": {"absent": ""},
    "golden": {"out.txt": "other.txt"},
    "must_change": ["app"],
    "must_not_change": ["README.md"],
    "tests": {"min_passed": 1},
    "queries": [
        {"sqlite": "app.db", "sql": "select * from t", "rows": 3},
        {"sqlite": "app.db", "sql": "delete from t", "rows": 0},
        {"sqlite": "absent.db", "sql": "select 1", "rows": 1},
        {"argv": build_python_argv("print(12)"), "stdout": "2"},
    ],
}
GOLDEN = {"windows.txt": "one\r\ntwo\r\n".encode("utf-16"), "other.txt": "one\nthree\n"}


def test_every_key_can_pass(make_repo):
    validate_schema(PASSING_FIXTURE, "fixture")
    code, verdict = run(make_repo(APP | GOLDEN), build_python_argv(WRITES), PASSING_FIXTURE)
    assert (code, verdict["mismatches"]) == (0, [])


def test_every_key_can_fail_and_shows_hashes_and_a_diff(make_repo):
    validate_schema(FAILING_FIXTURE, "fixture")
    repo = make_repo(APP | GOLDEN)
    code, verdict = run(repo, build_python_argv(WRITES), FAILING_FIXTURE)
    keys = [mismatch["key"] for mismatch in verdict["mismatches"]]
    assert (code, set(keys), keys.count("queries")) == (1, set(FAILING_FIXTURE), 4)
    assert (verdict["missing"], verdict["stdout_misses"]) == (["README.md"], ["okay"])
    assert "out.txt" in verdict["forbidden_present"] and not (repo.path / "absent.db").exists()
    golden = verdict["mismatches"][keys.index("golden")]
    assert golden["actual_sha"] == OUT_SHA and "-three\n+two" in golden["diff"]


@pytest.mark.parametrize(
    "world",
    [
        *({"must_not_change": [path]} for path in ("**/*.txt", "b*d", "./build/", "build\\out.txt", "build/**/out.*")),
        {"must_not_change": ["**/top.md"]},
        *({"must_not_exist": [path]} for path in ("build\\out.txt", " top.md ", "top.m?", "top.[a-z]d", "~/left")),
    ],
    ids=str,
)
def test_a_path_matches_in_every_common_notation(make_repo, world):
    verdict = run(make_repo({"build/a": ""}), ["sh", "-c", "touch build/out.txt top.md ~/left"], world)[1]
    assert verdict["greens"] == {"parse": True, "process": True, "world": False}


def test_a_probe_that_is_not_allowed_refuses_the_run_before_it_starts(make_repo):
    repo = make_repo(APP)
    assert run(repo, build_python_argv(WRITES), {"queries": [{"argv": ["touch", "x"], "stdout": ""}]})[0] == 2
    assert not (repo.path / "out.txt").exists()


@pytest.mark.parametrize(("rule", "status"), [({"passed": 1, "skipped": 0}, 0), ({"min_passed": 2}, 1)])
def test_counts(make_repo, rule, status):
    assert run(make_repo(APP), TESTS.split(), {"tests": rule})[0] == status


def test_a_junit_report_counts_only_if_this_run_wrote_it(make_repo):
    repo, world = make_repo(APP), {"tests": {"junit": "report.xml", "passed": 1}}
    write = "open('report.xml', 'w').write('<testsuite tests=\"1\"><testcase name=\"a\"/></testsuite>')"
    assert run(repo, build_python_argv(write), world)[0] == 0
    assert run(repo, build_python_argv("pass"), world)[0] == 1


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "latin-1"])
def test_a_fixture_with_crlf_in_any_encoding(make_repo, encoding):
    text = '{\r\n"file_contains": {"note": ["caf\u00e9"]}\r\n}'
    assert run(make_repo({"note": "caf\u00e9"}), [sys.executable, "-V"], text.encode(encoding))[0] == 0


@pytest.mark.parametrize(
    ("fields", "expected_message"),
    [
        ({}, "asserts nothing"),
        ([], "expected a table"),
        ({"must_exsit": []}, "did you mean `must_exist`"),
        ({"must_exist": "a.py"}, "world.json:1: must_exist: expected a list"),
        ({"stdout_must_contain": [""]}, "not be empty"),
        ({"expect_code": True}, "whole number"),
        ({"format": 2, "new": 1}, "format 2 is newer"),
        ({"file_hashes": {"a": "abc"}}, "SHA-256"),
        ({"tests": {"pased": 1}}, "did you mean `passed`"),
        ({"queries": [{"sqlite": "a", "sql": "b"}]}, r"queries\[1\]: needs `rows`"),
        ({"queries": [{"argv": "ls -l", "stdout": ""}]}, "never a shell string"),
    ],
)
def test_the_reader_and_the_schema_refuse_the_same_fixtures(fields, expected_message):
    with pytest.raises(SaysoError, match=expected_message):
        parse_fixture(json.dumps(fields).encode(), "world.json", lambda _: b"")
    with pytest.raises(jsonschema.ValidationError):
        validate_schema(fields, "fixture")


@pytest.mark.parametrize(
    ("text", "expected_message"),
    [
        pytest.param('{"expect_code": 0,}', "line 1", id="trailing-comma"),
        pytest.param('{"must_exist": ["a"], "must_exist": []}', "given twice", id="duplicate-key"),
        pytest.param('{"must_not_change": ["../up"]}', "inside the repo", id="outside-repo"),
        pytest.param('{"golden": {"a": "absent"}}', "golden file absent is missing", id="missing-golden"),
        pytest.param("[" * 100_000, "nested too deeply", id="deep-nesting"),
        pytest.param('{"must_exist": [], "golden": {}}', "asserts nothing", id="empty-assertions"),
        pytest.param('{"must_exist": ["a\\u0000"]}', "NUL", id="nul"),
    ],
)
def test_other_bad_fixtures(text, expected_message):
    with pytest.raises(SaysoError, match=expected_message):
        parse_fixture(text.encode(), "world.json", lambda _: None)
