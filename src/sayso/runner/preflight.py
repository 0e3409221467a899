"""The state of a work tree before anything runs in it."""

import contextlib
import os
from typing import TypedDict

import psutil

from sayso.state import STATE_DIRECTORY
from sayso.tree.git import is_repo, resolve_commit, run_git
from sayso.tree.snapshot import Snapshot

MAX_LISTED = 200  # entries in each list of a verdict or a run record


class ProcessWithOpenFiles(TypedDict):
    pid: int
    name: str
    paths: list[str]


class PreflightFacts(TypedDict):
    head: str | None
    status: list[str]
    ignored: list[str]
    env_files: list[str]
    holders: list[ProcessWithOpenFiles]


def collect_preflight_facts(root: str, snapshot: Snapshot) -> PreflightFacts:
    status = run_git(root, "status", "--porcelain=v1").decode(errors="replace").splitlines() if is_repo(root) else []
    env_files = snapshot.list_env_files()
    ignored = sorted(snapshot.list_ignored_paths(), key=lambda path: path not in env_files)
    return {
        "head": resolve_commit(root, "HEAD") if is_repo(root) else None,
        "status": status[:MAX_LISTED],
        "ignored": ignored[:MAX_LISTED],
        "env_files": env_files[:MAX_LISTED],
        "holders": _find_processes_with_open_files(root)[:MAX_LISTED],
    }


def format_preflight_notes(facts: PreflightFacts) -> list[str]:
    """Describe the state that can affect a run without appearing in a diff."""
    ignored = [path for path in facts["env_files"] if path in facts["ignored"]]
    notes = [f"{path} is present though git ignores it, so runs here may depend on it" for path in ignored]
    for process in facts["holders"]:
        notes.append(f"{process['name']} (process {process['pid']}) holds {', '.join(process['paths'])} open")
    return notes


def _find_processes_with_open_files(root: str) -> list[ProcessWithOpenFiles]:
    """Return the other processes, among those this user may inspect, that have a file under `root` open."""
    own_pids = {os.getpid(), *(parent.pid for parent in psutil.Process().parents())}
    processes: list[ProcessWithOpenFiles] = []
    for process in psutil.process_iter():
        with contextlib.suppress(psutil.Error, OSError):
            paths = {file.path.removeprefix(f"{root}/") for file in process.open_files()}
            tree_paths = sorted(path for path in paths if not path.startswith(("/", ".git/", f"{STATE_DIRECTORY}/")))
            if tree_paths and process.pid not in own_pids:
                processes.append({"pid": process.pid, "name": process.name(), "paths": tree_paths[:5]})
    return processes
