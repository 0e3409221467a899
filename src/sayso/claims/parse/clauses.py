"""Split a sentence into clauses, and mark which are reports. Plans, conditions, questions and hearsay are not."""

import re
from collections.abc import Sequence
from itertools import pairwise, takewhile

from sayso.claims.parse import lexicon
from sayso.claims.parse.lexicon import CROSS, FIRST_PERSON, MODALS, TICK, get_token, has_any, remove_words, split_words
from sayso.claims.parse.subjects import find_mentioned_check, parse_check_name
from sayso.claims.parse.tokens import Sentence, Tokens, match_tokens, parse_number, parse_path

_CONDITIONS = split_words("if unless until once when whenever whether assuming provided providing where")
_SEPARATORS = split_words("; but however although though yet whereas because since so while")
_CONJUNCTIONS = lexicon.LIST_CONJUNCTIONS | lexicon.LABEL_CONJUNCTIONS | _SEPARATORS | _CONDITIONS
_CONJUNCTIONS |= split_words(") which before after then")
# Verbs whose complement is desired, believed, required or quoted.
_NONFACTIVE_VERBS = split_words(
    "ensure ensures ensuring verify verifies verifying confirm confirming sure expect expects expecting hope think "
    "believe assume assumed assumes suspect guess doubt know tell say says said told claim claims claimed stated "
    "states mentioned according want wants wanted asked require requires required guarantee guarantees enforce "
    "enforces see pretend confident wait waits waiting try trying tried unclear unsure unknown prove asserts mean "
    "predict predicts anticipate"
)
_GOAL_VERBS = split_words("get make keep check")
_IMPERATIVES = _GOAL_VERBS | split_words("run rerun fix add update use execute merge")
_QUESTION_OPENERS = MODALS | split_words("do does did is are want what why how ready anything")
_HYPOTHETICAL_LABELS = split_words(
    "plan planned next todo to-do remaining goal goals criteria expected expect proposed proposal suggested "
    "suggestion suggestions recommended recommendation recommendations option options example examples usage "
    "requirements prerequisites before future follow-up follow-ups how template definition acceptance scenario "
    "pending draft prediction predictions predicted hypothesis expectation expectations"
)
_COUNT_LABEL = rf"((tests|specs) )?(passed|passing|failed|failing|failures|skipped)|\S+ ({'|'.join(lexicon.ERRORS)})"
_COUNT_LABEL += r"|(failed|failing) \S+"


class Clause:
    """A run of tokens between conjunctions. An empty clause precedes the first clause and follows the last."""

    def __init__(self, conjunction: str = "", tokens: Tokens = (), follows_comma: bool = False) -> None:
        self.conjunction = conjunction  # the word or mark before it; "" for the first clause
        self.tokens = tuple(tokens)
        self.first_token = get_token(tokens, 0)
        self.follows_comma = follows_comma  # a comma precedes the conjunction
        self.is_report = True
        self.is_list_item = conjunction in lexicon.LIST_CONJUNCTIONS
        self.is_labelled = conjunction in lexicon.LABEL_CONJUNCTIONS
        self.previous = self.next = self

    def has_any(self, words: lexicon.Words) -> bool:
        return has_any(self.tokens, words)

    def match(self, pattern: str) -> re.Match[str] | None:
        return match_tokens(pattern, self.tokens)


def parse_clauses(sentence: Sentence) -> list[Clause]:
    clauses = _link_clauses(_split_clauses(_expand_shorthand(sentence.tokens)))
    _mark_reports(clauses)
    if sentence.is_question:
        # In "tests pass, shall I commit?", only the second clause is a question.
        start = lexicon.find_index([clause.first_token for clause in clauses], _QUESTION_OPENERS)
        for clause in clauses[start:]:
            clause.is_report = False
    return clauses


def _mark_reports(clauses: Sequence[Clause]) -> None:
    is_hypothetical = False  # a condition, intention or quotation is in scope
    spans_commas = False  # only a separator such as "but" ends that scope
    for index, clause in enumerate(clauses):
        if index and _continues_intention(clause, clauses[0]):
            is_hypothetical = True
        elif clause.conjunction in _SEPARATORS and not (clause.conjunction == "so" and spans_commas):
            is_hypothetical = spans_commas = False
        elif index == 1 and clause.conjunction == "," and clauses[0].first_token == "to" and _is_past_action(clause):
            is_hypothetical = spans_commas = False  # "To confirm it, I ran ..."
        elif not spans_commas and _starts_statement(clause):
            is_hypothetical = False
        if _opens_hypothetical(clause):
            is_hypothetical = True
            is_outer_condition = clause.conjunction in _CONDITIONS and clause.follows_comma
            spans_commas |= index == 0 or clause.next.conjunction == ":" or is_outer_condition
        clause.is_report = not (is_hypothetical or clause.has_any(MODALS) or _is_imperative(clause))


