"""The value of `$name` and of `${name...}`."""

from sayso.shell.syntax import UNKNOWN
lazy from sayso.paths.wildcards import matches_wildcard
lazy from sayso.shell.command import Scope
lazy from sayso.shell.expand import Expander
lazy from sayso.shell.syntax import Word

_MAX_VALUE_LENGTH = 300  # removing a prefix or suffix tries every length
_MAX_PATTERN_LENGTH = 30


def expand_parameter(expander: Expander, name: str, operator: str, operand: Word) -> str | list[str]:
    value = _get_variable(expander.scope, name)
    if not operator:
        return UNKNOWN if value is None else value
    text = expander.expand_text(operand)
    if operator in (":-", "-", ":=", "="):
        if value is None:  # the string never sets it, so its default is the best guess
            value = text or UNKNOWN
        elif not value and (operator[0] == ":" or name.isdigit()):
            value = text
        if "=" in operator:
            expander.scope.variables[name] = value
        return value
    return _apply_operator(expander, value, operator, text) if isinstance(value, str) else UNKNOWN


def _apply_operator(expander: Expander, value: str, operator: str, text: str) -> str:
    if operator in (":?", "?"):
        return value
    if UNKNOWN in text or len(value) > _MAX_VALUE_LENGTH:
        return UNKNOWN
    if UNKNOWN in value:
        return value.partition(UNKNOWN)[0] + UNKNOWN if operator == "%" and "/" not in text else UNKNOWN
    if operator[0] in "#%":
        expander.walker.spend(len(value) * (len(text) + len(value)))
        return _remove_affix(value, operator, text)
    expander.walker.spend(len(value) * len(text))
    if operator == ":+":
        return text if value else ""
    return _replace_substring(value, operator, text) if operator in ("/", "//") else UNKNOWN


def _get_variable(scope: Scope, name: str) -> str | list[str] | None:
    """Return the value of `name`, or None if the string never sets it."""
    name, _, subscript = name.partition("[")
    if name in ("@", "*", "#", "BASH_SOURCE") or name.isdigit():
        return _get_positional(scope.arguments, "0" if name == "BASH_SOURCE" else name)
    if name == "PWD":
        return scope.directories[0] if len(scope.directories) == 1 else UNKNOWN
    value = scope.variables.get(name)
    if isinstance(value, list) and subscript != "@]":
        return " ".join(value if subscript == "*]" else value[:1])
    return value


def _get_positional(arguments: list[str] | None, name: str) -> str | list[str]:
    if arguments is None:
        return UNKNOWN
    if name in ("@", "*"):
        return arguments[1:] if name == "@" else " ".join(arguments[1:])
    # An unknown word may have been any number of arguments.
    is_count_unknown = UNKNOWN in arguments[1:]
    if name == "#":
        return UNKNOWN if is_count_unknown else str(len(arguments) - 1)
    if len(name) < 5 and name.isascii() and int(name) < len(arguments):
        return arguments[int(name)]
    return UNKNOWN if is_count_unknown else ""


def _replace_substring(value: str, operator: str, operand: str) -> str:
    """Evaluate `${name/old/new}`, unless `old` is a pattern or `new` refers to the match."""
    old, _, new = operand.partition("/")
    is_literal = old and old[0] not in "#%" and not set(old) & set("*?[") and "&" not in new
    return value.replace(old, new, 1 if operator == "/" else -1) if is_literal else UNKNOWN


def _remove_affix(value: str, operator: str, pattern: str) -> str:
    """Remove the prefix (`#`) or suffix (`%`) that matches `pattern`: the longest if `operator` is doubled."""
    if len(pattern) > _MAX_PATTERN_LENGTH:
        return UNKNOWN
    indexes = range(len(value) + 1)
    for index in indexes if operator in ("#", "%%") else reversed(indexes):
        if operator[0] == "#" and matches_wildcard(pattern, value[:index]):
            return value[index:]
        if operator[0] == "%" and matches_wildcard(pattern, value[index:]):
            return value[:index]
    return value
