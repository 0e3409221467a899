"""Resolve paths to files: those of modules, of package entry points, and of files that code reads."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sayso.languages.core import paths as core_paths
from sayso.languages.core.facts import ReferenceKind
from sayso.languages.core.paths import MAY_BE_BUILT, AnchoredPath, add_path_context
from sayso.languages.core.resolution import Miss, MissKind, Resolution, find_near_matches
from sayso.languages.node import SOURCES
from sayso.languages.node.project.manifests import Manifest, Packages, match_pattern
from sayso.languages.node.source.parsing import TYPESCRIPT_SUFFIXES
from sayso.tree.base import Tree, get_basename, get_parent, join_path

BUILD_DIRECTORIES = ("dist", "build", "out", "lib", "esm", "cjs", "es", "types")
_GENERATED_DIRECTORIES = {"dist", "build", "node_modules", "generated", "__generated__", "_generated", "+types"}
_SUFFIXES = (".ts", ".tsx", ".js", ".jsx", ".mjs", ".cjs", ".mts", ".cts", ".json", ".d.ts", ".vue", ".svelte")
_PLUGIN_SUFFIXES = (".node", ".coffee", ".wasm", ".mdx", ".astro", ".res", ".gts", ".gjs", ".d.mts", ".d.cts")
_PLATFORMS = ("ios", "android", "native", "web")
_SOURCE_SUFFIXES_BY_OUTPUT = {
    ".js": (".ts", ".tsx", ".jsx", ".d.ts"), ".jsx": (".tsx", ".ts"), ".ts": (".tsx",),
    ".mjs": (".mts", ".d.mts"), ".cjs": (".cts", ".d.cts"),
}  # fmt: skip
_WRITING_CODE = r"write(Text)?File|WriteStream|outputFile|(output|write)Json|mkdir|rename|copyFile|cpSync|outfile|chdir"
_WRITING_COMMAND = r">|\b(cp|mv|ln|tee|touch|mkdir|curl|wget|COPY)\b| -o |-out"


class Target(NamedTuple):
    """What a specifier resolves to. Exports can be looked up only in a `file` or a `builtin`."""

    resolution: Resolution
    file: str = ""
    builtin: str = ""

    @staticmethod
    def unknown(reason: str) -> Target:
        return Target(Resolution.unknown(reason))

    @staticmethod
    def from_file(path: str) -> Target:
        return Target(Resolution.found(path), path)


def remove_suffix(path: str) -> str:
    """Remove the file extension, counting `.d.ts` as one."""
    return path.rpartition(".")[0].removesuffix(".d") if "." in get_basename(path)[1:] else path


def _iter_variants(path: str) -> Iterator[str]:
    stem, dot, extension = path.rpartition(".")
    yield path
    yield from (stem + suffix for suffix in _SOURCE_SUFFIXES_BY_OUTPUT.get(dot + extension, ()))
    yield from (path + suffix for suffix in (*_SUFFIXES, *_PLUGIN_SUFFIXES))
    yield from (f"{path}.{platform}{suffix}" for platform in _PLATFORMS for suffix in _SUFFIXES[:4])
    yield f"{stem}.d.{extension}.ts"


def find_module_file(packages: Packages, path: str, *, directory_only: bool = False) -> str | None:
    """Apply the union of the rules of Node, TypeScript and bundlers: suffixes, compiled sources, then directories."""
    is_file = packages.tree.is_file
    if not directory_only and path != "." and (file := next(filter(is_file, _iter_variants(path)), None)):
        return file
    manifest = packages.find_in(path)
    mains = manifest.list_strings("main", "module", "types") if manifest else []
    entries = [*(*(main, f"{main}/index") for main in mains), "index"]
    return next(filter(is_file, (*_iter_variants(join_path(path, entry)) for entry in entries)), None)


def _may_be_built(tree: Tree, path: str) -> bool:
    """Return whether `path`, which is not in `tree`, may exist at run time."""
    is_generated = not _GENERATED_DIRECTORIES.isdisjoint(path.split("/")) and not tree.is_directory(get_parent(path))
    if is_generated or re.search(r"^\$types|\.gen(erated)?(\.|$)", get_basename(path)):
        return True
    variants = dict.fromkeys((path, f"{remove_suffix(path)}.ts", f"{path}.ts", f"{path}.js"))
    return any(tree.may_contain(variant) and not _is_ignored_as_tsc_output(tree, variant) for variant in variants)


def _is_ignored_as_tsc_output(tree: Tree, path: str) -> bool:
    """A rule that ignores every `.js` file beside TypeScript sources would otherwise hide every invented module."""
    directory = get_parent(path)
    has_sources = any(name.endswith((".ts", ".tsx")) for name in tree.list_children(directory))
    return path.endswith(".js") and has_sources and tree.is_ignored(join_path(directory, "any-other-name.js"))


def locate_module(packages: Packages, specifier: str, paths: Sequence[str], config_path: str = "") -> Target:
    """Resolve `specifier` to the first of `paths` that is a module. `config_path` is the file that maps it to them."""
    tree, paths = packages.tree, [join_path(path) for path in paths]
    directory_only = f"/{specifier}".endswith(("/", "/.", "/.."))
    for path in paths:
        if file := find_module_file(packages, path, directory_only=directory_only):
            return Target.from_file(file)
    if any(_may_be_built(tree, path) or packages.find_in(path) for path in paths):
        return Target(MAY_BE_BUILT)
    siblings = [remove_suffix(name) for path in paths for name in tree.list_children(get_parent(path))]
    near = find_near_matches(remove_suffix(get_basename(specifier)), siblings)
    detail = f"{config_path} maps it to {paths[0]}" if config_path else ""
    searched = [f"{path}, with each extension and as a directory" for path in paths]
    miss = Miss(MissKind.MODULE, specifier, detail=detail, searched=searched, near=near)
    return Target(Resolution.missing(add_path_context(tree, paths, miss)))


def resolve_package_entry(packages: Packages, manifest: Manifest, specifier: str, subpath: str) -> Target:
    """Resolve `subpath` of a package in this repo through its `exports` or `main`."""
    exports = manifest.data.get("exports")
    if exports is None:
        mains = manifest.list_strings("source", "module", "main", "types") or ["index"]
        return resolve_entry_targets(packages, manifest, specifier, mains if subpath == "." else [subpath])
    if not isinstance(exports, dict) or not any(key.startswith(".") for key in exports):
        exports = {".": exports}
    patterns = {_add_wildcard(key): _add_wildcard(value) for key, value in exports.items()}
    if targets := match_pattern(patterns, subpath)[1]:
        return resolve_entry_targets(packages, manifest, specifier, targets)
    miss = Miss(MissKind.MEMBER, subpath, manifest.path, "export", searched=[manifest.path], candidates=exports)
    return Target(Resolution.missing(miss._replace(rule=ReferenceKind.MODULE)))


def _add_wildcard(entry: str) -> str:
    """A trailing slash is the legacy syntax for mapping a whole directory."""
    return f"{entry}*" if isinstance(entry, str) and entry.endswith("/") else entry


def resolve_entry_targets(packages: Packages, manifest: Manifest, specifier: str, targets: list[str]) -> Target:
    """Resolve the `targets` of an entry in `manifest`. A build output resolves to its source file."""
    paths = [join_path(manifest.directory, target) for target in targets]
    source_paths = [*_iter_source_paths(manifest.directory, target) for target in targets]
    for candidates in (paths, source_paths):
        files = {file for path in candidates if (file := find_module_file(packages, path))}
        if len(set(map(remove_suffix, files))) > 1:  # Conditions select one of them, so exports are not checked.
            return Target(Resolution.found(min(files)))
        if files:
            return Target.from_file(min(files, key=lambda file: (".d." in file, file)))
    if "build" in manifest.scripts and source_paths:
        return Target.unknown(f"{manifest.path} points it at a file that is built")
    return locate_module(packages, specifier, paths, manifest.path)


def _iter_source_paths(directory: str, target: str) -> Iterator[str]:
    """For `./dist/esm/a.mjs`, yield `src/esm/a` and then `src/a`, under `directory`."""
    segments = remove_suffix(join_path(target)).split("/")
    while len(segments) > 1 and segments.pop(0) in BUILD_DIRECTORIES:
        yield join_path(directory, "src", *segments)


def resolve_file_read(packages: Packages, source_path: str, read: AnchoredPath) -> Resolution:
    paths = read.list_candidates(source_path)
    if read.anchor == core_paths.FROM_WORKING_DIRECTORY:  # Scripts usually run in the package's directory.
        paths = list(dict.fromkeys([join_path(packages.get_package_directory(source_path), read.path), *paths[::-1]]))
    if existing_path := core_paths.find_existing_path(packages.tree, paths):
        return Resolution.found(existing_path)
    return _resolve_absent_read(packages, source_path, read, paths)


def _resolve_absent_read(packages: Packages, source_path: str, read: AnchoredPath, paths: list[str]) -> Resolution:
    tree, name = packages.tree, get_basename(paths[0])
    uses_working_directory = read.anchor == core_paths.FROM_WORKING_DIRECTORY
    if _may_be_built(tree, paths[0]) or (name.endswith("js") and find_module_file(packages, paths[0])):
        return MAY_BE_BUILT
    tail = "/".join(segment for segment in join_path(read.path).split("/") if segment != "..")
    # Compiled code runs from another directory, and a program may be started from any.
    if uses_working_directory or source_path.endswith(TYPESCRIPT_SUFFIXES):
        if any(f"/{path}".endswith(f"/{tail}") for path in tree.find_by_name(name)):
            return core_paths.DEPENDS_ON_WORKING_DIRECTORY
    if writer_path := next((path for path in tree.search([name]) if _may_create(tree, path, name)), None):
        return Resolution.unknown(f"{writer_path} may create it")
    manifest = next(packages.iter_above(source_path), None)
    if uses_working_directory and manifest and "bin" in manifest.data:
        return Resolution.unknown("a command may read it from its user's working directory")
    return Resolution.missing(add_path_context(tree, paths, Miss(MissKind.PATH, tail, subject=tail)))


def _may_create(tree: Tree, path: str, name: str) -> bool:
    """Return whether the code or script `path`, which mentions the file `name`, may create it."""
    text = "" if path.endswith(".md") else tree.read_text(path) or ""
    if path.endswith(SOURCES):
        return bool(re.search(_WRITING_CODE, text))
    return any(name in line and re.search(_WRITING_COMMAND, line) for line in text.split("\n"))
