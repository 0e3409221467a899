"""Finds where CI files, task runners, Dockerfiles and scripts run a stack's tools: evidence of a live project."""

import contextlib
import re
from collections.abc import Iterator
from itertools import takewhile

from sayso.inventory.candidates import CandidateIndex, ProjectCandidate, ToolUse
from sayso.inventory.directory_roles import DECISIVE_NAMES, find_hint
from sayso.languages import automation
from sayso.languages.automation.calls import Call, parse_calls
from sayso.languages.automation.files import parse_jobs
from sayso.languages.automation.gitlab import parse_generic_ci_jobs
from sayso.languages.automation.steps import ANYWHERE, Step, to_repo_path, to_unanchored_path
from sayso.languages.core.facts import ParseError
from sayso.languages.detection import CheckCommand, CheckKind
from sayso.languages.stacks import STACKS
from sayso.paths.globs import ends_with_glob
from sayso.shell.syntax import UNKNOWN
from sayso.shell.tasks import TASK_FILES, read_tasks
from sayso.tree.base import Tree, get_basename, get_parent, iter_ancestors, join_path

MAX_FILES_READ = 400  # GitHub workflows first, then the shallowest
_GENERIC_CI_FILES = (
    *(".circleci/config.yml", ".travis.yml", "azure-pipelines*.yml", "bitbucket-pipelines.yml", ".drone.yml"),
    *(".woodpecker.yml", ".woodpecker/*.y*ml", ".buildkite/*.yml", "appveyor.yml", ".appveyor.yml", "lefthook.yml"),
    *(".forgejo/workflows/*.y*ml", ".gitea/workflows/*.y*ml", ".pre-commit-config.yaml"),
)
TASK_RUNNERS = {"make": "make", "just": "just", "mise": "mise run", "task": "task"}
_CHECK_TASKS: dict[str, CheckKind] = {"test": "test", "lint": "lint", "typecheck": "types"}
# Commands that query, install or run a global tool, and so do not involve the project in their directory.
_GLOBAL_COMMAND = re.compile(
    r"\S+ (-v|-V|--version|version|env|config|cache)( .*)?|(npm|pnpm|bun) .*(-[a-z]?g|--global)( .*)?|"
    r"(yarn global|pnpm dlx|yarn dlx|uv tool|uv python|uv venv) .*|go (install|run) .*@.*|"
    r"cargo b?install (?!.*--path).*|(python|node|ruby) (-c|-e|-p|-|-m venv|-m json\.tool|-m http\.server)( .*)?|"
    r"(uv )?pip (?!.*(-r|-e| \.|--requirement|\.txt)).*",
    re.S,
)
# Any manager can publish a project that another one installs.
_PUBLISH_VERBS = ("publish", "pack", "view")
# Files without a parser, which are searched with `_COMMAND_PATTERN`.
_UNPARSED_FILES = (
    *("Procfile", "Procfile.dev", "Jenkinsfile", "Earthfile", "Rakefile", "composer.json", "mix.exs", "tox.ini"),
    *(".husky/pre-*", "netlify.toml", "vercel.json"),
)
_COMMAND_PATTERN = re.compile(r"(?m)^[^#\n]*?\b([\w.-]+) (run|install|ci|test|sync|exec|build)\b")
_EVIDENCE_ARGUMENT = re.compile(r"[\w@.:][\w@./:-]*|-[mr]")


def record_tool_uses(tree: Tree, index: CandidateIndex) -> None:
    """Append to `uses` of each candidate the commands that run its stack's programs."""
    programs = _index_programs({candidate.stack for candidate in index.all})
    for path in _list_automation_files(tree):
        steps = list(_parse_steps(tree, path))
        copied_paths = [source for step in steps if step.directory == ANYWHERE for source in step.input_paths]
        for call in _iter_calls(steps):
            argv = [call.program, *call.argv[1:]]
            if call.program not in programs or _GLOBAL_COMMAND.fullmatch(" ".join(argv)):
                continue
            stack, manager = programs[call.program]
            if len(argv) > 1 and argv[1] in _PUBLISH_VERBS:
                manager = ""
            directory = _resolve_directory(index, stack, call, path, copied_paths)
            if directory and (candidate := _find_target(index, stack, call, directory)):
                command = " ".join(takewhile(_EVIDENCE_ARGUMENT.fullmatch, argv[:4]))
                candidate.uses.append(ToolUse(manager, f"{path} runs `{command}`"))


