"""Apply all of a patch or none of it, even after a failure or SIGKILL.

The new files, and copies of those they replace, are staged first. Then a journal is written, the files are renamed to
their targets, and the journal is removed. A journal that is found later means that the patch must be rolled back.
"""

import contextlib
import fcntl
import hashlib
import os
import shutil
import stat
import time
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from sayso.config.document import FORMAT, encode_json, read_document
from sayso.errors import SaysoError
from sayso.state import STATE_DIRECTORY, ensure_state_directory, write_atomically
from sayso.tree.base import EXECUTABLE, SYMLINK, iter_ancestors
from sayso.tree.views import Blob

STAGING_DIRECTORY = f"{STATE_DIRECTORY}/apply"
JOURNAL = f"{STAGING_DIRECTORY}/journal.json"


class ConcurrentEditError(SaysoError):
    def __init__(self, path: str) -> None:
        super().__init__(f"{path} changed while the patch was being verified, so nothing was applied; apply it again")


class JournalEntry(NamedTuple):
    """The result of `get_file_state` for `path`, before and after the patch."""

    path: str
    before: str | None
    after: str | None


@contextlib.contextmanager
def try_lock_apply(root: str) -> Iterator[bool]:
    """Yield whether the lock was acquired. The kernel releases it if the process dies."""
    descriptor = os.open(f"{ensure_state_directory(root)}/apply.lock", os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o666)
    with open(descriptor, "rb") as lock_file:
        try:
            fcntl.flock(lock_file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            is_acquired = True
        except BlockingIOError:
            is_acquired = False
        yield is_acquired


def get_file_state(path: str) -> str | None:
    """Return the mode and content hash of a file or symlink, or None if `path` is neither."""
    try:
        mode = os.lstat(path).st_mode
    except FileNotFoundError, NotADirectoryError:
        return None
    if stat.S_ISLNK(mode):
        return f"link {hashlib.sha256(os.fsencode(os.readlink(path))).hexdigest()}"
    if not stat.S_ISREG(mode):
        return None
    with open(path, "rb") as file:
        return f"{stat.S_IMODE(mode):o} {hashlib.file_digest(file, 'sha256').hexdigest()}"


def apply_atomically(root: str, blobs: Mapping[str, Blob | None], expected: Mapping[str, str | None]) -> None:
    """Write `blobs`. `expected` has each path's state when the patch was checked. The caller holds the lock."""
    try:
        entries = _stage_files(root, blobs, expected)
        steps = [{"path": entry.path, "before": entry.before, "after": entry.after} for entry in entries]
        write_atomically(f"{root}/{JOURNAL}", encode_json({"format": FORMAT, "steps": steps}))
        _sync_path(f"{root}/{STAGING_DIRECTORY}")
        for index, entry in enumerate(entries):
            _require_unchanged(root, entry.path, entry.before)
            _replace_file(root, entry.path, f"{root}/{STAGING_DIRECTORY}/{index}.new" if entry.after else None)
        for directory in {os.path.dirname(f"{root}/{entry.path}") for entry in entries if entry.after}:
            _sync_path(directory)
        os.unlink(f"{root}/{JOURNAL}")
    except BaseException:
        roll_back(root)
        raise
    shutil.rmtree(f"{root}/{STAGING_DIRECTORY}", ignore_errors=True)


def roll_back(root: str) -> str | None:
    """Undo a partly applied patch and describe the result. Needs no free space. The caller holds the lock."""
    staging = f"{root}/{STAGING_DIRECTORY}"
    if not os.path.exists(f"{root}/{JOURNAL}"):
        shutil.rmtree(staging, ignore_errors=True)
        return None
    edited = []
    for index, entry in reversed(list(enumerate(_read_journal(root)))):
        state, copy = get_file_state(f"{root}/{entry.path}"), f"{staging}/{index}.old"
        if state == entry.before or (entry.before and not os.path.lexists(copy)):
            continue
        if state == entry.after and not (entry.before and _is_obstructed(root, entry.path)):
            _replace_file(root, entry.path, copy if entry.before else None)
        else:
            edited.append(entry.path)
    if edited:
        backup_directory = f"{STATE_DIRECTORY}/unapplied-{time.time_ns()}"
        os.rename(staging, f"{root}/{backup_directory}")
        exceptions = f"except in {', '.join(edited)}, edited since"
        return f"took back an unfinished `apply`, {exceptions}; {backup_directory} has the originals"
    os.unlink(f"{root}/{JOURNAL}")
    shutil.rmtree(staging, ignore_errors=True)
    return "took back an unfinished `apply`; the files are as they were before it"


def write_blob(path: str, blob: Blob, mode_source: str) -> None:
    """Create `path` with the permissions of `mode_source`, if that exists, and the executable bit of `blob`."""
    assert blob.data is not None
    if blob.mode == SYMLINK:
        os.symlink(os.fsdecode(blob.data), path)
        return
    executable = blob.mode == EXECUTABLE
    with open(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o777 if executable else 0o666), "wb") as file:
        if os.path.isfile(mode_source) and not os.path.islink(mode_source):
            mode = stat.S_IMODE(os.stat(mode_source).st_mode)
            if executable and not mode & stat.S_IXUSR:
                mode |= (mode & 0o444) >> 2  # executable by whoever can read it
            elif not executable and mode & stat.S_IXUSR:
                mode &= ~0o111
            os.fchmod(file.fileno(), mode)
        file.write(blob.data)


