"""Serialise writers of the ledger, baseline, rulings, proposal and policy, and make starting a task atomic.

A new task changes three files. Its baseline is staged first, and writing PENDING_LEDGER_FILE commits it. If the process
is killed before that, the old task is untouched. If it is killed afterwards, the next reader or writer completes it.
"""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar

from sayso.config.sources import BASELINE_FILE, PENDING_BASELINE_FILE, PENDING_LEDGER_FILE, RULINGS_FILE
from sayso.state import LEDGER_FILE, ensure_state_directory

_locked_root = ContextVar("locked_root", default="")


@contextmanager
def lock_state(root: str) -> Iterator[None]:
    """Hold this from the read to the write of every update. Reentrant; never wait for user input while holding it."""
    if _locked_root.get() == root:
        yield
        return
    descriptor = os.open(f"{ensure_state_directory(root)}/state.lock", os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o600)
    with open(descriptor, "rb") as lock_file, _locked_root.set(root):
        fcntl.flock(lock_file, fcntl.LOCK_EX)
        finish_pending_task(root)
        yield


def finish_pending_task(root: str) -> None:
    """Complete a committed task, or roll back an uncommitted one. Idempotent. The caller holds the lock."""
    if not os.path.lexists(f"{root}/{PENDING_LEDGER_FILE}"):
        remove_if_present(root, PENDING_BASELINE_FILE)
        return
    with suppress(FileNotFoundError):
        os.replace(f"{root}/{PENDING_BASELINE_FILE}", f"{root}/{BASELINE_FILE}")
    # Rulings end with the task that is replaced. Those made while no task was pinned carry over.
    if os.path.lexists(f"{root}/{LEDGER_FILE}"):
        remove_if_present(root, RULINGS_FILE)
    os.replace(f"{root}/{PENDING_LEDGER_FILE}", f"{root}/{LEDGER_FILE}")


def remove_if_present(root: str, name: str) -> bool:
    """Whether the file existed."""
    is_present = os.path.lexists(f"{root}/{name}")
    if is_present:
        os.unlink(f"{root}/{name}")
    return is_present
