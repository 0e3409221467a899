import json
import shutil
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sayso.shell import UNKNOWN
from sayso.shell.tasks import TASK_FILES, read_tasks
from sayso.tree.disk import Disk
from sayso.tree.views import CommitTree

MAKEFILE = """\
include mk/*.mk
-include local.mk
GO ?= go
FLAGS := -v   # loud
FLAGS += -race
TOOLS = lint vet
ifeq ($(OS),Windows_NT)
  PM = choco
else ifdef YARN
  PM = yarn
else
  PM = npm
endif
define twice
echo $(1)
@echo $(1) again
endef
.PHONY: all test web
all: test web ## everything
test: PKG = ./cmd/...
test: ; $(GO) test $(FLAGS) $(PKG)
web: dist/app.js
\t-$(call twice,$@)
dist/%.js:
\t@$(PM) run build -- $* $(@D) $$HOME
$(addprefix run-,$(TOOLS)):
\t$(GO) $(@:run-%=%) $(foreach each,a b,./$(each))
"""
FILES = {
    "Makefile": MAKEFILE,
    "mk/clean.mk": ".DEFAULT_GOAL := all\nclean:\n\t$(RM) out\n",
    "justfile": 'set dotenv-load\npm := "npm"\nalias t := test\nmod ui\n\n'
    '# Test.\ntest *args="./...": (build "fast")\n'
    "    @go test {{args}}\n\n[working-directory: 'web']\nbuild mode:\n    {{pm}} run {{ mode }}\n\n"
    "py:\n    #!/usr/bin/env python3\n    print(1)\n",
    "ui/mod.just": "dev:\n    yarn dev\n",
    "mise.toml": '[vars]\npm = "npm"\n[tasks]\nfmt = "gofmt -l ."\n'
    '[tasks.ci]\ndepends = ["lint:*", "fmt"]\nalias = "c"\n'
    'dir = "web"\nrun = ["{{vars.pm}} ci", "go test"]\n',
    "mise-tasks/lint/go": "#!/bin/sh\ngo vet\n",
    "mise-tasks/all/_default": '#MISE depends=["fmt"]\n',
    "Taskfile.yml": "version: '3'\nvars: {PM: npm}\nincludes:\n  ui: {taskfile: ./ui, dir: ./ui}\ntasks:\n"
    "  default:\n    deps: [ui:build]\n    cmds:\n      - task: say\n        vars: {WHAT: hi}\n"
    '      - cmd: go test {{.CLI_ARGS}}\n  say: echo {{.WHAT}} {{.WHO | default "all"}}\n',
    "ui/Taskfile.yml": "tasks:\n  build:\n    aliases: [b]\n    cmds: ['{{.PM}} run build']\n",
    "package.json": json.dumps({"scripts": {"pretest": "tsc", "test": "vitest run", "odd": 1}}),
}


def list_scripts(tasks, *arguments):
    return [
        (script.directory, script.text)
        for call in tasks.parse_calls(list(arguments))
        for script in tasks.get_scripts(*call)
    ]


@pytest.fixture
def tree(make_repo):
    return CommitTree(make_repo(FILES).root, "HEAD")


@pytest.mark.skipif(not shutil.which("make"), reason="make is not installed")
@pytest.mark.parametrize("arguments", ["", "test", "web YARN=1", "web PM=pnpm", "run-vet clean", "test GO=go1.22"])
def test_recipes_are_what_make_would_print(make_repo, arguments):
    repo = make_repo(FILES)
    variables = dict(argument.split("=") for argument in arguments.split() if "=" in argument)
    tasks = read_tasks("make", repo.root, Disk(), variables=variables)
    dry_run = subprocess.run(
        [shutil.which("make"), "-ns", *arguments.split()], cwd=repo.root, env={}, capture_output=True, text=True
    )
    actual = list_scripts(tasks, *(argument for argument in arguments.split() if "=" not in argument))
    assert [text.split() for _, text in actual] == [line.split() for line in dry_run.stdout.splitlines()] != []


def test_make_lists_its_targets(tree):
    tasks = read_tasks("make", ".", tree)
    assert set(tasks.names) == {"all", "clean", "test", "web", "run-lint", "run-vet"}
    assert tasks.is_complete
    assert tasks.get_scripts("nothing") is None


