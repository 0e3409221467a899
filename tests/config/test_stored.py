"""Files of the first format stay readable, and the published schemas agree with the loader."""

import json
import shutil
import tomllib
from pathlib import Path

import jsonschema
import pytest

import sayso
from sayso.config import records, validators
from sayso.config.baseline_file import read_baseline, write_baseline
from sayso.config.document import KeyPath
from sayso.config.load import load_pin
from sayso.config.proposal import load_proposal
from sayso.errors import SaysoError
from sayso.languages.artefacts import get_managers
from sayso.languages.stacks import STACKS

STORED = Path(__file__).parents[1] / "stored/v1"
SAMPLES = {
    "policy": (validators.POLICY, tomllib.loads((STORED / "sayso.toml").read_text())),
    "ledger": (validators.LEDGER, json.loads((STORED / "ledger.json").read_text())),
}


def load_schema(name):
    return json.loads((Path(sayso.__file__).parent / f"reporters/schemas/{name}.json").read_text())


def test_the_stored_samples_open(tmp_path):
    (tmp_path / ".sayso").mkdir()
    shutil.copy(STORED / "sayso.toml", tmp_path)
    for name in ("ledger.json", "rulings.json", "proposal.json"):
        shutil.copy(STORED / name, tmp_path / ".sayso")
    pin = load_pin(str(tmp_path))
    assert (pin.task_id, pin.write_roots, pin.budget) == ("5f0c2a9e1b7d4c63", ("cmd", "internal"), 40)
    assert (pin.wrappers, pin.new_dependencies, pin.auto_apply) == (("with-secrets --",), "ask", True)
    assert (pin.protected, pin.rejected) == (("migrations", "checks/world.json"), ("package.json", "web/package.json"))
    assert ([acceptance.subject for acceptance in pin.accepted], [*pin.answers]) == (
        ["yaml", "README.md"],
        ["REDIS_URL", "PORT", "REGION"],
    )
    assert load_proposal(str(tmp_path)) == {"task": "fix the date picker", "write_roots": ["ui"]}


def test_the_stored_baseline_opens(make_repo):
    repo = make_repo()
    stored = {f".sayso/{name}": (STORED / name).read_bytes() for name in ("baseline.json", "ledger.json")}
    repo.write({**stored, ".sayso/baseline/ce013625030ba8dba906f756967f9e9ca394464a": "hello\n"})
    repo.write({"notes.txt": "hello\n"})
    assert ("scope", "notes.txt") not in repo.run_sayso("check", "--json").stops
    repo.write({"notes.txt": "goodbye\n"})
    assert ("scope", "notes.txt") in repo.run_sayso("check", "--json").stops


@pytest.mark.parametrize("name", SAMPLES)
def test_the_schema_and_the_sample_have_the_loaders_keys(name):
    table, sample = SAMPLES[name]
    jsonschema.Draft202012Validator.check_schema(load_schema(name))
    assert load_schema(name)["properties"].keys() == {*table.keys, *table.ignored}
    assert sample.keys() == table.keys.keys()
    assert set(load_schema(name)["$defs"]["stack"]["examples"]) == STACKS.keys()
    assert set(load_schema(name)["$defs"]["manager"]["enum"]) == {
        "",
        *(m for stack in STACKS for m in get_managers(stack)),
    }


def test_a_baseline_is_written_with_the_keys_of_the_stored_sample(make_repo):
    stored_text = (STORED / "baseline.json").read_text()
    repo = make_repo({".sayso/baseline.json": stored_text})
    write_baseline(repo.root, read_baseline(repo.root))
    assert json.loads((repo.path / ".sayso/baseline.json").read_text()) == json.loads(stored_text) | {"copies": {}}


@pytest.mark.parametrize("name", ["Policy", "Ledger", "Rulings"])
def test_each_record_type_has_the_keys_of_its_validator(name):
    assert getattr(records, name).__annotations__.keys() == getattr(validators, name.upper()).keys.keys()


def generate_mutations(value):
    """The value with one part, at any depth, of another type, missing, or joined by an unknown key."""
    yield from (-1, True, None, [[]], "" if isinstance(value, list | dict) else {})
    if isinstance(value, dict):
        yield {**value, "novel": 1}
        for key, inner in value.items():
            yield {other: value[other] for other in value if other != key}
            yield from ({**value, key: wrong} for wrong in generate_mutations(inner))
    elif isinstance(value, list):
        for index, inner in enumerate(value):
            yield from ([*value[:index], wrong, *value[index + 1 :]] for wrong in generate_mutations(inner))


@pytest.mark.parametrize("name", SAMPLES)
def test_the_schema_and_the_loader_refuse_the_same_mistakes(name):
    table, sample = SAMPLES[name]
    validator = jsonschema.Draft202012Validator(load_schema(name))
    for document in (sample, *generate_mutations(sample)):
        try:
            loads = table(document, KeyPath(name)) is not None
        except SaysoError:
            loads = False
        assert validator.is_valid(document) == loads, document
