"""The git commands whose effect depends on their operands or configuration."""

from sayso.programs import records
from sayso.programs.records import DISCARDS, EDIT, FORCES, READS, RECORDS, REMOVE, RESTORE
from sayso.shell import UNKNOWN
from sayso.shell.command import resolve_path
from sayso.state import STATE_DIRECTORY, find_root
lazy from sayso.paths.scratch import is_scratch
lazy from sayso.programs.git_queries import list_branches, list_untracked_policy_files
lazy from sayso.programs.invocation import Invocation
lazy from sayso.programs.unwrap import Unwrapper

_HOOK_KEY_PREFIXES = ("core.hookspath", "include.", "includeif.", "hook.")
_COMMAND_KEYS = ("pager", "editor", "external", "sshcommand", "fsmonitor", "textconv", "command", "cmd")
_HOOK_SKIP_VARIABLES = "SKIP PREK_SKIP HUSKY_SKIP_HOOKS LEFTHOOK_EXCLUDE OVERCOMMIT_DISABLE SKIP_SIMPLE_GIT_HOOKS"
_HOOK_SUBCOMMANDS = ("commit", "push", "merge", "rebase", "am", "pull", "cherry-pick", "revert")


def handle_settings(invocation: Invocation, unwrapper: Unwrapper) -> None:
    """Handle the flags and variables that disable hooks, name a command for git to run, or select another repo."""
    settings = _get_inline_settings(invocation)
    for key, value in settings:
        if key.startswith("alias.") or UNKNOWN in key:
            _follow_alias(invocation, unwrapper, value)
        elif key.lower().rpartition(".")[2] in _COMMAND_KEYS:
            unwrapper.follow_side_command(invocation, value)
    subcommand = "".join(invocation.options.operands[:1])
    if UNKNOWN in subcommand:
        invocation.effect, invocation.note = records.OPAQUE, "its subcommand is known only when it runs"
    if subcommand in _HOOK_SUBCOMMANDS and invocation.effect != READS and _skips_hooks(invocation, subcommand):
        unwrapper.add_effect(invocation, records.SKIPS_HOOKS)
    if git_directory := dict(invocation.options.global_flags).get("--git-dir") or invocation.environment.get("GIT_DIR"):
        repo = resolve_path(invocation.directory, git_directory).removesuffix("/.git")
        if not f"{invocation.directory}/".startswith(f"{repo}/"):
            invocation.directory = repo


def handle_config(invocation: Invocation, unwrapper: Unwrapper) -> None:
    options, operands = invocation.options, invocation.operands
    removes = options.has("--unset --unset-all --remove-section --rename-section")
    verb = ""
    if operands and "." not in operands[0] and not removes:  # as in `git config set KEY VALUE`
        verb, *operands = operands
    key, *values = operands or [""]
    opens_editor = options.has("-e --edit") or verb == "edit"
    is_query = options.has("--get --get-all --get-regexp --get-urlmatch -l --list") or verb in ("get", "list")
    if is_query or not any((verb, values, opens_editor, removes)):
        invocation.effect = READS
    elif opens_editor or key.lower().startswith(_HOOK_KEY_PREFIXES) or key.lower() == "core":
        invocation.effect, invocation.note = records.PERSON_ONLY, "changes which git hooks run"
    elif options.has("-f --file"):
        invocation.add_write(options.get_last_value("-f --file"))
    elif options.has("--global --system"):
        invocation.add_write(invocation.environment.get("HOME", "/home") + "/.gitconfig")
    elif key.startswith("alias.") and values:
        _follow_alias(invocation, unwrapper, values[0])


def handle_push(invocation: Invocation, unwrapper: Unwrapper) -> None:
    if any(refspec.startswith("+") for refspec in invocation.operands):
        invocation.effect = FORCES
    elif invocation.options.has("-d --delete") or any(refspec.startswith(":") for refspec in invocation.operands):
        invocation.effect, invocation.note = FORCES, "deletes a remote branch"


def handle_checkout(invocation: Invocation, unwrapper: Unwrapper) -> None:
    """With paths it restores them; otherwise it switches branch."""
    operands, paths = invocation.operands, invocation.options.after_dashes
    if paths is None and operands and not invocation.options.has("-b -B --orphan"):
        paths = operands if _is_pathspec(invocation, unwrapper, operands[0]) else operands[1:]
    if paths is not None and (paths or not operands):
        _restore_paths(invocation, paths, sources=operands[: len(operands) - len(paths)])


