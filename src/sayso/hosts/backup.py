"""Back up the files that `init --remove` deletes and that cannot be restored otherwise."""

import os
import shutil
import time
from collections.abc import Iterable

from sayso.config.cached import CACHE_FILE
from sayso.hosts.install import SETTINGS_BEFORE_INIT, get_git_directory
from sayso.state import STATE_DIRECTORY

# An allowlist, so that a file of an unknown kind is kept.
_REBUILDABLE_NAMES = (".gitignore", "cache", "tasks", "trace.lock", "apply.lock")
_REBUILDABLE_STATE = {CACHE_FILE, SETTINGS_BEFORE_INIT, *(f"{STATE_DIRECTORY}/{name}" for name in _REBUILDABLE_NAMES)}


def list_unique_state(root: str) -> list[str]:
    """Return the paths in the state directory that sayso cannot rebuild, relative to `root`."""
    directory = f"{root}/{STATE_DIRECTORY}"
    if os.path.islink(directory) or not os.path.exists(directory):
        return []
    if not os.path.isdir(directory):
        return [STATE_DIRECTORY]
    return sorted({f"{STATE_DIRECTORY}/{name}" for name in os.listdir(directory)} - _REBUILDABLE_STATE)


def choose_backup_directory(root: str) -> str:
    """Return an unused path relative to `root`. In the git directory, it cannot be committed by accident."""
    prefix = f"{directory}/" if (directory := get_git_directory(root)) else "."
    return f"{prefix}sayso-backup-{time.strftime('%Y%m%dT%H%M%S')}-{os.urandom(2).hex()}"


def write_backup(root: str, paths: Iterable[str], backup_directory: str) -> None:
    os.mkdir(f"{root}/{backup_directory}", 0o700)
    for path in paths:
        source, destination = f"{root}/{path}", f"{root}/{backup_directory}/{path}"
        os.makedirs(os.path.dirname(destination), exist_ok=True)
        if os.path.isdir(source) and not os.path.islink(source):
            shutil.copytree(source, destination, symlinks=True)
        else:
            # A settings file is edited through its link, so the backup needs the content.
            shutil.copy2(source, destination, follow_symlinks=os.path.isfile(source))
