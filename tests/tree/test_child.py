import os

import pytest

from sayso.tree.child import ChildProcess

LARGE = bytes(range(256)) * 4096


def test_pipes_that_fill_do_not_block():
    assert ChildProcess(["sh", "-c", "tee /dev/stderr; exit 3"], os.environ).finish(LARGE) == (3, LARGE, LARGE)


def test_a_child_may_leave_its_input_unread():
    assert ChildProcess(["echo", "done"], os.environ).finish(LARGE) == (0, b"done\n", b"")


def test_a_garbage_collected_child_is_terminated():
    child = ChildProcess(["sh", "-c", "echo $$; exec sleep 600"], os.environ)
    pid = int(child.stdout.readline())
    del child
    with pytest.raises(ProcessLookupError):
        os.kill(pid, 0)


def test_a_missing_program_raises():
    with pytest.raises(FileNotFoundError):
        ChildProcess(["no-such-program"], os.environ)
