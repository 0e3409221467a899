"""The tasks of a Taskfile."""

import os
lazy from collections.abc import Iterator, Sequence
lazy from typing import Any

from sayso.nested import Table, get_list, get_strings, get_table
from sayso.paths.wildcards import matches_wildcard
from sayso.shell.command import resolve_path
from sayso.shell.syntax import MAX_DEPTH, UNKNOWN, quote_argument
from sayso.shell.tasks import MAX_INCLUDES, MAX_TASKS, TASK_FILES, Script, Tasks
from sayso.shell.tasks.documents import read_document
from sayso.shell.tasks.templates import render_template


class Taskfile(Tasks):
    def read(self) -> None:
        self._tasks: dict[str, tuple[Table, str, str]] = {}  # name -> (task, namespace, directory)
        self._vars: Table = dict.fromkeys(("ROOT_DIR", "TASKFILE_DIR", "USER_WORKING_DIR"), self.directory)
        self._file_count = 0
        self.default = "default"
        self._read_file(self.path, "", self.directory)
        self.names = self._tasks.keys()

    def parse_calls(self, operands: list[str]) -> list[tuple[str, list[str]]]:
        end = operands.index("--") if "--" in operands else len(operands)
        return [(name, operands[end + 1 :]) for name in operands[:end] or [self.default]]

    def get_dependencies(self, name: str) -> list[str]:
        task, namespace, _ = self._find_task(name) or ({}, "", "")
        subtasks = (get_table(step).get("task") for step in _list_steps(task))
        return [_qualify_name(_render(subtask, {}), namespace) for subtask in subtasks if subtask]

    def get_scripts(self, name: str, arguments: Sequence[str] = ()) -> list[Script] | None:
        if self._find_task(name) is None:
            return None
        return list(self._iter_scripts(name, {"CLI_ARGS": " ".join(map(quote_argument, arguments))}, [], 0))

    def _find_task(self, name: str) -> tuple[Table, str, str] | None:
        patterns = (pattern for pattern in self._tasks if "*" in pattern and matches_wildcard(pattern, name))
        return self._tasks.get(name) or self._tasks.get(f"{name}:default") or next(map(self._tasks.get, patterns), None)

    def _iter_scripts(self, name: str, call_variables: Table, started: list[str], depth: int) -> Iterator[Script]:
        match = self._find_task(name)
        started.append(name)
        if match is None or len(started) > MAX_TASKS or depth > MAX_DEPTH:
            yield Script(UNKNOWN, self.directory)
            return
        task, namespace, directory = match
        values: dict[str, str] = {}
        layers = (self._vars, self.variables, call_variables, get_table(task, "vars"))  # lowest precedence first
        for key, value in (*layer.items() for layer in layers):
            values[key] = _render(value, values)
            yield from (Script(_render(text, values), directory) for text in get_strings(value, "sh"))
        directory = resolve_path(directory, _render(task.get("dir", "."), values))
        for step in _list_steps(task):
            if subtask := get_table(step).get("task"):
                subtask_variables = {"CLI_ARGS": values.get("CLI_ARGS", "")}
                subtask_variables |= {key: _render(value, values) for key, value in get_table(step, "vars").items()}
                target = _qualify_name(_render(subtask, values), namespace)
                yield from self._iter_scripts(target, subtask_variables, started, depth + 1)
            else:
                yield Script(_render(get_table(step).get("cmd", step), values), directory)

    def _read_file(self, path: str, namespace: str, directory: str) -> None:
        self._file_count += 1
        document = read_document(path, self.files) if self._file_count <= MAX_INCLUDES else None
        if document is None:
            self.is_complete = False
            return
        self._vars = get_table(document, "vars") | self._vars
        for name, body in get_table(document, "tasks").items():
            task = body if isinstance(body, dict) else {"cmds": body}
            for alias in (name, *get_strings(task, "aliases")):
                self._tasks[f"{namespace}{alias}"] = (task, namespace, directory)
        for name, body in get_table(document, "includes").items():
            include = body if isinstance(body, dict) else {"taskfile": body}
            self._read_include(name, include, os.path.dirname(path) or ".", namespace, directory)

    def _read_include(self, name: str, include: Table, source_directory: str, namespace: str, directory: str) -> None:
        target = resolve_path(source_directory, str(include.get("taskfile", "")))
        candidates = (target, *(f"{target}/{file_name}" for file_name in TASK_FILES["task"]))
        path = next(filter(self.files.is_file, candidates), None)
        if "{{" in target or ":" in str(include.get("taskfile")):  # a template or a URL
            self.is_complete = False
        elif path is None and include.get("optional") != "true":
            self.is_complete = False
            self.missing_includes.append(target)
        if path is None:
            return
        if "dir" in include:
            directory = resolve_path(source_directory, str(include["dir"]))
        for alias in (name, *get_strings(include, "aliases")):
            self._read_file(path, namespace if include.get("flatten") == "true" else f"{namespace}{alias}:", directory)


def _list_steps(task: Table) -> list[Any]:
    dependencies = [step if isinstance(step, dict) else {"task": step} for step in get_list(task, "deps")]
    steps = (*dependencies, *get_list(task, "status"), *get_list(task, "cmds"), *get_list(task, "cmd"))
    return [get_table(step).get("defer", step) for step in steps]


def _qualify_name(name: str, namespace: str) -> str:
    return name[1:] if name.startswith(":") else namespace + name


def _render(text: object, values: dict[str, str]) -> str:
    """Evaluate `{{.NAME}}` and `{{.NAME | default "text"}}`. Any other expression is UNKNOWN."""

    def evaluate(expression: str) -> str:
        name, _, rest = (piece.strip() for piece in expression.partition("|"))
        if not name.startswith(".") or (rest and not rest.startswith('default "')):
            return UNKNOWN
        return values.get(name[1:], "" if rest else UNKNOWN) or rest.removeprefix("default ").strip('"')

    return render_template(text, evaluate) if isinstance(text, str) else UNKNOWN


TASKS_CLASS = Taskfile
