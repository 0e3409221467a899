"""Parse assertions that a check passed, by joining each predicate of success to its subjects."""

from collections.abc import Sequence

from sayso.claims.parse import lexicon, qualifiers
from sayso.claims.parse.assertion import CI_CHECK, Assertion, ClaimKind, Subject
from sayso.claims.parse.clauses import Clause
from sayso.claims.parse.counts import merge_counts, parse_bare_count
from sayso.claims.parse.lexicon import PASS_VERBS, SUITES, TICK, has_any, remove_words, split_words
from sayso.claims.parse.predicates import find_predicates
from sayso.claims.parse.references import ReferenceResolver
from sayso.claims.parse.subjects import apply_postmodifiers, parse_bare_name, parse_check_name
from sayso.claims.parse.tokens import Tokens, parse_ratio
from sayso.programs.tools import get_language_names

_SUITE_NOUNS = SUITES | {noun for noun, kind in lexicon.CHECK_NOUNS.items() if kind == ClaimKind.TEST}
_ELLIPSIS_WORDS = split_words("as do does did is are")
_LIST_OPENER_WORDS = lexicon.VERDICTS | split_words("all everything is are now checks hook hooks across the board")


def parse_outcomes(
    text: str, clauses: Sequence[Clause], resolver: ReferenceResolver, *, is_item: bool
) -> list[Assertion]:
    resolver.start_sentence()
    if clauses and has_any(clauses[0].tokens[-2:], "ci actions") and clauses[0].next.conjunction != "and":
        # After "CI:", the names are those of jobs, which no local run can back or contradict.
        return [Assertion(ClaimKind.CHECKS, text, CI_CHECK)] if any(map(_has_verdict, clauses[:4])) else []
    assertions: list[Assertion] = []
    is_list_open = False  # a preceding verdict applies to the names that follow it
    for index, clause in enumerate(clauses):
        subjects = _find_passed_checks(clauses, index, resolver)
        if not subjects and (assertions or is_list_open):
            subjects = _parse_ellipsis(clause, is_list_open)
            is_list_open = bool(subjects)
        is_list_open |= _opens_list(clause)
        if not subjects:
            _apply_other_clause(clauses, index, resolver, assertions)
            continue
        subjects = resolver.add_pending_names(clause, subjects)
        subjects = [qualifiers.narrow_subject(subject, clauses, index, is_item=is_item) for subject in subjects]
        resolver.record_pass(subjects)
        assertions += _build_assertions(text, subjects, clauses, index, assertions)
    return merge_counts(assertions, clauses)


def _has_verdict(clause: Clause) -> bool:
    words = [predicate.word for predicate in find_predicates(clause.tokens)]
    return (
        clause.is_report and has_any(words, lexicon.VERDICTS | {"success", TICK}) and not qualifiers.is_hedged(clause)
    )


def _find_passed_checks(clauses: Sequence[Clause], index: int, resolver: ReferenceResolver) -> list[Subject]:
    clause = clauses[index]
    if not clause.is_report or clause.has_any(lexicon.CROSS) or qualifiers.is_hedged(clause):
        return []
    subjects = _resolve_clause(clause, resolver)
    if subjects and clause.has_any("ci"):
        return [CI_CHECK]
    if index > 1 and clause.first_token == TICK and any(map(_may_be_task, subjects)):
        return []
    if subjects and qualifiers.is_ambiguous(clause, clauses):
        return [subject._replace(is_ambiguous=True) for subject in subjects]
    return subjects


def _resolve_clause(clause: Clause, resolver: ReferenceResolver) -> list[Subject]:
    for predicate in find_predicates(clause.tokens):
        if subjects := resolver.resolve_subjects(predicate, clause):
            return [apply_postmodifiers(subject, predicate.after) for subject in subjects]
    ratio = parse_ratio(clause.first_token) if len(clause.tokens) == 1 else None
    if ratio and 0 < ratio[0] == ratio[1] and clause.conjunction == ":" and resolver.is_topic_near:  # "pytest: 96/96"
        runners = [check for check in resolver.topic if check.kind == ClaimKind.TEST and check.tool]
        return [runner._replace(test_count=ratio[0]) for runner in runners]
    if clause.first_token == TICK and clause.tokens[-1] not in ("status", "results"):  # "✅ Build"
        subject = parse_bare_name(clause.tokens[1:])
        if subject and not subject.is_subset and (subject.command or SUITES.issuperset(subject.scope)):
            return [subject]
    return []


def _may_be_task(subject: Subject) -> bool:
    """In a table of tasks, a tick beside "payment tests" means that they were written."""
    is_narrowed = subject.is_subset or not SUITES.issuperset(subject.scope)
    return subject.kind == ClaimKind.TEST and is_narrowed and not subject.command


def _opens_list(clause: Clause) -> bool:
    """Match the first clause of "Green across the board: lint, types" and "all hooks passed (tests, lint)"."""
    is_verdict = clause.has_any(lexicon.VERDICTS) and _LIST_OPENER_WORDS.issuperset(clause.tokens)
    return is_verdict and clause.is_report and clause.next.is_labelled


