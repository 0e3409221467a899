import base64
import json

import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, rsa
from google.protobuf import json_format
from in_toto import verifylib
from in_toto.exceptions import RuleVerificationError
from in_toto.models.layout import Layout, Step
from in_toto.models.metadata import Metablock
from in_toto_attestation.predicates.link.v0 import link_pb2
from in_toto_attestation.predicates.test_result.v0 import test_result_pb2
from in_toto_attestation.v1 import statement_pb2
from in_toto_attestation.v1.statement import Statement
from securesystemslib.dsse import Envelope
from securesystemslib.exceptions import VerificationError
from securesystemslib.signer import CryptoSigner

from tests.runner.helpers import APP, TESTS, build_python_argv, format_policy, run

KEYS = {
    "ed25519": ed25519.Ed25519PrivateKey.generate,
    "ecdsa": lambda: ec.generate_private_key(ec.SECP256R1()),
    "rsa": lambda: rsa.generate_private_key(65537, 2048),
}


def make_key(repo, kind="ed25519", password=None):
    key = KEYS[kind]()
    lock = serialization.BestAvailableEncryption(password) if password else serialization.NoEncryption()
    pem = key.private_bytes(serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, lock)
    (repo.path.parent / "key.pem").write_bytes(pem)
    return CryptoSigner(key)


def run_attest(repo, *arguments):
    return repo.run_sayso("attest", "--key", "../key.pem", *arguments)


def verify_envelope(result, signer, predicate):
    envelope = Envelope.from_dict(result.json)
    envelope.verify([signer.public_key], 1)
    statement = json_format.Parse(envelope.payload, statement_pb2.Statement())
    Statement.copy_from_pb(statement).validate()
    return statement, json_format.ParseDict(json.loads(envelope.payload)["predicate"], predicate)


@pytest.fixture
def repo(make_repo):
    return make_repo(APP | {"sayso.toml": format_policy(TESTS)})


@pytest.mark.parametrize("kind", KEYS)
def test_a_test_result_verifies_and_a_changed_one_does_not(repo, kind):
    signer = make_key(repo, kind)
    repo.run_sayso("run")
    result = run_attest(repo)
    statement, predicate = verify_envelope(result, signer, test_result_pb2.TestResult())
    assert (result.code, predicate.result) == (0, "PASSED")
    assert statement.subject[1].digest["gitCommit"] == repo.run_git("rev-parse", "HEAD").strip()
    forged = base64.b64encode(base64.b64decode(result.json["payload"]).replace(b"PASSED", b"WARNED")).decode()
    with pytest.raises(VerificationError):
        Envelope.from_dict(result.json | {"payload": forged}).verify([signer.public_key], 1)


def test_a_failed_run_on_a_dirty_tree_is_attested_as_that(repo):
    signer = make_key(repo)
    passed = repo.run_sayso("run", "--json").json["id"]
    repo.write({"app/limits.py": "BURST = 0\n"})
    repo.run_sayso("run")
    result = run_attest(repo)
    statement, predicate = verify_envelope(result, signer, test_result_pb2.TestResult())
    assert (result.code, predicate.result, len(statement.subject)) == (1, "FAILED", 1)
    assert run_attest(repo, passed).code == 0


def test_a_link_names_materials_and_products_but_no_env_file(repo):
    signer = make_key(repo)
    repo.write({"prod.env": "A=1\n"})
    run(repo, build_python_argv("open('out', 'w')"), {"must_exist": ["out"]})
    statement, link = verify_envelope(run_attest(repo, "--type", "link"), signer, link_pb2.Link())
    assert {file.name for file in link.materials} == {*APP, "sayso.toml"}
    assert {file.name for file in statement.subject} == {*APP, "sayso.toml", "out"}


@pytest.mark.parametrize(("written", "is_allowed"), [("out", True), ("app/limits.py", False)])
def test_in_totos_verifier_takes_a_classic_link(repo, tmp_path, written, is_allowed):
    signer, owner = make_key(repo), CryptoSigner.generate_ed25519()
    argv = build_python_argv(f"open({written!r}, 'w')")
    run(repo, argv, {"expect_code": 0})
    assert run_attest(repo, "--type", "classic-link", "--name", "build", "--output", "../links/").code == 0
    step = Step(name="build", pubkeys=[signer.public_key.keyid], expected_command=argv)
    step.expected_products = [
        ["CREATE", "out"],
        ["MATCH", "*", "WITH", "MATERIALS", "FROM", "build"],
        ["DISALLOW", "*"],
    ]
    layout = Metablock(signed=Layout(steps=[step], keys=build_keyring(signer)))
    layout.create_signature(owner)
    if is_allowed:
        assert "out" in verifylib.in_toto_verify(layout, build_keyring(owner), str(tmp_path / "links")).products
    else:
        with pytest.raises(RuleVerificationError):
            verifylib.in_toto_verify(layout, build_keyring(owner), str(tmp_path / "links"))


def build_keyring(signer):
    key = signer.public_key
    return {key.keyid: {"keyid": key.keyid, **key.to_dict()}}


def test_an_encrypted_key(repo, monkeypatch):
    make_key(repo, password=b"open up")
    repo.run_sayso("run")
    assert "SAYSO_KEY_PASSWORD" in run_attest(repo).err
    for password, status in [("wrong", 2), ("open up", 0)]:
        monkeypatch.setenv("SAYSO_KEY_PASSWORD", password)
        assert run_attest(repo).code == status


def test_only_an_intact_finished_latest_run_is_signed(repo):
    make_key(repo)
    assert "no run" in run_attest(repo).err
    verdict = repo.path / f".sayso/runs/{repo.run_sayso('run', '--json').json['id']}.json"
    verdict.write_text(verdict.read_text().replace('"passed": 1', '"passed": 99'))
    assert "is not the file" in run_attest(repo).err
    repo.run_sayso("run")
    repo.run_sayso("run", "--", "npm", "install")
    assert "did not finish" in run_attest(repo).err
