"""GitLab pipeline files, and a generic parser for other CI services."""

from collections.abc import Iterator

from sayso.languages.automation.steps import ANYWHERE, REPO, Job, Step
from sayso.languages.automation.yaml_nodes import YamlNode, parse_yaml

MAX_EXTENDS = 11  # GitLab's own limit
_NOT_JOBS = ("default", "include", "stages", "variables", "workflow", "before_script", "after_script")
_SCRIPT_KEYS = ("run", "command", "commands", "cmd", "cmds", "script", "install", "before_script", "bash", "entry")


def parse_jobs(text: str) -> Iterator[Job]:
    pipeline = parse_yaml(text)
    yield list(_parse_includes(pipeline["include"]))
    artifacts = [job["artifacts"]["paths"] for job in pipeline.pairs.values()]
    artifact_paths = tuple(path.text for paths in artifacts for _, path in paths.iter_scalars())
    for name, job in pipeline.pairs.items():
        if name not in _NOT_JOBS and job.pairs:
            yield [Step(job.line, REPO, output_paths=artifact_paths), *_parse_scripts(name, job, pipeline)]


def parse_generic_ci_jobs(text: str) -> Iterator[Job]:
    """Yield the scripts of any CI file as one job, which is enough to detect the tools that it runs."""
    scalars = parse_yaml(text).iter_scalars()
    yield [Step(node.line, REPO, node.text) for key, node in scalars if key in _SCRIPT_KEYS]


def _parse_includes(include: YamlNode) -> Iterator[Step]:
    for item in include.items or [include]:
        path = item["local"] or item
        if path.text and not item["rules"] and not any(mark in path.text for mark in ("://", "*", "$")):
            yield Step(path.line, REPO, input_paths=(path.text.lstrip("/"),))


def _parse_scripts(name: str, job: YamlNode, pipeline: YamlNode) -> Iterator[Step]:
    ancestors, is_complete = _get_ancestors(job, pipeline)
    layers = [*ancestors, pipeline["default"], pipeline]
    before, script, after = (_get_inherited(layers, key) for key in ("before_script", "script", "after_script"))
    # A hidden job, a parent from another file or a `!reference` may add a `cd`.
    has_reference = any(node.is_tagged for node in (before, *before.items, *script.items))
    directory = REPO if is_complete and not name.startswith(".") and not has_reference else ANYWHERE
    variables = _get_variables(layers)
    # One shell runs `before_script` and `script`, so a `cd` carries over.
    for lines in (_list_lines(before) + _list_lines(script), _list_lines(after)):
        if lines:
            text = "\n".join(node.text for node in lines).replace("$[[", "$UNKNOWN_INPUT[[")
            yield Step(min(node.line for node in lines), directory, text, variables=variables)


def _get_inherited(layers: list[YamlNode], key: str) -> YamlNode:
    return next((layer[key] for layer in layers if layer[key]), YamlNode())


def _get_variables(layers: list[YamlNode]) -> tuple[tuple[str, str], ...]:
    """Return the variables that have a literal value."""
    values = {key: value.text for layer in reversed(layers) for key, value in layer["variables"].pairs.items()}
    return (*((key, text) for key, text in values.items() if text and "$" not in text), ("CI_PROJECT_DIR", REPO))


def _list_lines(script: YamlNode) -> list[YamlNode]:
    return [node for item in script.items or [script] if not item.is_tagged for _, node in item.iter_scalars()]


def _get_ancestors(job: YamlNode, pipeline: YamlNode) -> tuple[list[YamlNode], bool]:
    """Return `job` and the jobs that it extends, nearest first, and whether `pipeline` defines all of them."""
    ancestors, is_complete = [job], True
    for ancestor in ancestors:
        for _, name in reversed(list(ancestor["extends"].iter_scalars())):
            is_complete = is_complete and bool(pipeline[name.text])
            if len(ancestors) <= MAX_EXTENDS:
                ancestors.append(pipeline[name.text])
    return ancestors, is_complete
