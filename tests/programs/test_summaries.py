"""Every file in outputs/ is what the real tool printed for a tiny project, with machine paths taken out."""

import io
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sayso.errors import SaysoError
from sayso.programs.junit import read_junit
from sayso.programs.summaries import OutputParser, read_counts, read_failed_tests

OUTPUTS = Path(__file__).parent / "outputs"

# (passed, failed, skipped)
EXPECTED = {
    **{f"{tool}-pass": (2, 0, 0) for tool in ("pytest", "unittest", "cargo", "jest", "vitest", "mocha", "node", "bun")},
    **{f"{tool}-pass": (2, 0, 0) for tool in ("rspec", "minitest")},
    **{f"{tool}-fail": (2, 1, 1) for tool in ("pytest", "unittest", "cargo", "nextest", "jest", "vitest", "mocha")},
    **{f"{tool}-fail": (2, 1, 1) for tool in ("node", "bun", "rspec", "minitest")},
    **{f"{tool}-skipped": (0, 0, 1) for tool in ("pytest", "unittest", "go", "cargo", "jest", "vitest", "mocha")},
    **{f"{tool}-skipped": (0, 0, 1) for tool in ("node", "bun", "rspec", "minitest")},
    **{f"{tool}-none": (0, 0, 0) for tool in ("pytest", "unittest", "go", "cargo", "jest", "vitest", "mocha")},
    **{f"{tool}-none": (0, 0, 0) for tool in ("node", "bun", "rspec", "minitest")},
    **{f"{tool}-error": (2, 1, 0) for tool in ("jest", "vitest", "bun")},
    "pytest-collect": (0, 0, 0),
    "pytest-colour": (2, 0, 0),
    "pytest-error": (0, 1, 0),
    "pytest-quiet": (2, 0, 1),
    "go-pass": (1, 0, 0),
    "go-cached": (1, 0, 0),
    "go-cover": (1, 0, 0),
    "go-error": (1, 1, 0),
    "go-fail": (1, 1, 0),
    "go-fail-verbose": (3, 1, 1),
    "go-json": (3, 1, 1),
    "go-none-verbose": (0, 0, 0),
    "go-verbose": (3, 0, 1),
    "nextest-pass": (2, 0, 2),
    "nextest-none": (0, 0, 4),
    "node-spec": (2, 1, 1),
    "rspec-error": (0, 1, 0),
    "vitest-colour": (2, 0, 0),
    "vitest-unhandled": (1, 1, 0),
}


def read_output(name):
    return (OUTPUTS / f"{name}.txt").read_text(encoding="utf-8")


@pytest.mark.parametrize("name", EXPECTED)
def test_real_output_gives_the_counts(name):
    counts = read_counts(read_output(name))
    assert counts[1:] == EXPECTED[name]
    assert name.split("-")[0] in counts.runner
    assert "+" not in counts.runner


@pytest.mark.parametrize("name", [name for name in EXPECTED if name.endswith(("none", "skipped", "collect"))])
def test_a_run_of_nothing_is_no_pass(name):
    assert not read_counts(read_output(name)).is_pass


FAILED_TESTS = {
    **dict.fromkeys(("bun-fail", "cargo-fail", "nextest-fail", "jest-fail", "mocha-fail"), "wrong"),
    **dict.fromkeys(("node-fail", "node-spec"), "wrong"),
    **dict.fromkeys(("go-fail", "go-fail-verbose", "go-json"), "TestWrong"),
    "minitest-fail": "T#test_wrong",
    "pytest-error": "broken.py",
    "pytest-fail": "test_bad.py::Bad::test_wrong",
    "rspec-fail": "bad wrong",
    "unittest-fail": "test_wrong (test_bad.Bad.test_wrong)",
    "vitest-fail": "bad.test.js > wrong",
}


@pytest.mark.parametrize("name", EXPECTED)
def test_real_output_gives_the_names_of_failed_tests(name):
    expected = (FAILED_TESTS[name],) if name in FAILED_TESTS else ()
    assert read_failed_tests(read_output(name)) == expected


def test_a_failure_line_without_a_failing_summary_names_no_test():
    assert read_failed_tests("FAILED test_a.py::test_quoted\n" + read_output("pytest-pass")) == ()


def test_a_pytest_node_id_keeps_its_parameters():
    output = "FAILED test_a.py::test_b[x - y] - assert [1] == [2]\n1 failed in 0.1s"
    assert read_failed_tests(output) == ("test_a.py::test_b[x - y]",)


def test_a_compile_error_has_no_counts():
    assert read_counts(read_output("cargo-error")) is None


def test_counts_by_package_or_from_cut_output_are_a_lower_bound():
    assert read_counts(read_output("go-pass")).runner == "go test (at least)"
    assert read_counts(read_output("go-verbose")).runner == "go test"
    assert read_counts(read_output("cargo-pass"), cut=True).runner == "cargo test (at least)"
    assert read_counts(read_output("pytest-pass"), cut=True).runner == "pytest"


def test_a_go_failure_survives_tail():
    assert not read_counts("ok  \texample.com/tiny/good\t0.1s\nFAIL\n").is_pass


def test_the_summaries_of_several_runners_add_up():
    assert read_counts(read_output("pytest-pass") + read_output("jest-fail")) == ("jest + pytest", 4, 1, 1)


@pytest.mark.parametrize("prefix", ["[test] ", "web:test: ", "packages/web test: ", "web-1  | "])
def test_a_task_runners_prefix_is_ignored(prefix):
    assert read_counts("".join(prefix + line for line in read_output("vitest-fail").splitlines(True)))[1:] == (2, 1, 1)


def test_test_names_and_log_lines_are_not_summaries():
    assert read_counts("  ✓ reports 3 failed uploads\nINFO 12 passed the filter in 3s\nOK\n") is None


@given(st.sampled_from(sorted(EXPECTED)), st.integers(1, 200), st.booleans())
def test_the_size_of_the_pieces_and_the_line_ends_do_not_matter(name, size, crlf):
    data = read_output(name).replace("\n", "\r\n" if crlf else "\n").encode()
    reader = OutputParser()
    for start in range(0, len(data), size):
        reader.feed(data[start : start + size])
    assert reader.get_counts()[1:] == EXPECTED[name]


WORDS = sorted({word for name in EXPECTED for word in read_output(name).split()[-25:]})


@given(st.lists(st.sampled_from([*WORDS, " ", "\n", "\t", "9" * 5000]) | st.text(max_size=4), max_size=60))
def test_no_output_crashes_it_or_gives_a_negative_count(pieces):
    counts = read_counts(" ".join(pieces))
    assert counts is None or min(counts[1:]) >= 0


@pytest.mark.parametrize("tool", ["pytest", "vitest", "node"])
def test_real_junit_reports(tool):
    with open(OUTPUTS / f"junit-{tool}.xml", "rb") as file:
        assert read_junit(file) == ("junit", 2, 1, 1)


def test_an_empty_junit_suite_is_no_pass_whatever_its_totals_say():
    assert not read_junit(io.BytesIO(b'<testsuite tests="5" failures="0"/>')).is_pass


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"<testsuite><testcase>", "not well-formed"),
        (b"", "not well-formed"),
        (b"<html/>", "no <testsuite>"),
        (b'<!DOCTYPE a [<!ENTITY b "c">]><testsuite/>', "entities"),
    ],
)
def test_a_bad_junit_report_is_refused(data, cause):
    with pytest.raises(SaysoError, match=cause):
        read_junit(io.BytesIO(data))
