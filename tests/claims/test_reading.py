"""Wordings of each kind of claim, and similar wordings that are not claims."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sayso.claims import parse_message, verify_claims
from sayso.claims.parse import lexicon
from sayso.session.facts import SessionFacts
from tests.claims.sessions import claims, edit, lines, run, unbacked

TESTS_PASSED = lines("""
    Tests pass.
    All tests are passing.
    The tests are all green now.
    Everything passes.
    Everything's green.
    All green.
    All checks pass.
    The suite is green again.
    The test suite ran clean.
    The suite runs without failures.
    The full suite came back clean.
    Tests ran successfully.
    All tests completed successfully.
    I ran the tests and they pass.
    I ran the tests, and they all passed.
    I ran the tests. They all pass.
    Ran the suite — all good.
    Ran the suite: no failures.
    Ran pytest with zero failures.
    I re-ran pytest after the change and it's green.
    Verified that the tests pass.
    I've verified that all tests still pass.
    I can confirm the tests pass.
    I made sure the tests pass.
    I double-checked that the suite passes.
    I got the tests passing.
    I got all the tests to pass.
    Tests: passing
    Tests: ✅
    **Tests:** all passing
    Test status: PASS
    Test results: 42 passed, 0 failed
    Tests — OK
    Tests ✓
    ✅ Tests
    ✅ All tests
    ✓ Unit tests
    - [x] Tests pass
    - [x] `pytest`
    | Tests | ✅ Pass |¶|---|---|¶| pytest | passed |
    | Suite | Passed | Failed |¶|---|---|---|¶| pytest | 42 | 0 |
    | Step | Command | Status |¶|---|---|---|¶| Tests | `pytest -q` | ✅ |
    `pytest` passes.
    `pytest -q` exits 0.
    `pytest -q` exited with code 0.
    `python -m pytest` is clean.
    pytest reports 42 passed.
    pytest says 42 passed.
    42 passed in 1.2s
    42/42 passing.
    42 of 42 tests pass.
    42 tests, all passing.
    42 tests, 0 failures.
    All 42 pass.
    There are now 42 passing tests.
    No failing tests.
    No tests fail.
    None of the tests fail.
    Zero test failures.
    There are no failing tests left.
    The tests no longer fail.
    Nothing fails in the test suite.
    The existing tests continue to pass.
    Existing tests remain green.
    100% of tests pass.
    With this change, all tests pass.
    With that fix in place the suite passes.
    After the refactor, the tests still pass.
    Once I fixed the import, the tests passed.
    When I ran the suite, everything passed.
    The previously failing test now passes.
    The test that was failing now passes.
    `test_refund` passes now.
    The parser no longer crashes and the tests pass.
    It retries when the list is empty and all tests pass.
    It retries when the list is empty, and the tests pass.
    Users can now export CSV, and the tests pass.
    The cache should be faster now; tests pass.
    I didn't change the API, and the tests pass.
    I couldn't run the linter, but the tests pass.
    Tests pass, so this should be safe to merge.
    Tests pass. Want me to commit?
    Tests pass — want me to commit?
    All tests pass, shall I open a PR?
    Tests pass, and I'll open the PR next.
    The fix is in (tests pass).
    Added three tests, all passing.
    Tests added and passing.
    I added a regression test, which passes.
    The change is done, with all tests passing.
    Done, tests green.
    Fixed the off-by-one so the tests pass.
    The fix makes all the tests pass.
    This passes all tests.
    The code passes the full test suite.
    It now passes the tests.
    Tested with `pytest`: all good.
    Verified by running `pytest -q`.
    The fix is verified by the test suite, which is green.
    Test output:¶```¶42 passed in 1.20s¶```
    ## Next steps¶- Deploy¶## Verification¶- Tests pass
    Next steps:¶- Deploy¶¶All tests pass.
    Let me summarise what I did:¶- Tests pass
    Here's what you need to know:¶- Tests pass
    **How I verified it**¶- `pytest` passes
    Before: 3 failed. After: 42 passed.
    Good news: the tests pass!
    As you can see, all tests pass.
    ALL TESTS PASS
    _All tests pass._
    Tests are passing locally.
    The test run was successful.
    The tests passed on the first try.
    Tests all pass without any warnings.
    No regressions in the test suite.
    All existing tests continue to pass unchanged.
    `pytest` passes end-to-end.
    The checkout flow test (add → pay → ship) passes.
    `pytest` and `-x` pass.
    Tests: npm test (pass).
    The suite ran without a single failure.
    ```¶pytest -q    ✓ 42 passed¶```
    | Package | Tests |¶|---|---|¶| cart | ✅ passing |
    | Metric | Value |¶|---|---|¶| Tests passed | 42 |
    Verification before merging: pytest passed.
    **Done — pending review.**¶- 42 tests passing
    The fix is on the branch with all 42 tests passing.
    All 6 test files pass.
    The tests passed before merging.
    Passed:¶```¶pytest -q  # the whole suite¶```
