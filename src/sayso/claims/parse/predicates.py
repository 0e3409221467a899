"""Find the predicates of success in a clause: "pass", "is clean", "compiles", "no errors"."""

from collections.abc import Iterator
from typing import NamedTuple

from sayso.claims.parse import lexicon
from sayso.claims.parse.assertion import ClaimKind, Subject
from sayso.claims.parse.lexicon import ADVERBS, PASS_VERBS, get_token, has_any, remove_words, split_words
from sayso.claims.parse.subjects import find_mentioned_check, parse_check_name, parse_subject
from sayso.claims.parse.tokens import Tokens, match_tokens, parse_count, parse_number
from sayso.programs.tools import get_language_names

_LINKING_WORDS = lexicon.AUXILIARIES | ADVERBS | lexicon.LINKING_VERBS | {"100%", lexicon.TICK}
# Words that can follow a predicate without being its object.
_ADJUNCT_OPENERS = ADVERBS | lexicon.PREPOSITIONS | lexicon.EXCEPTIONS | lexicon.PASS_ADJECTIVES
_ADJUNCT_OPENERS |= split_words(
    "every each 100% twice even left end individually afterwards afterward overall throughout anyway once more "
    "unchanged unmodified untouched as-is end-to-end alongside together everywhere alike"
)
_CODE_NOUNS = split_words(
    "it everything image docs code project crate crates app application package packages module workspace binary "
    "library site repo codebase all change changes frontend backend service branch tree both version"
)
_SUCCESS_WORDS = PASS_VERBS | lexicon.PASS_ADJECTIVES | lexicon.PASS_ADVERBS
_ZERO_WORDS = split_words("no zero 0 without none nothing")
_ERROR_MODIFIERS = lexicon.AUXILIARIES | split_words("remaining more any of the existing type compiler")
_EXIT_WORDS = split_words("exit exits exited code status")


class Predicate(NamedTuple):
    word: str
    before: Tokens  # the grammatical subject, without linking words
    after: Tokens
    check: Subject | None = None  # set if the predicate itself names the check, as in "no type errors"


def find_predicates(tokens: Tokens) -> Iterator[Predicate]:
    for index, token in enumerate(tokens):
        before, after = _strip_linking_words(tokens[:index]), tokens[index + 1 :]
        if check := _parse_implied_pass(token, tokens[:index], after):
            yield Predicate("pass", (), (), check._replace(is_implied=True))
        if has_any(before, lexicon.NEGATIONS) or "no-longer" in before:
            return
        if check := _parse_idiom(token, before, after) or _parse_passed_object(token, before, after):
            yield Predicate(token, (), (), check)
        elif predicate := _parse_verb(token, before, after):
            yield predicate
        elif token == "0" and get_token(tokens, index - 1) in _EXIT_WORDS:
            yield Predicate(token, _strip_linking_words(remove_words(tokens[:index], _EXIT_WORDS)), after)


def _parse_verb(word: str, before: Tokens, after: Tokens) -> Predicate | None:
    if word in _ZERO_WORDS:
        return _parse_no_errors(word, before, after)
    return _parse_success(word, before, after) or _parse_check_verb(word, before, after)


def _strip_linking_words(tokens: Tokens) -> Tokens:
    end = len(tokens)
    while end and tokens[end - 1] in _LINKING_WORDS:
        end -= 1
    return tokens[:1] if end == 0 and has_any(tokens[:1], "all both") else tokens[:end]


def _parse_implied_pass(word: str, before: Tokens, after: Tokens) -> Subject | None:
    """Parse "it does not break the tests", "the type errors are gone" and "the build is fixed"."""
    if word in ("break", "breaking") and has_any(before[-1:], "not without"):
        return parse_subject(after)
    if word not in ("gone", "resolved", "fixed") or remove_words(after, ADVERBS):
        return None
    if not has_any(before, lexicon.AUXILIARIES):
        return None
    phrase = remove_words(_strip_linking_words(before), "the all")
    if phrase == ("build",):
        return Subject(ClaimKind.BUILD)
    names_errors = len(phrase) == 2 and phrase[1] in lexicon.ERRORS and phrase[1].endswith("s")
    return _infer_check(phrase) if names_errors and (word == "gone" or "all" in before) else None


def _parse_idiom(word: str, before: Tokens, after: Tokens) -> Subject | None:
    if word in ("verified", "validated") and has_any(after[:1], "with by via using"):
        check = None if remove_words(before, lexicon.FIRST_PERSON) else find_mentioned_check(after[1:4])
        return check if check and (check.command or check.tool) else None
    if word not in PASS_VERBS:
        return None
    if match_tokens(r"(.* )?(confirmed|verified) (by|with) a passing .*run", (*before, word, *after)):
        return parse_subject(after)
    if match_tokens(r"(it|they) along with .*", (*before, *after)):
        return parse_subject(after[2:])
    if not after and match_tokens(r"(.* )?(covered|added) (.* )?(tests|specs) that", before):
        return Subject(ClaimKind.TEST, is_subset=True)
    return None


