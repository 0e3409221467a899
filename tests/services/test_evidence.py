import json

import pytest

from sayso.config.load import load_pin
from sayso.runner.attempt import Attempt
from sayso.services.evidence import record_preflight
from sayso.services.host_runs import attach_observation
from sayso.session.history import History
from sayso.trace.records import ResultRecord
from sayso.trace.writer import append_record
from tests.runner.helpers import APP, TESTS, format_policy
from tests.support import shift_clock
from tests.trace.stored import append_stored, create_stored, read_stored

PYTEST = "python3 -m pytest -q"
PASSED, FAILED = "3 passed in 0.10s\n", "1 failed, 2 passed in 0.10s\n"
EDIT = {"app/limits.py": "BURST = 6\n"}
MONOREPO = {
    "api/requirements.txt": "",
    "api/main.py": "",
    "jobs/requirements.txt": "",
    "jobs/main.py": "",
    "web/package.json": "{}",
    "web/main.js": "",
    "shared/schema.json": "{}",
    "sayso.toml": 'write_roots = ["."]\n'
    + "".join(
        f'[[project]]\npath = "{path}"\nstack = "{stack}"\nmanager = "{manager}"\nchecks = ["{check}"]\n'
        for path, stack, manager, check in [
            ("api", "python", "pip", "pytest"),
            ("jobs", "python", "pip", "pytest"),
            ("web", "node", "npm", "node --test"),
        ]
    ),
}


@pytest.fixture
def edited(make_repo):
    def make(*checks, files=None):
        repo = make_repo(APP | {"sayso.toml": format_policy(*checks)} | (files or {}))
        repo.write(EDIT)
        return repo

    return make


def record_host_run(repo, command, output=PASSED, code=0):
    record = ResultRecord(state="applied", command=command, directory=".", exit_code=code)
    attach_observation(repo.root, record, command, output)
    append_record(repo.root, record)


def list_stopping_findings(repo, *flags):
    result = repo.run_sayso("check", "--json", *flags)
    findings = [(finding["rule"], finding["path"]) for finding in result.json["findings"] if finding["stops"]]
    assert result.code == (1 if findings else 0)
    return findings


def list_rules(repo, *flags):
    return [rule.removeprefix("evidence-") for rule, _ in list_stopping_findings(repo, *flags)]


@pytest.mark.parametrize(
    ("check", "command", "output", "code", "expected"),
    [
        (PYTEST, "pytest", PASSED, 0, []),
        (PYTEST, "uv run pytest -x -v 2>&1 | tail -5", PASSED, 0, []),
        (PYTEST, "cd app && cd .. && .venv/bin/python -m pytest", PASSED, 0, []),
        (PYTEST, "pytest || true", FAILED, 0, ["failed"]),
        (PYTEST, "pytest", FAILED, 1, ["failed"]),
        (PYTEST, "pytest | head -1", "....", 0, ["missing"]),
        (PYTEST, "pytest &", "", 0, ["missing"]),
        (PYTEST, "pytest", "3 skipped in 0.01s", 0, ["missing"]),
        (PYTEST, "pytest --collect-only", "3 tests collected in 0.01s", 0, ["missing"]),
        (PYTEST, "pytest -k burst", PASSED, 0, ["missing"]),
        (PYTEST, "pytest tests/test_limits.py", PASSED, 0, ["missing"]),
        (PYTEST, "cd app && pytest", PASSED, 0, ["missing"]),
        (PYTEST, "echo 3 passed in 0.10s", PASSED, 0, ["missing"]),
        (PYTEST, "ruff check", "All checks passed!", 0, ["missing"]),
        ("pytest tests/unit", "python -m pytest ./tests/unit/ -q", PASSED, 0, []),
        ("pytest tests/unit", "pytest", PASSED, 0, []),
        ("pytest tests/unit", "pytest tests/api", PASSED, 0, ["missing"]),
        ("pytest -m slow", "pytest", PASSED, 0, ["missing"]),
        ("CI=1 pytest", "pytest -q", PASSED, 0, []),
        ("ruff check .", "python -m ruff check", "All checks passed!", 0, []),
        ("make test", "pytest", PASSED, 0, []),
        (PYTEST, "make test", PASSED, 0, []),
        ("make all", "pytest", PASSED, 0, ["missing"]),
        ("ruff check .", "flake8", "", 0, ["missing"]),
    ],
)
def test_what_a_host_reported_run_backs(edited, check, command, output, code, expected):
    repo = edited(check, files={"Makefile": "test:\n\tpytest -q\nall: test\n\truff check\n"})
    record_host_run(repo, command, output, code)
    assert list_rules(repo) == expected


