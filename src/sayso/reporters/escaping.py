"""Escaping and redaction of untrusted text, from an agent or a repository."""

import re

from sayso.redact import redact

# Control characters, and Unicode's line separators and bidirectional overrides.
_UNSAFE = (*range(9), *range(11, 32), *range(127, 160), *range(0x2028, 0x202F), *range(0x2066, 0x206A), 0xFFFE, 0xFFFF)
_ESCAPES = {code: ascii(chr(code))[1:-1] for code in _UNSAFE}

# GitHub Actions executes `::name::` at the start of a line, after any whitespace, and `##[name]` anywhere in a line.
# Azure Pipelines executes `##vso[name]` anywhere in a line, and TeamCity `##teamcity[name]`.
# Each alternative ends with the one character that is escaped.
_COMMAND_PREFIX = re.compile(r"##(?:vso|teamcity)?\[|^[^\S\n]*::(?=[A-Za-z]|\Z)", re.MULTILINE | re.IGNORECASE)
TEXT_ESCAPE = "\\{char}"
JSON_ESCAPE = "\\u{code:04x}"
XML_ESCAPE = "&#{code};"


def escape_control_characters(text: str) -> str:
    """Replace control characters, except newlines and tabs, with backslash escapes."""
    return text.translate(_ESCAPES).encode(errors="backslashreplace").decode()


def sanitize_text(text: str) -> str:
    """Redact the secrets in `text` and escape its control characters."""
    return escape_control_characters(redact(text))


def format_single_line(text: str, limit: int = 200) -> str:
    """Return `text` on one line, truncated to `limit` after redaction, which would miss a partial secret."""
    text = escape_control_characters(" ".join(redact(text).split()))
    return text if len(text) <= limit else text[: limit - 3] + "..."


def escape_ci_commands(text: str, template: str = TEXT_ESCAPE, *, written: str = "") -> str:
    """Escape CI commands in `text`, which follows the output `written`. JSON and XML keep their parsed values."""

    def escape_match(match: re.Match[str]) -> str:
        prefix, char = match[0][:-1], match[0][-1]
        return match[0] if match.end() <= len(written) else prefix + template.format(char=char, code=ord(char))

    return _COMMAND_PREFIX.sub(escape_match, written + text)[len(written) :]
