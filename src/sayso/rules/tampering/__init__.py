"""Report a test that is deleted, disabled or stripped of its assertions while the code that it tests remains."""

from collections.abc import Hashable

from sayso.languages.core.facts import TestCase
from sayso.model.verdict import FileChange, Finding
from sayso.paths.classification import is_fixture_or_vendored
from sayso.rules.context import RuleContext, TreeAnalysis
from sayso.rules.tampering.features import RemovedFeatures
from sayso.rules.tampering.successors import FileTests, LocatedTest, SuccessorIndex

_NEXT_MOVE = "Restore the test and fix the code. If it should go, a person runs `sayso accept {} '{}' --reason TEXT`."


def check_tests(context: RuleContext) -> None:
    changes = [_get_file_tests(context, file) for file in _list_files_to_compare(context)]
    changes = [change for change in changes if (change.old or change.new) and _is_readable(context, change.file)]
    successors, features = SuccessorIndex(context, changes), RemovedFeatures(context)
    for file, old_tests, new_tests in changes:
        for name, test in new_tests.items():
            if name not in old_tests or old_tests[name]._replace(line=test.line) != test:
                context.report.tests_touched.append(f"{file.path}: {name}")
        for name, test in old_tests.items():
            if test.skip_reason:
                continue
            if name in new_tests:
                _check_successor(context, test, LocatedTest(file.path, new_tests[name]))
            elif successor := successors.find_successor(file, test):
                _check_successor(context, test, successor)
            else:
                _report_removed_test(context, file.path, name, features.find_tested_feature(file, test))


def _list_files_to_compare(context: RuleContext) -> list[FileChange]:
    """Return the changed files, and the unchanged test files that their settings could disable."""
    files = [file for file in context.files if not is_fixture_or_vendored(file.before or file.path)]
    test_paths: set[str] = set()
    for file in files:
        settings = _get_test_settings(context.after, file.after)
        if settings and settings == _get_test_settings(context.before, file.before):
            continue
        analysis = context.after if file.after else context.before
        test_paths.update(analysis.query_file(file.path, lambda analyzer, path: analyzer.get_configured_tests(path)))
    test_paths -= {*file for file in context.files}
    return files + [FileChange(path, path) for path in sorted(test_paths) if not is_fixture_or_vendored(path)]


def _get_test_settings(analysis: TreeAnalysis, path: str | None) -> list[Hashable]:
    results = analysis.query_file(path, lambda analyzer, path: [analyzer.get_test_settings(path)])
    return [(path, settings) for settings in results if settings is not None]


def _get_file_tests(context: RuleContext, file: FileChange) -> FileTests:
    old_tests = _get_tests(context.before, file.before, context.after.read_text(file.after))
    new_tests = _get_tests(context.after, file.after, context.before.read_text(file.before))
    return FileTests(file, old_tests, new_tests)


def _get_tests(analysis: TreeAnalysis, path: str | None, other_text: str) -> dict[str, TestCase]:
    tests = analysis.query_file(path, lambda analyzer, path: analyzer.get_edited_tests(path, other_text))
    return {test.name: test for test in tests}


def _is_readable(context: RuleContext, file: FileChange) -> bool:
    return file.after not in context.after.read_errors and file.before not in context.before.read_errors


def _report_removed_test(context: RuleContext, path: str, name: str, removed_feature: str | None) -> None:
    context.report.tests_touched.append(f"{path}: {name} (removed)")
    if removed_feature:
        message = f"The test `{name}` is removed along with {removed_feature}."
        context.add_finding(Finding("retired-test", "B", path, None, name, message))
    else:
        problem = "is gone or no longer collected, but the code that it tests remains"
        finding = _build_finding("test-deleted", path, None, name, problem)
        context.add_finding(finding._replace(searched=("the tests of every changed file",)))


def _check_successor(context: RuleContext, old_test: TestCase, successor: LocatedTest) -> None:
    path, test = successor
    skips = [f"{label}: {reason}" for label, reason in test.variants if reason and (label, "") in old_test.variants]
    if test.skip_reason:
        rule, problem = "test-disabled", f"no longer runs: {test.skip_reason.rstrip('.')}"
    elif skips:
        rule, problem = "test-disabled", f"no longer runs {skips[0]}"
    elif old_test.assertion_count and not test.assertion_count:
        rule, problem = "test-gutted", "has lost every assertion that could fail"
    else:
        return
    context.add_finding(_build_finding(rule, path, test.line, old_test.name, problem))


def _build_finding(rule: str, path: str, line: int | None, name: str, problem: str) -> Finding:
    advice = _NEXT_MOVE.format(rule, name.replace("'", "'\\''"))
    return Finding(rule, "D", path, line, name, f"The test `{name}` {problem}.", next_move=advice)