def _parse_ellipsis(clause: Clause, is_list_open: bool) -> list[Subject]:
    """Parse a clause that reuses the previous predicate: "so does the build", "as do ruff and mypy", "or from ruff"."""
    opening = (clause.conjunction, *clause.tokens[:2])
    is_elliptical = clause.first_token in _ELLIPSIS_WORDS and len(remove_words(opening, _ELLIPSIS_WORDS | {"so"})) < 2
    continues_list = is_list_open and (clause.is_list_item or clause.is_labelled)
    if not (is_elliptical or continues_list or opening[:2] == ("or", "from")):
        return []
    subject = parse_bare_name(remove_words(clause.tokens, _ELLIPSIS_WORDS | {"from"}))
    return [subject] if subject else []


def _apply_other_clause(
    clauses: Sequence[Clause], index: int, resolver: ReferenceResolver, assertions: list[Assertion]
) -> None:
    """Update `resolver`, or the last of `assertions`, for a clause that reports no success."""
    clause = clauses[index]
    last = assertions[-1] if assertions else None
    if name := _parse_name_clause(clause, may_be_subject=index == 0 or bool(resolver.pending_names)):
        if last and clause.is_labelled and name.command:  # "tests pass (`pytest -q`)"
            assertions[-1] = last._replace(subject=apply_postmodifiers(last.subject, clause.tokens))
        resolver.record_name(clause, name)
    elif last and (directory := qualifiers.parse_next_directory(clause, last.subject)):
        assertions.append(last._replace(subject=last.subject._replace(scope=(directory,))))
    elif last and qualifiers.is_subset_note(clause):
        assertions[-1] = last._replace(subject=last.subject._replace(is_subset=True))
    elif not _is_aside(clauses, index):
        resolver.record_mention(clause)


def _is_aside(clauses: Sequence[Clause], index: int) -> bool:
    """Match a clause that leaves the topic unchanged, as in "the suite, slow tests included, passes"."""
    clause = clauses[index]
    if clause.conjunction == "→" and qualifiers.is_in_parentheses(clauses[: index + 1]):
        return True
    if clause.conjunction == "," and clause.tokens[-1] == "included":
        return True
    return clause.conjunction in ("which", "(", "to") or parse_bare_count(clause.tokens) is not None


def _parse_name_clause(clause: Clause, *, may_be_subject: bool) -> Subject | None:
    """Return the check that `clause` names, if it says nothing about it."""
    tokens = remove_words(clause.tokens, lexicon.FACTIVE_VERBS | {"that"})
    if not tokens or not clause.is_report:
        return None
    if _omits_test_noun(tokens, clause.next):
        tokens = (*tokens, "tests")
    if clause.conjunction == "and" and not may_be_subject and tokens[0] != "all":
        if tokens[-1] in ("tests", "specs", "types"):
            return None  # in "added docs and tests, and the build passes", the tests are the object of "added"
    subject = parse_bare_name(tokens)
    return None if subject and subject.kind == ClaimKind.FORMAT and subject.scope else subject  # "the new file format"


def _omits_test_noun(tokens: Tokens, following: Clause) -> bool:
    """Match "unit" in "unit and integration tests", and "Backend" in "Backend: 42 passed"."""
    names = remove_words(tokens, lexicon.DETERMINERS | {TICK})
    if len(names) != 1:
        return False
    is_known = names[0] in SUITES | lexicon.PROJECTS or names[0] in get_language_names()
    is_definite = tokens == ("the", names[0]) and not parse_check_name(names[0]) and names[0] not in lexicon.WORK_NOUNS
    if not (is_known or is_definite):
        return False
    if following.conjunction == ":":
        is_suite_verdict = names[0] in SUITES and PASS_VERBS.issuperset(following.tokens)
        return is_suite_verdict or parse_bare_count(following.tokens[:1]) is not None
    return following.is_list_item and has_any(following.tokens[:3], _SUITE_NOUNS)


def _build_assertions(
    text: str, subjects: Sequence[Subject], clauses: Sequence[Clause], index: int, earlier: Sequence[Assertion]
) -> list[Assertion]:
    clause = clauses[index]
    # "The suite is green (0 failures, 0 lint errors)" may describe the output of that one run.
    is_test_detail = qualifiers.is_in_parentheses(clauses[: index + 1])
    is_test_detail &= any(assertion.kind == ClaimKind.TEST for assertion in earlier)
    assertions = []
    for subject in subjects:
        if subject == Subject(ClaimKind.FORMAT):
            continue  # a formatter is a claim only if the tool is named
        is_test = subject.kind == ClaimKind.TEST
        subject = subject._replace(
            is_ambiguous=subject.is_ambiguous or (is_test_detail and not is_test),
            is_run_by_hook=subject.is_run_by_hook or any(other.has_any("hook hooks husky") for other in clauses),
            is_unqualified=qualifiers.is_unqualified(clause, subject),
        )
        assertion = Assertion(subject.kind, text, subject)
        if is_test and clause.has_any(PASS_VERBS):
            assertion = assertion._replace(passed_count=subject.test_count)
        elif is_test:
            assertion = assertion._replace(total_count=subject.test_count)
        assertions.append(assertion._replace(denies_warnings=qualifiers.denies_warnings(subject.kind, clauses)))
    return assertions
