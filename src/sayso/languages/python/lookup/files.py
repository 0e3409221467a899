"""Resolve a file that the code reads."""

from sayso.languages.core.facts import ParseError
from sayso.languages.core.paths import FROM_FILE, AnchoredPath, resolve_anchored_path
from sayso.languages.core.resolution import Resolution
from sayso.languages.python.lookup.evaluator import Evaluator
from sayso.languages.python.lookup.modules import Module
from sayso.languages.python.project.import_names import list_known_distributions
from sayso.languages.python.source import paths
from sayso.languages.python.source.chains import Chain
from sayso.tree.base import get_basename, get_parent, iter_ancestors, join_path


def resolve_file(evaluator: Evaluator, path: str, target: AnchoredPath) -> Resolution:
    def may_create(file: str) -> bool:
        try:
            return paths.may_create_file(evaluator.get_source(file), get_basename(target.path))
        except ParseError:
            return True

    if target.anchor.startswith(paths.FROM_IMPORT):
        module, _, steps = target.anchor.removeprefix(paths.FROM_IMPORT).partition(":")
        constant = evaluator.find_constant(path, Chain(module, tuple(steps.split())))
        base = paths.evaluate_path(constant.source, constant.node) if constant else None
        if not constant or not base or base.anchor != FROM_FILE:
            return Resolution.found()
        path, target = constant.path, base.join(target.path)
    return resolve_anchored_path(evaluator.tree, target, _list_candidates(evaluator, path, target), ".py", may_create)


def _list_candidates(evaluator: Evaluator, path: str, target: AnchoredPath) -> list[str]:
    if target.anchor == paths.FROM_TEMPLATES:
        # A template in a directory that the repo lacks is likely to come with a framework or its plugins.
        files = [join_path(directory, "templates", target.path) for directory in iter_ancestors(path)]
        return [file for file in files if evaluator.tree.is_directory(get_parent(file)) and "/admin/" not in file]
    if target.anchor == paths.FROM_PACKAGE:
        top_name, _, rest = target.path.partition("/")
        package, subpackage = evaluator.imports.find_module(path, top_name), f"{top_name}.{rest.partition('/')[0]}"
        if not evaluator.imports.find_module(path, subpackage) and list_known_distributions(subpackage):
            return []  # Another distribution adds to the package, as poetry-core does.
        return [join_path(get_parent(package.file), rest)] if isinstance(package, Module) and package.file else []
    return target.list_candidates(path)
