"""What a shell string's exit status and output prove about each command in it."""

import os
import re
import shlex
from collections.abc import Sequence
from itertools import pairwise

from sayso.model.evidence import Outcome
from sayso.programs.classification import CommandClassification, classify_argv, get_git_subcommand
from sayso.programs.tools import TEST
from sayso.session.command_output import NO_RESULT, CommandOutput, PrintedResult
from sayso.session.facts import SessionRun
from sayso.shell import UNKNOWN, Command, ShellError, format_for_display, parse_commands
from sayso.shell.command import resolve_path
lazy from sayso.programs.unwrap import unwrap
lazy from sayso.tree.disk import Disk

MAX_PARTS = 200  # commands recorded from one string
_COMMAND_NOT_FOUND = 127
_MAX_SHELL_DEPTH = 3
_NEVER_FAIL = ("cd", "echo", "export", "set", "source")
_SHELLS = ("bash", "sh", "zsh", "dash", "fish")


def classify(argv: Sequence[str], directory: str = ".", root: str | None = None) -> CommandClassification:
    """Classify `argv`. With `root`, a task is looked up in the repo and classified by its steps."""
    classification = classify_argv(argv)
    if not (classification.task and root):
        return classification
    try:
        invocations = unwrap(shlex.join(argv), resolve_path(root, directory), Disk())
    except ShellError:
        return classification
    steps = [(invocation, classify_argv(invocation.argv)) for invocation in invocations]
    checks = [(invocation, step) for invocation, step in steps if step.tool and step.kinds]
    if not checks:
        return classification
    # A step whose failure the task ignores proves nothing.
    return classification.add_steps([step for invocation, step in checks if invocation.command.proves])


def observe_parts(
    command: str, directory: str, output: str, exit_code: int | None, root: str, *, read_tasks: bool
) -> list[tuple[Command, SessionRun]]:
    """Return each simple command with its run. A git hook's run comes first, paired with the same git command."""
    try:
        parts = _parse_parts(command, directory)[:MAX_PARTS]
    except ShellError:
        return []
    task_root = root if read_tasks else None
    classifications = [classify(part.argv, _get_relative_directory(part.directory, root), task_root) for part in parts]
    printed = CommandOutput(command, output, exit_code, parts, classifications)
    results = list(map(printed.read_result, parts, printed.classifications, strict=True))
    exit_codes = _infer_exit_codes(command, parts, results, printed, exit_code)
    pairs = []
    for part, classification, result, code in zip(parts, printed.classifications, results, exit_codes, strict=True):
        run = SessionRun(
            command=format_for_display(shlex.join(part.argv)),
            directory=_get_relative_directory(resolve_path(part.directory, classification.directory), root),
            kinds=() if code == _COMMAND_NOT_FOUND else classification.kinds,
            outcome=_decide_outcome(classification, code, result),
            whole=classification.whole,
            counts=result.counts,
        )
        pairs.append((part, run))
    return _insert_git_hook(pairs, printed)


def _insert_git_hook(
    pairs: list[tuple[Command, SessionRun]], printed: CommandOutput
) -> list[tuple[Command, SessionRun]]:
    """A successful commit or push has passed the checks that its hooks printed, if nothing else printed them."""
    for index, (part, run) in enumerate(pairs):
        if run.outcome == Outcome.PASS and run.is_commit_or_push:
            printers = (other for other, _ in pairs if not (other.piped or other.captured or other.argv[0] == "cd"))
            if any(get_git_subcommand(other.argv) not in ("add", "commit", "push", "status") for other in printers):
                break
            kinds, counts = printed.read_git_hook_checks()
            hook_run = run._replace(command=f"pre-{run.git_subcommand} hook", kinds=kinds, counts=counts)
            return [*pairs[:index], (part, hook_run), *pairs[index:]] if kinds else pairs
    return pairs


def _parse_parts(command: str, directory: str, depth: int = 0) -> list[Command]:
    """Return the simple commands, with each `sh -c` replaced by those of its script."""
    parts = []
    for part in parse_commands(command, directory):
        script = _get_shell_script(part.argv) if depth < _MAX_SHELL_DEPTH else None
        if script is not None:
            for inner in _parse_parts(script, part.directory, depth + 1):
                inner.proves &= part.proves
                inner.background |= part.background
                parts.append(inner)
        elif part.argv:
            parts.append(part)
    return parts


