"""Sign a run that sayso measured. Needs the `attest` extra."""

import json
from collections.abc import Callable
from typing import Any

lazy from securesystemslib.dsse import Envelope
lazy from securesystemslib.formats import encode_canonical
lazy from securesystemslib.signer import Signer  # type: ignore[attr-defined]

from sayso.config.document import read_named_file
from sayso.errors import SaysoError
from sayso.reporters import in_toto
from sayso.runner.attempt import read_verdict
from sayso.trace.reader import find_damage, iter_records
from sayso.trace.records import RunRecord
from sayso.tree import snapshot
from sayso.tree.dotenv import is_real_env

STATEMENT_BUILDERS = {"test-result": in_toto.build_result_statement, "link": in_toto.build_link_statement}
CLASSIC_LINK = "classic-link"


def load_recorded_step(root: str, run_id: str | None, name: str) -> in_toto.Step:
    """Load run `run_id`, or the latest attempt. It must have finished: an older pass is never substituted."""
    if damage := find_damage(root):
        raise SaysoError(f"the trace is damaged, so none of its runs can be attested: {damage}; run it again")
    records = [record for record in iter_records(root, RunRecord) if record.attempt_id]
    if records and not run_id:
        run_id = records[-1].attempt_id
    run_records = [record for record in records if record.attempt_id == run_id]
    if not run_records:
        subject = f"run {run_id}" if run_id else "run"
        raise SaysoError(f"no {subject} by `sayso run` is on record; run one first")
    start, end = run_records[0], run_records[-1]
    if (start.state, end.state) != ("started", "finished"):
        raise SaysoError(f"the run {run_id} did not finish, so there is nothing to attest; run it again")
    verdict = read_verdict(root, end)
    return in_toto.Step(name, end.directory, verdict, _load_file_hashes(root, start), _load_file_hashes(root, end))


def load_signer(path: str, ask_password: Callable[[], str]) -> Signer:
    try:
        from cryptography.exceptions import UnsupportedAlgorithm
        from cryptography.hazmat.primitives.serialization import load_pem_private_key
        from securesystemslib.signer import CryptoSigner  # type: ignore[attr-defined]
    except ImportError as error:
        raise SaysoError("signing needs securesystemslib; install it with `pip install 'sayso[attest]'`") from error
    data = read_named_file(path)
    try:
        return CryptoSigner(load_pem_private_key(data, ask_password().encode() if b"ENCRYPTED" in data else None))
    except (ValueError, TypeError, UnsupportedAlgorithm) as error:
        raise SaysoError(
            f"{path} is not an Ed25519, ECDSA or RSA private key in PEM form, or the password is wrong; "
            "`openssl genpkey -algorithm ed25519` makes one"
        ) from error


def sign_step(step: in_toto.Step, kind: str, signer: Signer) -> dict[str, Any]:
    if kind == CLASSIC_LINK:
        link = in_toto.build_classic_link(step)
        return {"signatures": [signer.sign((encode_canonical(link) or "").encode()).to_dict()], "signed": link}
    envelope = Envelope(json.dumps(STATEMENT_BUILDERS[kind](step)).encode(), in_toto.PAYLOAD_TYPE, {})
    envelope.sign(signer)
    return dict(envelope.to_dict())


def _load_file_hashes(root: str, record: RunRecord) -> dict[str, str]:
    tree = snapshot.load_snapshot(root, record.tree or "")
    if tree is None:
        raise SaysoError(f"the tree that the run {record.attempt_id} was measured on is no longer kept; run it again")
    files = ((path, entry) for path, entry in tree.iter_entries() if entry.kind in ("file", "executable"))
    hashes = {path: entry.sha256 for path, entry in files if not entry.ignored and not is_real_env(path)}
    if invalid_paths := [path for path in hashes if path.encode(errors="replace").decode() != path]:
        raise SaysoError(f"in-toto takes only UTF-8 names, and {invalid_paths[0]!a} is not one; rename it")
    return hashes