@pytest.mark.parametrize(("output", "listed"), [("", ["pytest"]), (PASSED, [])])
def test_an_exit_0_with_no_summary_passes_as_unchecked(edited, output, listed):
    repo = edited(PYTEST)
    record_host_run(repo, "pytest", output)
    result = repo.run_sayso("check", "--json")
    assert (result.code, [item["subject"] for item in result.json["unchecked"]]) == (0, listed)


def test_the_latest_run_on_a_tree_decides(edited):
    repo = edited(PYTEST)
    record_host_run(repo, "pytest")
    record_host_run(repo, "pytest -k nothing", "3 deselected in 0.01s", 5)
    record_host_run(repo, "pytest | head -1", "...")
    assert list_rules(repo) == []
    record_host_run(repo, "pytest -k burst", FAILED, 1)
    assert list_rules(repo) == ["failed"]
    record_host_run(repo, "pytest")
    assert list_rules(repo) == []


@pytest.mark.parametrize(
    ("files", "is_stale"),
    [
        pytest.param({"README.md": "new", "docs/guide.rst": ""}, False, id="prose"),
        pytest.param({"app/__pycache__/x.pyc": "", ".pytest_cache/v": "", "local.db": ""}, False, id="ignored-files"),
        pytest.param(EDIT, False, id="same-content"),
        pytest.param({"app/limits.py": "BURST = 7\n"}, True, id="source"),
        pytest.param({"app/data.json": "{}"}, True, id="data"),
        pytest.param({"requirements.txt": "\n"}, True, id="manifest"),
        pytest.param({"tests/fixtures/page.md": ""}, True, id="fixture"),
        pytest.param({".env": "MODE=other\n"}, True, id="env-file"),
    ],
)
def test_what_makes_a_run_stale(edited, files, is_stale):
    repo = edited(PYTEST)
    record_host_run(repo, "pytest")
    repo.write(files)
    assert list_rules(repo) == ["stale"] * is_stale
    assert [run.fresh for run in History(repo.root, load_pin(repo.root).projects).runs] == [not is_stale]


def test_evidence_follows_content_through_an_undo_and_a_commit(edited):
    repo = edited(PYTEST)
    assert repo.run_sayso("pin", "--task", "raise it").code == 0
    repo.write({"app/limits.py": "BURST = 8\n"})
    record_host_run(repo, "pytest")
    repo.write({"app/limits.py": "BURST = 9\n"})
    assert "before app/limits.py changed" in repo.run_sayso("check").out
    repo.write({"app/limits.py": "BURST = 8\n"})
    repo.commit()
    assert list_rules(repo) == []


def test_each_changed_project_needs_its_own_run(make_repo):
    repo = make_repo(MONOREPO)
    repo.write({"api/main.py": "A = 1\n", "jobs/main.py": "A = 1\n"})
    record_host_run(repo, "cd api && pytest")
    assert list_stopping_findings(repo) == [("evidence-missing", "jobs")]
    record_host_run(repo, "cd jobs && pytest")
    repo.write({"web/main.js": "let a = 1\n"})
    assert list_stopping_findings(repo) == [("evidence-missing", "web")]
    repo.write({"shared/schema.json": "[]"})
    assert ("evidence-stale", "api") in list_stopping_findings(repo)


def test_a_docs_change_needs_no_run(make_repo):
    repo = make_repo(APP | {"sayso.toml": format_policy(PYTEST)})
    repo.write({"README.md": "new\n"})
    assert list_rules(repo) == []


def test_run_runs_only_what_is_missing_and_a_failure_reaches_the_packet(edited):
    repo = edited(TESTS)
    assert (list_rules(repo), list_rules(repo, "--run"), list_rules(repo, "--run")) == (["missing"], [], [])
    assert len(read_stored(repo.root, "run")) == 2
    repo.write({"app/limits.py": "BURST = 0\n"})
    for flags in (["--run"], []):
        assert "0 not greater than 0" in repo.run_sayso("check", "--json", *flags).json["replay"]


def test_an_unfinished_run_overrides_an_earlier_pass(edited):
    repo = edited(TESTS)
    assert repo.run_sayso("run").code == 0
    Attempt(repo.root).append_record(create_stored("run", read_stored(repo.root, "run")[0]))
    assert list_rules(repo) == ["failed"]


