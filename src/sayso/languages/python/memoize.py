"""A cache with the lifetime of the object that it describes."""

from collections.abc import Callable
from functools import wraps


def memoize[Owner, *Args, Result](function: Callable[[Owner, *Args], Result]) -> Callable[[Owner, *Args], Result]:
    """Like `functools.cache`, but the results are stored on the first argument and freed with it."""
    attribute = f"_cached_{function.__name__}"

    @wraps(function)
    def get_result(owner: Owner, *args: *Args) -> Result:
        results: dict[tuple[*Args], Result] = vars(owner).setdefault(attribute, {})
        if args not in results:
            results[args] = function(owner, *args)
        return results[args]

    return get_result
