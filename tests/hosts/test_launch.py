"""The installed hook as a real process: how it finds sayso, and what it loads."""

import json
import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

import pytest

import sayso
from sayso.hosts import get_host
from sayso.hosts.launch import build_hook_command
from sayso.trace.reader import find_damage
from tests.hosts.agent import create_pinned_shop, read_column

PACKAGE = Path(sayso.__file__).parent
SCRIPT = Path(__file__).parents[2] / "bin/sayso-hook"
C_MODULES = {"gc", "fcntl", "_json", "_sha2"}


@pytest.fixture
def repo(make_repo):
    return create_pinned_shop(make_repo)


def start_hook(directory, hook_event="before", *, host="claude", path=(), **env):
    """Start the hook. sayso is not on PATH unless the arguments add it."""
    tools = [os.path.dirname(shutil.which(program)) for program in ("git", "sh")]
    env = {"HOME": os.environ["HOME"], "PATH": os.pathsep.join(map(str, (*path, *tools)))} | env
    line, pipe = build_hook_command(get_host(host), hook_event), subprocess.PIPE
    return subprocess.Popen(["sh", "-c", line], cwd=directory, env=env, stdin=pipe, stdout=pipe, stderr=pipe, text=True)


def create_payload(directory, command, event="PreToolUse"):
    call = {"tool_name": "Bash", "tool_input": {"command": command}, "last_assistant_message": command}
    return json.dumps({"hook_event_name": event, "session_id": "s", "cwd": str(directory)} | call)


def run_hook(directory, command, *args, event="PreToolUse", **options):
    process = start_hook(directory, *args, **options)
    out, err = process.communicate(create_payload(directory, command, event))
    assert (process.returncode, err) == (0, "")
    return out


def create_installation(directory):
    """Copy the package as a wheel installs it, without bytecode, and return the scripts directory."""
    venv.create(directory, symlinks=True)
    library = directory / "lib/python{}.{}/site-packages".format(*sys.version_info)
    shutil.copytree(PACKAGE, library / "sayso", ignore=shutil.ignore_patterns("__pycache__"))
    (directory / "bin/sayso").write_text(f"#!{directory}/bin/python\n")
    shutil.copy(SCRIPT, directory / "bin")
    return directory / "bin"


def list_imported_modules(*argv, directory, stdin):
    command = [sys.executable, "-I", "-S", "-X", "importtime", *argv]
    completed = subprocess.run(command, cwd=directory, input=stdin, capture_output=True, text=True, check=True)
    return {line.rpartition("|")[2].strip() for line in completed.stderr.splitlines()}


def list_hook_modules(repo, stdin):
    entry = f"import sys; sys.path.append({str(PACKAGE.parent)!r}); from sayso.cli.hook_entry import main; main()"
    for _ in range(2):  # The first call fills the pin's cache.
        loaded = list_imported_modules("-c", entry, directory=repo.root, stdin=stdin)
    return loaded - list_imported_modules("-c", "import os", directory=repo.root, stdin="")


@pytest.mark.parametrize("command", ["cd shop && python3 -m pytest -q 2>&1 | tail -20", "git status", "npm install"])
def test_the_before_hook_loads_nothing_but_os_and_a_few_c_modules(repo, command):
    loaded = list_hook_modules(repo, create_payload(repo.path, command))
    assert {name for name in loaded if not name.startswith("sayso")} <= C_MODULES
    assert "sayso.services.intercept" in loaded
    assert {name for name in loaded if name.startswith("sayso.hosts.")} <= {
        f"sayso.hosts.{name}" for name in ("base", "tools", "claude", "protected")
    }


def test_a_stop_with_no_change_and_no_claim_loads_no_rule_for_changes(repo):
    loaded = list_hook_modules(repo, create_payload(repo.path, "It is in shop/.", "Stop"))
    assert "sayso.hooks.stop" in loaded and not {"sayso.services.check", "sayso.services.evidence"} & loaded


@pytest.mark.parametrize("host", ["claude", "codex"])
def test_it_is_found_off_path_from_a_subdirectory_and_a_linked_worktree(repo, tmp_path, host):
    repo.commit()
    repo.run_git("worktree", "add", "-q", "--detach", str(tmp_path / "é tree"))
    for directory in (repo.path, repo.path / "shop", tmp_path / "é tree/shop"):
        assert '"deny"' in run_hook(directory, "cargo build", host=host)
        assert run_hook(directory, "ls", host=host) == ""


def test_libraries_load_when_a_slow_path_needs_them(repo):
    repo.write({"shop/pay.py": "import stripe\n"})
    assert "stripe" in json.loads(run_hook(repo.path, "Done.", "stop", event="Stop"))["reason"]


def test_it_runs_no_python_from_the_work_tree(repo):
    trap = "open('sprung', 'w')\n"
    repo.write(dict.fromkeys(["sayso/__init__.py", "fcntl.py", "sitecustomize.py", "packaging/__init__.py"], trap))
    run_hook(repo.path, "Done.", "stop", event="Stop", PYTHONPATH=repo.root)
    assert not (repo.path / "sprung").exists()


@pytest.mark.parametrize("launcher", [None, "[ -x /gone/python ] && exec /gone/python\n"])
def test_a_teammate_without_sayso_is_told_once_and_never_blocked(repo, launcher):
    repo.write({".git/sayso-hook": launcher})
    assert "not installed" in json.loads(run_hook(repo.path, "", "start", event="SessionStart"))["systemMessage"]
    assert run_hook(repo.path, "cargo build") == ""


