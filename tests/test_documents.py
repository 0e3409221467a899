import pytest

from sayso.documents import parse_jsonc, parse_settings_json, parse_yaml


def test_jsonc_allows_comments_and_trailing_commas():
    assert parse_jsonc('{"url": "a//b", /* c */ "list": [1,],} // d') == {"url": "a//b", "list": [1]}


def test_settings_allow_comments():
    assert parse_settings_json('// a\n{"b": {"c": []}}') == {"b": {"c": []}}


@pytest.mark.parametrize(
    ("text", "expected_reason"),
    [
        pytest.param('{"é": 1,\n"b": 2,\n}', "line 3", id="trailing comma"),
        pytest.param('{"a": 1, "a": 2}', '"a" occurs twice', id="duplicate key"),
        pytest.param("[" * 100_000, "nested too deeply", id="deep nesting"),
    ],
)
def test_invalid_settings_name_the_cause(text, expected_reason):
    with pytest.raises(ValueError, match=expected_reason):
        parse_settings_json(text)


def test_yaml_scalars_stay_strings():
    assert parse_yaml("spec: {}\n---\non: 3.10\n") == {"on": "3.10"}


def test_invalid_yaml_names_the_line():
    with pytest.raises(ValueError, match=r"not valid YAML.*line 2"):
        parse_yaml("a: [\nb: }")
