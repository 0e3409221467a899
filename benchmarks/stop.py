"""The stop gate and the after-tool hook, at usual size and ten times that, as multiples of a bare interpreter start."""

from functools import partial

from harness import create_repo, print_comparison
from hook_harness import (
    BARE_LINE,
    USUAL_RECORDS,
    call_hook,
    create_payload,
    create_shell_payload,
    install_hooks,
    measure_hook,
)

ROUNDS = 10
USUAL_FILES, USUAL_EDITS = 300, 3
CHECK = "python3 -m pytest -q"
MODULE = "import json\n\n\ndef load(text):\n    return json.loads(text)\n"
ADDED = "\n\ndef checked(text):\n    from shop.p0.m0 import load\n\n    return load(text) or {}\n"


def run_benchmark(scale: int) -> None:
    modules = [f"shop/p{number // 20}/m{number}.py" for number in range(USUAL_FILES * scale)]
    files = dict.fromkeys(modules, MODULE) | {"requirements.txt": "pytest\n", "tests/test_a.py": "def test_a(): pass\n"}
    edited = modules[1 : 1 + USUAL_EDITS * scale]
    with create_repo(files) as unchanged_repo, create_repo(files) as edited_repo:
        lines = install_hooks(unchanged_repo, USUAL_RECORDS * scale)
        install_hooks(edited_repo, USUAL_RECORDS * scale)
        for path in edited:
            (edited_repo / path).write_text(MODULE + ADDED)
        edit = create_payload(
            edited_repo, "PostToolUse", tool_name="Edit", tool_input={"file_path": edited[0]}, tool_response={}
        )
        read = create_shell_payload(edited_repo, "PostToolUse", "ls shop", tool_response={"stdout": "p0"})
        tests = create_shell_payload(edited_repo, "PostToolUse", CHECK, tool_response={"stdout": "1 passed in 0.01s"})
        stop_payload = create_payload(
            edited_repo, "Stop", last_assistant_message=f"I changed `{edited[0]}`. All tests pass."
        )
        for call in (read, edit, tests):
            call_hook(edited_repo, lines["PreToolUse"], call.replace(b"PostToolUse", b"PreToolUse"))
            call_hook(edited_repo, lines["PostToolUse"], call)
        if "GREEN" not in (stop_reply := call_hook(edited_repo, lines["Stop"], stop_payload)):
            raise SystemExit(f"the stop was not green: {stop_reply}")
        candidates = {
            "stop: no change, no claim": (
                unchanged_repo,
                lines["Stop"],
                create_payload(unchanged_repo, "Stop", last_assistant_message="See m1."),
            ),
            f"stop: {len(edited)} files changed, 2 claims": (edited_repo, lines["Stop"], stop_payload),
            "after a read": (edited_repo, lines["PostToolUse"], read),
            "after an edit": (edited_repo, lines["PostToolUse"], edit),
            "after a test run": (edited_repo, lines["PostToolUse"], tests),
        }
        title = (
            f"Other hooks, {len(modules):,} files and {USUAL_RECORDS * scale:,} records, against python -I -S -c pass"
        )
        calls = {name: partial(measure_hook, *candidate) for name, candidate in candidates.items()}
        print_comparison(title, partial(measure_hook, unchanged_repo, BARE_LINE), calls, ROUNDS)


if __name__ == "__main__":
    run_benchmark(1)
    run_benchmark(10)