def is_hypothetical_heading(heading: Sentence) -> bool:
    """Return whether `heading` introduces a plan, an instruction or an example."""
    tokens = remove_words(heading.tokens, ":")
    if has_any(tokens, "summarize summarise summary recap know"):
        return has_any(tokens, "proposed plan")
    if has_any(tokens[-1:], _CONDITIONS - {"where"}):
        return True  # "Done when"
    for last_clause in parse_clauses(heading)[-1:]:
        if not last_clause.is_report:
            return True
        if tokens[0] == "to" and _is_past_action(last_clause):
            return False
    return _is_hypothetical_label(tokens)


def join_path_lists(clauses: Sequence[Clause]) -> list[Clause]:
    """Merge each list of paths into one clause, so that "updated `a.py` and `b.py`" matches "updated PATH PATH"."""
    merged: list[Clause] = []
    for clause in clauses:
        tokens, start = clause.tokens, clause
        if merged and clause.is_list_item and parse_path(get_token(merged[-1].tokens[-1:], 0)):
            is_subject_list = parse_path(clause.first_token) and merged[-1].match("PATH( PATH)*")
            if is_subject_list or clause.match("(the )?PATH( (to|from) .*)?"):
                start = merged.pop()
                tokens = (*start.tokens, *remove_words(tokens[:1], "the"), *tokens[1:])
        merged.append(Clause(start.conjunction, tokens))
        merged[-1].is_report = start.is_report and clause.is_report
    return _link_clauses(merged)


def _link_clauses(clauses: list[Clause]) -> list[Clause]:
    for first, second in pairwise([Clause(), *clauses, Clause()]):
        first.next, second.previous = second, first
    return clauses


def _expand_shorthand(tokens: Tokens) -> list[str]:
    """Rewrite "Passed: 42", "no lint or type errors" and "✅ lint ✅ tests" in a form that splits into clauses."""
    has_many_marks = tokens.count(TICK) + tokens.count(CROSS) > 1
    expanded: list[str] = []
    for index, token in enumerate(tokens):
        if token.isdigit() and (label := _get_count_label(expanded)):
            expanded[-len(label) - 1 :] = [token, *label]
        elif token == "or" and get_token(tokens, index - 2) == "no" and get_token(tokens, index + 2) in lexicon.ERRORS:
            expanded += [tokens[index + 2], ",", "no"]
        elif token in (TICK, CROSS) and has_many_marks:
            expanded += [";", token] if tokens[0] in (TICK, CROSS) else [token, ";"]
        else:
            expanded.append(token)
    return expanded


def _get_count_label(tokens: Tokens) -> Tokens:
    """Return the label that `tokens` end with, if it is one such as "Passed:" or "Type errors:"."""
    if not has_any(tokens[-1:], ":"):
        return ()
    label = list(takewhile(lambda token: token not in _CONJUNCTIONS, reversed(tokens[-4:-1])))[::-1]
    return label if match_tokens(_COUNT_LABEL, label) and not any(map(parse_number, label)) else ()


def _split_clauses(tokens: Tokens) -> list[Clause]:
    clauses = []
    conjunction, follows_comma = "", False
    current: list[str] = []
    for token, next_token in pairwise((*tokens, "")):
        if token == "yet" and next_token in ("that", "whether"):
            continue  # in "no evidence yet that ...", "yet" is not a conjunction
        # In "updated it to ensure that ...", the update is a report and its purpose is not.
        starts_purpose = (
            token == "to" and next_token in _NONFACTIVE_VERBS | _GOAL_VERBS and _starts_with_action(current)
        )
        if token not in _CONJUNCTIONS and not starts_purpose:
            current.append(token)
        elif current:
            clauses.append(Clause(conjunction, current, follows_comma))
            conjunction, follows_comma, current = token, False, [token] if starts_purpose else []
        elif token in _CONDITIONS or (token != "," and conjunction not in _CONDITIONS | _SEPARATORS):
            # Of consecutive conjunctions, keep the one that affects scope most.
            conjunction, follows_comma = token, follows_comma or conjunction == ","
    if current or (clauses and conjunction in ("before", "after")):
        clauses.append(Clause(conjunction, current, follows_comma))
    return clauses


def _starts_with_action(tokens: Tokens) -> bool:
    return has_any(remove_words(tokens[:4], "i we have also")[:1], lexicon.EDIT_VERBS | {"ran"})


