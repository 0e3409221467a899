"""Make's variables and the functions that are commonly used on them."""

import os
lazy from collections.abc import Callable

from sayso.shell import parse_commands
from sayso.shell.scanner import find_closing_bracket
from sayso.shell.syntax import MAX_DEPTH, MAX_LENGTH, UNKNOWN, ShellError
lazy from sayso.shell.files import Files

MAX_REFERENCES = 100_000  # looked up in one Makefile; after more, every value is UNKNOWN
_DEFAULTS = {"MAKE": "make", "RM": "rm -f", "CC": "cc", "CXX": "g++", "AR": "ar", "SHELL": "/bin/sh", "HOME": "$$HOME"}


def match_stem(pattern: str, word: str) -> str | None:
    """Return the part of `word` that `%` in `pattern` matches, or None if `word` does not match."""
    start, percent, end = pattern.partition("%")
    if not percent:
        return "" if word == pattern else None
    is_match = word.startswith(start) and word.endswith(end) and len(word) >= len(start + end)
    return word[len(start) : len(word) - len(end)] if is_match else None


def split_outside_references(text: str, separator: str, limit: int = -1) -> list[str]:
    """Split `text` at most `limit` times, at each `separator` outside parentheses and braces."""
    segments, nesting, start = [], 0, 0
    if separator in text:
        for index, char in enumerate(text):
            nesting += (char in "({") - (char in ")}")
            if char == separator and nesting <= 0:
                segments.append(text[start:index])
                start = index + 1
                if len(segments) == limit:
                    break
    return [*segments, text[start:]]


def _substitute_pattern(pattern: str, replacement: str, text: str) -> str:
    stems = ((word, match_stem(pattern, word)) for word in text.split())
    return " ".join(word if stem is None else replacement.replace("%", stem, 1) for word, stem in stems)


def _filter_words(patterns: str, text: str, *, keep_matches: bool) -> str:
    matches = {word for word in text.split() for pattern in patterns.split() if match_stem(pattern, word) is not None}
    return " ".join(word for word in text.split() if (word in matches) == keep_matches)


# Each function's arity and implementation.
_FUNCTIONS: dict[str, tuple[int, Callable[..., str]]] = {
    "strip": (1, lambda text: " ".join(text.split())),
    "sort": (1, lambda text: " ".join(sorted(set(text.split())))),
    "firstword": (1, lambda text: "".join(text.split()[:1])),
    "lastword": (1, lambda text: "".join(text.split()[-1:])),
    "notdir": (1, lambda text: " ".join(map(os.path.basename, text.split()))),
    "dir": (1, lambda text: " ".join((os.path.dirname(word) or ".") + "/" for word in text.split())),
    "abspath": (1, str.strip),
    "realpath": (1, str.strip),
    "addprefix": (2, lambda prefix, text: " ".join(prefix + word for word in text.split())),
    "addsuffix": (2, lambda suffix, text: " ".join(word + suffix for word in text.split())),
    "findstring": (2, lambda substring, text: substring if substring in text else ""),
    "filter": (2, lambda patterns, text: _filter_words(patterns, text, keep_matches=True)),
    "filter-out": (2, lambda patterns, text: _filter_words(patterns, text, keep_matches=False)),
    "subst": (3, lambda old, new, text: text.replace(old, new) if old else text),
    "patsubst": (3, _substitute_pattern),
}


