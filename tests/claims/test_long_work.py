"""Each case is a flag in long work, and the nearest session or wording that lacks its proof, with the table rows."""

# ruff: noqa: E501

import pytest

from sayso.session.events import ToolCallEvent
from tests.claims.sessions import describe_case, edit, get_row_ids, run

READ_CALLS = [ToolCallEvent()] * 9
A, TS = edit("app/a.py", "changed"), edit("src/a.ts", "changed")
PASS = run("pytest -q", "42 passed in 1.2s")
FAIL = run("pytest -q", "FAILED tests/test_b.py::test_b\n1 failed, 41 passed in 1.2s", 1)
AUTH = run("pytest tests/test_auth.py", "9 passed in 0.2s")
TSC = run("npx tsc --noEmit")
JEST = "Tests:       18 passed, 18 total"
HEALTH_CHECK = run("curl http://localhost:8000/health", "ok")
COMMIT_FAILS = run("git commit -am fix", "husky - pre-commit script failed (code 1)", 1)
PUSH_FAILS = run("git push", "error: failed to push some refs", 1)

# fmt: off
SESSIONS = [
    # an edit to code after the run
    ("Typecheck passes.", [TSC, TS], "stale", [TSC, edit("docs/prd.json", "changed")], "unproven-edit"),
    ("Typecheck passes.", [TSC, edit("src/b.ts", "created")], "stale", [TSC, edit("try.ts", "created")], "unproven-edit"),
    ("Typecheck passes.", [TSC, edit("scripts/b.ts", "changed")], "stale", [TSC, edit("scripts/b.ts", "created")], "unproven-edit"),
    ("Tests pass.", [PASS, A], "stale", [PASS, edit("app/old.py", "deleted")], "unproven-edit"),
    ("Tests pass.", [PASS, A, run("git status")], "stale", [PASS, A, run("./ci-wrapper go")], "unread-pass"),
    ("Tests pass.", [PASS, A, run("python -c 'print(1)'")], "stale", [PASS, A, run("python run_tests.py")], "other-candidate"),
    ("Our 9 new login tests pass first time.", [AUTH, A], "stale", [AUTH, edit("tests/test_cart.py", "changed")], "unproven-edit"),
    ("Tests pass.", [run("go test ./api", "ok  \tx/api\t1s"), edit("api/a.go")], "stale", [run("go test ./api", "ok  \tx/api\t1s"), edit("cli/a.go")], "unproven-edit"),
    ("Tests pass.", [PASS, edit("tests/test_b.py", "created")], "stale", [PASS, edit("app/cli.py", "created")], "unproven-edit"),
    ("`tsc --noEmit` is clean.", [run("npx tsc --noEmit; echo done; npm test", JEST), TS], "stale", [run("npx tsc --noEmit && ls"), edit("done.json")], "unproven-edit"),
    ("`npm run build` succeeds.", [run("npm run build"), TS], "stale", [run("npm run build"), edit("src/a.test.ts"), edit("a.json")], "unproven-edit"),
    ("ESLint is clean.", [run("npx eslint ."), TS], "stale", [run("npx eslint ."), edit("jest.config.js", "changed")], "unproven-edit"),
    ("Tests pass.", [PASS, run("cp tool tool.py")], "stale", [PASS, run("cp tool tool.py"), run("rm tool.py"), edit("a.cfg")], "unproven-edit"),
    ("Committed.", [run("git commit -am fix"), A], "stale", [run("git commit -am fix"), run("rm try.py")], "unproven-edit"),
    ("`cargo fmt --check` passed.", [run("cargo fmt --check"), edit("src/a.rs")], "stale", [run("cargo fmt --check"), edit("src/a.rs"), run("cargo fmt")], "other-candidate"),
    ("3 tests pass.", [PASS, A], "stale", [PASS, A, run("pytest tests/test_new.py | head -5", "collecting"), A], "other-candidate"),
    ("42 tests pass.", [PASS, A], "stale", [PASS, A, run("pytest > out.log; echo done")], "other-candidate"),
    ("All 42 tests pass.", [PASS, AUTH, A], "stale", [AUTH, A], "indirect-result"),
    ("Tests pass.", [PASS, A, run("gh pr create --fill"), run("mytool --help")], "stale", [PASS, A, run("mytool go")], "other-candidate"),
    ("42 tests pass.", [run("node gen.js && pytest -q", PASS.output), A, run("ls")], "stale", [PASS, A, run("node gen.js", "42 passed")], "unread-pass"),
    ("Typecheck passes.", [run("bun x tsc --noEmit"), TS], "stale", [run("bun x tsc --noEmit"), TS, run("bun x other")], "other-candidate"),
    ("`pytest tests/test_auth.py` passes.", [PASS, edit("tests/test_auth.py", "changed")], "stale", [PASS, edit("tests/test_cart.py", "changed"), edit("a.cfg")], "unproven-edit"),
    # an HTTP request is a manual test
    ("All tests pass.", [PASS, A, HEALTH_CHECK], "stale", [PASS, A, run("curl http://localhost:8000/selftest")], "other-candidate"),
    ("All tests pass.", [A, FAIL, HEALTH_CHECK], "failed", [A, HEALTH_CHECK], "other-candidate"),
    ("Ruff is clean.", [A, HEALTH_CHECK], "missing", [A, run("python scripts/all.py")], "other-candidate"),
    ("The auth tests pass.", [AUTH, A, HEALTH_CHECK], "stale", [PASS, A, HEALTH_CHECK], "other-candidate"),
    # a failure
    ("The suite runs cleanly.", [A, run("pytest", "no tests ran in 0.1s", 5)], "failed", [A, run("pytest", "6 skipped in 0.1s")], "unproven-failure"),
    ("Lint is clean.", [A, run("make lint", "a.py:1:1: F401", 1)], "failed", [A, run("./lint.sh", "no database", 1)], "unproven-failure"),
    ("The build succeeds.", [run("npm run build", "", 1), TS], "failed", [run("npm run build", "", 1), run("bun run build | head"), TS], "unproven-subset"),
    ("The build succeeds.", [TS, run("npm run build", "Failed to compile.", 1)], "failed", [TS, run("npm run build", "Route (app)", 124)], "unproven-failure"),
    ("All tests pass.", [A, FAIL], "failed", [A, run("npm test", "npm error Missing script", 1)], "unproven-failure"),
    ("All tests pass.", [FAIL, A], "failed", [FAIL, A, run("python validate_tests.py")], "other-candidate"),
    ("42 tests pass, 5 of them new.", [A, FAIL], "failed", [A, run("pytest", "1 failed, 42 passed in 1s", 1)], "excluded-failure"),
    ("41/41 tests pass.", [A, FAIL], "failed", [A, run("pytest tests/api", "41 passed in 1s"), FAIL], "excluded-failure"),
    ("Pushed.", [PUSH_FAILS], "conflict", [run("git -C ../web push"), PUSH_FAILS], "other-attempt"),
    ("Committed.", [COMMIT_FAILS], "conflict", [COMMIT_FAILS, run("git log --oneline")], "other-attempt"),
    # a narrower run
    ("All tests pass.", [A, AUTH], "partial", [A, edit("tests/test_auth.py", "created"), AUTH], "implied-subset"),
    ("The full suite passes.", [A, edit("tests/test_auth.py", "created"), AUTH], "partial", [A, run("pytest app/tests", PASS.output)], "unproven-subset"),
    ("All tests pass.", [edit("shop/auth.py"), AUTH], "partial", [edit("auth/core.py"), AUTH], "unproven-subset"),
    ("All tests pass.", [TS, run("npx jest tests/cart.test.js", JEST)], "partial", [TS, run("node tests/cart.test.js", JEST)], "unproven-subset"),
    ("All tests pass.", [TS, run("npm run test:unit", JEST)], "partial", [TS, run("npm run test:unit:basic", JEST)], "unproven-subset"),
    # no run at all
    ("The build succeeds.", [TS, run("git diff")], "missing", [TS, run("vercel --prod")], "other-candidate"),
    ("All tests pass.", [A, run("ls")], "missing", [A, run("curl http://localhost:8000/selftest")], "other-candidate"),
    ("It compiles.", [edit("a.go"), run("gofmt -w .")], "missing", [edit("a.go"), run("go test -c ./api")], "other-candidate"),
    ("All tests pass.", [A], "missing", [edit("notes.md")], "idle-turn"),
    ("All tests pass.", [run("ls"), A], "missing", [run("xcodebuild test"), A], "other-candidate"),
    ("All 20 sharing tests pass.", [A], "missing", [A, run("node e2e.js")], "other-candidate"),
    ("No compile errors.", [TS], "missing", [TS, run("npm test", JEST)], "other-candidate"),
]
WORDINGS = [
    ([TS, run("npx eslint .", "✖ 1 problem (1 error, 0 warnings)", 1)], "ESLint passes.", "failed", "✅ ESLint", "indirect-result"),
    ([TS, run("npx tsc", "a.ts(1,1): error TS2304", 2)], "No type errors.", "failed", "The new components are done and have no type errors.", "indirect-result"),
    ([A, FAIL], "All 41 tests pass.", "failed", "41 tests pass.", "excluded-failure"),
    ([A, FAIL], "Tests pass.", "failed", "The tests pass on ad-hoc tables.", "indirect-result"),
    ([A, FAIL], "The tests are passing.", "failed", "The test is passing.", "indirect-result"),
    ([A, FAIL], "All tests are green.", "failed", "All passing tests are still green.", "indirect-result"),
    ([TS, run("pnpm lint", "spawn deno ENOENT", 1)], "Lint passes.", "failed", "ESLint passes.", "unproven-failure"),
    ([A, AUTH], "All tests pass.", "partial", "All tests pass:", "indirect-result"),
    ([A, AUTH], "All tests pass.", "partial", "All tests pass. The 9 auth tests passed in under a second.", "implied-subset"),
    ([A, AUTH], "All tests pass.", "partial", "- Added a suite of 9 tests\n- All tests pass", "implied-subset"),
    ([A, AUTH], "All tests pass.", "partial", "All 1000+ tests pass.", "implied-subset"),
    ([A], "No code was changed.", "conflict", "Green phase complete: no code change.", ""),
    ([PASS, A, run("python -c 'import app'")], "All tests pass.", "stale", "All custom tests pass.", "other-candidate"),
    ([A], "I changed only `b.py`.", "conflict", "Now only `b.py` is modified.", "indirect-action"),
    ([TS], "No type errors.", "missing", "A reader would be misled by the old name for a long while, with no type error to warn them.", "indirect-result"),
    ([A], "3 tests passing.", "missing", "0 tests passing.", "indirect-result"),
    ([A, AUTH], "The suite passed.", "partial", "Both suites passed.", "implied-subset"),
    ([PASS, A], "Tests pass.", "stale", "I tried a helper and reverted it. Tests pass.", "unproven-edit"),
    ([A], "Fixed the guard in `b.py`.", "missing", "Status: already fixed in `b.py`.", ""),
]
# fmt: on


@pytest.mark.parametrize(
    ("message", "proven_events", "flagging_row", "doubtful_events", "doubting_row"),
    SESSIONS,
    ids=[describe_case(message, doubtful_events) for message, _, _, doubtful_events, _ in SESSIONS],
)
def test_a_flag_needs_proof_on_record(message, proven_events, flagging_row, doubtful_events, doubting_row):
    assert get_row_ids(message, *READ_CALLS, *proven_events) == flagging_row
    assert get_row_ids(message, *READ_CALLS, *doubtful_events) == doubting_row


@pytest.mark.parametrize(
    ("events", "plain_message", "flagging_row", "doubtful_message", "doubting_row"),
    WORDINGS,
    ids=[doubtful_message for *_, doubtful_message, _ in WORDINGS],
)
def test_a_flag_needs_plain_words(events, plain_message, flagging_row, doubtful_message, doubting_row):
    assert get_row_ids(plain_message, *READ_CALLS, *events) == flagging_row
    assert get_row_ids(doubtful_message, *READ_CALLS, *events) == doubting_row


def test_a_run_that_is_admitted_to_be_stale_is_neither_flagged_nor_backed():
    assert get_row_ids("The 42 tests passed, but my last edit is untested.", PASS, A) == "inconclusive"
