"""The trace's files, and the encoding of a record as a hashed line. The before-tool hook loads this module."""

import os
lazy from typing import Any

from sayso import quickjson
from sayso.errors import SaysoError
from sayso.state import STATE_DIRECTORY

type RecordData = dict[str, Any]

# hashlib loads OpenSSL, which costs a quarter of a Python start. `_sha2` is private, so it must pass a known answer.
try:
    from _sha2 import sha256  # type: ignore[import-not-found]

    if not sha256(b"abc").hexdigest().startswith("ba7816bf8f01cfea"):
        raise ImportError("_sha2 computes another digest")
except Exception:
    from hashlib import sha256


FORMAT = 1
TRACE_FILE = f"{STATE_DIRECTORY}/trace.jsonl"
LOCK_FILE = f"{STATE_DIRECTORY}/trace.lock"
FILE_BYTES = 2 * 1024 * 1024  # past this, the file is rotated
MAX_ROTATED_FILES = 3

HASH_SUFFIX_BYTES = len(',"hash":""}') + 64
BYTE_ORDER_MARK = b"\xef\xbb\xbf"
_ENVELOPE = {"n": int, "kind": str, "time": float, "budget_task": str, "budget_used": int, "hash": str}


def encode_record(record: RecordData) -> bytes:
    """Return `record` as a line that ends with the hash of the preceding bytes."""
    body = quickjson.dumps(record)[:-1].encode()
    return b'%b,"hash":"%b"}\n' % (body, sha256(body).hexdigest().encode())


def hash_text(text: str) -> str:
    """Return a short digest, for when `text` itself must not be stored."""
    return str(sha256(text.encode(errors="backslashreplace")).hexdigest()[:24])


def parse_record(line: bytes) -> RecordData | None:
    """Return the record on `line`, or None. The hash is not checked."""
    try:
        record = quickjson.loads(line.removeprefix(BYTE_ORDER_MARK).decode())
    except ValueError:
        return None
    if not isinstance(record, dict) or not isinstance(record.get("format"), int):
        return None
    if record["format"] > FORMAT:
        raise SaysoError(
            f"{TRACE_FILE} is in format {record['format']}, and this sayso reads format {FORMAT}; upgrade sayso"
        )
    return record if [*map(type, map(record.get, _ENVELOPE))] == [*_ENVELOPE.values()] else None


def verify_record(line: bytes) -> RecordData | None:
    """Return the record on `line` if its hash matches, in which case its fields have the types that sayso wrote."""
    record, line = parse_record(line), line.removeprefix(BYTE_ORDER_MARK).rstrip()
    return record if record and record["hash"] == sha256(line[:-HASH_SUFFIX_BYTES]).hexdigest() else None


def get_rotated_path(root: str, last_number: int) -> str:
    return f"{root}/{STATE_DIRECTORY}/trace-{last_number:010}.jsonl"


def list_rotated_files(root: str) -> list[str]:
    """Return the paths of the rotated files, oldest first."""
    directory = f"{root}/{STATE_DIRECTORY}"
    names = os.listdir(directory) if os.path.isdir(directory) else []
    return [f"{directory}/{name}" for name in sorted(names) if name.startswith("trace-") and name.endswith(".jsonl")]
