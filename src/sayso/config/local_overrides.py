"""A person's answers and accepted findings. Recording one pins nothing and moves no baseline."""

import os
from collections.abc import Collection, Iterator
from contextlib import contextmanager

from sayso.config.baseline import add_to_baseline
from sayso.config.document import FORMAT, Fields, encode_json, read_document
from sayso.config.sources import RULINGS_FILE, read_source
from sayso.config.toml import format_table
from sayso.config.transaction import lock_state
from sayso.config.validators import POLICY, RULINGS
from sayso.errors import SaysoError
from sayso.state import POLICY_FILE, write_atomically
from sayso.text import decode, detect_encoding


def record_answers(root: str, answers: dict[str, str]) -> None:
    with _edit_rulings(root) as rulings:
        rulings["answers"] = rulings.get("answers", {}) | answers


def forget_answers(root: str, names: Collection[str]) -> None:
    """Delete the answers to `names`. Rulings override the ledger, so they would hide a newer answer there."""
    with _edit_rulings(root) as rulings:
        if "answers" in rulings:
            rulings["answers"] = {name: text for name, text in rulings["answers"].items() if name not in names}


def accept_locally(root: str, acceptance: Fields) -> None:
    with _edit_rulings(root) as rulings:
        others = [existing for existing in rulings.get("accept", ()) if not _is_same_finding(existing, acceptance)]
        rulings["accept"] = [*others, acceptance]


def accept_in_policy(root: str, acceptance: Fields) -> None:
    with lock_state(root):
        _append_to_policy(root, acceptance)
        add_to_baseline(root, [POLICY_FILE])


def _append_to_policy(root: str, acceptance: Fields) -> None:
    """Append an [[accept]] table in the file's own encoding and line endings, leaving the existing bytes intact."""
    data = read_source(root, POLICY_FILE)
    if data is None:
        raise SaysoError(f"there is no {POLICY_FILE}; run `sayso init`, or leave out --policy")
    accepted = read_document(POLICY_FILE, data, POLICY).get("accept", ())
    if any(_is_same_finding(existing, acceptance) for existing in accepted):
        return
    addition = "\n" + format_table("accept", acceptance)
    if not decode(data).endswith("\n"):
        addition = "\n" + addition
    new_data = data + _encode_like(data, addition)
    try:
        read_document(POLICY_FILE, new_data, POLICY)
    except SaysoError as error:
        raise SaysoError(f"{POLICY_FILE} cannot take one more [[accept]] table as written; add it by hand") from error
    write_atomically(os.path.realpath(f"{root}/{POLICY_FILE}"), new_data)


def _encode_like(data: bytes, addition: str) -> bytes:
    encoding = detect_encoding(data).removesuffix("-sig")
    if encoding in ("utf-16", "utf-32"):
        encoding += "-le" if data.startswith(b"\xff") else "-be"
    if "\r\n".encode(encoding) in data:
        addition = addition.replace("\n", "\r\n")
    # TOML's own escapes read the same in any encoding, Latin-1 included.
    return "".join(char if char.isascii() else f"\\U{ord(char):08X}" for char in addition).encode(encoding)


def _is_same_finding(first: Fields, second: Fields) -> bool:
    return all(first.get(key, "") == second.get(key, "") for key in ("rule", "subject", "path"))


@contextmanager
def _edit_rulings(root: str) -> Iterator[Fields]:
    """Yield a shallow copy of the rulings under the lock, and store it if the caller changed a key."""
    with lock_state(root):
        data = read_source(root, RULINGS_FILE)
        stored = {} if data is None else read_document(RULINGS_FILE, data, RULINGS)
        rulings = dict(stored)
        yield rulings
        if rulings != stored:
            write_atomically(f"{root}/{RULINGS_FILE}", encode_json({"format": FORMAT, **rulings}))
