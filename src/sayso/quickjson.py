"""JSON through its private C accelerator, since importing `json` costs the hook three quarters of a Python start.

The accelerator's interface may change in any release, so it is tested on import, and `json` is the fallback.
"""

lazy import json
lazy from collections.abc import Callable
lazy from typing import Any

type _Codec = tuple[Callable[[str], Any], Callable[[object], str]]

_SAMPLE_VALUE: object = {"é": [1, 0.5, None, True, {}]}
_SAMPLE_TEXT = '{"\\u00e9":[1,0.5,null,true,{}]}'


class _ScannerOptions:
    strict = True
    array_hook = object_hook = object_pairs_hook = None
    parse_float = parse_constant = float
    parse_int = int


def _reject_value(value: object) -> None:
    raise TypeError(f"{type(value).__name__} is not JSON serializable")


def _create_accelerated_codec() -> _Codec:
    from _json import encode_basestring_ascii, make_encoder, make_scanner

    scanner = make_scanner(_ScannerOptions)  # type: ignore[arg-type]
    encoder = make_encoder(None, _reject_value, encode_basestring_ascii, None, ":", ",", False, False, True)

    def decode(text: str) -> Any:
        value, end = scanner(text, 0)
        if end != len(text):
            raise ValueError("extra data")
        return value

    return decode, lambda value: "".join(encoder(value, 0))


def _select_codec() -> _Codec:
    try:
        decode, encode = _create_accelerated_codec()
        if decode(_SAMPLE_TEXT) == _SAMPLE_VALUE and encode(_SAMPLE_VALUE) == _SAMPLE_TEXT:
            return decode, encode
    except Exception:
        pass
    return json.loads, json.JSONEncoder(separators=(",", ":")).encode


_decode, _encode = _select_codec()


def loads(text: str) -> Any:
    """Parse `text` as `json.loads` does, with the same ValueError for bad input."""
    text = text.strip(" \t\r\n")
    try:
        return _decode(text)
    except RecursionError:
        raise ValueError("nested too deeply") from None
    except StopIteration, SystemError, ValueError:
        return json.loads(text)  # The scanner cannot format an error until `json` is loaded.


def dumps(value: object) -> str:
    """Return `value` as one line of ASCII, without spaces."""
    return _encode(value)
