"""Run the rules on one change and assemble the verdict."""

from collections.abc import Iterable

from sayso.config.hook_settings import HOOK_SETTINGS
from sayso.languages.registry import get_languages
from sayso.model.pin import Pin, is_within
from sayso.model.verdict import Finding, Unchecked, Verdict
from sayso.redact import redact_prefix
from sayso.rules.behaviour import adds_behaviour, check_untested_names
from sayso.rules.context import RuleContext
from sayso.rules.dependencies import check_dependencies
from sayso.rules.endpoints import check_endpoints
from sayso.rules.env import check_env
from sayso.rules.policy import check_policy
from sayso.rules.removals import check_removals
from sayso.rules.scope import check_scope
from sayso.rules.tampering import check_tests
from sayso.rules.unresolved_references import check_references
from sayso.tree.change import Change

_RULES = (check_references, check_removals, check_dependencies, check_env, check_endpoints, check_tests)
_RULES_WITH_SECRETS = ("env-value", "credential")
_MAX_SOURCE_LENGTH = 400


def check_change(change: Change, pin: Pin) -> Verdict:
    context = RuleContext(change, pin)
    report = context.report
    policy_paths = check_policy(context, HOOK_SETTINGS)
    context.files = tuple(file for file in change.files if not policy_paths.issuperset(filter(None, file)))
    check_scope(context)
    for rule in _RULES:
        rule(context)
    has_new_behaviour = bool(report.findings) or adds_behaviour(context)
    if has_new_behaviour:
        check_untested_names(context)
    report.unchecked += _list_unreadable_files(context)
    verdict = Verdict(
        unchecked=tuple({(item.path, item.subject, item.reason): item for item in report.unchecked}.values()),
        files=change.files,
        adds_behaviour=has_new_behaviour,
        grounded=tuple(dict.fromkeys(report.grounded)),
        confirm=_get_confirming_commands(context),
        tests_touched=tuple(report.tests_touched),
        task=pin.task,
        baseline=change.baseline,
    )
    return add_findings(verdict, (_add_source_line(context, finding) for finding in report.findings), pin)


def _list_unreadable_files(context: RuleContext) -> list[Unchecked]:
    """List each file that the rules could not read, or could not compare with its earlier version."""
    old_paths = {file.before: file.path for file in context.files if file.before and get_languages(file.before)}
    reasons = {}
    for old_path, path in old_paths.items():
        if reason := context.before.read_errors.get(old_path):
            reasons[path] = f"its earlier version cannot be compared, so removals are not seen: {reason}"
    for old_path, name in context.change.before.find_filters(old_paths).items():
        reasons[old_paths[old_path]] = f"git stores it through the filter `{name}`, which may hide removals"
    reasons |= context.after.read_errors
    return [Unchecked(path, path, reason) for path, reason in reasons.items()]


def add_findings(verdict: Verdict, findings: Iterable[Finding], pin: Pin) -> Verdict:
    """Return `verdict` with `findings` added: deduplicated, most severe first, and with accepted ones as notes."""
    unique_findings: dict[tuple[str, ...], Finding] = {}
    for finding in (*verdict.findings, *findings):
        key = (finding.rule, finding.leaf, finding.path, finding.subject)
        unique_findings.setdefault(key, _apply_rulings(finding, pin))
    return verdict._replace(findings=tuple(sorted(unique_findings.values(), key=_get_sort_key)))


def _get_sort_key(finding: Finding) -> tuple[int, bool, str, int, str]:
    return -ord(finding.leaf), not finding.stops, finding.path, finding.line or 0, finding.subject


def _apply_rulings(finding: Finding, pin: Pin) -> Finding:
    for ruling in pin.accepted if finding.stops else ():
        covers_path = not ruling.path or is_within(finding.path, ruling.path)
        if covers_path and ruling.rule == finding.rule and ruling.subject in ("", finding.subject):
            return finding._replace(leaf="B", unproven=False, accepted=ruling.reason)
    return finding


def _add_source_line(context: RuleContext, finding: Finding) -> Finding:
    if not finding.line or not finding.stops or finding.rule in _RULES_WITH_SECRETS:
        return finding
    lines = context.after.read_text(finding.path).split("\n")
    source = "".join(lines[finding.line - 1 : finding.line]).strip()
    return finding._replace(source=redact_prefix(source, _MAX_SOURCE_LENGTH))


def _get_confirming_commands(context: RuleContext) -> tuple[str, ...]:
    paths = [file.path for file in context.files]
    checks = [check for check in context.pin.checks if any(is_within(path, check.directory) for path in paths)]
    if checks:
        return tuple(
            check.command if check.directory == "." else f"cd {check.directory} && {check.command}" for check in checks
        )
    commands = [
        *context.after.get_analyzer(language).get_confirming_commands(context.get_files(language))
        for language in context.languages
    ]
    return tuple(dict.fromkeys(commands))
