"""The input and output of the rules: the analysis of each tree of a change, and the report so far."""

import re
from collections.abc import Callable, Iterable
from functools import cached_property

from sayso.languages.core.analyzer import Analyzer
from sayso.languages.core.facts import Dependency, EnvUse, ParseError, Reference, StringLiteral, TestCase
from sayso.languages.core.resolution import Resolution
from sayso.languages.registry import LANGUAGES, Language, get_languages
from sayso.model.pin import Pin
from sayso.model.verdict import FileChange, Finding, Report, Unchecked
from sayso.paths.classification import is_fixture_or_vendored
from sayso.tree.base import MAX_FILE_BYTES, SYMLINK, Tree
from sayso.tree.change import Change

type Query[Fact] = Callable[[Analyzer, str], Iterable[Fact]]

split_words: Callable[[str], list[str]] = re.compile(r"[\w$]+").findall


def get_last_word(name: str) -> str:
    return "".join(split_words(name)[-1:])


def get_longest_word(name: str) -> str:
    return max(split_words(name), key=len, default="")


def list_code_lines(text: str) -> list[str]:
    """Return the lines of `text` that do not start with a common comment marker."""
    return [line for line in text.split("\n") if not line.lstrip().startswith(("#", "//", "*", "/*"))]


class TreeAnalysis:
    """One tree and its analyzers. Where `path` is None, absent or unreadable, a query returns no facts."""

    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.read_errors: dict[str, str] = {}  # by path
        self._analyzers: dict[Language, Analyzer] = {}
        self._definitions: dict[str | None, dict[str, str]] = {}

    def get_analyzer(self, language: Language) -> Analyzer:
        if language not in self._analyzers:
            self._analyzers[language] = language.create_analyzer(self.tree)
        return self._analyzers[language]

    def query_language[Fact](self, language: Language, path: str | None, query: Query[Fact]) -> list[Fact]:
        """Run `query` on the analyzer of `language`, and record any failure in `read_errors`."""
        if path is None or self.tree.get_mode(path) in (None, SYMLINK) or language not in get_languages(path):
            return []
        if self.tree.read(path) is None:
            self.read_errors[path] = f"it cannot be opened, or is over {MAX_FILE_BYTES // 2**20} MiB"
            return []
        try:
            return list(query(self.get_analyzer(language), path))
        except ParseError as error:
            self.read_errors.setdefault(path, str(error))
        except RecursionError:
            self.read_errors.setdefault(path, "it is nested too deeply to read")
        return []

    def query_file[Fact](self, path: str | None, query: Query[Fact]) -> list[Fact]:
        """Run `query` for every language that analyzes `path`."""
        return [*self.query_language(language, path, query) for language in get_languages(path or "")]

    def resolve(self, language: Language, path: str, reference: Reference) -> Resolution:
        try:
            return self.get_analyzer(language).resolve(path, reference)
        except (ParseError, RecursionError) as error:
            return Resolution.unknown(str(error))

    def get_definitions(self, path: str | None) -> dict[str, str]:
        if path not in self._definitions:
            definitions = self.query_file(path, lambda analyzer, path: analyzer.get_definitions(path).items())
            self._definitions[path] = dict(definitions)
        return self._definitions[path]

    def get_dependencies(self, path: str | None) -> dict[str, Dependency]:
        """Map each name to its first declaration in `path`."""
        dependencies = self.query_file(path, lambda analyzer, path: analyzer.get_dependencies(path))
        return {dependency.name: dependency for dependency in reversed(dependencies)}

    def get_env_uses(self, path: str | None) -> list[EnvUse]:
        return self.query_file(path, lambda analyzer, path: analyzer.get_env_uses(path))

    def get_literals(self, path: str | None) -> list[StringLiteral]:
        return self.query_file(path, lambda analyzer, path: analyzer.get_literals(path))

    def get_tests(self, path: str | None) -> list[TestCase]:
        return self.query_file(path, lambda analyzer, path: analyzer.get_tests(path))

    def is_test_file(self, path: str) -> bool:
        return any(self.query_file(path, lambda analyzer, path: [analyzer.is_test_file(path)]))

    def read_text(self, path: str | None) -> str:
        return (self.tree.read_text(path) or "") if path else ""


class RuleContext:
    def __init__(self, change: Change, pin: Pin) -> None:
        self.change = change
        self.pin = pin
        self.files = change.files
        self.before = TreeAnalysis(change.before)
        self.after = TreeAnalysis(change.after)
        self.report = Report()

    @cached_property
    def _old_paths(self) -> dict[str, str | None]:
        return {file.after: file.before for file in self.files if file.after}

    def get_old_path(self, path: str) -> str | None:
        """Return the path that the file `path` had before the change, or None if it is new."""
        return self._old_paths.get(path, path)

    @property
    def checked_files(self) -> list[FileChange]:
        """The changed files other than fixtures and vendored code."""
        return [file for file in self.files if not is_fixture_or_vendored(file.path)]

    def get_files(self, language: Language) -> list[FileChange]:
        return [file for file in self.files if any(language in get_languages(path or "") for path in file)]

    @cached_property
    def languages(self) -> list[Language]:
        """The languages that analyze at least one changed file."""
        return [language for language in LANGUAGES if self.get_files(language)]

    def get_added_text(self, file: FileChange) -> str:
        return _subtract_lines(self.after.read_text(file.after), self.before.read_text(file.before))

    def get_removed_text(self, file: FileChange) -> str:
        return _subtract_lines(self.before.read_text(file.before), self.after.read_text(file.after))

    def add_finding(self, finding: Finding) -> None:
        self.report.findings.append(finding)

    def add_unchecked(self, path: str, subject: str, reason: str, line: int | None = None) -> None:
        self.report.unchecked.append(Unchecked(path, subject, reason, line))


def _subtract_lines(text: str, other_text: str) -> str:
    other_lines = set(other_text.split("\n"))
    return "\n".join(line for line in text.split("\n") if line not in other_lines)
