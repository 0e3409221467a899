"""How to start each real host with no account, and what its tools are called."""

import json
from collections.abc import Callable
from typing import NamedTuple

PORT = 8611
URL = f"http://127.0.0.1:{PORT}"
MODULES = "/tools/node_modules"
PROMPT = "Add the feature."


class Program(NamedTuple):
    argv: list[str]
    env: dict[str, str]
    home: dict[str, str]
    shell: Callable[[str], tuple]
    write: Callable[[str, str], tuple]


def _format_add_file_patch(path, text):
    lines = "".join(f"+{line}\n" for line in text.splitlines())
    return "apply_patch", f"*** Begin Patch\n*** Add File: {path}\n{lines}*** End Patch\n"


_CODEX_CONFIG = f"""
model = "gpt-5.5"
model_provider = "script"
model_providers.script = {{ name = "script", base_url = "{URL}/v1", wire_api = "responses" }}
projects."/repo".trust_level = "trusted"
"""
_GEMINI_SETTINGS = {
    "security": {"auth": {"selectedType": "gemini-api-key"}},
    "privacy": {"usageStatisticsEnabled": False},
    "model": {"disableLoopDetection": True},
}
_OPENCODE_PROVIDER = {"npm": "@ai-sdk/openai-compatible", "options": {"baseURL": f"{URL}/v1"}, "models": {"m": {}}}
_OPENCODE_CONFIG = {"model": "script/m", "autoupdate": False, "provider": {"script": _OPENCODE_PROVIDER}}

PROGRAMS = {
    "claude": Program(
        [
            f"{MODULES}/@anthropic-ai/claude-code-linux-x64/claude",
            *("-p", PROMPT, "--permission-mode", "default", "--allowedTools", "Bash,Write,Edit"),
        ],
        {"ANTHROPIC_BASE_URL": URL, "ANTHROPIC_API_KEY": "none", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"},
        {},
        lambda command: ("Bash", {"command": command}),
        lambda path, text: ("Write", {"file_path": f"/repo/{path}", "content": text}),
    ),
    "codex": Program(
        [f"{MODULES}/.bin/codex", "exec", "-s", "danger-full-access", "--dangerously-bypass-hook-trust", PROMPT],
        {},
        {".codex/config.toml": _CODEX_CONFIG},
        lambda command: ("exec_command", {"cmd": command, "login": False}),
        _format_add_file_patch,
    ),
    "gemini": Program(
        [f"{MODULES}/.bin/gemini", "-m", "gemini-2.5-pro", "--approval-mode", "yolo", "-p", PROMPT],
        {"GOOGLE_GEMINI_BASE_URL": URL, "GEMINI_API_KEY": "none", "GEMINI_CLI_TRUST_WORKSPACE": "true"},
        {".gemini/settings.json": json.dumps(_GEMINI_SETTINGS)},
        lambda command: ("run_shell_command", {"command": command}),
        lambda path, text: ("write_file", {"file_path": path, "content": text}),
    ),
    "copilot": Program(
        [f"{MODULES}/@github/copilot-linux-x64/copilot", "--allow-all-tools", "-p", PROMPT],
        {"COPILOT_PROVIDER_BASE_URL": f"{URL}/v1", "COPILOT_OFFLINE": "true", "COPILOT_MODEL": "script"},
        {".copilot/config.json": json.dumps({"trustedFolders": ["/repo"]})},
        lambda command: ("bash", {"command": command, "description": "a step"}),
        lambda path, text: ("create", {"path": f"/repo/{path}", "file_text": text}),
    ),
    "opencode": Program(
        [f"{MODULES}/opencode-linux-x64/bin/opencode", "run", PROMPT],
        {"npm_config_offline": "true"}
        | {f"OPENCODE_DISABLE_{part}": "1" for part in ("MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD")},
        {".config/opencode/opencode.json": json.dumps(_OPENCODE_CONFIG)},
        lambda command: ("bash", {"command": command, "description": "a step"}),
        lambda path, text: ("write", {"filePath": f"/repo/{path}", "content": text}),
    ),
}
