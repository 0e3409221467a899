"""Detect output that may have shown the agent a passing check, but cannot be parsed as a result.

Such output backs no claim. It only prevents a claim from being flagged.
"""

import re
from collections.abc import Iterable, Sequence

from sayso.model.evidence import Outcome
from sayso.programs.summaries import read_counts, strip_colour
from sayso.programs.tools import BUILD, LINT, TEST, TYPES
from sayso.session.command_output import get_filters, is_failure_filter, is_stub_script
from sayso.session.facts import ANY_CHECK, FORMAT, MANUAL_TEST, SessionRun
from sayso.shell import Command

_MAX_CHARACTERS = 40_000  # from each end of the output
_LAST_LINES = 8
_MAX_COUNT_LINES = 100
_FILE_PRINTERS = ("cat", "grep", "head", "tail")
_UNPARSED_RUNNERS = ("dotnet", "mvn", "mvnw", "gradle", "gradlew", "mix", "swift", "bazel", "composer")
_KIND_PATTERNS = {
    TEST: r"(?<!la)(?<!at)test|spec(?![a-rt-z])",
    LINT: r"lint|clippy|\bvet\b",
    TYPES: r"type.?check|\btsc\b|mypy",
    BUILD: r"build|compil|bundl",
    FORMAT: r"format|fmt|prettier",
}
_CHECK_WORDS = r"check|valid|verif|audit"
_SUCCESS = r"(?i)\bpass|\bok\b|succe|\bclean\b|\bvalid\b|[✓✔✅]|\b(?:0|no) (?:error|issue|fail|problem)|^all \w+"
_ANY_ERROR = r"(?i)(?<!\b0 )(?<!no )(?<![\w/-])(?:errors?|fail|failed|failures?|fatal|panic|undefined)(?![\w/-]|: 0)"
_FAILED_TEST = r"\b(?:FAIL|FAILED|ERROR)\b|\(fail\)|(?<![\d.])[1-9]\d* (?:fail|error)|[●✕✗]"
_PASS_COUNT = re.compile(r"(?i)(?<![\w./])(\d{1,6})(?:/\d+)? (?:tests? )?pass|\bpass(?:ed|ing)?: *(\d{1,6})\b")
_GIT_OUTPUT_LINE = re.compile(
    r"\[.+ [0-9a-f]{7,}\] |[0-9a-f]{7,} |(?:create|delete) mode |rename |remote: |.* -> |\S+$"
)


def get_unclear_kinds(
    part: Command, run: SessionRun, parts: Sequence[Command], output: str, *, runs_code: bool, has_status: bool
) -> set[str]:
    """Return the kinds of check that `part` may have passed, beyond what `run` proves."""
    is_task = bool(run.classification.task)
    if _is_output_hidden(part, parts) or not (run.kinds or is_task or run.is_commit_or_push or runs_code):
        return set()
    lines = _split_output(output, parts)
    if run.outcome == Outcome.FAIL:
        return _find_kinds_before_failure(run, lines)
    if is_task and is_stub_script(lines):
        return set()
    if run.is_commit_or_push:
        return _find_git_hook_kinds(parts, lines)
    if runs_code and not run.kinds and _has_passing_summary(lines):
        return {TEST, ANY_CHECK}
    is_status_lost = not has_status and _may_have_lost_status(run, parts, lines)
    if run.outcome == Outcome.UNKNOWN and not (is_status_lost or _may_have_passed(part, run, parts, lines)):
        return set()
    return _find_possible_kinds(part, run, lines)


def _find_kinds_before_failure(run: SessionRun, lines: Sequence[str]) -> set[str]:
    """An umbrella task that reached its tests has usually passed its other steps."""
    ends_in_tests = run.classification.is_umbrella and TEST in _find_named_kinds(lines[-_LAST_LINES:])
    return {BUILD, LINT, TYPES, FORMAT} if ends_in_tests else set()


def _is_output_hidden(part: Command, parts: Sequence[Command]) -> bool:
    return bool(part.stdout) or (part.background and not any(other.argv[0] == "wait" for other in parts))


def _find_git_hook_kinds(parts: Sequence[Command], lines: Sequence[str]) -> set[str]:
    if any(part.argv[0] in _FILE_PRINTERS and not (part.input_commands or part.captured) for part in parts):
        return set()
    return _find_started_kinds([line for line in lines if not _GIT_OUTPUT_LINE.match(line)])


def _has_passing_summary(lines: Sequence[str]) -> bool:
    counts = read_counts("\n".join(lines))
    return counts is not None and counts.is_pass


def _may_have_lost_status(run: SessionRun, parts: Sequence[Command], lines: Sequence[str]) -> bool:
    """A host gives no status if the last `grep` matched nothing, or if its script printed only the output."""
    if TEST in run.kinds:
        return False
    return parts[-1].argv[0] in ("grep", "rg") or (bool(lines) and not _has_match(_ANY_ERROR, lines))


