"""Resolve constants, methods and keywords against the repo and the standard library."""

import re

from tree_sitter import Node

from sayso.languages.core.resolution import Miss, MissKind, Resolution, find_near_matches
from sayso.languages.core.syntax import get_field_text
from sayso.languages.ruby import gem_names, stdlib
from sayso.languages.ruby.index import Index
from sayso.languages.ruby.nodes import get_field
from sayso.languages.ruby.outline import TOP_LEVEL, format_signature
from sayso.languages.ruby.references import Constant, MethodCall
from sayso.languages.ruby.requires import RequireResolver
from sayso.languages.ruby.stdlib import KNOWN_VERSIONS, MemberKind

# The methods that popular gems and test frameworks add to every object.
_OBJECT_EXTENSIONS = re.compile(
    r"(blank|present|in|acts_like|duplicable|html_safe|anonymous)\?|presence(_in)?|try!?|with(_options)?|deep_dup"
    r"|as_json|to_(param|query)|instance_(values|variable_names)|(un)?stubs?|expects|any_instance|should(_\w+)?"
    r"|(must|wont|silence|[mc]attr)_\w+|delay|pry|ai?p?|debugger|byebug|descendants|subclasses|module_parents?(_name)?"
    r"|delegate\w*|class_attribute|suppress|concerning|require_dependency|stub_const"
)
_AUTOLOADERS = {"zeitwerk", "rails", "railties", "hanami", "activesupport"}
# Their constants depend on the platform, or on which of their files are required.
_OPEN_NAMESPACES = re.compile(r"Errno|Net|Gem|Digest|Process|Socket|Signal|Etc|Fcntl|FileUtils|Object|Kernel|YAML")
# A name that any other class has lost may only have moved to a gem, which the table does not cover.
_CORE_CLASSES = {"File", "FileTest", "Dir", "Random", "Encoding", "Ractor", "GC"}
_PATCHING_GEMS = {"activesupport", "timecop", "facets", "backports"}
_PATCHED_CLASSES = r"Time|Date(Time)?|SecureRandom|Array|Hash|String|File|Logger|ERB|Benchmark|Module|Class|Thread"
_PATCHING_CALL = r"(\w+_(eval|exec)|include|prepend|extend|send|\w*singleton\w*|define_\w+)\b"


