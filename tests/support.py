"""Real throwaway repos, and sayso called on them."""

import contextlib
import io
import json
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple
from unittest import mock

from sayso.cli.main import main


class Result(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def stops(self):
        """(rule, subject) of each C or D finding."""
        return [(f["rule"], f["subject"]) for f in self.json["findings"] if f["leaf"] in "CD"]


class Repo:
    def __init__(self, path: Path, files=None):
        self.path = path
        self.root = str(path)
        path.mkdir(parents=True)
        self.run_git("init", "-q", "-b", "main", "--template=")
        self.write(files or {})
        self.commit()

    def run_git(self, *args):
        process = subprocess.run(["git", *args], cwd=self.path, check=True, capture_output=True)
        return process.stdout.decode(errors="surrogateescape")

    def write(self, files):
        """Write each text or bytes; None deletes the file."""
        for name, content in files.items():
            path = self.path / name
            if content is None:
                path.unlink()
            else:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content.encode() if isinstance(content, str) else content)

    def commit(self, message="work"):
        self.run_git("add", "-A")
        self.run_git("commit", "-q", "--allow-empty", "-m", message)

    def create_patch(self, files):
        """The patch that would make these edits. Leaves the tree at HEAD."""
        self.write(files)
        self.run_git("add", "-Af", "--", ".", ":!.sayso")
        patch = self.run_git("diff", "--cached", "--binary", "-M", "HEAD")
        self.run_git("reset", "-q", "--hard")
        return patch

    def run_gate(self, files):
        return self.run_sayso("gate", "--json", "-", stdin=self.create_patch(files))

    def run_sayso(self, *args, stdin="", directory="."):
        """Call sayso in this process, which is quick. Use `spawn_sayso` where a real process matters."""
        data = stdin.encode(errors="surrogateescape") if isinstance(stdin, str) else stdin
        out, err = (io.TextIOWrapper(io.BytesIO(), encoding="utf-8", write_through=True) for _ in range(2))
        with (
            contextlib.chdir(self.path / directory),
            mock.patch.multiple(sys, stdin=io.TextIOWrapper(io.BytesIO(data)), stdout=out, stderr=err),
        ):
            code = main(list(args))
        return Result(code, *(stream.buffer.getvalue().decode(errors="replace") for stream in (out, err)))

    def spawn_sayso(self, *args, stdin="", directory="."):
        command = [sys.executable, "-m", "sayso", *args]
        process = subprocess.run(command, cwd=self.path / directory, input=stdin, capture_output=True, text=True)
        return Result(process.returncode, process.stdout, process.stderr)


def shift_clock(seconds):
    """Return a context in which `time.time` is `seconds` ahead. File times still follow the real clock."""
    get_real_time = time.time
    return mock.patch("time.time", lambda: get_real_time() + seconds)
