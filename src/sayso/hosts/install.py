"""Find the hosts in use, and plan, format and apply the edits to their settings."""

import contextlib
import difflib
import os
import shutil
from collections.abc import Callable, Collection, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from sayso.errors import SaysoError
from sayso.hosts import HOST_NAMES, get_host, jsonedit, settings
from sayso.hosts.base import FormatFeature, Host
from sayso.hosts.launch import LAUNCHER, build_launcher_script, is_launcher_usable
from sayso.state import STATE_DIRECTORY, ensure_state_directory, is_opted_in, write_atomically
from sayso.text import detect_encoding
from sayso.tree.git import is_repo, run_git

_HOST_BY_PATH = {path: host for host in map(get_host, HOST_NAMES) for path in host.SETTINGS}
FILES = tuple(_HOST_BY_PATH)
SETTINGS_BEFORE_INIT = f"{STATE_DIRECTORY}/settings-before-init"

_LOCAL_SETTINGS = ".claude/settings.local.json"
_EXCLUDE_ENTRY = f"# sayso init\n/{_LOCAL_SETTINGS}\n".encode()
_MAX_LINE_LENGTH = 110


class Edit(NamedTuple):
    """`path` is relative to the root. `before` or `after` is None where the file does not exist."""

    path: str
    before: bytes | None
    after: bytes | None
    needs_backup: bool = False  # `init` would not make `before` from `after`, and git does not have it


def find_hosts_in_use(root: str) -> list[str]:
    """Return the hosts that have a marker path in `root` or a program on PATH."""
    hosts = map(get_host, HOST_NAMES)
    marked = {host.NAME for host in hosts for marker in host.MARKER_PATHS if os.path.exists(f"{root}/{marker}")}
    return [name for name in HOST_NAMES if name in marked or shutil.which(name)]


def plan_installation(root: str, names: Iterable[str]) -> list[Edit]:
    """Return the edits that install the hooks of the hosts `names`. There are none if all are up to date."""
    hosts = [get_host(name) for name in dict.fromkeys(names)]
    edits = [_plan_hook_addition(root, host, path) for host in hosts for path in host.SETTINGS]
    copies = [_create_edit(root, _get_original_path(edit.path), edit.before) for edit in edits if _is_lossy(edit)]
    edits = copies + edits
    if hosts and (git_directory := get_git_directory(root)):
        edits.insert(0, _create_edit(root, f"{git_directory}/{LAUNCHER}", os.fsencode(build_launcher_script())))
        if any(edit.path == _LOCAL_SETTINGS and edit.before is None for edit in edits):
            exclude_path = f"{git_directory}/info/exclude"
            other_entries = (_read_file(root, exclude_path) or b"").replace(_EXCLUDE_ENTRY, b"")
            edits.insert(0, _create_edit(root, exclude_path, _EXCLUDE_ENTRY + other_entries))
    return [edit for edit in edits if edit.before != edit.after]


def plan_removal(root: str, names: Collection[str] = HOST_NAMES) -> list[Edit]:
    edits = [_plan_hook_removal(root, host, path) for path, host in _HOST_BY_PATH.items() if host.NAME in names]
    edits += [_create_edit(root, _get_original_path(edit.path), None) for edit in edits]
    if git_directory := get_git_directory(root):
        edits += _plan_git_cleanup(root, git_directory, removed_hosts=names)
    return [edit for edit in edits if edit.before != edit.after]


def _plan_git_cleanup(root: str, git_directory: str, removed_hosts: Collection[str]) -> Iterator[Edit]:
    """Remove the exclude entry and the launcher, unless a remaining host in any worktree needs them."""
    remaining_hosts = {name for name in HOST_NAMES if name not in removed_hosts and is_installed(root, name)}
    for row in os.fsdecode(run_git(root, "worktree", "list", "--porcelain")).split("\n"):
        label, _, tree = row.partition(" ")
        if label == "worktree" and is_opted_in(tree) and not os.path.samefile(tree, root):
            remaining_hosts |= {name for name in HOST_NAMES if is_installed(tree, name)}
    exclude_path = f"{git_directory}/info/exclude"
    entries = _read_file(root, exclude_path) or b""
    if "claude" not in remaining_hosts and _EXCLUDE_ENTRY in entries:
        yield _create_edit(root, exclude_path, entries.replace(_EXCLUDE_ENTRY, b"") or None)
    if not remaining_hosts:
        yield _create_edit(root, f"{git_directory}/{LAUNCHER}", None)