class Variables:
    def __init__(self, directory: str, files: Files, overrides: dict[str, str]) -> None:
        self.directory = directory
        self.files = files
        self.overrides = overrides  # from the command line, which takes precedence over the file
        current_directory = directory if os.path.isabs(directory) else "."
        self.values = {**_DEFAULTS, "CURDIR": current_directory, "PWD": current_directory}
        self.undefined_value = ""  # the value of an undefined variable
        self.shell_calls: list[str] = []  # what `$(shell ...)` has run so far
        self.has_eval = False
        self._reference_count = 0

    def assign(self, name: str, operator: str, value: str, *, is_certain: bool) -> None:
        if operator == "!=":
            operator, value = ":=", f"$(shell {value})"
        if operator.startswith(":"):
            value = self.expand(value).replace("$", "$$")
        elif operator == "+=":
            value = f"{self.values.get(name, '')} {value}".strip()
        elif operator == "?=" and name in self.values:
            return
        self.values[name] = value if is_certain or self.values.get(name, value) == value else UNKNOWN

    def expand(self, text: str, local_variables: dict[str, str] | None = None, depth: int = 0) -> str:
        expanded, index = "", 0
        while (dollar := text.find("$", index)) >= 0:
            self._reference_count += 1
            if depth > MAX_DEPTH or self._reference_count > MAX_REFERENCES or len(expanded) > MAX_LENGTH // 10:
                return UNKNOWN
            end = _find_reference_end(text, dollar + 1)
            reference = text[dollar + 2 : end - 1] if end > dollar + 2 else text[dollar + 1 : end]
            value = "$" if reference == "$" else self._expand_reference(reference, local_variables or {}, depth + 1)
            expanded += text[index:dollar] + value
            index = end
        return expanded + text[index:]

    def _expand_reference(self, reference: str, local_variables: dict[str, str], depth: int) -> str:
        function, space, rest = reference.partition(" ")
        if space and "$" not in function and ":" not in function:
            return self._call_function(function, rest.lstrip(), local_variables, depth)
        name, colon, substitution = self.expand(reference, local_variables, depth).partition(":")
        if name in local_variables:
            value = local_variables[name]
        else:
            default = UNKNOWN if UNKNOWN in name else self.undefined_value
            value = self.expand(self.overrides.get(name, self.values.get(name, default)), local_variables, depth)
        if not colon or UNKNOWN in value:
            return value
        old, _, new = substitution.partition("=")
        return _substitute_pattern(old, new, value) if "%" in old else _substitute_pattern("%" + old, "%" + new, value)

    def _call_function(self, name: str, rest: str, local_variables: dict[str, str], depth: int) -> str:
        if name in ("info", "warning", "error", "eval"):
            self.has_eval |= name == "eval"
            return ""
        if name == "shell":
            return self._call_shell(self.expand(rest, local_variables, depth))
        arity, _ = _FUNCTIONS.get(name, (0, None))
        raw_arguments = split_outside_references(rest, ",", arity - 1) if arity != 1 else [rest]
        if name == "foreach" and len(raw_arguments) > 2:
            variable, words, *body = raw_arguments
            bindings = ({variable.strip(): word} for word in self.expand(words, local_variables, depth).split())
            return " ".join(self.expand(",".join(body), local_variables | binding, depth) for binding in bindings)
        values = [self.expand(argument, local_variables, depth) for argument in raw_arguments]
        if name == "call":
            numbered = {str(number): value for number, value in enumerate(values)}
            return self._expand_reference(values[0].strip(), {**local_variables, **numbered}, depth)
        return _call_pure_function(name, values)

    def _call_shell(self, text: str) -> str:
        self.shell_calls.append(text)
        try:
            argv = parse_commands(f': "$({text})"', self.directory, self.files)[-1].argv
        except ShellError:
            return UNKNOWN
        return " ".join(argv[-1].split()) if argv[:1] == [":"] else UNKNOWN


def _call_pure_function(name: str, arguments: list[str]) -> str:
    if name == "or":
        return next((argument for argument in arguments if argument.strip()), "")
    if name == "if" and UNKNOWN not in arguments[0]:
        return "".join(arguments[1:2] if arguments[0].strip() else arguments[2:3])
    arity, function = _FUNCTIONS.get(name, (0, None))
    if function is None or len(arguments) != arity or UNKNOWN in "".join(arguments):
        return UNKNOWN
    return function(*arguments) if len(arguments[0]) * len(arguments[-1]) < MAX_LENGTH else UNKNOWN


def _find_reference_end(text: str, start: int) -> int:
    if not text.startswith(("(", "{"), start):
        return start + 1
    end = find_closing_bracket(text, start, len(text))
    return len(text) if end < 0 else end + 1
