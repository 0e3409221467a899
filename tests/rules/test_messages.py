import pytest

from sayso.languages.core.facts import LockMismatch, Reference, ReferenceKind, StaleLock
from sayso.languages.core.resolution import Miss, MissKind
from sayso.rules.messages import build_miss_finding, format_stale_lock

REFERENCE = Reference(ReferenceKind.SYMBOL, "shop.totl", 3)


@pytest.mark.parametrize("kind", MissKind)
def test_every_kind_of_miss_has_a_message_and_advice(kind):
    finding = build_miss_finding("a.py", REFERENCE, Miss(kind, "{totl}", "Cart", detail="it is {new}"))
    assert "`{totl}`" in finding.message
    assert finding.message.endswith(": it is {new}.")
    assert finding.next_move.endswith(".")


@pytest.mark.parametrize("mismatch", LockMismatch)
def test_every_lock_mismatch_names_both_files(mismatch):
    message = format_stale_lock(StaleLock(mismatch, "a", "shop.toml", 1, "shop.lock", "relock", "a 2", "1"))
    assert "shop.toml" in message
    assert "shop.lock" in message


def test_candidates_give_near_matches_and_an_excerpt():
    miss = Miss(MissKind.MEMBER, "totl", "Cart", "method", candidates=["_cache", "total", "add"])
    finding = build_miss_finding("a.py", REFERENCE, miss)
    assert (finding.rule, finding.subject, finding.message) == ("symbol", "shop.totl", "Cart has no method `totl`.")
    assert (finding.near, finding.excerpt) == (("total",), "Cart has: add, total, _cache")


def test_a_miss_may_override_each_default():
    miss = Miss(MissKind.MEMBER, "totl", subject="totl", rule=ReferenceKind.MODULE, near=["sum"], advice="Run it.")
    finding = build_miss_finding("a.py", REFERENCE, miss)
    assert (finding.rule, finding.subject, finding.near, finding.next_move) == ("module", "totl", ("sum",), "Run it.")
