"""Interpret branches, loops, functions, `eval` and `source`. Most strings have none, so this is imported lazily."""

from sayso.shell.builtins import ASSUMED, EITHER, FALSE, TRUE, Status, evaluate_test
from sayso.shell.command import Command, ExecutionContext, Scope, resolve_path
from sayso.shell.expand import Expander
from sayso.shell.parser import parse
from sayso.shell.syntax import DOWNLOADED, MAX_ITERATIONS, UNKNOWN, Node, ShellError
lazy from sayso.paths.wildcards import matches_wildcard
lazy from sayso.shell.walk import Walker

_MAX_CASE_WORD_LENGTH = 200  # matching takes quadratic time


def walk_call(walker: Walker, command: Command, scope: Scope, context: ExecutionContext) -> Status | None:
    """Walk a function call, `eval`, `source` or `trap`. Return None if the code that it runs is unavailable."""
    name, *arguments = command.argv
    body = scope.functions.get(name) or _parse_code(walker, command)
    if body is None:
        if arguments and arguments[0].endswith("/bin/activate"):
            scope.variables["VIRTUAL_ENV"] = resolve_path(command.directory, arguments[0]).removesuffix("/bin/activate")
            scope.exported |= {"VIRTUAL_ENV"}
        return None
    context = walker.enter_redirected(command, context)
    if name == "trap":
        return walker.walk(body, scope.copy(), context.enter_branch())
    overrides = {key: value for key, value in command.environment.items() if scope.variables.get(key) != value}
    previous_values = {key: scope.variables.get(key) for key in overrides}
    scope.variables.update(overrides)
    scope.exported |= set(overrides)
    status = walker.walk(body, scope, context) if name == "eval" else _walk_body(walker, command, body, scope, context)
    _restore_variables(scope, previous_values)
    return status


def _walk_body(walker: Walker, command: Command, body: Node, scope: Scope, context: ExecutionContext) -> Status:
    """Walk a function or a sourced file, each of which has its own arguments and may `return`."""
    name, *arguments = command.argv
    caller_arguments, previous_jump, caller_shadowed = scope.arguments, scope.pending_jump, scope.shadowed
    if name in scope.functions:
        scope.arguments, scope.shadowed = [*(caller_arguments or [UNKNOWN])[:1], *arguments], {}
        scope.functions[name] = Node("sequence")  # a recursive call would add no commands
        walker.walk(body, scope, context)
        _restore_variables(scope, scope.shadowed)
        scope.functions[name], scope.shadowed = body, caller_shadowed
    else:
        scope.arguments = arguments + ((caller_arguments or [])[1:] if len(arguments) == 1 else [])
        walker.walk(body, scope, context)
    scope.arguments = caller_arguments
    if scope.pending_jump != "exit":
        scope.pending_jump = previous_jump
    return ASSUMED


def _restore_variables(scope: Scope, values: dict[str, str | list[str] | None]) -> None:
    for name, value in values.items():
        if value is None:
            scope.variables.pop(name, None)
        else:
            scope.variables[name] = value


def _parse_code(walker: Walker, command: Command) -> Node | None:
    name, *arguments = (word for word in command.argv if word != "--")
    if name == "eval":
        text: str | None = " ".join(arguments)
    elif name == "trap":
        text = "".join(word for word in arguments[:1] if not word.startswith("-"))
    elif arguments and walker.files and not arguments[0].endswith("/activate"):
        text = walker.files.read_text(resolve_path(command.directory, arguments[0]))
    else:
        text = None
    if text is None or DOWNLOADED in text:
        return None
    walker.spend(len(text))
    try:
        return parse(text)
    except ShellError:
        if name == "eval":
            raise
        return None


def _walk_function(walker: Walker, node: Node, scope: Scope, context: ExecutionContext) -> Status:
    scope.functions[node.text] = node.children[0]
    return ASSUMED


def _walk_background(walker: Walker, node: Node, scope: Scope, context: ExecutionContext) -> Status:
    context = context.enter(proves=False)
    context.background = True
    walker.walk(node.children[0], scope.copy(), context)
    return ASSUMED


def _walk_negation(walker: Walker, node: Node, scope: Scope, context: ExecutionContext) -> Status:
    status = walker.walk(node.children[0], scope, context.enter(proves=False, is_tested=True))
    return {TRUE: FALSE, FALSE: TRUE}.get(status, EITHER)


