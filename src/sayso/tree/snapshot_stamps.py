"""A stamp is a hash of a file's ctime, mtime, size and inode, which changes whenever the file does."""

import os
import struct
from collections.abc import Iterable
from operator import attrgetter

UNSETTLED = -1  # equal to no stamp, because `hash` never returns it
_SECOND = 10**9
_CLOCK_TICK = _SECOND // 50
_get_stamp_fields = attrgetter("st_ctime_ns", "st_mtime_ns", "st_size", "st_ino")


def compute_stamp(status: os.stat_result) -> int:
    return hash(_get_stamp_fields(status))


def compute_settled_stamp(status: os.stat_result, now: int) -> int:
    """Return UNSETTLED for a file modified within the last clock tick, as another write would not change its stamp."""
    tick = _CLOCK_TICK if status.st_ctime_ns % _SECOND else 2 * _SECOND
    return compute_stamp(status) if status.st_ctime_ns < now - tick else UNSETTLED


def compute_stamps(statuses: Iterable[os.stat_result]) -> bytes:
    """Return packed stamps. This covers every file of a warm snapshot, so it runs no Python code per file."""
    return pack_stamps(list(map(hash, map(_get_stamp_fields, statuses))))


def pack_stamps(stamps: list[int]) -> bytes:
    return struct.pack(f"{len(stamps)}q", *stamps)
