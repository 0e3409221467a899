"""The paths that only a person may change."""

import os
lazy from collections.abc import Sequence

from sayso.state import POLICY_FILE, SHARED_LEDGER_FILE, STATE_DIRECTORY
lazy from sayso.model.pin import Pin
lazy from sayso.paths.wildcards import matches_wildcard
lazy from sayso.tree.disk import Disk

_ALWAYS_PROTECTED = (POLICY_FILE, SHARED_LEDGER_FILE, STATE_DIRECTORY, ".husky", ".githooks")
# Git's hooks, its configuration, and the history that the baseline depends on.
_IN_GIT_DIRECTORY = ("hooks", "config", "config.worktree", "info", "HEAD", "index", "refs", "packed-refs", "objects")
_HOOK_MANAGER_FILES = (".pre-commit-config.yaml", "lefthook.yml", ".lefthook.yml")  # protected if they run sayso
_USER_GIT_SETTINGS = (".gitconfig", ".config/git/config")


class ProtectedPaths:
    """`settings_paths` are the absolute paths of the agent hosts' hook settings. Matching ignores case, for macOS."""

    def __init__(self, root: str, pin: Pin, disk: Disk, settings_paths: Sequence[str]) -> None:
        home_directory = os.path.realpath(os.path.expanduser("~"))
        self._patterns = [f"{root}/{path}" for path in pin.protected if "*" in path]
        hook_files = [name for name in _HOOK_MANAGER_FILES if "sayso" in (disk.read_text(f"{root}/{name}") or "")]
        repo_paths = (*_ALWAYS_PROTECTED, *hook_files, *pin.protected, *_list_git_paths(root, disk))
        self.paths = [os.path.normpath(os.path.join(root, path)) for path in repo_paths]
        self.paths += [*settings_paths, *(f"{home_directory}/{path}" for path in _USER_GIT_SETTINGS)]
        self.paths += map(disk.resolve_links, _list_linked_paths(self.paths))

    def find_containing(self, path: str) -> str:
        """Return the protected path that equals or contains `path`, or ""."""
        if any(matches_wildcard(pattern, path) for pattern in self._patterns):
            return path
        lowercase_path = path.lower() + "/"
        return next((protected for protected in self.paths if lowercase_path.startswith(protected.lower() + "/")), "")

    def list_below(self, directory: str) -> list[str]:
        """Return the protected paths that exist under `directory`."""
        prefix = directory.lower().rstrip("/") + "/"
        return [path for path in self.paths if path.lower().startswith(prefix) and os.path.lexists(path)]


def _list_git_paths(root: str, disk: Disk) -> list[str]:
    """A linked worktree uses the main repo's hooks, and `core.hooksPath` may point anywhere."""
    linked_directory = (disk.read_text(f"{root}/.git") or "").removeprefix("gitdir:").strip()
    git_directory = os.path.join(root, linked_directory.partition("/worktrees/")[0] or ".git")
    paths = [f"{git_directory}/{name}" for name in _IN_GIT_DIRECTORY]
    if linked_directory:
        paths.append(".git")
    for line in (disk.read_text(f"{git_directory}/config") or "").split("\n"):
        key, _, value = line.partition("=")
        hooks_path = value.strip(' "')
        if key.strip().lower() == "hookspath" and hooks_path not in ("", ".", "/dev/null"):
            paths.append(os.path.expanduser(hooks_path))
    return paths


def _list_linked_paths(paths: list[str]) -> list[str]:
    """Return the `paths` that are links or are in a linked directory, as when settings are kept with dotfiles."""
    linked_directories = set(filter(os.path.islink, set(map(os.path.dirname, paths))))
    # Most of these paths do not exist, and `access` reports that without the cost of an exception.
    return [
        path
        for path in paths
        if os.path.dirname(path) in linked_directories or (os.access(path, os.F_OK) and os.path.islink(path))
    ]
