"""Test counts from a JUnit XML report, read as a stream."""

from collections import Counter
from typing import BinaryIO
from xml.parsers import expat

from sayso.errors import SaysoError
from sayso.model.evidence import TestCounts


class _CaseCounter:
    """Counts the cases themselves: writers disagree about the totals on a suite, and some leave them out."""

    def __init__(self) -> None:
        self.is_report = False
        self.outcomes: Counter[str] = Counter()
        self._outcome: str | None = None  # the outcome of the open <testcase>

    def start_element(self, name: str, attributes: dict[str, str]) -> None:
        if name in ("testsuite", "testsuites"):
            self.is_report = True
        elif name == "testcase":
            self._outcome = "skipped" if attributes.get("status") in ("notrun", "disabled", "skipped") else "passed"
        elif name in ("failure", "error"):
            if self._outcome:
                self._outcome = "failed"
            else:
                self.outcomes["failed"] += 1
        elif name == "skipped" and self._outcome == "passed":
            self._outcome = "skipped"

    def end_element(self, name: str) -> None:
        if name == "testcase" and self._outcome:
            self.outcomes[self._outcome] += 1
            self._outcome = None


def read_junit(file: BinaryIO, name: str = "the JUnit report") -> TestCounts:
    def refuse_entities(*_: object) -> None:
        raise SaysoError(f"{name} declares XML entities, which no test runner writes; give the runner's own report")

    cases = _CaseCounter()
    parser = expat.ParserCreate()
    parser.StartElementHandler, parser.EndElementHandler = cases.start_element, cases.end_element
    parser.EntityDeclHandler = refuse_entities
    try:
        parser.ParseFile(file)
    except (expat.ExpatError, LookupError, ValueError) as error:
        raise SaysoError(f"{name} is not well-formed XML ({error}); run the tests again to rewrite it") from None
    if not cases.is_report:
        raise SaysoError(f"{name} has no <testsuite> element; give the path of a JUnit XML report")
    return TestCounts("junit", cases.outcomes["passed"], cases.outcomes["failed"], cases.outcomes["skipped"])
