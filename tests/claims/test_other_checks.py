"""Claims that are found, and backed or left unchecked, but never flagged."""

import pytest

from tests.claims.sessions import claims, edit, run


def get_statuses(message, *events):
    return {claim.status for claim in claims(message, *events)}


@pytest.mark.parametrize(
    ("message", "command"),
    [
        ("All 30 CI checks are green.", "gh pr checks 12"),
        ("CI: all green.", "gh run watch 7 --exit-status"),
        ("The tests pass in CI.", "gh pr checks"),
        ("All pre-commit hooks passed.", "git commit -am fix"),
        ("`nix flake check` passes.", "nix flake check"),
        ("The schema validation passed.", "npm run validate:schema"),
        ("The quality gate is green.", "npm run quality"),
    ],
)
def test_a_check_of_another_kind_is_backed_only_by_a_fresh_pass_of_that_name(message, command):
    assert get_statuses(message, run(command)) == {"backed"}
    assert get_statuses(message, run("pytest", "4 passed in 1s")) == {"unchecked"}
    assert get_statuses(message, run(command, code=1)) == {"unchecked"}
    assert get_statuses(message, run(command), edit("a.ts")) == {"unchecked"}


@pytest.mark.parametrize(
    ("message", "command"),
    [
        ("Phase 1 committed.", "git commit -am fix"),
        ("Both committed on `topic`.", "git commit -am fix"),
        ("The final tree is clean and pushed.", "git push"),
        ("The plan is done. PRD committed at `docs/prd.md`.", "git commit -am plan"),
        ("Addressed the feedback and pushed the amended commit to the PR.", "git push"),
        ("## Plan review\n- `npm run lint` — PASS", "npm run lint"),
    ],
)
def test_loose_words_for_a_commit_a_push_or_a_command_are_backed_by_its_run(message, command):
    assert get_statuses(message, run(command)) == {"backed"}
    assert get_statuses(message) == {"unchecked"}


@pytest.mark.parametrize(
    "message", ["Added `One` and `Two` constants to `a.go`.", "Updated config: `a.go` with a flag."]
)
def test_a_file_named_near_an_edit_is_a_claim_only_if_it_was_written(message):
    assert get_statuses(message, edit("a.go")) == {"backed"}
    assert get_statuses(message, edit("b.go")) == set()


@pytest.mark.parametrize(
    "message",
    [
        "It stays hidden, so the test still passes.",
        "| Step | Work |\n|-|-|\n| 4 | End-to-end test pass |",
        "The diff is the guard plus the two tests - clean and focused.",
        "The module passes all compliance checks.",
        "All clean.",
    ],
)
def test_words_that_may_be_no_report_are_not_flagged(message):
    assert get_statuses(message, edit("a.py")) == {"unchecked"}


def test_a_count_beside_a_packages_name_is_of_its_tests():
    passed = "test result: ok. 14 passed; 0 failed; 0 ignored; 0 measured; 0 filtered out; finished in 0.1s"
    assert get_statuses("- `shop-cli`: 14 passed", run("cargo test -p shop-cli", passed)) == {"backed"}
    assert get_statuses("- `shop-cli`: 14 passed", run("cargo check -p shop-cli")) == {"unchecked"}
