"""Report the hosts, connection strings, regions and credentials that a change hard-codes."""

import re

from sayso.languages.registry import is_source
from sayso.model.verdict import FileChange, Finding, Grounded
from sayso.paths.classification import is_fixture_or_vendored, is_sample
from sayso.rules import endpoint_patterns as patterns
from sayso.rules.context import RuleContext, TreeAnalysis
from sayso.rules.endpoint_patterns import Endpoint, EndpointKind
from sayso.rules.settings_files import is_settings_file, parse_setting_values

_MIN_REGION_TABLE_SIZE = 4
_SEARCHED = ("every text file",)


def check_endpoints(context: RuleContext) -> None:
    for file in context.files:
        path = file.after
        if path and (is_source(path) or is_settings_file(path)) and not _may_have_fake_values(context, path):
            for endpoint, line in _find_new_endpoints(context, file).items():
                _check_endpoint(context, path, line, endpoint)


def _may_have_fake_values(context: RuleContext, path: str) -> bool:
    is_mock = re.search(r"(?i)(?:\b|_)(?:mocks?|fakes?|stubs?|stories)(?:\b|_)", path)
    return bool(is_mock) or is_fixture_or_vendored(path) or is_sample(path) or context.after.is_test_file(path)


def _find_new_endpoints(context: RuleContext, file: FileChange) -> dict[Endpoint, int]:
    """Map each endpoint that the change adds to `file` to its first line."""
    added_text = context.get_added_text(file)
    if not re.search(patterns.PREFILTER, added_text):
        return {}
    if is_settings_file(file.path):
        literals, parse = parse_setting_values(context.after.read_text(file.after)), patterns.parse_setting_endpoint
    elif any(quote in added_text for quote in "'\"`"):
        literals, parse = context.after.get_literals(file.after), patterns.parse_code_endpoint
    else:
        return {}
    old_text = context.before.read_text(file.before)
    lines: dict[Endpoint, int] = {}
    for literal in literals:
        if literal.text not in old_text and (endpoint := parse(literal)):
            lines.setdefault(endpoint, literal.line)
    # A table of regions offers a choice, and assumes none of them.
    if sum(endpoint.kind is EndpointKind.REGION for endpoint in lines) >= _MIN_REGION_TABLE_SIZE:
        return {endpoint: line for endpoint, line in lines.items() if endpoint.kind is not EndpointKind.REGION}
    return lines


def _check_endpoint(context: RuleContext, path: str, line: int, endpoint: Endpoint) -> None:
    kind, subject = endpoint.kind, endpoint.subject
    evidence = "a person's answer" if subject in context.pin.answers else _find_evidence(context.before, endpoint)
    if evidence:
        context.report.grounded.append(Grounded("endpoint", subject, path, evidence))
    elif kind is EndpointKind.PUBLIC_API:
        context.add_unchecked(path, subject, "the repo has not used this host before, and sayso is offline", line)
    elif kind is EndpointKind.CREDENTIAL:
        message = f"`{subject}` is given a hard-coded credential."
        question = "Where does this credential come from? Read it from configuration; if it is real, rotate it."
        context.add_finding(Finding("credential", "C", path, line, subject, message, next_move=question))
    else:
        message = f"The change hard-codes the {kind} `{subject}`, which appears nowhere in the repo before this change."
        question = (
            f"Is `{subject}` real, and right wherever this runs? If so: `sayso pin --answer {subject}=confirmed`. "
            "Otherwise read it from the configuration that the repo already has."
        )
        context.add_finding(Finding("endpoint", "C", path, line, subject, message, _SEARCHED, next_move=question))


def _find_evidence(analysis: TreeAnalysis, endpoint: Endpoint) -> str | None:
    # The search term appears in git's arguments, so it must not be a whole secret.
    search_term = endpoint.value[:6] if endpoint.kind is EndpointKind.CREDENTIAL else endpoint.value
    pattern = re.compile(rf"(?<![\w-]){re.escape(endpoint.value)}(?![\w-])", re.I)
    paths = analysis.tree.search([search_term])
    return next((path for path in paths if pattern.search(analysis.read_text(path))), None)
