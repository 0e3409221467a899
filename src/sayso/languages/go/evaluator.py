"""Evaluate a type expression against the declarations, to find whether the name or member at its end exists."""

import re
from collections.abc import Iterable
from functools import cache, partial
from typing import NamedTuple

from tree_sitter import Node

from sayso.languages.go import expressions, stdlib
from sayso.languages.go.expressions import DerivedExpression, Function, Name, Operation, Record, TypeExpression
from sayso.languages.go.packages import Package
from sayso.languages.go.project import Project
from sayso.languages.go.source import Import
from sayso.languages.go.syntax import get_type_parameters
from sayso.languages.go.uses import BASIC_TYPES, PREDECLARED, infer_value_type
from sayso.tree.base import get_parent

# Limits the steps from one declaration to the next, because invalid code can declare a cycle.
_MAX_DEPTH = 60

type Symbol = TypeLiteral | Definition | StdItem | None  # a type and a value of that type have the same symbol


class TypeLiteral(NamedTuple):
    path: str  # the file whose imports and package resolve the names in `expression`
    expression: TypeExpression


class Definition(NamedTuple):
    package: Package
    name: str = ""  # of a declared type, or "" for the package itself


class StdItem(NamedTuple):
    import_path: str
    name: str = ""


class Lookup(NamedTuple):
    symbol: Symbol = None
    missing_from: Symbol = None
    unknown_reason: str = ""
    added_in: int = 0  # the minor version that added a standard library name
    member_path: str = ""  # the file that declares a field or method


_OPAQUE = Lookup()  # the name may exist, and its type is unknown
_ERROR_TYPE = Record((("Error", Function((Name("string"),))),))


