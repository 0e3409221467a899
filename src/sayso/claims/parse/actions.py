"""Parse assertions that a command was run, or that the work was committed or pushed."""

import re
from collections.abc import Iterator, Sequence

from sayso.claims.parse import lexicon
from sayso.claims.parse.assertion import Assertion, ClaimKind, Subject
from sayso.claims.parse.clauses import Clause
from sayso.claims.parse.lexicon import ADVERBS, AUXILIARIES, NEGATIONS, TICK, find_index, has_any, remove_words
from sayso.claims.parse.subjects import find_mentioned_check, parse_subject
from sayso.claims.parse.tokens import Tokens, get_code, match_tokens, parse_commit_id, parse_path

# Each pattern captures what was run, in a clause without adverbs.
_MEANS_PATTERN = (
    r"(?:(?:i|we) )?(?:have )?(?:verified|tested|checked|confirmed|validated|reproduced|(?:re)?installed"
    r"|(?:re)?generated|formatted|built|compiled|linted)(?: \S+){0,3}? (?:with|via|using|running|against) (.+)"
)
_RUN_PATTERNS = (
    r"(?:(?:i|we) )?(?:only )?(?:(?:have )?(?:ran|executed)|have (?:only )?run) (.+)",
    _MEANS_PATTERN,
    r"(.+?) (?:was|were|(?:has|have) been) (?:run|executed)",
    r"((?:the )?migrations?) ran",
)
# Tasks that people name by a noun, and a substring of the command that runs each.
_TASK_COMMANDS = {"migration": "migrat", "migrations": "migrat", "benchmark": "bench", "benchmarks": "bench"}

_WORK = f"(?:{'|'.join(lexicon.WORK_NOUNS - {'both'})}|branches|merge)"
_GIT_TARGET = "(?:origin|remote|branch|main|master|upstream|github|pr|repo|git|commits?|CODE|PATH|COMMIT)"
# What may follow "committed" or "pushed": not "committed checkpoints", nor "pushed the check into the parser".
_GIT_COMPLEMENT = (
    rf"|(as|with|up|COMMIT)( .*)?|(?!.*\b(down|back|into|onto|by|transaction)\b)"
    rf"(the .* to (origin|main|master)|at COMMIT|(to|on|in) (.* )?{_GIT_TARGET}"
    rf"|((the|my|these|all|both|NUMBER) )*({_WORK}|PATH|CODE|files?))( .*)?"
)
_COMMIT_REPORT = r"(i )?(have )?(created|made) ((a|the|new|separate|NUMBER) )*commits?( .*)?"
_COMMIT_REPORT += r"|(new )?commit (COMMIT )?(was )?(created|successful|succeeded)( .*)?"


def parse_actions(text: str, clauses: Sequence[Clause]) -> Iterator[Assertion]:
    for subject in _find_commands(clauses):
        yield Assertion(ClaimKind.RAN, text, subject)
    if any(map(_denies_push, clauses)):
        yield Assertion(ClaimKind.UNPUSHED, text)
    commit_id = next(filter(None, map(parse_commit_id, [*clause.tokens for clause in clauses])), "")
    git_actions = list(_find_git_actions(clauses))
    for kind in dict.fromkeys(kind for kind, _ in git_actions):
        is_certain = (kind, True) in git_actions
        yield Assertion(kind, text, Subject(is_ambiguous=not is_certain), commit_id=commit_id)


def _find_commands(clauses: Sequence[Clause]) -> Iterator[Subject]:
    if clauses and clauses[0].match(r"(it|they|he|she) \S+ed( .*)?"):
        return  # somebody else's actions
    is_denied = is_list_open = False
    for index, clause in enumerate(clauses):
        # One negation covers all of "no tests, linters or builds were run".
        is_alternative = remove_words((later.conjunction for later in clauses[index:]), ",")[:1] == ("or",)
        is_denied = clause.has_any(NEGATIONS) or (is_denied and is_alternative)
        tokens = _get_run_object(clause)
        if not tokens and is_list_open and clause.is_list_item and len(clause.tokens) <= 3:
            tokens = clause.tokens
        subject = _parse_run_object(tokens) if clause.is_report and not is_denied else None
        is_list_open = subject is not None
        if subject and subject != Subject(ClaimKind.FORMAT):
            yield subject


def _get_run_object(clause: Clause) -> Tokens:
    tokens = remove_words(clause.tokens, ADVERBS - {"all", "both"} | {TICK})
    for pattern in _RUN_PATTERNS:
        if match := match_tokens(pattern, tokens):
            start = match.string.count(" ", 0, match.start(1))
            phrase = tokens[start : start + len(match[1].split())]
            # In "tested with `null`", the object is an input and not a command.
            is_input = pattern == _MEANS_PATTERN and " " not in phrase[0] and not parse_subject(phrase)
            return () if is_input else phrase
    return ()


