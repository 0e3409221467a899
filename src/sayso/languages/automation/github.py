"""GitHub workflows and composite actions."""

import re
from collections.abc import Iterator

from sayso.languages.automation.steps import REPO, Job, Step
from sayso.languages.automation.yaml_nodes import YamlNode, parse_yaml
from sayso.shell.command import resolve_path
from sayso.shell.syntax import UNKNOWN

# An unset variable, which the shell parser expands to an unknown value.
_EXPRESSION = "${GITHUB_EXPRESSION}"
# Inputs that name a file of the repo, whichever action takes them.
_PATH_INPUT = re.compile(r".*-version-file|dockerfile|cache-dependency-path|config-file")
_OUTPUT_INPUT = re.compile(r"^path$|out|dest")
_SHELLS = ("", "bash", "sh", "zsh")


def parse_jobs(text: str) -> Iterator[Job]:
    document = parse_yaml(text)
    yield list(_parse_steps(document["runs"], YamlNode(), document))
    for job in document["jobs"].pairs.values():
        if job["uses"].text.startswith("./"):
            yield [Step(job["uses"].line, REPO, input_paths=(job["uses"].text,))]
        yield list(_parse_steps(job, job, document))


def _parse_steps(owner: YamlNode, job: YamlNode, workflow: YamlNode) -> Iterator[Step]:
    def get_run_setting(step: YamlNode, key: str) -> YamlNode:
        return step[key] or job["defaults"]["run"][key] or workflow["defaults"]["run"][key]

    workspace = _get_workspace(owner["steps"].items)
    for step in owner["steps"].items:
        if "hashFiles" in step["if"].text:
            yield Step(step.line, workspace, mentions=(step["if"].text,))
        if step["uses"]:
            yield from _parse_action(step, workspace)
        elif step["run"] and (get_run_setting(step, "shell").text.split() or [""])[0] in _SHELLS:
            directory = get_run_setting(step, "working-directory")
            directory_path = _expand_text(directory.text, workspace)
            if directory_path:
                yield Step(directory.line, workspace, input_paths=(directory_path + "/",))
            variables = (*_get_variables(workflow, job, step), ("GITHUB_WORKSPACE", workspace))
            script = _expand_text(step["run"].text, "${GITHUB_WORKSPACE}", _EXPRESSION)
            yield Step(step["run"].line, resolve_path(workspace, directory_path), script, variables=variables)
        else:
            yield Step(step.line, workspace, mentions=(step["run"].text,))


def _get_workspace(steps: list[YamlNode]) -> str:
    """Return the initial directory of `steps`, or UNKNOWN if they check out the repo elsewhere or at another ref."""
    checkouts = [step["with"] for step in steps if step["uses"].text.startswith("actions/checkout")]
    root_checkouts = [inputs for inputs in checkouts if inputs["path"].text in ("", ".", "./")]
    return UNKNOWN if checkouts and (not root_checkouts or any(map(_is_other_checkout, root_checkouts))) else REPO


def _is_other_checkout(inputs: YamlNode) -> bool:
    names = (inputs["repository"].text, inputs["ref"].text)
    return any(name not in ("", "main", "master") and "${{" not in name for name in names)


def _parse_action(step: YamlNode, workspace: str) -> Iterator[Step]:
    action, inputs = step["uses"].text, step["with"].pairs
    if action.startswith("./"):
        yield Step(step["uses"].line, workspace, input_paths=(action,))
    for name, value in inputs.items():
        text = _expand_text(value.text.strip(), workspace)
        is_path = _PATH_INPUT.fullmatch(name) or (name == "file" and action.startswith("docker/build-push"))
        if name == "working-directory":
            yield Step(value.line, workspace, input_paths=(text + "/",) if text else ())
        elif is_path and "working-directory" not in inputs:
            yield Step(value.line, workspace, input_paths=(text,))
        elif _OUTPUT_INPUT.search(name) and not re.match(r"actions/(checkout|upload)", action):
            yield Step(value.line, workspace, output_paths=tuple(text.split()))
        else:
            yield Step(value.line, workspace, mentions=(text,))
    if re.search("download|extract|unzip", action) and "path" not in inputs:
        yield Step(step.line, workspace, output_paths=(".",))


def _get_variables(*owners: YamlNode) -> Iterator[tuple[str, str]]:
    for owner in owners:
        yield from ((name, _expand_text(value.text, UNKNOWN)) for name, value in owner["env"].pairs.items())


def _expand_text(text: str, workspace: str, placeholder: str = UNKNOWN) -> str:
    """Replace the expression `github.workspace` with `workspace`, and any other with `placeholder`."""
    text = re.sub(r"\$\{\{\s*github\.workspace\s*\}\}", workspace, text)
    return re.sub(r"(?s)\$\{\{.*?\}\}", placeholder, text)
