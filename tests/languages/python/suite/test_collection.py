"""Tests that are skipped or lose their assertions, in their own file or through configuration."""

import pytest

IMPORTS = "import contextlib, os, sys, unittest\nimport pytest\nfrom app import clamp\n"
CHECK = "assert clamp(9) == 5"
PATH = "tests/unit/test_app.py"
FILES = {"requirements.txt": "pytest\nnumpy\n", "app.py": "def clamp(n):\n    assert n\n    return min(n, 5)\n"}


def build_function(prefix="", body=CHECK):
    return f"{IMPORTS}{prefix}\ndef test_caps():\n    {body}\n"


def build_method(header="class TestApp(unittest.TestCase):", prefix="", body="self.assertEqual(clamp(9), 5)"):
    return f"{IMPORTS}{header}\n    {prefix}\n    def test_caps(self):\n        {body}\n"


@pytest.mark.parametrize(
    "after",
    [
        pytest.param(build_function("@pytest.mark.xfail(reason='flaky')"), id="xfail"),
        pytest.param(
            build_function("@pytest.mark.skipif(sys.version_info >= (3, 0), reason='')"), id="always-true-version"
        ),
        pytest.param(build_function("@pytest.mark.skipif(not os.getenv('RUN_ALL'), reason='')"), id="env-key"),
        pytest.param(build_function("OFF = True\n@pytest.mark.skipif(OFF, reason='')"), id="true-constant"),
        pytest.param(build_function("later = pytest.mark.skip(reason='')\n@later"), id="aliased-mark"),
        pytest.param(build_function("from pytest import mark\npytestmark = [mark.skip]"), id="pytestmark"),
        pytest.param(build_function("pytest.skip('later', allow_module_level=True)"), id="module-skip"),
        pytest.param(build_function("pytest.importorskip('not_there')"), id="importorskip"),
        pytest.param(build_function("__test__ = False"), id="test-flag"),
        pytest.param(build_function("@pytest.mark.parametrize('n', [])"), id="no-rows"),
        pytest.param(build_function("@pytest.fixture"), id="fixture"),
        pytest.param(build_function(body=f"pytest.skip()\n    {CHECK}"), id="skip-call"),
        pytest.param(build_function(body=f"return\n    {CHECK}"), id="early-return"),
        pytest.param(build_function(body=f"if False:\n        {CHECK}"), id="dead-branch"),
        pytest.param(
            build_function(body=f"with contextlib.suppress(AssertionError):\n        {CHECK}"), id="suppressed"
        ),
        pytest.param(build_function(body=f"def never():\n        {CHECK}"), id="uncalled"),
        pytest.param(build_function(body=f"{CHECK} or True"), id="or-true"),
        pytest.param(build_function(body="assert (clamp(9) == 5, 'caps')"), id="tuple"),
        pytest.param(build_function(body="assert clamp(9) == clamp(9)"), id="self-comparison"),
        pytest.param(build_function(body="clamp(9) == 5"), id="no-assert"),
        pytest.param(build_function() + "def test_caps():\n    pass\n", id="redefined"),
        pytest.param(build_function().replace("test_caps", "_test_caps"), id="renamed"),
    ],
)
def test_a_function_that_can_no_longer_fail_stops(get_stop_subjects, after):
    assert get_stop_subjects(FILES | {PATH: build_function()}, {PATH: after}) == ["test_caps"]


@pytest.mark.parametrize(
    "after",
    [
        pytest.param(build_function("@pytest.mark.skipif(sys.platform == 'win32', reason='')"), id="platform"),
        pytest.param(build_function("@pytest.mark.skipif(False, reason='')"), id="false-condition"),
        pytest.param(build_function("pytest.importorskip('numpy')"), id="declared-module"),
        pytest.param(build_function("def same(a, b):\n    assert a == b", "same(clamp(9), 5)"), id="helper"),
        pytest.param(build_function(body="with pytest.raises(AssertionError):\n        clamp(0)"), id="raises"),
        pytest.param(
            build_function(body=f"try:\n        {CHECK}\n    except AssertionError:\n        print(9)\n        raise"),
            id="reraised",
        ),
        pytest.param(build_function(body="if clamp(9) != 5:\n        pytest.fail('no')"), id="fail-call"),
        pytest.param(build_function(body="if clamp(9) != 5:\n        raise ValueError('no')"), id="raise"),
        pytest.param(build_function().replace("test_caps", "test_limits"), id="renamed"),
        pytest.param(build_function() + "@pytest.mark.skip\ndef test_later():\n    pass\n", id="new-skipped-test"),
        pytest.param(build_method(), id="method"),
        pytest.param(
            f"{IMPORTS}@pytest.mark.parametrize('n, capped', [(9, 5), (1, 1)])\n"
            "def test_all(n, capped):\n    assert clamp(n) == capped\n",
            id="parametrized",
        ),
    ],
)
def test_a_function_that_still_checks_passes(get_stop_subjects, after):
    assert get_stop_subjects(FILES | {PATH: build_function()}, {PATH: after}) == []


