"""The shell line that a host runs. It is committed, so it contains no path of this machine.

It first tries the launcher that `init` writes to the git directory, which is never committed, is shared by all
worktrees, is read-only for sandboxed agents, and works without sayso on PATH. It then tries `sayso-hook` on PATH.
"""

import json
import os
import shlex
import sys
from itertools import pairwise

import sayso
from sayso.hosts import HOST_NAMES, get_host
from sayso.hosts.base import BEFORE, START, STOP, Host

LAUNCHER = "sayso-hook"
_NOT_INSTALLED = "This repo uses sayso, which is not installed here, so the session is not guarded."
_INSTALLATION_MISSING = (
    "sayso was moved or uninstalled, so the session is not guarded. "
    f"Install it on Python 3.15 or newer and run `sayso init`, or delete .git/{LAUNCHER}."
)
_ENTRY_CODE = "import sys; sys.path.append(sys.argv.pop(1)); from sayso.cli.hook_entry import main; main()"


def build_hook_command(host: type[Host], hook_event: str) -> str:
    steps = [
        f"set -- {host.NAME} {hook_event}",
        # The agent's `cd` moves Claude Code's hooks too.
        *(['cd "${CLAUDE_PROJECT_DIR:-.}"'] if host.NAME == "claude" else []),
        "sayso_git=.git",
        "[ -d .git ] || sayso_git=$(git rev-parse --git-common-dir 2>/dev/null)",
        f'[ -f "$sayso_git/{LAUNCHER}" ] && . "$sayso_git/{LAUNCHER}"',
        f'command -v {LAUNCHER} >/dev/null && exec {LAUNCHER} "$@"',
    ]
    if hook_event == START:
        steps.append(_format_echo(host, _NOT_INSTALLED))
    line = "; ".join([*steps, "exit 0"])
    # These hosts pass the line to the user's own shell, which may not be a POSIX one.
    return f"sh -c {shlex.quote(line)}" if host.NAME in ("codex", "cursor") else line


def build_launcher_script() -> str:
    """Return the script that a hook's line sources, which starts this installation of sayso."""
    package = os.path.dirname(os.path.abspath(sayso.__file__))
    python, entry, parent = map(shlex.quote, (sys.executable, f"{package}/cli/hook_entry.py", os.path.dirname(package)))
    script = shlex.quote(os.path.join(os.path.dirname(sys.executable), LAUNCHER))
    lines = [
        "# Written by `sayso init`, for the agent hosts' hooks in this clone. `sayso init --remove` deletes it.",
        f'[ -x {python} ] && [ -f {entry} ] && exec {python} -I -S -c {shlex.quote(_ENTRY_CODE)} {parent} "$@"',
        # A reinstall on another Python version moves the package, but not the scripts.
        f'[ -x {script} ] && exec {script} "$@"',
        f'command -v {LAUNCHER} >/dev/null && exec {LAUNCHER} "$@"',
        # Blocking would lock out a container that mounts the clone, so the person is told instead.
        'case "$1 $2" in',
    ]
    for name in HOST_NAMES:
        patterns = "|".join(f'"{name} {event}"' for event in (START, BEFORE, STOP))
        lines.append(f"{patterns}) {_format_echo(get_host(name), _INSTALLATION_MISSING)} ;;")
    return "\n".join([*lines, "esac", "exit 0", ""])


def is_launcher_usable(text: str) -> bool:
    """Return whether the launcher `text` has a line whose file tests all succeed."""
    for line in text.splitlines():
        try:
            tokens = shlex.split(line, comments=True)
        except ValueError:
            continue
        required_paths = [path for test, path in pairwise(tokens) if test in ("-x", "-f")]
        if required_paths and all(map(os.path.exists, required_paths)):
            return True
    return False


def _format_echo(host: type[Host], message: str) -> str:
    return f"echo {shlex.quote(json.dumps(host({}).format_user_message(message)))}"
