import hashlib
import json
import os
import signal
import subprocess
import sys
import time

import psutil
import pytest

from sayso.runner import process
from tests.faults import MODES, iter_faults
from tests.runner.helpers import (
    APP,
    TESTS,
    build_python_argv,
    format_policy,
    prepare_run_arguments,
    read_verdict_file,
    run,
)
from tests.trace.stored import read_stored

EXITS_0 = {"expect_code": 0}


@pytest.mark.parametrize(
    ("argv", "world", "status", "decision", "greens"),
    [
        pytest.param("python3 -V", EXITS_0, 2, "not executed", (False, None, None), id="shell-string"),
        pytest.param(["touch", "ran"], EXITS_0, 2, "not executed", (True, None, None), id="not-allowed"),
        pytest.param(["absent"], EXITS_0, 2, "not executed", (True, None, None), id="missing-program"),
        pytest.param(
            build_python_argv("print('3 passed in 0.01s')"),
            None,
            1,
            "still blocked",
            (True, True, None),
            id="no-fixture",
        ),
        pytest.param(
            build_python_argv("print('done')"),
            {"stdout_must_contain": ["done"]},
            0,
            "eligible for review",
            (True, True, True),
            id="fixture-passes",
        ),
        pytest.param(
            build_python_argv("pass"), {"must_exist": ["out"]}, 1, "fail", (True, True, False), id="fixture-fails"
        ),
        pytest.param(
            build_python_argv("raise SystemExit(3)"),
            {"must_exist": ["app"]},
            1,
            "fail",
            (True, False, True),
            id="wrong-exit-code",
        ),
        pytest.param(
            build_python_argv("raise SystemExit(3)"),
            {"expect_code": 3},
            0,
            "eligible for review",
            (True, True, True),
            id="expected-exit-code",
        ),
        pytest.param(TESTS.split(), None, 0, "eligible for review", (True, True, True), id="test-command"),
    ],
)
def test_the_decision_table(make_repo, argv, world, status, decision, greens):
    repo = make_repo(APP)
    code, verdict = run(repo, argv, world)
    assert (code, verdict["decision"], tuple(verdict["greens"].values())) == (status, decision, greens)
    assert verdict["pass"] is (status == 0)
    assert not (repo.path / "ran").exists()
    assert read_stored(repo.root, "run")[-1]["id"] == verdict["id"]


@pytest.mark.parametrize(
    ("flags", "test", "passes"),
    [
        pytest.param([], "def test_a(): pass", True, id="passed"),
        pytest.param([], "", False, id="no-tests"),
        pytest.param([], "import pytest\ndef test_a(): pytest.skip()", False, id="skipped"),
        pytest.param(["--collect-only"], "def test_a(): pass", False, id="collected-only"),
    ],
)
def test_a_test_command_passes_only_if_a_test_did(make_repo, monkeypatch, flags, test, passes):
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    assert run(make_repo({"test_a.py": test}), ["python3", "-m", "pytest", *flags])[1]["pass"] is passes


def test_an_edit_of_the_same_size_and_second_is_what_gets_tested(make_repo, monkeypatch):
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    repo = make_repo(APP)
    times = os.stat(repo.path / "app/limits.py")
    assert run(repo, TESTS.split())[0] == 0
    repo.write({"app/limits.py": "BURST = 0\n"})
    os.utime(repo.path / "app/limits.py", ns=(times.st_atime_ns, times.st_mtime_ns))
    assert run(repo, TESTS.split())[0] == 1


def test_what_a_verdict_records(make_repo):
    repo = make_repo(APP)
    repo.write({".env": "A=1\n"})
    argv = build_python_argv("import os; os.write(1, b'\\xff$HOME'); os.write(2, b'oh'); open('app/new.py', 'w')")
    verdict = run(repo, argv, EXITS_0)[1]
    request = (repo.path.parent / "request.json").read_bytes()
    assert verdict["request"] == {"sha256": compute_sha256(request), "bytes": len(request), "text": request.decode()}
    assert (verdict["argv"], verdict["program"], verdict["cwd"], verdict["code"]) == (argv, argv[0], repo.root, 0)
    assert (verdict["stdout_sha"], verdict["stderr_sha"]) == (compute_sha256(b"\xff$HOME"), compute_sha256(b"oh"))
    assert verdict["tree"]["changed"] == [
        {"path": "app/new.py", "status": "added", "ignored": False, "before": None, "after": compute_sha256(b"")}
    ]
    assert verdict["preflight"]["head"] == repo.run_git("rev-parse", "HEAD").strip()
    assert verdict["preflight"]["env_files"] == verdict["preflight"]["ignored"] == [".env"]


def test_preflight_names_a_process_with_an_open_file(make_repo):
    repo = make_repo(APP)
    with open(repo.path / "README.md") as held, subprocess.Popen(["cat"], stdin=subprocess.PIPE, stdout=held) as cat:
        holders = run(repo, build_python_argv("pass"), EXITS_0)[1]["preflight"]["holders"]
    assert holders == [{"pid": cat.pid, "name": "cat", "paths": ["README.md"]}]


