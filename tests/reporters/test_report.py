import os
import re
import shutil

import pytest

from sayso.trace.writer import Writer
from tests.projects import APP, format_policy
from tests.trace.stored import append_stored, create_stored

SECRET = "gh" + "p_" + "Z9y8X7w6" * 5
INJECTED = '</code><script>document.title = "hijacked"</script><img src=x onerror="document.title = 1">'


@pytest.fixture
def repo(make_repo):
    repo = make_repo({**APP, "sayso.toml": format_policy()})
    hook = {"host": "claude", "session": "abc"}
    append_stored(
        repo.root, "call", {**hook, "state": "refused", "command": "npm install", "reason": "node is not pinned"}
    )
    append_stored(repo.root, "call", {**hook, "state": "allowed", "command": f"echo '{INJECTED}' \x1b[2J"})
    append_stored(repo.root, "result", {"host": "codex", "state": "applied", "tool": "Write", "paths": ["app/rate.py"]})
    claim = {
        "kind": "test",
        "text": "All tests pass",
        "status": "stale",
        "reason": "edited since",
        "record": "trace #3",
    }
    append_stored(repo.root, "stop", {**hook, "outcome": "pushed-back", "claims": [claim]})
    repo.write({"app/rate.py": f"# {INJECTED} {SECRET}\nimport redis\nDB_PASSWORD = ('k3yb0ard-c4t')\n"})
    repo.write({"app/.env.production": "ACCOUNT_ID=acct-5521\n"})
    return repo


@pytest.mark.parametrize(
    ("filters", "expected_numbers"),
    [
        pytest.param([], [1, 2, 3, 4], id="none"),
        pytest.param(["--state", "refused", "--state", "applied"], [1, 3], id="two-states"),
        pytest.param(["--kind", "call", "--last", "1"], [2], id="kind-and-last"),
        pytest.param(["--host", "codex"], [3], id="host"),
        pytest.param(["--session", "ab", "--grep", "NOT PINNED"], [1], id="session-and-grep"),
        pytest.param(["--since", "1h"], [1, 2, 3, 4], id="since-duration"),
        pytest.param(["--since", "2999-01-01"], [], id="since-future-date"),
    ],
)
def test_filters(repo, filters, expected_numbers):
    assert [
        event["number"] for event in repo.run_sayso("report", "--json", *filters).json["events"]
    ] == expected_numbers


def test_the_timeline_gives_reasons_and_no_escape_sequence(repo):
    out = repo.run_sayso("report").out
    assert re.search(r"refused +npm install\n +node is not pinned", out)
    assert "\x1b" not in out
    assert out.endswith("2 calls proposed, 1 refused, 0 asked, 1 applied; 0 runs\n")


def test_verify_names_the_first_bad_record(repo):
    assert repo.run_sayso("report", "--verify").code == 0
    trace = repo.path / ".sayso/trace.jsonl"
    trace.write_text(trace.read_text().replace("applied", "failed").replace("pushed-back", "green"))
    document = repo.run_sayso("report", "--verify")
    assert document.code == 1
    assert "trace #3" in document.out


def test_the_page_holds_no_secret_and_no_outside_markup(repo, tmp_path):
    assert repo.run_sayso("report", "--html", str(tmp_path / "r.html")).code == 0
    page = (tmp_path / "r.html").read_text()
    assert (page.count("<script"), page.count("<img")) == (1, 0)
    assert [secret for secret in (SECRET, "k3yb0ard", "acct-5521") if secret in page] == []


@pytest.fixture
def browser():
    chromium = shutil.which("chromium") or shutil.which("google-chrome")
    if not chromium:
        pytest.skip("needs Chromium on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        opened = playwright.chromium.launch(executable_path=chromium, env=dict(os.environ))
        yield opened
        opened.close()


def test_the_page_works_by_keyboard_in_both_schemes_at_ten_thousand_events(repo, tmp_path, browser):
    with Writer(repo.root) as writer:
        for n in range(10_000):
            writer.append(create_stored("call", {"state": "allowed", "command": f"ls directory{n}"}), durable=False)
    repo.run_sayso("report", "--html", str(tmp_path / "r.html"))
    page, requests, errors = browser.new_page(), [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: errors.append(message.text))
    page.goto((tmp_path / "r.html").as_uri())
    assert (page.title(), page.inner_text("h1")) == (f"sayso: RED, {repo.path.name}", "RED")
    assert "import redis" in page.evaluate("[...document.querySelectorAll('.line:has(+ .note)')][0].textContent")
    assert page.evaluate("document.querySelectorAll('#events li').length") == 10_004

    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    assert page.url.endswith("#findings")
    page.keyboard.press("/")
    page.keyboard.insert_text("directory9999")
    assert page.inner_text("#shown") == "1 of 10004 events"
    page.press("#claims a", "Enter")
    page.wait_for_selector("#event-3", state="visible")

    backgrounds = set()
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        backgrounds.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
    assert (len(backgrounds), len(requests), errors) == (2, 1, [])
