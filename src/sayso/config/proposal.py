"""A pin that an agent proposed. It has no effect until a person accepts it with `sayso pin`."""

from sayso.config.document import FORMAT, Fields, KeyPath, TableValidator, encode_json, read_document
from sayso.config.sources import read_source
from sayso.config.transaction import lock_state, remove_if_present
from sayso.config.validators import LEDGER
from sayso.state import STATE_DIRECTORY, write_atomically

PROPOSAL_FILE = f"{STATE_DIRECTORY}/proposal.json"
# Not `answers`, which only a person may give, nor `task_id`, which decides whether the baseline is replaced.
_AGENT_KEYS = ("task", "stack", "write_roots", "allowed_command_prefixes", "checks", "rejected_observations", "budget")
_PROPOSAL = TableValidator({key: LEDGER.keys[key] for key in _AGENT_KEYS}, required=["task"])


def save_proposal(root: str, fields: Fields) -> Fields:
    """`fields` holds `task` and any other _AGENT_KEYS. Replaces an earlier proposal."""
    present_fields = {key: value for key, value in fields.items() if value is not None}
    proposal = {"format": FORMAT, "status": "proposed", **_PROPOSAL(present_fields, KeyPath("the proposal"))}
    with lock_state(root):
        write_atomically(f"{root}/{PROPOSAL_FILE}", encode_json(proposal))
    return proposal


def load_proposal(root: str) -> Fields | None:
    data = read_source(root, PROPOSAL_FILE)
    if data is None:
        return None
    return {key: value for key, value in read_document(PROPOSAL_FILE, data, LEDGER).items() if key in _AGENT_KEYS}


def delete_proposal(root: str) -> None:
    remove_if_present(root, PROPOSAL_FILE)
