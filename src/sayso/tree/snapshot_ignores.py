"""Which existing paths are ignored. git runs only when a name is new or an ignore rule may have changed."""

import os
import time

from sayso.errors import SaysoError
from sayso.paths.tool_output import CACHE_NAMES, TOOL_OUTPUT_NAMES
from sayso.tree.base import iter_ancestors
from sayso.tree.snapshot_stamps import UNSETTLED, compute_settled_stamp, compute_stamp
lazy from sayso.tree.git import UNSET_REPO_VARIABLES, run_git, split_paths

_ABSENT = 0

type _Listings = dict[str, dict[str, tuple[str, ...]]]  # repo prefix -> directory prefix -> ignored names
type _Serialized = tuple[dict[str, int], _Listings]  # with the stamps of the files that the listings depend on


class IgnoreCache:
    """Repos and directories are named by prefix: "" for the root, "vendor/lib/" for a submodule."""

    def __init__(self, root: str, cached: _Serialized | None) -> None:
        watched, listings = cached or ({}, {})
        is_valid = all(_read_stamp(path) == stamp for path, stamp in watched.items())
        self.is_dirty = not is_valid
        self._root = root
        self._watched: dict[str, int] = watched if is_valid else {}
        self._listings: _Listings = listings if is_valid else {}
        self._refreshed_repos: set[str] = set()

    def serialize(self) -> _Serialized:
        return self._watched, self._listings

    def get_ignored_names(self, repo: str, prefix: str) -> tuple[str, ...]:
        """The ignored names directly in a directory. Those of directories end in `/`."""
        if repo not in self._listings:
            self.refresh(repo)
        return self._listings[repo].get(prefix, ())

    def watch(self, path: str) -> None:
        """Invalidate the cache when the file at `path` changes."""
        if path not in self._watched:
            self.is_dirty = True
            try:
                self._watched[path] = compute_settled_stamp(os.stat(path), time.time_ns())
            except OSError:
                self._watched[path] = _ABSENT

    def refresh(self, repo: str) -> None:
        if repo in self._refreshed_repos:
            return
        self._refreshed_repos.add(repo)
        self.is_dirty = True
        repo_root = f"{self._root}/{repo}"
        try:
            paths = self._list_with_git(repo_root) if os.path.lexists(repo_root + ".git") else _list_by_name(repo_root)
        except SaysoError:
            # Ignoring too little makes evidence stale at worst. The next snapshot runs git again.
            self._watched[repo_root] = UNSETTLED
            paths = _list_by_name(repo_root)
        listing: dict[str, list[str]] = {}
        for path in sorted(paths):
            name_start = path.rfind("/", 0, -1) + 1
            listing.setdefault(repo + path[:name_start], []).append(path[name_start:])
        self._listings[repo] = {prefix: tuple(names) for prefix, names in listing.items()}

    def _list_with_git(self, repo_root: str) -> list[str]:
        git_directory, common_directory = _find_git_directories(repo_root)
        config_home = os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config")
        for path in (f"{git_directory}/index", f"{common_directory}/info/exclude", f"{common_directory}/config"):
            self.watch(path)
        for path in (f"{config_home}/git/ignore", f"{config_home}/git/config", os.path.expanduser("~/.gitconfig")):
            self.watch(path)
        output = run_git(repo_root, "config", "--path", "core.excludesFile", ok=(0, 1), env=UNSET_REPO_VARIABLES)
        if excludes_file := output.rstrip(b"\n"):
            self.watch(os.path.join(repo_root, os.fsdecode(excludes_file)))
        excludes = [f"--exclude={name}" for name in sorted(TOOL_OUTPUT_NAMES)]
        arguments = ("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory", *excludes)
        output = run_git(repo_root, *arguments, env=UNSET_REPO_VARIABLES)
        paths = [path for path in split_paths(output) if ".sayso/" not in path]
        # Git also lists a directory that no rule matches if it contains only ignored files, and lists those too.
        parents = {f"{directory}/" for path in paths for directory in iter_ancestors(path.rstrip("/"))}
        return [path for path in paths if path not in parents] + _find_nested_worktrees(repo_root, common_directory)


def _find_git_directories(repo_root: str) -> tuple[str, str]:
    """A work tree's own git directory, and the one that it shares with linked worktrees."""
    git_directory = os.path.join(repo_root, _read_first_line(repo_root + ".git").removeprefix("gitdir: ") or ".git")
    return git_directory, os.path.join(git_directory, _read_first_line(f"{git_directory}/commondir") or ".")


def _find_nested_worktrees(repo_root: str, common_directory: str) -> list[str]:
    """Return the linked worktrees inside `repo_root`, whose files belong to another session."""
    registry = f"{common_directory}/worktrees"
    names = os.listdir(registry) if os.path.isdir(registry) else []
    links = [os.path.join(registry, name, _read_first_line(f"{registry}/{name}/gitdir")) for name in names]
    directories = [os.path.dirname(os.path.realpath(link)) + "/" for link in links if os.path.isfile(link)]
    return [path.removeprefix(repo_root) for path in directories if path.startswith(repo_root) and path != repo_root]


def _list_by_name(repo_root: str) -> list[str]:
    """List tool output by its name, as a fallback when git is unavailable."""
    paths = []
    for directory, subdirectories, names in os.walk(repo_root):
        skipped = [name for name in subdirectories if name in TOOL_OUTPUT_NAMES]
        subdirectories[:] = [name for name in subdirectories if name not in (*skipped, ".git", ".sayso")]
        prefix = os.path.join(directory, "").removeprefix(repo_root)
        paths += [f"{prefix}{name}/" for name in skipped] + [prefix + name for name in names if name in CACHE_NAMES]
    return paths


def _read_first_line(path: str) -> str:
    try:
        with open(path, "rb") as file:
            return os.fsdecode(file.readline(4096)).rstrip("\r\n")
    except OSError:
        return ""


def _read_stamp(path: str) -> int:
    try:
        return compute_stamp(os.stat(path))
    except OSError:
        return _ABSENT
