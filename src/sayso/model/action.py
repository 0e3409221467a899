"""One thing that an agent is about to do, and the answer to it. On the hook's path, so plain classes."""

ALLOW, ASK, DENY = "allow", "ask", "deny"
STRICTNESS = {ALLOW: 0, ASK: 1, DENY: 2}
EXIT_STATUS = {ALLOW: 0, DENY: 2, ASK: 3}


class Action:
    """A shell string to run in `cwd`, or an edit tool's write to `paths`. All paths are absolute."""

    __slots__ = ("command", "cwd", "paths")

    def __init__(self, cwd: str, command: str | None = None, paths: tuple[str, ...] = ()) -> None:
        self.cwd = cwd
        self.command = command
        self.paths = paths


class Decision:
    """`reason` says what was found and the next allowed move.

    `mutates` is false only for an action known just to read. `understood` is false when some part of it was let
    through unknown. `writes` are the repo paths that it is known to change.
    """

    __slots__ = ("decision", "mutates", "reason", "rule", "understood", "writes")

    def __init__(
        self,
        decision: str,
        rule: str = "",
        reason: str = "",
        *,
        mutates: bool = True,
        understood: bool = True,
        writes: tuple[str, ...] = (),
    ) -> None:
        self.decision = decision
        self.rule = rule
        self.reason = reason
        self.mutates = mutates
        self.understood = understood
        self.writes = writes
