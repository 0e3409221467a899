"""Read the results of a shell string's checks from its output, for when a pipe or `|| true` hides the exit status."""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from sayso.model.evidence import Outcome, TestCounts
from sayso.programs.classification import CommandClassification, classify_command, get_git_subcommand
from sayso.programs.summaries import normalize_line, read_counts, strip_colour
from sayso.programs.summary_parser import AT_LEAST
from sayso.programs.tools import TEST, Tool, list_tools
from sayso.shell import UNKNOWN, Command

MAX_OUTPUT_CHARACTERS = 2_000_000  # of a longer output, half is read from each end
MAX_ECHOED_COMMANDS = 40

_ECHOED_COMMAND = r"(?:> |\$ |task: \[[^\]]+\] |\+ )(\S.*)"
_TASK_FAILED = (
    r"^g?make(?:\[\d+\])?: \*\*\*|ERROR task failed|ELIFECYCLE|^npm (?:ERR!|error)|^error Command failed|"
    r"^error: (?:script|[Rr]ecipe) .* (?:exited|failed)|^task: Failed to run|^rake aborted|^BUILD FAIL"
)
_NOT_FOUND = r"command not found$|\w: not found$"
_TASK_PASSED = (
    r"^Tasks: +([1-9]\d*) successful, \1 total|Successfully ran targets? |^BUILD SUCCESS|^congratulations :\)"
)
# Patterns for success and for failure. `normalize_line` keeps a commit's "[branch id]", since it contains a space.
_GIT_PATTERNS = {
    "commit": (
        r"^\[.+ [0-9a-f]{7,}\] ",
        r"^nothing (?:added )?to commit|^no changes added|hook.* failed|\.{3}Failed$|^husky - .* failed|"
        r"^(?:Author|Committer) identity unknown|^fatal: failed to write commit|^Aborting commit|"
        r"^error: Committing is not possible",
    ),
    "push": (
        r"^(?:[+*] )?(?:\w+\.{2,3}\w+|\[new \w+\]) +\S+ -> |^Everything up-to-date",
        r"^error: failed to push|^fatal: ",
    ),
}
_ERROR_LINE = r"(?i)^\W*(?:error|fatal|oops)|cannot find|no such file|not found$"
_EMPTY_OUTPUT_PLACEHOLDER = "(no output)"  # added by a host
_FILE_LISTERS = ("git", "ls", "find", "rg", "diff")
_PASS_THROUGH_FILTERS = ("cat", "tee", "head", "tail")


class PrintedResult(NamedTuple):
    outcome: Outcome
    counts: TestCounts | None = None


NO_RESULT = PrintedResult(Outcome.UNKNOWN)


