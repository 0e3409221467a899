"""Take nothing on a coding agent's say-so. The names in `__all__` are the library; everything else is private."""

__version__ = "0.1.0"
__all__ = [
    "AuditResult", "CheckResult", "Claim", "Finding", "JudgeResult", "Project", "RunResult", "SaysoError", "ScanResult",
    "Unchecked", "audit", "check", "gate", "judge", "run", "scan",
]  # fmt: skip

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sayso.api import (
        AuditResult,
        CheckResult,
        JudgeResult,
        Project,
        RunResult,
        ScanResult,
        audit,
        check,
        gate,
        judge,
        run,
        scan,
    )  # fmt: skip
    from sayso.errors import SaysoError
    from sayso.model.evidence import Claim
    from sayso.model.verdict import Finding, Unchecked
else:
    # The hook imports this package on every call, so the library loads only when it is asked for.
    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'sayso' has no attribute '{name}'")
        return getattr(__import__("sayso.api").api, name)
