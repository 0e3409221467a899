"""A filter that runs in several processes. Threads would lose the speedup to contention for the GIL."""

import contextlib
import os
import sys
from collections.abc import Callable, Sequence
from itertools import compress
lazy import threading

MAX_PROCESSES = 8
_BATCH_SIZE = 128  # under PIPE_BUF, so that each write is atomic


def get_process_count() -> int:
    if "threading" in sys.modules and threading.active_count() > 1:
        return 1  # A fork could copy a lock that another thread holds.
    return min(os.process_cpu_count() or 1, MAX_PROCESSES)


def filter_in_parallel(predicate: Callable[[str], bool], items: Sequence[str], process_count: int) -> set[str]:
    """Return the `items` that satisfy `predicate`, omitting those of workers that failed or could not start."""
    local_items, *partitions = (items[first::process_count] for first in range(process_count))
    workers: list[tuple[int, int, Sequence[str]]] = []
    try:
        with contextlib.suppress(OSError):
            for partition in partitions:
                workers.append((*_start_worker(predicate, partition, [pipe for _, pipe, _ in workers]), partition))
        selected = set(filter(predicate, local_items))
        for _, pipe, partition in workers:
            with open(pipe, "rb", closefd=False) as results:
                selected.update(compress(partition, results.read()))
        return selected
    finally:
        for _, pipe, _ in workers:
            os.close(pipe)
        for pid, _, _ in workers:
            with contextlib.suppress(ChildProcessError):
                os.waitpid(pid, 0)


def _start_worker(
    predicate: Callable[[str], bool], partition: Sequence[str], inherited_pipes: list[int]
) -> tuple[int, int]:
    """Return the worker's pid and a pipe with one result byte for each item. Closing the pipe stops the worker."""
    read_end, write_end = os.pipe()
    try:
        pid = os.fork()
    except OSError:
        os.close(read_end)
        os.close(write_end)
        raise
    if pid:
        os.close(write_end)
        return pid, read_end
    try:
        for pipe in (read_end, *inherited_pipes):
            os.close(pipe)
        for index in range(0, len(partition), _BATCH_SIZE):
            os.write(write_end, bytes(map(predicate, partition[index : index + _BATCH_SIZE])))
    finally:
        os._exit(0)