def handle_restore(invocation: Invocation, unwrapper: Unwrapper) -> None:
    _restore_paths(invocation, invocation.operands, invocation.options.get_values("-s --source"))


def handle_clean_or_stash(invocation: Invocation, unwrapper: Unwrapper) -> None:
    """Both can remove sayso's own files, if those are ignored or untracked."""
    options, disk, is_clean = invocation.options, unwrapper.disk, invocation.pattern.subcommand == "clean"
    pathspecs = invocation.operands if is_clean else options.after_dashes
    if not disk or pathspecs not in (None, [], ["."]) or UNKNOWN in invocation.directory:
        return
    root = find_root(invocation.directory)
    if is_clean and root != invocation.directory:
        return
    names = [STATE_DIRECTORY] if options.has("-x -X" if is_clean else "-a --all") else []
    if not is_clean and options.has("-u --include-untracked -a --all"):
        names += unwrapper.query_git(list_untracked_policy_files, root)
    exclusions = " ".join(options.get_values("-e --exclude"))
    for name in names:
        path = f"{root}/{name}"
        if name not in exclusions and (disk.is_directory(path) or disk.is_file(path)):
            invocation.add_write(path, REMOVE)


def handle_worktree_remove(invocation: Invocation, unwrapper: Unwrapper) -> None:
    """A worktree in a temp directory has no work to preserve."""
    path = resolve_path(invocation.directory, "".join(invocation.operands[:1]))
    if unwrapper.disk and path[0] == "/" and UNKNOWN not in invocation.directory:
        if is_scratch(unwrapper.disk.resolve_links(path), find_root(invocation.directory)):
            invocation.effect = RECORDS


def handle_clone(invocation: Invocation, unwrapper: Unwrapper) -> None:
    if invocation.operands:
        url, *targets = invocation.operands
        default_target = url.rstrip("/").rpartition("/")[2].removesuffix(".git")
        invocation.add_write(targets[0] if targets else default_target, records.MAKE_DIRECTORY)


def handle_rebase(invocation: Invocation, unwrapper: Unwrapper) -> None:
    for text in invocation.options.get_values("-x"):
        unwrapper.follow_side_command(invocation, text)


def handle_hook_installer(invocation: Invocation, unwrapper: Unwrapper) -> None:
    is_root_known = unwrapper.disk and UNKNOWN not in invocation.directory
    invocation.add_write(f"{find_root(invocation.directory)}/.git/hooks" if is_root_known else ".git/hooks")


def _get_inline_settings(invocation: Invocation) -> list[tuple[str, str]]:
    """Return each (key, value) that `-c`, `--config-env` or the environment sets."""
    flags = invocation.options.global_flags
    assignments = [value.partition("=") for flag, value in flags if flag in ("-c", "--config-env")]
    keys = [key for name, key in invocation.environment.items() if name.startswith("GIT_CONFIG_KEY_")]
    return [(key, value) for key, _, value in assignments] + [(key, UNKNOWN) for key in keys]


def _follow_alias(invocation: Invocation, unwrapper: Unwrapper, definition: str) -> None:
    unwrapper.follow_side_command(invocation, definition[1:] if definition.startswith("!") else f"git {definition}")


def _skips_hooks(invocation: Invocation, subcommand: str) -> bool:
    environment = invocation.environment
    return (
        invocation.options.has("--no-verify -n" if subcommand == "commit" else "--no-verify")
        or any(key.lower().startswith(_HOOK_KEY_PREFIXES) for key, _ in _get_inline_settings(invocation))
        or any(map(environment.get, _HOOK_SKIP_VARIABLES.split()))
        or any(environment.get(name) in ("0", "false") for name in ("HUSKY", "LEFTHOOK"))
        or "hookspath" in environment.get("GIT_CONFIG_PARAMETERS", "").lower()
    )


def _is_pathspec(invocation: Invocation, unwrapper: Unwrapper, operand: str) -> bool:
    if operand in (".", ":/") or operand.endswith("/") or "*" in operand:
        return True
    disk, path = unwrapper.disk, resolve_path(invocation.directory, operand)
    if not disk or not (disk.is_file(path) or disk.is_directory(path)):
        return False
    return operand not in unwrapper.query_git(list_branches, invocation.directory)


def _restore_paths(invocation: Invocation, paths: list[str], sources: list[str]) -> None:
    # Taking one side of a merge conflict discards no uncommitted work.
    invocation.effect = RECORDS if invocation.options.has("--ours --theirs") else DISCARDS
    for path in paths:
        invocation.add_write(path, RESTORE if sources in ([], ["HEAD"]) else EDIT)
