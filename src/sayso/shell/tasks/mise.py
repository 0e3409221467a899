"""The tasks of mise: those in its configuration, and the scripts in its task directories."""

lazy from collections.abc import Iterator, Sequence

from sayso.nested import Table, get_list, get_strings, get_table
from sayso.paths.wildcards import matches_wildcard
from sayso.shell.command import resolve_path
from sayso.shell.syntax import MAX_DEPTH, UNKNOWN, quote_argument
from sayso.shell.tasks import MAX_TASKS, TASK_FILES, Script, Tasks
from sayso.shell.tasks.documents import read_document
from sayso.shell.tasks.templates import is_shell, render_template

_TASK_DIRECTORIES = ("mise-tasks", ".mise-tasks", "mise/tasks", ".mise/tasks", ".config/mise/tasks")
_MAX_DIRECTORY_DEPTH = 4


class MiseTasks(Tasks):
    def read(self) -> None:
        self._tasks: dict[str, Table] = {}
        self._values = {"config_root": self.directory, "cwd": self.directory}
        self.default = "default"
        sources: list[str] = []
        for path in filter(self.files.is_file, (resolve_path(self.directory, name) for name in TASK_FILES["mise"])):
            document = self._read_document(path)
            self._add_tasks(get_table(document, "tasks"))
            self._values |= {f"vars.{name}": str(value) for name, value in get_table(document, "vars").items()}
            sources += get_strings(document, "task_config", "includes")
        for source in sources or _TASK_DIRECTORIES:
            if source.endswith(".toml"):
                self._add_tasks(self._read_document(resolve_path(self.directory, source)))
            else:
                self.is_complete &= "::" not in source
                self._add_script_tasks(resolve_path(self.directory, source), ())
        for task in list(self._tasks.values()):
            self._tasks |= dict.fromkeys(get_strings(task, "alias"), task)
        self.names = self._tasks.keys()

    def parse_calls(self, operands: list[str]) -> list[tuple[str, list[str]]]:
        groups: list[list[str]] = [[]]
        for operand in operands or [self.default]:
            if operand == ":::":
                groups.append([])
            elif operand != "--":
                groups[-1].append(operand)
        return [(group[0], group[1:]) for group in groups if group]

    def get_dependencies(self, name: str) -> list[str]:
        return [*dependency.split()[:1] for dependency in _list_dependencies(self._tasks.get(name, {}), [])]

    def get_scripts(self, name: str, arguments: Sequence[str] = ()) -> list[Script] | None:
        return list(self._iter_scripts(name, arguments, set(), 0)) if self._find_names(name) else None

    def _find_names(self, pattern: str) -> list[str]:
        return [name for name in self._tasks if matches_wildcard(pattern, name)]

    def _iter_scripts(self, pattern: str, arguments: Sequence[str], seen: set[str], depth: int) -> Iterator[Script]:
        names = self._find_names(pattern)
        if not names or len(seen) > MAX_TASKS or depth > MAX_DEPTH:
            yield Script(UNKNOWN, self.directory)
            return
        for name in names:
            if name in seen:
                continue
            seen.add(name)
            task = self._tasks[name]
            texts = [self._render(text) for text in get_strings(task, "run")]
            if texts and "\n" not in texts[-1].strip():
                texts[-1] = " ".join([texts[-1].strip(), *map(quote_argument, arguments)])
            for path in get_strings(task, "file"):
                texts.append(self.files.read_text(resolve_path(self.directory, path)) or UNKNOWN)
            for dependency, *dependency_arguments in filter(None, map(str.split, _list_dependencies(task, texts))):
                yield from self._iter_scripts(dependency, dependency_arguments, seen, depth + 1)
            directory = resolve_path(self.directory, self._render(str(task.get("dir", "."))))
            yield from (Script(text if is_shell(text.lstrip()) else UNKNOWN, directory, arguments) for text in texts)

    def _render(self, text: str) -> str:
        return UNKNOWN if "{%" in text else render_template(text, lambda name: self._values.get(name, UNKNOWN))

    def _read_document(self, path: str) -> Table:
        document = read_document(path, self.files)
        self.is_complete &= document is not None
        return document or {}

    def _add_tasks(self, tasks: Table) -> None:
        self._tasks |= {name: task if isinstance(task, dict) else {"run": task} for name, task in tasks.items()}

    def _add_script_tasks(self, directory: str, namespaces: tuple[str, ...]) -> None:
        for child in self.files.list_children(directory) if len(namespaces) < _MAX_DIRECTORY_DEPTH else ():
            path = f"{directory}/{child}"
            if self.files.is_directory(path):
                self._add_script_tasks(path, (*namespaces, child))
                continue
            task = {"file": path.removeprefix(self.directory + "/")}
            for name in (child, child.rpartition(".")[0] or child):
                self._tasks.setdefault(":".join(namespaces if name == "_default" else (*namespaces, name)), task)


def _list_dependencies(task: Table, texts: list[str]) -> list[str]:
    """Collect them from `depends`, from steps that name tasks, and from `#MISE depends=[...]` lines in `texts`."""
    dependencies = [*get_strings(task, "depends"), *get_strings(task, "depends_post")]
    for step in map(get_table, [*get_list(task, "depends"), *get_list(task, "run")]):
        dependencies += get_strings(step, "task") + get_strings(step, "tasks")
    for line in (line for text in texts for line in text.split("\n")):
        if line.replace(" ", "").startswith(("#MISEdepends", "#[MISE]depends")):
            dependencies += line.replace("'", '"').split('"')[1::2]
    return dependencies


TASKS_CLASS = MiseTasks
