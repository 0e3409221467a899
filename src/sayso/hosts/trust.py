"""Read a host's settings in the home directory to determine whether it will run this repository's hooks."""

import os
import re
import tomllib
from collections.abc import Callable
from pathlib import Path

from sayso.documents import parse_settings_json
from sayso.hosts import get_host
from sayso.hosts.launch import LAUNCHER
from sayso.nested import get_nested, get_table
from sayso.text import decode

# For each host: the keys and the value that disable all hooks, and the files that may contain them.
_DISABLING_SETTINGS = {
    "claude": (["disableAllHooks"], True, [".claude/settings.local.json", ".claude/settings.json"]),
    "codex": (["features", "hooks"], False, [".codex/config.toml"]),
    "gemini": (["hooksConfig", "enabled"], False, [".gemini/settings.json"]),
    "copilot": (["disableAllHooks"], True, [".github/copilot/settings.json", ".copilot/settings.json"]),
}


def is_trusted(root: str, name: str) -> bool | None:
    """Return whether the host `name` trusts `root`, or None if that cannot be determined."""
    checks: dict[str, Callable[[str], bool | None]] = {
        "claude": _is_trusted_by_claude,
        "codex": _is_trusted_by_codex,
        "gemini": _is_trusted_by_gemini,
        "copilot": _is_trusted_by_copilot,
        "opencode": lambda _: True,
    }
    return checks[name](root) if name in checks else None


def find_disabling_file(root: str, name: str) -> str:
    """Return the settings file that disables all hooks of the host `name`, or ""."""
    keys, disabling_value, paths = _DISABLING_SETTINGS.get(name, ([], None, []))
    for directory in (root, os.path.expanduser("~")):
        for path in paths:
            if get_nested(_load_settings(f"{directory}/{path}"), *keys) is disabling_value:
                return path if directory == root else f"~/{path}"
    return ""


def _is_trusted_by_claude(root: str) -> bool | None:
    """Never return False, because `claude -p` runs the hooks without showing the trust dialog."""
    projects = get_nested(_load_settings(f"{_get_config_directory('CLAUDE_CONFIG_DIR', '')}/.claude.json"), "projects")
    return any(get_nested(projects, directory, "hasTrustDialogAccepted") for directory in _list_ancestors(root)) or None


def _is_trusted_by_codex(root: str) -> bool:
    config = _load_settings(f"{_get_config_directory('CODEX_HOME', '.codex')}/config.toml")
    host = get_host("codex")
    path = f"{root}/{host.SETTINGS[0]}"
    hooks = get_nested(_load_settings(path), "hooks")
    for event in host.EVENTS:
        groups = get_nested(hooks, event)
        groups = groups if isinstance(groups, list) else []
        snake_case_event = re.sub(r"\B(?=[A-Z])", "_", event).lower()
        keys = [f"{path}:{snake_case_event}:{index}:0" for index, group in enumerate(groups) if LAUNCHER in str(group)]
        states = [get_nested(config, "hooks", "state", key) for key in keys]
        if not any(get_nested(state, "trusted_hash") and get_nested(state, "enabled") is not False for state in states):
            return False
    return bool(get_nested(config, "projects", root, "trust_level") == "trusted")


def _is_trusted_by_gemini(root: str) -> bool:
    rules = get_table(_load_settings(f"{_get_config_directory('GEMINI_CLI_HOME', '')}/.gemini/trustedFolders.json"))
    levels = {os.path.dirname(path) if level == "TRUST_PARENT" else path: level for path, level in rules.items()}
    ancestor_levels = [levels[directory] for directory in _list_ancestors(root) if directory in levels]
    return bool(ancestor_levels) and ancestor_levels[0] != "DO_NOT_TRUST"


def _is_trusted_by_copilot(root: str) -> bool:
    config = _load_settings(f"{_get_config_directory('COPILOT_HOME', '.copilot')}/config.json")
    directories = get_nested(config, "trustedFolders")
    return isinstance(directories, list) and any(directory in directories for directory in _list_ancestors(root))


def _get_config_directory(variable: str, default_name: str) -> str:
    return os.environ.get(variable) or os.path.expanduser(f"~/{default_name}")


def _list_ancestors(directory: str) -> list[str]:
    return [directory, *map(str, Path(directory).parents)]


def _load_settings(path: str) -> object:
    try:
        text = decode(Path(path).read_bytes())
        return tomllib.loads(text) if path.endswith(".toml") else parse_settings_json(text)
    except OSError, ValueError:
        return None
