"""Find and resolve the targets and package scripts that a command runs."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from sayso.languages.automation.calls import Call
from sayso.languages.automation.steps import to_absolute_path, to_repo_path
from sayso.languages.automation.task_files import RootedFiles
from sayso.languages.core.resolution import Miss, MissKind, Resolution
from sayso.shell.tasks import TASK_FILES, Tasks, read_tasks
from sayso.tree.base import Tree, iter_ancestors, join_path

MAX_TASK_FILES = 500
_TASK_NOUNS = {"make": "target", "just": "recipe", "mise": "task", "task": "task", "package": "script"}
# yarn, pnpm and bun run a dependency's program when no script has its name. No program has one of these names.
_SCRIPT_ONLY_NAME = re.compile(
    r".*:.*|(build|test|lint|format|fmt|type-?check|check|dev|start|e2e|coverage|clean|generate|seed|migrate|docs|"
    r"compile|bundle|preview|validate|verify|watch|bench)([-_.][\w.-]+)?"
)
_BUILTIN_COMMANDS = {
    "yarn": ("check",),
    "bun": ("build", "test", "check", "lint", "fmt", "compile"),
    "pnpm": ("clean", "docs"),
}
_MAKEFILE_GENERATORS = (
    "CMakeLists.txt", "configure", "configure.ac", "Makefile.am", "Makefile.in", "Makefile.PL", "extconf.rb",
)  # fmt: skip
_WORKSPACE_FLAG = re.compile(r"-r|-w|-F|-ws|-T|-A|--(recursive|filter|workspaces?|workspace-root|top-level)(=.*)?")
_PACKAGE_FLAG = re.compile(r"-s|--(silent|quiet|parallel|stream|bun|no-[\w-]+)|--[\w-]+=.*")
_MAKE_FLAG = re.compile(
    r"-[sBkniwrR]+|-j.*|-O.*|--(silent|quiet|no-[\w-]+|always-make|keep-going|jobs.*|dry-run)|\d+|.*=.*"
)


class TargetUse(NamedTuple):
    runner: str
    name: str
    directory: str | None = None  # None if any task file in the repo may define it
    arguments: tuple[str, ...] = ()  # for just, all arguments, since only the justfile separates recipes from values
    may_be_program: bool = False


def find_target_uses(call: Call) -> Iterator[tuple[TargetUse, bool]]:
    """Yield each target of `call`, and whether it is local to the working directory rather than in other packages."""
    program, arguments = call.program, list(call.argv[1:])
    if call.is_wrapper or not arguments or "--if-present" in arguments:
        return
    if program in ("npm", "pnpm", "yarn", "bun"):
        operands, is_local = _parse_manager_arguments(program, arguments)
        if use := _get_script_use(program, operands):
            yield use, is_local
    elif program in ("just", "task"):
        if not re.search(r"^-|[=/]", arguments[0]):
            yield TargetUse(program, arguments[0], arguments=tuple(arguments)), True
    else:
        runner = program if program in ("make", "mise") else "package"
        for name in _find_target_names(program, arguments):
            yield TargetUse(runner, name), True


def _find_target_names(program: str, arguments: list[str]) -> list[str]:
    match program, arguments:
        case "node", _:
            return re.findall(r"^(?:--\S+ )*?--run[= ]([\w:.-]+)(?: |$)", " ".join(arguments))
        case "run-s" | "run-p" | "npm-run-all", _:
            return [name for name in arguments if not re.search(r"^-|[*\s{]|^\d+$", name)]
        case "concurrently", _:
            return [*re.findall(r"^(?:npm:|npm run )([\w:.-]+)\Z", command) for command in arguments]
        case "make", _:
            names = [name for name in arguments if not _MAKE_FLAG.fullmatch(name)]
            has_unknown_flag = any(name.startswith("-") for name in names)
            return [] if has_unknown_flag else names
        case "mise", ["run" | "r", name, *_] if not name.startswith(("-", "//", ":")):
            return [name]
    return []


def _parse_manager_arguments(program: str, arguments: list[str]) -> tuple[list[str], bool]:
    """Return `arguments` without known flags, and whether they select only the working directory's package."""
    if "--" in arguments:
        arguments = arguments[: arguments.index("--")]
    is_local = not any(map(_WORKSPACE_FLAG.fullmatch, arguments))
    if program == "yarn" and arguments[:1] == ["workspace"]:
        is_local, arguments = False, arguments[2:]
    operands, remaining = [], iter(arguments)
    for argument in remaining:
        if argument in ("--filter", "-F", "--workspace") or (program, argument) == ("npm", "-w"):
            next(remaining, "")
        elif not _WORKSPACE_FLAG.fullmatch(argument) and not _PACKAGE_FLAG.fullmatch(argument):
            operands.append(argument)
    return operands, is_local


