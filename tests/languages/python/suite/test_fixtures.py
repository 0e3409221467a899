"""The fixtures that tests request."""

import pytest

FIXTURE = "import pytest\n@pytest.fixture\ndef {}(): ...\n"
FILES = {"requirements.txt": "pytest\n", "tests/conftest.py": FIXTURE.format("client")}
EDITS = {"tests/test_api.py": "def test_get(client, tmp_path, mocker):\n    assert client\n"}


def test_an_undefined_fixture_stops_and_names_its_plugin(make_repo):
    findings = make_repo(FILES).run_gate(EDITS).json["findings"]
    [finding] = [finding for finding in findings if finding["leaf"] == "D"]
    assert finding["subject"] == "mocker"
    assert "pytest-mock" in finding["next_move"]


@pytest.mark.parametrize(
    "files",
    [
        pytest.param({"conftest.py": FIXTURE.format("mocker")}, id="outer-conftest"),
        pytest.param({"requirements.txt": "pytest\npytest-mock\n"}, id="known-plugin"),
        pytest.param({"requirements.txt": "pytest\npytest-acme\n"}, id="unknown-plugin"),
        pytest.param({"tests/helpers.py": FIXTURE.format("mocker")}, id="helper-module"),
        pytest.param({"conftest.py": "def pytest_generate_tests(metafunc): ...\n"}, id="generated"),
    ],
)
def test_a_fixture_that_may_be_supplied_passes(get_stop_subjects, files):
    assert get_stop_subjects(FILES | files, EDITS) == []


def test_a_fixture_of_another_test_file_is_not_visible(get_stop_subjects):
    assert get_stop_subjects(FILES | {"tests/test_other.py": FIXTURE.format("mocker")}, EDITS) == ["mocker"]


@pytest.mark.parametrize(
    ("decorator", "expected"),
    [("parametrize('size', [1])", []), ("usefixtures('database')", ["database", "size"])],
)
def test_marks_supply_and_request_fixtures(get_stop_subjects, decorator, expected):
    code = f"import pytest\n@pytest.mark.{decorator}\ndef test_get(size):\n    assert size\n"
    assert get_stop_subjects(FILES, {"tests/test_api.py": code}) == expected
