"""What a manifest names: target files, workspace members, path dependencies and features."""

from collections.abc import Iterator

from sayso.languages.core.facts import Reference, ReferenceKind
from sayso.languages.core.paths import FROM_FILE, resolve_absent_path, resolve_path
from sayso.languages.core.resolution import Miss, MissKind, Resolution
from sayso.languages.rust.crates import find_local_manifest
from sayso.languages.rust.files import OUTSIDE_REPO
from sayso.languages.rust.layout import Layout
from sayso.languages.rust.manifest import Manifest, TargetKind
from sayso.nested import get_strings, get_table
from sayso.tree.base import join_path


def find_references(manifest: Manifest) -> Iterator[Reference]:
    """A PATH with no anchor is the name of a target. A FEATURE has the form `name`, `dep:key` or `key/name`."""
    for kind, settings in manifest.list_declared_targets():
        if "path" in settings:
            path = str(settings["path"])
            yield Reference(ReferenceKind.PATH, path, manifest.find_line(path), FROM_FILE)
        elif kind is not TargetKind.LIB and isinstance(name := settings.get("name"), str):
            yield Reference(ReferenceKind.PATH, name, manifest.find_line(name))
    for path in get_strings(manifest.package, "build"):
        yield Reference(ReferenceKind.PATH, path, manifest.find_line(path), FROM_FILE)
    for member in manifest.member_patterns:
        if not set(member) & set("*?["):
            path = join_path(member, "Cargo.toml")
            yield Reference(ReferenceKind.PATH, path, manifest.find_line(member), FROM_FILE)
    for entry in (*get_strings(entries) for entries in get_table(manifest.data, "features").values()):
        yield Reference(ReferenceKind.FEATURE, entry.replace("?/", "/"), manifest.find_line(entry))
    for requirement in manifest.requirements:
        if requirement.directory or requirement.is_orphaned:
            line = manifest.find_line(requirement.key)
            yield Reference(ReferenceKind.DEPENDENCY, requirement.key, line, requirement.directory)
            for feature in requirement.features if requirement.directory else ():
                yield Reference(ReferenceKind.FEATURE, f"{requirement.key}/{feature}", line)


def resolve_target(manifest: Manifest, name: str) -> Resolution:
    for target in manifest.list_declared_targets():
        # In the 2015 edition, Cargo also searches other paths.
        if target.kind is not TargetKind.LIB and target.settings.get("name") == name and not manifest.is_2015_edition():
            paths = manifest.list_root_candidates(target)
            if not any(map(manifest.tree.is_file, paths)):
                miss = Miss(MissKind.PATH, paths[0], noun=f"{target.kind} target")
                return resolve_absent_path(manifest.tree, paths, miss)
    return Resolution.found()


def resolve_dependency(manifest: Manifest, key: str, directory: str) -> Resolution:
    if directory.startswith("/"):
        return OUTSIDE_REPO
    if directory:
        path = join_path(directory, "Cargo.toml")
        return resolve_path(manifest.tree, [path], Miss(MissKind.PATH, path, detail=f"the dependency {key} needs it"))
    if not any(requirement.is_orphaned for requirement in manifest.requirements if requirement.key == key):
        return Resolution.found()
    root = manifest.workspace.path
    detail = f"{manifest.path} inherits it from the workspace, but {root} does not declare it"
    advice = "Add it to [workspace.dependencies]."
    return Resolution.missing(Miss(MissKind.UNDECLARED, key, detail=detail, searched=[root], advice=advice))


def resolve_feature(layout: Layout, path: str, entry: str) -> Resolution:
    manifest = layout.get_manifest(path)
    key, _, name = entry.rpartition("/")
    if name.startswith("dep:"):
        key, name = name.removeprefix("dep:"), ""
    requirement = next((requirement for requirement in manifest.requirements if requirement.key == key), None)
    if key and requirement is None:
        miss = Miss(MissKind.UNDECLARED, key, manifest=path, searched=[path], subject=key)
        return Resolution.missing(miss._replace(detail="a feature enables it"))
    owner = find_local_manifest(layout, requirement) if requirement else manifest
    if owner is None or name in ("", "default", *owner.features):
        return Resolution.found()
    miss = Miss(MissKind.MEMBER, name, owner.path, "feature", searched=[owner.path], candidates=owner.features)
    return Resolution.missing(miss._replace(subject=name))
