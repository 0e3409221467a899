import contextlib
import hashlib
import os
import shutil
import subprocess
import time

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from sayso.tree import parallel_filter, snapshot, snapshot_store, snapshot_walk
from tests.faults import MODES, iter_faults

FILES = {".gitignore": "*.log\nbuild/\n.env\n", "a.py": "one\n", "pkg/b.py": "two\n"}


def take_settled_snapshot(repo):
    """A snapshot whose stamps are all old enough to be trusted by the next one."""
    snapshot.take_snapshot(repo.root)
    time.sleep(0.03)
    return take_full_snapshot(repo)


def take_full_snapshot(repo):
    return snapshot.add_ignored(repo.root, snapshot.take_snapshot(repo.root))


def list_changes(repo, before):
    return [(change.path, change.status, change.ignored) for change in take_full_snapshot(repo).changes_since(before)]


def test_an_untouched_tree_is_not_read_again(make_repo, monkeypatch):
    repo = make_repo(FILES)
    before = take_settled_snapshot(repo)
    monkeypatch.setattr(snapshot_walk, "_hash_file", None)
    monkeypatch.setenv("PATH", "")
    assert snapshot.take_snapshot(repo.root).digest == before.digest


def test_a_check_shared_among_processes_sees_every_change(make_repo, monkeypatch):
    monkeypatch.setattr(snapshot_walk, "MIN_FILES_PER_PROCESS", 1)
    monkeypatch.setattr(parallel_filter, "get_process_count", lambda: 3)
    repo = make_repo({f"p{number}/m.py": "one\n" for number in range(9)})
    before = take_settled_snapshot(repo)
    assert list_changes(repo, before) == []
    repo.write({f"p{number}/m.py": "two\n" for number in range(3)} | {"p3/new.py": ""})
    shutil.rmtree(repo.path / "p4")
    assert [change[:2] for change in list_changes(repo, before)] == [
        *((f"p{number}/m.py", "modified") for number in range(3)),
        ("p3/new.py", "added"),
        ("p4/m.py", "deleted"),
    ]


def test_the_digest_depends_on_content_alone(make_repo):
    first, second = make_repo(FILES), make_repo({"a.py": "zero\n"})
    snapshot.take_snapshot(second.root)
    second.write(FILES | {"x.log": "", "logs/y.log": "", "pkg/__pycache__/b.pyc": ""})
    (second.path / "empty").mkdir()
    assert snapshot.take_snapshot(first.root).digest == snapshot.take_snapshot(second.root).digest


@pytest.mark.parametrize("flag", [None, "--assume-unchanged", "--skip-worktree"])
def test_an_edit_with_its_size_and_mtime_restored_is_seen_whatever_the_index_says(make_repo, flag):
    repo = make_repo(FILES)
    if flag:
        repo.run_git("update-index", flag, "a.py")
    before, times = take_settled_snapshot(repo), os.stat(repo.path / "a.py")
    repo.write({"a.py": "eno\n"})
    os.utime(repo.path / "a.py", ns=(times.st_atime_ns, times.st_mtime_ns))
    assert list_changes(repo, before) == [("a.py", "modified", False)]


def test_edits_within_one_clock_tick_are_all_seen(make_repo):
    repo = make_repo(FILES)
    digests = set()
    for number in range(10, 40):
        repo.write({"a.py": str(number)})
        digests.add(snapshot.take_snapshot(repo.root).digest)
    assert len(digests) == 30


def test_modes_links_deletions_and_odd_names(make_repo):
    repo = make_repo(FILES)
    (repo.path / "link").symlink_to("a.py")
    before = take_settled_snapshot(repo)
    (repo.path / "a.py").chmod(0o755)
    (repo.path / "link").unlink()
    (repo.path / "link").symlink_to("pkg")
    shutil.rmtree(repo.path / "pkg")
    repo.write({"pkg": "now a file", "caf\u00e9 \n.py": ""})
    os.mkfifo(repo.path / "pipe")
    assert [row[:2] for row in list_changes(repo, before)] == [
        ("a.py", "modified"),
        ("caf\u00e9 \n.py", "added"),
        ("link", "modified"),
        ("pipe", "added"),
        ("pkg", "added"),
        ("pkg/b.py", "deleted"),
    ]


