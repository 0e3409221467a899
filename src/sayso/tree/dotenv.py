"""Classify env files by name, parse their settings and mask their values. On the hook's path, so without `re`."""

lazy import zlib

_SAMPLE_WORDS = {"example", "examples", "sample", "template", "tmpl", "tpl", "dist", "defaults", "default", "schema"}
_TEST_WORDS = {"test", "testing", "ci", "e2e"}
_OTHER_FORMATS = {"js", "mjs", "cjs", "ts", "mts", "py", "rb", "go", "rs", "md", "json", "yml", "yaml", "toml", "sh"}
_ENV_SUFFIXES = (".env", ".envrc", ".flaskenv", ".vars")
_MASK = "<hidden "


def _split_name(path: str) -> list[str]:
    return path.rpartition("/")[2].lower().replace("_", ".").replace("-", ".").split(".")


def is_env_file(path: str) -> bool:
    name = path.rpartition("/")[2].lower()
    if "env" not in name and name != ".dev.vars":
        return False
    words = _split_name(name)
    if words[-1] in _OTHER_FORMATS:
        return False
    has_env_affix = name.startswith((".env.", ".env-", ".env_")) or name.endswith(_ENV_SUFFIXES)
    return has_env_affix or ("env" in words and not _SAMPLE_WORDS.isdisjoint(words))


def is_real_env(path: str) -> bool:
    """An env file that holds a deployment's own values, unlike an example or the settings for tests."""
    return is_env_file(path) and (_SAMPLE_WORDS | _TEST_WORDS).isdisjoint(_split_name(path))


def parse_settings(text: str) -> dict[str, tuple[str, int]]:
    """Each key's value and line number. A quoted value may span lines."""
    settings = {}
    offset = value_end = 0
    for number, line in enumerate(text.split("\n"), 1):
        target, equals, rest = line.partition("=")
        words = target.split()
        key = words[-1] if words and words[:-1] in ([], ["export"]) else ""
        if equals and offset >= value_end and key.replace(".", "_").isidentifier() and key[0] != ".":
            value_start = offset + len(line) - len(rest.lstrip(" \t"))
            value_end = _find_closing_quote(text, value_start)
            unquoted = f" {rest}".replace("\t#", " #").partition(" #")[0].strip()
            settings[key] = (text[value_start + 1 : value_end] if value_end >= 0 else unquoted), number
        offset += len(line) + 1
    return settings


def _find_closing_quote(text: str, start: int) -> int:
    """The index of the quote that closes the one at `start`, or -1."""
    if text.startswith("'", start):
        return text.find("'", start + 1)
    if not text.startswith('"', start):
        return -1
    index = start + 1
    while index < len(text) and text[index] != '"':
        index += 2 if text[index] == "\\" else 1
    return index if index < len(text) else -1


def mask_value(value: str) -> str:
    """Replace `value` with a 16-bit checksum: enough to detect a change, and too little to recover it."""
    if not value or value.startswith(_MASK):
        return value
    return f"{_MASK}{zlib.crc32(value.encode(errors='replace')) & 0xFFFF:04x}>"


def mask_settings(text: str) -> str:
    return "".join(f"{key}={mask_value(value)}\n" for key, (value, _) in parse_settings(text).items())
