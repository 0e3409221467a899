"""Programs that run a command on each path or item that they find."""

from sayso.programs.records import OPAQUE, REMOVE
from sayso.shell.command import resolve_path
from sayso.shell.output import infer_find_paths, infer_input
from sayso.shell.syntax import MAX_ITERATIONS, UNKNOWN, quote_argument
lazy from sayso.programs.invocation import Invocation
lazy from sayso.programs.unwrap import Unwrapper

_FD_EXEC_FLAGS = "-x -X --exec --exec-batch"


def handle_find(invocation: Invocation, unwrapper: Unwrapper) -> None:
    paths, stack = infer_find_paths(invocation.argv[1:]), invocation.argv[:0:-1]
    while stack:
        action = stack.pop()
        if action == "-delete":
            for path in paths:
                invocation.add_write(path, REMOVE)
        elif action in ("-fprint", "-fprint0", "-fprintf", "-fls") and stack:
            invocation.add_write(stack.pop())
        elif action in ("-name", "-iname", "-path", "-ipath", "-regex", "-printf") and stack:
            stack.pop()
        elif action in ("-exec", "-execdir", "-ok", "-okdir"):
            _follow_find_exec(invocation, unwrapper, action, _pop_exec_argv(stack), paths)


def handle_fd(invocation: Invocation, unwrapper: Unwrapper) -> None:
    argv, roots = invocation.argv, invocation.operands[1:]
    flag_index = next((index for index, argument in enumerate(argv) if argument in _FD_EXEC_FLAGS.split()), None)
    if flag_index is None:
        if invocation.options.has(_FD_EXEC_FLAGS):  # in a cluster such as `-Hx`
            invocation.effect = OPAQUE
        invocation.command.listed_paths += [f"{root.rstrip('/')}/{UNKNOWN}" for root in roots or ["."]]
        return
    template = argv[flag_index + 1 :]
    roots = [root for root in roots if root in argv[:flag_index]] or ["."]
    placeholder = "{}" if "{}" in "".join(template) else ""
    _follow_template(invocation, unwrapper, template, [f"{root}/{UNKNOWN}" for root in roots], placeholder)


def handle_xargs(invocation: Invocation, unwrapper: Unwrapper) -> None:
    options, placeholder, text = invocation.options, "", UNKNOWN
    if options.has("-I -J -i --replace"):
        placeholder = options.get_last_value("-I -J -i --replace") or "{}"
    if not options.has("-a --arg-file -d --delimiter"):
        text = infer_input(invocation.command, unwrapper.disk)
    items = text.splitlines() if placeholder or options.has("-0 --null") else text.split()
    _follow_template(invocation, unwrapper, invocation.operands, [item.strip("'\"") for item in items], placeholder)


def handle_parallel(invocation: Invocation, unwrapper: Unwrapper) -> None:
    operands = invocation.operands
    separator_index = operands.index(":::") if ":::" in operands else len(operands)
    items = operands[separator_index + 1 :] or infer_input(invocation.command, unwrapper.disk).splitlines()
    template = " ".join(operands[:separator_index])
    arguments = " ".join(map(quote_argument, _limit_items(items)))
    if not template:
        unwrapper.follow_script(invocation, "\n".join(items))
    elif "{}" in template:
        unwrapper.follow_script(invocation, template.replace("{}", arguments))
    else:
        unwrapper.follow_script(invocation, f"{template} {arguments}")


def _pop_exec_argv(stack: list[str]) -> list[str]:
    """Pop the arguments up to `;` or `{} +`."""
    argv: list[str] = []
    while stack:
        argument = stack.pop()
        if argument == ";" or (argument == "+" and argv[-1:] == ["{}"]):
            break
        argv.append(argument)
    return argv


def _follow_find_exec(find: Invocation, unwrapper: Unwrapper, action: str, argv: list[str], paths: list[str]) -> None:
    if len(paths) > MAX_ITERATIONS:
        paths = [*paths[:MAX_ITERATIONS], UNKNOWN]
    for path in paths:
        directory = ""
        if action.endswith("dir"):
            directory = resolve_path(find.directory, path.partition(UNKNOWN)[0] or UNKNOWN)
            path = "./" + path[path.find(UNKNOWN) :]
        unwrapper.follow_argv(find, [argument.replace("{}", path) for argument in argv], directory)


def _follow_template(
    invocation: Invocation, unwrapper: Unwrapper, template: list[str], items: list[str], placeholder: str
) -> None:
    """Follow `template` once for each item in place of `placeholder`, or once with all `items` appended."""
    if placeholder:
        for item in _limit_items(items):
            unwrapper.follow_argv(invocation, [argument.replace(placeholder, item) for argument in template])
    elif template:
        unwrapper.follow_argv(invocation, template + _limit_items(items))


def _limit_items(items: list[str]) -> list[str]:
    return items if 0 < len(items) <= MAX_ITERATIONS else [UNKNOWN]
