"""Classifies a file by its path relative to the repo root, without reading it."""

import re
from enum import StrEnum
from functools import lru_cache

from sayso.paths.tool_output import is_cache
from sayso.state import POLICY_FILE, SHARED_LEDGER_FILE


class PathKind(StrEnum):
    """A path can have several kinds: `examples/tests/test_a.py` is CODE, TEST and SAMPLE."""

    CODE = "code"  # in a programming language, whether or not sayso has an analyzer for it
    TEST = "test"  # a test or a test helper; each language decides what its runner collects
    DOCS = "docs"
    SAMPLE = "sample"  # example code, which users set up apart from the project
    EXPERIMENT = "experiment"  # a playground or benchmark, which runs in the project's environment
    FIXTURE = "fixture"
    VENDORED = "vendored"
    CACHE = "cache"
    OUTPUT = "output"  # build output, a log or a temporary file
    METADATA = "metadata"  # a plan, an example configuration, or the settings of an editor or a code host


SOURCE_DIRECTORIES = frozenset(("src", "lib", "app", "pkg", "cmd", "internal", "test", "tests", "spec"))
_DIRECTORY_NAMES = {
    PathKind.FIXTURE: {
        "fixtures", "fixture", "__fixtures__", "testdata", "test-data", "test_data", "test-fixtures", "__snapshots__",
    },
    PathKind.VENDORED: {"node_modules", "vendor", "vendored", "_vendor", "third_party", "third-party", "site-packages"},
    PathKind.SAMPLE: {"example", "examples", "sample", "samples", "demo", "demos", "doc", "docs", "docs_src"},
    PathKind.EXPERIMENT: {"playground", "benchmarks"},
}  # fmt: skip
_JAVASCRIPT_SUFFIXES = (".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts", ".vue", ".svelte")
_CODE_SUFFIXES = (
    *_JAVASCRIPT_SUFFIXES, ".py", ".pyi", ".go", ".rs", ".rb",
    ".rake", ".ru", ".java", ".kt", ".kts", ".scala", ".groovy", ".gradle", ".clj", ".cs", ".fs", ".vb", ".php",
    ".swift", ".m", ".mm", ".ex", ".exs", ".erl", ".dart", ".c", ".h", ".cc", ".cpp", ".cxx", ".hpp", ".cu", ".zig",
    ".hs", ".ml", ".lua", ".pl", ".pm", ".r", ".jl", ".nim", ".ps1", ".bat", ".sql", ".tf", ".nix", ".proto", ".sol",
    ".astro", ".ipynb", ".pyx", ".erb", ".coffee", ".elm", ".mdx",
)  # fmt: skip

# Patterns are strings, so that `re` compiles only those that a run uses.
_TEST_DIRECTORY = r"(^|/)([Tt]ests?|e2e|[^/]*_tests|(unit|integration)_test|__tests?__)/"
_TEST_CONVENTIONS = {
    (".py", ".pyi"): r"(^|/)(testing/|(test_[^/]*|tests?|[^/]*_tests?|conftest)\.pyi?$)",
    (".rb",): r"(^|/)((specs?|features)/|(test_[^/]*|[^/]*_(test|spec))\.rb$)",
    _JAVASCRIPT_SUFFIXES: (
        r"(^|/)((specs?|cypress|__mocks__)/|test([-_][^/]*)?\.\w+$)|__tests?_"
        r"|[._-](test|spec|test-d|cy|e2e|unit)s?\.(\w+\.)?\w+$"
    ),
}
_DEFAULT_TEST_CONVENTION = r"(^|/)(spec/|test_|tests\.rs$)|[._](test|spec)\."

_DOCS_SUFFIXES = (".md", ".markdown", ".rst", ".adoc", ".rdoc", ".textile")
_DOCS_ASSET_SUFFIXES = (".txt", ".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp", ".pdf")
_DOCS_NAMES = (
    "readme", "license", "licence", "copying", "notice", "authors", "contributors", "changelog", "changes", "history",
    "news", "todo", "notes",
)  # fmt: skip

_BUILD_DIRECTORIES = frozenset(("node_modules", "dist", "build", "target", "out", "htmlcov", "tmp"))
_REPORT_DIRECTORIES = frozenset(("coverage", "log", "logs"))  # also common names of packages
_OUTPUT_SUFFIXES = (".log", ".out", ".bak", ".orig", ".tmp", ".patch", ".diff")
_METADATA_SUFFIXES = (".gitignore", ".example", "CODEOWNERS")
_METADATA_NAME = (
    r"(?i)((.*[-_])?(status|progress|todos?|backlog|roadmap|plan)|.*\b(example|sample)\b.*)\.(ya?ml|json|toml)"
)


