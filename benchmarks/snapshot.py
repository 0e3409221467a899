"""A content snapshot beside `git status` and in-toto-run. Every side is a whole process, start-up included."""

import shutil
import subprocess
import sys
import time
from pathlib import Path

from harness import Sample, create_repo, measure, print_comparison, print_row, run_git

SIZES = (10_000, 100_000)
FILES_PER_DIRECTORY = 20
SNAPSHOT_CODE = "import sys; from sayso.tree import snapshot; print(snapshot.take_snapshot(sys.argv[1]).digest)"
IN_TOTO_RUN = Path(sys.executable).with_name("in-toto-run")


def populate_repo(repo: Path, file_count: int) -> None:
    """Write the files one at a time, because a child process inherits its parent's peak memory."""
    for number in range(file_count):
        directory = repo / f"package{number // 1000}" / f"part{number // FILES_PER_DIRECTORY}"
        directory.mkdir(parents=True, exist_ok=True)
        (directory / f"module{number}.py").write_text(f"VALUE = {number}\n" * 60)
    time.sleep(1.1)  # Git rehashes any file whose mtime is not older than the index's.
    run_git(repo, "add", "-A")
    run_git(repo, "-c", "gc.auto=0", "commit", "-q", "-m", "files")


def run_benchmark(repo: Path, file_count: int) -> None:
    def measure_status() -> Sample:
        return measure_command(["git", "status", "--porcelain"], repo)

    def measure_warm() -> Sample:
        return measure_command([sys.executable, "-c", SNAPSHOT_CODE, str(repo)], repo)

    def measure_after_edit() -> Sample:
        (repo / "package0/part0/module0.py").write_text(f"VALUE = {time.time_ns()}\n")
        return measure_warm()

    def measure_cold() -> Sample:
        shutil.rmtree(repo / ".sayso")
        return measure_warm()

    candidates = {
        "git status": measure_status,
        "sayso snapshot, warm": measure_warm,
        "sayso snapshot, after one edit": measure_after_edit,
    }
    print_comparison(
        f"Snapshot of {file_count:,} files, as a multiple of git status", measure_status, candidates, rounds=9
    )
    print_row("sayso snapshot, no cache", [(measure_cold(), measure_status()) for _ in range(3)])
    if IN_TOTO_RUN.exists() and shutil.which("openssl"):
        print_row(
            "in-toto-run, materials only", [(measure_in_toto(repo, file_count), measure_status()) for _ in range(3)]
        )


def measure_in_toto(repo: Path, file_count: int) -> Sample:
    key = repo.parent / "key.pem"
    subprocess.run(["openssl", "genpkey", "-algorithm", "ed25519", "-out", key], check=True)
    options = ["-n", "step", "--signing-key", key, "-d", repo.parent, "--exclude", ".git", ".sayso", "-m", "."]
    sample = measure_command([str(argument) for argument in (IN_TOTO_RUN, *options, "--no-command")], repo)
    (link,) = repo.parent.glob("step.*.link")
    with link.open("rb") as lines:
        hashed = sum(line.count(b'"sha256"') for line in lines)
    link.unlink()
    if hashed != file_count:
        raise SystemExit(f"in-toto-run hashed {hashed:,} of {file_count:,} files")
    return sample


def measure_command(argv: list[str], repo: Path) -> Sample:
    sample = measure(argv, repo)
    if sample.status:
        raise SystemExit(f"{argv[0]} exited {sample.status}")
    return sample


def main() -> None:
    for file_count in [int(argument) for argument in sys.argv[1:]] or SIZES:
        with create_repo({}) as repo:
            populate_repo(repo, file_count)
            run_benchmark(repo, file_count)


if __name__ == "__main__":
    main()
