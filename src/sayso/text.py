"""Decode and format text."""

from codecs import BOM_UTF8
lazy from collections.abc import Sequence

lazy import chardet

_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "iso8859-1")
_BINARY_PROBE_BYTES = 8000  # as git


def detect_encoding(data: bytes) -> str:
    """Return the name of the codec for `data`. Binary data gives "utf-8"."""
    if is_utf8_text(data):  # Importing chardet takes several times as long as a whole before-tool hook.
        return "utf-8-sig" if data.startswith(BOM_UTF8) else "utf-8"
    result = chardet.detect(data, include_encodings=_ENCODINGS, no_match_encoding="iso8859-1", max_bytes=len(data))
    return (result["encoding"] or "utf-8").lower()


def is_utf8_text(data: bytes) -> bool:
    """Return whether `data` is valid UTF-8 with no NUL byte."""
    try:
        return "\0" not in data.decode()
    except UnicodeDecodeError:
        return False


def decode(data: bytes) -> str:
    """Return `data` as text, with `\\n` line ends and no byte-order mark."""
    text = data.decode(detect_encoding(data), errors="replace")
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def is_binary(data: bytes) -> bool:
    prefix = data[:_BINARY_PROBE_BYTES]
    return b"\0" in prefix and not detect_encoding(prefix).startswith(("utf-16", "utf-32"))


def format_count(count: int, noun: str) -> str:
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"


def format_list(items: Sequence[str], limit: int) -> str:
    """Join the first `limit` of `items`, and count the rest: "a, b and 3 more"."""
    return ", ".join(items[:limit]) + (f" and {len(items) - limit} more" if len(items) > limit else "")
