"""One `SummaryParser` for each test runner. `summaries.OutputParser` loads them all together."""

import re
from collections import Counter

from sayso.model.evidence import TestCounts
from sayso.programs.summary_parser import AT_LEAST, SummaryParser, sum_counts

_GO_TEST = re.compile(r"--- (PASS|FAIL|SKIP): \S")
_GO_PACKAGE = re.compile(r"(ok|FAIL|\?)\s+[^\s\[]+\s+(?:[\d.]+s|\(cached\)|\[[a-z ]+\])")
_GO_JSON_OUTPUT = re.compile(r'\{.{0,80}"Action":"output",.*?"Output":"')
_GOTESTSUM = re.compile(r"DONE (?:\d+ runs, )?\d+ tests?\b")
_JEST = re.compile(r"(Tests|Test Suites): +(?:\d+ \w+, )*\d+ (?:of \d+ )?total")
_VITEST = re.compile(r"(Tests|Test Files|Errors) +(?:no tests|\d+ errors?|\d+ [a-z ]+(?:\| \d+ [a-z ]+)*(?:\(\d+\))?)")
_MOCHA = re.compile(r"\d+ (?:passing(?: \(\w+\))?|failing|pending)")
_PLAYWRIGHT = re.compile(r"\d+ passed \([\d.]+m?[smh]\)")
_NODE = re.compile("[#\N{INFORMATION SOURCE}] (pass|fail|cancelled|skipped|todo) +(\\d{1,9})")
_BUN = re.compile(r"\d+ (?:pass|fail|skip|todo|errors?)")
_PYTEST_OUTCOME = r"\d+ (?:passed|failed|skipped|deselected|xfailed|xpassed|errors?|warnings?|rerun|subtests \w+)"
_PYTEST_SUMMARY = re.compile(rf"{_PYTEST_OUTCOME}(?:, {_PYTEST_OUTCOME})*(?: in [\d.]+ ?s.*)?")
_PYTEST_NOTHING_RAN = re.compile(r"(?:no tests (?:ran|collected)|[\d/]+ tests? collected)\b.* in [\d.]+s.*")
_PYTEST_PROGRESS = re.compile(r"([.sxXFE]+) +\[ *(\d+)%\]")
_UNITTEST_RAN = re.compile(r"Ran (\d{1,9}) tests? in [\d.]+s")
_UNITTEST_DETAIL = re.compile(r"([a-z ]{1,24})=(\d{1,9})")
_UNITTEST_VERDICT = re.compile(r"(OK|FAILED|NO TESTS RAN)(?: \((.*)\))?")
_RSPEC = re.compile(r"\d+ examples?, \d+ failures?(?:,|$)")
_MINITEST = re.compile(r"\d+ (?:runs|tests), \d+ assertions, \d+ failures, \d+ errors")
_NEXTEST = re.compile(r"Summary \[ *[\d.]+s\] [\d/]+ tests? run: ")


class GoTest(SummaryParser):
    """Also parses JSON and gotestsum. Without -v only packages are listed, and each counts as at least one test."""

    runner = "go test"
    keywords = ("--- ", "ok ", "ok\t", "FAIL", "[no test", "DONE ")
    failure_pattern = re.compile(r"--- FAIL: (\S+).*")
    has_single_summary = False
    _has_test_lines = False  # the current package printed a line for each test
    _is_lower_bound = False
    _totals: TestCounts | None = None

    def parse_line(self, line: str) -> None:
        if event := _GO_JSON_OUTPUT.match(line):
            line = line[event.end() :].replace("\\t", "\t").replace('\\n"}', "").strip()
        super().parse_line(line)

    def parse_summary(self, line: str) -> None:
        if test := _GO_TEST.match(line):
            self.add_counts(test[1] == "PASS", test[1] == "FAIL", test[1] == "SKIP")
            self._has_test_lines = True
        elif package := _GO_PACKAGE.match(line):
            self._count_package(package[1], line)
        elif line == "FAIL" and self.has_summary and not self.failed:
            # The last line of a failed run, which may be all that `tail` left of the failure.
            self.add_counts(failed=1)
        elif _GOTESTSUM.match(line):
            failed, skipped = sum_counts(line, "failure", "failures", "error", "errors"), sum_counts(line, "skipped")
            passed = max(sum_counts(line, "test", "tests") - failed - skipped, 0)
            self._totals = TestCounts("gotestsum", passed, failed, skipped)

    def _count_package(self, status: str, line: str) -> None:
        self.add_counts()
        if status == "FAIL":
            self._is_lower_bound = True
            self.add_counts(failed=not self._has_test_lines or not self.failed)
        elif status == "ok" and not self._has_test_lines and "[no tests to run]" not in line:
            self._is_lower_bound = True
            self.add_counts(passed=1)
        self._has_test_lines = False

    def get_counts(self) -> TestCounts | None:
        counts = super().get_counts()
        if counts and self._is_lower_bound:
            counts = counts._replace(runner=self.runner + AT_LEAST)
        return self._totals or counts


