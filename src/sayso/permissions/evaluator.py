"""Check every invocation and write of one action against the pin. The strictest decision wins."""

import os
lazy from collections.abc import Sequence

from sayso.model.action import ALLOW, ASK, DENY
from sayso.permissions.decisions import READ_ONLY, RISKS, UNPINNED, DecisionBuilder, format_granted_prefixes
from sayso.programs import records
from sayso.programs.records import ADDS, EDIT, INSTALLS, OPAQUE, READS, WriteKind
from sayso.shell.syntax import UNKNOWN, format_for_display
lazy from sayso.model.pin import Pin
lazy from sayso.paths.scratch import is_scratch
lazy from sayso.permissions.grants import Grants
lazy from sayso.permissions.mentions import find_protected_mention
lazy from sayso.permissions.stacks import check_stack, find_changed_manifest, runs_in_scratch
lazy from sayso.permissions.writes import WriteChecker
lazy from sayso.programs.invocation import Invocation
lazy from sayso.tree.disk import Disk

_NOT_GRANTED = "is not among the pinned commands"


class CommandEvaluator:
    """`settings_paths` are the absolute paths of the agent hosts' hook settings.

    A `directory` parameter is the invocation's directory relative to `root`, or None if that is outside the repo.
    """

    def __init__(self, root: str, pin: Pin, disk: Disk, settings_paths: Sequence[str]) -> None:
        self.root = root
        self.pin = pin
        self.disk = disk
        self.builder = DecisionBuilder()
        self.mutations: list[Invocation | None] = []  # None is an edit tool
        self._settings_paths = settings_paths
        # Created on first use, so that a read-only command imports neither module.
        self._grants: Grants | None = None
        self._write_checker: WriteChecker | None = None

    @property
    def grants(self) -> Grants:
        if self._grants is None:
            self._grants = Grants(self.pin, self.root)
        return self._grants

    def build_decision(self) -> DecisionBuilder:
        self.builder.mutates |= bool(self.mutations)
        if self._write_checker:
            self.builder.writes = tuple(dict.fromkeys(self._write_checker.allowed_paths))
        return self.builder

    def check_edit(self, path: str) -> None:
        self._check_write(None, path, EDIT)

    def check_invocation(self, invocation: Invocation) -> None:
        effect, directory = invocation.effect, self._resolve_directory(invocation)
        if effect == records.PERSON_ONLY:
            predicate = invocation.note or "is for a person to run"
            self.builder.add_objection(invocation, DENY, "protected", f"{predicate}. Tell them what you need.")
        if invocation.stack and effect != READS and self.pin.stacks:
            self._check_stack(invocation, directory)
        for path, write_kind in dict.fromkeys(invocation.writes):
            if self.builder.decision != DENY:
                self._check_write(invocation, path, write_kind)
        if effect not in (READS, records.WRAPS, records.WRITES):
            self.mutations.append(invocation)
            self._check_grants(invocation, directory)
        is_unknown_program = effect == records.RUNS and not (invocation.program.patterns or invocation.stack)
        if effect in (OPAQUE, records.INTERPRETS) or is_unknown_program:
            self._check_protected_mentions(invocation)

    def _get_write_checker(self) -> WriteChecker:
        if self._write_checker is None:
            self._write_checker = WriteChecker(self.root, self.pin, self.disk, self._settings_paths)
        return self._write_checker

    def _resolve_directory(self, invocation: Invocation) -> str | None:
        """A partly unknown directory that may be in the repo counts as its root."""
        prefix, is_partial, _ = invocation.directory.partition(UNKNOWN)
        if prefix in ("", self.root):
            return "."
        real_path = self.disk.resolve_links(os.path.dirname(prefix) if is_partial else prefix)
        if real_path == self.root or (is_partial and self.root.startswith(real_path.rstrip("/") + "/")):
            return "."
        return real_path[len(self.root) + 1 :] if real_path.startswith(self.root + "/") else None

    def _check_stack(self, invocation: Invocation, directory: str | None) -> None:
        project, manager = self.pin.find_nearest_project(invocation.stack, directory), invocation.program.manager
        if project and manager in ("", project.manager) and invocation.effect != ADDS:
            return
        if self.pin.unknown == "record" and runs_in_scratch(invocation, self.root, self.disk):
            return
        objection = check_stack(self.pin, invocation, directory)
        # A grant may permit a foreign program, but a grant for one project's manager applies only to that project.
        is_pinned_manager = any(manager == pinned.manager != "" for pinned in self.pin.projects)
        if objection and (is_pinned_manager or not self.grants.is_granted_directly(invocation, directory)):
            self.builder.add_objection(invocation, *objection)
            return
        manifest = find_changed_manifest(invocation, self.disk)
        if manifest and not self.grants.is_granted_directly(invocation, directory, min_length=2):
            self._check_write(invocation, manifest, EDIT)

    def _check_write(self, invocation: Invocation | None, path: str, write_kind: WriteKind) -> None:
        checker = self._get_write_checker()
        allowed_count = len(checker.allowed_paths)
        objection = checker.check_write(path, write_kind)
        if objection or len(checker.allowed_paths) > allowed_count:
            self.mutations.append(invocation)
        if objection is None:
            return
        _, rule, predicate = objection
        if invocation and rule == "unknown":
            self._report_unknown(invocation, self._resolve_directory(invocation), predicate)
        elif not (invocation and rule in ("scope", "read-only") and self._is_task_output(invocation, path, write_kind)):
            self.builder.add_objection(invocation, *objection)

    def _is_task_output(self, invocation: Invocation, path: str, write_kind: WriteKind) -> bool:
        task = invocation.outermost_task
        if task is None:
            return False
        for argument in filter(None, task.canonical_argv[task.task_length :]):
            # The agent chose the path, or passed the flag that makes the program write.
            if argument in (invocation.pattern.when.split() if argument.startswith("-") else path):
                return False
        is_granted = self.grants.is_task_granted(invocation, self._resolve_directory(task))
        return self._get_write_checker().is_task_output(path, write_kind, is_task_granted=is_granted)

    def _check_grants(self, invocation: Invocation, directory: str | None) -> None:
        changes_project = invocation.effect in (records.RECORDS, INSTALLS, ADDS, records.DISCARDS)
        if not self.pin.pinned:
            self.builder.add_objection(invocation, DENY, "unpinned", f"is not known only to read. {UNPINNED}")
        elif changes_project and directory is None:
            self._check_external_change(invocation)
        elif changes_project and not self.pin.write_roots and not self._is_requested(invocation, directory):
            self.builder.add_objection(invocation, DENY, "read-only", f"changes the repo. {READ_ONLY}")
        elif invocation.effect in RISKS:
            self._check_risk(invocation, directory)
        elif invocation.effect == OPAQUE:
            self._report_unknown(invocation, directory, f"cannot be judged: {invocation.note}")
        elif not self.grants.is_granted(invocation, directory):
            self._report_unknown(invocation, directory, _NOT_GRANTED)

    def _is_requested(self, invocation: Invocation, directory: str | None) -> bool:
        return self.grants.is_check(invocation) or self.grants.is_granted_directly(invocation, directory, min_length=2)

    def _check_external_change(self, invocation: Invocation) -> None:
        """Check a change to the git history or the packages of a directory outside the repo."""
        if invocation.effect != INSTALLS and not is_scratch(self.disk.resolve_links(invocation.directory), self.root):
            predicate = f"changes {format_for_display(invocation.directory)}, outside the repo."
            advice = "Work inside the repo or in a temp directory."
            self.builder.add_objection(invocation, DENY, "scope", f"{predicate} {advice}")
        elif not self.grants.is_granted(invocation, None):
            self._report_unknown(invocation, None, _NOT_GRANTED)

    def _check_risk(self, invocation: Invocation, directory: str | None) -> None:
        if not self.grants.is_risk_granted(invocation, directory):
            risk, advice = (invocation.note, "Leave that to a person") if invocation.note else RISKS[invocation.effect]
            predicate = f"{risk}. {advice}, or ask for it to be granted."
            self.builder.add_objection(invocation, ASK, invocation.effect, predicate)

    def _report_unknown(self, invocation: Invocation, directory: str | None, predicate: str) -> None:
        if self.grants.is_task_granted(invocation, directory):
            return
        self.builder.understood = False
        if not self.pin.pinned:
            self.builder.add_objection(invocation, DENY, "unpinned", f"{predicate}. {UNPINNED}")
        elif self.pin.unknown == "record" and self.pin.write_roots:
            self.builder.add_objection(invocation, ALLOW, "unknown", f"{predicate}; it is recorded.")
        else:
            advice = f"Keep to plain paths and the pinned commands ({format_granted_prefixes(self.pin)})"
            self.builder.add_objection(invocation, ASK, "unknown", f"{predicate}. {advice}, or ask a person.")

    def _check_protected_mentions(self, invocation: Invocation) -> None:
        if name := find_protected_mention(invocation, self._get_write_checker()):
            predicate = f"may change {name}, which only a person may change. To read a file, use `cat`."
            self.builder.add_objection(invocation, ASK, "protected", predicate)
