"""Report changed paths that the pin does not allow."""

import os
from typing import NamedTuple

from sayso.languages.foreign_files import describe_foreign_file, find_outermost_artefact
from sayso.model.pin import Pin
from sayso.model.verdict import Finding
from sayso.rules.context import RuleContext
from sayso.tree.base import SYMLINK, get_parent, join_path


class _Violation(NamedTuple):
    message: str
    advice: str


def check_scope(context: RuleContext) -> None:
    pin = context.pin
    if not pin.pinned:
        context.add_unchecked(".", "scope", "nothing is pinned, so any path may change; `sayso init` pins the repo")
        return
    violations: dict[str, _Violation] = {}
    for file in context.files:
        for path in filter(None, set(file)):
            foreign_file = _check_foreign_file(pin, path) if path != file.before else None
            if violation := foreign_file or _check_write_roots(pin, path) or _check_symlink(context, path):
                violations.setdefault(find_outermost_artefact(path), violation)
    for path in context.change.ignored:
        if violation := _check_foreign_file(pin, path):
            violations[path] = violation
    for path, (message, advice) in sorted(violations.items()):
        context.add_finding(Finding("scope", "D", path, None, path, message, tuple(pin.write_roots), next_move=advice))


def _check_write_roots(pin: Pin, path: str) -> _Violation | None:
    if pin.may_write(path):
        return None
    location = f"outside the write roots ({', '.join(pin.write_roots)})" if pin.write_roots else "in a read-only task"
    return _Violation(f"{path} changed, {location}.", f"Undo the change to {path}, or ask a person to widen the pin.")


def _check_foreign_file(pin: Pin, path: str) -> _Violation | None:
    description = describe_foreign_file(pin, path)
    if not description:
        return None
    artefact = find_outermost_artefact(path)
    return _Violation(f"{artefact} is {description}.", f"Remove {artefact}, and work with the pinned tools.")


def _check_symlink(context: RuleContext, path: str) -> _Violation | None:
    tree = context.after.tree
    if tree.get_mode(path) != SYMLINK:
        return None
    target = os.fsdecode(tree.read(path) or b"")
    target_path = join_path(get_parent(path), target)
    leaves_repo = target.startswith("/") or target_path.partition("/")[0] == ".."
    if not leaves_repo and context.pin.may_write(target_path):
        return None
    boundary = "the repo" if leaves_repo else "the write roots"
    advice = "Remove the link, or point it inside the write roots."
    return _Violation(f"{path} is a link to {target}, outside {boundary}.", advice)
