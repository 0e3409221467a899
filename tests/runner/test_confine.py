import json
import os
import shutil
import subprocess
import sys

import pytest

from tests.runner.helpers import APP, build_python_argv, format_policy, run

PINNED = APP | {"sayso.toml": format_policy(roots='["app", "made"]')}
HAS_BUBBLEWRAP = (
    shutil.which("bwrap") and not subprocess.run(["bwrap", "--ro-bind", "/", "/", "--dev", "/dev", "true"]).returncode
)
needs_bubblewrap = pytest.mark.skipif(not HAS_BUBBLEWRAP, reason="bubblewrap is missing or cannot start")
WRITE_PROBE = """
import tempfile
for path in ("app/a", "made/a", tempfile.mktemp(), "README.md", "new", "sayso.toml", ".git/x", ".sayso/x"):
    try:
        open(path, "a")
        print("yes")
    except OSError:
        print("no")
"""


@needs_bubblewrap
def test_only_the_write_roots_and_temp_are_writable(make_repo, tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    repo = make_repo(PINNED | {"try.py": WRITE_PROBE})
    verdict = run(repo, [sys.executable, "try.py"], {"expect_code": 0}, "--confine")[1]
    assert verdict["confined"] and verdict["stdout"]["tail"].split() == ["yes"] * 3 + ["no"] * 5
    assert not run(repo, build_python_argv("pass"), {"expect_code": 0})[1]["confined"]


@needs_bubblewrap
@pytest.mark.parametrize("by_full_path", [False, True])
def test_another_stacks_program_is_blocked_inside_a_script(make_repo, tmp_path, monkeypatch, by_full_path):
    npm = tmp_path / "bin/npm"
    npm.parent.mkdir()
    npm.write_text("#!/bin/sh\n")
    npm.chmod(0o755)
    monkeypatch.setenv("PATH", f"{npm.parent}{os.pathsep}{os.environ['PATH']}")
    script = f"import subprocess\nraise SystemExit(subprocess.call([{str(npm) if by_full_path else 'npm'!r}]))\n"
    repo = make_repo(PINNED | {"build.py": script})
    assert run(repo, [sys.executable, "build.py"], {"expect_code": 0})[0] == 0
    code, verdict = run(repo, [sys.executable, "build.py"], {"expect_code": 0}, "--confine")
    assert (code, verdict["code"]) == (1, 126) and "npm is blocked" in verdict["stderr"]["tail"]


@needs_bubblewrap
def test_a_confined_apply_enforces_the_pin_on_the_copy_and_cannot_write_the_repo(make_repo):
    repo = make_repo(PINNED)
    check = '{command = "python3 try.py", world = "world.json"}'
    world = json.dumps({"stdout_must_contain": ["yes\n" * 3 + "no\n" * 6]})
    script = WRITE_PROBE.replace('".sayso/x"', f'".sayso/x", "{repo.root}/app/a"')
    repo.write({"sayso.toml": format_policy(check, roots='["app", "made"]'), "try.py": script, "world.json": world})
    repo.commit()
    assert (
        repo.run_sayso(
            "apply", "--yes", "--confine", "-", stdin=repo.create_patch({"app/limits.py": "BURST = 6\n"})
        ).code
        == 0
    )


def test_without_bubblewrap_it_refuses(make_repo, monkeypatch):
    which = shutil.which
    monkeypatch.setattr(shutil, "which", lambda name, **extra: None if name == "bwrap" else which(name, **extra))
    repo = make_repo(PINNED)
    code, verdict = run(repo, build_python_argv("print('ran')"), {"expect_code": 0}, "--confine")
    assert (code, verdict["confined"], verdict["stdout"]) == (2, False, None) and "bubblewrap" in verdict["reason"]
