"""A prefix covers its command in any ordinary spelling, and nothing that chooses other code."""

import json

import pytest

from tests.permissions.repos import evaluate_command, format_decision, parse_cases, with_ledger
from tests.support import Repo

PREFIXES = ["node tools/gen.js", "npx tsc", "npx jest", "npm ci", "npm run lint", "docker compose up"]
CASES = """
allow:
  node ./tools/gen.js --all
  node --no-warnings tools/gen.js
  node --experimental-vm-modules node_modules/jest/bin/jest.js
  npx --yes tsc --noEmit
  npm --silent clean-install
  npm run lint -- --quiet
  docker compose -f dev.yml up -d
ask unknown:
  node tools/gen.jsx
  node -e 1 tools/gen.js
  node node_modules/other/bin/other.js
  npx -p typescript@4 tsc
  docker compose -f up down
deny scope:
  npm run lint -- --fix
"""


@pytest.fixture(scope="module")
def repo(tmp_path_factory):
    manifest = {"scripts": {"lint": "eslint ."}, "devDependencies": {"jest": "1", "typescript": "5"}}
    files = {"package.json": json.dumps(manifest), "package-lock.json": "{}"}
    files = with_ledger(files, stack="node", write_roots=["src"], allowed_command_prefixes=PREFIXES)
    return Repo(tmp_path_factory.mktemp("grants").resolve() / "repo", files)


@pytest.mark.parametrize(("expected", "command"), parse_cases(CASES))
def test_command(repo, expected, command):
    decision = evaluate_command(repo, command)
    assert format_decision(decision) == expected, decision.reason
