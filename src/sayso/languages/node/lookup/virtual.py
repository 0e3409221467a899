"""Resolve modules that no manifest lists, because a framework, a runtime or a plugin provides them."""

import re

from sayso.languages.core.resolution import Resolution
from sayso.languages.node import SOURCES
from sayso.languages.node.lookup.files import Target, locate_module
from sayso.languages.node.project.formats import matches_extglob
from sayso.languages.node.project.manifests import Packages, split_specifier
from sayso.nested import get_table
from sayso.tree.base import Tree, get_basename, iter_ancestors, join_path

# Each package, and the specifiers that it makes importable.
_FRAMEWORK_MODULES = {
    "@sveltejs/kit": r"\$(app|env|service-worker)\b",
    "nuxt": r"#|(vue|vue-router|h3|ofetch|nitropack|@nuxt/(kit|schema))(/|$)",
    "nitropack": r"#|h3$",
    "next": r"(server-only|client-only|styled-jsx)(/|$)",
    "@docusaurus/core": r"@(docusaurus|theme|theme-original|theme-init|site|generated)/",
    "vitepress": r"(@theme|@siteData|vue)(/|$)",
    "gatsby": r"@reach/router$",
    "expo": r"@expo/vector-icons(/|$)",
    "ember-source": r"(@ember|@glimmer)/|(ember|rsvp)$",
    "quasar": r"#q-app|(src|app|components|layouts|pages|assets|boot|stores)/",
    "@redwoodjs/core": r"(src|types)/",
    "electron": r"original-fs$",
    "unplugin-icons": r"~icons/",
    "unocss": r"uno(\.css$|:)",
    "vite-plugin-windicss": r"windi\.css$",
    "vite-plugin-pages": r"~(react-|solid-)?pages",
    "jest": r"@jest/globals$",
    "wxt": r"#imports$",
}
_RUNTIME_MODULES = r"(bun|vscode|k6|pnpapi|atom|meteor/.*|k6/.*)$"
_RESOLVER_HOOKS = ("resolveId", "onResolve", "_resolveFilename", "VirtualModules", "importmap", "define('", 'define("')
_IMPORT_MAPS = ("deno.json", "deno.jsonc", "import_map.json", "import-map.json", "importmap.json", "importmap.rb")
_FRAMEWORK_CONFIGS = ("nuxt.config.", "svelte.config.")


def resolve_framework_module(packages: Packages, path: str, specifier: str) -> Target | None:
    tree, dependencies = packages.tree, packages.get_visible_dependencies(path)
    package_directory = packages.get_package_directory(path)
    prefix, _, subpath = specifier.partition("/")

    def locate_under(directory: str, roots: list[str], override_setting: str) -> Target:
        target = locate_module(packages, specifier, [join_path(directory, root, subpath) for root in roots])
        if not target.file and re.search(rf"\b({override_setting})\s*:", _read_configs(tree, directory)):
            return Target.unknown("the framework's configuration moves the directory that it stands for")
        return target

    if prefix == "$lib" and "@sveltejs/kit" in dependencies:
        return locate_under(package_directory, ["src/lib"], "lib")
    if prefix in ("~", "@", "~~", "@@", "#shared") and "nuxt" in dependencies:
        root = next((parent for parent in iter_ancestors(path) if _read_configs(tree, parent)), package_directory)
        return locate_under(root, ["shared"] if prefix == "#shared" else ["app", "."], "srcDir|rootDir|extends")
    if prefix == "@" and "@vue/cli-service" in dependencies:
        return locate_module(packages, specifier, [join_path(package_directory, "src", subpath)])
    for name in sorted(dependencies & _FRAMEWORK_MODULES.keys()):
        if re.match(_FRAMEWORK_MODULES[name], specifier):
            return Target.unknown(f"{name} supplies it when it builds")
    return Target.unknown("a runtime supplies it") if re.match(_RUNTIME_MODULES, specifier) else None


