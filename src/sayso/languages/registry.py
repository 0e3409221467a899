"""The languages that the gate analyzes. An analyzer is imported when a change first needs it."""

lazy from collections.abc import Callable
lazy from types import ModuleType

from sayso.languages import automation, go, node, python, ruby, rust
lazy from sayso.languages.automation.analyzer import AutomationAnalyzer
lazy from sayso.languages.core.analyzer import Analyzer
lazy from sayso.languages.go.analyzer import GoAnalyzer
lazy from sayso.languages.node.analyzer import NodeAnalyzer
lazy from sayso.languages.python.analyzer import PythonAnalyzer
lazy from sayso.languages.ruby.analyzer import RubyAnalyzer
lazy from sayso.languages.rust.analyzer import RustAnalyzer
lazy from sayso.paths.globs import ends_with_glob
lazy from sayso.tree.base import Tree


class Language:
    """Not a NamedTuple, which would evaluate its annotations and so trigger their imports in every hook."""

    def __init__(self, name: str, package: ModuleType, create_analyzer: Callable[[Tree], Analyzer]) -> None:
        self.name = name
        self.create_analyzer = create_analyzer
        self.source_suffixes: tuple[str, ...] = package.SOURCES
        self.project_files: tuple[str, ...] = package.PROJECT_FILES
        self.file_patterns = (*(f"*{suffix}" for suffix in self.source_suffixes), *self.project_files)


# The lambdas defer the lazy imports.
_STACK_LANGUAGES = (
    Language("go", go, lambda tree: GoAnalyzer(tree)),
    Language("node", node, lambda tree: NodeAnalyzer(tree)),
    Language("python", python, lambda tree: PythonAnalyzer(tree)),
    Language("ruby", ruby, lambda tree: RubyAnalyzer(tree)),
    Language("rust", rust, lambda tree: RustAnalyzer(tree)),
)
LANGUAGES = (Language("automation", automation, lambda tree: AutomationAnalyzer(tree)), *_STACK_LANGUAGES)
# The stems of the files that code refers to by their directory's name.
DIRECTORY_ENTRY_STEMS = ("action", "index", "package", "__init__", "mod", "lib", "main", "Cargo")


def get_languages(path: str) -> list[Language]:
    """Return the languages that analyze `path`."""
    return [language for language in LANGUAGES if ends_with_glob(path, language.file_patterns)]


def get_source_language(path: str) -> str:
    """Return the name of the stack whose analyzer owns the suffix of `path`, or ""."""
    suffix = "." + path.rpartition(".")[2]
    return next((language.name for language in _STACK_LANGUAGES if suffix in language.source_suffixes), "")


def get_manifest_language(path: str) -> str:
    """Return the name of the stack whose analyzer owns the file name of `path`, or ""."""
    name = path.rpartition("/")[2]
    if "." not in name:  # a Makefile serves any language
        return ""
    return next((language.name for language in _STACK_LANGUAGES if name in language.project_files), "")


def is_source(path: str) -> bool:
    return any(path.endswith(language.source_suffixes) for language in LANGUAGES)


def is_shell_script(path: str) -> bool:
    return path.endswith(automation.SOURCES)
