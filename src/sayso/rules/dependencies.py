"""Report new dependencies, and lockfiles that the change leaves stale."""

from sayso.languages.core.facts import Dependency, StaleLock
from sayso.model.pin import Pin
from sayso.model.verdict import FileChange, Finding
from sayso.paths.classification import is_fixture_or_vendored, is_sample
from sayso.rules.context import RuleContext, TreeAnalysis
from sayso.rules.messages import format_stale_lock


def check_dependencies(context: RuleContext) -> None:
    old_names = {*context.before.get_dependencies(file.before) for file in context.checked_files}
    for file in context.checked_files:
        for name, dependency in context.after.get_dependencies(file.after).items():
            if name not in old_names and not dependency.is_local:
                context.add_finding(_build_dependency_finding(context.pin, file.path, dependency))
        _check_locks(context, file)


def _build_dependency_finding(pin: Pin, path: str, dependency: Dependency) -> Finding:
    name = dependency.name
    message = f"`{name}` is a new dependency. sayso has not verified that it exists or is the one meant."
    if pin.new_dependencies == "ask" and name not in pin.answers:
        question = f"May the project depend on `{name}`? If so: `sayso pin --answer {name}=yes`"
        return Finding("new-dependency", "C", path, dependency.line, name, message, next_move=question)
    return Finding("new-dependency", "B", path, dependency.line, name, message)


def _check_locks(context: RuleContext, file: FileChange) -> None:
    stale_locks = _find_stale_locks(context.after, file.after)
    old_locks = _find_stale_locks(context.before, file.before) if stale_locks else {}
    for key, lock in stale_locks.items():
        if key in old_locks or not context.before.tree.is_file(lock.lockfile):
            continue
        message = format_stale_lock(lock)
        if is_fixture_or_vendored(lock.manifest) or is_sample(lock.manifest):
            context.add_unchecked(lock.manifest, lock.name, message, lock.line)
            continue
        advice = f"Run `{lock.refresh_command}` and keep {lock.lockfile} in the change; do not edit it by hand."
        finding = Finding("lockfile", "D", lock.manifest, lock.line, lock.name, message, next_move=advice)
        context.add_finding(finding._replace(searched=(lock.lockfile,)))


def _find_stale_locks(analysis: TreeAnalysis, path: str | None) -> dict[StaleLock, StaleLock]:
    """Return the mismatches of `path`, keyed by the fields that identify one in both trees."""
    locks: dict[StaleLock, StaleLock] = {}
    for lock in analysis.query_file(path, lambda analyzer, path: analyzer.find_stale_locks(path)):
        locks.setdefault(lock._replace(line=0, refresh_command=""), lock)
    return locks