def _parse_passed_object(word: str, before: Tokens, after: Tokens) -> Subject | None:
    """Parse "the code passes the tests", but not "it passes the tests to the runner"."""
    if word not in ("pass", "passes", "passed") or _is_intransitive(word, after) or has_any(after, "to as"):
        return None
    is_about_code = before[-1] in _CODE_NOUNS | {"this"} if before else word != "pass"
    return parse_subject(after) if is_about_code else None


def _parse_success(word: str, before: Tokens, after: Tokens) -> Predicate | None:
    if word in ("completes", "completed", "works") and not after:
        subject = parse_subject(before)
        return Predicate(word, before, after) if subject and subject.kind == ClaimKind.BUILD else None
    if word == "no-longer" and len(after) == 1 and after[0] in lexicon.FAILURES | {"complains"}:
        return Predicate("pass", before, ())
    if word not in _SUCCESS_WORDS:
        return None
    if word == "clean" and not before and match_tokens("build|compile|typecheck|lint", after):
        return Predicate(word, after, ())
    if word == "passes" and len(before) == 1 and (parse_number(before[0]) or 0) > 1:
        return None  # "3 passes" of a compiler
    if _is_intransitive(word, after):
        return Predicate(word, before, after)
    if word == "passing" and after[0] in lexicon.CHECK_NOUNS and match_tokens(r"(?!.*ed )(.* )?NUMBER", before):
        return Predicate(word, before[-1:], ())  # "there are 42 passing tests", but not "added 3 passing tests"
    return None


def _is_intransitive(word: str, after: Tokens) -> bool:
    """Return whether the tokens `after` the predicate `word` are no object, as they are in "passes a nil config"."""
    if not after:
        return True
    if after[0] in ("all", "both", "every") and word in PASS_VERBS and parse_subject(after):
        return False
    if after[0] in ("to", "through", "into", "as", "by", "over") and word != lexicon.TICK:
        return False
    is_count = parse_count(after[0]) is not None and (len(after) == 1 or after[1] in lexicon.CHECK_NOUNS)
    return after[0] in _ADJUNCT_OPENERS or is_count or (len(after) == 1 and after[0].endswith("ly"))


def _parse_check_verb(word: str, before: Tokens, after: Tokens) -> Predicate | None:
    """Parse "it compiles" and "builds cleanly", but not "builds the query"."""
    if word not in lexicon.CHECK_VERBS:
        return None
    next_token = get_token(after, 0)
    states_success = (
        next_token in lexicon.PASS_ADVERBS
        or (next_token in lexicon.PASS_ADJECTIVES and _is_intransitive(next_token, after[1:]))
        or (has_any(after[:2], _ZERO_WORDS) and has_any(after, lexicon.ERRORS))
        or (word == "built" and len(after) == 3 and after[1] in _CODE_NOUNS and after[2] in lexicon.PASS_ADVERBS)
    )
    is_about_code = before[-1] in _CODE_NOUNS if before else word in ("compiles", "typechecks")
    has_no_object = ADVERBS.issuperset(after) or (word == "compiles" and next_token in ("on", "under"))
    if states_success or (is_about_code and has_no_object and word.endswith("s")):
        check = Subject(lexicon.CHECK_VERBS[word], is_compile_check=word.startswith("compil"))
        return Predicate(word, (), after, check)
    return None


def _parse_no_errors(word: str, before: Tokens, after: Tokens) -> Predicate | None:
    """Parse "no type errors", "none of the tests fail" and "ruff found nothing"."""
    if word == "nothing" and not after:
        return Predicate("no", before, ()) if parse_subject(before) else None
    index = lexicon.find_index(after[:5], lexicon.ERRORS)
    if index is None:
        return None
    modifiers = remove_words(after[:index], _ERROR_MODIFIERS)
    if not all(parse_check_name(token) or token in get_language_names() for token in modifiers):
        return None
    end = index + 2 if match_tokens("failing (tests|specs)", after[index : index + 2]) else index + 1
    check, rest = _infer_check(after[:end]), after[end:]
    if remove_words(rest[:1], _ADJUNCT_OPENERS | _LINKING_WORDS):
        return None  # "no error handling"
    if not check and not before and has_any(rest[:1], "in from") and (check := parse_subject(rest[1:])):
        rest = ()
    return Predicate("no", before, rest, check)


def _infer_check(error_phrase: Tokens) -> Subject | None:
    """Return the check that reports the errors in a phrase such as "type errors"."""
    for token in error_phrase:
        if check := parse_check_name(token):
            return check
        if token in ("type", "typescript", "ts"):
            return Subject(ClaimKind.TYPES)
    if "compiler" in error_phrase:
        return Subject(ClaimKind.BUILD, is_compile_check=True)
    return Subject(ClaimKind.LINT) if error_phrase[-1] in ("offenses", "offences") else None
