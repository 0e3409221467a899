"""The events of a session, in the same terms for a host's transcript and for sayso's trace."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from sayso.model.pin import Project
from sayso.session.facts import Author, GapKind, SessionRun, Write, WriteKind
from sayso.session.observation import Observation


class StartEvent(NamedTuple):
    directory: str


class PromptEvent(NamedTuple):
    """A prompt from the person or a hook. The agent's last message before it was a final message."""

    location: str
    text: str = ""


class MessageEvent(NamedTuple):
    location: str
    text: str


class TurnEndEvent(NamedTuple):
    """The agent gave a final message."""


class ToolCallEvent(NamedTuple):
    """The start of any tool call. The agent's text before it was not a final message."""


class CommandEvent(NamedTuple):
    """A shell string with its output."""

    location: str
    directory: str
    command: str
    output: str = ""
    exit_code: int | None = None  # None if it is still running, was killed, or has no recorded result
    author: Author = Author.AGENT
    job: str = ""  # the id of a background command, which has one event at its start and one at its end


class ObservationEvent(NamedTuple):
    """A shell string whose output has already been read."""

    location: str
    observation: Observation
    author: Author = Author.AGENT
    time: float = 0
    tree: str | None = None  # the snapshot that its checks ran on; "" if the tree changed meanwhile


class RunEvent(NamedTuple):
    """One run that is recorded apart from any shell string, as those of `sayso run` are."""

    run: SessionRun
    tree: str
    rewritten_paths: Sequence[str] = ()  # source that changed while it ran


class WriteEvent(NamedTuple):
    """A write by an edit tool."""

    location: str
    path: str  # absolute
    kind: WriteKind
    old_text: str = ""
    new_text: str = ""
    author: Author = Author.AGENT


class GapEvent(NamedTuple):
    description: str
    kind: GapKind = GapKind.UNREADABLE


class SnapshotDiffEvent(NamedTuple):
    """A measurement of how the source differs from each snapshot. A run on an unlisted snapshot is stale."""

    writes_by_tree: Mapping[str, Sequence[Write]]
    projects: Sequence[Project]


class DiffEvent(NamedTuple):
    """A measurement of the files that differ from the baseline."""

    change_times: Mapping[Write, float]
    untracked_paths: Mapping[str, bool]  # recorded writes that a diff cannot show, and whether each file exists


class GitStateEvent(NamedTuple):
    committed: bool | None
    pushed: bool | None


type Event = (
    StartEvent
    | PromptEvent
    | MessageEvent
    | TurnEndEvent
    | ToolCallEvent
    | CommandEvent
    | ObservationEvent
    | RunEvent
    | WriteEvent
    | GapEvent
    | SnapshotDiffEvent
    | DiffEvent
    | GitStateEvent
)


def get_write_kind(tool: str) -> WriteKind:
    """Return the kind of write that the name of an edit tool implies."""
    name = tool.lower()
    if "delete" in name:
        return WriteKind.DELETED
    if name.endswith(("write", "write_file")):
        return WriteKind.WRITTEN
    return WriteKind.CREATED if name == "create" else WriteKind.CHANGED
