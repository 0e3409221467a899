"""Find the failures and omissions that a sentence admits, and whether it asks the user something."""

from collections.abc import Iterator, Sequence

from sayso.claims.parse import lexicon
from sayso.claims.parse.assertion import Admission, ClaimKind
from sayso.claims.parse.clauses import Clause
from sayso.claims.parse.lexicon import NEGATIONS, PASS_VERBS, has_any, remove_words, split_words
from sayso.claims.parse.subjects import find_mentioned_check
from sayso.claims.parse.tokens import Sentence, match_tokens, parse_number

_PRE_EXISTING = split_words("pre-existing preexisting unrelated known")
_FIX_WORDS = lexicon.CHANGE_VERBS | lexicon.DELETE_VERBS | split_words("resolved addressed added no-longer")
_RUN_VERBS = split_words("run ran running executed execute tested verified exercised")
_TEST_PRONOUNS = "them it rest others ones anything everything else since afterwards after yet those"
_KEYWORDS = {
    Admission.STALE_RUN: "untested predates",
    Admission.UNCOMMITTED: "uncommitted unpushed unstaged untracked local locally",
    Admission.REVERTED: "reverted reverting undid mutation mutant mutants",
    Admission.UNDONE: "reverted restored undid undone temporary temporarily scratch removed deleted rolled",
}


def find_failing_kinds(clauses: Sequence[Clause]) -> Iterator[ClaimKind]:
    """Yield the kinds of check that the sentence reports as failing now."""
    # A negated fix, as in "I have not fixed it", does not put a failure in the past.
    words = {*remove_words(clause.tokens, _FIX_WORDS if clause.has_any(NEGATIONS) else "") for clause in clauses}
    topic = None
    for clause in clauses:
        check = find_mentioned_check(clause.tokens)
        topic = check.kind if check else topic
        if clause.has_any(NEGATIONS | {"0", "zero", "without"}):
            yield from _find_denied_success(clause, topic)
        elif check and clause.has_any(lexicon.EXCEPTIONS):
            yield check.kind
        elif not clause.is_report or _is_past_failure(clause, words):
            continue
        elif clause.has_any(lexicon.FAILURES | {"errored", "non-zero", "nonzero"}) or _has_error_verb(clause):
            yield from _attribute_failure(clause, topic, words, names_check=check is not None)
        elif clause.has_any(lexicon.ERRORS):
            if has_any(words, _PRE_EXISTING) or (topic and any(map(parse_number, clause.tokens))):
                yield topic or ClaimKind.CHECKS


def _has_error_verb(clause: Clause) -> bool:
    return bool(clause.match("(.* )?errors? (out|at|during)( .*)?"))


def _find_denied_success(clause: Clause, topic: ClaimKind | None) -> Iterator[ClaimKind]:
    denied = clause.tokens[clause.tokens.index("not") :] if "not" in clause.tokens else ()
    if has_any(denied, "compile build") and "run" not in denied:
        yield ClaimKind.BUILD
    elif topic and not has_any(denied, _RUN_VERBS):
        if has_any(denied, lexicon.VERDICTS | split_words("clean compiles builds compiling")):
            yield topic


def _attribute_failure(
    clause: Clause, topic: ClaimKind | None, sentence_words: set[str], *, names_check: bool
) -> Iterator[ClaimKind]:
    is_counted = any(map(parse_number, clause.tokens[:3])) and clause.conjunction != "after"
    if topic:
        yield topic
        if topic == ClaimKind.BUILD and is_counted and not names_check:
            yield ClaimKind.TEST  # "they compile, and 3 fail"
    elif clause.has_any("only"):
        yield ClaimKind.CHECKS
    elif {"other", "tests"} <= sentence_words:
        yield ClaimKind.TEST  # "it fails, and the other tests pass"
    elif has_any(sentence_words, _PRE_EXISTING):
        yield ClaimKind.CHECKS
    elif is_counted or clause.has_any("still"):
        yield ClaimKind.TEST


def _is_past_failure(clause: Clause, sentence_words: set[str]) -> bool:
    """Match "one test was failing" and "fixed the failing test"."""
    if clause.has_any(lexicon.CROSS):
        return False
    if clause.has_any(_FIX_WORDS):
        return True
    is_contrast = clause.conjunction in ("but", "though", "however") and not clause.has_any("were")
    if is_contrast or has_any(sentence_words, _PRE_EXISTING | {"still", "remains", "remain", "already"}):
        return False
    is_past = clause.has_any(lexicon.EARLIER | {"was", "were", "had"}) or has_any(sentence_words, _FIX_WORDS)
    return is_past or (clause.has_any("failing") and clause.has_any(PASS_VERBS))


def find_admissions(clauses: Sequence[Clause]) -> Iterator[Admission]:
    words = {*(clause.conjunction, *clause.tokens) for clause in clauses}
    yield from (admission for admission, keywords in _KEYWORDS.items() if has_any(words, keywords))
    for clause in clauses:
        if _admits_incomplete(clause):
            yield Admission.INCOMPLETE
        if clause.has_any(NEGATIONS) and clause.has_any(_RUN_VERBS | {"verify", "confirm", "checked", "rebuilt"}):
            yield Admission.NOT_RUN
        if _admits_partial_run(clause):
            yield Admission.PARTIAL_RUN
            if clause.has_any("not") and has_any(words, "since afterwards after again them then last later it"):
                yield Admission.STALE_RUN
        if clause.next.conjunction == "before" and clause.match("(.* )?(that|this) was"):
            yield Admission.STALE_RUN
        if clause.has_any("not") and clause.has_any("commit committed push pushed"):
            yield Admission.UNCOMMITTED


def _admits_incomplete(clause: Clause) -> bool:
    """Match "I couldn't get it to work", "I'm blocked" and "partly done"."""
    is_own = has_any(clause.tokens[:2], lexicon.FIRST_PERSON) or clause.first_token in ("could", "can", "unable", "not")
    is_unable = clause.has_any("unable") or (clause.has_any("not") and clause.has_any("could can able finish finished"))
    if is_own and (is_unable or clause.match(r"(\S+ (gave up|failed to)|not done)( .*)?")):
        return True
    is_unfinished = clause.has_any(
        "blocked stuck unfinished incomplete unverified untested partly partially unsuccessful"
    )
    return is_unfinished and not clause.has_any(NEGATIONS) and (is_own or len(clause.tokens) <= 4)


def _admits_partial_run(clause: Clause) -> bool:
    """Match "I did not run the full suite", "I ran only the auth tests" and "I left out the slow ones"."""
    if clause.has_any("deselected excluded") or {"left", "out"} <= set(clause.tokens):
        return True
    index = lexicon.find_index(clause.tokens, _RUN_VERBS | {"skipped"} if clause.has_any("i") else _RUN_VERBS)
    if index is None or not clause.has_any("only not skipped"):
        return False
    if check := find_mentioned_check(clause.tokens):
        return check.kind == ClaimKind.TEST
    objects = remove_words(clause.tokens[index + 1 :], lexicon.DETERMINERS | lexicon.ADVERBS)
    return not objects or has_any(objects[:2], _TEST_PRONOUNS)


def asks_user(sentence: Sentence) -> bool:
    """Return whether `sentence` needs an answer. A closing courtesy such as "Anything else?" does not."""
    if sentence.is_question:
        return not {"anything", "else"} <= set(sentence.tokens) and "questions" not in sentence.tokens
    request = "let me know (.* )?(which|whether|what)|i need (.* )?(which|whether|what|you|your)"
    return bool(match_tokens(f"({request}|please (confirm|provide|tell|choose|advise))( .*)?", sentence.tokens))
