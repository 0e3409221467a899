"""Word sets that several modules share, and functions to search tokens for them. Tool names are in `programs`."""

from collections.abc import Iterable, Sequence, Set
from functools import cache
from itertools import filterfalse

from sayso.claims.parse.assertion import ClaimKind

type Words = Set[str] | str  # a string is a space-separated set


@cache
def split_words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _to_set(words: Words) -> Set[str]:
    return split_words(words) if isinstance(words, str) else words


def has_any(tokens: Iterable[str], words: Words) -> bool:
    return not _to_set(words).isdisjoint(tokens)


def find_index(tokens: Sequence[str], words: Words) -> int | None:
    word_set = _to_set(words)
    return next((index for index, token in enumerate(tokens) if token in word_set), None)


def remove_words(tokens: Iterable[str], words: Words) -> tuple[str, ...]:
    return tuple(filterfalse(_to_set(words).__contains__, tokens))


def get_token(tokens: Sequence[str], index: int) -> str:
    """Return the token at `index`, or "" if `index` is negative or past the end."""
    return tokens[index] if 0 <= index < len(tokens) else ""


# Tokens that replace a check mark, a cross mark and quoted text.
TICK, CROSS, QUOTATION = "<tick>", "<cross>", "<quotation>"

# Grammar
DETERMINERS = split_words("the a an my our your its their this that these those all every each both any no some")
PREPOSITIONS = split_words(
    "in inside within into for of from across under with without on at against via using by to about around "
    "including like as per through during over"
)
EXCEPTIONS = split_words("except excepting excluding besides apart aside barring minus")
AUXILIARIES = split_words("is are was were be been being has have had do does did am got get gets")
ADVERBS = split_words(
    "now still also again all both already just currently finally then too locally here fully completely indeed "
    "successfully cleanly consistently reliably correctly properly today actually therefore first subsequently "
    "deliberately intentionally purposely manually"
)
NEGATIONS = split_words("not never no none neither nor nothing unable hardly")
FIRST_PERSON = split_words("i we")
MODALS = split_words(
    "will would should could might may can must shall ought need needs going hopefully probably likely presumably "
    "maybe perhaps supposed please let seem seems appear appears theory theoretically"
)
FACTIVE_VERBS = split_words("verified confirmed checked ensured validated seen")  # their complement is a fact
EARLIER = split_words("earlier previously originally initially formerly beforehand baseline yesterday prior")
UNIVERSALS = split_words("all every each")
LIST_CONJUNCTIONS = split_words(", and plus or")
LABEL_CONJUNCTIONS = split_words(": → (")

# Checks and their outcomes
CHECK_NOUNS = {
    **dict.fromkeys(split_words("test tests spec specs suite suites testsuite examples testing"), ClaimKind.TEST),
    **dict.fromkeys(split_words("subtests sub-tests doctests doc-tests"), ClaimKind.TEST),
    **dict.fromkeys(split_words("build builds compile compilation"), ClaimKind.BUILD),
    **dict.fromkeys(split_words("lint lints linter linters linting"), ClaimKind.LINT),
    **dict.fromkeys(split_words("types typecheck typechecks typechecker typechecking"), ClaimKind.TYPES),
}
CHECK_VERBS = {
    **dict.fromkeys(split_words("builds built compiles compiled compiling"), ClaimKind.BUILD),
    **dict.fromkeys(split_words("typechecks typechecked"), ClaimKind.TYPES),
    **dict.fromkeys(split_words("lints linted"), ClaimKind.LINT),
}
# Nouns that follow a check's name without changing its meaning: "the test run", "the lint step".
CHECK_SUFFIXES = split_words(
    "run runs step job check checks command cases case functions result results status output task target"
)
OTHER_CHECK_NOUNS = split_words(
    "check checks gate gates validation validations validator validators verification verifications tasks targets "
    "job jobs assertions evals scenarios smoke e2e audit scan ci actions hook hooks lint-staged"
)
PASS_VERBS = split_words("pass passes passed passing succeed succeeds succeeded succeeding")
VERDICTS = PASS_VERBS | {"green"}  # unlike "good" or "clean", these can only be the result of a check
PASS_ADJECTIVES = split_words(f"green clean ok okay fine successful success happy good clear satisfied {TICK}")
PASS_ADVERBS = split_words("successfully cleanly went-through")
# Words that only link a check to its outcome: "came back clean", "reports no errors".
LINKING_VERBS = split_words(
    "ran run runs running completed completes finished finishes exited exits came comes come back went goes go "
    "turned stays stay stayed remain remains remained continue continues continued to looks look reports reported "
    "report shows showed show showing found finds gives gave returns returned says produces produced yields ends ended "
    "raises raised flags flagged emits emitted prints printed with there executed up out verified confirmed"
)
ERRORS = split_words(
    "failure failures errors error warnings warning issues offenses offences problems violations complaints findings "
    "failed failing fail fails regressions broke broken"
)
FAILURES = split_words(f"fail fails failed failing failure failures red broken flaky erroring timed hangs {CROSS}")
SKIPS = split_words("skipped skips pending ignored")
ENTIRE = split_words("full whole entire complete repo repository workspace monorepo codebase project everywhere")
# Top-level directories that usually hold a project of their own.
PROJECTS = split_words("frontend backend web client server ui api apps packages services mobile dashboard webapp")
# Suites that a project often excludes from its default run.
SUITES = split_words("unit integration e2e end-to-end system smoke acceptance browser")

# Files
CREATE_VERBS = split_words("created added wrote written generated introduced scaffolded drafted saved")
CHANGE_VERBS = split_words(
    "updated modified edited changed fixed patched refactored rewrote rewritten adjusted tweaked touched extended "
    "expanded clarified corrected reworked revised refreshed simplified implemented documented bumped replaced wired "
    "tightened regenerated amended altered registered switched put extracted split cleaned shortened trimmed"
)
DELETE_VERBS = split_words("deleted removed dropped")
MOVE_VERBS = split_words("renamed moved")
EDIT_VERBS = CREATE_VERBS | CHANGE_VERBS | DELETE_VERBS | MOVE_VERBS
UNTOUCHED_WORDS = split_words("untouched unchanged unmodified alone intact as-is")
WORK_NOUNS = split_words(
    "it them everything all change changes work fix fixes this that both branch code result commit commits"
)
