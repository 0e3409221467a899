import json
import subprocess
import sys

import pytest

import sayso
from sayso.config.load import load_pin
from sayso.services import intercept
from tests.permissions.repos import POLYGLOT, SERVICE, evaluate_command, format_decision, with_ledger


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("pkg/cart/new.go", "allow"),
        ("pkg/../NOTES.md", "deny scope"),
        ("pkg/to-notes", "deny scope"),
        ("pkg/to-root/assumption_ledger.json", "deny protected"),
        ("pkg/yarn.lock", "deny stack"),
        (".codex/hooks.json", "deny protected"),
        ("/tmp/sayso-notes.md", "allow"),
        ("/etc/hosts", "deny scope"),
        ("../beside.txt", "deny scope"),
    ],
)
def test_an_edit_tools_write(make_repo, path, expected):
    repo = make_repo(with_ledger(SERVICE, stack="go", write_roots=["pkg"]))
    (repo.path / "pkg/to-notes").symlink_to("../NOTES.md")
    (repo.path / "pkg/to-root").symlink_to(repo.path)
    assert (
        format_decision(evaluate_command(repo, paths=[f"{repo.root}/{path}" if path[0] != "/" else path])) == expected
    )


def test_a_decision_tells_what_changes(make_repo):
    repo = make_repo(POLYGLOT)
    decision = evaluate_command(repo, "mv app.ts main.ts", directory="ui/src")
    assert (decision.mutates, decision.understood, decision.writes) == (True, True, ("ui/src/app.ts", "ui/src/main.ts"))
    assert not evaluate_command(repo, "git log | head > /tmp/sayso-log").mutates
    assert not evaluate_command(repo, "mystery").understood


def test_unpinned_only_reading_passes(make_repo):
    repo = make_repo(SERVICE)
    for command in ("touch pkg/a.go", "go test ./...", "mystery", "rm $x", "git add -A", "make unit"):
        assert format_decision(evaluate_command(repo, command)) == "deny unpinned", command
    for command in ("ls", "git diff | grep a", "go version", "sayso scan"):
        assert format_decision(evaluate_command(repo, command)) == "allow", command


def test_a_read_only_task_reads_and_runs_its_checks(make_repo):
    repo = make_repo(with_ledger(SERVICE, stack="go", write_roots=[], checks=["go test ./..."]))
    for command in ("touch pkg/a.go", "git commit -m a", "go get example.org/a", "git checkout ."):
        assert format_decision(evaluate_command(repo, command)) == "deny read-only", command
    assert format_decision(evaluate_command(repo, paths=[f"{repo.root}/NOTES.md"])) == "deny read-only"
    assert format_decision(evaluate_command(repo, "go test ./... | tee /tmp/sayso-out; cat NOTES.md")) == "allow"
    assert format_decision(evaluate_command(repo, "mystery")) == "ask unknown"


def test_a_spent_budget_leaves_reading_and_the_checks(make_repo, monkeypatch):
    repo = make_repo(with_ledger(SERVICE, stack="go", budget=2, checks=["go test ./..."]))
    monkeypatch.setattr(intercept, "count_mutating_calls", lambda root, task_id: 1)
    assert format_decision(evaluate_command(repo, "touch pkg/a.go")) == "allow"
    monkeypatch.setattr(intercept, "count_mutating_calls", lambda root, task_id: 2)
    assert format_decision(evaluate_command(repo, "touch pkg/a.go")) == "deny budget"
    assert format_decision(evaluate_command(repo, paths=[f"{repo.root}/NOTES.md"])) == "deny budget"
    assert format_decision(evaluate_command(repo, "go test ./... && touch pkg/a.go")) == "deny budget"
    assert format_decision(evaluate_command(repo, "cat NOTES.md && go test ./...")) == "allow"


@pytest.mark.parametrize(
    ("prefix", "command", "expected"),
    [
        ("git push --force-with-lease", "git push origin main --force-with-lease", "allow"),
        ("git push --force-with-lease", "git push --force", "ask force-push"),
        ("git checkout --", "git checkout -- pkg", "allow"),
        ("git", "git reset --hard", "ask discard"),
        ("kubectl apply", "kubectl -n shop apply -f a.yml", "allow"),
        ("kubectl apply", "kubectl delete pod a", "ask deploy"),
        ("make prod", "make -s prod", "allow"),
        ("make", "make prod", "ask deploy"),
        ("make unit", "make unit deploy", "ask deploy"),
        ("make site", "make site", "deny stack"),
        ("make notes", "make notes", "deny scope"),
        ("npm run lint", "npm run lint", "allow"),
        ("npm run lint", "npm install", "deny stack"),
        ("./bin/tool", "cd pkg && ../bin/tool", "allow"),
        ("CI=1 timeout 9 go vet", "go vet ./...", "allow"),
        ("timeout 9 go vet", "timeout 9 mystery", "ask unknown"),
        ("sayso", "sayso pin", "deny protected"),
        ("go get", "go get example.org/a", "allow"),
        ("go", "go get example.org/a", "deny scope"),
    ],
)
def test_what_a_prefix_grants(make_repo, prefix, command, expected):
    repo = make_repo(with_ledger(SERVICE, stack="go", write_roots=["pkg"], allowed_command_prefixes=[prefix]))
    decision = evaluate_command(repo, command)
    assert format_decision(decision) == expected, decision.reason


