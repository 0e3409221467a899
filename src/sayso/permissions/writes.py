"""Check one write against the pin. A `real_path` is absolute with links resolved; a `repo_path` is relative."""

import os
lazy from collections.abc import Sequence

from sayso.model.action import ASK, DENY
from sayso.model.pin import Pin, is_within
from sayso.permissions.decisions import READ_ONLY, UNPINNED, Objection
from sayso.permissions.protected import ProtectedPaths
from sayso.programs.records import EDIT, MAKE_DIRECTORY, PUT, REMOVE, RESTORE, WriteKind
from sayso.shell.syntax import FIND_RESULT, UNKNOWN, format_for_display
lazy from sayso.languages.foreign_files import describe_foreign_file
lazy from sayso.paths.scratch import is_scratch
lazy from sayso.paths.wildcards import matches_wildcard
lazy from sayso.programs.git_queries import is_absent_from_head, is_ignored
lazy from sayso.tree.disk import Disk

MAX_WALKED_ENTRIES = 3_000  # examined to determine what `find` would match
_UNKNOWN_PATH = (ASK, "unknown", "writes a path that is known only when it runs")


class WriteChecker:
    def __init__(self, root: str, pin: Pin, disk: Disk, settings_paths: Sequence[str]) -> None:
        self.root = root
        self.pin = pin
        self.disk = disk
        self.protected = ProtectedPaths(root, pin, disk, settings_paths)
        self.allowed_paths: list[str] = []  # the repo paths whose writes raised no objection
        self._walked_count = 0
        self._ignored_cache: dict[str, bool] = {}

    def check_write(self, path: str, write_kind: WriteKind) -> Objection | None:
        """`path` is absolute, or starts with UNKNOWN."""
        path = path.removesuffix("/...")  # Go's recursive wildcard
        prefix, unknown, suffix = path.partition(UNKNOWN)
        if not prefix.startswith("/") or "/../" in suffix:
            return _UNKNOWN_PATH
        if unknown:
            return self._check_partial_path(prefix, unknown + suffix, write_kind)
        real_path = self.disk.resolve_links(path, follow=write_kind in (EDIT, MAKE_DIRECTORY))
        return self._check_real_path(real_path, write_kind)

    def get_repo_path(self, real_path: str) -> str | None:
        if real_path == self.root:
            return "."
        return real_path[len(self.root) + 1 :] if real_path.startswith(self.root + "/") else None

    def is_task_output(self, path: str, write_kind: WriteKind, *, is_task_granted: bool) -> bool:
        """Outside the write roots, a task may write what git ignores, and a granted task may also create files."""
        real_path = self.disk.resolve_links(path.partition(UNKNOWN)[0])
        repo_path = self.get_repo_path(real_path)
        if is_task_granted and write_kind != REMOVE and (repo_path is None or not os.path.isfile(real_path)):
            return True
        return repo_path is not None and self._is_ignored(repo_path)

    def _is_ignored(self, repo_path: str) -> bool:
        """Parents are queried first, so that one git process serves all the files of an ignored directory."""
        if repo_path not in self._ignored_cache:
            parent = os.path.dirname(repo_path)
            is_parent_ignored = bool(parent) and self._is_ignored(parent)
            self._ignored_cache[repo_path] = is_parent_ignored or is_ignored(self.root, repo_path)
        return self._ignored_cache[repo_path]

    def _check_real_path(self, real_path: str, write_kind: WriteKind) -> Objection | None:
        return self._check_protected(real_path, write_kind) or self._check_scope(real_path, write_kind)

    def _check_protected(self, real_path: str, write_kind: WriteKind) -> Objection | None:
        protected_path = self.protected.find_containing(real_path)
        if not protected_path and write_kind in (PUT, REMOVE):
            protected_path = "".join(self.protected.list_below(real_path)[:1])
        if not protected_path:
            return None
        name = self.get_repo_path(protected_path) or protected_path
        return DENY, "protected", f"changes {name}, which only a person may change. Tell them what you need changed."

    def _check_scope(self, real_path: str, write_kind: WriteKind) -> Objection | None:
        repo_path = self.get_repo_path(real_path)
        if repo_path is not None:
            return self._check_repo_path(repo_path, write_kind)
        replaces_repo = write_kind in (PUT, REMOVE) and self.root.startswith(real_path + "/")
        if is_scratch(real_path, self.root) and not replaces_repo:
            return None
        advice = "Write inside the repo or in a temp directory."
        return DENY, "scope", f"writes {format_for_display(real_path)}, outside the repo. {advice}"

    def _check_repo_path(self, repo_path: str, write_kind: WriteKind) -> Objection | None:
        name = format_for_display(repo_path)
        if not self.pin.pinned:
            return DENY, "unpinned", f"writes {name}. {UNPINNED}"
        if not self.pin.write_roots:
            return DENY, "read-only", f"writes {name}. {READ_ONLY}"
        creates_file = write_kind not in (REMOVE, RESTORE) and not os.path.lexists(f"{self.root}/{repo_path}")
        if creates_file and (description := describe_foreign_file(self.pin, repo_path)):
            return DENY, "stack", f"writes {name}, {description}. Work with the pinned tools."
        if not (self.pin.may_write(repo_path) or self._is_exempt(repo_path, write_kind)):
            predicate = f"writes {name}, outside the write roots ({', '.join(self.pin.write_roots)})"
            advice = "Name paths inside them" if self._contains_write_root(repo_path) else "Keep to them"
            return DENY, "scope", f"{predicate}. {advice}, or ask a person to widen the pin."
        self.allowed_paths.append(name)
        return None

    def _is_exempt(self, repo_path: str, write_kind: WriteKind) -> bool:
        """Outside the write roots, an agent may still create their parents and undo an out-of-scope change."""
        if write_kind == REMOVE and os.path.lexists(f"{self.root}/{repo_path}"):
            return bool(describe_foreign_file(self.pin, repo_path)) and is_absent_from_head(self.root, repo_path)
        return write_kind == RESTORE or (write_kind == MAKE_DIRECTORY and self._contains_write_root(repo_path))

    def _contains_write_root(self, repo_path: str) -> bool:
        return any(is_within(write_root, repo_path) for write_root in self.pin.write_roots)

    def _check_partial_path(self, prefix: str, suffix: str, write_kind: WriteKind) -> Objection | None:
        """Check a path that consists of the known `prefix`, and a `suffix` that starts with UNKNOWN."""
        parent, _, name_prefix = prefix.rpartition("/")
        directory = self.disk.resolve_links(parent or "/")
        if suffix.startswith(FIND_RESULT) and not name_prefix:
            if matches := self._list_find_matches(directory, suffix.removeprefix(FIND_RESULT)):
                objections = [self._check_real_path(path, write_kind) for path in matches]
                return next(filter(None, objections), None)
        if objection := self._check_protected(directory, EDIT):
            return objection
        real_prefix = os.path.join(directory, name_prefix)
        # If the path may or may not be one of these, the decision depends on its unknown part.
        boundaries = [self.root]
        if self.pin.pinned and self.pin.write_roots:
            boundaries += [os.path.normpath(f"{self.root}/{write_root}") for write_root in self.pin.write_roots]
            boundaries += self.protected.list_below(directory)
        if any(boundary.startswith(real_prefix) for boundary in boundaries):
            return _UNKNOWN_PATH
        return self._check_scope(real_prefix + UNKNOWN, write_kind)

    def _list_find_matches(self, directory: str, pattern: str) -> list[str]:
        """Return the paths under `directory` whose names match `pattern`, or [] if there are too many to examine."""
        protected_paths = self.protected.list_below(directory)
        matches = [path for path in protected_paths if matches_wildcard(pattern, os.path.basename(path))]
        repo_path = self.get_repo_path(directory)
        if matches or repo_path is None:
            return matches
        if self.pin.may_write(repo_path):
            return [f"{directory}/{FIND_RESULT}{pattern}"]
        if self._walked_count > MAX_WALKED_ENTRIES:
            return []
        for parent, directories, files in os.walk(directory):
            directories[:] = [name for name in directories if name != ".git"]
            matches += [f"{parent}/{name}" for name in directories + files if matches_wildcard(pattern, name)]
            self._walked_count += len(directories) + len(files)
            if self._walked_count > MAX_WALKED_ENTRIES:
                return []
        return matches