@lru_cache(maxsize=4096)
def classify_path(path: str) -> frozenset[PathKind]:
    """Return every kind that `path` has. Configuration and data files have none."""
    kinds = _classify_directories(path)
    if is_code_path(path):
        kinds.add(PathKind.CODE)
    if is_test_path(path):
        kinds.add(PathKind.TEST)
    if is_cache(path):
        kinds.add(PathKind.CACHE)
    if is_prose(path):
        kinds.add(PathKind.DOCS)
    if PathKind.FIXTURE not in kinds:  # A test can read a fixture with any name.
        if _is_output(path):
            kinds.add(PathKind.OUTPUT)
        if _is_metadata(path):
            kinds.add(PathKind.METADATA)
    return frozenset(kinds)


def has_kind(path: str, *kinds: PathKind) -> bool:
    return not classify_path(path).isdisjoint(kinds)


def is_fixture_or_vendored(path: str) -> bool:
    """Such a file may be deliberately invalid, so the rules skip it."""
    return bool(_classify_directories(path) & {PathKind.FIXTURE, PathKind.VENDORED})


def is_sample(path: str) -> bool:
    return bool(_classify_directories(path) & {PathKind.SAMPLE, PathKind.EXPERIMENT})


def is_prose(path: str) -> bool:
    return _is_docs(path) and not is_fixture_or_vendored(path)


def is_code_path(path: str) -> bool:
    return path.lower().endswith(_CODE_SUFFIXES)


def is_test_path(path: str) -> bool:
    conventions = (pattern for suffixes, pattern in _TEST_CONVENTIONS.items() if path.endswith(suffixes))
    return bool(re.search(_TEST_DIRECTORY, path) or re.search(next(conventions, _DEFAULT_TEST_CONVENTION), path))


def can_affect_checks(path: str) -> bool:
    """Return whether a change to `path`, which git does not ignore, can change the result of a check."""
    return path not in (POLICY_FILE, SHARED_LEDGER_FILE) and not is_prose(path) and not is_cache(path)


def is_read_by_checks(path: str) -> bool:
    """Like `can_affect_checks`, for a `path` from a transcript, where the ignore rules are unknown."""
    if path.startswith(("../", "/")):
        return False
    return can_affect_checks(path) and not has_kind(path, PathKind.OUTPUT, PathKind.METADATA)


def _classify_directories(path: str) -> set[PathKind]:
    directories = path.lower().split("/")[:-1]
    kinds = {kind for kind, names in _DIRECTORY_NAMES.items() if not names.isdisjoint(directories)}
    if any("{{" in directory for directory in directories):  # a project template
        kinds.add(PathKind.FIXTURE)
    return kinds


def _is_docs(path: str) -> bool:
    *directories, name = path.lower().split("/")
    if name.endswith(_DOCS_SUFFIXES) or _has_docs_name(path):
        return True
    is_in_docs = "doc" in directories or "docs" in directories
    return is_in_docs and name.endswith(_DOCS_ASSET_SUFFIXES) and "requirements" not in path


def _has_docs_name(path: str) -> bool:
    """Match `NOTES`, `LICENSE-APACHE-2.0` and `changes.txt`, but not `todo-list.ts` or the script `bin/history`."""
    name = path.rpartition("/")[2]
    stem = name.removesuffix(".txt")
    prefix = stem.partition("-")[0]
    if prefix.lower() not in _DOCS_NAMES:
        return False
    if name.endswith(".txt"):
        return prefix.isupper() or "/" not in path
    extension = stem.rpartition(".")[2] if "." in stem else ""
    if extension and not extension.isdigit():
        return False
    return prefix.isupper() or prefix.lower() in ("readme", "license", "licence", "changelog")


def _is_output(path: str) -> bool:
    """The last segment counts too, because `path` may be a directory, as in `rm -r web/dist`."""
    segments = path.split("/")
    if path.endswith(_OUTPUT_SUFFIXES) or "node_modules" in segments:
        return True
    names = {segments[0], segments[-1]}
    return bool(names & _BUILD_DIRECTORIES) or (bool(names & _REPORT_DIRECTORIES) and not is_code_path(path))


def _is_metadata(path: str) -> bool:
    *directories, name = path.split("/")
    if name.endswith(_METADATA_SUFFIXES):
        return True
    is_in_source = not SOURCE_DIRECTORIES.isdisjoint(directories)
    if any(directory.startswith(".") and directory != ".cargo" for directory in directories):
        # Frameworks keep code in hidden directories such as `app/.server`.
        return path.startswith(".") or not (is_in_source and is_code_path(path))
    return not is_in_source and name.lower().endswith(("ml", ".json")) and bool(re.fullmatch(_METADATA_NAME, name))
