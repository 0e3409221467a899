"""Find the test that replaces one that was moved, renamed, split or merged."""

import re
from collections import defaultdict
from collections.abc import Set
from functools import cached_property
from itertools import filterfalse, pairwise
from typing import NamedTuple

from sayso.languages.core.facts import TestCase
from sayso.model.verdict import FileChange
from sayso.paths.classification import is_prose
from sayso.rules.context import RuleContext, split_words

# The fractions of an old test's identifiers and literal words that its successor must retain.
_MIN_NAME_RETENTION = 0.5
_MIN_VALUE_RETENTION = 0.85
_MIN_VALUE_RETENTION_AFTER_EDIT = 0.5  # if the change also edits the code under test
_MIN_NAME_RETENTION_WITH_TITLE = 0.3  # if the successor has a similar title
_MAX_CANDIDATES = 400
_FRAMEWORK_FUNCTION = re.compile(
    r"(?i:assert|expect|refute|must|should)|to[A-Z]|(?:Fatalf?|Errorf?|Run|eq|equal|raises|if)$"
)


class FileTests(NamedTuple):
    """The tests of one file by name, before and after the change."""

    file: FileChange
    old: dict[str, TestCase]
    new: dict[str, TestCase]


class LocatedTest(NamedTuple):
    path: str
    test: TestCase


class _Content(NamedTuple):
    names: set[str]
    values: set[str]  # the words and numbers in its literals
    calls: set[str]  # its callees outside the test framework


class SuccessorIndex:
    def __init__(self, context: RuleContext, changes: list[FileTests]) -> None:
        self._context = context
        self._by_tokens: dict[tuple[str, ...], LocatedTest] = {}
        self._added_by_title: dict[str, list[LocatedTest]] = defaultdict(list)
        self._added_by_path: dict[str, list[LocatedTest]] = defaultdict(list)
        self._added_or_edited: list[LocatedTest] = []
        for file, old_tests, new_tests in changes:
            for name, test in new_tests.items():
                located = LocatedTest(file.path, test)
                if test.tokens not in self._by_tokens or not test.skip_reason:
                    self._by_tokens[test.tokens] = located
                if name not in old_tests:
                    self._added_by_title[_get_title(name)].append(located)
                    self._added_by_path[file.path].append(located)
                if name not in old_tests or old_tests[name].tokens != test.tokens:
                    self._added_or_edited.append(located)

    def find_successor(self, file: FileChange, test: TestCase) -> LocatedTest | None:
        """Match `test` by identical tokens, then by title, then by content."""
        if test.tokens in self._by_tokens:
            return self._by_tokens[test.tokens]
        content = _get_content(test)
        return self._find_by_title(file, test.name, content) or self._find_by_content(file, content)

    def _find_by_title(self, file: FileChange, name: str, content: _Content) -> LocatedTest | None:
        min_shared_words = 3 if self._is_subject_edited(content) else 4
        siblings = self._added_by_path[file.path]
        similar_tests = (added for added in siblings if _is_similar_title(name, added.test.name, min_shared_words))
        candidates = self._added_by_title[_get_title(name)] or similar_tests
        matches = [candidate for candidate in candidates if _may_replace(content, candidate.test)]
        return min(matches, key=lambda match: bool(match.test.skip_reason), default=None)

    def _find_by_content(self, file: FileChange, old: _Content) -> LocatedTest | None:
        """Return the most similar added or edited test, if the change retains most of `old`."""
        candidates = sorted(self._contents, key=lambda pair: pair[0].path != file.path)[:_MAX_CANDIDATES]
        if not candidates:
            return None
        best_match, new = max(reversed(candidates), key=lambda pair: _rank_candidate(old, pair[1], pair[0].test))
        # Rows may have moved to a table or a helper, so all added test code counts.
        words = self._added_test_words | new.names | new.values
        min_value_retention = _MIN_VALUE_RETENTION_AFTER_EDIT if self._is_subject_edited(old) else _MIN_VALUE_RETENTION
        retains_names = min(_get_retention(old.names, words), _get_retention(old.calls, words)) >= _MIN_NAME_RETENTION
        return best_match if retains_names and _get_retention(old.values, words) >= min_value_retention else None

    @cached_property
    def _contents(self) -> list[tuple[LocatedTest, _Content]]:
        return [(located, _get_content(located.test)) for located in self._added_or_edited]

    @cached_property
    def _added_test_words(self) -> set[str]:
        test_paths = {located.path for located in self._added_or_edited}
        words: set[str] = set()
        for file in self._context.files:
            if file.after is None or is_prose(file.path):
                continue
            if file.path in test_paths or "test" in file.path or self._context.after.is_test_file(file.path):
                words.update(split_words(self._context.get_added_text(file)))
        return words

    def _is_subject_edited(self, content: _Content) -> bool:
        """A test may be rewritten more freely when the change also edits the code that it names."""
        return not content.names.isdisjoint(self._edited_definitions)

    @cached_property
    def _edited_definitions(self) -> set[str]:
        before = self._context.before
        paths = (file.before for file in self._context.files if file.before and not before.is_test_file(file.before))
        return {*split_words(name) for path in paths for name in before.get_definitions(path)}


def _get_content(test: TestCase) -> _Content:
    names, values = set(), set()
    for token in test.tokens:
        if token.isidentifier():
            names.add(token)
        elif not (token.startswith("<") and token.endswith(">")):
            values.update(split_words(token))
    calls = {name for name, next_token in pairwise(test.tokens) if next_token == "(" and name in names}
    return _Content(names, values, set(filterfalse(_FRAMEWORK_FUNCTION.match, calls)))


def _get_title(name: str) -> str:
    """Return the test name `name` without its class or group."""
    return re.split(r"::| > |[./#](?=\w+$)", name)[-1]


def _get_title_words(name: str) -> set[str]:
    return {word.lower() for word in re.findall(r"[A-Z]?[a-z]+|\d+", _get_title(name))} - {"test"}


def _is_similar_title(old_name: str, new_name: str, min_shared_words: int) -> bool:
    """Return whether words were only added or only removed, or a long title changed in one word."""
    old_words, new_words = _get_title_words(old_name), _get_title_words(new_name)
    shared_count = len(old_words & new_words)
    is_subset = old_words <= new_words or new_words <= old_words
    return (is_subset and shared_count >= 2) or shared_count >= max(min_shared_words, len(old_words) - 1)


def _get_retention(old_words: Set[str], new_words: Set[str]) -> float:
    return len(old_words & new_words) / len(old_words) if old_words else 1.0


def _may_replace(old: _Content, test: TestCase) -> bool:
    # A skipped or empty test with the old title is the successor, and is reported as such.
    if test.skip_reason or not test.assertion_count:
        return True
    return _get_retention(old.names, _get_content(test).names) >= _MIN_NAME_RETENTION_WITH_TITLE


def _rank_candidate(old: _Content, new: _Content, test: TestCase) -> tuple[bool, float]:
    """A similar test that runs and asserts ranks above any that does not."""
    similarity = _get_retention(old.names, new.names) + _get_retention(old.values, new.values)
    return similarity >= 1 and not test.skip_reason and test.assertion_count > 0, similarity
