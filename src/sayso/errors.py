"""The exception for expected failures."""


class SaysoError(Exception):
    """Input that cannot be judged. The message names the cause and, where there is one, the fix. Exit status 2."""
