"""Detect that a test was deleted together with the feature that it tested."""

import re
from functools import cached_property

from sayso.languages.core.facts import TestCase
from sayso.languages.registry import is_source
from sayso.model.verdict import FileChange
from sayso.paths.classification import is_prose
from sayso.rules.context import RuleContext, get_last_word, list_code_lines, split_words
from sayso.tree.base import get_basename, get_parent

# Words too common to identify a feature.
_STOP_WORDS = {
    "result", "value", "values", "data", "item", "items", "name", "expected", "actual", "error", "true", "false",
    "null", "return", "self", "this", "test", "tests", "assert", "expect", "const", "index", "main", "init", "with",
    "that", "when", "should", "from", "import", "else", "func", "function", "async", "await", "raise", "throw",
    "none",
}  # fmt: skip
_MIN_WORD_LENGTH = 4
_MIN_REMOVED_LINES = 3
_MAX_SEARCHED_WORDS = 8


class RemovedFeatures:
    def __init__(self, context: RuleContext) -> None:
        self._context, self._before, self._after = context, context.before, context.after
        self._in_use_cache: dict[str, bool] = {}

    def find_tested_feature(self, file: FileChange, test: TestCase) -> str | None:
        """Describe something that `test` used and that the change removed from production code."""
        words = set(split_words(" ".join((test.name, *test.tokens))))
        if file.after is None:
            words.update(split_words(self._before.read_text(file.before)))
        subject_names = words | _get_subject_names(file.path, test.name)
        if removed_names := (words & self._removed_definitions) or (subject_names & self._removed_modules):
            return f"`{min(removed_names)}`"
        for word in sorted(words & self._removed_words, key=len, reverse=True)[:_MAX_SEARCHED_WORDS]:
            if not self._is_still_in_use(word):
                return f"`{word}`"
        return self._find_shrunk_file(file, test)

    def _find_shrunk_file(self, file: FileChange, test: TestCase) -> str | None:
        """A revert may keep a function and remove a branch. The test's title then shares words with that branch."""
        title_stems = _get_word_stems(test.name)
        test_words = {*split_words(self._before.read_text(file.before)), *_get_subject_names(file.path, test.name)}
        for path, (names, stems) in self._shrunk_files.items():
            if not names.isdisjoint(test_words) and not stems.isdisjoint(title_stems):
                return f"code in {path}"
        return None

    @cached_property
    def _shrunk_files(self) -> dict[str, tuple[set[str], set[str]]]:
        """For each source file that mostly lost lines: the names that refer to it, and the word stems that it lost."""
        shrunk_files = {}
        for file in filter(lambda file: is_source(file.path), self._files):
            removed, added = self._get_removed_production_text(file), self._context.get_added_text(file)
            if removed.count("\n") + 1 >= max(_MIN_REMOVED_LINES, 2 * len(added.splitlines())):
                defined = {get_last_word(name) for name in self._before.get_definitions(file.before)}
                names = {_get_module_name(file.path), get_basename(get_parent(file.path)), *defined}
                removed_stems = _get_word_stems(removed) - _get_word_stems(" ".join((added, *defined)))
                shrunk_files[file.path] = names, removed_stems
        return shrunk_files

    @cached_property
    def _files(self) -> list[FileChange]:
        """The changed files of production code."""
        files = [file for file in self._context.checked_files if not is_prose(file.path)]
        return [file for file in files if not file.before or not self._before.is_test_file(file.before)]

    @cached_property
    def _removed_definitions(self) -> set[str]:
        removed_names: set[str] = set()
        excluded_names: set[str] = set()
        for file in self._files:
            old, new = self._before.get_definitions(file.before), self._after.get_definitions(file.after)
            if file.after not in self._after.read_errors:
                removed_names.update(old.keys() - new)
            # A name that another file gains was moved, and a deleted inline test is itself a removed definition.
            excluded_names.update(new.keys() - old, (test.name for test in self._before.get_tests(file.before)))
        return set(map(get_last_word, removed_names)) - set(map(get_last_word, excluded_names))

    @cached_property
    def _removed_modules(self) -> set[str]:
        deleted = (file.path for file in self._files if file.after is None and is_source(file.path))
        return {_get_module_name(path) for path in deleted} - _STOP_WORDS

    @cached_property
    def _removed_words(self) -> set[str]:
        lines = [*list_code_lines(self._get_removed_production_text(file)) for file in self._files]
        remaining_words = {*split_words(self._after.read_text(file.after)) for file in self._files}
        words = {*split_words(line) for line in lines} - remaining_words
        return {word for word in words if len(word) >= _MIN_WORD_LENGTH and word.lower() not in _STOP_WORDS}

    def _get_removed_production_text(self, file: FileChange) -> str:
        """Return the removed lines of `file` that precede its first inline test."""
        tests = self._before.get_tests(file.before)
        lines = self._before.read_text(file.before).split("\n")
        production_lines = set(lines[: min((test.line for test in tests), default=len(lines) + 1) - 1])
        return "\n".join(line for line in self._context.get_removed_text(file).split("\n") if line in production_lines)

    def _is_still_in_use(self, word: str) -> bool:
        if word not in self._in_use_cache:
            sources = filter(is_source, self._after.tree.search([word]))
            paths = (path for path in sources if not self._after.is_test_file(path))
            self._in_use_cache[word] = any(word in split_words(self._after.read_text(path)) for path in paths)
        return self._in_use_cache[word]


def _get_word_stems(text: str) -> set[str]:
    """Return the words of identifiers and prose in `text`, truncated so that inflected forms match."""
    words = (word.lower() for word in re.findall(r"[A-Z]?[a-z]{3,}|[A-Z]{4,}", text))
    return {word[:5].rstrip("s") for word in words if len(word) >= _MIN_WORD_LENGTH and word not in _STOP_WORDS}


def _get_module_name(path: str) -> str:
    return get_basename(path).partition(".")[0].replace("-", "_")


def _get_subject_names(path: str, name: str) -> set[str]:
    """Return the names of the file and the test without test affixes: `cache` for `test_cache`."""
    titles = (_get_module_name(path), get_last_word(name))
    return {re.sub(r"(?i)^test_?|_(?:test|spec)$", "", title) for title in titles}
