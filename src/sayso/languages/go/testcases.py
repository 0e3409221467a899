"""The tests that `go test` would run in a file, with their skip reasons and assertion counts."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from sayso.languages.core.facts import ParseError, TestCase
from sayso.languages.core.skip_flags import SkipFlags
from sayso.languages.core.syntax import get_field_text, get_line, get_text
from sayso.languages.go.constraints import find_custom_tags, is_excluded_path, is_satisfiable
from sayso.languages.go.project import Project
from sayso.languages.go.source import tokenize_node
from sayso.languages.go.syntax import flatten_children, get_arguments, get_callee, get_children, get_string_value
from sayso.tree.base import get_parent, join_path

_TEST_NAME = re.compile(r"(\w+\.)?(Test|Fuzz)(?![a-z])\w*")
_SKIP_CALL = re.compile(r"[\w.()]+\.Skip(f|Now)?")
_FAILURE_CALL = re.compile(r"panic|[\w.()]+\.(Errorf?|Fatal(f|ln)?|Fail(Now)?)")
_ASSERTION_CALL = re.compile(r"(?i)([\w.()]*\.)?(assert|require|expect|verify|check|must|is\b|so\b)[\w.()]*")
_TESTING_PARAMETER = re.compile(r"(\w+) \*?testing\.(?:TB|T|F)\b")
_NON_ASSERTING_CALL = re.compile(r"[\w.]+\.(Run|Fuzz|T|New\w*|Log\w*|Cleanup|Context)")
_OUTPUT_COMMENT = re.compile(r"(?i)//\s*(unordered )?output:")
_OPT_IN_CONDITION = re.compile(r'os\.Getenv\("(\w+)"\) (?:== ""|!= "\w+")')
_GINKGO_CALL = re.compile(r"([PX]?)(Describe|Context|When|It|Specify)")
_COMPARISON_CALL = re.compile(r"(True|False|Nil|NoError|Equal(Values)?|Empty|Zero|Assert)f?$")
_CONSTANT = re.compile(r'true|false|nil|-?\d+|"[^"]*"')


class TestCollector:
    def __init__(self, project: Project, path: str) -> None:
        self.tree = project.tree
        self.path = path
        self.source = project.get_source(path)
        paths = (join_path(get_parent(path), name) for name in self.tree.list_children(get_parent(path)))
        self._test_files = {other: project.get_source(other) for other in paths if other.endswith("_test.go")}
        self._testing_parameters = set(_TESTING_PARAMETER.findall(self.source.text))
        self._asserting_helpers: dict[str, bool] = {}

    def iter_tests(self) -> Iterator[TestCase]:
        if any(node.has_error and "Test" in get_text(node) for node in self.source.root.children):
            raise ParseError("it does not parse as Go")
        skip_reason = self._get_file_skip_reason()
        skip_flags = SkipFlags(self.tree, "go", self.path)
        for name, node in self.source.declarations.items():
            body = node.child_by_field_name("body")
            if body and name.startswith("Example") and _OUTPUT_COMMENT.search(get_text(body)):
                yield TestCase(name, get_line(node), skip_reason, 1, tokenize_node(body))
            elif body and _TEST_NAME.fullmatch(name) and name != "TestMain":
                for test in self._iter_test_and_subtests(name, node, skip_reason):
                    yield test._replace(skip_reason=test.skip_reason or skip_flags.get_skip_reason(test.name))
        if "ginkgo" in self.source.text:
            yield from self._iter_ginkgo_specs(self.source.root, "", skip_reason)

    def _iter_test_and_subtests(self, name: str, function: Node, skip_reason: str) -> Iterator[TestCase]:
        body = _get_body(function)
        skip_reason = skip_reason or self._get_body_skip_reason(body)
        yield TestCase(name, get_line(function), skip_reason, self._count_assertions(body), tokenize_node(body))
        subtests: dict[str, Node] = {}
        for call in map(_get_expression, flatten_children(body)):
            if get_callee(call).endswith(".Run") and (subtest := _get_title_and_closure(call)):
                subtests.setdefault(*subtest)
        for title, closure in subtests.items():
            yield from self._iter_test_and_subtests(f"{name}/{title}", closure, skip_reason)

    def _iter_ginkgo_specs(self, parent: Node, group: str, group_skip_reason: str) -> Iterator[TestCase]:
        for node in parent.named_children:
            match = _GINKGO_CALL.fullmatch(get_callee(node).removeprefix("ginkgo."))
            if not match or not (spec := _get_title_and_closure(node)):
                yield from self._iter_ginkgo_specs(node, group, group_skip_reason)
                continue
            name, body = f"{group} {spec[0]}".strip(), _get_body(spec[1])
            skip_reason = group_skip_reason or ("it is marked pending" if match[1] else "")
            if match[2] in ("It", "Specify"):
                yield TestCase(name, get_line(node), skip_reason, self._count_assertions(body), tokenize_node(body))
            else:
                yield from self._iter_ginkgo_specs(body, name, skip_reason)

    def _get_file_skip_reason(self) -> str:
        if is_excluded_path(self.path):
            return "the go command excludes this file's name or directory"
        constraint = self.source.constraint
        if not is_satisfiable(constraint, set()) and not is_satisfiable(constraint, self._find_passed_tags()):
            return f"the build constraint `{constraint}` hides it, and nothing in the repo passes such a tag"
        for path, source in self._test_files.items():
            if "func TestMain(" in source.text and (violation := _check_test_main(source.declarations.get("TestMain"))):
                return f"TestMain in {path} {violation}"
        return ""

    def _find_passed_tags(self) -> set[str]:
        """Return the file's custom build tags that a script, workflow or Makefile passes to the go command."""
        tags = find_custom_tags(self.source.constraint)
        paths = [path for path in self.tree.search(tags - {"ignore"}) if not path.endswith((".go", ".md"))]
        lines = [*re.findall(r"(?i)tags.*", self.tree.read_text(path) or "") for path in paths]
        return tags.intersection(re.findall(r"[\w.]+", " ".join(lines)))

    def _get_body_skip_reason(self, body: Node, call_stack: tuple[str, ...] = ()) -> str:
        """Return why `body` exits before its first assertion, or "". `call_stack` names the enclosing helpers."""
        for statement in _iter_reachable_statements(body):
            if statement.type == "return_statement":
                return "" if call_stack else "it returns before it checks anything"
            if _ends_test(statement):
                return "it is skipped unconditionally"
            if key := self._get_unset_opt_in_key(statement):
                return f"it is skipped unless {key} is set, and nothing in the repo sets it"
            callee = get_callee(_get_expression(statement))
            helper = self._find_helper(callee)
            if helper and ".Skip" in get_field_text(helper, "body") and callee not in call_stack:
                if reason := self._get_body_skip_reason(_get_body(helper), (*call_stack, callee)):
                    return reason
            if self._count_assertions(statement):
                break
        return ""

    def _find_helper(self, name: str) -> Node | None:
        """Return the function `name` of this file, or of another test file in its directory."""
        if name in self.source.declarations or not name.isidentifier():
            return self.source.declarations.get(name)
        sources = (source for source in self._test_files.values() if f"func {name}(" in source.text)
        return next((source.declarations.get(name) for source in sources), None)

    def _get_unset_opt_in_key(self, statement: Node) -> str:
        """Return the env key without which `statement` ends the test, if only test files mention that key."""
        match = _OPT_IN_CONDITION.fullmatch(get_field_text(statement, "condition"))
        branch = flatten_children(statement.child_by_field_name("consequence")) if match else []
        if not match or match[1] == "CI" or not any(map(_ends_test, branch)):
            return ""
        return match[1] if all(path.endswith("_test.go") for path in self.tree.search([match[1]])) else ""

    def _count_assertions(self, node: Node) -> int:
        if b"(" not in (node.text or b"") or (node.type == "for_statement" and _ranges_over_empty_table(node)):
            return 0
        if node.type == "block":
            return sum(map(self._count_assertions, _iter_reachable_statements(node)))
        if node.type == "if_statement" and _evaluate_condition(node) is False:
            return sum(map(self._count_assertions, node.children_by_field_name("alternative")))
        is_assertion = node.type == "call_expression" and self._is_assertion(node)
        return int(is_assertion) + sum(map(self._count_assertions, node.named_children))

    def _is_assertion(self, call: Node) -> bool:
        callee = get_callee(call)
        arguments = [get_text(argument) for argument in get_arguments(call)]
        if _FAILURE_CALL.fullmatch(callee):
            return callee != "fmt.Errorf" and (bool(arguments) or not callee.endswith(".Error"))
        if callee in self.source.declarations:
            return self._is_asserting_helper(callee)
        if _NON_ASSERTING_CALL.fullmatch(callee):
            return False
        operands = [text for text in arguments if text not in self._testing_parameters and not text.endswith(".T()")]
        if _ASSERTION_CALL.fullmatch(callee) or self._is_suite_call(callee):
            return not _is_vacuous(callee, operands)
        return len(operands) < len(arguments)  # any function that receives `t` can fail the test

    def _is_suite_call(self, callee: str) -> bool:
        text = self.source.text
        return "testify/suite" in text and callee.count(".") == 1 and f"func ({callee.partition('.')[0]} " in text

    def _is_asserting_helper(self, name: str) -> bool:
        if name not in self._asserting_helpers:
            self._asserting_helpers[name] = False  # ends recursion
            body = self.source.declarations[name].child_by_field_name("body")
            self._asserting_helpers[name] = bool(body and self._count_assertions(body))
        return self._asserting_helpers[name]


