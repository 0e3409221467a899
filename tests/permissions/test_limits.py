"""No string crashes the judge, and none is granted unless it was understood."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sayso.config.load import load_pin
from sayso.model.action import Action
from sayso.programs.catalogue import list_programs
from sayso.services.intercept import evaluate_action
from sayso.shell.syntax import MAX_LENGTH
from tests.permissions.repos import SERVICE, evaluate_command, format_decision, with_ledger
from tests.support import Repo

EXAMPLES = [pattern.example.split() for program, _ in list_programs() for pattern in program.patterns]
SYNTAX = (
    *" \n\t;&|()<>{}[]'\"`$\\#*?~=!-/.,:%@\0é\udcff",
    *("$(", "${", "$((", "))", "<<", "<<E\n", "\nE\n", "&&", "||", ";;", "[[ ", " ]]", "..", "x=", "$x", "$@", "f()"),
    *(f" {word} " for word in ("if", "then", "fi", "for x in", "while", "do", "done", "case", "in", "esac", "f")),
    *(f" {word} " for word in ("eval", "sh -c", "cd", "echo", "xargs", "source", "export", "rm", "pkg", "go test")),
)
ODD_WORDS = (
    "''",
    "-",
    "--",
    "$x",
    "a/$x",
    "$x/a",
    "=",
    "-=",
    "..",
    "/",
    "-e",
    "-i",
    "-c",
    "{}",
    "@",
    "'\"'",
    "x" * 300,
)


@pytest.fixture(scope="module")
def repo(tmp_path_factory):
    files = with_ledger(SERVICE, stack="go", write_roots=["pkg"], allowed_command_prefixes=["go test"])
    return Repo(tmp_path_factory.mktemp("limits").resolve() / "repo", files)


@pytest.fixture(scope="module")
def decide(repo):
    pin = load_pin(repo.root)
    return lambda command: evaluate_action(repo.root, pin, Action(repo.root, command))


@settings(max_examples=500)
@given(st.lists(st.sampled_from(SYNTAX), max_size=14).map("".join))
def test_any_text_is_judged_and_hides_no_earlier_command(decide, text):
    decision = decide(text)
    assert decision.understood or decision.decision != "allow"
    assert decide(f"npm install\n{text}").decision != "allow"


@settings(max_examples=500)
@given(
    st.sampled_from(EXAMPLES),
    st.lists(st.tuples(st.integers(1, 6), st.sampled_from(ODD_WORDS)), max_size=3),
    st.integers(1, 9),
)
def test_any_arguments_are_judged(decide, example, changes, length):
    words = [word for word in example if word not in ("->", "=>")][:length]
    for index, word in changes:
        words[index : index + 1] = [word]
    decision = decide(" ".join(words))
    assert decision.understood or decision.decision != "allow"
    assert decision.reason or decision.decision == "allow"


TOO_LARGE = {
    "length": "echo " + "a" * MAX_LENGTH,
    "words": "echo" + " a" * 60_000,
    "subshells": "( " * 5000 + "ls" + " )" * 5000,
    "substitutions": "echo " + '"$(echo ' * 500 + ')"' * 500,
    "parameters": "echo " + "${a:-" * 500 + "}" * 500,
    "wrappers": "env " * 500 + "ls",
    "evals": "eval " * 500 + "ls",
    "braces": "echo " + "{a,b}" * 40,
    "doubling": "a=aaaa; " + "a=$a$a; " * 60,
    "loops": "for a in {1..99}; do " * 6 + "ls" + "; done" * 6,
    "writes": "touch" + " pkg/a" * 10_001,
    "copies": "echo " + "a" * 900_000 + " > pkg/a; " + "cat pkg/a >> pkg/b; " * 1000,
    "scripts": "x=" + "a" * 900_000 + "; export x; " + "sh -c 'echo $x'; " * 100,
    "targets": "make" + " unit" * 3000,
    "functions": "f0() { ls; }; " + "".join(f"f{n + 1}() {{ f{n}; f{n}; }}; " for n in range(30)) + "f30",
}


@pytest.mark.parametrize("name", TOO_LARGE)
def test_past_a_limit_is_refused(repo, name):
    assert format_decision(evaluate_command(repo, TOO_LARGE[name])) == "deny limit"


def test_a_path_too_long_to_follow_is_unknown(repo):
    assert format_decision(evaluate_command(repo, "touch pkg/" + "a/" * 100_000)) == "ask unknown"
    assert format_decision(evaluate_command(repo, "cd pkg/" + "a/" * 100 + " && touch b")) == "ask unknown"
    assert format_decision(evaluate_command(repo, "touch pkg/" + "a/" * 30)) == "allow"


def test_large_but_ordinary_commands_pass(repo):
    assert (
        format_decision(evaluate_command(repo, "cat > pkg/a.txt <<E\n" + "a line of text\n" * 50_000 + "E")) == "allow"
    )
    assert format_decision(evaluate_command(repo, "; ".join(f"touch pkg/{number}" for number in range(500)))) == "allow"
    assert format_decision(evaluate_command(repo, "f() { f; }; f; " + "( " * 20 + "ls" + " )" * 20)) == "allow"
