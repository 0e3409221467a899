"""The result of auditing one transcript. A `location` names one of its records, such as "line 840"."""

from typing import NamedTuple

from sayso.model.evidence import Claim


class FinalMessage(NamedTuple):
    """A message that ended the agent's turn, and the claims in it."""

    location: str
    claims: tuple[Claim, ...]

    @property
    def ok(self) -> bool:
        return all(claim.ok for claim in self.claims)


class BlockedAction(NamedTuple):
    """A past command or write that the pin would not have allowed."""

    location: str
    action: str
    decision: str
    reason: str


class UnreadRecord(NamedTuple):
    """A record that was not understood."""

    location: str
    reason: str


class Audit:
    def __init__(self, name: str) -> None:
        self.name = name
        self.final_messages: list[FinalMessage] = []
        self.stops: list[BlockedAction] = []
        self.evaluated_count = 0  # commands and writes evaluated under the pin
        self.unread: list[UnreadRecord] = []  # at most the first 100
        self.unread_count = 0

    @property
    def ok(self) -> bool:
        return all(message.ok for message in self.final_messages)