def test_a_touch_is_no_change(make_repo):
    repo = make_repo(FILES)
    before = take_settled_snapshot(repo)
    repo.write({"a.py": "one\n"})
    assert list_changes(repo, before) == []


def test_ignored_files_are_seen_and_kept_out_of_the_digest(make_repo):
    repo = make_repo(FILES)
    repo.write({".env": "A=1\n", "build/out.js": "1"})
    before = take_settled_snapshot(repo)
    repo.write({".env": "A=2\n", "build/out.js": "2"})
    assert list_changes(repo, before) == [(".env", "modified", True), ("build/out.js", "modified", True)]
    assert take_full_snapshot(repo).digest == before.digest
    assert snapshot.take_snapshot(repo.root).list_ignored_paths() == [".env", "build/"]


def test_a_source_file_beside_ignored_ones_is_not_hidden(make_repo):
    repo = make_repo(FILES)
    repo.write({"logs/a.log": ""})
    before = take_settled_snapshot(repo)
    repo.write({"logs/rotate.py": ""})
    assert list_changes(repo, before) == [("logs/rotate.py", "added", False)]


@pytest.mark.parametrize("unignore", ["rules", "force"])
def test_a_file_that_stops_being_ignored_counts(make_repo, unignore):
    repo = make_repo(FILES)
    repo.write({"build/tool.py": ""})
    take_settled_snapshot(repo)
    repo.write({".gitignore": ""}) if unignore == "rules" else repo.run_git("add", "-f", "build/tool.py")
    assert snapshot.take_snapshot(repo.root).get_entry("build/tool.py").ignored is False


def test_an_edit_to_a_named_excludes_file_is_heeded(make_repo, tmp_path):
    repo, rules = make_repo(FILES), tmp_path / "my-ignores"
    rules.write_text("notes.py\n")
    repo.run_git("config", "core.excludesFile", str(rules))
    repo.write({"notes.py": ""})
    assert take_settled_snapshot(repo).get_entry("notes.py").ignored
    rules.write_text("")
    assert not snapshot.take_snapshot(repo.root).get_entry("notes.py").ignored


PATHS = ("a.py", "x.log", "build", "build/out", "pkg", "pkg/b.py", "pkg/y.log", "new/deep/c.py", "new/deep/z.log")
STEPS = st.one_of(
    st.tuples(st.sampled_from(("write", "remove", "link", "track")), st.sampled_from(PATHS)),
    st.tuples(st.sampled_from(("*.log", "!*.log", "deep/", "*", "*.py", "")), st.sampled_from(("", "pkg/", "new/"))),
)


def apply_step(repo, action, name):
    path = repo.path / name
    with contextlib.suppress(OSError, subprocess.CalledProcessError):
        if action == "track":
            repo.run_git("add", "-f", name)
        elif action == "remove":
            shutil.rmtree(path) if path.is_dir() and not path.is_symlink() else path.unlink()
        elif action == "link":
            path.symlink_to("nowhere")
        elif action == "write":
            repo.write({name: os.urandom(4)})
        else:
            repo.write({f"{name}.gitignore": action})


@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(STEPS, min_size=4, max_size=10))
def test_after_any_history_it_agrees_with_git_and_the_disk(make_repo, steps):
    repo = make_repo(FILES)
    for step in steps:
        apply_step(repo, *step)
        time.sleep(0.025)
        now = snapshot.take_snapshot(repo.root)
        listed = repo.run_git("ls-files", "-z", "--cached", "--others", "--exclude-standard").split("\0")[:-1]
        files = {name for name in listed if (repo.path / name).is_symlink() or (repo.path / name).is_file()}
        entries = {name: entry for name, entry in now.iter_entries() if not entry.ignored}
        assert entries.keys() == files
        for name in (name for name, entry in entries.items() if entry.kind == "file"):
            assert entries[name].sha256 == hashlib.sha256((repo.path / name).read_bytes()).hexdigest()
        assert all(os.path.lexists(repo.path / name) for name in now.list_ignored_paths())


def test_a_huge_ignored_directory_is_summarised(make_repo, monkeypatch):
    monkeypatch.setattr(snapshot_walk, "HUGE_DIRECTORY_ENTRIES", 5)
    repo = make_repo(FILES)
    repo.write({f"build/{number}": "" for number in range(9)})
    before = take_settled_snapshot(repo)
    assert list(before.summaries) == ["build/"] and "build/" not in before.directories
    repo.write({"build/more": ""})
    assert list_changes(repo, before) == [("build/", "modified", True)]


