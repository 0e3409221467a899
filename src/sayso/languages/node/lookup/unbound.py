"""Find the names that a file uses without declaring or importing them, and check whether they may be globals."""

import re
from collections.abc import Iterator
from enum import StrEnum, auto
from functools import cache
from itertools import pairwise

from tree_sitter import Node

from sayso.languages import node as language
from sayso.languages.core.facts import Reference, ReferenceKind
from sayso.languages.core.files import read_data_file
from sayso.languages.core.resolution import Miss, MissKind, Resolution
from sayso.languages.core.syntax import get_field_text, get_line, get_text
from sayso.languages.node.project.manifests import Packages
from sayso.languages.node.source import js
from sayso.languages.node.source.edits import Edits
from sayso.languages.node.source.exports import get_exports
from sayso.languages.node.source.guards import is_failure_handled
from sayso.languages.node.source.imports import get_imported_names, list_imports
from sayso.languages.node.source.nodes import get_field, get_type
from sayso.languages.node.source.parsing import Source, read_source
from sayso.languages.node.source.scopes import iter_bindings
from sayso.tree.base import Tree, get_basename

_MAX_PARSED_FILES = 20
# A name that is called, has a member accessed, is a JSX component or is in upper snake case.
_USED_NAME = re.compile(rb"[^\w$.'\"]([\w$]++(?=[.(])|(?<=<)[A-Z][\w$]*|[A-Z]+_[A-Z0-9_]+\b)")
_DECLARATION_KEYWORDS = (b"const", b"let", b"var", b"function", b"class", b"enum")
_NON_VARIABLES = ("nested_type_identifier", "nested_identifier", "import_statement", "export_specifier", "enum_body")
_UNLISTED_GLOBALS = ("arguments", "cy", "Cypress", "QUnit", "Meteor", "gc", "WebSocketPair", "EdgeRuntime")
_RUNS_IN_PAGE = r"(?i)(eval\w*|execute\w*|waitForFunction|addInitScript)$"
_PACKAGE_WITH_GLOBALS = (
    r"auto-?import|^(nuxt3?|nitro(pack)?|wxt|unimport|zx|detox|protractor|codeceptjs|jest-puppeteer|sails|hardhat"
    r"|truffle)$|^@(wdio|vue-macros|analogjs|dcloudio|tarojs)/|^meteor-|google-apps-script"
)
_SETS_GLOBAL = r"""(?:\b(?:window|globalThis|global|self)(?: as \w+\))?(?:\.|\[['"]|, *['"])|[gG]lobal\(['"]){}\b"""
_DECLARES_GLOBALS = r"declare global|assign\((?:window|global|self)|/\* *globals? "
_LIBRARY_SCRIPT_TAG = r"(?i)<script\b[^>]*\bsrc=\W*(?:https?:|//|[^>]*\.min\.js)"
_PAGES = ("*.html", "*.ejs", "*.erb", "*.hbs", "*.njk", "*.liquid", "*.php", "*.twig", "*sx", "*.vue", "*.astro")


class Unbound(StrEnum):
    UNDECLARED = auto()
    UNDECLARED_BY_EDIT = auto()  # the file's other version binds the name


@cache
def _load_globals() -> set[str]:
    return {*read_data_file(language.__file__, "globals.txt").partition("\n")[2].split(), *_UNLISTED_GLOBALS}


def find_unbound_references(source: Source, edits: Edits | None) -> Iterator[Reference]:
    if source.root.has_error:
        return
    for name in _list_removed_bindings(source, edits.other) if edits else ():
        if use := _find_unbound_use(source, name):
            yield Reference(ReferenceKind.SYMBOL, name, get_line(use), Unbound.UNDECLARED_BY_EDIT)
    statements = edits.statements if edits else [source.root]
    names = (*_USED_NAME.findall(b" " + (statement.text or b"")) for statement in statements)
    for name in map(bytes.decode, dict.fromkeys(names)):
        if use := _find_unbound_use(source, name):
            yield Reference(ReferenceKind.SYMBOL, name, get_line(use), Unbound.UNDECLARED)


def _list_removed_bindings(source: Source, other: Source) -> list[str]:
    """Return the names that `other` imports, or declares on a line that `source` lacks."""
    lines = set(other.data.split(b"\n")).difference(source.data.split(b"\n"))
    tokens = b" ".join(sorted(lines)).replace(b"(", b" ").replace(b":", b" ").split()
    declared = (name.decode(errors="replace") for keyword, name in pairwise(tokens) if keyword in _DECLARATION_KEYWORDS)
    names = (name for name in dict.fromkeys(declared) if not _has_declaration_text(source, name))
    imported = list(get_imported_names(other)) if lines else []
    return imported + [name for name in names if source.find_offsets(name) and any(iter_bindings(other, name))]


