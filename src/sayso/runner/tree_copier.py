"""Copy or link paths of the work tree into a scratch copy, so that no write to the copy reaches the original."""

import contextlib
import os
from collections.abc import Mapping
from pathlib import Path

from sayso.languages.artefacts import INSTALL_DIRECTORY, get_marker
from sayso.paths.tool_output import is_cache
from sayso.runner.atomic_apply import write_blob
from sayso.runner.isolation import FileCloner
from sayso.text import is_binary
from sayso.tree.base import SYMLINK
from sayso.tree.dotenv import is_real_env
from sayso.tree.views import Blob

MAX_COPIED_IGNORED_BYTES = 256 * 2**20  # for each ignored path; a larger one is linked if an overlay protects it


class TreeCopier:
    """Each `path` parameter is relative to both `root` and `destination`."""

    def __init__(self, root: str, destination: str, patched: Mapping[str, Blob | None]) -> None:
        self.root = root
        self.destination = destination
        self.patched = patched
        self.has_overlay = False  # whether an overlay mount protects `root` from writes through links
        self.resets_mtime = False
        self.linked_paths: list[str] = []
        os.mkdir(destination)
        self.cloner = FileCloner(destination)

    def prepare_path(self, path: str) -> str:
        """Create the parent directories of `path` in the copy, and return its absolute path there."""
        os.makedirs(os.path.dirname(f"{self.destination}/{path}"), exist_ok=True)
        return f"{self.destination}/{path}"

    def is_copied(self, path: str) -> bool:
        return os.path.lexists(f"{self.destination}/{path}")

    def is_in_root(self, absolute_path: str) -> bool:
        return f"{absolute_path}/".startswith(f"{self.root}/")

    def redirect_path(self, absolute_path: str) -> str:
        """Map a path in the work tree to the copy. Return any other path unchanged."""
        if self.is_in_root(absolute_path):
            return self.destination + absolute_path.removeprefix(self.root)
        return absolute_path

    def write_patched_files(self) -> None:
        for path, blob in self.patched.items():
            if blob and blob.mode == SYMLINK:
                self._create_symlink(path, os.fsdecode(blob.data or b""))
            elif blob:
                write_blob(self.prepare_path(path), blob, mode_source=f"{self.root}/{path}")

    def copy_file(self, path: str) -> None:
        """Copy a regular file or a symlink, and skip anything else."""
        source = f"{self.root}/{path}"
        if os.path.islink(source):
            self._create_symlink(path, os.readlink(source))
        elif os.path.isfile(source):
            self.cloner.clone_file(source, self.prepare_path(path))
            if self.resets_mtime:
                os.utime(f"{self.destination}/{path}")

    def copy_tree(self, path: str) -> None:
        source = f"{self.root}/{path}"
        if path in self.patched:
            return
        if os.path.islink(source):
            self.copy_file(path)
        elif not os.access(source, os.R_OK):
            return  # The checks could not read it either, as with a container's database volume.
        elif os.path.isdir(source):
            os.makedirs(f"{self.destination}/{path}", exist_ok=True)
            for name in os.listdir(source):
                self.copy_tree(f"{path}/{name}")
        elif not self.is_copied(path):
            self.copy_file(path)

    def link_or_copy(self, path: str) -> None:
        """Link `path` if it has no patched file and no write through the link can reach the work tree."""
        real_path = os.path.realpath(f"{self.root}/{path}")
        if (self.has_overlay or not self.is_in_root(real_path)) and not self.is_copied(path):
            self.link_path(path, real_path)
        else:
            self.copy_tree(path)

    def link_path(self, path: str, target: str) -> None:
        if not self.is_copied(path):
            os.symlink(target, self.prepare_path(path))
            if "node_modules/" not in path:  # Git already ignores the parent directory of a package.
                self.linked_paths.append(path)

    def _create_symlink(self, path: str, target: str) -> None:
        """A `target` that resolves into the work tree, by any route, is redirected to the copy."""
        directory = os.path.dirname(path)
        if os.path.isabs(target) or os.path.normpath(os.path.join(directory, target)).startswith(".."):
            resolved = os.path.realpath(os.path.join(self.root, directory, target))
            target = self.redirect_path(resolved if self.is_in_root(resolved) else target)
        os.symlink(target, self.prepare_path(path))


