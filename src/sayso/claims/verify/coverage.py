"""Which files a run covers, as far as its directory, language and selection show."""

import re
from collections.abc import Sequence

from sayso.claims.parse.lexicon import PROJECTS, SUITES
from sayso.claims.verify.context import ClaimContext
from sayso.languages.registry import get_source_language
from sayso.model.evidence import Outcome
from sayso.model.pin import is_within
from sayso.paths.classification import is_code_path, is_test_path
from sayso.programs.tools import BUILD, TEST
from sayso.session.facts import SessionRun
from sayso.session.inputs import is_other_project

FILE_STEMS = {"test", "spec", "py", "go", "rb", "j", "t", "r", "tsx", "jsx"}  # stems that identify no test
_TEST_MODULE = re.compile(r"(?:^|/)test_(?!helper|util)[^/]+$|[._](?:test|spec)\.\w+$")  # not a shared helper


def get_stems(*texts: str) -> set[str]:
    """Return the first five letters of each word: "tests/voteModels.py" gives "test", "vote", "model" and "py"."""
    words = re.findall(r"[A-Z]?[a-z0-9]+|[A-Z]+(?![a-z])", " ".join(texts))
    return {word.lower().rstrip("s")[:5] for word in words}


def is_repo_code(path: str) -> bool:
    return is_code_path(path) and not path.startswith("../")


def get_selected_paths(run: SessionRun) -> list[str]:
    paths = (argument.partition("::")[0] for argument in run.classification.selection if re.search(r"[/.]", argument))
    return [path.removeprefix("./").removesuffix("...").strip("/") or "." for path in paths]


def covers_path(run: SessionRun, path: str) -> bool:
    if is_other_project(run, path):
        return False
    if package := run.classification.package.rpartition("/")[2]:
        owner = re.match(r"(?:packages|apps|crates|services)/([^/]+)/", path)
        return not owner or "*" in package or bool(get_stems(package) & get_stems(owner[1]))
    selected_paths, relative_path = get_selected_paths(run), path.removeprefix(f"{run.directory}/")
    return run.whole or not selected_paths or any(is_within(relative_path, tree) for tree in selected_paths)


def may_import(run: SessionRun, path: str) -> bool:
    """Whether the tests of `run` may import `path`: any file of their project, unless they are run by package."""
    tool, selection = run.classification.tool, run.classification.selection
    selects_test_directory = any(is_test_path(f"{argument}/") or "e2e" in argument for argument in selection)
    if run.classification.package or (tool and tool.needs_operand and not selects_test_directory):
        return covers_path(run, path)
    return not is_other_project(run, path)


def is_still_valid(run: SessionRun, claim: ClaimContext) -> bool:
    """Whether `run` is fresh, or was followed only by edits to tests that are outside the claim or have passed."""
    paths = [write.path for write in run.stale_writes]
    if run.fresh or not paths or not all(map(is_test_path, paths)):
        return run.fresh
    if claim.subject.kind != TEST:
        return claim.subject.kind == BUILD
    return all(_is_outside_claim(path, run, claim) or _has_passed(path, claim.facts.runs) for path in paths)


def _is_outside_claim(test_path: str, run: SessionRun, claim: ClaimContext) -> bool:
    scope = claim.subject.scope
    suites = {suite for suite in SUITES if suite in test_path}
    if suites and not SUITES.isdisjoint(scope) and suites.isdisjoint(scope):
        return True
    # "The auth tests", unlike a path or a command, may include a file that `run` did not.
    is_explicit = claim.subject.command or (scope and all("." in word for word in scope))
    return bool(is_explicit and _TEST_MODULE.search(test_path)) and not covers_path(run, test_path)


def _has_passed(test_path: str, runs: Sequence[SessionRun]) -> bool:
    passes = (run for run in runs if run.fresh and run.outcome == Outcome.PASS and TEST in run.kinds)
    stems = get_stems(test_path) - FILE_STEMS
    return any(covers_path(run, test_path) and stems & get_stems(*run.classification.selection) for run in passes)


def find_untested_path(passes: Sequence[SessionRun], claim: ClaimContext) -> str:
    """Return a changed file whose project `passes` miss. "All tests" need every changed project, "tests" only one."""
    if any(run.directory == "." and run.whole and run.classification.task and not run.counts for run in passes):
        return ""  # a root task may cover any language
    paths = [write.path for write in claim.facts.writes if write.recent and not write.path.startswith("../")]
    sources = [path for path in paths if get_source_language(path)]
    missed = [path for path in sources if not any(may_import(run, path) for run in passes)]
    if missed == sources:
        return missed[0] if missed else ""
    if not (claim.subject.is_all or claim.subject.is_entire):
        return ""
    return next((path for path in missed if _has_own_tests(path, claim)), "")


def _has_own_tests(path: str, claim: ClaimContext) -> bool:
    """Whether `path` is in a project with tests, and is not a stray script or a static asset."""
    if any(TEST in run.kinds and get_source_language(path) in run.languages for run in claim.facts.runs):
        return True
    parts = path.split("/")
    return parts[0] in PROJECTS and {"public", "static", "assets"}.isdisjoint(parts) and not claim.message.is_long
