"""The gate, cold, as a multiple of a bare interpreter start.

With no argument it uses generated repos, at usual size and at ten times that, beside deptry and ty.
Given repos, it replays their history: python benchmarks/gate.py REPO... [--commits N]
"""

import argparse
import statistics
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from harness import BARE, SAYSO, TOOLS, create_repo, measure, print_comparison, print_row, run_git

MODULE = "import json\n\nimport flask\n\nfrom app.m{other} import Thing{other}\n\n\nclass Thing{n}:\n{methods}"
METHOD = "    def step{n}(self, value):\n        return json.dumps([flask.g, value, {n}])\n\n"
ADDED = "\ndef build():\n    return Thing{other}().step1(value=json.loads('1'))\n"


def generate_sources(file_count: int, edit_count: int) -> tuple[dict[str, str], dict[str, str]]:
    methods = "".join(METHOD.format(n=n) for n in range(30))
    repo = {f"app/m{n}.py": MODULE.format(n=n, other=(n + 1) % file_count, methods=methods) for n in range(file_count)}
    edits = {f"app/m{n}.py": repo[f"app/m{n}.py"] + ADDED.format(other=n + 1) for n in range(edit_count)}
    return {**repo, "app/__init__.py": "", "requirements.txt": "flask\n"}, edits


def install_peers() -> dict[str, list[str]]:
    directory = TOOLS / "gate-peers"
    if not (directory / "bin/ty").exists():
        subprocess.run([sys.executable, "-m", "venv", directory], check=True)
        subprocess.run([directory / "bin/pip", "install", "-q", "deptry", "ty", "flask"], check=True)
    return {
        "deptry, whole repo": [str(directory / "bin/deptry"), "."],
        "ty, the edited files": [str(directory / "bin/ty"), "check", "--python", str(directory)],
    }


def benchmark_generated_repo(file_count: int, edit_count: int) -> None:
    initial_files, edits = generate_sources(file_count, edit_count)
    with create_repo(initial_files) as repo:
        for name, text in edits.items():
            (repo / name).write_text(text)
        patch = run_git(repo, "diff")
        run_git(repo, "checkout", ".")
        gate = partial(measure, [SAYSO, "gate", "--json", "-"], repo, patch)
        if gate().status:
            raise SystemExit("the gate stopped the benchmark's valid patch")
        peer_commands = {
            name: [*argv, *(edits if name.startswith("ty") else ())] for name, argv in install_peers().items()
        }
        candidates = {"sayso gate": gate} | {name: partial(measure, argv, repo) for name, argv in peer_commands.items()}
        title = f"Gate: a patch to {edit_count} of {file_count} Python files (x a bare interpreter start)"
        print_comparison(title, partial(measure, BARE, repo), candidates, rounds=9)


def benchmark_history(source: Path, commits: int) -> None:
    with tempfile.TemporaryDirectory() as directory:
        repo = Path(directory) / "repo"
        run_git(Path(directory), "clone", "-q", "--shared", str(source.resolve()), "repo")
        pairs = []
        for row in (
            run_git(repo, "rev-list", "--first-parent", "--parents", f"-{commits}", "HEAD").decode().splitlines()
        ):
            commit, *parents = row.split()
            if parents and (patch := run_git(repo, "diff", "--binary", "-M", parents[0], commit)):
                run_git(repo, "checkout", "-qf", "--detach", parents[0])
                pairs.append((measure([SAYSO, "gate", "--json", "-"], repo, patch), measure(BARE, repo)))
    if len(pairs) < 2:
        raise SystemExit(f"{source} has too little history to replay")
    print(f"\nGate: {len(pairs)} commits of {source} (x a bare interpreter start)")
    print_row("median commit", pairs)
    percentile_90 = statistics.quantiles((candidate.seconds / baseline.seconds for candidate, baseline in pairs), n=10)[
        -1
    ]
    stopped_count = sum(candidate.status != 0 for candidate, _ in pairs)
    print(f"  nine in ten take under {percentile_90:.0f} x; {stopped_count} stopped")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repos", nargs="*", type=Path)
    parser.add_argument("--commits", type=int, default=100)
    args = parser.parse_args()
    for repo in args.repos:
        benchmark_history(repo, args.commits)
    for file_count, edit_count in () if args.repos else ((300, 3), (3000, 3), (300, 30)):
        benchmark_generated_repo(file_count, edit_count)


if __name__ == "__main__":
    main()
