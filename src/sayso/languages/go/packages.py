"""The declarations of a package. A lookup parses only the files whose text contains the name."""

import re
from functools import cache, cached_property

from tree_sitter import Node

from sayso.languages.core.syntax import get_text
from sayso.languages.go.project import Project
from sayso.tree.base import get_basename, iter_ancestors, join_path

_GENERATOR_INPUTS = (".proto", ".templ", ".y", ".peg", ".graphql", ".graphqls", ".qtpl", ".rl", ".sql")


class Package:
    """The files of one directory that build together, under any build tags."""

    def __init__(self, project: Project, directory: str, name: str, with_tests: bool, with_ignored: bool) -> None:
        """An empty `name` selects the importable package. `with_ignored` includes the files tagged `ignore`."""
        self.tree = project.tree
        self.directory = directory
        paths = [path for path in project.list_go_files(directory) if with_tests or not path.endswith("_test.go")]
        sources = {path: project.get_source(path) for path in paths}
        names = {path: file.package_name for path, file in sources.items() if with_ignored or not file.has_ignore_tag}
        self.name = name or min(names.values(), key=_is_unimportable, default="")
        self.sources = {path: sources[path] for path in names if names[path] in (self.name, "")}
        self.get_declarations = cache(self._find_declarations)

    def _find_declarations(self, name: str) -> list[tuple[str, Node]]:
        """Return the path and node of each declaration of `Name` or `Type.Method`. Build tags allow several."""
        identifier = name.rpartition(".")[2]
        sources = {path: source for path, source in self.sources.items() if identifier in source.text}
        return [(path, source.declarations[name]) for path, source in sources.items() if name in source.declarations]

    def list_names(self) -> list[str]:
        return [*source.declarations for source in self.sources.values()]

    def get_unknown_reason(self, name: str) -> str:
        """Return why `name` could exist although no file declares it, or ""."""
        for path, source in self.sources.items():
            if not source.text:
                return f"{path} cannot be read"
            if name in source.text and any(node.has_error and name in get_text(node) for node in source.root.children):
                return f"{path} cannot be parsed in full"
        return "git ignores generated files of this package" if self._has_untracked_sources else ""

    @cached_property
    def _has_untracked_sources(self) -> bool:
        has_inputs = any(name.endswith(_GENERATOR_INPUTS) for name in self.tree.list_children(self.directory))
        has_generator = has_inputs or any("//go:generate" in source.text for source in self.sources.values())
        for directory in iter_ancestors(join_path(self.directory, "any.go")):
            gitignore = self.tree.read_text(join_path(directory, ".gitignore")) or ""
            for pattern in re.findall(r"^[^#!\s]\S*\.go$", gitignore, re.M):
                is_specific = directory == self.directory != "." or ("/" in pattern and "**" not in pattern)
                sample_path = join_path(self.directory, get_basename(pattern).replace("*", "any"))
                if (has_generator or is_specific) and self.tree.is_ignored(sample_path):
                    return True
        return False


def _is_unimportable(package_name: str) -> bool:
    return package_name in ("main", "") or package_name.endswith("_test")
