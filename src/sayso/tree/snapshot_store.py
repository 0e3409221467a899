"""The snapshot cache and the stored trees. Both are expendable: a corrupt file is absent, and write errors pass."""

import hashlib
import marshal
import os
import zlib
from contextlib import suppress
from typing import Any

from sayso.state import STATE_DIRECTORY, ensure_state_directory, write_atomically

MAX_STORED_TREES = 64
MAX_STORED_TREE_BYTES = 128 * 2**20
_HEADER = b"sayso snapshot 1\n"
# Later versions of marshal share equal objects, which would give one tree several encodings.
_MARSHAL_VERSION = 2


def read_cache(root: str, name: str) -> Any:
    return _read_record(f"{root}/{STATE_DIRECTORY}/cache/{name}")


def write_cache(root: str, name: str, value: Any) -> None:
    with suppress(OSError):
        _write_record(f"{ensure_state_directory(root, 'cache')}/{name}", marshal.dumps(value, _MARSHAL_VERSION))


def read_tree(root: str, name: str) -> Any:
    if not name.isalnum():
        return None
    path = f"{root}/{STATE_DIRECTORY}/trees/{name}"
    with suppress(OSError):
        os.utime(path)  # Pruning removes the least recently used trees.
    return _read_record(path)


def write_tree(root: str, value: Any) -> str:
    body = marshal.dumps(value, _MARSHAL_VERSION)
    name = hashlib.sha256(body).hexdigest()[:16]
    with suppress(OSError):
        directory = ensure_state_directory(root, "trees")
        _write_record(f"{directory}/{name}", body)
        _prune_trees(directory)
    return name


def _write_record(path: str, body: bytes) -> None:
    write_atomically(path, b"".join((_HEADER, zlib.crc32(body).to_bytes(4), body)), durable=False)


def _read_record(path: str) -> Any:
    try:
        with open(path, "rb") as file:
            header, checksum, body = file.read(len(_HEADER)), file.read(4), file.read()
        return marshal.loads(body) if header == _HEADER and checksum == zlib.crc32(body).to_bytes(4) else None
    except OSError, EOFError, ValueError, TypeError:
        return None


def _prune_trees(directory: str) -> None:
    with os.scandir(directory) as entries:
        newest_first = sorted(entries, key=lambda entry: -entry.stat().st_mtime_ns)
    size = 0
    for count, entry in enumerate(newest_first):
        size += entry.stat().st_size
        if count >= MAX_STORED_TREES or (count and size > MAX_STORED_TREE_BYTES):
            os.unlink(entry.path)
