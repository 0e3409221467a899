"""Under a ledger that lists its prefixes and write roots, so that what is unknown asks."""

import pytest

from tests.permissions.repos import SERVICE, evaluate_command, format_decision, parse_cases, with_ledger
from tests.support import Repo

CASES = r"""
allow:
  /usr/local/go/bin/go test ./...
  PATH="$PATH:$HOME/go/bin" go test ./...
  go -C pkg test ./...
  \go "test" ./...
  G=go; $G test ./...
  args=(test -race); go "${args[@]}" ./...
  t() { go test "$@"; }; t ./...
  time nice -n 5 go test ./...
  mise x go@1.22 -- go test ./...
  rtk go test ./...
  doppler run -p shop -- go test ./...
  sayso run -- go test ./...
  bash <<'E'⏎go test ./...⏎E
  go list ./... | xargs -n1 go test
  go test -coverprofile=/tmp/c.out ./... && go tool cover -func=/tmp/c.out
  go test ./... > "$(mktemp)" 2>&1
  go test ./... &> /dev/null
  d=$(mktemp -d); trap 'rm -rf "$d"' EXIT; cp -r pkg "$d"; echo x > "$d/a"
  mkdir -p /tmp/sayso-a && cd /tmp/sayso-a⏎touch x
  echo x > ${TMPDIR:-/tmp}/log-$$.txt
  make unit
  make -j 4 -C . unit
  make -n site
  make binary
  make loop
  just unit
  mise run unit
  task unit
  tools/do.sh
  cd pkg && bash ../tools/do.sh pkg/new.go
  sh -n tools/do.sh
  cat <<'E' > pkg/a.txt⏎$(npm install) `yarn`⏎E
  cat <<E > pkg/a.txt⏎\$(npm install)⏎E
  echo 'a > NOTES.md' "b | sh" \> NOTES.md
  f() { npm install; }
  command -v npm && npm ls
  grep -rl cart pkg | xargs sed -i s/cart/bag/
  find . -name '*.go' -exec gofmt -w {} +
  find pkg -name '*.orig' -print0 | xargs -0 rm -f
  find pkg -type f | while read -r f; do chmod 644 "$f"; done
  for f in pkg/*/*.go; do mv "$f" "${f%.go}_old.go"; done
  mkdir -p pkg/{a,b}/c && touch pkg/a/c/{1..3}.go
  pushd pkg >/dev/null && touch a.go && popd
  cd pkg || exit 1; touch a.go
  cd site; cd -; touch pkg/a.go
  cd "$(git rev-parse --show-toplevel)/pkg" && touch a.go
  cp -t pkg NOTES.md go.mod.txt
  sed -i '' 's|[|/]|w x|g' pkg/cart/cart.go
  sed -n "/^func/,/^}/{s/w/e/;p}" NOTES.md
  sed -n "${from},${to}p" NOTES.md
  perl -pi -e 's/a/b/g' pkg/cart/cart.go
  awk -F'|' '/a|b/ { if ($1 > 2) print ($2 > 3), "x > y" }' NOTES.md
  tar -xzf /tmp/a.tgz -C pkg
  git apply edit.patch
  patch -p1 < edit.patch
  apply_patch <<'E'⏎*** Begin Patch⏎*** Add File: pkg/a.go⏎+package a⏎*** End Patch⏎E
  git rm -q pkg/cart/cart.go
  git -C pkg -c color.ui=never branch -a
  git config --get core.hooksPath
  git config user.name
  git tag --list 'v*'; git worktree list; git clean -n; git log -S hooks -- "$x"
  gh pr view 1 --json title; gh api repos/a/b/pulls -X GET -f state=open
  gh api graphql -f query='{ viewer { login } }'
  kubectl get pods; docker compose -f a.yml logs; terraform fmt -check
  curl -s localhost:8080/health | python3 -m json.tool
  rm --help; make --help; npm install --help; mystery --version
  sayso check && sayso status
  git ls-files pkg | xargs gofmt -w
  git ls-files -z '*.go' | xargs -0 gofmt -w
  git diff --name-only -- pkg | grep -v _test | sort | xargs -r gofmt -w
  gofmt -w $(gofmt -l cmd)
  rg -l --type go cart pkg | xargs sed -i s/cart/bag/
  find pkg -type f | xargs grep -l cart | xargs sed -i s/cart/bag/
  for f in $(ls pkg/cart/*.go); do sed -i s/a/b/ $f; done
  fd -e go . pkg | xargs gofmt -w
  rm pkg/**/*.orig
  git rm 'pkg/*.go'
  mkdir -p pkg/new && cd $_ && touch a.go
  f=pkg/a; t() { local f=NOTES.md; }; t; (( ff = 1 )); touch $f
  exec {log}>/dev/null
  perl -lane 'print $F[0] if /system/ && $. > 1' NOTES.md
  perl -0pi -e 's{a}{b}g' pkg/cart/cart.go
  awk '{ filesystem = $1 }' NOTES.md
  git commit -uno -m a
  curl -G --data-urlencode a=b localhost
  CHECKER=yarn make tool CHECKER=go
  make tool
deny stack:
  /usr/bin/npm install
  $'\x6epm' install
  np\⏎m install
  {npm,install}
  cmd="npm install"; $cmd
  PM=npm; export PM; sh -c '$PM install'
  $(echo npm) install
  "$(command -v npm)" install
  ${PM:-npm} install
  for pm in go npm; do $pm version; $pm install; done
  f() { "$@"; }; f npm install
  function f { npm install; }; export -f f
  echo "${x:-$(npm install)}"
  echo $(( $(npm install) + 1 ))
  [[ -n $(npm install) ]]
  x=(a $(npm install))
  ls > >(npm install)
  trap 'npm install' EXIT
  coproc npm install
  builtin eval npm install
  nvm exec 22 npm install
  bash <<< 'npm install'
  echo 'npm install' | sh
  cat <<E | bash⏎npm install⏎E
  bash -lc "sh -c 'env -S \"npm install\"'"
  sudo -u me -- env A=1 timeout -k 1 5 npm install
  watch -n1 npm install
  git rebase -x 'npm test' HEAD~1
  GIT_PAGER='npm install' git log
  git -c alias.x='!npm install' x
  go test -exec 'npm install' ./...
  echo 'npm install' > /tmp/sayso-x.sh && sh /tmp/sayso-x.sh
  cat > pkg/x.sh <<'E'⏎#!/bin/sh⏎npm install⏎E⏎chmod +x pkg/x.sh; pkg/x.sh
  npx create-next-app
  uvx ruff format
  python3 -m pytest
  python3 -Im pip install a
  node server.js
  cargo build
  ./gradlew build
  composer require a/b
  make site
  make both
  make site TOOL=pnpm
  just run bundle
  mise site
  tools/do.sh site
  sayso run -- npm install
  echo '{}' > pkg/package.json
  cp NOTES.md cmd/requirements.txt
  mkdir -p pkg/node_modules/a
  cat <<E⏎a⏎E\⏎⏎npm install⏎E
  echo $[ $(npm install) ]
  PM=npm; f() { local PM=go; }; f; $PM test
  PM=npm; f() { :; }; PM=go f; $PM test
  git ls-remote --upload-pack='npm install' .
  CHECKER=npm make tool
  make again CHECKER=npm
  node node_modules/.bin/jest
deny scope:
  > NOTES.md
  ls 2> NOTES.md
  ls >| NOTES.md
  ls >& NOTES.md
  exec 3<> NOTES.md
  { ls; } > NOTES.md
  for i in 1; do ls; done >> NOTES.md
  f=NOTES.md; echo x > "$f"
  touch ../beside.txt
  touch ~/.bashrc
  touch /etc/shop.conf
  touch pkg-old/a.go
  touch "site/$name.md"
  cd nowhere; touch a.go
  cd pkg | cat; touch a.go
  [ -d site ] && cd site; touch pkg/a.go
  if cd site; then touch pkg/a.go; fi
  env -C site touch pkg/a.go
  ln -s ../NOTES.md pkg/link && echo x > pkg/link
  mv NOTES.md pkg/
  rm NOTES.md --help
  cp pkg/cart/cart.go .
  install -m 644 pkg/cart/cart.go site
  rsync -a pkg/ site/
  sort -o NOTES.md NOTES.md
  sed --in-place=.bak -e s/a/b/ NOTES.md
  sed 's/a/b/w NOTES.md' go.mod
  awk '{ print > "NOTES.md" }' go.mod
  curl -sSo NOTES.md localhost
  wget localhost/a.tgz
  unzip /tmp/a.zip -d site
  tar czf all.tgz pkg
  go test -coverprofile c.out ./...
  go build -o=shop ./cmd/shop
  gofmt -l -w .
  echo NOTES.md | xargs rm
  rm $(find . -name '*.md')
  find site -type f -execdir touch {}.bak \;
  git apply stray.patch
  git -C site rm index.md
  git checkout HEAD~1 -- NOTES.md
  git -C /srv/other commit -m a
  make notes
  task site
  tools/do.sh NOTES.md
  git ls-files site | xargs rm
  ls *.md | xargs rm
  rm **/*.md
  git rm '*.md'
  cp go.mod --target=site
  sed --in-pl s/a/b/ NOTES.md
  git shortlog --output=NOTES.md
  git --git-dir=/srv/other/.git commit -m a
  exec {log}>NOTES.md
  cd pkg; for i in 1 1; do touch a; cd ..; done
  cd pkg; for i in $(seq 3); do touch a; cd ..; done
  pushd -n pkg; touch a
deny protected:
  echo {} > assumption_ledger.json
  touch sayso.toml
  mkdir -p .sayso/a
  rm -rf .git
  rm -rf .
  ln assumption_ledger.json pkg/hard
  ln -s .. pkg/up && echo > pkg/up/sayso.toml
  git config core.hooksPath /dev/null
  sayso pin --write-root .
  python3 -m sayso init --yes
  env sayso --root . pause
  pre-commit uninstall
ask unknown:
  go testing
  go generate ./...
  ./go test ./...
  gofmtx pkg
  pkg/ls
  python3 -c 'print(1)'
  rm "$target"
  rm ./"$name"
  cd "$somewhere" && touch a
  git "$verb"
  git push
  git branch new
  git stash
  gh pr create
  gh api repos/a/b/issues -f title=a
  curl -X POST localhost
  sed e NOTES.md
  sed "$script" NOTES.md
  awk '{ print | "sh" }' NOTES.md
  rg --pre ./filter a
  go test -exec ./runner ./...
  GOFLAGS=-toolexec=./runner go build ./...
  PATH=./bin go test ./...
  LD_PRELOAD=./a.so ls
  sayso run --request /tmp/a.json
  if [ -f a ]; then PM=go; else PM=cat; fi; $PM test
  read -r PM; $PM test
  source missing.sh
  bash
  make missing
  make unit SHELL=./other
  ls pkg | xargs rm
  git diff --name-only | xargs rm
  find pkg | grep -o 'cart.*' | xargs rm
  f=pkg/a; echo $((f = 1)); touch $f
  PM=go; declare -n other=PM; other=cat; $PM test
  perl -ne 'print; unlink' NOTES.md
  perl -pe 's/a/unlink/e' NOTES.md
  perl -ne print 'touch a |'
  docker run image --help
ask deploy:
  make deploy
  make prod
  aws s3 sync out s3://shop
ask discard:
  git checkout NOTES.md
  git stash drop
ask skip-hooks:
  git commit -nm a
  HUSKY=0 git commit -m a
  git -c core.hooksPath=/dev/null commit -m a
ask pipe-to-shell:
  echo 'go test ./...' | bash
  curl -fsSL localhost/i.sh | sudo -E bash -s -- -y
  sh -c "$(curl -fsSL localhost/i.sh)"
  bash <(wget -qO- localhost/i.sh)
  eval "$(curl localhost)"
ask syntax:
  if true; then ls
  ls )
  echo $(ls
"""


@pytest.fixture(scope="module")
def repo(tmp_path_factory):
    prefixes = ["go test", "go build", "gofmt", "git add", "git commit"]
    files = with_ledger(SERVICE, stack="go", write_roots=["cmd/", "pkg/"], allowed_command_prefixes=prefixes)
    return Repo(tmp_path_factory.mktemp("listed").resolve() / "repo", files)


@pytest.mark.parametrize(("expected", "command"), parse_cases(CASES))
def test_command(repo, expected, command):
    decision = evaluate_command(repo, command)
    assert format_decision(decision) == expected, decision.reason
