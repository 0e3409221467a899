"""Maps file names to the stack and package manager that they imply. On the before-tool hook's path."""

lazy from typing import Literal

from sayso.languages.stacks import STACKS

type MarkerKind = Literal["manifest", "lockfile", "toolchain file", "install directory"]
MANIFEST: MarkerKind = "manifest"
LOCKFILE: MarkerKind = "lockfile"
TOOLCHAIN_FILE: MarkerKind = "toolchain file"
INSTALL_DIRECTORY: MarkerKind = "install directory"


class Marker:
    """A file or directory that identifies a stack. Among markers of one stack and kind, the lowest `rank` wins."""

    __slots__ = ("kind", "manager", "rank", "stack")

    def __init__(self, stack: str, kind: MarkerKind, manager: str, rank: int) -> None:
        self.stack = stack
        self.kind = kind
        self.manager = manager
        self.rank = rank


_MARKERS = {
    name: Marker(stack_name, kind, manager, rank)
    for stack_name, stack in STACKS.items()
    for kind, managers in (
        (MANIFEST, stack.manifests),
        (LOCKFILE, stack.lockfiles),
        (TOOLCHAIN_FILE, stack.toolchain_files),
        (INSTALL_DIRECTORY, stack.install_directories),
    )
    for rank, (name, manager) in enumerate(managers.items())
}
_WILDCARD_MARKERS = [(name.split("*"), marker) for name, marker in _MARKERS.items() if "*" in name]


def get_marker(name: str) -> Marker | None:
    """Return the marker for a file or directory with the base name `name`."""
    if name in _MARKERS:
        return _MARKERS[name]
    for (prefix, suffix), marker in _WILDCARD_MARKERS:
        if name.endswith(suffix) and name.startswith(prefix):
            return marker
    return None


def is_install_directory(name: str) -> bool:
    return name in _MARKERS and _MARKERS[name].kind == INSTALL_DIRECTORY


def find_marker(path: str) -> Marker | None:
    """Return the marker of the install directory that contains `path`, or else that of its base name."""
    *directories, name = path.rstrip("/").split("/")
    return get_marker(next(filter(is_install_directory, directories), name))


def get_managers(stack: str) -> dict[str, tuple[str, ...]]:
    return STACKS[stack].managers


def get_toolchain(stack: str, manager: str) -> tuple[str, ...]:
    """Return the programs that a project needs. An unknown `manager` stands for the default one."""
    record = STACKS[stack]
    return (*record.managers.get(manager, record.managers[record.default_manager]), *record.tools)


def infer_manager(stack: str, names: list[str]) -> str:
    """Return the manager that the file `names` of one directory imply, or ""."""
    markers = [marker for marker in map(get_marker, names) if marker and marker.stack == stack and marker.manager]
    for kind in (LOCKFILE, MANIFEST, TOOLCHAIN_FILE):
        if matches := [marker for marker in markers if marker.kind == kind]:
            return min(matches, key=lambda marker: marker.rank).manager
    return ""
