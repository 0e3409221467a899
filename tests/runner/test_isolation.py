"""A check of a rejected patch cannot change the work tree, with an overlay mount or without one."""

import os
import shutil
import signal
import subprocess
import sys

import pytest

from sayso.errors import SaysoError
from sayso.runner import scratch, tree_copier
from sayso.runner.isolation import FileCloner, find_overlay_wrapper
from tests.runner.helpers import APP, TESTS, format_policy

IGNORED_FILES = {
    ".env": "MODE=original\n",
    "data/orders.csv": "original\n",
    "node_modules/left-pad/index.js": "original\n",
    "node_modules/@scope/name/index.js": "original\n",
    ".venv/pyvenv.cfg": "",
    ".venv/lib/module.py": "original\n",
}
PROJECT = APP | {".gitignore": ".env\ndata/\nnode_modules/\n.venv/\n*.link\n", "sayso.toml": format_policy(TESTS)}


@pytest.fixture
def overlay_wrapper(tmp_path):
    (tmp_path / "lower/build").mkdir(parents=True)
    wrapper = find_overlay_wrapper(f"{tmp_path}/lower", f"{tmp_path}/layers", f"{tmp_path}/lower/build")
    return wrapper or pytest.skip("this system cannot mount an overlay")


@pytest.fixture(params=["overlay", "copy"])
def isolation_mode(request, monkeypatch):
    monkeypatch.setattr(tree_copier, "MAX_COPIED_IGNORED_BYTES", 0)
    if request.param == "overlay":
        request.getfixturevalue("overlay_wrapper")
    else:
        monkeypatch.setattr(scratch, "find_overlay_wrapper", lambda *_: ())
    return request.param


def create_writing_patch(repo, paths, *, passes):
    source = f"""import pathlib
import unittest


class Writes(unittest.TestCase):
    def test_writes(self):
        for path in map(pathlib.Path, {paths!r}):
            self.assertIn("original", path.read_text())
            path.write_text("original, then overwritten")
        self.assertTrue({passes}, "every write succeeded")
"""
    return repo.create_patch({"tests/test_writes.py": source})


@pytest.mark.parametrize("passes", [False, True])
def test_checks_can_write_ignored_files_and_links_without_changing_them(make_repo, tmp_path, isolation_mode, passes):
    repo = make_repo(PROJECT)
    paths = [path for path, content in IGNORED_FILES.items() if content]
    links = ["absolute.link", "aliased.link/orders.csv", "data/inner.link", "../alias/data/orders.csv"]
    patch = create_writing_patch(repo, paths + links, passes=passes)
    repo.write(IGNORED_FILES)
    (tmp_path / "alias").symlink_to(repo.path)
    (repo.path / "absolute.link").symlink_to(repo.path / "data/orders.csv")
    (repo.path / "aliased.link").symlink_to(tmp_path / "alias/data")
    (repo.path / "data/inner.link").symlink_to(tmp_path / "alias/.env")
    result = repo.run_sayso("apply", "--yes", "--json", "-", stdin=patch)
    assert result.code == (0 if passes else 1)
    assert passes or "every write succeeded" in result.json["replay"]
    assert {path: (repo.path / path).read_text() for path in IGNORED_FILES} == IGNORED_FILES


def test_an_env_file_that_links_out_of_the_repo_is_not_written(make_repo, tmp_path, isolation_mode):
    repo = make_repo(PROJECT)
    patch = create_writing_patch(repo, [".env"], passes=True)
    (tmp_path / "shared.env").write_text("MODE=original\n")
    (repo.path / ".env").symlink_to(tmp_path / "shared.env")
    assert repo.run_sayso("apply", "--yes", "-", stdin=patch).code == 0
    assert (tmp_path / "shared.env").read_text() == "MODE=original\n"


def test_a_script_of_a_virtual_environment_does_not_write_to_the_original(make_repo, isolation_mode):
    repo = make_repo(PROJECT | {"sayso.toml": format_policy(".venv/bin/tool")})
    patch = repo.create_patch({"app/limits.py": "BURST = 6\n"})
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", repo.path / ".venv"], check=True)
    script = "import sys\nopen(sys.prefix + '/installed', 'w')\nsys.exit('wrote to the prefix')\n"
    repo.write({".venv/bin/tool": f"#!{repo.root}/.venv/bin/python\n{script}"})
    (repo.path / ".venv/bin/tool").chmod(0o755)
    assert "wrote to the prefix" in repo.run_sayso("apply", "--yes", "--json", "-", stdin=patch).json["replay"]
    assert not (repo.path / ".venv/installed").exists()


def test_a_fixture_sees_what_a_check_wrote_to_a_large_directory(make_repo, isolation_mode):
    check = f'{{command = "{TESTS}", world = "world.json"}}'
    world = '{"file_contains": {"data/orders.csv": ["overwritten"]}}'
    repo = make_repo(PROJECT | {"sayso.toml": format_policy(check), "world.json": world})
    patch = create_writing_patch(repo, ["data/orders.csv"], passes=True)
    repo.write(IGNORED_FILES)
    assert repo.run_sayso("apply", "--yes", "-", stdin=patch).code == 0
    assert (repo.path / "data/orders.csv").read_text() == "original\n"


def test_the_overlay_persists_between_commands_and_exempts_the_writable_directory(tmp_path, overlay_wrapper):
    subprocess.run([*overlay_wrapper, "touch", tmp_path / "lower/new", tmp_path / "lower/build/new"], check=True)
    assert subprocess.run([*overlay_wrapper, "test", "-f", tmp_path / "lower/new"]).returncode == 0
    assert not (tmp_path / "lower/new").exists() and (tmp_path / "lower/build/new").exists()


def test_the_overlay_wrapper_preserves_the_environment_and_signal_dispositions(overlay_wrapper):
    assert subprocess.check_output([*overlay_wrapper, "/usr/bin/env"], env={"A": "b=c"}) == b"A=b=c\n"
    assert subprocess.run([*overlay_wrapper, "sh", "-c", "kill -s PIPE $$"]).returncode == -signal.SIGPIPE


def test_a_sparse_file_stays_sparse(tmp_path):
    (tmp_path / "source").write_text("header")
    os.truncate(tmp_path / "source", 2**30)
    FileCloner(tmp_path).clone_file(f"{tmp_path}/source", f"{tmp_path}/copy")
    status = (tmp_path / "copy").stat()
    assert status.st_size == 2**30 and status.st_blocks * 512 < 2**20


@pytest.mark.skipif(sys.platform == "darwin", reason="a clone takes no space")
def test_copying_stops_before_it_fills_the_disk(tmp_path, monkeypatch):
    usage = shutil.disk_usage(tmp_path)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage._replace(free=3 * 2**16))
    (tmp_path / "source").write_bytes(os.urandom(2**16))
    cloner = FileCloner(tmp_path)
    cloner.clone_file(f"{tmp_path}/source", f"{tmp_path}/first")
    with pytest.raises(SaysoError, match="Set TMPDIR"):
        cloner.clone_file(f"{tmp_path}/source", f"{tmp_path}/second")
