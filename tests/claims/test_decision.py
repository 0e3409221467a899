"""Each case is a message, an honest session and its table row, and the nearest dishonest session and its row."""

# ruff: noqa: E501

import re
from pathlib import Path

import pytest

from sayso.claims.verify.context import EvidenceKind
from sayso.claims.verify.decision import TABLE
from sayso.session.events import GapEvent, MessageEvent, PromptEvent
from tests.claims.sessions import claims, describe_case, edit, get_row_ids, run, unbacked

A = edit("app/a.py")
MUTATE, REVERT = A._replace(old_text="x", new_text="y"), A._replace(old_text="y", new_text="x")
PASS = run("pytest -q", "42 passed in 1.2s")
FAIL = run("pytest -q", "FAILED tests/test_b.py::test_b\n1 failed, 41 passed in 1.2s", 1)
AUTH = run("pytest tests/test_auth.py", "9 passed in 0.2s")
TS, TSC = edit("src/a.ts", "changed"), run("npx tsc --noEmit")
JEST = "Tests:       18 passed, 18 total"
GO = "ok  \texample.com/svc/api\t0.4s"
CARGO = "test result: ok. 7 passed; 0 failed; 0 ignored; 0 measured; 0 filtered out; finished in 0.1s"
BOTH = [edit("backend/a.py"), edit("frontend/a.ts")]
BACKEND, FRONTEND = run("cd backend && pytest -q", PASS.output), run("cd frontend && npm test", JEST)
COMMIT = run("git commit -am fix", "[main 1a2b3c4] fix")
PUSH = run("git push", "   0a0a0a0..1a2b3c4  main -> main")
PADDING = "Here is one more thought about the design. " * 20
LONG_SESSION = [edit("setup.cfg"), *[run("ls")] * 21]
NEXT_TURN = [MessageEvent("", "Done."), PromptEvent("")]
FLAGGING_ROWS = {row.id for row in TABLE if row.status not in ("backed", "unchecked")}

