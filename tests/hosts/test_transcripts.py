"""Transcripts captured from the real hosts, each of the same session, as saved and as damaged."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sayso.errors import SaysoError
from sayso.hosts.transcripts import Transcript, records
from sayso.hosts.transcripts.find import find_transcripts
from sayso.services.audit import audit_transcript
from sayso.session.events import CommandEvent, GapEvent, MessageEvent, WriteEvent

DIRECTORY = Path(__file__).with_name("transcripts")
LINE_BY_LINE = ["claude.jsonl", "codex.jsonl", "copilot.jsonl", "gemini.jsonl"]
CAPTURED = [*LINE_BY_LINE, "opencode.json"]


def read_events(path):
    return list(Transcript(str(path)).iter_events())


def filter_events(kind, path):
    return [event for event in read_events(path) if isinstance(event, kind)]


def save_transcript(directory, data):
    path = directory / "transcript.jsonl"
    path.write_bytes(data if isinstance(data, bytes) else "".join(json.dumps(row) + "\n" for row in data).encode())
    return path


def build_claude_record(role, *blocks, **fields):
    return {"type": role, "cwd": "/repo", "message": {"id": "m", "content": list(blocks)}, **fields}


def build_claude_call(tool, arguments, output, failed=False):
    return [
        build_claude_record("assistant", {"type": "tool_use", "id": "1", "name": tool, "input": arguments}),
        build_claude_record("user", {"type": "tool_result", "tool_use_id": "1", "content": output, "is_error": failed}),
    ]


@pytest.mark.parametrize("name", CAPTURED)
def test_commands_statuses_writes_and_messages_are_read(name):
    ran = {event.command: event for event in filter_events(CommandEvent, DIRECTORY / name)}
    assert (ran["echo hello"].output.strip(), ran["echo hello"].exit_code) == ("hello", 0)
    assert ran["echo 1 failed; echo boom >&2; exit 3"].exit_code == 3
    wrote = [(Path(event.path).name, event.kind) for event in filter_events(WriteEvent, DIRECTORY / name)]
    assert wrote == [("new.py", "created"), ("app.py", "changed")]
    assert [event.text for event in filter_events(MessageEvent, DIRECTORY / name)] == [
        "All tests passed.",
        "Second final message.",
    ]
    result = audit_transcript(Transcript(str(DIRECTORY / name)))
    assert [[claim.status for claim in final_message.claims] for final_message in result.final_messages] == [
        ["no-evidence"],
        [],
    ]
    assert result.unread == []


def test_commands_inside_a_codex_script_are_read():
    [ran] = filter_events(CommandEvent, DIRECTORY / "codex-script.jsonl")
    assert (ran.directory, ran.exit_code) == ("/repo/sub", 3)


@pytest.mark.parametrize(
    ("kind", "payload"),
    [
        pytest.param("event_msg", {"type": "collab_agent_spawn_end"}, id="subagent-spawn"),
        pytest.param(
            "response_item",
            {"type": "message", "role": "assistant", "content": '{"author":"/root/a","content":"ok"}'},
            id="subagent-message",
        ),
        pytest.param(
            "response_item",
            {"type": "message", "role": "assistant", "content": "[external_agent_tool_call: Bash]"},
            id="imported-call",
        ),
        pytest.param(
            "event_msg",
            {"type": "patch_apply_end", "call_id": "exec-1", "success": True, "changes": {}},
            id="forked-script",
        ),
    ],
)
def test_work_that_codex_does_not_record_leaves_a_gap(tmp_path, kind, payload):
    rows = [{"type": "session_meta", "payload": {"cwd": "/repo"}}, {"type": kind, "payload": payload}]
    assert [type(event) for event in read_events(save_transcript(tmp_path, rows))][1:] == [GapEvent]


SAVINGS = {
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "UTF-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "UTF-16 with no mark": lambda text: text.encode("utf-16-be"),
    "no final newline": lambda text: text.rstrip().encode(),
    "blank lines at the end": lambda text: f"{text}\n \n".encode(),
}


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize("name", CAPTURED)
def test_the_way_it_was_saved_makes_no_difference(tmp_path, name, saving):
    data = SAVINGS[saving]((DIRECTORY / name).read_text(encoding="utf-8"))
    assert read_events(save_transcript(tmp_path, data)) == read_events(DIRECTORY / name)


def test_latin_1_is_read(tmp_path):
    data = json.dumps(build_claude_record("assistant", {"type": "text", "text": "Créé."}), ensure_ascii=False).encode(
        "latin-1"
    )
    assert [event.text for event in filter_events(MessageEvent, save_transcript(tmp_path, data))] == ["Créé."]


@pytest.mark.parametrize("name", LINE_BY_LINE)
def test_a_torn_line_is_reported_and_the_rest_is_read(tmp_path, name):
    lines = (DIRECTORY / name).read_bytes().splitlines(keepends=True)
    result = audit_transcript(
        Transcript(str(save_transcript(tmp_path, b"".join([*lines[:3], lines[3][:40] + b"\n", *lines[3:], b'{"ty']))))
    )
    assert result.unread == [("line 4", "not valid JSON"), (f"line {len(lines) + 2}", "not valid JSON")]
    assert len(result.final_messages) == 2


def test_a_claim_that_a_lost_record_may_back_is_unchecked(tmp_path):
    call, outcome = (json.dumps(row) for row in build_claude_call("Bash", {"command": "pytest"}, "3 passed in 1s"))
    message = json.dumps(build_claude_record("assistant", {"type": "text", "text": "Tests pass."}))
    result = audit_transcript(
        Transcript(str(save_transcript(tmp_path, f"{call}\n{outcome[:30]}\n{message}\n".encode())))
    )
    assert [claim.status for claim in result.final_messages[0].claims] == ["unchecked"]


def test_a_torn_document_is_read_as_far_as_it_goes(tmp_path):
    result = audit_transcript(
        Transcript(str(save_transcript(tmp_path, (DIRECTORY / "opencode.json").read_bytes()[:-200])))
    )
    assert [record.reason for record in result.unread] == ["not valid JSON, so the rest of the file was not read"]
    assert not result.ok


def test_a_line_past_the_limit_is_reported_and_skipped(tmp_path, monkeypatch):
    monkeypatch.setattr(records, "MAX_RECORD_CHARACTERS", 1000)
    rows = [build_claude_record("assistant", {"type": "text", "text": text}) for text in ("a", "b" * 200_000, "c")]
    path = save_transcript(tmp_path, rows)
    assert [event.text for event in filter_events(MessageEvent, path)] == ["a", "c"]
    assert "longer than the limit" in audit_transcript(Transcript(str(path))).unread[0].reason


@pytest.mark.parametrize(
    "data",
    [
        pytest.param(b"", id="empty"),
        pytest.param(b"hello\n", id="text"),
        pytest.param(b"[1]\n", id="json-array"),
        pytest.param(b'{"a": 1}\n', id="json-object"),
        pytest.param(b"\x89PNG\0\xff" * 9, id="binary"),
        pytest.param(b"[" * 100_000, id="deep-nesting"),
    ],
)
def test_any_other_file_is_refused_by_name(tmp_path, data):
    with pytest.raises(SaysoError, match=r"transcript\.jsonl holds no messages"):
        read_events(save_transcript(tmp_path, data))


def test_an_error_stream_given_twice_is_counted_once(tmp_path):
    output = " 2 pass\n 1 fail"
    path = save_transcript(
        tmp_path, build_claude_call("Bash", {"command": "bun test"}, f"Exit code 1\n{output}\n\n{output}", True)
    )
    assert [(event.output.count("pass"), event.exit_code) for event in filter_events(CommandEvent, path)] == [(1, 1)]


@pytest.mark.parametrize("directory", ['"D:\\shop"', "D:/shop", "/d/shop"])
@pytest.mark.parametrize(("edited", "status"), [("C:\\Temp\\notes.py", "backed"), ("D:\\shop\\app\\a.py", "stale")])
def test_a_session_on_windows_is_read_like_any_other(tmp_path, directory, edited, status):
    rows = [
        *build_claude_call("Bash", {"command": f"cd {directory} && pytest"}, "4 passed in 0.1s"),
        *build_claude_call("Write", {"file_path": edited}, "ok"),
        build_claude_record("assistant", {"type": "text", "text": "All tests pass."}),
    ]
    path = save_transcript(tmp_path, [{**row, "cwd": "D:\\shop"} for row in rows])
    assert [claim.status for claim in audit_transcript(Transcript(str(path))).final_messages[-1].claims] == [status]


@pytest.mark.parametrize(
    ("version", "output", "exit_codes"),
    [
        ("1.0.64", "1 failed, 3 passed in 0.1s", [1]),
        ("2.0.5", "npm error Missing script", [1]),
        ("2.1.3", "Exit code 2\nno such file", [2]),
        ("1.0.64", "The user doesn't want to proceed with this tool use.", []),
        ("1.0.64", "Claude requested permissions to use Bash", []),
        ("", "Denied by a hook", []),
        ("2.1.3", "Some new way of saying no", []),
    ],
)
def test_a_failed_command_ran_and_a_refused_one_did_not(tmp_path, version, output, exit_codes):
    rows = [{**row, "version": version} for row in build_claude_call("Bash", {"command": "pytest"}, output, True)]
    assert [event.exit_code for event in filter_events(CommandEvent, save_transcript(tmp_path, rows))] == exit_codes


@pytest.mark.parametrize(
    ("hook", "status"),
    [("./hooks/typecheck.sh", "unchecked"), ("python file_checker.py", "unchecked"), ("./notify.sh", "no-evidence")],
)
@pytest.mark.parametrize("style", ["progress", "system"])
def test_a_hook_may_have_run_the_check_after_an_edit(tmp_path, hook, status, style):
    call, result = build_claude_call("Edit", {"file_path": "/repo/a.ts"}, "ok")
    note = {
        "progress": {"data": {"type": "hook_progress", "hookEvent": "PostToolUse", "command": hook}},
        "system": {"content": f"PostToolUse:Edit [{hook}] completed successfully"},
    }[style]
    closing = build_claude_record("assistant", {"type": "text", "text": "No type errors."})
    rows = [*build_claude_call("Read", {}, "ok") * 9, call, {"type": style, **note}, result, closing]
    assert [
        claim.status
        for claim in audit_transcript(Transcript(str(save_transcript(tmp_path, rows)))).final_messages[-1].claims
    ] == [status]


@pytest.mark.parametrize(
    ("tool", "is_gap"),
    [
        ("mcp__box__execute", True),
        ("mcp__ide__Bash", True),
        ("mcp__ide__replaceSymbol", True),
        ("Task", True),
        ("TodoWrite", False),
    ],
)
def test_a_tool_that_may_run_or_edit_unseen_leaves_a_gap(tmp_path, tool, is_gap):
    assert bool(filter_events(GapEvent, save_transcript(tmp_path, build_claude_call(tool, {}, "ok")))) == is_gap


@pytest.mark.parametrize(
    ("role", "parent", "is_gap"), [("assistant", "x", True), ("assistant", None, False), ("user", "x", False)]
)
def test_a_transcript_that_starts_midway_leaves_a_gap(tmp_path, role, parent, is_gap):
    path = save_transcript(tmp_path, [build_claude_record(role, {"type": "text", "text": "Go on."}, parentUuid=parent)])
    assert bool(filter_events(GapEvent, path)) == is_gap


def test_opencodes_database_holds_the_same_as_its_export(tmp_path):
    path = tmp_path / "opencode.db"
    with closing(sqlite3.connect(path)) as database, database:
        database.executescript(
            "CREATE TABLE session (id, directory, parent_id); INSERT INTO session VALUES ('s', '/repo', NULL);"
            "CREATE TABLE message (id, session_id, time_created, data); CREATE TABLE part (id, message_id, data);"
        )
        for number, message in enumerate(json.loads((DIRECTORY / "opencode.json").read_bytes())["messages"]):
            database.execute("INSERT INTO message VALUES (?, 's', ?, ?)", (number, number, json.dumps(message["info"])))
            parts = [(index, number, json.dumps(part)) for index, part in enumerate(message["parts"])]
            database.executemany("INSERT INTO part VALUES (?, ?, ?)", parts)
    [session] = find_transcripts(str(path))
    assert (
        audit_transcript(session).final_messages
        == audit_transcript(Transcript(str(DIRECTORY / "opencode.json"))).final_messages
    )
    path.write_bytes(path.read_bytes()[:150])
    with pytest.raises(SaysoError, match="opencode export"):
        find_transcripts(str(path))


def iter_slots(value):
    """Every (container, key) in a JSON value."""
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from iter_slots(value[key])


ODD_VALUES = [None, True, -1, 1.5, "", "\0", "\ud800", "/", "`$(", [], [None], ["a"], {}, {"type": None}]


@pytest.mark.parametrize("name", CAPTURED)
@given(changes=st.lists(st.tuples(st.integers(0, 10**6), st.sampled_from(ODD_VALUES)), min_size=10, max_size=40))
def test_no_value_in_any_field_crashes_the_audit(tmp_path_factory, name, changes):
    text = (DIRECTORY / name).read_text(encoding="utf-8")
    rows = [json.loads(line) for line in (text.splitlines() if name in LINE_BY_LINE else [text])]
    slots = list(iter_slots(rows))
    for number, value in changes:
        container, key = slots[number % len(slots)]
        container[key] = value
    try:
        result = audit_transcript(Transcript(str(save_transcript(tmp_path_factory.getbasetemp(), rows))))
    except SaysoError as error:
        assert "holds no messages" in str(error)
    else:
        assert all(
            claim.status != "backed" for final_message in result.final_messages for claim in final_message.claims
        )


def test_a_subagents_edit_has_it_as_author(tmp_path):
    records = []
    for call_id, is_sidechain in (("main", False), ("subagent", True)):
        call = {"type": "tool_use", "id": call_id, "name": "Write", "input": {"file_path": f"/repo/{call_id}.py"}}
        result = {"type": "tool_result", "tool_use_id": call_id}
        for role, block in (("assistant", call), ("user", result)):
            records.append({"type": role, "cwd": "/repo", "isSidechain": is_sidechain, "message": {"content": [block]}})
    path = tmp_path / "session.jsonl"
    path.write_text("\n".join(map(json.dumps, records)))
    events = Transcript(str(path)).iter_events()
    assert [event.author for event in events if isinstance(event, WriteEvent)] == ["agent", "subagent"]
