"""The destinations of copies, moves and links."""

import os

from sayso.programs.records import EDIT, MAKE_DIRECTORY, PUT, REMOVE, RUNS, WriteKind
from sayso.shell import UNKNOWN
from sayso.shell.command import resolve_path
from sayso.shell.output import infer_input, infer_output, infer_temporary_path
lazy from sayso.programs.invocation import Invocation
lazy from sayso.programs.unwrap import Unwrapper
lazy from sayso.tree.disk import Disk

_COPIES_PER_EXPANSION = 20  # copying text is this much cheaper than expanding it


def handle_copy(invocation: Invocation, unwrapper: Unwrapper) -> None:
    if invocation.canonical_argv[0] != "install" and invocation.options.has("-s --symbolic-link -l --link"):
        handle_link(invocation, unwrapper)
        return
    is_recursive = invocation.options.has("-r -R -a --recursive --archive")
    for source, target in _resolve_targets(invocation, unwrapper.disk):
        _add_copy(invocation, unwrapper.disk, source, target, PUT if is_recursive else EDIT)


def handle_move(invocation: Invocation, unwrapper: Unwrapper) -> None:
    for source, target in _resolve_targets(invocation, unwrapper.disk):
        invocation.add_write(source, REMOVE)
        _add_copy(invocation, unwrapper.disk, source, target, PUT)


def handle_link(invocation: Invocation, unwrapper: Unwrapper) -> None:
    disk, options, directory = unwrapper.disk, invocation.options, invocation.directory
    invocation.is_recorded_on_disk = True
    if len(invocation.operands) == 1 and not options.has("-t --target-directory"):
        invocation.operands = [*invocation.operands, "./"]
    for source, target in _resolve_targets(invocation, disk):
        invocation.add_write(target, PUT)
        if not options.has("-s --symbolic --symbolic-link"):
            invocation.add_write(source)  # a hard link is a second way to write the same file
        elif disk and UNKNOWN not in source + target + directory:
            link_text = resolve_path(directory, source) if options.has("-r --relative") else source
            disk.record_link(disk.resolve_links(resolve_path(directory, target), follow=False), link_text)


def handle_rsync(invocation: Invocation, unwrapper: Unwrapper) -> None:
    is_remote = not invocation.operands or ":" in invocation.operands[-1].partition("/")[0]
    if is_remote:
        invocation.effect = RUNS
        return
    *sources, destination = invocation.operands
    # A trailing slash copies the contents of the directory, as `/.` does for `cp`.
    invocation.operands = [source + "." if source.endswith("/") else source for source in sources] + [destination]
    for source, target in _resolve_targets(invocation, unwrapper.disk):
        _add_copy(invocation, unwrapper.disk, source, target, PUT)
        if invocation.options.has("--remove-source-files"):
            invocation.add_write(source, REMOVE)
        if source.endswith("/.") and invocation.options.has("--delete --delete-after --delete-before"):
            invocation.add_write(destination, PUT)


def handle_attributes(invocation: Invocation, unwrapper: Unwrapper) -> None:
    """The first operand is a mode or an owner, unless that was parsed as a flag, as `-x` is."""
    invocation.is_recorded_on_disk = True  # the content does not change
    has_mode_flag = invocation.options.has("--reference -x -w -r -i")
    for path in invocation.operands if has_mode_flag else invocation.operands[1:]:
        invocation.add_write(path, PUT if invocation.options.has("-R --recursive") else EDIT)


def handle_dd(invocation: Invocation, unwrapper: Unwrapper) -> None:
    for operand in invocation.operands:
        if operand.startswith(("of=", UNKNOWN)):
            invocation.add_write(operand.removeprefix("of="))


def handle_mktemp(invocation: Invocation, unwrapper: Unwrapper) -> None:
    invocation.is_recorded_on_disk = True  # the file is empty, not of unknown content
    path = infer_temporary_path(invocation.argv[1:], invocation.environment)
    invocation.add_write(path, MAKE_DIRECTORY if invocation.options.has("-d --directory") else EDIT)


def handle_tee(invocation: Invocation, unwrapper: Unwrapper) -> None:
    invocation.is_recorded_on_disk = True
    for path in invocation.operands:
        invocation.add_write(path)
        record_output(invocation, unwrapper, path, appends=invocation.options.has("-a --append"))


def record_output(invocation: Invocation, unwrapper: Unwrapper, target: str, *, appends: bool) -> None:
    """Record the content that `target` would have, in case a later command of the same string runs it."""
    disk, path = unwrapper.disk, resolve_path(invocation.directory, target)
    if not disk or UNKNOWN in path:
        return
    text = infer_input(invocation.command, disk) if invocation.argv else infer_output([invocation.command], disk)
    if appends:
        text = (disk.read_text(path) or "") + text
    unwrapper.get_budget(invocation).spend(len(text) // _COPIES_PER_EXPANSION)
    disk.record_file(disk.resolve_links(path), text)


def _resolve_targets(invocation: Invocation, disk: Disk | None) -> list[tuple[str, str]]:
    """Return each (source, target)."""
    target_directories = invocation.options.get_values("-t --target-directory")
    *sources, target = [*invocation.operands, *target_directories[-1:]] or [""]
    if not sources:
        return [(UNKNOWN, target)] if UNKNOWN in target else []
    is_directory = (
        target_directories
        or len(sources) > 1
        or target.endswith(("/", "/."))
        or target in (".", "..")
        or (disk and disk.is_directory(resolve_path(invocation.directory, target)))
    )
    if not is_directory or invocation.options.has("-T --no-target-directory"):
        return [(sources[0], target)]
    return [(source, os.path.join(target, _get_base_name(source))) for source in sources]


def _get_base_name(path: str) -> str:
    name = os.path.basename(path.rstrip("/"))
    return UNKNOWN if UNKNOWN in name else name


def _add_copy(invocation: Invocation, disk: Disk | None, source: str, target: str, write_kind: WriteKind) -> None:
    invocation.is_recorded_on_disk = True
    source_path, target_path = resolve_path(invocation.directory, source), resolve_path(invocation.directory, target)
    if disk and disk.is_directory(target_path) and (disk.is_directory(source_path) or source.endswith("/.")):
        for name in disk.list_children(source_path) or [UNKNOWN]:  # the two directories merge
            invocation.add_write(os.path.join(target, name), write_kind)
        return
    invocation.add_write(target, write_kind)
    if not disk or UNKNOWN in target_path:
        return
    if disk.is_directory(source_path):
        disk.record_directory(disk.resolve_links(target_path))
    else:
        disk.record_file(disk.resolve_links(target_path), disk.read_text(source_path))
