"""The scripts, tools and workspaces of a `package.json`."""

import os
lazy from collections.abc import Iterator, Sequence

from sayso.nested import Table, get_strings, get_table
from sayso.paths.wildcards import matches_wildcard
from sayso.shell.syntax import quote_argument
from sayso.shell.tasks import MAX_TASKS, Script, Tasks
from sayso.shell.tasks.documents import read_document
lazy from sayso.shell.files import Files

_PACKAGE_PROGRAMS = {
    "typescript": "tsc", "@playwright/test": "playwright", "@angular/cli": "ng", "@nestjs/cli": "nest",
    "@changesets/cli": "changeset", "firebase-tools": "firebase", "aws-cdk": "cdk",
}  # fmt: skip


class PackageScripts(Tasks):
    def read(self) -> None:
        document = read_document(self.path, self.files)
        self.is_complete = document is not None
        scripts = get_table(document, "scripts")
        self._scripts = {name: text for name, text in scripts.items() if isinstance(text, str)}
        self.names = self._scripts.keys()

    def get_scripts(self, name: str, arguments: Sequence[str] = ()) -> list[Script] | None:
        if name not in self._scripts:
            return None
        main = " ".join([self._scripts[name], *map(quote_argument, arguments)])
        texts = (self._scripts.get("pre" + name), main, self._scripts.get("post" + name))
        return [Script(text, self.directory) for text in texts if text]


TASKS_CLASS = PackageScripts


def get_package_program(package: str) -> str:
    return _PACKAGE_PROGRAMS.get(package) or package.rpartition("/")[2].removesuffix("-cli")


def get_declared_tools(directory: str, files: Files) -> set[str]:
    """Return what `npx` finds without a download: installed programs, dependencies, and programs that scripts call."""
    tools: set[str] = set()
    for package_directory, document in _iter_ancestor_manifests(directory, files):
        tools.update(files.list_children(f"{package_directory}/node_modules/.bin"))
        for package in (*get_table(document, "dependencies"), *get_table(document, "devDependencies")):
            tools.update((package, get_package_program(package)))
        for script in get_strings(list(get_table(document, "scripts").values())):
            tools.update(script.split()[:1])
    return tools


def list_workspace_members(directory: str, files: Files) -> list[tuple[str, str]]:
    """Return the name and directory of each package in the workspace that contains `directory`."""
    for root, document in _iter_ancestor_manifests(directory, files):
        workspaces = document.get("workspaces")
        patterns = get_strings(get_table(workspaces).get("packages") or workspaces)
        patterns += get_strings(read_document(f"{root}/pnpm-workspace.yaml", files), "packages")
        if patterns:
            paths = [*_expand_workspace_pattern(root, pattern, files) for pattern in patterns]
            manifests = ((path, read_document(f"{path}/package.json", files)) for path in paths[:MAX_TASKS])
            return [(str(manifest.get("name", "")), path) for path, manifest in manifests if manifest]
    return []


def _iter_ancestor_manifests(directory: str, files: Files) -> Iterator[tuple[str, Table]]:
    while True:
        if (document := read_document(f"{directory}/package.json", files)) is not None:
            yield directory, document
        if directory == os.path.dirname(directory) or files.is_directory(f"{directory}/.git"):
            return
        directory = os.path.dirname(directory)


def _expand_workspace_pattern(root: str, pattern: str, files: Files) -> list[str]:
    paths = [root]
    for segment in pattern.removeprefix("./").strip("/").split("/"):
        children = ((parent, name) for parent in paths[:MAX_TASKS] for name in sorted(files.list_children(parent)))
        paths = [f"{parent}/{name}" for parent, name in children if matches_wildcard(segment, name)]
    return paths
