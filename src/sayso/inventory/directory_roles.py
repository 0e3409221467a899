"""The role that a directory's name or `.gitattributes` suggests for the projects below it.

These names are broader than those of `classify_path`, because they apply only to a directory with its own manifest:
`src/templates/` contains real source, but `templates/vue/package.json` is no live project.
"""

import re
from typing import NamedTuple

from sayso.inventory.candidates import Role
from sayso.languages.artefacts import is_install_directory
from sayso.tree.base import Tree

# The patterns match a name in lower case, with `-` between words.
DECISIVE_NAMES = {
    Role.VENDORED: r"(.*-)?vendor(ed|s)?|(third|3rd)-?party(-.*)?|extern(al|als)?|jspm-packages|venv",
    Role.FIXTURE: r"(.*-)?fixtures?(-.*)?|.*test-?(data|cases?|files|assets|projects?|apps?|resources|suite)|"
    r"mocks?|snapshots?|golden|playgrounds?|dummy(-.*)?",
    Role.EXAMPLE: r"(.*-)?(examples?|samples?)|(examples?|samples?|demos?|templates?)(-.*)?|.*-templates?|.*\{\{.*|"
    r"starters?|tutorials?|cookbooks?|snippets|showcases?|boilerplates?|scaffolds?|sandbox(es)?|exercises",
    Role.GENERATED: r"(.*-)?generated(-.*)?|dist|.*egg-info",
}
# Live projects also use these names, so other evidence can override them.
AMBIGUOUS_NAMES = {
    Role.FIXTURE: r"(.*-)?(tests?|e2e|specs?|bench(es|marks?)?|evals?)|(tests?|e2e)-.*|"
    r"testing|integration|fuzz.*|perf(-.*)?|resources|stubs?",
    Role.VENDORED: r"deps",
    Role.GENERATED: r"gen|build|out|target|packaging",
}
_ROLE_BY_ATTRIBUTE = {"linguist-vendored": Role.VENDORED, "linguist-generated": Role.GENERATED}


class RoleHint(NamedTuple):
    role: Role
    directory: str  # a glob, if it comes from `.gitattributes`


def find_hint(directory: str, patterns: dict[Role, str]) -> RoleHint | None:
    """Return the hint of the outermost segment of `directory` that matches one of `patterns`."""
    segments = directory.split("/")
    for depth, segment in enumerate(segments, 1):
        name = re.sub(r"[-_. ]+", "-", segment.lower()).strip("-")
        roles = [role for role, pattern in patterns.items() if re.fullmatch(pattern, name)]
        if roles or is_install_directory(segment):
            return RoleHint(roles[0] if roles else Role.VENDORED, "/".join(segments[:depth]))
    return None


def read_attribute_hints(tree: Tree) -> list[RoleHint]:
    """Only patterns for whole directories count: repos also mark lockfiles as generated."""
    hints = []
    for line in (tree.read_text(".gitattributes") or "").splitlines():
        pattern, *attributes = line.split() or [""]
        names = (attribute.removesuffix("=true") for attribute in attributes)
        roles = [_ROLE_BY_ATTRIBUTE[name] for name in names if name in _ROLE_BY_ATTRIBUTE]
        directory = re.sub(r"(/\*+)+$", "", pattern)
        if roles and directory != pattern and directory.strip("*/") and not pattern.startswith("#"):
            hints.append(RoleHint(roles[0], directory.lstrip("/")))
    return hints
