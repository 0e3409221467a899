"""The directories outside the repo that any command may write."""

import os

lazy from sayso.paths.wildcards import matches_wildcard

_TEMP_DIRECTORIES = (
    "/tmp", "/var/tmp", "/private/tmp", "/private/var/tmp", "/private/var/folders", "/var/folders", "/dev/shm",
)  # fmt: skip
# Where agent hosts keep plans and memory, below the home directory.
_HOST_NOTES = (
    ".claude/plans/*", ".claude/todos/*", ".claude/agent-memory/*", ".claude/projects/*/memory/*", ".codex/memories/*",
    ".gemini/tmp/*/plans/*", ".gemini/tmp/*/memory/*", ".copilot/session-state/*/plan.md/",
    ".copilot/session-state/*/files/*", ".cursor/plans/*", ".local/share/opencode/plans/*",
)  # fmt: skip


def is_scratch(path: str, root: str) -> bool:
    """Return whether `path`, with its links resolved, is in a temp directory or among an agent host's notes.

    If the repo `root` or the home directory is itself in a temp directory, the repo's siblings and the contents of the
    home directory are excluded.
    """
    if _is_inside(path, root):
        return False
    home_directory = os.path.realpath(os.path.expanduser("~"))
    if path.startswith(home_directory + "/"):
        relative_path = path.removeprefix(home_directory + "/")
        if any(matches_wildcard(pattern, relative_path + "/") for pattern in _HOST_NOTES):
            return True
    temp_directories = list(_TEMP_DIRECTORIES)
    if user_temp_directory := os.environ.get("TMPDIR"):
        temp_directories.append(os.path.realpath(user_temp_directory))
    nearest = max((directory for directory in temp_directories if _is_inside(path, directory)), key=len, default="")
    if not nearest:
        return False
    excluded = (os.path.dirname(root), home_directory)
    return not any(directory.startswith(nearest + "/") and _is_inside(path, directory) for directory in excluded)


def _is_inside(path: str, directory: str) -> bool:
    return f"{path}/".startswith(f"{directory}/")
