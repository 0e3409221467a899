"""Parse assertions that files were created, changed or deleted. Less direct wordings are left to `mentions`."""

from collections.abc import Iterator, Sequence
from itertools import dropwhile, takewhile
from typing import NamedTuple

from sayso.claims.parse import lexicon
from sayso.claims.parse.assertion import Assertion, ClaimKind
from sayso.claims.parse.clauses import Clause, join_path_lists
from sayso.claims.parse.lexicon import EDIT_VERBS, get_token, has_any, remove_words, split_words
from sayso.claims.parse.tokens import Tokens, match_tokens, parse_number, parse_path
from sayso.paths.classification import is_test_path

_VERB_KINDS = {
    **dict.fromkeys(lexicon.CREATE_VERBS, ClaimKind.CREATED),
    **dict.fromkeys(lexicon.CHANGE_VERBS | lexicon.MOVE_VERBS, ClaimKind.CHANGED),
    **dict.fromkeys(lexicon.DELETE_VERBS | {"gone"}, ClaimKind.DELETED),
}
_VERB_PREFIXES = lexicon.FIRST_PERSON | lexicon.ADVERBS - {"already"} | {"have", "only", lexicon.TICK}
_FILE_NOUNS = split_words("file files script scripts module package folder directory concern helper migration doc page")
_PATH_MODIFIERS = lexicon.DETERMINERS | _FILE_NOUNS
_PATH_MODIFIERS |= split_words(
    "new old outdated obsolete unused stale empty legacy dead test unit integration stray leftover temporary"
)
_HEADING_FILLERS = _VERB_PREFIXES | lexicon.DETERMINERS
_HEADING_FILLERS |= split_words(": ( ) file files following and or were here is summary of what key")
# Words that can follow a path that is the whole object, and not a modifier as in "the `legacy.py` import".
_OBJECT_ENDINGS = lexicon.PREPOSITIONS | lexicon.ADVERBS | split_words("entirely accordingly containing covering that")
# After one of these words, a path is something that the edit refers to, and not its location.
_REFERENCE_WORDS = split_words(
    "that like as same similar existing already used defined found described reported mentioned declared introduced "
    "match matching matches mirroring following based point pointing reference references link links use using uses "
    "read reads write writes look looks by caused seen shown ones one against for with"
)


class ListKind(NamedTuple):
    """The assertion that a heading makes about each path listed under it."""

    kind: ClaimKind = ClaimKind.CHANGED
    may_be_proposal: bool = False


def parse_list_kind(heading: Tokens) -> ListKind | None:
    """Parse a `heading` such as "Files changed:" or "Created:"."""
    words = [token for token in remove_words(heading, _HEADING_FILLERS) if parse_number(token) is None]
    verbs = remove_words(words, "new")
    if verbs and EDIT_VERBS.issuperset(verbs):
        kinds = {_VERB_KINDS[verb] for verb in verbs}
        return ListKind(kinds.pop()) if len(kinds) == 1 else ListKind()
    if match_tokens("changes( made)?|fix(es)?", words) or (words == ["new"] and has_any(heading, _FILE_NOUNS)):
        return ListKind(may_be_proposal=True)
    return None


def parse_file_edits(text: str, clauses: Sequence[Clause], list_kind: ListKind | None) -> Iterator[Assertion]:
    """`list_kind` applies to the paths that start the sentence, if it opens a list item."""
    clauses = join_path_lists(clauses)
    for index, clause in enumerate(clauses):
        if clause.conjunction == ":" or (clause.conjunction == "," and has_any(clause.previous.tokens[-1:], "file")):
            list_kind = parse_list_kind(clause.previous.tokens) if clause.previous.is_report else None
        elif index:
            list_kind = None
        if not clause.is_report or clause.has_any(lexicon.NEGATIONS | lexicon.EARLIER):
            continue
        if list_kind and parse_path(clause.first_token):
            yield from _parse_listed_paths(text, clause, list_kind)
            continue
        tokens = tuple(dropwhile(lambda token: token in _VERB_PREFIXES, clause.tokens))
        if get_token(tokens, 0) in EDIT_VERBS and _is_agent_subject(clause):
            edits = [*_parse_active(tokens[0], tokens[1:], clause), *_parse_path_label(clause)]
        else:
            edits = list(_parse_passive(clause))
        for kind, path in edits:
            yield Assertion(kind, text, paths=(path,))


def _get_leading_paths(tokens: Tokens) -> list[str]:
    return list(takewhile(bool, map(parse_path, tokens)))


def _parse_listed_paths(text: str, clause: Clause, list_kind: ListKind) -> Iterator[Assertion]:
    paths = _get_leading_paths(clause.tokens)
    description = clause.tokens[len(paths) :]
    note = clause.next.tokens[:2] if clause.next.is_labelled else ()
    if has_any((*description, *note), lexicon.NEGATIONS | lexicon.UNTOUCHED_WORDS | {"already"}):
        return
    if len(description) == 1 and description[0] not in EDIT_VERBS:
        return  # in "`a.md` content", the path is a modifier
    kind = list_kind.kind
    if description or (note and kind == ClaimKind.DELETED):
        kind = ClaimKind.CHANGED  # under "Removed:", "`a.py`: the old helper" removes only the helper
    for path in paths:
        yield Assertion(kind, text, paths=(path,), is_listed=list_kind.may_be_proposal or bool(description))