def copy_ignored_path(copier: TreeCopier, path: str, *, may_link_data: bool) -> None:
    """Omit a cache, link packages and large data, and copy anything else."""
    source = f"{copier.root}/{path}"
    is_nested_worktree = os.path.isfile(f"{source}/.git")
    if path in copier.patched or path in copier.linked_paths or is_cache(path) or is_nested_worktree:
        return
    real_source = os.path.realpath(source)
    is_external = not copier.is_in_root(real_source)
    if is_external and is_real_env(path) and os.path.isfile(source):
        copier.cloner.clone_file(real_source, copier.prepare_path(path))
    elif os.path.islink(source) and not (is_external and os.path.isdir(source)):
        copier.copy_file(path)
    elif os.path.exists(f"{source}/pyvenv.cfg"):
        copier.link_or_copy(path)
        _relocate_scripts(copier, path)
    elif _is_install_directory(source):
        _mirror_packages(copier, path)
    elif not os.path.exists(f"{source}/CACHEDIR.TAG"):
        _copy_data(copier, path, may_link_data=may_link_data)


def _is_install_directory(source: str) -> bool:
    marker = get_marker(os.path.basename(source))
    return marker is not None and marker.kind == INSTALL_DIRECTORY and os.path.isdir(source)


def _copy_data(copier: TreeCopier, path: str, *, may_link_data: bool) -> None:
    source = f"{copier.root}/{path}"
    if is_real_env(path) and not os.path.isfile(source) and not os.path.isdir(source):
        copier.link_path(path, source)  # a named pipe that a secrets manager writes to
    elif may_link_data and not os.path.islink(source) and _is_large(source):
        copier.link_or_copy(path)
    else:
        copier.copy_tree(path)


def _relocate_scripts(copier: TreeCopier, venv_path: str) -> None:
    """The scripts of a copied virtual environment name the original by its absolute path, and would run in it."""
    scripts_directory = f"{copier.destination}/{venv_path}/bin"
    if os.path.realpath(scripts_directory) != scripts_directory:
        return
    original, copied = (os.fsencode(f"{top}/{venv_path}") for top in (copier.root, copier.destination))
    for script in Path(scripts_directory).glob("*"):
        if script.is_file(follow_symlinks=False) and os.access(script, os.W_OK):
            content = script.read_bytes()
            if original in content and not is_binary(content):
                script.write_bytes(content.replace(original, copied))


def _mirror_packages(copier: TreeCopier, directory: str) -> None:
    """A workspace member is installed as a symlink, which must lead to the copy. Other packages are shared."""
    for name in os.listdir(f"{copier.root}/{directory}"):
        path, source = f"{directory}/{name}", f"{copier.root}/{directory}/{name}"
        if name.startswith((".cache", ".vite")) or copier.is_copied(path):
            continue
        if os.path.islink(source) or not os.path.isdir(source):
            copier.copy_file(path)
        elif name.startswith("@") or name == ".bin":
            _mirror_packages(copier, path)
        else:
            copier.link_or_copy(path)


def _is_large(source: str) -> bool:
    total_bytes = os.lstat(source).st_size
    for directory, subdirectories, names in os.walk(source):
        for name in (*names, *subdirectories):
            with contextlib.suppress(OSError):
                total_bytes += max(os.lstat(f"{directory}/{name}").st_size, 4096)
            if total_bytes > MAX_COPIED_IGNORED_BYTES:
                return True
    return total_bytes > MAX_COPIED_IGNORED_BYTES
