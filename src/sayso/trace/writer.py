"""Append to the trace under a lock, at a cost independent of its size. The before-tool hook loads this module."""

import fcntl
import os
import time
lazy from collections.abc import Iterator

from sayso.errors import SaysoError
from sayso.redact import redact_fields
from sayso.state import PRIVATE_FILE_MODE, ensure_state_directory
from sayso.trace import chain
from sayso.trace.base_records import Record, create_record
lazy from sayso.trace.chain import RecordData

LOCK_SECONDS = 10
_TAIL_BYTES = 8192
_WRITE_FLAGS = os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW


def append_record(root: str, record: Record) -> int:
    """Append `record`, redacted and synced to disk, and return its number."""
    with Writer(root) as writer:
        return writer.append(record)


def count_mutating_calls(root: str, task_id: str) -> int:
    """Return how many mutating calls were allowed in the task. Every record carries the running count."""
    last = get_last_record(root)
    return last.budget_used if last.budget_task_id == task_id else 0


def get_last_record(root: str) -> Record:
    """Return the latest intact record, or an empty one numbered 0."""
    return next(iter_latest_records(root), None) or Record()


def iter_latest_records(root: str, limit: int | None = None) -> Iterator[Record]:
    """Yield at most `limit` intact records, newest first, reading only as far back as needed."""
    for count, record in enumerate(_iter_files_backwards(root), 1):
        yield record
        if count == limit:
            return


def _iter_files_backwards(root: str) -> Iterator[Record]:
    yield from _iter_records_backwards(f"{root}/{chain.TRACE_FILE}")
    for path in reversed(chain.list_rotated_files(root)):
        yield from _iter_records_backwards(path)


class Writer:
    """Holds the trace's lock, so that reading the latest records and appending are atomic."""

    def __init__(self, root: str) -> None:
        self._root = root

    def __enter__(self) -> Writer:
        ensure_state_directory(self._root)
        self._lock = os.open(f"{self._root}/{chain.LOCK_FILE}", _WRITE_FLAGS, PRIVATE_FILE_MODE)
        try:
            acquire_lock(self._lock, fcntl.LOCK_EX)
        except BaseException:
            os.close(self._lock)
            raise
        return self

    def __exit__(self, *_: object) -> None:
        os.close(self._lock)

    def append(self, record: Record, *, budget: tuple[str, int] | None = None, durable: bool = True) -> int:
        """Return the new record's number. `budget` is a task id and its new count of mutating calls."""
        last = get_last_record(self._root)
        task_id, used_count = budget or (last.budget_task_id, last.budget_used)
        number = last.number + 1
        envelope = {"format": chain.FORMAT, "n": number, "prev": last.hash, "kind": record.kind}
        envelope |= {"time": round(time.time(), 3), "budget_task": task_id, "budget_used": used_count}
        fields = {key: value for key, value in record.data.items() if key not in envelope and key != "hash"}
        size = self._write(envelope | redact_fields(fields), durable)
        if size > chain.FILE_BYTES:
            self._rotate_file(number)
        return number

    def _write(self, record: RecordData, durable: bool) -> int:
        file = os.open(f"{self._root}/{chain.TRACE_FILE}", _WRITE_FLAGS | os.O_APPEND, PRIVATE_FILE_MODE)
        try:
            size, torn_bytes = _repair_tail(file)
            line = chain.encode_record(record | {"torn_bytes": torn_bytes} if torn_bytes else record)
            try:
                rest = line
                while rest:
                    rest = rest[os.write(file, rest) :]
                if durable:
                    os.fsync(file)
            except OSError as error:
                os.ftruncate(file, size)
                raise SaysoError(f"cannot write {chain.TRACE_FILE}: {error.strerror}") from None
            return size + len(line)
        finally:
            os.close(file)

    def _rotate_file(self, last_number: int) -> None:
        try:
            os.rename(f"{self._root}/{chain.TRACE_FILE}", chain.get_rotated_path(self._root, last_number))
            for path in chain.list_rotated_files(self._root)[: -chain.MAX_ROTATED_FILES]:
                os.unlink(path)
        except OSError:
            pass  # The record is safe, and the next append tries again.


def acquire_lock(file: int, mode: int) -> None:
    deadline = time.monotonic() + LOCK_SECONDS
    while True:
        try:
            return fcntl.flock(file, mode | fcntl.LOCK_NB)
        except BlockingIOError:
            if time.monotonic() > deadline:
                raise SaysoError(f"another sayso has held {chain.LOCK_FILE} for {LOCK_SECONDS} s; end it") from None
            time.sleep(0.002)


def _repair_tail(file: int) -> tuple[int, int]:
    """Truncate the unfinished line of a killed writer. Return the file's size and the number of bytes removed."""
    size = os.fstat(file).st_size
    if size == 0 or os.pread(file, 1, size - 1) == b"\n":
        return size, 0
    tail = next(_iter_lines_backwards(file))
    if chain.parse_record(tail):
        return size + os.write(file, b"\n"), 0
    os.ftruncate(file, size - len(tail))
    return size - len(tail), len(tail)


def _iter_records_backwards(path: str) -> Iterator[Record]:
    try:
        file = os.open(path, os.O_RDONLY)
    except FileNotFoundError, NotADirectoryError:
        return
    try:
        for line in _iter_lines_backwards(file):
            if line and (data := chain.verify_record(line)):
                yield create_record(data)
    finally:
        os.close(file)


def _iter_lines_backwards(file: int) -> Iterator[bytes]:
    end, partial = os.fstat(file).st_size, b""
    while end:
        start = max(0, end - max(_TAIL_BYTES, len(partial)))
        partial, *lines = (os.pread(file, end - start, start) + partial).split(b"\n")
        yield from reversed(lines)
        end = start
    yield partial