class MemberResolver:
    """Each `_explain_*` method returns why a name that was not found may still exist, or ""."""

    def __init__(self, requires: RequireResolver) -> None:
        self.requires = requires
        self.bundles = requires.bundles
        self.index = Index(requires.tree)

    def resolve_constant(self, path: str, constant: Constant) -> Resolution:
        if full_name := self.index.resolve_constant(*constant):
            return _create_found(path, self.index.find_defining_file(full_name))
        qualifier, _, name = constant.text.rpartition("::")
        owner = self.index.resolve_constant(qualifier, constant.nesting) if qualifier else ""
        if stdlib.has_class(stdlib_owner := owner or qualifier.removeprefix("::")):
            return self._resolve_stdlib_member(path, stdlib_owner, MemberKind.CONSTANT, name)
        if _is_stdlib_constant(name, TOP_LEVEL) or (not owner and (qualifier or self.requires.may_define(path, name))):
            return Resolution.found()
        scopes = (owner,) if owner else constant.nesting
        ancestors = self.index.get_ancestors(scopes[-1] if scopes else TOP_LEVEL)
        if _is_stdlib_constant(name, *ancestors.stdlib_names):
            return Resolution.found()
        names = [full_name.rpartition("::")[2] for _, body in ancestors.bodies for full_name in body.constants]
        miss = Miss(MissKind.UNDEFINED, constant.text, "the repo", "constant", searched=ancestors.searched_files)
        miss = miss._replace(candidates=names, subject=constant.text.lstrip(":"), near=find_near_matches(name, names))
        reason = ancestors.unknown_reason or self._explain_constant(path, scopes, name)
        if not reason and not owner:
            reason = self.bundles.explain_newer_ruby(path)
        return Resolution.unknown(reason, miss) if reason else Resolution.missing(miss)

    def _explain_constant(self, path: str, scopes: tuple[str, ...], name: str) -> str:
        index = self.index
        if self.bundles.get_installed_gems(path) & _AUTOLOADERS or index.find_file("Zeitwerk", "Zeitwerk::"):
            return "it may be autoloaded"
        if file := index.unparsed_files.get(name) or index.find_file(name, rf"""const\w*\W+[\w:]*\b{name}["',]"""):
            return f"{file} may define it"
        for scope in scopes:
            if reason := self._explain_reopened_class(path, scope):
                return reason
        has_repo_scope = scopes and index.find_bodies(scopes[-1])
        if not has_repo_scope and index.find_file(name, rf"\b(class|module) [\w:]*\b{name}\b"):
            return "the repo defines that name in another scope"
        if index.find_file("include", r"(?m)^include [A-Z]") or index.tree.find_by_name("extconf.rb"):
            return "a top-level `include` or a compiled extension may supply it"
        return ""

    def _explain_reopened_class(self, path: str, name: str) -> str:
        namespace = name.partition("::")[0]
        gems = gem_names.find_similar_gems(self.bundles.get_installed_gems(path), namespace)
        if gems or _is_stdlib_constant(namespace, TOP_LEVEL):
            return f"{gems[0] if gems else 'Ruby'} may define more of {namespace}"
        file = self.index.unparsed_files.get(name.rpartition("::")[2])
        return f"{file} does not parse, and may define more of {name}" if file else ""

    def resolve_call(self, path: str, call: MethodCall) -> Resolution:
        owner = self.index.resolve_constant(*call.receiver)
        stdlib_owner = owner or call.receiver.text.removeprefix("::")
        if stdlib.has_class(stdlib_owner) and not call.keyword and not call.on_self:
            kind = MemberKind.INSTANCE_METHOD if call.on_instance else MemberKind.CLASS_METHOD
            return self._resolve_stdlib_member(path, stdlib_owner, kind, call.method)
        if not owner or stdlib.has_class(owner) or not self.index.find_bodies(owner):
            return Resolution.found()
        return self._resolve_keyword(owner, call) if call.keyword else self._resolve_method(path, owner, call)

    def _resolve_method(self, path: str, owner: str, call: MethodCall) -> Resolution:
        if definitions := self._find_definitions(owner, call.method, call.on_instance):
            return _create_found(path, definitions[0][0])
        ancestors = self.index.get_ancestors(owner)
        may_be_inherited = ancestors.has_external and call.on_self
        if may_be_inherited or _is_builtin(call.method, call.on_instance, *ancestors.stdlib_names):
            return Resolution.found()
        reason = ancestors.unknown_reason or self._explain_reopened_class(path, owner)
        if reason := reason or self._explain_method(owner, call):
            return Resolution.unknown(reason)
        names = [*(body.methods if call.on_instance else body.class_methods) for _, body in ancestors.bodies]
        miss = Miss(MissKind.MEMBER, call.method, owner, "method" if call.on_instance else "class method")
        return Resolution.missing(miss._replace(searched=ancestors.searched_files, candidates=names))

    def _find_definitions(self, owner: str, method: str, on_instance: bool) -> list[tuple[str, Node | None]]:
        """A mixin's methods count as instance and class methods, since `Ancestors` merges `include` and `extend`."""
        definitions = []
        for file, body in self.index.get_ancestors(owner).bodies:
            is_mixin = body.node.type == "module" and body.name != owner
            table = body.methods if on_instance or is_mixin else body.class_methods
            definitions += [(file, node) for node in table.get(method, ())]
        return definitions

    def _explain_method(self, owner: str, call: MethodCall) -> str:
        index, basename, name = self.index, owner.rpartition("::")[2], re.escape(call.method)
        if file := index.find_file(basename, rf"\b{basename}\.{_PATCHING_CALL}|(<<|refine|def) +[\w:]*\b{basename}\b"):
            return f"{file} changes {owner} from outside"
        definition = rf"(def ([\w:]+\.)?|(attr_\w+|define_\w*method|alias\w*|let!?)\b.*:){name}(?![\w?!])"
        defining_files = list(index.find_files(call.method, definition))
        if call.on_self and defining_files and index.find_file(basename, rf"< *[\w:]*\b{basename}\b"):
            return f"a subclass of {owner} may define it"
        if call.on_instance and self._find_definitions(owner, "new", on_instance=False):
            return f"{owner}.new may return something else"
        is_global = rf"(?m)^def {name}(?![\w?!])|^include [A-Z]|\b(class (Object|Module|Class)|module Kernel)\b"
        file = next((file for file in defining_files if re.search(is_global, index.read_text(file))), "")
        return f"{file} may give it to every object" if file else ""

    def _resolve_keyword(self, owner: str, call: MethodCall) -> Resolution:
        is_constructor = call.method == "new" and not self._find_definitions(owner, "new", on_instance=False)
        name = "initialize" if is_constructor else call.method
        definitions = self._find_definitions(owner, name, call.on_instance or is_constructor)
        keyword_lists = [_get_keywords(node) for _, node in definitions]
        is_accepted = any(keywords is None or call.keyword in keywords for keywords in keyword_lists)
        if is_accepted or not definitions or self.index.get_ancestors(owner).unknown_reason:
            return Resolution.found()
        override = rf"def (self\.)?{re.escape(name)}\b[^)]*\b{re.escape(call.keyword)}:"
        if call.on_self and self.index.find_file(call.keyword, override):
            return Resolution.unknown(f"a subclass of {owner} may accept it")
        file, node = definitions[0]
        miss = Miss(MissKind.PARAMETER, call.keyword, f"{owner}.{call.method} ({file})", "keyword", searched=[file])
        excerpt = f"def {name}{format_signature(node)}"
        return Resolution.missing(miss._replace(candidates=keyword_lists[0] or (), excerpt=excerpt))

    def _resolve_stdlib_member(self, path: str, owner: str, kind: MemberKind, name: str) -> Resolution:
        members, subject = stdlib.get_members(owner, kind), f"{owner}{kind}{name}"
        version, version_file = self.bundles.find_ruby_version(path)
        first, last = members.get(name, KNOWN_VERSIONS)
        is_too_new = version and version < first and first != KNOWN_VERSIONS.first
        is_removed = version and version > last and last != KNOWN_VERSIONS.last and owner in _CORE_CLASSES
        is_builtin = kind is not MemberKind.CONSTANT and _is_builtin(name, kind is MemberKind.INSTANCE_METHOD)
        if is_builtin or (name in members and not is_too_new and not is_removed):
            return Resolution.found()
        if reason := self._explain_stdlib_member(path, owner, kind, name):
            return Resolution.unknown(reason)
        if not is_removed and (reason := self.bundles.explain_newer_ruby(path)):
            return Resolution.unknown(reason)
        searched = [f"the standard library of Ruby {KNOWN_VERSIONS.first} to {KNOWN_VERSIONS.last}"]
        near = find_near_matches(name, members)
        miss = Miss(MissKind.STDLIB, subject, "Ruby", searched=searched, near=near, subject=subject)
        if name in members:
            detail = f"it was removed after {last}" if is_removed else f"it was added in {first}"
            miss = miss._replace(kind=MissKind.VERSION, owner=f"Ruby {version}", manifest=version_file, detail=detail)
        return Resolution.missing(miss)

    def _explain_stdlib_member(self, path: str, owner: str, kind: MemberKind, name: str) -> str:
        is_open = kind is MemberKind.CONSTANT and _OPEN_NAMESPACES.fullmatch(owner)
        if is_open or "method_missing" in stdlib.get_members(owner, kind):
            return f"the members of {owner} are known only at run time"
        installed_gems = self.bundles.get_installed_gems(path)
        if installed_gems & _PATCHING_GEMS and re.fullmatch(_PATCHED_CLASSES, owner):
            return f"a declared gem adds to {owner}"
        if gems := gem_names.find_similar_gems(installed_gems - {owner.lower()}, owner):
            return f"{gems[0]} may add to {owner}"
        file = self.index.find_file(name, rf"(def ([\w:]+\.)?|:){re.escape(name)}(?![\w?!])|\b{name} *=[^=]")
        patch = rf"(class|module|<<|refine|def) +(::)?({owner}|Object|Kernel)\b|{owner}\.{_PATCHING_CALL}"
        return f"{file} may add it to {owner}" if file and re.search(patch, self.index.read_text(file)) else ""


