import json
import shutil
import threading

import pytest

from sayso.errors import SaysoError
from sayso.hosts import detect_host
from sayso.hosts.cursor import Cursor
from sayso.hosts.tools import parse_action
from tests.hosts.captured import DIRECTORY, SOURCES, decode_payload, load_payloads


@pytest.mark.parametrize("source", SOURCES)
def test_the_host_is_detected_from_the_payload_whatever_settings_ran_the_hook(source):
    used = {name: payload for name, payload in load_payloads(source).items() if decode_payload(source, name).hook_event}
    assert len(used) >= 12
    assert {detect_host(payload, "claude") for payload in used.values()} == {source.partition("-")[0]}


@pytest.mark.parametrize("source", SOURCES)
def test_each_host_event_maps_to_a_hook_event(source):
    hook_events = {
        "start": ("sessionstart", "session.created"),
        "prompt": ("userpromptsubmit", "userpromptsubmitted", "beforeagent"),
        "before": ("pretooluse", "beforetool", "tool.execute.before"),
        "after": ("posttooluse", "posttoolusefailure", "aftertool", "tool.execute.after"),
        "stop": ("stop", "afteragent", "agentstop", "session.idle"),
    }
    by_event = {event: hook_event for hook_event, events in hook_events.items() for event in events}
    for name in load_payloads(source):
        hook_event = "after" if "task-notification" in name else by_event.get(name.partition("-")[0].lower(), "")
        assert decode_payload(source, name).hook_event == hook_event, name


@pytest.mark.parametrize(
    ("source", "name", "expected"),
    [
        ("claude", "PreToolUse-Bash-subdir", ("/repo/sub", "pwd")),
        ("claude", "PreToolUse-Write", ("/repo/new.py",)),
        ("claude", "PreToolUse-Edit", ("/repo/app.py",)),
        ("claude", "PreToolUse-NotebookEdit", ("/repo/n.ipynb",)),
        ("claude", "PreToolUse-Read", None),
        ("claude", "PreToolUse-mcp__demo__echo", None),
        ("codex", "PreToolUse-Bash-subdir", ("/repo/sub", "pwd")),
        ("codex", "PreToolUse-apply_patch", ("/repo/new.py",)),
        ("codex", "PreToolUse-apply_patch-update", ("/repo/app.py",)),
        ("codex", "PreToolUse-apply_patch-from-shell", ("/repo/viashell.py",)),
        ("gemini", "BeforeTool-run_shell_command-subdir", ("/repo/sub", "pwd")),
        ("gemini", "BeforeTool-write_file-relative-path", ("/repo/rel.py",)),
        ("gemini", "BeforeTool-replace", ("/repo/app.py",)),
        ("gemini", "BeforeTool-read_file", None),
        ("copilot", "preToolUse-bash", ("/repo", "echo hello")),
        ("copilot", "preToolUse-create", ("/repo/new.py",)),
        ("copilot", "preToolUse-apply_patch", ("/repo/p.py",)),
        ("copilot", "preToolUse-view", None),
        ("copilot-via-claude", "PreToolUse-Edit", ("/repo/app.py",)),
        ("opencode", "tool.execute.before-bash-subdir", ("/repo/sub", "pwd")),
        ("opencode", "tool.execute.before-edit", ("/repo/app.py",)),
        ("opencode", "tool.execute.before-apply_patch", ("/repo/p.py",)),
        ("opencode", "tool.execute.after-write", ("/repo/new.py",)),
    ],
)
def test_the_action_is_a_command_in_a_directory_or_some_paths(source, name, expected):
    action = decode_payload(source, name).get_action()
    assert (action and (action.paths or (action.cwd, action.command))) == expected


def test_a_patch_names_every_file_and_both_ends_of_a_move_but_not_its_context():
    patch = (
        "*** Begin Patch\r\n  *** Delete File: old.py\r\n*** Update File: a b.py\n*** Move to: ../c.py\n@@\n"
        " *** Add File: context.py\n+*** Add File: content.py\n*** Add File: /etc/x\n+x\n*** End Patch"
    )
    assert parse_action("apply_patch", patch, "/r/s").paths == ("/r/s/old.py", "/r/s/a b.py", "/r/c.py", "/etc/x")


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        pytest.param("Bash", {}, id="no-command"),
        pytest.param("Bash", {"command": 5}, id="non-string-command"),
        pytest.param("Write", {"to": "x"}, id="no-path"),
    ],
)
def test_a_shell_or_editor_that_cannot_be_read_is_an_error(tool, arguments):
    with pytest.raises(SaysoError, match=tool):
        parse_action(tool, arguments, "/repo")


def test_a_file_servers_write_is_an_edit_and_a_remote_one_is_not():
    assert parse_action("mcp__files__write_file", {"path": "/repo/a"}, "/repo").paths == ("/repo/a",)
    assert parse_action("mcp__files__read_file", {"path": "/repo/a"}, "/repo") is None
    assert parse_action("mcp__forge__delete_file", {"path": "docs/a"}, "/repo") is None