def _parse_run_object(tokens: Tokens) -> Subject | None:
    tokens = tokens[: find_index(tokens, "to")]
    if not tokens or tokens[0] in lexicon.PREPOSITIONS | {"a", "an", "some", "your"}:
        return None
    if subject := parse_subject(tokens):
        return subject
    if task := _TASK_COMMANDS.get(lexicon.get_token(remove_words(tokens, lexicon.DETERMINERS), 0)):
        return Subject(command=task)
    code = get_code(tokens[0])
    is_command = parse_path(tokens[0]) or re.fullmatch(r"[^-].* .*|[a-z][a-z0-9-]+", code)
    return Subject(command=code) if is_command else None


def _denies_push(clause: Clause) -> bool:
    """Match only a denial of every push: "I did not push the tag" allows another."""
    tokens = remove_words(clause.tokens, AUXILIARIES)
    return clause.is_report and bool(match_tokens("i not push(ed)?( anything)?|nothing pushed", tokens))


def _find_git_actions(clauses: Sequence[Clause]) -> Iterator[tuple[ClaimKind, bool]]:
    """Yield COMMITTED or PUSHED for each report of one, and whether it is certainly about the agent's work."""
    is_about_work = True  # the subject that a clause inherits if it has none
    for clause in clauses:
        tokens = remove_words(clause.tokens, ADVERBS - {"all", "both"} | {TICK})
        index = find_index(tokens, "committed pushed")
        is_about_work |= clause.conjunction in (";", "but")
        if not clause.is_report or clause.has_any(NEGATIONS | lexicon.EARLIER):
            is_about_work &= clause.conjunction == "to"
        elif index is not None:
            subject, complement = remove_words(tokens[:index], AUXILIARIES), tokens[index + 1 :]
            inherits_subject = is_about_work and not subject and clause.conjunction not in ("→", "which")
            is_about_work = inherits_subject or _names_work(subject, clause)
            if is_about_work and _is_git_complement(tokens[index], complement):
                yield ClaimKind(tokens[index]), True
            elif _may_be_git_report(subject, complement, clause):
                yield ClaimKind(tokens[index]), False
        elif has_any(tokens, "commit commits") and match_tokens(_COMMIT_REPORT, tokens):
            yield ClaimKind.COMMITTED, True
        elif tokens and not clause.is_list_item and clause.conjunction not in ("(", ")"):
            is_about_work = _is_progress_report(tokens)


def _names_work(subject: Tokens, clause: Clause) -> bool:
    is_premise = clause.conjunction in ("since", "because") and clause.has_any("already")
    if is_premise or has_any(subject, "you what"):
        return False
    if clause.match(".*committed (as )?COMMIT.*|.*pushed to (the )?(origin|pr|github|upstream)( .*)?"):
        return True
    modifiers = r"(\S+ ){0,3}" if clause.has_any(AUXILIARIES) else "((the|all|both|NUMBER) )*"
    return bool(match_tokens(f"(.* )?(i|we)|{modifiers}{_WORK}|branch CODE", subject))


def _is_git_complement(verb: str, complement: Tokens) -> bool:
    is_committed_object = verb == "committed" and has_any(complement[:1], "the these my") and "to" not in complement
    return is_committed_object or bool(match_tokens(_GIT_COMPLEMENT, complement))


def _may_be_git_report(subject: Tokens, complement: Tokens, clause: Clause) -> bool:
    """Match "phase 1 committed" and "rebased and pushed the amended fix", whose subject may or may not be the work."""
    if clause.conjunction in ("or", "since", "because") or "both" in clause.tokens[1:]:
        return False
    if clause.has_any("you they he she user transaction what that gets get being be"):
        return False
    if match_tokens("|(on|to|as|in|at|only)( (.* )?(CODE|PATH|COMMIT))?", complement):
        return True
    has_git_object = has_any(complement[:4], "commit commits fix fixes update updates follow-up branch tag pr")
    return has_git_object and lexicon.FIRST_PERSON.issuperset(subject)


def _is_progress_report(tokens: Tokens) -> bool:
    """Match "I fixed it", "done", and "tests pass", after which "and pushed" is the agent's action."""
    if match_tokens(r"(i|we|status|git|\S*(ed|done))( .*)?|.* (done|complete|finished|fixed|implemented)", tokens):
        return True
    is_check_result = has_any(tokens, lexicon.VERDICTS | {"clean"}) and find_mentioned_check(tokens) is not None
    return is_check_result or has_any(tokens[:2], lexicon.WORK_NOUNS)
