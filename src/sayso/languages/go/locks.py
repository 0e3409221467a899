"""Compare go.mod with go.sum and vendor/modules.txt."""

import re
from collections.abc import Iterator

from sayso.languages.core.facts import LockMismatch, StaleLock
from sayso.languages.go.modfile import Manifest
from sayso.languages.go.project import Project
from sayso.tree.base import join_path


def find_missing_checksums(project: Project, manifest: Manifest) -> Iterator[StaleLock]:
    lockfile = join_path(manifest.directory, "go.sum")
    if not project.tree.is_file(lockfile):
        return
    members = project.get_workspace(manifest)
    paths = [join_path(member.directory, "go.sum" if member.module else "go.work.sum") for member in members]
    checksums = {tuple(row.split()[:2]) for path in paths for row in (project.tree.read_text(path) or "").split("\n")}
    local_modules = {member.module for member in members}
    for name, version, line, is_indirect in manifest.requirements:
        target = name
        if replacement := project.find_replacement(manifest, name, version):
            target, version = replacement.target, replacement.target_version
        # A module that supplies no package needs only the checksum of its go.mod.
        is_locked = (target, f"{version}/go.mod") in checksums and (is_indirect or (target, version) in checksums)
        if version and target not in local_modules and not is_locked:
            location = (manifest.path, line, lockfile)
            yield StaleLock(LockMismatch.UNLOCKED, name, *location, "go mod tidy", f"{target} {version}")


def find_vendor_mismatches(project: Project, manifest: Manifest) -> Iterator[StaleLock]:
    lockfile, command = join_path(manifest.directory, "vendor/modules.txt"), "go mod vendor"
    if len(project.get_workspace(manifest)) > 1 or not project.tree.is_file(lockfile):
        return
    text = project.tree.read_text(lockfile) or ""
    vendored_versions = set(re.findall(r"^# (\S+) (v\S+)", text, re.M))
    for name, version, line, _ in manifest.requirements:
        if (name, version) not in vendored_versions:
            yield StaleLock(LockMismatch.UNLOCKED, name, manifest.path, line, lockfile, command, f"{name} {version}")
    required_modules = {requirement.module for requirement in manifest.requirements}
    for name in re.findall(r"^# (\S+) v.*\n## explicit", text, re.M):
        if name not in required_modules:
            yield StaleLock(LockMismatch.UNDECLARED, name, manifest.path, 1, lockfile, command)