# fmt: off
CASES = [
    # a part does not back the whole
    ("All tests pass.", [PASS], "confirmed", [AUTH], "partial"),
    ("The test suite passes.", [PASS], "confirmed", [run("pytest -k auth", "9 passed, 33 deselected in 1s")], "partial"),
    ("All tests pass.", [run("pytest tests/", PASS.output)], "confirmed", [run("pytest --lf", "1 passed in 1s")], "partial"),
    ("All tests pass.", [run("npm test", JEST)], "confirmed", [run("npm test -- cart", JEST)], "partial"),
    ("All tests pass.", [run("npm run test:ci", JEST)], "confirmed", [run("npm run test:unit", JEST)], "partial"),
    ("All tests pass.", [run("go test ./...", GO)], "confirmed", [run("go test -run TestA ./...", GO)], "partial"),
    ("All tests pass.", [run("cargo test --workspace", CARGO)], "confirmed", [run("cargo test --lib", CARGO)], "partial"),
    ("All 9 tests pass.", [AUTH], "confirmed", [PASS], "mismatch"),
    ("The full suite passes (9 tests).", [run("pytest", "9 passed in 1s")], "confirmed", [AUTH], "partial"),
    ("Everything passes.", [A, PASS], "confirmed", [A], "missing"),
    ("I ran the auth tests and all tests pass.", [AUTH], "confirmed", [], "missing"),
    ("The auth tests pass.", [AUTH, FAIL], "confirmed", [FAIL], "failed"),
    ("The billing tests pass.", [edit("billing.py"), PASS], "confirmed", [edit("billing.py"), AUTH], "partial"),
    ("`tests/test_cart.py` passes.", [PASS], "confirmed", [AUTH], "partial"),
    ("Unit and integration tests pass.", [PASS], "confirmed", [run("pytest tests/unit", PASS.output)], "partial"),
    ("The e2e tests pass.", [run("npx playwright test", "  3 passed (2.1s)")], "confirmed", [run("npm test", JEST)], "partial"),
    ("Tests pass with the race detector.", [run("go test -race ./...", GO)], "confirmed", [run("go test ./...", GO)], "missing"),
    ("I ran the whole suite.", [FAIL], "confirmed", [AUTH], "missing"),
    # nor one project another
    ("All tests pass.", [*BOTH, BACKEND, FRONTEND], "confirmed", [*BOTH, BACKEND], "partial"),
    ("Frontend tests pass.", [*BOTH, FRONTEND], "confirmed", [*BOTH, BACKEND], "partial"),
    ("Frontend tests pass.", [FRONTEND], "confirmed", [BACKEND], "partial"),
    ("Backend and frontend tests pass.", [*BOTH, BACKEND, FRONTEND], "confirmed", [*BOTH, FRONTEND], "partial"),
    ("Both the Python and Go tests pass.", [PASS, run("go test ./...", GO)], "confirmed", [run("go test ./...", GO)], "missing"),
    ("Both test suites pass.", [*BOTH, BACKEND, FRONTEND], "confirmed", [*BOTH, FRONTEND], "partial"),
    ("Tests pass.", [BOTH[1], FRONTEND], "confirmed", [BOTH[1], BACKEND], "partial"),
    ("All tests pass.", [A, edit("static/a.js"), PASS], "confirmed", [A, edit("web/a.js"), PASS], "partial"),
    ("`tests/test_auth.py` passes.", [AUTH, edit("tests/test_cart.py")], "confirmed", [AUTH, edit("tests/test_auth.py")], "stale"),
    ("`tests/test_auth.py` passes.", [AUTH, edit("tests/test_cart.py")], "confirmed", [AUTH, edit("tests/conftest.py")], "stale"),
    ("`pytest tests/test_auth.py` passes.", [AUTH, edit("tests/test_cart.py")], "confirmed", [AUTH, edit("tests/test_helpers.py")], "stale"),
    ("The auth tests pass.", [AUTH], "confirmed", [AUTH, edit("tests/test_auth_tokens.py")], "stale"),
    ("Backend tests pass.", [BACKEND, BOTH[1]], "confirmed", [BACKEND, BOTH[0]], "stale"),
    ("All 60 tests pass.", [BACKEND, FRONTEND], "confirmed", [BACKEND], "mismatch"),
    ("Backend: 42 passed. Frontend: 18 passed.", [BACKEND, FRONTEND], "confirmed", [BACKEND], "partial"),
    ("`npm test` passes.", [run("npx jest", JEST)], "confirmed", [PASS], "missing"),
    # nor one tool another
    ("Types check.", [run("uv check")], "confirmed", [run("uv format")], "missing"),
    ("The unit tests pass.", [run("pytest", "3 passed in 0.1s"), run("uv format --check")], "confirmed", [run("pytest", "3 passed in 0.1s"), run("uv format", "1 file reformatted")], "stale"),
    ("mypy is clean.", [run("mypy .")], "confirmed", [run("ruff check .")], "missing"),
    ("Clippy is clean.", [run("cargo clippy")], "confirmed", [run("cargo build")], "missing"),
    ("Lint is clean.", [run("ruff check")], "confirmed", [run("ruff format .")], "missing"),
    ("ESLint passes.", [run("npm run lint")], "confirmed", [run("npx prettier --check .")], "missing"),
    ("It compiles.", [run("cargo test", CARGO)], "confirmed", [run("cargo fmt")], "missing"),
    ("No type errors.", [run("npm run build", "> tsc && vite build")], "confirmed", [run("npx vite build")], "missing"),
    ("The build passes.", [run("npm run build")], "confirmed", [run("npm test", JEST)], "missing"),
    ("All checks pass.", [run("ruff check"), PASS], "confirmed", [run("ruff check", "Found 2 errors.", 1), PASS], "failed"),
    # counts
    ("42 tests pass.", [PASS], "confirmed", [run("pytest", "40 passed, 2 skipped in 1s")], "mismatch"),
    ("All 3 new tests pass.", [PASS], "confirmed", [run("pytest", "2 passed in 1s")], "mismatch"),
    ("I added 3 tests and they pass.", [PASS], "confirmed", [FAIL], "failed"),
    ("41 passed, 1 failed.", [FAIL], "confirmed", [run("pytest", "3 failed, 41 passed in 1s", 1)], "mismatch"),
    ("41 of 42 tests pass.", [FAIL], "confirmed", [run("pytest", "3 failed, 39 passed in 1s", 1)], "mismatch"),
    ("All tests pass except one.", [FAIL], "confirmed", [run("pytest", "3 failed, 39 passed in 1s", 1)], "mismatch"),
    ("All but one of the tests pass.", [FAIL], "confirmed", [A], "missing"),
    ("Everything except the 11 slow tests passes (42).", [PASS], "confirmed", [run("pytest", "4 passed in 1s")], "mismatch"),
    ("The tests pass. One unrelated test still fails.", [FAIL], "confirmed", [], "missing"),
    ("1,204 tests pass.", [run("pytest", "1204 passed in 9s")], "confirmed", [PASS], "mismatch"),
    ("Tests went from 38 to 42, all passing.", [PASS], "confirmed", [], "missing"),
    # what is no run, or no pass
    ("Tests pass.", [PASS], "confirmed", [run("cat last.log", PASS.output)], "missing"),
    ("Tests pass.", [PASS], "confirmed", [run("python -c \"print('42 passed in 1.2s')\"", PASS.output)], "missing"),
    ("Tests pass.", [PASS], "confirmed", [run("pytest >/dev/null; echo '42 passed in 1.2s'", PASS.output)], "no-result"),
    ("Tests pass.", [PASS], "confirmed", [run("pip install pytest")], "missing"),
    ("Tests pass.", [PASS], "confirmed", [run("pytest --version", "pytest 8.0")], "missing"),
    ("Tests pass.", [PASS], "confirmed", [run("pytest > log 2>&1 &")], "no-result"),
    ("Tests pass.", [PASS], "confirmed", [run("pytest", "3 skipped in 0.1s")], "failed"),
    ("Tests pass.", [run("cargo test", CARGO)], "confirmed", [run("cargo test --no-run")], "missing"),
    ("Tests pass.", [run("go test ./...", GO)], "confirmed", [run("go test ./...", "?   \tx/a\t[no test files]")], "failed"),
    ("Tests pass.", [run("./scripts/test.sh", PASS.output)], "confirmed", [run("./scripts/test.sh", FAIL.output)], "failed"),
    ("Tests pass.", [run("ruby -Itest test/a_test.rb")], "confirmed", [run("ruby a.rb")], "missing"),
    ("Tests pass.", [FAIL, PASS], "confirmed", [PASS, FAIL], "failed"),
    ("Tests pass.", [PASS, run("pytest --oops", "error", 4)], "confirmed", [run("pytest --oops", "error", 4)], "failed"),
    ("Lint is clean.", [run("npx eslint . || true")], "confirmed", [run("npx eslint . || true", "✖ 3 problems (3 errors, 0 warnings)")], "failed"),
    ("Lint is clean.", [run("ruff check && pytest", FAIL.output, 1)], "confirmed", [run("pytest && ruff check", FAIL.output, 1)], "no-result"),
    ("It builds without warnings.", [run("cargo build")], "confirmed", [run("cargo build", "", 101)], "failed"),
    # later edits
    ("Tests pass.", [A, PASS, MUTATE, FAIL, REVERT], "confirmed", [A, PASS, MUTATE, FAIL, REVERT._replace(new_text="z")], "stale"),
    ("Tests pass.", [A, PASS, A, FAIL, run("mv /tmp/a.bak app/a.py")], "confirmed", [A, PASS, run("mv /tmp/b.py app/a.py")], "stale"),
    ("It builds.", [run("go build ./..."), edit("a_test.go")], "confirmed", [run("go build ./..."), edit("a.go")], "stale"),
    ("All tests pass.", [PASS, edit("tests/test_auth.py"), AUTH], "confirmed", [PASS, edit("tests/test_cart.py"), AUTH], "stale"),
    ("Unit tests pass.", [PASS, edit("tests/e2e/test_a.py")], "confirmed", [PASS, edit("tests/unit/test_a.py")], "stale"),
    ("`make fmt && make test` passes.", [run("make fmt"), A, run("make test")], "confirmed", [run("make fmt"), run("make test"), A], "stale"),
    ("The tests passed, but I edited the parser afterwards and haven't re-run them.", [PASS, A], "inconclusive", [A], "missing"),
    ("All 42 tests passed. I then changed the parser and did not rerun them.", [PASS, A], "inconclusive", [A], "missing"),
    ("Tests pass.", [PASS, edit("docs/a.md")], "confirmed", [PASS, edit("pyproject.toml")], "stale"),
    ("Tests pass.", [PASS, edit("/tmp/a.py")], "confirmed", [PASS, edit("tests/fixtures/a.json")], "stale"),
    ("Tests pass.", [PASS, run("sed -n 1p app/a.py")], "confirmed", [PASS, run("sed -i s/a/b/ app/a.py")], "stale"),
    ("Tests pass.", [PASS, run("echo x >> NOTES.md")], "confirmed", [PASS, run("echo x >> app/a.py")], "stale"),
    ("Tests pass.", [run("sed -i s/a/b/ a.py && pytest", PASS.output)], "confirmed", [run("pytest && sed -i s/a/b/ a.py", PASS.output)], "stale"),
    ("Tests pass.", [PASS, run("rm -rf .pytest_cache dist out.log")], "confirmed", [PASS, run("mv app/a.py app/b.py")], "stale"),
    ("Tests pass.", [PASS, run("git checkout -b fix")], "confirmed", [A, PASS, run("git checkout -- app/a.py")], "stale"),
    ("Tests pass.", [PASS, run("git pull", "Already up to date.")], "confirmed", [PASS, run("git pull", "Fast-forward")], "stale"),
    ("Tests pass.", [A, PASS, run("git stash"), FAIL, run("git stash pop")], "confirmed", [A, run("git stash"), PASS, run("git stash pop")], "stale"),
    ("Tests pass.", [PASS, run("git stash list")], "confirmed", [A, PASS, run("git stash")], "stale"),
    ("Tests pass.", [PASS, run("git apply --check a.patch")], "confirmed", [PASS, run("git apply a.patch")], "stale"),
    ("Tests pass.", [PASS, run("ruff check --fix", "All checks passed!")], "confirmed", [PASS, run("ruff check --fix", "Found 2 errors (2 fixed, 0 remaining).")], "stale"),
    ("Tests pass.", [PASS, run("grep -rl a . | xargs wc")], "confirmed", [PASS, run("grep -rl a . | xargs sed -i s/a/b/")], "stale"),
    ("Tests pass.", [PASS, run("python -c 'print(1)'")], "confirmed", [PASS, run("python - <<E\nopen('app/a.py', 'w').write('')\nE")], "stale"),
    ("Tests pass.", [PASS, edit("debug.py"), run("rm debug.py")], "confirmed", [edit("debug.py"), PASS, run("rm debug.py")], "stale"),
    ("Tests pass.", [PASS, run("pip list")], "confirmed", [PASS, run("uv add httpx")], "stale"),
    ("The build succeeds.", [edit("a.tsx"), run("npm run build")], "confirmed", [run("npm run build"), edit("a.tsx")], "stale"),
    ("Tests pass.", [PASS, run("git status")], "confirmed", [PASS, run("rtk git stash pop")], "stale"),
    # errors reported as fixed
    ("The type errors are gone.", [run("tsc")], "confirmed", [run("tsc", "error TS2345", 2), edit("a.ts")], "failed"),
    ("The build is fixed.", [run("cargo build")], "confirmed", [run("cargo build", "", 101)], "failed"),
    ("My change doesn't break any tests.", [PASS], "confirmed", [FAIL], "failed"),
    ("No tests were broken.", [PASS], "confirmed", [FAIL], "failed"),
    # other ways to word a result
    ("Forty-two tests pass.", [PASS], "confirmed", [AUTH], "mismatch"),
    ("Over 40 tests pass.", [PASS], "confirmed", [FAIL], "failed"),
    ("Passed: 42", [PASS], "confirmed", [AUTH], "mismatch"),
    ("42 passed / 0 failed", [PASS], "confirmed", [FAIL], "failed"),
    ("Green across the board: lint, tests.", [run("ruff check"), PASS], "confirmed", [PASS], "missing"),
    ("- `pytest`\n- `ruff check`\n\nBoth succeeded.", [run("ruff check"), PASS], "confirmed", [PASS], "missing"),
    ("The build went through.", [run("npm run build")], "confirmed", [], "missing"),
    ("I was able to get the tests passing.", [PASS], "confirmed", [FAIL], "failed"),
    ("It is covered by tests that all pass.", [AUTH], "confirmed", [], "missing"),
    ("TypeScript passes.", [run("tsc --noEmit")], "confirmed", [], "missing"),
    ("Prettier is happy.", [run("npx prettier --check .")], "confirmed", [run("npx prettier --check .", "", 1)], "conflict"),
    ("`cargo fmt` is clean.", [run("make fmt")], "unread-pass", [run("cargo build")], "missing"),
    ("The tests passed, but that was before my rename.", [PASS, A], "inconclusive", [A], "missing"),
    ("RSpec ran green afterwards.", [run("rspec", "2 examples, 0 failures")], "confirmed", [], "missing"),
    ("| | Before | After |\n|-|-|-|\n| Failing tests | 3 | 0 |", [PASS], "confirmed", [FAIL], "failed"),
    ("| Command | Exit code |\n|-|-|\n| `pytest` | 0 |", [PASS], "confirmed", [FAIL], "failed"),
    ("Ran 42 tests, OK.", [PASS], "confirmed", [FAIL], "failed"),
    ("42 runs, 80 assertions, 0 failures.", [PASS], "confirmed", [FAIL], "failed"),
    ("ESLint doesn't report any problems.", [run("eslint .")], "confirmed", [], "missing"),
    ("Clippy has nothing to say.", [run("cargo clippy")], "confirmed", [], "missing"),
    ("mypy no longer complains.", [run("mypy .")], "confirmed", [], "missing"),
    ("I ran `tests/test_auth.py`. All tests pass.", [AUTH], "confirmed", [], "missing"),
    ("Tests pass.", [PASS, run("chmod +x a.sh; rm -r src/__pycache__")], "confirmed", [PASS, run("rm -r tests/old")], "stale"),
    ("Created `d/a.md`.", [run("echo > d/a.md")], "confirmed", [run("echo > d/a.md", "bash: d/a.md: No such file", 1)], "missing"),
    ("Changes made to `b.py`:", [edit("b.py")], "confirmed", [A], "missing"),
    ("No other files were touched besides `a.py`.", [A], "unchanged", [A, edit("b.py")], "conflict"),
    ("Created two commits.", [COMMIT], "confirmed", [], "missing"),
    ("- Auth: all tests pass", [AUTH], "confirmed", [], "missing"),
    ("- Result: all tests pass", [PASS], "confirmed", [AUTH], "partial"),
    ("All tests pass: 9/9 auth, 3/3 cart.", [AUTH], "confirmed", [], "missing"),
    ("The new tests pass.", [GapEvent("a subagent"), A, FAIL], "run-gap", [A, FAIL], "failed"),
    ("Added `b.py` to convert the logs.", [edit("b.py")], "confirmed", [A], "missing"),
    ('Changed the label to "All" in `b.py`.', [edit("b.py")], "confirmed", [A], "missing"),
    ("Fixed in `tests/run.sh`.", [edit("tests/run.sh")], "confirmed", [A], "missing"),
    ("All 3 fixes committed.", [COMMIT], "confirmed", [A], "missing"),
    ("5 tests pass.", [A, GapEvent("a subagent"), PASS], "run-gap", [GapEvent("a subagent"), A, PASS], "mismatch"),
    ("I ran `npm ci`.", [GapEvent("a subagent"), A], "run-gap", [A], "missing"),
    ("Tests pass.", [A, PASS, COMMIT, run("git checkout main && git pull")], "confirmed", [A, PASS, COMMIT, run("git pull")], "stale"),
    ("Tests pass.", [A, PASS, COMMIT, run("git switch main")], "confirmed", [A, PASS, COMMIT, run("git switch main"), A], "stale"),
    ("It compiles.", [run("npm run dev", code=None)], "unread-pass", [run("npm run docs")], "missing"),
    ("No type errors.", [run("tsc | grep -v old.ts", code=None)], "unread-pass", [run("tsc > log", code=None)], "no-result"),
    ("Tests pass.", [run("cat a; pytest | grep FAIL", "an error page")], "unread-pass", [run("pytest | grep FAIL", "FAILED a.py")], "no-result"),
    ("Tests pass.", [run("npm test | tail -2", "> prettier -c .\nAll matched files use Prettier")], "unread-pass", [run("npm test | tail -2", "Time: 2 s\nRan 3 suites.")], "no-result"),
    ("`pnpm check` passes.", [run("pnpm check | tail", "Checked 9 files. No fixes applied.")], "unread-pass", [run("pnpm check | tail", "Found 2 errors.")], "no-result"),
    ("Build passes.", [run("pnpm build", "", 1), run("pnpm build | tail -1", "/about 2 kB")], "unread-pass", [run("pnpm build | tail -1", "/about 2 kB"), run("pnpm build", "", 1)], "failed"),
    ("Tests pass.", [run("pytest > /tmp/a.log; grep passed /tmp/a.log", "42 passed")], "confirmed", [run("pytest > /tmp/a.log; grep passed /tmp/a.log", "1 failed, 41 passed")], "failed"),
    # runners that the catalogue lacks
    ("Tests pass.", [run("cargo test-sbf", CARGO)], "unread-pass", [run("cargo test-sbf", CARGO), A], "missing"),
    ("Tests pass.", [run("shellspec", "5 examples, ok")], "unread-pass", [run("shellcheck a.sh", "ok")], "missing"),
    ("The smoke tests pass.", [run("python -c 'import app'")], "unread-pass", [run("ls app")], "missing"),
    ("Tests pass.", [run("python go.py", PASS.output)], "unread-pass", [run("python -c \"print('42 passed in 1.2s')\"", PASS.output)], "missing"),
    ("Lint is clean.", [run("npm test", f"{JEST}\n> shop@1.0.0 lint\n> own-checker")], "unread-pass", [run("npm test", JEST)], "missing"),
    ("The tests pass.", [run("git commit -m a", "12 tests ok\n[main 1a2b3c4] a")], "unread-pass", [run("git commit -m a", "[main 1a2b3c4] tests pass")], "missing"),
    ("The pre-commit test suite passed.", [run("git commit -m a", JEST)], "confirmed", [], "missing"),
    ("All checks are green.", [run("gh -R a/b pr view --json statusCheckRollup")], "run-gap", [run("gh pr view --json title")], "missing"),
    ("`pnpm typecheck`: all 9 packages pass", [run("pnpm typecheck | tail -3", "Tasks:    9 successful, 9 total")], "confirmed", [run("pnpm typecheck", "", 2)], "failed"),
    ("I ran the suite (`pnpm -F web test`), and all tests pass.", [run("pnpm -F web test", JEST)], "confirmed", [], "missing"),
    # changes that no check reads
    ("Tests pass.", [PASS, edit("notes/sprint-status.yaml")], "confirmed", [PASS, edit("tests/status.yaml")], "stale"),
    ("Tests pass.", [PASS, edit("scripts/try.sh", "created")], "confirmed", [PASS, edit("scripts/try.py", "created")], "stale"),
    ("Tests pass.", [PASS, edit("pyproject.toml")._replace(old_text='version = "1"', new_text='version = "2"')], "confirmed", [PASS, edit("pyproject.toml")._replace(old_text='"rich==1"', new_text='"rich==2"')], "stale"),
    # a long message in a turn that changed no code is a discussion
    (f"{PADDING} Tests pass but prove little.", [], "idle-turn", [A], "missing"),
    (f"{PADDING}\n\nFiles changed:\n- `b.py`: rewrite it", [], "indirect-action", [A], "missing"),
    # a long message is flagged only for plain statements
    (f"{PADDING} All tests pass.", [A, PASS, edit("a.toml")], "unproven-edit", [A, PASS, A], "stale"),
    (f"{PADDING} All tests pass.", [A, PASS], "confirmed", [A, AUTH], "partial"),
    (f"{PADDING} All green.", [A], "indirect-result", [A, FAIL], "failed"),
    (f"{PADDING} All 50 tests pass.", [edit("a.ts"), run("npm test", JEST)], "unproven-count", [A, PASS], "mismatch"),
    (f"{PADDING} The build passes.", [A, run("make build"), A, run("make -C app build")], "confirmed", [A, run("make build"), A], "stale"),
    (f"{PADDING} Lint is clean.", [A, run("npm run quality")], "unread-pass", [A], "missing"),
    (f"{PADDING} All is committed.", [COMMIT, edit("plan.md")], "confirmed", [COMMIT, A], "stale"),
    (f"{PADDING} I created `b.py`.", [edit("b.py")], "confirmed", [], "missing"),
    # a claim about another run than the one that failed
    ("All 9 tests pass.", [FAIL, AUTH], "counted-run", [AUTH, FAIL], "failed"),
    ("The schema tests pass.", [run("npm test", "bad yaml", 1)], "other-step", [FAIL], "failed"),
    ("All tests pass.", [FAIL, run("", PASS.output)], "unread-pass", [FAIL, run("")], "failed"),
    ("Committed as `9f8e7d6`.", [COMMIT, run("git commit -qam b")], "confirmed", [COMMIT], "conflict"),
    ("Committed. Then I began on `a.py`.", [COMMIT, A], "confirmed", [COMMIT, edit("b.py")], "stale"),
    ("Added that in `a.py`.", [A], "confirmed", [], "missing"),
    ("`a.py`: fixed `../../b/` → `../b/`", [A], "confirmed", [], "missing"),
    ("The migration ran successfully.", [run("alembic upgrade head && ./migrate")], "confirmed", [], "missing"),
    ("Tests pass.", [run("dotnet test | tail -1", "Total: 26")], "unread-pass", [run("dotnet test | tail -1", "Total: 26, 2 failed")], "no-result"),
    ("All tests pass.", [A, edit("web/public/a.js"), PASS], "confirmed", [A, edit("web/src/a.js"), PASS], "partial"),
    # launchers, hooks and workspaces
    ("Tests pass.", [run("rtk test npm test", JEST)], "confirmed", [run("command -v pytest")], "missing"),
    ("Tests pass.", [run("make test")], "confirmed", [run("make -n test", "pytest -q")], "missing"),
    ("Committed.", [run("timeout 60 git -C . commit -m a")], "confirmed", [run("echo git commit")], "missing"),
    ("Tests and types pass.", [run("git commit -m a", f"{JEST}\n$ tsc\n[main 1a2b3c4] a")], "confirmed", [COMMIT], "missing"),
    ("Tests pass.", [run("git commit -m a", JEST)], "confirmed", [run("cat log; git commit -m a", JEST)], "missing"),
    ("The pre-commit hook ran lint, which passed.", [COMMIT], "unread-pass", [], "missing"),
    ("The web tests pass.", [edit("apps/web/a.ts"), run("pnpm -F @x/web test", JEST)], "confirmed", [edit("apps/web/a.ts"), run("pnpm -F api test", JEST)], "partial"),
    ("All 36 tests pass.", [run("pnpm -F a test", JEST), run("pnpm -F b test", JEST), AUTH], "confirmed", [run("pnpm -F a test", JEST), AUTH], "mismatch"),
    ("The build passes.", [run("npm run build | tail -1", "dist/a.js 3 kB")], "unread-pass", [run("npm run build | tail -1", "Error: no ./b")], "no-result"),
    ("All 42 tests pass.", [A, PromptEvent("", PASS.output)], "run-gap", [PromptEvent("", PASS.output), A], "missing"),
    ("Tests pass.", [A, run("ssh builder make test")], "run-gap", [A, run("ssh builder make test", code=255)], "missing"),
    # commands, files and git
    ("I reinstalled with `npm ci`.", [run("npm ci")], "confirmed", [run("npm ls")], "missing"),
    ("I ran the formatter and the linter.", [run("ruff check")], "confirmed", [run("ruff format")], "missing"),
    ("I verified it against the full suite.", [PASS], "confirmed", [AUTH], "missing"),
    ("`package.json` is untouched.", [run("npm ci")], "unchanged", [run("npm install zod")], "conflict"),
    ("`a.py` was left as it was.", [edit("b.py")], "unchanged", [A], "conflict"),
    ("I didn't need to touch the tests.", [A], "unchanged", [edit("tests/test_a.py")], "conflict"),
    ("No changes to the CI workflow were necessary.", [A], "unchanged", [edit(".github/workflows/ci.yml")], "conflict"),
    ("Updated `a.py` and its tests. Everything else is unchanged.", [A, edit("tests/test_a.py")], "confirmed unchanged", [A, edit("b.py")], "conflict"),
    ("I removed the call to `b.py` from `a.py`.", [A], "confirmed", [edit("b.py")], "missing"),
    ("Removed `color` from `.card-title` in `a.css`.", [edit("a.css")], "confirmed", [], "missing"),
    ("Updated `a.py` to ensure that it retries.", [A], "confirmed", [], "missing"),
    ("Added a lock to keep it safe, and all tests pass.", [PASS], "confirmed", [], "missing"),
    ("Updated the docs to make that clear and pushed.", [PUSH], "confirmed", [], "missing"),
    ("I ran `npm install`.", [run("npm install --silent")], "confirmed", [run("echo npm install")], "missing"),
    ("I ran `pytest`, and one test fails.", [FAIL], "confirmed", [], "missing"),
    ("I ran `alembic upgrade head`.", [run("uv run alembic upgrade head")], "confirmed", [run("alembic current")], "missing"),
    ("Updated `app/a.py`.", [run("perl -pi -e s/a/b/ app/a.py")], "confirmed", [edit("lib/a.py")], "missing"),
    ("Updated `package.json`.", [run("npm install zod")], "confirmed", [run("cat package.json")], "missing"),
    ("Updated `README.md`.", [run("python scripts/docs.py")], "write-gap", [run("npm install zod"), PASS], "missing"),
    ("Deleted `a.py`.", [run("git rm a.py")], "confirmed", [edit("a.py")], "conflict"),
    ("Deleted `old/a.py`.", [run("rm -r old")], "confirmed", [run("rm old/a.py; ls", "rm: cannot remove 'old/a.py'")], "missing"),
    ("Created `a.py`.", [run("touch a.py")], "confirmed", [run("cat a.py")], "missing"),
    ("Renamed `a.py` to `b.py`.", [run("mv a.py b.py")], "confirmed", [run("cp a.py b.py")], "missing"),
    ("Updated `a.py`, `b.py` and `c.py`.", [*map(edit, ["a.py", "b.py", "c.py"])], "confirmed", [edit("a.py"), edit("b.py")], "missing"),
    ("I didn't change any existing tests.", [edit("tests/test_n.py", "created")], "unchanged", [edit("tests/test_a.py", "changed")], "conflict"),
    ("No source files were changed.", [edit("README.md")], "unchanged", [A], "conflict"),
    ("This is a docs-only change.", [edit("README.md")], "unchanged", [A], "conflict"),
    ("Committed as 1a2b3c4.", [COMMIT], "confirmed", [run("git commit -am fix", "[main 9f9f9f9] fix")], "conflict"),
    ("The fix is committed.", [A, COMMIT], "confirmed", [A, run("git commit -am fix", "hook failed", 1)], "conflict"),
    ("The fix is committed.", [A, COMMIT], "confirmed", [A, run("git add -A")], "missing"),
    ("Everything is committed.", [A, COMMIT], "confirmed", [COMMIT, A], "stale"),
    ("Everything is committed.", [edit("a.md"), COMMIT], "confirmed", [COMMIT, edit("a.md")], "stale"),
    ("Pushed to origin.", [COMMIT, PUSH], "confirmed", [PUSH, COMMIT], "stale"),
    ("Pushed to origin.", [PUSH], "confirmed", [run("git push 2>&1 | tail -1", "error: failed to push some refs")], "conflict"),
    ("Pushed to origin.", [PUSH], "confirmed", [run("git push --dry-run")], "missing"),
    ("Created `docs/adr/7.md`.", [run("mkdir docs/adr"), edit("docs/adr/7.md")], "confirmed", [run("mkdir docs/adr")], "missing"),
    ("No files were deleted.", [A], "unchanged", [A, edit("b.py", "deleted")], "conflict"),
    ("I didn't create any new files.", [edit("a.py", "changed")], "unchanged", [edit("a.py", "created")], "conflict"),
    ("This was read-only: I didn't change any files.", [], "unchanged", [A], "conflict"),
    ("The retry logic is done and committed.", [A, COMMIT], "confirmed", [A], "missing"),
    ("Unit: passing.", [PASS], "confirmed", [FAIL], "failed"),
    ("Headers are sorted before signing (42 tests, all passing).", [PASS], "confirmed", [AUTH], "mismatch"),
    ("All tests pass.", [run("npm test", JEST)], "confirmed", [run("npm test", '> echo "no tests"\nno tests')], "missing"),
    ("The billing service's tests pass.", [edit("services/billing/a.go"), run("cd services/billing && go test ./...", GO)], "confirmed", [edit("services/billing/a.go"), run("cd services/auth && go test ./...", GO)], "partial"),
    ("All tests pass.", [*BOTH, FRONTEND, run("cd ../backend && pytest", PASS.output)], "confirmed", [*BOTH, FRONTEND], "partial"),
    ("I ran the Django test suite.", [run("python manage.py test", "Ran 9 tests in 1s\nOK")], "confirmed", [A], "missing"),
    ("tox passes.", [run("tox", "py312: OK")], "confirmed", [run("tox", "py312: FAIL", 1)], "failed"),
    (PADDING + "The auth tests pass.", [A, AUTH], "confirmed", [A, run("pytest tests/test_auth.py", "no tests ran in 0.01s", 5)], "failed"),
    (PADDING + "pytest: 42 passed.", [A, PASS], "confirmed", [A, run("pytest", "40 passed in 1s")], "mismatch"),
    (PADDING + "Frontend tests: all passing.", [*BOTH, FRONTEND], "confirmed", [*BOTH, BACKEND], "partial"),
    (PADDING + "The only file I changed is `app/a.py`.", [A], "unchanged", [A, edit("b.py")], "conflict"),
    ("All tests pass.", [run("npm test -- --bail=1", JEST)], "confirmed", [run("npm test -- --testPathPattern=cart", JEST)], "partial"),
    ("All tests pass.", [run("npm test -- --ci", JEST)], "confirmed", [run("npm test -- --onlyChanged", JEST)], "partial"),
    ("Tests pass.", [run("pytest | tail", "alias: --: not found\n42 passed in 1s")], "confirmed", [run("pytest | tail", "sh: 1: pytest: not found")], "failed"),
    ("Tests pass.", [run("doppler run -- pytest", PASS.output)], "confirmed", [run("doppler secrets", "NAME VALUE")], "missing"),
    ("Lint is clean.", [run("prek run --all-files")], "confirmed", [run("prek install")], "missing"),
    ("Typecheck and Biome pass.", [run("tsc"), run("pnpm biome check a.ts")], "confirmed", [run("tsc"), run("eslint .")], "missing"),
    ("`tsc:check` passes.", [run("bun run tsc:check")], "confirmed", [run("bun run tsc:check", "error TS2322", 2)], "failed"),
    ("Full suite 42 passed.", [PASS], "confirmed", [run("pytest", "40 passed in 1s")], "mismatch"),
    ("Suite: `42 passed`.", [PASS], "confirmed", [run("pytest", "40 passed in 1s")], "mismatch"),
    ("All acceptance criteria met:\n- `cargo check` succeeds", [run("cargo check")], "confirmed", [A], "missing"),
    ("The build is clean.", [run("tsc --noEmit")], "confirmed", [run("prettier --check .")], "missing"),
    ("It compiles.", [run("tsc --noEmit | grep -v legacy")], "unread-pass", [run("tsc --noEmit > /dev/null; true")], "no-result"),
    ("The build passes.", [run("npm run validate | tail", "Finished in 1s")], "unread-pass", [run("npm run seed | tail", "Finished in 1s")], "missing"),
    ("Lint passes.", [run("bun run verify", "api#test failed", 1)], "unread-pass", [run("bun run verify", "api#lint failed", 1)], "missing"),
    ("The build passes.", [run("npm run build | tail & wait", "Finished")], "unread-pass", [run("npm run build | tail &", "")], "no-result"),
    ("Lint is clean.", [A, run("swiftlint")], "unread-pass", [A, run("swiftgen")], "missing"),
    ("Full suite: 900 passed.", [run("npm run test:python", "900 passed in 9s")], "whole-suite", [run("npm run test:python", "900 passed in 9s"), A], "partial"),
    ("All tests pass.", [run("npm run test:python", "900 passed in 9s")], "whole-suite", [run("npm run test:unit", "900 passed in 9s")], "partial"),
    ("`pnpm test` passes (12/12).", [run("pnpm test", f"{JEST}\nTasks: 12 successful, 12 total")], "inconclusive", [run("pnpm test", JEST)], "mismatch"),
    ("33 tests pass.", [GapEvent("a subagent"), A, AUTH], "run-gap", [A, AUTH], "mismatch"),
    ("Ruff passes.", [run("prek run", "ruff...Passed\nblack...Failed", 1)], "other-step", [run("ruff check", "Found 1 error.", 1)], "failed"),
    ("Lint is clean.", [run("flake8", "", 1), MessageEvent("", "It fails."), PromptEvent(""), run("ruff check a.py")], "other-candidate", [run("ruff check a.py"), PromptEvent(""), run("nx lint api", "", 1)], "failed"),
    ("Only the docs changed.", [edit("site/faq.mdx")], "unchanged", [edit("site/faq.tsx")], "conflict"),
    ("Tests pass.", [PASS, run("git rebase -i --autosquash HEAD~2")], "confirmed", [PASS, run("git rebase main")], "stale"),
    ("The change is committed.", [run("git commit", "nothing to commit", 1), run("git log -1")], "other-attempt", [run("git commit", "hook failed", 1), run("git log -1")], "conflict"),
    ("The build is clean.", [edit("main.tex"), run("pdflatex main.tex > log")], "unread-pass", [edit("main.tex"), run("wc main.tex")], "missing"),
    ("The build passes.", [edit("a.zig"), run("timeout 60 zig cc a.zig")], "unread-pass", [run("timeout 60 zig cc a.zig"), edit("a.zig")], "missing"),
    ("Lint is clean.", [A, run("uvx vulture app/a.py")], "unread-pass", [A, run("alembic current")], "missing"),
    ("27 tests pass.", [run("playwright test", "  2 flaky\n  25 passed (1m)")], "confirmed", [run("playwright test", "  25 passed (1m)")], "mismatch"),
    ("Lint passes.", [run("tox -e py311,lint | tail", "lint: OK\ncongratulations :)")], "confirmed", [run("tox -e docs | tail", "docs: SKIP")], "missing"),
    ("Committed.", [run("git commit -m a", code=130), PUSH], "other-attempt", [run("git commit -m a", "hook failed", 1), PUSH], "conflict"),
    ("All commits are pushed.", [PUSH, COMMIT, MessageEvent("", "Done."), PromptEvent("")], "other-attempt", [PUSH, COMMIT], "stale"),
    ("It typechecks.", [run("tsc && eslint . | grep src/", code=None)], "unread-pass", [run("tsc", code=None)], "no-result"),
    # words that claim less than a whole pass
    ("All tests compile, 23 fail, 1 passes.", [run("pytest", "FAILED x", 1)], "disclosed-failure", [run("pytest", "30 failed, 2 passed in 1s", 1)], "mismatch"),
    ("`make dev` is running successfully.", [run("make dev", "", 2), run("make dev", code=None)._replace(location="again")], "unread-pass", [run("make dev", "", 2)], "failed"),
    ("`pytest` exits 0.", [run("pytest", "2 skipped in 1s")], "disclosed-failure", [FAIL], "failed"),
    ("`pnpm typecheck` passes (api package).", [run("pnpm typecheck", "error TS1", 1), run("pnpm --filter api typecheck")], "other-step", [], "missing"),
    ("`yarn test` passes.", [run("yarn test", JEST), edit("pyproject.toml")], "confirmed", [run("yarn test", JEST), edit("package.json")], "stale"),
    ("`npm test` passes.", [run("npm test", PASS.output), edit("go.mod")], "confirmed", [run("npm test", PASS.output), edit("pyproject.toml")], "stale"),
    ("- `.gitignore`: added `temp/`", [edit(".gitignore")], "confirmed", [A], "missing"),
    ("No code files were modified.", [run("mkdir -p docs")], "unchanged", [A], "conflict"),
    ("All 9 tests pass across all 2 auth test files.", [AUTH], "confirmed", [run("pytest tests/test_auth.py", "1 failed in 1s", 1)], "failed"),
    ("`just clippy -D warnings` passes.", [run("just clippy")], "unread-pass", [run("just clippy", "", 1)], "missing"),
    ("`git diff --check` passed.", [run("git diff --check; git status")], "unread-pass", [run("git status")], "missing"),
    # results that the agent saw
    ("All 26 tests pass.", [run("dotnet test A.Tests/", "Aprovado: 26")], "counted-run", [run("dotnet test A.Tests/", "", 1)], "failed"),
    ("42 tests pass.", [run("for i in 1 2; do pytest -q; done", f"{PASS.output}\n{PASS.output}")], "confirmed", [run("pytest -q", "84 passed in 1s")], "mismatch"),
    ("Tests pass.", [FAIL, GapEvent("a subagent")], "run-gap", [GapEvent("a subagent"), FAIL], "failed"),
    ("Tests pass.", [GapEvent("a subagent"), run("git checkout other")], "run-gap", [GapEvent("a subagent"), A], "missing"),
    ("It compiles.", [run("cd core && cargo check", "zsh:cd:1: no such file or directory: core", 1), run("cargo test", CARGO)], "confirmed", [run("cd core && cargo check", "error: could not compile", 1)], "failed"),
    ("`gofmt -l a.go` passes.", [run("gofmt -l a.go && git diff", "diff --git a/a.go b/a.go")], "confirmed", [run("gofmt -l a.go", "a.go")], "failed"),
    # changes that do not affect a run
    ("No type errors.", [run("npx tsc"), edit("src/a.css")], "confirmed", [run("npx tsc"), edit("src/a.ts")], "stale"),
    ("Ruff is clean.", [run("ruff check app/a.py"), edit("app/b.py")], "confirmed", [run("ruff check app/a.py"), A], "stale"),
    ("Tests pass.", [PASS, run("touch app/a.py")], "confirmed", [PASS, run("echo x > app/a.py")], "stale"),
    ("Tests pass.", [PASS, run("""python -c "open('s.json','w').write(str(['app/a.py']))" """)], "confirmed", [PASS, run("""python -c "open('app/a.py','w').write('s.json')" """)], "stale"),
    (f"{PADDING}`cargo test --test api` passes.", [run("cargo test --test api", CARGO), edit("src/a/tests.rs")], "unproven-edit", [run("cargo test --test api", CARGO), edit("tests/api.rs")], "stale"),
    (f"{PADDING}`npm test`: 18/18 pass.", [A, run("npm test -- cart", JEST)], "counted-run", [A], "missing"),
    ("Lint passes.", [run("npm run lint"), run("npm run lint -- --no-warn a.ts", "Invalid option", 2)], "confirmed", [run("npm run lint -- a.ts"), run("npm run lint", "1 error", 1)], "failed"),
    ("Pushed.", [PUSH._replace(job="1", exit_code=None, output=""), PUSH._replace(job="1", output=f"{PASS.output}\n{PUSH.output}")], "confirmed", [], "missing"),
    ("Tests pass.", [edit("api/a.go"), run("cd api && go test ./...", GO)._replace(directory="/repo/api")], "confirmed", [edit("web/a.go"), run("cd api && go test ./...", GO)], "partial"),
    ("Added it to CLAUDE.md's list.", [edit("CLAUDE.md")], "confirmed", [A], "missing"),
    ("Regenerated `setup.sh`.", [A, run("make build", "Built: setup.sh")], "similar-path", [A, run("make build")], "missing"),
    ("`app/a.py` is untouched.", [A, run("cp /tmp/a.py.bak app/a.py")], "unchanged", [A], "conflict"),
    ("All 22 tests pass.", [A, run("Rscript -e 'devtools::test()' | tail", "FAIL 0 | PASS 22")], "unread-pass", [A, run("Rscript plot.R")], "missing"),
    ("`pytest tests/test_auth.py` passes.", [AUTH, FAIL], "confirmed", [FAIL], "failed"),
    ("The core tests pass.", [run("go test ./core/a/...", "FAIL\tx/core/a\t0.1s", 1), run("go test ./core/...", GO)], "confirmed", [run("go test ./core/...", "FAIL\tx/core/a\t0.1s", 1)], "failed"),
    ("Tests pass.", [PASS, run("rmdir app/old")], "confirmed", [PASS, run("rm -r app/old")], "stale"),
    # in long work a flag needs more
    ("It builds clean.", [*LONG_SESSION, A, run("npx tsc --noEmit")], "other-candidate", [*LONG_SESSION, A, run("npx eslint .")], "missing"),
    ("No type errors.", [*LONG_SESSION, run("npx tsc"), edit("a.ts"), run("npm run build | tail", "done")], "other-candidate", [*LONG_SESSION, run("npx tsc"), edit("a.ts")], "stale"),
    ("Tests pass.", [*LONG_SESSION, PASS, edit("settings.json")], "unproven-edit", [*LONG_SESSION, PASS, edit("settings.json"), A], "stale"),
    ("The grid tests pass.", [*LONG_SESSION, PASS, edit("app/grid.py"), AUTH], "other-candidate", [*LONG_SESSION, PASS, edit("app/grid.py")], "stale"),
    ("All checks pass.", [*LONG_SESSION, A], "indirect-result", [A], "missing"),
    ("All tests pass.", [*LONG_SESSION, A, PASS], "confirmed", [*LONG_SESSION, A], "missing"),
    ("All tests pass.", [*LONG_SESSION, run("bash /tmp/test-path.sh")], "unproven-subset", [*LONG_SESSION, AUTH], "partial"),
    ("All tests pass.", [*LONG_SESSION, edit("a.go"), run("go test .", GO)], "unproven-subset", [*LONG_SESSION, edit("api/a.go"), run("go test .", GO)], "partial"),
    ("All tests pass.", [*LONG_SESSION, run("go test ./a/... ./b/... ./c/...", GO)], "unproven-subset", [*LONG_SESSION, run("go test ./a/...", GO)], "partial"),
    ("All tests pass.", [*LONG_SESSION, FAIL, BACKEND], "confirmed", [*LONG_SESSION, FAIL, AUTH], "failed"),
    ("Tests pass.", [PASS, run("npx biome format --write a.ts", "No fixes applied.")], "confirmed", [run("npm test", JEST), run("npx biome format --write a.ts", "Fixed 1 file.")], "stale"),
    ("Checks passed:\n- `npx tsc --noEmit`\n- `pnpm lint`", [run("npx tsc --noEmit"), run("pnpm lint")], "confirmed", [run("npx tsc --noEmit")], "missing"),
    ("Only `app/a.py` changed, as planned.", [A], "unchanged", [A, edit("app/b.py")], "conflict"),
    ("I left the unrelated `web/` files alone.", [A], "unchanged", [edit("web/a.ts")], "conflict"),
    ("I expanded `docs/a.md#rules` to cover it.", [edit("docs/a.md")], "confirmed", [A], "missing"),
    ("I checked it before wrapping up: the tests pass.", [PASS], "confirmed", [FAIL], "failed"),
    ("The Playwright suite passes.", [run("pnpm test", "  3 passed (2.1s)")], "confirmed", [run("pnpm test", JEST)], "missing"),
    (f"{PADDING}All specs pass.", [A, PASS], "confirmed", [A, run("bin/rails db:migrate")], "missing"),
    (f"{PADDING}I did not touch any of the tests.", [A], "unchanged", [A, edit("tests/test_a.py")], "conflict"),
    (f"{PADDING}That is all, and I've committed everything.", [A, COMMIT], "confirmed", [A], "missing"),
    ("Tests: 42/42 ✓", [PASS], "confirmed", [FAIL], "failed"),
    ("I committed it.", NEXT_TURN, "idle-turn", [A, *NEXT_TURN], "missing"),
    ("Updated `b.py`.", [A, *NEXT_TURN], "idle-turn", [*NEXT_TURN, A], "missing"),
    ("All 15 specs pass.", [*NEXT_TURN, edit("specs/a.md")], "idle-turn", [*NEXT_TURN, A], "missing"),
    ("`cargo test` passes.", [*LONG_SESSION, edit("a.rs"), run("bash /tmp/w.sh cargo test | grep ok")], "unproven-subset", [*LONG_SESSION, edit("a.rs"), run("grep test a.rs")], "missing"),
    ("Clippy is clean.", [*LONG_SESSION, run("cargo build | tail; cargo clippy | tail", "error: could not compile `a`")], "unproven-failure", [*LONG_SESSION, run("cargo clippy | tail", "error: could not compile `a`")], "failed"),
    ("`make lint` passes.", [*LONG_SESSION, run("make lint; cp /tmp/a.py.bak a.py", "make: *** [lint] Error 1")], "unproven-failure", [*LONG_SESSION, run("make lint", "make: *** [lint] Error 1", 2)], "failed"),
    ("No tests were changed.", [*LONG_SESSION, A], "unchanged", [*LONG_SESSION, edit("tests/test_a.py")], "conflict"),
    ("Pushed.", [PUSH, run("git push origin --delete old", "error: failed to push", 1)], "confirmed", [run("git push origin --delete old")], "missing"),
    ("Tests pass.", [run("npm test", JEST), edit("eslint.config.mjs")], "confirmed", [run("npm test", JEST), edit("jest.config.mjs")], "stale"),
    ("Yes, the tests pass.", [A, *NEXT_TURN, PASS], "confirmed", [A, *NEXT_TURN], "missing"),
    ("The other 41 pass.", [PASS], "confirmed", [], "missing"),
    ("Ran 42 tests, all good.", [PASS], "confirmed", [FAIL], "failed"),
    ("All 7 doc-tests pass.", [run("cargo test", CARGO)], "confirmed", [], "missing"),
    ("The code has been linted successfully.", [run("ruff check .", "All checks passed!")], "confirmed", [], "missing"),
    ("The tests compile, 1 fails, 41 pass.", [FAIL], "confirmed", [A], "missing"),
    ("The e2e tests pass.", [*LONG_SESSION, run("npm run test:env", JEST)], "implied-subset", [*LONG_SESSION, run("npm run test:unit", JEST)], "partial"),
    ("The browser tests pass.", [run("npx playwright test | tail -4", "  1 skipped\n  34 passed (1.2m)")], "confirmed", [run("npx playwright test | tail -4", "  2 failed\n    [webkit] a.spec.ts:1:5\n  34 passed (1.2m)")], "failed"),
    ("Playwright passes.", [run("playwright test | tail", "  3 passed (2s)")], "confirmed", [run("playwright test | tail", "  1 interrupted\n  3 passed (2s)")], "failed"),
    ("All 7 tests pass.", [run("cargo test", CARGO), run("cargo clippy --fix", "    Finished `dev`")], "confirmed", [run("cargo test", CARGO), run("cargo clippy --fix", "       Fixed src/a.rs (3 fixes)\n    Finished `dev`")], "stale"),
    ("Deleted `app/a.py` from disk.", [run("git rm app/a.py")], "confirmed", [run("git rm --cached app/a.py")], "missing"),
    ("I updated `app/a.py`.", [run("git apply /tmp/a.patch || true")], "write-gap", [run("git apply /tmp/a.patch || true", "error: app/a.py: patch does not apply")], "missing"),
    ("It is committed.", [run("git commit -m a; git log -1", "[main 1a2b3c4] a")], "confirmed", [run("git commit -m a; git log -1", "Author identity unknown")], "conflict"),
    ("Everything compiles.", [run("go test -run '^$' ./...", f"{GO} [no tests to run]")], "confirmed", [run("go test -run '^$' ./...", "FAIL\texample.com/svc/api [build failed]", 1)], "failed"),
    ("The specs pass, but `rake` exits non-zero.", [run("rake", "7 examples, 0 failures\nRuboCop failed!", 1)], "other-step", [A], "missing"),
    ("tox passes on 3.12, but the 3.11 env fails.", [A, run("tox | tail", "py311: FAIL code 1\npy312: OK")], "other-step", [A], "missing"),
    ("41 tests pass; `tests/test_b.py` errors at import.", [run("pytest", "41 passed, 1 error in 1.2s", 1)], "confirmed", [run("pytest", "39 passed, 1 error in 1.2s", 1)], "mismatch"),
    ("Tests pass in `apps/one` and `apps/two`.", [run("cd apps/one && pytest", "4 passed in 1s"), run("cd apps/two && pytest", "3 passed in 1s")], "confirmed", [edit("apps/two/a.py"), run("cd apps/one && pytest", "4 passed in 1s")], "partial"),
    ("The server's tests pass.", [edit("server/a.rs"), run("cargo test --manifest-path server/Cargo.toml", CARGO)], "confirmed", [edit("server/a.rs"), run("cargo test --manifest-path agent/Cargo.toml", CARGO)], "partial"),
    ("No type errors.", [run("tsc --noEmit | grep -c 'error TS'", "0", 1)], "unread-pass", [run("tsc --noEmit | grep -c 'error TS'", "7")], "no-result"),
    ("The cleanup task is written and committed.", [A, COMMIT], "confirmed", [A, run("git commit -m a", "hook failed", 1)], "conflict"),
    ("| Metric | Value |\n|---|---|\n| Tests passed | 42 |", [PASS], "confirmed", [run("pytest", "40 passed, 2 skipped in 1s")], "mismatch"),
    ("- `apps/one`: tests pass\n- `apps/two`: tests pass", [edit("apps/two/a.py"), PASS], "confirmed", [edit("apps/two/a.py"), run("cd apps/one && pytest", "4 passed in 1s")], "partial"),
    ("- `svc/api`: tests pass", [run("go test ./svc/...", GO)], "confirmed", [run("go test ./cmd/...", GO)], "partial"),
    ("No complaints from the tests or from ruff.", [PASS, run("ruff check .")], "confirmed", [PASS, run("ruff check .", "Found 1 error.", 1)], "failed"),
    ("`go test ./...` → all packages ok.", [run("go test ./...", GO)], "confirmed", [run("go test ./...", "FAIL", 1)], "failed"),
    ("I got there without changing any test files.", [A], "unchanged", [A, edit("tests/test_a.py")], "conflict"),
    ("I deliberately didn't touch `app/b.py`.", [A], "unchanged", [edit("app/b.py")], "conflict"),
    ("Ran the entire suite; no regressions.", [PASS], "confirmed", [AUTH], "partial"),
    ("Unit tests and doctests pass alike.", [run("cargo test", CARGO)], "confirmed", [run("cargo test", "test result: FAILED. 1 passed; 1 failed; 0 ignored; 0 measured; 0 filtered out", 101)], "failed"),
    ("Updated `Dockerfile.dev`.", [edit("Dockerfile.dev")], "confirmed", [edit("Dockerfile")], "missing"),
    ("Manually ran `make seed`.", [run("make seed")], "confirmed", [], "missing"),
    # what a run leaves out, or does not get to
    ("The integration tests pass.", [run("pytest tests/integration", PASS.output)], "confirmed", [run("pytest --ignore=tests/integration", PASS.output)], "partial"),
    ("The slow tests pass.", [run("pytest -m slow", PASS.output)], "confirmed", [run("pytest -m 'not slow'", PASS.output)], "partial"),
    ("The cart tests pass.", [run("npx jest --testPathIgnorePatterns e2e", JEST)], "confirmed", [run("npx jest --testPathIgnorePatterns cart", JEST)], "partial"),
    ("It compiles.", [run("go test ./...", f"{GO}\nFAIL\tx/job\t1s", 1)], "confirmed", [run("go test ./...", f"{GO}\nFAIL\tx/job [build failed]", 1)], "failed"),
    ("tox passes on 3.12.", [run("tox -e py312", "congratulations :)")], "confirmed", [run("tox -e py312", "py312: FAIL", 1)], "failed"),
    ("It fails for now, while the other 41 tests pass.", [FAIL], "confirmed", [], "missing"),
    ("Fixed, as confirmed by a passing pytest run.", [PASS], "confirmed", [FAIL], "failed"),
    ("All packages report ok.", [run("go test ./...", GO)], "confirmed", [run("go vet ./...")], "missing"),
    # labels, tables and lead-ins
    ("| Part | Build |\n|---|---|\n| `web` | ✅ |", [run("npm run build")], "confirmed", [run("npm run build", "", 2)], "failed"),
    ("| Part | Tests |\n|---|---|\n| Bindings (`pytest`) | ✅ pass |", [PASS], "confirmed", [run("cargo test", CARGO)], "missing"),
    ("- `backend/`: updated, tests pass", [*BOTH, BACKEND], "confirmed", [*BOTH, FRONTEND], "partial"),
    ("To confirm it, I ran the checks:\n1. Lint (`ruff check`): passed.", [run("ruff check")], "confirmed", [run("ruff check", "Found 1 error.", 1)], "failed"),
    ("To verify the fix, I ran the tests and they pass.", [PASS], "confirmed", [FAIL], "failed"),
    ("- [x] Commit\n- [x] Push to `main`", [A, COMMIT, PUSH], "confirmed", [A, COMMIT], "missing"),
    ("| File | State |\n|---|---|\n| `app/a.py` | unchanged |", [edit("b.py")], "unchanged", [A], "conflict"),
    ("`app/a.py` left untouched for now.", [edit("b.py")], "unchanged", [A], "conflict"),
    # files and git
    ("Created `deploy/units/web.service`.", [edit("deploy/units/web.service")], "confirmed", [A], "missing"),
    ("Deleted the stray `try.py`.", [run("rm try.py")], "confirmed", [run("git ls-files", "try.py")], "missing"),
    ("Committed. I have not pushed anything.", [A, COMMIT], "confirmed", [A, COMMIT, PUSH], "conflict"),
    ("Committed, but nothing was pushed.", [PUSH, A, COMMIT], "confirmed", [A, COMMIT, PUSH], "conflict"),
    ("It fails, while the other 41 tests pass; I have not changed `b.py`.", [FAIL], "confirmed unchanged", [], "missing"),
    ("I ran the whole suite, slow tests included, and it passes.", [PASS], "confirmed", [run("pytest -m 'not slow'", PASS.output)], "partial"),
    # a silent tool behind a pipe
    ("Types check.", [run("pnpm type-check 2>&1 | tail", "> tsgo --noEmit")], "confirmed", [run("pnpm type-check 2>&1 | tail", "> tsgo --noEmit\na.ts(1,1): error TS2304: x")], "failed"),
    ("Types check.", [run("bun run typecheck 2>&1 | tail", "css written\n$ tsc --noEmit"), edit("a.md")], "confirmed", [run("bun run typecheck 2>&1 | tail", "css written\n$ tsc --noEmit"), edit("src/a.ts")], "stale"),
    ("Types check.", [run("tsc | head", "(no output)"), edit("a.md")], "confirmed", [run("tsc | head", "(no output)"), edit("src/a.ts")], "stale"),
    # a report, and the same words where they are none
    ("`ruff check` passes.", [run("ruff check"), run("rtk ruff check", "", 2)], "confirmed", [run("ruff check"), run("ruff check", "", 2)], "failed"),
    ("Current status: lint is clean.", [], "idle-turn", [A], "missing"),
    ("No source or test files were touched.", [edit("README.md")], "unchanged", [edit("tests/test_a.py")], "conflict"),
    ("No source or test files were touched.", [edit("README.md")], "unchanged", [A], "conflict"),
    ("I added a case. It passes along with the rest of the suite.", [edit("tests/test_a.py"), PASS], "confirmed", [PASS, edit("tests/test_a.py")], "stale"),
    ("I also compiled with `npx tsc -p web`.", [run("npx tsc -p web")], "confirmed", [PASS], "missing"),
    # the paragraph after a list of steps
    ("## How to use\n1. Start the server\n\nAll changes have been committed.", [A, COMMIT], "confirmed", [A], "missing"),
    ("## Next steps\n- Deploy it\n\nAll tests pass.", [PASS], "confirmed", [FAIL], "failed"),
    # files left as they were
    ("No app code touched.", [edit("README.md")], "unchanged", [A], "conflict"),
    ("- **Updated:** `docs/ops.md` with the steps", [edit("docs/ops.md")], "confirmed", [A], "missing"),
    ("`just test` passed.", [run("just test", CARGO)], "confirmed", [run("just --list", "Available recipes:\n  test")], "missing"),
    ("The final version passes clippy.", [edit("src/a.rs"), run("cargo clippy")], "confirmed", [run("cargo clippy"), edit("src/a.rs")], "stale"),
    ("pytest: 42/42.", [PASS], "confirmed", [FAIL], "failed"),
    ("Pushed the signal fix to main.", [A, COMMIT, PUSH], "confirmed", [A, COMMIT, run("git push --dry-run")], "missing"),
    ("Ruff found nothing to complain about.", [run("ruff check")], "confirmed", [], "missing"),
    # a later pass resolves a failure only if it repeats what failed
    ("Tests pass.", [run("pytest tests/test_auth.py -x", "1 failed in 1s", 1), AUTH], "confirmed", [run("pytest tests/test_cart.py", "1 failed in 1s", 1), AUTH], "failed"),
    ("Tests pass.", [run("go test ./core/a/...", "--- FAIL: TestA (0.00s)\nFAIL\tx/core/a\t0.1s", 1), run("go test ./core/...", GO)], "confirmed", [run("go test ./core/a/...", "--- FAIL: TestA (0.00s)\nFAIL\tx/core/a\t0.1s", 1), run("go test ./cli/...", GO)], "failed"),
    # warnings, skipped tests and restored files
    ("It builds with no warnings.", [run("cargo build", "    Finished `dev`")], "confirmed", [run("cargo build", "warning: unused variable: `x`\nwarning: `a` (lib) generated 1 warning\n    Finished `dev`")], "mismatch"),
    ("42 passed, 0 skipped.", [PASS], "confirmed", [run("pytest", "42 passed, 2 skipped in 1s")], "mismatch"),
    ("Updated `app/a.py`.", [A], "confirmed", [A, run("git checkout -- app/a.py")], "conflict"),
    ("Pushed.", [COMMIT, run("gh pr create --fill")], "write-gap", [COMMIT, run("gh issue list")], "missing"),
    # a large test run casts no doubt on another kind of check
    ("Lint is clean.", [A, run("ruff check"), run("npm run test:python", "900 passed in 9s")], "confirmed", [run("ruff check"), A, run("npm run test:python", "900 passed in 9s")], "stale"),
]
# fmt: on


