"""Parse the formats of project files: JSON with comments, machine-written YAML, and globs."""

import re
from functools import cache

from sayso.documents import parse_jsonc
from sayso.languages.core.facts import ParseError
from sayso.nested import Table

_YAML_SCALAR = r"""(?:"([^"]*)"|'([^']*)'|([^\s#].*?))"""
_YAML_LINE = rf"(?m)^( *)(- +)?{_YAML_SCALAR}(?::(?: +{_YAML_SCALAR})?)?(?: +#.*| *)$"
_GLOB_TOKEN = r"\*\*/|/\*\*$|\*\*|[?*+@!]\(|\[[^\]]+\]|."
_GLOB_WILDCARDS = {"**/": "(?:.*/)?", "/**": "(?:/.*)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}
_GROUP_ENDS = {"?(": ")?", "*(": ")*", "+(": ")+", "@(": ")", "(": ")", "{": ")", "!(": "))[^/]*"}


def parse_json_object(path: str, text: str) -> Table:
    try:
        data = parse_jsonc(text)
    except ValueError as error:
        raise ParseError(f"{path} is not valid JSON ({error})") from None
    if not isinstance(data, dict):
        raise ParseError(f"{path} does not hold a JSON object")
    return data


def flatten_strings(value: object) -> list[str]:
    """Return every string in the JSON `value`, at any depth, without keys."""
    if isinstance(value, dict | list):
        return [*flatten_strings(item) for item in (value.values() if isinstance(value, dict) else value)]
    return [value] if isinstance(value, str) else []


def parse_yaml_outline(text: str | None) -> Table:
    """Parse the block mappings of simple YAML, much faster than a YAML parser. The items of a list become keys."""
    root: Table = {}
    open_blocks = [(-1, root)]
    for indent, dash, *scalars in re.findall(_YAML_LINE, text or ""):
        depth, key, value = len(indent) + len(dash), "".join(scalars[:3]), "".join(scalars[3:])
        while open_blocks[-1][0] >= depth:
            open_blocks.pop()
        block: Table = {}
        open_blocks[-1][1][key] = value or block
        open_blocks.append((depth, block))
    return root


def find_yaml_block(text: str, key: str, indent: int = 0) -> str | None:
    """Return the lines under the last `key` at `indent`, without parsing the rest of `text`."""
    key_start = max(text.rfind(f"\n{' ' * indent}{quote}{key}{quote}:") for quote in ("", "'", '"'))
    if key_start < 0:
        return None
    body = "\n" + text[key_start + 1 :].partition("\n")[2]
    return re.split(rf"\n {{0,{indent}}}[^ \n]", body, maxsplit=1)[0]


def list_yaml_items(value: object) -> list[str]:
    """Return the items of a block or flow list from `parse_yaml_outline`."""
    if isinstance(value, str):
        return [item.strip(" '\"") for item in value.strip("[]").split(",")]
    return list(value) if isinstance(value, dict) else []


def matches_extglob(pattern: str, path: str) -> bool:
    """Match a glob with `**`, braces, classes and extended groups such as `?(c|m)`."""
    pattern = pattern.removeprefix("./").rstrip("/")
    # Compiling the regex dominates the cost, so first reject a path that lacks a literal segment.
    literals = (segment for segment in pattern.partition("{")[0].split("/")[:-1] if segment.strip("_").isalnum())
    return all(segment in path for segment in literals) and bool(search_js_regex(_translate_glob(pattern), path))


@cache
def _translate_glob(pattern: str) -> str:
    regex = ""
    group_ends: list[str] = []
    for token in re.findall(_GLOB_TOKEN, pattern):
        if token in _GROUP_ENDS:
            regex += "(?:(?!" if token == "!(" else "(?:"
            group_ends.append(_GROUP_ENDS[token])
        elif group_ends and token in ")},|":
            regex += group_ends.pop() if token in ")}" else "|"
        elif len(token) > 2 and token[0] == "[":
            regex += token.replace("[!", "[^")
        else:
            regex += _GLOB_WILDCARDS.get(token) or re.escape(token)
    return f"^(?:{regex})$"


def search_js_regex(pattern: str, text: str) -> re.Match[str] | None:
    """A JavaScript `pattern` that is invalid in Python matches nothing."""
    try:
        return re.search(pattern, text)
    except re.error:
        return None
