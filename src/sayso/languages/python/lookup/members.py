"""Resolve a member of a module, a class or an instance."""

import ast
import re
from collections.abc import Iterator
from contextlib import suppress

from sayso.languages.core.facts import ParseError, ReferenceKind
from sayso.languages.core.resolution import Miss, MissKind, Resolution
from sayso.languages.python.lookup.classes import DATABASE_MODELS, Absent, Class, Uncertain
from sayso.languages.python.lookup.evaluator import Evaluator, Instance
from sayso.languages.python.lookup.modules import Module
from sayso.languages.python.lookup.stdlib import Entry
from sayso.languages.python.lookup.versions import NEWER_THAN_TABLE, Runtime
from sayso.languages.python.source.chains import OWN_FILE, Chain, Step, is_mixin
from sayso.languages.python.source.references import DottedName, Import, Member
from sayso.languages.python.source.syntax import get_last_name
from sayso.tree.base import Tree

_BUILTINS = Entry("builtins")
# Names that notebooks, type checkers, gettext, Sphinx and other hosts add to a file's scope.
_INJECTED = {"_", "get_ipython", "display", "reveal_type", "tags", "spark", "dbutils", "get_config", "c", "snakemake"}
# On `self` or `cls`, these affect only their own class, which `Ancestors.unknown_reason` covers.
_DYNAMIC_SETTER = re.compile(r"""(?<![.\w])(setattr\((?!self|cls)\w+, *[^"' ]|(?!self|cls)\w+\.__dict__\.update)""")


class MemberResolver:
    """Resolves one `reference` in the file `path`."""

    def __init__(self, evaluator: Evaluator, path: str, reference: Member) -> None:
        self.evaluator = evaluator
        self.path = path
        self.reference = reference
        self.name = reference.chain.steps[-1]
        self.is_unqualified = reference.chain.owner == Chain(OWN_FILE)
        self.runtime = Runtime(evaluator.projects, path, reference.guard)

    def resolve(self) -> Resolution:
        resolution = self._resolve() if self.runtime.is_reachable else Resolution.found()
        if resolution.is_missing and self.reference.is_suppressed:
            return Resolution.unknown("it was not found, but a comment on its line suppresses that check")
        may_depend_on_platform = resolution.rule == ReferenceKind.STDLIB or self.reference.chain.module == OWN_FILE
        if resolution.is_missing and self.reference.guard.is_conditional and may_depend_on_platform:
            return Resolution.unknown("it is used only on some platforms or versions, or after a test for it")
        return resolution

    def _resolve(self) -> Resolution:
        value = self.evaluator.evaluate(self.path, self.reference.chain.owner)
        owner = value.type if isinstance(value, Instance) else value
        if isinstance(owner, Entry) and (owner is value or self.reference.is_called):
            return self._resolve_standard(owner)
        if not isinstance(owner, Module | Class):
            return Resolution.found()
        result = self.evaluator.find_member(value, self.name)
        if not isinstance(result, Absent | Uncertain):
            return self._resolve_existing(owner)
        if (self.is_unqualified or self.reference.is_patched) and _BUILTINS.find_member(self.name):
            return self._resolve_standard(_BUILTINS)
        if isinstance(result, Uncertain):
            return Resolution.unknown(result.reason)
        reason = self._find_class_reason(owner) if isinstance(owner, Class) else self._find_module_reason(owner)
        return Resolution.unknown(reason) if reason else self._resolve_absent(owner, result)

    def _resolve_existing(self, owner: Module | Class) -> Resolution:
        if isinstance(owner, Module):
            return Resolution.found("" if owner.file == self.path else owner.location)
        ancestors = self.evaluator.get_ancestors(owner)
        if not ancestors.unknown_reason and not any(self.name in ancestor.members for ancestor in ancestors.classes):
            for base in ancestors.standard:
                if base.find_member(self.name):
                    return self._resolve_standard(base)
        return Resolution.found("" if owner.path == self.path else owner.path)

    def _resolve_standard(self, owner: Entry) -> Resolution:
        if entry := owner.find_member(self.name):
            qualified_name = f"{owner.name}.{self.name}".removeprefix("builtins.")
            return self.runtime.resolve_entry(qualified_name, entry, owner.minors)
        if self.name.startswith("_") or self.name in ("mro", "register") or owner.is_dynamic:
            return Resolution.found()
        if owner.name in ("sys", "builtins") and not self.reference.is_called:
            return Resolution.unknown(f"programs add their own names to {owner.name}")
        reason = find_external_setter(self.evaluator.tree, self.name)
        return Resolution.unknown(reason) if reason else self.runtime.resolve_absent_member(owner, self.name)

    def _resolve_absent(self, owner: Module | Class, absent: Absent) -> Resolution:
        names = list(filter(str.isidentifier, absent.candidates))
        miss = Miss(MissKind.MEMBER, self.name, searched=absent.searched, candidates=names, subject=self.name)
        if isinstance(owner, Class):
            miss = miss._replace(owner=f"{owner.node.name} ({owner.path})", noun="method or attribute")
        elif self.is_unqualified:
            miss = miss._replace(kind=MissKind.UNDEFINED, owner=owner.location)
        else:
            miss = miss._replace(owner=f"{owner.name or 'This package'} ({owner.location})", noun="name")
        has_standard_base = isinstance(owner, Class) and self.evaluator.get_ancestors(owner).standard
        if (self.is_unqualified or has_standard_base) and self.runtime.is_newer_than_table:
            return Resolution.unknown(NEWER_THAN_TABLE, miss)
        return Resolution.missing(miss)

    def _find_module_reason(self, module: Module) -> str:
        """Return why `module` may have the member although it does not define it, or ""."""
        imports, name = self.evaluator.imports, self.name
        if self.is_unqualified and name in _INJECTED:
            return "the program that runs this file may define it"
        if module.directories and not self.is_unqualified:
            if reason := imports.find_generation_reason(module, name, self.path):
                return reason
        if module.is_namespace and imports.resolve(self.path, Import(f"{module.name}.{name}")).is_found:
            return f"{module.name} is a namespace that other directories or packages share"
        owner_name = "builtins" if self.is_unqualified else module.name.rpartition(".")[2]
        return find_external_setter(imports.tree, name, owner_name)

    def _find_class_reason(self, owner: Class) -> str:
        """Return why `owner` may have the member although it does not define it, or ""."""
        ancestors, class_name = self.evaluator.get_ancestors(owner), owner.node.name
        if ancestors.frameworks & DATABASE_MODELS and not self.reference.is_called:
            return f"another model or a query may add it to {class_name}"
        is_annotated_result = not owner.is_exact and self.reference.chain.steps[-2:-1] == (Step.CALL,)
        if is_annotated_result and ancestors.classes[1:] and (related := self._find_subclass(ancestors.classes[-1])):
            return f"the result may be of the related class {related}, whatever its annotation says"
        if not owner.node.bases and not owner.source.inner_scopes[owner.node].bindings:
            return f"{class_name} is empty, so its users set its attributes"
        for path in (self.path, owner.path):
            if _DYNAMIC_SETTER.search(self.evaluator.get_source(path).text):
                return f"{path} sets attributes whose names it computes"
        if not owner.is_exact and is_mixin(owner.node):
            return f"a class that mixes in {class_name} may define it"
        if not owner.is_exact and (subclass := self._find_subclass(owner)):
            return f"the subclass {subclass} may define it"
        return find_external_setter(self.evaluator.tree, self.name)

    def _find_subclass(self, base: Class) -> str:
        """Return the name of a subclass of `base` that may have the member, or ""."""
        for subclass in iter_subclasses(self.evaluator, base):
            if not isinstance(self.evaluator.find_member(Instance(subclass), self.name), Absent):
                return subclass.node.name
        return ""


