"""Resolves the stacks of a task ledger to projects, and formats the resulting pin."""

from sayso.config.document import Fields
from sayso.config.load import load_pin_with_ledger
from sayso.errors import SaysoError
from sayso.inventory.candidates import REJECTED_EVIDENCE
from sayso.inventory.scan import Inventory, scan_tree
from sayso.model.pin import Pin
from sayso.state import POLICY_FILE
from sayso.tree.views import WorkTree


def add_projects(root: str, ledger: Fields) -> Fields:
    """Add the projects of stacks that the policy lacks to `ledger`, so that files created later cannot change them."""
    committed = load_pin_with_ledger(root, {"status": "unpinned"})
    known_stacks = {*committed.stacks, *(project["stack"] for project in ledger.get("projects", ()))}
    if "stack" not in ledger and POLICY_FILE in committed.sources:
        return ledger
    if "stack" in ledger and known_stacks.issuperset(ledger["stack"]):
        return ledger
    rejections = Pin()
    rejections.rejected = (*committed.rejected, *ledger.get("rejected_observations", ()))
    inventory = scan_tree(WorkTree(root), rejections)
    stacks = ledger["stack"] if "stack" in ledger else _infer_stacks(inventory)
    projects = [
        {"path": project.path, "stack": project.stack, "manager": "" if project.other_managers else project.manager}
        for project in inventory.projects
        if project.stack in stacks and project.stack not in known_stacks
    ]
    return {**ledger, "stack": stacks, "projects": [*ledger.get("projects", ()), *projects]}


def _infer_stacks(inventory: Inventory) -> list[str]:
    """Return the repo's only stack, if any. With several, the user must choose."""
    unrejected = {item.stack for item in inventory.observations if REJECTED_EVIDENCE not in item.evidence}
    stacks = [stack for stack in inventory.candidate_stacks if stack in unrejected]
    if len(stacks) > 1:
        flags = " ".join(f"--stack {stack}" for stack in dict.fromkeys(project.stack for project in inventory.projects))
        raise SaysoError(f"this repo shows several stacks ({', '.join(stacks)}); say which, such as `{flags}`")
    return stacks


def describe_task(pin: Pin) -> str:
    granted = dict.fromkeys((*(prefix for project in pin.projects for prefix in project.allow), *pin.allow))
    rows = {
        "task": pin.task,
        "stack": "; ".join(
            f"{project.stack} in {project.path}" + (f", with {project.manager}" if project.manager else "")
            for project in pin.projects
        ),
        "writes": ", ".join(pin.write_roots) or "nothing: the task is read-only",
        "commands": ", ".join(granted) or "only those that read",
        "others": "ask a person" if pin.unknown == "ask" else "are recorded",
        "checks": "; ".join(check.command for check in pin.checks) or "none, so no run is required",
        "rejected": ", ".join(pin.rejected),
        "budget": "" if pin.budget is None else f"{pin.budget} mutating calls",
        "answered": ", ".join(pin.answers),
    }
    return "\n".join(f"  {label:<9} {text}" for label, text in rows.items() if text)
