"""Resolve the subject of a predicate, using the checks named earlier for "they all pass" and "42 passed"."""

import re
from collections.abc import Sequence

from sayso.claims.parse import lexicon
from sayso.claims.parse.assertion import ClaimKind, Subject
from sayso.claims.parse.clauses import Clause
from sayso.claims.parse.counts import parse_bare_count
from sayso.claims.parse.lexicon import PASS_VERBS, TICK, VERDICTS, has_any, remove_words, split_words
from sayso.claims.parse.predicates import Predicate
from sayso.claims.parse.subjects import find_mentioned_check, parse_other_check, parse_subject
from sayso.claims.parse.tokens import match_tokens

_PRONOUNS = split_words("they it them these those which that each everything all both every one of the else rest other")


class ReferenceResolver:
    """Tracks the checks most recently named on one line of a message."""

    def __init__(self, heading: Subject | None = None, listed_checks: Sequence[Subject] = ()) -> None:
        """`heading` is the check that the line's heading names, and `listed_checks` are those of a list just above."""
        self._heading = heading
        self.topic = list(listed_checks) or ([heading] if heading else [])
        self.is_topic_near = False  # the topic was named in the current sentence
        self._was_topic_run = bool(heading and heading.command)
        self.pending_names: list[Subject] = []  # names that await a shared verb: "build, vet and tests ..."

    def start_sentence(self) -> None:
        self.pending_names, self.is_topic_near = [], False

    def record_pass(self, subjects: list[Subject]) -> None:
        self.topic, self.pending_names = subjects, []
        self.is_topic_near, self._was_topic_run = True, False

    def record_name(self, clause: Clause, name: Subject) -> None:
        """Record a `clause` that consists of the check `name` alone."""
        continues_list = clause.is_list_item and self.is_topic_near
        extends_topic = continues_list and (self.pending_names or len(self.topic) == 1)
        self.topic = [*self.topic, name] if extends_topic else [name]
        self.pending_names = [*self.pending_names, name] if continues_list else [name]
        if clause.conjunction == "(" and name.command and self._was_topic_run:
            self.pending_names = []  # it only says what was run
        self.is_topic_near = True

    def record_mention(self, clause: Clause) -> None:
        """Record a `clause` that reports no success, and may mention a check."""
        self.pending_names = []
        check = Subject(ClaimKind.TEST) if clause.match("NUMBER assertions") else find_mentioned_check(clause.tokens)
        if check is None:
            if clause.is_report and (other_check := parse_other_check(clause.tokens)):
                self.topic, self.is_topic_near = [other_check], True
            elif clause.is_labelled:
                self.is_topic_near = False  # a label's result follows it directly
            return
        was_run = clause.has_any("ran running run tested verified") or check.command or check.has_exceptions
        if check.kind == ClaimKind.TEST and not was_run:
            # "Added three tests, all passing" is about those three.
            check = check._replace(is_subset=True, test_count=None, scope=())
        is_denied = clause.has_any(lexicon.NEGATIONS) and clause.first_token != "not"
        self.topic = [] if is_denied else [check]
        self.is_topic_near, self._was_topic_run = True, clause.is_report and clause.has_any("ran")

    def add_pending_names(self, clause: Clause, subjects: list[Subject]) -> list[Subject]:
        """Return the `subjects` of `clause`, with the preceding names that share its verb or label it."""
        first = subjects[0]
        if not self.pending_names or first.identity == self.topic[0].identity:
            return subjects
        if clause.conjunction in ("and", "plus") or (clause.conjunction == "," and "all" in clause.tokens[1:]):
            return [*self.pending_names, *subjects]
        label = self.pending_names[-1]
        if clause.is_labelled and label.kind == first.kind and not first.command:  # "`go test ./api`: all tests pass"
            first = first._replace(
                command=label.command, scope=first.scope or label.scope, tool=first.tool or label.tool
            )
        return [first, *subjects[1:]]

    def resolve_subjects(self, predicate: Predicate, clause: Clause) -> list[Subject]:
        """Return the checks that `predicate` applies to."""
        subject = parse_subject(predicate.before)
        if predicate.check:
            check = subject if subject and subject.kind == predicate.check.kind else predicate.check
            return [check._replace(is_ambiguous=True) if check.kind == ClaimKind.CHECKS and check.scope else check]
        if has_any(predicate.before[-1:], "typescript") and predicate.word in PASS_VERBS | {"clean"}:
            return [Subject(ClaimKind.TYPES)]
        if subject:
            return self._resolve_named(subject, predicate, clause)
        if has_any(predicate.before[-1:], "packages") and (subjects := self._resolve_packages(predicate, clause)):
            return subjects
        count = parse_bare_count(remove_words(predicate.before, "other remaining"))
        if count is not None:
            return self._resolve_count(count, predicate, clause) if count else []
        return self._resolve_pronoun(predicate, clause) or self._resolve_other_check(predicate, clause)

    def _get_label(self, clause: Clause) -> list[Subject]:
        return self.topic if self.is_topic_near and clause.is_labelled else []

    def _resolve_named(self, subject: Subject, predicate: Predicate, clause: Clause) -> list[Subject]:
        if predicate.word not in VERDICTS and clause.has_any("look looks"):
            return []  # "the tests look good" is an opinion
        if subject.kind == ClaimKind.CHECKS and subject.scope:
            return self._resolve_other_check(predicate, clause)
        if subject.kind == ClaimKind.BUILD and predicate.word == "clean" and not subject.command:
            subject = subject._replace(is_compile_check=True)
        if self.pending_names:
            return [subject]
        if _is_pass_a_noun(predicate, clause):
            subject = subject._replace(is_ambiguous=True)
        # In "ran the auth tests: all tests pass", the second phrase means the first.
        if self.topic and (self.is_topic_near or self._was_topic_run):
            topic = self.topic[-1]
            is_specific = subject.scope or subject.command or subject.is_entire
            if topic.kind == subject.kind and not (is_specific or topic.is_subset):
                subject = subject._replace(scope=topic.scope, command=topic.command, is_entire=topic.is_entire)
        return [subject]

    def _resolve_packages(self, predicate: Predicate, clause: Clause) -> list[Subject]:
        """Resolve "all packages pass", which is about tests unless a label names another check."""
        label, is_all = self._get_label(clause), "all" in predicate.before
        if predicate.word in VERDICTS or (predicate.word == "ok" and (label or is_all)):
            return label or [Subject(ClaimKind.TEST, is_all=is_all)]
        return []

    def _resolve_count(self, count: int, predicate: Predicate, clause: Clause) -> list[Subject]:
        tests = [check for check in self.topic if check.kind == ClaimKind.TEST]
        if not tests and (label := self._get_label(clause)):
            if label[0].is_other_check and re.fullmatch(r"[\w@/-]+", label[0].command):  # "`shop-cli`: 14 passed"
                label = [Subject(ClaimKind.TEST, scope=(label[0].command,), test_count=count, is_ambiguous=True)]
            return label if predicate.word in PASS_VERBS else []  # "typecheck (7/7 pass)"
        is_known = len(tests) == 1 and (self.is_topic_near or clause.has_any("all"))
        is_ticked_ratio = is_known and clause.is_labelled and predicate.word == TICK and "/" in predicate.before[-1]
        if predicate.word not in VERDICTS and not is_ticked_ratio:
            return []
        subject = tests[0] if is_known else Subject(ClaimKind.TEST, is_unnamed=True)
        is_remainder = has_any(predicate.before[:2], "other remaining")
        return [subject._replace(test_count=count, is_subset=subject.is_subset or is_remainder)]

    def _resolve_pronoun(self, predicate: Predicate, clause: Clause) -> list[Subject]:
        """Resolve a subject that is a pronoun, or is omitted."""
        tokens = remove_words(predicate.before, lexicon.FACTIVE_VERBS | {"i", TICK})
        if len(tokens) == 1 and tokens[0].startswith("`-") and clause.conjunction == "and":
            return self.pending_names if predicate.word in PASS_VERBS else []  # "`go test` and `-race` pass"
        has_exceptions = has_any(tokens, lexicon.EXCEPTIONS)
        if remove_words(tokens[:1] if has_exceptions else tokens, _PRONOUNS | lexicon.EXCEPTIONS):
            return []
        is_result = predicate.word in VERDICTS | {"clean", "ok", "no", "0"} or clause.tokens == ("all", "good")
        if self.topic and self.is_topic_near and (is_result or clause.is_labelled):
            return self._apply_to_topic(predicate, has_exceptions)
        if predicate.word not in VERDICTS:
            return []
        if self._heading and not tokens:
            return [self._heading]
        return self._resolve_distant_pronoun(clause, is_all="everything" in tokens, has_exceptions=has_exceptions)

    def _apply_to_topic(self, predicate: Predicate, has_exceptions: bool) -> list[Subject]:
        # After "added two tests", "clean" may be praise and not a result.
        is_new = not self._was_topic_run and any(check.is_subset and not check.command for check in self.topic)
        is_praise = is_new and predicate.word in lexicon.PASS_ADJECTIVES - {"green", TICK}
        checks = [check._replace(has_exceptions=True) if has_exceptions else check for check in self.topic]
        return [check._replace(is_ambiguous=True) if is_praise else check for check in checks]

    def _resolve_distant_pronoun(self, clause: Clause, *, is_all: bool, has_exceptions: bool) -> list[Subject]:
        if not (has_exceptions or clause.has_any("all everything they both it")):
            return []
        if self.topic and not is_all:
            return self.topic
        if clause.has_any("they both it") and clause.tokens[:2] != ("it", "all"):
            return []
        return [Subject(ClaimKind.CHECKS, is_all=is_all, has_exceptions=has_exceptions, is_unnamed=True)]

    def _resolve_other_check(self, predicate: Predicate, clause: Clause) -> list[Subject]:
        if predicate.word not in VERDICTS | {"successful", "successfully", "clean"}:
            return []
        if check := parse_other_check(predicate.before):
            label = self._get_label(clause)
            return label if label and check.scope == ("tasks",) else [check]  # "`turbo build`: 9 tasks passed"
        if predicate.word == "clean" and not clause.conjunction and match_tokens("all|everything", predicate.before):
            return [Subject(ClaimKind.CHECKS, is_unnamed=True, is_ambiguous=True)]
        return []


def _is_pass_a_noun(predicate: Predicate, clause: Clause) -> bool:
    """A singular subject takes "passes", so "pass" is a noun in "a test pass" and "a review and lint pass"."""
    if predicate.word != "pass":
        return False
    has_article = (
        has_any(predicate.before, "a an the") or clause.conjunction == "and"
    ) and "to" not in predicate.before
    return has_any(predicate.before[-1:], "test lint vet build typecheck" if has_article else "test")
