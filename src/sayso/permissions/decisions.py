"""Combine objections into one decision, and word its reason."""

from sayso.model.action import ALLOW, STRICTNESS, Decision
from sayso.programs.records import DEPLOYS, DISCARDS, FORCES, PIPES_TO_SHELL, PUBLISHES, SKIPS_HOOKS
from sayso.shell import format_for_display
lazy from sayso.model.pin import Pin
lazy from sayso.programs.invocation import Invocation

type Objection = tuple[str, str, str]  # decision, rule, and the rest of a sentence whose subject is the command

UNPINNED = "Nothing is pinned, so only reading is allowed. Ask a person to run `sayso init` or `sayso pin`."
READ_ONLY = "This task is read-only. Report what you would change, or ask a person to pin write roots."
# For each risky effect, its description and an alternative that needs no grant.
RISKS = {
    DEPLOYS: ("deploys, or changes a live system", "Leave that to a person"),
    PUBLISHES: ("publishes a package or release", "Leave that to a person"),
    FORCES: ("forces a push", "Push new commits on top"),
    DISCARDS: ("discards uncommitted work", "Use `git stash`, which can be undone"),
    SKIPS_HOOKS: ("skips git hooks", "Let the hooks run and fix what they report"),
    PIPES_TO_SHELL: ("pipes text into a shell", "Save the script in a temp directory and run it from there"),
}
_MAX_PREFIXES_SHOWN = 10


class DecisionBuilder(Decision):
    __slots__ = ()

    def __init__(self) -> None:
        super().__init__(ALLOW, mutates=False)

    def tighten(self, decision: str, rule: str, reason: str) -> None:
        """Keep the stricter decision. On a tie the earlier one wins, unless its rule is only "unknown"."""
        if _get_priority(decision, rule) > _get_priority(self.decision, self.rule):
            self.decision, self.rule, self.reason = decision, rule, reason
        self.mutates |= decision != ALLOW

    def add_objection(self, invocation: Invocation | None, decision: str, rule: str, predicate: str) -> None:
        """`invocation` is None for an edit tool."""
        subject = f"`{invocation}`" if invocation else "This edit"
        if invocation and (task := invocation.outermost_task) and task.argv is not invocation.argv:
            subject += f", which `{task}` runs,"
        self.tighten(decision, rule, format_for_display(f"{subject} {predicate}"))


def format_granted_prefixes(pin: Pin) -> str:
    prefixes = dict.fromkeys([*(prefix for project in pin.projects for prefix in project.allow), *pin.allow])
    return ", ".join(f"`{prefix}`" for prefix in list(prefixes)[:_MAX_PREFIXES_SHOWN]) or "there are none"


def _get_priority(decision: str, rule: str) -> tuple[int, int]:
    return STRICTNESS[decision], {"": 0, "unknown": 1}.get(rule, 2)
