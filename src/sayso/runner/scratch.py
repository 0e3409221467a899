"""A temporary copy of the work tree with a patch applied, in which checks import the patched code."""

import contextlib
import glob
import hashlib
import os
import re
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from functools import partial
from typing import NamedTuple

from sayso.runner.isolation import find_overlay_wrapper
from sayso.runner.tree_copier import TreeCopier, copy_ignored_path
from sayso.tree.git import UNSET_REPO_VARIABLES, is_repo, resolve_commit, run_git
from sayso.tree.snapshot import Snapshot
from sayso.tree.views import Blob

_MAX_SIBLINGS = 500
_SITECUSTOMIZE_DIRECTORY = os.path.join(os.path.dirname(__file__), "scratch_site")


class ScratchCopy(NamedTuple):
    root: str
    env: dict[str, str]
    build_directory: str  # the directory in the work tree where Cargo builds the copy, or ""
    wrapper: tuple[str, ...]  # the argv prefix that mounts an overlay on the work tree, which makes links into it safe


@contextlib.contextmanager
def create_scratch_copy(
    root: str, snapshot: Snapshot, blobs: Mapping[str, Blob | None], *, has_fixtures: bool = False
) -> Iterator[ScratchCopy]:
    """Copy `root` with `blobs` applied. The caller holds the apply lock.

    Fixtures are evaluated outside the overlay, so with `has_fixtures` ignored data of any size is copied.
    """
    with _create_temporary_directory(root) as parent:
        copier = TreeCopier(root, f"{parent}/{os.path.basename(root)}", blobs)
        _clone_history(copier)
        _link_siblings(copier)
        cargo_env, build_directory = _redirect_cargo_builds(copier, snapshot)
        wrapper = find_overlay_wrapper(root, tempfile.mkdtemp(prefix=".overlay-", dir=parent), build_directory)
        copier.has_overlay = bool(wrapper)
        for path, entry in snapshot.iter_entries():
            if not entry.ignored and path not in blobs:
                copier.copy_file(path)
        copier.write_patched_files()
        for path in snapshot.list_ignored_paths():
            copy_ignored_path(copier, path.rstrip("/"), may_link_data=bool(wrapper) and not has_fixtures)
        _exclude_links(copier)
        yield ScratchCopy(copier.destination, _build_environment(copier) | cargo_env, build_directory, wrapper)


@contextlib.contextmanager
def _create_temporary_directory(root: str) -> Iterator[str]:
    """Also remove the directories that a killed sayso left for `root`."""
    prefix = f"sayso-apply-{hashlib.sha256(os.fsencode(root)).hexdigest()[:8]}-"
    for leftover in glob.glob(f"{glob.escape(tempfile.gettempdir())}/{prefix}*"):
        _remove_directory(leftover)
    # Prefer a stable name, because Go and other tools key their caches by the directory.
    directory = f"{tempfile.gettempdir()}/{prefix}copy"
    try:
        os.mkdir(directory, 0o700)
    except FileExistsError:
        directory = tempfile.mkdtemp(prefix=prefix)
    try:
        yield os.path.realpath(directory)
    finally:
        _remove_directory(directory)


def _remove_directory(top: str) -> None:
    """Remove `top`, including read-only subdirectories. Never follow symlinks, which lead to the user's files."""
    if os.path.islink(top):
        return
    shutil.rmtree(top, ignore_errors=True)
    for directory, subdirectories, _ in os.walk(top):
        for path in (f"{directory}/{name}" for name in subdirectories):
            with contextlib.suppress(OSError):
                if not os.path.islink(path):
                    os.chmod(path, 0o700)
    shutil.rmtree(top, ignore_errors=True)


def _clone_history(copier: TreeCopier) -> None:
    """Builds ask git for versions and file lists. The clone reads the repo's objects and never writes to them."""
    if not is_repo(copier.root):
        return
    git = partial(run_git, env=UNSET_REPO_VARIABLES)
    git(copier.root, "clone", "-q", "--shared", "--no-checkout", "--template=", ".", copier.destination)
    git(copier.destination, "remote", "remove", "origin", ok=(0, 2))
    if resolve_commit(copier.root, "HEAD"):
        git(copier.destination, "read-tree", "HEAD")
    exclude_file = os.fsdecode(git(copier.root, "rev-parse", "--git-path", "info/exclude")).strip()
    with contextlib.suppress(FileNotFoundError):
        shutil.copy(os.path.join(copier.root, exclude_file), copier.prepare_path(".git/info/exclude"))


def _link_siblings(copier: TreeCopier) -> None:
    """Link the repo's sibling directories, so that a path dependency such as `../shared` still resolves."""
    source_parent, parent = os.path.dirname(copier.root), os.path.dirname(copier.destination)
    with contextlib.suppress(OSError):
        for name in sorted(os.listdir(source_parent))[:_MAX_SIBLINGS]:
            if name not in (os.path.basename(copier.root), os.path.basename(parent), ".git"):
                os.symlink(copier.redirect_path(os.path.realpath(f"{source_parent}/{name}")), f"{parent}/{name}")


def _redirect_cargo_builds(copier: TreeCopier, snapshot: Snapshot) -> tuple[dict[str, str], str]:
    """Return Cargo's environment variables and its persistent build directory, if any.

    In the work tree's own `target`, the patched build would remain and look up to date. A subdirectory of it keeps the
    compiled dependencies from one patch to the next, until `cargo clean`.
    """
    crates = [path for path, directory in snapshot.directories.items() if b"Cargo.toml" in directory.list_file_names()]
    if not crates:
        return {}, ""
    target = f"{min(crates, key=len)}target"
    build_directory = ""
    if f"{target}/" in snapshot.list_ignored_paths():
        build_directory = f"{copier.root}/{target}/sayso-apply"
        os.makedirs(build_directory, exist_ok=True)
        copier.link_path(target, build_directory)
        # Cargo compares modification times, so every file must be newer than the build of an earlier patch.
        copier.resets_mtime = True
    return {"CARGO_TARGET_DIR": f"{copier.destination}/{target}"}, build_directory


def _exclude_links(copier: TreeCopier) -> None:
    """An ignore rule such as `venv/` matches only a directory, not the symlink that replaces it in the copy."""
    if is_repo(copier.destination):
        rules = "".join("\n/" + re.sub(r"[\\*?\[ ]", r"\\\g<0>", path) for path in copier.linked_paths)
        with open(copier.prepare_path(".git/info/exclude"), "ab") as exclude_file:
            exclude_file.write(os.fsencode(rules))


def _build_environment(copier: TreeCopier) -> dict[str, str]:
    env = {
        name: os.pathsep.join(map(copier.redirect_path, value.split(os.pathsep)))
        for name, value in os.environ.items()
        if name not in UNSET_REPO_VARIABLES
    }
    return env | {
        "PYTHONPATH": os.pathsep.join(filter(None, [_SITECUSTOMIZE_DIRECTORY, env.get("PYTHONPATH")])),
        "SAYSO_ORIGINAL_ROOT": copier.root,
        "SAYSO_SCRATCH_ROOT": copier.destination,
        # A sync would point the user's own environment at the temporary copy.
        "UV_NO_SYNC": "1",
        "npm_config_verify_deps_before_run": "false",
    }