def _get_body(function: Node) -> Node:
    return function.child_by_field_name("body") or function


def _get_title_and_closure(call: Node) -> tuple[str, Node] | None:
    arguments = get_arguments(call)
    title = get_string_value(arguments[0]) if arguments else None
    return (title, arguments[-1]) if title and arguments[-1].type == "func_literal" else None


def _check_test_main(function: Node | None) -> str:
    """Return how the TestMain `function` disables the tests of its package, or ""."""
    parameter = re.search(r"(\w+) \*testing\.M", get_text(function))
    if function is None or parameter is None:
        return ""
    code = ""
    for statement in _iter_reachable_statements(_get_body(function)):
        if get_text(statement) == "os.Exit(0)":
            if re.search(rf"(^|; )(_ = )?{parameter[1]} \. Run \( \) ;", code):
                return "exits with 0 whatever the tests do"
            break
        code += " ".join(tokenize_node(statement)) + " ; "
    return "" if parameter[1] in code.split() else "never runs the tests"


def _ranges_over_empty_table(loop: Node) -> bool:
    clause = loop.named_children[0]
    table = clause.child_by_field_name("right") if clause.type == "range_clause" else None
    name = get_text(table)
    # With only two mentions, its declaration and this loop, nothing appends to the variable.
    if table and table.type == "identifier" and tokenize_node(loop.parent or loop).count(name) == 2:
        declarations = (node for node in flatten_children(loop.parent) if get_text(node).startswith(f"{name} := "))
        table = next((node.named_children[-1].named_children[0] for node in declarations), None)
    return bool(table and table.type == "composite_literal" and not get_children(table, "body"))


