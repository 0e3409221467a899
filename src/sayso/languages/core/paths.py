"""Resolve the file paths that code refers to: found, possibly created by a build, or missing."""

import posixpath
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from sayso.languages.core.facts import Reference, ReferenceKind
from sayso.languages.core.resolution import Miss, MissKind, Resolution, find_near_matches
from sayso.tree.base import Tree, get_basename, get_parent, iter_ancestors, join_path

FROM_FILE, FROM_WORKING_DIRECTORY = "<file>", "<cwd>"
MAY_BE_BUILT = Resolution.unknown("it is ignored by git or is outside the repo, so a build or a person may supply it")
DEPENDS_ON_WORKING_DIRECTORY = Resolution.unknown("it depends on the working directory of the program")
_SCRIPT_PATTERNS = ("*.sh", "*Makefile", "*justfile", "*Dockerfile*", "*.yml", "*.yaml")


class AnchoredPath(NamedTuple):
    """A path in source code, relative to `anchor`: FROM_FILE, FROM_WORKING_DIRECTORY or one that a language defines."""

    anchor: str
    path: str  # FROM_FILE starts at the source file itself, so that file's directory is `..`

    def join(self, *parts: str) -> AnchoredPath:
        return AnchoredPath(self.anchor, posixpath.normpath(posixpath.join(self.path, *parts)))

    @property
    def is_repo_relative(self) -> bool:
        """False for an absolute path, a URL or a pattern."""
        return not re.search(r"^[/~|]|[:*{$\\\n]", self.path)

    def to_reference(self, line: int) -> Reference:
        return Reference(ReferenceKind.PATH, re.sub(r"^(\.\./)+", "", self.path), line, self)

    def list_candidates(self, source_path: str) -> list[str]:
        """Return the repo paths that this may mean in the file `source_path`, outermost first."""
        if self.anchor == FROM_FILE:
            return [join_path(source_path, self.path)]
        return [join_path(directory, self.path) for directory in reversed(list(iter_ancestors(source_path)))]


def find_existing_path(tree: Tree, paths: Sequence[str]) -> str | None:
    return next((path for path in paths if tree.is_file(path) or tree.is_directory(path)), None)


def resolve_path(tree: Tree, paths: Sequence[str], miss: Miss) -> Resolution:
    """Resolve a reference that any of the repo paths `paths` would satisfy. `miss` describes it if none does."""
    existing_path = find_existing_path(tree, paths)
    return Resolution.found(existing_path) if existing_path else resolve_absent_path(tree, paths, miss)


def resolve_absent_path(tree: Tree, paths: Sequence[str], miss: Miss) -> Resolution:
    """As `resolve_path`, for a caller whose own search found none of `paths`."""
    if any(map(tree.may_contain, paths)):
        return MAY_BE_BUILT
    return Resolution.missing(add_path_context(tree, paths, miss))


def add_path_context(tree: Tree, paths: Sequence[str], miss: Miss) -> Miss:
    """Return `miss` with the searched `paths`, the entries of the nearest directory, and similar paths."""
    path = _get_likeliest_path(tree, paths)
    name = get_basename(path)
    directory = next(filter(tree.is_directory, iter_ancestors(path)), ".")
    siblings = tree.list_children(directory)
    absent_segment = posixpath.relpath(f"/{path}", f"/{directory}").partition("/")[0]
    similar_paths = [join_path(directory, sibling) for sibling in find_near_matches(absent_segment, siblings)]
    near = miss.near or (*tree.find_by_name(name)[:2], *similar_paths)
    return miss._replace(owner=f"{directory}/", searched=miss.searched or paths, candidates=siblings, near=near)


def _get_likeliest_path(tree: Tree, paths: Sequence[str]) -> str:
    return next((path for path in paths if tree.is_directory(get_parent(path))), paths[0])


def resolve_anchored_path(
    tree: Tree, anchored: AnchoredPath, paths: Sequence[str], suffix: str, may_create: Callable[[str], bool]
) -> Resolution:
    """Resolve a file that interpreted code reads, whose candidate repo paths are `paths`.

    `may_create` tells whether a source file, one whose name ends in `suffix`, may create that file at run time.
    """
    name = get_basename(anchored.path)
    existing_path = find_existing_path(tree, paths)
    if not existing_path and anchored.anchor != FROM_FILE:
        existing_path = next((path for path in tree.find_by_name(name) if path.endswith(f"/{anchored.path}")), None)
    if existing_path:
        return Resolution.found(existing_path)
    if not paths:
        return Resolution.unknown("it may belong to an installed package")
    expected_path = _get_likeliest_path(tree, paths)
    resolution = resolve_absent_path(tree, paths, Miss(MissKind.PATH, expected_path, subject=expected_path))
    if resolution.is_missing:
        for path in tree.search([name], [f"*{suffix}", *_SCRIPT_PATTERNS]):
            if not path.endswith(suffix) or may_create(path):
                return Resolution.unknown(f"{path} may create it", resolution.miss)
    return resolution


def resolve_runtime_path(tree: Tree, source_path: str, path_text: str) -> Resolution:
    """Resolve `path_text`, which the compiled file `source_path` opens from an unknown working directory."""
    if path_text.startswith(("/", "~")) or set(path_text) & set(":\\{$*"):
        return Resolution.found()
    paths = [join_path(directory, path_text) for directory in iter_ancestors(source_path)]
    paths = [path for path in paths if not path.startswith("..")]
    if existing_path := find_existing_path(tree, paths):
        return Resolution.found(existing_path)
    tail = join_path(path_text).replace("../", "")
    # A bare or hidden name is as likely to be a file that the program's user supplies.
    if "/" not in tail or tail.startswith(".") or any(path.endswith(f"/{tail}") for path in tree.paths):
        return DEPENDS_ON_WORKING_DIRECTORY
    return resolve_absent_path(tree, paths, Miss(MissKind.PATH, path_text)) if paths else MAY_BE_BUILT
