"""Read values from parsed JSON, TOML or YAML of any shape. A value of an unexpected type reads as empty."""

lazy from typing import Any

type Table = dict[str, Any]


def get_nested(data: object, *keys: str) -> Any:
    """Return `data[keys[0]][keys[1]]...`, or None."""
    for key in keys:
        data = data.get(key) if isinstance(data, dict) else None
    return data


def get_table(data: object, *keys: str) -> Table:
    value = get_nested(data, *keys)
    return value if isinstance(value, dict) else {}


def get_list(data: object, *keys: str) -> list[Any]:
    """Return the list under `keys`. A single value reads as a list of one."""
    value = get_nested(data, *keys)
    if isinstance(value, list):
        return value
    return [value] if value else []


def get_strings(data: object, *keys: str) -> list[str]:
    return [item for item in get_list(data, *keys) if isinstance(item, str)]
