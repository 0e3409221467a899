"""New files that would bring in a stack or package manager that is not pinned."""

from sayso.languages.artefacts import LOCKFILE, find_marker, is_install_directory
lazy from sayso.model.pin import Pin
lazy from sayso.paths.classification import is_fixture_or_vendored


def describe_foreign_file(pin: Pin, path: str) -> str:
    """Describe how a new file at `path` conflicts with `pin`. Return "" if it does not, or if it is a fixture."""
    marker = find_marker(path) if pin.stacks else None
    if marker is None:
        return ""
    description = f"a new {marker.kind} for {marker.stack}; the pin has only {', '.join(pin.stacks)}"
    if marker.stack in pin.stacks:
        project = pin.find_nearest_project(marker.stack, path)
        if marker.kind != LOCKFILE or not (project and project.manager) or marker.manager in ("", project.manager):
            return ""
        description = f"a new lockfile for {marker.manager}; this project uses {project.manager}"
    return "" if is_fixture_or_vendored(find_outermost_artefact(path)) else description


def find_outermost_artefact(path: str) -> str:
    """Return the install directory that contains `path`, or else `path`."""
    segments = path.split("/")
    for count, segment in enumerate(segments, 1):
        if is_install_directory(segment):
            return "/".join(segments[:count])
    return path
