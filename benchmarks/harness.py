"""Timing for every benchmark: alternating rounds, reported as ratios, so that load affects all sides alike."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

BARE = [sys.executable, "-I", "-S", "-c", "pass"]
SAYSO = str(Path(sys.executable).with_name("sayso"))
TOOLS = Path(__file__).resolve().parent.parent / ".tools"


class Sample(NamedTuple):
    seconds: float
    peak_mib: float
    status: int


def measure(argv: Sequence[str], cwd: Path, stdin: bytes = b"", env: Mapping[str, str] | None = None) -> Sample:
    environment = {**os.environ, **(env or {})}
    environment.pop("PYTHONDONTWRITEBYTECODE", None)
    with tempfile.TemporaryFile() as stdin_file:
        stdin_file.write(stdin)
        stdin_file.seek(0)
        started = time.perf_counter()
        devnull = subprocess.DEVNULL
        process = subprocess.Popen(argv, cwd=cwd, env=environment, stdin=stdin_file, stdout=devnull, stderr=devnull)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
    process.returncode = os.waitstatus_to_exitcode(status)
    return Sample(seconds, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10), process.returncode)


def print_comparison(
    title: str, baseline: Callable[[], Sample], candidates: Mapping[str, Callable[[], Sample]], rounds: int
) -> None:
    """Print each side's median time as a multiple of `unit`, which runs right after it every time."""
    pairs: dict[str, list[tuple[Sample, Sample]]] = {name: [] for name in candidates}
    for _ in range(rounds + 1):
        for name, candidate in candidates.items():
            pairs[name].append((candidate(), baseline()))
    print(f"\n{title}")
    for name, samples in pairs.items():
        print_row(name, samples[1:])  # The first round warms the caches.


def print_row(name: str, pairs: Sequence[tuple[Sample, Sample]]) -> None:
    ratio = statistics.median(candidate.seconds / baseline.seconds for candidate, baseline in pairs)
    milliseconds = statistics.median(candidate.seconds for candidate, _ in pairs) * 1000
    peak = max(candidate.peak_mib for candidate, _ in pairs)
    print(f"  {name:<46} {ratio:7.2f} x {milliseconds:9.1f} ms {peak:6.0f} MiB", flush=True)


def run_git(repo: Path, *args: str) -> bytes:
    identity = ["-c", "user.name=bench", "-c", "user.email=bench@example.invalid", "-c", "commit.gpgsign=false"]
    return subprocess.run(["git", *identity, *args], cwd=repo, check=True, capture_output=True).stdout


@contextmanager
def create_repo(files: Mapping[str, str]) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as directory:
        repo = Path(directory).resolve() / "repo"
        repo.mkdir()
        for name, text in files.items():
            (repo / name).parent.mkdir(parents=True, exist_ok=True)
            (repo / name).write_text(text)
        run_git(repo, "init", "-q")
        run_git(repo, "add", "-A")
        run_git(repo, "-c", "gc.auto=0", "commit", "-q", "--allow-empty", "-m", "start")
        yield repo
