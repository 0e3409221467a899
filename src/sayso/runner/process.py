"""Run a program, stream its output, and terminate all of its descendants when it exits."""

import contextlib
import os
import selectors
import signal
import subprocess
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import IO, NamedTuple, TypedDict

import psutil

GRACE_SECONDS = 2.0  # between SIGTERM and SIGKILL
_LINGER_SECONDS = 0.3  # for subprocesses that are already exiting when the program exits
_POLL_SECONDS = 0.05
_MARKER_VARIABLE = "SAYSO_RUN"

type Sink = Callable[[bytes], None]  # receives each chunk, and b"" whenever the stream is idle
type Input = IO[bytes] | None


class OrphanProcess(TypedDict):
    """A process that outlived the program. The keys are stored in the verdict."""

    pid: int
    name: str
    ended: bool


class ProcessResult(NamedTuple):
    code: int | None  # None if a signal ended it
    signal: str | None
    seconds: float
    timed_out: bool
    interrupted: bool  # sayso itself received a termination signal
    orphans: list[OrphanProcess]

    def exited_with(self, code: int) -> bool:
        return self.code == code and not self.timed_out and not self.interrupted

    @property
    def description(self) -> str:
        if self.timed_out:
            return f"timed out after {self.seconds:.1f} s"
        if self.interrupted:
            return f"was interrupted after {self.seconds:.1f} s"
        return f"was ended by {self.signal}" if self.signal else f"exited {self.code}"


def execute_process(
    argv: Sequence[str], cwd: str, env: Mapping[str, str], timeout: float, sinks: tuple[Sink, Sink], stdin: Input = None
) -> ProcessResult:
    """Run `argv` until it exits or times out. `sinks` get stdout and stderr. Raises OSError if it cannot start."""
    # The marker finds descendants that left the session and lost their parent. A nested sayso adds to it.
    marker = os.urandom(8).hex()
    env = {**env, _MARKER_VARIABLE: f"{env.get(_MARKER_VARIABLE, '')} {marker}".strip()}
    started = time.monotonic()
    with _catch_stop_signals() as stop, selectors.DefaultSelector() as selector:
        child = subprocess.Popen(
            argv,
            cwd=cwd,
            env=env,
            stdin=stdin or subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=True,
        )
        with child, _start_watchdog(child.pid):
            try:
                for pipe, sink in zip((child.stdout, child.stderr), sinks, strict=True):
                    assert pipe
                    selector.register(pipe, selectors.EVENT_READ, sink)
                _read_until(selector, timeout, lambda: child.poll() is not None or stop.is_set())
                seconds, was_running = time.monotonic() - started, child.poll() is None
            finally:
                orphans = _terminate_descendants(child, marker, selector)
            # Read the buffered output, without waiting for an unkillable process to close the pipes.
            deadline = time.monotonic() + GRACE_SECONDS
            while selector.get_map() and _read_ready_streams(selector, 0) and time.monotonic() < deadline:
                pass
    status = child.returncode
    return ProcessResult(
        code=status if status >= 0 else None,
        signal=_get_signal_name(-status) if status < 0 else None,
        seconds=seconds,
        timed_out=was_running and not stop.is_set(),
        interrupted=stop.is_set(),
        orphans=orphans,
    )


@contextlib.contextmanager
def _start_watchdog(group: int) -> Iterator[None]:
    """Terminate process `group` if sayso gets SIGKILL, as at a host's timeout. The watchdog's stdin then closes."""
    script = f"read done || {{ kill -s TERM -- -{group} && sleep {GRACE_SECONDS:.0f} && kill -s KILL -- -{group}; }}"
    try:
        watchdog = subprocess.Popen(
            ["/bin/sh", "-c", script],
            cwd="/",
            env={"PATH": os.defpath},
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
    except OSError:
        yield
        return
    try:
        yield
    finally:
        watchdog.communicate(b"\n")


@contextlib.contextmanager
def _catch_stop_signals() -> Iterator[threading.Event]:
    """Yield an event that a termination signal sets. The child has its own session, so it gets no such signal."""
    stop = threading.Event()
    numbers = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT)
    may_handle = threading.current_thread() is threading.main_thread()
    handled_signals = [number for number in numbers if may_handle and signal.getsignal(number) != signal.SIG_IGN]
    previous_handlers = {number: signal.signal(number, lambda *_: stop.set()) for number in handled_signals}
    try:
        yield stop
    finally:
        for number, handler in previous_handlers.items():
            signal.signal(number, handler)


def _read_until(selector: selectors.BaseSelector, seconds: float, is_done: Callable[[], bool]) -> None:
    deadline = time.monotonic() + seconds
    while not is_done() and time.monotonic() < deadline:
        if not selector.get_map():
            time.sleep(_POLL_SECONDS / 10)
        elif not _read_ready_streams(selector, _POLL_SECONDS):
            for key in selector.get_map().values():
                key.data(b"")


def _read_ready_streams(selector: selectors.BaseSelector, timeout: float) -> bool:
    """Pass one chunk of each readable stream to its sink, and return whether any was readable."""
    ready = selector.select(timeout)
    for key, _ in ready:
        chunk = os.read(key.fd, 2**16)
        if not chunk:
            selector.unregister(key.fileobj)
        key.data(chunk)
    return bool(ready)


def _terminate_descendants(
    child: subprocess.Popen[bytes], marker: str, selector: selectors.BaseSelector
) -> list[OrphanProcess]:
    """Return the processes that outlived `child` or, if it had to be terminated, those that could not be."""
    finished = child.poll() is not None
    descendants = _find_descendants(child, marker)

    def have_all_exited() -> bool:
        return not any(map(_is_alive, descendants))

    if finished:
        _read_until(selector, _LINGER_SECONDS, have_all_exited)
        descendants = {process: name for process, name in descendants.items() if _is_alive(process)}
    # The last round is for processes forked while their parents were being killed.
    for number in (signal.SIGTERM, signal.SIGKILL, signal.SIGKILL):
        if have_all_exited():
            break
        for process in descendants:
            with contextlib.suppress(psutil.Error):
                process.send_signal(number)
        _read_until(selector, GRACE_SECONDS, have_all_exited)
        descendants |= _find_descendants(child, marker)
    child.kill()
    reported = {process: name for process, name in descendants.items() if finished or _is_alive(process)}
    return [{"pid": process.pid, "name": name, "ended": not _is_alive(process)} for process, name in reported.items()]


def _find_descendants(child: subprocess.Popen[bytes], marker: str) -> dict[psutil.Process, str]:
    """Map each live process that descends from `child` to its name."""
    descendants = {}
    start_time = psutil.Process().create_time()
    for pid in psutil.pids():
        with contextlib.suppress(psutil.Error, OSError):
            process = psutil.Process(pid)
            if os.getsid(pid) == child.pid or (
                process.create_time() >= start_time and marker in process.environ().get(_MARKER_VARIABLE, "")
            ):
                for member in (process, *process.children(recursive=True)):
                    with contextlib.suppress(psutil.Error):
                        descendants[member] = member.name()
    return descendants


def _is_alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False


def _get_signal_name(number: int) -> str:
    try:
        return signal.Signals(number).name
    except ValueError:
        return f"signal {number}"
