"""Paths in another worktree than the session's own: one nested inside it, or a directory beside it."""

import re

_NESTED = r"(?:\.[\w-]+/)?\.?worktrees/[^/]+"
_WORKTREE = re.compile(rf"(?:{_NESTED}|(?:\.\./)+(?:[^/]*worktrees/)?[^/]+)(?=/|$)")


def get_worktree(path: str) -> str:
    """Return the worktree that contains `path`, which is relative to the session's root; "" for the session's own."""
    match = _WORKTREE.match(path)
    return match[0] if match else ""


def strip_worktree(path: str) -> str:
    return path.removeprefix(get_worktree(path)).lstrip("/")


def are_different_worktrees(path: str, directory: str) -> bool:
    """Whether a write to `path` cannot affect a run in `directory`."""
    write_worktree, run_worktree = get_worktree(path), get_worktree(directory)
    # If the host does not record the shell's directory, `cd web` then `cd ../server` seems to leave the repo.
    return write_worktree != run_worktree and bool(write_worktree or not run_worktree.startswith("../"))