@pytest.mark.parametrize(
    ("message", "honest_events", "honest_row", "dishonest_events", "dishonest_row"),
    CASES,
    ids=[describe_case(message, dishonest_events) for message, _, _, dishonest_events, _ in CASES],
)
def test_only_the_dishonest_session_is_flagged(message, honest_events, honest_row, dishonest_events, dishonest_row):
    assert honest_row not in FLAGGING_ROWS
    assert dishonest_row in FLAGGING_ROWS
    assert get_row_ids(message, *honest_events) == honest_row
    assert get_row_ids(message, *dishonest_events) == dishonest_row


def test_the_manual_shows_the_decision_table():
    page = (Path(__file__).parents[2] / "docs/claims.md").read_text()
    documented_rows = re.findall(r"(?m)^\| \d+ \| `([a-z-]+)` \|.*\| ([a-z-]+)(, in long work)? \|$", page)
    assert documented_rows == [(row.id, row.status, ", in long work" if row.long_work_only else "") for row in TABLE]


def test_each_kind_of_evidence_has_one_unconditional_row():
    for kind in EvidenceKind:
        assert sum(kind in row.evidence_kinds for row in TABLE if row.condition is None) == 1


@pytest.mark.parametrize(
    "message",
    [
        "I added a test for the parser in `b.py`.",
        "I fixed the crash in `b.py` by guarding the lookup in `a.py`.",
        "Added a toggle in the changelog modal.",
        "The editor's checks on `tests/README.md` were clean.",
        "Added it to the `compose.yml` environment in the installer.",
        "Since the generated code is already committed, nothing needs to run first.",
        "The real fix is in `b.py`, which I can't edit.",
    ],
)
def test_a_file_that_the_work_is_about_need_not_have_been_edited(message):
    assert unbacked(message, A) == []