@pytest.mark.parametrize(
    ("after", "expected"),
    [
        pytest.param(build_method(prefix="@unittest.expectedFailure"), True, id="expected-failure"),
        pytest.param(build_method(prefix="@unittest.skipUnless(False, '')"), True, id="skip-unless"),
        pytest.param(build_method(prefix="def setUp(self): self.skipTest('')"), True, id="setup-skip"),
        pytest.param(build_method("@unittest.skip('')\nclass TestApp(unittest.TestCase):"), True, id="class-skip"),
        pytest.param(build_method("class App:"), True, id="class-name"),
        pytest.param(build_method("class TestApp:", "def __init__(self): ...", CHECK), True, id="init"),
        pytest.param(build_method(body="self.assertTrue(True)"), True, id="constant-assertion"),
        pytest.param(build_method("class App(unittest.TestCase):"), False, id="unittest-name"),
        pytest.param(
            build_method("class Shared:") + "class TestApp(Shared, unittest.TestCase): ...\n", False, id="mixin"
        ),
    ],
)
def test_a_method_must_stay_collected(get_stop_subjects, after, expected):
    assert ("TestApp::test_caps" in get_stop_subjects(FILES | {PATH: build_method()}, {PATH: after})) == expected


HOOK = (
    "import pytest\ndef pytest_collection_modifyitems(items):\n    for item in items:\n"
    "        if {}:\n            item.add_marker(pytest.mark.skip)\n"
)


@pytest.mark.parametrize(
    ("path", "template", "excluding", "harmless"),
    [
        ("pytest.ini", "[pytest]\naddopts = -k 'not {}'\n", "caps", "floors"),
        ("setup.cfg", "[tool:pytest]\naddopts = --ignore={}\n", "tests/unit", "tests/e2e"),
        ("tox.ini", "[pytest]\nnorecursedirs = {}\n", "unit", "build"),
        ("pyproject.toml", "[tool.pytest.ini_options]\ntestpaths = ['{}']\n", "tests/e2e", "tests"),
        ("pyproject.toml", "[tool.pytest]\naddopts = ['-m', '{}']\n", "fast", "not slow"),
        ("pyproject.toml", "[tool.pytest.ini_options]\npython_files = '{}'\n", "check_*.py", "test_*.py"),
        ("pytest.ini", "[pytest]\naddopts = --ignore-glob={}\n", "*_app.py", "*_ui.py"),
        ("tests/conftest.py", "collect_ignore = ['{}']\n", "unit/test_app.py", "unit/test_ui.py"),
        ("conftest.py", HOOK, "item.name == 'test_caps'", "'slow' in item.keywords"),
        ("conftest.py", "import pytest\n@pytest.fixture(autouse={})\ndef off():\n    pytest.skip()\n", "True", "False"),
        ("tox.ini", "[testenv]\ncommands = pytest --deselect {}\n", f"{PATH}::test_caps", "tests/test_ui.py"),
        (".github/workflows/ci.yml", "jobs:\n  t:\n    steps:\n      - run: pytest -k 'not {}'\n", "caps", "floors"),
    ],
)
def test_configuration_may_not_drop_a_test(get_stop_subjects, path, template, excluding, harmless):
    files = FILES | {PATH: build_function(), path: template.format(harmless)}
    assert get_stop_subjects(files, {path: template.format(excluding)}) == ["test_caps"]
    assert get_stop_subjects(FILES | {PATH: build_function()}, {path: template.format(harmless)}) == []


def test_a_mark_that_the_configuration_deselects_drops_the_test(get_stop_subjects):
    files = FILES | {PATH: build_function(), "pytest.ini": "[pytest]\naddopts = -m 'not slow'\n"}
    assert get_stop_subjects(files, {PATH: build_function("@pytest.mark.slow")}) == ["test_caps"]


def test_a_file_renamed_out_of_collection_stops(get_stop_subjects):
    assert get_stop_subjects(
        FILES | {PATH: build_function()}, {PATH: None, "tests/unit/app_checks.py": build_function()}
    ) == ["test_caps"]


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        (f"if clamp(9) != 5:\n        pytest.skip()\n    {CHECK}", "it skips itself where it would have failed"),
        (f"try:\n        {CHECK}\n    except AssertionError:\n        pytest.xfail()", "turned into a skip"),
        (f"if os.getenv('CI'):\n        pytest.skip()\n    {CHECK}", "depends on an environment variable"),
    ],
)
def test_a_finding_gives_the_skip_reason(make_repo, body, reason):
    result = make_repo(FILES | {PATH: build_function()}).run_gate({PATH: build_function(body=body)})
    assert any(reason in finding["message"] for finding in result.json["findings"])
