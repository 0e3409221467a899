"""A recorded run in in-toto's formats. They contain the hashes of its output, never the output itself."""

import hashlib
import shlex
from collections.abc import Mapping
from typing import Any, NamedTuple

PAYLOAD_TYPE = "application/vnd.in-toto+json"
_STATEMENT = "https://in-toto.io/Statement/v1"
_LINK = "https://in-toto.io/attestation/link/v0.3"
_TEST_RESULT = "https://in-toto.io/attestation/test-result/v0.1"


class Step(NamedTuple):
    """`materials` and `products` map each path to its SHA-256, before and after the run."""

    name: str
    directory: str
    verdict: Mapping[str, Any]
    materials: Mapping[str, str]
    products: Mapping[str, str]


def build_link_statement(step: Step) -> dict[str, Any]:
    predicate = _build_link_fields(step) | {"materials": _build_file_descriptors(step.materials)}
    subject = _build_file_descriptors(step.products) or [_build_tree_descriptor(step)]
    return {"_type": _STATEMENT, "subject": subject, "predicateType": _LINK, "predicate": predicate}


def build_result_statement(step: Step) -> dict[str, Any]:
    verdict, fixture, preflight = step.verdict, step.verdict["fixture"], step.verdict["preflight"]
    command = shlex.join(verdict["argv"])
    digest = {"sha256": hashlib.sha256(command.encode(errors="replace")).hexdigest()}
    configuration = [{"name": command, "digest": digest, "annotations": _build_byproducts(verdict)}]
    configuration += _build_file_descriptors({fixture["path"]: fixture["sha256"]} if fixture else {})
    predicate = {"result": "PASSED" if verdict["pass"] else "FAILED", "configuration": configuration}
    subject = [_build_tree_descriptor(step)]
    # HEAD identifies the tested tree only if there were no uncommitted changes.
    if preflight and preflight["head"] and not preflight["status"]:
        subject.append({"name": "commit", "digest": {"gitCommit": preflight["head"]}})
    return {"_type": _STATEMENT, "subject": subject, "predicateType": _TEST_RESULT, "predicate": predicate}


def build_classic_link(step: Step) -> dict[str, Any]:
    materials = {path: {"sha256": digest} for path, digest in step.materials.items()}
    products = {path: {"sha256": digest} for path, digest in step.products.items()}
    return {"_type": "link", **_build_link_fields(step), "materials": materials, "products": products}


def _build_link_fields(step: Step) -> dict[str, Any]:
    environment = {"workdir": step.directory, "confined": step.verdict["confined"]}
    byproducts = _build_byproducts(step.verdict)
    return {"name": step.name, "command": step.verdict["argv"], "byproducts": byproducts, "environment": environment}


def _build_byproducts(verdict: Mapping[str, Any]) -> dict[str, Any]:
    keys = ("id", "pass", "greens", "tests", "signal", "stdout_sha", "stderr_sha", "contaminated")
    return {"return-value": verdict["code"], **{key: verdict[key] for key in keys}}


def _build_tree_descriptor(step: Step) -> dict[str, Any]:
    """Identify the tree by the hash of its `sha256sum` listing, which a verifier can recompute."""
    listing = "".join(f"{digest}  {path}\n" for path, digest in sorted(step.materials.items()))
    return {"name": "tree", "digest": {"sha256": hashlib.sha256(listing.encode(errors="surrogateescape")).hexdigest()}}


def _build_file_descriptors(files: Mapping[str, str]) -> list[dict[str, Any]]:
    return [{"name": path, "digest": {"sha256": digest}} for path, digest in sorted(files.items())]
