"""Tell a secret from an ordinary setting such as `true`, `3000` or `development`. On the hook's path."""

lazy from collections.abc import Iterator

from sayso.redact.markers import is_secret_name
from sayso.redact.patterns import find_marked_secrets, is_random_string, is_reference
from sayso.tree import dotenv

_MIN_SECRET_LENGTH = 6
_MIN_OPAQUE_LENGTH = 8
_SECRET_WORDS = ("pass", "password", "pwd", "pw", "secret", "token", "key", "salt", "pepper", "pin")
# fmt: off
# A key that ends in one of these configures something, even if it also has a secret word, as `TOKEN_TTL` does.
_SETTING_SUFFIXES = (
    "_env", "_mode", "_level", "_name", "_host", "_port", "_region", "_user", "_username", "_type", "_provider",
    "_driver", "_method", "_algorithm", "_prefix", "_path", "_file", "_dir", "_ttl", "_timeout", "_version",
    "_enabled", "_model", "_url", "_uri", "_domain", "_expiry", "_expires_in", "_length", "max_tokens", "_strategy",
)
# Values that occur in ordinary text, even when they are a development password.
_COMMON_VALUES = (
    "development", "production", "staging", "testing", "default", "example", "enabled", "disabled", "required",
    "optional", "localhost", "password", "secret", "postgres", "postgresql", "mariadb", "mongodb", "rabbitmq", "docker",
    "redacted", "pytest", "python",
)
# fmt: on
_ALPHANUMERIC_ONLY = bytes.maketrans(b"-_./:@, ", b" " * 8)


def extract_env_secrets(text: str) -> Iterator[str]:
    for key, (value, _) in dotenv.parse_settings(text).items():
        if len(value) < _MIN_SECRET_LENGTH:
            continue
        # A URL or a connection string has a secret inside it, which can also occur alone.
        parts = [value[start:end] for start, end in find_marked_secrets(value)] if "=" in value or ":" in value else []
        if "://" in value:
            parts += [part for part in value.replace("=", "/").replace("&", "/").split("/")[3:] if _is_opaque(part)]
        elif _is_secret_setting(key.lower(), value):
            parts += value.splitlines()
        yield from filter(_is_distinctive, parts)


def extract_credentials(text: str) -> Iterator[str]:
    """The passwords in a file such as `.netrc` or `.pgpass`."""
    return filter(_is_distinctive, (text[start:end] for start, end in find_marked_secrets(text)))


def is_ordinary_setting(key: str, value: str) -> bool:
    """Whether the key or the value shows that it is no secret."""
    is_setting_key = key.lower().endswith(_SETTING_SUFFIXES) and not is_random_string(value)
    return is_setting_key or value.startswith(("./", "../", "~/")) or value in _COMMON_VALUES


def _is_secret_setting(key: str, value: str) -> bool:
    if is_ordinary_setting(key, value):
        return False
    return is_secret_name(key) or any(word in _SECRET_WORDS for word in key.split("_")) or _is_opaque(value)


def _is_opaque(value: str) -> bool:
    """Whether `value` has a long word that mixes letters with digits or symbols, unlike `us-east-1` or `gpt-4o`."""
    words = value.encode("ascii", "ignore").translate(_ALPHANUMERIC_ONLY).split()
    is_mixed = (len(word) >= _MIN_OPAQUE_LENGTH and not (word.isalpha() or word.isdigit()) for word in words)
    return any(is_mixed) or is_random_string(value)


def _is_distinctive(value: str) -> bool:
    return len(value.strip()) >= _MIN_SECRET_LENGTH and value.lower() not in _COMMON_VALUES and not is_reference(value)
