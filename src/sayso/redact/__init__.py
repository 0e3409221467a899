"""Take secrets out of text before it is stored or shown. On the hook's path, so it scans without `re`."""

lazy from collections.abc import Iterable, Sequence
lazy from typing import Any

from sayso.redact.markers import MASK, find_all, has_client_marker, has_marker, is_secret_flag, is_secret_name
lazy from sayso.redact.clients import find_client_secrets
lazy from sayso.redact.markers import Span, Spans
lazy from sayso.redact.patterns import find_marked_secrets

__all__ = ["MASK", "redact", "redact_argv", "redact_fields", "redact_prefix", "set_known_secrets"]

# A shorter value can occur by chance inside a longer word.
_MIN_SUBSTRING_LENGTH = 10
_MAX_SECRET_LENGTH = 4096
# Crediting a run compares paths, so a known secret that is also a directory name is not masked in them.
_PATH_KEYS = ("folder", "path", "paths", "writes", "rewrote")
# These hold enumerations, hashes and the host's identifiers, never text from a user or an agent.
_GENERATED_KEYS = ("kinds", "state", "outcome", "rule", "tree", "fingerprint", "host", "via", "session", "call_id")
_known_secrets: set[str] = set()


def set_known_secrets(values: Iterable[str]) -> None:
    """Mask `values` wherever they occur, from now on in this process. Replaces the previous set."""
    global _known_secrets
    _known_secrets = set(values)


def redact(text: str) -> str:
    """The text with each recognised secret replaced by `[redacted]`."""
    return _mask_spans(text, _find_secrets(text))


def redact_prefix(text: str, length: int) -> str:
    """The first `length` characters, redacted. Truncating first would leave part of a secret unrecognised."""
    return _mask_spans(text[:length], _find_secrets(text[: length + _MAX_SECRET_LENGTH]))


def redact_argv(argv: Sequence[str]) -> list[str]:
    """Redact each argument, both by itself and in the context of the command line."""
    # Every argument keeps its length and stays one shell word, so that offsets in the line map back to it.
    placeholders = str.maketrans(dict.fromkeys(" \t\r\n\"'`;&|<>\\", "_"))
    spans = [*find_client_secrets(" ".join(argument.translate(placeholders) for argument in argv))]
    result, offset = [], 0
    for index, argument in enumerate(argv):
        local_spans = [(max(start - offset, 0), end - offset) for start, end in spans if end > offset]
        is_flag_value = index > 0 and is_secret_flag(argv[index - 1])
        result.append(MASK if is_flag_value else _mask_spans(argument, local_spans + _find_secrets(argument)))
        offset += len(argument) + 1
    return result


def redact_fields(value: Any, parent_key: object = None) -> Any:
    """A JSON value with every string redacted. `parent_key` is the key that holds `value`."""
    if isinstance(value, str):
        if len(value) < 6 or parent_key in _GENERATED_KEYS:
            return value
        if parent_key in _PATH_KEYS:
            return _mask_spans(value, find_marked_secrets(value)) if has_marker(value) else value
        return redact(value)
    if isinstance(value, dict):
        return {
            key: MASK if isinstance(item, str) and is_secret_name(str(key)) else redact_fields(item, key)
            for key, item in value.items()
        }
    if isinstance(value, (list, tuple)):
        return redact_argv(value) if parent_key == "argv" else [redact_fields(item, parent_key) for item in value]
    return value


def _find_secrets(text: str) -> list[Span]:
    spans = find_marked_secrets(text) if has_marker(text) else []
    if has_client_marker(text):
        spans += find_client_secrets(text)
    return [*spans, *_find_known_secrets(text)]


def _find_known_secrets(text: str) -> Spans:
    for secret in _known_secrets:
        for start in find_all(text, secret):
            end = start + len(secret)
            is_inside_word = text[start - 1 : start].isalnum() or text[end : end + 1].isalnum()
            if len(secret) >= _MIN_SUBSTRING_LENGTH or not is_inside_word:
                yield start, end


def _mask_spans(text: str, spans: Iterable[Span]) -> str:
    parts, last_end = [], 0
    for start, end in sorted(spans):
        if end > max(start, last_end) and start < len(text):
            if start >= last_end:
                parts += [text[last_end:start], MASK]
            last_end = end
    return "".join(parts) + text[last_end:]