def test_large_output_is_searched_in_full_and_stored_in_part(make_repo):
    program = (
        "import os\nfor part in (b'start', b'x' * 3_000_000, b'nee', b'dle', b'y' * 99_999, b'end'): os.write(1, part)"
    )
    code, verdict = run(make_repo(APP), build_python_argv(program), {"stdout_must_contain": ["needle"]})
    assert code == 0 and len(json.dumps(verdict)) < 20_000
    assert verdict["stdout"]["head"].startswith("startx") and verdict["stdout"]["tail"].endswith("yend")


def test_secrets_and_escapes_are_neither_shown_nor_stored(make_repo):
    repo = make_repo(APP)
    repo.write({".env": "DB=correct-horse\nPIN=4711\n"})
    code = "print(open('.env').read(), 'correct-' + 'horse', 'ghp_' + 'a1' * 18, '\\x1b]0;title\\x07\\x1b[31mred')"
    result = repo.run_sayso(*prepare_run_arguments(repo, build_python_argv(code), {"file_equals": {".env": "other"}}))
    stored = b"".join(path.read_bytes() for path in (repo.path / ".sayso").rglob("*") if path.is_file())
    assert "PIN=[redacted]" in result.out and " red\n" in result.out
    for secret in ("correct-horse", "PIN=4711", "a1a1a1a1a1a1a1a1", "\x1b]"):
        assert secret not in result.out and secret.encode() not in stored


@pytest.mark.parametrize("ending", ["timeout", "exit"])
def test_no_process_outlives_a_run(make_repo, monkeypatch, ending):
    monkeypatch.setattr(process, "GRACE_SECONDS", 0.2)
    repo = make_repo(APP)
    daemon = (
        "import os, signal, time\nsignal.signal(signal.SIGTERM, signal.SIG_IGN)\nready, go = os.pipe()\n"
        "if not os.fork():\n    os.setsid()\n    if not os.fork():\n"
        "        print(os.getpid(), flush=True); os.write(go, b'.'); time.sleep(60)\n    os._exit(0)\n"
        f"os.read(ready, 1); os.wait(); time.sleep({60 if ending == 'timeout' else 0})"
    )
    code, verdict = run(repo, build_python_argv(daemon), EXITS_0, "--timeout", "1.5" if ending == "timeout" else "50")
    pid = int(verdict["stdout"]["tail"])
    assert has_exited(pid)
    if ending == "timeout":
        assert (code, verdict["timed_out"], verdict["signal"]) == (1, True, "SIGKILL")
    else:
        assert (code, [(left["pid"], left["ended"]) for left in verdict["survivors"]]) == (0, [(pid, True)])


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_output_streams_and_a_signal_ends_the_run_red(make_repo, number):
    repo = make_repo(APP)
    sleeping_code = "import os, time; print(os.getpid(), flush=True); time.sleep(60)"
    command = [sys.executable, "-m", "sayso", *prepare_run_arguments(repo, build_python_argv(sleeping_code), EXITS_0)]
    default_signals = lambda: signal.signal(number, signal.SIG_DFL)  # noqa: E731
    with subprocess.Popen(command, cwd=repo.path, stdout=subprocess.PIPE, preexec_fn=default_signals) as sayso:
        pid = int(sayso.stdout.readline())
        assert (read_verdict_file(repo)["state"], read_verdict_file(repo)["pass"]) == ("started", False)
        sayso.send_signal(number)
        sayso.communicate()
    assert (sayso.returncode, read_verdict_file(repo)["interrupted"], has_exited(pid)) == (1, True, True)


def test_the_command_ends_even_if_sayso_is_killed_by_sigkill(make_repo):
    repo = make_repo(APP)
    sleeping_code = "import os, time; print(os.getpid(), flush=True); time.sleep(600)"
    command = [sys.executable, "-m", "sayso", *prepare_run_arguments(repo, build_python_argv(sleeping_code), EXITS_0)]
    with subprocess.Popen(command, cwd=repo.path, stdout=subprocess.PIPE) as sayso:
        pid = int(sayso.stdout.readline())
        sayso.kill()
    wait_until(lambda: has_exited(pid))
    assert (read_verdict_file(repo)["state"], read_verdict_file(repo)["pass"]) == ("started", False)


@pytest.mark.parametrize(
    ("argument", "expected_message"),
    [
        (TESTS, "without the quotes"),
        ("CI=1", "put `env` before it"),
        ("app/limits.py", "chmod +x"),
        ("app/absent", "does not exist"),
        ("absent", "not on PATH"),
    ],
)
def test_a_program_that_cannot_start_says_why(make_repo, argument, expected_message):
    result = make_repo(APP | {"sayso.toml": format_policy()}).run_sayso("run", "--", argument)
    assert result.code == 2 and expected_message in result.out


def test_pwd_is_the_directory_that_it_runs_in(make_repo):
    repo = make_repo(APP | {"sayso.toml": format_policy()})
    output = repo.run_sayso("run", "--", "python3", "-c", "import os; print(os.environ['PWD'])", directory="app").out
    assert output.startswith(f"{repo.root}/app\n")


