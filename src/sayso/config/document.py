"""Parse a TOML or JSON document and validate it key by key, so that each error names its key and line."""

import json
import re
from collections.abc import Callable, Collection, Mapping
from typing import Any, NamedTuple, NoReturn
lazy import tomllib
lazy from difflib import get_close_matches

from sayso.errors import SaysoError
from sayso.text import decode

FORMAT = 1
MAX_DOCUMENT_BYTES = 2**20
_PASTE_HINTS = {
    r"(?m)^<{7} ": "it has an unresolved merge conflict; resolve it, or `--abort` the git operation that caused it",
    r"(?m)^```": "take out the Markdown fence",
    "[\u201c\u201d]": "use straight quotes, not curly ones",
    "\u00a0": "it contains a no-break space",
}

type Fields = dict[str, Any]


class KeyPath(NamedTuple):
    """The location of a value: the keys and list indexes that lead to it in the `text` of the file `source`."""

    source: str
    text: str = ""
    keys: tuple[str | int, ...] = ()

    def join(self, key: str | int) -> KeyPath:
        return KeyPath(self.source, self.text, (*self.keys, key))

    def reject(self, problem: str) -> NoReturn:
        line = self._find_line()
        source = f"{self.source}:{line}" if line else self.source
        path = "".join(f"[{key + 1}]" if isinstance(key, int) else f".{key}" for key in self.keys).lstrip(".")
        parts = (source, problem) if self.source.startswith("--") else (source, path, problem)  # A flag has no keys.
        raise SaysoError(": ".join(filter(None, parts)))

    def _find_line(self) -> int | None:
        """The parsers keep no positions, so search the text for each key in turn, after the previous one."""
        offset = 0
        for key, next_key in zip(self.keys, (*self.keys[1:], None), strict=False):
            if isinstance(key, int):
                continue
            pattern = rf"""(?m)(?:^[ \t]*\[*|[{{,][ \t]*)[ \t]*["']?({re.escape(key)})["']?[ \t]*(?:[=:.]|(\]))"""
            matches = list(re.compile(pattern).finditer(self.text, offset))
            if not matches:
                break
            headers = [match for match in matches if match[2]]  # such as [[project]], one for each list index
            match = headers[next_key] if isinstance(next_key, int) and next_key < len(headers) else matches[0]
            offset = match.end(1)
        return self.text.count("\n", 0, offset) + 1 if offset else None


# Checks one value and returns it normalised.
type Validator = Callable[[Any, KeyPath], Any]


def read_named_file(path: str) -> bytes:
    """Read a small file or a pipe that the user named."""
    try:
        with open(path, "rb") as file:
            data = file.read(MAX_DOCUMENT_BYTES + 1)
    except OSError as error:
        raise SaysoError(f"cannot read {path}: {error.strerror}") from error
    if len(data) > MAX_DOCUMENT_BYTES:
        raise SaysoError(f"{path} is over the limit of {MAX_DOCUMENT_BYTES} bytes")
    return data


def read_document(source: str, data: bytes, validate: Validator | None = None, version_key: str = "format") -> Fields:
    """Parse `data` as TOML or JSON, by the extension of `source`. Without `validate`, any table is valid."""
    location = KeyPath(source, decode(data))
    try:
        value = _parse_toml(location) if source.endswith(".toml") else _parse_json(location)
    except RecursionError:
        location.reject("is nested too deeply")
    version = value.get(version_key) if isinstance(value, dict) else None
    if isinstance(version, int) and version > FORMAT:
        problem = f"format {version} is newer than this sayso, which reads {FORMAT}; upgrade sayso"
        location.join(version_key).reject(problem)
    fields: Fields = (validate or _validate_mapping)(value, location)
    return fields


def encode_json(fields: Mapping[str, object]) -> bytes:
    return (json.dumps(fields, indent=2) + "\n").encode()


def _parse_toml(location: KeyPath) -> object:
    try:
        return tomllib.loads(location.text)
    except ValueError as error:
        location.reject(f"not valid TOML: {error}{_get_paste_hint(location.text)}")


