"""Git queries. Each starts a process, so callers use one only when it can prevent a wrong decision."""

from sayso.errors import SaysoError
from sayso.state import POLICY_FILE, SHARED_LEDGER_FILE
from sayso.tree.git import run_git


def is_absent_from_head(root: str, path: str) -> bool:
    return _read_git_output(root, "ls-tree", "HEAD", "--", path) == ""


def is_ignored(root: str, path: str) -> bool:
    return bool(_read_git_output(root, "check-ignore", "--", path, path + "/"))


def list_branches(directory: str) -> list[str]:
    """Return the names that `git checkout` accepts, so a remote branch has no remote prefix."""
    refs = _read_git_output(directory, "for-each-ref", "--format=%(refname)", "refs/heads", "refs/remotes") or ""
    return [ref.split("/", 2 if ref.startswith("refs/heads/") else 3)[-1] for ref in refs.split()]


def list_untracked_policy_files(root: str) -> list[str]:
    output = _read_git_output(root, "ls-files", "--others", "--exclude-standard", "--", POLICY_FILE, SHARED_LEDGER_FILE)
    return (output or "").split()


def _read_git_output(directory: str, *arguments: str) -> str | None:
    """Return git's stdout, or None if it fails."""
    try:
        return run_git(directory, *arguments).decode(errors="replace")
    except SaysoError, OSError, ValueError:
        return None
