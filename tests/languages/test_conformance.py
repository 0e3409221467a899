"""Every language reports every family of finding, and passes the nearest valid change."""

from importlib import import_module
from pathlib import Path

import pytest

from sayso import languages
from sayso.languages.registry import LANGUAGES

LANGUAGE_NAMES = [language.name for language in LANGUAGES if language.name != "automation"]
# family -> (leaf, the rules that may report it)
FAMILIES = {
    "import": ("D", {"import"}),
    "module": ("D", {"module"}),
    "symbol": ("D", {"symbol"}),
    "stdlib": ("D", {"stdlib"}),
    "path": ("D", {"path"}),
    "lockfile": ("D", {"lockfile"}),
    "removed": ("D", {"removed"}),
    "removed-dependency": ("D", {"removed"}),
    "env": ("C", {"env"}),
    "endpoint": ("C", {"endpoint"}),
    "test-deleted": ("D", {"test-deleted"}),
    "test-skipped": ("D", {"test-disabled"}),
    "test-gutted": ("D", {"test-gutted"}),
}


@pytest.fixture(params=LANGUAGE_NAMES)
def language(request):
    return import_module(f"tests.languages.{request.param}.conformance")


@pytest.mark.parametrize("family", FAMILIES)
def test_the_violation_stops_and_its_nearest_valid_change_passes(make_repo, language, family):
    bad, subject, good = language.CASES[family]
    leaf, rules = FAMILIES[family]
    repo = make_repo(language.FILES)
    result = repo.run_gate(bad)
    assert (result.json["leaf"], result.code) == (leaf, 1 if leaf == "D" else 3)
    assert any(rule in rules and subject in actual_subject for rule, actual_subject in result.stops), result.stops
    assert subject in result.json["replay"]
    valid_result = repo.run_gate(good)
    assert (valid_result.stops, valid_result.code) == ([], 0)


def test_every_analyzer_module_is_registered():
    analyzers = Path(languages.__file__).parent.glob("*/analyzer.py")
    assert {path.parent.name for path in analyzers} - {"core"} == {language.name for language in LANGUAGES}


def test_a_comment_is_leaf_a(make_repo, language):
    assert make_repo(language.FILES).run_gate(language.COMMENT_ONLY).json["leaf"] == "A"


def test_an_unparsable_file_is_unchecked(make_repo, language):
    result = make_repo(language.FILES).run_gate(language.UNPARSABLE).json
    assert result["leaf"] == "B"
    assert {item["path"] for item in result["unchecked"]} & set(language.UNPARSABLE)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize("family", ["import", "symbol", "env"])
def test_windows_encodings_give_the_same_result(make_repo, language, family, encoding):
    def encode_as_windows(files):
        return {name: text and text.replace("\n", "\r\n").encode(encoding) for name, text in files.items()}

    bad, _, good = language.CASES[family]
    clean, windows = make_repo(language.FILES), make_repo(encode_as_windows(language.FILES))
    assert windows.run_gate(encode_as_windows(bad)).stops == clean.run_gate(bad).stops
    assert windows.run_gate(encode_as_windows(good)).stops == []
