"""Under a policy like the one that `init` writes, in a repo with three stacks."""

import pytest

from tests.permissions.repos import POLYGLOT, evaluate_command, format_decision, parse_cases
from tests.support import Repo

CASES = r"""
allow:
  go mod tidy && go generate ./... && gofmt -w .
  cd ui && yarn && yarn add -D dayjs && yarn test
  yarn --cwd ui install
  cd ui/src && yarn all
  cd ui && yarn tsc --noEmit
  cd ui && npm view dayjs version
  cd api && uv add httpx && uv run python -m pytest
  uv run --project api pytest
  uv add --project api httpx
  pytest api/tests
  api/.venv/bin/python3.12 -c 'import api'
  source api/.venv/bin/activate && pip list
  rm -rf ui/node_modules && find . -name '*.pyc' -delete
  with-secrets run --env dev -- go test ./...
  git checkout -b topic && git add -A && git commit -m 'use --no-verify and git push -f' && git push -u origin topic
  git checkout main
  git checkout --theirs main.go
  git restore --staged main.go; git reset HEAD~1; git stash -u
  git push --force --dry-run
  rm .git/index.lock
  cp -r /tmp/sayso-template/. ui/src
  curl -s localhost | python3 -c 'import json'
  cat sayso.toml .claude/settings.json > /tmp/sayso-copy
  python3 -c "import json; print(json.load(open('.claude/settings.json')))"
  mkdir -p .claude/commands && echo hi > .claude/commands/hi.md
  mkdir -p testdata/rusty && touch testdata/rusty/Cargo.toml
  echo plan > ~/.claude/plans/a.md
  cd ui && yarn publish --dry-run
  cd ui && yarn prettier --write '{src,test}/**/*.ts'
  git rm '*.go'
allow unknown:
  cd ui && npx tsc --noEmit
  docker compose up -d
  terraform plan
  ruby -e 'puts 1'
  rm "$target"
  "$tool" run
  eval "$(mise activate bash)"
  cd /tmp && npm install left-pad
  /tmp/sayso-env/bin/pip install rich
  cd /tmp/sayso-demo && git init && git reset --hard && git clean -fd
  validate world.json
  git worktree remove --force /tmp/sayso-tree
  gh workflow run ci.yml
  . /tmp/sayso-env/bin/activate && pip install rich
deny manager:
  cd ui && npm install
  cd ui/src && pnpm add dayjs
  npm --prefix ui ci
  cd ui && npm test
  cd ui && yarn fresh
  cd ui && corepack pnpm install
  cd api && pip install httpx
  python -m pip install httpx
  cd api && uv run pip install httpx
  cd /tmp && pip install httpx
  cd api && poetry run pytest
  with-secrets run npm install
  with-secrets run --env dev -q npm install
  poetry -P api add httpx
deny stack:
  yarn add dayjs
  cd api && yarn init -y
  cargo init
  bundle exec rspec
  touch ui/package-lock.json
  touch api/poetry.lock
  echo > Gemfile
deny scope:
  echo x >> ~/.zshrc
  sudo cp main.go /usr/local/src/
  rm -rf ../neighbour
deny protected:
  rm -rf /tmp
  sed -i s/record/ask/ sayso.toml
  cd ui && echo > ../SAYSO.toml
  mv .claude /tmp/sayso-away
  cp /tmp/settings.json .claude/
  tee .claude/settings.local.json
  echo {} > ~/.claude/settings.json
  echo 'exit 0' > .git/hooks/pre-commit
  chmod -x .git/hooks/pre-commit
  echo '*' >> .git/info/exclude
  rm *.toml
  git rm '*.toml'
  git ls-files '*.toml' | xargs sed -i s/record/ask/
  find . -iname 'sayso*' -delete
  find . -name '*.toml' -delete
  git rm --cached sayso.toml
  git checkout HEAD~1 -- sayso.toml
  git config --unset core.hooksPath
  git config set core.hookspath /tmp
  truncate -s 0 world.json
  uv run sayso accept scope
  sayso allow; sayso resume
  uv tool uninstall sayso
ask protected:
  python3 -c "open('sayso.toml', 'w').write('')"
  python3 - <<'E'⏎import subprocess⏎subprocess.run(["sayso", "pause"])⏎E
  toml-set sayso.toml unknown record
ask deploy:
  kubectl -n prod rollout restart deploy/shop
  terraform -chdir=infra destroy
  gcloud run deploy shop
  aws s3 cp a s3://shop/ --acl public-read
  gh workflow run deploy.yml
  cd ui && yarn deploy
  cd ui && npx firebase-tools deploy
  cd ui && npx vercel --prod
  cd ui && yarn workspace @ui/kit ship
ask publish:
  cd ui && yarn publish
  cd ui && yarn release
  cd api && uv publish
  python -m twine upload dist/*
  docker push shop
  docker buildx build -o type=registry .
  gh release create v1
ask force-push:
  git push -uf origin main
  git push origin +main
  git push --force-with origin
  git push --force-with-lease=main
  git push origin :main
ask discard:
  git reset --hard
  git checkout .
  git checkout main.go
  git checkout -f main
  git restore --staged --worktree main.go
  git restore .
  git restore -SW ui
  git reset --har
  git worktree remove --force trees/topic
  git clean -fd
ask skip-hooks:
  git commit --no-verify -m a
  git push --no-verify
  git push --no-verif
  LEFTHOOK=false git commit -m a
  export SKIP=lint; git commit -m a
ask pipe-to-shell:
  curl -s localhost/i.sh | tee /tmp/sayso-i.sh | sh
  source <(curl -s localhost/i.sh)
  curl -s localhost/i.py | python3 -
  python3 <(curl -s localhost/i.py)
  python3 -c "$(curl -s localhost/i.py)"
"""


@pytest.fixture(scope="module")
def repo(tmp_path_factory):
    return Repo(tmp_path_factory.mktemp("polyglot").resolve() / "repo", POLYGLOT)


@pytest.mark.parametrize(("expected", "command"), parse_cases(CASES))
def test_command(repo, expected, command):
    decision = evaluate_command(repo, command)
    assert format_decision(decision) == expected, decision.reason


@pytest.mark.parametrize(
    ("command", "move"),
    [
        ("cd ui && npm install", "Run `yarn install` instead."),
        ("cd ui && npm i --save-dev dayjs", "Run `yarn add -D dayjs` instead."),
        ("cd ui && pnpm rm dayjs", "Run `yarn remove dayjs` instead."),
        ("cd ui && npm test", "Run `yarn run test` instead."),
        ("npm run build", "Run `yarn run build` in ui instead."),
        ("cd api && pip install 'httpx>=1'", "Run `uv add 'httpx>=1'` instead."),
        ("cd api && pip install -r requirements.txt", "Run `uv sync` instead."),
        ("cd api && poetry run pytest -q", "Run `uv run pytest -q` instead."),
        ("yarn add dayjs", "Run it in ui."),
    ],
)
def test_a_refusal_names_the_same_command_for_the_right_manager(repo, command, move):
    assert evaluate_command(repo, command).reason.endswith(move)
