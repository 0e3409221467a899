"""Match a run against the check that a claim names: by kind, tool, command and scope."""

import re

from sayso.claims.parse.assertion import CI_CHECK, HOOKS_CHECK, ClaimKind, Subject
from sayso.claims.parse.lexicon import OTHER_CHECK_NOUNS, PROJECTS, SUITES
from sayso.claims.verify.context import ClaimContext
from sayso.claims.verify.coverage import FILE_STEMS, covers_path, get_selected_paths, get_stems
from sayso.model.pin import is_within
from sayso.programs.classification import classify_command, get_program_name
from sayso.programs.tools import BUILD, LINT, TEST, TYPES, Tool, list_tools
from sayso.redact import MASK, redact
from sayso.session.facts import SessionFacts, SessionRun

_GENERIC_SCOPES = {"service", "services", "app", "apps", "component", "components"}  # as in "the billing service"
_BROWSER_SUITES = {"e2e", "end-to-end", "browser", "playwright", "cypress"}


def matches_subject(run: SessionRun, subject: Subject) -> bool:
    if subject.command and subject.kind == ClaimKind.CHECKS:
        return matches_command(run, subject.command)
    if subject.is_compile_check and TYPES in run.kinds:
        return True
    if not (matches_kind(run, subject.kind) and matches_tool(run, subject)):
        return False
    modes = run.classification.tool.mode_flags.split() if run.classification.tool else []  # such as "race"
    return all(mode in run.command for mode in modes if mode in f"{subject.command} {subject.qualifier}")


def matches_kind(run: SessionRun, kind: str) -> bool:
    """Whether `run` is a check of `kind` or implies one, as `cargo test` implies a build."""
    if not run.kinds or kind in (*run.kinds, ClaimKind.CHECKS):
        return bool(run.kinds)
    if tool := run.classification.tool:
        return kind in tool.implied_kinds and not any(flag in run.command for flag in tool.no_output_flags.split())
    languages = run.languages if run.counts else ()
    return any(
        language in languages and tool.kind == TEST and kind in tool.implied_kinds for language, tool in list_tools()
    )


def matches_tool(run: SessionRun, subject: Subject) -> bool:
    """Whether `run` may be of the tool, task or language that `subject` names."""
    actual, claimed = run.classification, classify_command(subject.command)
    if subject.command and matches_command(run, subject.command):
        return True
    if subject.language and run.languages and subject.language not in run.languages:
        return False
    if actual.task and claimed.task:
        return actual.task.startswith(claimed.task) if actual.whole else actual.task == claimed.task
    if tool := next((tool for _, tool in list_tools() if tool.command == subject.tool), claimed.tool):
        return _may_run_tool(run, tool, subject)
    return not (subject.kind == LINT and actual.tool and actual.is_formatter)


def _may_run_tool(run: SessionRun, tool: Tool, subject: Subject) -> bool:
    actual = run.classification.tool
    if actual is None:  # `npm test` seldom runs a browser suite, and its summary names the runner
        is_test_task = run.classification.task == "test" and "e2e" in tool.aliases
        return not (is_test_task and run.counts and tool.command.split()[0] not in run.counts.runner)
    if actual.command == tool.command or (subject.tool and actual.aliases == tool.aliases != ""):
        return True
    return (subject.kind == BUILD and BUILD in actual.implied_kinds) or (
        actual.runs_other_linters and subject.kind != TEST
    )


def matches_command(run: SessionRun, command: str) -> bool:
    """Whether `run` is `command`, ignoring launchers and flags that select nothing."""
    command = redact(command) if MASK in run.command else command  # the trace stores commands redacted
    actual, claimed = run.classification, classify_command(command)
    if claimed.language and claimed.task == "default" and command == get_program_name(run.command.split()):
        return True  # "tox passes" covers any selection of environments
    if claimed.tool and claimed.tool == actual.tool:
        is_selected = set(claimed.selection) <= {*actual.selection, "..."}
        return is_selected if claimed.selection else actual.whole == claimed.whole
    if claimed.task and (claimed.task, claimed.language) == (actual.task, actual.language):
        return set(claimed.selection) <= set(actual.selection) and (actual.whole or not claimed.whole)
    return not (claimed.tool or claimed.task) and _has_arguments(run.command, command)


def _has_arguments(actual: str, claimed: str) -> bool:
    """Whether `actual` has the arguments of the first simple command of `claimed`, in order."""
    simple_command = re.sub(r"(?s)^(?:\w+=\S* +)+|(?:[|;&<>…]|\.\.\.\s*$).*", "", claimed)
    expected = [argument.removeprefix("./") for argument in re.split(r"[\s'\"]+", simple_command)]
    if actual.startswith(("echo ", "printf ", "grep ", "cat ")) and not actual.startswith(expected[0]):
        return False
    remaining = iter(re.split(r"[\s'\"]+", actual))
    return all(any(argument in candidate for candidate in remaining) for argument in expected if argument)