def test_npx_is_the_tool_only_if_the_project_declares_it(make_repo):
    manifest = json.dumps({"devDependencies": {"typescript": "5"}})
    files = {"package.json": manifest, "pnpm-lock.yaml": ""}
    repo = make_repo(with_ledger(files, stack="node", allowed_command_prefixes=["pnpm exec tsc", "jest"]))
    assert format_decision(evaluate_command(repo, "npx tsc -b && pnpm tsc && node_modules/.bin/tsc")) == "allow"
    assert (
        format_decision(evaluate_command(repo, "npx tsc@4"))
        == format_decision(evaluate_command(repo, "npx jest"))
        == "ask unknown"
    )


def test_a_workspace_members_script_is_read_from_its_own_manifest(make_repo):
    files = {
        "package.json": "{}",
        "pnpm-workspace.yaml": "packages: ['apps/*']\n",
        "apps/web/package.json": json.dumps({"name": "@shop/web", "scripts": {"go": "fly deploy"}}),
        "apps/docs/package.json": json.dumps({"name": "docs", "scripts": {"go": "ls"}}),
    }
    repo = make_repo(with_ledger(files, stack="node", allowed_command_prefixes=["pnpm"]))
    assert format_decision(evaluate_command(repo, "pnpm --filter docs go")) == "allow"
    for command in ("pnpm --filter @shop/web go", "pnpm -F ./apps/web run go", "pnpm -r go"):
        assert format_decision(evaluate_command(repo, command)) == "ask deploy", command


def test_hooks_are_protected_wherever_git_keeps_them(make_repo):
    repo = make_repo(POLYGLOT)
    assert format_decision(evaluate_command(repo, "touch tools/hooks/pre-commit")) == "allow"
    repo.run_git("config", "core.hooksPath", "tools/hooks")
    assert format_decision(evaluate_command(repo, "touch tools/hooks/pre-commit")) == "deny protected"


def test_a_bulk_command_that_includes_saysos_files_is_refused(make_repo):
    repo = make_repo(POLYGLOT)
    repo.write({".sayso/.gitignore": "*\n"})
    assert (
        format_decision(evaluate_command(repo, "git clean -fdx"))
        == format_decision(evaluate_command(repo, "git stash --all"))
        == "deny protected"
    )
    assert format_decision(evaluate_command(repo, "git clean -fdx -e .sayso")) == "ask discard"
    repo.run_git("rm", "-q", "--cached", "sayso.toml")
    assert format_decision(evaluate_command(repo, "git stash -u")) == "deny protected"


def test_a_stray_lockfile_outside_the_roots_may_be_taken_back(make_repo):
    repo = make_repo(with_ledger({**SERVICE, "package.json": "{}"}, stack="go", write_roots=["pkg"]))
    repo.write({"package-lock.json": "{}", "mine.txt": ""})
    assert format_decision(evaluate_command(repo, "rm package-lock.json")) == "allow"
    assert (
        format_decision(evaluate_command(repo, "rm package.json"))
        == format_decision(evaluate_command(repo, "rm mine.txt"))
        == "deny scope"
    )


@pytest.mark.parametrize(
    "command", ["cd cmd && go test ./... 2>&1 | tail", "sed -i s/a/b/ pkg/a; git status", "make site"]
)
def test_evaluation_imports_no_slow_module(make_repo, command):
    repo = make_repo(with_ledger(SERVICE, stack="go"))
    script = (
        "import os, sys; sys.path.insert(0, sys.argv[1]); loaded = set(sys.modules)\n"
        "from sayso.services.intercept import evaluate_action\n"
        "from sayso.model.action import Action; from sayso.model.pin import Pin\n"
        f"pin = Pin(); pin.pinned, pin.write_roots, pin.stacks = True, ('.',), {load_pin(repo.root).stacks}\n"
        "evaluate_action(sys.argv[2], pin, Action(sys.argv[2], sys.argv[3]))\n"
        "print(*(name for name in set(sys.modules) - loaded if not name.startswith(('sayso', '_'))))"
    )
    source = sayso.__path__[0].rpartition("/")[0]
    done = subprocess.run(
        [sys.executable, "-ISc", script, source, repo.root, command], capture_output=True, text=True, check=True
    )
    assert done.stdout.split() == []
