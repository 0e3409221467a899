import re
import shutil
from pathlib import Path

import pytest

from sayso.hosts.transcripts.gemini import hash_project_directory

CAPTURED = Path(__file__).parent.parent / "hosts" / "transcripts"


@pytest.fixture
def repo(make_repo):
    return make_repo({"app.py": "a = 1\n", "pyproject.toml": '[project]\nname = "app"\n'})


def read_transcript(name, *replacements):
    text = (CAPTURED / name).read_text(encoding="utf-8")
    for old, new in replacements:
        text = text.replace(old, new)
    return text


def test_an_unbacked_claim_is_red_and_a_backed_one_green(repo):
    backed_transcript = read_transcript("claude.jsonl", ("All tests passed.", "Created `new.py`."))
    repo.write({"bad.jsonl": read_transcript("claude.jsonl"), "good.jsonl": backed_transcript})
    bad, good = repo.run_sayso("audit", "bad.jsonl"), repo.run_sayso("audit", "--json", "good.jsonl")
    assert bad.code == 1
    assert "line 14: no-evidence: All tests passed." in bad.out
    assert (good.code, good.json["ok"]) == (0, True)
    assert [(claim["kind"], claim["status"], claim["record"]) for claim in good.json["claims"]] == [
        ("created", "backed", "line 6")
    ]


def test_a_directory_is_summarized_and_other_files_are_skipped(repo):
    shutil.copytree(CAPTURED, repo.path / "logs")
    repo.write({"logs/settings.json": "{}"})
    report = repo.run_sayso("audit", "--json", "logs").json
    assert [report["summary"][key] for key in ("transcripts", "messages", "flagged")] == [6, 11, 6]
    assert report["passed_over"] == ["logs/settings.json"]


def test_with_no_path_it_finds_the_sessions_of_this_repo_only(repo):
    root_replacement = ("/repo", repo.root)
    chat = re.sub(r'(?<="projectHash": ")\w+', hash_project_directory(repo.root), read_transcript("gemini.jsonl"))
    files = {
        f".claude/projects/{re.sub('[^A-Za-z0-9]', '-', repo.root)}/a.jsonl": read_transcript(
            "claude.jsonl", root_replacement
        ),
        ".codex/sessions/2026/a.jsonl": read_transcript("codex.jsonl", root_replacement),
        ".codex/sessions/2026/other-repo.jsonl": read_transcript("codex.jsonl"),
        ".copilot/session-state/a/events.jsonl": read_transcript("copilot.jsonl", root_replacement),
        ".gemini/tmp/a/chats/session-a.jsonl": chat,
    }
    repo.write({str(Path.home() / name): text for name, text in files.items()})
    transcripts = {claim["transcript"] for claim in repo.run_sayso("audit", "--json").json["claims"]}
    assert transcripts == {str(Path.home() / name) for name in files if "other-repo" not in name}


def test_the_pin_is_evaluated_on_past_commands(repo, tmp_path):
    path = tmp_path / "t.jsonl"
    path.write_text(read_transcript("claude.jsonl", ("echo hello", "npm install zod")))
    assert repo.run_sayso("audit", "--json", str(path)).json["rehearsal"] is None
    assert repo.run_sayso("init", "--yes").code == 0
    stops = repo.run_sayso("audit", "--json", str(path)).json["rehearsal"]["stops"]
    assert [(stop["action"], stop["decision"]) for stop in stops] == [("npm install zod", "deny")]


@pytest.mark.parametrize(
    ("paths", "expected_error"),
    [
        pytest.param([], "found no transcripts", id="no-sessions"),
        pytest.param(["gone"], "no such file", id="missing-file"),
        pytest.param(["app.py"], "holds no messages", id="not-a-transcript"),
    ],
)
def test_nothing_to_audit_is_refused(repo, paths, expected_error):
    result = repo.run_sayso("audit", *paths)
    assert result.code == 2
    assert expected_error in result.err


PROMPT_RECORD = '{"type": "user", "message": {"role": "user", "content": "Fix it."}}\n'


@pytest.mark.parametrize(
    "text",
    [
        pytest.param('{"parentUuid": null, "sessionId": "s", "type": "new-kind"}\n', id="unknown record type"),
        pytest.param('{"projectHash": "a"}\n{"type": "gemini", "cont\n', id="header and a truncated record"),
        pytest.param(PROMPT_RECORD + '{"type": "assistant", "mess\n', id="prompt and a truncated answer"),
    ],
)
def test_a_transcript_with_no_readable_agent_record_is_an_error(make_repo, text):
    result = make_repo({"session.jsonl": text}).run_sayso("audit", "session.jsonl")
    assert result.code == 2
    assert "no readable message or tool call" in result.err


def test_a_transcript_with_an_unanswered_prompt_passes(make_repo):
    assert make_repo({"session.jsonl": PROMPT_RECORD}).run_sayso("audit", "session.jsonl").code == 0
