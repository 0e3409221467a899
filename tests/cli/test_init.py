import os
import pty
import subprocess
import sys

import pytest

from sayso.config.load import load_pin

FILES = {
    "go.mod": "module example.com/svc\n",
    "main_test.go": "",
    "Makefile": "all:\n\tgo build\n\tcd ui && yarn\n",
    "ui/package.json": '{"scripts": {"test": "vitest run"}, "devDependencies": {"vitest": "3"}}',
    "ui/yarn.lock": "",
    ".gemini/settings.json": '{\n  "theme": "dark"\n}\n',
}
INIT = ("init", "--yes", "--host", "claude", "--host", "gemini")


def read_files(repo):
    paths = (path for path in repo.path.rglob("*") if ".git" not in path.parts or "sayso" in path.name)
    return {path: path.is_file() and path.read_bytes() for path in paths}


def test_the_policy_grants_each_live_project_and_is_no_finding(make_repo):
    repo = make_repo(FILES)
    assert repo.run_sayso(*INIT).code == 0
    pin = load_pin(repo.root)
    assert [(entry.path, entry.manager, entry.allow) for entry in pin.projects] == [
        (".", "go", ("go", "gofmt", "make")),
        ("ui", "yarn", ("yarn", "node", "vitest", "make", "yarn test")),
    ]
    assert [(check.command, check.directory) for check in pin.checks] == [("go test ./...", "."), ("yarn test", "ui")]
    assert (pin.write_roots, pin.unknown, "git commit" in pin.allow) == ((".",), "record", True)
    assert repo.run_sayso("check", "--json").json["findings"] == []


def test_two_managers_in_use_are_both_granted(make_repo):
    repo = make_repo({"pom.xml": "", "build.gradle": "", "Makefile": "all:\n\tmvn verify\n\tgradle build\n"})
    repo.run_sayso(*INIT)
    [project] = load_pin(repo.root).projects
    assert (project.manager, {"mvn", "gradle"} <= set(project.allow)) == ("", True)


def test_running_it_again_keeps_a_persons_edits(make_repo):
    repo = make_repo(FILES)
    repo.run_sayso(*INIT)
    repo.write({"sayso.toml": "# mine\n"})
    before = read_files(repo)
    second_result = repo.run_sayso(*INIT)
    assert (second_result.code, read_files(repo)) == (0, before)
    assert "does not list . (go), ui (node)" in second_result.out


def test_without_a_terminal_it_changes_nothing(make_repo):
    repo = make_repo(FILES)
    before = read_files(repo)
    refused = repo.run_sayso("init", "--host", "claude")
    assert (refused.code, "--yes" in refused.err, read_files(repo)) == (3, True, before)


@pytest.mark.parametrize(("keystrokes", "expected_status"), [(b"y\n", 0), (b"\n", 3)])
def test_a_person_at_a_terminal_is_asked_once(make_repo, keystrokes, expected_status):
    repo = make_repo(FILES)
    controller, terminal = pty.openpty()
    os.write(controller, keystrokes)
    command = [sys.executable, "-m", "sayso", "init", "--host", "claude"]
    process = subprocess.run(command, cwd=repo.path, stdin=terminal, capture_output=True, timeout=60)
    os.close(controller)
    os.close(terminal)
    assert (process.returncode, load_pin(repo.root).pinned) == (expected_status, expected_status == 0)


def test_broken_host_settings_stop_it_before_anything_is_written(make_repo):
    repo = make_repo({**FILES, ".gemini/settings.json": "{"})
    before = read_files(repo)
    assert (repo.run_sayso(*INIT).code, read_files(repo)) == (2, before)


def test_removal_directly_after_init_leaves_nothing_behind(make_repo):
    repo = make_repo(FILES)
    before = read_files(repo)
    repo.run_sayso(*INIT)
    assert (repo.run_sayso("init", "--remove", "--yes").code, read_files(repo)) == (0, before)


@pytest.mark.parametrize("is_committed", [True, False])
def test_removal_backs_up_what_git_does_not_have(make_repo, is_committed):
    repo = make_repo(FILES)
    repo.run_sayso("init", "--yes", "--host=opencode")
    paths = ("sayso.toml", ".opencode/plugins/sayso.js")
    edited_files = {path: (repo.path / path).read_text() + "\n\n" for path in paths}
    repo.write(edited_files)
    if is_committed:
        repo.commit()
    state_files = {".sayso/unapplied-1/0.old": "original\n", ".sayso/unknown": "text\n"}
    repo.write(state_files | {".sayso/cache/snapshot": ""})
    result = repo.run_sayso("init", "--remove", "--yes")
    [backup] = repo.path.glob(".git/sayso-backup-*")
    saved = {str(path.relative_to(backup)): path.read_text() for path in backup.rglob("*") if path.is_file()}
    assert saved == (state_files if is_committed else state_files | edited_files) and backup.name in result.out


def test_removal_clears_a_broken_policy_and_leaves_only_the_backup(make_repo):
    repo = make_repo(FILES)
    before = read_files(repo)
    repo.run_sayso(*INIT)
    repo.run_sayso("pin", "--task", "health")
    repo.run_sayso("init", "--remove", "--yes", "--host", "gemini")
    assert load_pin(repo.root).task == "health"
    repo.write({"sayso.toml": "broken ["})
    assert repo.run_sayso("init", "--remove", "--yes").code == 0
    [backup] = repo.path.glob(".git/sayso-backup-*")
    assert (backup / "sayso.toml").read_text() == "broken [" and (backup / ".sayso/ledger.json").exists()
    assert {path: data for path, data in read_files(repo).items() if not path.is_relative_to(backup)} == before


def test_taking_one_hosts_hooks_out_during_a_task_is_no_finding(make_repo):
    repo = make_repo({"go.mod": "module shop\n"})
    repo.run_sayso("init", "--yes", "--host=codex")
    repo.run_sayso("pin", "--task=tidy")
    assert repo.run_sayso("init", "--remove", "--yes", "--host=codex").code == 0
    assert repo.run_sayso("check", "--json").json["findings"] == []
