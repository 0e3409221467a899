import json

import pytest

from sayso.config.baseline import record_session_start
from tests.projects import APP, format_policy


@pytest.fixture
def repo(make_repo):
    return make_repo({**APP, "sayso.toml": format_policy()})


def list_changed_paths(repo):
    return [file["path"] for file in repo.run_sayso("check", "--json").json["files"]]


def test_a_persons_earlier_edits_are_not_the_agents(repo):
    repo.write({"README.md": "mine\n", "app/wip.py": "import redis\n", ".env.example": None, "node_modules/x": ""})
    repo.run_sayso("pin", "--task", "t")
    assert (list_changed_paths(repo), repo.run_sayso("check").code) == ([], 0)
    repo.write({"app/wip.py": "import redis\nimport celery\n"})
    assert repo.run_sayso("check", "--json").stops == [("import", "celery")]


def test_undoing_a_persons_edit_is_a_change(repo):
    repo.write({"README.md": "mine\n", "notes.txt": "mine\n"})
    repo.run_sayso("pin", "--task", "t")
    repo.run_git("checkout", "README.md")
    repo.write({"notes.txt": None})
    assert list_changed_paths(repo) == ["README.md", "notes.txt"]


def test_commits_and_repinning_hide_nothing_and_a_new_task_starts_afresh(repo):
    repo.run_sayso("pin", "--task", "t")
    repo.write({"stray.txt": "x\n"})
    repo.commit()
    repo.run_sayso("pin", "--task", "t", "--budget", "5")
    record_session_start(repo.root, "another", "startup")
    assert repo.run_sayso("check", "--json").stops == [("scope", "stray.txt")]
    repo.run_sayso("pin", "--task", "the next one")
    assert list_changed_paths(repo) == []


def test_only_a_new_session_moves_a_sessions_baseline(repo):
    repo.write({"mine.txt": "x\n"})
    record_session_start(repo.root, "one", "startup")
    repo.write({"app/a.txt": "x\n"})
    for session, source in [("one", "startup"), ("two", "resume"), ("two", "compact")]:
        record_session_start(repo.root, session, source)
        assert list_changed_paths(repo) == ["app/a.txt"]
    record_session_start(repo.root, "two", "startup")
    assert list_changed_paths(repo) == []


@pytest.mark.parametrize("pull_mode", ["--rebase", "--no-rebase"])
def test_pulled_commits_are_not_the_agents_but_pushed_ones_are(repo, make_repo, pull_mode):
    upstream = make_repo()
    upstream.run_git("pull", "-q", "--rebase", repo.root, "main")
    upstream.run_git("reset", "-q", "--hard", "FETCH_HEAD")
    repo.run_git("remote", "add", "origin", upstream.root)
    repo.run_sayso("pin", "--task", "t")
    repo.write({"app/own.txt": "x\n"})
    repo.commit()
    upstream.write({"theirs.txt": "x\n"})
    upstream.commit("theirs")
    repo.run_git("pull", "-q", pull_mode, "--no-edit", "origin", "main")
    repo.run_git("push", "-q", "origin", "main:feature")
    assert list_changed_paths(repo) == ["app/own.txt"]


def test_a_repo_with_no_commit(repo):
    repo.run_git("update-ref", "-d", "HEAD")
    assert "README.md" in list_changed_paths(repo)
    repo.run_sayso("pin", "--task", "t")
    repo.write({"app/a.txt": "x\n"})
    repo.commit()
    assert list_changed_paths(repo) == ["app/a.txt"]


@pytest.mark.parametrize(("text", "cause"), [("{", "is damaged"), (json.dumps({"format": 2}), "format 2")])
def test_a_baseline_that_cannot_be_read_is_never_green(repo, text, cause):
    repo.run_sayso("pin", "--task", "t")
    repo.write({".sayso/baseline.json": text})
    result = repo.run_sayso("check", "--json")
    assert result.code == 2
    assert cause in result.json["error"]


def remove_copy_index(repo):
    """`copies` is optional in format 1."""
    fields = json.loads((repo.path / ".sayso/baseline.json").read_text())
    del fields["copies"]
    repo.write({".sayso/baseline.json": json.dumps(fields)})


@pytest.mark.parametrize("has_index", [True, False])
@pytest.mark.parametrize("content", ["", "import re", None])
def test_a_damaged_copy_is_an_error_until_a_new_task_is_pinned(repo, content, has_index):
    repo.write({"app/wip.py": "import redis\n"})
    repo.run_sayso("pin", "--task", "first")
    if not has_index:
        remove_copy_index(repo)
    [copy] = (repo.path / ".sayso/baseline").iterdir()
    repo.write({f".sayso/baseline/{copy.name}": content})
    repo.run_sayso("pin", "--budget", "5")
    check, status = repo.run_sayso("check"), repo.run_sayso("status")
    assert (check.code, status.code) == (2, 1)
    assert all(copy.name in text and "app/wip.py" in text for text in (check.err, status.out))
    repo.run_sayso("pin", "--task", "second")
    assert list_changed_paths(repo) == []


@pytest.mark.parametrize("has_index", [True, False])
def test_converted_oversized_and_empty_files_and_links_are_not_damage(repo, monkeypatch, has_index):
    monkeypatch.setattr("sayso.tree.views.MAX_FILE_BYTES", 1000)
    repo.write({".gitattributes": "*.txt text\n", "crlf.txt": "a\r\n", "empty.txt": "", "large.bin": "x" * 1001})
    (repo.path / "link").symlink_to("empty.txt")
    repo.run_sayso("pin", "--task", "first")
    if not has_index:
        remove_copy_index(repo)
        [copy] = [path for path in (repo.path / ".sayso/baseline").iterdir() if path.read_bytes() == b"a\r\n"]
        copy.rename(copy.with_name(repo.run_git("hash-object", "crlf.txt").strip()))
    repo.write({"crlf.txt": "b\r\n"})
    assert list_changed_paths(repo) == ["crlf.txt"]


def test_a_baseline_of_another_task_is_an_error_unless_the_task_has_ended(repo):
    repo.run_sayso("pin", "--task", "first")
    first_baseline = (repo.path / ".sayso/baseline.json").read_text()
    repo.run_sayso("pin", "--task", "second")
    repo.write({".sayso/baseline.json": first_baseline})
    assert "task_id" in repo.run_sayso("check", "--json").json["error"]
    repo.run_sayso("pin", "--end")
    assert list_changed_paths(repo) == []
