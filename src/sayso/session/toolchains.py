"""Programs whose checks sayso does not know, such as `pdflatex` or `zig`. Any of them may be a build or a lint."""

from sayso.programs.catalogue import find_program
from sayso.programs.classification import get_program_name
from sayso.programs.tools import LANGUAGE_NAMES, TEST
from sayso.session.facts import SessionRun

# The catalogue lists these, but not as checks.
_COMPILERS_AND_LINTERS = {"cc", "gcc", "g++", "clang", "clang++", "rustc", "shellcheck", "actionlint", "hadolint"}
_BUILD_TOOLS = {"nix", "nix-build", "terraform", "tofu", "helm", "docker", "podman", "deno"}


def is_unknown_tool(run: SessionRun, kind: str = "") -> bool:
    """Whether `run` is unclassified but may be a check of `kind`, or of any kind if that is ""."""
    classification = run.classification
    if classification.kinds or classification.tool or classification.task:
        return False
    name = get_program_name(run.command.split(maxsplit=24))
    if not name or (kind == TEST and name in _COMPILERS_AND_LINTERS):
        return False
    known = find_program(name)
    return known is None or name in _COMPILERS_AND_LINTERS | _BUILD_TOOLS or known[1] not in ("", *LANGUAGE_NAMES)
