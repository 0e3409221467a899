"""Find the paths, targets and scripts that an automation file refers to."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from sayso.languages.automation.calls import Call, parse_calls
from sayso.languages.automation.files import parse_jobs
from sayso.languages.automation.operands import OperandKind, find_path_operands
from sayso.languages.automation.paths import PathUse
from sayso.languages.automation.step_outputs import StepOutputs
from sayso.languages.automation.steps import ANYWHERE, REPO, Job, Step, to_repo_path, to_unanchored_path
from sayso.languages.automation.targets import TargetUse, find_target_uses
from sayso.languages.automation.task_files import get_runner
from sayso.languages.core.facts import ParseError, Reference, ReferenceKind
from sayso.shell.command import resolve_path
from sayso.tree.base import Tree, get_basename, get_parent

_NOT_LITERAL = re.compile(r"[\0*?{}$~<>|`\\%\n]|//|^-|^$")
# Programs, packages and secrets, which are often produced before an image is built.
_PREBUILT_NAME = re.compile(r"^[^.]*$|\.([jw]ar|whl|tar|t?gz|zip|exe|so|deb|rpm|apk|bin|pem|crt|key|env|db|wasm)$")


class _Occurrence(NamedTuple):
    argument: str
    use: PathUse | TargetUse
    command_text: str = ""  # the first line of the command that has `argument`


def find_references(tree: Tree, path: str) -> list[Reference]:
    jobs, lines = list(parse_jobs(tree, path)), (tree.read_text(path) or "").split("\n")
    # Tasks may run in any order, so the outputs of each are available to all.
    shared_outputs = _collect_outputs(jobs) if get_runner(path) else None
    references: dict[tuple[str, int], Reference] = {}
    for job in jobs:
        outputs = StepOutputs(shared_outputs)
        for step in job:
            for occurrence in _find_step_occurrences(path, step, outputs):
                if line := _find_line(lines, occurrence, step.line):
                    reference = _build_reference(occurrence.use, line)
                    references.setdefault((reference.subject, line), reference)
    return list(references.values())


def _build_reference(use: PathUse | TargetUse, line: int) -> Reference:
    if isinstance(use, PathUse):
        return Reference(ReferenceKind.PATH, use.path, line, use)
    return Reference(ReferenceKind.SCRIPT, use.name, line, use)


def _find_step_occurrences(path: str, step: Step, outputs: StepOutputs) -> Iterator[_Occurrence]:
    """Yield the uses in `step`, and add what it may create to `outputs`."""
    outputs.add_step(step)
    for argument in step.input_paths:
        is_prebuilt = step.directory == ANYWHERE and _PREBUILT_NAME.search(get_basename(argument))
        kind = OperandKind.DATA if is_prebuilt else OperandKind.CODE
        if use := _build_path_use(step.directory, argument, kind, outputs):
            yield _Occurrence(argument, use)
    for name in step.prerequisites:
        if not _NOT_LITERAL.search(name) and not name.startswith("/"):
            yield _Occurrence(name, TargetUse(get_runner(path), name, get_parent(path)))
    for call in _parse_step_calls(step):
        yield from _find_call_occurrences(step, call, outputs)
        outputs.add_call(call)


def _find_call_occurrences(step: Step, call: Call, outputs: StepOutputs) -> Iterator[_Occurrence]:
    command_text = call.command.text.partition("\n")[0]
    # The caller of a script may have created the directory that the script changes to.
    may_be_prepared = call.program in ("cd", "pushd") and step.directory == ANYWHERE
    for argument, kind in () if step.runs_in_image else find_path_operands(call):
        if use := _build_path_use(call.directory, argument, OperandKind.DATA if may_be_prepared else kind, outputs):
            yield _Occurrence(argument, use, command_text)
    directory = to_repo_path(call.directory) or to_unanchored_path(call.directory)
    makefile = resolve_path(call.directory, "Makefile")
    if directory is None or outputs.is_in_output_directory("Makefile") or outputs.mentions(makefile):
        return
    for target, is_local in find_target_uses(call):
        if not _NOT_LITERAL.search(target.name):
            target_directory = directory if is_local and directory else None
            yield _Occurrence(target.name, target._replace(directory=target_directory), command_text)


def _build_path_use(directory: str, argument: str, kind: OperandKind, outputs: StepOutputs) -> PathUse | None:
    absolute_path = resolve_path(directory, argument)
    path = to_repo_path(absolute_path) or to_unanchored_path(absolute_path)
    if kind is OperandKind.MODULE and directory not in (REPO, ANYWHERE):
        return None
    if not path or path == "." or _NOT_LITERAL.search(argument) or re.match(r"[\w+-]+:", argument):
        return None
    segments = enumerate(reversed(path.split("/")))
    mentioned_segments = [name for depth, name in segments if outputs.mentions(absolute_path.rsplit("/", depth)[0])]
    return PathUse(
        path,
        OperandKind.DIRECTORY if argument.endswith("/") else kind,
        is_from_root=to_repo_path(absolute_path) is not None,
        mentioned_segments=tuple(mentioned_segments),
        is_in_output_directory=outputs.is_in_output_directory(path),
        working_directory=to_unanchored_path(directory) or "",
    )


def _parse_step_calls(step: Step) -> list[Call]:
    try:
        return parse_calls(step)
    except ParseError:
        if step.own_path:
            raise
        return []  # One task in a language other than shell must not hide the rest of its file.


def _collect_outputs(jobs: list[Job]) -> StepOutputs:
    outputs = StepOutputs()
    for step in {*job for job in jobs}:
        outputs.add_step(step)
        for call in _parse_step_calls(step):
            outputs.add_call(call)
    return outputs


def _find_line(lines: list[str], occurrence: _Occurrence, step_line: int) -> int | None:
    """Return the likeliest line of `occurrence`, or None if its name came from an include or an unset variable."""
    argument, command_text = occurrence.argument, occurrence.command_text or occurrence.argument
    name = get_basename(argument.rstrip("/"))
    token = re.compile(rf"(?<![\w)}}-]){re.escape(name)}(?![\w-]|[.:]\w)")
    ranks = [
        (number < step_line, command_text not in line, argument not in line, number)
        for number, line in enumerate(lines, 1)
        if name in line and token.search(line) and not line.lstrip().startswith(("#", ".PHONY"))
    ]
    return min(ranks)[-1] if ranks else None
