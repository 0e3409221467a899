"""Split prose into sentences of tokens. Words are lowercased; code spans and paths keep their case, in backticks."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from sayso.claims.parse.lexicon import CROSS, FAILURES, QUOTATION, TICK, split_words

type Tokens = Sequence[str]

TICK_MARKS = "✅✔✓☑🟢"
CROSS_MARKS = "❌✗✘✖🔴⛔"
_PENDING_MARKS = "⬜☐🔲⏳⏭"
_TOKEN = re.compile(
    r"""(?P<code>`[^`]{1,400}`)
    |(?P<quotation>"[^"]{1,400}"|“[^”]{1,400}”|~~[^~]{1,400}~~|(?<!\w)'[^']{1,400}'(?!\w)|https?://\S+)
    |(?P<abbreviation>\b(?:e\.g|i\.e|etc|vs)\.|\./\.\.\.)
    |(?P<estimate>(?:~|\b(?i:about|around|over|roughly|nearly)\ )\d[\d,]{0,9}(?=\ )|\b\d[\d,]{0,9}\+(?=\ ))
    |(?P<emphasis>_+(?!\w))
    |(?P<word>(?:\.{0,2}/|~/|\.(?!_\B|_$|_\s))?  # the prefix of a path or dotfile
        \w(?:[\w@+/-]|[.:'](?=[^\W_]|_+[^\W_])|(?<=\d),(?=\d{3}\b)|(?<=/)\.+)*%?)  # with inner punctuation
    |(?P<end>[.!?]+(?=[\s*_)]|$))
    |(?P<arrow>→|->)
    |(?P<label>[:|⇒—\N{EN DASH}]|=>|(?<=\s)(?:--?|=)(?=\s))"""
    rf"|(?P<mark>(?<=\s)/(?=\s)|[,;()&+·•{TICK_MARKS}{CROSS_MARKS}{_PENDING_MARKS}])",
    re.VERBOSE,
)
_MARKS = {
    **dict.fromkeys(_PENDING_MARKS, "not"),
    **dict.fromkeys(TICK_MARKS, TICK),
    **dict.fromkeys(CROSS_MARKS, CROSS),
    **dict.fromkeys("&+", "and"),
    **dict.fromkeys("·•", ";"),
    "/": ",",
}
_CONTRACTIONS = {"ll": "will", "ve": "have", "re": "are", "d": "would", "m": "am"}
_NEGATED_STEMS = {"ca": "can", "wo": "will", "sha": "shall"}
# Each token, and the phrases that it replaces.
_SYNONYMS = {
    **{f"type{verb}": f"type {verb}" for verb in ("check", "checker", "checking")},
    "typechecks": "type checks, types check",
    "checks": "static analysis",
    "hook": "pre-commit hook",
    "hooks": "pre-commit hooks",
    "went-through": "go through, goes through, went through",
    "pushed": "force pushed",
    "changed": "made changes, changes made to",
    "ran": "having run",
    "got": "was able to get, managed to get",
    "seen": "can see",
    "confirmed": "can confirm",
    "ensured": "made sure",
    "as-is": "as is, as it is, as it was, as they were",
    "indeed": "as you asked, as requested, first try",
    "still": "as before",
    "correctly": "as expected",
    "too": "as well",
    "except": "other than, all but",
    "if": "long as",
    "once": "soon as",
    "previously": "used to",
    "initially": "at first, the start",
    "earlier": "at that point, at that time, at that stage, at the time",
    "one": "a single",
    "without": "without a single",
    "not": "not need to, not have to",
    "no": "not one, not a single, not report any, not find any, not show any, not raise any, not flag any, "
    "not produce any",
    "no-longer": "no longer",
    "nothing": "nothing to say, nothing to report, nothing to flag, nothing to complain about",
}
_PHRASES = {tuple(phrase.split()): token for token, phrases in _SYNONYMS.items() for phrase in phrases.split(",")}
_PHRASE_ENDINGS = {phrase[-1] for phrase in _PHRASES}
_REDUNDANT_AFFIX = re.compile(r"(?<=^type)-(?=check)|^force-(?=push)|^re-?(?=(?:ran|run|built|running)$)")
_NUMBER_WORDS = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen "
    "eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety"
)
_NUMBERS: dict[str, int] = dict(zip(_NUMBER_WORDS.split(), (*range(20), *range(20, 100, 10)), strict=True))

_PATH = re.compile(r"(?:[\w.@$~+\[\]()-]*/)*(?P<name>[\w.@$+\[\]-]*)")
_NESTED_FILE = re.compile(r"\.?[a-z][\w-]*/(?:[\w.-]+/)+[\w-]+\.[a-z][a-z0-9]{1,7}")  # a path with any extension
_NOT_A_PATH = re.compile(r"\.\.\.|\$[A-Z_]{2}|^(?i:(?:node|next|vue|nuxt|react|express|three|d3|chart)\.js)$")
_EXTENSIONS = split_words(
    "py pyi js jsx mjs cjs ts tsx vue svelte go rs rb erb rake java kt swift c h cc cpp hpp cs php ex exs sh bash sql "
    "md mdx rst txt json jsonc toml yaml yml ini cfg conf lock xml html css scss proto graphql prisma tf mod sum csv "
    "gemspec gradle ipynb example snap mts cts astro scala kts dart lua zig nix R Rmd jl hs clj erl csproj sln xaml "
    "plist ps1 bat zsh fish hcl tfvars cmake bzl mk tex bib mdc adoc jsonl svg sass ejs hbs haml j2 tmpl templ feature"
)
_FILE_NAME = re.compile(r"(?:Make|Docker|Gem|Rake|Just|Proc)file(?:\.[a-z]+)?|README|CHANGELOG|LICENSE|CODEOWNERS")
_DOTFILE_ENDINGS = ("env", "rc", "ignore", "config", "attributes", "modules", "keep", "version", "versions", "rspec")


class Sentence(NamedTuple):
    text: str
    tokens: tuple[str, ...]
    is_question: bool


def split_sentences(line: str) -> Iterator[Sentence]:
    line = line.replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")
    tokens: list[str] = []
    start = 0
    for match in _TOKEN.finditer(line):
        if match.lastgroup == "end":
            if tokens:
                yield Sentence(line[start : match.end()].strip(), tuple(tokens), "?" in match[0])
            tokens, start = [], match.end()
            continue
        for token in _normalize_match(match):
            tokens.append(token)
            for length in (4, 3, 2) if token in _PHRASE_ENDINGS else ():
                if synonym := _PHRASES.get(tuple(tokens[-length:])):
                    tokens[-length:] = [synonym]
    if tokens:
        yield Sentence(line[start:].strip(), tuple(tokens), False)


def _normalize_match(match: re.Match[str]) -> list[str]:
    text = match[0]
    match match.lastgroup:
        case "word":
            is_test_name = text.startswith("Test") and text[4:5].isupper()
            return [f"`{text}`"] if is_test_name or parse_path(text) else _normalize_word(text.lower().strip("_"))
        case "code":
            return _normalize_code(text[1:-1])
        case "quotation":
            return [text[1:-1] if text[1:-1] in FAILURES else QUOTATION]
        case "arrow":
            return ["→"]
        case "label":
            return [":"]
        case "mark":
            return [_MARKS.get(text, text)]
    return ["example"] if text == "e.g." else []


def _normalize_code(code: str) -> list[str]:
    """Unwrap a quoted test result, and turn `a && b` into two code spans joined by "and"."""
    if re.fullmatch(r"\d+ passed(?:, \d+ \w+)*", code):
        return code.replace(",", " ,").split()
    if re.fullmatch(r"\S+ PASSED", code):
        return [f"`{code.split()[0]}`", "passed"]
    commands = [code] if code.startswith("cd ") else code.split(" && ")
    return [*("and", f"`{command.strip()}`") for command in commands][1:]


def _normalize_word(word: str) -> list[str]:
    word = _REDUNDANT_AFFIX.sub("", word)
    if word in ("readme", "changelog"):
        return [f"`{word.upper()}`"]
    if word.endswith(("-clean", "-only", "lint-free")):
        return word.replace("-free", "-clean").rsplit("-", 1)
    if word.endswith("n't") or word == "cannot":
        return [_NEGATED_STEMS.get(word[:-3], word[:-3]), "not"]
    stem, _, ending = word.partition("'")
    if ending == "s":
        return [stem, "is"] if stem in split_words("it that there here everything what build") else [stem]
    if ending in _CONTRACTIONS:
        return [stem, _CONTRACTIONS[ending]]
    if "/" in word and all(part.isalpha() for part in word.split("/")):
        # In "build/test/clean", "clean" is a task name and not a result.
        return " and ".join(re.sub(r"/clean\b", "", word).split("/")).split()
    return word.split()


def get_code(token: str) -> str:
    """Return the content of a code span, or "" for any other token."""
    return token[1:-1].strip() if token.startswith("`") else ""