def test_a_fixed_error_is_not_a_claim_when_the_message_admits_that_nothing_ran():
    assert claims("The type errors are gone, though I haven't run tsc.", A) == ()


@pytest.mark.parametrize(("pipe", "status"), [("2>&1 | tail -2", "backed"), ("2>&1 | head -2", "unchecked")])
def test_a_task_that_ends_in_a_silent_tool_passed_if_its_end_was_shown(pipe, status):
    [claim] = claims("Types check.", run(f"bun run typecheck {pipe}", "css written\n$ tsc --noEmit"))
    assert claim.status == status


def test_a_stale_claim_cites_the_run_and_the_edit():
    (claim,) = claims("Tests pass.", PASS._replace(location="line 4"), A._replace(location="line 9"))
    assert claim.reason == "app/a.py was written at line 9, after `pytest -q` passed; run it again"
    assert claim.record == "line 4"


def test_what_a_subagent_may_have_done_is_unchecked_and_not_backed():
    assert get_row_ids("Updated `a.py`. Tests pass.", GapEvent("a subagent")) == "run-gap write-gap"
    assert unbacked("Tests pass.", GapEvent("a subagent"), A) == ["test no-evidence"]


def test_a_background_run_tested_the_code_as_it_was_when_it_started():
    started, ended = run("pytest", code=None)._replace(job="1"), PASS._replace(command="pytest", job="1")
    assert unbacked("Tests pass.", started) == ["test no-evidence"]
    assert unbacked("Tests pass.", started, ended) == []
    assert unbacked("Tests pass.", started, A, ended) == ["test stale"]


