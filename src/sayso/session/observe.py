"""Read one shell string and its output into an `Observation`, without any session state."""

import os
import re
from collections.abc import Collection, Sequence
from itertools import chain

from sayso.model.evidence import Outcome
from sayso.paths.classification import is_read_by_checks
from sayso.programs.classification import get_git_subcommand
from sayso.programs.summaries import read_counts, read_failed_tests
from sayso.programs.tools import BUILD, TEST
from sayso.session.command_results import observe_parts
from sayso.session.effects import get_effects
from sayso.session.facts import GapKind, SessionRun
from sayso.session.observation import Effect, LogExcerpt, Observation, StashAction, Step, UnnamedWrite
from sayso.session.toolchains import is_unknown_tool
from sayso.session.unclear import find_pass_counts, get_unclear_kinds, looks_passing
from sayso.shell import Command

MAX_CHARACTERS_SEARCHED = 20_000  # for file names

_GIT_SUBCOMMANDS_WITHOUT_CHANGES = ("", "ls-files", "grep")
_INTERRUPT_EXIT_CODES = (124, 130, 137, 143)
_COMMIT_ID = re.compile(r"\b([0-9a-f]{7})[0-9a-f]{0,33}\b")
_NEW_COMMIT_ID = re.compile(r" ([0-9a-f]{7})[0-9a-f]{0,33}\] ")
# A changed file, in a diff header or a line of `git status`, `--name-status` or `--stat`.
_CHANGE_PREFIX = r"diff --git \S+ |[ MADR?]{1,2}\d*[ \t]+|\t(?:[a-z ]+: +)?| ?(?:create|delete) mode \d+ | "
_CHANGED_FILE = re.compile(rf"^(?:{_CHANGE_PREFIX})?([\w./@-]{{1,300}})(?: +\|.*)?$", re.MULTILINE)
_FILE_NAME = re.compile(
    r"(?<![\w.-])[\w.-]{1,80}\.(?:txt|md|json|ya?ml|toml|sh|log|csv|env|py|go|rs|rb|[jt]sx?)\b(?!\()"
    r"|(?<![\w.-])[\w.-]{1,80}(?=/[\s`])"
)
_WARNING = re.compile(r"^warning: .* generated [1-9]|[( ][1-9]\d{0,8} warnings?\b", re.MULTILINE)
_MULTI_PACKAGE = re.compile(r"Tasks: .{0,20}\d successful|Scope: (?:all )?\d|for \d+ projects|Packages in scope")
# These run commands on another machine or in another terminal.
_DELEGATES = ("ssh", "tmux", "workmux", "screen", "claude", "codex", "gemini", "copilot", "opencode")
_CI_QUERY = re.compile(r"\b(?:pr checks|run (?:view|watch|list)|statusCheckRollup|check-runs|actions/runs)\b")


def observe_command(
    command: str,
    directory: str,
    output: str,
    exit_code: int | None,
    root: str,
    *,
    log_paths: Collection[str] = (),
    is_running: bool = False,
    read_tasks: bool = False,
) -> Observation:
    """Observe `command`, which started in `directory`. Paths in the result are relative to `root`.

    `log_paths` are the files that earlier runs wrote their output to. With `read_tasks`, a task such as `make test`
    is looked up under `root`; otherwise nothing is read from the disk.
    """
    directory = os.path.normpath(os.path.join(root, directory))
    pairs = observe_parts(command, directory, output, exit_code, root, read_tasks=read_tasks)
    parts = [part for part, _ in pairs]
    runs = _add_output_flags([run for _, run in pairs], output, exit_code)
    effects_by_command = get_effects(command, directory, output, root)
    script_texts = {text for text, effects in effects_by_command.items() if _may_write_anything(effects)}
    is_script = [part.text in script_texts for part in parts]
    if not is_running:
        runs = _add_unclear_results(parts, runs, is_script, output, exit_code)

    steps: list[Step] = []
    for index, (part, run) in enumerate(zip(parts, runs, strict=True)):
        effects = effects_by_command.pop(part.text, [])
        known_logs = {*log_paths, *(step.log_path for step in steps if step.log_path)}
        step = _create_step(part, run, effects, _read_log_excerpt(part, output, known_logs))
        steps.append(step._replace(is_git_hook=index + 1 < len(parts) and parts[index + 1] is part))
    other_effects = tuple(chain.from_iterable(effects_by_command.values()))
    return Observation(_mark_overwritten_steps(steps), other_effects, *_find_mentions(parts, runs, output))


def _create_step(part: Command, run: SessionRun, effects: Sequence[Effect], log_excerpt: LogExcerpt | None) -> Step:
    return Step(
        run,
        tuple(effects) if run.outcome != Outcome.FAIL or part.writes else (),
        may_be_check=bool(run.unclear_kinds) or part.argv[0] == "gh" or is_unknown_tool(run),
        gap_kind=_get_gap_kind(part, run),
        stash_action=_get_stash_action(part, run),
        log_path=_get_log_path(part, run),
        log_excerpt=log_excerpt,
    )


def find_file_names(text: str) -> list[str]:
    return _FILE_NAME.findall(text)


def _may_write_anything(effects: Sequence[Effect]) -> bool:
    return any(effect.kind is UnnamedWrite.ANYTHING for effect in effects)


