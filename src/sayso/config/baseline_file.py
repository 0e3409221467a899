"""The stored baseline: a commit, plus copies of the files that differed from it when the work began.

Each copy is named by its git blob hash, so damage is detected on reading.
"""

import hashlib
import json
import os
from typing import NamedTuple

from sayso.config.document import FORMAT, Fields
from sayso.config.sources import BASELINE_FILE
from sayso.errors import SaysoError
from sayso.state import STATE_DIRECTORY, ensure_state_directory, write_atomically
from sayso.text import decode
from sayso.tree.base import SUBMODULE
from sayso.tree.git import run_git
from sayso.tree.status import Identity
from sayso.tree.views import Blob, WorkTree

REPAIR_HINT = f"pin a new task, or delete {BASELINE_FILE} to compare with HEAD"
_DIRECTORY_NAME = "baseline"
_DIRECTORY = f"{STATE_DIRECTORY}/{_DIRECTORY_NAME}"


class Baseline(NamedTuple):
    task_id: str
    session: str
    start_time: int
    commit: str | None
    branch: str
    files: dict[str, Identity | None]  # None for a file that was already deleted
    env_files: dict[str, str]  # real env files, with their values masked
    ignored: list[str]
    copies: dict[str, str | None]  # path -> file name of its copy; None if it is too large or unreadable


def read_baseline(root: str) -> Baseline | None:
    try:
        with open(f"{root}/{BASELINE_FILE}", "rb") as file:
            return _parse_baseline(json.loads(decode(file.read())))
    except FileNotFoundError:
        return None
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise SaysoError(f"{BASELINE_FILE} is damaged ({error!r}); {REPAIR_HINT}") from None


def _parse_baseline(fields: Fields) -> Baseline:
    if fields["format"] > FORMAT:
        raise SaysoError(f"{BASELINE_FILE} has format {fields['format']}, newer than {FORMAT}; upgrade sayso")
    copies = fields.get("copies", {})
    if not all(name is None or name.isalnum() for name in copies.values()):
        raise ValueError("invalid file name in `copies`")
    files = {path: None if entry is None else tuple(entry) for path, entry in fields["files"].items()}
    for _, object_id in (identity for identity in files.values() if identity is not None):
        if object_id and not object_id.isalnum():
            raise ValueError(f"bad object id {object_id}")
    return Baseline(
        task_id=fields["task_id"],
        session=fields["session"],
        start_time=fields["time"],
        commit=fields["commit"],
        branch=fields["branch"],
        files=files,
        env_files=fields["env_files"],
        ignored=fields["ignored"],
        copies=copies,
    )


def write_baseline(root: str, baseline: Baseline, name: str = BASELINE_FILE) -> None:
    """A pending baseline, with another `name`, prunes nothing: the current one still needs its copies."""
    fields = {
        "format": FORMAT,
        "task_id": baseline.task_id,
        "session": baseline.session,
        "time": baseline.start_time,
        "commit": baseline.commit,
        "branch": baseline.branch,
        "files": baseline.files,
        "env_files": baseline.env_files,
        "ignored": baseline.ignored,
        "copies": baseline.copies,
    }
    write_atomically(f"{root}/{name}", json.dumps(fields).encode())
    if name == BASELINE_FILE:
        prune_copies(root, baseline)


def store_copies(disk: WorkTree, files: dict[str, Identity | None]) -> dict[str, str | None]:
    """Copy `files` from disk, and return the value for `Baseline.copies`. A damaged copy is replaced."""
    directory = ensure_state_directory(disk.root, _DIRECTORY_NAME)
    copies: dict[str, str | None] = {path: None for path, identity in files.items() if identity}
    for path in copies:
        if (data := disk.read(path)) is not None:
            name = copies[path] = _hash_blob(data)
            if _read_copy(disk.root, name) != data:
                write_atomically(f"{directory}/{name}", data, durable=False)
    return copies


def prune_copies(root: str, baseline: Baseline) -> None:
    """Delete the copies that `baseline` does not refer to. Call it only after `baseline` is stored."""
    directory = ensure_state_directory(root, _DIRECTORY_NAME)
    used_names = {baseline.copies.get(path, identity[1]) for path, identity in baseline.files.items() if identity}
    for name in set(os.listdir(directory)) - used_names:
        os.unlink(f"{directory}/{name}")


def load_copies(root: str, baseline: Baseline) -> dict[str, Blob | None]:
    """The content of each of `baseline.files`; None for a deleted file. Raises SaysoError if a copy is damaged."""
    blobs: dict[str, Blob | None] = dict.fromkeys(baseline.files)
    for path, identity in baseline.files.items():
        if identity is None:
            continue
        mode, object_id = identity
        name = baseline.copies.get(path, object_id)
        if name is None or mode == SUBMODULE:
            blobs[path] = Blob(None, mode)
            continue
        data = _read_copy(root, name)
        is_intact = data is not None and _hash_blob(data) == name
        if not is_intact and (path in baseline.copies or not _matches_object_id(root, path, data, object_id)):
            problem = "is missing or unreadable" if data is None else "does not match its hash"
            description = f"{_DIRECTORY}/{name}, its copy of {path}, {problem}"
            raise SaysoError(f"the baseline is damaged: {description}; {REPAIR_HINT}")
        blobs[path] = Blob(data, mode)
    return blobs


def _matches_object_id(root: str, path: str, data: bytes | None, object_id: str) -> bool:
    """With no entry in `copies`, a copy is named by its object id, which git computes after line-ending conversion."""
    if data is None:  # Valid only for a file that cannot be copied, such as one over the size limit.
        return os.path.isfile(f"{root}/{path}") and WorkTree(root).read(path) is None
    return run_git(root, "hash-object", "--stdin", f"--path={path}", stdin=data).decode().strip() == object_id


def _hash_blob(data: bytes) -> str:
    return hashlib.sha1(b"blob %d\0" % len(data) + data, usedforsecurity=False).hexdigest()


def _read_copy(root: str, name: str) -> bytes | None:
    try:
        with open(f"{root}/{_DIRECTORY}/{name}", "rb") as file:
            return file.read()
    except OSError:
        return None
