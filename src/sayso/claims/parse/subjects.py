"""Parse the noun phrase that names a check: "all 9 tests in `auth.py`", "RuboCop", "`go vet ./...`"."""

import re
from functools import cache, lru_cache
from itertools import pairwise

from sayso.claims.parse import lexicon
from sayso.claims.parse.assertion import CI_CHECK, HOOKS_CHECK, ClaimKind, Subject
from sayso.claims.parse.lexicon import EXCEPTIONS, PREPOSITIONS, get_token, has_any, remove_words, split_words
from sayso.claims.parse.tokens import Tokens, get_code, parse_count, parse_number, parse_path
from sayso.paths.classification import is_prose
from sayso.programs.classification import classify_command
from sayso.programs.tools import get_language_names, is_language_task_runner, list_tools

_MAX_MODIFIER_COUNT = 6
_TEST_NAME = re.compile(r"(?:^|[/:_.])(?:tests?|spec)(?:[_./]|$)|^Test[A-Z_]")
_QUANTIFIERS = lexicon.UNIVERSALS | split_words("both none rest most some")
_SUBSET_WORDS = split_words(
    "new added relevant related affected targeted focused these those both two three four five six updated "
    "corresponding associated specific regression failing previously other rest remaining most some several its their"
)
_NEUTRAL_WORDS = split_words(
    "existing current final latest last local automated production release strict static fix change changes code "
    "package packages crate crates module modules file files total passing green own available original pre-existing"
)
# Words that never name a scope.
_STOP_WORDS = lexicon.DETERMINERS | PREPOSITIONS | lexicon.ADVERBS | lexicon.AUXILIARIES | lexicon.ENTIRE
_STOP_WORDS |= lexicon.CHECK_SUFFIXES | _NEUTRAL_WORDS | _SUBSET_WORDS | EXCEPTIONS | {lexicon.TICK}
_POSTMODIFIER_OPENERS = PREPOSITIONS | EXCEPTIONS | split_words("i we that marked tagged covering related added you")


@cache
def _get_tool_subjects() -> dict[str, Subject]:
    subjects = {}
    for language, tool in list_tools():
        for name in (tool.command, *tool.aliases.split()):
            # "The Django test suite" does not say which command ran it.
            is_language_tests = name.endswith(" test") and name.removesuffix(" test") in get_language_names()
            if name in lexicon.CHECK_NOUNS or name in lexicon.SUITES or is_language_tests:
                continue
            if tool.kind:
                subjects[name] = Subject(ClaimKind(tool.kind), tool.command, language)
            else:
                subjects[name] = Subject(ClaimKind.FORMAT, command=tool.command)
    return subjects


@lru_cache(maxsize=1024)
def parse_check_name(token: str, previous: str = "") -> Subject | None:
    """Return the check that `token` names, alone or with the `previous` token, as in "go vet"."""
    code = get_code(token)
    if tool := _get_tool_subjects().get(f"{previous} {token}") or _get_tool_subjects().get(code or token):
        return tool
    if token in lexicon.CHECK_NOUNS or code in ("test", "lint", "build", "typecheck"):
        kind = lexicon.CHECK_NOUNS[code or token]
        return Subject(kind, is_all="suite" in token, is_compile_check=token.startswith("compil"))
    if token in ("fmt", "format", "formatting", "formatter"):
        return Subject(ClaimKind.FORMAT)
    if token == "checks":
        return Subject(ClaimKind.CHECKS)
    if code.endswith("/...") and " " not in code:  # a Go package pattern
        directory = code.removesuffix("...").strip("./")
        return Subject(ClaimKind.TEST, scope=(directory,) if directory else (), is_all=True)
    if token in ("tox", "nox") or re.fullmatch(r"(?!\[).* .*|\./.*|make|tox|nox|rake", code):
        return _parse_command(code or token)
    if re.fullmatch(r"[a-z-]+(?::[a-z0-9-]+)+", code) and (kinds := classify_command(f"npm run {code}").kinds):
        return Subject(ClaimKind(kinds[0]), command=code)  # a task name without its runner
    if _TEST_NAME.search(code) and not is_prose(code):
        return Subject(ClaimKind.TEST, scope=(parse_path(token) or code,))
    return None


def _parse_command(command: str) -> Subject | None:
    classification = classify_command(command)
    if classification.kinds:
        return Subject(ClaimKind(classification.kinds[0]), language=classification.language, command=command)
    if classification.is_formatter:
        return Subject(ClaimKind.FORMAT, command=command)
    if classification.task or (command.startswith("git ") and "--check" in command):
        return Subject(ClaimKind.CHECKS, language=classification.language, command=command)
    return None


