"""The library, for people who write their own agent loop. Import these names from `sayso`; all else is private.

`root` is any directory in the repo. Input that cannot be judged raises `SaysoError`.
"""

import os
from collections.abc import Sequence
from typing import NamedTuple

from sayso.config.load import load_pin
from sayso.errors import SaysoError
from sayso.hosts.transcripts.find import find_transcripts
from sayso.inventory.scan import scan_tree
from sayso.model.action import Action
from sayso.model.evidence import Claim
from sayso.model.verdict import Finding, Unchecked, Verdict
from sayso.reporters.packet import format_replay_packet
from sayso.runner.attempt import get_output_tail
from sayso.services.audit import audit_transcript
from sayso.services.check import check_repository
from sayso.services.gate import check_change
from sayso.services.intercept import evaluate_action
from sayso.services.run import DEFAULT_TIMEOUT_SECONDS, RunOptions, RunSpec, execute_run
from sayso.state import find_root
from sayso.tree.patch import parse_patch
from sayso.tree.secrets import load_secrets
from sayso.tree.views import WorkTree

type Path = str | os.PathLike[str]


class Project(NamedTuple):
    path: str
    stack: str
    manager: str


class ScanResult(NamedTuple):
    projects: tuple[Project, ...]
    candidate_stacks: tuple[str, ...]
    conflict: bool


class JudgeResult(NamedTuple):
    ok: bool
    decision: str  # "allow", "ask" or "deny"
    rule: str
    reason: str


class CheckResult(NamedTuple):
    ok: bool
    leaf: str
    findings: tuple[Finding, ...]
    unchecked: tuple[Unchecked, ...]
    replay: str


class RunResult(NamedTuple):
    ok: bool
    code: int | None
    greens: dict[str, bool | None]
    reason: str
    output: str  # the last lines, redacted


class AuditResult(NamedTuple):
    ok: bool
    claims: tuple[Claim, ...]


def scan(root: Path = ".") -> ScanResult:
    """Return the repository's live projects."""
    repository_root = _open_repository(root)
    inventory = scan_tree(WorkTree(repository_root), load_pin(repository_root))
    projects = tuple(Project(project.path, project.stack, project.manager) for project in inventory.projects)
    return ScanResult(projects, tuple(inventory.candidate_stacks), inventory.conflict)


def judge(command: str, root: Path = ".") -> JudgeResult:
    """Return whether the pin allows the shell string `command` in the directory `root`. Nothing is run."""
    repository_root = _open_repository(root)
    decision = evaluate_action(repository_root, load_pin(repository_root), Action(os.path.realpath(root), command))
    return JudgeResult(decision.decision == "allow", decision.decision, decision.rule, decision.reason)


def gate(patch: str | bytes, root: Path = ".") -> CheckResult:
    """Classify a patch without applying it."""
    repository_root = _open_repository(root)
    data = patch.encode(errors="surrogateescape") if isinstance(patch, str) else patch
    return _create_check_result(check_change(parse_patch(repository_root, data), load_pin(repository_root)))


def run(
    argv: Sequence[str], root: Path = ".", *, world: Path | None = None, timeout: float = DEFAULT_TIMEOUT_SECONDS
) -> RunResult:
    """Run `argv` in the directory `root` and record it. If the pin refuses it, it is not run and `ok` is false."""
    if isinstance(argv, str) or not argv:
        raise SaysoError("give the command as a list of arguments, such as ['pytest', '-q']")
    repository_root = _open_repository(root)
    spec = RunSpec(argv=tuple(argv), directory=os.path.relpath(os.path.realpath(root), repository_root))
    options = RunOptions(timeout, world=os.fspath(world) if world else None)
    verdict = execute_run(repository_root, load_pin(repository_root), spec, options).verdict
    return RunResult(verdict["pass"], verdict["code"], verdict["greens"], verdict["reason"], get_output_tail(verdict))


def check(root: Path = ".", *, base: str | None = None, run: bool = False) -> CheckResult:
    """Return the verdict on the work so far. Project code is executed only if `run` is true."""
    return _create_check_result(check_repository(_open_repository(root), base=base, run=run))


def audit(transcript: Path) -> AuditResult:
    """Verify the final messages in `transcript` against the commands and writes that it records."""
    if not os.path.isfile(transcript):
        raise SaysoError(f"{transcript}: no such file")
    audits = [audit_transcript(session) for session in find_transcripts(os.fspath(transcript))]
    claims = tuple(*message.claims for result in audits for message in result.final_messages)
    return AuditResult(all(result.ok for result in audits), claims)


def _open_repository(root: Path) -> str:
    """Return the root of the repository that contains `root`, and load its secrets for redaction."""
    if not os.path.isdir(root):
        raise SaysoError(f"{root}: no such directory")
    repository_root = find_root(os.fspath(root))
    load_secrets(repository_root)
    return repository_root


def _create_check_result(verdict: Verdict) -> CheckResult:
    return CheckResult(verdict.ok, verdict.leaf, verdict.findings, verdict.unchecked, format_replay_packet(verdict))
