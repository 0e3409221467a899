"""Payloads captured from the real hosts, in a repo that they knew as /repo."""

import json
from pathlib import Path

from sayso.hosts import detect_host, get_host

DIRECTORY = Path(__file__).parent / "payloads"
SOURCES = ("claude", "codex", "gemini", "copilot", "copilot-via-claude", "opencode")


def load_payloads(source, root="/repo"):
    text = (DIRECTORY / f"{source}.json").read_text().replace('"/repo', f'"{root}')
    # OpenCode's plugin adds the directory.
    return {name: {"cwd": root} | payload for name, payload in json.loads(text).items()}


def decode_payload(source, name, **changes):
    payload = load_payloads(source)[name] | changes
    return get_host(detect_host(payload))(payload)