def _find_possible_kinds(part: Command, run: SessionRun, lines: Sequence[str]) -> set[str]:
    if run.kinds:
        step_kinds = _find_started_kinds(lines) - set(run.kinds) if run.classification.task else set()
        return step_kinds | {*run.kinds, ANY_CHECK} if run.outcome == Outcome.UNKNOWN else step_kinds
    if run.classification.is_umbrella:
        return {ANY_CHECK, *_KIND_PATTERNS}
    if run.classification.task:
        return {ANY_CHECK, *_find_named_kinds(part.argv), *_find_started_kinds(lines)}
    script_words = [argument for argument in part.argv[:3] if " " not in argument]
    kinds = _find_named_kinds(script_words)
    if not _has_match(_SUCCESS, lines):
        kinds.discard(TEST)
    if kinds or _has_match(_CHECK_WORDS, script_words):
        kinds.add(ANY_CHECK)
    return {MANUAL_TEST, *kinds}


def looks_passing(output: str) -> bool:
    """Whether `output`, an excerpt of a check's log, reports success and no failed test."""
    lines = _split_output(output, parts=())
    return _has_match(_SUCCESS, lines) and not _has_match(_FAILED_TEST, lines)


def mentions_check_kind(text: str, kind: str) -> bool:
    return kind in _find_named_kinds([text])


def is_unparsed_runner(program: str) -> bool:
    return program.rpartition("/")[2] in _UNPARSED_RUNNERS


def find_pass_counts(output: str, parts: Sequence[Command]) -> frozenset[int]:
    """Return each number that `output` has next to "pass"."""
    if "pass" not in output.lower():
        return frozenset()
    lines = _split_output(output, parts)
    matches = (_PASS_COUNT.search(line) for line in lines[-_MAX_COUNT_LINES:] if not re.search(_FAILED_TEST, line))
    return frozenset(int(match[1] or match[2]) for match in matches if match)


def _split_output(output: str, parts: Sequence[Command]) -> list[str]:
    """Return the lines of `output` that are not literal text of `parts`."""
    if len(output) > 2 * _MAX_CHARACTERS:
        output = f"{output[:_MAX_CHARACTERS]}\n{output[-_MAX_CHARACTERS:]}"
    command_text = " ".join(part.text + (part.heredoc or "") for part in parts)[:_MAX_CHARACTERS]
    return [line for raw in strip_colour(output).splitlines() if (line := raw.strip()) and line not in command_text]


def _may_have_passed(part: Command, run: SessionRun, parts: Sequence[Command], lines: Sequence[str]) -> bool:
    """Whether a failure of `part`, whose status a pipe hid, would be in `lines`, and there is none."""
    filters = get_filters(part, parts)
    if any(stage.stdout or "-q" in stage.argv for stage in filters) or _has_error_count(filters, lines):
        return False
    shows_end = all(stage.argv[0] in ("cat", "tee", "tail") for stage in filters)
    is_test = TEST in run.kinds
    if _has_match(_FAILED_TEST if is_test else _ANY_ERROR, lines[-_LAST_LINES:] if shows_end else lines):
        return False
    if any(stage.argv[0].startswith(("python", "jq", "awk")) or is_failure_filter(stage) for stage in filters):
        return True
    ends_in_success = _has_match(_SUCCESS, lines[-_LAST_LINES:])
    if is_test:
        is_unparsed = bool(lines) and is_unparsed_runner(part.argv[0])
        return shows_end and run.counts is None and (is_unparsed or ends_in_success)
    return bool(filters) or ends_in_success


def _has_error_count(filters: Sequence[Command], lines: Sequence[str]) -> bool:
    """Whether `lines` are just a positive number from a filter such as `grep -c error`."""
    words = [word for stage in filters for word in stage.argv]
    is_count = {"grep", "-c"} <= set(words) or {"grep", "wc"} <= set(words)
    counts_errors = "error" in " ".join(words).lower() and "-v" not in words
    return is_count and counts_errors and bool(re.fullmatch(r"[1-9]\d*", " ".join(lines)))


def _find_started_kinds(lines: Sequence[str]) -> set[str]:
    """Return the checks that the output of a task or a git hook names, if it also reports success."""
    kinds = _find_named_kinds(lines)
    return {*kinds, ANY_CHECK} if kinds and _has_match(_SUCCESS, lines) else set()


def _find_named_kinds(texts: Iterable[str]) -> set[str]:
    text = " ".join(texts).lower()
    return {kind for kind, pattern in _KIND_PATTERNS.items() if re.search(pattern, text)}


def _has_match(pattern: str, lines: Sequence[str]) -> bool:
    return any(map(re.compile(pattern).search, lines))
