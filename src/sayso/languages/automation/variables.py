"""The env keys and secrets that a script, a Compose file or a workflow requires."""

import re
from collections.abc import Iterator

from sayso.languages import automation
from sayso.languages.core.facts import EnvAccess, EnvUse, Reference, ReferenceKind
from sayso.languages.core.resolution import Resolution
from sayso.paths.globs import ends_with_glob
from sayso.tree.base import Tree

_REQUIRED_EXPANSION = r"(?<![$\\])\$\{([A-Z][A-Z\d_]*):?\?"
_SOURCE_COMMAND = r"(?m)(?:^|[;&] )\s*(?:source|\.|eval) "


def find_required_keys(path: str, text: str) -> Iterator[EnvUse]:
    """Yield each `${KEY:?}`, unless the script sets the key itself or sources a file that may set it."""
    is_script = path.endswith(automation.SOURCES)
    if "?" not in text or not (is_script or ends_with_glob(path, automation.COMPOSE_FILES)):
        return
    code = _strip_comments(text)
    if is_script and re.search(_SOURCE_COMMAND, code):
        return
    for key, line in _find_matches(_REQUIRED_EXPANSION, code):
        if not is_script or not re.search(rf"\b{key}:?=(?!\"?\$\{{{key}:?\?)|\b(?:read|for)\b.*\s{key}\b", code):
            yield EnvUse(key, line, EnvAccess.REQUIRED)


def find_secret_references(path: str, text: str) -> Iterator[Reference]:
    if "secrets." in text and ends_with_glob(path, automation.GITHUB_FILES):
        for name, line in _find_matches(r"(?<![\w./-])secrets\.(\w+)(?=[^{}\n]*\}\})", _strip_comments(text)):
            if name.upper() != "GITHUB_TOKEN":
                yield Reference(ReferenceKind.ENV, name, line)


def resolve_secret(tree: Tree, path: str, name: str) -> Resolution:
    for other_path in tree.search([f"secrets.{name}"], automation.GITHUB_FILES):
        references = find_secret_references(other_path, tree.read_text(other_path) or "")
        if other_path != path and any(reference.subject == name for reference in references):
            return Resolution.found(other_path)
    reason = "no other workflow uses this secret, and only the repo's settings can show that it exists"
    return Resolution.unknown(reason)


def _strip_comments(text: str) -> str:
    return re.sub(r"(?m)(?:^|[ \t])#.*", "", text)


def _find_matches(pattern: str, text: str) -> Iterator[tuple[str, int]]:
    for line_number, line in enumerate(text.split("\n"), 1):
        yield from ((name, line_number) for name in re.findall(pattern, line))
