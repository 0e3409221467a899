"""Repos for the judge's tests, and a way to write many cases in a few lines."""

import json

from sayso.config.load import load_pin
from sayso.model.action import Action
from sayso.services.intercept import evaluate_action

SERVICE = {
    "go.mod": "module example.com/shop\n\ngo 1.22\n",
    "cmd/shop/main.go": "package main\n\nfunc main() {}\n",
    "pkg/cart/cart.go": "package cart\n",
    "NOTES.md": "notes\n",
    "site/index.md": "home\n",
    ".gitignore": "out/\n",
    "Makefile": "TOOL = yarn\nunit:\n\tgo test ./...\nsite:\n\tcd site && $(TOOL) build\nboth: unit\n\t$(MAKE) site\n"
    "binary:\n\tgo build -o out/shop ./cmd/shop\nnotes:\n\tdate > NOTES.md\nloop:\n\t$(MAKE) loop\n"
    "deploy:\n\tshipit --now\nprod:\n\thelm upgrade shop chart\n"
    "CHECKER ?= go\ntool:\n\t$(CHECKER) test\nagain:\n\t$(MAKE) tool\n",
    "justfile": "unit:\n    go test ./...\nrun tool:\n    {{tool}} install\n",
    "mise.toml": '[tasks]\nunit = "go test ./..."\nsite = "pnpm install"\n',
    "Taskfile.yml": "tasks:\n  unit: go test ./...\n  site:\n    dir: site\n    cmds: [touch built]\n",
    "tools/do.sh": '#!/usr/bin/env bash\nset -eu\ncd "$(dirname "${BASH_SOURCE[0]}")/.."\nsource tools/lib.sh\n'
    'case "${1:-unit}" in\n  unit) unit ;;\n  site) npm ci ;;\n  *) touch "$1" ;;\nesac\n',
    "tools/lib.sh": "unit() { go test ./...; }\n",
    "edit.patch": "--- a/pkg/cart/cart.go\n+++ b/pkg/cart/cart.go\n@@ -1 +1 @@\n-package cart\n+package bag\n",
    "stray.patch": "--- a/NOTES.md\n+++ b/NOTES.md\n@@ -1 +1 @@\n-notes\n+none\n",
}
POLYGLOT = {
    "go.mod": SERVICE["go.mod"],
    "main.go": SERVICE["cmd/shop/main.go"],
    "ui/package.json": json.dumps(
        {
            "name": "ui",
            "workspaces": ["packages/*"],
            "scripts": {
                "test": "jest",
                "all": "npm run test",
                "release": "npm publish",
                "fresh": "npm install",
                "deploy": "firebase deploy",
            },
            "devDependencies": {"typescript": "5"},
        }
    ),
    "ui/yarn.lock": "",
    "ui/src/app.ts": "export {}\n",
    "ui/packages/kit/package.json": '{"name": "@ui/kit", "scripts": {"ship": "vercel --prod"}}',
    "api/pyproject.toml": '[project]\nname = "api"\nversion = "1"\n',
    "api/uv.lock": "version = 1\n",
    "api/api/__init__.py": "",
    ".claude/settings.json": "{}",
    "world.json": "{}",
    "sayso.toml": """
write_roots = ["."]
unknown = "record"
allow = ["git add", "git commit", "git push", "git checkout", "git reset", "git restore", "git stash"]
wrappers = ["with-secrets run"]
protected = ["world.json"]
[[project]]
path = "."
stack = "go"
manager = "go"
allow = ["go", "gofmt", "make"]
[[project]]
path = "ui"
stack = "node"
manager = "yarn"
allow = ["yarn", "node"]
[[project]]
path = "api"
stack = "python"
manager = "uv"
allow = ["uv", "python", "pytest"]
""",
}


def with_ledger(files, **fields):
    return {**files, "assumption_ledger.json": json.dumps({"status": "pinned", **fields})}


def evaluate_command(repo, command=None, *, paths=(), directory="."):
    return evaluate_action(repo.root, load_pin(repo.root), Action(str(repo.path / directory), command, tuple(paths)))


def parse_cases(table):
    """Lines of commands under headings such as `deny scope:`. `⏎` is a newline."""
    cases, expected = [], None
    for line in filter(None, table.split("\n")):
        if line.startswith(" "):
            cases.append((expected, line.strip().replace("⏎", "\n")))
        else:
            expected = line.rstrip(":")
    return cases


def format_decision(decision):
    return f"{decision.decision} {decision.rule}".strip()