def _read_configs(tree: Tree, directory: str, prefixes: tuple[str, ...] = _FRAMEWORK_CONFIGS) -> str:
    names = (name for name in tree.list_children(directory) if name.startswith(prefixes))
    return "".join(tree.read_text(join_path(directory, name)) or "" for name in names)


def find_provider_paths(tree: Tree) -> list[str]:
    """Return the files that may declare a module or provide one."""
    code_paths = tree.search(("declare module", *_RESOLVER_HOOKS), [f"*{suffix}" for suffix in (*SOURCES, ".html")])
    return code_paths + [*tree.find_by_name(name) for name in _IMPORT_MAPS]


def resolve_provided_module(packages: Packages, provider_paths: list[str], path: str, specifier: str) -> Target | None:
    """Resolve a module that is vendored, or that an import map, a local plugin or an ambient declaration provides."""
    tree, name = packages.tree, split_specifier(specifier)[0]
    for directory in iter_ancestors(path):
        if tree.is_directory(vendored := join_path(directory, "node_modules", name)) or tree.is_file(f"{vendored}.js"):
            return Target(Resolution.found(vendored))
    for manifest in packages.iter_above(path):
        if specifier in get_table(manifest.data, "browser"):
            return Target(Resolution.found(manifest.path))
    prefix = re.split(r"(?<=.)[/:]", specifier)[0]
    literal = rf"""['"`](?:\\0)?(?:{re.escape(specifier)}|{re.escape(name)}/?|{re.escape(prefix)}[:/])['"`]"""
    for provider_path in provider_paths:
        text = tree.read_text(provider_path) or ""
        if "declare module" in text and _declares_module(text, specifier):
            return Target.unknown(f"{provider_path} declares its types, and a plugin may serve it")
        is_resolver = get_basename(provider_path) in _IMPORT_MAPS or any(hook in text for hook in _RESOLVER_HOOKS)
        if is_resolver and prefix in text:
            if re.search(literal, re.sub(r"""\b(?:from|import|require)\s*\(?\s*(['"]).*?\1""", "", text)):
                return Target.unknown(f"{provider_path} may serve it")
    return None


def _declares_module(text: str, specifier: str) -> bool:
    """`declare module 'lodash'` only silences the compiler about a package, so it counts only for other specifiers."""
    patterns = re.findall(r"""(?m)^\s*declare module ['"](.+?)['"]""", text)
    is_declared = any(matches_extglob(pattern.replace("*", "**"), specifier) for pattern in patterns if pattern != "*")
    return is_declared and (not is_package_name(specifier) or "virtual" in specifier)


def is_package_name(specifier: str) -> bool:
    return re.match(r"(@[\w.-]+/)?[a-zA-Z0-9][\w.-]*(/|$)", specifier) is not None


def is_plain_vite_app(packages: Packages, path: str) -> bool:
    """Return whether Vite builds `path` without third-party plugins, which could provide any virtual module."""
    directory = packages.get_package_directory(path)
    manifest, config_text = packages.find_in(directory), _read_configs(packages.tree, directory, ("vite.config.",))
    if manifest is None or not manifest.data.get("private"):  # The users of a library may build it with any plugin.
        return False
    specifiers = re.findall(r"""(?:from |require\(|import\()['"](.+?)['"]""", config_text)
    is_plain = all(name in ("vite", "vitest/config", "path", "url") or name.startswith("node:") for name in specifiers)
    return is_plain and "vite" in packages.get_visible_dependencies(path)


def may_be_alias(packages: Packages, path: str, specifier: str) -> bool:
    """Return whether `specifier` is no valid package name, or starts with the name of a nearby file or directory."""
    root, tree = packages.get_package_directory(path), packages.tree
    subdirectories = (join_path(root, name) for name in tree.list_children(root))
    names = (*tree.list_children(directory) for directory in (*subdirectories, *iter_ancestors(path)))
    stems = {name.partition(".")[0].lower() for name in names}
    return not is_package_name(specifier) or specifier.partition("/")[0].lstrip("@").lower() in stems
