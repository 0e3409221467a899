"""Values in the pin that are well-formed but have no effect, such as a misspelt path or rule id.

They are reported and never refused: whether a path exists depends on the checkout, and rule ids on the release.
"""

import os
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
lazy from difflib import get_close_matches

from sayso.model.pin import Pin
from sayso.model.verdict import Finding
from sayso.tree.base import SUBMODULE, SYMLINK, Tree, join_path
from sayso.tree.git import is_repo, run_git
lazy from sayso.reporters.catalogue import load_rules

_TYPO_SIMILARITY = 0.85


def find_policy_mistakes(root: str, pin: Pin, trees: Sequence[Tree]) -> list[str]:
    """One message for each mistake. A path is valid if it is in any of `trees`, of which the first is the work tree."""
    keys = {check.directory: "check folder" for check in pin.checks}
    keys |= {project.path: "project path" for project in pin.projects}
    return [
        *_find_missing_directories(root, keys, trees),
        *_find_misspelt_paths(root, pin, trees),
        *_find_ineffective_rules(pin),
        *_find_duplicate_projects(pin),
    ]


def find_unreachable_checks(root: str, pin: Pin, trees: Sequence[Tree]) -> list[Finding]:
    """One finding for each directory that has checks but does not exist."""
    findings = []
    for directory in dict.fromkeys(check.directory for check in pin.checks):
        for mistake in _find_missing_directories(root, {directory: "check directory"}, trees):
            message = f"The change has source that no check covers, and {mistake}"
            question = f"Which directory should the pin name in place of `{directory}`?"
            findings.append(Finding("policy", "C", pin.sources[0], None, directory, message, next_move=question))
    return findings


def _find_missing_directories(root: str, keys: Mapping[str, str], trees: Sequence[Tree]) -> Iterator[str]:
    """`keys` maps each path to the name of the policy key that holds it."""
    for path, key in keys.items():
        if path == "." or any(tree.is_directory(path) or tree.get_mode(path) in (SUBMODULE, SYMLINK) for tree in trees):
            continue
        if trees[0].is_file(path):
            yield f"the {key} `{path}` is a file, not a directory"
        elif not _may_exist(root, trees[0], path):
            nearest = _find_nearest_path(trees[0], path, cutoff=0.5, directories_only=True)
            hint = f"; did you mean `{nearest}`?" if nearest else ""
            yield f"the {key} `{path}` is not a directory on any branch, so its checks are never required{hint}"


def _find_misspelt_paths(root: str, pin: Pin, trees: Sequence[Tree]) -> Iterator[str]:
    """These may name a file that does not exist yet, so only a near match of an existing path is reported."""
    accepted = [acceptance.path for acceptance in pin.accepted if acceptance.path]
    for key, paths in {"protected": pin.protected, "rejected": pin.rejected, "accepted": accepted}.items():
        for path in dict.fromkeys(paths):
            if any(tree.is_file(path) or tree.is_directory(path) for tree in trees):
                continue
            nearest = _find_nearest_path(trees[0], path, cutoff=_TYPO_SIMILARITY, directories_only=False)
            if nearest and nearest not in paths and not _may_exist(root, trees[0], path):
                yield f"the {key} path `{path}` does not exist on any branch; did you mean `{nearest}`?"


def _find_ineffective_rules(pin: Pin) -> Iterator[str]:
    for rule in dict.fromkeys(acceptance.rule for acceptance in pin.accepted):
        if rule not in load_rules():
            hint = "".join(f"; did you mean `{name}`?" for name in get_close_matches(rule.lower(), load_rules(), n=1))
            yield f"the accepted rule `{rule}` does not exist (`sayso explain` lists the rules){hint}"
        elif load_rules()[rule].group == "Commands":
            yield f"the accepted rule `{rule}` applies to commands, not findings; grant the command with `allow`"


def _find_duplicate_projects(pin: Pin) -> Iterator[str]:
    for (path, stack), count in Counter((project.path, project.stack) for project in pin.projects).items():
        if count > 1:
            yield f"the {stack} project `{path}` is listed {count} times; only the first `manager` and `allow` apply"


def _may_exist(root: str, tree: Tree, path: str) -> bool:
    """Whether a path that is not in `tree` is ignored, an empty directory, or at the tip of some branch."""
    if tree.may_contain(path) or (os.path.isdir(f"{root}/{path}") and not os.listdir(f"{root}/{path}")):
        return True
    if not is_repo(root):
        return False
    tips = run_git(root, "for-each-ref", "--format=%(objectname)", "refs/heads", "refs/remotes").split()
    queries = b"".join(b"%s:%s\n" % (tip, os.fsencode(path)) for tip in {b"HEAD", *tips})
    types = run_git(root, "cat-file", "--batch-check=%(objecttype)", stdin=queries).splitlines()
    return b"tree" in types or b"blob" in types


def _find_nearest_path(tree: Tree, path: str, *, cutoff: float, directories_only: bool) -> str | None:
    """Replace each segment of `path` with the most similar existing name, ignoring case."""
    nearest = "."
    for segment in path.split("/"):
        names = list(tree.list_children(nearest))
        if directories_only:
            names = [name for name in names if tree.is_directory(join_path(nearest, name))]
        by_lowercase = {name.lower(): name for name in names} | ({segment.lower(): segment} if segment in names else {})
        matches = get_close_matches(segment.lower(), by_lowercase, n=1, cutoff=cutoff)
        if not matches:
            return None
        nearest = join_path(nearest, by_lowercase[matches[0]])
    return nearest
