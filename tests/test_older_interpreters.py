"""The few modules that run on an interpreter older than the one that sayso requires."""

import ast
import builtins
from pathlib import Path

import pytest

import sayso

MINIMUM_VERSIONS = {
    "__init__.py": (3, 11),
    "cli/__init__.py": (3, 11),
    "cli/hook_entry.py": (3, 11),
    "runner/scratch_site/sitecustomize.py": (3, 8),
}


@pytest.mark.parametrize("path", MINIMUM_VERSIONS)
def test_a_module_needs_no_newer_syntax_and_no_deferred_annotations(path):
    source = (Path(sayso.__file__).parent / path).read_text()
    module = ast.parse(source, feature_version=MINIMUM_VERSIONS[path])
    annotations = [
        annotation
        for node in ast.walk(module)
        for field in ("annotation", "returns")
        if (annotation := getattr(node, field, None))
    ]
    # Before Python 3.14, an annotation is evaluated when its function is defined.
    names = {node.id for annotation in annotations for node in ast.walk(annotation) if isinstance(node, ast.Name)}
    assert names <= set(dir(builtins))
