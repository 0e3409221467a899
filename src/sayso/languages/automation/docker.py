"""Dockerfiles. The build context is unknown, so a copied path may be relative to any directory."""

import json
import re
import shlex
from collections.abc import Iterator

from sayso.languages.automation.steps import ANYWHERE, Job, Step

_NOT_LOCAL_PATH = r"[*?\[$]|://|^git@|\{\{"


def parse_jobs(text: str) -> Iterator[Job]:
    for line, instruction, arguments in _parse_instructions(text):
        operands = re.sub(r"^(--\S+\s+)*", "", arguments)
        if instruction in ("COPY", "ADD") and "--from" not in arguments and "<<" not in operands:
            sources = [source for source in _split_arguments(operands)[:-1] if not re.search(_NOT_LOCAL_PATH, source)]
            yield [Step(line, ANYWHERE, input_paths=tuple(source.lstrip("/") for source in sources))]
        elif instruction in ("RUN", "CMD", "ENTRYPOINT"):
            script = shlex.join(_split_arguments(operands)) if operands.startswith('["') else operands
            yield [Step(line, ANYWHERE, script, runs_in_image=True)]


def _parse_instructions(text: str) -> Iterator[tuple[int, str, str]]:
    if re.match(r"(#.*\n)*#\s*escape\s*=\s*`", text):
        return  # A Windows image: its paths and continuations follow other rules.
    lines = enumerate(text.split("\n"), 1)
    for line_number, line in lines:
        if line.lstrip().startswith("#"):
            continue
        while line.rstrip().endswith("\\"):
            continuations = (other for _, other in lines if other.strip() and not other.lstrip().startswith("#"))
            line = f"{line.rstrip()[:-1]} {next(continuations, '')}"
        for delimiter in re.findall(r"(?<!<)<<-?[\"']?([A-Za-z_]\w*)", line):
            for _, body in lines:
                line += f"\n{body}"
                if body.strip() == delimiter:
                    break
        instruction, *arguments = line.split(None, 1) or [""]
        yield line_number, instruction.upper(), "".join(arguments).strip()


def _split_arguments(arguments: str) -> list[str]:
    try:
        values = json.loads(arguments) if arguments.startswith("[") else shlex.split(arguments)
    except ValueError, RecursionError:
        return []
    return [str(argument) for argument in values]
