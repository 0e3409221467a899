"""What a person pinned. Plain classes, because the hook cannot afford to import `typing` or `dataclasses`."""


def is_within(path: str, directory: str) -> bool:
    """By whole path segments. Both are relative to the repo root, which is `.`."""
    directory = directory.rstrip("/")
    return directory == "." or path == directory or path.startswith(directory + "/")


class Check:
    """A command whose fresh pass is required. `directory` is where it runs; `world` is its fixture file, if any."""

    __slots__ = ("command", "directory", "stack", "world")

    def __init__(self, command: str, directory: str = ".", stack: str = "", world: str = "") -> None:
        self.command = command
        self.directory = directory
        self.stack = stack
        self.world = world


class Project:
    """A live project. `allow` holds the command prefixes granted in its directory."""

    __slots__ = ("allow", "manager", "path", "stack")

    def __init__(self, path: str, stack: str, manager: str, allow: tuple[str, ...] = ()) -> None:
        self.path = path
        self.stack = stack
        self.manager = manager
        self.allow = allow


class Acceptance:
    """A finding that a person let through. An empty `path` or `subject` matches any."""

    __slots__ = ("path", "reason", "rule", "subject")

    def __init__(self, rule: str, subject: str, path: str, reason: str) -> None:
        self.rule = rule
        self.subject = subject
        self.path = path
        self.reason = reason


class Pin:
    """The policy with the task's ledger laid over it. `Pin()` is a repo that nobody pinned."""

    def __init__(self) -> None:
        self.pinned = False
        self.sources: tuple[str, ...] = ()  # the files that it came from
        self.task = ""
        self.task_id = ""  # changes only with a new task
        self.stacks: tuple[str, ...] = ()
        self.projects: tuple[Project, ...] = ()
        self.write_roots: tuple[str, ...] = ()  # "." is the whole repo; pinned with none is a read-only task
        self.allow: tuple[str, ...] = ()  # command prefixes granted in every directory
        self.unknown = "ask"  # or "record": what becomes of a command that is neither granted nor forbidden
        self.wrappers: tuple[str, ...] = ()  # prefixes that only run the command after them
        self.checks: tuple[Check, ...] = ()
        self.protected: tuple[str, ...] = ()  # paths that only a person may change, fixtures included
        self.rejected: tuple[str, ...] = ()  # manifests that a person said are not live
        self.budget: int | None = None  # mutating calls allowed in this task
        self.answers: dict[str, str] = {}  # env key or host -> a person's answer
        self.accepted: tuple[Acceptance, ...] = ()
        self.new_dependencies = "list"  # or "ask"
        self.auto_apply = False  # whether `apply` may land a leaf A patch unconfirmed

    def may_write(self, path: str) -> bool:
        return any(is_within(path, root) for root in self.write_roots)

    def find_nearest_project(self, stack: str, path: str | None) -> Project | None:
        containing_projects = [
            each for each in self.projects if each.stack == stack and path and is_within(path, each.path)
        ]
        return max(containing_projects, key=lambda project: len(project.path.strip(".")), default=None)
