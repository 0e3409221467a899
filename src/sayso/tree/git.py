"""Run git without modifying the user's index."""

import os
from collections.abc import Mapping

from sayso.errors import SaysoError
from sayso.tree.child import ChildProcess

# A file-system monitor is a program named in the repo's settings, and hooks must not run such programs.
_GIT_ARGV = ("git", "-c", "core.quotepath=off", "-c", "core.fsmonitor=false")
# As `env`, this unsets what a git hook exports, which would lead a command in another repo back to the user's.
UNSET_REPO_VARIABLES = dict.fromkeys(
    ("GIT_DIR", "GIT_COMMON_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY")
)


class GitError(SaysoError):
    def __init__(self, message: str, stderr: str = "") -> None:
        super().__init__(message)
        self.stderr = stderr


def start_git(root: str, *args: str, env: Mapping[str, str | None] | None = None) -> ChildProcess:
    merged = {**os.environ, "GIT_OPTIONAL_LOCKS": "0", "LC_ALL": "C", **(env or {})}
    environment = {key: value for key, value in merged.items() if value is not None}
    try:
        return ChildProcess([*_GIT_ARGV, "-C", root, *args], environment)
    except FileNotFoundError:
        raise SaysoError("git is not on PATH; install it, as sayso reads repos and patches through it") from None


def finish_git(process: ChildProcess, *, stdin: bytes = b"", ok: tuple[int, ...] = (0,)) -> bytes:
    status, stdout, stderr = process.finish(stdin)
    if status not in ok:
        message = stderr.decode(errors="replace").strip()
        raise GitError(f"git failed: {message or f'exit status {status}'}", message)
    return stdout


def run_git(
    root: str, *args: str, stdin: bytes = b"", ok: tuple[int, ...] = (0,), env: Mapping[str, str | None] | None = None
) -> bytes:
    """Return git's standard output, or raise GitError if its exit status is not in `ok`. None in `env` unsets."""
    return finish_git(start_git(root, *args, env=env), stdin=stdin, ok=ok)


def split_paths(output: bytes) -> list[str]:
    """Split the NUL-terminated `output` of `-z`."""
    return os.fsdecode(output).split("\0")[:-1]


def is_repo(root: str) -> bool:
    return os.path.lexists(f"{root}/.git")


def require_repo(root: str) -> None:
    if not is_repo(root):
        raise SaysoError(f"{root} is not a git repository, so there is no earlier tree to compare with; run `git init`")


def resolve_commit(root: str, revision: str) -> str | None:
    """None if there is no such commit, as for HEAD in a new repo."""
    output = run_git(root, "rev-parse", "-q", "--verify", "--end-of-options", f"{revision}^{{commit}}", ok=(0, 1))
    return output.decode().strip() or None


def find_merge_base(root: str, revision: str) -> str:
    """Return the merge base of HEAD and `revision`. The error says how to fetch missing history."""
    require_repo(root)
    base = resolve_commit(root, revision)
    merge_base = run_git(root, "merge-base", base, "HEAD", ok=(0, 1)).decode().strip() if base else ""
    if merge_base:
        return merge_base
    if not revision or revision.startswith("-"):
        raise SaysoError(f"the base `{revision}` is no name of a branch or commit; give one such as origin/main")
    branch = revision.removeprefix("origin/")
    fetch_spec = f"origin +{branch}:refs/remotes/origin/{branch}"
    if run_git(root, "rev-parse", "--is-shallow-repository").strip() == b"true":
        raise SaysoError(
            f"this clone is shallow and does not reach the base `{revision}`; "
            f"run `git fetch --unshallow {fetch_spec}`, "
            "or check out with `fetch-depth: 0` (GitHub) or `GIT_DEPTH: 0` (GitLab)"
        )
    if base:
        raise SaysoError(f"HEAD and the base `{revision}` share no history")
    raise SaysoError(
        f"the base `{revision}` is not in this clone; run `git fetch {fetch_spec}` and use origin/{branch}"
    )
