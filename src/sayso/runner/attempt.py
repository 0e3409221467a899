"""Store one attempt to run a command: a verdict file, and a start and an end record in the trace."""

import hashlib
import os
import re
import time
from itertools import groupby
from pathlib import Path
from typing import cast

from sayso.config.document import encode_json, read_document
from sayso.errors import SaysoError
from sayso.runner.verdict import RunVerdict, create_unfinished_verdict
from sayso.state import STATE_DIRECTORY, ensure_state_directory, write_atomically
from sayso.trace.records import RunRecord
from sayso.trace.repair import restart_if_damaged
from sayso.trace.writer import append_record

MAX_VERDICT_FILES = 200
RUNS_DIRECTORY = f"{STATE_DIRECTORY}/runs"
_EXCERPT_LINES = 40


def write_verdict(path: str, verdict: RunVerdict) -> str:
    """Write `verdict` to `path`, and return the SHA-256 of the file."""
    data = encode_json(verdict)
    write_atomically(path, data)
    return hashlib.sha256(data).hexdigest()


class Attempt:
    """The constructor writes a failing verdict file, so that even a crash leaves a record."""

    def __init__(self, root: str) -> None:
        self.root = root
        self.record_number = 0  # of its latest record in the trace
        self._start_time = time.time()
        self.verdict = create_unfinished_verdict(self._start_time)
        self.id = self.verdict["id"]
        directory = ensure_state_directory(root, "runs")
        self._path = f"{directory}/{self.id}.json"
        write_verdict(self._path, self.verdict)
        for name in sorted(os.listdir(directory))[:-MAX_VERDICT_FILES]:
            Path(directory, name).unlink(missing_ok=True)
        restart_if_damaged(root)

    def append_record(self, record: RunRecord) -> None:
        record.attempt_id, record.state = self.id, self.verdict["state"]
        record.start_time = round(self._start_time, 3)
        self.record_number = append_record(self.root, record)

    def finish(self, record: RunRecord) -> None:
        record.problem, record.verdict_hash = self.verdict["reason"], write_verdict(self._path, self.verdict)
        self.append_record(record)


def read_verdict(root: str, record: RunRecord) -> RunVerdict:
    """Read the verdict file of a `run` record, and verify it against the hash in the record."""
    name = f"{RUNS_DIRECTORY}/{os.path.basename(record.attempt_id)}.json"
    try:
        data = Path(root, name).read_bytes()
    except OSError as error:
        raise SaysoError(f"{name} is no longer kept ({error.strerror}); run it again") from error
    verdict = read_document(name, data, version_key="schema")
    if hashlib.sha256(data).hexdigest() != record.verdict_hash:
        raise SaysoError(f"{name} is not the file that {record.location} recorded; run it again")
    return cast(RunVerdict, verdict)


def get_output_tail(verdict: RunVerdict) -> str:
    """Return the last lines of output and the mismatch diffs. The stream with more errors gets more of the lines."""
    tails = [stream["tail"] if stream else "" for stream in (verdict["stdout"], verdict["stderr"])]
    tails.sort(key=lambda tail: len(re.findall(r"(?i)fail|error|assert|panic", tail)))
    secondary, primary = ([line[:300] for line, _ in groupby(tail.splitlines()) if line.strip()] for tail in tails)
    secondary = secondary[-max(_EXCERPT_LINES // 8, _EXCERPT_LINES - len(primary)) :]
    primary = primary[len(secondary) - _EXCERPT_LINES :]
    diffs = [mismatch["diff"] for mismatch in verdict["mismatches"] if mismatch["diff"]]
    return "\n".join([*secondary, *primary, *diffs])