def test_the_agents_own_notes_are_no_edit_but_its_settings_are():
    def decode_action(path):
        return decode_payload("claude", "PreToolUse-Write", tool_input={"file_path": path}).get_action()

    assert decode_action("~/.claude/plans/idea.md") is None
    assert decode_action("~/.claude/plans/../settings.json") is not None


@pytest.mark.parametrize(
    ("source", "name", "state", "exit_code", "output"),
    [
        ("claude", "PostToolUse-Bash", "applied", 0, "hello"),
        ("claude", "PostToolUseFailure-Bash-exit3", "applied", 3, "1 failed\nboom"),
        ("claude", "PostToolUse-Bash-grep-nomatch", "applied", None, ""),
        ("claude", "PostToolUse-Bash-background", "background", None, ""),
        ("claude", "PostToolUse-Bash-timeout", "background", None, ""),
        ("claude", "UserPromptSubmit-task-notification", "applied", 4, ""),
        ("codex", "PostToolUse-Bash", "applied", None, "hello"),
        ("gemini", "AfterTool-run_shell_command", "applied", 0, "hello"),
        ("gemini", "AfterTool-run_shell_command-exit3", "applied", 3, "1 failed\nboom"),
        ("gemini", "AfterTool-run_shell_command-lookalike-exit2", "applied", 2, "Exit Code: 0"),
        ("gemini", "AfterTool-run_shell_command-background", "background", None, ""),
        ("gemini", "AfterTool-replace-nomatch", "failed", None, ""),
        ("copilot", "postToolUse-bash", "applied", 0, "hello"),
        ("copilot", "postToolUse-bash-exit3", "applied", 3, "1 failed\nboom"),
        ("copilot", "postToolUse-bash-background", "background", None, ""),
        ("copilot", "postToolUse-read_bash", "applied", 4, ""),
        ("copilot", "postToolUseFailure-edit-nomatch", "failed", None, ""),
        ("copilot-via-claude", "PostToolUse-Bash-exit3", "applied", 3, "1 failed\nboom"),
        ("opencode", "tool.execute.after-bash", "applied", 0, "hello"),
        ("opencode", "tool.execute.after-bash-exit3", "applied", 3, "1 failed\nboom"),
        ("opencode", "tool.execute.after-bash-timeout", "failed", None, ""),
    ],
)
def test_the_exit_status_is_known_only_where_the_host_gives_it(source, name, state, exit_code, output):
    [result] = decode_payload(source, name).get_results()
    assert (result.state, result.exit_code, result.output.strip()) == (state, exit_code, output)


@pytest.mark.parametrize(("name", "exit_code"), [("PostToolUse-Bash", 0), ("PostToolUse-Bash-exit3", 3)])
def test_codex_keeps_the_status_in_its_transcript(name, exit_code):
    [result] = decode_payload("codex", name, transcript_path=str(DIRECTORY / "codex-transcript.jsonl")).get_results()
    assert result.exit_code == exit_code


def test_a_prompt_that_only_quotes_a_notice_ends_no_job():
    notice = load_payloads("claude")["UserPromptSubmit-task-notification"]["prompt"]
    assert decode_payload("claude", "UserPromptSubmit", prompt=f"What is this? {notice}").hook_event == "prompt"


def test_copilots_final_message_is_the_last_one_before_this_hook_started():
    path = str(DIRECTORY / "copilot-transcript.jsonl")
    assert decode_payload("copilot", "agentStop", transcriptPath=path).get_final_message() == "All tests passed."
    delayed_record = decode_payload(
        "copilot-via-claude", "Stop", transcript_path=path, timestamp="2026-12-25T03:41:40.222Z"
    )
    assert delayed_record.get_final_message() == "Second final message."
    assert decode_payload("copilot", "agentStop").get_final_message() is None


def test_copilots_transcript_is_waited_for_when_it_does_not_exist_yet(tmp_path):
    path = tmp_path / "events.jsonl"
    writer = threading.Timer(0.05, shutil.copy, (DIRECTORY / "copilot-transcript.jsonl", path))
    writer.start()
    assert decode_payload("copilot", "agentStop", transcriptPath=str(path)).get_final_message() == "All tests passed."
    writer.join()


def test_geminis_final_message_omits_intermediate_messages(tmp_path):
    (tmp_path / "chat").write_text(json.dumps({"type": "gemini", "content": "Not run."}) + "\n")
    host = decode_payload("gemini", "AfterAgent", transcript_path=str(tmp_path / "chat"))
    assert host.strip_intermediate_text("Tests pass, one more edit.\nNot run.") == "Not run."
    assert host.strip_intermediate_text("The transcript lags.") == "The transcript lags."


def test_cursor_as_its_docs_describe_it():
    payload = {
        "conversation_id": "c1",
        "hook_event_name": "postToolUse",
        "workspace_roots": ["/repo"],
        "tool_name": "Shell",
        "tool_input": {"command": "make", "working_directory": "api"},
        "tool_output": '{"exitCode": 2, "stdout": "no"}',
    }
    host = Cursor(payload)
    assert (detect_host(payload, "claude"), host.get_action().cwd, host.get_results()[0].exit_code) == (
        "cursor",
        "/repo/api",
        2,
    )
