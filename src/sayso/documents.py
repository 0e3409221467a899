"""Parse JSON with comments, and YAML. Each function raises ValueError, with the cause, for invalid text."""

import re
from collections.abc import Callable, Iterator
from typing import Any

lazy import rapidjson
lazy import yaml


def parse_jsonc(text: str) -> Any:
    """Parse JSON with comments and trailing commas, as in tsconfig.json and bun.lock."""
    return _decode_json(text, rapidjson.Decoder(parse_mode=rapidjson.PM_COMMENTS | rapidjson.PM_TRAILING_COMMAS))


def parse_settings_json(text: str) -> Any:
    """Parse JSON with comments. Trailing commas, which hosts reject, and duplicate keys are errors."""

    class UniqueKeyDecoder(rapidjson.Decoder):
        def start_object(self) -> list[tuple[str, Any]]:
            return []  # With a list, rapidjson collects every (key, value) pair.

        def end_object(self, pairs: Any) -> dict[str, Any]:
            keys = [key for key, _ in pairs]
            for key in keys:
                if keys.count(key) > 1:
                    raise ValueError(f'the key "{key}" occurs twice')
            return dict(pairs)

    return _decode_json(text, UniqueKeyDecoder(parse_mode=rapidjson.PM_COMMENTS))


def _decode_json(text: str, decoder: Callable[[str], Any]) -> Any:
    try:
        return decoder(text)
    except RecursionError:
        raise ValueError("it is nested too deeply") from None
    except rapidjson.JSONDecodeError as error:
        match = re.fullmatch(r"Parse error at offset (\d+): (.*)\.", str(error))
        if not match:
            raise
        line_number = text.encode().count(b"\n", 0, int(match[1])) + 1
        raise ValueError(f"line {line_number}: {match[2]}") from None


def parse_yaml(text: str) -> Any:
    """Return the last document of `text` as plain data."""
    return _read_last_document(yaml.load_all, text)


def compose_yaml(text: str) -> Any:
    """Return the last document of `text` as a tree of PyYAML nodes, which have line numbers."""
    return _read_last_document(yaml.compose_all, text)


def _read_last_document(read_all: Callable[[str, Any], Iterator[Any]], text: str) -> Any:
    # The base loader keeps every scalar a string, so `on` is no boolean and `3.10` no float.
    loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
    try:
        documents = list(read_all(text, loader))
    except (yaml.YAMLError, RecursionError) as error:
        raise ValueError(f"not valid YAML: {' '.join(str(error).split())}") from None
    # GitLab puts a file's inputs in a document before its jobs.
    return documents[-1] if documents else None
