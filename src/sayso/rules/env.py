"""Report required env keys that the repo does not set, and unsupported values in a real env file."""

import re

from sayso.languages.core.facts import EnvAccess, EnvUse
from sayso.languages.core.resolution import find_near_matches
from sayso.model.verdict import FileChange, Finding, Grounded
from sayso.paths.classification import PathKind, has_kind
from sayso.rules.context import RuleContext, TreeAnalysis
from sayso.rules.env_evidence import EnvKeyIndex, is_local_default, list_env_files
from sayso.tree import dotenv

# Set by the operating system, the shell or the CI service.
_SYSTEM_KEY = (
    r"HOME|PATH|PATHEXT|USER|USERNAME|LOGNAME|SHELL|PWD|OLDPWD|TMPDIR|TMP|TEMP|LANG|LANGUAGE|LC_\w+|TZ|TERM|COLORTERM"
    r"|COLUMNS|LINES|HOSTNAME|DISPLAY|EDITOR|VISUAL|PAGER|XDG_\w+|(?:LOCAL)?APPDATA|USERPROFILE|SYSTEMROOT|WINDIR"
    r"|COMSPEC|PROGRAMFILES|PROGRAMDATA"
    r"|CI|RUNNER_(?:OS|ARCH|TEMP|NAME|TOOL_CACHE)|CI_(?:COMMIT|JOB|PIPELINE|PROJECT|SERVER)_\w+"
    r"|GITHUB_(?:ACTIONS?|ACTOR|API_URL|BASE_REF|ENV|EVENT_\w+|HEAD_REF|JOB|OUTPUT|PATH|REF\w*|REPOSITORY\w*|RUN_\w+"
    r"|SERVER_URL|SHA|STEP_SUMMARY|WORKFLOW\w*|WORKSPACE)"
)
# Switches and small numbers, which say nothing about a deployment.
_PLAIN_VALUE = (
    r"(?i)true|false|yes|no|on|off|\d{1,5}|debug|info|warn(?:ing)?|error|dev(?:elopment)?|local|test|\$\{?\w+\}?"
)
_SEARCHED = (
    "example env files", "Compose and Kubernetes files", "Dockerfiles", "workflows", "scripts", "existing code",
)  # fmt: skip


def check_env(context: RuleContext) -> None:
    files = [file for file in context.checked_files if file.after]
    for file in files:
        if dotenv.is_real_env(file.path):
            _check_env_file(context, file)
    required_uses = [(file.path, use) for file in files for use in _find_new_required_uses(context, file)]
    index = EnvKeyIndex(context, {use.key for _, use in required_uses})
    for path, use in required_uses:
        _check_key(context, index, path, use)


def _find_new_required_uses(context: RuleContext, file: FileChange) -> list[EnvUse]:
    uses = context.after.get_env_uses(file.after)
    required = {use.key: use for use in reversed(uses) if use.access is EnvAccess.REQUIRED}
    if not required:
        return []
    known_keys = {use.key for use in uses if use.access is EnvAccess.SET}
    known_keys.update(use.key for use in context.before.get_env_uses(file.before))
    return [use for key, use in required.items() if key not in known_keys and not re.fullmatch(_SYSTEM_KEY, key, re.I)]


def _check_key(context: RuleContext, index: EnvKeyIndex, path: str, use: EnvUse) -> None:
    key = use.key
    evidence = "a person's answer" if key in context.pin.answers else next(index.find_evidence(path, key), None)
    if evidence:
        context.report.grounded.append(Grounded("env", key, path, evidence))
    elif has_kind(path, PathKind.SAMPLE):
        context.add_unchecked(path, key, "an example requires this env key, which the repo does not set", use.line)
    else:
        message = f"The code requires the env key `{key}`, and nothing in the repo before this change sets or reads it."
        question = (
            f"Is `{key}` set wherever this runs, under that name? If so: `sayso pin --answer {key}=<where it is set>`. "
            "Otherwise use a key that exists, or give the read a usable default."
        )
        near = find_near_matches(key, index.documented_keys)
        context.add_finding(Finding("env", "C", path, use.line, key, message, _SEARCHED, near, "", question))


def _check_env_file(context: RuleContext, file: FileChange) -> None:
    old_settings = dotenv.parse_settings(context.before.read_text(file.before))
    for key, (value, line) in dotenv.parse_settings(context.after.read_text(file.after)).items():
        is_unchanged = key in old_settings and dotenv.mask_value(old_settings[key][0]) == dotenv.mask_value(value)
        if not value or is_unchanged or key in context.pin.answers or re.fullmatch(_PLAIN_VALUE, value):
            continue
        if not is_local_default(context, file, value) and not _is_value_in_repo(context.before, key, value):
            message = f"{file.path} gives `{key}` a value that nothing in the repo supports."
            question = f"What is the real value of `{key}`? A person sets it and runs `sayso pin --answer {key}=<why>`."
            context.add_finding(Finding("env-value", "C", file.path, line, key, message, _SEARCHED, next_move=question))


def _is_value_in_repo(analysis: TreeAnalysis, key: str, value: str) -> bool:
    """The search is by key, so that the value never appears in a process's arguments."""
    paths = {*list_env_files(analysis), *analysis.tree.search([key])}
    return any(key in line and value in line for path in paths for line in analysis.read_text(path).split("\n"))
