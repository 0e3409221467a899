"""Find the transcripts in a directory, or in the hosts' own history of one repo."""

import os
import re
from collections.abc import Iterator
from glob import escape, glob
from itertools import islice

from sayso.errors import SaysoError
from sayso.hosts.transcripts import NotATranscript, Transcript
from sayso.hosts.transcripts.gemini import hash_project_directory
from sayso.hosts.transcripts.opencode import list_sessions
from sayso.session.events import StartEvent

_SUFFIXES = (".jsonl", ".json", "opencode.db")
_SKIPPED_DIRECTORIES = (".git", "node_modules", "subagents")


def find_transcripts(path: str) -> list[Transcript]:
    """Return the sessions in the file `path`, or in the candidate files below the directory `path`."""
    if os.path.isdir(path):
        return [transcript for file in _iter_candidate_files(path) for transcript in find_transcripts(file)]
    if not os.path.isfile(path):
        raise SaysoError(
            f"{path}: no such file or directory; give a transcript, or nothing to audit this repo's history"
        )
    if _read_head(path).startswith(b"SQLite format 3"):
        return [Transcript(path, session) for session, _ in list_sessions(path)]
    return [Transcript(path)]


def find_repository_transcripts(root: str) -> list[Transcript]:
    """Return the sessions that any host started inside `root`."""
    claude = _get_directory_glob("CLAUDE_CONFIG_DIR", "~/.claude")
    files = [
        *glob(f"{claude}/projects/{re.sub('[^A-Za-z0-9]', '-', root)[:200]}*/*.jsonl"),
        *glob(f"{_get_directory_glob('CODEX_HOME', '~/.codex')}/*sessions/**/*.jsonl", recursive=True),
        *glob(f"{_get_directory_glob('COPILOT_HOME', '~/.copilot')}/session-state/*/events.jsonl"),
    ]
    transcripts = [Transcript(file) for file in sorted(files) if _is_inside(_read_start_directory(file), root)]
    chats = sorted(glob(f"{_get_directory_glob('GEMINI_CLI_HOME', '~')}/.gemini/tmp/*/chats/session-*.json*"))
    transcripts += [Transcript(chat) for chat in chats if hash_project_directory(root).encode() in _read_head(chat)]
    for database in glob(f"{_get_directory_glob('XDG_DATA_HOME', '~/.local/share')}/opencode/opencode.db"):
        sessions = [session for session, directory in list_sessions(database) if _is_inside(directory, root)]
        transcripts += [Transcript(database, session) for session in sessions]
    return transcripts


def _iter_candidate_files(directory: str) -> Iterator[str]:
    for parent, directories, names in os.walk(directory):
        directories[:] = sorted(name for name in directories if name not in _SKIPPED_DIRECTORIES)
        paths = (os.path.join(parent, name) for name in sorted(names) if name.endswith(_SUFFIXES))
        yield from filter(os.path.isfile, paths)


def _get_directory_glob(variable: str, default: str) -> str:
    return escape(os.environ.get(variable) or os.path.expanduser(default))


def _read_head(path: str) -> bytes:
    with open(path, "rb") as file:
        return file.read(512)


def _read_start_directory(path: str) -> str:
    try:
        events = islice(Transcript(path).iter_events(), 50)
        return next((event.directory for event in events if isinstance(event, StartEvent)), "")
    except NotATranscript:
        return ""


def _is_inside(directory: str, root: str) -> bool:
    return bool(directory) and f"{os.path.realpath(directory)}/".startswith(f"{root.rstrip('/')}/")