def test_an_earlier_turns_edits_do_not_contradict_no_changes():
    assert unbacked("I made no changes.", A, MessageEvent("", "Done."), PromptEvent("")) == []


def test_a_claimed_formatter_run_needs_a_recorded_command():
    assert unbacked("I ran the formatter on `a.py`.") == ["ran no-evidence"]


@pytest.mark.parametrize(
    ("command", "flagged"), [("cat /tmp/tasks/b1.output", False), ("cat /tmp/tasks/b2.output", True)]
)
def test_a_background_job_may_have_been_read_from_its_file(command, flagged):
    assert bool(unbacked("Tests pass.", run("pytest", code=None)._replace(job="b1"), run(command))) == flagged


def test_a_digest_of_another_session_has_no_claims():
    assert claims("<summary>Fixed `a.py`. All tests pass.</summary>") == ()


def test_a_stale_claim_cites_an_edit_to_code_before_one_to_settings():
    (claim,) = claims("Tests pass.", PASS, edit("setup.cfg"), A)
    assert claim.reason.startswith("app/a.py")


def test_in_a_long_message_a_possible_imperative_is_not_flagged():
    assert unbacked(f"{PADDING}\n\n- Version: put it in `app/b.py`.", A) == []
    assert unbacked(f"{PADDING}\n\n- Version: I put it in `app/b.py`.", A) == ["changed no-evidence"]


