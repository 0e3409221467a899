"""A transcript file as a stream of JSON records, whether it is JSON Lines or one document with a list of messages."""

import io
import json
import re
from collections.abc import Iterator
from typing import IO, BinaryIO

from sayso.hosts.transcripts.decoder import Record
from sayso.text import detect_encoding

MAX_RECORD_CHARACTERS = 8 * 2**20
_CHUNK_CHARACTERS = 2**16
_TOO_LONG = f"longer than the limit of {MAX_RECORD_CHARACTERS // 2**20} Mi characters"
_DOCUMENT = re.compile(r'\s*\{\s*(?:"info"\s*:|(?:"\w+"\s*:\s*"[^"]*"\s*,\s*)*"messages"\s*:\s*\[)')
_BETWEEN_VALUES = re.compile(r"[\s,:]*")

# A location, with the record or the reason why it cannot be read.
type Entry = tuple[str, Record | str]


def iter_entries(file: BinaryIO) -> Iterator[Entry]:
    head = file.read(4096)
    file.seek(0)
    encoding = detect_encoding(head)
    text = io.TextIOWrapper(file, encoding, errors="replace")
    is_document = _DOCUMENT.match(head.decode(encoding, errors="replace"))
    return _DocumentParser(text).iter_entries() if is_document else _iter_lines(text)


def _iter_lines(text: IO[str]) -> Iterator[Entry]:
    number = 0
    while line := text.readline(MAX_RECORD_CHARACTERS):
        number += 1
        if len(line) == MAX_RECORD_CHARACTERS and not line.endswith("\n"):
            while line and not line.endswith("\n"):
                line = text.readline(_CHUNK_CHARACTERS)
            yield f"line {number}", _TOO_LONG
        elif not line.isspace():
            yield f"line {number}", _parse_line(line)


def _parse_line(line: str) -> Record | str:
    try:
        return _validate_record(json.loads(line, strict=False))
    except ValueError, RecursionError:
        return "not valid JSON"


def _validate_record(value: object) -> Record | str:
    return value if isinstance(value, dict) else "not a JSON object"


class _DocumentParser:
    """Yields the keys before "messages" as one record, then each message, with only one in memory at a time."""

    def __init__(self, text: IO[str]) -> None:
        self._text = text
        self._buffer = ""
        self._index = 0
        self._decoder = json.JSONDecoder(strict=False)

    def iter_entries(self) -> Iterator[Entry]:
        header: Record = {}
        location = "the header"
        try:
            self._consume_delimiter("{")
            while not self._consume_delimiter("}") and (key := self._read_value()) != "messages":
                header[str(key)] = self._read_value()
            yield location, header
            number, is_open = 0, self._consume_delimiter("[")
            while is_open and not self._consume_delimiter("]"):
                number += 1
                location = f"message {number}"
                yield location, _validate_record(self._read_value())
        except ValueError, RecursionError:
            cause = _TOO_LONG if len(self._buffer) > MAX_RECORD_CHARACTERS else "not valid JSON"
            yield location, f"{cause}, so the rest of the file was not read"

    def _consume_delimiter(self, delimiter: str) -> bool:
        self._skip_separators()
        is_present = self._buffer.startswith(delimiter, self._index)
        if is_present:
            self._index += 1
        return is_present

    def _skip_separators(self) -> None:
        while gap := _BETWEEN_VALUES.match(self._buffer, self._index):
            self._index = gap.end()
            if self._index < len(self._buffer) or not self._read_chunk():
                return

    def _read_value(self) -> object:
        self._skip_separators()
        while True:
            try:
                value, self._index = self._decoder.raw_decode(self._buffer, self._index)
                return value
            except ValueError:
                if len(self._buffer) - self._index > MAX_RECORD_CHARACTERS or not self._read_chunk():
                    raise

    def _read_chunk(self) -> bool:
        # Doubling the buffer keeps the total cost of reparsing a long value linear.
        rest = self._buffer[self._index :]
        chunk = self._text.read(max(_CHUNK_CHARACTERS, min(len(rest), MAX_RECORD_CHARACTERS + 1 - len(rest))))
        self._buffer, self._index = rest + chunk, 0
        return bool(chunk)