def _parse_json(location: KeyPath) -> object:
    def reject_duplicate_keys(pairs: list[tuple[str, object]]) -> Fields:
        fields: Fields = {}
        for key, value in pairs:
            if key in fields and fields[key] != value:
                location.join(key).reject("is given twice, with different values; keep one")
            fields[key] = value
        return fields

    if not location.text.strip():
        location.reject("is empty; fill it in or delete it")
    try:
        return json.loads(location.text, object_pairs_hook=reject_duplicate_keys)
    except ValueError as error:
        hint = _get_paste_hint(location.text)
        if re.search(r"(?m)(^|[,\[{\s])(//|/\*|#)|,\s*[\]}]", location.text):
            hint = hint or "; JSON allows no comments and no comma before a closing bracket"
        location.reject(f"not valid JSON: {error}{hint}")


def _get_paste_hint(text: str) -> str:
    return next((f"; {hint}" for pattern, hint in _PASTE_HINTS.items() if re.search(pattern, text)), "")


def suggest_alternative(text: str, valid: Collection[str]) -> str:
    """Return a hint that names the closest of `valid` to `text`, or lists them all."""
    matches = get_close_matches(text.lower(), list(valid), n=1) or [name for name in valid if text.lower() in name]
    return f"did you mean `{matches[0]}`?" if matches and text else f"expected one of {', '.join(valid)}"


def raise_wrong_type(value: object, location: KeyPath, expected: str) -> NoReturn:
    location.reject(f"expected {expected}, found {json.dumps(value, default=str, ensure_ascii=False)[:60]}")


def validate_string(value: object, location: KeyPath) -> str:
    return value if isinstance(value, str) else raise_wrong_type(value, location, "text in quotes")


def validate_nonempty_string(value: object, location: KeyPath) -> str:
    return validate_string(value, location).strip() or location.reject("must not be empty")


def _validate_mapping(value: object, location: KeyPath) -> Fields:
    return value if isinstance(value, dict) else raise_wrong_type(value, location, "a table of names and values")


def validate_boolean(value: object, location: KeyPath) -> bool:
    return value if isinstance(value, bool) else raise_wrong_type(value, location, "true or false, without quotes")


def validate_count(value: object, location: KeyPath) -> int:
    if isinstance(value, bool) or not isinstance(value, int) or value < 0:
        raise_wrong_type(value, location, "a whole number, 0 or more, without quotes")
    return value


def create_choice_validator(*choices: str) -> Validator:
    def validate(value: object, location: KeyPath) -> str:
        name = validate_string(value, location).strip().lower()
        if name not in choices:
            location.reject(f"`{value}` is not a choice; {suggest_alternative(name, choices)}")
        return name

    return validate


def create_list_validator(validate_item: Validator) -> Validator:
    def validate(value: object, location: KeyPath) -> list[object]:
        if isinstance(value, dict) and location.source.endswith(".toml"):
            raise_wrong_type(value, location, f"a list of tables, each headed [[{location.keys[-1]}]]")
        if not isinstance(value, list):
            raise_wrong_type(value, location, f'a list, such as ["{value}"]' if isinstance(value, str) else "a list")
        return [validate_item(element, location.join(index)) for index, element in enumerate(value)]

    return validate


def create_mapping_validator(validate_item: Validator) -> Validator:
    def validate(value: object, location: KeyPath) -> Fields:
        table = _validate_mapping(value, location)
        return {key: validate_item(item, location.join(key)) for key, item in table.items()}

    return validate


class TableValidator:
    """Validates a table, given a validator for each known key. `ignored` keys are accepted and dropped."""

    def __init__(self, keys: Mapping[str, Validator], required: Collection[str] = (), ignored: Collection[str] = ()):
        self.keys, self.required, self.ignored = keys, required, ignored

    def __call__(self, value: object, location: KeyPath) -> Fields:
        if not isinstance(value, dict):
            raise_wrong_type(value, location, "a table of keys and values")
        for key in value:
            if key not in self.keys and key not in self.ignored:
                location.join(key).reject(f"unknown key; {self._suggest_key(key, location)}")
        fields = {key: self.keys[key](value[key], location.join(key)) for key in value if key in self.keys}
        for key in self.required:
            if key not in fields:
                location.reject(f"needs `{key}`")
        return fields

    def _suggest_key(self, key: str, location: KeyPath) -> str:
        advice = suggest_alternative(key, self.keys)
        if len(location.keys) == 2 and location.source.endswith(".toml") and advice.startswith("expected"):
            advice += ". A setting for the whole repo goes above the first [[table]]"
        return advice
