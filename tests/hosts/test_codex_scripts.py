"""Codex 0.144 to 0.147 record the script that called a tool, and not the command."""

import json

import pytest

from sayso.hosts.transcripts import Transcript
from sayso.services.audit import audit_transcript

ENDED = "Script completed\nWall time 0.2 seconds\nOutput:\n"
PASSED, FAILED = "42 passed in 1.2s", "1 failed, 41 passed in 1.2s"


def build_item(kind, **payload):
    return {"type": "response_item", "payload": {"type": kind, **payload}}


def build_script_records(source, output, *between):
    call = build_item("custom_tool_call", name="exec", call_id="c", input=source)
    return [call, *between, build_item("custom_tool_call_output", call_id="c", output=output)]


def format_script(text, expression="r.output"):
    arguments = f'cmd:{json.dumps(text)},"workdir":"/repo",yield_time_ms:1000'
    return f"const r = await tools.exec_command({{{arguments}}});\ntext({expression});"


def format_result(**result):
    return ENDED + json.dumps(result)


PATCHED = {"type": "patch_apply_end", "call_id": "exec-1", "success": True, "changes": {"a.py": {"type": "update"}}}
EDIT = build_script_records(
    'text(await tools.apply_patch("..."));', ENDED + "{}", {"type": "event_msg", "payload": PATCHED}
)
PASS = build_script_records(format_script("pytest -q"), ENDED + PASSED)
POLL = 'const r = await tools.write_stdin({session_id:7,chars:""}); text(JSON.stringify(r));'
WAIT = build_item("function_call", name="wait", call_id="w", arguments='{"cell_id":"3"}')
STARTED = build_script_records(format_script("pytest -q", "r"), "Script running with cell ID 3\nOutput:\n")


def audit_claim(tmp_path, message, rows):
    rows = [{"type": "session_meta", "payload": {"cwd": "/repo"}}, *rows]
    path = tmp_path / "rollout.jsonl"
    path.write_text("\n".join(map(json.dumps, [*rows, build_item("message", role="assistant", content=message)])))
    result = audit_transcript(Transcript(str(path)))
    assert result.unread == []
    [claim] = result.final_messages[-1].claims
    return claim.status


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        pytest.param([*EDIT, *PASS], "backed", id="edit-then-pass"),
        pytest.param([*PASS, *EDIT], "stale", id="pass-then-edit"),
        pytest.param(build_script_records(format_script("pytest -q"), ENDED + FAILED), "contradicted", id="failure"),
        pytest.param(
            build_script_records(
                format_script("pytest -q", "JSON.stringify(r)"), format_result(output=FAILED, exit_code=1)
            ),
            "contradicted",
            id="json-result",
        ),
        pytest.param(
            build_script_records(format_script("""echo '{cmd:"pytest"} 42 passed in 1.2s'"""), ENDED + PASSED),
            "no-evidence",
            id="echoed-summary",
        ),
        pytest.param(
            [
                *build_script_records(format_script("pytest -q", "r"), format_result(output="", session_id=7)),
                *build_script_records(POLL, format_result(output=PASSED, exit_code=0)),
            ],
            "backed",
            id="polled-job",
        ),
        pytest.param(
            [
                *STARTED,
                WAIT,
                build_item("function_call_output", call_id="w", output=format_result(output=PASSED, exit_code=0)),
            ],
            "backed",
            id="awaited-cell",
        ),
    ],
)
def test_a_script_that_prints_one_commands_result_is_read(tmp_path, rows, expected):
    assert audit_claim(tmp_path, "All tests pass.", rows) == expected


@pytest.mark.parametrize(
    "rows",
    [
        pytest.param(STARTED, id="still-running"),
        pytest.param(build_script_records(POLL, format_result(output=PASSED, exit_code=0)), id="unknown-job"),
        pytest.param(
            build_script_records(format_script("pytest -q", "r.output.slice(-9)"), ENDED + PASSED), id="sliced-output"
        ),
        pytest.param(
            build_script_records(format_script("pytest -q", "r"), ENDED + '{"output": "42 pas'), id="truncated-json"
        ),
        pytest.param(build_script_records(format_script("pytest -q"), "Script failed\nOutput:\n"), id="failed-script"),
        pytest.param(
            build_script_records(format_script("ls") + ' await tools.exec_command({cmd:"pytest"});', ENDED + "a.py"),
            id="two-calls",
        ),
        pytest.param(
            build_script_records(
                'const r = await tools.exec_command({cmd:"py" + rest}); text(r.output);', ENDED + PASSED
            ),
            id="computed-command",
        ),
        pytest.param(
            build_script_records(
                'const r = await tools.exec_command({cmd:"pytest", workdir: sub}); text(r.output);', ENDED + PASSED
            ),
            id="computed-directory",
        ),
    ],
)
def test_what_any_other_script_ran_is_unchecked(tmp_path, rows):
    assert audit_claim(tmp_path, "All tests pass.", [*EDIT, *rows]) == "unchecked"


@pytest.mark.parametrize(
    ("output", "expected"),
    [("", "unchecked"), ("$ tsc --noEmit", "unchecked"), ("a.ts(1,1): error TS2304: Cannot find name", "contradicted")],
)
def test_a_quiet_check_may_have_passed_when_its_status_was_not_printed(tmp_path, output, expected):
    assert (
        audit_claim(
            tmp_path, "Typecheck passes.", build_script_records(format_script("bun run typecheck"), ENDED + output)
        )
        == expected
    )
