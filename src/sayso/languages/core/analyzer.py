"""The interface between the gate and a language."""

from collections.abc import Hashable, Iterable, Mapping, Sequence

from sayso.languages.core.facts import Dependency, EnvUse, Reference, StaleLock, Statement, StringLiteral, TestCase
from sayso.languages.core.resolution import Resolution
from sayso.model.verdict import FileChange
from sayso.tree.base import Tree


class Analyzer:
    """One language's view of one tree. The gate creates one for the tree before a change and one for the tree after.

    `path` is always a file in the tree that matches the language's SOURCES or PROJECT_FILES. A method returns an empty
    result for a kind of file that it does not apply to, and raises `ParseError` for a file that it cannot parse.
    Its cost must depend on the size of the file, not of the repo.
    """

    def __init__(self, tree: Tree) -> None:
        self.tree = tree

    def get_references(self, path: str) -> Iterable[Reference]:
        """Return the references in the syntax of `path`. Reading other files belongs in `resolve`."""
        return ()

    def get_edited_references(self, path: str, other_text: str) -> Iterable[Reference]:
        """Return at least the references that `other_text`, the file in the other tree, lacks. Override for speed."""
        return self.get_references(path)

    def resolve(self, path: str, reference: Reference) -> Resolution:
        """Resolve `reference` as seen from `path`. The reference may come from the other tree's version of the file."""
        raise NotImplementedError

    def get_definitions(self, path: str) -> Mapping[str, str]:
        """Map each name that other code can use (members as `Owner.member`) to its signature, or to "".

        When an entry is removed or its signature changes, references that mention its last word are resolved again.
        """
        return {}

    def get_removed_names(self, before: Analyzer, files: Sequence[FileChange]) -> Iterable[str]:
        """Return removed names other than definitions, files and dependencies, such as path aliases."""
        return ()

    def get_dependencies(self, path: str) -> Iterable[Dependency]:
        """Return the dependencies that the manifest `path` declares."""
        return ()

    def find_stale_locks(self, path: str) -> Iterable[StaleLock]:
        """Compare the manifest `path` with its lockfile, or the lockfile `path` with each of its manifests."""
        return ()

    def get_env_uses(self, path: str) -> Iterable[EnvUse]:
        """Return the reads and writes of env keys, omitting keys that the language's toolchain sets."""
        return ()

    def get_literals(self, path: str) -> Iterable[StringLiteral]:
        """Return the string literals outside inline test code."""
        return ()

    def is_test_file(self, path: str) -> bool:
        """Return whether the whole file is test code. Test helpers count."""
        return False

    def get_tests(self, path: str) -> Iterable[TestCase]:
        """Return the tests that the runner would collect. `skip_reason` reflects this tree's configuration."""
        return ()

    def get_edited_tests(self, path: str, other_text: str) -> Iterable[TestCase]:
        """As `get_tests`, but a test that is verbatim in `other_text` may have its text as its only token."""
        return self.get_tests(path)

    def get_configured_tests(self, path: str) -> Iterable[str]:
        """Return the test files whose tests an edit to `path` could disable."""
        return ()

    def get_test_settings(self, path: str) -> Hashable:
        """Return the part of `path` that selects tests. If both trees agree, `get_configured_tests` is not called."""
        return None

    def get_statements(self, path: str) -> Sequence[Statement] | None:
        """Return the top-level statements, or None if they cannot be compared, which makes the change leaf B."""
        return None

    def has_obvious_new_behaviour(self, before: Analyzer, files: Sequence[FileChange]) -> bool:
        """An optional fast path: True skips the comparison of statements, and False is inconclusive."""
        return False

    def is_function_extraction(self, before: Analyzer, files: Sequence[FileChange]) -> bool:
        """Return whether `files` only extract code into functions. The gate itself detects moves and renames."""
        return False

    def get_confirming_commands(self, files: Sequence[FileChange]) -> Iterable[str]:
        """Return local commands that would check `files`, for a repo with no pinned checks."""
        return ()