def is_installed(root: str, name: str) -> bool:
    return any(LAUNCHER in _decode_settings(_read_file(root, path)) for path in get_host(name).SETTINGS)


def is_reachable(root: str) -> bool:
    """Return whether the hook's shell line would find an installation of sayso."""
    git_directory = get_git_directory(root)
    launcher = _read_file(root, f"{git_directory}/{LAUNCHER}") if git_directory else None
    return is_launcher_usable(os.fsdecode(launcher or b"")) or bool(shutil.which(LAUNCHER))


def format_edits(root: str, edits: Iterable[Edit]) -> str:
    """Return a diff for each changed file, and one line for each created or deleted file."""
    lines = [*_format_edit(root, edit) for edit in edits]
    return "\n".join(line if len(line) <= _MAX_LINE_LENGTH else line[: _MAX_LINE_LENGTH - 3] + "..." for line in lines)


def apply_edits(root: str, edits: Iterable[Edit]) -> None:
    """Replace each file atomically. After a failure, a new plan contains the remaining edits."""
    for edit in edits:
        path = os.path.normpath(os.path.join(root, edit.path))
        if _read_file(root, edit.path) != edit.before:
            raise SaysoError(f"{edit.path} changed while sayso was waiting; run `sayso init` again")
        if edit.path.startswith(SETTINGS_BEFORE_INIT) and edit.after is not None:
            directory = ensure_state_directory(root, os.path.basename(SETTINGS_BEFORE_INIT))
            os.chmod(directory, 0o700)  # Settings can contain secrets.
        if edit.after is not None:
            os.makedirs(os.path.dirname(path), exist_ok=True)
            write_atomically(os.path.realpath(path), edit.after)
        elif os.path.islink(path):
            write_atomically(os.path.realpath(path), b"{}\n")
        else:
            os.unlink(path)
            _remove_empty_directories(root, os.path.dirname(edit.path))


def list_next_steps(names: Iterable[str]) -> list[str]:
    """Return the manual steps that the hosts `names` require before they run the hooks."""
    return [f"{host.TITLE}: {host.TRUST_INSTRUCTIONS}." for host in map(get_host, names) if host.TRUST_INSTRUCTIONS]


def get_git_directory(root: str) -> str | None:
    """Return the git directory that all worktrees share, relative to `root`."""
    if not is_repo(root):
        return None
    output = os.fsdecode(run_git(root, "rev-parse", "--git-common-dir")).removesuffix("\n")
    return os.path.relpath(os.path.join(root, output), root)


def _plan_hook_addition(root: str, host: type[Host], path: str) -> Edit:
    edit = _plan_settings_edit(root, path, settings.add_hooks)
    for feature, description in _detect_format_features(edit.before or b""):
        if feature in host.UNSUPPORTED_FEATURES:
            raise SaysoError(
                f"{path} has {description}, so {host.TITLE} cannot read it and would run no hook. "
                "Save it as plain JSON in UTF-8, and run `sayso init` again"
            )
    return edit


def _plan_hook_removal(root: str, host: type[Host], path: str) -> Edit:
    """Restore the copy that `init` saved, or else HEAD's, if `init` alone made the current file from it."""
    edit = _plan_settings_edit(root, path, settings.remove_hooks)
    if edit.before == edit.after:
        return edit
    text = _decode_settings(edit.before)
    committed = read_committed(root, path)
    for original in (_read_file(root, _get_original_path(path)), committed):
        if original is not None and _is_installed_form(host, original, text):
            return edit._replace(after=original)
    is_recoverable = _is_installed_form(host, edit.after or b"", text) or committed == edit.before
    return edit._replace(needs_backup=not is_recoverable)


def _plan_settings_edit(root: str, path: str, transform: Callable[[type[Host], str], str | None]) -> Edit:
    """Return the edit that applies `transform` to the text of `path`, preserving its encoding."""
    before = _read_file(root, path)
    try:
        text, encoding = _decode_settings(before), detect_encoding(before or b"")
        new_text = transform(_HOST_BY_PATH[path], text)
    except (ValueError, RecursionError) as error:
        raise SaysoError(f"{path} cannot be changed safely: {error}. Fix it and run `sayso init` again") from None
    if "\ufffd" in text and text.encode(encoding) != before:
        raise SaysoError(f"{path} has bytes that are not valid {encoding}. Save it as UTF-8 and run `sayso init` again")
    if new_text == text:
        return Edit(path, before, before)
    if not os.path.realpath(f"{root}/{path}").startswith(os.path.realpath(root) + "/"):
        raise SaysoError(f"{path} leads out of the repo by a symbolic link; replace the link with a regular file")
    return Edit(path, before, None if new_text is None else new_text.encode(encoding, "surrogateescape"))


