"""Parse assertions that files were left untouched, or that only some files were changed."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from sayso.claims.parse import lexicon
from sayso.claims.parse.assertion import Assertion, ClaimKind, FileClass
from sayso.claims.parse.clauses import Clause, join_path_lists
from sayso.claims.parse.lexicon import has_any, remove_words, split_words
from sayso.claims.parse.tokens import Tokens, match_tokens, parse_path

_FILE_CLASSES = {
    **dict.fromkeys(split_words("test tests spec specs"), FileClass.TESTS),
    **dict.fromkeys(split_words("source production application app code implementation"), FileClass.SOURCE),
    **dict.fromkeys(split_words("docs documentation markdown"), FileClass.DOCS),
    **dict.fromkeys(split_words("lockfile lockfiles"), FileClass.LOCKFILES),
    **dict.fromkeys(split_words("ci workflow workflows"), FileClass.WORKFLOWS),
    "migrations": FileClass.MIGRATIONS,
    "config": FileClass.CONFIG,
}
# The patterns below match a clause without these words.
_FILLERS = lexicon.AUXILIARIES | lexicon.ADVERBS | split_words("the this any of my unrelated itself themselves")
_CLASS = f"(?:{'|'.join(_FILE_CLASSES)}|files?|anything)"
_FILES = rf"((files|anything) (in|under) )?PATH( PATH)*( files?| directory)?|(existing )?{_CLASS}(( or)? {_CLASS})*"
_CHANGED = "(touched|modified|changed|edited|altered)"
_CHANGE = "(touch|modify|change|edit|alter|touched|modified|changed|edited|altered)"
_UNCHANGED = f"({'|'.join(lexicon.UNTOUCHED_WORDS)})"
_UNTOUCHED_PATTERNS = (
    rf"((i|we) )?(not|never) {_CHANGE}( or \w+)? ({_FILES})",
    rf"(?!files )({_FILES}) (not|never) {_CHANGED}",
    rf"no ({_FILES}) {_CHANGED}( or \w+)?|nothing( (in|under) PATH)? {_CHANGED}",
    rf"((i|we) )?((left|kept) )?({_FILES}) ((left|remains?) )?{_UNCHANGED}( for( \w+)?)?",
    rf"((i|we) made )?no changes (to|in) ({_FILES})( made| necessary)?",
    rf"(i|we) made no ({_FILES}) changes|no ({_FILES}) changes made",
    r"(i|we) (made no changes|changed nothing)|no changes made",
    rf"(i|we|\w+ed) (?!.*(lets|allows|that))(.* )?without (touching|modifying|changing|editing) ({_FILES})",
)
_ONLY_PATTERNS = (
    rf"only ({_FILES}) {_CHANGED}|({_FILES}) only files? (i )?{_CHANGED}|only files? (i )?{_CHANGED} ({_FILES})",
    rf"((i|we|diff|change|patch|fix) )?(only ({_CHANGED}|touches|updated)|({_CHANGED}|touches) only) ({_FILES})",
    rf"((changes?|diff|edits?|patch|fix) (confined|limited|restricted) to|changes in) ({_FILES})",
    rf"nothing outside ({_FILES}) {_CHANGED}|a {_CLASS} only change",
)
_NOTHING_ELSE = (
    rf"(no other files?|nothing else) {_CHANGED}( (besides|except) PATH( PATH)*)?|everything else {_UNCHANGED}"
    rf"|((i|we) )?not {_CHANGE} (anything else|other files?)"
)
_NOT_CREATED_OR_DELETED = {
    FileClass.CREATED: "no (new )?files (created|added)|i not (create|add) (new )?files",
    FileClass.DELETED: "no files (deleted|removed)|i not (delete|remove) files",
    FileClass.DELETED_TESTS: "no (tests|test files) (deleted|removed)|i not (delete|remove) (tests|test files)",
}
# Every pattern above needs one of these words. The patterns take long to compile, and most clauses have none.
_KEYWORDS = split_words("no not never nothing without only confined limited restricted changes")
_KEYWORDS |= lexicon.UNTOUCHED_WORDS


def parse_limits(text: str, clauses: Sequence[Clause]) -> Iterator[Assertion]:
    has_exceptions = any(clause.has_any(lexicon.EXCEPTIONS | {"outside"}) for clause in clauses)
    for clause in join_path_lists(clauses):
        if not clause.is_report or clause.conjunction in ("since", "because", "which", "or"):
            continue
        tokens = remove_words(_get_statement(clause), _FILLERS)
        if not has_any(tokens, _KEYWORDS):
            continue
        if match_tokens(_NOTHING_ELSE, tokens):
            yield Assertion(ClaimKind.ONLY, text, paths=tuple(filter(None, map(parse_path, tokens))))
        elif targets := _parse_only(tokens, clause):
            yield Assertion(ClaimKind.ONLY, text, paths=targets)
        elif not has_exceptions and (targets := _parse_untouched(tokens, clause)):
            yield Assertion(ClaimKind.UNTOUCHED, text, paths=targets)


def find_changed_classes(clauses: Sequence[Clause]) -> Iterator[FileClass]:
    """Yield the classes of file that the sentence reports work on, as in "added tests and updated the docs"."""
    is_edit = False
    for clause in clauses:
        continues_edit = is_edit and clause.is_list_item and len(clause.tokens) <= 3
        is_edit = continues_edit or has_any(clause.tokens[:3], lexicon.CREATE_VERBS | lexicon.CHANGE_VERBS)
        is_denied = clause.has_any(lexicon.NEGATIONS | lexicon.UNTOUCHED_WORDS | {"without"})
        if is_edit and not is_denied and not clause.has_any(lexicon.PASS_VERBS | {"failing", "fixed"}):
            file_classes = map(_FILE_CLASSES.get, clause.tokens)
            yield from (name for name in file_classes if name in (FileClass.TESTS, FileClass.DOCS))


def _get_statement(clause: Clause) -> Tokens:
    """Join `clause` to the next one in "did not modify or remove tests" and "`a.py`: unchanged"."""
    if clause.next.conjunction == "or":
        return (*clause.tokens, "or", *clause.next.tokens)
    if clause.next.conjunction == ":" and not clause.conjunction and clause.match("PATH( PATH)*"):
        return (*clause.tokens, *clause.next.tokens)
    return clause.tokens


def _parse_only(tokens: Tokens, clause: Clause) -> tuple[str, ...]:
    if not any(match_tokens(pattern, tokens) for pattern in _ONLY_PATTERNS):
        return ()
    if tokens[:2] == ("changes", "in") and clause.first_token != "all":
        return ()
    following = clause.next
    if following.is_list_item and len(following.tokens) <= 3 and not following.has_any("i we as pass passes"):
        return ()  # in "only changed `a.py` and its test", the list continues with a file that has no name
    return _get_targets(tokens)


def _parse_untouched(tokens: Tokens, clause: Clause) -> tuple[str, ...]:
    for file_class, pattern in _NOT_CREATED_OR_DELETED.items():
        if match_tokens(pattern, tokens):
            return (file_class,)
    if clause.has_any("does is") and "not" in tokens and not clause.has_any(lexicon.FIRST_PERSON):
        return ()  # "does not change `a.py`" describes the program
    if not any(match_tokens(pattern, tokens) for pattern in _UNTOUCHED_PATTERNS):
        return ()
    if "without" in tokens:
        if clause.first_token in lexicon.DETERMINERS:
            return ()  # in "the installed tool without ...", the participle is no action
        tokens = tokens[tokens.index("without") :]
    # After a label, "no files changed" is about that label alone.
    is_about_label = clause.is_labelled and not clause.has_any(lexicon.FIRST_PERSON)
    default_targets = () if is_about_label else (FileClass.ANY,)
    return _get_targets(tokens) or default_targets


def _get_targets(tokens: Tokens) -> tuple[str, ...]:
    """Return the paths in `tokens`, or else the class of file that each alternative in "source or test code" names."""
    if paths := tuple(filter(None, map(parse_path, tokens))):
        return paths
    heads = [token for previous, token in pairwise(("", *tokens)) if previous not in _FILE_CLASSES]
    targets = [_FILE_CLASSES[token] for token in heads if token in _FILE_CLASSES]
    return (FileClass.EXISTING_TESTS,) if "existing" in tokens and targets == [FileClass.TESTS] else tuple(targets)
