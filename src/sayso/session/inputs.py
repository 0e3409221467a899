"""Infer from a run's command, without a snapshot, which files it may have read."""

import re

from sayso.languages.registry import get_manifest_language, get_source_language
from sayso.model.pin import is_within
from sayso.paths.classification import is_test_path
from sayso.programs.tools import LINT, TEST, TYPES
from sayso.session.facts import SessionRun, Write, WriteKind
from sayso.session.worktrees import are_different_worktrees

_UNTYPED_SUFFIXES = (".css", ".scss", ".html", ".snap", ".sql")
_LINT_SETTINGS = re.compile(
    r"(?:^|/)\.?(?:eslint|prettier|stylelint|biome|ruff|golangci|rubocop)(?:rc|\.config)?\.\w+$"
)
_BUILD_INPUT_TEXT = re.compile(r"requirements|constraints|CMakeLists")


def is_other_project(run: SessionRun, path: str) -> bool:
    """Whether `path` is outside the directory or the language of `run`."""
    # If the host does not record the shell's directory, `cd web` then `cd ../server` seems to leave the repo.
    directories = (run.directory, run.directory.removeprefix("../"))
    if _is_confined_to_directory(run) and not any(is_within(path, directory) for directory in directories):
        return True
    language = get_source_language(path)
    return bool(language and run.languages) and language not in run.languages


def _is_confined_to_directory(run: SessionRun) -> bool:
    tool = run.classification.tool
    if run.directory == "." or (tool and set(tool.workspace_flags.split()) & set(run.command.split())):
        return False
    # A task runner that starts deep in the tree searches upwards for its project.
    return run.directory.count("/") < 2 or run.directory.startswith("../") or not run.classification.task


def makes_stale(write: Write, run: SessionRun) -> bool:
    """Whether `write`, which changed source, makes the earlier `run` stale."""
    path = write.path
    if path and are_different_worktrees(path, run.directory):
        return False
    if run.is_commit_or_push:
        return bool(path) and write.kind != WriteKind.RESTORED
    if _is_note(write) or _is_unused_script(write, run):
        return False
    if run.kinds == (TYPES,) and path.endswith(_UNTYPED_SUFFIXES):
        return False
    if get_source_language(path) and (linted_names := _get_linted_names(run)):
        return path.rpartition("/")[2] in linted_names or any("*" in name for name in linted_names)
    if _is_other_tools_settings(path, run):
        return False
    return path in ("", ".") or not is_other_project(run, path)


def _is_note(write: Write) -> bool:
    is_top_level_text = "/" not in write.path and write.path.endswith(".txt")
    return is_top_level_text and write.kind != WriteKind.CHANGED and not _BUILD_INPUT_TEXT.search(write.path)


def _is_unused_script(write: Write, run: SessionRun) -> bool:
    if not (write.path.endswith(".sh") and run.classification.language):
        return False
    may_be_called = bool(run.classification.task) or is_test_path(write.path)
    return not (may_be_called and write.kind != WriteKind.CREATED and TEST in run.kinds)


def _get_linted_names(run: SessionRun) -> list[str]:
    """Return the base names of a linter's operands, if all of them are source files."""
    if not run.classification.tool or run.kinds != (LINT,):
        return []
    names = [operand.rpartition("/")[2] for operand in run.classification.selection]
    return names if all(map(get_source_language, names)) else []


def _is_other_tools_settings(path: str, run: SessionRun) -> bool:
    classification = run.classification
    if LINT not in run.kinds and not classification.is_umbrella and _LINT_SETTINGS.search(path):
        return True
    language = get_manifest_language(path)
    if not (language and run.counts and classification.language):
        return False
    return language not in {classification.language, *run.languages}
