"""Task runners. Each task is an invocation of its own, followed by the commands that it would run."""

import os

from sayso.programs.handlers.shells import detect_deploy_task, is_assignment
from sayso.programs.invocation import Invocation
from sayso.programs.records import OPAQUE, READS, WRAPS
from sayso.shell import UNKNOWN
from sayso.shell.command import resolve_path
from sayso.shell.syntax import MAX_WORDS, LimitError
from sayso.shell.tasks import Tasks, read_tasks
lazy from sayso.programs.unwrap import Unwrapper

_OVERRIDES_VARIABLE = "MAKEOVERRIDES"


def handle_make(invocation: Invocation, unwrapper: Unwrapper) -> None:
    options, environment = invocation.options, invocation.environment
    variables, targets = _split_assignments(invocation.operands)
    # Variables from the command line override the file's, in every recursive make too.
    inherited = environment.get(_OVERRIDES_VARIABLE, "").split()
    if options.has("-e --environment-overrides"):
        inherited = list(environment)
    variables = {name: environment[name] for name in inherited if name in environment} | variables
    environment |= variables | {_OVERRIDES_VARIABLE: " ".join(variables)}
    if options.has("-n --dry-run --just-print --recon -q --question"):
        invocation.effect = READS
    elif options.has("-E --eval") or not variables.get("SHELL", "sh").endswith("sh"):
        invocation.effect, invocation.note = OPAQUE, "its command line changes what the rules run"
    else:
        file, directory, tasks = options.get_last_value("-f --file --makefile"), invocation.directory, None
        if disk := unwrapper.disk:  # unlike the other runners, make does not search the parent directories
            tasks = read_tasks("make", directory, disk, file=file, variables=variables, environment=environment)
        _follow_tasks(invocation, unwrapper, ["make"], tasks, [target for target in targets if not target.isdigit()])


def handle_just(invocation: Invocation, unwrapper: Unwrapper) -> None:
    operands = invocation.operands
    recipe_index = next((index for index, operand in enumerate(operands) if "=" not in operand), len(operands))
    variables, _ = _split_assignments(operands[:recipe_index])
    tasks = find_tasks("just", invocation, unwrapper, invocation.options.get_last_value("-f --justfile"), variables)
    _follow_tasks(invocation, unwrapper, ["just"], tasks, operands[recipe_index:])


def handle_task(invocation: Invocation, unwrapper: Unwrapper) -> None:
    forwarded = invocation.options.after_dashes or []
    variables, names = _split_assignments(invocation.operands[: len(invocation.operands) - len(forwarded)])
    tasks = find_tasks("task", invocation, unwrapper, invocation.options.get_last_value("-t --taskfile"), variables)
    _follow_tasks(invocation, unwrapper, ["task"], tasks, [*names, "--", *forwarded] if tasks else names)


def handle_mise(invocation: Invocation, unwrapper: Unwrapper) -> None:
    tasks = find_tasks("mise", invocation, unwrapper)
    _follow_tasks(invocation, unwrapper, ["mise", "run"], tasks, invocation.operands)


def find_tasks(
    runner: str, invocation: Invocation, unwrapper: Unwrapper, file: str = "", variables: dict[str, str] | None = None
) -> Tasks | None:
    """Read the task file `file`, or else the nearest one in the working directory or its parents."""
    directory, environment = invocation.directory, invocation.environment
    if file:
        directory, file = os.path.split(resolve_path(directory, file))
    while unwrapper.disk and UNKNOWN not in directory:
        tasks = read_tasks(runner, directory, unwrapper.disk, file=file, variables=variables, environment=environment)
        if tasks or file or directory == os.path.dirname(directory):
            return tasks
        directory = os.path.dirname(directory)
    return None


def follow_task(
    runner: Invocation, unwrapper: Unwrapper, prefix: list[str], tasks: Tasks | None, name: str, arguments: list[str]
) -> None:
    """Follow the task `name`. `prefix` is the canonical command before a task's name, such as `npm run`."""
    words = [*prefix, name, *arguments] if name else prefix
    for ancestor in runner.call_stack:
        if ancestor.task_length and (ancestor.canonical_argv, ancestor.directory) == (words, runner.directory):
            return  # the task calls itself
    # The task is a sibling of `runner`, not its child, so that a grant for one task does not cover the next.
    task = Invocation(words, runner.directory, runner.command, runner.parent)
    task.effect, task.task_length, task.environment = WRAPS, len(prefix) + 1, runner.environment
    unwrapper.invocations.append(task)
    scripts = tasks.get_scripts(name, arguments) if tasks else None
    if scripts is None:
        file_name = os.path.basename(tasks.path) if tasks else "a task file"
        unwrapper.add_effect(task, OPAQUE, f"`{name or 'the default task'}` was not found in {file_name}")
    for script in scripts or ():
        unwrapper.follow_script(task, script.text, script.directory, [name, *script.arguments])
    detect_deploy_task(task, name, unwrapper)


def _follow_tasks(
    runner: Invocation, unwrapper: Unwrapper, prefix: list[str], tasks: Tasks | None, operands: list[str]
) -> None:
    if len(operands) > MAX_WORDS:
        raise LimitError(f"it passes a task runner more than {MAX_WORDS:,} arguments")
    if tasks:
        requests = tasks.parse_calls(operands)
    elif prefix == ["make"] and operands:
        requests = [(target, []) for target in operands]
    else:
        requests = [("".join(operands[:1]), operands[1:])]
    for name, arguments in requests:
        follow_task(runner, unwrapper, prefix, tasks, name, arguments)


def _split_assignments(operands: list[str]) -> tuple[dict[str, str], list[str]]:
    """Return the variables that `operands` assign, and the other operands."""
    variables = dict(operand.split("=", 1) for operand in operands if is_assignment(operand))
    return variables, [operand for operand in operands if not is_assignment(operand)]
