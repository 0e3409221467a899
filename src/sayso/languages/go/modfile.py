"""Parse go.mod and go.work, which share one syntax."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from sayso.languages.core.facts import ParseError
from sayso.tree.base import get_parent

_TOKEN = re.compile(r'"[^"]*"|`[^`]*`|//.*|=>|[()]|[^\s()]+?(?=//|=>|[\s()]|$)')


class Requirement(NamedTuple):
    module: str
    version: str
    line: int
    is_indirect: bool


class Replacement(NamedTuple):
    module: str
    version: str  # "" replaces every version
    target: str
    target_version: str  # "" if the target is a directory
    line: int
    base_directory: str  # what a directory target is relative to


class Manifest:
    def __init__(self, path: str, text: str) -> None:
        self.path = path
        self.directory = get_parent(path)
        self.module = ""  # stays "" for go.work
        self.requirements: list[Requirement] = []
        self.replacements: list[Replacement] = []
        self.uses: list[tuple[str, int]] = []  # the directory and line of each `use`
        minors = {"go": 16, "toolchain": 0}
        for line, verb, arguments, comment in _iter_directives(text):
            if verb == "module":
                self.module = arguments[0]
            elif verb in minors and (version := re.match(r"(?:go)?1\.(\d+)", arguments[0])):
                minors[verb] = int(version[1])
            elif verb == "use":
                self.uses.append((arguments[0], line))
            elif verb == "require":
                if len(arguments) != 2:
                    raise ParseError(f"line {line} is not a module and a version")
                self.requirements.append(Requirement(arguments[0], arguments[1], line, "indirect" in comment))
            elif verb == "replace":
                if "=>" not in arguments[1:-1]:
                    raise ParseError(f"line {line} is not `module => target`")
                arrow = arguments.index("=>")
                old = arguments[0], "".join(arguments[1:arrow])
                new = arguments[arrow + 1], "".join(arguments[arrow + 2 :])
                self.replacements.append(Replacement(*old, *new, line, self.directory))
        self.oldest_minor, self.newest_minor = minors["go"], max(minors.values())


parse_manifest = lru_cache(maxsize=64)(Manifest)


def _iter_directives(text: str) -> Iterator[tuple[int, str, list[str], str]]:
    """Yield the line, verb, arguments and trailing comment of each directive, with blocks expanded."""
    block_verb = ""
    for line, line_text in enumerate(text.split("\n"), 1):
        tokens = _TOKEN.findall(line_text)
        comment = tokens.pop() if tokens and tokens[-1].startswith("//") else ""
        tokens = [token.strip('"`') for token in tokens]
        if not tokens or tokens[1:] == ["(", ")"]:
            continue
        if block_verb and tokens == [")"]:
            block_verb = ""
        elif block_verb:
            yield line, block_verb, tokens, comment
        elif len(tokens) < 2 or not re.fullmatch(r"[a-z]+", tokens[0]):
            raise ParseError(f"line {line} is not a directive")
        elif tokens[1] == "(":
            block_verb = tokens[0]
        else:
            yield line, tokens[0], tokens[1:], comment
    if block_verb:
        raise ParseError(f"the {block_verb} block is never closed")