def _has_declaration_text(source: Source, name: str) -> bool:
    """A fast path that detects the most common declarations without the syntax tree."""
    return f"const {name} =".encode() in source.data or f"function {name}(".encode() in source.data


def _find_unbound_use(source: Source, name: str) -> Node | None:
    """Return the first use of `name` that must throw, if nothing in the file binds the name."""
    if name in get_imported_names(source) or name in _load_globals() or name.startswith(("$", "__")):
        return None
    if _has_declaration_text(source, name) or any(iter_bindings(source, name)):
        return None
    uses = [] if f"namespace {name}.".encode() in source.data else list(filter(_is_variable, source.find_names(name)))
    if any(js.is_assigned(use) or get_text(use.parent) == f"typeof {name}" for use in uses):
        return None
    return next((use for use in uses if not _may_be_unbound(source, use)), None)


def _is_variable(token: Node) -> bool:
    if get_type(token.parent).startswith("jsx_") and get_field(token.parent, "name") == token:
        return get_text(token)[0].isupper()
    return token.type in ("identifier", "shorthand_property_identifier") and not js.find_ancestor(token, _NON_VARIABLES)


def _may_be_unbound(source: Source, use: Node) -> bool:
    """Return whether `use` is expected to throw, runs in a browser page, or has a suppression comment."""
    callees = [get_field_text(node, "function") for node, _ in js.iter_enclosing(use) if node.type == "call_expression"]
    if any(re.search(_RUNS_IN_PAGE, callee) for callee in callees) or (callees and is_failure_handled(use)):
        return True
    line_start = max(source.data.rfind(b"\n", 0, use.start_byte), 0)
    two_lines = source.data[source.data.rfind(b"\n", 0, line_start) + 1 : source.data.find(b"\n", use.end_byte)]
    return any(marker in two_lines for marker in (b"@ts-", b"no-undef", b"noUndeclared"))


def resolve_unbound(packages: Packages, path: str, name: str, kind: Unbound) -> Resolution:
    for package in sorted(packages.get_visible_dependencies(path)):
        has_types = kind is Unbound.UNDECLARED and "typ" in package and name.lower() in package
        if has_types or re.search(_PACKAGE_WITH_GLOBALS, package):
            return Resolution.unknown(f"{package} may supply it as a global")
    tree, source = packages.tree, read_source(packages.tree, path)
    whole_name = rf"(?<![\w$]){re.escape(name)}(?![\w$])"
    paths = [other for other in tree.search([name]) if re.search(whole_name, tree.read_text(other) or "")]
    if other := next((other for other in paths if _may_define_global(tree, other, name)), None):
        return Resolution.unknown(f"{other} may make it a global")
    if not _is_module(source) and (kind is Unbound.UNDECLARED or paths != [path]):
        return Resolution.unknown("a plain script shares its names with the other scripts of a page")
    if kind is Unbound.UNDECLARED and (reason := _find_external_definition(tree, path, name, paths)):
        return Resolution.unknown(reason)
    searched = (path, "the globals of browsers, runtimes and test runners", "the globals that this repo sets")
    miss = Miss(MissKind.UNDEFINED, name, path, searched=searched, candidates=list(get_imported_names(source)))
    return Resolution.missing(miss)


def _find_external_definition(tree: Tree, path: str, name: str, mentioning_paths: list[str]) -> str | None:
    """Return a reason to assume that a script from outside the repo defines `name`."""
    others = [other for other in mentioning_paths if other != path and other.endswith(language.SOURCES)]
    sources = {other: read_source(tree, other) for other in others[:_MAX_PARSED_FILES]}
    for other, source in sources.items():
        if _find_unbound_use(source, name):
            return f"{other} takes it as a global too"
    if any(name in get_imported_names(source) or name in get_exports(source).names for source in sources.values()):
        return None
    for page in tree.search(["<script"], _PAGES):
        if re.search(_LIBRARY_SCRIPT_TAG, tree.read_text(page) or ""):
            return f"a script that {page} loads may define it"
    return None


def _is_module(source: Source) -> bool:
    exports = get_exports(source)
    return bool(list_imports(source) or exports.names or exports.is_commonjs or source.markup)


def _may_define_global(tree: Tree, path: str, name: str) -> bool:
    text, name = "" if path.endswith(".md") else tree.read_text(path) or "", re.escape(name)
    if re.search(_SETS_GLOBAL.format(name), text):
        return True
    if re.search(r"conf|lint|webpack|hintrc|biome|^build\.", get_basename(path)):
        return re.search(rf"""(?<![\w$-]){name}['"/:]""", text) is not None
    is_ambient = path.endswith((".d.ts", ".html")) and "export " not in text
    declared = rf"(?:var|let|const|function|class|namespace|enum) {name}\b|[{{,]\s*{name}\s*[,:}}]|/\* *global.*{name}"
    return bool((is_ambient or re.search(_DECLARES_GLOBALS, text)) and re.search(declared, text))
