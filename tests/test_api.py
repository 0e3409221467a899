import runpy
from pathlib import Path

import pytest

import sayso
from sayso.cli.tour import STEPS
from tests.projects import APP, LIMITS, format_policy


@pytest.fixture
def repo(make_repo):
    return make_repo({**APP, "sayso.toml": format_policy(checks=["python -m pytest -q"])})


def test_every_public_name_is_there_and_no_other():
    assert all(getattr(sayso, name) for name in sayso.__all__)
    assert not hasattr(sayso, "find_root")


def test_scan_and_evaluate(repo):
    assert sayso.scan(repo.path / "app").projects == (sayso.Project(".", "python", "pip"),)
    assert sayso.judge("touch x.py", repo.path / "app").ok
    assert sayso.judge("touch x.py", repo.path).decision == "deny"


def test_gate_gives_what_the_command_line_gives(repo):
    patch = repo.create_patch({"app/x.py": "import redis\n"})
    verdict = sayso.gate(patch, repo.path)
    assert (verdict.ok, verdict.leaf, verdict.findings[0].subject) == (False, "D", "redis")
    assert verdict.replay == repo.run_sayso("gate", "--json", stdin=patch).json["replay"]


def test_a_run_is_the_evidence_that_check_requires(repo):
    repo.write({"app/limits.py": LIMITS + "LIMIT = 3\n"})
    assert not sayso.run(["npm", "test"], repo.path).ok
    assert not sayso.check(repo.path).ok
    run = sayso.run(["python", "-m", "pytest", "-q"], repo.path)
    assert (run.ok, run.code, "2 passed" in run.output) == (True, 0, True)
    assert sayso.check(repo.path).ok


def test_audit(tmp_path):
    [transcript] = [step.files["../session.jsonl"] for step in STEPS if "../session.jsonl" in step.files]
    (tmp_path / "s.jsonl").write_text(transcript)
    result = sayso.audit(tmp_path / "s.jsonl")
    assert (result.ok, [claim.status for claim in result.claims]) == (False, ["no-evidence"])


@pytest.mark.parametrize(
    "call",
    [
        pytest.param(lambda path: sayso.gate("not a diff", path), id="gate"),
        pytest.param(lambda path: sayso.run("pytest -q", path), id="run"),
        pytest.param(lambda path: sayso.check(path / "absent"), id="check"),
        pytest.param(lambda path: sayso.audit(path / "README.md"), id="audit"),
    ],
)
def test_bad_input_raises(repo, call):
    with pytest.raises(sayso.SaysoError):
        call(repo.path)


def test_the_example_runs(capsys):
    assert runpy.run_path(str(Path(__file__).parents[1] / "examples/agent_loop.py"))["main"]() == 0
    assert [line[:6] for line in capsys.readouterr().out.splitlines() if line[:4] == "leaf"] == ["leaf D", "leaf B"]