class _FileAndTestParser(SummaryParser):
    """A file that fails to load is counted among the files only, and is still a failure."""

    _failed_files = 0

    def add_summary(self, line: str, *, counts_files: bool) -> None:
        if counts_files:
            self._failed_files = sum_counts(line, "failed")
            if self._failed_files:
                self.add_counts(failed=self._failed_files)
            return
        failed = sum_counts(line, "failed")
        uncounted_failures = failed - self._failed_files if failed else 0
        self.add_counts(sum_counts(line, "passed"), uncounted_failures, sum_counts(line, "skipped", "todo"))
        self._failed_files = 0


class Jest(_FileAndTestParser):
    runner = "jest"
    keywords = (" total", "No tests found", "● ")
    failure_pattern = re.compile(r"● (?!Console$|Test suite failed to run$|(?:Validation|Deprecation) \w+:)(.+)")

    def parse_summary(self, line: str) -> None:
        if summary := _JEST.fullmatch(line):
            self.add_summary(line, counts_files=summary[1] == "Test Suites")
        elif line.startswith("No tests found"):
            self.add_counts()


class Vitest(_FileAndTestParser):
    runner = "vitest"
    keywords = ("Tests ", "Test Files ", "Errors ", "No test files found", "FAIL ")
    failure_pattern = re.compile(r"FAIL +(.+ > .+)")

    def parse_summary(self, line: str) -> None:
        summary = _VITEST.fullmatch(line)
        if summary and summary[1] != "Errors":
            self.add_summary(line, counts_files=summary[1] == "Test Files")
        elif summary and self.has_summary:
            self.add_counts(failed=sum_counts(line, "error", "errors"))
        elif line.startswith("No test files found"):
            self.add_counts()


class Mocha(SummaryParser):
    runner = "mocha"
    keywords = (" passing", " failing", " pending", ") ")

    def parse_summary(self, line: str) -> None:
        # After the summary, the same numbering introduces the name of the suite.
        if not self.has_summary and (failure := re.fullmatch(r"\d+\) (.+)", line)):
            self.add_failed_test(failure[1])
        if _MOCHA.fullmatch(line) and (self.has_summary or "pending" not in line):
            self.add_counts(sum_counts(line, "passing"), sum_counts(line, "failing"), sum_counts(line, "pending"))


class Playwright(SummaryParser):
    """Its "2 failed" and "1 skipped" lines match pytest's, so it counts them only if pytest's parser is absent."""

    runner = "playwright"
    keywords = (" passed (", " flaky", " failed", " skipped", " interrupted")
    _flaky = 0

    def parse_summary(self, line: str) -> None:
        if _PLAYWRIGHT.fullmatch(line):
            self.add_counts(sum_counts(line, "passed") + self._flaky)
            self._flaky = 0
        elif re.fullmatch(r"\d+ flaky", line):
            self._flaky = sum_counts(line, "flaky")  # they passed on a retry
        elif re.fullmatch(r"\d+ (?:interrupted|failed|skipped)" if self.is_only_language else r"\d+ interrupted", line):
            self.add_counts(failed=sum_counts(line, "failed", "interrupted"), skipped=sum_counts(line, "skipped"))


class NodeTest(SummaryParser):
    runner = "node --test"
    keywords = ("# ", "\N{INFORMATION SOURCE} ", "not ok ", "✖ ")
    failure_pattern = re.compile(r"(?:not ok \d+ -|✖(?=.*ms\)$)) (?!.* # TODO)(.+?)(?: \([\d.]+ms\))?")

    def parse_summary(self, line: str) -> None:
        if summary := _NODE.fullmatch(line):
            text = f"{summary[2]} {summary[1]}"
            failed, skipped = sum_counts(text, "fail", "cancelled"), sum_counts(text, "skipped", "todo")
            self.add_counts(sum_counts(text, "pass"), failed, skipped)


class Bun(SummaryParser):
    runner = "bun test"
    keywords = (" pass", " fail", " skip", " todo", " error", "matched 0 tests", "(fail) ")
    failure_pattern = re.compile(r"\(fail\) (.+?)(?: \[[\d.]+m?s\])?")

    def parse_summary(self, line: str) -> None:
        if _BUN.fullmatch(line) and (self.has_summary or "error" not in line):
            # A file that fails to load is counted both as a failure and as an error.
            failed = sum_counts(line, "fail") + (0 if self.failed else sum_counts(line, "error", "errors"))
            self.add_counts(sum_counts(line, "pass"), failed, sum_counts(line, "skip", "todo"))
        elif line.startswith("error: regex ") and "matched 0 tests" in line:
            self.add_counts()