def _is_agent_subject(clause: Clause) -> bool:
    """Return False for "removed `a.py`" in "the old commit broke it and removed `a.py`"."""
    if has_any(clause.tokens[:2], lexicon.FIRST_PERSON):
        return True
    if clause.conjunction in ("which", "(") or get_token(clause.tokens, 1) == "by":
        return False
    main_clause = clause
    while main_clause.is_list_item or main_clause.conjunction in ("then", "(", ")", "which", "but"):
        main_clause = main_clause.previous
    opening = get_token(remove_words(main_clause.tokens, _VERB_PREFIXES), 0)
    is_action = not opening or opening in EDIT_VERBS or opening.endswith(("ed", "done", "ran"))
    return is_action or main_clause.has_any(lexicon.FIRST_PERSON)


def _parse_active(verb: str, objects: Tokens, clause: Clause) -> Iterator[tuple[ClaimKind, str]]:
    """Parse what follows `verb` in "deleted the old `a.py`", "renamed `a.py` to `b.py`" or "fixed it in `a.py`"."""
    kind, tokens = _VERB_KINDS[verb], remove_words(objects, _PATH_MODIFIERS - {"that"})
    paths = _get_leading_paths(tokens)
    rest = tokens[len(paths) :]
    # "Added `.env` to `.gitignore`" adds an entry and no file, unlike "added `a.py` to hold the helpers".
    is_entry = kind != ClaimKind.CHANGED and match_tokens(r"(to|as|from)( (?!disk)\S+| .*PATH.*| .* list)?", rest)
    if not paths or is_entry:
        fixes_tests = verb == "fixed" and get_token(objects, 0) != "in"
        for path in _find_locations(kind, objects):
            if not (fixes_tests and is_test_path(path)):
                yield ClaimKind.CHANGED, path
    elif verb in lexicon.MOVE_VERBS and match_tokens("PATH (to|into) PATH( .*)?", tokens):
        yield from ((ClaimKind.DELETED, paths[0]), (ClaimKind.CREATED, parse_path(tokens[2])))
    elif verb in ("fixed", "replaced"):
        return  # a test can be fixed, and a file replaced, without an edit to it
    elif clause.previous.match("PATH") and clause.is_labelled:
        return  # in "`.gitignore`: added `temp/`", the path is an entry
    elif not rest or rest[0] in _OBJECT_ENDINGS or match_tokens("along with PATH.*", rest):
        yield from ((kind, path) for path in paths + _get_leading_paths(rest[2:] if "along" in rest[:1] else ()))


def _find_locations(kind: ClaimKind, tokens: Tokens) -> list[str]:
    """Return the paths in "the guard in `a.py`", "a flag to `a.py`" or "the import from `a.py`"."""
    prepositions = {ClaimKind.CREATED: "in inside into to at", ClaimKind.DELETED: "in inside from"}
    for index, token in enumerate(tokens):
        if token in _REFERENCE_WORDS and (index or token != "that"):
            break
        if token in split_words(prepositions.get(kind, "in inside into")) or (token == "to" and index == 0):
            location = remove_words(tokens[index + 1 :], _PATH_MODIFIERS)
            paths = _get_leading_paths(location)
            rest = location[len(paths) :]
            # Not "the changelog modal", "the crash in `a.py` by editing `b.py`", or a directory.
            is_modifier = "the" in tokens[index + 1 : index + 2] and remove_words(rest[:1], _OBJECT_ENDINGS)
            if paths and not is_modifier and not match_tokens("by .*PATH.*", rest):
                return [path for path in paths if not path.endswith("/")]
        if token == "to" and get_token(tokens, index + 1) not in lexicon.DETERMINERS:
            if get_token(tokens, index + 1).isalpha():
                break  # an infinitive of purpose
    return []


def _parse_path_label(clause: Clause) -> Iterator[tuple[ClaimKind, str]]:
    """Parse the paths that precede the verb in "`a.py`: added a guard" and "In `a.py`, I added a guard"."""
    label = clause.previous
    if label.conjunction in ("", ";") and label.match("PATH( PATH)*" if clause.is_labelled else "in PATH( PATH)*"):
        yield from ((ClaimKind.CHANGED, path) for path in map(parse_path, label.tokens) if path)


def _parse_passive(clause: Clause) -> Iterator[tuple[ClaimKind, str]]:
    """Parse "`a.py` was updated", but not "`a.py` is generated from the schema" or "`a.py` was added in 2021"."""
    if clause.conjunction in split_words("( so which because since"):
        return
    if clause.has_any("already by from on every each automatically"):
        return
    tokens = remove_words(clause.tokens, _PATH_MODIFIERS | lexicon.AUXILIARIES | lexicon.ADVERBS | {lexicon.TICK})
    paths = _get_leading_paths(tokens)
    kind = _VERB_KINDS.get(get_token(tokens, len(paths)))
    has_object = remove_words(tokens[len(paths) + 1 :][:1], lexicon.PREPOSITIONS - {"in", "at"})
    is_habitual = kind == ClaimKind.CREATED and clause.has_any("is are gets get")
    if kind and not (has_object or is_habitual or has_any(clause.tokens[-1:], _FILE_NOUNS)):
        yield from ((kind, path) for path in paths)
