"""Distinguish requests that read from those that change a remote system."""

import os

from sayso.programs.records import DEPLOYS, PUBLISHES, READS, RUNS
from sayso.shell import UNKNOWN
lazy from sayso.programs.invocation import Invocation
lazy from sayso.programs.unwrap import Unwrapper

_READ_VERBS = {"list", "ls", "describe", "show", "version", "info", "help"}
_WRITE_VERBS = "deploy create update delete terminate put sync rsync rm rb mb up publish submit modify restart apply"


def handle_curl(invocation: Invocation, unwrapper: Unwrapper) -> None:
    options = invocation.options
    if not _are_read_methods(options.get_values("-X --request")) or "%output" in "".join(options.get_values("-w")):
        invocation.effect = RUNS
    if options.has("-O --remote-name --remote-name-all"):
        _add_downloads(invocation, "--output-dir")


def handle_wget(invocation: Invocation, unwrapper: Unwrapper) -> None:
    _add_downloads(invocation, "-P --directory-prefix")


def handle_api(invocation: Invocation, unwrapper: Unwrapper) -> None:
    """`gh api` posts if it is given fields. GraphQL always posts, and only reads unless the query is a mutation."""
    options = invocation.options
    methods, fields = options.get_values("-X --method"), options.get_values("-f -F --field --raw-field")
    if invocation.operands[:1] == ["graphql"]:
        queries = [field.removeprefix("query=") for field in fields if field.startswith("query=")]
        is_read = bool(queries) and not any("mutation" in query or query[:1] in ("@", UNKNOWN) for query in queries)
    elif methods:
        is_read = _are_read_methods(methods)
    else:
        is_read = not fields and not options.has("--input")
    if is_read:
        invocation.effect = READS


def handle_cloud(invocation: Invocation, unwrapper: Unwrapper) -> None:
    """The verb may be at any depth: `aws s3 ls`, `aws ec2 describe-vpcs`, `gcloud run services list`."""
    for index, operand in enumerate(invocation.operands[:4]):
        verb = operand.partition("-")[0]
        if verb in _READ_VERBS or operand == "get-caller-identity":
            invocation.effect = READS
            return
        is_service_name = index == 0 and verb == "deploy"
        is_upload = verb in ("cp", "mv") and any("://" in target for target in invocation.operands[index + 2 :])
        if not is_service_name and (is_upload or verb in _WRITE_VERBS.split() or operand.startswith("run-")):
            invocation.effect = RUNS if invocation.options.has("--dryrun --dry-run") else DEPLOYS
            return


def handle_image_build(invocation: Invocation, unwrapper: Unwrapper) -> None:
    outputs = invocation.options.get_values("-o --output")
    if any("type=registry" in output or "push=true" in output for output in outputs):
        invocation.effect = PUBLISHES


def handle_workflow(invocation: Invocation, unwrapper: Unwrapper) -> None:
    """The workflow file is not read, so its name decides."""
    if "".join(invocation.operands[:1]).lower().startswith(("deploy", "publish", "release")):
        invocation.effect = DEPLOYS


def handle_dry_run(invocation: Invocation, unwrapper: Unwrapper) -> None:
    if any(value != "none" for value in invocation.options.get_values("--dry-run")):
        invocation.effect = READS


def _are_read_methods(methods: list[str]) -> bool:
    return all(method.upper() in ("GET", "HEAD") for method in methods)


def _add_downloads(invocation: Invocation, directory_flags: str) -> None:
    for url in invocation.operands:
        name = url.partition("?")[0].rpartition("/")[2] or "index.html"
        invocation.add_write(os.path.join(*invocation.options.get_values(directory_flags), name))
