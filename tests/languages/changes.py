"""Tables of changes to one project, for a language's own tests."""

from typing import NamedTuple

import pytest


class Case(NamedTuple):
    """`bad` must stop and name `subject`, and `good` must pass. Both are applied over `given`."""

    subject: str
    bad: dict | None
    good: dict
    given: dict | None = None


def parametrize_cases(cases):
    return pytest.mark.parametrize("case", cases.values(), ids=cases.keys())


def assert_case(make_repo, files, case):
    repo = make_repo({name: text for name, text in {**files, **(case.given or {})}.items() if text is not None})
    if case.bad:
        stops = repo.run_gate(case.bad).stops
        assert any(case.subject in subject for _, subject in stops), stops
    assert repo.run_gate(case.good).stops == []
