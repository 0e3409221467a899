"""Restart a damaged trace, so that new runs count as evidence."""

import os
import time

from sayso.state import STATE_DIRECTORY, ensure_state_directory
from sayso.trace import chain
from sayso.trace.reader import find_damage
from sayso.trace.records import DamageRecord
from sayso.trace.writer import Writer, get_last_record


def restart_if_damaged(root: str) -> None:
    """Archive all files of a damaged trace, and start a new chain with a `damage` record."""
    restarts = _count_restarts(root)
    damage = find_damage(root)
    if damage is None:
        return
    with Writer(root) as writer:
        if _count_restarts(root) != restarts:
            return  # Another hook has already restarted it.
        last = get_last_record(root)
        directory = ensure_state_directory(root, "damaged", f"{time.time_ns()}")
        for path in (*chain.list_rotated_files(root), f"{root}/{chain.TRACE_FILE}"):
            if os.path.exists(path):
                os.rename(path, f"{directory}/{os.path.basename(path)}")
        record = DamageRecord(problem=str(damage), archive_directory=os.path.relpath(directory, root))
        writer.append(record, budget=(last.budget_task_id, last.budget_used))


def _count_restarts(root: str) -> int:
    directory = f"{root}/{STATE_DIRECTORY}/damaged"
    return len(os.listdir(directory)) if os.path.isdir(directory) else 0
