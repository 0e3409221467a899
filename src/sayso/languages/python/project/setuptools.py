"""setup.py, parsed without running it, and the INI manifests: setup.cfg and tox.ini."""

import ast
import re
from collections.abc import Iterable, Iterator

from sayso.languages.python.project import requirements
from sayso.languages.python.project.requirements import Group, Manifest, Mentions, normalize_name, parse_requirements
from sayso.languages.python.source.syntax import Source, collect_strings, get_last_name, parse_source
from sayso.tree.base import get_parent, join_path

_GROUPS = {
    "install_requires": Group.MAIN,
    **dict.fromkeys(("extras_require", "tests_require"), Group.OPTIONAL),
    "setup_requires": Group.BUILD,
}
_REQUIREMENTS_FILE = re.compile(r"(?!.*(README|LICENSE|CHANGE|VERSION))[\w./-]+\.(txt|in|pip)", re.I)


def parse_setup_py(path: str, text: str) -> Manifest:
    source, directory = parse_source(text), get_parent(path)
    options = dict(_iter_options(source))
    declared: list[requirements.Requirement] = []
    is_computed = False
    for option in _GROUPS.keys() & options.keys():
        parts = list(_iter_possible_strings(source, options[option], set()))
        is_computed |= None in parts
        lines = [line for line in "\n".join(filter(None, parts)).splitlines() if not _REQUIREMENTS_FILE.fullmatch(line)]
        declared += parse_requirements(lines, _GROUPS[option], path, text)
    literals = collect_strings(source.module)
    files = list(filter(_REQUIREMENTS_FILE.fullmatch, literals)) if is_computed else []
    return Manifest(
        path,
        tuple(sorted(requirement for requirement in declared if requirement.name)),
        name=normalize_name(source.get_string(options.get("name")) or ""),
        python=source.get_string(options.get("python_requires")) or "",
        includes=tuple((join_path(directory, name), 0) for name in files),
        roots=tuple(join_path(directory, root) for root in _collect_dict_strings(options.get("package_dir"))),
        outputs=tuple(literal for literal in literals if re.fullmatch(r"[\w/]+\.[\w.]+|_\w+", literal)),
        entry_points=_parse_entry_points(_collect_dict_strings(options.get("entry_points")), text),
        unknown_reason="it computes its requirements when run" if is_computed and not files else "",
    )


def _iter_options(source: Source) -> Iterator[tuple[str | None, ast.expr]]:
    """Yield the keywords of `setup(...)`, and the entries of any dict that may be unpacked into it."""
    for mapping in source.get_nodes(ast.Dict):
        yield from zip(map(source.get_string, mapping.keys), mapping.values, strict=True)
    for item in source.get_nodes(ast.Subscript):
        if value := source.get_assigned_value(item):
            yield source.get_string(item.slice), value
    for call in source.find_calls("dict", "update", "setup"):
        yield from ((keyword.arg, keyword.value) for keyword in call.keywords)


def _iter_possible_strings(source: Source, node: ast.AST, visited: set[str]) -> Iterator[str | None]:
    """Yield each string that the value `node` may contain, and None for each part that is known only at run time."""
    parts: list[ast.AST] = []
    match node:
        case ast.Constant(value=str(text)):
            yield text
        case ast.Name(id=name) if name not in visited:
            visited.add(name)
            parts = [*_list_added_values(source, use) for use in (*source.get_bindings(node), *source.find_reads(node))]
        case ast.Dict(values=values) | ast.List(elts=values) | ast.Tuple(elts=values) | ast.Set(elts=values):
            parts = [*values]
        case ast.Subscript() | ast.Starred() | ast.keyword():
            parts = [node.value]
        case ast.BinOp(left=first, right=second) | ast.IfExp(body=first, orelse=second):
            parts = [first, second]
        case ast.Call() if get_last_name(node) in ("dict", "list", "sorted", "set", "sum"):
            parts = [*node.args, *node.keywords]
        case ast.Call(func=ast.Attribute(value=value, attr="split" | "splitlines" | "values" | "strip")):
            parts = [value]
        case _ if not isinstance(node, ast.Name | ast.Constant):
            yield None
    yield from (*_iter_possible_strings(source, part, visited) for part in parts)


def _list_added_values(source: Source, use: ast.AST) -> list[ast.AST]:
    """Return what this `use` of a variable adds to it."""
    parent = source.parents[use]
    while isinstance(parent, ast.Subscript | ast.Attribute):
        use, parent = parent, source.parents[parent]
    if isinstance(parent, ast.Assign | ast.AnnAssign | ast.AugAssign) and parent.value and parent.value is not use:
        return [parent.value]
    if isinstance(parent, ast.Call) and parent.func is use and get_last_name(use) in ("append", "extend", "update"):
        return [*parent.args]
    is_read = isinstance(use, ast.Name | ast.Subscript | ast.Attribute) and isinstance(use.ctx, ast.Load)
    return [] if is_read else [parent]


def _collect_dict_strings(node: ast.expr | None) -> list[str]:
    return [*collect_strings(value) for value in node.values] if isinstance(node, ast.Dict) else []


def _parse_entry_points(blocks: Iterable[str], text: str) -> Mentions:
    targets = re.findall(r"= *([\w.]+:[\w.]+)", "\n".join(blocks))
    return tuple((target, requirements.find_line(text, target)) for target in targets)


def parse_setup_cfg(path: str, text: str) -> Manifest:
    sections = requirements.parse_ini(text)
    options = sections.get("options", {})
    blocks = [(options.get(option, ""), group) for option, group in _GROUPS.items()]
    blocks += [(block, Group.OPTIONAL) for block in sections.get("options.extras_require", {}).values()]
    files = [*re.findall(r"[^\s,]+", block[5:]) for block, _ in blocks if block.startswith("file:")]
    roots = re.findall(r"(?m)^ *= *(\S+)", options.get("package_dir", ""))
    roots += sections.get("options.packages.find", {}).get("where", "").split()
    return Manifest(
        path,
        tuple(*parse_requirements(_split_block(block), group, path, text) for block, group in blocks),
        name=normalize_name(sections.get("metadata", {}).get("name", "")),
        python=options.get("python_requires", ""),
        includes=requirements.locate_files(files, path, text),
        roots=tuple(join_path(get_parent(path), root) for root in roots),
        entry_points=_parse_entry_points(sections.get("options.entry_points", {}).values(), text),
    )


def _split_block(block: str) -> list[str]:
    """A semicolon separates requirements, unless it starts an environment marker."""
    return [] if block.startswith("file:") else re.split(r"\n|;(?! *(?:python_|sys_|platform_|os_|impl))", block)


def parse_tox_ini(path: str, text: str) -> Manifest:
    blocks = [section.get("deps", "") for section in requirements.parse_ini(text).values()]
    lines = [re.sub(r"^[\w,{}!. -]+: +", "", line) for block in blocks for line in block.splitlines()]
    includes = tuple(include for include in requirements.parse_includes(lines, path, text) if "{" not in include[0])
    return Manifest(path, parse_requirements(lines, Group.TOOL, path, text), includes=includes)
