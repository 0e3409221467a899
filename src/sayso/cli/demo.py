"""Take a tour in a throwaway repo. Every verdict shown is a real one, and nothing is left behind.

example:
  sayso demo
"""

import argparse
import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

from sayso.cli.output import should_use_colour
from sayso.cli.tour import INITIAL_FILES, STEPS, Step
from sayso.errors import SaysoError
from sayso.reporters.text import Styler
from sayso.tree.git import run_git


def run(args: argparse.Namespace) -> int:
    with tempfile.TemporaryDirectory(prefix="sayso-demo-") as directory:
        repo = Path(directory).resolve() / "throttle"
        _write_files(repo, INITIAL_FILES)
        # Inside a git hook, these variables would point git at the user's repository.
        for key in [key for key in os.environ if key.startswith("GIT_")]:
            del os.environ[key]
        identity = ("-c", "user.name=demo", "-c", "user.email=demo@example.invalid", "-c", "commit.gpgsign=false")
        for command in (("init", "-q", "--template="), ("add", "-A"), (*identity, "commit", "-qnm", "start")):
            run_git(str(repo), *command)
        for number, step in enumerate(STEPS, 1):
            _run_step(repo, number, step)
    print("\nNow try it in a repo of your own: `sayso check`, then `sayso init`.")
    return 0


def _write_files(repo: Path, files: dict[str, str]) -> None:
    for name, text in files.items():
        (repo / name).parent.mkdir(parents=True, exist_ok=True)
        (repo / name).write_text(text, encoding="utf-8")


def _run_step(repo: Path, number: int, step: Step) -> None:
    stylize = Styler(should_use_colour())
    _write_files(repo, step.files)
    print(f"\n{stylize(f'{number}. {step.caption}', 'bold')}\n{stylize(f'$ sayso {step.command}', 'dim')}", flush=True)
    env = {**os.environ, "PATH": os.pathsep.join((os.path.dirname(sys.executable), os.environ.get("PATH", "")))}
    argv = [sys.executable, "-m", "sayso", *shlex.split(step.command)]
    status = subprocess.run(argv, cwd=repo, env=env, stdin=subprocess.DEVNULL).returncode
    print(stylize(f"(exit status {status})", "dim"))
    if status != step.status:
        raise SaysoError(f"step {number} of the tour should have exited {step.status}; please report this output")