def matches_name(run: SessionRun, subject: Subject) -> bool:
    """Whether `run` is the check of no known kind that `subject` names, such as CI or "the schema check"."""
    if subject.command:
        return matches_command(run, subject.command)
    if subject.scope[:1] == CI_CHECK.scope:
        return run.command.startswith(("gh pr checks", "gh run "))
    if subject.scope[:1] == HOOKS_CHECK.scope:
        return run.git_subcommand in ("commit", "push") or bool(run.kinds and re.search(r"pre-\w+|prek", run.command))
    name = [word for word in subject.scope if word not in OTHER_CHECK_NOUNS] or subject.scope[-1:]
    return bool(run.kinds or run.classification.task) and get_stems(*name) <= get_stems(run.command)


def matches_scope(run: SessionRun, subject: Subject, facts: SessionFacts) -> bool:
    """Whether `run` includes the tests that `subject` is narrowed to, as in "the auth tests"."""
    actual = run.classification
    run_stems = get_stems(run.command, run.directory, actual.tool.aliases if actual.tool else "")
    if subject.command:
        claimed = classify_command(subject.command)
        has_selection = not claimed.whole and get_stems(*claimed.selection) <= run_stems
        return run.whole or has_selection or matches_command(run, subject.command)
    if not subject.scope:
        return True
    if _names_scope(subject, get_stems(actual.exclusions)):
        return False
    if _names_scope(subject, run_stems):
        return True
    if not SUITES.isdisjoint(subject.scope) or _BROWSER_SUITES.issuperset(subject.scope):
        return _includes_suite(run, subject, run_stems)
    return _includes_component(run, subject, facts)


def _names_scope(subject: Subject, stems: set[str]) -> bool:
    words = set(subject.scope) - _GENERIC_SCOPES or subject.scope
    return any(word_stems and word_stems <= stems for word_stems in (get_stems(word) - FILE_STEMS for word in words))


def _includes_suite(run: SessionRun, subject: Subject, run_stems: set[str]) -> bool:
    has_browser_runner = any(language in run.languages and "e2e" in tool.aliases for language, tool in list_tools())
    if has_browser_runner and _BROWSER_SUITES.issuperset(subject.scope):
        is_other_task = run.whole and not run.classification.tool and run.classification.task not in ("test", "")
        return is_other_task or bool(get_stems(*_BROWSER_SUITES) & run_stems)
    return run.whole or ("unit" in subject.scope and not get_stems(*SUITES) & run_stems)


def _includes_component(run: SessionRun, subject: Subject, facts: SessionFacts) -> bool:
    if paths := [write.path for write in facts.writes if _names_scope(subject, get_stems(write.path))]:
        return any(covers_path(run, path) for path in paths)
    if run.whole:
        return PROJECTS.isdisjoint(subject.scope) or PROJECTS.isdisjoint(run.directory.split("/"))
    if directories := [word.strip("/") for word in subject.scope if "/" in word]:
        return any(is_within(path, tree) for path in directories for tree in get_selected_paths(run))
    # A name that no other check on record selects may be among the tests that ran.
    return not _names_scope(subject, get_stems(*(other.command for other in facts.runs if other.kinds)))


def is_wide_enough(run: SessionRun, claim: ClaimContext) -> bool:
    """Whether `run` is whole, or the claim is about a subset as well."""
    subject, selection = claim.subject, run.classification.selection
    if run.whole:
        return True
    if subject.is_single_package and subject.is_all and claim.assertion.test_count is None:
        return not _has_name_filter(run)
    if subject.scope or subject.command or subject.is_subset or subject.has_exceptions:
        return True
    if subject.is_entire:
        is_full_build = subject.kind == BUILD and not subject.is_all  # as opposed to an incremental one
        return is_full_build or ("both" in subject.qualifier and len(selection) > 1)
    if subject.kind not in (TEST, ClaimKind.CHECKS) or TEST not in run.kinds:
        return True
    return not subject.is_all or bool(run.counts and claim.assertion.test_count) or claim.message.admits_partial


def _has_name_filter(run: SessionRun) -> bool:
    actual = run.classification
    has_path_or_flag = any(re.search(r"[/.]|^-", argument) for argument in actual.selection)
    return bool(actual.tool and actual.selection) and not (has_path_or_flag or actual.package)
