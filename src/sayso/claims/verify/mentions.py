"""Verify the files and commits that a message only mentions, as in "**Cart page** (`cart.tsx`)".

A mention becomes a backed claim if the record shows that write or commit. Otherwise it is omitted, and never flagged.
"""

from collections.abc import Iterator

from sayso.claims.parse.assertion import ClaimKind, Mention, Message
from sayso.claims.verify.work_evidence import matches_path
from sayso.model.evidence import Claim, ClaimStatus
from sayso.session.facts import SessionFacts, Write, WriteKind


def verify_mentions(message: Message, facts: SessionFacts) -> Iterator[Claim]:
    """Yield a claim for each mention that `facts` back and that no assertion already covers."""
    reported_names = {path for assertion in message.assertions for path in assertion.paths}
    reported_names |= {
        assertion.commit_id[:7] for assertion in message.assertions if assertion.kind == ClaimKind.COMMITTED
    }
    writes_by_name: dict[str, list[Write]] = {}
    for write in facts.writes if message.mentions else ():
        name = write.path.rpartition("/")[2]
        writes_by_name.setdefault(name.lower(), []).append(write)
        if name.isupper() or name.partition(".")[0].isupper():
            writes_by_name.setdefault(name.partition(".")[0].lower(), []).append(write)  # "the README"
    for mention in message.mentions:
        key = mention.name[:7] if mention.kind == ClaimKind.COMMITTED else mention.name
        if key not in reported_names and (claim := _verify_mention(mention, writes_by_name, facts)):
            reported_names.add(key)
            yield claim


def _verify_mention(mention: Mention, writes_by_name: dict[str, list[Write]], facts: SessionFacts) -> Claim | None:
    if mention.kind == ClaimKind.COMMITTED:
        run = facts.find_new_commit(mention.name)
        reason = f"git made {mention.name}"
        return Claim(ClaimKind.COMMITTED, mention.text, ClaimStatus.BACKED, reason, run.location) if run else None
    candidates = writes_by_name.get(mention.name.rpartition("/")[2].lower(), ())
    write = next((candidate for candidate in reversed(candidates) if matches_path(mention.name, candidate.path)), None)
    if write is None or write.kind == WriteKind.RESTORED or not (write.recent or mention.may_be_summary):
        return None
    return Claim(ClaimKind.CHANGED, mention.text, ClaimStatus.BACKED, f"{write.path} was {write.kind}", write.location)