def find_external_setter(tree: Tree, name: str, owner_pattern: str = r"(?<!\w)(?!self\b|cls\b)\w+") -> str:
    """Return a reason if some file sets the attribute `name` on an object other than `self`, or else ""."""
    setter = re.compile(
        rf"""(?:{owner_pattern}|[)\]])\.{name}(?:, *[\w.]+)* *(?::[^=\n]+)?=(?!=)"""
        rf"""|(?<![.\w])setattr\( *{owner_pattern}, *["']{name}["']|["']{name}["'][^\n]*(?:create=True|raising=False)"""
    )
    paths = (path for path in tree.search([name], ["*.py"]) if setter.search(tree.read_text(path) or ""))
    return next((f"{path} sets it from outside" for path in paths), "")


def iter_subclasses(evaluator: Evaluator, base: Class) -> Iterator[Class]:
    """Match bases by name, so that a subclass counts even if its import cannot be resolved."""
    names, visited = {base.node.name}, {base.node}
    while names:
        subclasses = []
        for path in evaluator.tree.search(names, ["*.py"]):
            with suppress(ParseError):
                source = evaluator.get_source(path)
                aliases = names | {alias.asname for alias in source.get_nodes(ast.alias) if alias.name in names}
                nodes = [node for node in source.get_nodes(ast.ClassDef) if aliases & {*map(get_last_name, node.bases)}]
                subclasses += [Class(path, source, node) for node in nodes if node not in visited]
        yield from subclasses
        visited.update(subclass.node for subclass in subclasses)
        names = {subclass.node.name for subclass in subclasses}


def resolve_dotted_name(evaluator: Evaluator, path: str, reference: DottedName) -> Resolution:
    """A dotted name is a module followed by attributes, with no marker of where the module ends."""
    module, *steps = reference.name.split(".")
    if reference.may_be_alias and not isinstance(evaluator.imports.find_module(path, module), Module):
        return Resolution.found()
    resolution = evaluator.imports.resolve(path, Import(module, steps[0] if steps else ""))
    while len(steps) > 1 and evaluator.imports.find_module(path, f"{module}.{steps[0]}"):
        module, steps = f"{module}.{steps[0]}", steps[1:]
    for index in range(len(steps)):
        if resolution.is_found:
            member = Member(Chain(module, tuple(steps[: index + 1])), is_patched=True)
            resolution = MemberResolver(evaluator, path, member).resolve()
    return resolution