class Evaluator:
    def __init__(self, project: Project) -> None:
        self.project = project
        self._load_package = cache(partial(Package, project))
        self._lookups: dict[tuple[str, TypeExpression], Lookup] = {}
        self._depth = 0

    def get_package(self, path: str) -> Package:
        source, is_test = self.project.get_source(path), path.endswith("_test.go")
        return self._load_package(get_parent(path), source.package_name, is_test, source.has_ignore_tag)

    def get_symbol(self, path: str, expression: TypeExpression) -> Symbol:
        return self.evaluate(path, expression).symbol

    def evaluate(self, path: str, expression: TypeExpression) -> Lookup:
        if expression is None or self._depth > _MAX_DEPTH:
            return _OPAQUE
        if (path, expression) not in self._lookups:
            self._depth += 1
            self._lookups[path, expression] = self._evaluate_uncached(path, expression)
            self._depth -= 1
        return self._lookups[path, expression]

    def _evaluate_uncached(self, path: str, expression: TypeExpression) -> Lookup:
        if isinstance(expression, Name):
            return self._resolve_name(path, expression.name)
        if isinstance(expression, expressions.StdPackage):
            return Lookup(StdItem(expression.import_path))
        if not isinstance(expression, DerivedExpression):
            return Lookup(TypeLiteral(path, expression))
        base = self.get_symbol(path, expression.base)
        if expression.operation is not Operation.SELECT:
            return Lookup(self._apply_type_operation(expression, base))
        lookup = self._resolve_member(path, base, expression.name, set())
        is_exported = expression.name[0].isupper()
        if lookup.member_path and not is_exported and not self._is_same_package(path, lookup.member_path):
            return Lookup(missing_from=base, member_path=lookup.member_path)
        return lookup

    def _apply_type_operation(self, expression: DerivedExpression, base: Symbol) -> Symbol:
        underlying = self.get_underlying_type(base)
        match expression.operation, underlying:
            case Operation.ELEMENT, TypeLiteral(path, expressions.Collection(element)):
                return self.get_symbol(path, element)
            # Calling a named function type could be a conversion or a call, so only plain functions are followed.
            case Operation.CALL, TypeLiteral(path, Function(results)):
                has_result = underlying is base and expression.result_index < len(results)
                return self.get_symbol(path, results[expression.result_index]) if has_result else None
            case Operation.CALL, TypeLiteral():  # a conversion
                return base
        return None

    def _is_same_package(self, path: str, other_path: str) -> bool:
        is_same_directory = get_parent(path) == get_parent(other_path)
        return is_same_directory and self.get_package(path).name == self.get_package(other_path).name

    def get_underlying_type(self, symbol: Symbol) -> TypeLiteral | None:
        for _ in range(_MAX_DEPTH):
            if not isinstance(symbol, Definition) or not symbol.name:
                break
            symbol = self._get_declared_type(*symbol.package.get_declarations(symbol.name)[0])
        return symbol if isinstance(symbol, TypeLiteral) else None

    def _get_declared_type(self, path: str, declaration: Node) -> Symbol:
        return self.get_symbol(path, expressions.parse_type(declaration, get_type_parameters(declaration)))

    def _get_imported_package(self, path: str, item: Import) -> Symbol:
        if item.path in stdlib.PACKAGES:
            return StdItem(item.path)
        directory = self.project.resolve_import(path, item.path).directory
        # An external test package also sees the exports of the test files in its own directory.
        with_tests = path.endswith("_test.go") and directory == get_parent(path)
        return Definition(self._load_package(directory, "", with_tests, False)) if directory else None

    def _get_import_name(self, path: str, item: Import) -> str:
        symbol = None if item.alias else self._get_imported_package(path, item)
        return symbol.package.name if isinstance(symbol, Definition) else item.likely_name

    def _resolve_name(self, path: str, name: str) -> Lookup:
        imports = self.project.get_source(path).imports
        for item in imports:
            if item.likely_name == name and self._get_import_name(path, item) == name:
                return Lookup(self._get_imported_package(path, item))
        package = self.get_package(path)
        if declarations := package.get_declarations(name):
            return Lookup(self._get_declared_symbol(package, name, declarations))
        if name == "error":
            return Lookup(TypeLiteral(path, _ERROR_TYPE))
        if name in PREDECLARED:
            return Lookup(TypeLiteral(path, Name(name)) if name in BASIC_TYPES else None)
        return self._resolve_through_imports(path, name, imports) or _fail_lookup(Definition(package), name)

    def _resolve_through_imports(self, path: str, name: str, imports: list[Import]) -> Lookup | None:
        """Resolve `name` as an export of a dot import, or as a package whose name differs from its import path."""
        for item in imports:
            if item.alias == "." and name[0].isupper():
                lookup = self._resolve_member(path, self._get_imported_package(path, item), name, set())
                if not lookup.missing_from:
                    return lookup
            elif self._get_import_name(path, item) == name:
                return Lookup(self._get_imported_package(path, item))
        # Go rejects unused imports, so an external package whose likely name is never used has another name.
        names = [item.likely_name for item in imports if not item.alias and not self._get_imported_package(path, item)]
        code = re.sub(r'"(?:[^"\\\n]|\\.)*"|//.*', "", self.project.get_source(path).text) if names else ""
        has_unused_import = not all(re.search(rf"(?<![\w.]){re.escape(other)}\.[A-Z]", code) for other in names)
        return _OPAQUE if has_unused_import and re.search(rf"\b{name}\.[A-Z]", code) else None

    def _get_declared_symbol(self, package: Package, name: str, declarations: list[tuple[str, Node]]) -> Symbol:
        path, node = declarations[0]
        if len(declarations) > 1 or node.has_error:
            return None
        if node.type == "type_spec":
            return Definition(package, name)
        if node.type.endswith("_spec"):
            return self.get_symbol(path, infer_value_type(node, name))
        return self._get_declared_type(path, node)

    def _resolve_member(self, path: str, owner: Symbol, name: str, visited: set[Symbol]) -> Lookup:
        if owner is None:
            return _OPAQUE
        if owner in visited:
            return Lookup(missing_from=owner)
        visited.add(owner)
        match owner:
            case StdItem():
                return self._resolve_standard_member(path, owner, name, visited)
            case Definition(package, ""):
                if name[0].isupper() and (declarations := package.get_declarations(name)):
                    return Lookup(self._get_declared_symbol(package, name, declarations))
                return _fail_lookup(owner, name)
            case Definition():
                return self._resolve_type_member(path, owner, name, visited)
            case TypeLiteral(owner_path, Record(members, embedded_types)):
                if name in (member_types := dict(members)):
                    return Lookup(self.get_symbol(owner_path, member_types[name]), member_path=owner_path)
                if promoted := self._resolve_promoted_member(owner_path, embedded_types, name, visited):
                    return promoted
        return Lookup(missing_from=owner)

    def _resolve_type_member(self, path: str, owner: Definition, name: str, visited: set[Symbol]) -> Lookup:
        package, method_name = owner.package, f"{owner.name}.{name}"
        methods = package.get_declarations(method_name)
        # Test files may add methods to a type that other files declare.
        if not methods and path.endswith("_test.go") and get_parent(path) == package.directory:
            methods = self._load_package(package.directory, package.name, True, False).get_declarations(method_name)
        if methods:
            return Lookup(self._get_declared_symbol(package, name, methods), member_path=methods[0][0])
        base = self._get_declared_type(*package.get_declarations(owner.name)[0])
        lookup = self._resolve_member(path, base, name, visited)
        if not lookup.missing_from:
            return lookup
        # The method may be declared on an alias of the type.
        receivers = [other.partition(".")[0] for other in package.list_names() if other.endswith("." + name)]
        if any(node.type == "type_alias" for receiver in receivers for _, node in package.get_declarations(receiver)):
            return _OPAQUE
        return _fail_lookup(owner, name)

    def _resolve_promoted_member(
        self, path: str, embedded_types: Iterable[TypeExpression], name: str, visited: set[Symbol]
    ) -> Lookup | None:
        lookups = [self._resolve_member(path, self.get_symbol(path, base), name, visited) for base in embedded_types]
        matches = [lookup for lookup in lookups if not lookup.missing_from]
        return _OPAQUE if len(matches) > 1 else next(iter(matches), None)

    def _resolve_standard_member(self, path: str, owner: StdItem, name: str, visited: set[Symbol]) -> Lookup:
        entries = stdlib.get_entries(owner.import_path)
        if not entries:
            return _OPAQUE
        if entry := entries.get(f"{owner.name}.{name}" if owner.name else name):
            if entry.type_text in ("struct", "type"):
                return Lookup(StdItem(owner.import_path, name), added_in=entry.added_in)
            entry_type = stdlib.parse_type(owner.import_path, entry.type_text)
            return Lookup(self.get_symbol(path, entry_type), added_in=entry.added_in)
        if promoted := self._resolve_promoted_member(path, stdlib.get_embedded_types(*owner), name, visited):
            return promoted
        if self.project.get_minor_range(path)[1] > stdlib.MINOR_VERSION:
            return Lookup(unknown_reason=f"it may be newer than Go {stdlib.VERSION}")
        return Lookup(missing_from=owner)


def _fail_lookup(owner: Definition, name: str) -> Lookup:
    reason = owner.package.get_unknown_reason(name)
    return Lookup(unknown_reason=reason) if reason else Lookup(missing_from=owner)
