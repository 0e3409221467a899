"""The base class of the parsers in `programs.parsers`."""

import re

from sayso.model.evidence import TestCounts

# The suffix of `TestCounts.runner` when the counts are a lower bound, as with one line for each package.
AT_LEAST = " (at least)"
MAX_FAILED_TESTS = 100  # names kept by one parser

_COUNT_AND_LABEL = re.compile(r"(?<![\d.])(\d{1,9}) ([a-z]+)")


class SummaryParser:
    """Accumulates one test runner's counts and the names of its failed tests, line by line."""

    runner = ""
    keywords: tuple[str, ...] = ()  # a line is parsed only if it contains one of these
    failure_pattern: re.Pattern[str] | None = None  # matches a whole line; group 1 is the name of a failed test
    has_single_summary = True  # false if it prints one for each package or binary, so truncation can lose some

    def __init__(self, *, is_only_language: bool = False) -> None:
        self.is_only_language = is_only_language  # no parser of another language receives the output
        self.has_summary = False
        self.passed = self.failed = self.skipped = 0
        self.failed_tests: list[str] = []

    def parse_line(self, line: str) -> None:
        """`line` has no colours, task runner prefix or surrounding whitespace."""
        if self.failure_pattern and (failure := self.failure_pattern.fullmatch(line)):
            self.add_failed_test(failure[1])
        self.parse_summary(line)

    def parse_summary(self, line: str) -> None:
        raise NotImplementedError

    def add_counts(self, passed: int = 0, failed: int = 0, skipped: int = 0) -> None:
        self.has_summary = True
        self.passed += max(passed, 0)
        self.failed += failed
        self.skipped += skipped

    def add_failed_test(self, name: str) -> None:
        if len(self.failed_tests) < MAX_FAILED_TESTS and name not in self.failed_tests:
            self.failed_tests.append(name)

    def get_counts(self) -> TestCounts | None:
        return TestCounts(self.runner, self.passed, self.failed, self.skipped) if self.has_summary else None


def sum_counts(text: str, *labels: str) -> int:
    """Sum the numbers that precede `labels`: 3 for "2 failed, 9 passed, 1 error" with "failed" and "error"."""
    return sum(int(number) for number, label in _COUNT_AND_LABEL.findall(text) if label in labels)
