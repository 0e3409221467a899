"""Allow, ask about or deny one action. This is on the before-tool hook's path, so it keeps its imports minimal."""

import os

from sayso.config.hook_settings import HOOK_SETTINGS, USER_HOOK_SETTINGS
from sayso.model.action import ASK, DENY, Decision
from sayso.permissions.evaluator import CommandEvaluator
from sayso.programs.records import RECORDS
from sayso.programs.unwrap import Unwrapper
from sayso.shell.syntax import LimitError, ShellError
from sayso.state import find_root
from sayso.tree.disk import Disk
lazy from sayso.model.action import Action
lazy from sayso.model.pin import Pin
lazy from sayso.programs.invocation import Invocation
lazy from sayso.services.commit_gate import get_commit_denial_reason
lazy from sayso.trace.writer import count_mutating_calls

_ABORTABLE_SUBCOMMANDS = ("merge", "rebase", "cherry-pick", "revert", "am")


def evaluate_action(root: str, pin: Pin, action: Action, *, allow_abort: bool = False) -> Decision:
    """With `allow_abort`, `git merge --abort` and its equivalents need no grant."""
    home, disk = os.path.realpath(os.path.expanduser("~")), Disk(root if pin.pinned else None)
    settings = [*(f"{root}/{path}" for path in HOOK_SETTINGS), *(f"{home}/{path}" for path in USER_HOOK_SETTINGS)]
    evaluator = CommandEvaluator(root, pin, disk, settings)
    for path in action.paths:
        evaluator.check_edit(os.path.join(action.cwd, path))
    if action.command is not None:
        _evaluate_command(evaluator, action.command, action.cwd, home, allow_abort=allow_abort)
    if pin.budget is not None and evaluator.mutations:
        _enforce_budget(evaluator, pin.budget)
    return evaluator.build_decision()


def _evaluate_command(evaluator: CommandEvaluator, command: str, cwd: str, home: str, *, allow_abort: bool) -> None:
    pin = evaluator.pin
    variables = {"HOME": home, "TMPDIR": os.environ.get("TMPDIR") or "/tmp", "CLAUDE_PROJECT_DIR": evaluator.root}
    unwrapper = Unwrapper(evaluator.disk, pin.wrappers)
    try:
        unwrapper.follow_text(command, cwd, variables)
    except LimitError as error:
        reason = f"The command is too large to judge: {error}. Split it into smaller ones."
        _reject_unparsed(evaluator, DENY, "limit", reason)
        return
    except ShellError as error:
        reason = f"The command is not valid shell: {error}. Correct it and try again."
        _reject_unparsed(evaluator, ASK if pin.pinned else DENY, "syntax", reason)
    for call in unwrapper.invocations:
        if allow_abort and _is_git_abort(evaluator, call):
            evaluator.mutations.append(call)
        elif evaluator.builder.decision != DENY:
            evaluator.check_invocation(call)
    commits = any(call.effect == RECORDS and call.pattern.subcommand == "commit" for call in unwrapper.invocations)
    if commits and evaluator.builder.decision != DENY:
        if reason := get_commit_denial_reason(evaluator.root, pin, unwrapper.invocations):
            evaluator.builder.tighten(DENY, "commit", reason)


def _is_git_abort(evaluator: CommandEvaluator, call: Invocation) -> bool:
    """Whether `call` is an `--abort` in this repo, with no option, variable or redirect that alters its writes."""
    options = call.options
    return (
        call.canonical_argv[:1] == ["git"]
        and " ".join(options.operands) in _ABORTABLE_SUBCOMMANDS
        and {flag for flag, _ in options.flags} - {"--no-pager"} == {"--abort"}
        and all(flag == "-C" for flag, _ in options.global_flags)
        and not any(name.startswith("GIT_") for name in call.environment)
        and not call.writes
        and call.command.is_literal
        and find_root(call.directory) == evaluator.root
    )


def _reject_unparsed(evaluator: CommandEvaluator, decision: str, rule: str, reason: str) -> None:
    evaluator.builder.understood = False
    evaluator.builder.tighten(decision, rule, reason)


def _enforce_budget(evaluator: CommandEvaluator, budget: int) -> None:
    """Deny mutating calls past `budget`, except the pinned checks, so that finished work can be verified."""
    call_count = count_mutating_calls(evaluator.root, evaluator.pin.task_id)
    if call_count >= budget and not all(call and evaluator.grants.is_check(call) for call in evaluator.mutations):
        reason = (
            f"This task's budget of mutating calls is spent ({call_count} of {budget}). Reading and the pinned checks "
            "still work: report where the work stands, or ask a person to raise the budget."
        )
        evaluator.builder.tighten(DENY, "budget", reason)
