"""Describes a Ruby project from its Gemfile and layout."""

import re

from sayso.languages.detection import CheckCommand, ManifestInfo, filter_existing, iter_files, list_paths, read_file
from sayso.tree.base import Tree, join_path

_TOOLS = ("rspec", "rubocop", "rails")


def read_manifest_info(tree: Tree, directory: str) -> ManifestInfo:
    gemfile = read_file(tree, directory, "Gemfile")
    declared_tools = [tool for tool in _TOOLS if re.search(rf"""["']{tool}\b""", gemfile)]
    binstubs = [f"bin/{tool}" for tool in _TOOLS if filter_existing(tree, directory, f"bin/{tool}")]
    return ManifestInfo(
        members=tuple(re.findall(r"""(?m)^[^#\n]*\bpath(?::|\s*=>)?\s*["']([^"']+)["']""", gemfile)),
        entry_points=(*list_paths(tree, directory, "exe"), *filter_existing(tree, directory, "config.ru", "bin/rails")),
        tools=(*declared_tools, *binstubs),
    )


def find_check_commands(tree: Tree, directory: str, manager: str) -> list[CheckCommand]:
    prefix = "bundle exec " if filter_existing(tree, directory, "Gemfile", "gems.rb") else ""
    checks = []
    if any(path.endswith("_spec.rb") for path in iter_files(tree, join_path(directory, "spec"))):
        checks.append(CheckCommand(f"{prefix}rspec", "test", directory))
    elif filter_existing(tree, directory, "test") and filter_existing(tree, directory, "Rakefile"):
        command = "bin/rails test" if filter_existing(tree, directory, "bin/rails") else f"{prefix}rake test"
        checks.append(CheckCommand(command, "test", directory))
    if filter_existing(tree, directory, ".rubocop.yml"):
        checks.append(CheckCommand(f"{prefix}rubocop", "lint", directory))
    return checks
