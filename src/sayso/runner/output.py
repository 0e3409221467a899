"""Hash, search, display and excerpt a run's output in constant memory, with secrets masked."""

import codecs
import hashlib
import os
import re
from collections.abc import Iterable
from typing import TextIO

from sayso.programs.summaries import OutputParser
from sayso.redact import MASK, redact, redact_argv, redact_fields
from sayso.runner.verdict import StreamExcerpt
from sayso.text import decode
from sayso.tree import dotenv
from sayso.tree.base import MAX_FILE_BYTES
from sayso.tree.secret_values import is_ordinary_setting
from sayso.tree.secrets import read_secrets

HEAD_BYTES = 4096
TAIL_BYTES = 8192
_MARGIN_BYTES = 4096  # kept beyond each cut, so that a secret across the cut is still recognised
_MAX_BUFFERED_LINE = 2**16
_MIN_SECRET_LENGTH = 6
_ESCAPE_SEQUENCE = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\))")
_CONTROL_CHARACTER = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


class Scrubber:
    """Removes terminal control codes, known secret formats, and the values in the repo's real env files."""

    def __init__(self, root: str, env_files: Iterable[str]) -> None:
        self._root = root
        self._masks: dict[str, str] = {}
        redacted = redact_fields(dict(os.environ))
        self._add_secrets(value for key, value in os.environ.items() if redacted[key] == MASK)
        self.mask_env_files(env_files)

    def mask_env_files(self, env_files: Iterable[str]) -> None:
        env_files = list(env_files)
        self._add_secrets(read_secrets(self._root, env_files))
        for path in env_files:
            try:
                with open(f"{self._root}/{path}", "rb") as file:
                    settings = dotenv.parse_settings(decode(file.read(MAX_FILE_BYTES)))
            except OSError:
                continue
            for key, (value, _) in settings.items():
                # A program can print any value that it loaded, so an unknown one is masked too.
                if not is_ordinary_setting(key, value):
                    self._add_secrets(value.splitlines())
                if value:
                    self._masks |= {f"{key}={quote}{value}": f"{key}={quote}{MASK}" for quote in ("", '"', "'")}

    def add_replacement(self, old: str, new: str) -> None:
        """Replace `old` with `new` in all output, so that it names the work tree and not a scratch copy."""
        self._masks[old] = new

    def scrub(self, text: str) -> str:
        return _CONTROL_CHARACTER.sub("", self._mask_secrets(_ESCAPE_SEQUENCE.sub("", text)))

    def _mask_secrets(self, text: str) -> str:
        for secret in sorted(self._masks, key=len, reverse=True):
            text = text.replace(secret, self._masks[secret])
        return redact(text)

    def redact_arguments(self, argv: Iterable[str]) -> list[str]:
        return redact_argv([self._mask_secrets(argument) for argument in argv])

    def _add_secrets(self, values: Iterable[str]) -> None:
        self._masks |= {value: MASK for value in values if len(value) >= _MIN_SECRET_LENGTH}


class Echo:
    """Displays a stream by whole lines, or once it is idle, so that no secret is split between two writes."""

    def __init__(self, target: TextIO, scrubber: Scrubber) -> None:
        self._target: TextIO | None = target
        self._scrubber = scrubber
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")
        self._buffer = ""

    def feed(self, chunk: bytes) -> None:
        text = self._buffer + self._decoder.decode(chunk)
        cut = text.rfind("\n") + 1 if chunk and len(text) < 2 * _MAX_BUFFERED_LINE else len(text)
        ready, self._buffer = text[:cut], text[cut:]
        if ready and self._target:
            try:
                self._target.write(self._scrubber.scrub(ready))
                self._target.flush()
            except OSError, UnicodeEncodeError:
                self._target = None  # A closed pipe must not prevent the run from being recorded.


class Capture:
    """Consumes one output stream. It keeps the hash, the head, the tail, and the `expected_texts` not yet seen."""

    def __init__(
        self, scrubber: Scrubber, echo: TextIO | None, parser: OutputParser | None, expected_texts: Iterable[str] = ()
    ) -> None:
        self._scrubber = scrubber
        self._echo = Echo(echo, scrubber) if echo else None
        self._parser = parser
        self._partial_line = self._head = self._tail = b""
        self._size = 0
        self._hash = hashlib.sha256()
        self._missing_texts = {text: text.encode() for text in expected_texts}
        self._overlap = max(map(len, self._missing_texts.values()), default=0)

    def feed(self, chunk: bytes) -> None:
        if self._echo:
            self._echo.feed(chunk)
        if not chunk:
            return
        if self._parser:
            # Both streams feed one parser, so it gets whole lines only.
            lines, newline, rest = (self._partial_line + chunk).rpartition(b"\n")
            self._parser.feed(lines + newline)
            self._partial_line = rest[-_MAX_BUFFERED_LINE:]
        self._size += len(chunk)
        self._hash.update(chunk)
        self._head += chunk[: HEAD_BYTES + _MARGIN_BYTES - len(self._head)]
        recent = self._tail + chunk
        self._missing_texts = {text: raw for text, raw in self._missing_texts.items() if raw not in recent}
        self._tail = recent[-max(HEAD_BYTES + TAIL_BYTES + _MARGIN_BYTES, self._overlap) :]

    def close(self) -> None:
        if self._echo:
            self._echo.feed(b"")
        if self._parser:
            self._parser.feed(self._partial_line + b"\n")

    @property
    def sha256(self) -> str:
        return self._hash.hexdigest()

    @property
    def missing_texts(self) -> list[str]:
        return list(self._missing_texts)

    def get_excerpt(self) -> StreamExcerpt:
        """Output that fits in the head and the tail together is all in the tail."""
        head, tail = (self._scrubber.scrub(part.decode(errors="replace")) for part in (self._head, self._tail))
        if self._size <= HEAD_BYTES + TAIL_BYTES:
            return {"bytes": self._size, "head": "", "tail": tail}
        return {"bytes": self._size, "head": head[:HEAD_BYTES], "tail": tail[-TAIL_BYTES:]}
