"""Distinguish commits that a pull or a branch switch brought in from commits that were created locally."""

from sayso.tree.git import run_git

_COMMITTING_ACTIONS = ("commit", "cherry-pick", "revert", "am", "rebase")


def get_current_branch(root: str) -> str:
    return run_git(root, "symbolic-ref", "-q", "HEAD", ok=(0, 1)).decode(errors="replace").strip()


def find_newest_upstream_commit(root: str, start: str, branch: str, since: int) -> str | None:
    """Return the newest commit in `start..HEAD` that was not created locally after the timestamp `since`.

    `start` and `branch` are what HEAD was at that time.
    """
    commits = map(str.split, _read_git_lines(root, "log", "--topo-order", "--format=%H %ct", "HEAD", f"^{start}"))
    unpublished = set(_read_git_lines(root, "rev-list", "HEAD", "--not", start, "--remotes"))
    reflog = _read_git_lines(root, "reflog", "--format=%H %gs")
    local_commits = {row.partition(" ")[0] for row in reflog if _is_commit_entry(row)}
    for commit, commit_time in commits:
        if int(commit_time) < since or not (commit in local_commits or commit in unpublished):
            return commit
    if get_current_branch(root) != branch:
        merge_base = run_git(root, "merge-base", start, "HEAD", ok=(0, 1)).decode().strip()
        return merge_base if merge_base and merge_base != start else None
    return None


def _is_commit_entry(row: str) -> bool:
    action = row.partition(" ")[2].partition(":")[0]
    only_moves_head = action.endswith(("(start)", "(finish)", "(abort)"))
    return not only_moves_head and (action.startswith(_COMMITTING_ACTIONS) or "(pick)" in action or "Merge made" in row)


def _read_git_lines(root: str, *args: str) -> list[str]:
    return run_git(root, *args).decode(errors="replace").splitlines()