@pytest.mark.parametrize("line", ["include gone.mk", "$(eval $(call rules))", "$(shell ls):", ".DEFAULT:"])
def test_targets_that_cannot_be_listed_leave_a_makefile_incomplete(make_repo, line):
    assert not read_tasks("make", make_repo({"Makefile": line + "\n"}).root, Disk()).is_complete


@pytest.mark.parametrize(
    ("runner", "name", "expected"),
    [
        ("make", "all", ["test", "web"]),
        ("just", "t", ["build"]),
        ("mise", "ci", ["lint:*", "fmt"]),
        ("task", "default", ["ui:build", "say"]),
    ],
)
def test_direct_prerequisites(tree, runner, name, expected):
    assert read_tasks(runner, ".", tree).get_dependencies(name) == expected


@pytest.mark.parametrize(
    ("runner", "text"),
    [
        pytest.param("make", "include gone\n-include optional\n", id="make"),
        pytest.param("just", "import 'gone'\n", id="just"),
        pytest.param("task", "includes: {a: ./gone}\n", id="task"),
    ],
)
def test_a_missing_include_is_named(make_repo, runner, text):
    tree = CommitTree(make_repo({TASK_FILES[runner][0]: text}).root, "HEAD")
    assert read_tasks(runner, ".", tree).missing_includes == ["gone"]


def test_just_resolves_aliases_modules_and_parameters(tree):
    tasks = read_tasks("just", ".", tree)
    assert set(tasks.names) == {"test", "t", "build", "py", "ui::dev"}
    assert list_scripts(tasks) == [("web", "npm run fast"), (".", "go test ./...")]
    assert list_scripts(tasks, "t", "-run", "X")[-1] == (".", "go test -run X")
    assert list_scripts(tasks, "build", "slow", "ui", "dev") == [("web", "npm run slow"), ("ui", "yarn dev")]
    assert list_scripts(tasks, "py") == [(".", UNKNOWN)]


def test_mise_resolves_aliases_wildcards_and_script_tasks(tree):
    tasks = read_tasks("mise", ".", tree)
    assert set(tasks.names) == {"fmt", "ci", "c", "lint:go", "all"}
    assert list_scripts(tasks, "c", "--", "./x") == [
        (".", "#!/bin/sh\ngo vet\n"),
        (".", "gofmt -l ."),
        ("web", "npm ci"),
        ("web", "go test ./x"),
    ]
    assert list_scripts(tasks, "all")[0] == (".", "gofmt -l .")


def test_task_resolves_includes_and_variables(tree):
    tasks = read_tasks("task", ".", tree)
    assert set(tasks.names) == {"default", "say", "ui:build", "ui:b"}
    assert list_scripts(tasks, "--", "./x") == [("ui", "npm run build"), (".", "echo hi all"), (".", "go test ./x")]


def test_package_scripts_run_with_their_hooks(tree):
    tasks = read_tasks("package", ".", tree)
    assert list_scripts(tasks, "test", "a b") == [(".", "tsc"), (".", "vitest run 'a b'")]
    assert tasks.get_scripts("odd") is None


def test_a_parsed_file_is_cached_until_it_changes(make_repo):
    repo = make_repo({"mise.toml": '[tasks]\na = "ls"\n'})
    assert list(read_tasks("mise", repo.root, Disk(repo.root)).names) == ["a"]
    assert (repo.path / ".sayso/tasks/mise.toml").exists()
    repo.write({"mise.toml": '[tasks]\nb = "ls"\n'})
    assert list(read_tasks("mise", repo.root, Disk(repo.root)).names) == ["b"]
    repo.write({".sayso/tasks/mise.toml": "damaged"})
    assert list(read_tasks("mise", repo.root, Disk(repo.root)).names) == ["b"]


@given(st.sampled_from(sorted(TASK_FILES)), st.data())
def test_a_damaged_task_file_is_read_without_a_crash(runner, data):
    name = next(name for name in TASK_FILES[runner] if name in FILES)
    text = FILES[name]
    for _ in range(4):
        index, length = data.draw(st.integers(0, len(text))), data.draw(st.integers(0, 12))
        text = text[:index] + data.draw(st.text("$(){}[]:=#\"'\n\t %,", max_size=3)) + text[index + length :]
    disk = Disk()
    disk.record_file(f"/nowhere/{name}", text)
    tasks = read_tasks(runner, "/nowhere", disk)
    assert all(isinstance(script.text, str) for task in tasks.names for script in tasks.get_scripts(task) or ())
