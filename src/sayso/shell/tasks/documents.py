"""Read JSON, TOML and YAML task files, without assuming that they follow a schema."""

import os
lazy import tomllib

from sayso import quickjson, state
from sayso.errors import SaysoError
from sayso.nested import Table, get_table
lazy from sayso.documents import parse_yaml
lazy from sayso.shell.files import Files

_CACHE_FORMAT = 2
_MAX_ALIASES = 20  # JSON expands each YAML alias, which can take exponential space


def read_document(path: str, files: Files) -> Table | None:
    """Return None if `path` is unreadable or invalid.

    TOML and YAML documents are cached as JSON, because importing either parser triples a hook's time.
    """
    text, root = files.read_text(path), files.cache_root
    if text is None:
        return None
    if root is None or path.endswith(".json") or not path.startswith(root + "/"):
        return _parse_document(path, text)
    name = path[len(root) + 1 :].replace("/", "%")[-200:]
    document = _read_cache(f"{root}/{state.STATE_DIRECTORY}/tasks/{name}", text)
    if document is None and (document := _parse_document(path, text)) and text.count(" *") < _MAX_ALIASES:
        try:
            serialized = quickjson.dumps(document)
            data = f"{_compute_cache_checksum(text, serialized)}\n{serialized}".encode()
            state.write_atomically(f"{state.ensure_state_directory(root, 'tasks')}/{name}", data, durable=False)
        except OSError, TypeError, RecursionError, SaysoError:
            pass  # It is parsed again next time.
    return document


def _read_cache(cache_path: str, text: str) -> Table | None:
    try:
        with open(cache_path, "rb", opener=lambda path, flags: os.open(path, flags | os.O_NONBLOCK)) as file:
            checksum, _, serialized = (file.read() or b"").decode().partition("\n")
        return get_table(quickjson.loads(serialized)) if checksum == _compute_cache_checksum(text, serialized) else None
    except OSError, ValueError:
        return None


def _compute_cache_checksum(source: str, serialized: str) -> str:
    """The checksum changes with the task file's `source`, and with any damage to the cached document."""
    return state.compute_checksum(f"{_CACHE_FORMAT} {source} {serialized}".encode(errors="backslashreplace")).decode()


def _parse_document(path: str, text: str) -> Table | None:
    try:
        if path.endswith(".json"):
            return get_table(quickjson.loads(text))
        if path.endswith(".toml"):
            document = tomllib.loads(text)
        else:
            document = get_table(parse_yaml(text))
    except ValueError, RecursionError:
        return None
    # `env` is unused, and may contain secrets that must not be cached.
    for table in (document, *get_table(document, "tasks").values()):
        get_table(table).pop("env", None)
    return document
