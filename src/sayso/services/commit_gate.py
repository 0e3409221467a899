"""Deny a `git commit` whose content has a blocking finding."""

import os
from collections.abc import Sequence

from sayso.model.pin import Pin, is_within
from sayso.model.verdict import Finding
from sayso.programs.invocation import Invocation
from sayso.programs.records import READS, REMOVE
from sayso.services.staged import check_commit
from sayso.shell import UNKNOWN
from sayso.state import find_root
from sayso.text import format_count
from sayso.tree.git import GitError, is_repo, run_git, split_paths

MAX_FINDINGS_SHOWN = 8  # in one denial
MAX_GIT_CALLS = 20  # in one command; with more, it is assumed to commit everything
_ALL_PATHS = [":/"]
_UNSTAGING_SUBCOMMANDS = ("reset", "restore", "rm")


class _SimulatedIndex:
    """How the calls seen so far change the git index."""

    def __init__(self, root: str) -> None:
        self._root = root
        self.added: set[str] = set()  # staged from the work tree
        self.excluded: set[str] = set()  # unstaged, deleted, or left out of the commit
        self._deleted: list[str] = []

    def apply_call(self, call: Invocation, subcommand: str) -> None:
        root = self._root
        self._deleted += _list_removed_paths(root, call)
        if subcommand in ("add", "commit"):
            paths = _list_added_paths(root, call, subcommand)
            self.added |= paths
            self.excluded -= paths
            self.excluded |= {path for path in paths if any(is_within(path, deleted) for deleted in self._deleted)}
        elif subcommand in _UNSTAGING_SUBCOMMANDS and not call.options.has("--soft"):
            pathspecs = [operand for operand in call.operands if operand != "HEAD"]
            paths = _list_files(root, call, pathspecs or _ALL_PATHS, "-co")
            self.added -= paths
            self.excluded |= paths
        # `git commit PATH` leaves out the rest of the index.
        if subcommand == "commit" and call.operands and not call.options.has("-i --include"):
            self.excluded |= _list_files(root, call, _ALL_PATHS, "-c") - _list_files(root, call, call.operands, "-co")


def get_commit_denial_reason(root: str, pin: Pin, calls: Sequence[Invocation]) -> str:
    """Return "" if every commit in `calls` may proceed, given what the calls before it stage and unstage."""
    if not is_repo(root):
        return ""
    subcommands = [_get_git_subcommand(root, call) for call in calls]
    if sum(name in ("add", "commit", *_UNSTAGING_SUBCOMMANDS) for name in subcommands) > MAX_GIT_CALLS:
        stops = check_commit(root, pin, _list_files(root, calls[0], [UNKNOWN], "-mo")).stops
        return _format_denial(stops) if stops else ""
    index = _SimulatedIndex(root)
    for call, subcommand in zip(calls, subcommands, strict=True):
        index.apply_call(call, subcommand)
        if subcommand == "commit":
            findings = [stop for stop in check_commit(root, pin, index.added).stops if stop.path not in index.excluded]
            if findings:
                return _format_denial(findings)
    return ""


def _get_git_subcommand(root: str, call: Invocation) -> str:
    """Return the subcommand if `call` is a git command that modifies this repo, else ""."""
    if call.program.names != ["git"] or call.effect == READS or not call.options.operands:
        return ""
    return call.options.operands[0] if UNKNOWN in call.directory or find_root(call.directory) == root else ""


def _list_removed_paths(root: str, call: Invocation) -> list[str]:
    return [os.path.relpath(path, root) for path, kind in call.writes if kind == REMOVE and UNKNOWN not in path]


def _list_added_paths(root: str, call: Invocation, subcommand: str) -> set[str]:
    """Return the paths that a `git add` or `git commit` call stages from the work tree."""
    options = call.options
    adds_all = options.has("-A --all -u --update --pathspec-from-file" if subcommand == "add" else "-a --all")
    if not call.operands and not adds_all:
        return set()
    adds_untracked = subcommand == "add" and not options.has("-u --update")
    adds_ignored = adds_untracked and options.has("-f --force")
    return _list_files(root, call, call.operands or _ALL_PATHS, "-mo" if adds_untracked else "-m", ignored=adds_ignored)


def _list_files(
    root: str, call: Invocation, pathspecs: list[str], selection_flags: str, *, ignored: bool = False
) -> set[str]:
    """Expand `pathspecs` with `git ls-files`. A pathspec whose value is unknown matches every path."""
    directory = call.directory
    if UNKNOWN in "".join((directory, *pathspecs)) or not os.path.isdir(directory):
        directory, pathspecs = root, _ALL_PATHS
    excludes = () if ignored else ("--exclude-standard",)
    try:
        output = run_git(directory, "ls-files", "-z", "--full-name", selection_flags, *excludes, "--", *pathspecs)
    except GitError:
        return set()  # The command itself will fail on the same pathspec.
    return set(split_paths(output))


def _format_denial(stops: Sequence[Finding]) -> str:
    lines = [f"The commit is refused, for {format_count(len(stops), 'finding')} in what it would hold:"]
    for stop in stops[:MAX_FINDINGS_SHOWN]:
        location = f"{stop.path}:{stop.line}" if stop.line else stop.path
        lines.append(f"- {location} [{stop.rule}] {stop.message} {stop.next_move}".rstrip())
    lines.append("Fix these, or leave their files out with `git restore --staged`. `sayso check` shows the details.")
    return "\n".join(lines)
