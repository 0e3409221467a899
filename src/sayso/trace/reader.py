"""Read the trace, and check its chain."""

import fcntl
import os
import re
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from typing import NamedTuple
lazy from hashlib import sha256

from sayso.trace import chain, records  # noqa: F401  # Importing `records` registers the record types.
from sayso.trace.base_records import Record, create_record
from sayso.trace.writer import acquire_lock


class Damage(NamedTuple):
    """The first record at which the hash chain is broken."""

    number: int  # of the record that should be there
    path: str
    line: int
    problem: str

    def __str__(self) -> str:
        return f"trace #{self.number} ({self.path}, line {self.line}) {self.problem}"


def iter_records[Kind: Record](
    root: str, *types: type[Kind], after: int = 0, containing: bytes = b""
) -> Iterator[Kind]:
    """Yield the intact records of `types`, oldest first. `find_damage` tells whether any is missing.

    `after` is a record number. `containing` is a regular expression that skips other lines without parsing them.
    """
    kinds = "|".join(record_type.KIND or '[^"]*' for record_type in types).encode()
    pattern = re.compile(b'"kind":"(?:%b)".*?%b.*' % (kinds, containing))
    for _, content in _read_files(root):
        start = max(0, content.find(b'"n":%d,"prev"' % after)) if after else 0
        for match in pattern.finditer(content, start):
            data = chain.verify_record(content[content.rfind(b"\n", 0, match.start()) + 1 : match.end()])
            if data and data["n"] > after and isinstance(record := create_record(data), types):
                yield record


def find_damage(root: str) -> Damage | None:
    """Return None if every record is intact and in order. An unfinished last line is not damage."""
    number, previous_hash = 1, b""
    is_pruned = len(chain.list_rotated_files(root)) >= chain.MAX_ROTATED_FILES
    for path, line_number, line in _iter_lines(root):
        if is_pruned and (first := chain.parse_record(line)):
            number, previous_hash = first["n"], str(first.get("prev")).encode()
        is_pruned = False
        body = line[: -chain.HASH_SUFFIX_BYTES]
        digest = sha256(body).hexdigest().encode()
        is_intact = line.endswith(b',"hash":"%b"}' % digest)
        if not is_intact or not body.startswith(
            b'{"format":%d,"n":%d,"prev":"%b"' % (chain.FORMAT, number, previous_hash)
        ):
            return Damage(number, os.path.relpath(path, root), line_number, _describe_problem(line, is_intact))
        number, previous_hash = number + 1, digest
    return None


def _describe_problem(line: bytes, is_intact: bool) -> str:
    if chain.parse_record(line) is None:
        return "cannot be read"
    return "is missing or out of order" if is_intact else "was changed after it was written"


def _iter_lines(root: str) -> Iterator[tuple[str, int, bytes]]:
    for path, data in _read_files(root):
        *lines, unfinished = data.removeprefix(chain.BYTE_ORDER_MARK).split(b"\n")
        for line_number, line in enumerate([*lines, unfinished] if chain.parse_record(unfinished) else lines, 1):
            yield path, line_number, line.rstrip()


def _read_files(root: str) -> Iterator[tuple[str, bytes]]:
    # `push` replaces `enter_context`, which imports `inspect` at the cost of half a Python start.
    with ExitStack() as stack:
        files = []
        # Opened under the lock, so that no file is renamed between the listing and the opening.
        with ExitStack() as locked:
            with suppress(FileNotFoundError, NotADirectoryError):
                lock_file = locked.push(open(f"{root}/{chain.LOCK_FILE}", "rb"))  # noqa: SIM115
                acquire_lock(lock_file.fileno(), fcntl.LOCK_SH)
            for path in (*chain.list_rotated_files(root), f"{root}/{chain.TRACE_FILE}"):
                with suppress(FileNotFoundError, NotADirectoryError):
                    files.append(stack.push(open(path, "rb")))  # noqa: SIM115
        for file in files:
            yield file.name, file.read()