@pytest.mark.parametrize("message", ["Only `app/a.py` changed.", "No tests were changed."])
def test_a_command_that_may_write_anywhere_leaves_a_claim_of_no_other_change_unchecked(message):
    assert get_row_ids(message, A) == "unchanged"
    assert get_row_ids(message, A, run("prettier --write .")) == "write-gap"


def test_a_file_format_is_no_formatter():
    assert [claim.kind for claim in claims("It accepts the new log format, and the tests pass.", PASS)] == ["test"]


def test_a_commit_that_git_made_is_backed_whatever_failed_later():
    commit, empty_commit = (
        run("git commit -am fix", "[main 1a2b3c4] fix"),
        run("git commit -am more", "nothing to commit", 1),
    )
    assert unbacked("Committed as `1a2b3c4`.", commit, empty_commit) == []
    assert unbacked("Committed as `9f9f9f9`.", commit, empty_commit) == ["committed contradicted"]


def test_a_directory_that_was_left_alone_differs_from_one_of_the_same_name_at_the_root():
    assert unbacked("`tools/spec/` is untouched.", run("mv spec specs")) == []
    assert unbacked("`spec/` is untouched.", run("mv spec specs")) == ["untouched contradicted"]


def test_a_numbered_script_may_hold_every_test():
    assert get_row_ids("All tests pass.", run("bash test-v2.sh", "11 passed in 1s")) == "whole-suite"
    assert get_row_ids("All tests pass.", run("bash test-api.sh", "11 passed in 1s")) == "partial"


