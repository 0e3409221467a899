"""Functions that call the shell line that `sayso init` installed, as Claude Code does."""

import json
import os
import shlex
import subprocess
from pathlib import Path

from harness import BARE, SAYSO, Sample, measure

from sayso.trace.base_records import CallRecord
from sayso.trace.writer import Writer

USUAL_RECORDS = 1000
BARE_LINE = shlex.join(BARE)


def install_hooks(repo: Path, records: int) -> dict[str, str]:
    """Run `sayso init`, append `records` calls to the trace, and return the shell line of each event."""
    subprocess.run([SAYSO, "init", "--yes", "--host", "claude"], cwd=repo, check=True, capture_output=True)
    with Writer(str(repo)) as writer:
        for number in range(records):
            call = CallRecord(
                host="claude", settings_host="claude", session_id="earlier", tool="Bash", directory=".", state="allowed"
            )
            call.command = f"grep -rn name{number} . | head -20"
            writer.append(call, durable=False)
    hooks = json.loads((repo / ".claude/settings.json").read_text())["hooks"]
    lines = {event: groups[0]["hooks"][0]["command"] for event, groups in hooks.items()}
    call_hook(repo, lines["SessionStart"], create_payload(repo, "SessionStart", source="startup"))
    return lines


def create_payload(repo: Path, event: str, **fields: object) -> bytes:
    common = {"session_id": "now", "cwd": str(repo), "permission_mode": "default", "hook_event_name": event}
    return json.dumps(common | fields).encode()


def create_shell_payload(repo: Path, event: str, command: str, **fields: object) -> bytes:
    return create_payload(repo, event, tool_name="Bash", tool_input={"command": command}, **fields)


def measure_hook(repo: Path, line: str, stdin: bytes = b"") -> Sample:
    sample = measure(["sh", "-c", line], repo, stdin, _create_environment(repo))
    if sample.status:
        raise SystemExit(f"exit status {sample.status} from {line}")
    return sample


def call_hook(repo: Path, line: str, stdin: bytes) -> str:
    process = subprocess.run(
        ["sh", "-c", line], cwd=repo, input=stdin, env=_create_environment(repo), capture_output=True
    )
    return process.stdout.decode()


def _create_environment(repo: Path) -> dict[str, str]:
    """Return an environment with a temporary HOME, because the other guards write logs there."""
    home_directory = repo.parent / "home"
    home_directory.mkdir(exist_ok=True)
    directories = {f"XDG_{kind}_HOME": str(home_directory / kind) for kind in ("CONFIG", "CACHE", "DATA", "STATE")}
    return directories | {"HOME": str(home_directory), "PATH": os.environ["PATH"], "CLAUDE_PROJECT_DIR": str(repo)}
