"""Collect the tests in a file, as pytest and unittest do."""

import ast
import re
from collections.abc import Iterator

from sayso.languages.core.facts import ReferenceKind, TestCase
from sayso.languages.python.lookup.classes import Class
from sayso.languages.python.lookup.evaluator import Evaluator
from sayso.languages.python.source.chains import build_chain
from sayso.languages.python.source.guards import iter_conditions
from sayso.languages.python.source.outline import tokenize_nodes
from sayso.languages.python.source.references import Import
from sayso.languages.python.source.syntax import Function, get_decorator_names, get_last_name
from sayso.languages.python.suite import skips
from sayso.languages.python.suite.assertions import count_assertions
from sayso.languages.python.suite.options import Item, is_test_file
from sayso.languages.python.suite.selection import Selection
from sayso.languages.python.suite.truth import evaluate_truth

_SETUP_NAME = re.compile(r"setUp(Class|Module)?|asyncSetUp|setup_(method|class|module)|pytest_runtest_setup")


class Collector:
    def __init__(self, evaluator: Evaluator, path: str) -> None:
        self.evaluator = evaluator
        self.path = path
        self.source = evaluator.get_source(path)
        self.selection = Selection(evaluator.tree, path)

    def collect_tests(self) -> Iterator[TestCase]:
        if is_test_file(self.path) or self.selection.collects_file():
            reason = self.selection.get_file_skip_reason()
            for path, conftest in self.selection.conftests.items():
                for setup in _list_setup_functions(conftest.module):
                    if not reason and skips.get_body_reason(conftest, setup.body, lambda _: False):
                        reason = f"{setup.name} in {path} skips it"
            yield from self._collect(self.source.module, Item(self.path), reason)

    def _collect(self, node: Function | ast.ClassDef | ast.Module, item: Item, reason: str) -> Iterator[TestCase]:
        """Yield the tests in `node`, which `item` names. `reason` is the skip reason that `node` inherits."""
        marks = skips.list_marks(self.source, node)
        item = item._replace(marks=item.marks.union(map(get_last_name, marks)))
        if isinstance(node, Function):
            is_test = node.name.startswith("test") or self.selection.matches_name("python_functions", node.name)
            if is_test and not get_decorator_names(node) & {"fixture", "property"}:
                yield self._build_test(node, item, marks, reason)
            return
        reason = reason or self._get_own_reason(node, marks) or self._get_group_reason(node)
        for name, bindings in self.source.inner_scopes[node].bindings.items():
            children = [child for child in bindings if isinstance(child, Function | ast.ClassDef)]
            # A later definition replaces an earlier one, unless they are in different branches.
            children = children if all(child in node.body for child in children) else children[-1:]
            for count, child in enumerate(children, 1):
                replaced = "" if child is children[-1] else f"the `{name}` at line {children[-1].lineno} replaces it"
                for test in self._collect(child, item._replace(names=(*item.names, name)), reason or replaced):
                    yield test if count == 1 else test._replace(name=f"{test.name} ({count})")

    def _build_test(self, node: Function, item: Item, marks: list[ast.expr], reason: str) -> TestCase:
        reason = reason or self._get_uncollected_reason(node) or self._get_rebinding_reason(node)
        reason = reason or self._get_own_reason(node, marks) or self._get_fixture_reason(node)
        reason = reason or self.selection.get_skip_reason(item)
        row_marks = [mark for mark in marks if get_last_name(mark) in ("parametrize", "expand")]
        tables = [*map(self.source.dereference, mark.args) for mark in row_marks if isinstance(mark, ast.Call)]
        rows = [*skips.iter_rows(self.source, table) for table in tables]
        count, tokens = count_assertions(self.evaluator, self.path, node, 0), tokenize_nodes([*tables, *node.body])
        variants = (*self.selection.iter_variants(item), *rows)
        return TestCase("::".join(item.names), node.lineno, reason, count, tokens, variants)

    def _get_own_reason(self, node: Function | ast.ClassDef | ast.Module, marks: list[ast.expr]) -> str:
        for mark in marks:
            imported = self.evaluator.find_constant(self.path, build_chain(self.source, mark))
            source, value = (imported.source, imported.node) if imported else (self.source, mark)
            if reason := skips.get_mark_reason(source, value):
                return reason
        if reason := skips.get_body_reason(self.source, node.body, self._is_missing_module):
            return reason
        conditions = iter_conditions(self.source, node)
        is_dead = any(evaluate_truth(self.source, test) is (not outcome) for test, outcome in conditions)
        return "it is defined in a branch that is never taken" if is_dead else ""

    def _get_group_reason(self, node: ast.ClassDef | ast.Module) -> str:
        flag = self.source.get_only_value(self.source.inner_scopes[node].bindings.get("__test__", [])[-1:])
        if flag and evaluate_truth(self.source, flag) is False:
            return "`__test__` is false"
        setups = _list_setup_functions(node)
        reasons = (skips.get_body_reason(self.source, setup.body, self._is_missing_module) for setup in setups)
        return next(filter(None, reasons), "")

    def _get_fixture_reason(self, node: Function) -> str:
        for name in (parameter.arg for parameter in node.args.args if parameter.arg != "self"):
            if (fixture := self.evaluator.find_fixture(self.path, name)) and skips.always_skips(fixture.node):
                return f"its fixture `{name}` skips it"
        return ""

    def _is_missing_module(self, module: str) -> bool:
        resolution = self.evaluator.imports.resolve(self.path, Import(module))
        return resolution.is_missing and resolution.rule != ReferenceKind.STDLIB

    def _get_rebinding_reason(self, node: Function) -> str:
        source, scope = self.source, self.source.scopes[node]
        targets = [*delete.targets for delete in source.get_nodes(ast.Delete) if source.scopes[delete] is scope]
        is_deleted = any(isinstance(target, ast.Name) and target.id == node.name for target in targets)
        if is_deleted or isinstance(source.get_assigned_value(scope.bindings[node.name][-1]), ast.Constant):
            return "its name is deleted or reassigned"
        flagged = [get_last_name(target.value) for target in source.stored_attributes if target.attr == "__test__"]
        return "`__test__` is set on it" if node.name in flagged else ""

    def _get_uncollected_reason(self, node: Function) -> str:
        selection, owner = self.selection, self.source.scopes[node].node
        is_method = isinstance(owner, ast.ClassDef)
        if is_method and self._is_base_class(owner):
            return ""
        is_unittest = is_method and self._is_unittest_case(owner)
        is_discovered = is_unittest and re.search(r"(^|/)test[^/]*\.py$", self.path)
        if not selection.collects_file() and (not is_discovered or "python_files" in selection.options):
            return "its file's name is not one that the test runner collects"
        if is_unittest:
            return ""
        if not selection.matches_name("python_functions", node.name):
            return f"`python_functions` in {selection.config_path} does not match its name"
        if is_method and not selection.matches_name("python_classes", owner.name):
            return f"{owner.name} is not a class that the test runner collects"
        if is_method and "__init__" in self.source.scopes[node].bindings:
            return f"pytest does not collect {owner.name}, since it has an `__init__`"
        return ""

    def _is_unittest_case(self, node: ast.ClassDef) -> bool:
        """A third-party base is assumed to be a test case, as those of Django and others are."""
        ancestors = self.evaluator.get_ancestors(Class(self.path, self.source, node))
        has_unknown_base = bool(node.bases and ancestors.unknown_reason)
        return has_unknown_base or any(base.key.startswith("unittest") for base in ancestors.standard)

    def _is_base_class(self, node: ast.ClassDef) -> bool:
        base_names = {*map(get_last_name, other.bases) for other in self.source.get_nodes(ast.ClassDef)}
        return node.name in base_names or bool(re.match("(?!_).*(Mixin|Base)", node.name))


def _list_setup_functions(group: ast.ClassDef | ast.Module) -> list[Function]:
    functions = [node for node in group.body if isinstance(node, Function)]
    autouse = {node for node in functions for mark in node.decorator_list if "autouse=True" in ast.unparse(mark)}
    return [node for node in functions if node in autouse or _SETUP_NAME.fullmatch(node.name)]