def _create_found(path: str, defining_file: str) -> Resolution:
    return Resolution.found("" if defining_file == path else defining_file)


def _is_stdlib_constant(name: str, *owners: str) -> bool:
    return any(name in stdlib.get_members(owner, MemberKind.CONSTANT) for owner in owners)


def _is_builtin(method: str, on_instance: bool, *ancestors: str) -> bool:
    """Return whether every object has `method`, or one of the standard `ancestors` defines it."""
    tables = [(owner, MemberKind.INSTANCE_METHOD) for owner in (TOP_LEVEL, *ancestors)]
    if not on_instance:
        tables += [("Class", MemberKind.INSTANCE_METHOD), *((owner, MemberKind.CLASS_METHOD) for owner in ancestors)]
    return bool(_OBJECT_EXTENSIONS.fullmatch(method)) or any(method in stdlib.get_members(*table) for table in tables)


def _get_keywords(method: Node | None) -> list[str] | None:
    """Return None if `method` may accept any keyword. One without keyword parameters takes them as a final hash."""
    parameter_list = get_field(method, "parameters")
    parameters = parameter_list.named_children if parameter_list else []
    names = [get_field_text(node, "name") for node in parameters if node.type == "keyword_parameter"]
    types = {node.type for node in parameters} - {"block_parameter", "comment"}
    accepts_any = types & {"hash_splat_parameter", "forward_parameter"} or (types and not names)
    return None if method is None or accepts_any else names
