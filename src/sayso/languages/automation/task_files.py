"""Makefiles, justfiles, mise and Task files, and package.json scripts, read by `shell.tasks`."""

from collections.abc import Collection, Iterator

from sayso.languages import automation
from sayso.languages.automation.steps import ANYWHERE, Job, Step, to_absolute_path, to_repo_path
from sayso.paths.globs import ends_with_glob
from sayso.shell.syntax import UNKNOWN
from sayso.shell.tasks import TASK_FILES, Tasks, read_tasks
from sayso.tree.base import Tree, get_basename, get_parent


class RootedFiles:
    """A view of a tree that takes absolute paths below REPO."""

    cache_root: str | None = None

    def __init__(self, tree: Tree) -> None:
        self.tree = tree

    def read_text(self, path: str) -> str | None:
        return self.tree.read_text(to_repo_path(path) or "") if self.is_file(path) else None

    def is_file(self, path: str) -> bool:
        return self.tree.is_file(to_repo_path(path) or "")

    def is_directory(self, path: str) -> bool:
        return self.tree.is_directory(to_repo_path(path) or "")

    def list_children(self, directory: str) -> Collection[str]:
        return self.tree.list_children(to_repo_path(directory) or "")


def get_runner(path: str) -> str:
    if ends_with_glob(path, automation.MAKEFILES):
        return "make"
    return next((runner for runner, names in TASK_FILES.items() if get_basename(path) in names), "")


def read_task_file(tree: Tree, path: str) -> Tasks | None:
    runner = get_runner(path)
    directory = to_absolute_path(get_parent(path))
    return read_tasks(runner, directory, RootedFiles(tree), file=get_basename(path)) if runner else None


def parse_jobs(tree: Tree, path: str) -> Iterator[Job]:
    tasks = read_task_file(tree, path)
    if tasks is None:
        return
    # An included file runs wherever the Makefile that includes it does.
    is_included, runner = path.endswith(".mk"), get_runner(path)
    file_targets = [name for name in tasks.names if runner == "make" and ("." in name or "/" in name)]
    header = Step(1, ANYWHERE, mentions=tuple(map(get_basename, file_targets)))
    if not is_included:
        header = header._replace(directory=tasks.directory, input_paths=tuple(tasks.missing_includes))
    yield [header]
    for name in tasks.names:
        scripts = tasks.get_scripts(name, [UNKNOWN] if runner == "just" else []) or ()
        steps = [Step(1, ANYWHERE if is_included else script.directory, script.text) for script in scripts]
        prerequisites = () if is_included else tuple(tasks.get_dependencies(name))
        yield [*steps, Step(1, tasks.directory, prerequisites=prerequisites)]