def test_a_submodule_is_walked_by_its_own_ignore_rules(make_repo):
    inner, repo = make_repo({".gitignore": "*.o\n", "lib.c": "1"}), make_repo(FILES)
    repo.run_git("-c", "protocol.file.allow=always", "submodule", "add", "-q", inner.root, "lib")
    before = take_settled_snapshot(repo)
    repo.write({"lib/lib.c": "2", "lib/lib.o": ""})
    assert list_changes(repo, before) == [("lib/lib.c", "modified", False), ("lib/lib.o", "added", True)]


def test_a_linked_worktree_has_its_own_snapshot_even_inside_the_repo(make_repo):
    repo = make_repo(FILES)
    before = take_settled_snapshot(repo)
    repo.run_git("worktree", "add", "-q", "trees/other")
    assert snapshot.take_snapshot(f"{repo.root}/trees/other").digest == before.digest
    repo.write({"trees/other/a.py": "theirs"})
    assert snapshot.take_snapshot(f"{repo.root}/trees/other").digest != before.digest
    assert snapshot.take_snapshot(repo.root).digest == before.digest


@pytest.mark.parametrize("has_git", [True, False])
def test_no_commits_and_no_git(make_repo, has_git):
    repo = make_repo({"a.py": "one\n"})
    digest = snapshot.take_snapshot(repo.root).digest
    shutil.rmtree(repo.path / ".git")
    if has_git:
        repo.run_git("init", "-q")
    repo.write({"__pycache__/a.pyc": ""})
    assert snapshot.take_snapshot(repo.root).digest == digest


def test_gits_files_are_left_alone(make_repo):
    repo = make_repo(FILES)
    repo.write({"a.py": "edited", "new.py": ""})

    def get_git_file_mtimes():
        return {path: path.stat().st_mtime_ns for path in (repo.path / ".git").rglob("*")}

    before = get_git_file_mtimes()
    take_full_snapshot(repo)
    assert get_git_file_mtimes() == before


@pytest.mark.parametrize(
    "damage",
    [lambda data: data[:-9], lambda data: data[:-1] + b"?", lambda data: b""],
    ids=["truncated", "altered", "emptied"],
)
def test_a_damaged_cache_is_rebuilt_and_a_damaged_tree_is_lost(make_repo, damage):
    repo = make_repo(FILES)
    before = take_settled_snapshot(repo)
    name = snapshot.save_snapshot(repo.root, snapshot.take_snapshot(repo.root))
    assert snapshot.load_snapshot(repo.root, name).digest == before.digest
    for path in (repo.path / ".sayso/cache/snapshot", repo.path / ".sayso/trees" / name):
        path.write_bytes(damage(path.read_bytes()))
    assert snapshot.take_snapshot(repo.root).digest == before.digest
    assert snapshot.load_snapshot(repo.root, name) is None


def test_old_trees_are_pruned(make_repo, monkeypatch):
    monkeypatch.setattr(snapshot_store, "MAX_STORED_TREES", 2)
    repo = make_repo(FILES)
    for number in range(4):
        repo.write({"a.py": str(number)})
        snapshot.save_snapshot(repo.root, snapshot.take_snapshot(repo.root))
    assert len(os.listdir(repo.path / ".sayso/trees")) == 2


@pytest.mark.parametrize("mode", MODES)
def test_a_fault_at_any_write_leaves_the_next_snapshot_true(make_repo, mode):
    repo, expected = make_repo(FILES), snapshot.take_snapshot(make_repo(FILES | {"a.py": "new\n"}).root).digest

    def edit():
        repo.write({"a.py": "old\n"})
        snapshot.take_snapshot(repo.root)
        repo.write({"a.py": "new\n"})

    for _ in iter_faults(mode, edit, lambda _: snapshot.save_snapshot(repo.root, snapshot.take_snapshot(repo.root))):
        name = snapshot.save_snapshot(repo.root, snapshot.take_snapshot(repo.root))
        assert snapshot.load_snapshot(repo.root, name).digest == expected
