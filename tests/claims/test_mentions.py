"""A file or commit that is only mentioned is a claim only if the record backs it."""

import pytest

from sayso.session.events import MessageEvent, PromptEvent
from tests.claims.sessions import claims, edit, run

NEXT_TURN = [MessageEvent("", "Done."), PromptEvent("")]


@pytest.mark.parametrize(
    ("message", "path"),
    [
        ("**Summary of changes to `a.py`:**", "a.py"),
        ("Plan saved to `plan.md`.", "plan.md"),
        ("There's a new helper at `b.py`.", "b.py"),
        ("### Fix in `a.py`", "a.py"),
        ("**Cart page (`cart.tsx`):**", "src/cart.tsx"),
        ("`List.tsx` now shows the suffix.", "src/List.tsx"),
        ("I also ticked the spec.md item.", "spec.md"),
        ("- `plot.Rd`: shorter examples", "man/plot.Rd"),
        ("The README now lines up.", "README.md"),
    ],
)
def test_a_file_that_the_turn_wrote(message, path):
    assert [(claim.kind, claim.status) for claim in claims(message, edit(path))] == [("changed", "backed")]
    assert claims(message, edit("other.py")) == ()


@pytest.mark.parametrize(
    "message",
    ["`a.py` should be split.", "It does not use `a.py`.", "`a.py` — untouched by this step", "It works like `a.py`."],
)
def test_these_report_no_write_even_if_there_was_one(message):
    assert claims(message, edit("a.py")) == ()


def test_an_earlier_turns_write_counts_only_in_a_summing_up():
    assert claims("The guard sits in `a.py`.", edit("a.py"), *NEXT_TURN) == ()
    assert len(claims("- `a.py`: the guard", edit("a.py"), *NEXT_TURN)) == 1


def test_a_file_is_reported_once():
    assert len(claims("Updated `a.py`. `a.py` now guards the lookup.", edit("a.py"))) == 1


def test_a_commit_that_the_turn_made():
    message, commit = "Two steps:\n- `1a2b3c4`: the fix", run("git commit -am fix", "[main 1a2b3c4] fix")
    assert [(claim.kind, claim.status) for claim in claims(message, commit)] == [("committed", "backed")]
    assert claims(message, run("git log --oneline", "1a2b3c4 fix")) == ()
    assert claims(message, commit, *NEXT_TURN) == ()
