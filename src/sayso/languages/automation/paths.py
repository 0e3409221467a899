"""Resolve a path in an automation file, allowing for the files that builds and earlier steps create."""

import re
from typing import NamedTuple

from sayso.languages.automation.operands import OperandKind
from sayso.languages.core.paths import resolve_absent_path
from sayso.languages.core.resolution import Miss, MissKind, Resolution
from sayso.tree.base import Tree, get_basename, get_parent, iter_ancestors, join_path

MAX_WRITER_FILES = 50
_OUTPUT_NAME = re.compile(
    r"[._]?(dist|build|out|output|target|tmp|temp|cache|coverage|cov|reports?|artifacts?|release|gen|generated|env|"
    r"bin|lib|es|esm|cjs|pkg|obj|public|site|www|node_modules|vendor|deps|venv|next|nuxt|packaged?|bundle|wheel.*|"
    r"install|staging|downloads?|logs?|results?|htmlcov|tox|git|compiled|configure)s?([-_][\w-]*)?"
    r"|.*[-_](build|dist|out)",
    re.I,
)
_GENERATED_NAME = re.compile(r"\.(gen|generated|min|pb|local)\.|^\.env$")
_SOURCE_NAME = re.compile(
    r".*\.(sh|bash|py|rb|go|rs|[cm]?tsx?|ps1|pl|php|mk|ya?ml|toml|ini|cfg|conf|sql|example|sample|template|lock)|"
    r"(.*requirements.*\.txt|package(-lock)?\.json|tsconfig.*\.json|go\.(mod|sum)|README.*|Gemfile|"
    r"src|configs?|migrations|scripts|templates|Makefile|Dockerfile.*)"
)
_OUTPUT_OR_SOURCE_DIRECTORIES = ("bin", "lib", "pkg")
_IMPLICIT_SUFFIXES = ("", ".js", ".ts", ".cjs", ".mjs", ".py")
_NON_WRITER_SUFFIXES = (".md", ".rst", "ignore")
_WRITE_HINT = re.compile(
    r">|\s-[oO]\b|write|out|creat|generat|emit|dest|export|save|(?-i:copy)|\bcp\b|\bmv\b|['\"]wb?['\"]", re.I
)


class PathUse(NamedTuple):
    path: str
    kind: OperandKind
    is_from_root: bool  # otherwise `path` is relative to an unknown directory
    mentioned_segments: tuple[str, ...]  # the segments of `path` that an earlier step mentions
    is_in_output_directory: bool  # of an earlier step
    working_directory: str  # unless `is_from_root`, the directory that the script changed to


def resolve_path_use(tree: Tree, source_path: str, use: PathUse) -> Resolution:
    directories = ["."] if use.is_from_root else iter_ancestors(source_path)
    paths = [join_path(directory, use.path) for directory in directories]
    for path in paths:
        if tree.is_directory(path) or any(tree.is_file(path + suffix) for suffix in _IMPLICIT_SUFFIXES):
            return Resolution.found(path)
    path = min(paths, key=lambda path: path.count("/") - _get_absent_prefix(tree, path).count("/"))
    prefix = _get_absent_prefix(tree, path)
    if use.kind is OperandKind.MODULE and not _is_local_module(tree, use, path, prefix):
        return Resolution.found()
    if use.is_in_output_directory or {get_basename(prefix), get_basename(path)}.intersection(use.mentioned_segments):
        return Resolution.unknown("not in the repo, but another step names it and may create it")
    miss = Miss(MissKind.PATH, use.path, noun="path", detail="no earlier step creates it", searched=paths)
    resolution = resolve_absent_path(tree, [path, *paths], miss)
    if resolution.is_missing and (reason := _find_unknown_reason(tree, source_path, use, path, prefix)):
        return Resolution.unknown(f"not in the repo, but {reason}", resolution.miss)
    return resolution


def _get_absent_prefix(tree: Tree, path: str) -> str:
    """Return the shortest prefix of `path` that is not a directory."""
    return [prefix for prefix in (path, *iter_ancestors(path)) if not tree.is_directory(prefix)][-1]


def _is_local_module(tree: Tree, use: PathUse, path: str, absent_prefix: str) -> bool:
    has_top_package = path.count("/") - absent_prefix.count("/") < use.path.count("/")
    return has_top_package and any(name.endswith(".py") for name in tree.list_children(get_parent(absent_prefix)))


def _find_unknown_reason(tree: Tree, source_path: str, use: PathUse, path: str, absent_prefix: str) -> str | None:
    if _GENERATED_NAME.search(get_basename(path)) or _may_be_build_output(tree, use, path, absent_prefix):
        return "a build may create it"
    if path.endswith("js") and any(tree.is_file(path.removesuffix("js") + suffix) for suffix in ("ts", "tsx")):
        return "it may be compiled from the TypeScript beside it"
    if not use.is_from_root:
        directories = [join_path(ancestor, use.working_directory) for ancestor in iter_ancestors(source_path)]
        if use.working_directory and not any(map(tree.is_directory, directories)):
            return "the script first changes to a directory that is not in the repo"
        if any(f"/{use.path}/" in f"/{other_path}/" for other_path in tree.paths):
            return "another directory has it, and the file does not say where it runs"
    writer = _find_writer(tree, source_path, get_basename(absent_prefix))
    return f"{writer} may write it" if writer else None


def _may_be_build_output(tree: Tree, use: PathUse, path: str, absent_prefix: str) -> bool:
    name, directory = get_basename(path), get_parent(path)
    is_code, is_directory = use.kind is OperandKind.CODE, use.kind is OperandKind.DIRECTORY
    if absent_prefix == path and "/" in use.path:
        # A directory that has only a .gitkeep is an output directory. `scripts/build` and `cmd/build` are source.
        if all(child.startswith(".") for child in tree.list_children(directory)):
            return True
        return not is_code and bool(_OUTPUT_NAME.fullmatch(name)) and get_basename(directory) != "cmd"
    if _OUTPUT_NAME.fullmatch(get_basename(absent_prefix)):
        is_source = _SOURCE_NAME.fullmatch(name) or (is_directory and absent_prefix != path)
        return not (is_source and get_basename(absent_prefix) in _OUTPUT_OR_SOURCE_DIRECTORIES)
    # In a shell script, `kit/util/import` may be a function's name.
    is_named_like_code = is_code and ("." in name or (use.is_from_root and "/" in use.path))
    return not (is_named_like_code or is_directory or _SOURCE_NAME.fullmatch(name))


def _find_writer(tree: Tree, source_path: str, name: str) -> str | None:
    """Return a file other than `source_path` that appears to write a file called `name`."""
    token = re.compile(rf"(?<![\w.-]){re.escape(name)}(?![\w-]|\.\w)")
    paths = [path for path in tree.search([name]) if path != source_path and not path.endswith(_NON_WRITER_SUFFIXES)]
    for path in paths[:MAX_WRITER_FILES]:
        for line in (tree.read_text(path) or "").split("\n"):
            if (match := token.search(line)) and _WRITE_HINT.search(_get_surrounding_text(line, match)):
                return path
    return None


def _get_surrounding_text(line: str, match: re.Match[str]) -> str:
    """Return the text next to `match`, without its own directory, earlier commands or later redirections."""
    before = line[max(match.start() - 80, 0) : match.start()].rstrip("/").rsplit("&&", 1)[-1]
    after = line[match.end() : match.end() + 15].partition(" >")[0].partition("2>")[0]
    return re.sub(r"[\w./-]*$", "", before) + after
