"""Globs over paths: `*` stays within a segment, and `**` matches any number of segments.

No regular expression is compiled, because the languages' patterns would add milliseconds to every gate run.
"""

from functools import cache

from sayso.paths.wildcards import matches_wildcard


def matches_glob(pattern: str, path: str) -> bool:
    """Return whether all of `path` matches `pattern`. Empty and `.` segments of `pattern` are ignored."""
    names = path.split("/")
    offsets = {0}  # how many of `names` the segments so far can consume
    for segment in pattern.split("/"):
        if segment == "**" and offsets:
            offsets = set(range(min(offsets), len(names) + 1))
        elif segment not in ("", "."):
            offsets = {index + 1 for index in offsets if index < len(names) and matches_wildcard(segment, names[index])}
    return len(names) in offsets


def ends_with_glob(path: str, patterns: tuple[str, ...]) -> bool:
    """Return whether the last segments of `path` match any of `patterns`, which use only the wildcards `*` and `?`."""
    suffixes, globs = _partition_patterns(patterns)
    if f"/{path}".endswith(suffixes):
        return True
    return any(
        path.endswith(literals[-1]) and all(literal in path for literal in literals) and matches_glob(glob, path)
        for glob, literals in globs
    )


@cache
def _partition_patterns(patterns: tuple[str, ...]) -> tuple[tuple[str, ...], list[tuple[str, list[str]]]]:
    """Split `patterns` into plain suffixes, and globs paired with the literal parts that prefilter them."""
    suffixes, globs = [], []
    for pattern in patterns:
        literals = pattern.replace("?", "*").split("*")
        if literals == [pattern]:
            suffixes.append(f"/{pattern}")
        elif pattern == f"*{literals[-1]}":
            suffixes.append(literals[-1])
        else:
            globs.append((f"**/{pattern}", literals))
    return tuple(suffixes), globs
