"""The tests that RSpec's options and a Rakefile's test tasks exclude."""

import re
from collections.abc import Iterator
from enum import Enum
from typing import NamedTuple

from sayso.paths.globs import matches_glob
from sayso.tree.base import Tree, get_basename, iter_ancestors, join_path

_CONFIG_FILES = (".rspec", "Rakefile", "spec/spec_helper.rb", "spec/rails_helper.rb")
_COLLECTED_NAME = re.compile(r"(test|tc|spec)_.*|.*_(test|spec)s?\.rb")
_QUOTED = r"""["']([^"'\n]+)["']"""
_LITERAL_FILE_LIST = re.compile(r"""(?:[ ,\[\]()]|(?:Rake::)?FileList|Dir(?:\.glob)?|["'][\w*./-]+["'])+""")


class SettingKind(Enum):
    """Each value is the pattern of the setting. Its last group that matches is the setting's value."""

    EXCLUDE_TAG = r"""(?:--tag|-t)[ =]+["']?~@?(\w+)|filter_run_excluding[ (]+:?(\w+)(?:: *true| *=> *true|\)|$)"""
    INCLUDE_TAG = r"""(?:--tag|-t)[ =]+["']?(\w+)"""
    EXCLUDE_FILES = rf"""exclude[-_]pattern[ =]+["']?([^\s"']+)|\.exclude\( *{_QUOTED}|\] *- *\[ *{_QUOTED}"""
    INCLUDE_FILES = r"""^ *(?:--pattern|-P)[ =]+["']?([^\s"']+)"""
    EXCLUDE_NAME = r"""--exclude[ =]/?(\w+)"""
    FOCUS = r"(filter_run\w*[ (]+:?focus)"
    DRY_RUN = r"^ *(--dry-run)"
    TASK_FILES = r"\.(?:pattern|test_files) *=(.*)"


class Setting(NamedTuple):
    kind: SettingKind
    value: str
    file: str


def get_configured_directory(path: str) -> str | None:
    """Return the directory whose tests the file `path` configures, or None if it is no test configuration."""
    names = [name for name in _CONFIG_FILES if f"/{path}".endswith(f"/{name}")]
    return join_path(".", path.removesuffix(names[0])) if names else None


def read_settings(tree: Tree, file: str) -> Iterator[Setting]:
    """Yield the settings in `file`, omitting those on a line that has a condition."""
    text = tree.read_text(file) or ""
    lines = [line for line in text.split("\n") if not re.search(r"^\s*#|\b(if|unless)\b", line)]
    is_rakefile = get_basename(file) == "Rakefile"
    rspec_kinds = [kind for kind in SettingKind if kind is not SettingKind.TASK_FILES]
    for kind in (SettingKind.EXCLUDE_FILES, SettingKind.EXCLUDE_NAME) if is_rakefile else rspec_kinds:
        for match in (*re.finditer(kind.value, line) for line in lines):
            yield Setting(kind, match[match.lastindex or 0], file)
    if is_rakefile and (patterns := _parse_task_patterns(text)):
        yield Setting(SettingKind.TASK_FILES, ",".join(patterns), file)


def _parse_task_patterns(rakefile: str) -> list[str]:
    """Return the globs of all test tasks, provided that one task is `rake test` and each lists its files literally."""
    tasks = re.sub(r"(?m)^\s*#.*", "", rakefile).split("TestTask.new")[1:]
    file_lists = [re.findall(SettingKind.TASK_FILES.value, task) for task in tasks]
    are_literal = all(len(values) == 1 and _LITERAL_FILE_LIST.fullmatch(values[0]) for values in file_lists)
    has_default_task = any(re.match(r"""(\(\))? *(do|\{)|[ (]+[:"']test\b(?![:_])""", task) for task in tasks)
    return [*re.findall(_QUOTED, values[0]) for values in file_lists] if are_literal and has_default_task else []


def collect_settings(tree: Tree, test_path: str) -> list[Setting]:
    names = _CONFIG_FILES if test_path.endswith("_spec.rb") else ("Rakefile",)
    files = [join_path(directory, name) for directory in iter_ancestors(test_path) for name in names]
    return [*read_settings(tree, file) for file in files]


def explain_file_exclusion(path: str, settings: list[Setting]) -> str:
    is_collected = _COLLECTED_NAME.fullmatch(get_basename(path))
    if not is_collected and not re.search("support/|shared", path):
        return "its file's name is not one that the test runner collects"
    for kind, value, file in settings:
        directory = get_configured_directory(file) or "."
        is_listed = any(matches_glob(join_path(directory, pattern), path) for pattern in value.split(","))
        excludes_by_kind = {
            SettingKind.DRY_RUN: True,
            SettingKind.TASK_FILES: is_collected and not is_listed and not path.endswith("_spec.rb"),
            SettingKind.EXCLUDE_FILES: is_listed,
            SettingKind.INCLUDE_FILES: not is_listed and "{" not in value,
        }
        if excludes_by_kind.get(kind):
            return f"{file} leaves its file out"
    return ""


def explain_test_exclusion(name: str, tags: frozenset[str], settings: list[Setting]) -> str:
    included_tags = {value for kind, value, _ in settings if kind is SettingKind.INCLUDE_TAG} - {"focus"}
    for kind, value, file in settings:
        if (kind is SettingKind.EXCLUDE_TAG and value in tags) or (kind is SettingKind.EXCLUDE_NAME and value in name):
            return f"{file} excludes `{value}`"
        if kind is SettingKind.INCLUDE_TAG and value in included_tags and not included_tags & tags:
            return f"{file} runs only what is tagged `{value}`"
    return ""