def parse_other_check(tokens: Tokens) -> Subject | None:
    """Return the check of no known kind that `tokens` name: CI, git hooks, "the schema check", "`nix flake check`"."""
    phrase = remove_words(tokens[: lexicon.find_index(tokens, PREPOSITIONS)], lexicon.ADVERBS | {lexicon.TICK})
    names = [token for token in remove_words(phrase, lexicon.DETERMINERS) if parse_count(token) is None]
    # "The health check" is a part of the product.
    if not names or len(phrase) > 7 or has_any(phrase, lexicon.AUXILIARIES | {"i", "we", "that", "health"}):
        return None
    if len(names) == 1 and re.fullmatch(r"[\w.][^()=<>{}]*[ :/-][^()<>{}]*", get_code(names[0])):
        return Subject(ClaimKind.CHECKS, command=get_code(names[0]), is_ambiguous=True)
    if phrase[-1] not in lexicon.OTHER_CHECK_NOUNS and not phrase[-1].endswith(("lint", "check")):
        return None
    if has_any(phrase, "ci actions pr github required pipeline buildkite circleci"):
        return CI_CHECK
    if has_any(phrase, "hook hooks pre-commit pre-push lint-staged husky lefthook"):
        return HOOKS_CHECK
    return Subject(ClaimKind.CHECKS, scope=tuple(get_code(name) or name for name in names), is_ambiguous=True)


def parse_subject(tokens: Tokens) -> Subject | None:
    """Return the check that `tokens` name as the grammatical subject of a verb that follows them."""
    return _find_check(tokens, as_subject=True)


def find_mentioned_check(tokens: Tokens) -> Subject | None:
    """Return the first check named anywhere in `tokens`."""
    return _find_check(tokens, as_subject=False)


def parse_bare_name(tokens: Tokens) -> Subject | None:
    """Return the check that `tokens` name, if they contain no verb."""
    return None if any(map(_is_verb, remove_words(tokens, _SUBSET_WORDS))) else parse_subject(tokens)


def _find_check(tokens: Tokens, *, as_subject: bool) -> Subject | None:
    for index, (previous, token) in enumerate(pairwise(("", *tokens))):
        head = parse_check_name(token, previous)
        if head is None:
            continue
        start, end = _find_phrase_start(tokens, index), _find_phrase_end(tokens, index)
        if parse_check_name(get_token(tokens, end), token) and (as_subject or not head.command):
            continue  # it modifies the next name, as in "Jest tests"
        subject = _apply_modifiers(head, tokens[start:index])
        if token == "types" and subject.scope:
            continue  # "hook types" are no type check
        if as_subject and not _is_grammatical_subject(tokens, start, end):
            continue
        trailing_count = _parse_trailing_count(tokens[end:])
        if trailing_count is not None and head.kind == ClaimKind.TEST:
            return subject._replace(test_count=trailing_count)  # "full suite 1233 passed"
        if tokens[end - 1] == "files":
            return subject._replace(test_count=None, is_subset=True)  # "6 test files"
        if token == "suites" and subject.test_count:
            return subject._replace(test_count=None)
        return apply_postmodifiers(subject, tokens[end:])
    return None


def _is_grammatical_subject(tokens: Tokens, start: int, end: int) -> bool:
    """Return whether `tokens[start:end]` is neither the object of a preposition nor followed by another noun."""
    if end < len(tokens) and tokens[end] not in _POSTMODIFIER_OPENERS and _parse_trailing_count(tokens[end:]) is None:
        return False
    if get_token(tokens, start - 1) == "with":  # "with tests passing", "it is done with all tests passing"
        return start == 1 or (tokens[start] == "all" and has_any(tokens[:start], lexicon.AUXILIARIES))
    return get_token(tokens, start - 1) not in PREPOSITIONS


def _parse_trailing_count(tokens: Tokens) -> int | None:
    rest = remove_words(tokens, lexicon.ADVERBS)
    return parse_count(rest[0]) if len(rest) == 1 and rest[0][0].isdigit() else None


def _find_phrase_start(tokens: Tokens, head_index: int) -> int:
    start = head_index
    while start > 0 and head_index - start < _MAX_MODIFIER_COUNT:
        token, previous = tokens[start - 1], get_token(tokens, start - 2)
        if token == "of" and (previous in _QUANTIFIERS or parse_number(previous.removesuffix("%")) is not None):
            start -= 2
            continue
        is_participle = token in _SUBSET_WORDS or token in _NEUTRAL_WORDS or previous in lexicon.DETERMINERS
        is_before_determiner = tokens[start] in lexicon.DETERMINERS and token not in _QUANTIFIERS | EXCEPTIONS
        if token in PREPOSITIONS or token == "that" or is_before_determiner or (_is_verb(token) and not is_participle):
            break
        start -= 1
    return start


