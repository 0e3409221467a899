"""Convert a host's tool call to an Action: a shell command, or the paths that it writes."""

import os

from sayso.errors import SaysoError
from sayso.model.action import Action

_SHELL_TOOLS = ("bash", "shell", "run_shell_command", "monitor")
# fmt: off
_EDIT_TOOLS = (
    "write", "edit", "multiedit", "notebookedit", "create", "write_file", "replace", "delete", "strreplace",
    "str_replace_editor", "apply_patch", "patch",
)
# Tools of the common MCP file servers. They are matched as suffixes, because hosts prefix the server's name.
_MCP_EDIT_TOOLS = ("write_file", "edit_file", "create_file", "move_file", "delete_file", "create_directory")
# fmt: on
_PATH_KEYS = ("file_path", "filePath", "path", "notebook_path", "target_file", "source", "destination")
_DIRECTORY_KEYS = ("dir_path", "workdir", "working_directory")
_PATCH_KEYS = ("command", "patchText", "input", "patch")
_PATCH_HEADERS = ("*** Add File:", "*** Update File:", "*** Delete File:", "*** Move to:")


def parse_action(tool: str, arguments: object, cwd: str) -> Action | None:
    """Return None unless `tool` is a shell or an editor. Raise SaysoError if its `arguments` are unreadable."""
    name = tool.lower()
    if name in _SHELL_TOOLS:
        if not isinstance(arguments, dict) or not isinstance(arguments.get("command"), str):
            raise SaysoError(f"the `{tool}` call has no command that sayso can read")
        return Action(_resolve_path(get_string(arguments, *_DIRECTORY_KEYS), cwd), arguments["command"])
    paths = [path for key in _PATH_KEYS if (path := get_string(arguments, key))]
    if name in _EDIT_TOOLS and get_string(arguments, "command") != "view":
        paths += _parse_patch_paths(arguments if isinstance(arguments, str) else get_string(arguments, *_PATCH_KEYS))
        if not paths:
            raise SaysoError(f"the `{tool}` call names no file that sayso can read")
    else:
        # A relative path given to an MCP server may be anywhere, even on another machine.
        paths = [path for path in paths if path.startswith("/") and name.endswith(_MCP_EDIT_TOOLS)]
    return Action(cwd, paths=tuple(dict.fromkeys(_resolve_path(path, cwd) for path in paths))) if paths else None


def get_string(fields: object, *keys: str) -> str:
    """Return the first non-empty string that `fields` has under one of `keys`, or ""."""
    for key in keys:
        value = fields.get(key) if isinstance(fields, dict) else None
        if value and isinstance(value, str):
            return value
    return ""


def parse_integer(value: object) -> int | None:
    try:
        return int(str(value))
    except ValueError:
        return None


def _parse_patch_paths(patch: str) -> list[str]:
    # Patch tools read an indented header as a context line inside an update, and as a header anywhere else.
    paths, updating = [], False
    for line in patch.split("\n"):
        header = line if updating else line.lstrip()
        if header.startswith(_PATCH_HEADERS):
            paths.append(header.partition(":")[2].strip())
            updating = header.startswith(("*** Update", "*** Move"))
    return paths


def _resolve_path(path: str, cwd: str) -> str:
    path = os.path.join(cwd, os.path.expanduser(path) if path.startswith("~/") else path)
    return os.path.normpath(path)
