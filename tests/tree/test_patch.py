import os
import subprocess

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from sayso.errors import SaysoError
from sayso.tree import patch as patches
from sayso.tree.patch import parse_patch

OLD = "one\ntwo\n\nthree\ncafé\nfive\n"
NEW = "one\ntwo\n\n3\nfour\ncafé\nfive\n"
FILES = {"app/a.txt": OLD, "b.txt": "bee\n"}
EDITS = {"app/a.txt": NEW, "app/new.txt": "fresh\n"}
EXPECTED = {name: text.encode() for name, text in EDITS.items()}


def apply_patch(repo, patch):
    change = parse_patch(repo.root, patch.encode() if isinstance(patch, str) else patch)
    return {path: blob and blob.data for path, blob in change.after.blobs.items()}


@pytest.fixture
def repo(make_repo):
    return make_repo(FILES)


SERIALIZERS = {
    "plain": str.encode,
    "bom": lambda text: text.encode("utf-8-sig"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "utf-16 without a mark": lambda text: text.encode("utf-16-le"),
    "latin-1": lambda text: text.encode("latin-1"),
    "no final newline": lambda text: text.rstrip("\n").encode(),
    "trailing spaces stripped": lambda text: text.replace("\n \n", "\n\n").encode(),
    "fenced in prose": lambda text: f"Here:\n\n```diff\n{text}```\n\n- a list\n+ more\n".encode(),
    "followed by a list": lambda text: f"{text}\n- a list item\n".encode(),
    "indented": lambda text: "".join(f"   {line}\n" for line in f"```\n{text}```".splitlines()).encode(),
    "undercounted": lambda text: text.replace("@@ -1,6 +1,7 @@", "@@ -1,2 +1,2 @@").encode(),
    "overcounted": lambda text: text.replace("@@ -1,6 +1,7 @@", "@@ -1,60 +1,70 @@").encode(),
    "no line numbers": lambda text: text.replace("@@ -1,6 +1,7 @@", "@@").encode(),
}


@pytest.mark.parametrize("form", SERIALIZERS)
def test_a_patch_means_the_same_however_it_was_saved(repo, form):
    assert apply_patch(repo, SERIALIZERS[form](repo.create_patch(EDITS))) == EXPECTED


@pytest.mark.parametrize(
    "command",
    [
        "diff --no-prefix HEAD^ HEAD",
        "diff --color=always HEAD^ HEAD",
        "diff -U0 HEAD^ HEAD",
        "diff --src-prefix=i/ --dst-prefix=w/ HEAD^ HEAD",
        "format-patch -1 --stdout",
        "show",
    ],
)
def test_every_git_dialect_means_the_same(repo, command):
    repo.write(EDITS)
    repo.commit("subject\n\n- a list\n+ in the message")
    patch = repo.run_git(*command.split())
    repo.run_git("reset", "-q", "--hard", "HEAD^")
    assert apply_patch(repo, patch) == EXPECTED


@pytest.mark.parametrize(
    "new",
    [
        pytest.param("a\nNEW\n}\nb\n}\n", id="insert"),
        pytest.param("a\nb\n}\n", id="delete"),
        pytest.param("NEW\na\n}\nb\n}\n", id="prepend"),
        pytest.param("a\n}\nb\n}\nNEW\n", id="append"),
    ],
)
def test_a_hunk_with_no_context_lands_at_its_line(make_repo, new):
    repo = make_repo({"f": "a\n}\nb\n}\n"})
    repo.write({"f": new})
    patch = repo.run_git("diff", "-U0")
    repo.run_git("checkout", ".")
    assert apply_patch(repo, patch) == {"f": new.encode()}


def test_hunks_with_no_line_numbers_apply_in_order(make_repo):
    repo = make_repo({"f": "x\nsame\ny\n1\n2\n3\n4\n5\nx\nsame\ny\n"})
    patch = "--- a/f\n+++ b/f\n@@\n 1\n-2\n-3\n-4\n 5\n@@\n x\n-same\n+other\n y\n"
    assert apply_patch(repo, patch) == {"f": b"x\nsame\ny\n1\n5\nx\nother\ny\n"}


def test_plain_diff_of_two_directories(repo, make_repo):
    other = make_repo({**FILES, **EDITS})
    other.write({"b.txt": None})
    command = ["diff", "-ruN", "-x", ".git", repo.path.name, other.path.name]
    patch = subprocess.run(command, cwd=repo.path.parent, capture_output=True).stdout
    assert apply_patch(repo, patch) == {**EXPECTED, "b.txt": None}


def test_a_series_builds_on_its_own_earlier_commits(repo):
    for edits in (EDITS, {"app/new.txt": "fresher\n"}):
        repo.write(edits)
        repo.commit()
    patch = repo.run_git("format-patch", "-2", "--stdout")
    repo.run_git("reset", "-q", "--hard", "HEAD~2")
    assert apply_patch(repo, patch) == {**EXPECTED, "app/new.txt": b"fresher\n"}


def test_codex_envelope(repo):
    patch = (
        "*** Begin Patch\n*** Update File: app/a.txt\n@@ two\n \n-three\n+3\n+four\n café\n"
        f"*** Add File: {repo.root}/app/new.txt\n+fresh\n*** Delete File: b.txt\n*** End Patch\n"
    )
    assert apply_patch(repo, patch) == {**EXPECTED, "b.txt": None}


def test_binary_parts_quoted_names_renames_and_modes(make_repo):
    repo = make_repo({"logo.bin": b"\0\1\2" * 50, "gone.bin": b"\0\7", "old name.txt": OLD, "run": "x\n"})
    (repo.path / "run").chmod(0o755)
    edits = {"logo.bin": b"\0\1\3" * 50, "new.bin": b"\0\0\5", 'é "q".txt': b"x", "empty": b"", "gone.bin": None}
    edits |= {"old name.txt": None, "new name.txt": OLD.encode()}
    change = parse_patch(repo.root, repo.create_patch(edits).encode())
    assert {path: change.after.read(path) for path in edits} == edits
    assert ("old name.txt", "new name.txt") in change.files
    assert change.after.get_mode("run") == "100755"


def test_line_ends_follow_the_file(make_repo):
    repo = make_repo({"a.txt": "one\r\ntwo\r\n"})
    patch = repo.create_patch({"a.txt": "one\r\n2\r\n"})
    assert apply_patch(repo, patch) == apply_patch(repo, patch.replace("\r", "")) == {"a.txt": b"one\r\n2\r\n"}


def test_a_file_may_become_a_link_or_a_directory(repo):
    (repo.path / "b.txt").unlink()
    (repo.path / "b.txt").symlink_to("app/a.txt")
    assert parse_patch(repo.root, repo.create_patch({}).encode()).after.get_mode("b.txt") == "120000"
    assert apply_patch(repo, repo.create_patch({"b.txt": None, "b.txt/in": "x\n"})) == {
        "b.txt": None,
        "b.txt/in": b"x\n",
    }


@pytest.mark.parametrize(
    ("patch", "cause"),
    [
        pytest.param("", "is empty", id="empty"),
        pytest.param("not a diff\n", "holds no diff", id="prose"),
        pytest.param(
            "--- a/b.txt\n+++ b/b.txt\n@@ -1 +1 @@\n-wasp\n+ant\n", "line 1 of b.txt does not match", id="mismatch"
        ),
        pytest.param(
            "--- a/c.txt\n+++ b/c.txt\n@@ -1 +1 @@\n-bee\n+ant\n", "c.txt, which does not exist", id="missing-file"
        ),
        pytest.param("--- /dev/null\n+++ b/b.txt\n@@ -0,0 +1 @@\n+ant\n", "already exists", id="existing-file"),
        pytest.param("--- /dev/null\n+++ b/../out.txt\n@@ -0,0 +1 @@\n+ant\n", "outside the repo", id="parent-path"),
        pytest.param("--- /dev/null\n+++ /etc/out.txt\n@@ -0,0 +1 @@\n+ant\n", "outside the repo", id="absolute-path"),
        pytest.param(
            "--- /dev/null\n+++ b/.git/hooks/pre-commit\n@@ -0,0 +1 @@\n+ant\n", "own state", id="git-directory"
        ),
        pytest.param("--- /dev/null\n+++ b/out/x\n@@ -0,0 +1 @@\n+ant\n", "beyond the symbolic link", id="below-link"),
        pytest.param(
            "*** Begin Patch\n*** Add File: out/x\n+ant\n*** End Patch\n",
            "beyond the symbolic link",
            id="codex-below-link",
        ),
        pytest.param(
            "--- a/b.txt\n+++ b/b.txt\n@@ -1 +1,2 @@\n bee\n+ant\nstray\n+hidden\n",
            "interrupts a hunk",
            id="stray-line",
        ),
        pytest.param("@@ -1 +1 @@\n-bee\n+ant\n", "name its file", id="no-header"),
        pytest.param("diff --git a/b.txt b/b.txt\nindex 1..2 100644\n", "cut short", id="no-hunks"),
        pytest.param("*** Begin Patch\n*** Add File: x\n+ant\n", "cut short", id="codex-truncated"),
        pytest.param(
            "*** Begin Patch\n*** Update File: b.txt\n-wasp\n+ant\n*** End Patch\n",
            "no lines like",
            id="codex-mismatch",
        ),
    ],
)
def test_bad_input_is_refused_with_its_cause(repo, patch, cause):
    os.symlink("..", repo.path / "out")
    result = repo.run_sayso("gate", "--json", "-", stdin=patch)
    assert result.code == 2
    assert cause in result.json["error"]


def test_a_patch_past_the_limit_is_refused(repo, monkeypatch):
    patch = repo.create_patch(EDITS)
    monkeypatch.setattr(patches, "MAX_PATCH_BYTES", len(patch.encode()))
    assert apply_patch(repo, patch) == EXPECTED
    with pytest.raises(SaysoError, match="over the limit"):
        apply_patch(repo, patch + "\n")


def test_works_without_git(tmp_path):
    (tmp_path / "b.txt").write_text("bee\n")
    change = parse_patch(str(tmp_path), b"--- b.txt.orig\n+++ b.txt\n@@ -1 +1 @@\n-bee\n+ant\n")
    assert change.after.search(["ANT"]) == ["b.txt"]


PATCH_LINES = [
    "diff --git a/b.txt b/b.txt", "--- a/b.txt", "+++ b/b.txt", "--- /dev/null", "+++ /dev/null", "@@ -1 +1 @@", "@@",
    "@@ -0,0 +1 @@", "-bee", " bee", "+planted", "", "-- ", "```", "\\ No newline at end of file", "new mode 120000",
    "rename from b.txt", "rename to c", "GIT binary patch", "literal 3", "*** Begin Patch", "*** Update File: b.txt",
    "*** End Patch", '+++ "b/\\x"', "deleted file mode 100644", "+++ b/\0",
]  # fmt: skip


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=300)
@given(
    start=st.sampled_from(["", "--- a/b.txt\n+++ b/b.txt\n@@ -1 +1 @@\n", "*** Begin Patch\n*** Update File: b.txt\n"]),
    lines=st.lists(st.sampled_from(PATCH_LINES) | st.text(max_size=5), max_size=12),
)
def test_any_input_is_applied_or_refused(repo, start, lines):
    try:
        assert apply_patch(repo, start + "\n".join(lines))
    except SaysoError as error:
        assert "patch" in str(error) or "input" in str(error)
