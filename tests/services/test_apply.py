import json
import shutil
import subprocess
import sys

import pytest

from sayso.config.load import load_pin
from sayso.errors import SaysoError
from sayso.runner.atomic_apply import try_lock_apply
from sayso.services.apply import apply_patch
from sayso.services.run import RunOptions
from tests.faults import iter_faults
from tests.runner.helpers import APP, TESTS, format_policy
from tests.trace.stored import read_stored

PINNED = APP | {"sayso.toml": format_policy(TESTS)}
GOOD, BAD = {"app/limits.py": "BURST = 6\n"}, {"app/limits.py": "BURST = 0\n"}


def apply_yes(repo, patch):
    return repo.run_sayso("apply", "--json", "--yes", "-", stdin=patch)


def test_a_verified_patch_is_applied_beside_uncommitted_work_and_counts_as_evidence(make_repo):
    repo = make_repo(PINNED)
    patch = repo.create_patch(GOOD | {"app/new.py": ""})
    repo.write({"README.md": "staged\n"})
    repo.run_git("add", "README.md")
    repo.write({"README.md": "unstaged\n", "notes.py": ""})
    assert apply_yes(repo, patch).code == 0
    assert repo.run_git("status", "--porcelain").splitlines() == [
        "MM README.md",
        " M app/limits.py",
        "?? app/new.py",
        "?? notes.py",
    ]
    assert [record["state"] for record in read_stored(repo.root, "apply")] == ["proposed", "allowed", "applied"]
    assert repo.run_sayso("check").code == 0


@pytest.mark.parametrize(
    ("files", "status", "expected_message", "ran"),
    [
        pytest.param(BAD, 1, "0 not greater than 0", True, id="failing-test"),
        pytest.param({"app/limits.py": "import invented\n"}, 1, "invented", False, id="unknown-import"),
        pytest.param(
            {"app/limits.py": "import os\nBURST = os.environ['BURST_SIZE']\n"},
            3,
            "BURST_SIZE",
            False,
            id="unknown-env-key",
        ),
        pytest.param({"sayso.toml": format_policy()}, None, "sayso.toml", False, id="policy-edit"),
    ],
)
def test_a_rejected_patch_changes_nothing(make_repo, files, status, expected_message, ran):
    repo = make_repo(PINNED)
    result = apply_yes(repo, repo.create_patch(files))
    assert result.code in ([status] if status else [1, 3]) and expected_message in result.json["replay"]
    assert repo.run_git("status", "--porcelain") == "" and bool(read_stored(repo.root, "run")) is ran


def test_a_failure_on_the_scratch_copy_says_nothing_about_the_real_tree(make_repo):
    repo = make_repo(PINNED | {"app/other.py": ""})
    patch = repo.create_patch(BAD)
    repo.write({"app/other.py": "A = 1\n"})
    assert (repo.run_sayso("run").code, apply_yes(repo, patch).code, repo.run_sayso("check").code) == (0, 1, 0)


@pytest.mark.parametrize(
    ("extra_policy", "files", "status"),
    [("", {"README.md": "new\n"}, 3), ("auto_apply = true", {"README.md": "new\n"}, 0), ("auto_apply = true", GOOD, 3)],
    ids=["leaf-a-by-default", "leaf-a-with-auto-apply", "leaf-b-with-auto-apply"],
)
def test_only_leaf_a_is_applied_unconfirmed_and_only_if_the_policy_says_so(make_repo, extra_policy, files, status):
    repo = make_repo(APP | {"sayso.toml": format_policy(TESTS, extra=extra_policy)})
    assert repo.run_sayso("apply", "-", stdin=repo.create_patch(files)).code == status
    assert bool(repo.run_git("status", "--porcelain")) is (status == 0)


@pytest.mark.parametrize("edited", ["app/limits.py", "app/__init__.py"])
def test_an_edit_made_while_it_waits_is_kept_and_the_patch_is_not_applied(make_repo, edited):
    repo = make_repo(PINNED)

    def edit_then_agree(_):
        repo.write({edited: "MINE = 1\n"})
        return True

    with pytest.raises(SaysoError, match=f"{edited} changed while"):
        apply_patch(repo.root, load_pin(repo.root), repo.create_patch(GOOD).encode(), edit_then_agree, RunOptions())
    assert (
        repo.run_git("status", "--porcelain") == f" M {edited}\n" and (repo.path / edited).read_text() == "MINE = 1\n"
    )


def test_a_patch_never_overwrites_an_ignored_file(make_repo):
    repo = make_repo(PINNED)
    patch = repo.create_patch({"local.db": "theirs\n"})
    repo.write({"local.db": "mine\n"})
    assert apply_yes(repo, patch).code == 2 and (repo.path / "local.db").read_text() == "mine\n"


def test_checks_see_ignored_files_and_cannot_damage_them(make_repo):
    test = (
        APP["tests/test_limits.py"]
        + "        self.assertEqual(open('a.db').read(), 'mine')\n        open('a.db', 'w')\n"
    )
    repo = make_repo(PINNED | {"tests/test_limits.py": test})
    patch = repo.create_patch(GOOD)
    repo.write({"a.db": "mine"})
    assert apply_yes(repo, patch).code == 0 and (repo.path / "a.db").read_text() == "mine"


