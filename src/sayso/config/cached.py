"""Cache the parsed pin. This is on the before-tool hook's path, so it imports only built-in modules.

The cache file is a checksum line followed by JSON. Its key includes the full content of each source, so any edit
invalidates it. It is not a stored format: a cache whose fields do not match is rebuilt.
"""

import os

from sayso import __version__, quickjson, state
from sayso.config.sources import read_sources
from sayso.model.pin import Acceptance, Check, Pin, Project
from sayso.state import LEDGER_FILE, SHARED_LEDGER_FILE, STATE_DIRECTORY, compute_checksum
lazy from sayso.config.load import build_pin

CACHE_FILE = f"{STATE_DIRECTORY}/pin.cache"
_RECORD_TYPES = {"projects": Project, "checks": Check, "accepted": Acceptance}


def load_cached_pin(root: str) -> Pin:
    """Equivalent to `load_pin`, including its errors."""
    sources = read_sources(root)
    if not sources:
        return Pin()
    # Only with a ledger does the pin depend on the root's file names, which imply the package manager.
    has_ledger = LEDGER_FILE in sources or SHARED_LEDGER_FILE in sources
    root_names = sorted(set(os.listdir(root)) - {STATE_DIRECTORY}) if has_ledger else []
    # The inode invalidates a cache file that was committed or copied from another checkout.
    key = [__version__, os.stat(root).st_ino, root_names, {name: sources[name].decode("latin-1") for name in sources}]
    pin = _read_cache(root, key)
    if pin is None:
        pin = build_pin(sources, root_names)
        _write_cache(root, key, pin)
    return pin


def _read_cache(root: str, key: object) -> Pin | None:
    pin = Pin()
    try:
        with open(f"{root}/{CACHE_FILE}", "rb") as file:
            stored, _, data = file.read().partition(b"\n")
        if stored != compute_checksum(data):
            return None
        stored_key, fields = quickjson.loads(data.decode())
        if stored_key != key or fields.keys() != vars(pin).keys():
            return None
        for name, record in _RECORD_TYPES.items():
            fields[name] = [record(**_convert_lists_to_tuples(values)) for values in fields[name]]
    except OSError, ValueError, TypeError, AttributeError:
        return None
    vars(pin).update(_convert_lists_to_tuples(fields))
    return pin


def _write_cache(root: str, key: object, pin: Pin) -> None:
    fields = dict(vars(pin))
    for name in _RECORD_TYPES:
        fields[name] = [{slot: getattr(record, slot) for slot in record.__slots__} for record in fields[name]]
    data = quickjson.dumps([key, fields]).encode()
    try:
        state.ensure_state_directory(root)
        state.write_atomically(f"{root}/{CACHE_FILE}", compute_checksum(data) + b"\n" + data, durable=False)
    except OSError:
        pass  # A read-only or full disk only makes the next call slower.


def _convert_lists_to_tuples(fields: dict[str, object]) -> dict[str, object]:
    return {name: tuple(value) if isinstance(value, list) else value for name, value in fields.items()}
