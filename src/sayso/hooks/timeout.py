"""A hook's timeout."""

# `signal` loads `enum`, which costs a quarter of a Python start. It wraps the private `_signal`.
try:
    import _signal as signal  # type: ignore[import-not-found]

    if not all(hasattr(signal, name) for name in ("signal", "setitimer", "SIGALRM", "ITIMER_REAL")):
        raise ImportError("_signal lacks the interval timer")
except ImportError:
    import signal


class Timeout(BaseException):
    """Raised inside its `with` block after `seconds`. No `except Exception` on the way can catch it."""

    def __init__(self, seconds: float) -> None:
        super().__init__(f"it timed out after {seconds} s")
        self._seconds = seconds

    def __enter__(self) -> None:
        self._previous = signal.signal(signal.SIGALRM, self._raise_timeout)
        signal.setitimer(signal.ITIMER_REAL, self._seconds)

    def __exit__(self, *_: object) -> None:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, self._previous)

    def _raise_timeout(self, *_: object) -> None:
        raise self
