"""The JavaScript with which Codex's models call their tools, for rollouts that record only the script.

Most scripts make one call and print its result. Only those are parsed.
"""

import json
import re
from typing import NamedTuple

_STRING = r'"(?:[^"\\]|\\.)*+"'
_SINGLE_CALL = re.compile(
    r"(?://[^\n]*+\n)?\s*const (\w+) = await tools\.(exec_command|write_stdin)"
    rf"\(\{{((?:{_STRING}|[^\"'`{{}}])*+)\}}\);?"
    r"\s*text\((?:\1|JSON\.stringify\(\1\)|\1(\.output))\)(?![\s\S]*tools\b)"
)
_ARGUMENT = re.compile(rf'(?:(\w+)|"(\w+)")\s*:\s*({_STRING}|\d+)\s*(?=,|$)|{_STRING}')
_STILL_RUNNING = re.compile(r"Script running with cell ID (\d+)")
_COMMAND_TOOL = re.compile(r"\btools\b(?!\.(?:update_plan|view_image|web__run|apply_patch)\()")


class ScriptCall(NamedTuple):
    tool: str
    arguments: dict[str, object]
    prints_only_output: bool


class CommandResult(NamedTuple):
    output: str
    exit_code: int | None
    job: str  # the id of a command that is still running


def parse_call(script: str) -> ScriptCall | None:
    """Return the one call that `script` makes, or None if there are several or its arguments are computed."""
    match = _SINGLE_CALL.match(script)
    if not match:
        return None
    _variable, tool, argument_text, output_attribute = match.groups()
    try:
        literals = _ARGUMENT.findall(argument_text)
        arguments = {bare or quoted: json.loads(value, strict=False) for bare, quoted, value in literals if value}
    except ValueError:
        return None  # an escape that JSON lacks
    required_key = "cmd" if tool == "exec_command" else "session_id"
    if required_key not in arguments or ("workdir" in argument_text and "workdir" not in arguments):
        return None
    return ScriptCall(tool, arguments, bool(output_attribute))


def may_run_commands(script: str) -> bool:
    return bool(_COMMAND_TOOL.search(re.sub(_STRING, "", script)))


def get_running_cell(output: str) -> str:
    """Return the id that a later `wait` call uses, or "" if the script has ended."""
    match = _STILL_RUNNING.match(output)
    return match[1] if match else ""


def parse_script_result(call: ScriptCall, output: str) -> CommandResult | None:
    header, _, body = output.partition("Output:\n")
    if not header.startswith("Script completed"):
        return None
    if call.prints_only_output:
        return CommandResult(body, None, "")
    try:
        result = json.loads(body)
        return CommandResult(result["output"], result.get("exit_code"), str(result.get("session_id", "")))
    except ValueError, KeyError, TypeError:
        return None  # truncated