def find_task_runners(tree: Tree, directory: str) -> list[str]:
    """Return the command prefixes of the task runners that have a file in or above `directory`."""
    directories = (directory, *iter_ancestors(directory))
    return [
        prefix
        for runner, prefix in TASK_RUNNERS.items()
        if any(tree.is_file(join_path(parent, name)) for parent in directories for name in TASK_FILES[runner])
    ]


def find_task_checks(tree: Tree, directory: str) -> Iterator[CheckCommand]:
    for runner, prefix in TASK_RUNNERS.items():
        tasks = read_tasks(runner, directory, tree)
        for name, kind in _CHECK_TASKS.items():
            if tasks and name in tasks.names:
                yield CheckCommand(f"{prefix} {name}", kind, directory)


def _index_programs(stack_names: set[str]) -> dict[str, tuple[str, str]]:
    """Map each program name to its stack and manager. A program of several managers maps to the first."""
    programs: dict[str, tuple[str, str]] = {}
    for name in sorted(stack_names):
        stack = STACKS[name]
        programs |= {get_basename(tool): (name, "") for tool in (*stack.tools, *stack.ci_tools)}
        for manager in reversed(stack.managers):
            programs |= {get_basename(program): (name, manager) for program in stack.managers[manager]}
    return programs


def _list_automation_files(tree: Tree) -> list[str]:
    """Omits package.json, because defining a script is no evidence that anything runs it."""
    script_patterns = (f"*{suffix}" for suffix in automation.SOURCES)
    patterns = (*automation.PROJECT_FILES, *_GENERIC_CI_FILES, *_UNPARSED_FILES, *script_patterns)
    paths = [path for path in tree.paths if ends_with_glob(path, patterns) and get_basename(path) != "package.json"]
    paths = [path for path in paths if not find_hint(get_parent(path), DECISIVE_NAMES)]

    def get_sort_key(path: str) -> tuple[bool, bool, int, str]:
        is_main = bool(re.search(r"\b(ci|tests?)\b", get_basename(path)))
        return not ends_with_glob(path, automation.GITHUB_FILES), not is_main, path.count("/"), path

    return sorted(paths, key=get_sort_key)[:MAX_FILES_READ]


def _parse_steps(tree: Tree, path: str) -> Iterator[Step]:
    if ends_with_glob(path, _UNPARSED_FILES):
        for argv in _COMMAND_PATTERN.findall(tree.read_text(path) or ""):
            yield Step(1, ANYWHERE, " ".join(argv))
        return
    with contextlib.suppress(ParseError):
        is_generic = ends_with_glob(path, _GENERIC_CI_FILES)
        for job in parse_generic_ci_jobs(tree.read_text(path) or "") if is_generic else parse_jobs(tree, path):
            yield from job


def _iter_calls(steps: list[Step]) -> Iterator[Call]:
    for step in steps:
        with contextlib.suppress(ParseError):
            yield from parse_calls(step)


def _resolve_directory(index: CandidateIndex, stack: str, call: Call, path: str, copied_paths: list[str]) -> str | None:
    """Return the working directory of `call`, which is in the file `path`.

    A script or Dockerfile can start in any directory above its file. Then prefer the candidate that it changes into,
    and next the one that it copies into an image.
    """
    if directory := to_repo_path(call.directory):
        return directory
    if UNKNOWN in call.directory:
        return None
    if subdirectory := to_unanchored_path(call.directory):
        for start in iter_ancestors(path):
            if candidate := index.get(join_path(start, subdirectory), stack):
                return candidate.directory
    for start in iter_ancestors(path):
        for copied_path in copied_paths:
            if candidate := _find_by_path(index, stack, join_path(start, copied_path)):
                return candidate.directory
    return get_parent(path)


def _find_target(index: CandidateIndex, stack: str, call: Call, directory: str) -> ProjectCandidate | None:
    """Return the candidate that an argument of `call` names, or else the one that contains `directory`."""
    arguments = call.argv[1:]
    if any(argument.startswith("-") or "/" in argument for argument in arguments):  # `npm run docs` names no path
        for argument in arguments:
            if UNKNOWN in argument or not argument.strip("./"):
                continue
            if candidate := _find_by_path(index, stack, join_path(directory, argument.rpartition("=")[2])):
                return candidate
    return index.find_nearest(directory, stack)


def _find_by_path(index: CandidateIndex, stack: str, path: str) -> ProjectCandidate | None:
    """Return the candidate whose directory or manifest is `path`."""
    candidate = index.find_nearest(path, stack)
    return candidate if candidate and (candidate.directory == path or path in candidate.markers) else None
