"""Fail or kill a call at its Nth write, in a forked child, so that no cleanup runs after a kill."""

import builtins
import errno
import io
import itertools
import os
import signal
import traceback

MODES = ("kill", "error", "full")  # die; fail that one write; fail it and every later one that needs space
_NEED_SPACE = ("write", "fsync", "mkdir", "symlink", "link", "sendfile")
_NEED_NO_SPACE = ("replace", "rename", "unlink", "rmdir")
_REACHED, _NOT_REACHED, _CRASHED = 0, 1, 2


def iter_faults(mode, prepare, call):
    """Yield the result of `prepare()` after `call(result)` has failed at its first write, its second, and so on."""
    for write_number in itertools.count(1):
        subject = prepare()
        if not _call_with_fault(mode, write_number, call, subject):
            assert write_number > 1, "the call wrote nothing"
            return
        yield subject


def _call_with_fault(mode, write_number, call, subject):
    child = os.fork()
    if child == 0:
        status = _CRASHED
        try:
            disk = _FaultyDisk(mode, write_number)
            call(subject)
            status = _REACHED if disk.write_count >= write_number else _NOT_REACHED
        except BaseException:
            traceback.print_exc()
        finally:
            os._exit(status)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    assert status in (_REACHED, _NOT_REACHED, -signal.SIGKILL), f"write {write_number} ({mode}) ended in a traceback"
    return status != _NOT_REACHED


class _FaultyDisk:
    def __init__(self, mode, write_number):
        self.mode, self.write_number, self.write_count = mode, write_number, 0
        self._open, self._write = builtins.open, os.write
        for name in (*_NEED_SPACE, *_NEED_NO_SPACE):
            setattr(os, name, self._wrap_with_fault(name, getattr(os, name)))
        builtins.open = self._open_with_fault

    def _wrap_with_fault(self, name, real):
        def call(*args, **options):
            is_file_write = name == "write" and os.path.isfile(args[0])
            if (name != "write" or is_file_write) and self._should_fail(name):
                if is_file_write:
                    self._write(args[0], bytes(args[1])[: len(args[1]) // 2])
                if self.mode == "kill":
                    os.kill(os.getpid(), signal.SIGKILL)
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
            return None if name == "fsync" else real(*args, **options)

        return call

    def _should_fail(self, name):
        self.write_count += 1
        return self.write_count == self.write_number or (
            self.mode == "full" and self.write_count > self.write_number and name in _NEED_SPACE
        )

    def _open_with_fault(self, file, mode="r", *args, **options):
        if mode in ("wb", "xb"):
            return _File(file, mode)
        return self._open(file, mode, *args, **options)


class _File(io.FileIO):
    def write(self, data):
        return os.write(self.fileno(), data)
