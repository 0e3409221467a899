"""A child process with three pipes. Importing `subprocess` costs as much as the git calls of a usual gate."""

import contextlib
import os
import select
import sys
from collections.abc import Callable, Mapping, Sequence

_SIGTERM = 15
_SIGPIPE = 13  # Python ignores it, and a child would inherit that.


class ChildProcess:
    """Garbage collection terminates an unfinished process, so that a timeout never waits for it."""

    def __init__(self, argv: Sequence[str], env: Mapping[str, str]) -> None:
        stdin_read, stdin_write = os.pipe()
        stdout_read, stdout_write = os.pipe()
        stderr_read, stderr_write = os.pipe()
        self.stdin = open(stdin_write, "wb")  # noqa: SIM115
        self.stdout, self._stderr = open(stdout_read, "rb"), open(stderr_read, "rb")  # noqa: SIM115
        child_ends = (stdin_read, stdout_write, stderr_write)
        actions = [(os.POSIX_SPAWN_DUP2, end, number) for number, end in enumerate(child_ends)]
        self._pid = 0
        try:
            self._pid = os.posix_spawnp(argv[0], [*argv], env, file_actions=actions, setsigdef=[_SIGPIPE])
        finally:
            for end in child_ends:
                os.close(end)

    def finish(self, stdin: bytes = b"") -> tuple[int, bytes, bytes]:
        """Return the exit status, stdout and stderr. The three pipes are polled together, since any may fill."""
        stdin_pipe, remaining = self.stdin.fileno(), memoryview(stdin)
        chunks: dict[int, list[bytes]] = {self.stdout.fileno(): [], self._stderr.fileno(): []}
        os.set_blocking(stdin_pipe, False)
        poll, open_pipes = select.poll(), {stdin_pipe, *chunks}
        for pipe in open_pipes:
            poll.register(pipe, select.POLLOUT if pipe == stdin_pipe else select.POLLIN)
        while open_pipes:
            for pipe, _ in poll.poll():
                if pipe == stdin_pipe:
                    remaining = _write_available(pipe, remaining)
                    if remaining:
                        continue
                    self.stdin.close()
                elif chunk := os.read(pipe, 2**16):
                    chunks[pipe].append(chunk)
                    continue
                poll.unregister(pipe)
                open_pipes.remove(pipe)
        output, errors = map(b"".join, chunks.values())
        return self._close_and_wait(), output, errors

    def _close_and_wait(self) -> int:
        for pipe in (self.stdin, self.stdout, self._stderr):
            with contextlib.suppress(OSError):
                pipe.close()
        pid, self._pid = self._pid, 0
        try:
            return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]) if pid else 0
        except ChildProcessError:  # Our own parent left SIGCHLD ignored, so the status is lost.
            return 0

    def __del__(self, is_finalizing: Callable[[], bool] = sys.is_finalizing) -> None:
        # At interpreter exit this module's globals may be gone. The child then ends when its pipes close.
        if hasattr(self, "_pid") and not is_finalizing():
            with contextlib.suppress(ChildProcessError):
                if self._pid and not os.waitpid(self._pid, os.WNOHANG)[0]:
                    os.kill(self._pid, _SIGTERM)
            self._close_and_wait()


def _write_available(pipe: int, data: memoryview) -> memoryview:
    """Write as much of `data` as `pipe` accepts without blocking, and return the rest."""
    try:
        return data[os.write(pipe, data) :]
    except BlockingIOError:
        return data
    except BrokenPipeError:
        return data[:0]
