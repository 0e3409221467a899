"""Scan the repo, show what it holds, and after one confirmation write sayso.toml and install the hosts' hooks.

It is safe to run again: an existing sayso.toml is never changed, and other tools' hooks are kept.

examples:
  sayso init
  sayso init --yes --host claude --host codex
  sayso init --remove --host gemini    take out one host's hooks
  sayso init --remove                  take out the hooks, sayso.toml and .sayso/, with a backup
"""

import argparse
import os
import shutil
import sys
import textwrap
from pathlib import Path

from sayso.cli.inputs import confirm
from sayso.cli.output import print_result
from sayso.config.baseline import add_to_baseline
from sayso.config.load import load_pin
from sayso.errors import SaysoError
from sayso.hosts import HOST_NAMES, backup, install
from sayso.inventory.describe import format_inventory
from sayso.inventory.policy import generate_policy
from sayso.inventory.scan import Inventory, scan_tree
from sayso.model.pin import Pin
from sayso.reporters.escaping import escape_control_characters
from sayso.state import POLICY_FILE, SHARED_LEDGER_FILE, STATE_DIRECTORY
from sayso.tree.git import is_repo
from sayso.tree.views import WorkTree

_QUESTION = "Make these changes?"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--yes", action="store_true", help="do not ask")
    parser.add_argument("--host", action="append", choices=HOST_NAMES, help="repeats (default: those found in use)")
    parser.add_argument("--remove", action="store_true", help="undo it")
    parser.epilog = "Exit status: 0 done, 2 refused, 3 not confirmed."


def run(args: argparse.Namespace) -> int:
    return _uninstall(args) if args.remove else _install(args)


def _install(args: argparse.Namespace) -> int:
    pin = load_pin(args.root)
    inventory = scan_tree(WorkTree(args.root), pin)
    hosts = args.host or install.find_hosts_in_use(args.root)
    edits = install.plan_installation(args.root, hosts)
    hooks_preview = install.format_edits(args.root, edits)
    if POLICY_FILE in pin.sources:
        policy_preview = f"{POLICY_FILE} stays as it is.{_format_unlisted_projects(inventory, pin)}"
    else:
        policy = generate_policy(inventory)
        policy_preview = f"create {POLICY_FILE}:\n{textwrap.indent(policy.rstrip(), '    ')}"
        edits.insert(0, install.Edit(POLICY_FILE, None, policy.encode()))
    _print_preview(args, format_inventory(inventory), policy_preview, hooks_preview)
    if edits and not (args.yes or confirm(_QUESTION, "--yes")):
        return _print_outcome(args, [], ["Nothing was changed."], 3)
    install.apply_edits(args.root, edits)
    changed = [edit.path for edit in edits]
    add_to_baseline(args.root, [path for path in changed if path in (POLICY_FILE, *install.FILES)])
    outcome = f"Done. Read {POLICY_FILE}, then commit it." if POLICY_FILE in changed else "Done."
    lines = [outcome if edits else "Already set up.", *install.list_next_steps(hosts)]
    if not hosts:
        lines.append("No agent host was found, so no hook is installed: see --host.")
    if not is_repo(args.root):
        lines.append("This is no git repository: until `git init`, calls are judged but the finished work is not.")
    return _print_outcome(args, changed, lines)


def _format_unlisted_projects(inventory: Inventory, pin: Pin) -> str:
    listed = {(project.path, project.stack) for project in pin.projects}
    detected = [(project.path, project.stack) for project in inventory.projects]
    unlisted = [f"{path} ({stack})" for path, stack in detected if (path, stack) not in listed]
    return f" It does not list {', '.join(unlisted)}." if unlisted else ""


def _list_backup_paths(root: str, edits: list[install.Edit], deletions: list[str]) -> list[str]:
    paths = [edit.path for edit in edits if edit.needs_backup]
    if POLICY_FILE in deletions and not _is_policy_recoverable(root):
        paths.append(POLICY_FILE)
    if STATE_DIRECTORY in deletions:
        paths += backup.list_unique_state(root)
    return paths


def _apply_removal(args: argparse.Namespace, edits: list[install.Edit], deletions: list[str]) -> None:
    install.apply_edits(args.root, edits)
    if args.host:
        add_to_baseline(args.root, [edit.path for edit in edits if edit.path in install.FILES])
    for path in (Path(args.root, name) for name in deletions):
        if path.is_dir(follow_symlinks=False):
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)


def _uninstall(args: argparse.Namespace) -> int:
    """Remove the hooks and, without --host, the policy and state. The pin is not loaded, as it may be invalid."""
    root = args.root
    edits = install.plan_removal(root, args.host or HOST_NAMES)
    deletions = [name for name in (POLICY_FILE, STATE_DIRECTORY) if not args.host and os.path.lexists(f"{root}/{name}")]
    changed = [*(edit.path for edit in edits), *deletions]
    backup_paths = _list_backup_paths(root, edits, deletions)
    backup_directory = backup.choose_backup_directory(root)
    backup_preview = f"back up to {backup_directory}: {', '.join(backup_paths)}" if backup_paths else ""
    preview_lines = filter(None, (install.format_edits(root, edits), *(f"delete {name}" for name in deletions)))
    _print_preview(args, backup_preview, "\n".join(preview_lines))
    if changed and not (args.yes or confirm(_QUESTION, "--yes")):
        return _print_outcome(args, [], ["Nothing was changed."], 3)
    lines = ["Removed." if changed else "There was nothing to remove."]
    if backup_paths:
        backup.write_backup(root, backup_paths, backup_directory)
        lines.append(f"{backup_directory} has the files that cannot be rebuilt. Delete it if you do not need them.")
    _apply_removal(args, edits, deletions)
    if not args.host and os.path.lexists(f"{root}/{SHARED_LEDGER_FILE}"):
        lines.append(f"{SHARED_LEDGER_FILE} is yours, so it stays.")
    return _print_outcome(args, changed, lines)


def _is_policy_recoverable(root: str) -> bool:
    """Return whether HEAD has the policy's content, or `init` would generate it again."""
    try:
        content = Path(root, POLICY_FILE).read_bytes()
        if content == install.read_committed(root, POLICY_FILE):
            return True
        return content == generate_policy(scan_tree(WorkTree(root), Pin())).encode()
    except SaysoError, OSError:
        return False


def _print_preview(args: argparse.Namespace, *paragraphs: str) -> None:
    if text := "\n\n".join(filter(None, paragraphs)):
        print(escape_control_characters(text), end="\n\n", file=sys.stderr if args.json else sys.stdout, flush=True)


def _print_outcome(args: argparse.Namespace, changed: list[str], lines: list[str], exit_status: int = 0) -> int:
    message = "\n".join(lines)
    return print_result(args, {"ok": exit_status == 0, "changed": changed, "message": message}, message, exit_status)
