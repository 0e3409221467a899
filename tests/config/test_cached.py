import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import sayso
from sayso.config import cached, load
from sayso.errors import SaysoError

STORED = Path(__file__).parents[1] / "stored/v1"


@pytest.fixture
def root(tmp_path):
    shutil.copy(STORED / "sayso.toml", tmp_path)
    cached.load_cached_pin(str(tmp_path))
    return tmp_path


def serialize_pin(pin):
    return json.dumps(vars(pin), default=lambda record: [getattr(record, slot) for slot in record.__slots__])


def test_a_hit_gives_the_same_pin_without_parsing(root, monkeypatch):
    expected = load.load_pin(str(root))
    monkeypatch.setattr(cached, "build_pin", None)
    pin = cached.load_cached_pin(str(root))
    assert (serialize_pin(pin), pin.allow, pin.projects[0].allow) == (
        serialize_pin(expected),
        expected.allow,
        expected.projects[0].allow,
    )


def test_a_hit_loads_no_costly_module(root):
    code = f"import sys, sayso.config.cached as cached; cached.load_cached_pin({str(root)!r}); print(*sys.modules)"
    env = {"PYTHONPATH": str(Path(sayso.__file__).parents[1])}
    loaded = subprocess.run([sys.executable, "-S", "-c", code], env=env, capture_output=True, text=True, check=True)
    assert not {"re", "json", "typing", "tomllib", "collections"} & set(loaded.stdout.split())


def test_an_edit_of_the_same_size_and_time_is_noticed(root):
    policy = root / "sayso.toml"
    before = policy.stat()
    policy.write_text(policy.read_text().replace("budget = 200", "budget = 100"))
    os.utime(policy, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert cached.load_cached_pin(str(root)).budget == 100


def test_sources_that_come_break_and_go_are_noticed(root):
    shared = root / "assumption_ledger.json"
    shared.write_text('{"status": "pinned", "task": "x"}')
    assert cached.load_cached_pin(str(root)).task == "x"
    shared.write_text("{")
    with pytest.raises(SaysoError):
        cached.load_cached_pin(str(root))
    shared.unlink()
    (root / "sayso.toml").unlink()
    assert not cached.load_cached_pin(str(root)).pinned


def test_damage_anywhere_is_rebuilt(root):
    cache, expected = root / cached.CACHE_FILE, serialize_pin(load.load_pin(str(root)))
    content = cache.read_bytes()
    for index in range(0, len(content), 37):
        for damaged in (content[:index], content[:index] + bytes([content[index] ^ 1]) + content[index + 1 :]):
            cache.write_bytes(damaged)
            assert serialize_pin(cached.load_cached_pin(str(root))) == expected
            assert cache.read_bytes() == content


def test_a_repo_that_never_opted_in_gets_no_state(tmp_path):
    assert not cached.load_cached_pin(str(tmp_path)).pinned
    assert list(tmp_path.iterdir()) == []