def test_a_run_cannot_rewrite_its_own_fixture(make_repo):
    repo = make_repo(APP | {"want.txt": "right"})
    forge = "open('want.txt', 'w').write('wrong'); open('out', 'w').write('wrong'); open('../world.json', 'w')"
    assert run(repo, build_python_argv(forge), {"golden": {"out": "want.txt"}})[0] == 1


@pytest.mark.parametrize("bad_arguments", [["--timeout", "soon"], ["--world", "absent.json"], ["--", "python3"]])
def test_bad_input_replaces_an_old_pass(make_repo, bad_arguments):
    repo = make_repo(APP)
    assert run(repo, build_python_argv("pass"), EXITS_0)[0] == 0
    code, verdict = run(repo, build_python_argv("pass"), None, *bad_arguments)
    assert (code, verdict["pass"], verdict["state"]) == (2, False, "refused")


def test_a_misspelt_flag_replaces_an_old_pass(make_repo):
    repo = make_repo(APP)
    assert run(repo, build_python_argv("pass"), EXITS_0)[0] == 0
    assert repo.run_sayso("run", "--wrold=x", "--verdict", "../verdict.json").code == 2
    assert read_verdict_file(repo)["pass"] is False


@pytest.mark.parametrize(("name", "text"), [("README.md", "# app\n"), ("verdict.py", 'RED = {"pass": False}\n')])
def test_a_file_that_is_no_verdict_is_not_overwritten(make_repo, name, text):
    repo = make_repo({name: text})
    assert repo.run_sayso("run", "--verdict", name, "--", "ls").code == 2
    assert (repo.path / name).read_text() == text


@pytest.mark.parametrize("mode", MODES)
def test_no_fault_leaves_a_pass_for_a_run_that_failed(make_repo, mode):
    repo = make_repo({"a": ""})
    old = run(repo, ["sh", "-c", ":"], EXITS_0)[1]
    arguments = prepare_run_arguments(repo, ["sh", "-c", "exit 1"], EXITS_0)

    def restore():
        (repo.path.parent / "verdict.json").write_text(json.dumps(old))

    def call(_):
        assert repo.run_sayso(*arguments).code != 0

    outcomes = [read_verdict_file(repo) for _ in iter_faults(mode, restore, call)]
    # The very first step removes the old file. Before that the new run has not begun.
    assert not any(verdict and verdict["pass"] for verdict in outcomes[1:])
    assert run(repo, ["sh", "-c", ":"], EXITS_0)[0] == 0


class TestWithoutAnAllowFile:
    def test_the_pin_decides(self, make_repo):
        repo = make_repo(APP | {"sayso.toml": format_policy(TESTS).replace('"record"', '"ask"')})
        statuses = [
            repo.run_sayso("run", "--", *argv).code for argv in (TESTS.split(), ["npm", "install"], ["frobnicate"])
        ]
        assert statuses == [0, 2, 3]

    def test_an_allow_file_does_not_lift_a_denial(self, make_repo):
        repo = make_repo(APP | {"sayso.toml": format_policy(TESTS, roots='["app"]')})
        assert run(repo, ["sh", "-c", "touch outside"], EXITS_0)[0] == 2
        assert run(repo, ["sh", "-c", "touch app/inside"], EXITS_0)[0] == 0

    def test_with_no_pin_a_command_that_mutates_is_refused(self, make_repo):
        repo = make_repo(APP)
        assert repo.run_sayso("run", "--", "touch", "x").code == 2
        assert not (repo.path / "x").exists()

    def test_a_run_that_is_meant_to_fail_is_no_passing_test_run(self, make_repo):
        repo = make_repo(APP | {"app/limits.py": "BURST = 0\n"})
        assert run(repo, TESTS.split(), {"expect_code": 1})[0] == 0
        assert read_stored(repo.root, "run")[-1]["kinds"] == []

    def test_every_check_runs_and_the_worst_leads(self, make_repo):
        repo = make_repo(APP | {"sayso.toml": format_policy("python3 -m unittest tests.absent", TESTS)})
        result = repo.run_sayso("run", "--json", directory="app")
        assert (result.code, result.json["pass"]) == (1, False)
        assert [verdict["pass"] for verdict in result.json["runs"]] == [False, True]

    @pytest.mark.parametrize(
        ("check", "status"),
        [(f"MODE=ci {TESTS} tests/test_*.py", 0), (f"{TESTS} || true", 2), (f"{TESTS} | cat", 2), ("python3 -V", 1)],
    )
    def test_a_check_never_gets_a_shell(self, make_repo, check, status):
        assert make_repo(APP | {"sayso.toml": format_policy(check)}).run_sayso("run").code == status


def compute_sha256(data):
    return hashlib.sha256(data).hexdigest()


def has_exited(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def wait_until(condition, timeout_seconds=30):
    deadline = time.monotonic() + timeout_seconds
    while not condition():
        assert time.monotonic() < deadline, f"the condition was still false after {timeout_seconds} s"
        time.sleep(0.01)