def _walk_test(walker: Walker, node: Node, scope: Scope, context: ExecutionContext) -> Status:
    expander = Expander(walker, scope, context)
    words = [expander.expand_text(word) for word in node.words]
    if len(words) == 1:
        scope.forget_assigned_variables(words[0])
    return evaluate_test(words, scope)


def _walk_if(walker: Walker, node: Node, scope: Scope, context: ExecutionContext) -> Status:
    branches = []
    clauses = list(node.children)
    while len(clauses) > 1:
        status = walker.walk(clauses.pop(0), scope, context.enter(proves=False, is_tested=True))
        body, context = clauses.pop(0), context.enter_branch()
        if status == TRUE:
            clauses = [body]
        elif status != FALSE:
            branch = scope.copy()
            scope.directories = scope.fallback_directories or scope.directories
            scope.fallback_directories = branch.fallback_directories = ()
            walker.walk(body, branch, context)
            branches.append(branch)
    if clauses:
        walker.walk(clauses[0], scope, context)
    for branch in branches:
        scope.merge(branch)
    return ASSUMED


def _walk_case(walker: Walker, node: Node, scope: Scope, context: ExecutionContext) -> Status:
    expander = Expander(walker, scope, context)
    subject = expander.expand_text(node.words[0])
    patterns = [(expander.expand_text(word), arm) for arm in node.children for word in arm.words]
    has_fallthrough = any(arm.text != ";;" for arm in node.children)
    is_known = _is_matchable(subject) and all(_is_matchable(pattern) for pattern, _ in patterns)
    if scope.arguments is not None and is_known and not has_fallthrough:
        for pattern, arm in patterns:
            if matches_wildcard(pattern, subject):
                return walker.walk(arm.children[0], scope, context.enter_branch())
        return ASSUMED
    branches = [scope.copy() for _ in node.children]
    for branch, arm in zip(branches, node.children, strict=True):
        walker.walk(arm.children[0], branch, context.enter_branch())
    for branch in branches:
        scope.merge(branch)
    return ASSUMED


def _is_matchable(text: str) -> bool:
    return UNKNOWN not in text and len(text) <= _MAX_CASE_WORD_LENGTH


def _walk_for(walker: Walker, node: Node, scope: Scope, context: ExecutionContext) -> Status:
    values = Expander(walker, scope, context).expand_words(node.words)
    if len(values) > MAX_ITERATIONS:
        directory = "".join(values[0].rpartition("/")[:2])
        values = [directory + UNKNOWN if all(value.startswith(directory) for value in values) else UNKNOWN]
    previous_jump = scope.pending_jump
    # Only the last iteration sets the status, unless an error stops the script.
    body_context = context.enter(proves="errexit" in scope.options and not context.is_tested)
    for value in values or [UNKNOWN]:
        scope.variables[node.text], before = value, scope.directories
        walker.walk(node.children[0], scope, body_context if values else context.enter_branch())
        # An unknown value may be several, and the next iteration would start in another directory.
        if UNKNOWN in value and scope.directories != before:
            iteration = scope.copy()
            walker.walk(node.children[0], iteration, context.enter_branch())
            scope.merge(iteration)
        scope.add_directories(scope.fallback_directories)
    scope.pending_jump = previous_jump
    return ASSUMED


def _walk_while(walker: Walker, node: Node, scope: Scope, context: ExecutionContext) -> Status:
    """If the first iteration changes the scope, walk a second one in which the changed values are unknown."""
    condition, body = node.children
    for _ in range(2):
        walker.walk(condition, scope, context.enter(proves=False, is_tested=True))
        iteration, before = scope.copy(), (scope.directories, dict(scope.variables), scope.arguments)
        walker.walk(body, iteration, context.enter_branch())
        scope.merge(iteration)
        if (scope.directories, scope.variables, scope.arguments) == before:
            break
    return ASSUMED


CONTROL_HANDLERS = {
    "function": _walk_function,
    "background": _walk_background,
    "negation": _walk_negation,
    "test": _walk_test,
    "if": _walk_if,
    "case": _walk_case,
    "for": _walk_for,
    "while": _walk_while,
}
