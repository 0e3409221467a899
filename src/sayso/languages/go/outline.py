"""The definitions, top-level statements and string literals of a Go file."""

import re
from collections.abc import Iterator

from sayso.languages.core.facts import Statement, StringLiteral
from sayso.languages.core.syntax import get_field_text, get_line, walk_nodes
from sayso.languages.go import syntax
from sayso.languages.go.constraints import get_build_suffix
from sayso.languages.go.expressions import Record, parse_type
from sayso.languages.go.source import SourceFile, tokenize_node

_DIRECTIVE = re.compile(r"^\s*//(?:go:| ?\+build|export |line ).*", re.M)
_FORMAT_VERB = re.compile(r"%[-+# 0-9.\[\]]*[a-zA-Z]")


def get_definitions(source: SourceFile) -> dict[str, str]:
    """A signature contains only what other lookups depend on: a function's results and arity, or a member's type."""
    definitions = {}
    for name, node in source.declarations.items():
        is_callable = node.type in syntax.FUNCTIONS and name not in ("main", "init")
        definitions[name] = f"func {parse_type(node)}" if is_callable else ""
        if node.type == "type_spec" and isinstance(record := parse_type(node), Record):
            definitions |= {f"{name}.{member}": repr(member_type) for member, member_type in record.members}
    return definitions


def iter_statements(path: str, source: SourceFile) -> Iterator[Statement]:
    # Moving a declaration to other builds changes behaviour, so its tokens start with the build condition.
    build_condition = f"{source.constraint} {get_build_suffix(path)}"
    # In a cgo file the comments are C code.
    is_cgo = any(item.path == "C" for item in source.imports)
    directives = [source.text] if is_cgo else [line.strip() for line in _DIRECTIVE.findall(source.text)]
    yield from (Statement("", (directive,)) for directive in directives)
    yield Statement("package", ("package", source.package_name), is_import=True)
    for item in source.imports:
        yield Statement(item.likely_name, ("import", item.alias, item.path), is_import=item.alias != "_")
    for node in source.root.named_children:
        if node.type not in ("comment", "package_clause", "import_declaration"):
            names = syntax.get_names(node) or [*syntax.get_names(spec) for spec in node.named_children]
            yield Statement(names[0] if len(names) == 1 else "", (build_condition, *tokenize_node(node)))


def find_literals(source: SourceFile) -> Iterator[StringLiteral]:
    for node in walk_nodes(source.root):
        text = syntax.get_string_value(node)
        if not text or node.parent is None or node.parent.type in ("import_spec", "field_declaration"):
            continue
        call = syntax.get_enclosing_call(node)
        callee, value = syntax.get_callee(call), node
        if call and callee == "fmt.Sprintf":
            text, value = _FORMAT_VERB.sub("{}", text), call
        elif node.parent.type == "binary_expression" and get_field_text(node.parent, "operator") == "+":
            text = text + "{}" if node == node.parent.child_by_field_name("left") else "{}" + text
            value = node.parent
        yield StringLiteral(text, get_line(node), next(iter(syntax.get_assignment_targets(value)), ""), callee)
