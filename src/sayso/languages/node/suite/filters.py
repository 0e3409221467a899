"""The settings and flags with which test runners select files and tests."""

from collections.abc import Iterator, Sequence
from enum import Enum, auto
from typing import NamedTuple

from tree_sitter import Node

from sayso.languages.core.syntax import get_field_text, get_text
from sayso.languages.node.project.formats import matches_extglob, search_js_regex
from sayso.languages.node.project.manifests import MANIFEST
from sayso.languages.node.source import js
from sayso.languages.node.source.nodes import get_children, get_field, get_type
from sayso.languages.node.source.parsing import Source
from sayso.languages.node.source.scopes import resolve_value
from sayso.tree.base import get_basename, iter_ancestors


class Syntax(Enum):
    GLOB = auto()
    REGEX = auto()
    SUBSTRING = auto()


class Effect(Enum):
    INCLUDE_FILES = auto()
    EXCLUDE_FILES = auto()
    INCLUDE_NAMES = auto()
    EXCLUDE_NAMES = auto()


type Pattern = tuple[Syntax, str] | None  # None if it is computed

_INCLUDE_GLOB, _EXCLUDE_GLOB = (Effect.INCLUDE_FILES, Syntax.GLOB), (Effect.EXCLUDE_FILES, Syntax.GLOB)
_INCLUDE_REGEX, _EXCLUDE_REGEX = (Effect.INCLUDE_FILES, Syntax.REGEX), (Effect.EXCLUDE_FILES, Syntax.REGEX)
_GREP, _INVERTED_GREP = (Effect.INCLUDE_NAMES, Syntax.REGEX), (Effect.EXCLUDE_NAMES, Syntax.REGEX)
SETTINGS = {
    "vitest": {"include": _INCLUDE_GLOB, "exclude": _EXCLUDE_GLOB, "testNamePattern": _GREP},
    "jest": {
        "testMatch": _INCLUDE_GLOB, "testRegex": _INCLUDE_REGEX, "roots": _INCLUDE_GLOB,
        "testPathIgnorePatterns": _EXCLUDE_REGEX, "modulePathIgnorePatterns": _EXCLUDE_REGEX, "testNamePattern": _GREP,
    },
    "mocha": {
        "spec": _INCLUDE_GLOB, "ignore": _EXCLUDE_GLOB, "exclude": _EXCLUDE_GLOB,
        "grep": _GREP, "fgrep": (Effect.INCLUDE_NAMES, Syntax.SUBSTRING),
    },
    "playwright": {
        "testIgnore": _EXCLUDE_GLOB, "testMatch": _INCLUDE_GLOB, "grep": _GREP, "grepInvert": _INVERTED_GREP,
    },
    "ava": {"files": _INCLUDE_GLOB},
    "node": {"testNamePattern": _GREP, "testSkipPattern": _INVERTED_GREP},
}  # fmt: skip
# Settings of the same name under these keys do not select tests.
_OTHER_SECTIONS = {"coverage", "typecheck", "deps", "optimizeDeps", "benchmark", "css", "server", "browser", "watch"}


class Filter(NamedTuple):
    setting: str
    effect: Effect
    patterns: Sequence[Pattern]
    location: str

    @property
    def is_for_names(self) -> bool:
        return self.effect in (Effect.INCLUDE_NAMES, Effect.EXCLUDE_NAMES)

    def rejects(self, subject: str) -> bool:
        """`subject` is a test name or a path, according to `effect`."""
        literals = [pattern for pattern in self.patterns if pattern]
        negations = [text[1:] for syntax, text in literals if syntax is Syntax.GLOB and text.startswith("!")]
        if any(_matches(Syntax.GLOB, text, subject) for text in negations):
            return self.effect is Effect.INCLUDE_FILES
        is_match = any(_matches(syntax, text, subject) for syntax, text in literals)
        if self.effect in (Effect.EXCLUDE_FILES, Effect.EXCLUDE_NAMES):
            return is_match
        has_only_negations = bool(negations) and len(negations) == len(literals)
        return not (is_match or None in self.patterns or has_only_negations)


def _matches(syntax: Syntax, pattern: str, subject: str) -> bool:
    if syntax is Syntax.SUBSTRING:
        return pattern.removeprefix("./") in subject
    if syntax is Syntax.REGEX:
        rooted_pattern = pattern.replace("<rootDir>", "^")
        return bool(search_js_regex(rooted_pattern, f"/{subject}") or search_js_regex(pattern, subject))
    pattern = pattern.removeprefix("<rootDir>").lstrip("/") or "."
    return any(matches_extglob(pattern, path) for path in (subject, *iter_ancestors(subject), get_basename(subject)))


def create_filters(runner: str, values_by_setting: dict[str, list[str]], location: str) -> Iterator[Filter]:
    """Convert command-line flags or YAML settings, ignoring those that do not select tests."""
    for setting, values in values_by_setting.items():
        if setting in SETTINGS[runner]:
            effect, syntax = SETTINGS[runner][setting]
            yield Filter(setting, effect, [(syntax, value) for value in values], location)


def parse_config_filters(source: Source, runner: str, path: str) -> dict[int, list[Filter]]:
    """Group the filters in the config file `path` by the byte offset of their project, or 0 if they are shared."""
    projects: dict[int, list[Filter]] = {0: []}
    for key in source.find_keys(*SETTINGS[runner]):
        pair = key.parent or key
        if get_field(pair, "key") != key and key.type != "shorthand_property_identifier":
            continue
        ancestors = list(js.iter_enclosing(pair))
        sections = [name for node, _ in ancestors if (name := js.get_key_name(get_field(node, "key")))]
        selects_tests = sections[:1] == ["test"] if runner == "vitest" else _OTHER_SECTIONS.isdisjoint(sections)
        if selects_tests and (get_basename(path) != MANIFEST or sections[-1:] == [runner]):
            setting = js.get_key_name(key) or ""
            effect, syntax = SETTINGS[runner][setting]
            patterns = list(_parse_patterns(source, get_field(pair, "value") or key, syntax))
            offset = next((child.start_byte for node, child in ancestors if node.type == "array"), 0)
            projects.setdefault(offset, []).append(Filter(setting, effect, patterns, path))
    return projects


def _parse_patterns(source: Source, node: Node, syntax: Syntax) -> Iterator[Pattern]:
    value = resolve_value(source, node)
    if get_type(value) in ("array", "spread_element"):
        yield from (*_parse_patterns(source, element, syntax) for element in get_children(value))
    elif get_type(value) == "regex":
        yield Syntax.REGEX, get_field_text(value, "pattern")
    elif (text := js.get_string(value)) is not None:
        yield syntax, text
    elif not get_text(value).endswith((".exclude", "defaultExclude")):
        yield None
