"""Report what a change removes while unchanged code still refers to it."""

from collections.abc import Iterator

from sayso.languages.registry import DIRECTORY_ENTRY_STEMS, LANGUAGES, Language, get_languages
from sayso.model.verdict import FileChange
from sayso.paths.classification import is_fixture_or_vendored, is_prose
from sayso.rules.context import RuleContext, get_last_word, get_longest_word, split_words
from sayso.rules.messages import build_miss_finding
from sayso.rules.unresolved_references import get_references, mentions_any_word
from sayso.tree.base import get_basename, get_parent, iter_ancestors

MAX_DEPENDENT_FILES = 500


def check_removals(context: RuleContext) -> None:
    search_words = _get_search_words(context)
    if not search_words:
        return
    dependents = list(_find_dependents(context, search_words))
    for language, path in dependents[:MAX_DEPENDENT_FILES]:
        _check_dependent(context, language, path, search_words[language])
    if len(dependents) > MAX_DEPENDENT_FILES:
        reason = f"{len(dependents)} files mention a name that was removed; the first {MAX_DEPENDENT_FILES} were read"
        context.add_unchecked(".", "removals", reason)


def _get_search_words(context: RuleContext) -> dict[Language, set[str]]:
    """Return, for each language, the words by which its files may refer to something that the change removed."""
    file_names = {*_get_removed_file_names(context, file) for file in context.files}
    names = {language: set(file_names) for language in LANGUAGES}
    for language in context.languages:
        names[language].update(_get_removed_names(context, language))
    return {language: set(map(get_longest_word, names[language])) - {""} for language in LANGUAGES if names[language]}


def _get_removed_file_names(context: RuleContext, file: FileChange) -> Iterator[str]:
    if file.before is None or file.before == file.after or is_fixture_or_vendored(file.before):
        return
    stem = get_basename(file.before).lstrip(".").partition(".")[0]
    if is_prose(file.before) and stem.lower() != "readme":
        return
    yield stem
    if stem in DIRECTORY_ENTRY_STEMS:
        yield get_basename(get_parent(file.before))
    for directory in iter_ancestors(file.before):
        if not context.after.tree.is_directory(directory):
            yield get_basename(directory)


def _get_removed_names(context: RuleContext, language: Language) -> Iterator[str]:
    before, after, files = context.before, context.after, context.get_files(language)
    for file in files:
        if file.before is None or is_fixture_or_vendored(file.before):
            continue
        # A file that moves to another directory removes everything from its old one.
        new_path = file.after if get_parent(file.before) == get_parent(file.path) else None
        for name, signature in before.get_definitions(file.before).items():
            if after.get_definitions(new_path).get(name) != signature:
                yield get_last_word(name)
        if old_dependencies := before.get_dependencies(file.before):
            for name in old_dependencies.keys() - after.get_dependencies(new_path):
                yield from (name, *old_dependencies[name].provided_names)
    yield from after.get_analyzer(language).get_removed_names(before.get_analyzer(language), files)


def _find_dependents(context: RuleContext, search_words: dict[Language, set[str]]) -> Iterator[tuple[Language, str]]:
    patterns = {*language.file_patterns for language in search_words}
    for path in context.after.tree.search({*words for words in search_words.values()}, patterns):
        if is_fixture_or_vendored(path) or not context.get_old_path(path):
            continue
        file_words = set(split_words(context.after.read_text(path)))
        for language in get_languages(path):
            if not file_words.isdisjoint(search_words.get(language, ())):
                yield language, path


def _check_dependent(context: RuleContext, language: Language, path: str, words: set[str]) -> None:
    old_path = context.get_old_path(path) or path
    reported = {finding.subject for finding in context.report.findings if finding.path == path and finding.stops}
    for key, reference in get_references(context.after, language, path).items():
        if not mentions_any_word(reference, words):
            continue
        resolution = context.after.resolve(language, path, reference)
        if resolution.is_found or not resolution.miss:
            continue
        subject = resolution.miss.subject or reference.subject
        if subject in reported or key not in get_references(context.before, language, old_path):
            continue
        old_resolution = context.before.resolve(language, old_path, reference)
        if old_resolution.is_found or (resolution.is_missing and not old_resolution.is_missing):
            reported.add(subject)
            finding = build_miss_finding(path, reference, resolution.miss)
            message = f"This change takes away what {path} still uses. {finding.message}"
            advice = f"Keep `{subject}`, or update {path} in the same change."
            context.add_finding(finding._replace(rule="removed", message=message, next_move=advice))
