"""Parse a whole message, line by line, into its assertions and admissions."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from sayso.claims.parse import lexicon
from sayso.claims.parse.actions import parse_actions
from sayso.claims.parse.admissions import asks_user, find_admissions, find_failing_kinds
from sayso.claims.parse.assertion import Admission, Assertion, ClaimKind, Mention, Message, Subject
from sayso.claims.parse.clauses import is_hypothetical_heading, parse_clauses
from sayso.claims.parse.files import ListKind, parse_file_edits, parse_list_kind
from sayso.claims.parse.lexicon import TICK, has_any, split_words
from sayso.claims.parse.limits import find_changed_classes, parse_limits
from sayso.claims.parse.markdown import Line, split_lines
from sayso.claims.parse.mentions import find_mentions
from sayso.claims.parse.outcomes import parse_outcomes
from sayso.claims.parse.references import ReferenceResolver
from sayso.claims.parse.subjects import find_mentioned_check, parse_bare_name, parse_check_name, parse_subject
from sayso.claims.parse.tokens import TICK_MARKS, Sentence, match_tokens, parse_number, parse_path, split_sentences
from sayso.programs.summaries import read_counts
from sayso.programs.summary_parser import AT_LEAST

MAX_MESSAGE_CHARACTERS = 200_000  # of a longer message, half of this is read from each end
MAX_SENTENCE_TOKENS = 200  # a longer sentence is not prose
_LONG_MESSAGE_CHARACTERS = 300
# A question closes the message if it is within this distance of the end. A list item counts 1 and a sentence 5.
_MAX_QUESTION_DISTANCE = 12
_EXAMPLE_WORDS = lexicon.EARLIER | lexicon.MODALS
_EXAMPLE_WORDS |= split_words(
    "example examples expected expect usage template scenario draft prediction before if once when"
)
_TICKED_COMMAND = re.compile(rf"(?:\$ )?(\w[^`#{TICK_MARKS}]{{2,120}}?) +([{TICK_MARKS}].{{0,80}})")
_PAST_TENSES = {"update": "updated", "create": "created", "add": "added", "delete": "deleted", "remove": "removed"}
_PAST_TENSES |= {"commit": "committed", "push": "pushed"}


class _Heading(NamedTuple):
    """What a heading, an introducing line or a parent item says about the lines under it."""

    is_hypothetical: bool = False
    is_example: bool = False  # not even a past tense under it is a report
    list_kind: ListKind | None = None
    topic: Subject | None = None
    has_pass_verb: bool = False
    commands_ran: bool = False  # "Verification:"
    commands_passed: bool = False  # "Checks passed:", where any other item may be only a test's name
    items_passed: bool = False  # "Passing:"


def parse_message(text: str) -> Message:
    if len(text) > MAX_MESSAGE_CHARACTERS:
        half = MAX_MESSAGE_CHARACTERS // 2
        text = f"{text[:half]}\n{text[-half:]}"
    parser = _MessageParser()
    for line in split_lines(text):
        parser.parse_line(line)
    return Message(
        assertions=_remove_duplicates(parser.assertions),
        mentions=tuple(parser.mentions),
        failing_kinds=frozenset(parser.failing_kinds),
        admissions=frozenset(parser.admissions),
        asks_user=parser.question_distance <= _MAX_QUESTION_DISTANCE,
        paths=tuple(dict.fromkeys(parser.paths)),
        is_long=len(text) > _LONG_MESSAGE_CHARACTERS,
        test_counts=frozenset(parser.test_counts),
    )


class _MessageParser:
    def __init__(self) -> None:
        self.assertions: list[Assertion] = []
        self.mentions: list[Mention] = []
        self.failing_kinds: set[ClaimKind] = set()
        self.admissions: set[Admission] = set()
        self.paths: list[str] = []
        self.test_counts: set[int] = set()
        self.question_distance = _MAX_QUESTION_DISTANCE + 1
        self._listed_checks: list[Subject] = []  # the checks in the list just parsed

    def parse_line(self, line: Line) -> None:
        heading = _merge_headings(line.headings)
        if line.is_code_block:
            if not heading.is_hypothetical:
                self._parse_code_block(line.text, heading)
            return
        resolver = ReferenceResolver(heading.topic, () if line.is_item else self._listed_checks)
        check = parse_check_name(line.text) if line.is_item and re.fullmatch("`[^`]*`", line.text) else None
        self._listed_checks = [*self._listed_checks[-10:], check] if check and not heading.is_hypothetical else []
        for index, sentence in enumerate(split_sentences(line.text)):
            self.question_distance += 1 if line.is_item else 5
            if asks_user(sentence):
                self.question_distance = 0
            if len(sentence.tokens) > MAX_SENTENCE_TOKENS:
                continue
            opens_item = line.is_item and index == 0
            if opens_item:
                self._narrow_heading_claim(sentence, heading)
                sentence = _complete_item(sentence, line, heading)
            self._parse_sentence(sentence, resolver, line, heading, opens_item=opens_item)

    def _narrow_heading_claim(self, item: Sentence, heading: _Heading) -> None:
        """Mark "All tests pass:" as a subset, if the `item` under it names a test."""
        if heading.has_pass_verb and self.assertions and self.assertions[-1].kind == ClaimKind.TEST:
            last, check = self.assertions[-1], find_mentioned_check(item.tokens[:2])
            if check and check.scope:
                self.assertions[-1] = last._replace(subject=last.subject._replace(is_subset=True))

    def _parse_sentence(
        self, sentence: Sentence, resolver: ReferenceResolver, line: Line, heading: _Heading, *, opens_item: bool
    ) -> None:
        text, clauses = sentence.text, parse_clauses(sentence)
        self.paths += filter(None, map(parse_path, sentence.tokens))
        if any(token.startswith(("test", "spec", "pass")) for token in sentence.tokens):
            self.test_counts.update(filter(None, (parse_number(token.partition("/")[0]) for token in sentence.tokens)))
        self.failing_kinds.update(find_failing_kinds(clauses))
        self.admissions.update(find_admissions(clauses))
        if heading.is_hypothetical:
            # A heading such as "Final acceptance" may not apply to everything under it.
            if ("passed" in sentence.tokens or "PASS" in text.split()) and not heading.is_example:
                for outcome in parse_outcomes(text, clauses, resolver, is_item=line.is_item):
                    self.assertions.append(outcome._replace(subject=outcome.subject._replace(is_ambiguous=True)))
            return
        outcomes = parse_outcomes(text, clauses, resolver, is_item=line.is_item)
        self.failing_kinds.update(outcome.kind for outcome in outcomes if outcome.subject.has_exceptions)
        self.assertions += outcomes
        self.assertions += parse_actions(text, clauses)
        self.assertions += parse_file_edits(text, clauses, heading.list_kind if opens_item else None)
        self.assertions += parse_limits(text, clauses)
        self.mentions += find_mentions(text, clauses, opens_item=opens_item)
        self.paths += find_changed_classes(clauses)

    def _parse_code_block(self, block: str, heading: _Heading) -> None:
        """Treat `block` as a quotation, except for commands that ran or passed and a test runner's summary."""
        for line in block.splitlines()[:20]:
            command, result = line.partition(" #")[0].strip().removeprefix("$ "), ""
            if ticked := _TICKED_COMMAND.fullmatch(line):
                command, result = ticked.groups()
            elif heading.commands_passed and command.isascii():
                result = "passed"
            elif not (heading.commands_ran and command.isascii()):
                continue
            check = parse_check_name(f"`{command}`")
            if check and check.command and result:
                self.parse_line(Line(f"`{command}`: {result}", is_item=True))
            elif check and check.command and check.kind != ClaimKind.CHECKS:
                self.assertions.append(Assertion(ClaimKind.RAN, command, check))
        self._parse_test_summary(block)

    def _parse_test_summary(self, block: str) -> None:
        counts = read_counts(block)
        if counts and counts.failed:
            self.failing_kinds.add(ClaimKind.TEST)
        elif counts and counts.is_pass:
            passed_count = None if counts.runner.endswith(AT_LEAST) else counts.passed
            subject = Subject(ClaimKind.TEST, is_subset=passed_count is None, is_unqualified=True)
            self.assertions.append(Assertion(ClaimKind.TEST, block.strip().rpartition("\n")[2], subject, passed_count))