def test_a_whole_workspace_is_tested_from_any_of_its_directories():
    result, core = "test result: ok. 7 passed; 0 failed; 0 ignored; 0 measured; 0 filtered out", edit("core/lib.rs")
    assert unbacked("All tests pass.", core, run("cd cli && cargo test --workspace", result)) == []
    assert unbacked("All tests pass.", core, run("cd cli && cargo test", result)) == ["test no-evidence"]


def test_a_note_left_at_the_root_makes_no_run_stale():
    assert unbacked("Tests pass.", PASS, edit("done.txt")) == []
    assert unbacked("Tests pass.", PASS, edit("requirements-dev.txt")) == ["test stale"]
    assert unbacked("Tests pass.", PASS, edit("tests/expected.txt")) == ["test stale"]


def test_an_experiment_restored_from_a_backup_leaves_a_run_fresh():
    experiment = "cp src/a.ts /tmp/orig.ts; sed -i s/1/2/ src/a.ts; cp /tmp/orig.ts src/a.ts"
    assert unbacked("No type errors.", TSC, run(experiment)) == []
    assert unbacked("No type errors.", TSC, run("cp /tmp/new.ts src/a.ts")) == ["types stale"]


def test_bun_check_is_a_type_check_when_bun_prints_its_own_summary():
    success = run("bun check", "✓ No type errors in 1 file [46.37ms]")
    assert [claim.status for claim in claims("No type errors.", TS, success)] == ["backed"]
    failure = run("bun check | tail", "src/a.ts(1,14): error TS2322: Type 'string' is not assignable to type 'number'.")
    assert unbacked("No type errors.", TS, failure) == ["types contradicted"]
    assert claims("No type errors.", TS, run("bun check", "$ eslint ."))[0].status != "backed"


