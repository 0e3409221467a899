"""The one verdict that every output renders."""

from typing import NamedTuple

from sayso.model.evidence import Claim, Run

LEAF_NAMES = {"A": "Grounded", "B": "Repo-checkable", "C": "Env-bound", "D": "Fabricated"}


class Finding(NamedTuple):
    """C and D always stop. B is a note, unless it is `unproven`: a required run that is missing, stale or failed."""

    rule: str
    leaf: str
    path: str
    line: int | None
    subject: str
    message: str
    searched: tuple[str, ...] = ()
    near: tuple[str, ...] = ()  # similar names that do exist
    excerpt: str = ""  # of the manifest, tree or output that shows it
    next_move: str = ""  # for C, the question for a person
    source: str = ""  # the line itself
    unproven: bool = False
    accepted: str = ""  # a person's reason for letting it through

    @property
    def stops(self) -> bool:
        return self.leaf in ("C", "D") or self.unproven


class Unchecked(NamedTuple):
    """Something that could not be looked up. It stops nothing and is never called grounded."""

    path: str
    subject: str
    reason: str
    line: int | None = None


class Grounded(NamedTuple):
    """A new assumption of the change, and where the repo supports it."""

    kind: str
    subject: str
    path: str
    evidence: str


class FileChange(NamedTuple):
    """`before` is None for a new file and `after` for a deleted one; they differ for a rename."""

    before: str | None
    after: str | None

    @property
    def path(self) -> str:
        return self.after or self.before or ""

    @property
    def status(self) -> str:
        if self.before is None or self.after is None:
            return "added" if self.after else "deleted"
        return "modified" if self.before == self.after else "renamed"


class Verdict(NamedTuple):
    findings: tuple[Finding, ...] = ()
    unchecked: tuple[Unchecked, ...] = ()
    files: tuple[FileChange, ...] = ()
    adds_behaviour: bool = False
    grounded: tuple[Grounded, ...] = ()
    confirm: tuple[str, ...] = ()  # local commands that would confirm a leaf B
    tests_touched: tuple[str, ...] = ()
    runs: tuple[Run, ...] = ()
    claims: tuple[Claim, ...] = ()
    task: str = ""
    baseline: str = ""  # in words, such as "HEAD (1a2b3c4)"

    @property
    def leaf(self) -> str:
        return max((finding.leaf for finding in self.findings), default="B" if self.adds_behaviour else "A")

    @property
    def stops(self) -> tuple[Finding, ...]:
        return tuple(finding for finding in self.findings if finding.stops)

    @property
    def ok(self) -> bool:
        return not self.stops

    @property
    def exit_status(self) -> int:
        return 0 if self.ok else 3 if self.leaf == "C" else 1


class Report:
    """What the rules have found so far."""

    def __init__(self) -> None:
        self.findings: list[Finding] = []
        self.unchecked: list[Unchecked] = []
        self.grounded: list[Grounded] = []
        self.tests_touched: list[str] = []