class Pytest(SummaryParser):
    runner = "pytest"
    keywords = (" passed", " failed", " skipped", " in ", "%]", "FAILED ", "ERROR ")
    # A node id may have spaces only inside its parameters. The assertion message follows " - ".
    failure_pattern = re.compile(r"(?:FAILED|ERROR) ([^\s\[]+\.\w+(?:::[^\s\[]+)?(?:\[.*?\])?)(?: - .*)?")

    def __init__(self, *, is_only_language: bool = False) -> None:
        super().__init__(is_only_language=is_only_language)
        self._marks: Counter[str] = Counter()
        self._marks_ended = False

    def parse_summary(self, line: str) -> None:
        text = line.strip("= ")
        if _PYTEST_SUMMARY.fullmatch(text):
            failed = sum_counts(text, "failed", "error", "errors")
            self.add_counts(sum_counts(text, "passed", "xpassed"), failed, sum_counts(text, "skipped", "xfailed"))
        elif _PYTEST_NOTHING_RAN.fullmatch(text):
            self.add_counts(failed=sum_counts(text, "error", "errors"))
        elif progress := _PYTEST_PROGRESS.fullmatch(line):
            self._marks.update(progress[1])
            self._marks_ended = progress[2] == "100"

    def get_counts(self) -> TestCounts | None:
        # Under -qq the progress marks are all that it prints.
        if not self.has_summary and self._marks_ended:
            passed, failed, skipped = (sum(self._marks[mark] for mark in marks) for marks in (".X", "FE", "sx"))
            return TestCounts(self.runner + AT_LEAST, passed, failed, skipped)
        return super().get_counts()


class Unittest(SummaryParser):
    runner = "unittest"
    keywords = ("Ran ", "OK", "FAILED", "NO TESTS RAN", "FAIL: ", "ERROR: ")
    failure_pattern = re.compile(r"(?:FAIL|ERROR): (\w+ \([\w.]+\)).*")
    _test_count: int | None = None

    def parse_summary(self, line: str) -> None:
        if ran := _UNITTEST_RAN.fullmatch(line):
            self._test_count = int(ran[1])
        elif self._test_count is not None and (verdict := _UNITTEST_VERDICT.fullmatch(line)):
            details = {label.strip(): int(count) for label, count in _UNITTEST_DETAIL.findall(verdict[2] or "")}
            skipped = details.pop("skipped", 0) + details.pop("expected failures", 0)
            failed = max(sum(details.values()), int(verdict[1] == "FAILED"))
            self.add_counts(self._test_count - failed - skipped, failed, skipped)
            self._test_count = None


class RSpec(SummaryParser):
    runner = "rspec"
    keywords = (" example", "rspec ")
    failure_pattern = re.compile(r"rspec \S+ # (.+)")

    def parse_summary(self, line: str) -> None:
        if _RSPEC.match(line):
            failed, pending = sum_counts(line, "failure", "failures"), sum_counts(line, "pending")
            passed = sum_counts(line, "example", "examples") - failed - pending
            self.add_counts(passed, failed + sum_counts(line, "error", "errors"), pending)  # errors outside examples


class Minitest(SummaryParser):
    runner = "minitest"
    keywords = (" assertions, ", "#test_")
    failure_pattern = re.compile(r"([\w:]+#test_.*?)(?: \[.+\])?:")

    def parse_summary(self, line: str) -> None:
        if _MINITEST.match(line):
            failed, skipped = sum_counts(line, "failures", "errors"), sum_counts(line, "skips", "pendings", "omissions")
            self.add_counts(sum_counts(line, "runs", "tests") - failed - skipped, failed, skipped)


class CargoTest(SummaryParser):
    runner = "cargo test"
    keywords = ("test result: ", "Summary [", "error: test failed", "error: doctest failed", "... FAILED")
    failure_pattern = re.compile(r"test (.+) \.\.\. FAILED")  # nextest quotes these lines too
    has_single_summary = False
    _nextest: TestCounts | None = None

    def parse_summary(self, line: str) -> None:
        if line.startswith(("test result: ok.", "test result: FAILED.")):
            self.add_counts(sum_counts(line, "passed"), sum_counts(line, "failed"), sum_counts(line, "ignored"))
        elif line.startswith(("error: test failed", "error: doctest failed")):
            # A test binary that crashes prints no result of its own.
            self.add_counts(failed=not self.failed)
        elif _NEXTEST.match(line):
            failed = sum_counts(line, "failed", "timed", "exec")
            self._nextest = TestCounts("nextest", sum_counts(line, "passed"), failed, sum_counts(line, "skipped"))
            self.has_single_summary = True

    def get_counts(self) -> TestCounts | None:
        # nextest quotes each failing test's own "test result" line, which must not be counted twice.
        return self._nextest or super().get_counts()
