"""Parse the claims in an agent's message, and verify them against the facts of its session.

message = parse_message("All 42 tests pass.")
claims = verify_claims(message, session.get_facts())
"""

from sayso.claims.parse.assertion import Message
from sayso.claims.parse.reading import parse_message
from sayso.model.evidence import Claim
from sayso.session.facts import SessionFacts
lazy from sayso.claims.verify.decision import decide_claim
lazy from sayso.claims.verify.mentions import verify_mentions

__all__ = ["Message", "parse_message", "verify_claims"]


def verify_claims(message: Message, facts: SessionFacts) -> list[Claim]:
    claims = [
        Claim(assertion.kind, assertion.text, decision.status, decision.reason, decision.location)
        for assertion in message.assertions
        if (decision := decide_claim(assertion, message, facts))
    ]
    return list(dict.fromkeys((*claims, *verify_mentions(message, facts))))
