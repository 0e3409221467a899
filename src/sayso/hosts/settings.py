"""Add sayso's hooks to the text of a host's settings file, or remove them, preserving everything else."""

import json
import re
from pathlib import Path
from typing import Any

from sayso.documents import parse_settings_json
from sayso.hosts import jsonedit
from sayso.hosts.base import Host
from sayso.hosts.launch import LAUNCHER, build_hook_command

# The whole command must be sayso's. One that also runs something else, or only mentions sayso, is the user's.
_SAYSO_COMMAND = re.compile(rf"(sh -c ')?set -- \w+ [\w-]+; .*exec {LAUNCHER} .*; exit 0'?|exec {LAUNCHER}( [\w-]+)+")


def add_hooks(host: type[Host], text: str) -> str:
    """Return `text` with the hooks of `host`. Raise ValueError if it cannot be changed safely."""
    if _is_plugin(host):
        if text.strip() and not has_hooks(host, text):
            raise ValueError("it is not sayso's plugin")
        return _render_plugin(host)
    text = text if text.strip() else "{}\n"
    commands = {event: build_hook_command(host, hook_event) for event, hook_event in host.EVENTS.items()}
    expected_entries = {event: host.create_entry(event, command) for event, command in commands.items()}
    # Entries that are already correct keep their index, because Codex trusts a hook by its index.
    text = _remove_entries(text, keep=expected_entries)
    required_settings: dict[str, object] = host.REQUIRED_SETTINGS | {"hooks": {}}
    for key, value in required_settings.items():
        if key not in parse_settings_json(text):
            text = jsonedit.insert_value(text, (), value, key)
    for event, entry in expected_entries.items():
        entries = _parse_hooks(text).get(event)
        if entries is None:
            text = jsonedit.insert_value(text, ("hooks",), [entry], event)
        elif entry not in entries:
            text = jsonedit.insert_value(text, ("hooks", event), entry)
    return text


def remove_hooks(host: type[Host], text: str) -> str | None:
    """Return `text` without sayso's hooks, or None if it contains nothing else."""
    if not has_hooks(host, text):
        return text
    if _is_plugin(host):
        return None
    text = _remove_entries(text, keep={})
    is_bare = "".join(text.split()) == "".join(json.dumps(host.REQUIRED_SETTINGS).split())
    return None if is_bare else text


def has_hooks(host: type[Host], text: str) -> bool:
    if LAUNCHER not in text:
        return False
    if _is_plugin(host):
        return f"exec {LAUNCHER} " in text
    return _find_sayso_hook(text, keep={}) is not None


def _is_plugin(host: type[Host]) -> bool:
    return host.SETTINGS[0].endswith(".js")


def _render_plugin(host: type[Host]) -> str:
    commands = {hook_event: build_hook_command(host, hook_event) for hook_event in host.EVENTS.values()}
    seconds = {hook_event: host.get_timeout(event) for event, hook_event in host.EVENTS.items()}
    source = Path(__file__).with_name("opencode.js").read_text(encoding="utf-8")
    return source.replace("__LAUNCH__", json.dumps(commands, indent=2)).replace("__SECONDS__", json.dumps(seconds))


def _parse_hooks(text: str) -> dict[str, Any]:
    settings = parse_settings_json(text)
    hooks = settings.get("hooks", {}) if isinstance(settings, dict) else None
    if not isinstance(hooks, dict):
        raise ValueError('it should be an object, with an object under "hooks"')
    return hooks


def _remove_entries(text: str, keep: dict[str, Any]) -> str:
    while path := _find_sayso_hook(text, keep):
        text = jsonedit.remove_value(text, path)
    return text


def _find_sayso_hook(text: str, keep: dict[str, Any]) -> jsonedit.KeyPath | None:
    """Return the path of the first sayso hook that is not in `keep`, or of its outermost otherwise empty container."""
    hooks = _parse_hooks(text)
    for event, entries in hooks.items():
        if event in keep and not isinstance(entries, list):
            raise ValueError(f'"{event}" under "hooks" should be a list')
        for entry_index, entry in enumerate(_get_items(entries)):
            if not isinstance(entry, dict) or (entry == keep.get(event) and entries.index(entry) == entry_index):
                continue
            group = _get_items(entry.get("hooks", [entry]))
            hook_index = next((index for index, hook in enumerate(group) if _is_sayso_hook(hook)), None)
            if hook_index is None:
                continue
            if len(group) > 1:
                return "hooks", event, entry_index, "hooks", hook_index
            if len(entries) > 1:
                return "hooks", event, entry_index
            return ("hooks", event) if len(hooks) > 1 else ("hooks",)
    return None


def _get_items(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def _is_sayso_hook(hook: object) -> bool:
    return isinstance(hook, dict) and bool(_SAYSO_COMMAND.fullmatch(str(hook.get("command") or hook.get("bash"))))
