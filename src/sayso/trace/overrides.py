"""A person's temporary overrides: an allowance for one refused call, or a pause of all hooks.

Each is two empty files, so that a pause can be made on a full disk. The mtime of NAME is its end time, and the mtime of
NAME.start is its start time.
"""

import os
import time

from sayso.model.action import Action
from sayso.state import STATE_DIRECTORY, ensure_state_directory
from sayso.trace.chain import hash_text

ALLOWANCE_SECONDS = 3600
ALLOWED_ONCE = "allowed-once"  # the rule in the record of such a call
_PAUSE = "paused"
_CLOCK_TOLERANCE_SECONDS = 60  # a routine clock adjustment does not cancel an override


def get_fingerprint(action: Action) -> str:
    """Return a hash that identifies the command or the paths of `action`, whose text may contain a secret."""
    return hash_text("\0".join(("", *action.paths)) if action.command is None else action.command.strip())


def allow_once(root: str, fingerprint: str) -> None:
    """Allow the call with `fingerprint` once, within `ALLOWANCE_SECONDS`."""
    ensure_state_directory(root, "allowed")
    _write_override(root, f"allowed/{fingerprint}", ALLOWANCE_SECONDS)


def is_allowed_once(root: str, action: Action) -> bool:
    return _get_end_time(root, f"allowed/{get_fingerprint(action)}") is not None


def spend_allowance(root: str, action: Action) -> bool:
    """Consume the allowance for `action`. Of several concurrent hooks, only one gets True."""
    return is_allowed_once(root, action) and _remove_override(root, f"allowed/{get_fingerprint(action)}")


def pause_hooks(root: str, seconds: float) -> float:
    """Return the time at which the pause ends."""
    ensure_state_directory(root)
    return _write_override(root, _PAUSE, seconds)


def resume_hooks(root: str) -> bool:
    """Whether there was a pause to end."""
    return _remove_override(root, _PAUSE)


def get_pause_end(root: str) -> float | None:
    return _get_end_time(root, _PAUSE)


def format_time(seconds: float) -> str:
    """Format `seconds` as local time, with the date unless it is today."""
    local_time = time.localtime(seconds)
    return time.strftime("%H:%M" if local_time[:3] == time.localtime()[:3] else "%Y-%m-%d %H:%M", local_time)


def _write_override(root: str, name: str, seconds: float) -> float:
    path, now = f"{root}/{STATE_DIRECTORY}/{name}", time.time()
    _remove_override(root, name)  # An earlier end time must never be paired with the new start time.
    _set_mtime(f"{path}.start", now)
    _set_mtime(path, now + seconds)
    return now + seconds


def _set_mtime(path: str, mtime: float) -> None:
    file = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_NOFOLLOW, 0o666)
    try:
        os.utime(file, (mtime, mtime))
    finally:
        os.close(file)


def _get_end_time(root: str, name: str) -> float | None:
    """Return None if the override `name` is absent, has expired, or was created while the clock was ahead."""
    path = f"{root}/{STATE_DIRECTORY}/{name}"
    try:
        end_time, start_time = os.lstat(path).st_mtime, os.lstat(f"{path}.start").st_mtime
        if start_time > time.time() + _CLOCK_TOLERANCE_SECONDS:
            _remove_override(root, name)  # Otherwise it would take effect when the clock reaches start_time.
            return None
    except OSError:
        return None
    return end_time if end_time > time.time() else None


def _remove_override(root: str, name: str) -> bool:
    path = f"{root}/{STATE_DIRECTORY}/{name}"
    try:
        os.unlink(path)
        os.unlink(f"{path}.start")
    except FileNotFoundError:
        return False
    return True
