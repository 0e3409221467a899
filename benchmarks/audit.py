"""`sayso audit` on a 10 MB and a 100 MB transcript, as a multiple of parsing the same lines as JSON."""

import json
import sys
from collections.abc import Iterator
from functools import partial
from itertools import count
from pathlib import Path

from harness import SAYSO, Sample, create_repo, measure, print_comparison

SIZES_MB = (10, 100)
MEMORY_LIMIT_MIB = 150
PARSE = "import json, sys\nfor line in open(sys.argv[1]): json.loads(line)"
SOURCE = "def load(text):\n    return json.loads(text)\n\n" * 250
TESTS = "tests/test_shop.py::test_total PASSED\n" * 42 + "42 passed in 1.20s\n"


def format_record(role: str, block: dict[str, object]) -> str:
    return json.dumps({"type": role, "cwd": "/repo", "message": {"role": role, "content": [block]}}) + "\n"


def generate_turn(number: int) -> Iterator[str]:
    """Yield the records of four reads, a search, an edit, two checks, a commit and a message with five claims."""
    path = f"shop/m{number}.py"
    calls = [
        *[("Read", {"file_path": f"/repo/{path}"}, SOURCE)] * 4,
        ("Bash", {"command": f"grep -rn load{number} shop | head -20"}, SOURCE[:2000]),
        ("Edit", {"file_path": f"/repo/{path}", "old_string": "load", "new_string": "read"}, "Updated."),
        ("Bash", {"command": "pytest -v 2>&1 | tail -50"}, TESTS),
        ("Bash", {"command": f"ruff check . && git commit -am 'Step {number}'"}, f"[main {number:07x}] Step"),
    ]
    yield format_record("user", {"type": "text", "text": "Go on."})
    for tool, arguments, output in calls:
        yield format_record("assistant", {"type": "tool_use", "id": "call", "name": tool, "input": arguments})
        yield format_record("user", {"type": "tool_result", "tool_use_id": "call", "content": output})
    message = f"Updated `{path}`, and only `{path}` changed.\n\n- All 42 tests pass\n- Ruff is clean\n\nCommitted."
    yield format_record("assistant", {"type": "text", "text": message})


def write_transcript(path: Path, megabytes: int) -> None:
    with path.open("w") as file:
        for number in count():
            if file.tell() >= megabytes * 10**6:
                return
            file.writelines(generate_turn(number))


def measure_audit(path: Path) -> Sample:
    sample = measure([SAYSO, "audit", "--json", str(path)], path.parent)
    if sample.status or sample.peak_mib > MEMORY_LIMIT_MIB:
        raise SystemExit(f"the audit exited {sample.status} and took {sample.peak_mib:.0f} MiB")
    return sample


if __name__ == "__main__":
    for size in [int(word) for word in sys.argv[1:]] or SIZES_MB:
        with create_repo({}) as repo:
            transcript = repo / "transcript.jsonl"
            write_transcript(transcript, size)
            parsed = partial(measure, [sys.executable, "-c", PARSE, str(transcript)], repo)
            sides = {"json.loads of each line": parsed, "sayso audit": partial(measure_audit, transcript)}
            print_comparison(f"Audit of a {size} MB transcript, as a multiple of parsing it", parsed, sides, rounds=2)