@lru_cache(maxsize=1024)
def parse_path(token: str) -> str:
    """Return the file or directory that `token` names, without a line number or anchor, or ""."""
    text = re.split(r"[:#]", get_code(token) or token, maxsplit=1)[0].removeprefix("./")
    match = _PATH.fullmatch(text) if len(text) <= 300 and not _NOT_A_PATH.search(text) else None
    if not match or not text.strip("/."):
        return ""
    name = match["name"]
    stem, _, extension = name.rpartition(".")
    if name.startswith(".") and not stem:
        # A name such as `.card` is more often an extension, a method or a CSS class than a dotfile.
        return text if "/" in text or extension.endswith(_DOTFILE_ENDINGS) else ""
    has_known_extension = stem and extension in _EXTENSIONS and not stem.startswith("_test")
    return text if not name or has_known_extension or _NESTED_FILE.fullmatch(text) or _FILE_NAME.fullmatch(name) else ""


def parse_commit_id(token: str) -> str:
    """Return the commit id that `token` is or starts with, as in `1a2b3c4 Fix the cart`, or ""."""
    first_word = (get_code(token) or token).partition(" ")[0]
    return first_word if re.fullmatch(r"(?=[a-f]*\d)[0-9a-f]{7,40}", first_word) else ""


@lru_cache(maxsize=1024)
def parse_number(token: str) -> int | None:
    tens, _, ones = token.partition("-")
    if tens.endswith("ty") and tens in _NUMBERS and ones in _NUMBERS:
        return _NUMBERS[tens] + _NUMBERS[ones]
    digits = token.replace(",", "")
    return int(digits) if digits.isascii() and digits.isdigit() and len(digits) < 10 else _NUMBERS.get(token)


@lru_cache(maxsize=1024)
def parse_ratio(token: str) -> tuple[int, int] | None:
    numerator, _, denominator = map(parse_number, token.partition("/"))
    return None if numerator is None or denominator is None else (numerator, denominator)


def parse_count(token: str) -> int | None:
    """Return the number in "42", or the numerator in "42/43"."""
    ratio = parse_ratio(token)
    return ratio[0] if ratio else parse_number(token)


def match_tokens(pattern: str, tokens: Tokens) -> re.Match[str] | None:
    """Match the regex `pattern` against all of `tokens`, joined by spaces.

    In the matched text, PATH, COMMIT, CODE, NUMBER or RATIO replaces each token of that type.
    """
    return re.fullmatch(pattern, " ".join(map(_generalize_token, tokens)))


@lru_cache(maxsize=1024)
def _generalize_token(token: str) -> str:
    if parse_path(token):
        return "PATH"
    if parse_commit_id(token):
        return "COMMIT"
    if token.startswith("`"):
        return "CODE"
    if parse_ratio(token):
        return "RATIO"
    return token if parse_number(token) is None else "NUMBER"
