"""Permissions, classification and CI analysis see through the same wrappers."""

import shlex

import pytest

from sayso.languages.automation.calls import parse_calls
from sayso.languages.automation.steps import Step
from sayso.programs.catalogue import list_programs
from sayso.programs.classification import classify_argv, classify_command, get_git_subcommand, get_program_name
from sayso.programs.records import READS
from sayso.programs.unwrap import unwrap

# These examples wrap `ls -l`. An alias only defines its command, and git is never a check.
WRAPPERS = [
    pytest.param(pattern, id=pattern.example)
    for program, _ in list_programs()
    for pattern in program.patterns
    if pattern.example.endswith(" => ls -l") and pattern.effect != READS and program.names != ["git"]
]


@pytest.mark.parametrize("pattern", WRAPPERS)
def test_every_wrapper_is_judged_credited_and_analysed(pattern):
    command = pattern.example.partition(" => ")[0].replace("ls -l", "pytest --junitxml=r.xml")
    assert ("./r.xml", "edit") in [write for invocation in unwrap(command) for write in invocation.writes]
    assert classify_command(command).kinds == (() if pattern.hides_status else ("test",))
    programs = [call.program for call in parse_calls(Step(1, ".", command))]
    assert ("pytest" in programs) != pattern.hides_status


@pytest.mark.parametrize(
    "command",
    [
        "pyenv exec pytest",
        "rbenv exec bundle exec rspec",
        "timeout -k 5 60 uv run --frozen --extra dev python -m pytest",
        "uv run --with pytest-cov pytest --cov -q",
        "uvx pytest@8",
        "py -3 -m pytest",
        "coverage run --omit a -m pytest",
        "coverage run manage.py test",
        "python manage.py test",
        "ruby bin/rails test",
        "spring rspec",
        "go tool gotestsum",
        "npx c8 --reporter lcov mocha",
        "pnpm vitest run",
        "npm test -ws",
        "node --run=test",
        "deno task test",
        "hatch run test",
        "tox -e test",
        "make -j 4 test",
        "bash -e scripts/test.sh",
        "timeout 60 ctest",
        "./bin/pytest",
        "flox activate -- pytest",
        "docker run --rm -it -v a:/a -e A=1 --gpus all python:3 pytest",
        "docker run --entrypoint pytest image -q",
        "docker exec -u me web sh -c 'cd app && pytest'",
        "docker compose -f a.yml exec -T web bin/rails test",
        "docker-compose run --rm rspec",
        "podman run image npm test",
    ],
)
def test_a_wrapped_test_run_covers_the_whole_suite(command):
    classification = classify_command(command)
    assert (classification.kinds, classification.whole) == (("test",), True)


@pytest.mark.parametrize(
    "command",
    [
        "command -v pytest",
        "uv run --with pytest python app.py",
        "python report.py pytest",
        "node build",
        "docker run pytest",
        "docker exec -dit web pytest",
        "docker compose exec web echo pytest",
        "bash -c 'pytest || true'",
        "bash -c 'pytest | tail'",
        "echo a | xargs pytest",
        "find . -exec pytest {} ;",
        "pytest --cov --collect-only",
        "make -n test",
        "npm install jest",
    ],
)
def test_a_command_that_proves_no_test_run_gets_no_credit(command):
    assert classify_argv(shlex.split(command)).kinds == ()


@pytest.mark.parametrize(
    ("command", "selection", "directory"),
    [
        ("pytest -xk slow tests/a.py", ("tests/a.py", "-k", "slow"), "."),
        ("cargo test --manifest-path a/Cargo.toml -- --skip slow", ("--skip", "slow"), "a"),
        ("env -C a go test --run=A ./...", ("-run", "A"), "a"),
        ("pnpm --filter web exec vitest run", ("web",), "."),
        ("yarn workspace web test", ("web",), "."),
        ("npm --prefix ui run test:unit", ("unit",), "ui"),
    ],
)
def test_a_partial_run_has_a_selection(command, selection, directory):
    classification = classify_command(command)
    assert (classification.whole, classification.selection, classification.directory) == (False, selection, directory)


def test_a_classification_carries_its_invocation():
    invocation = classify_command("timeout 60 pyenv exec pytest -q").invocation
    assert [caller.argv[0] for caller in invocation.call_stack] == ["pytest", "pyenv", "timeout"]


def test_a_command_in_a_container_writes_nothing_on_the_host():
    assert [invocation.writes for invocation in unwrap("docker run image rm -rf /app")] == [[]]


def test_git_and_unlisted_programs_are_found_inside_wrappers():
    assert get_git_subcommand(["nice", "-n", "5", "git", "-C", "app", "commit"]) == "commit"
    assert get_git_subcommand(["echo", "git", "commit"]) == ""
    assert get_program_name(["timeout", "60", "./bin/hugo"]) == "hugo"
