"""Two trees, and the files that differ between them."""

from collections.abc import Collection, Iterable, Mapping
from itertools import product
from typing import NamedTuple

from sayso.model.verdict import FileChange
from sayso.tree.base import Tree, get_basename
from sayso.tree.views import CommitTree, IndexTree

type _LineSets = dict[str, frozenset[bytes]]
_MAX_COMPARED_PAIRS = 10_000
_RENAME_SIMILARITY = 0.5


class Change(NamedTuple):
    before: Tree
    after: Tree
    files: tuple[FileChange, ...]
    baseline: str = ""  # a description of `before`
    ignored: tuple[str, ...] = ()  # new paths that git ignores
    opaque: tuple[str, ...] = ()  # binary files that a patch changes without giving their content
    excludes_user_edits: bool = False  # whether a person's earlier edits are known to be left out


def get_stored_change(before: CommitTree, after: CommitTree | IndexTree, baseline: str = "") -> Change:
    paths = {path for path, _ in before.entries.items() ^ after.entries.items()}
    return Change(before, after, pair_files(before, after, paths), baseline)


def pair_files(
    before: Tree, after: Tree, paths: Collection[str], renamed: Mapping[str, str] | None = None
) -> tuple[FileChange, ...]:
    """Classify each of `paths` as added, deleted, modified or renamed. `renamed` maps new paths to old ones."""
    old = {path for path in paths if before.get_mode(path)}
    new = {path for path in paths if after.get_mode(path)}
    sources = {
        target: source for target, source in (renamed or {}).items() if source in old - new and target in new - old
    }
    sources |= _detect_renames(before, after, old - new - set(sources.values()), new - old - set(sources))
    files = [FileChange(sources.get(path, path if path in old else None), path) for path in new]
    files += [FileChange(path, None) for path in old - new - set(sources.values())]
    return tuple(sorted(files, key=lambda file: file.path))


def _detect_renames(before: Tree, after: Tree, deleted: set[str], added: set[str]) -> dict[str, str]:
    """Map `added` paths to the `deleted` paths that share most of their lines."""
    if not deleted or not added:
        return {}
    old, new = _read_line_sets(before, deleted), _read_line_sets(after, added)
    pairs = _iter_candidate_pairs(old, new)
    scored = ((_compute_similarity(old[source], new[target]), source, target) for source, target in pairs)
    sources: dict[str, str] = {}
    used_sources: set[str] = set()
    for _, source, target in sorted((row for row in scored if row[0] >= _RENAME_SIMILARITY), reverse=True):
        if target not in sources and source not in used_sources:
            sources[target] = source
            used_sources.add(source)
    return sources


def _iter_candidate_pairs(old: _LineSets, new: _LineSets) -> Iterable[tuple[str, str]]:
    """Pair all paths or, if there are too many to compare, only those with the same base name and lines."""
    if len(old) * len(new) <= _MAX_COMPARED_PAIRS:
        return product(old, new)
    old_paths = {(get_basename(path), lines): path for path, lines in old.items()}
    keys = ((target, (get_basename(target), lines)) for target, lines in new.items())
    return ((old_paths[key], target) for target, key in keys if key in old_paths)


def _compute_similarity(old_lines: frozenset[bytes], new_lines: frozenset[bytes]) -> float:
    return len(old_lines & new_lines) / max(len(old_lines), len(new_lines))


def _read_line_sets(tree: Tree, paths: set[str]) -> _LineSets:
    return {path: frozenset(data.splitlines()) for path in paths if (data := tree.read(path))}
