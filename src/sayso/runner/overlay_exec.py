"""Script: execute a command in a Linux mount namespace where writes to one directory go to a temporary overlay.

Usage: python -I -S overlay_exec.py LOWER_DIRECTORY LAYER_DIRECTORY WRITABLE_DIRECTORY ARGV...

WRITABLE_DIRECTORY is a subdirectory of LOWER_DIRECTORY that is exempt from the overlay, or "" for none.
"""

import ctypes
import os
import signal
import sys

_MS_BIND, _MS_REC, _MS_SLAVE = 0x1000, 0x4000, 0x80000


def _mount(source: str, target: str, flags: int = 0, filesystem: str = "", options: str = "") -> None:
    libc = ctypes.CDLL(None, use_errno=True)
    if libc.mount(os.fsencode(source), os.fsencode(target), filesystem.encode(), flags, options.encode()):
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()), target)


def _enter_mount_namespace() -> None:
    user_id, group_id = os.geteuid(), os.getegid()
    if user_id == 0:
        os.unshare(os.CLONE_NEWNS)
    else:
        os.unshare(os.CLONE_NEWNS | os.CLONE_NEWUSER)
        mappings = {"setgroups": "deny", "uid_map": f"{user_id} {user_id} 1", "gid_map": f"{group_id} {group_id} 1"}
        for name, value in mappings.items():
            with open(f"/proc/self/{name}", "w") as file:
                file.write(value)
    _mount("none", "/", _MS_REC | _MS_SLAVE)  # No later mount propagates to the parent namespace.


def _open_directory(path: str) -> str:
    """Return an alias of `path` that needs no escaping in mount options and that later mounts do not hide."""
    return f"/proc/self/fd/{os.open(path, os.O_PATH)}"


def _mount_overlay(lower_directory: str, layer_directory: str, writable_directory: str) -> None:
    # All commands share the upper directory, so a test sees what a build wrote. `volatile` skips the sync at
    # unmount, and needs a new work directory for each mount.
    upper_directory, work_directory = f"{layer_directory}/upper", f"{layer_directory}/work-{os.urandom(8).hex()}"
    for directory in (upper_directory, work_directory):
        os.makedirs(directory, exist_ok=True)
    lower, upper, work = map(_open_directory, (lower_directory, upper_directory, work_directory))
    writable = writable_directory and _open_directory(writable_directory)
    options = f"lowerdir={lower},upperdir={upper},workdir={work},userxattr,volatile"
    _mount("overlay", lower_directory, filesystem="overlay", options=options)
    if writable:
        _mount(writable, writable_directory, _MS_BIND)


def main() -> None:
    lower_directory, layer_directory, writable_directory, *argv = sys.argv[1:]
    # Python ignores these signals and may set LC_CTYPE at startup. The command must inherit neither change.
    for signal_number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(signal_number, signal.SIG_DFL)
    try:
        with open("/proc/self/environ", "rb") as file:
            environment = dict(entry.split(b"=", 1) for entry in file.read().split(b"\0") if b"=" in entry)
        _enter_mount_namespace()
        _mount_overlay(lower_directory, layer_directory, writable_directory)
        os.execvpe(argv[0], argv, environment)
    except OSError as error:
        print(f"sayso: cannot start {argv[0]}: {error}", file=sys.stderr)
        sys.exit(126)


if __name__ == "__main__":
    main()
