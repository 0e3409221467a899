"""The syntax tree that the parser builds, and the limits on the size of its input."""

lazy from typing import Any, Literal

from sayso.errors import SaysoError

type Part = tuple[int, Any, bool]  # kind, value, and whether it is quoted
type Word = list[Part]
type Field = list[tuple[str, bool]]  # an expanded word: its substrings, and whether each is quoted
type NodeKind = Literal[
    "simple", "sequence", "background", "chain", "pipeline", "negation", "group", "subshell",
    "if", "while", "for", "case", "arm", "function", "test",
]  # fmt: skip

MAX_LENGTH = 1_000_000  # characters in one string, heredoc bodies included
MAX_TOKENS = 50_000  # words and expansions in one string
MAX_DEPTH = 40  # groups, substitutions and calls nested in one another
MAX_COMMANDS = 5_000  # simple commands interpreted, counting each loop iteration
MAX_WORDS = 2_000  # words that one word may expand to; more give UNKNOWN
MAX_ITERATIONS = 100  # values of a `for` loop that are interpreted individually

# No shell word can contain a NUL, so it represents text that is only known at run time.
UNKNOWN = "\0"
FIND_RESULT = UNKNOWN + "\1"  # a path that `find` prints; the pattern of its name follows
DOWNLOADED = UNKNOWN + "\2"  # text from the network

# The kinds of `Part`. OPAQUE is arithmetic or an extended glob, which is never evaluated.
TEXT, PARAMETER, SUBSTITUTION, PROCESS_IN, PROCESS_OUT, OPAQUE, ARRAY = range(7)


class ShellError(SaysoError):
    """A string that is not valid shell."""


class LimitError(ShellError):
    """A string that exceeds one of the limits."""


class Redirect:
    """For a heredoc, `target` is its body."""

    def __init__(self, descriptor: str, operator: str, target: Word) -> None:
        self.descriptor = descriptor
        self.operator = operator
        self.target = target


class Node:
    """One construct. What `words` and `children` hold depends on `kind`:

    simple           words: assignments, then the command and its arguments
    sequence         children: run one after another
    background       children: the one that `&` follows
    chain            children: joined by `operators`, each `&&` or `||`
    pipeline         children: its stages
    negation, group, subshell    children: the body
    if               children: condition, body, condition, body, ... and perhaps a last body for `else`
    while            children: condition, body. `until` is parsed as `while`
    for              text: the variable; words: its values; children: the body
    case             words: the subject; children: arms, whose words are patterns and whose child is the body
    function         text: the name; children: the body
    test             words: those of `[[ ]]` or `(( ))`
    """

    def __init__(self, kind: NodeKind, *children: Node, words: list[Word] | None = None, text: str = "") -> None:
        self.kind = kind
        self.children = children
        self.words = words or []
        self.text = text
        self.operators: list[str] = []
        self.redirects: list[Redirect] = []


def is_unquoted_text(part: Part) -> bool:
    return part[0] == TEXT and not part[2]


def get_literal_text(word: Word) -> str:
    """Return the text of `word`, or "" if it has quotes or expansions."""
    return word[0][1] if len(word) == 1 and is_unquoted_text(word[0]) else ""


def is_name(text: str) -> bool:
    return text.isascii() and text.isidentifier()


def get_assigned_name(word: Word) -> str:
    """Return `NAME`, `NAME+` or `NAME[0]` if `word` is an assignment, and otherwise ""."""
    if not word or not is_unquoted_text(word[0]):
        return ""
    name, equals, _ = word[0][1].partition("=")
    if "[" in name and not equals and any(kind == TEXT and "]=" in value for kind, value, _ in word[1:]):
        equals = "="
    return name if equals and is_name(name.removesuffix("+").partition("[")[0]) else ""


def format_for_display(text: str) -> str:
    """Replace the markers of unknown text with printable characters."""
    return text.replace(FIND_RESULT, "**/").replace(DOWNLOADED, UNKNOWN).replace(UNKNOWN, "…")


def quote_argument(argument: str) -> str:
    """Return `argument` as it would be typed in a shell."""
    if argument and all(char.isalnum() or char in "@%+=:,./-_\0" for char in argument):
        return argument
    return "'" + argument.replace("'", "'\\''") + "'"
