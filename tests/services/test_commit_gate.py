import pytest

from tests.permissions.repos import evaluate_command, format_decision, with_ledger

APP = {"requirements.txt": "flask\n", "app/__init__.py": "", "app/main.py": "X = 1\n", "NOTES.md": "notes\n"}


@pytest.fixture
def repo(make_repo):
    """A good edit, a tracked edit out of scope, and a new file with an invented import. Nothing is staged."""
    repo = make_repo(with_ledger(APP, stack="python", write_roots=["app"]))
    repo.write({"app/main.py": "import flask\n", "NOTES.md": "changed\n", "app/rate.py": "import flask_limiter\n"})
    return repo


@pytest.mark.parametrize(
    ("command", "expected_paths"),
    [
        ("git commit -m a", []),
        ("git add app/main.py && git commit -m a", []),
        ("git commit -m a app/main.py", []),
        ("git commit -am a", ["NOTES.md"]),
        ("git add -u; git commit -m a", ["NOTES.md"]),
        ("cd app && git add . && git commit -m a", ["app/rate.py"]),
        ("git add '*.py' && git commit -m a", ["app/rate.py"]),
        ("git add -A && git commit -m a", ["NOTES.md", "app/rate.py"]),
        ("git add . ':!NOTES.md' && git commit -m a", ["app/rate.py"]),
        ("git add -A && git reset NOTES.md && git commit -m a", ["app/rate.py"]),
        ("rm app/rate.py && git add app && git commit -m a", []),
        ("git commit -m a && git add -A", []),
        ("sh -c 'git -C app commit -m a -- ../NOTES.md'", ["NOTES.md"]),
    ],
)
def test_what_the_same_string_stages_counts(repo, command, expected_paths):
    decision = evaluate_command(repo, command)
    assert format_decision(decision) == ("deny commit" if expected_paths else "allow"), decision.reason
    assert [path for path in ("NOTES.md", "app/rate.py") if f"- {path}" in decision.reason] == expected_paths


def test_what_is_already_staged_counts_unless_it_is_left_out(repo):
    repo.run_git("add", "NOTES.md")
    assert (
        format_decision(evaluate_command(repo, "git commit -m a"))
        == format_decision(evaluate_command(repo, "git commit -im a app/main.py"))
        == "deny commit"
    )
    for command in (
        "git commit -m a app/main.py",
        "git restore --staged NOTES.md && git commit -m a",
        "git commit --dry-run",
    ):
        assert format_decision(evaluate_command(repo, command)) == "allow", command


def test_an_unanswered_env_key_refuses_the_commit(repo):
    repo.write({"app/main.py": "import os\n\nURL = os.environ['QUEUE_URL']\n"})
    decision = evaluate_command(repo, "git commit -m a app/main.py")
    assert format_decision(decision) == "deny commit"
    assert "QUEUE_URL" in decision.reason
