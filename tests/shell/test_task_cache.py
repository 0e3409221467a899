"""The cache of parsed task files."""

import os

import pytest

from sayso.shell.tasks import read_tasks
from sayso.tree.disk import Disk

SETTINGS = '[env]\nDATABASE = "hunter2"\n[tasks.site]\nrun = "pnpm install"\nenv = { KEY = "hunter2" }\n'
CORRUPTIONS = {
    "emptied": lambda data: b"",
    "truncated": lambda data: data[:-5],
    "not text": lambda data: b"\xff" * len(data),
    "still valid": lambda data: data.replace(b"pnpm", b"echo"),
}


def read_site_scripts(root):
    return [script.text for script in read_tasks("mise", str(root), Disk(str(root))).get_scripts("site")]


@pytest.fixture
def cache(tmp_path):
    (tmp_path / "mise.toml").write_text(SETTINGS)
    assert read_site_scripts(tmp_path) == ["pnpm install"]
    return tmp_path / ".sayso/tasks/mise.toml"


@pytest.mark.parametrize("name", CORRUPTIONS)
def test_a_damaged_cache_is_rebuilt(tmp_path, cache, name):
    original = cache.read_bytes()
    cache.write_bytes(CORRUPTIONS[name](original))
    assert read_site_scripts(tmp_path) == ["pnpm install"]
    assert cache.read_bytes() == original


@pytest.mark.parametrize("create", [os.mkdir, os.mkfifo])
def test_a_cache_that_is_no_regular_file_is_ignored(tmp_path, cache, create):
    cache.unlink()
    create(cache)
    assert read_site_scripts(tmp_path) == ["pnpm install"]


def test_an_edit_is_seen_at_once(tmp_path, cache):
    (tmp_path / "mise.toml").write_text(SETTINGS.replace("pnpm", "yarn"))
    assert read_site_scripts(tmp_path) == ["yarn install"]


def test_the_tasks_environment_is_not_cached(cache):
    assert b"hunter2" not in cache.read_bytes()
