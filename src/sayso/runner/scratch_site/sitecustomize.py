"""Loaded by the project's own Python, of any version, while checks run on a scratch copy.

An editable install points at the original work tree, in any of several ways. Whichever finder locates a module there,
this loads the copy's instead, or lets the import fail if the patch removed it.
"""

import os
import sys
from importlib.machinery import PathFinder
from importlib.util import module_from_spec, spec_from_file_location

TYPE_CHECKING = False
if TYPE_CHECKING:
    from importlib.machinery import ModuleSpec
    from typing import Any

_ORIGINAL = os.environ.get("SAYSO_ORIGINAL_ROOT", "")
_SCRATCH = os.environ.get("SAYSO_SCRATCH_ROOT", "")


def _redirect_path(path: str) -> str:
    real = os.path.realpath(path)
    if not (real + "/").startswith(_ORIGINAL + "/"):
        return path
    moved = _SCRATCH + real[len(_ORIGINAL) :]
    # An environment inside the repo is only linked into the copy.
    return path if os.path.realpath(moved) == real else moved


class _ScratchFinder:
    """Delegates to the finders after it, and redirects their result to the copy."""

    @classmethod
    def find_spec(cls, name: str, path: "Any" = None, target: "Any" = None) -> "ModuleSpec | None":
        later_finders = sys.meta_path[sys.meta_path.index(cls) + 1 :]
        specs = (finder.find_spec(name, path, target) for finder in later_finders if hasattr(finder, "find_spec"))
        spec = next(filter(None, specs), None)
        if spec is None or not spec.has_location or not spec.origin:
            return spec
        if _redirect_path(spec.origin) == spec.origin:
            source_spec = _find_source_of_installed(name, os.path.dirname(spec.origin)) if path is None else None
            return source_spec or spec
        if not os.path.exists(_redirect_path(spec.origin)):
            raise ModuleNotFoundError("No module named " + repr(name), name=name)
        return spec_from_file_location(name, _redirect_path(spec.origin))


def _find_source_of_installed(name: str, installed: str) -> "ModuleSpec | None":
    """Return the spec of the copy's `src/name` if `pip install .` installed it. Built files stay importable."""
    source = os.path.join(os.getcwd(), "src", name)
    if not source.startswith(_SCRATCH) or source == installed or not os.path.isfile(source + "/__init__.py"):
        return None
    from glob import escape, glob
    from urllib.parse import quote

    for record in glob(escape(os.path.dirname(installed)) + "/*.dist-info/direct_url.json"):
        with open(record) as file:
            if "file://" + quote(_ORIGINAL) in file.read():
                return spec_from_file_location(
                    name, source + "/__init__.py", submodule_search_locations=[source, installed]
                )
    return None


def _run_shadowed_sitecustomize() -> None:
    own_directory = os.path.dirname(__file__)
    spec = PathFinder.find_spec("sitecustomize", [path for path in sys.path if path != own_directory])
    if spec and spec.loader:
        spec.loader.exec_module(module_from_spec(spec))


_run_shadowed_sitecustomize()
if _ORIGINAL and _SCRATCH:
    sys.path[:] = [_redirect_path(path) if path else path for path in sys.path]
    sys.meta_path.insert(0, _ScratchFinder)
