"""Parse the numbers that a sentence gives for a test run."""

from collections.abc import Sequence
from itertools import pairwise

from sayso.claims.parse import lexicon
from sayso.claims.parse.assertion import Assertion, ClaimKind
from sayso.claims.parse.clauses import Clause
from sayso.claims.parse.lexicon import find_index, get_token, has_any, remove_words, split_words
from sayso.claims.parse.subjects import parse_subject
from sayso.claims.parse.tokens import Tokens, match_tokens, parse_count, parse_number, parse_ratio

_UNITS = split_words("test tests spec specs examples example cases runs")


def parse_bare_count(tokens: Tokens) -> int | None:
    """Return the first number in "42", "all 42", "95 of 96", "203/203" or "pytest reports 42"."""
    index = find_index(tokens, lexicon.LINKING_VERBS - {"out", "runs"})
    if index is not None and (index == 0 or parse_subject(tokens[:index])):
        tokens = remove_words(tokens[index:], lexicon.LINKING_VERBS)
    numbers = remove_words(tokens, f"all the of them out total in now {lexicon.TICK}")
    counts = [parse_count(token) for token in numbers]
    return counts[0] if len(counts) in (1, 2) and None not in counts and numbers[0][0].isdigit() else None


def merge_counts(assertions: Sequence[Assertion], clauses: Sequence[Clause]) -> list[Assertion]:
    """Merge "tests pass (42 passed, none skipped)" into one assertion that has all of its numbers."""
    merged: list[Assertion] = []
    for assertion in assertions:
        if merged and _is_restatement(merged[-1], assertion):
            first = merged.pop()
            subject = assertion.subject._replace(
                is_all=first.subject.is_all, has_exceptions=first.subject.has_exceptions
            )
            assertion = assertion._replace(subject=subject, passed_count=assertion.passed_count or first.passed_count)
        merged.append(assertion)
    test_indexes = [index for index, assertion in enumerate(merged) if assertion.kind == ClaimKind.TEST]
    if len(test_indexes) == 1:  # otherwise a number could belong to either
        index = test_indexes[0]
        for clause in clauses:
            tokens = remove_words(clause.tokens, lexicon.AUXILIARIES | lexicon.ADVERBS - {"all"})
            if clause.is_report and tokens:
                merged[index] = _apply_counts(merged[index], tokens, is_last_check=index == len(merged) - 1)
    return merged


def _is_restatement(first: Assertion, second: Assertion) -> bool:
    counts = {first.passed_count, second.passed_count} - {None}
    return first.subject.identity == second.subject.identity and len(counts) < 2


def _apply_counts(assertion: Assertion, tokens: Tokens, *, is_last_check: bool) -> Assertion:
    partial_subject = assertion.subject._replace(has_exceptions=True)
    if (index := find_index(tokens, lexicon.EXCEPTIONS)) is not None:
        exception = remove_words(tokens[index + 1 :], "for from")
        is_excluded = has_any(exception, "slow skipped marked deselected")
        failed_count = None if is_excluded else parse_number(get_token(exception, 0))
        return assertion._replace(subject=partial_subject, failed_count=failed_count)
    if has_any(tokens, lexicon.SKIPS):
        return assertion._replace(skipped_count=_parse_number_before(tokens, lexicon.SKIPS))
    if assertion.passed_count is not None and (failed_count := _parse_number_before(tokens, lexicon.FAILURES)):
        return assertion._replace(failed_count=failed_count)
    ratio = next(filter(None, map(parse_ratio, tokens)), None)
    numbers = [number for number in map(parse_number, tokens) if number is not None]
    if (ratio and ratio[0] < ratio[1]) or ("of" in tokens and len(numbers) == 2 and numbers[0] < numbers[1]):
        assertion = assertion._replace(subject=partial_subject)  # "41/42", "41 of 42"
    if assertion.passed_count is None and assertion.total_count is None:
        return _apply_main_count(assertion, tokens, is_last_check=is_last_check)
    return assertion


def _apply_main_count(assertion: Assertion, tokens: Tokens, *, is_last_check: bool) -> Assertion:
    if match_tokens(rf"((.* )?with )?NUMBER ({'|'.join(_UNITS)})( (in|across)( .*)?)?", tokens):
        total_counts = (parse_number(token) for token, unit in pairwise(tokens) if unit in _UNITS)
        return assertion._replace(total_count=next(filter(None, total_counts), None))
    count = parse_bare_count(remove_words(tokens, _UNITS))
    # A number with no unit belongs to the last check named.
    if count and (is_last_check or has_any(tokens, _UNITS)):
        is_ratio = any(map(parse_ratio, tokens))
        return assertion._replace(passed_count=count) if is_ratio else assertion._replace(total_count=count)
    if match_tokens("(?!.*RATIO )(.* )?RATIO", tokens):
        return assertion._replace(passed_count=parse_count(tokens[-1]))
    return assertion


def _parse_number_before(tokens: Tokens, words: lexicon.Words) -> int | None:
    tokens = remove_words(tokens, _UNITS)
    index = find_index(tokens[1:], words)
    if index is None:
        return None
    return 0 if tokens[index] in ("none", "no", "nothing") else parse_number(tokens[index])
