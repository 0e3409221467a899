"""Check the current change: its scope, unresolved references, tests and evidence."""

from sayso.config.baseline import get_change_since_baseline, get_change_since_commit
from sayso.config.cached import load_cached_pin
from sayso.model.pin import Pin
from sayso.model.verdict import Verdict
from sayso.services.evidence import assess_runs
from sayso.services.gate import add_findings, check_change
from sayso.session.history import History
from sayso.trace.base_records import Record
from sayso.trace.reader import iter_records
from sayso.trace.records import SessionRecord, StopRecord
from sayso.tree.change import Change
from sayso.tree.git import find_merge_base
from sayso.tree.views import CommitTree
lazy from sayso.config.load import load_pin_from_tree


def check_repository(root: str, *, base: str | None = None, run: bool = False) -> Verdict:
    """With `base`, the rules come from that commit and no recorded run counts."""
    verdict = check_work(root, *load_work(root, base), run=run, trust_trace=base is None)
    return verdict if base else add_last_claims(root, verdict)


def check_work(
    root: str, change: Change, pin: Pin, *, run: bool = False, trust_trace: bool = True, history: History | None = None
) -> Verdict:
    verdict = check_change(change, pin)
    findings, unchecked, runs = assess_runs(root, pin, change, run=run, trust_trace=trust_trace, history=history)
    verdict = verdict._replace(unchecked=(*verdict.unchecked, *unchecked), runs=tuple(runs))
    return add_findings(verdict, findings, pin)


def load_work(root: str, base: str | None = None) -> tuple[Change, Pin]:
    """Return the change since the baseline, or since the merge base with `base`, and the pin that governs it."""
    if base is None:
        pin = load_cached_pin(root)
        return get_change_since_baseline(root, pin), pin
    fork = find_merge_base(root, base)
    pin = load_pin_from_tree(CommitTree(root, base))
    # A CI job installs its own tools, so what git ignores there is not part of the change.
    return get_change_since_commit(root, fork, f"{base} ({fork[:7]})", pin)._replace(ignored=()), pin


def add_last_claims(root: str, verdict: Verdict) -> Verdict:
    """Add the claims of the agent's last stop, which are only shown and do not change the verdict's status."""
    records: list[Record] = [*iter_records(root, StopRecord, SessionRecord)]
    last = records[-1] if records else None
    return verdict._replace(claims=tuple(last.claims) if isinstance(last, StopRecord) else ())