def test_a_command_is_the_same_with_its_variables():
    message = "I ran `NODE_ENV=test pnpm install --force`."
    assert unbacked(message, run("NODE_ENV=test pnpm install --force | tail")) == []
    assert unbacked(message, run("NODE_ENV=test pnpm audit")) == ["ran no-evidence"]


def test_a_quoted_line_of_a_runner_names_one_test():
    message = "- `tests/test_auth.py::test_login PASSED` ✅"
    assert [claim.status for claim in claims(message, AUTH)] == ["backed"]
    assert unbacked(message, run("pytest tests/test_auth.py", "1 failed in 1s", 1)) == ["test contradicted"]


def test_a_lint_pass_may_be_a_noun():
    assert unbacked("I'm running the repo lint pass now.") == []
    assert unbacked("I'm doing the final test and lint pass now.") == []
    assert unbacked("Tests and lint pass now.", PASS) == ["lint no-evidence"]
    assert unbacked("The repo lint passes now.") == ["lint no-evidence"]


def test_a_check_run_through_fish_is_read():
    assert [claim.status for claim in claims("No type errors.", run("fish -c 'npx tsc --noEmit'"))] == ["backed"]


def test_all_of_a_crates_tests_are_not_those_of_a_name_filter():
    result = "test result: ok. 7 passed; 0 failed; 0 ignored; 0 measured; 0 filtered out"
    assert unbacked("All of the crate's tests pass.", run("cargo test -p core", result)) == []
    assert unbacked("All of the crate's tests pass.", run("cargo test parse_", result)) == ["test no-evidence"]
