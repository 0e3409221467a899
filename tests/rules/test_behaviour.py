import pytest

from tests.projects import APP, LIMITS

DOUBLE = LIMITS[LIMITS.index("def double") :]


@pytest.mark.parametrize(
    ("edits", "leaf"),
    [
        pytest.param({"README.md": "# app\n\nMore.\n", "docs/guide.rst": "Guide\n"}, "A", id="docs"),
        pytest.param({"app/limits.py": "# Bounds.\n" + LIMITS}, "A", id="comment"),
        pytest.param(
            {"app/limits.py": "from app.maths import double\n" + LIMITS.replace(DOUBLE, ""), "app/maths.py": DOUBLE},
            "A",
            id="moved-function",
        ),
        pytest.param({"app/limits.py": LIMITS.replace("max(", "min(")}, "B", id="changed-call"),
        pytest.param({"app/limits.py": LIMITS.replace("2 *", "3 *")}, "B", id="changed-literal"),
        pytest.param({"app/limits.py": "import flask\n" + LIMITS}, "B", id="new-import"),
        pytest.param({"app/limits.py": LIMITS + "print(1)\n"}, "B", id="new-statement"),
        pytest.param({"requirements.txt": "flask==2.0\npytest\n"}, "B", id="changed-requirement"),
        pytest.param({"settings.json": "{}\n"}, "B", id="new-settings"),
    ],
)
def test_leaf_a_adds_no_behaviour(make_repo, edits, leaf):
    assert make_repo(APP).run_gate(edits).json["leaf"] == leaf


def test_a_rename_everywhere_is_leaf_a(make_repo):
    edits = {name: APP[name].replace("double(", "twice(").replace(", double", ", twice") for name in APP}
    edits["tests/test_limits.py"] = edits["tests/test_limits.py"].replace("test_twice", "test_double")
    assert make_repo(APP).run_gate(edits).json["leaf"] == "A"


def test_leaf_b_says_how_to_confirm_it_and_what_has_no_test(make_repo):
    result = make_repo(APP).run_gate({"app/limits.py": LIMITS + "\n\ndef halve(value):\n    return value / 2\n"}).json
    assert any("pytest" in command for command in result["confirm"])
    assert [(finding["rule"], finding["subject"]) for finding in result["findings"]] == [("untested", "halve")]
