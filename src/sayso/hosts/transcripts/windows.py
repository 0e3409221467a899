"""Convert the paths of a Windows session to Git Bash's form: `D:\\app\\a.py` is `/d/app/a.py`."""

import posixpath
import re
from collections.abc import Iterable, Iterator

from sayso.hosts.transcripts.decoder import Event
from sayso.session.events import CommandEvent, StartEvent, WriteEvent

# The decoders treat a drive path as relative, so the session's directory may precede it.
_DRIVE_PATH = re.compile(r"(?:.*/)?([A-Za-z]):[\\/](.*)")
_PATH_IN_COMMAND = re.compile(r"""(?<=["'])[A-Za-z]:[\\/][^"'\n]*|(?<![\w/])[A-Za-z]:[\\/][^\s"';&|]*""")


def convert_to_posix_paths(events: Iterable[Event]) -> Iterator[Event]:
    is_windows = False
    for event in events:
        match event:
            case StartEvent() if _DRIVE_PATH.match(event.directory):
                is_windows = True
                yield StartEvent(_to_posix_path(event.directory))
            case CommandEvent() if is_windows:
                command = _PATH_IN_COMMAND.sub(lambda path: _to_posix_path(path[0]), event.command)
                yield event._replace(directory=_to_posix_path(event.directory), command=command)
            case WriteEvent() if is_windows:
                yield event._replace(path=_to_posix_path(event.path))
            case _:
                yield event


def _to_posix_path(path: str) -> str:
    match = _DRIVE_PATH.match(path)
    return posixpath.normpath((f"/{match[1].lower()}/{match[2]}" if match else path).replace("\\", "/"))