def _is_vacuous(callee: str, arguments: list[str]) -> bool:
    if not _COMPARISON_CALL.search(callee) or not arguments:
        return False
    if "Equal" in callee and "Not" not in callee and len(arguments) > 1:
        return arguments[0] == arguments[1]
    return all(_CONSTANT.fullmatch(argument) for argument in arguments)


def _iter_reachable_statements(block: Node) -> Iterator[Node]:
    """Yield the statements of `block` up to the first unconditional exit, inlining always-taken branches."""
    for statement in flatten_children(block):
        is_taken = statement.type == "if_statement" and _evaluate_condition(statement)
        branch = statement.child_by_field_name("consequence") if is_taken else None
        for part in _iter_reachable_statements(branch) if branch else [statement]:
            yield part
            if _ends_test(part) or part.type in ("continue_statement", "break_statement"):
                return


def _ends_test(statement: Node) -> bool:
    return statement.type == "return_statement" or bool(_SKIP_CALL.fullmatch(get_callee(_get_expression(statement))))


def _get_expression(statement: Node) -> Node:
    return statement.named_children[0] if statement.type == "expression_statement" else statement


def _evaluate_condition(statement: Node) -> bool | None:
    """Return the value of the condition of an `if` statement, or None if it is not constant."""
    text = get_field_text(statement, "condition")
    if text == "true" or text.startswith("true ||") or text.endswith("|| true"):
        return True
    if text == "false" or ("||" not in text and (text.startswith("false &&") or text.endswith("&& false"))):
        return False
    if text in ("!false", "!true"):
        return text == "!false"
    match = re.fullmatch(r"(\w+) ([=!])= \1", text)
    return match[2] == "=" if match else None