class CommandOutput:
    """`parts` are the simple commands of `command`, and `classifications` has one item for each."""

    def __init__(
        self,
        command: str,
        output: str,
        exit_code: int | None,
        parts: Sequence[Command],
        classifications: Sequence[CommandClassification],
    ) -> None:
        half = MAX_OUTPUT_CHARACTERS // 2
        self._output = output if len(output) <= 2 * half else f"{output[:half]}\n{output[-half:]}"
        self._command = command
        self._exit_code = exit_code
        self._parts = parts
        self._task_count = sum(bool(classification.task) for classification in classifications)
        self._has_test = any(TEST in classification.kinds for classification in classifications)
        self.classifications = [self._refine_task(classification) for classification in classifications]

    @cached_property
    def _all_lines(self) -> list[str]:
        return [line for raw in strip_colour(self._output).splitlines() if (line := normalize_line(raw))]

    @cached_property
    def _lines(self) -> list[str]:
        """The lines that are not literal text of the command, since echoed text is not a result."""
        if not any(part.argv[0] in ("echo", "printf") or part.heredoc or "-c" in part.argv for part in self._parts):
            return self._all_lines
        command_text = self._command[:10_000]
        return [line for line in self._all_lines if line not in command_text]

    @cached_property
    def _echoed_steps(self) -> list[CommandClassification]:
        """The tools that a task runner printed before running them. make prints them without a prefix."""
        commands = [match[1] for line in self._lines if (match := re.match(_ECHOED_COMMAND, line))]
        if any(part.argv[0].endswith("make") for part in self._parts):
            commands += self._lines
        steps = (classify_command(step) for text in commands[:MAX_ECHOED_COMMANDS] for step in text.split("&&"))
        return [step for step in steps if step.tool]

    def _has_line(self, pattern: str) -> bool:
        return bool(pattern) and any(map(re.compile(pattern).search, self._lines))

    def _refine_task(self, classification: CommandClassification) -> CommandClassification:
        """Add to a task the checks that its runner echoed, or that printed a test summary."""
        if not classification.task or (classification.kinds and self._task_count > 1):
            return classification
        if is_stub_script(self._all_lines):
            return classification._replace(kinds=())
        steps = list(self._echoed_steps) or self._find_bun_subcommand(classification.task)
        if not self._has_test and self._task_count == 1 and read_counts("\n".join(self._lines)):
            steps.append(CommandClassification((TEST,)))
        return (
            classification.add_steps(steps) if self._task_count == 1 or classification.is_umbrella else classification
        )

    def _find_bun_subcommand(self, task: str) -> list[CommandClassification]:
        """Return Bun's own `check` or `lint`, if its summary shows that it ran instead of a package script."""
        if not any(part.argv[0].endswith("bun") for part in self._parts):
            return []
        builtin = classify_command(f"bun {task} --no-script")
        has_summary = builtin.tool and (
            self._has_line(builtin.tool.success_pattern) or self._has_line(builtin.tool.failure_pattern)
        )
        return [builtin] if has_summary else []

    def read_git_hook_checks(self) -> tuple[tuple[str, ...], TestCounts | None]:
        """Return the kinds of check that git's hooks ran, and their test counts."""
        counts = read_counts("\n".join(self._lines))
        kinds = dict.fromkeys(kind for step in self._echoed_steps for kind in step.kinds if kind != TEST)
        return ((TEST, *kinds) if counts and counts.is_pass else tuple(kinds)), counts

    def read_result(self, part: Command, classification: CommandClassification) -> PrintedResult:
        if patterns := _GIT_PATTERNS.get(get_git_subcommand(part.argv)):
            return self._read_git_result(*patterns)
        if not classification.kinds or part.background:
            return NO_RESULT
        is_test = TEST in classification.kinds
        result = (self._read_test_result if is_test else self._read_tool_result)(part, classification)
        if sum(bool(other.kinds or other.task) for other in self.classifications) != 1:
            return result
        # A check that reported a pass did start, so the missing command is another, such as one in a shell profile.
        if self._has_line(_TASK_FAILED) or (result.outcome != Outcome.PASS and self._has_line(_NOT_FOUND)):
            return result._replace(outcome=Outcome.FAIL)
        if classification.task and not is_test and self._has_line(_TASK_PASSED):
            return PrintedResult(Outcome.PASS)
        return result

    def _read_git_result(self, success_pattern: str, failure_pattern: str) -> PrintedResult:
        if self._has_line(success_pattern):
            return PrintedResult(Outcome.PASS)
        return PrintedResult(Outcome.FAIL) if self._has_line(failure_pattern) else NO_RESULT

    def _read_test_result(self, part: Command, classification: CommandClassification) -> PrintedResult:
        tool, language = classification.tool, classification.language
        other_tests = [other for other in self.classifications if TEST in other.kinds and other is not classification]
        filters = get_filters(part, self._parts)
        is_truncated = any(map(self._may_drop_lines, filters))
        counts = read_counts("\n".join(self._lines), language if other_tests or tool else "", cut=is_truncated)
        if counts is None:
            return PrintedResult(Outcome.FAIL) if tool and self._has_line(tool.failure_pattern) else NO_RESULT
        if not counts.failed and counts.runner.endswith(AT_LEAST):
            if any(map(self._may_hide_failure, filters)):
                return NO_RESULT
            if is_truncated and classification.whole and not counts.passed:
                # The end of a whole run, where a failure would show, happens to list only packages with no tests.
                return PrintedResult(Outcome.PASS)
        # One summary cannot be attributed to either of two test commands in the same language.
        is_shared = any(not language or other.language in ("", language) for other in other_tests)
        return PrintedResult(counts.outcome, None if is_shared and counts.outcome != Outcome.UNKNOWN else counts)

    def _read_tool_result(self, part: Command, classification: CommandClassification) -> PrintedResult:
        tools = [classification.tool] if classification.tool else self._list_possible_tools(classification)
        if any(self._has_line(tool.failure_pattern) for tool in tools):
            # A formatter reports a file name or a diff, which git and `ls` print too.
            is_ambiguous = classification.is_formatter and any(other.argv[0] in _FILE_LISTERS for other in self._parts)
            return NO_RESULT if is_ambiguous else PrintedResult(Outcome.FAIL)
        if any(self._has_line(tool.success_pattern) for tool in tools):
            return PrintedResult(Outcome.PASS)
        is_silent_pass = all(tool.is_silent for tool in tools) and self._has_no_error_output(part)
        return PrintedResult(Outcome.PASS) if is_silent_pass else NO_RESULT

    def _list_possible_tools(self, task: CommandClassification) -> list[Tool]:
        echoed_tools = [step.tool for step in self._echoed_steps if step.tool and step.tool.kind in task.kinds]
        return echoed_tools or [
            tool for language, tool in list_tools() if tool.kind in task.kinds and task.language in ("", language)
        ]

    def _has_no_error_output(self, part: Command) -> bool:
        """Whether an error from `part` would be in the output, and there is none."""
        filters = get_filters(part, self._parts)
        is_hidden = part.stdout or part.writes or any(stage.argv[0] not in _PASS_THROUGH_FILTERS for stage in filters)
        if is_hidden or part.conditional or self._exit_code != 0:
            return False
        other_programs = {other.argv[0] for other in self._parts if other is not part and other not in filters}
        if other_programs - {"cd", "echo", "true"}:
            return not self._has_line(_ERROR_LINE)
        if all(re.match(_ECHOED_COMMAND, line) or line == _EMPTY_OUTPUT_PLACEHOLDER for line in self._lines):
            return True
        return self._ends_in_silent_step(filters) and not self._has_line(_ERROR_LINE)

    def _ends_in_silent_step(self, filters: Sequence[Command]) -> bool:
        """Whether a task's last line echoes a tool that is silent on success. Earlier steps may print anything."""
        is_end_truncated = any(stage.argv[0] == "head" and self._may_drop_lines(stage) for stage in filters)
        if is_end_truncated or self._task_count != 1 or "2>&1" not in self._command:
            return False
        echoed = re.match(_ECHOED_COMMAND, self._lines[-1])
        tool = classify_command(echoed[1]).tool if echoed and "&&" not in echoed[1] else None
        return tool is not None and tool.is_silent

    def _may_drop_lines(self, stage: Command) -> bool:
        if stage.argv[0] not in ("head", "tail"):
            return stage.argv[0] not in _PASS_THROUGH_FILTERS
        limit = re.search(r"\d{1,9}", " ".join(stage.argv[1:]))
        return self._output.count("\n") + 3 >= (int(limit[0]) if limit else 10)

    def _may_hide_failure(self, stage: Command) -> bool:
        """`tail` hides no failure, since a runner reports failures in its last lines."""
        return stage.argv[0] != "tail" and self._may_drop_lines(stage) and not is_failure_filter(stage)

    def is_failed_cd(self, part: Command) -> bool:
        directory = re.escape(part.argv[-1])
        return part.argv[0] == "cd" and self._has_line(rf"(?i)\bcd:(?=.*no such file).* {directory}(?::|$)")

    def is_printed_echo(self, part: Command) -> bool:
        return part.argv[0] == "echo" and " ".join(part.argv[1:]).strip() in self._all_lines

    def read_echoed_exit_code(self, part: Command) -> int | None:
        """Return the number that a command such as `echo "exit: $?"` printed."""
        if part.argv[0] != "echo" or "$?" not in part.text:
            return None
        prefix, _, suffix = " ".join(part.argv[1:]).strip().partition(UNKNOWN)
        pattern = re.compile(rf"{re.escape(prefix)}(\d{{1,3}}){re.escape(suffix)}")
        exit_codes = [int(match[1]) for line in self._all_lines if (match := pattern.fullmatch(line))]
        return exit_codes[0] if len(exit_codes) == 1 else None


def is_stub_script(lines: Sequence[str]) -> bool:
    """Whether `lines` come from a package script that only echoes, such as the one that `npm init` writes."""
    scripts = [line[2:] for line in lines[:6] if line.startswith(("> ", "$ ")) and "@" not in line]
    steps = [step.split()[:1] for script in scripts for step in re.split(r"&&|;", script)]
    return bool(steps) and all(step in (["echo"], ["exit"], ["true"]) for step in steps)


def get_filters(part: Command, parts: Sequence[Command]) -> list[Command]:
    """Return the stages that follow `part` in its pipeline."""
    stages = [part]
    for later in parts:
        if any(feeder in stages for feeder in later.input_commands):
            stages.append(later)
    return stages[1:]


def is_failure_filter(stage: Command) -> bool:
    """Whether `stage`, such as `grep FAIL` or `grep -v ok`, passes on the lines that report a failure."""
    pattern = " ".join(stage.argv[1:]).lower()
    is_inverted = any(re.fullmatch(r"-[a-zA-Z]*v[a-zA-Z]*", argument) for argument in stage.argv)
    return ("fail" in pattern or "result" in pattern) != is_inverted