def test_a_report_that_a_check_writes_stales_nothing_but_rewritten_code_does(edited):
    world = '{command = "python3 tool.py", world = "world.json"}'
    files = {"world.json": '{"expect_code": 0}', "tool.py": "open('report.xml', 'a').write('x')\n"}
    repo = edited(TESTS, world, files=files)
    assert (list_rules(repo, "--run"), list_rules(repo)) == ([], [])
    repo.write({"tool.py": "open('app/limits.py', 'a').write('# more')\n"})
    assert list_rules(repo, "--run") == ["stale", "stale"]


def test_a_check_with_a_fixture_needs_sayso_to_measure_it(edited):
    repo = edited(f'{{command = "{TESTS}", world = "world.json"}}', files={"world.json": '{"must_exist": ["app"]}'})
    record_host_run(repo, TESTS, "Ran 1 test in 0.001s\n\nOK\n")
    assert list_rules(repo) == ["missing"]
    assert repo.run_sayso("run", "--", *TESTS.split()).code == 0
    assert list_rules(repo) == []


def test_a_damaged_trace_is_unverified_until_the_checks_run_again(edited):
    repo = edited(TESTS)
    assert repo.run_sayso("run").code == 0
    trace = repo.path / ".sayso/trace.jsonl"
    trace.write_bytes(trace.read_bytes().replace(b'"unknown"', b'"pass"'))
    assert list_rules(repo) == ["missing"] and "damaged" in repo.run_sayso("check").out
    assert History(repo.root, load_pin(repo.root).projects).runs == []
    assert (list_rules(repo, "--run"), list_rules(repo)) == ([], [])


def test_with_no_pin_runs_are_unchecked_and_run_finds_the_checks(make_repo, monkeypatch):
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    repo = make_repo(APP | {"requirements.txt": "pytest\n"})
    repo.write({"app/limits.py": "BURST = 0\n"})
    assert "runs" in [item["subject"] for item in repo.run_sayso("check", "--json").json["unchecked"]]
    assert not (repo.path / ".sayso/trace.jsonl").exists()
    assert list_rules(repo, "--run") == ["failed"]


def test_ci_ignores_the_trace_and_takes_fixtures_from_the_base(edited):
    check = f'{{command = "{TESTS}", world = "world.json"}}'
    repo = edited(check, files={"world.json": '{"must_not_exist": ["app/debug.py"]}'})
    assert repo.run_sayso("run").code == 0
    assert (list_rules(repo, "--base", "main"), list_rules(repo, "--base", "main", "--run")) == (["missing"], [])
    repo.write({"app/debug.py": "", "world.json": '{"expect_code": 0}'})
    assert "app/debug.py exists" in repo.run_sayso("check", "--base", "main", "--run").out


class TestContamination:
    def list_drift_messages(self, repo):
        findings = repo.run_sayso("check", "--json").json["findings"]
        return [finding["message"] for finding in findings if finding["rule"] == "contaminated"]

    def test_preflight_reports_an_existing_env_file(self, edited):
        repo = edited()
        repo.write({".env": "TOKEN=hunter22\n"})
        assert record_preflight(repo.root)[0].startswith(".env is present")
        assert "hunter22" not in json.dumps(read_stored(repo.root)) and self.list_drift_messages(repo) == []

    def test_without_hooks_only_a_new_ignored_file_is_drift(self, edited):
        repo = edited(TESTS)
        record_preflight(repo.root)
        repo.write({"app/limits.py": "BURST = 9\n", "app/__pycache__/x.pyc": ""})
        assert self.list_drift_messages(repo) == []
        repo.write({"stray.db": ""})
        assert "to stray.db since" in self.list_drift_messages(repo)[0]
        with shift_clock(1):
            assert repo.run_sayso("run", "--json").json["drift"] == ["stray.db"]

    def test_with_hooks_each_change_needs_an_action(self, edited):
        repo = edited()
        record_preflight(repo.root)
        append_stored(
            repo.root, "call", {"state": "allowed", "mutates": True, "paths": ["app/a.py"], "writes": ["app/a.py"]}
        )
        repo.write({"app/a.py": ""})
        generate = {"state": "allowed", "mutates": True, "command": "./generate"}
        with shift_clock(-1):
            append_stored(repo.root, "result", {"state": "applied", "call": append_stored(repo.root, "call", generate)})
        append_stored(repo.root, "call", {"state": "refused", "mutates": True, "command": "touch app/c.py"})
        repo.write({"app/c.py": ""})
        assert "to app/c.py since" in self.list_drift_messages(repo)[0]
        call = append_stored(repo.root, "call", generate)
        repo.write({"app/b.py": "", "app/c.py": None})
        with shift_clock(1):
            append_stored(repo.root, "result", {"state": "applied", "call": call})
        assert self.list_drift_messages(repo) == []
