"""Wildcard matching for the before-tool hook, which cannot afford to import `fnmatch` and `re`."""

_POSIX_CLASSES = {
    "[:alpha:]": "a-zA-Z",
    "[:digit:]": "0-9",
    "[:alnum:]": "a-zA-Z0-9",
    "[:upper:]": "A-Z",
    "[:lower:]": "a-z",
}


def matches_wildcard(pattern: str, text: str) -> bool:
    """Return whether all of `text` matches the shell `pattern`, in which `*` also matches `/`.

    Only the last `*` backtracks, so the time is at most quadratic.
    """
    if "[:" in pattern:
        for class_name, members in _POSIX_CLASSES.items():
            pattern = pattern.replace(class_name, members)
    pattern_index = text_index = 0
    backtrack: tuple[int, int] | None = None
    while text_index < len(text):
        if pattern.startswith("*", pattern_index):
            pattern_index += 1
            backtrack = (pattern_index, text_index + 1)
        elif next_index := _match_character(pattern, pattern_index, text[text_index]):
            pattern_index, text_index = next_index, text_index + 1
        elif backtrack:
            pattern_index, text_index = backtrack
            backtrack = (pattern_index, text_index + 1)
        else:
            return False
    return not pattern[pattern_index:].strip("*")


def _match_character(pattern: str, index: int, character: str) -> int:
    """Return the end of the token at `index` if it matches `character`, otherwise 0."""
    token = pattern[index : index + 1]
    if token == "\\":
        return index + 2 if pattern.startswith(character, index + 1) else 0
    if token == "[":
        is_negated = pattern.startswith(("!", "^"), index + 1)
        start = index + 2 if is_negated else index + 1
        end = pattern.find("]", start + 1)  # A leading `]` is a member.
        if end > 0:
            return end + 1 if _is_in_class(pattern[start:end], character) != is_negated else 0
    return index + 1 if token in ("?", character) else 0


def _is_in_class(members: str, character: str) -> bool:
    dashes = [index for index in range(1, len(members) - 1) if members[index] == "-"]
    if any(members[index - 1] <= character <= members[index + 1] for index in dashes):
        return True
    return any(member == character and index not in dashes for index, member in enumerate(members))
