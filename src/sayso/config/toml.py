"""Format the TOML fragments that sayso writes between comments. A TOML library would drop the comments and layout."""

import json
from collections.abc import Mapping, Sequence

LINE_WIDTH = 100


def format_value(value: object) -> str:
    if isinstance(value, Mapping):
        return "{ " + ", ".join(f"{key} = {format_value(element)}" for key, element in value.items()) + " }"
    # JSON's strings, numbers and booleans are valid TOML, except for an unescaped DEL and lone surrogates.
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f").encode(errors="replace").decode()


def format_assignment(key: str, value: object) -> str:
    """Format `key = value`. A list longer than LINE_WIDTH is wrapped, with as many items on each line as fit."""
    if isinstance(value, str) or not isinstance(value, Sequence):
        return f"{key} = {format_value(value)}\n"
    values = [format_value(element) for element in value]
    line = f"{key} = [{', '.join(values)}]"
    if len(line) <= LINE_WIDTH:
        return line + "\n"
    rows = [" "]
    for text in values:
        if len(rows[-1]) + len(text) + 2 > LINE_WIDTH and rows[-1].strip():
            rows.append(" ")
        rows[-1] += f" {text},"
    return "\n".join((f"{key} = [", *rows, "]\n"))


def format_table(name: str, fields: Mapping[str, object]) -> str:
    return f"[[{name}]]\n" + "".join(format_assignment(key, value) for key, value in fields.items())
