"""Evaluate npm's version ranges."""

import re

type Interval = tuple[tuple[int, ...], tuple[int, ...]]  # the lowest version inside, and the lowest one above

_COMPARATOR = r"(>=|<=|[<>=^~]|)v?([\dxX*]+(?:\.[\dxX*]+){0,2})"
_MIN_VERSION, _MAX_VERSION = (0, 0, 0), (10**9,)


def satisfies_range(version: str, version_range: str) -> bool | None:
    """Return None if `version` or `version_range` is a prerelease, a tag, a URL or otherwise not comparable."""
    if not re.fullmatch(r"\d+\.\d+\.\d+", version) or _parse_range(version_range) is None:
        return None
    return ranges_intersect(version, version_range)


def ranges_intersect(first_range: str, second_range: str) -> bool:
    """Return True also if either range cannot be parsed."""
    first, second = _parse_range(first_range), _parse_range(second_range)
    if first is None or second is None:
        return True
    return any(max(low, other_low) < min(high, other_high) for low, high in first for other_low, other_high in second)


def _parse_range(version_range: str) -> list[Interval] | None:
    intervals = []
    for alternative in version_range.split("||"):
        alternative = re.sub(r"(\S+) +- +(\S+)", r">=\1 <=\2", alternative)
        comparators = re.sub(r"([<>=^~]) +", r"\1", alternative).split() or ["*"]
        bounds = [_get_bounds(*match.groups()) for text in comparators if (match := re.fullmatch(_COMPARATOR, text))]
        if len(bounds) < len(comparators):
            return None
        intervals.append((max(low for low, _ in bounds), min(high for _, high in bounds)))
    return intervals


def _get_bounds(operator: str, version: str) -> Interval:
    numbers = [int(part) for part in re.split(r"[xX*]", version)[0].split(".") if part]
    if not numbers:
        return _MIN_VERSION, _MAX_VERSION

    def bump_version(index: int) -> tuple[int, ...]:
        return (*numbers[:index], numbers[index] + 1, 0, 0)[:3]

    last_index = len(numbers) - 1
    low, high = (*numbers, 0, 0)[:3], bump_version(last_index)
    return {
        "^": (low, bump_version(next((index for index, number in enumerate(numbers) if number), last_index))),
        "~": (low, bump_version(min(last_index, 1))),
        ">=": (low, _MAX_VERSION),
        ">": (high, _MAX_VERSION),
        "<": (_MIN_VERSION, low),
        "<=": (_MIN_VERSION, high),
    }.get(operator, (low, high))
