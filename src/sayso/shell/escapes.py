"""Backslash escapes, as `$'...'`, `printf` and `echo -e` read them."""

_SIMPLE_ESCAPES = dict(zip("abeEfnrtv\\'\"?", "\a\b\x1b\x1b\f\n\r\t\v\\'\"?", strict=True))
_HEX_WIDTHS = {"x": 2, "u": 4, "U": 8}


def unescape(text: str) -> str:
    segments, index = [], 0
    while (backslash := text.find("\\", index)) >= 0:
        char, length = _decode_escape(text[backslash + 1 : backslash + 10])
        segments += [text[index:backslash], char]
        index = backslash + 1 + length
    return "".join(segments) + text[index:]


def _decode_escape(rest: str) -> tuple[str, int]:
    """Return the character that a backslash followed by `rest` denotes, and how much of `rest` that consumes."""
    letter = rest[:1]
    if letter in _SIMPLE_ESCAPES:
        return _SIMPLE_ESCAPES[letter], 1
    if octal := _get_prefix(rest[:3], "01234567"):
        return chr(int(octal, 8) % 256), len(octal)
    digits = _get_prefix(rest[1 : 1 + _HEX_WIDTHS.get(letter, 0)], "0123456789abcdefABCDEF")
    if digits and int(digits, 16) < 0x110000:
        return chr(int(digits, 16)), 1 + len(digits)
    return "\\", 0


def _get_prefix(text: str, chars: str) -> str:
    return text[: len(text) - len(text.lstrip(chars))]
