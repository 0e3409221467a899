"""Validators for the keys of the policy, the ledger and the rulings."""

import re
import shlex

from sayso.config.document import (
    Fields,
    KeyPath,
    TableValidator,
    Validator,
    create_choice_validator,
    create_list_validator,
    create_mapping_validator,
    suggest_alternative,
    validate_boolean,
    validate_count,
    validate_nonempty_string,
    validate_string,
)
from sayso.languages.artefacts import get_managers
from sayso.languages.stacks import STACKS
from sayso.tree.base import join_path


def _validate_repo_path(value: object, location: KeyPath) -> str:
    """Return the normalised path. A directory may be written `src`, `src/`, `./src`, `src/**` or with backslashes."""
    path_text = validate_nonempty_string(value, location).replace("\\", "/")
    path = join_path(path_text.removesuffix("/**").removesuffix("/*")) if path_text not in ("*", "**") else "."
    if path_text.startswith(("/", "~/")) or path_text[1:3] == ":/" or path.split("/")[0] == "..":
        location.reject(f'`{path_text}` is not inside the repo; give a path from its root, which is "."')
    if "*" in path:
        location.reject(f"`{path_text}` is a pattern; name a directory or a file")
    return path


def _validate_command(value: object, location: KeyPath) -> str:
    """Accept one simple command. No shell interprets it, so an operator could never match or run."""
    command = validate_nonempty_string(value, location)
    try:
        shlex.split(command)
    except ValueError:
        location.reject(f"`{command}` has an unclosed quote")
    unquoted = re.sub(r"""\\.|'[^']*'|"(?:\\.|[^"\\])*\"""", "", command)
    if operator := re.search(r"[&|;<>]+", unquoted):
        location.reject(
            f"`{command}` contains `{operator[0]}`, but must be one command: no shell runs it. "
            "List the commands separately, or put them in a script"
        )
    return command


def _validate_stack(value: object, location: KeyPath) -> str:
    text = validate_nonempty_string(value, location).lower()
    for name, stack in STACKS.items():
        if text in (name, *stack.aliases):
            return name
    return location.reject(f"`{value}` is not a stack; {suggest_alternative(text, STACKS)}")


def _validate_stacks(value: object, location: KeyPath) -> list[str]:
    if not isinstance(value, list):
        return [_validate_stack(value, location)]
    return list(dict.fromkeys(create_list_validator(_validate_stack)(value, location)))


_PATHS = create_list_validator(_validate_repo_path)
_COMMANDS = create_list_validator(_validate_command)
CHECK = TableValidator(
    {"command": _validate_command, "folder": _validate_repo_path, "world": _validate_repo_path}, required=["command"]
)


def _validate_check(value: object, location: KeyPath) -> Fields:
    return CHECK(value, location) if isinstance(value, dict) else {"command": _validate_command(value, location)}


_CHECKS = create_list_validator(_validate_check)
_PROJECT_KEYS = {"path": _validate_repo_path, "stack": _validate_stack, "manager": validate_string}
PROJECT = TableValidator({**_PROJECT_KEYS, "checks": _CHECKS, "allow": _COMMANDS}, required=["stack"])
# What `sayso scan --json` prints may stay in a ledger that was made from it.
_SCAN_KEYS = ("evidence", "members", "entry_points", "check_commands")
LEDGER_PROJECT = TableValidator(_PROJECT_KEYS, required=["stack"], ignored=_SCAN_KEYS)


def _create_project_validator(table: TableValidator) -> Validator:
    def validate(value: object, location: KeyPath) -> Fields:
        fields = table(value, location)
        if fields.get("manager"):
            validate_manager = create_choice_validator(*get_managers(fields["stack"]))
            fields["manager"] = validate_manager(fields["manager"], location.join("manager"))
        return fields

    return validate


ACCEPTANCE = TableValidator(
    {
        "rule": validate_nonempty_string,
        "subject": validate_string,
        "path": _validate_repo_path,
        "reason": validate_nonempty_string,
    },
    required=["rule", "reason"],
)
_ANSWERS = create_mapping_validator(validate_nonempty_string)
RULINGS = TableValidator({"format": validate_count, "accept": create_list_validator(ACCEPTANCE), "answers": _ANSWERS})
POLICY = TableValidator(
    {
        **RULINGS.keys,
        "write_roots": _PATHS,
        "allow": _COMMANDS,
        "unknown": create_choice_validator("record", "ask"),
        "wrappers": _COMMANDS,
        "protected": _PATHS,
        "rejected": _PATHS,
        "budget": validate_count,
        "new_dependencies": create_choice_validator("list", "ask"),
        "auto_apply": validate_boolean,
        "project": create_list_validator(_create_project_validator(PROJECT)),
    }
)
LEDGER = TableValidator(
    {
        "format": validate_count,
        "status": create_choice_validator("pinned", "unpinned", "proposed"),
        "task": validate_string,
        "task_id": validate_string,
        "stack": _validate_stacks,
        "projects": create_list_validator(_create_project_validator(LEDGER_PROJECT)),
        "evidence": create_list_validator(validate_string),
        "rejected_observations": _PATHS,
        "write_roots": _PATHS,
        "allowed_command_prefixes": _COMMANDS,
        "checks": _CHECKS,
        "budget": validate_count,
        "answers": _ANSWERS,
    },
    required=["status"],
    ignored=["$schema", "schema", "ok", "observations", "candidate_stacks", "conflict"],
)