def _add_output_flags(runs: Sequence[SessionRun], output: str, exit_code: int | None) -> list[SessionRun]:
    interrupted = exit_code in _INTERRUPT_EXIT_CODES
    has_build_failure = "[build failed]" in output
    has_warnings = sum(bool(run.kinds) for run in runs) == 1 and bool(_WARNING.search(output))
    is_multi_package = any(TEST in run.kinds for run in runs) and bool(_MULTI_PACKAGE.search(output))
    failed_tests = read_failed_tests(output) if any(map(_is_failed_test_run, runs)) else ()
    has_commit = any(run.git_subcommand == "commit" for run in runs)
    commit_ids = tuple(_NEW_COMMIT_ID.findall(output)) if has_commit else ()
    return [
        run._replace(
            failed_tests=failed_tests if _is_failed_test_run(run) else (),
            interrupted=interrupted,
            has_build_failure=has_build_failure,
            has_warnings=has_warnings,
            is_multi_package=is_multi_package,
            commit_ids=commit_ids if run.git_subcommand else (),
            is_empty_commit=has_commit and not commit_ids and (interrupted or "to commit" in output),
        )
        for run in runs
    ]


def _is_failed_test_run(run: SessionRun) -> bool:
    return TEST in run.kinds and run.outcome == Outcome.FAIL


def _add_unclear_results(
    parts: Sequence[Command], runs: Sequence[SessionRun], is_script: Sequence[bool], output: str, exit_code: int | None
) -> list[SessionRun]:
    may_test = [runs_code or TEST in run.kinds for run, runs_code in zip(runs, is_script, strict=True)]
    pass_counts = find_pass_counts(output, parts) if any(may_test) else frozenset()
    parsed_counts = {run.counts.passed for run in runs if run.counts}
    updated_runs = []
    for part, run, runs_code in zip(parts, runs, is_script, strict=True):
        kinds = get_unclear_kinds(part, run, parts, output, runs_code=runs_code, has_status=exit_code is not None)
        own_counts = frozenset[int]()
        if TEST in run.kinds:
            own_counts = pass_counts
        elif runs_code:
            own_counts = pass_counts - parsed_counts
        updated_runs.append(run._replace(unclear_kinds=frozenset(kinds), printed_pass_counts=own_counts))
    return updated_runs


def _get_gap_kind(part: Command, run: SessionRun) -> GapKind | None:
    if part.argv[0] == "gh" and _CI_QUERY.search(part.text):
        return GapKind.CI
    if part.argv[0] in _DELEGATES and run.outcome != Outcome.FAIL and "--version" not in part.argv:
        return GapKind.DELEGATE
    return None


def _get_stash_action(part: Command, run: SessionRun) -> StashAction | None:
    argv = part.argv
    if "stash" not in argv or run.git_subcommand != "stash" or run.outcome == Outcome.FAIL:
        return None
    arguments = argv[argv.index("stash") + 1 :]
    action = arguments[0] if arguments and not arguments[0].startswith("-") else "push"
    if action in ("pop", "apply"):
        return StashAction.POP
    if action not in ("push", "save"):
        return None
    paths = argv[argv.index("--") + 1 :] if "--" in argv else ["."]
    return StashAction.PUSH if any(map(is_read_by_checks, paths)) else StashAction.PUSH_NO_SOURCE


def _get_log_path(part: Command, run: SessionRun) -> str:
    may_run_checks = bool(run.kinds) or run.is_commit_or_push
    return part.stdout if part.stdout and may_run_checks and run.outcome != Outcome.FAIL else ""


def _read_log_excerpt(part: Command, output: str, log_paths: Collection[str]) -> LogExcerpt | None:
    path = next((argument for argument in part.argv[1:] if argument in log_paths), None)
    if path is None:
        return None
    counts = read_counts(output, cut=True) if part.argv[0] in ("cat", "tail") else None
    return LogExcerpt(path, counts, looks_passing(output), read_failed_tests(output) if counts else ())


def _mark_overwritten_steps(steps: Sequence[Step]) -> tuple[Step, ...]:
    """A snapshot taken after the shell string does not show the source that a step before an edit ran on."""
    last_edit = max((index for index, step in enumerate(steps) if _changes_source(step)), default=0)
    overwritten = [step._replace(run=step.run._replace(fresh=False)) for step in steps[:last_edit]]
    return (*overwritten, *steps[last_edit:])


def _changes_source(step: Step) -> bool:
    paths = (effect.path for effect in step.effects if effect.changes_source)
    return step.stash_action is not None or any(not path or is_read_by_checks(path) for path in paths)


def _find_mentions(
    parts: Sequence[Command], runs: Sequence[SessionRun], output: str
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Return the commit ids and the file names in `output`."""
    commit_ids, file_names = [], []
    runs_git = any(get_git_subcommand(part.argv) not in _GIT_SUBCOMMANDS_WITHOUT_CHANGES for part in parts)
    if runs_git or any(part.argv[0] == "gh" for part in parts):
        commit_ids = _COMMIT_ID.findall(output)
        file_names = [os.path.basename(path) for path in _CHANGED_FILE.findall(output)]
    if any(BUILD in run.kinds for run in runs):
        file_names += find_file_names(output[-MAX_CHARACTERS_SEARCHED:])
    return tuple(commit_ids), tuple(file_names)
