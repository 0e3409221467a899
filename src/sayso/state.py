"""Where sayso keeps its files, and how it writes them. On the hook's path, so it imports only `os`."""

import os

from sayso.errors import SaysoError

STATE_DIRECTORY = ".sayso"
POLICY_FILE = "sayso.toml"
SHARED_LEDGER_FILE = "assumption_ledger.json"
LEDGER_FILE = ".sayso/ledger.json"
PRIVATE_FILE_MODE = 0o600
_GROUP_AND_OTHER_BITS = 0o077


def find_root(start: str) -> str:
    """The nearest directory at or above `start` that is a git work tree or holds a pin; without either, `start`."""
    start = directory = os.path.realpath(start)
    pinned_directory = None
    while True:
        if os.path.lexists(f"{directory}/.git"):
            return directory
        if pinned_directory is None and is_opted_in(directory):
            pinned_directory = directory
        parent = os.path.dirname(directory)
        if parent == directory:
            return pinned_directory or start
        directory = parent


def is_opted_in(root: str) -> bool:
    return any(os.path.lexists(f"{root}/{name}") for name in (POLICY_FILE, LEDGER_FILE, SHARED_LEDGER_FILE))


def ensure_state_directory(root: str, *subdirectories: str) -> str:
    """Create the state directory, which git ignores, and `subdirectories` in it. Return the innermost path."""
    state_directory = f"{root}/{STATE_DIRECTORY}"
    # Hooks may run outside the agent's sandbox, and must not be steered into writing elsewhere.
    if os.path.islink(state_directory):
        raise SaysoError(
            f"{STATE_DIRECTORY} is a symbolic link; remove it so that sayso can keep its state in the repo"
        )
    if not os.path.exists(f"{state_directory}/.gitignore"):
        if os.path.isfile(state_directory):
            raise SaysoError(f"{STATE_DIRECTORY} is a file; move it, as sayso needs a directory of that name")
        os.makedirs(state_directory, exist_ok=True)
        write_atomically(f"{state_directory}/.gitignore", b"*\n")
    _restrict_to_owner(state_directory)
    directory = "/".join((state_directory, *subdirectories))
    if subdirectories:
        os.makedirs(directory, exist_ok=True)
    return directory


def _restrict_to_owner(directory: str) -> None:
    """The state holds copies of the user's files, and the directory's mode protects all of them."""
    mode = os.stat(directory).st_mode & 0o7777
    if mode & _GROUP_AND_OTHER_BITS:
        try:
            os.chmod(directory, mode & ~_GROUP_AND_OTHER_BITS)
        except OSError:
            pass  # Another user owns it, or the file system is read-only or has no modes.


def compute_checksum(data: bytes) -> bytes:
    """Return a checksum for caches. The remainder by a prime detects corruption as a CRC does, with no import."""
    return b"%x" % (int.from_bytes(data) % (2**64 - 59))


def write_atomically(path: str, data: bytes, *, durable: bool = True, private: bool = False) -> None:
    """Readers see the old file or the new one, never a part. A cache may skip the sync with `durable=False`.

    An existing file keeps its mode. A new one is for its owner only if it is `private` or in the state directory.
    """
    directory, name = os.path.split(path)
    temporary_path = os.path.join(directory, f".{name}.{os.urandom(4).hex()}.tmp")
    if f"/{STATE_DIRECTORY}/" not in path:
        if path.startswith(("/dev/std", "/dev/fd/")) or (os.path.exists(path) and not os.path.isfile(path)):
            with open(path, "ab") as stream:  # A device or a pipe is appended to, never replaced.
                stream.write(data)
            return
        _remove_temporary_files(directory or ".", name)
    is_restricted = private or f"/{STATE_DIRECTORY}/" in path or os.path.exists(path)
    mode = PRIVATE_FILE_MODE if is_restricted else 0o666
    try:
        with open(os.open(temporary_path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode), "wb") as file:
            file.write(data)
            file.flush()
            if os.path.exists(path):
                os.fchmod(file.fileno(), os.stat(path).st_mode & 0o7777)
            if durable:
                os.fsync(file.fileno())
        os.replace(temporary_path, path)
    except BaseException:
        try:
            os.unlink(temporary_path)
        except OSError:
            pass
        raise


def _remove_temporary_files(directory: str, name: str) -> None:
    """Remove the temporary files that a killed write of `name` left in `directory`."""
    for entry in os.listdir(directory):
        if entry.startswith(f".{name}.") and entry.endswith(".tmp") and len(entry) == len(f".{name}.01234567.tmp"):
            try:
                os.unlink(f"{directory}/{entry}")
            except OSError:
                pass
