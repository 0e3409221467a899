"""Follow a name through exports, barrel files, classes and objects to its definition."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from sayso.languages.core.facts import ReferenceKind
from sayso.languages.core.resolution import Miss, MissKind, Resolution
from sayso.languages.core.syntax import get_field_text
from sayso.languages.node import SOURCES
from sayso.languages.node.lookup import builtins
from sayso.languages.node.lookup.files import remove_suffix
from sayso.languages.node.lookup.modules import ModuleResolver
from sayso.languages.node.source import js
from sayso.languages.node.source.exports import Exports, get_exports
from sayso.languages.node.source.members import get_base_class, get_members, get_option_keys
from sayso.languages.node.source.nodes import get_field
from sayso.languages.node.source.origins import GLOBAL, INSTANCE, THIS_FILE, Origin, trace_annotation, trace_origin
from sayso.languages.node.source.parsing import read_source
from sayso.languages.node.source.references import SymbolUse
from sayso.languages.node.source.scopes import list_top_level_bindings

_MAX_DEPTH = 40  # re-exports, base classes and aliases followed for one name
_ADDS_MEMBERS = r"Object\.(assign|defineProp\w+|setPrototypeOf)\(\s*{0}\b|\b{0}(\.prototype|\[[^\]\n]+\] *=[^=])"
# A lookup ends at a value that is computed at run time. The steps before it were found, and the rest is not checked.
_DYNAMIC = Resolution.found()


class Module(NamedTuple):
    path: str


class Value(NamedTuple):
    path: str
    node: Node
    label: str = ""
    is_instance: bool = False


type _Result = Module | Value | Resolution  # A `Resolution` ends the lookup.


class SymbolResolver:
    def __init__(self, modules: ModuleResolver) -> None:
        self.modules, self.tree = modules, modules.tree
        self._depth = 0

    def resolve(self, path: str, use: SymbolUse) -> Resolution:
        if use.option:
            return self._resolve_option(path, use.origin, *use.option)
        result = self._follow(path, use.origin)
        if not isinstance(result, Resolution):
            return Resolution.found(result.path if result.path != path else "")
        name = re.escape(result.miss.subject) if result.miss and result.rule == ReferenceKind.STDLIB else ""
        if use.may_be_type and name[:1].isupper():
            if ".d." in path or not re.search(rf"\bnew (\w+\.)?{name}\b|\b{name}\(", self.tree.read_text(path) or ""):
                return Resolution.unknown("it may be one of Node's types, which are not listed")
        return result

    def find_function(self, path: str, origin: Origin) -> Value | None:
        """Return the function or constructor in this repo that a call of `origin` runs."""
        result = self._follow(path, origin.add_step("constructor") if origin.steps[-1:] == (INSTANCE,) else origin)
        if isinstance(result, Module) and (node := self._read_exports(result.path).module_value):
            result = Value(result.path, node, result.path)
        result = self._dereference(result)
        return result if isinstance(result, Value) and result.node.type in js.FUNCTIONS else None

    def _resolve_option(self, path: str, origin: Origin, index: int, key: str) -> Resolution:
        function = self.find_function(path, origin)
        keys = get_option_keys(read_source(self.tree, function.path), function.node, index) if function else None
        if function is None or keys is None:
            return _DYNAMIC
        if key in keys:
            return Resolution.found(function.path)
        callee = next((step for step in reversed(origin.steps) if step not in (INSTANCE, "default")), function.label)
        miss = Miss(MissKind.PARAMETER, key, callee, "option", searched=[function.path], candidates=keys)
        return Resolution.missing(miss)

    def _read_exports(self, path: str) -> Exports:
        return get_exports(read_source(self.tree, path))

    def _follow(self, path: str, origin: Origin) -> _Result:
        steps, packages = origin.steps, self.modules.packages
        if origin.module == GLOBAL:
            resolution = builtins.resolve_member(packages, path, builtins.GLOBAL_PREFIX + steps[0], steps[1:])
            extension = self._find_extension(resolution.miss.subject) if resolution.miss else None
            return extension or resolution
        if origin.module == THIS_FILE:
            result, steps = self._get_local(path, steps[0]), steps[1:]
        else:
            target = self.modules.resolve(path, origin.module)
            if target.builtin:
                return builtins.resolve_member(packages, path, target.builtin, steps)
            if target.resolution.is_found and not target.file and len(steps) == 1 and steps != ("default",):
                return Resolution.unknown(f"the exports of {origin.module} are not in this repo")
            result = Module(target.file) if target.file.endswith(SOURCES) else _DYNAMIC
        for step in steps:
            result = self._follow_step(result, step)
        return result

    def _get_local(self, path: str, name: str) -> _Result:
        bindings = list_top_level_bindings(read_source(self.tree, path), name)
        if len(bindings) != 1 or get_field(bindings[0].declaration, "type"):
            return _DYNAMIC
        return Value(path, get_field(bindings[0].declaration, "value") or bindings[0].declaration, name)

    def _dereference(self, value: _Result) -> _Result:
        """Follow names, re-exports and wrappers to the class, object, function or module itself."""
        if not isinstance(value, Value):
            return value
        if self._depth > _MAX_DEPTH:
            return _DYNAMIC
        node = js.unwrap(value.node, casts=False) or value.node
        if get_field_text(node, "function") == "Object.freeze":
            node = js.unwrap(js.get_argument(node), casts=False) or node
        origin = self._trace_export(value.path, node)
        if origin is None:
            return value._replace(node=node)
        self._depth += 1
        result = self._follow(value.path, origin)
        result = _DYNAMIC if isinstance(result, Resolution) else self._dereference(result)
        self._depth -= 1
        return result

    def _trace_export(self, path: str, node: Node) -> Origin | None:
        """As `trace_origin`, but `node` may also be part of an export statement."""
        if node.type == "namespace_export":
            return Origin(js.get_string(get_field(node.parent, "source")) or "")
        if node.type == "export_specifier" and node.parent:
            statement, node = node.parent.parent, get_field(node, "name") or node
            if specifier := js.get_string(get_field(statement, "source")):
                return Origin(specifier, (js.get_key_name(node) or "",))
        return trace_origin(read_source(self.tree, path), node)

    def _follow_step(self, owner: _Result, name: str) -> _Result:
        owner = self._dereference(owner)
        if isinstance(owner, Resolution):
            return owner
        if isinstance(owner, Module):
            return self._find_export(owner.path, name)
        if name != INSTANCE:
            return self._find_member(owner, name)
        return owner._replace(is_instance=True) if owner.node.type in js.CLASSES and not owner.is_instance else _DYNAMIC

    def _find_export(self, path: str, name: str) -> _Result:
        exports = self._read_exports(path)
        if exports.is_commonjs and name not in exports.names:
            if name == "default":
                return Module(path)
            if exports.module_value and not exports.is_open:
                return self._follow_step(Value(path, exports.module_value, path), name)
        if name in (INSTANCE, "hasOwnProperty"):
            return _DYNAMIC
        files = []
        for file in self._iter_barrel_files(path, name):
            if file and (node := self._read_exports(file).names.get(name)):
                return Value(file, node, name)
            files.append(file)
        if not all(files) or any(self._may_export(file, name) for file in files):
            return Resolution.unknown(f"not every export of {path} can be seen")
        names = [*self._read_exports(file).names for file in files]
        miss = Miss(MissKind.MEMBER, name, path, "export", searched=files, candidates=names, subject=name)
        return Resolution.missing(miss)

    def _iter_barrel_files(self, path: str, name: str) -> Iterator[str]:
        """Yield `path` and the modules behind its `export *` that may export `name`, and "" for an unreadable one."""
        queue = [path]
        for file in queue:
            text = self.tree.read_text(file) or ""
            if file != path and name not in text and not re.search(r"export (type )?\*|exports\b|export =", text):
                continue
            yield file
            for specifier in self._read_exports(file).star_specifiers if name != "default" else ():
                target_file = self.modules.resolve(file, specifier).file
                if not target_file.endswith(SOURCES):
                    yield ""
                elif target_file not in queue:
                    queue.append(target_file)

    def _may_export(self, path: str, name: str) -> bool:
        """Return whether `path` may export `name` in a way that `get_exports` does not list."""
        source, exports = read_source(self.tree, path), self._read_exports(path)
        is_declaration_file = ".d." in path  # It exports everything that it declares.
        if exports.is_open or (is_declaration_file and name == "default"):
            return True
        if (is_declaration_file or source.root.has_error) and source.find_offsets(name):
            return True
        for suffix in () if is_declaration_file else (".d.ts", ".d.mts", ".d.cts"):
            typings = self.tree.read_text(remove_suffix(path) + suffix)
            if typings and (name in typings or "export *" in typings):
                return True
        jsdoc_type = rf"(?s)@(typedef|callback)[^@]*\b{re.escape(name)}\b"
        if not source.is_typed and re.search(jsdoc_type, self.tree.read_text(path) or ""):
            return True
        return exports.is_commonjs and self._find_extension(name) is not None

    def _find_member(self, value: Value, name: str) -> _Result:
        """Look up `name` in `value` and its base classes."""
        candidates: list[str] = []
        owners: list[Value] = []
        owner: _Result | None = value
        while owner is not None:
            if not isinstance(owner, Value) or owner in owners:
                return _DYNAMIC
            members = get_members(owner.node, static=not value.is_instance)
            if members and name in members:
                return self._get_member_value(owner, members[name], name)
            if members is None or None in members or self._may_gain_members(owner):
                return _DYNAMIC
            candidates += filter(None, members)
            owners.append(owner)
            base = get_base_class(owner.node)
            owner = self._dereference(Value(owner.path, base)) if base else None
        if name in builtins.INHERITED_MEMBERS:
            return _DYNAMIC
        searched = [owner.path for owner in owners]
        miss = Miss(MissKind.MEMBER, name, value.label, searched=searched, candidates=candidates, subject=name)
        return self._find_extension(name, value.label) or Resolution.missing(miss)

    def _get_member_value(self, owner: Value, member: Node, name: str) -> _Result:
        if origin := trace_annotation(read_source(self.tree, owner.path), get_field(member, "type")):
            result = self._follow(owner.path, origin)
            return _DYNAMIC if isinstance(result, Resolution) else result
        is_value = owner.node.type == "object" or member.type in js.FUNCTIONS
        return Value(owner.path, member if is_value else get_field(member, "body") or member, name)

    def _may_gain_members(self, owner: Value) -> bool:
        """Return whether the file that defines `owner` may give it members that are not in its body."""
        node, text = owner.node, self.tree.read_text(owner.path) or ""
        is_empty_object = node.type == "object" and not any(js.iter_entries(node))
        is_decorated = js.has_child(node, "decorator") or js.has_child(node.parent, "decorator")
        if is_empty_object or is_decorated or node.has_error or "new Proxy(" in text:
            return True
        return bool(re.search(_ADDS_MEMBERS.format(f"(?:this|{re.escape(owner.label)})"), text))

    def _find_extension(self, name: str, class_name: str = "") -> Resolution | None:
        """Return UNKNOWN if a file assigns a member `name`, declares it ambiently or defines it in a subclass."""
        key = re.escape(name)
        assignment = rf"""\.{key}\s*(\?\?|\|\|)?=[^=]|['"]{key}['"]\]\s*=[^=]|defineProperty\([^,]+,\s*['"]{key}['"]"""
        extension = rf"declare (module|global)|Constructor \{{|\.prototype\b|extends {re.escape(class_name)}\b(?<! )"
        for path in self.tree.search([name], [f"*{suffix}" for suffix in SOURCES]):
            text = self.tree.read_text(path) or ""
            may_extend = path.endswith(".d.ts") or re.search(extension, text)
            if (may_extend and re.search(rf"(?<![.\w]){key}\b", text)) or re.search(assignment, text):
                return Resolution.unknown(f"{path} may add it")
        return None
