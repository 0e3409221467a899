"""Roll back an `apply` that was killed midway. Every CLI command does this first."""

import os

from sayso.state import STATE_DIRECTORY
lazy from sayso.runner.atomic_apply import roll_back, try_lock_apply


def recover_interrupted_apply(root: str) -> str | None:
    """Return a description of the rollback, or None. With nothing to roll back, this costs one `stat`."""
    if not os.path.exists(f"{root}/{STATE_DIRECTORY}/apply"):
        return None
    with try_lock_apply(root) as is_acquired:
        return roll_back(root) if is_acquired else None