def _get_shell_script(argv: Sequence[str]) -> str | None:
    for shell, flags, script in zip(argv, argv[1:], argv[2:], strict=False):
        if os.path.basename(shell) in _SHELLS and re.fullmatch(r"-[a-z]*c", flags) and argv[0] != "echo":
            return None if UNKNOWN in script else script
    return None


def _get_relative_directory(directory: str, root: str) -> str:
    if UNKNOWN in directory:
        return "."
    relative = os.path.relpath(directory, root) if os.path.isabs(directory) else directory
    # A session that started in a subdirectory may go up to its project's own root.
    return relative if relative.strip("./") else "."


def _infer_exit_codes(
    command: str,
    parts: Sequence[Command],
    results: Sequence[PrintedResult],
    printed: CommandOutput,
    exit_code: int | None,
) -> list[int | None]:
    """Return each part's own exit code, or None where it cannot be inferred."""
    exit_codes: list[int | None] = [0 if exit_code == 0 and part.proves else None for part in parts]
    is_check = [bool(classification.kinds) for classification in printed.classifications]
    if not any(is_check) and not any(get_git_subcommand(part.argv) for part in parts):
        return [exit_code] if len(parts) == 1 and parts[0].proves else exit_codes
    _apply_printed_evidence(command, parts, results, printed, exit_codes)
    if not exit_code:
        return exit_codes
    if all(result == NO_RESULT for result in results) and parts[0].proves and printed.is_failed_cd(parts[0]):
        exit_codes[0] = exit_code
    elif (index := _find_failed_part(parts, results, is_check, exit_codes)) is not None:
        exit_codes[index] = exit_code
    return exit_codes


def _apply_printed_evidence(
    command: str,
    parts: Sequence[Command],
    results: Sequence[PrintedResult],
    printed: CommandOutput,
    exit_codes: list[int | None],
) -> None:
    """Update `exit_codes` from each `echo $?`, and from each part whose output shows that it started."""
    for index, (previous, part) in enumerate(pairwise(parts), 1):
        echoed_code = None if previous.captured else printed.read_echoed_exit_code(part)
        if echoed_code is not None:
            exit_codes[index - 1] = None if previous.piped or previous.background else echoed_code
            continue
        has_result = results[index].counts or results[index].outcome == Outcome.FAIL
        if None in exit_codes[:index] and (has_result or printed.is_printed_echo(part)):
            for earlier_index in _find_prerequisites(command, part, index):
                exit_codes[earlier_index] = 0


def _find_prerequisites(command: str, part: Command, index: int) -> list[int]:
    """Return the indexes of the parts that must have exited 0 for `part` to start: `a` in `a && b`."""
    if command.count(part.text) != 1:
        return []
    try:
        earlier_parts = _parse_parts(command[: command.index(part.text)] + "true", ".")[:-1]
    except ShellError:
        return []
    if len(earlier_parts) != index:
        return []
    return [earlier_index for earlier_index, earlier in enumerate(earlier_parts) if earlier.proves]


def _find_failed_part(
    parts: Sequence[Command],
    results: Sequence[PrintedResult],
    is_check: Sequence[bool],
    exit_codes: Sequence[int | None],
) -> int | None:
    """Return the index of the part that gave the shell string its nonzero exit code, if only one can have."""
    outcomes = {
        index: results[index].outcome
        for index, part in enumerate(parts)
        if part.proves and exit_codes[index] is None and part.argv[0] not in _NEVER_FAIL
    }
    for index, outcome in outcomes.items():
        if outcome == Outcome.FAIL:
            return index
    candidates = [index for index, outcome in outcomes.items() if outcome != Outcome.PASS or index == max(outcomes)]
    if len(candidates) != 1:
        candidates = [index for index in candidates if is_check[index] and outcomes[index] != Outcome.PASS]
    return candidates[0] if len(candidates) == 1 else None


def _decide_outcome(classification: CommandClassification, exit_code: int | None, result: PrintedResult) -> Outcome:
    if exit_code:
        return Outcome.FAIL
    if TEST in classification.kinds and result.counts and not result.counts.is_pass:
        return result.counts.outcome
    if exit_code is None:
        return result.outcome
    # Some formatters list the files that are wrong and still exit 0.
    is_formatter = classification.tool is not None and not classification.tool.kind
    return Outcome.FAIL if is_formatter and result.outcome == Outcome.FAIL else Outcome.PASS
