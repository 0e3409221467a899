"""File reading for analyzers."""

import os

from sayso.languages.core.facts import ParseError
from sayso.tree.base import Tree


def require_text(tree: Tree, path: str) -> str:
    """Return the text of `path`, or raise `ParseError` if it has none."""
    text = tree.read_text(path)
    if text is None:
        raise ParseError(f"{path} is absent, binary, too large or a link that leaves the repo")
    return text


def read_data_file(module_file: str, name: str) -> str:
    """Return the text of the bundled table `name`, which is in the directory of `module_file` (a `__file__`)."""
    # importlib.resources would cost more to import than a typical patch costs to parse.
    with open(os.path.join(os.path.dirname(module_file), name), encoding="utf-8") as file:
        return file.read()