def _is_past_action(clause: Clause) -> bool:
    return bool(clause.match(r"(i|we) (\S+ed|ran|had|set)( .*)?"))


def _is_imperative(clause: Clause) -> bool:
    second_token = get_token(clause.tokens, 1)
    if clause.first_token == "check" and second_token in lexicon.CHECK_NOUNS and len(clause.tokens) > 2:
        return True  # "Check build success"
    if clause.first_token == "clean":
        return clause.next.first_token in ("try", "run", "retry", "relaunch")  # "Clean build and try again"
    return clause.first_token in _IMPERATIVES and (second_token in lexicon.DETERMINERS or second_token.startswith("`"))


def _continues_intention(clause: Clause, first_clause: Clause) -> bool:
    """Match the second clause of "I'll add a stub so it compiles" and of "Prediction: lint passes"."""
    verb = remove_words(first_clause.tokens[:4], "i we now next first")[:1]
    is_purpose = clause.conjunction == "so" and has_any(verb, _IMPERATIVES | {"will", "let"})
    return is_purpose or first_clause.tokens[-1:] == ("prediction",)


def _starts_statement(clause: Clause) -> bool:
    """In "it retries when the list is empty and all tests pass", the condition does not include the tests."""
    if clause.follows_comma or clause.conjunction in (")", ":"):
        return True
    if clause.conjunction == "(" and clause.first_token.isdigit():
        return True
    if clause.first_token == "all":
        return not any(re.match("pass|succe|green|clean|build|compil|lint", token) for token in clause.previous.tokens)
    return clause.first_token in FIRST_PERSON or clause.first_token.endswith("ed")


def _opens_hypothetical(clause: Clause) -> bool:
    is_label = clause.next.conjunction == ":" and clause.conjunction != "before"
    if is_label and _is_hypothetical_label(clause.tokens):
        return True
    return lexicon.EARLIER.issuperset(clause.tokens) or _is_condition(clause) or _has_nonfactive_verb(clause.tokens)


def _is_condition(clause: Clause) -> bool:
    if clause.conjunction == "after":
        is_instruction = not clause.previous.is_report or clause.previous.first_token in _IMPERATIVES
        return is_instruction or (clause.has_any("you") and not _is_past_action(clause))
    if clause.conjunction == "before":
        # What held "before merging" describes the final code.
        return not clause.match(r"(commit|push|releas|merg)\S*|finishing|wrapping up|handing off")
    if clause.conjunction in ("when", "once"):
        return not _is_past_action(clause)
    return clause.conjunction in _CONDITIONS


def _has_nonfactive_verb(tokens: Tokens) -> bool:
    for index, (previous, token) in enumerate(pairwise(("", *tokens))):
        if token in _NONFACTIVE_VERBS:
            is_nonfactive = previous not in lexicon.DETERMINERS and not (token == "says" and parse_check_name(previous))
        elif token in ("reports", "shows", "notes"):
            is_nonfactive = (
                "that" in tokens[index:] and "run" not in tokens and not find_mentioned_check(tokens[:index])
            )
        elif token in lexicon.FACTIVE_VERBS:
            is_nonfactive = has_any(tokens[:index], lexicon.NEGATIONS)
        elif token == "to":  # "the goal is to ..."
            is_nonfactive = previous in lexicon.AUXILIARIES - {"got"} and not has_any(tokens, lexicon.EXCEPTIONS)
        else:
            is_nonfactive = token in _GOAL_VERBS and previous in MODALS | {"to", "not"}
        if is_nonfactive:
            return True
    return False


def _is_hypothetical_label(tokens: Tokens) -> bool:
    if has_any(tokens[:2], MODALS):
        return True
    if match_tokens("to( .*)?|(.* )?(plan|prediction)|not (.* )?(done|yet|finished|included|implemented)", tokens):
        return True
    if has_any(tokens[-1:], "reads wrote writes") and not has_any(tokens, FIRST_PERSON):
        return True
    # "Acceptance criteria met" and "Done, pending review" introduce results.
    is_result = has_any(tokens[-1:], "met status") and not has_any(tokens, lexicon.NEGATIONS)
    is_result |= has_any(tokens[:1], "done") and "pending" in tokens
    has_verb = any(token.endswith("ed") for token in remove_words(tokens, _HYPOTHETICAL_LABELS))
    uncounted = [token for previous, token in pairwise(("", *tokens)) if not previous.isdigit()]  # not "12 examples"
    return len(tokens) <= 6 and not (is_result or has_verb) and has_any(uncounted, _HYPOTHETICAL_LABELS)
