"""A class's ancestors, and whether all its members can be known."""

import ast
import re
from typing import NamedTuple

from sayso.languages.python.lookup.stdlib import Entry
from sayso.languages.python.source.outline import get_members
from sayso.languages.python.source.syntax import Function, Source, get_decorator_names, get_last_name

# Decorators that preserve a function's parameters and result, or a class's members.
_TRANSPARENT_DECORATORS = {
    *("staticmethod", "classmethod", "abstractmethod", "override", "final", "cache", "lru_cache", "deprecated"),
    *("dataclass", "define", "frozen", "mutable", "total_ordering", "unique", "runtime_checkable", "fixture"),
    *("contextmanager", "asynccontextmanager"),
}
NAMED_TUPLE = "NamedTuple"
PYDANTIC_MODELS = {"pydantic.BaseModel", "pydantic.BaseSettings", "pydantic_settings.BaseSettings", "sqlmodel.SQLModel"}
# These also gain attributes from other models and from queries, so only their methods can be checked.
DATABASE_MODELS = {"django.db.models.Model", "sqlalchemy.orm.DeclarativeBase"}
_DJANGO_TESTS = {f"django.test.{prefix}TestCase" for prefix in ("", "Simple", "Transaction")}
# Common third-party bases, with the public members of each.
_FRAMEWORK_MEMBERS = {
    **dict.fromkeys(PYDANTIC_MODELS,
        r"(model|settings|sqlmodel|parse)_.*|schema(_json)?|dict|json|copy|construct|validate|from_orm"
        r"|update_forward_refs|metadata|Config"),
    **dict.fromkeys(DATABASE_MODELS,
        r"a?(save|delete|refresh_from_db)|(full_)?clean(_fields)?|(get|set|validate)_\w+_(display|order)|validate_\w+"
        r"|get_(next|previous)_\w+|get_deferred_fields|get_constraints|save_base|serializable_value|from_db|check"
        r"|\w+_error_message|\w+_set|add_to_class|[A-Z]\w+"),
    **dict.fromkeys(_DJANGO_TESTS,
        r"assert[A-Z]\w+|(async_)?client(_class)?|(modify_)?settings|captureOnCommitCallbacks|setUpTestData|databases"
        r"|fixtures|available_apps|reset_sequences|serialized_rollback"),
}  # fmt: skip
_DYNAMIC_MEMBERS = re.compile(
    r"def __getattr(ibute)?__|setattr\((self|cls)\b|__setattr__\(|__dict__|vars\(self\)|self\.__class__ *="
    r"""|locals\(\)|extra["']? *[=:] *(["']|Extra\.)allow"""
)


class Class(NamedTuple):
    path: str
    source: Source
    node: ast.ClassDef
    is_exact: bool = True  # False if a subclass may take its place

    @property
    def text(self) -> str:
        return "\n".join(self.source.lines[self.node.lineno - 1 : self.node.end_lineno])

    @property
    def members(self) -> dict[str, list[ast.AST]]:
        """The bindings of the members that it does not inherit."""
        return get_members(self.source, self.node)


class Absent(NamedTuple):
    """A member that its owner certainly does not define."""

    candidates: tuple[str, ...]
    searched: tuple[str, ...] = ()


class Uncertain(NamedTuple):
    reason: str


class Ancestors(NamedTuple):
    classes: list[Class]  # the class and its bases in the repo, in method resolution order
    standard: list[Entry]
    frameworks: set[str]  # third-party bases whose members are known
    unknown_reason: str  # why there may be members that none of these declares

    @property
    def may_construct_other_type(self) -> bool:
        return bool(self.unknown_reason) or any("__new__" in owner.members for owner in self.classes)

    def find_external_member(self, name: str) -> Absent | Uncertain | None:
        """Look up a `name` that none of `classes` defines. Return None if another base has it."""
        is_private = name.startswith("_") and (self.standard or self.frameworks or "__" in name)
        if is_private or name in ("mro", "register") or any(base.find_member(name) for base in self.standard):
            return None
        if any(re.fullmatch(_FRAMEWORK_MEMBERS.get(base, ""), name) for base in self.frameworks):
            return None
        if self.unknown_reason:
            return Uncertain(self.unknown_reason)
        names = [*owner.members for owner in self.classes] + [*base.member_names for base in self.standard]
        return Absent(tuple(names), tuple(dict.fromkeys(owner.path for owner in self.classes)))


def merge_ancestors(owner: Class, bases: dict[ast.expr, object]) -> Ancestors:
    """`bases` maps each base expression of `owner` to its `Ancestors`, its `Entry`, or any other value."""
    classes, reason = [owner], _find_unknown_reason(owner)
    standard: list[Entry] = []
    frameworks: set[str] = set()
    for expression, base in bases.items():
        name = owner.source.qualify_name(expression)
        if isinstance(base, Ancestors):
            inherited_nodes = {ancestor.node for ancestor in base.classes}
            classes = [ancestor for ancestor in classes if ancestor.node not in inherited_nodes] + base.classes
            standard += base.standard
            frameworks |= base.frameworks
            reason = reason or base.unknown_reason
        elif name in _FRAMEWORK_MEMBERS:
            frameworks.add(name)
            standard += [Entry("unittest.case:TestCase")] if name in _DJANGO_TESTS else []
        elif get_last_name(expression) == NAMED_TUPLE and not isinstance(expression, ast.Call):
            frameworks.add(NAMED_TUPLE)
            standard.append(Entry("builtins:tuple"))
        elif get_last_name(expression) in ("object", "Generic", "ABC"):
            continue
        elif isinstance(base, Entry) and base.is_class and not _may_add_members(base):
            standard.append(base)
        else:
            reason = reason or f"{owner.node.name} may inherit it from {ast.unparse(expression)}"
    return Ancestors(classes, standard, frameworks, reason)


def _may_add_members(base: Entry) -> bool:
    return base.is_dynamic or base.name in ("type", "abc.ABCMeta") or base.key.startswith(("typing:", "ctypes"))


def find_opaque_decorator(node: Function | ast.ClassDef) -> str:
    return min(get_decorator_names(node) - _TRANSPARENT_DECORATORS, default="")


def _find_unknown_reason(owner: Class) -> str:
    node = owner.node
    if decorator := find_opaque_decorator(node):
        return f"the decorator `{decorator}` may add it to {node.name}"
    if any(keyword.arg == "metaclass" and get_last_name(keyword.value) != "ABCMeta" for keyword in node.keywords):
        return f"the metaclass of {node.name} may add it"
    return f"{node.name} creates attributes at run time" if _DYNAMIC_MEMBERS.search(owner.text) else ""
