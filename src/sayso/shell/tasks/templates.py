"""What just, mise and Task share: `{{ ... }}` placeholders, and scripts with a shebang."""

lazy from collections.abc import Callable

from sayso.shell.syntax import MAX_LENGTH, UNKNOWN


def render_template(template: str, evaluate: Callable[[str], str]) -> str:
    """Replace each `{{ expression }}` in `template` with `evaluate(expression)`."""
    text, *segments = template.split("{{")
    for segment in segments:
        expression, closer, suffix = segment.partition("}}")
        text += evaluate(expression.strip(" -")) + suffix if closer else "{{" + segment
        if len(text) > MAX_LENGTH:
            return UNKNOWN
    return text


def is_shell(script: str) -> bool:
    """Whether `script` has no shebang, or one that names a shell."""
    if not script.startswith("#!"):
        return True
    shebang = script[2:].partition("\n")[0]
    return any(path.rpartition("/")[2] in ("sh", "bash", "zsh", "dash", "ksh") for path in shebang.split())