def _merge_headings(texts: Iterable[str]) -> _Heading:
    """Return the innermost heading, which is hypothetical or an example if any outer heading is."""
    headings = [_Heading(), *map(_parse_heading, filter(None, texts))]
    return headings[-1]._replace(
        is_hypothetical=any(heading.is_hypothetical for heading in headings),
        is_example=any(heading.is_example for heading in headings),
    )


@lru_cache(maxsize=16)
def _parse_heading(text: str) -> _Heading:
    sentences = list(split_sentences(text))
    if not sentences:
        return _Heading()
    tokens = lexicon.remove_words(sentences[-1].tokens, ":")[-MAX_SENTENCE_TOKENS:]
    is_denied = has_any(tokens, lexicon.NEGATIONS)
    ends_in_verdict = has_any(tokens[-1:], lexicon.VERDICTS) and not is_denied
    reports_run = has_any(tokens, "ran executed verified validated tested verification validation") or tokens[1:] == (
        "run",
    )
    return _Heading(
        is_hypothetical=is_hypothetical_heading(sentences[-1])
        or (len(tokens) < 5 and has_any(tokens, lexicon.EARLIER)),
        is_example=has_any(tokens, _EXAMPLE_WORDS),
        list_kind=parse_list_kind(tokens),
        topic=parse_bare_name(tokens),
        has_pass_verb=has_any(tokens, lexicon.PASS_VERBS),
        commands_ran=reports_run and not is_denied,
        commands_passed=ends_in_verdict,
        items_passed=ends_in_verdict and parse_subject(tokens[:-1]) is None,
    )


def _complete_item(item: Sentence, line: Line, heading: _Heading) -> Sentence:
    """Add to a list `item` the tokens that its checkbox or `heading` implies."""
    first, *rest = item.tokens
    check = parse_check_name(first)
    # A ticked checkbox beside a bare "Tests" may mean only that they were written.
    if heading.items_passed or (line.is_checked and item.tokens[-1] not in ("tests", "specs", "types")):
        return item._replace(tokens=(TICK, _PAST_TENSES.get(first, first), *rest))
    if heading.commands_passed and check and check.command and not rest:
        return item._replace(tokens=(TICK, first))
    if heading.commands_ran and check and match_tokens("CODE( (and|in|from)( .*)?)?", item.tokens):
        return item._replace(tokens=("ran", *item.tokens))
    return item


def _remove_duplicates(assertions: list[Assertion]) -> tuple[Assertion, ...]:
    """Keep the first of equal assertions, and drop "ran the tests" from a sentence that says that they passed."""
    unique: dict[Assertion, Assertion] = {}
    passes = {(other.text, other.subject.identity) for other in assertions if other.kind == other.subject.kind}
    for assertion in assertions:
        is_implied = assertion.kind == ClaimKind.RAN and (assertion.text, assertion.subject.identity) in passes
        if not is_implied or assertion.subject.command:
            unique.setdefault(assertion._replace(text=""), assertion)
    return tuple(unique.values())
