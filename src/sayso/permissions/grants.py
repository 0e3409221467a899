"""Match invocations against a pin's command prefixes, by whole arguments and in any ordinary variant."""

import os
lazy from collections.abc import Iterator

from sayso.programs.records import DEPLOYS, FETCHES, INTERPRETS, OPAQUE, WRAPS
from sayso.programs.unwrap import unwrap
from sayso.shell import UNKNOWN, ShellError
lazy from sayso.model.pin import Pin
lazy from sayso.programs.invocation import Invocation

type _Prefix = tuple[str, str]  # a command prefix, and the directory that it is relative to


class Grants:
    """A `directory` parameter is relative to `root`, or None outside the repo."""

    def __init__(self, pin: Pin, root: str) -> None:
        self.pin = pin
        self.root = root
        self._parsed_prefixes: dict[_Prefix, list[Invocation]] = {}

    def is_granted(self, invocation: Invocation, directory: str | None) -> bool:
        """Return whether a prefix matches `invocation` or one of its ancestors."""
        prefixes, callers = self._get_prefixes(invocation, directory), _list_responsible_callers(invocation)
        # Most commands start with the literal prefix, which avoids parsing the prefixes.
        literal_prefixes = [words for prefix, _ in prefixes if (words := prefix.split())]
        if any(_starts_with(caller.canonical_argv, words) for caller in callers for words in literal_prefixes):
            return True
        grants = self._parse_prefixes(prefixes, callers)
        return any(_matches_grant(caller, grant) for grant in grants for caller in callers)

    def is_granted_directly(self, invocation: Invocation, directory: str | None, min_length: int = 1) -> bool:
        """Return whether a prefix of at least `min_length` words matches `invocation` itself."""
        grants = self._parse_prefixes(self._get_prefixes(invocation, directory), [invocation])
        return any(len(grant.canonical_argv) >= min_length and _matches_grant(invocation, grant) for grant in grants)

    def is_task_granted(self, invocation: Invocation, directory: str | None) -> bool:
        """`make deploy` grants everything that the target runs; `make` does not."""
        tasks = [caller for caller in invocation.call_stack if caller.task_length]
        return any(self.is_granted_directly(task, directory, task.task_length) for task in tasks)

    def is_risk_granted(self, invocation: Invocation, directory: str | None) -> bool:
        """`git push --force` grants a forced push, with the flag in any position; `git push` does not."""
        for grant in self._parse_prefixes(self._get_prefixes(invocation, directory), [invocation]):
            if grant.canonical_argv[0] != invocation.canonical_argv[0]:
                continue
            if grant.effect == invocation.effect and set(grant.canonical_argv) <= set(invocation.canonical_argv):
                return True
            # A grant for a deployment tool such as `kubectl` includes deploying.
            if invocation.effect == DEPLOYS and len(grant.canonical_argv) == 1 and invocation.program.patterns:
                return True
        return self.is_task_granted(invocation, directory)

    def is_check(self, invocation: Invocation) -> bool:
        """Return whether `invocation` is, or is part of, one of the pinned checks."""
        callers = invocation.call_stack
        checks = self._parse_prefixes([(check.command, check.directory) for check in self.pin.checks], callers)
        return any(_matches_grant(caller, check) for check in checks for caller in callers)

    def _get_prefixes(self, invocation: Invocation, directory: str | None) -> list[_Prefix]:
        """A project's prefixes apply outside it too, unless another project of its stack contains `directory`."""
        prefixes = [(prefix, ".") for prefix in self.pin.allow]
        for project in self.pin.projects:
            nearest = self.pin.find_nearest_project(project.stack, directory)
            if nearest is project or (nearest is None and invocation.stack == project.stack):
                prefixes += [(prefix, project.path) for prefix in project.allow]
        return prefixes

    def _parse_prefixes(self, prefixes: list[_Prefix], invocations: list[Invocation]) -> Iterator[Invocation]:
        """Parsing a prefix loads its tables, so only those that mention a program of `invocations` are parsed."""
        names = {*_list_program_names(invocation) for invocation in invocations if invocation.canonical_argv}
        for prefix, directory in prefixes:
            if any(name in prefix for name in names):
                if (prefix, directory) not in self._parsed_prefixes:
                    self._parsed_prefixes[prefix, directory] = _parse_prefix(prefix, f"{self.root}/{directory}")
                yield from self._parsed_prefixes[prefix, directory]


def _list_responsible_callers(invocation: Invocation) -> list[Invocation]:
    """Return the call stack. Beyond the boundary of a side command, only tasks count."""
    callers = invocation.call_stack
    for index, caller in enumerate(callers):
        if caller.is_side_command:
            return callers[:index] + [outer for outer in callers[index:] if outer.task_length]
    return callers


def _list_program_names(invocation: Invocation) -> list[str]:
    program = invocation.canonical_argv[0]
    aliases = [alias for alias, name in invocation.program.aliases.items() if name == program]
    return [program.rpartition("/")[2], *aliases]


def _parse_prefix(prefix: str, directory: str) -> list[Invocation]:
    """Return what `prefix` grants, which excludes its wrappers: `uv run pytest` grants `pytest`."""
    try:
        invocations = unwrap(prefix, directory)
    except ShellError:
        return []
    task_commands = {invocation.command for invocation in invocations if invocation.task_length}
    parents = {invocation.parent for invocation in invocations if invocation.effect != OPAQUE}
    grants = []
    for invocation in invocations:
        wraps_another = invocation.effect == WRAPS and (invocation in parents or invocation.command in task_commands)
        is_literal = invocation.argv and UNKNOWN not in "".join(invocation.canonical_argv)
        if is_literal and (invocation.task_length or not wraps_another):
            grants.append(invocation)
    return grants


def _matches_grant(invocation: Invocation, grant: Invocation) -> bool:
    """Additional flags may be in any position, as in `git -C ui add`, unless they select the code that runs."""
    if _starts_with(invocation.canonical_argv, grant.canonical_argv):
        return True
    if not invocation.program.patterns or invocation.canonical_argv[0] != grant.canonical_argv[0]:
        return False
    flags, granted_flags = _get_flags(invocation), _get_flags(grant)
    selects_package = invocation.effect == FETCHES and any(value for _, value in flags - granted_flags)
    selects_code = invocation.effect == INTERPRETS and invocation.has_inline_code
    if selects_package or selects_code or not granted_flags <= flags:
        return False
    if grant.options.operands:
        return _starts_with(_normalize_operands(invocation), _normalize_operands(grant))
    return invocation.pattern is grant.pattern


def _get_flags(invocation: Invocation) -> set[tuple[str, str]]:
    return {*invocation.options.global_flags, *invocation.options.flags}


def _normalize_operands(invocation: Invocation) -> list[str]:
    operands = invocation.options.operands
    return [*map(os.path.normpath, operands[:1]), *operands[1:]]


def _starts_with(words: list[str], prefix: list[str]) -> bool:
    return words[: len(prefix)] == prefix
