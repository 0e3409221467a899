"""The text of the findings that analyzers report as data: unresolved references and stale lockfiles."""

from typing import NamedTuple

from sayso.languages.core.facts import LockMismatch, Reference, StaleLock
from sayso.languages.core.resolution import MAX_NEAR_MATCHES, Miss, MissKind, find_near_matches
from sayso.model.verdict import Finding

_MAX_EXCERPT_NAMES = 40
_USE_OR_ADD = "Use one that exists, or add `{name}` in the same change."
_MATCH_DECLARATION = "Use it as it is declared, or change the declaration and its callers in the same change."


class _Template(NamedTuple):
    """Format strings over the fields of a `Miss`."""

    message: str
    advice: str = _USE_OR_ADD
    default_noun: str = ""
    excerpt_label: str = ""  # if empty, the candidates are not listed


_MISS_TEMPLATES = {
    MissKind.PATH: _Template("The {noun} `{name}` does not exist", _USE_OR_ADD, "file", "{owner} contains"),
    MissKind.MODULE: _Template("The {noun} `{name}` does not exist", _USE_OR_ADD, "module", "{owner} contains"),
    MissKind.UNDEFINED: _Template(
        "The {noun} `{name}` is neither defined nor imported in {owner}",
        "Use one that exists, or import or define `{name}` in the same change.",
        "name",
        "In scope",
    ),
    MissKind.MEMBER: _Template("{owner} has no {noun} `{name}`", _USE_OR_ADD, "member", "{owner} has"),
    MissKind.PRIVATE: _Template(
        "`{name}` is private to {owner}", "Use what is public, or make it public in the same change."
    ),
    MissKind.SIGNATURE: _Template("This use of `{name}` does not match its declaration in {owner}", _MATCH_DECLARATION),
    MissKind.PARAMETER: _Template("{owner} has no {noun} `{name}`", _MATCH_DECLARATION, "parameter", "{owner} accepts"),
    MissKind.TASK: _Template("There is no {noun} `{name}` in {owner}", _USE_OR_ADD, "task", "{noun}s"),
    MissKind.UNDECLARED: _Template(
        "No declared {noun} supplies `{name}`",
        "Use what the project already has, or declare the {noun} in {manifest} and refresh any lockfile.",
        "dependency",
        "Declared",
    ),
    MissKind.INDIRECT: _Template("No manifest declares `{name}`; it is available only through {owner}"),
    MissKind.STDLIB: _Template(
        "`{name}` is not in the standard library of {owner}", "Use one that exists, or write it in the same change."
    ),
    MissKind.VERSION: _Template(
        "`{name}` is not in {owner}, which {manifest} targets",
        "Use what {owner} has, or add a version check and a fallback.",
    ),
}
_LOCK_TEMPLATES = {
    LockMismatch.UNLOCKED: "{0.manifest} declares {0.requirement}, but {0.lockfile} has no matching entry.",
    LockMismatch.VERSION: "{0.manifest} declares {0.requirement}, but {0.lockfile} records {0.locked}.",
    LockMismatch.OWN_VERSION: "{0.manifest} gives {0.name} a version other than the {0.locked} in {0.lockfile}.",
    LockMismatch.UNDECLARED: "{0.lockfile} still lists {0.name}, which {0.manifest} does not declare.",
    LockMismatch.CONTENT_HASH: "{0.lockfile} was generated from other dependencies than {0.manifest} declares.",
}


def format_stale_lock(lock: StaleLock) -> str:
    return _LOCK_TEMPLATES[lock.mismatch].format(lock)


def format_miss(miss: Miss) -> str:
    message = _fill_template(_MISS_TEMPLATES[miss.kind].message, miss)
    return f"{message}: {miss.detail}." if miss.detail else f"{message}."


def build_miss_finding(path: str, reference: Reference, miss: Miss) -> Finding:
    """Return the leaf D finding for `reference` in the file `path`."""
    near = find_near_matches(miss.name, miss.candidates) if miss.near is None else miss.near
    return Finding(
        rule=miss.get_rule().value,
        leaf="D",
        path=path,
        line=reference.line,
        subject=miss.subject or reference.subject,
        message=format_miss(miss),
        searched=tuple(dict.fromkeys(miss.searched)),
        near=tuple(dict.fromkeys(near))[:MAX_NEAR_MATCHES],
        excerpt=miss.excerpt or _format_candidates(miss),
        next_move=miss.advice or _fill_template(_MISS_TEMPLATES[miss.kind].advice, miss),
    )


def _format_candidates(miss: Miss) -> str:
    label = _fill_template(_MISS_TEMPLATES[miss.kind].excerpt_label, miss)
    if not label or not miss.candidates:
        return ""
    # Private and hidden names sort last, so that they are the first to be cut.
    names = sorted(set(miss.candidates), key=lambda name: (not name[:1].isalnum(), name))
    ellipsis = ", ..." if len(names) > _MAX_EXCERPT_NAMES else ""
    return f"{label}: {', '.join(names[:_MAX_EXCERPT_NAMES])}{ellipsis}"


def _fill_template(template: str, miss: Miss) -> str:
    noun = miss.noun or _MISS_TEMPLATES[miss.kind].default_noun
    return template.format(name=miss.name, owner=miss.owner, noun=noun, manifest=miss.manifest or "a manifest")
