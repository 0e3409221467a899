import os

import pytest

from tests.projects import APP, format_policy


@pytest.fixture
def repo(make_repo):
    return make_repo({**APP, "sayso.toml": format_policy(), "tools/run.sh": "true\n", "app/data.txt": "1\n"})


def list_scope_violations(repo):
    return sorted(subject for rule, subject in repo.run_sayso("check", "--json").stops if rule == "scope")


def test_roots_match_whole_segments(repo):
    repo.write({"app/café.txt": "", "app-extra/naïve.txt": "", "application.txt": ""})
    assert list_scope_violations(repo) == ["app-extra/naïve.txt", "application.txt"]


def test_deletions_modes_and_both_ends_of_a_rename(repo):
    repo.write({"README.md": None})
    (repo.path / "tools/run.sh").chmod(0o755)
    repo.run_git("mv", "app/data.txt", "data.txt")
    repo.run_git("mv", ".env.example", "app/.env.example")
    assert list_scope_violations(repo) == [".env.example", "README.md", "data.txt", "tools/run.sh"]


@pytest.mark.parametrize(
    ("target", "expected"), [("data.txt", []), ("../README.md", ["app/link"]), ("/etc/hosts", ["app/link"])]
)
def test_a_symlink_may_not_leave_the_write_roots(repo, target, expected):
    os.symlink(target, repo.path / "app/link")
    assert list_scope_violations(repo) == expected


@pytest.mark.parametrize("flag", ["--assume-unchanged", "--skip-worktree"])
def test_an_index_flag_hides_nothing(repo, flag):
    repo.run_git("update-index", flag, "README.md")
    assert list_scope_violations(repo) == []
    repo.write({"README.md": "# other\n"})
    assert list_scope_violations(repo) == ["README.md"]


def test_a_restored_mtime_hides_nothing(repo):
    readme = repo.path / "README.md"
    os.utime(readme, (10**9, 10**9))
    repo.run_git("status")
    assert list_scope_violations(repo) == []
    readme.write_text("# ppa\n")
    os.utime(readme, (10**9, 10**9))
    assert list_scope_violations(repo) == ["README.md"]


def test_another_stack_fails_inside_the_roots_and_when_ignored(repo):
    repo.write({"app/__pycache__/x.pyc": "", "tests/fixtures/package.json": "{}"})
    assert list_scope_violations(repo) == []
    repo.write({"app/package-lock.json": "{}", "app/node_modules/x/index.js": "", "app/poetry.lock": ""})
    assert list_scope_violations(repo) == ["app/node_modules", "app/package-lock.json", "app/poetry.lock"]


def test_with_no_pin_scope_is_unchecked(make_repo):
    repo = make_repo(APP)
    repo.write({"package-lock.json": "{}"})
    result = repo.run_sayso("check", "--json")
    assert result.code == 0
    assert "scope" in [item["subject"] for item in result.json["unchecked"]]


def test_what_init_wrote_is_no_finding(make_repo):
    repo = make_repo({**APP, ".claude/settings.json": "{}\n"})
    repo.run_sayso("init", "--yes", "--host", "claude", "--host", "opencode")
    assert repo.run_sayso("check", "--json").json["findings"] == []


def test_a_patch_to_the_policy_needs_a_person(repo):
    result = repo.run_gate({"sayso.toml": format_policy(["."])})
    assert (result.code, result.stops) == (3, [("policy", "sayso.toml")])


def test_checking_leaves_the_index_alone(repo):
    os.utime(repo.path / "README.md")
    index = (repo.path / ".git/index").read_bytes()
    assert repo.run_sayso("check", directory="app").code == 0
    assert (repo.path / ".git/index").read_bytes() == index


def test_tool_caches_are_no_change_even_if_not_ignored(make_repo):
    repo = make_repo({**APP, ".gitignore": "", "sayso.toml": format_policy()})
    repo.write({".pytest_cache/v/x": "", "tools/__pycache__/x.pyc": "", ".venv/lib/x.py": "import nowhere\n"})
    assert repo.run_sayso("check", "--json").stops == []
    repo.write({"tools/x.py": "", "app/node_modules/x/index.js": ""})
    assert list_scope_violations(repo) == ["app/node_modules", "tools/x.py"]


def test_another_agents_worktree_is_no_change(repo):
    repo.run_git("worktree", "add", "-q", "trees/other")
    repo.write({"trees/other/stray.txt": ""})
    assert list_scope_violations(repo) == []
    repo.write({"trees/stray.txt": ""})
    assert list_scope_violations(repo) == ["trees/stray.txt"]
