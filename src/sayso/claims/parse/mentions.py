"""Find files and commits that a sentence names without a direct assertion, as in "**Cart page** (`cart.tsx`)"."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from sayso.claims.parse.assertion import ClaimKind, Mention
from sayso.claims.parse.clauses import Clause
from sayso.claims.parse.lexicon import EARLIER, EDIT_VERBS, NEGATIONS, UNTOUCHED_WORDS, has_any, split_words
from sayso.claims.parse.tokens import get_code, parse_commit_id, parse_path

_EDIT_WORDS = EDIT_VERBS | split_words("new changes reverted restored converted")
_REFERENCE_WORDS = split_words("like see per match matches matching mirroring against reads uses imports calls than")
_FILE_NAME = re.compile(r"(?=.*[./])(?:[\w.@$~+\[\]()-]*/)*[\w.@$+\[\]()-]*\w")


def find_mentions(text: str, clauses: Sequence[Clause], *, opens_item: bool) -> Iterator[Mention]:
    reports_edit = any(clause.is_report and clause.has_any(_EDIT_WORDS) for clause in clauses)
    for index, clause in enumerate(clauses):
        is_untouched = has_any((*clause.tokens, *clause.next.tokens[:2]), UNTOUCHED_WORDS)
        if not clause.is_report or is_untouched or clause.has_any(EARLIER):
            continue
        for previous, token in pairwise(("", *clause.tokens)):
            if token in NEGATIONS:
                break
            if commit_id := parse_commit_id(token):
                yield Mention(ClaimKind.COMMITTED, text, commit_id)
            elif previous not in _REFERENCE_WORDS and not clause.has_any("not") and (path := _parse_file_name(token)):
                yield Mention(ClaimKind.CHANGED, text, path, reports_edit or (opens_item and index == 0))


def _parse_file_name(token: str) -> str:
    """Accept any extension, unlike `parse_path`, since a mention counts only if that file was written."""
    name = re.split(r"[:#]", get_code(token) or token, maxsplit=1)[0]
    return parse_path(token) or (name if _FILE_NAME.fullmatch(name) else "")
