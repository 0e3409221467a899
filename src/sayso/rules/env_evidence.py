"""Find evidence in a repo that an env key exists."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import cached_property

from sayso.languages.core.facts import EnvAccess
from sayso.languages.registry import is_shell_script, is_source
from sayso.model.verdict import FileChange
from sayso.paths.classification import is_fixture_or_vendored, is_prose
from sayso.rules.context import RuleContext, TreeAnalysis, list_code_lines
from sayso.tree import dotenv
from sayso.tree.base import iter_ancestors, join_path

_LOCAL_ADDRESSES = (
    r"(?:(?:\w+://)?(?:[\w-]+(?::\$\{\w+\})?@)?(?:localhost[\w.]*|127\.0\.0\.1)(?:[:/][^,@]*)?(?:, ?|$))+"
)


def list_env_files(analysis: TreeAnalysis) -> list[str]:
    """Return env files by name, because git's search skips ignored files and UTF-16."""
    paths = (path for path in analysis.tree.paths if "env" in path and dotenv.is_env_file(path))
    tracked_paths = (path for path in paths if not is_fixture_or_vendored(path))
    return sorted({*tracked_paths, *_find_local_env_files(analysis, ".")})


def _find_local_env_files(analysis: TreeAnalysis, path: str) -> list[str]:
    """Return the env files in the ancestors of `path`, including those that git ignores."""
    paths = [join_path(directory, name) for directory in iter_ancestors(path) for name in (".env", ".env.local")]
    return list(filter(analysis.tree.get_mode, paths))


def is_local_default(context: RuleContext, file: FileChange, value: str) -> bool:
    """Return whether `value` is a loopback address in a committed env file, which holds the application's defaults."""
    if not file.before or not dotenv.is_real_env(file.path) or not re.fullmatch(_LOCAL_ADDRESSES, value):
        return False
    return not context.before.tree.is_ignored(file.before)


class EnvKeyIndex:
    """The evidence for all of `keys`, from one search of the repo."""

    def __init__(self, context: RuleContext, keys: Collection[str]) -> None:
        self._context = context
        self._keys = keys

    def find_evidence(self, path: str, key: str) -> Iterator[str]:
        """Yield the evidence for a read of `key` in `path`, cheapest first."""
        before, after = self._context.before, self._context.after
        pattern = re.compile(rf"(?<![A-Za-z0-9_]){re.escape(key)}(?![A-Za-z0-9_])")
        env_paths = sorted({*self._env_files, *_find_local_env_files(before, path)})
        yield from (other_path for other_path in env_paths if pattern.search(before.read_text(other_path)))
        mentioning_paths = (other_path for other_path, text in self._texts_with_keys.items() if key.lower() in text)
        yield from (other_path for other_path in mentioning_paths if _uses_key(before, other_path, key, pattern))
        for evidence, is_test_only in self._evidence_in_change[key]:
            if not is_test_only or after.is_test_file(path):
                yield evidence

    @cached_property
    def documented_keys(self) -> set[str]:
        return {key for path in self._env_files for key in dotenv.parse_settings(self._context.before.read_text(path))}

    @cached_property
    def _env_files(self) -> list[str]:
        return list_env_files(self._context.before)

    @cached_property
    def _texts_with_keys(self) -> dict[str, str]:
        before = self._context.before
        paths = before.tree.search(self._keys)
        paths = [path for path in paths if not is_prose(path) and not is_fixture_or_vendored(path)]
        return {path: before.read_text(path).lower() for path in paths}

    @cached_property
    def _evidence_in_change(self) -> dict[str, list[tuple[str, bool]]]:
        """For each key, its evidence in the changed files and whether that applies only to tests."""
        context, evidence = self._context, defaultdict(list)
        for file in context.files:
            for use in context.before.get_env_uses(file.before):
                evidence[use.key].append((file.before or "", False))
            for use in context.after.get_env_uses(file.after):
                if use.access is EnvAccess.SET:
                    evidence[use.key].append((f"{file.path} sets it", context.after.is_test_file(file.path)))
            if not dotenv.is_env_file(file.path):
                continue
            for key, (value, _) in dotenv.parse_settings(context.after.read_text(file.after)).items():
                if key in self._keys and is_local_default(context, file, value):
                    evidence[key].append((f"{file.path} gives it a local default", False))
        return evidence


def _uses_key(analysis: TreeAnalysis, path: str, key: str, pattern: re.Pattern[str]) -> bool:
    if not is_source(path) or is_shell_script(path):
        return any(pattern.search(line.partition(" # ")[0]) for line in list_code_lines(analysis.read_text(path)))
    if any(use.key == key for use in analysis.get_env_uses(path)):
        return True
    # A call to a project's own helper, such as `setting("KEY")`, is a read too.
    callees = [literal.call for literal in analysis.get_literals(path) if literal.text == key]
    return any(re.search(r"(?i)env|config|setting", callee) for callee in callees)
