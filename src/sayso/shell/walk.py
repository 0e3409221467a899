"""An abstract interpreter for the syntax tree. It runs nothing, and passes each simple command to a visitor."""

lazy from collections.abc import Callable

from sayso.shell.builtins import ASSUMED, BUILTINS, DECLARATION_BUILTINS, EITHER, FALSE, TRUE, Status, infer_status
from sayso.shell.command import Command, ExecutionContext, Scope
from sayso.shell.expand import Expander
from sayso.shell.parser import parse
from sayso.shell.syntax import MAX_COMMANDS, MAX_DEPTH, MAX_LENGTH, UNKNOWN, get_assigned_name, get_literal_text
lazy from sayso.shell.control import CONTROL_HANDLERS, walk_call
lazy from sayso.shell.files import Files
lazy from sayso.shell.syntax import LimitError, Node, Word

MAX_EXPANSION = 4 * MAX_LENGTH  # characters that all expansions may produce together
_CODE_BUILTINS = ("eval", "source", ".", "trap")


class Budget:
    """Limits the characters processed. The walkers of a command and of the scripts that it runs can share one."""

    spent = 0

    def spend(self, characters: int) -> None:
        self.spent += characters
        if self.spent > MAX_EXPANSION:
            raise LimitError(f"it expands to more than {MAX_EXPANSION:,} characters")


class Walker:
    def __init__(self, visit: Callable[[Command], None], files: Files | None, budget: Budget | None = None) -> None:
        self.spend = (budget or Budget()).spend
        self.visit = visit
        self.files = files
        self.may_have_exited = False  # an earlier `exit` may have ended the string with status 0
        self._depth = self._command_count = 0

    def run(self, text: str, scope: Scope, context: ExecutionContext) -> Status:
        self.spend(len(text))
        return self.walk(parse(text), scope, context)

    def count_command(self) -> None:
        self._command_count += 1
        if self._command_count > MAX_COMMANDS:
            raise LimitError(f"it runs more than {MAX_COMMANDS:,} commands")

    def walk(self, node: Node, scope: Scope, context: ExecutionContext) -> Status:
        """Update `scope` as running `node` would, and return what is known of its exit status."""
        if self._depth > 2 * MAX_DEPTH:
            raise LimitError(f"it nests more than {MAX_DEPTH} deep")
        self._depth += 1
        try:
            if node.redirects and node.kind != "simple":
                redirects = self._build_command(node, [], Expander(self, scope, context))
                redirects.text = " ".join(f"> {path}" for path in redirects.writes)
                context = self.enter_redirected(redirects, context)
            if node.kind in _HANDLERS:
                return _HANDLERS[node.kind](self, node, scope, context)
            self.count_command()
            return CONTROL_HANDLERS[node.kind](self, node, scope, context)
        finally:
            self._depth -= 1

    def walk_exported_function(self, name: str, scope: Scope) -> None:
        """Any child shell may call an exported function, with any arguments."""
        command = Command([name, UNKNOWN], name, scope.directories)
        walk_call(self, command, scope.copy(), ExecutionContext().enter_branch())

    def _walk_sequence(self, node: Node, scope: Scope, context: ExecutionContext) -> Status:
        status = ASSUMED
        for child in node.children:
            stops_on_error = "errexit" in scope.options and not context.is_tested
            if not stops_on_error:
                scope.add_directories(scope.fallback_directories)
            scope.fallback_directories = ()
            sets_status = child is node.children[-1] or _exits_on_failure(child)
            sets_status = sets_status or (stops_on_error and child.kind not in ("chain", "negation"))
            status = self.walk(child, scope, context.enter(proves=sets_status))
        return status

    def _walk_chain(self, node: Node, scope: Scope, context: ExecutionContext) -> Status:
        first_proven = _find_first_proven_operand(node)
        skipped: list[Scope] = []  # the branches that short-circuited past an operand
        status = ASSUMED
        for index, (operator, operand) in enumerate(zip(["", *node.operators], node.children, strict=True)):
            if (operator, status) in (("&&", FALSE), ("||", TRUE)):
                continue
            operand_context = context.enter(proves=index >= first_proven, is_tested=index < len(node.operators))
            if operator == "||":
                status = self._walk_alternative(operand, scope, operand_context, skipped, status)
                continue
            if operator and (status == EITHER or scope.fallback_directories):
                skipped.append(_fork_failure_scope(scope))
            if status == EITHER:
                context = context.enter(conditional=True)
                operand_context = operand_context.enter_branch(proves=True)
            status = self.walk(operand, scope, operand_context)
        for branch in skipped:
            scope.merge(branch)
        return EITHER if skipped else status

    def _walk_alternative(
        self, operand: Node, scope: Scope, context: ExecutionContext, skipped: list[Scope], status: Status
    ) -> Status:
        """Walk the right `operand` of `||`, which every branch that has failed so far reaches."""
        could_fail = status != ASSUMED or bool(scope.fallback_directories or skipped)
        failed = _fork_failure_scope(scope)
        while skipped:
            failed.merge(skipped.pop())
        self.walk(operand, failed, context.enter_branch())
        if not could_fail:
            failed.directories = scope.directories
        if status == FALSE:  # There is no successful branch, so `merge` must discard `scope`.
            scope.pending_jump = "exit"
        scope.merge(failed)
        return ASSUMED if status == ASSUMED else EITHER

    def _walk_pipeline(self, node: Node, scope: Scope, context: ExecutionContext) -> Status:
        stage_context = context
        for stage in node.children[:-1]:
            producer = stage_context.enter(proves="pipefail" in scope.options)
            producer.output = []
            self.walk(stage, scope.copy(), producer)
            stage_context = context.with_piped_input(producer.output)
        return self.walk(node.children[-1], scope.copy(), stage_context)

    def _walk_group(self, node: Node, scope: Scope, context: ExecutionContext) -> Status:
        return self.walk(node.children[0], scope.copy() if node.kind == "subshell" else scope, context)

    def _walk_simple(self, node: Node, scope: Scope, context: ExecutionContext) -> Status:
        expander = Expander(self, scope, context)
        assignments, words = [], list(node.words)
        while words and get_assigned_name(words[0]):
            assignments.append(words.pop(0))
        if words and get_literal_text(words[0]) in DECLARATION_BUILTINS:
            argv: list[str] = []
            for word in words:
                argv += _expand_declaration(word, argv, expander)
        else:
            argv = expander.expand_words(words)
        assigned = scope.variables if not argv else {}
        for word in assignments:
            name, value = expander.expand_assignment(word)
            assigned[name] = value
        command = self._build_command(node, argv, expander)
        if argv:
            command.environment.update({name: value for name, value in assigned.items() if isinstance(value, str)})
        return self._dispatch(command, scope, context)

    def _dispatch(self, command: Command, scope: Scope, context: ExecutionContext) -> Status:
        self.count_command()
        argv = command.argv
        while argv[1:] and argv[0] in ("builtin", "command") and argv[1] in (*BUILTINS, *_CODE_BUILTINS):
            del argv[0]
        name = argv[0] if argv else ""
        is_call = name in scope.functions or name in _CODE_BUILTINS
        if is_call and (status := walk_call(self, command, scope, context)):
            return status
        if argv or command.writes:
            self.visit(command)
        if context.output is not None and command.stdout is None and (argv or command.stdin_file):
            context.output.append(command)
        if name in BUILTINS:  # after the visit, as `cd` itself runs in the old directory
            BUILTINS[name](self, command, scope)
        scope.variables["_"] = "".join(argv[-1:])
        return infer_status(argv, scope)

    def _build_command(self, node: Node, argv: list[str], expander: Expander) -> Command:
        scope, context = expander.scope, expander.context
        command = Command(argv, node.text, scope.directories)
        self.spend(len(scope.variables))
        command.environment = scope.get_environment()
        command.inherit_execution(context)
        command.proves &= not self.may_have_exited
        command.captured = context.output is not None
        for redirect in node.redirects:
            if redirect.operator.startswith("<<"):
                command.heredoc = expander.expand_text(redirect.target) + ("\n" if redirect.operator == "<<<" else "")
                command.piped, command.stdin_file = False, None
                continue
            for target in expander.expand_words([redirect.target]):
                _add_redirect(command, redirect.descriptor, redirect.operator, target)
        if expander.processes:
            command.piped, command.input_commands = True, expander.processes
        return command

    def enter_redirected(self, command: Command, context: ExecutionContext) -> ExecutionContext:
        """Visit the redirects of a group or function call, and return the context of the commands inside it."""
        if command.writes:
            redirects = Command([], command.text, command.directories)
            redirects.writes = command.writes
            self.visit(redirects)
        inner = context.enter()
        inner.inherit_input(command)
        inner.output = context.output if command.stdout is None else None
        return inner


