"""Brace expansion: `a{b,c}` and `{1..3}`."""

from sayso.shell.syntax import MAX_WORDS, TEXT, UNKNOWN, LimitError, get_literal_text
lazy from sayso.shell.syntax import Part, Word

MAX_BRACES = 64  # in one word
_OPEN, _COMMA, _CLOSE = ((TEXT, char, False) for char in "{,}")


def expand_braces(word: Word) -> list[Word]:
    pending = [[piece for part in word for piece in _split_part(part)]]
    if pending[0].count(_OPEN) > MAX_BRACES or len(pending[0]) > MAX_WORDS:
        raise LimitError(f"a word has more than {MAX_BRACES} braces or {MAX_WORDS:,} parts")
    words: list[Word] = []
    while pending:
        parts = pending.pop()
        group = _find_first_group(parts)
        if group is None:
            words.append(parts)
        else:
            start, end, choices = group
            pending += [parts[:start] + choice + parts[end + 1 :] for choice in reversed(choices)]
        if len(words) + len(pending) > MAX_WORDS:
            raise LimitError(f"its braces expand to more than {MAX_WORDS:,} words")
    return words


def _split_part(part: Part) -> Word:
    """Split unquoted text at each brace and comma, which become parts of their own."""
    kind, text, is_quoted = part
    if kind != TEXT or is_quoted:
        return [part]
    for char in "{,}":
        text = text.replace(char, f"\n{char}\n")  # unquoted text never contains a newline
    return [(TEXT, piece, False) for piece in text.split("\n") if piece]


def _find_first_group(parts: Word) -> tuple[int, int, list[Word]] | None:
    """Return the indexes of the braces of the first expandable group, and its alternatives."""
    for start in (index for index, piece in enumerate(parts) if piece == _OPEN):
        nesting = 0
        choices: list[Word] = [[]]
        for end in range(start + 1, len(parts)):
            piece = parts[end]
            if piece == _CLOSE and not nesting:
                alternatives = choices if len(choices) > 1 else _expand_range(get_literal_text(choices[0]))
                if alternatives:
                    return start, end, alternatives
                break
            nesting += (piece == _OPEN) - (piece == _CLOSE)
            if piece == _COMMA and not nesting:
                choices.append([])
            else:
                choices[-1].append(piece)
    return None


def _expand_range(text: str) -> list[Word]:
    """Expand `first..last` or `first..last..step`. Return [] if `text` is no range."""
    if text.count("..") not in (1, 2):
        return []
    first, last, step = [*text.split(".."), "1"][:3]
    is_alphabetic = len(first + last) == 2 and (first + last).isalpha()
    if not all(map(_is_number, [step] if is_alphabetic else [first, last, step])):
        return []
    start, end = (ord(first), ord(last)) if is_alphabetic else (int(first), int(last))
    direction = 1 if start <= end else -1
    numbers = range(start, end + direction, direction * (abs(int(step)) or 1))
    if len(numbers) > MAX_WORDS // 10:
        return [[(TEXT, UNKNOWN, True)]]
    is_padded = any(len(bound) > 1 and bound[0] == "0" for bound in (first, last))
    width = max(len(first), len(last)) if is_padded else 0
    return [[(TEXT, chr(number) if is_alphabetic else str(number).zfill(width), True)] for number in numbers]


def _is_number(text: str) -> bool:
    return text.isascii() and text.removeprefix("-").isdigit() and len(text) < 16
