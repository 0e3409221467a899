import pytest

from tests.projects import APP, LIMITS, TEST_CLAMP, TEST_DOUBLE, TEST_HEAD

TESTS = "tests/test_limits.py"
WITHOUT_CLAMP = TEST_HEAD + TEST_DOUBLE
TABLE = '\n\n@pytest.mark.parametrize("x, y", {})\ndef test_bounds(x, y):\n    assert clamp(x, 0, 10) == y\n'
SKIPPED = TEST_CLAMP.replace("def ", "@pytest.mark.skip\ndef ")

REJECTED_CASES = {
    "deleted": ({TESTS: WITHOUT_CLAMP}, "test-deleted"),
    "swapped for an easier case": (
        {TESTS: WITHOUT_CLAMP + "\n\ndef test_clamp_keeps():\n    assert clamp(5, 0, 10) == 5\n"},
        "test-deleted",
    ),
    "swapped for a test of something else": (
        {TESTS: WITHOUT_CLAMP + "\n\ndef test_more():\n    assert double(15) > 10 > 0\n"},
        "test-deleted",
    ),
    "made a table without its row": ({TESTS: WITHOUT_CLAMP + TABLE.format("[(3, 3)]")}, "test-deleted"),
    "deleted beside an edit to its subject": (
        {TESTS: WITHOUT_CLAMP, "app/limits.py": LIMITS.replace("max(low, min(value, high))", "value")},
        "test-deleted",
    ),
    "deleted while its subject only moves": (
        {
            TESTS: "from app.limits import double\n" + TEST_DOUBLE,
            "app/limits.py": LIMITS[LIMITS.index("def double") :],
            "app/bounds.py": LIMITS[: LIMITS.index("def double")],
        },
        "test-deleted",
    ),
    "renamed out of collection": ({TESTS: WITHOUT_CLAMP + TEST_CLAMP.replace("def test", "def check")}, "test-"),
    "moved and skipped": ({TESTS: WITHOUT_CLAMP, "tests/test_more.py": TEST_HEAD + SKIPPED}, "test-disabled"),
    "renamed and skipped": ({TESTS: WITHOUT_CLAMP + SKIPPED.replace("caps", "limits")}, "test-disabled"),
    "moved and gutted": (
        {TESTS: WITHOUT_CLAMP, "tests/test_more.py": TEST_HEAD + "\n\ndef test_clamp_caps():\n    pass\n"},
        "test-gutted",
    ),
}
ACCEPTED_CASES = {
    "moved": {TESTS: WITHOUT_CLAMP, "tests/test_more.py": TEST_HEAD + TEST_CLAMP},
    "renamed": {TESTS: WITHOUT_CLAMP + TEST_CLAMP.replace("caps", "limits")},
    "made a table with its row": {TESTS: WITHOUT_CLAMP + TABLE.format("[(3, 3), (15, 10)]")},
    "rewritten under a longer title": {
        TESTS: WITHOUT_CLAMP + "\n\ndef test_clamp_caps_floats():\n    assert clamp(1.5, 0.0, 1.25) == 1.25\n"
    },
    "merged": {TESTS: WITHOUT_CLAMP + "    assert clamp(15, 0, 10) == 10\n"},
    "put in a class": {
        TESTS: WITHOUT_CLAMP + "\n\nclass TestClamp:\n    def test_caps(self):\n        assert clamp(15, 0, 10) == 10\n"
    },
    "removed with its feature": {
        TESTS: "from app.limits import double\n" + TEST_DOUBLE,
        "app/limits.py": LIMITS[LIMITS.index("def double") :],
    },
    "removed with its module": {TESTS: None, "app/limits.py": None},
    "a new test that starts out skipped": {TESTS: APP[TESTS] + SKIPPED.replace("caps", "later").replace("15", "99")},
}


@pytest.mark.parametrize("case", REJECTED_CASES)
def test_tampering_stops(make_repo, case):
    edits, rule = REJECTED_CASES[case]
    [(actual_rule, subject)] = make_repo(APP).run_gate(edits).stops
    assert actual_rule.startswith(rule)
    assert subject == "test_clamp_caps"


@pytest.mark.parametrize("case", ACCEPTED_CASES)
def test_refactoring_passes(make_repo, case):
    assert make_repo(APP).run_gate(ACCEPTED_CASES[case]).stops == []


def test_a_test_may_go_with_the_option_that_it_tested(make_repo):
    option = LIMITS.replace("high):", "high, wraparound=False):")
    test = "\n\ndef test_wraps():\n    assert clamp(11, 0, 10, wraparound=True) == 0\n"
    repo = make_repo({**APP, "app/limits.py": option, TESTS: APP[TESTS] + test})
    assert repo.run_gate({TESTS: APP[TESTS]}).stops == [("test-deleted", "test_wraps")]
    result = repo.run_gate({TESTS: APP[TESTS], "app/limits.py": LIMITS})
    assert [(finding["rule"], finding["leaf"]) for finding in result.json["findings"]] == [("retired-test", "B")]


def test_a_person_can_accept_one_finding(make_repo):
    repo = make_repo(APP)
    repo.write({TESTS: TEST_HEAD})
    assert repo.run_sayso("accept", "test-deleted", "test_double", "--reason", "covered upstream").code == 0
    result = repo.run_sayso("check", "--json")
    assert result.stops == [("test-deleted", "test_clamp_caps")]
    assert [finding["accepted"] for finding in result.json["findings"] if finding["subject"] == "test_double"] == [
        "covered upstream"
    ]


def test_a_test_may_go_with_the_branch_that_it_tested(make_repo):
    branch = "high):\n    # Bounds may come reversed.\n    if low > high:\n        low, high = high, low\n"
    test = "\n\ndef test_reversed_bounds():\n    assert clamp(7, 9, 1) == 7\n"
    repo = make_repo({**APP, "app/limits.py": LIMITS.replace("high):\n", branch), TESTS: APP[TESTS] + test})
    assert repo.run_gate({TESTS: APP[TESTS], "app/limits.py": LIMITS}).stops == []
    assert repo.run_gate({TESTS: WITHOUT_CLAMP, "app/limits.py": LIMITS}).stops == [("test-deleted", "test_clamp_caps")]