def _find_phrase_end(tokens: Tokens, head_index: int) -> int:
    end = head_index + 1
    while get_token(tokens, end) in lexicon.CHECK_SUFFIXES:
        end += 1
    return end + 1 if tokens[head_index] in ("test", "spec") and get_token(tokens, end) == "files" else end


def _is_verb(token: str) -> bool:
    """Return whether `token` is a verb, or a pronoun that implies one."""
    if token in get_language_names() or token in lexicon.CHECK_SUFFIXES or token in ("with", "to"):
        return False
    is_listed = token in lexicon.AUXILIARIES or token in lexicon.LINKING_VERBS or token in ("i", "we", "wrote")
    return is_listed or token.endswith("ed")


def _parse_scope(token: str) -> str:
    return parse_path(token) or get_code(token) or token


def _apply_modifiers(subject: Subject, modifiers: Tokens) -> Subject:
    for previous, token in pairwise(("", *modifiers)):
        subject = _apply_modifier(subject, token, previous)
    is_subset = has_any(modifiers, _SUBSET_WORDS - {"remaining"}) or has_any(modifiers[:1], "this a my")
    is_package = has_any(modifiers, "package crate module") and not subject.scope
    is_both_suites = subject.is_all and "both" in modifiers and subject.test_count is None
    if has_any(modifiers, EXCEPTIONS):
        subject = subject._replace(test_count=None, scope=(), has_exceptions=True)
    return subject._replace(
        is_all=subject.is_all or has_any(modifiers, lexicon.UNIVERSALS),
        is_entire=has_any(modifiers, lexicon.ENTIRE) and not is_package,
        is_subset=is_package or (is_subset and not is_both_suites),
        is_single_package=is_package and not is_subset,
    )


def _apply_modifier(subject: Subject, token: str, previous: str) -> Subject:
    if (count := parse_count(token)) is not None:
        return subject._replace(test_count=count) if subject.test_count is None else subject
    if token in get_language_names():
        return subject._replace(language=get_language_names()[token])
    is_generic = subject.kind == ClaimKind.CHECKS
    if token.startswith(("pre-commit", "pre-push")) and not is_generic:
        return subject._replace(is_run_by_hook=True)
    if (check := parse_check_name(token, previous)) and not check.scope:
        return subject._replace(
            kind=check.kind if is_generic else subject.kind,
            tool=check.tool,
            language=check.language or subject.language,
            command=subject.command or check.command,
        )
    if token == "type" and is_generic:
        return subject._replace(kind=ClaimKind.TYPES)
    if token in _STOP_WORDS or token.endswith("%") or is_language_task_runner(token):
        return subject
    return subject._replace(scope=(*subject.scope, _parse_scope(token)))


def apply_postmodifiers(subject: Subject, tokens: Tokens) -> Subject:
    """Narrow or widen `subject` by the `tokens` that follow it: "in `auth.py`", "across the repo", "except one"."""
    if has_any(tokens, EXCEPTIONS):
        return subject._replace(has_exceptions=True)
    if not subject.qualifier and has_any(tokens, "with under both"):
        subject = subject._replace(qualifier=" ".join(tokens))
    command = next((check.command for check in map(parse_check_name, tokens) if check and check.command), "")
    if command and not subject.command and subject.kind in (*classify_command(command).kinds, ClaimKind.CHECKS):
        return subject._replace(command=command)
    if has_any(tokens[:2], "i we added related that individually separately isolation"):
        return subject._replace(is_subset=True)
    index = lexicon.find_index(tokens, "in for under from within across of covering on")
    return subject if index is None else _apply_location(subject, tokens[index + 1 :])


def _apply_location(subject: Subject, location: Tokens) -> Subject:
    if has_any(location, lexicon.UNIVERSALS) and "files" in location:
        if any(map(str.isalpha, remove_words(location, _STOP_WORDS | {"test", "spec", "source"}))):
            return subject._replace(is_subset=True)  # "across all 7 timeline test files"
    if has_any(location, lexicon.ENTIRE | lexicon.UNIVERSALS | {"board", "both"}):
        return subject._replace(is_entire=True)
    names = remove_words(location[:4], _STOP_WORDS | {"machine", "end", "side", "seconds"})
    scope = [name for name in map(_parse_scope, names) if not name[:1].isdigit()]
    if not scope and has_any(location, "this that these changed"):
        return subject._replace(is_subset=True)
    return subject._replace(scope=(*subject.scope, *scope))
