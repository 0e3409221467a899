"""The aliases and subcommands of npm, pnpm, Yarn and Bun."""

import json

import pytest

from sayso.programs.classification import classify_command
from tests.permissions.repos import evaluate_command, format_decision, parse_cases
from tests.support import Repo

MANAGERS = ("npm", "pnpm", "yarn", "bun")
SCRIPTS = {"test": "node --test", "release": "npm publish", "compile": "npm publish"}
POLICY = 'write_roots = ["npm", "pnpm", "yarn", "bun/src"]\nunknown = "record"\n' + "".join(
    f'[[project]]\npath = "{name}"\nstack = "node"\nmanager = "{name}"\nallow = ["{name}", "node"]\n'
    for name in MANAGERS
)
CASES = """
allow:
  cd pnpm && pn install && pn test && pn why ms
  cd pnpm && pnpm it && pnpm peers check && pnpm clean && pnpm runtime list
  cd pnpm && pnpm with 12 install && pnpm pm clean
  cd pnpm && pnpm stage list && pnpm stage publish --dry-run
  cd npm && npm stage view 0f3c && npm dist-tag ls && node --run test
  cd yarn && yarnpkg install && yarn npm stage list
  cd bun && bun check && bun lint && bun fmt --check && bun fmt src && bun lint --fix src
  cd bun && bun compile --no-script src/a.ts
ask publish:
  cd pnpm && pn publish
  cd pnpm && pnpm stage publish
  cd pnpm && pnpm m publish
  cd pnpm && pnpm pm publish
  cd pnpm && pnpm with current publish
  cd npm && npm stage --otp 1 approve 0f3c
  cd npm && node --run release
  cd npm && node --run=release
  cd yarn && yarnpkg npm publish
  cd yarn && yarn npm stage approve 0f3c
  cd bun && bun compile
  cd bun && bun exec 'bun publish'
deny manager:
  cd npm && pn add zod
  cd npm && yarnpkg add zod
deny scope:
  cd bun && bun fmt lib/a.ts
  cd bun && bun lint --fix lib/a.ts
"""


@pytest.fixture(scope="module")
def repo(tmp_path_factory):
    files = {f"{name}/package.json": json.dumps({"scripts": SCRIPTS}) for name in MANAGERS}
    files |= {"sayso.toml": POLICY, "bun/src/a.ts": "", "bun/lib/a.ts": ""}
    return Repo(tmp_path_factory.mktemp("managers").resolve() / "repo", files)


@pytest.mark.parametrize(("expected", "command"), parse_cases(CASES))
def test_command(repo, expected, command):
    decision = evaluate_command(repo, command)
    assert format_decision(decision) == expected, decision.reason


def test_a_refused_alias_is_translated_to_the_project_s_manager(repo):
    assert evaluate_command(repo, "cd npm && pn add -D zod").reason.endswith("Run `npm install -D zod` instead.")


@pytest.mark.parametrize(
    ("command", "equivalent"),
    [
        ("pn test", "pnpm test"),
        ("pn --filter web exec vitest run", "pnpm --filter web exec vitest run"),
        ("pnx vitest run", "npx vitest run"),
        ("corepack yarnpkg lint", "yarn lint"),
        ("node --run test", "npm test"),
        ("node --run=lint", "npm run lint"),
        ("node --run test -- src/a.test.js", "npm test -- src/a.test.js"),
    ],
)
def test_equivalent_commands_have_the_same_purpose(command, equivalent):
    assert classify_command(command).kinds
    actual, expected = (classify_command(text)._replace(invocation=None) for text in (command, equivalent))
    assert actual == expected
