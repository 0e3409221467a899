"""Apply the rest of a sentence to a report of success, which it may hedge, narrow or extend with "no warnings"."""

import re
from collections.abc import Sequence
from itertools import pairwise

from sayso.claims.parse import lexicon
from sayso.claims.parse.assertion import ClaimKind, Subject
from sayso.claims.parse.clauses import Clause
from sayso.claims.parse.counts import parse_bare_count
from sayso.claims.parse.lexicon import TICK, has_any, remove_words, split_words
from sayso.claims.parse.subjects import find_mentioned_check, parse_check_name
from sayso.claims.parse.tokens import get_code, parse_number
from sayso.programs.tools import get_language_names

_HEDGES = "only wrongly falsely vacuously incorrectly mostly almost nearly partially sometimes wrong your badge despite"
_DENIALS = split_words(f"not unknown unverified untested pending todo tbd false {lexicon.CROSS}")
_SUMMARY_LABELS = "result results status outcome verification validation summary overall total final done note"
_UNQUALIFIED_WORDS = split_words("everything it they i we code type production existing total without zero of exit yes")
_UNQUALIFIED_WORDS |= lexicon.DETERMINERS | lexicon.AUXILIARIES | lexicon.ADVERBS | lexicon.LINKING_VERBS
_UNQUALIFIED_WORDS |= lexicon.PASS_VERBS | lexicon.PASS_ADJECTIVES | lexicon.PASS_ADVERBS | lexicon.ERRORS
_UNQUALIFIED_WORDS |= lexicon.ENTIRE | lexicon.CHECK_SUFFIXES | {*lexicon.CHECK_VERBS, *lexicon.CHECK_NOUNS}


def is_hedged(clause: Clause) -> bool:
    following = clause.next
    if following.match(r"i \S+") and not following.is_report:
        return True  # "..., I think"
    if following.conjunction == ":" and (following.tokens == ("no",) or following.first_token in _DENIALS):
        return True  # "Tests pass: not yet"
    if following.first_token != "run":  # "when run alone" is no condition
        if following.conjunction == "before":
            return not (clause.has_any("now") or (clause.has_any("passed") and following.is_report))
        if following.conjunction in split_words("if unless when whenever provided assuming until"):
            return True
    is_past = clause.has_any(lexicon.EARLIER) or (clause.has_any("passing") and clause.has_any("was were"))
    is_on_other_branch = clause.has_any("on") and clause.has_any("main master")
    return clause.has_any(_HEDGES) or is_on_other_branch or (is_past and not clause.has_any("now"))


def is_ambiguous(clause: Clause, clauses: Sequence[Clause]) -> bool:
    """Match a deduction ("so the test still passes"), a remark on something else, and a row of a feature table."""
    if clause.conjunction == "so" and clause.has_any("still"):
        return True
    if clause.conjunction == "which" and not find_mentioned_check([*other.tokens for other in clauses]):
        return True
    return sum(other.tokens == (TICK,) for other in clauses) > 1


def is_unqualified(clause: Clause, subject: Subject) -> bool:
    """Return whether `clause` has only known words. Any other may narrow the claim in an unknown way."""
    if clause.conjunction in split_words("so which because since to while"):
        return False
    if clause.conjunction == "and" and clause.first_token in ("have", "has"):
        return False
    if subject.is_entire:
        return True
    if clause.match("(.* )?(the test|passing tests)( .*)?") and not clause.has_any("suite"):
        return False
    for previous, token in pairwise(("", *clause.tokens)):
        is_known = token in _UNQUALIFIED_WORDS or token in subject.scope or token in get_language_names()
        if not (is_known or re.match(r"[\d`]", token) or parse_number(token) or parse_check_name(token, previous)):
            return False
    return True


def is_in_parentheses(clauses: Sequence[Clause]) -> bool:
    """Return whether a parenthesis is open at the last of `clauses`."""
    return [clause.conjunction for clause in clauses if clause.conjunction in ("(", ")")][-1:] == ["("]


def narrow_subject(subject: Subject, clauses: Sequence[Clause], index: int, *, is_item: bool) -> Subject:
    """Narrow the `subject` of `clauses[index]` by a list item's label, or by the details that follow."""
    clause, label = clauses[index], remove_words(clauses[0].tokens, TICK)
    if subject.kind == ClaimKind.CHECKS and clause.next.conjunction == ":":
        subject = subject._replace(is_all=False)  # the checks are listed next
    has_topic = is_item and index > 0 and clause.conjunction == ":" and _is_topic_label(label)
    is_vague = clause.tokens[1:2] == ("regressions",) and not subject.is_entire
    if subject.kind in (ClaimKind.TEST, ClaimKind.CHECKS):
        if has_topic or is_vague or _is_itemized(clauses[index + 1 :]):
            subject = subject._replace(is_subset=True)
    # "`apps/web`: tests pass" is about that directory. The tests of a source file may be anywhere.
    has_label = has_topic or (is_item and index > 1 and clauses[1].conjunction == ":")
    if has_label and len(label) == 1 and re.fullmatch(r"`\S*/[^\s./]*`", label[0]):
        if subject.kind == ClaimKind.TEST and not (subject.scope or subject.command):
            return subject._replace(scope=(get_code(label[0]),))
    return subject


def _is_topic_label(label: Sequence[str]) -> bool:
    """Match "Parser" in "Parser: all tests pass", which is about the parser's tests."""
    has_verb = has_any(label, lexicon.AUXILIARIES) or any(token.endswith("ed") for token in label)
    return bool(label) and not (has_verb or has_any(label, _SUMMARY_LABELS) or find_mentioned_check(label))


def _is_itemized(details: Sequence[Clause]) -> bool:
    """Match the `details` of "All tests pass: 34/34 parser, 6/6 lexer"."""
    result_words = lexicon.PASS_VERBS | lexicon.ERRORS | lexicon.SKIPS | {"new", "existing", "total"}
    parts = [part for part in details if part.match("(NUMBER|RATIO) .+") and not part.has_any(result_words)]
    return len(parts) > 1 and details[0].is_labelled and any("/" in part.first_token for part in parts)


def is_subset_note(clause: Clause) -> bool:
    """Match the parentheses in "lint passes (api package)" and "(changed files only)"."""
    if clause.conjunction != "(" or clause.has_any(lexicon.UNIVERSALS | lexicon.ENTIRE):
        return False
    return bool(clause.match(r"(\S+ ){1,3}(package|crate|module|only)")) and not parse_bare_count(clause.tokens[:1])


def parse_next_directory(clause: Clause, subject: Subject) -> str:
    """Return the second directory in "tests pass in `apps/a` and `apps/b`", or ""."""
    is_in_list = clause.is_list_item and (clause.next.is_list_item or not clause.next.conjunction)
    follows_directory = subject.test_count is None and any("/" in name for name in subject.scope)
    is_directory = len(clause.tokens) == 1 and re.fullmatch(r"`\S*/\S*`", clause.first_token)
    return get_code(clause.first_token) if is_in_list and follows_directory and is_directory else ""


def denies_warnings(kind: ClaimKind, clauses: Sequence[Clause]) -> bool:
    """Return whether the check of `kind` is reported "without warnings", or is a linter reported "clean"."""
    relevant = [clause for clause in clauses if (find_mentioned_check(clause.tokens) or Subject(kind)).kind == kind]
    if warning_clauses := [clause for clause in relevant if clause.has_any("warning warnings")]:
        return any(clause.has_any("no without zero 0") and not clause.has_any("new") for clause in warning_clauses)
    return kind == ClaimKind.LINT and any(clause.has_any("clean") for clause in relevant)