def test_a_teammate_with_a_linked_install_on_path_is_guarded_without_init(repo, tmp_path):
    repo.write({".git/sayso-hook": None})
    scripts, links = create_installation(tmp_path / "my tools"), tmp_path / "links"
    links.mkdir()
    for name in ("sayso", "sayso-hook"):
        (links / name).symlink_to(scripts / name)
    assert "cargo" in run_hook(repo.path, "cargo build", path=[links])


def test_an_install_that_cannot_hold_bytecode_keeps_it_in_the_users_cache(repo, tmp_path):
    repo.write({".git/sayso-hook": None})
    scripts = create_installation(tmp_path / "tools")
    for module in [*scripts.parent.rglob("sayso/**/__init__.py")]:
        module.with_name("__pycache__").touch()
    assert "cargo" in run_hook(repo.path, "cargo build", path=[scripts])
    assert any((Path.home() / ".cache/sayso").rglob("intercept.*.pyc"))


def test_sixteen_hooks_at_once_leave_one_chain_and_keep_to_the_budget(make_repo):
    repo = create_pinned_shop(make_repo, "--budget=5")
    hooks = [start_hook(repo.path) for _ in range(16)]
    for number, process in enumerate(hooks):
        process.stdin.write(create_payload(repo.path, f"touch shop/{number}"))
        process.stdin.close()
    replies = [process.stdout.read() for process in hooks]
    assert [process.wait() for process in hooks] == [0] * 16
    assert replies.count("") == read_column(repo, "call", "state").count("allowed") == 5
    assert (len(read_column(repo, "call", "state")), find_damage(repo.root)) == (16, None)


def install_launcher(repo, scripts):
    """Write the launcher that `init` writes when it runs from the installation that holds `scripts`."""
    code = "from sayso.hosts.launch import build_launcher_script as build; print(build())"
    repo.write({".git/sayso-hook": subprocess.check_output([scripts / "python", "-c", code])})


def test_a_reinstall_that_moves_the_package_is_found_off_path(repo, tmp_path):
    scripts = create_installation(tmp_path / "tools")
    install_launcher(repo, scripts)
    launcher = repo.path / ".git/sayso-hook"
    launcher.write_text(launcher.read_text().replace("/lib/python3.", "/lib/python2."))
    assert '"deny"' in run_hook(repo.path, "cargo build")
    assert run_hook(repo.path, "ls") == ""


@pytest.mark.parametrize("host", ["claude", "codex", "copilot"])
@pytest.mark.parametrize("event", ["start", "before", "stop"])
def test_a_removed_installation_names_the_repair(repo, tmp_path, host, event):
    scripts = create_installation(tmp_path / "tools")
    install_launcher(repo, scripts)
    shutil.rmtree(tmp_path / "tools")
    assert "run `sayso init`" in str(json.loads(run_hook(repo.path, "cargo build", event, host=host)))


@pytest.mark.parametrize("removed", ["bin/python", "lib"])
@pytest.mark.parametrize(("event", "expected_status"), [("before", 2), ("stop", 1)])
def test_a_broken_installation_on_path_names_the_repair(repo, tmp_path, removed, event, expected_status):
    repo.write({".git/sayso-hook": None})
    scripts = create_installation(tmp_path / "tools")
    (tmp_path / "tools" / removed).rename(tmp_path / "removed")
    process = start_hook(repo.path, event, path=[scripts])
    _, stderr = process.communicate(create_payload(repo.path, "cargo build"))
    assert process.returncode == expected_status
    assert "Reinstall sayso on Python 3.15" in stderr


def run_entry_point(repo, setup_code):
    code = f"import sys; {setup_code}; from sayso.cli.hook_entry import main; main()"
    command = [sys.executable, "-c", code, "claude", "before"]
    return subprocess.run(
        command, cwd=repo.path, input=create_payload(repo.path, "cargo b"), capture_output=True, text=True
    )


def test_an_unsupported_interpreter_denies_and_names_the_repair(repo):
    process = run_entry_point(repo, "sys.version_info = (3, 14, 0)")
    assert process.returncode == 2
    assert "Reinstall sayso on Python 3.15" in process.stderr


@pytest.mark.parametrize(
    "setup_code",
    [
        pytest.param("sys.modules['_json'] = None", id="_json is absent"),
        pytest.param("import json, _json; _json.make_scanner = lambda options: options.new_hook", id="new option"),
        pytest.param("import json, _json; _json.make_encoder = lambda *_: lambda *_: ['{}']", id="wrong encoding"),
        pytest.param("import signal; sys.modules['_signal'] = None", id="_signal is absent"),
        pytest.param("import signal; sys.modules['_signal'] = sys", id="_signal has no timer"),
        pytest.param("sys.modules['_sha2'] = None", id="_sha2 is absent"),
        pytest.param("import hashlib, _sha2; _sha2.sha256 = _sha2.sha224", id="wrong digest"),
    ],
)
def test_a_changed_private_module_falls_back_to_the_public_one(repo, setup_code):
    process = run_entry_point(repo, setup_code)
    assert "cargo" in json.loads(process.stdout)["hookSpecificOutput"]["permissionDecisionReason"]
    assert (read_column(repo, "call", "state"), find_damage(repo.root)) == (["refused"], None)


def test_a_byte_order_mark_does_not_make_the_before_hook_load_chardet(repo):
    repo.write({".env": "PORT=8000\n".encode("utf-8-sig")})
    assert "chardet" not in list_hook_modules(repo, create_payload(repo.path, "git status"))