def test_the_run_counts_whatever_ignored_paths_the_copy_only_links_to(make_repo):
    repo = make_repo(PINNED | {".gitignore": ".env\n*.db\nmy env/\n"})
    patch = repo.create_patch(GOOD)
    repo.write({".env": "A=1\n", "my env/pyvenv.cfg": "", "gone.db": ""})
    repo.run_sayso("run")
    repo.write({"gone.db": None})
    assert (apply_yes(repo, patch).code, repo.run_sayso("check").code) == (0, 0)
    repo.write({".env": "A=2\n"})
    assert "evidence-stale" in repo.run_sayso("check").out


def test_a_failure_names_the_real_files(make_repo):
    repo = make_repo(PINNED)
    assert f'"{repo.root}/tests/test_limits.py"' in apply_yes(repo, repo.create_patch(BAD)).json["replay"]


def test_under_a_git_hooks_variables_the_index_and_the_remote_are_left_alone(make_repo, monkeypatch):
    repo = make_repo(PINNED)
    patch = repo.create_patch(GOOD)
    repo.run_git("remote", "add", "origin", "../elsewhere")
    repo.write({"README.md": "staged\n"})
    repo.run_git("add", "README.md")
    for key, path in {"GIT_DIR": ".git", "GIT_WORK_TREE": ".", "GIT_INDEX_FILE": ".git/index"}.items():
        monkeypatch.setenv(key, str(repo.path / path))
    assert apply_yes(repo, patch).code == 0
    assert (repo.run_git("diff", "--cached", "--name-only"), repo.run_git("remote")) == ("README.md\n", "origin\n")


def test_two_applies_do_not_mix(make_repo):
    repo = make_repo(PINNED)
    with try_lock_apply(repo.root):
        assert "another `sayso apply`" in apply_yes(repo, repo.create_patch(GOOD)).json["error"]


FINDER = """import sys
from importlib.util import spec_from_file_location
class Finder:
    def find_spec(name, path=None, target=None):
        return spec_from_file_location(name, {init!r}) if name == "app" else None
sys.meta_path.append(Finder)
"""


@pytest.mark.parametrize("installed_by", ["path", "finder", "PYTHONPATH", "copy"])
def test_an_installed_project_imports_the_patched_code(make_repo, monkeypatch, installed_by):
    files = {name.replace("app/", "src/app/"): text for name, text in APP.items()}
    repo = make_repo(files | {".gitignore": ".venv\n", "sayso.toml": format_policy(".venv/bin/python -m unittest")})
    bad, good = (repo.create_patch({"src/app/limits.py": f"BURST = {burst}\n"}) for burst in (0, 6))
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", repo.path / ".venv"], check=True)
    site = next(repo.path.glob(".venv/lib/*/site-packages"))
    (site / "finder.py").write_text(FINDER.format(init=f"{repo.root}/src/app/__init__.py"))
    (site / "app.pth").write_text({"path": f"{repo.root}/src", "finder": "import finder"}.get(installed_by, ""))
    if installed_by == "copy":
        shutil.copytree(repo.path / "src/app", site / "app")
        (site / "app-1.dist-info").mkdir()
        (site / "app-1.dist-info/direct_url.json").write_text(json.dumps({"url": repo.path.as_uri()}))
    if installed_by == "PYTHONPATH":
        monkeypatch.setenv("PYTHONPATH", f"{repo.root}/src")
    assert "0 not greater than 0" in apply_yes(repo, bad).json["replay"]
    assert apply_yes(repo, good).code == 0


@pytest.mark.skipif(not shutil.which("node"), reason="node is not installed")
def test_a_linked_workspace_package_is_the_patched_one(make_repo):
    test = "require('node:test')('burst', () => require('node:assert').ok(require('@app/limits').burst))\n"
    repo = make_repo(
        {
            ".gitignore": "node_modules\n",
            "sayso.toml": format_policy("node --test", stack="node", manager="npm"),
            "package.json": json.dumps({"workspaces": ["limits"]}),
            "limits/package.json": json.dumps({"name": "@app/limits"}),
            "limits/index.js": "exports.burst = 5\n",
            "burst.test.js": test,
        }
    )
    bad, good = (repo.create_patch({"limits/index.js": f"exports.burst = {burst}\n"}) for burst in (0, 6))
    (repo.path / "node_modules/@app").mkdir(parents=True)
    (repo.path / "node_modules/@app/limits").symlink_to("../../limits")
    assert (apply_yes(repo, bad).code, apply_yes(repo, good).code) == (1, 0)


@pytest.mark.parametrize("mode", ["kill", "full"])
def test_the_whole_verb_survives_a_fault_at_any_write(make_repo, mode):
    repo = make_repo({"a.md": "a\n", "b.md": "b\n", "sayso.toml": format_policy()})
    patch = repo.create_patch({"a.md": "patched\n", "b.md": "patched\n"})
    before, after = ["a\n", "b\n"], ["patched\n"] * 2

    def read_files():
        return [(repo.path / name).read_text() for name in ("a.md", "b.md")]

    def call(_):
        assert (apply_yes(repo, patch).code == 0) is (read_files() == after)

    call(None)
    for _ in iter_faults(mode, lambda: repo.write({"a.md": "a\n", "b.md": "b\n"}), call):
        assert repo.run_sayso("run").code == 2
        assert read_files() in (before, after)
