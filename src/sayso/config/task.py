"""Pin, amend and end the task whose ledger is kept in the state directory."""

import os

from sayso.config.baseline import add_to_baseline, capture_baseline
from sayso.config.baseline_file import prune_copies, write_baseline
from sayso.config.document import FORMAT, Fields, encode_json, read_document
from sayso.config.sources import PENDING_BASELINE_FILE, PENDING_LEDGER_FILE, RULINGS_FILE, read_source
from sayso.config.transaction import finish_pending_task, lock_state, remove_if_present
from sayso.config.validators import LEDGER
from sayso.errors import SaysoError
from sayso.state import LEDGER_FILE, POLICY_FILE, SHARED_LEDGER_FILE, write_atomically
from sayso.tree.git import is_repo


def _read_pinned_ledger(root: str, name: str = LEDGER_FILE) -> Fields | None:
    data = read_source(root, name)
    ledger = {} if data is None else read_document(name, data, LEDGER)
    return ledger if ledger.get("status") == "pinned" else None


def draft_ledger(root: str, fields: Fields) -> Fields:
    """Merge `fields` into the current ledger, or into the shared one for a new task, which has no `task_id` yet."""
    try:
        previous = _read_pinned_ledger(root)
    except SaysoError as error:
        raise SaysoError(f"{error}. Fix it, or drop the task with `sayso pin --end`") from error
    if previous is None or fields.get("task", previous.get("task")) != previous.get("task"):
        previous = _read_pinned_ledger(root, SHARED_LEDGER_FILE) or {}
        previous.pop("task_id", None)
    ledger = {"format": FORMAT, "status": "pinned", "task": "", **previous, **fields}
    if answers := previous.get("answers", {}) | fields.get("answers", {}):
        ledger["answers"] = answers
    return ledger


def save_ledger(root: str, ledger: Fields) -> Fields:
    """Store `ledger`, with a new baseline if the task is new. The caller has held `lock_state` since `draft_ledger`."""
    if len(ledger.get("stack", ())) == 1:
        ledger = {**ledger, "stack": ledger["stack"][0]}
    if ledger.get("task_id"):
        add_to_baseline(root, [POLICY_FILE, SHARED_LEDGER_FILE])
        write_atomically(f"{root}/{LEDGER_FILE}", encode_json(ledger))
    else:
        ledger = {**ledger, "task_id": os.urandom(8).hex()}
        _start_task(root, ledger)
    return ledger


def _start_task(root: str, ledger: Fields) -> None:
    baseline = capture_baseline(root, ledger["task_id"]) if is_repo(root) else None
    if baseline:
        write_baseline(root, baseline, PENDING_BASELINE_FILE)
    write_atomically(f"{root}/{PENDING_LEDGER_FILE}", encode_json(ledger))  # The commit point.
    finish_pending_task(root)
    if baseline:
        prune_copies(root, baseline)


def end_task(root: str) -> bool:
    """Return whether a task existed. The ledger is not parsed, so this also removes a damaged one."""
    with lock_state(root):
        remove_if_present(root, RULINGS_FILE)
        return remove_if_present(root, LEDGER_FILE)