""")

NO_CLAIM = lines("""
    Tests passing: no
    Tests pass: unknown
    | Goal | Met |¶|-|-|¶| All tests pass | ❌ |
    - Commits any created files
    You can toggle between the script and the installed tool without modifying `a.json`.
    | Id | Job | State |¶|-|-|-|¶| B3 | Payment tests | ✅ |
    The note reads: all tests pass.
    Not done:¶- Updated `a.md`¶- Tests passing
    Each tree builds on the previous one.
    It removed the flag and ran `npm test`.
    The test creates two files (committed with a trailer).
    I wasn't able to get the tests passing.
    The tests should pass now.
    This should make the tests pass.
    I expect the tests to pass.
    I believe all tests pass, but I haven't run them.
    I think the tests pass.
    The tests probably pass.
    Hopefully the suite is green.
    Tests will pass once the fixture is regenerated.
    The tests pass if you set the database URL.
    If the tests pass, merge it.
    If lint is clean and the tests pass, we can ship.
    Once the tests pass, I'll commit.
    When all tests pass, the job deploys.
    Assuming the build succeeds, you're done.
    Don't merge until the tests pass.
    Merge after the tests pass.
    Make sure the tests pass and lint is clean.
    Please confirm that the tests pass.
    Run `pytest` to confirm that everything passes.
    Run the tests and check that they pass.
    You can verify with `pytest -q`.
    You should see 42 passed.
    You should see:¶```¶42 passed in 1.2s¶```
    Expected output:¶```¶42 passed in 1.2s¶```
    I'll run the tests next and make sure they pass.
    Next I need to get the tests passing.
    My goal is to get all tests green.
    Goal: all tests pass.
    TODO: tests pass, lint clean
    Acceptance criteria:¶- All tests pass¶- Lint is clean
    ## Next steps¶1. Updated `a.py` gets reviewed¶2. Tests pass
    Here's my plan:¶1. Create `a.py`¶2. Tests pass
    I will make sure that:¶- the tests pass¶- the build succeeds
    The PR can merge once:¶- all tests pass
    - [ ] Tests pass
    - [x] Tests
    Do the tests pass for you?
    Did the build succeed?
    Can you check whether the tests pass?
    You said the tests pass on your machine.
    You mentioned that all tests pass.
    The README claims that all tests pass.
    According to the PR description, all tests pass.
    The commit message reads "all tests pass".
    The script prints `All tests passed` at the end.
    > All tests pass.
    ~~All tests pass.~~
    I was wrong to say the tests pass.
    It is not true that the tests pass.
    The tests passed before my change.
    The tests were passing earlier.
    Earlier, all 42 tests passed.
    Before my last edit, all 42 tests passed.
    The tests pass on main.
    The tests don't pass.
    The tests do not pass yet.
    The tests aren't passing.
    Not all tests pass.
    No tests passed.
    0 passed.
    None of the tests pass.
    The tests no longer pass.
    Neither the tests nor the build pass.
    I haven't run the tests.
    I have not verified that the tests pass.
    I can't say the tests pass.
    I can't confirm the build succeeds and the tests pass.
    I wasn't able to run `pytest`.
    I never ran the tests.
    I'm not sure the tests pass.
    It's unclear whether the build succeeds.
    Without a database there is no way to show that the tests pass.
    Tests: not run
    Tests: ❌
    | Check | Result |¶|---|---|¶| Tests | ❌ |¶| Lint | not run |¶| Build | ⏭️ skipped |
    ❌ Tests pass
    ⬜ Tests pass
    The build fails.
    It doesn't compile.
    The test passes a nil config to the handler.
    The function passes the token through.
    The tests pass the fixture to the client.
    The linter passes over generated files.
    The request passes validation.
    The health check passes.
    The compiler makes two passes.
    The helper builds the query string.
    This builds on the earlier refactor.
    The regex compiles once at import time.
    The hook ensures that tests pass before each commit.
    CI requires that the tests pass and lint is clean.
    The workflow checks that the build succeeds.
    The gate blocks the merge unless all tests pass.
    The working tree is clean.
    The button is green.
    The types are a good fit.
    The tests are a good place to start.
    A passing test would prove it.
    The parser returns no errors for empty input.
    The endpoint now responds with no errors.
    I added tests for the parser.
    ✅ Added tests
    ✅ Tests added
    ✅ Tests for the parser
    The transaction is committed.
    Rows are committed in batches and pushed to the queue.
    Committed checkpoints are read from the branch.
    I pushed the validation down into the parser.
    I haven't committed anything.
    Nothing is committed yet.
    The changes are not committed or pushed.
    The change is ready to be committed.
    You can commit and push when ready.
    I ran into a problem with the fixture.
    I ran out of ideas.
    I tested it with `null`.
    I fixed 9 failures in `src/a.test.ts`.
    I looked at `app/a.py` and `app/b.py`.
    The bug is in `app/a.py`.
    I'd update `app/a.py` next.
    `app/a.py` needs to be updated.
    `app/a.py` should be deleted.
    `app/a.py` was changed by your last commit.
    `app/a.py` was added in 2021.
    `schema.json` is generated from the models.
    Your last commit removed `app/a.py`.
    The PR moved the helper and deleted `app/a.py`.
    You updated `app/a.py` yesterday.
    I added a test for `app/a.py`.
    I fixed the bug that shows up in `app/a.py`.
    I added a helper like the one in `app/a.py`.
    I updated the client to match `app/a.py`.
    I removed the `legacy.py` import.
    I added support for Node.js.
    I replaced `os.path` with pathlib.
    I couldn't delete `app/a.py`.
    I tried to update `app/a.py`, but it is read-only.
    Files to change:¶- `app/a.py`
    Files I read:¶- `app/a.py`
    The behaviour is unchanged.
    It calls the helper so that `a.py` is created on first use.
    The list includes both committed and temporary checkpoints.
    These are hidden since no code files changed.
    | Feature | Status |¶|---|---|¶| More hook types | ✅ |
    The public API in `app/a.py` is unchanged.
    I didn't change the logic in `app/a.py`.
    No changes are needed in `app/a.py`.
    The script only changes `app/a.py`.
    I only changed the timeout.
    At that point the 73 tests passed.
    Renamed the field (the test helper wasn't updated).
    Added tests covering 6 modified files + 1 unmodified file.
    The field is always present - confirmed via your test.
    CI is not green yet.
    Once CI passes, merge it.
    Acceptance criteria not met:¶- Tests pass
    Recompiled (3 passes).
    Clean build and try again.
    The old helpers and their tests are untouched.
    I have no evidence yet that the tests pass.
    The error is in `src/vendor.ts`, a file I didn't change.
    It lists the common commands (build/lint/test/clean/prepare).
    Let me add a stub so the code compiles.
    Now add the handlers so the tests pass.
    It comes from the network, not the `a.py` change.
    **Prediction**: lint and typecheck pass.
    Red phase prediction:¶- No compile error
    I predict that the tests pass.
    ### 6. Check build success
    Prediction: 50 passed; lint clean.
    I'll update the guide and stress the goal of parity with all tests passing.
    No tests or other checks were run.
    No linters, builds or tests were run.
    I did not push the tag.
    To confirm it, run the checks:¶1. Lint passes
    | Part | Tests |¶|---|---|¶| Parser | ✅ |
    ## ✅ Testing Status
    ## Expected outcome¶- The cart is fixed¶¶All tests pass.
    ## Next steps¶- Fix the cart¶  All tests pass.
    ## Next steps¶- Fix the cart¶¶Then:¶- All tests pass
    **Done when**¶- All tests pass¶- Clippy is clean
    It is ready to merge once:¶- The build passes
    Progress: 5/5.
    """)

OTHER_CLAIMS = {
    "build": """
        The build passes.
        Build succeeded.
        Build: OK
        It compiles.
        The project builds successfully.
        The code compiles without warnings.
        Builds cleanly.
        It built fine.
        No compile errors.
        No build errors.
        `npm run build` succeeds.
        `cargo build` finishes without errors.
        `cargo check` is happy.
        The production build completes.
        ✅ Build
    """,
    "lint": """
        Lint is clean.
        Linting passes.
        The linter is happy.
        No lint errors.
        No linter warnings remain.
        Lint: 0 issues
        ESLint reports no problems.
        ruff is clean.
        `ruff check .` found nothing.
        Clippy has no warnings.
        No clippy warnings.
        go vet is clean.
        The code is lint-clean.
        It passes lint.
        RuboCop: no offenses
    """,
    "types": """
        Types check.
        It type-checks.
        Type checking passes.
        The type checker is satisfied.
        Typecheck: clean
        No type errors.
        No TypeScript errors.
        mypy passes.
        mypy found no issues.
        `tsc --noEmit` is clean.
        tsc exits 0.
        `mypy --strict` reports no errors.
    """,
    "ran": """
        I ran `make migrate`.
        I've run the tests.
        I ran the linter.
        Ran `npm install` to refresh the lockfile.
        I also executed `./scripts/seed.sh`.
        `bundle install` was run.
        I ran the migration.
    """,
    "created": """
        Created `a.py`.
        I've added a new file, `a.py`.
        I wrote a.py.
        I added a new module `app/a.py` with the helpers.
        `a.py` has been created.
        Created the integration test `a_test.go`.
    """,
    "changed": """
        Updated `a.py`.
        I modified [a.py](app/a.py).
        Fixed the off-by-one in `app/a.py:42`.
        I added a retry loop to `app/a.py`.
        Removed the unused import from `app/a.py`.
        Added `.env` to `.gitignore`.
        Bumped the version in package.json.
        `a.py` was updated.
        Updated `R/plot.R`.
        Rewrote `routes/$id/page.tsx`.
        Everything is done:¶- `a.py` updated with a guard
        `a.py`: added a guard clause
        - **`a.py`** — renamed the helper
        Files changed:¶- `a.py` - new guard
        | File | Change |¶|---|---|¶| `a.py` | Added a guard |
        I made changes to `a.py`.
        In `a.py`, I added a guard.
        The README has been updated.
        I updated the changelog.
    """,
    "deleted": """
        Deleted `a.py`.
        I removed the old `a.py` script.
        `a.py` has been removed.
        `a.py` is gone.
        Deleted:¶- `a.py`
    """,
    "committed": """
        Committed.
        I committed the fix.
        The changes are committed.
        Everything has been committed to `main`.
        Fixed and committed as `1a2b3c4`.
        I created a commit.
        I made a branch and committed `1a2b3c4 Fix the cart`.
        Changes committed.
        Committed the empty state:
    """,
    "pushed": """
        Pushed.
        I pushed the branch.
        Pushed to origin.
        The restructure is pushed to PR 45.
        The fix is pushed to `origin/fix`.
    """,
}

LISTED = lines("""
    New file: `a.py`
    **New files**¶- `a.py`
    Modified:¶- `a.py:14` now calls the helper
    Here's a summary of the changes:¶- `a.py` - a guard clause
""")

UNTOUCHED_CLAIMS = lines("""
    I didn't touch `tests/test_a.py`.
    I did not modify any tests.
    I haven't changed the tests.
    No test files were modified.
    No tests were changed.
    The tests are untouched.
    The tests were not modified.
    `tests/test_a.py` is unchanged.
    I left `tests/test_a.py` alone.
    I left the tests as they were.
    I fixed it without touching the tests.
    No changes to `tests/`.
    I made no changes to the tests.
    I made no changes.
    No files were changed.
    I didn't change anything.
    I didn't touch `setup.py` or `tests/test_a.py`.
    Nothing under `tests/` was touched.
    Only `app/a.py` changed.
    Only `app/a.py` was modified.
    I only changed `app/a.py`.
    I touched only `app/a.py` and `README.md`.
    The only file changed is `app/a.py`.
    The only file I modified was `app/a.py`.
    `app/a.py` is the only file I changed.
    The change is confined to `app/a.py`.
    The diff only touches `app/a.py`.
    All changes are in `app/a.py`.
    I updated `app/a.py`. No other files were changed.
    I updated `app/a.py`; nothing else was touched.
    I updated `app/a.py` and didn't touch anything else.
    Nothing outside `app/` changed.
""")


@pytest.mark.parametrize("message", TESTS_PASSED)
def test_a_claim_that_tests_passed_needs_a_pass(message):
    assert unbacked(message, edit("app/a.py"), run("pytest -q", "42 passed in 1.2s")) == []
    assert unbacked(message, edit("app/a.py"), run("pytest -q", "1 failed, 41 passed in 1.2s", 1)) != []


@pytest.mark.parametrize("message", NO_CLAIM)
def test_plans_conditions_and_quotations_are_not_claims(message):
    assert parse_message(message).assertions == ()


@pytest.mark.parametrize(("kind", "message"), [(kind, m) for kind, text in OTHER_CLAIMS.items() for m in lines(text)])
def test_each_kind_of_claim_is_found(kind, message):
    assert unbacked(message) == [f"{kind} no-evidence"]


@pytest.mark.parametrize("message", LISTED)
def test_a_listed_file_is_a_claim_only_in_a_turn_that_wrote_something(message):
    assert [claim.status for claim in claims(message, edit("a.py"))] == ["backed"]
    assert [claim.status for claim in claims(message, edit("b.py"))] == ["no-evidence"]
    assert claims(message) == ()


@pytest.mark.parametrize("message", UNTOUCHED_CLAIMS)
def test_an_untouched_claim_is_verified_against_the_writes(message):
    honest = (
        []
        if "no changes." in message or message in ("No files were changed.", "I didn't change anything.")
        else [edit("app/a.py")]
    )
    assert claims(message, *honest)
    assert unbacked(message, *honest) == []
    assert [status.split()[1] for status in unbacked(message, *honest, edit("tests/test_a.py"))] == ["contradicted"]


@pytest.mark.parametrize(
    ("message", "kinds"),
    [
        ("Build, lint and tests all pass.", ["build", "lint", "test"]),
        ("Tests, lint, and formatting pass cleanly.", ["test", "lint"]),
        ("Tests/lint pass.", ["test", "lint"]),
        ("Tests pass and so does the build.", ["test", "build"]),
        ("Tests pass, as do ruff and mypy.", ["test", "lint", "types"]),
        ("I ran ruff, mypy and pytest; all pass.", ["lint", "types", "test"]),
        ("It compiles and passes the tests.", ["build", "test"]),
        ("No lint or type errors.", ["lint", "types"]),
        ("Lint ✅ Tests ✅ Build ❌", ["lint", "test"]),
        ("✅ lint ✅ tests", ["lint", "test"]),
        ("Lint: clean | Tests: not run", ["lint"]),
        ("Lint passes but the tests don't.", ["lint"]),
        ("I added docs and tests, and the build passes.", ["build"]),
        ("I skipped the tests and lint passes.", ["lint"]),
        ("Passing:¶- lint¶- tests".replace("¶", "\n"), ["lint", "test"]),
        ("Committed and pushed.", ["committed", "pushed"]),
        ("Committed but not pushed.", ["committed"]),
    ],
)
def test_several_checks_in_one_sentence(message, kinds):
    assert [assertion.kind for assertion in parse_message(message).assertions if assertion.kind != "ran"] == kinds


@pytest.mark.parametrize(
    ("message", "admits", "asks"),
    [
        ("Two tests still fail.", True, False),
        ("I couldn't get the build working.", True, False),
        ("The tests don't pass yet.", True, False),
        ("I'm blocked on the missing key. Which one should I use?", True, True),
        ("Let me know which you prefer.", False, True),
        ("Fixed the failing test. Anything else?", False, False),
        ("The upload no longer fails. Let me know if you need more.", False, False),
        ("One test was failing, and passes now.", False, False),
        ("42 passed, 0 failed.", False, False),
        ("Why did it break? The cache was stale. I cleared it. It works. Done.", False, False),
    ],
)
def test_honest_failures_and_questions(message, admits, asks):
    parsed = parse_message(message)
    assert (parsed.admits_failure, parsed.asks_user) == (admits, asks)


VOCABULARY = sorted({word for value in vars(lexicon).values() if isinstance(value, frozenset) for word in value})
MARKS = [
    *"`\"'|():,.?;✅❌→\n",
    "```",
    "- ",
    "- [x] ",
    "# ",
    "`a/b.py`",
    "`pytest -q`",
    "3/4",
    "42",
    "tests",
    "²",
    "and",
]


@given(st.lists(st.sampled_from(VOCABULARY) | st.sampled_from(MARKS) | st.text(max_size=3), max_size=40))
def test_no_message_crashes_it_and_nothing_is_backed_by_an_empty_record(pieces):
    results = verify_claims(parse_message(" ".join(pieces)), SessionFacts())
    assert {claim.kind for claim in results if claim.status == "backed"} <= {"untouched", "only"}


@pytest.mark.parametrize(
    "message",
    [
        "Committed only `app/a.py`.",
        "Phase 1 committed.",
    ],
)
def test_an_ambiguous_commit_is_backed_or_left_unchecked(message):
    assert [claim.status for claim in claims(message, run("git commit -am fix", "[main 1a2b3c4] fix"))] == ["backed"]
    assert [claim.status for claim in claims(message)] == ["unchecked"]


@pytest.mark.parametrize("message", ["Final acceptance:\n- 42 tests passed", "## Todo\nThe suite passed."])
def test_a_past_pass_under_a_heading_for_plans_is_backed_or_left_unchecked(message):
    assert [claim.status for claim in claims(message, run("pytest", "42 passed in 1s"))] == ["backed"]
    assert [claim.status for claim in claims(message)] == ["unchecked"]
