"""Pin one task, and record the tree as it is now as the task's baseline.

What you leave out comes from sayso.toml. Pinning the same task again changes only what you give and never moves the
baseline; another --task starts afresh. Paths are from the repo's root. Flags that take lists repeat.

examples:
  sayso pin --task 'add a health endpoint' --write-root cmd --write-root internal --check 'go test ./...'
  sayso pin --stack go --reject package.json --allow 'go test' --allow 'go build'
  sayso pin --task 'explain the scheduler' --read-only
  sayso pin --answer 'REDIS_URL=set by the platform team'
  sayso pin --end
"""

import argparse
import os

from sayso.cli.inputs import confirm
from sayso.cli.main import VerbParser
from sayso.cli.output import print_result
from sayso.config import task
from sayso.config.document import FORMAT, Fields, KeyPath
from sayso.config.load import load_pin, load_pin_with_ledger
from sayso.config.local_overrides import forget_answers, record_answers
from sayso.config.proposal import delete_proposal, load_proposal
from sayso.config.transaction import lock_state
from sayso.config.validators import LEDGER
from sayso.errors import SaysoError
from sayso.inventory.task import add_projects, describe_task
from sayso.redact import redact
from sayso.reporters.escaping import escape_control_characters
from sayso.state import LEDGER_FILE

_LEDGER_KEY_BY_FLAG = {
    "task": "task",
    "stack": "stack",
    "write_root": "write_roots",
    "allow": "allowed_command_prefixes",
    "check": "checks",
    "reject": "rejected_observations",
    "budget": "budget",
    "answer": "answers",
}


def add_arguments(parser: VerbParser) -> None:
    add = parser.add_argument
    add("--task", metavar="TEXT", help="what the agent is to do")
    add("--stack", action="append", metavar="NAME", help="a stack that the task may use")
    add_scope_argument = parser.create_exclusive_group()
    add_scope_argument("--write-root", action="append", metavar="PATH", help="a path that it may change")
    add_scope_argument("--read-only", action="store_true", help="it may change nothing")
    add("--allow", action="append", metavar="PREFIX", help="grant only these commands; others ask")
    add("--check", action="append", metavar="COMMAND", help="must pass, run from the root, before the task is done")
    add("--reject", action="append", metavar="PATH", help="a manifest that is not live")
    add("--budget", type=int, metavar="N", help="how many mutating calls it may make")
    add("--answer", action="append", metavar="NAME=TEXT", help="answer a question about an env key or a host")
    add_mode_argument = parser.create_exclusive_group()
    add_mode_argument("--accept-proposal", action="store_true", help="pin what an agent proposed, without asking")
    add_mode_argument("--end", action="store_true", help="end the task, which leaves only the committed pin")


def run(args: argparse.Namespace) -> int:
    flag_fields = _parse_ledger_fields(args)
    if args.end:
        return _end_task(args, flag_fields)
    proposal = load_proposal(args.root) if args.accept_proposal or not flag_fields else None
    if args.accept_proposal and not proposal:
        raise SaysoError("no agent has proposed a pin here; give the task's flags instead")
    if proposal and not args.accept_proposal:
        _, summary = _draft_task(args.root, proposal)
        if not confirm(f"An agent proposed:\n{summary}\nPin it?", "--accept-proposal"):
            return print_result(args, {"ok": False, "status": "proposed", **proposal}, "Nothing was pinned.", 3)
    return _pin_task(args, flag_fields, proposal)


def _pin_task(args: argparse.Namespace, flag_fields: Fields, proposal: Fields | None) -> int:
    with lock_state(args.root):
        if flag_fields.keys() == {"answers"} and not proposal and not os.path.lexists(f"{args.root}/{LEDGER_FILE}"):
            return _record_answers_only(args, flag_fields["answers"])
        ledger, summary = _draft_task(args.root, {**(proposal or {}), **flag_fields})
        is_new = not ledger.get("task_id")
        ledger = task.save_ledger(args.root, ledger)
        forget_answers(args.root, flag_fields.get("answers", ()))
        # The agent may have replaced its proposal during the confirmation prompt.
        if proposal and load_proposal(args.root) == proposal:
            delete_proposal(args.root)
    baseline = "The baseline is the tree as it is now." if is_new else "Same task, so the baseline has not moved."
    return print_result(args, ledger, redact(f"Pinned. {baseline}\n{summary}"))


def _draft_task(root: str, fields: Fields) -> tuple[Fields, str]:
    """Return the ledger that `fields` would produce, and its summary."""
    ledger = add_projects(root, task.draft_ledger(root, fields))
    return ledger, escape_control_characters(describe_task(load_pin_with_ledger(root, ledger)))


def _parse_ledger_fields(args: argparse.Namespace) -> Fields:
    """Return the validated ledger fields that the flags in `args` set."""
    values = {flag: value for flag, value in vars(args).items() if value is not None}
    for flag in values.keys() & {"write_root", "reject"}:
        values[flag] = [_resolve_path(args.root, path) for path in values[flag]]
    if "answer" in values:
        values["answer"] = dict(map(_split_answer, values["answer"]))
    if args.read_only:
        values["write_root"] = []
    return {
        key: LEDGER.keys[key](values[flag], KeyPath(f"--{flag.replace('_', '-')}"))
        for flag, key in _LEDGER_KEY_BY_FLAG.items()
        if flag in values
    }


def _resolve_path(root: str, path: str) -> str:
    """Return `path` relative to `root` if it is absolute or clearly relative to the working directory."""
    real_path = os.path.realpath(path)
    is_inside = os.path.commonpath([root, os.path.realpath(".")]) == root
    exists_only_here = os.path.exists(real_path) and not os.path.lexists(f"{root}/{path}")
    is_local = path.split("/")[0] in (".", "..") or exists_only_here
    return os.path.relpath(real_path, root) if os.path.isabs(path) or (path and is_inside and is_local) else path


def _split_answer(answer: str) -> tuple[str, str]:
    name, _, text = answer.partition("=")
    if not name.strip() or not text.strip():
        raise SaysoError("--answer takes NAME=TEXT, such as 'REDIS_URL=set by the platform team'")
    return name.strip(), text


def _record_answers_only(args: argparse.Namespace, answers: dict[str, str]) -> int:
    """Record `answers` without starting a task, which would move the baseline past the work in question."""
    record_answers(args.root, answers)
    pin = load_pin(args.root)
    fields = {"format": FORMAT, "status": "pinned" if pin.pinned else "unpinned", "answers": pin.answers}
    return print_result(args, fields, redact(f"Recorded your answer for {', '.join(answers)}."))


def _end_task(args: argparse.Namespace, flag_fields: Fields) -> int:
    if flag_fields:
        raise SaysoError("--end takes no other flags")
    ended = task.end_task(args.root)
    delete_proposal(args.root)
    return print_result(args, {"ok": True, "ended": ended}, "The task has ended." if ended else "No task was pinned.")
