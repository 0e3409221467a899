import pytest

from tests.permissions.repos import POLYGLOT


@pytest.mark.parametrize(
    ("command", "expected_status", "expected_decision"),
    [("yarn test", 0, "allow"), ("npm ci", 2, "deny"), ("yarn publish", 3, "ask")],
)
def test_the_exit_status_is_the_decision_for_the_current_directory(
    make_repo, command, expected_status, expected_decision
):
    result = make_repo(POLYGLOT).run_sayso("intercept", "--json", command, directory="ui")
    assert (result.code, result.json["decision"], result.json["ok"]) == (
        expected_status,
        expected_decision,
        expected_status == 0,
    )
    assert result.json["command"] == command
    assert result.json["reason"]


def test_a_person_sees_the_rule_and_the_alternative(make_repo):
    result = make_repo(POLYGLOT).run_sayso("intercept", "-", stdin="cd ui\r\nnpm install\r\n")
    assert result.out == (
        "deny [manager]: `npm install` uses npm, but the project in ui uses yarn. Run `yarn install` instead.\n"
    )


def test_nothing_is_run(make_repo):
    repo = make_repo({**POLYGLOT, "Makefile": "X := $(shell touch read)\nall:\n\ttouch made\n"})
    assert repo.run_sayso("intercept", "--json", "make; echo $(touch ran)").json["writes"] == ["read", "made", "ran"]
    assert repo.run_git("status", "--short") == ""


@pytest.mark.parametrize("padding", [0, 75, 85, 95])
def test_a_secret_is_in_no_part_of_the_output(make_repo, padding):
    token = "ghp_" + "A1b2" * 9
    result = make_repo(POLYGLOT).run_sayso("intercept", "--json", f"cargo login {'x' * padding} {token}")
    assert result.json["command"].endswith(" [redacted]")
    assert "ghp_" not in result.out
