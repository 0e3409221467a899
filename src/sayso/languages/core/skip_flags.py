"""Tests that a task file or a workflow skips by name: `go test -skip` and `cargo test -- --skip`."""

import re
from collections.abc import Iterator
from functools import lru_cache

from sayso.tree.base import Tree, iter_ancestors, join_path

_TASK_FILES = ("Makefile", "justfile", "Justfile", "Taskfile.yml", "mise.toml", ".gitlab-ci.yml")
_WORKFLOW_DIRECTORY = ".github/workflows"
_TEST_COMMAND = re.compile(r"\b(go|cargo) (?:\+\S+ )?(?:test|nextest run)\b(.*)")
_SKIP_FLAG = re.compile(r"""\s--?skip[= ]['"]?([\w|^$()/:.*]+)""")
_TEST_FILE_PATTERNS = {"go": "*_test.go", "cargo": "*.rs"}


@lru_cache(maxsize=64)
def _parse_test_commands(text: str) -> list[tuple[str, list[str]]]:
    """Return the program and the skip patterns of each test command in `text`."""
    code = re.sub(r"(?m)(^|\s)#.*", "", text.replace("\\\n", " "))
    commands = []
    for program, arguments in _TEST_COMMAND.findall(code):
        alternatives = re.sub(r"[()]", "", "|".join(_SKIP_FLAG.findall(arguments))).split("|")
        commands.append((program, [pattern for pattern in alternatives if pattern]))
    return commands


def find_skipped_test_files(tree: Tree, path: str) -> Iterator[str]:
    """Yield the files that may contain a test that a command in `path` skips."""
    for program, patterns in _parse_test_commands(tree.read_text(path) or ""):
        if words := set(re.findall(r"\w+", " ".join(patterns))):
            yield from tree.search(words, (_TEST_FILE_PATTERNS[program],))


class SkipFlags:
    """The skip flags of the `program` commands that may run the tests in `test_path`."""

    def __init__(self, tree: Tree, program: str, test_path: str) -> None:
        paths = [join_path(directory, name) for directory in iter_ancestors(test_path) for name in _TASK_FILES]
        paths += (join_path(_WORKFLOW_DIRECTORY, name) for name in tree.list_children(_WORKFLOW_DIRECTORY))
        texts = {path: tree.read_text(path) or "" for path in paths if tree.is_file(path)}
        self._commands_by_path = {
            path: [patterns for name, patterns in _parse_test_commands(text) if name == program]
            for path, text in texts.items()
            if "-skip" in text
        }

    def get_skip_reason(self, test_name: str) -> str:
        """Return a reason if some file skips `test_name` in every one of its test commands, and otherwise ""."""
        for path, commands in self._commands_by_path.items():
            if commands and all(any(_matches_test(pattern, test_name) for pattern in command) for command in commands):
                return f"the test command in {path} skips it"
        return ""


def _matches_test(pattern: str, test_name: str) -> bool:
    """A Go pattern is a regular expression and a Rust one is a substring, so only `^`, `$` and `.*` are special."""
    regex = re.escape(pattern).replace(r"\.\*", ".*")
    return bool(re.search(re.sub(r"^\\(\^)|\\(\$)$", r"\1\2", regex), test_name))
