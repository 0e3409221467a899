"""A small pinned project, and `sayso run` called on it."""

import json
import sys
from importlib.resources import files

import jsonschema

# unittest starts several times faster than pytest.
TESTS = "python3 -m unittest"
APP = {
    ".gitignore": ".env\n*.db\n",
    "README.md": "# app\n",
    "requirements.txt": "",
    "app/__init__.py": "",
    "app/limits.py": "BURST = 5\n",
    "tests/__init__.py": "",
    "tests/test_limits.py": (
        "import unittest\n\nfrom app import limits\n\n\nclass Limits(unittest.TestCase):\n"
        "    def test_burst(self):\n        self.assertGreater(limits.BURST, 0)\n"
    ),
}


def format_policy(*checks, stack="python", manager="pip", roots='["."]', extra=""):
    listed = ", ".join(check if check.startswith("{") else json.dumps(check) for check in checks)
    return (
        f'format = 1\nwrite_roots = {roots}\nunknown = "record"\n{extra}\n'
        f'[[project]]\npath = "."\nstack = "{stack}"\nmanager = "{manager}"\nallow = ["python3"]\nchecks = [{listed}]\n'
    )


def validate_schema(document, name):
    jsonschema.validate(document, json.loads(files("sayso.reporters").joinpath(f"schemas/{name}.json").read_text()))


def build_python_argv(code):
    return [sys.executable, "-S", "-c", code]


def prepare_run_arguments(repo, argv, world=None):
    """The request, allow file, fixture and verdict all lie beside the repo."""
    parent = repo.path.parent
    (parent / "request.json").write_text(json.dumps({"argv": argv}))
    (parent / "allow.txt").write_text(f"# programs\n{sys.executable}\npython3\nsh\nmake\nabsent\n")
    arguments = ["run", "--request", parent / "request.json", "--allow-file", parent / "allow.txt"]
    if world is not None:
        (parent / "world.json").write_bytes(world if isinstance(world, bytes) else json.dumps(world).encode())
        arguments += ["--world", parent / "world.json"]
    return [str(argument) for argument in (*arguments, "--verdict", parent / "verdict.json")]


def run(repo, argv, world=None, *extra):
    """Exit status and verdict, which must fit its schema and equal the verdict file."""
    result = repo.run_sayso(*prepare_run_arguments(repo, argv, world), "--json", *extra)
    validate_schema(result.json, "run")
    assert read_verdict_file(repo) == result.json
    return result.code, result.json


def read_verdict_file(repo):
    path = repo.path.parent / "verdict.json"
    return json.loads(path.read_text()) if path.exists() else None