def _get_script_use(program: str, operands: list[str]) -> TargetUse | None:
    is_run = operands[:1] in (["run"], ["run-script"])
    name = "".join(operands[1:2] if is_run else operands[:1])
    if not name or re.search(r"^-|[/*]|\.[cm]?[jt]sx?$", name) or (program, name) == ("npm", "env"):
        return None
    if program == "npm":
        return TargetUse("package", name) if is_run or name in ("test", "start") else None
    if is_run:
        return TargetUse("package", name, may_be_program=program != "pnpm")
    if name not in _BUILTIN_COMMANDS[program] and _SCRIPT_ONLY_NAME.fullmatch(name):
        return TargetUse("package", name, may_be_program=True)
    return None


class Targets:
    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self._cache: dict[tuple[str, str], Tasks | None] = {}

    def resolve(self, use: TargetUse) -> Resolution:
        noun, files = _TASK_NOUNS[use.runner], self._find_task_files(use)
        if defining_file := next((tasks for tasks in files if _defines_target(tasks, use)), None):
            return Resolution.found(_get_display_path(defining_file))
        if reason := self._find_unknown_reason(use, files):
            return Resolution.unknown(reason)
        searched = tuple(map(_get_display_path, files[:5])) or (f"{use.directory}/",)
        owner = searched[0] if len(files) == 1 else "any task file in reach"
        names = {name for tasks in files for name in tasks.names}
        miss = Miss(MissKind.TASK, use.name, owner, noun, searched=searched, candidates=names)
        if use.may_be_program and not _SCRIPT_ONLY_NAME.fullmatch(use.name):
            return Resolution.unknown("no script has this name, but a dependency may provide the program", miss)
        return Resolution.missing(miss)

    def _find_task_files(self, use: TargetUse) -> list[Tasks]:
        """make reads only its working directory, mise every ancestor, and other runners the nearest task file."""
        if use.directory is None:
            names = TASK_FILES[use.runner]
            paths = {path.removesuffix(name) for name in names for path in self.tree.find_by_name(name)}
            directories = sorted(set(map(join_path, paths)))
        elif use.runner == "make":
            directories = [use.directory]
        else:
            directories = [use.directory, *iter_ancestors(use.directory)]
        parsed_files = (self._read_tasks(use.runner, directory) for directory in directories[:MAX_TASK_FILES])
        files = [tasks for tasks in parsed_files if tasks]
        return files if use.directory is None or use.runner == "mise" else files[:1]

    def _read_tasks(self, runner: str, directory: str) -> Tasks | None:
        if (runner, directory) not in self._cache:
            self._cache[runner, directory] = read_tasks(runner, to_absolute_path(directory), RootedFiles(self.tree))
        return self._cache[runner, directory]

    def _find_unknown_reason(self, use: TargetUse, files: list[Tasks]) -> str:
        directory = use.directory or "."
        if not self.tree.is_directory(directory):
            return f"it runs in {directory}, which is not in the repo"
        if incomplete := next((tasks for tasks in files if not tasks.is_complete), None):
            return f"{_get_display_path(incomplete)} may get more {_TASK_NOUNS[use.runner]}s from an unread source"
        if not files and (use.directory is None or use.runner == "mise" or self._may_generate_makefile(directory)):
            return "the file that would define it is not in the repo, and may be generated"
        if use.runner == "make" and self._has_implicit_rule(join_path(directory, use.name)):
            return "no rule names it, but make can build or find it without one"
        if (use.runner, use.name) == ("package", "start") and self.tree.is_file(join_path(directory, "server.js")):
            return "with no such script, server.js is run"
        if self._is_global_yarn_script(use):
            return "another workspace has it, where Yarn may find it"
        return ""

    def _may_generate_makefile(self, directory: str) -> bool:
        has_generator = any(name in _MAKEFILE_GENERATORS for name in self.tree.list_children(directory))
        return has_generator or self.tree.is_ignored(join_path(directory, "Makefile"))

    def _has_implicit_rule(self, path: str) -> bool:
        stem = re.sub(r"\.o$", "", path)
        has_source = any(self.tree.is_file(stem + suffix) for suffix in ("", ".c", ".cc", ".cpp", ".s", ".S", ".sh"))
        return has_source or self.tree.is_directory(path) or self.tree.may_contain(path)

    def _is_global_yarn_script(self, use: TargetUse) -> bool:
        """Modern Yarn makes a script with a colon in its name global."""
        if not (use.may_be_program and ":" in use.name and use.directory and self.tree.find_by_name(".yarnrc.yml")):
            return False
        return any(_defines_target(tasks, use) for tasks in self._find_task_files(use._replace(directory=None)))


def _defines_target(tasks: Tasks, use: TargetUse) -> bool:
    name = tasks.parse_calls(list(use.arguments))[0][0] if use.arguments else use.name
    return name in tasks.names or tasks.get_scripts(name) is not None


def _get_display_path(tasks: Tasks) -> str:
    return to_repo_path(tasks.path) or tasks.path
