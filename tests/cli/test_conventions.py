import os
import pty
import re
import shutil
import subprocess
import sys

import pytest

import sayso
from sayso.cli.main import VERBS, create_parser
from sayso.reporters.catalogue import load_rules
from tests.projects import APP


@pytest.fixture
def repo(make_repo):
    return make_repo(APP)


@pytest.mark.parametrize("verb", VERBS)
def test_every_verb_has_help_with_an_example(verb):
    assert re.search(rf"examples?:\n.*sayso {verb}", create_parser(verb).format_help())


def test_version_and_overview(repo):
    assert repo.run_sayso("--version").out == f"sayso {sayso.__version__}\n"
    assert all(verb in repo.run_sayso().out for verb in VERBS)


@pytest.mark.parametrize(
    ("argv", "expected_error"),
    [
        pytest.param(["chekc"], "did you mean `check`?", id="unknown-verb"),
        pytest.param(["check", "--root", "nowhere"], "no such directory", id="missing-root"),
        pytest.param(["check", "--save", "pdf=x"], "FORMAT=FILE", id="unknown-format"),
        pytest.param(["gate", "absent.patch"], "absent.patch: No such file", id="missing-patch"),
        pytest.param(["gate", "-", "--staged"], "only one of", id="two-inputs"),
        pytest.param(["explain", "test-guted"], "did you mean `test-gutted`?", id="unknown-rule"),
        pytest.param(
            ["accept", "improt", "yaml", "--reason", "x"], "did you mean `import`?", id="unknown-accepted-rule"
        ),
        pytest.param(["check", "--base", ""], "no name of a branch", id="empty-base"),
        pytest.param(["history", "nowhere"], "names no commit", id="unknown-revision"),
        pytest.param(["report", "--since", "soon"], "neither a duration", id="invalid-since"),
    ],
)
def test_a_usage_error_is_reported_as_json_and_status_2(repo, argv, expected_error):
    document = repo.run_sayso(*argv, "--json")
    assert (document.code, document.json["schema"], document.json["ok"]) == (2, 1, False)
    assert expected_error in document.json["error"]
    assert expected_error in document.err


def test_root_may_come_before_the_verb(repo, make_repo):
    other = make_repo()
    repo.write({"app/x.py": "import redis\n"})
    assert other.run_sayso("--root", repo.root, "check").code == 1


@pytest.mark.parametrize(("no_colour", "expects_colour"), [("", True), ("1", False)])
def test_colour_only_on_a_terminal_without_no_color(repo, monkeypatch, no_colour, expects_colour):
    monkeypatch.setenv("NO_COLOR", no_colour)
    monkeypatch.setenv("TERM", "xterm")
    terminal_output, terminal = pty.openpty()
    subprocess.run([sys.executable, "-m", "sayso", "check"], cwd=repo.path, stdout=terminal, check=True)
    assert (b"\x1b[" in os.read(terminal_output, 4096)) == expects_colour
    assert "\x1b[" not in repo.run_sayso("check").out
    os.close(terminal_output)
    os.close(terminal)


@pytest.mark.parametrize(
    ("script", "status", "expected_stderr"),
    [
        pytest.param("$SAYSO check >&-", 0, "", id="closed-stdout"),
        pytest.param("$SAYSO gate <&-", 2, "is empty", id="closed-stdin"),
        pytest.param("mkdir gone; cd gone; rmdir ../gone; $SAYSO check", 2, "no longer exists", id="deleted-directory"),
    ],
)
def test_a_closed_stream_or_lost_directory_is_no_crash(repo, script, status, expected_stderr):
    script = f"SAYSO='{sys.executable} -m sayso'; {script}"
    process = subprocess.run(["sh", "-c", script], cwd=repo.path, capture_output=True, text=True)
    assert (process.returncode, expected_stderr in process.stderr) == (status, True), process.stderr


def test_explain_gives_an_example_and_a_fix_for_every_rule(repo):
    for name, rule in load_rules().items():
        out = repo.run_sayso("explain", name).out
        assert rule.example in out
        assert rule.fix in out


@pytest.mark.parametrize(
    ("partial_line", "expected_completion"), [("che", "check"), ("check --ba", "--base"), ("gate --format sa", "sarif")]
)
def test_completion_in_real_shells(repo, partial_line, expected_completion):
    candidates = ["sayso", *partial_line.split()]
    query = f'COMP_WORDS=({" ".join(candidates)}); COMP_CWORD={len(candidates) - 1}; _sayso; echo "${{COMPREPLY[@]}}"'
    scripts = {
        "bash": query,
        "fish": f"complete -C 'sayso {partial_line}'",
    }
    for shell in filter(shutil.which, scripts):
        script = repo.run_sayso("completion", shell).out + scripts[shell]
        assert (
            subprocess.run([shell, "-c", script], capture_output=True, text=True).stdout.split()[0]
            == expected_completion
        )


@pytest.mark.skipif(not shutil.which("zsh"), reason="needs zsh")
def test_zsh_registers_the_completion(repo):
    script = f"autoload -U compinit; compinit -u -D\n{repo.run_sayso('completion', 'zsh').out}echo $_comps[sayso]"
    assert "_sayso" in subprocess.run(["zsh", "-fc", script], capture_output=True, text=True).stdout


def test_the_demo_goes_red_and_then_green(repo):
    document = repo.spawn_sayso("demo")
    assert document.code == 0, document.out + document.err
    assert document.out.index("RED") < document.out.index("flask_limiter") < document.out.index("GREEN")


@pytest.mark.parametrize(
    ("variables", "expected_name"),
    [
        pytest.param({"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}, "café", id="ASCII locale"),
        pytest.param({"PYTHONIOENCODING": "ascii"}, "caf\\xe9", id="ASCII output"),
    ],
)
def test_a_non_ascii_path_is_checked_in_any_locale(make_repo, monkeypatch, variables, expected_name):
    repo = make_repo({"sayso.toml": 'write_roots = ["café/"]\n', "café/a.py": ""})
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    assert repo.spawn_sayso("intercept", "touch café/b.py").code == 0
    repo.write({"café/b.py": "import missing_package\n"})
    result = repo.spawn_sayso("check")
    assert result.code == 1
    assert f"{expected_name}/b.py:1" in result.out
