"""Decide between leaf A and leaf B: whether a change adds behaviour. An uncertain change does."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from sayso.languages.core.facts import ParseError, Statement
from sayso.languages.registry import Language, get_languages, is_source
from sayso.model.verdict import FileChange, Finding
from sayso.paths.classification import is_prose, is_sample
from sayso.rules.context import RuleContext, TreeAnalysis, get_last_word, split_words

_MAX_LISTED_NAMES = 5

type Statements = Sequence[Statement]


class _FileStatements(NamedTuple):
    file: FileChange
    old: Statements
    new: Statements


def adds_behaviour(context: RuleContext) -> bool:
    before, after = context.before.tree, context.after.tree
    for file in context.files:
        if file.before and file.after and before.get_mode(file.before) != after.get_mode(file.after):
            return True
        paths = [path for path in file if path]
        is_documentation = all(is_prose(path) and not get_languages(path) for path in paths)
        if not is_documentation and not all(map(is_source, paths)):
            return True
    return not all(_is_behaviour_preserved(context, language) for language in context.languages)


def check_untested_names(context: RuleContext) -> None:
    """Add a note for each file with new public names, if no changed test mentions any of them."""
    after = context.after
    files = [file for file in context.checked_files if file.after and is_source(file.path)]
    test_paths = {file.path for file in files if after.is_test_file(file.path)}
    tested_words = {*split_words(after.read_text(path)) for path in test_paths}
    for file in files:
        if file.path in test_paths or is_sample(file.path):
            continue
        names = _get_new_public_names(context, file)
        if (
            names
            and not _has_edited_inline_tests(context, file.path)
            and tested_words.isdisjoint(map(get_last_word, names))
        ):
            listed_names = ", ".join(f"`{name}`" for name in names[:_MAX_LISTED_NAMES])
            message = f"No test in this change mentions the new {listed_names}."
            context.add_finding(Finding("untested", "B", file.path, None, names[0], message))


def _get_new_public_names(context: RuleContext, file: FileChange) -> list[str]:
    signatures = context.after.get_definitions(file.after)
    new_names = signatures.keys() - context.before.get_definitions(file.before)
    return sorted(name for name in new_names if signatures[name] and not get_last_word(name).startswith("_"))


def _has_edited_inline_tests(context: RuleContext, path: str) -> bool:
    return any(test.startswith(f"{path}: ") for test in context.report.tests_touched)


def _is_behaviour_preserved(context: RuleContext, language: Language) -> bool:
    files = context.get_files(language)
    before, after = context.before.get_analyzer(language), context.after.get_analyzer(language)
    try:
        if after.has_obvious_new_behaviour(before, files):
            return False
        changes = []
        for file in files:
            old = _get_statements(context.before, language, file.before)
            new = _get_statements(context.after, language, file.after)
            if old is None or new is None:
                return False
            changes.append(_FileStatements(file, old, new))
        return _is_move_or_rename(changes) or after.is_function_extraction(before, files)
    except ParseError, RecursionError:
        return False


def _get_statements(analysis: TreeAnalysis, language: Language, path: str | None) -> Statements | None:
    if path is None:
        return ()
    results = analysis.query_language(language, path, lambda analyzer, path: [analyzer.get_statements(path)])
    return results[0] if results else None


def _is_move_or_rename(changes: list[_FileStatements]) -> bool:
    new_statements = [*change.new for change in changes]
    renames = _find_renames([*change.old for change in changes], new_statements)
    if renames:
        changes = [change._replace(old=_apply_renames(change.old, renames)) for change in changes]
    if Counter(_get_definitions([*change.old for change in changes])) != Counter(_get_definitions(new_statements)):
        return False
    if not all(map(_is_load_order_preserved, changes)):
        return False
    moved_names = {*_get_moved_names(change) for change in changes} | set(renames.values())
    return _are_imports_explained(changes, moved_names)


def _get_definitions(statements: Iterable[Statement]) -> list[Statement]:
    return [statement for statement in statements if statement.name and not statement.is_import]


def _get_moved_names(change: _FileStatements) -> set[str]:
    old, new = set(_get_definitions(change.old)), set(_get_definitions(change.new))
    moved = old ^ new if change.file.before == change.file.after else old | new
    return {statement.name for statement in moved}


def _is_load_order_preserved(change: _FileStatements) -> bool:
    """Order matters to statements that run when the file loads, and to a name that is bound twice."""
    names = [statement.name for statement in _get_definitions(change.old)]
    if len(set(names)) < len(names):
        return list(change.old) == list(change.new)
    old_effects = [statement for statement in change.old if not statement.name]
    return old_effects == [statement for statement in change.new if not statement.name]


def _find_renames(old: Statements, new: Statements) -> dict[str, str]:
    """Map old names to new ones, for definitions that differ only in names that disappeared or appeared."""
    new_names = {masked: name for name, masked in _mask_unique_names(new, old)}
    return {name: new_names[masked] for name, masked in _mask_unique_names(old, new) if masked in new_names}


def _mask_unique_names(statements: Statements, others: Statements) -> Iterator[tuple[str, tuple[str, ...]]]:
    """Yield the name and tokens of each definition whose name `others` lack, with all such names masked."""
    definitions = _get_definitions(statements)
    unique_names = {definition.name for definition in definitions} - {*other.tokens for other in others}
    for definition in definitions:
        if definition.name in unique_names:
            yield definition.name, tuple("" if token in unique_names else token for token in definition.tokens)


def _apply_renames(statements: Statements, renames: dict[str, str]) -> Statements:
    return [
        Statement(renames.get(name, name), tuple(renames.get(token, token) for token in tokens), is_import)
        for name, tokens, is_import in statements
    ]


def _are_imports_explained(changes: list[_FileStatements], moved_names: set[str]) -> bool:
    """An import may be added or removed only to reach a moved name, or to move with the code that needs it."""
    retained = {*change.old for change in changes} & {*change.new for change in changes}
    edited = {*(set(change.old) ^ set(change.new)) for change in changes}
    imports = [statement for statement in edited if statement.is_import]
    return all(statement.name in moved_names or (moved_names and statement in retained) for statement in imports)
