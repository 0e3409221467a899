import pytest

from sayso.languages.stacks import STACKS
from sayso.paths.classification import can_affect_checks, classify_path, is_code_path, is_read_by_checks

EXPECTED_KINDS = {
    "src/app.py": "code",
    "analysis/model.R": "code",
    "pyproject.toml": "",
    # Documentation, and files with similar names
    "README": "docs",
    "license": "docs",
    "pkg/LICENSE-APACHE-2.0": "docs",
    "LICENSE-MIT.txt": "docs",
    "notes.txt": "docs",
    "src/todo-list.md": "docs",
    "docs/a.png": "docs sample",
    "docs/requirements.txt": "sample",
    "src/todo-list.ts": "code",
    "news-feed.vue": "code",
    "LICENSE-check.sh": "",
    "history-v2.json": "",
    "bin/history": "",
    "app/news-items.txt": "",
    # Tests follow the conventions of their language
    "tests/helpers.py": "code test",
    "integration_tests/helpers.py": "code test",
    "shop/tests.py": "code test",
    "conftest.py": "code test",
    "openapi/spec/schema.py": "code",
    "model_spec.py": "code",
    "ab_test/model.py": "code",
    "spec/support/login.rb": "code test",
    "features/steps.rb": "code test",
    "src/features/cart.ts": "code",
    "src/cart.spec.tsx": "code test",
    "cypress/support/commands.js": "code test",
    "src/__tests__/cart.js": "code test",
    "src/latest.js": "code",
    "cart/cart_test.go": "code test",
    "src/cart/tests.rs": "code test",
    "Tests/Cart/Cart.swift": "code test",
    # Directories
    "examples/tests/test_a.py": "code sample test",
    "benchmarks/run.py": "code experiment",
    "vendor/lib/README.md": "vendored",
    "web/node_modules/a/index.js": "code output vendored",
    "{{cookiecutter.name}}/setup.py": "code fixture",
    "testdata/page.md": "fixture",
    "testdata/expected.out": "fixture",
    "fixtures/.config/plan.json": "fixture",
    "src/__pycache__/a.pyc": "cache",
    # Output and metadata, and source with similar names
    "dist/index.js": "code output",
    "web/dist": "output",
    "src/build/index.js": "code",
    "server.log": "output",
    "log/today.json": "output",
    "log/writer.go": "code",
    ".github/workflows/ci.yml": "metadata",
    ".claude/worktrees/a/src/app.py": "code metadata",
    "app/.server/database.ts": "code",
    ".cargo/config.toml": "",
    "sprint-status.yaml": "metadata",
    "src/status.json": "",
    ".env.example": "metadata",
}


@pytest.mark.parametrize("path", EXPECTED_KINDS)
def test_classify_path(path):
    assert sorted(classify_path(path)) == EXPECTED_KINDS[path].split()


@pytest.mark.parametrize(
    ("path", "in_snapshot", "in_transcript"),
    [
        ("src/app.py", True, True),
        ("testdata/expected.out", True, True),
        ("dist/index.js", True, False),
        (".github/workflows/ci.yml", True, False),
        ("README.md", False, False),
        (".coverage", False, False),
    ],
)
def test_which_edits_make_a_run_stale(path, in_snapshot, in_transcript):
    assert (can_affect_checks(path), is_read_by_checks(path)) == (in_snapshot, in_transcript)


@pytest.mark.parametrize("stack", STACKS)
def test_every_source_suffix_of_a_stack_is_code(stack):
    assert all(is_code_path(f"main{suffix}") for suffix in STACKS[stack].source_suffixes)
