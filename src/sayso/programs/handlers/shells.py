"""Shells, scripts, and wrappers that take their command in an unusual way."""

from sayso.programs.invocation import INLINE_CODE_FLAGS, Invocation
from sayso.programs.records import DEPLOYS, INTERPRETS, OPAQUE, PIPES_TO_SHELL, READS, RUNS, WRAPS
from sayso.shell import UNKNOWN, parse_commands
from sayso.shell.command import resolve_path
from sayso.shell.syntax import DOWNLOADED, is_name
lazy from sayso.programs.unwrap import Unwrapper
lazy from sayso.shell.output import infer_input
lazy from sayso.shell.tasks.templates import is_shell

_STDIN_PATHS = ("-", "/dev/stdin", "/dev/fd/63")
_UNREADABLE_NOTE = "its script cannot be read"


def handle_shell(invocation: Invocation, unwrapper: Unwrapper) -> None:
    options, operands = invocation.options, invocation.operands
    while operands and operands[0].startswith("+"):
        operands = operands[2 if operands[0] == "+o" else 1 :]
    shell_options = " ".join(options.get_values("-o")) + (" errexit" if options.has("-e") else "")
    if options.has("-n"):
        invocation.effect = READS
    elif options.has("-c") and operands:
        unwrapper.follow_script(invocation, operands[0], arguments=operands[1:] or None, options=shell_options)
    elif operands and not options.has("-s") and operands[0] not in _STDIN_PATHS:
        script = Invocation(operands, invocation.directory, invocation.command, invocation)
        unwrapper.add_invocation(script)
        _follow_script_file(script, unwrapper, shell_options)
    else:
        _follow_stdin(invocation, unwrapper, shell_options)


def handle_executable(invocation: Invocation, unwrapper: Unwrapper) -> None:
    """Follow a project file that runs directly, if it is a shell script."""
    path = resolve_path(invocation.directory, invocation.argv[0])
    text = unwrapper.read_file(invocation, invocation.argv[0])
    invocation.canonical_argv = [path, *invocation.argv[1:]]
    is_shell_script = path.endswith((".sh", ".bash")) if text is None else is_shell(text)
    if is_shell_script:
        _follow_script_file(invocation, unwrapper)


def handle_interpreter(invocation: Invocation, unwrapper: Unwrapper) -> None:
    """An interpreter with no script and no inline code runs its standard input."""
    code = "".join(invocation.options.get_values(INLINE_CODE_FLAGS))
    if not invocation.has_inline_code and "".join(invocation.operands[:1]) in ("", *_STDIN_PATHS):
        code = infer_input(invocation.command, unwrapper.disk)
    if DOWNLOADED in code:
        unwrapper.add_effect(invocation, PIPES_TO_SHELL, "runs code straight from the network")


def handle_unreadable_code(invocation: Invocation, unwrapper: Unwrapper) -> None:
    """Handle `eval` or `source` of code that the shell interpreter could not read."""
    path = "".join(invocation.operands[:1])
    if path.endswith(("/dev/null", "/activate", "/.cargo/env", "/nvm.sh")):
        invocation.effect = READS  # these only set variables
    elif path in _STDIN_PATHS:
        invocation.effect = WRAPS
        _follow_stdin(invocation, unwrapper)
    elif any(DOWNLOADED in argument for argument in invocation.argv):
        invocation.effect = PIPES_TO_SHELL
    else:
        invocation.note = _UNREADABLE_NOTE


def handle_assignments(invocation: Invocation, unwrapper: Unwrapper) -> None:
    """Handle `env` and `sudo`, which take variable assignments before the command."""
    argv = []
    for text in invocation.options.get_values("-S --split-string"):
        for command in parse_commands(f": {text}")[-1:]:
            argv += command.argv[1:]
    argv += invocation.operands
    while argv and (argv[0] in ("-", "--") or is_assignment(argv[0])):
        name, _, value = argv.pop(0).partition("=")
        invocation.environment[name] = value
    if not argv and invocation.options.has("-s -i") and invocation.canonical_argv[0] != "env":
        argv = ["sh"]
    unwrapper.follow_argv(invocation, argv)


def handle_alias(invocation: Invocation, unwrapper: Unwrapper) -> None:
    """A definition is treated as if it ran, because a later command may use it."""
    for definition in invocation.operands:
        unwrapper.follow_script(invocation, definition.partition("=")[2])


def follow_after_dashes(invocation: Invocation, unwrapper: Unwrapper) -> None:
    """Without `--`, the command is the operands other than versions such as `node@22`."""
    argv = invocation.options.after_dashes or [operand for operand in invocation.operands if "@" not in operand]
    unwrapper.follow_argv(invocation, argv)


def follow_after_flag(invocation: Invocation, unwrapper: Unwrapper) -> None:
    """Follow the command after one of the pattern's `when` flags."""
    flags = invocation.pattern.when.split()
    index = next((index for index, argument in enumerate(invocation.argv) if argument in flags), None)
    unwrapper.follow_argv(invocation, [UNKNOWN] if index is None else invocation.argv[index + 1 :])


def follow_joined_operands(invocation: Invocation, unwrapper: Unwrapper) -> None:
    unwrapper.follow_script(invocation, " ".join(invocation.operands))


def follow_each_operand(invocation: Invocation, unwrapper: Unwrapper) -> None:
    for text in invocation.operands:
        unwrapper.follow_script(invocation, text)


def is_assignment(argument: str) -> bool:
    return "=" in argument and is_name(argument.partition("=")[0])


def detect_deploy_task(task: Invocation, name: str, unwrapper: Unwrapper) -> None:
    """Add DEPLOYS if `name` starts with "deploy" or "publish" and `task` runs something unknown."""
    words = name.translate(str.maketrans(":-_.", "    ")).split()
    if words[:1] in (["deploy"], ["publish"]) and {"check", "test", "dry", "lint", "local"}.isdisjoint(words):
        steps = unwrapper.invocations[unwrapper.invocations.index(task) + 1 :]
        if any(step.effect in (OPAQUE, INTERPRETS) or (step.effect == RUNS and not step.stack) for step in steps):
            unwrapper.add_effect(task, DEPLOYS)


def _follow_script_file(script: Invocation, unwrapper: Unwrapper, shell_options: str = "") -> None:
    path = resolve_path(script.directory, script.argv[0])
    script.effect, script.canonical_argv, script.task_length = WRAPS, [path, *script.argv[1:]], 1
    text = unwrapper.read_file(script, script.argv[0])
    is_recursive = any(ancestor.canonical_argv == script.canonical_argv for ancestor in script.call_stack[1:])
    if text is None:
        unwrapper.add_effect(script, OPAQUE, _UNREADABLE_NOTE)
    elif not is_recursive:
        unwrapper.follow_script(script, text, arguments=script.argv, options=shell_options)
    detect_deploy_task(script, path.rpartition("/")[2], unwrapper)


def _follow_stdin(invocation: Invocation, unwrapper: Unwrapper, shell_options: str = "") -> None:
    text = infer_input(invocation.command, unwrapper.disk)
    if invocation.command.piped and DOWNLOADED not in text:
        unwrapper.add_effect(invocation, PIPES_TO_SHELL)
    invocation.command = invocation.command.copy_without_input()  # the shell consumes it, so its commands get none
    unwrapper.follow_script(invocation, text, options=shell_options)
