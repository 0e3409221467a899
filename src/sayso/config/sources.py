"""Read the files that define the pin. This is on the before-tool hook's path, so it imports only `os`."""

import os

from sayso.errors import SaysoError
from sayso.state import LEDGER_FILE, POLICY_FILE, SHARED_LEDGER_FILE, STATE_DIRECTORY
lazy from sayso.config.transaction import lock_state

RULINGS_FILE = f"{STATE_DIRECTORY}/rulings.json"
BASELINE_FILE = f"{STATE_DIRECTORY}/baseline.json"
PENDING_BASELINE_FILE = f"{STATE_DIRECTORY}/baseline.pending.json"
PENDING_LEDGER_FILE = f"{STATE_DIRECTORY}/ledger.pending.json"
MAX_SOURCE_BYTES = 4 * 2**20


def read_source(root: str, name: str) -> bytes | None:
    """Return None only if `name` does not exist. An unreadable file raises SaysoError."""
    path = f"{root}/{name}"
    if not os.path.lexists(path):
        return None
    if not os.path.isfile(path):
        raise SaysoError(f"{name} is a directory or a broken link, not a file; fix or delete it")
    try:
        with open(path, "rb") as file:
            data = file.read(min(os.fstat(file.fileno()).st_size, MAX_SOURCE_BYTES) + 1)
    except OSError as error:
        raise SaysoError(f"{name} cannot be read: {error.strerror}") from error
    if len(data) > MAX_SOURCE_BYTES:
        raise SaysoError(f"{name} is over {MAX_SOURCE_BYTES // 2**20} MiB, too large to be a pin")
    return data


def read_sources(root: str) -> dict[str, bytes]:
    """Map each existing source to its content. A task's own ledger replaces the shared one."""
    if os.access(f"{root}/{PENDING_LEDGER_FILE}", os.F_OK):
        with lock_state(root):
            pass  # Acquiring the lock waits for a running `pin`, or completes a killed one.
    ledger = LEDGER_FILE if os.path.lexists(f"{root}/{LEDGER_FILE}") else SHARED_LEDGER_FILE
    return {name: data for name in (POLICY_FILE, ledger, RULINGS_FILE) if (data := read_source(root, name)) is not None}
