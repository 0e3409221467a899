"""Resolve the file names in a diff section to repo paths, whichever prefix they have."""

from sayso.errors import SaysoError
from sayso.tree.patch.draft import Draft
from sayso.tree.patch.unified import Section, unquote

_NULL_DEVICE = "/dev/null"


def resolve_section_paths(section: Section, draft: Draft) -> tuple[str | None, str | None]:
    """Return the source and target paths. The source of a new file and the target of a deleted one are None."""
    fields = section.fields
    for operation in ("rename", "copy"):
        if f"{operation} from" in fields and f"{operation} to" in fields:
            return draft.require_path(fields[f"{operation} from"]), draft.require_path(fields[f"{operation} to"])
    path = draft.require_path(_parse_git_header_name(section.git_header) or _infer_name(section, draft))
    only_adds = bool(section.hunks) and all(hunk.start == 0 for hunk in section.hunks)
    created = "new file mode" in fields or section.creates or (only_adds and not draft.get_mode(path))
    deleted = "deleted file mode" in fields or section.deletes
    return None if created else path, None if deleted else path


def _parse_git_header_name(header: bytes) -> str | None:
    """The header repeats one name, so the right space to split at is the one that makes both halves agree."""
    middle = len(header) // 2
    candidates = range(max(middle - 40, 0), min(middle + 40, len(header)))
    for index in sorted(candidates, key=lambda index: abs(index - middle)):
        if header[index : index + 1] == b" ":
            old, new = unquote(header[:index]), unquote(header[index + 1 :])
            if old == new:
                return new
            if _strip_prefix(old) == _strip_prefix(new):
                return _strip_prefix(new)
    return None


def _infer_name(section: Section, draft: Draft) -> str:
    """Infer the path from the `---` and `+++` lines, preferring a name that exists."""
    old, new = section.old, section.new
    names = [name for name in (new, old) if name and name != _NULL_DEVICE]
    if not names:
        raise SaysoError("the patch has a part that names no file")
    if len(names) == 2 and old != new and not old.startswith("/") and _strip_prefix(old) == _strip_prefix(new):
        return _strip_prefix(new)
    if not section.creates:
        for name in (*names, *map(_strip_prefix, names)):
            if (path := draft.resolve_name(name)) and draft.get_mode(path):
                return path
    return _strip_conventional_prefix(names[0], draft)


def _strip_conventional_prefix(name: str, draft: Draft) -> str:
    first = name.partition("/")[0]
    is_prefix = first in ("a", "b") or (first in ("new", "old") and not draft.base.is_directory(first))
    return _strip_prefix(name) if is_prefix else name


def _strip_prefix(name: str) -> str:
    first, slash, rest = name.partition("/")
    return rest if slash and first not in ("", "..") else name