_HANDLERS = {
    "simple": Walker._walk_simple,
    "sequence": Walker._walk_sequence,
    "chain": Walker._walk_chain,
    "pipeline": Walker._walk_pipeline,
    "subshell": Walker._walk_group,
    "group": Walker._walk_group,
}


def _expand_declaration(word: Word, argv: list[str], expander: Expander) -> list[str]:
    """Apply one `word` of a builtin such as `local`, and return its arguments. An assignment gives only its name."""
    if not get_assigned_name(word):
        names, value = expander.expand_words([word]), None
    else:
        name, value = expander.expand_assignment(word)
        names = [name]
    if argv and argv[0] not in ("export", "readonly") and "-g" not in argv:
        for name in names:
            expander.scope.shadow_variable(name)
    if value is not None:
        expander.scope.variables[names[0]] = value
    return names


def _add_redirect(command: Command, descriptor: str, operator: str, target: str) -> None:
    if operator == "<":
        command.piped, command.heredoc, command.stdin_file = False, None, target
    elif operator == "<&" or (operator == ">&" and (target.rstrip("-").isdigit() or target in ("-", UNKNOWN))):
        if operator == ">&" and descriptor in ("", "1"):
            command.stdout = "/dev/stderr"
    else:
        command.writes.append(target)
        if descriptor in ("", "1") and operator != "<>":
            command.stdout, command.appends = target, operator.endswith(">>")


def _fork_failure_scope(scope: Scope) -> Scope:
    """Return the branch in which the last command failed. `scope` continues as the one in which it succeeded."""
    failed = scope.copy()
    failed.directories = scope.fallback_directories or scope.directories
    failed.fallback_directories = scope.fallback_directories = ()
    return failed


def _find_first_proven_operand(chain: Node) -> int:
    """Return the index of the first operand that must have succeeded if `chain` did: in `a || b && c`, that of `c`."""
    operators = chain.operators[:-1] if _exits_on_failure(chain) else chain.operators
    return max((index + 2 for index, operator in enumerate(operators) if operator == "||"), default=0)


def _exits_on_failure(node: Node) -> bool:
    """Whether `node` ends in `|| exit 1`, or in `||` and a group that ends in such an `exit`."""
    if node.kind != "chain" or node.operators[-1] != "||":
        return False
    last = node.children[-1]
    while last.kind in ("group", "sequence") and last.children:
        last = last.children[-1]
    words = [get_literal_text(word) for word in last.words] if last.kind == "simple" else []
    if words == ["exit"]:
        return last is node.children[-1]
    return len(words) == 2 and words[0] == "exit" and words[1].isdigit() and bool(words[1].strip("0"))
