"""Parse the two inputs of `sayso run`: a request, and the allow file that lists the programs it may start."""

import re

from sayso.config.document import KeyPath, create_list_validator, raise_wrong_type, read_document, validate_string
from sayso.text import decode


def parse_request(data: bytes, name: str) -> tuple[tuple[str, ...], str]:
    """Return `argv` and `cwd`. Other keys are ignored, because the models and tools that write requests add some."""
    fields = read_document(name, data)
    location = KeyPath(name, decode(data))
    if "argv" not in fields:
        location.reject('needs `argv`, as in {"argv": ["pytest", "-q"]}')
    cwd = "." if fields.get("cwd") is None else validate_os_string(fields["cwd"], location.join("cwd"))
    return validate_argv(fields["argv"], location.join("argv")), cwd


def parse_allow_file(data: bytes) -> frozenset[str]:
    """Return the programs, one per line. Each must equal `argv[0]` of a request exactly."""
    return frozenset(filter(None, (re.sub(r"(^|\s)#.*", "", line).strip() for line in decode(data).splitlines())))


def validate_argv(value: object, location: KeyPath) -> tuple[str, ...]:
    if not isinstance(value, list) or not value or value[0] == "":
        raise_wrong_type(value, location, 'a list of arguments, such as ["pytest", "-q"], never a shell string')
    return tuple(create_list_validator(validate_os_string)(value, location))


def validate_os_string(value: object, location: KeyPath) -> str:
    """Accept a string that the operating system can take as a path or an argument."""
    text = validate_string(value, location)
    if re.search("[\0\ud800-\udfff]", text):
        location.reject("contains a NUL or half of a surrogate pair, which no path or argument can")
    return text
