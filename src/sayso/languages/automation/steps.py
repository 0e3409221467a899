"""The model that every automation file is parsed into: jobs, each a list of steps that run in order."""

import os
from typing import NamedTuple

from sayso.shell.syntax import UNKNOWN

# Directories are absolute, so that the shell parser can follow `cd ..` and `dirname "$0"`.
REPO = "/sayso-repo"
ANYWHERE = "/sayso-anywhere/.1/.2/.3"  # an unknown working directory, deep enough for `cd ../../..`


class Step(NamedTuple):
    line: int
    directory: str
    script: str = ""
    input_paths: tuple[str, ...] = ()  # files or directories that it needs, apart from those in `script`
    mentions: tuple[str, ...] = ()  # text that may contain the names of files that it creates
    output_paths: tuple[str, ...] = ()  # files that it creates, or directories to which it may write anything
    prerequisites: tuple[str, ...] = ()  # other tasks of the same file
    own_path: str = ""  # the script's `$0`
    runs_in_image: bool = False  # the script sees an image's files, which need not be the repo's
    variables: tuple[tuple[str, str], ...] = ()


type Job = list[Step]


def to_absolute_path(path: str) -> str:
    return REPO if path == "." else f"{REPO}/{path}"


def to_repo_path(absolute_path: str) -> str | None:
    """Return `absolute_path` relative to REPO, or None if it is not known to be in the repo."""
    if UNKNOWN in absolute_path or not (absolute_path + "/").startswith(REPO + "/"):
        return None
    return absolute_path.removeprefix(REPO).strip("/") or "."


def to_unanchored_path(absolute_path: str) -> str | None:
    """Return `absolute_path` relative to ANYWHERE or to one of its ancestors, or None. ANYWHERE itself is empty."""
    if UNKNOWN in absolute_path or not absolute_path.startswith(ANYWHERE[: ANYWHERE.index("/", 1)]):
        return None
    segments = os.path.relpath(absolute_path, ANYWHERE).split("/")
    return "/".join(segment for segment in segments if segment not in (".", ".."))
