"""A file's definitions, and its statements as tokens that ignore layout, comments and docstrings."""

import ast
import re
from collections.abc import Iterable, Iterator

from sayso.languages.core.facts import Statement
from sayso.languages.python.memoize import memoize
from sayso.languages.python.source import syntax
from sayso.languages.python.source.syntax import Function, Source, get_last_name

_STRING = r"""[rbft]{0,2}(?:"{3}(?:\\.|[^\\])*?"{3}|'{3}(?:\\.|[^\\])*?'{3}|"(?:\\.|[^\\"])*"|'(?:\\.|[^\\'])*')"""
# The first alternative discards a string that is alone on its line, which is a docstring.
_TOKEN = re.compile(rf"""\n+ *(?=["']){_STRING}(?=\n)|({_STRING}|\w+|\n+ *|\S)""", re.S)


def tokenize_nodes(nodes: Iterable[ast.AST]) -> tuple[str, ...]:
    """Tokenize the output of `ast.unparse`. A line break and its indent are one token."""
    text = "".join(f"\n{ast.unparse(node)}" for node in nodes) + "\n"
    tokens = (token.replace("\n\n", "\n") if token.isspace() else token for token in _TOKEN.findall(text))
    return tuple(filter(None, tokens))[1:-1]


def iter_statements(source: Source) -> Iterator[Statement]:
    for statement in source.module.body:
        match statement:
            case ast.Import() | ast.ImportFrom():
                prefix = ["lazy"] if statement.is_lazy else []
                prefix += [syntax.get_module_name(statement)] if isinstance(statement, ast.ImportFrom) else []
                for alias in statement.names:
                    tokens = filter(None, (*prefix, alias.name, alias.asname))
                    yield Statement(alias.asname or alias.name, tuple(tokens), is_import=True)
            case ast.Assign(targets=[ast.Name(id=name)]) | ast.AnnAssign(target=ast.Name(id=name)):
                yield Statement(name, tokenize_nodes([statement]))
            case _ if not syntax.is_docstring(statement):
                name = statement.name if isinstance(statement, Function | ast.ClassDef) else ""
                yield Statement(name, tokenize_nodes([statement]))


def get_definitions(source: Source) -> dict[str, str]:
    definitions = {}
    for name, bindings in source.globals.items():
        definitions[name] = _format_signature(source, bindings[-1])
        for node in bindings:
            members = get_members(source, node) if isinstance(node, ast.ClassDef) else {}
            definitions |= {f"{name}.{member}": _format_signature(source, members[member][-1]) for member in members}
    definitions.pop("*", None)
    return definitions


@memoize
def get_members(source: Source, node: ast.ClassDef) -> dict[str, list[ast.AST]]:
    """Return the bindings of the class body, its slots, and the attributes that it sets on `self` or `cls`."""
    members = {name: list(bindings) for name, bindings in source.inner_scopes[node].bindings.items()}
    for slots in members.get("__slots__", ()):
        members |= {name: [slots] for name in syntax.collect_strings(source.parents[slots]) if name not in members}
    for target in source.stored_attributes:
        if node.lineno <= target.lineno <= (node.end_lineno or 0) and get_last_name(target.value) in ("self", "cls"):
            members.setdefault(target.attr, []).append(target)
    return members


def _format_signature(source: Source, node: ast.AST) -> str:
    """The signature of a class includes its constructor, because callers name the class and not `__init__`."""
    if not isinstance(node, ast.ClassDef):
        return f"({ast.unparse(node.args)})" if isinstance(node, Function) else ""
    constructors = [_format_signature(source, init) for init in source.inner_scopes[node].bindings.get("__init__", [])]
    fields = [get_last_name(field.target) for field in node.body if isinstance(field, ast.AnnAssign)]
    return " ".join([*map(ast.unparse, node.bases), *constructors, *fields])
