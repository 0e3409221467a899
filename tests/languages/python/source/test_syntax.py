"""The syntax of recent Python versions, and long functions."""

import sys

import pytest

from sayso.languages.python.source.env import find_direct_uses
from sayso.languages.python.source.literals import find_literals
from sayso.languages.python.source.outline import iter_statements
from sayso.languages.python.source.references import find_references
from sayso.languages.python.source.syntax import Source
from tests.languages.python.conformance import build_pyproject

PROJECT = {"pyproject.toml": build_pyproject(python=">=3.15")}
LAZY_USE = "lazy import yaml\ndef load():\n    try:\n        return yaml.safe_load('')\n    except {}:\n        {}"


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("lazy import json\nlazy from os import getcwd\njson.loads(getcwd())", []),
        ("lazy import yaml\nlazy from os import getpwd", ["os.getpwd", "yaml"]),
        (LAZY_USE.format("ImportError", "return None"), []),
        (LAZY_USE.format("ImportError", "raise RuntimeError('install PyYAML')"), []),
        (LAZY_USE.format("Exception", "return None"), ["yaml"]),
        ("rows = []\nprint([*row for row in rows], {**row for row in rows})", []),
        ("rows = []\nprint([*cells for row in rows], {**pairs for row in rows})", ["cells", "pairs"]),
        ("name = 1\nprint(t'{name}'.values)", []),
        ("print(t'{name}')", ["name"]),
        ("t'a'.upper()", ["string.templatelib.Template.upper"]),
        ("type Pair[T] = tuple[T, T]\ndef first[U](pair: Pair[U]) -> V: ...", ["V"]),
    ],
)
def test_names_are_resolved_in_recent_syntax(get_stop_subjects, code, expected):
    assert get_stop_subjects(PROJECT, {"new.py": code + "\n"}) == expected


def test_making_an_import_lazy_changes_its_statement():
    assert list(iter_statements(Source("lazy import plugins"))) != list(iter_statements(Source("import plugins")))


def test_a_template_string_is_one_literal():
    literals = find_literals(Source("url = t'https://{host}/a'"))
    assert [(literal.text, literal.name) for literal in literals] == [("https://{}/a", "url")]


def test_a_version_guard_applies_after_many_early_returns(get_stop_subjects):
    returns = "".join(f"    if kind == {index}:\n        return os.sep\n" for index in range(300))
    template = "import os, sys\ndef run(kind):\n{}" + returns + "    return frozendict()\n"
    files = {"pyproject.toml": build_pyproject(python=">=3.12")}
    assert (
        get_stop_subjects(files, {"a.py": template.format("    if sys.version_info < (3, 15):\n        return None\n")})
        == []
    )
    assert get_stop_subjects(files, {"a.py": template.format("")}) == ["frozendict"]


def count_analysis_calls(text):
    """The number of Python function calls, which measures work without a clock."""
    source, call_count = Source(text), 0

    def count_call(frame, event, argument):
        nonlocal call_count
        call_count += event == "call"

    sys.setprofile(count_call)
    try:
        for facts in (find_references(source), find_literals(source), find_direct_uses(source, lambda node: None)):
            list(facts)
    finally:
        sys.setprofile(None)
    return call_count


@pytest.mark.parametrize(
    ("first_line", "repeated"),
    [
        ("pass\n", "    if item.kind == # and os.path.isfile(item):\n        return os.sep\n"),
        ("if item:\n        pass\n", "    elif item.kind == #:\n        print(os.sep)\n"),
        ("return item", " or os.path.isfile(item.path#)"),
        ("pass\n", "    if isinstance(item.a.b#, int):\n        return item.a.c\n"),
        ("pass\n", "    value = os.getenv('KEY#')\n    if value:\n        return value.strip()\n"),
        ("pass\n", "    if 'KEY#' in os.environ:\n        return os.environ['KEY#']\n"),
    ],
)
def test_analysis_is_linear_in_the_length_of_a_function(first_line, repeated):
    header = f"import os\ndef run(item: os.DirEntry):\n    {first_line}"
    short, long = ("".join(repeated.replace("#", str(index)) for index in range(count)) for count in (20, 200))
    assert count_analysis_calls(header + long) < 12 * count_analysis_calls(header + short)
