"""Changes that add no behaviour, and the parsing of recent syntax."""

import ast

import pytest

from sayso.languages.python.source.syntax import parse_module

BEFORE = """\
import math


def area(radius):
    squared = radius * radius
    print(squared)
    return math.pi * squared
"""
HELPER = "def square(side):\n    squared = side * side\n    print(squared)\n    return squared\n"
CALLER = "import math\n{}\n\ndef area(radius):\n    squared = square({})\n    return math.pi * squared\n"


@pytest.mark.parametrize(
    ("edits", "leaf"),
    [
        pytest.param(
            {"shapes.py": BEFORE.replace("(radius):", '(\n    radius,\n):\n    """Of a circle."""')}, "A", id="reformat"
        ),
        pytest.param({"shapes.py": CALLER.format(HELPER, "radius")}, "A", id="extract"),
        pytest.param(
            {"shapes.py": CALLER.format("from sums import square", "radius"), "sums.py": HELPER},
            "A",
            id="extract-to-module",
        ),
        pytest.param({"shapes.py": CALLER.format(HELPER.replace("*", "+"), "radius")}, "B", id="changed-body"),
        pytest.param({"shapes.py": CALLER.format(HELPER, "radius + 1")}, "B", id="changed-argument"),
        pytest.param({"shapes.py": CALLER.format("import os\n" + HELPER, "radius")}, "B", id="new-import"),
        pytest.param({"shapes.py": BEFORE + HELPER}, "B", id="unused-function"),
        pytest.param(
            {"shapes.py": BEFORE.replace("    print", "    if squared:\n        print")}, "B", id="new-branch"
        ),
    ],
)
def test_only_an_exact_extraction_is_leaf_a(make_repo, edits, leaf):
    assert make_repo({"shapes.py": BEFORE}).run_gate(edits).json["leaf"] == leaf


@pytest.mark.parametrize(
    "newer",
    [
        "def first[\n    T: (int, str),\n    *Ts,\n](items: list[T]) -> T: ...",
        "class Box[T = int](list[T]): ...",
        "type Rows[T] = list[T]",
        "try:\n    pass\nexcept OSError, ValueError:\n    pass",
        'print(f"{rows["a"]:{width}} {{x}} {"\\n".join(rows)}", t"{name}")',
        'print(f"{\n    name\n}")  # it\'s fine',
    ],
)
def test_recent_syntax_parses_with_correct_line_numbers(newer):
    imports = [node for node in parse_module(f"{newer}\nimport os\n").body if isinstance(node, ast.Import)]
    assert [node.lineno for node in imports] == [newer.count("\n") + 2]
