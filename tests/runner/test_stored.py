"""Files that the first release wrote, which every later one must still open."""

import hashlib
import json
from pathlib import Path

from sayso.runner.attempt import get_output_tail, read_verdict
from sayso.runner.verdict import RunVerdict, create_unfinished_verdict
from sayso.services.recovery import recover_interrupted_apply
from sayso.trace.records import RunRecord
from sayso.tree import snapshot
from tests.runner.helpers import validate_schema

STORED = Path(__file__).parent.parent / "stored/v1"


def test_a_request_and_a_fixture(make_repo):
    repo = make_repo({"a.txt": "one\n"})
    assert repo.run_sayso("run", "--request", f"{STORED}/request.json", "--world", f"{STORED}/world.json").code == 0


def test_a_verdict(make_repo):
    data = (STORED / "run.json").read_bytes()
    repo = make_repo({".sayso/runs/old.json": data})
    verdict = read_verdict(repo.root, RunRecord(attempt_id="old", verdict_hash=hashlib.sha256(data).hexdigest()))
    validate_schema(verdict, "run")
    assert (verdict["pass"], get_output_tail(verdict)) == (True, "one")


def test_a_new_verdict_has_the_keys_of_the_stored_one():
    stored = json.loads((STORED / "run.json").read_text())
    assert list(create_unfinished_verdict(0)) == list(stored)
    assert RunVerdict.__annotations__.keys() == {*stored, "runs"}


def test_a_tree_snapshot(make_repo):
    repo = make_repo({"a.txt": "one\n", ".sayso/trees/old": (STORED / "tree").read_bytes()})
    recorded = json.loads((STORED / "run.json").read_text())["tree"]["after"]
    assert snapshot.load_snapshot(repo.root, "old").digest == snapshot.take_snapshot(repo.root).digest == recorded


def test_an_apply_journal(make_repo):
    journal = (STORED / "journal.json").read_bytes()
    repo = make_repo({"a.txt": "two\n", ".sayso/apply/0.old": "one\n", ".sayso/apply/journal.json": journal})
    (repo.path / "a.txt").chmod(0o644)
    assert "took back" in recover_interrupted_apply(repo.root)
    assert (repo.path / "a.txt").read_text() == "one\n"