def _stage_files(root: str, blobs: Mapping[str, Blob | None], expected: Mapping[str, str | None]) -> list[JournalEntry]:
    staging = f"{root}/{STAGING_DIRECTORY}"
    os.mkdir(staging, 0o700)
    entries = []
    # Deletions go first, so that a file can be replaced by a directory of the same name, and the reverse.
    for index, path in enumerate(sorted(blobs, key=lambda path: (blobs[path] is not None, path))):
        old, new = f"{staging}/{index}.old", f"{staging}/{index}.new"
        _require_unchanged(root, path, expected[path])
        if expected[path]:
            shutil.copy(f"{root}/{path}", old, follow_symlinks=False)
        if blob := blobs[path]:
            write_blob(new, blob, mode_source=f"{root}/{path}")
        for staged in (old, new):
            if os.path.isfile(staged) and not os.path.islink(staged):
                _sync_path(staged)
        entries.append(JournalEntry(path, expected[path], get_file_state(new)))
    return entries


def _require_unchanged(root: str, path: str, state: str | None) -> None:
    if get_file_state(f"{root}/{path}") != state:
        raise ConcurrentEditError(path)


def _replace_file(root: str, path: str, staged: str | None) -> None:
    """Move `staged` to `path`. If `staged` is None, remove `path` and the directories that become empty."""
    target = f"{root}/{path}"
    if staged:
        os.makedirs(os.path.dirname(target), exist_ok=True)
        if os.path.isdir(target) and not os.path.islink(target):
            for directory, _, _ in os.walk(target, topdown=False):
                os.rmdir(directory)
        os.replace(staged, target)
    elif os.path.lexists(target):
        os.unlink(target)
        with contextlib.suppress(OSError):
            for directory in list(iter_ancestors(path))[:-1]:
                os.rmdir(f"{root}/{directory}")


def _is_obstructed(root: str, path: str) -> bool:
    """Whether `path` is now a non-empty directory, or one of its ancestors is a file or symlink."""
    directories = (f"{root}/{directory}" for directory in iter_ancestors(path))
    if any(os.path.islink(directory) or os.path.isfile(directory) for directory in directories):
        return True
    return not os.path.islink(f"{root}/{path}") and any(names for _, _, names in os.walk(f"{root}/{path}"))


def _read_journal(root: str) -> list[JournalEntry]:
    advice = f"An `apply` was interrupted: {STAGING_DIRECTORY} has the originals as N.old. Restore them, then remove it"
    try:
        steps = read_document(JOURNAL, Path(root, JOURNAL).read_bytes())["steps"]
        entries = [JournalEntry(step["path"], step["before"], step["after"]) for step in steps]
        if any(not {"", "..", ".git"}.isdisjoint(entry.path.split("/")) for entry in entries):
            raise SaysoError(f"{JOURNAL} names a path outside the work tree")
    except SaysoError as error:
        raise SaysoError(f"{error}. {advice}") from error
    except (KeyError, TypeError, AttributeError) as error:
        raise SaysoError(f"{JOURNAL} is damaged. {advice}") from error
    return entries


def _sync_path(path: str) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