def _detect_format_features(data: bytes) -> Iterator[tuple[FormatFeature, str]]:
    encoding = detect_encoding(data)
    if jsonedit.has_comments(_decode_settings(data)):
        yield "comments", "comments"
    if encoding == "utf-8-sig":
        yield "bom", "a byte-order mark"
    elif encoding.startswith(("utf-16", "utf-32")):
        yield "utf-16", "UTF-16 text"
    elif not encoding.startswith("utf"):
        yield "not-utf-8", "bytes that are not UTF-8"


def read_committed(root: str, path: str) -> bytes | None:
    """Return the content of `path` in HEAD, or None if it is not there."""
    if not is_repo(root) or not run_git(root, "rev-parse", "-q", "--verify", f"HEAD:{path}", ok=(0, 1)):
        return None
    return run_git(root, "cat-file", "blob", f"HEAD:{path}", ok=(0, 128))


def _get_original_path(path: str) -> str:
    return f"{SETTINGS_BEFORE_INIT}/{path.replace('/', '_')}"


def _is_lossy(edit: Edit) -> bool:
    """Return whether removing the hooks would not restore `edit.before`, as with an empty `hooks` object."""
    host = _HOST_BY_PATH[edit.path]
    if edit.before is None or edit.after is None or settings.has_hooks(host, _decode_settings(edit.before)):
        return False
    restored = settings.remove_hooks(host, _decode_settings(edit.after))
    return restored is None or restored.encode(detect_encoding(edit.after), "surrogateescape") != edit.before


def _is_installed_form(host: type[Host], original: bytes, text: str) -> bool:
    with contextlib.suppress(ValueError, RecursionError):
        original_text = _decode_settings(original)
        return not settings.has_hooks(host, original_text) and settings.add_hooks(host, original_text) == text
    return False


def _remove_empty_directories(root: str, directory: str) -> None:
    with contextlib.suppress(OSError):
        while directory:
            os.rmdir(f"{root}/{directory}")
            directory = os.path.dirname(directory)


def _decode_settings(data: bytes | None) -> str:
    """Decode `data`. Unlike `text.decode`, keep its line ends, so that it can be written back unchanged."""
    return (data or b"").decode(detect_encoding(data or b""), "replace")


def _create_edit(root: str, path: str, after: bytes | None) -> Edit:
    return Edit(path, _read_file(root, path), after)


def _read_file(root: str, path: str) -> bytes | None:
    try:
        return Path(root, path).read_bytes()
    except FileNotFoundError, NotADirectoryError:
        return None


def _format_edit(root: str, edit: Edit) -> Iterator[str]:
    if edit.after is None:
        yield f"delete {edit.path}"
    elif edit.path.startswith(SETTINGS_BEFORE_INIT):
        yield f"write  {edit.path}: the original, for `init --remove`"
    elif edit.path.endswith(LAUNCHER):
        yield f"write  {edit.path}: where this machine's sayso is (never committed)"
        if os.path.realpath(__file__).startswith(f"{root}/"):
            yield "       It is inside this repo, where an agent could change it; `pipx` or `uv tool` keeps it outside."
    elif edit.path.endswith("info/exclude"):
        yield f"change {edit.path}: {'ignore' if _EXCLUDE_ENTRY in edit.after else 'stop ignoring'} {_LOCAL_SETTINGS}"
    elif edit.before is None:
        host = _HOST_BY_PATH[edit.path]
        yield f"create {edit.path}: {host.TITLE} runs {LAUNCHER} at a start, prompt, tool call and stop"
    else:
        yield f"change {edit.path}:"
        old_lines, new_lines = (_decode_settings(data).splitlines() for data in (edit.before, edit.after))
        diff = difflib.unified_diff(old_lines, new_lines, n=1, lineterm="")
        yield from (f"    {line}" for line in [*diff][2:])
