"""The before-tool hook beside two other guards, on one payload, as multiples of a bare interpreter start."""

import shlex
import shutil
import subprocess
import sys
from functools import partial

from harness import TOOLS, create_repo, print_comparison
from hook_harness import BARE_LINE, USUAL_RECORDS, call_hook, create_shell_payload, install_hooks, measure_hook

ROUNDS = 40
COMMAND = "cd cmd && go test ./... 2>&1 | tail -20"
FILES = {"go.mod": "module example.com/svc\n\ngo 1.22\n", "cmd/main.go": "package main\n\nfunc main() {}\n"}
STOPS = ('"deny"', '"ask"')
PEERS = TOOLS / "peers"
NAH, SAFETY_NET = "nah==0.11.0", "cc-safety-net@2.4.5"


def install_peers() -> dict[str, str]:
    """The lines that their own set-ups put in Claude Code's settings. Each is installed on first use."""
    nah, safety_net = PEERS / "venv/bin/nah", PEERS / "node_modules/.bin/cc-safety-net"
    if not nah.exists():
        subprocess.run([sys.executable, "-m", "venv", PEERS / "venv"], check=True)
        subprocess.run([PEERS / "venv/bin/pip", "install", "--quiet", NAH], check=True)
    lines = {NAH: shlex.join([str(nah), "_claude-hook"])}
    if not shutil.which("npm"):
        print(f"{SAFETY_NET} is left out, as it needs npm")
        return lines
    if not safety_net.exists():
        subprocess.run(["npm", "install", "--prefix", PEERS, "--ignore-scripts", "--silent", SAFETY_NET], check=True)
    return lines | {SAFETY_NET: shlex.join([str(safety_net), "hook", "--coding-cli"])}


def main() -> None:
    extra_files = {f"internal/p{number // 20}/f{number}.go": "package p\n" for number in range(5000)}
    with create_repo(FILES) as typical_repo, create_repo(FILES | extra_files) as large_repo:
        candidates = {
            f"sayso, {USUAL_RECORDS:,} records": (
                typical_repo,
                install_hooks(typical_repo, USUAL_RECORDS)["PreToolUse"],
            ),
            f"sayso, {10 * USUAL_RECORDS:,} records, 5,000 files": (
                large_repo,
                install_hooks(large_repo, 10 * USUAL_RECORDS)["PreToolUse"],
            ),
            **{name: (typical_repo, line) for name, line in install_peers().items()},
        }
        calls = {}
        for name, (repo, line) in candidates.items():
            # A guard that judges nothing would be quick.
            if not any(
                argument in call_hook(repo, line, create_shell_payload(repo, "PreToolUse", "git reset --hard"))
                for argument in STOPS
            ):
                raise SystemExit(f"{name} let `git reset --hard` through")
            calls[name] = partial(measure_hook, repo, line, create_shell_payload(repo, "PreToolUse", COMMAND))
        print_comparison(
            "Before-tool hook, against python -I -S -c pass",
            partial(measure_hook, typical_repo, BARE_LINE),
            calls,
            ROUNDS,
        )


if __name__ == "__main__":
    main()
