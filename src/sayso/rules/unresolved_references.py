"""Report the references that a change adds and that do not resolve."""

from collections.abc import Hashable, Iterable, Iterator

from sayso.languages.core.analyzer import Analyzer
from sayso.languages.core.facts import Reference, ReferenceKind
from sayso.languages.registry import Language, get_languages
from sayso.model.verdict import FileChange, Finding, Grounded
from sayso.paths.classification import is_code_path, is_fixture_or_vendored, is_sample
from sayso.rules.context import RuleContext, TreeAnalysis, get_longest_word, split_words
from sayso.rules.messages import build_miss_finding, format_miss
from sayso.tree.base import get_basename, get_parent

_MAX_PRECEDENT_FILES = 20

# References by an identity that ignores their line.
type ReferenceIndex = dict[Hashable, Reference]


def check_references(context: RuleContext) -> None:
    for file in context.files:
        if file.after is None:
            continue
        languages = get_languages(file.after)
        if not languages:
            _report_unsupported_file(context, file.after)
        for language in languages:
            for reference in _find_new_references(context, language, file):
                _check_reference(context, language, file.after, reference)
    for path in context.change.opaque:
        context.add_unchecked(path, path, "the patch changes this binary file without giving its content")


def get_references(
    analysis: TreeAnalysis, language: Language, path: str | None, other_text: str | None = None
) -> ReferenceIndex:
    """Index the references in `path`. Those that `other_text`, the file in the other tree, shares may be omitted."""

    def query(analyzer: Analyzer, path: str) -> Iterable[Reference]:
        return analyzer.get_references(path) if other_text is None else analyzer.get_edited_references(path, other_text)

    index: ReferenceIndex = {}
    for reference in analysis.query_language(language, path, query):
        index.setdefault((reference.kind, reference.subject, reference.detail), reference)
    return index


def mentions_any_word(reference: Reference, words: set[str]) -> bool:
    return not words.isdisjoint(split_words(" ".join(_iter_strings((reference.subject, reference.detail)))))


def _iter_strings(value: object) -> Iterator[str]:
    """Flatten `value`. The `repr` of a named tuple would add its field names, which are common words."""
    if isinstance(value, tuple):
        for element in value:
            yield from _iter_strings(element)
    elif not isinstance(value, int):  # an `IntEnum` would add its member names
        yield value if isinstance(value, str) else repr(value)


def _report_unsupported_file(context: RuleContext, path: str) -> None:
    if is_code_path(path):
        context.add_unchecked(path, path, "sayso does not read this language")
    elif "." not in get_basename(path) and (context.after.tree.read(path) or b"").startswith(b"#!"):
        context.add_unchecked(path, path, "sayso does not read a script whose name has no suffix")


def _find_new_references(context: RuleContext, language: Language, file: FileChange) -> Iterable[Reference]:
    before, after = context.before, context.after
    # After a move to another directory, an unchanged reference may name another file.
    if file.before is None or get_parent(file.before) != get_parent(file.path):
        return get_references(after, language, file.after).values()
    references = get_references(after, language, file.path, before.read_text(file.before))
    if not references:
        return ()
    old_references = get_references(before, language, file.before, after.read_text(file.after))
    return [reference for key, reference in references.items() if key not in old_references]


def _check_reference(context: RuleContext, language: Language, path: str, reference: Reference) -> None:
    resolution = context.after.resolve(language, path, reference)
    rule, subject, miss = reference.kind.value, reference.subject, resolution.miss
    if resolution.is_found:
        if miss:
            context.add_finding(Finding(rule, "B", path, reference.line, subject, format_miss(miss)))
        if resolution.explanation:
            context.report.grounded.append(Grounded(rule, subject, path, resolution.explanation))
    elif miss and resolution.is_missing:
        finding = build_miss_finding(path, reference, miss)
        if exemption := _find_exemption(context, language, finding):
            context.add_unchecked(path, finding.subject, f"not found, but {exemption}", reference.line)
        else:
            context.add_finding(finding)
    else:
        context.add_unchecked(path, subject, resolution.explanation, reference.line)


def _find_exemption(context: RuleContext, language: Language, finding: Finding) -> str | None:
    """Return why `finding` should not stop the change, such as that the miss predates it."""
    is_import = finding.rule == ReferenceKind.IMPORT
    if is_fixture_or_vendored(finding.path):
        return "the file is test data or vendored code"
    if is_import and is_sample(finding.path):
        return "examples and docs are often installed apart from the project"
    if _has_same_miss(context.before, language, context.get_old_path(finding.path), finding):
        return "the file relied on it before this change"
    word = get_longest_word(finding.subject) or finding.subject
    for file in context.get_files(language):
        if word in context.get_removed_text(file) and _has_same_miss(context.before, language, file.before, finding):
            return f"the code moved here from {file.before}, which already relied on it"
    if is_import and (precedent := _find_precedent(context, language, word, finding)):
        return f"{precedent} already imports it undeclared"
    return None


def _find_precedent(context: RuleContext, language: Language, word: str, finding: Finding) -> str | None:
    """Return an existing file with the same undeclared import, which shows that something else installs it."""
    before = context.before
    paths = before.tree.search([word], language.file_patterns)
    paths = [path for path in paths if not is_fixture_or_vendored(path) and not is_sample(path)]
    for path in paths[:_MAX_PRECEDENT_FILES]:
        # An import in a test is no evidence for production code.
        is_comparable = context.after.is_test_file(finding.path) or not before.is_test_file(path)
        if is_comparable and _has_same_miss(before, language, path, finding):
            return path
    return None


def _has_same_miss(before: TreeAnalysis, language: Language, path: str | None, finding: Finding) -> bool:
    if path is None:
        return False
    words = set(split_words(finding.subject))
    for reference in get_references(before, language, path).values():
        if words and not mentions_any_word(reference, words):
            continue
        resolution = before.resolve(language, path, reference)
        miss = resolution.miss if resolution.is_missing else None
        if miss and miss.get_rule() == finding.rule and (miss.subject or reference.subject) == finding.subject:
            return True
    return False
