"""The scripts that a task runner would run, read from its files in a `Tree` or a `Disk`."""

import sys
lazy from collections.abc import Collection, Sequence

from sayso.shell.command import resolve_path
lazy from sayso.shell.files import Files

# Each runner is a module here. Its file names are in the runner's lookup order.
TASK_FILES = {
    "make": ("GNUmakefile", "makefile", "Makefile"),
    "just": ("justfile", "Justfile", ".justfile", "JUSTFILE"),
    "mise": ("mise.toml", ".mise.toml", "mise/config.toml", ".mise/config.toml", ".config/mise.toml",
             "mise.local.toml"),
    "task": ("Taskfile.yml", "taskfile.yml", "Taskfile.yaml", "taskfile.yaml", "Taskfile.dist.yml",
             "Taskfile.dist.yaml"),
    "package": ("package.json",),
}  # fmt: skip
MAX_INCLUDES = 50  # files that one task file may include
MAX_TASKS = 200  # tasks that one task may trigger; more give UNKNOWN


class Script:
    """Shell text to run in `directory`. `arguments` are `$1` and on. Text in another language is `UNKNOWN`."""

    def __init__(self, text: str, directory: str, arguments: Sequence[str] = ()) -> None:
        self.text = text
        self.directory = directory
        self.arguments = arguments


class Tasks:
    """One runner's tasks. `variables` are those set on its command line, and `environment` those exported to it."""

    def __init__(
        self, path: str, directory: str, files: Files, variables: dict[str, str], environment: dict[str, str]
    ) -> None:
        self.environment = environment
        self.path = path
        self.directory = directory
        self.files = files
        self.variables = variables
        self.names: Collection[str] = ()  # of all tasks, including aliases
        self.is_complete = True  # false if some file is unreadable, so that an absent name may still be a task
        self.missing_includes: list[str] = []  # required includes with literal paths that do not exist
        self.default = ""  # what runs when no task is named
        self.read()

    def read(self) -> None:
        """Parse the file at `path`, and set `names`."""
        raise NotImplementedError

    def get_scripts(self, name: str, arguments: Sequence[str] = ()) -> list[Script] | None:
        """Return the scripts that the task `name` runs, dependencies first, or None if there is no such task."""
        raise NotImplementedError

    def get_dependencies(self, name: str) -> list[str]:
        """Return the direct dependencies and subtasks of the task `name`, whether or not they exist."""
        return []

    def parse_calls(self, operands: list[str]) -> list[tuple[str, list[str]]]:
        """Split the operands of a command line into (task, arguments) pairs."""
        return [(operands[0], operands[1:])] if operands else [(self.default, [])]


def read_tasks(
    runner: str,
    directory: str,
    files: Files,
    *,
    file: str = "",
    variables: dict[str, str] | None = None,
    environment: dict[str, str] | None = None,
) -> Tasks | None:
    """Return None if `directory` has no task file; its parents are not searched. `file` overrides the file name."""
    paths = (resolve_path(directory, name) for name in ((file,) if file else TASK_FILES[runner]))
    path = next(filter(files.is_file, paths), None)
    if path is None:
        return None
    module = f"{__name__}.{runner}"
    __import__(module)
    tasks: Tasks = sys.modules[module].TASKS_CLASS(path, directory, files, variables or {}, environment or {})
    return tasks
